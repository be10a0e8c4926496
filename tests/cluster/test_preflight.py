"""Preflight: what it refuses, what it explains, and what it must let through."""

import json
import os
import re
import shlex

from harness import ClusterTest

NODES = """
DefMemPerCPU=100
NodeName=n[1-2] CPUs=8 RealMemory=8192 Gres=gpu:a40:2
PartitionName=short Nodes=ALL MaxTime=1:00:00 Default=YES
PartitionName=long  Nodes=ALL MaxTime=24:00:00
"""


class PreflightTest(ClusterTest):
    def follow_hint(self, message):
        """Run the command that the message suggests, and return the finished job."""
        hint = re.search(r"hint: try: gsub (.*)", message)
        self.assertTrue(hint, message)
        return self.finish(self.submit(*shlex.split(hint[1], comments=True)))

    def rejected(self, *arguments):
        """The message for a job that must have reached Slurm."""
        done = self.gsub(*arguments, status="failure")
        self.assertIn("Batch job submission failed", done.stderr)
        self.assertEqual(self.queue(), [])
        return done.stderr


class Partitions(PreflightTest):
    site = "mixed"

    def test_a_job_over_the_time_limit_is_refused_with_its_line_and_a_way_out(self):
        script = self.script("#SBATCH -p gpu --gres=gpu:1", "#SBATCH -t 72:00:00", "true")
        message = self.refused(script)
        self.assertIn("job.sh:3: the job can never start: it asks for 72 h, and the partition gpu allows 48 h "
                      "(MaxTime)", message)
        self.assertIn("gsub --partition scavenge job.sh  # can be preempted there", message)
        self.assertEqual(self.follow_hint(message)["TimeLimit"], "2-00:00:00")
        self.assertIn(self.stays_pending(self.submit("--force", script))["Reason"],
                      ("PartitionTimeLimit", "PartitionConfig"))

    def test_a_hint_speaks_of_intent_where_the_user_did(self):
        message = self.refused("--gpu-mem", "30G", "--hours", "400", self.script())
        self.assertRegex(message, r"try: gsub --gpu-mem 30G --hours \d+ job.sh")
        self.follow_hint(message)

    def test_each_rejection_is_explained(self):
        cases = [
            (["-p", "gpuu"], "no partition 'gpuu'"),
            (["-p", "gpu", "-C", "nvlnk"], "did you mean 'nvlink'"),
            (["-p", "gpu", "--gres=gpu:l40s:1"], "did you mean 'nvidia_l40s'"),
            (["-p", "gpu", "--gres=gpus:1"], "no generic resource 'gpus'"),
            (["-p", "gpu", "--gres=gpu:8"], "offers 4 GPUs"),
            (["-p", "gpu", "-c", "65"], "offers 64 cores"),
            (["-p", "debug", "--mem=200G"], "offers 192000M of host RAM"),
            (["--gres=gpu:1"], "no node of the partition cpu has any GPU"),
            (["--array=10001"], "the highest allowed is 10000 (MaxArraySize=10001)"),
        ]
        for options, cause in cases:
            with self.subTest(options):
                message = self.rejected(*options, "--wrap=true")
                self.assertIn(cause, message)
                self.follow_hint(message)

    def test_a_rejection_by_sbatch_is_explained_too(self):
        self.assertIn("did you mean 'gpu'", self.rejected("--backend", "sbatch", "-p", "gpuu", "--wrap=true"))

    def test_json_names_the_rule(self):
        for options, rule in ((["-t", "0"], "partition-time"), (["-p", "gpuu"], "unknown-partition")):
            errors = json.loads(self.gsub("--json", *options, "--wrap=true", status="failure").stdout)["errors"]
            self.assertEqual(errors[-1]["rule"], rule)

    def test_slurm_does_not_check_a_held_job_so_gsub_does(self):
        self.assertIn("offers 4 GPUs", self.refused("--hold", "-p", "gpu", "--gres=gpu:8", "--wrap=true"))

    def test_a_list_that_no_partition_fits_is_refused(self):
        message = self.refused("-p", "debug,cpu", "-t", "2:00:00", "--gres=gpu:1", "--wrap=true")
        self.assertIn("the partition debug allows 1 h", message)
        self.assertIn("no node of the partition cpu has any GPU", message)

    def test_what_slurm_would_run_is_not_refused(self):
        self.finish(self.submit("-p", "debug,gpu", "-t", "2:00:00", "--wrap=true"))
        self.finish(self.submit("-p", "debug", "-t", "2:00:00", "--time-min=30", "--wrap=true"))
        self.finish(self.submit(self.script("#SBATCH -p debug -t 2:00:00", "#PBS -l walltime=00:07:00", "true")))

    def test_busy_drained_and_stopped_nodes_are_worth_waiting_for(self):
        [node] = self.nodes("tesla_t4")
        job = ("-p", "debug", "--gres=gpu:4", "--wrap=true")
        blockers = self.fill(node)
        waiting = [self.submit(*job)]
        self.slurm("scontrol", "update", f"NodeName={node}", "State=DRAIN", "Reason=test")
        self.slurm("scontrol", "update", "PartitionName=debug", "State=DOWN")
        self.gsub("gpus")
        waiting.append(self.submit(*job))
        self.cancel(*blockers)
        self.slurm("scontrol", "update", f"NodeName={node}", "State=RESUME")
        self.slurm("scontrol", "update", "PartitionName=debug", "State=UP")
        for job in waiting:
            self.finish(job)

    def test_a_dependency_on_an_id_not_yet_issued_is_refused(self):
        first = self.submit("--hold", "--wrap=true")
        second = self.submit(f"--dependency=afterok:{first}", "--wrap=true")
        self.assertEqual(self.stays_pending(second)["Reason"], "Dependency")
        for wrong in (f"afterok:{first}:{second + 50}", f"after:{second + 50}+5", f"afterany:{second + 50}_1"):
            self.assertIn(f"depends on job {second + 50}", self.refused(f"--dependency={wrong}", "--wrap=true"))
        self.submit(f"--dependency=after:{first}+99999", "--wrap=true")

    def test_a_dependency_with_an_empty_id_is_explained(self):
        self.assertIn("names no job to wait for", self.refused("--dependency=afterok:", "--wrap=true"))

    def test_a_dependency_on_a_job_that_ended_the_other_way_is_refused(self):
        good, bad = self.submit("--wrap=true"), self.submit("--wrap=false")
        self.finish(good)
        self.wait(bad, "FAILED")
        for _ in range(2):
            self.assertIn("has already failed", self.refused(f"--dependency=afterok:{bad}", "--wrap=true"))
        self.assertIn("has already succeeded", self.refused(f"--dependency=afternotok:{good}", "--wrap=true"))
        for sound in (f"afternotok:{bad}", f"afterok:{good}?afterok:{bad}", f"afterany:{bad}", f"afterok:{good}"):
            self.finish(self.submit(f"--dependency={sound}", "--wrap=true"))
        self.assertIn("has already succeeded", self.refused(f"--dependency=afternotok:{good}", "--wrap=true"))

    def test_a_dependency_on_a_task_that_the_array_lacks_draws_a_warning(self):
        array = self.submit("--hold", "--array=1-3%2", "--wrap=true")
        self.stays_pending(self.submit(f"--dependency=afterok:{array}_3", "--wrap=true"))
        self.assertEqual(self.submitted.stderr, "")
        job = (f"--dependency=afterok:{array}_9", "--wrap=true")  # which 22.05 starts at once, and 26.05 rejects
        done = self.gsub(*job, status=self.command("sbatch", *job, status=None).returncode)
        self.assertIn(f"no task 9 of job {array}", done.stderr)

    def test_a_job_that_cannot_meet_its_deadline_fails(self):
        job = ("--deadline=now+1hour", "--wrap=true")
        done = self.gsub("-t", "120", *job, status="failure")
        # 26.05 rejects it.
        self.assertRegex(done.stderr, "it asks for 2 h, and its deadline is 1 h away|time limit is invalid")
        self.assertEqual((done.stdout, self.queue()), ("", []))
        for fitting in (["-t", "50"], ["-t", "120", "--time-min=10"]):
            self.finish(self.submit(*fitting, *job))

    def test_a_dry_run_fails_where_slurm_would_reject_the_job(self):
        for show in (["--dry-run"], ["--print", "command"]):
            for options, cause in ((["-p", "gpuu"], "no partition 'gpuu'"), (["-p", "gpu", "--gres=gpu:9"], "4 GPUs")):
                with self.subTest([*show, *options]):
                    self.assertRegex(self.refused(*show, *options, "--wrap=true"), f"Slurm would reject.*{cause}")
                    self.gsub("--force", *show, *options, "--wrap=true")

    def test_the_hint_for_a_list_takes_the_highest_limit(self):
        for names in ("debug,gpu", "gpu,debug"):
            message = self.refused("-p", names, "-t", "100:00:00", "--wrap=true")
            self.assertEqual(self.follow_hint(message)["TimeLimit"], "2-00:00:00")


