# shellcheck shell=bash disable=SC2034,SC2154
# Runs the user's script as a child, and stands between it and Slurm's signals. Every name that is
# in scope when the script starts begins with gsub_, so that none of the user's variables changes.

gsub_say() { printf 'gsub: %s\n' "$*" >&2; }

gsub_unpack() {
	local parent
	for parent in "${TMPDIR:-/tmp}" /tmp /dev/shm "$PWD"; do
		gsub_copy=$(mktemp -d -- "$parent/gsub.XXXXXX")/slurm_script || continue
		gsub_script >"$gsub_copy" && chmod u+x -- "$gsub_copy" && return
		rm -rf -- "${gsub_copy%/*}"
	done 2>/dev/null
	gsub_copy=
	gsub_say "no room for the script in ${TMPDIR:-/tmp}, /dev/shm or $PWD"
	exit 1
}

# A shell would have a command in the background ignore these two.
gsub_exec() {
	trap - INT QUIT
	exec "$@"
}

# The witness dies of a signal that goes to the whole job, which the script has then had already.
gsub_post_witness() {
	gsub_exec sleep 2147483647 &>/dev/null &
	gsub_witness=$!
	disown
}

gsub_on_signal() {
	gsub_interrupted=1
	if ! { kill -0 "$gsub_witness" && sleep 0.2 && kill -0 "$gsub_witness"; } 2>/dev/null; then
		kill "$gsub_witness" 2>/dev/null
		gsub_post_witness
	elif [[ $1 == "$gsub_signal" ]]; then
		gsub_warn
		return
	elif [[ $gsub_child ]]; then
		kill -s "$1" "$gsub_child" 2>/dev/null
	fi
	case $1 in TERM | INT | HUP | QUIT) gsub_ending=1 ;; esac
}

# Sets gsub_status. The interpreter is called by name, since /tmp may forbid programs.
gsub_run() {
	[[ -f $gsub_copy ]] || gsub_unpack
	gsub_exec "${gsub_interpreter[@]}" "$gsub_copy" "$@" <&0 &
	gsub_child=$! gsub_interrupted=1
	while [[ $gsub_interrupted ]]; do
		gsub_interrupted=
		wait "$gsub_child"
		gsub_status=$?
	done
	gsub_child='' gsub_unfinished=$gsub_status
}

gsub_tidy() {
	kill "$gsub_witness" 2>/dev/null
	[[ -z $gsub_copy ]] || rm -rf -- "${gsub_copy%/*}"
}

gsub_main() {
	gsub_copy='' gsub_child='' gsub_ending='' gsub_warned=''
	gsub_post_witness
	trap gsub_tidy EXIT
	for gsub_name in HUP INT QUIT USR1 USR2 ALRM TERM ABRT XCPU VTALRM PROF IO PWR {34..64}; do
		# shellcheck disable=SC2064
		trap "gsub_on_signal $gsub_name" "$gsub_name"
	done
	# The witness would survive these, and they harm nobody who gets them twice.
	for gsub_name in URG CONT WINCH; do
		trap 'gsub_interrupted=1; kill -s '"$gsub_name"' "$gsub_child" 2>/dev/null' "$gsub_name"
	done
	"$1"
	[[ -z $gsub_warned ]] || gsub_conclude
	exit "$gsub_status"
}
