# shellcheck shell=bash disable=SC2034,SC2154
# Takes Slurm's warning to the programs that handle it, and requeues a job that has not finished.

# The last task of an array has the id of the whole array.
gsub_job=${SLURM_ARRAY_JOB_ID:+${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID}
gsub_job=${gsub_job:-$SLURM_JOB_ID}

# gsub_has PID SigCgt|SigIgn SIGNAL
gsub_has() {
	local mask
	mask=$(sed -n "s/^$2:\t//p" "/proc/$1/status")
	((16#${mask:-0} >> ($(kill -l "$3") - 1) & 1))
}

# A shell catches INT for itself, and with a trap on EXIT every fatal signal. Then its text decides.
gsub_traps() {
	gsub_has "$1" SigCgt "$gsub_signal" || return
	[[ $gsub_signal != INT ]] && ! gsub_has "$1" SigCgt VTALRM && return
	local name action="('[^']*'|\"[^\"]*\"|\w+)"
	name="(SIG)?($gsub_signal|$(kill -l "$gsub_signal"))"
	LC_ALL=C grep -qszP -D skip "(?m)^[^#\n]*\btrap\h+(--\h+)?$action(\h+\w+)*\h+$name\b" "/proc/$1"/{fd/255,fd/10,cmdline}
}

# Signals the outermost processes that handle the signal: it would kill any other. Prints "srun"
# for each of those that it meets, and "signalled" for each success.
gsub_deliver() {
	local child trapped=
	case $(readlink "/proc/$1/exe") in
	*/srun) echo srun && return ;;
	*/timeout) ;; # it would pass the signal on to its whole group
	*/bash | */dash | */zsh | */*ksh* | */sh) gsub_traps "$1" && trapped=1 ;;
	*) gsub_has "$1" SigCgt "$gsub_signal" && kill -s "$gsub_signal" "$1" && echo signalled && return ;;
	esac
	# A trap waits for the command in the foreground, but can itself tell those in the background.
	for child in $(pgrep -P "$1"); do
		[[ $trapped ]] && gsub_has "$child" SigIgn INT && continue
		gsub_deliver "$child"
	done
	[[ $trapped ]] && kill -s "$gsub_signal" "$1" && echo signalled
} 2>/dev/null

gsub_deliver_to_tasks() {
	local pid step task
	while read -r pid _ step task _; do
		[[ $step$task == *[!0-9]* || $step == "$SLURM_STEP_ID" ]] || gsub_deliver "$pid"
	done < <(scontrol listpids "$SLURM_JOB_ID" "$SLURMD_NODENAME")
}

# One more step looks on every node. The job's own layout of tasks must not shape it.
gsub_deliver_to_steps() (
	local name job=$SLURM_JOB_ID nodes=$SLURM_JOB_NUM_NODES
	for name in "${!SLURM_@}" "${!SRUN_@}"; do
		[[ $name == SLURM_CONF* ]] || unset "$name"
	done
	srun --jobid="$job" --job-name=gsub-checkpoint --overlap --nodes="$nodes" --ntasks="$nodes" \
		--ntasks-per-node=1 --gres=none --mpi=none --immediate=10 --quiet /bin/bash -pc \
		"$(declare -f gsub_has gsub_traps gsub_deliver gsub_deliver_to_tasks)
		gsub_signal=$gsub_signal; gsub_deliver_to_tasks; true" </dev/null ||
		{ scancel --signal="$gsub_signal" "$gsub_job" && echo signalled; }
)

gsub_may_requeue() { ((SLURM_RESTART_COUNT < gsub_requeues)); }

# scontrol would requeue a cancelled job too.
gsub_requeue() {
	scontrol show job "$gsub_job" | grep -q '^ *JobState=RUNNING' || return
	gsub_say "requeueing the job, $((SLURM_RESTART_COUNT + 1)) of at most $gsub_requeues times"
	scontrol requeue "$gsub_job"
}

gsub_warn() {
	local met=
	gsub_say "the time limit is near: sending SIG$gsub_signal"
	if [[ -z $gsub_warned ]] && gsub_may_requeue; then
		{ sleep "$gsub_grace" && gsub_requeue; } &
		gsub_timer=$!
		disown
	fi
	gsub_warned=1
	[[ -z $gsub_child ]] || met=$(gsub_deliver "$gsub_child")
	[[ $met != *srun* ]] || met+=$(gsub_deliver_to_steps)
	if [[ $met == *signalled* ]]; then
		gsub_told=1
	else
		gsub_say "no program in the job handles SIG$gsub_signal, so none was told"
	fi
}

# A program that saves and stops often exits with 0, so once it is told, no status means finished.
gsub_conclude() {
	gsub_may_requeue && kill "$gsub_timer" 2>/dev/null
	if [[ $gsub_ending ]]; then
		return
	elif ((gsub_unfinished == 0)) && [[ -z $gsub_told ]]; then
		gsub_say "the script ended with status 0 before it was told, so it has finished"
	elif gsub_may_requeue; then
		gsub_requeue
	else
		gsub_say "the job has not finished, but --max-requeues allows no more than $gsub_requeues"
		gsub_status=$((gsub_status ? gsub_status : 1))
	fi
}