class OddPartitions(PreflightTest):
    definition = NODES + """
PartitionName=old     Nodes=n1 MaxTime=10 State=INACTIVE Alternate=long
PartitionName=closed  Nodes=n1 State=DRAIN
PartitionName=secret  Nodes=n1 MaxTime=10 Hidden=YES
PartitionName=lavish  Nodes=n1 DefMemPerCPU=4096
"""

    def test_a_closed_partition_is_judged_by_its_alternate(self):
        self.assertEqual(self.finish(self.submit("-p", "old", "-t", "120", "--wrap=true"))["Partition"], "long")
        self.assertIn("takes no new jobs (DRAIN)", self.rejected("-p", "closed", "--wrap=true"))

    def test_a_hidden_partition_is_known(self):
        self.finish(self.submit("-p", "secret", "-t", "10", "--wrap=true"))
        self.assertIn("allows 10 min", self.refused("-p", "secret", "-t", "11", "--wrap=true"))

    def test_the_default_ram_is_named_when_it_is_the_cause(self):
        message = self.rejected("-p", "lavish", "-c", "4", "--wrap=true")
        self.assertIn("gets 4G for each core (DefMemPerCPU)", message)
        self.follow_hint(message)


class Nodes(PreflightTest):
    definition = """
Licenses=matlab:2
NodeName=DEFAULT Sockets=2 CoresPerSocket=8 RealMemory=128000
NodeName=t[1-2] ThreadsPerCore=2 Gres=gpu:a40:4
NodeName=h1     ThreadsPerCore=1 Gres=gpu:h200:2
PartitionName=DEFAULT DefMemPerCPU=100
PartitionName=twin   Nodes=t[1-2] Default=YES MaxMemPerCPU=2000
PartitionName=single Nodes=h1 MaxMemPerNode=64000
PartitionName=cores  Nodes=h1 DefCpuPerGPU=10 Hidden=YES
"""

    def reserve(self, name, *terms):
        self.slurm("scontrol", "create", "reservation", f"ReservationName={name}", "StartTime=now", "Duration=120",
                   f"Users={os.getuid()}", *terms)
        self.addCleanup(self.slurm, "scontrol", "delete", f"ReservationName={name}")
        self.addCleanup(self.cancel_all)

    def test_each_rejection_is_explained(self):
        cases = [
            ("-L matlib", "did you mean 'matlab'"),
            ("-L matlab:3", "asks for 3 licences of matlab"),
            ("-w h1", "the node h1 is not in the partition twin"),
            ("-x t[1-2]", "-x t[1-2] leaves no node of the partition twin"),
            ("-x t1 -N2", "the partition twin has 1 that suit it"),
            ("-c 20 --hint=nomultithread", "offers 16 cores"),
            ("--mem=0", "offers 64000M of host RAM"),
            ("-n 40 --ntasks-per-core=1", "32 cores at most"),
            ("-p cores --gres=gpu:2", "gets 10 cores for each GPU (DefCpuPerGPU)"),
        ]
        for options, cause in cases:
            with self.subTest(options):
                message = self.rejected(*options.split(), "--wrap=true")
                self.assertIn(cause, message)
                self.follow_hint(message)

    def test_all_of_a_nodes_ram_may_be_over_the_limit(self):
        message = self.refused("-p", "single", "--mem=0", "--wrap=true")
        self.assertIn("(MaxMemPerNode)", message)
        self.follow_hint(message)

    def test_a_whole_node_counts_ram_for_every_core(self):
        job = ("-p", "single", "--exclusive", "--mem-per-cpu=5G", "--wrap=true")
        self.assertIn("(MaxMemPerNode)", self.refused(*job))
        self.stays_pending(self.sbatch(*job))

    def test_default_cores_are_those_that_the_job_can_use(self):
        self.finish(self.submit("--workload", "train", "--gpus", "4", "--hint=nomultithread", "--wrap=true"))
        self.assertIn("16 cores, 31G host RAM", self.submitted.stderr)

    def test_a_card_is_picked_within_a_reservation_newer_than_the_cache(self):
        self.assertEqual(self.card(self.submit("--workload", "test", "--wrap=true")), "a40")
        self.reserve("class", "Nodes=h1")
        self.assertEqual(self.card(self.submit("--reservation=class", "--workload", "test", "--wrap=true")), "h200")
        self.assertIn("ruled out by --reservation", self.refused("--reservation=class", "--gpu", "a40", "--wrap=true"))
        self.assertIn("did you mean 'class'", self.rejected("--reservation=clas", "--wrap=true"))
        self.follow_hint(self.rejected("--reservation=class", "--wrap=true"))

    def test_a_reservation_may_bring_a_partition_or_let_its_jobs_out(self):
        self.reserve("own", "Nodes=h1", "PartitionName=single")
        self.assertIn("(MaxMemPerNode)", self.refused("--reservation=own", "--mem=100G", "--wrap=true"))
        self.reserve("loose", "Nodes=t1", "Flags=FLEX")
        self.gsub("--dry-run", "--reservation=loose", "-N", "2", "--wrap=true")
        self.finish(self.submit("--reservation=loose", "-N", "2", "-t", "5", "--wrap=true"))


class Growing(PreflightTest):
    definition = NODES + "MaxNodeCount=10\nTreeWidth=65533\n"

    def test_a_job_may_wait_for_nodes_that_are_yet_to_register(self):
        job = ("-N", "3", "--wrap=true")  # which 24.11 rejects, and the others queue
        done = self.gsub(*job, status=self.command("sbatch", *job, status=None).returncode)
        self.assertNotIn("can never start", done.stderr)
        self.refused("-N", "3", "-t", "61", "--wrap=true")


class Accounting(PreflightTest):
    definition = {
        "slurm.conf": NODES + "PartitionName=lab Nodes=ALL AllowAccounts=lab\n",
        "accounts": """
add qos capped
add qos lifted
modify qos capped set MaxTRESPerUser=gres/gpu=2
modify qos lifted set Flags=PartitionTimeLimit
add account class
add account lab
add user @USER@ account=class,lab qos=normal,capped,lifted
modify user @USER@ set DefaultAccount=class
"""}

    def test_a_cap_that_is_in_use_is_worth_waiting_for(self):
        blocker = self.submit("--qos=capped", "--gres=gpu:2", "--wrap=sleep 600")
        self.wait(blocker, "RUNNING")
        self.gsub("gpus")
        job = self.submit("--qos=capped", "--gres=gpu:2", "--wrap=true")
        self.cancel(blocker)
        self.finish(job)

    def test_a_job_above_the_cap_by_itself_is_refused(self):
        message = self.refused("--qos=capped", "-N", "2", "--gres=gpu:2", "--wrap=true")
        self.assertIn("it asks for 4 GPUs, and the QoS capped allows 2 GPUs per user (MaxTRESPerUser)", message)
        self.follow_hint(message)

    def test_a_qos_may_lift_the_limit(self):
        self.finish(self.submit("--qos=lifted", "-t", "2:00:00", "--wrap=true"))
        self.assertIn("--qos lifted", self.refused("-t", "2:00:00", "--wrap=true"))

    def test_a_draft_states_the_usual_limit_and_refuses_nothing_until_it_is_saved(self):
        self.assertRegex(self.gsub("profile", "init").stdout, r"\[queue short\][^[]*max-time = 1h")
        self.finish(self.submit("-p", "short", "--qos=lifted", "--gpu", "a40", "--hours", "50", "--wrap=true"))

    def test_an_account_is_named_but_never_put_in_a_command(self):
        message = self.refused("-p", "lab", "--wrap=true")
        self.assertIn("does not admit your default account class", message)
        self.assertIn("it could run with --account lab", message)
        self.assertNotRegex(message, "gsub .*--account")

    def test_wrong_names_are_explained(self):
        self.assertIn("did you mean 'lab'", self.rejected("-A", "labb", "--wrap=true"))
        self.assertIn("did you mean 'capped'", self.rejected("-q", "caped", "--wrap=true"))


class RareLimits(PreflightTest):
    definition = {
        "slurm.conf": NODES + """
SchedulerParameters=bf_interval=1
PartitionName=lean  Nodes=ALL MaxMemPerCPU=1024
PartitionName=whole Nodes=ALL MinNodes=2 OverSubscribe=EXCLUSIVE
""",
        "accounts": """
add qos minutes MaxTRESMinsPerJob=cpu=120
add qos running GrpTRESRunMins=cpu=120
add qos group GrpTRES=cpu=4
add qos pernode MaxTRESPerNode=cpu=4
add qos tiny MaxWall=20 MaxTRESPerJob=cpu=2,mem=1G
add account lab GrpTRES=cpu=15
add account frozen GrpJobs=0
add user @USER@ account=lab,frozen qos=normal,minutes,running,group,pernode,tiny
modify user @USER@ set DefaultAccount=lab
"""}

    def test_each_is_refused_and_would_have_waited(self):
        cases = [
            ("-q running -c4 -t60", "GrpTRESRunMins"),
            ("-q minutes -c4 -t60 --time-min=40", "MaxTRESMinsPerJob"),
            ("-p lean -q group --mem=6G", "MaxMemPerCPU"),
            ("-p lean -q group --mem-per-cpu=3G -n2", "MaxMemPerCPU"),
            ("-p whole", "whole nodes, and so 16 cores"),
            ("-A frozen", "GrpJobs"),
        ]
        for options, cause in cases:
            with self.subTest(options):
                job = (*options.split(), "--wrap=true")
                message = self.refused(*job)
                self.assertIn(cause, message)
                self.assertNotIn("with --account frozen", message)
                self.assertRegex(self.stays_pending(self.sbatch(*job))["Reason"], "^(QOS|Assoc)")
                self.cancel_all()
                if "frozen" not in options:
                    self.follow_hint(message)

    def test_time_min_gets_a_job_past_a_limit_on_minutes(self):
        for qos in ("minutes", "running"):
            self.finish(self.submit("-q", qos, "-c4", "-t60", "--time-min=10", "--wrap=true"))

    def test_tasks_that_slurm_packs_past_a_limit_per_node_are_read_back(self):
        job = ("-q", "pernode", "-n6", "--wrap=true")
        self.assertIn("may never start", self.gsub("--dry-run", *job).stderr)
        message = self.gsub(*job, status="failure").stderr
        self.assertIn("so gsub cancelled it", message)
        self.assertEqual(self.follow_hint(message)["NumNodes"], "2")

    def test_tasks_that_other_jobs_force_apart_run(self):
        for node in self.nodes():
            self.wait(self.sbatch("-q", "group" if node == "n1" else "normal", "-w", node, "-c4", "--wrap=sleep 600"),
                      "RUNNING")
        self.finish(self.submit("-q", "pernode", "-n6", "--wrap=true"))

    def test_defaults_are_cut_to_the_jobs_own_qos_and_written_values_are_not(self):
        for profile in ("", "[site]\ncpus-per-gpu = 4\nram-per-gpu = 4G\n[gpu a40]\nmemory = 48G\n[queue long]\n"
                            "set = partition=long\n"):
            site = ("--site", self.profile("ours", profile).stem) if profile else ()
            job = (*site, "--workload", "test", "-q", "tiny", "--wrap=true")
            fields = self.finish(self.submit(*job))
            self.assertEqual([fields[name] for name in ("NumCPUs", "MinMemoryNode", "TimeLimit")],
                             ["2", "1G", "00:20:00"])
            for written in (["--mem=2G"], ["-c3"], ["--hours", "0.5"]):
                self.assertIn("the QoS tiny allows", self.refused(*written, *job))


class ServerPlugin(PreflightTest):
    """The plugin moves jobs of up to a day to the partition that can hold them."""

    definition = {
        "slurm.conf": NODES,
        "job_submit.lua": """
function slurm_job_submit(job)
	if job.time_limit > 60 and job.time_limit <= 1440 then job.partition = "long" end
	return slurm.SUCCESS
end
function slurm_job_modify() return slurm.SUCCESS end
"""}

    def test_a_job_that_the_site_mends_runs(self):
        job = self.submit("-p", "short", "-t", "2:00:00", "--wrap=true")
        self.assertEqual(self.submitted.stderr, "")
        self.assertEqual(self.finish(job)["Partition"], "long")

    def test_a_mended_job_that_must_wait_is_left_alone(self):
        blockers = self.fill(*self.nodes())
        job = self.submit("-p", "short", "-t", "2:00:00", "--wrap=true")
        self.assertEqual(self.submitted.stderr, "")
        self.cancel(*blockers)
        self.finish(job)

    def test_a_job_that_stays_over_the_limit_is_cancelled(self):
        for more in ([], ["--wait"], ["--array=1-3"], ["--backend", "sbatch", "--wait"]):
            with self.subTest(more):
                done = self.gsub(*more, "-p", "short", "-t", "2-0", "--wrap=true", status="failure")
                self.assertEqual(done.stdout, "")
                self.assertIn("the partition short allows 1 h", done.stderr)
                self.wait(int(re.search(r"took it as job (\d+)", done.stderr)[1]), "CANCELLED")
                self.assertEqual(self.queue(), [])

    def test_where_slurm_gives_another_reason_the_job_stays(self):
        job = self.submit("--hold", "-p", "short", "-t", "2-0", "--wrap=true")
        self.assertIn("will probably never start", self.submitted.stderr)
        self.stays_pending(job)

    def test_force_leaves_the_job_queued(self):
        self.stays_pending(self.submit("--force", "-p", "short", "-t", "2-0", "--wrap=true"))

    def test_a_dry_run_warns(self):
        done = self.gsub("--dry-run", "-p", "short", "-t", "2-0", "--wrap=true")
        self.assertIn("warning: the job will never start unless the site changes it", done.stderr)
        self.assertIn("will reject the job unless", self.gsub("--dry-run", "-p", "auto", "--wrap=true").stderr)

    def test_check_passes_a_job_that_the_site_may_mend(self):
        self.gsub("check", self.script("#SBATCH -p short -t 2:00:00", "true"))


class ClientFilter(ServerPlugin):
    """The same policy inside sbatch, to which gsub hands the job."""

    definition = {
        "slurm.conf": NODES,
        "cli_filter.lua": """
function slurm_cli_setup_defaults() return slurm.SUCCESS end
function slurm_cli_pre_submit(options)
	if options["time"] == "02:00:00" then options["partition"] = "long" end
	return slurm.SUCCESS
end
function slurm_cli_post_submit() return slurm.SUCCESS end
"""}
