"""--checkpoint, with real jobs. All but one send Slurm's warning by hand, to spare the wait."""

from harness import ClusterTest, OfflineTest

NODES = """NodeName=n[1-2] CPUs=32 RealMemory=64000
PartitionName=all Nodes=n[1-2] Default=YES DefMemPerCPU=100
"""
# usage: train.py SIGNAL STATUS. On the signal it saves, and exits with STATUS unless that is "on".
TRAIN = """#!/usr/bin/env python3
import os, signal, sys, time
def say(word):
    os.write(1, f"{word} {os.environ.get('SLURM_RESTART_COUNT', 0)}\\n".encode())
def save(*_):
    say("saved")
    if sys.argv[2] != "on":
        time.sleep(1)
        sys.exit(int(sys.argv[2]))
signal.signal(signal.Signals["SIG" + sys.argv[1]], save)
say("ready")
while True:
    time.sleep(0.1)
"""


class Checkpoint(ClusterTest):
    definition = NODES

    def setUp(self):
        super().setUp()
        self.write("train.py", TRAIN).chmod(0o755)

    def text(self, job):
        path = self.work / f"slurm-{job}.out"
        return path.read_text() if path.exists() else ""

    def shows(self, job, words, times=1):
        self.until(lambda: self.text(job).count(words) >= times, lambda: f"{words!r} in {self.text(job)!r}")

    def warn(self, job, signal="USR1", run=0, tasks=1):
        self.shows(job, f"ready {run}", tasks)
        self.slurm("scancel", "--batch", "--signal", signal, job)

    def requeued(self, job, times=1):
        self.until(lambda: (now := self.job(job))["Restarts"] == str(times) and now["JobState"] == "PENDING",
                   lambda: f"a requeue after {self.text(job)!r}")

    def resume(self, job):
        """Slurm holds a requeued job back for two minutes."""
        self.slurm("scontrol", "update", f"JobId={job}", "StartTime=now+2")

    def test_the_signal_reaches_the_program_and_kills_nothing_else(self):
        self.script("./train.py USR1 9", "echo shell lives", "exit 9", name="inner.sh")
        bodies = {
            "./train.py USR1 9": 1,
            "trap 'echo tidy' EXIT; ./train.py USR1 9 | tee copy": 1,
            "trap 'echo trapped' USR1; ./train.py USR1 9": 1,
            "trap 'kill -USR1 $!' USR1; ./train.py USR1 9 & wait; wait": 1,
            "trap 'echo saved 0' USR1; trap : EXIT; echo ready 0; sleep 100 & wait": 1,
            "timeout 100 ./inner.sh": 1,
            "srun ./train.py USR1 9": 2,
            "srun ./inner.sh": 2,
        }
        jobs = {}
        for number, (body, tasks) in enumerate(bodies.items()):
            script = self.script(f"#SBATCH -N {tasks}", body, "echo shell lives", "exit 9", name=f"{number}.sh")
            jobs[body] = self.submit("--checkpoint", "USR1", "--backend", ("auto", "sbatch")[number % 2], script)
        for body, job in jobs.items():
            self.warn(job, tasks=bodies[body])
        for body, job in jobs.items():
            self.requeued(job)
            text = self.text(job)
            self.assertEqual(text.count("saved 0"), bodies[body], text)
            self.assertEqual(text.count("shell lives"), 1 + bodies[body] * ("inner" in body), text)
            self.assertNotIn("error", text.replace("error: ***", "").replace("srun: error: n", ""))

    def test_each_way_to_give_the_job_and_each_signal(self):
        forms = {"TERM": ["train.py", "TERM", "1"], "INT": ["--", "./train.py", "INT", "1"],
                 "HUP": ["--wrap", "./train.py HUP 1"], "USR2": []}
        jobs = [(signal, self.submit("--backend", backend, "--checkpoint", f"sig{signal.lower()}@5m", *form,
                                     stdin="#!/bin/sh\n./train.py USR2 1\n"))
                for signal, form in forms.items() for backend in ("auto", "sbatch")]
        for signal, job in jobs:
            self.warn(job, signal)
        for _, job in jobs:
            self.requeued(job)
            self.assertIn("saved 0", self.text(job))

    def test_a_job_that_finished_failed_or_was_cancelled_is_not_requeued(self):
        done = self.submit("--checkpoint", "USR1", "--wrap", "echo ready 0; until [ -e end ]; do sleep 0.1; done")
        broken = self.submit("--checkpoint", "USR1", "--wrap", "exit 3")
        warned = self.submit("--checkpoint", "USR1", "train.py", "USR1", "on")
        same_signal = self.submit("--checkpoint", "TERM", "train.py", "TERM", "1")
        self.warn(done)
        self.shows(done, "none was told")
        self.write("end", "")
        self.warn(warned)
        self.shows(warned, "saved 0")
        self.shows(same_signal, "ready 0")
        self.cancel(warned, same_signal)
        for job, state in {done: "COMPLETED", broken: "FAILED", warned: "CANCELLED", same_signal: "CANCELLED"}.items():
            self.assertEqual(self.wait(job, state)["Restarts"], "0")

    def test_a_program_that_saves_and_exits_with_0_has_not_finished(self):
        job = self.submit("--checkpoint", "USR1", "train.py", "USR1", "0")
        last = self.submit("--checkpoint", "USR1", "--max-requeues", "0", "train.py", "USR1", "0")
        self.warn(job)
        self.warn(last)
        self.requeued(job)
        self.assertEqual(self.wait(last, "FAILED")["ExitCode"], "1:0")

    def test_a_job_that_goes_on_or_cannot_hear_is_requeued_before_its_limit(self):
        saving = self.submit("--checkpoint", "USR1@3", "train.py", "USR1", "on")
        deaf = self.submit("--checkpoint", "USR1@3", "--wrap", "echo ready 0; sleep 1000")
        self.warn(saving)
        self.warn(deaf)
        for job, words in {saving: "saved 0", deaf: "no program in the job handles SIGUSR1"}.items():
            self.requeued(job)
            self.assertIn(words, self.text(job))

    def test_the_slow_cases_together(self):
        """Slurm's own warning; a bound on requeues, in one log; a packed task that goes on where it stopped."""
        bodies = ["./train.py USR1 9", "trap 'echo saved 0; exit 9' USR1; sleep 1000 & wait"]
        timed = [self.submit("--checkpoint", "USR1@20", "--time", "1", self.script(body)) for body in bodies * 4]
        bounded = self.submit("--checkpoint", "USR1", "--max-requeues", "1", "train.py", "USR1", "9")
        script = self.script('echo "ran $1"', "[[ $1 != 2 || $SLURM_RESTART_COUNT ]] || ./train.py USR1 0")
        packed = f"{self.submit('--checkpoint', 'USR1', '--sweep', 'n=1..3', '--pack', '3', script, '{n}')}_1"
        for step in (self.warn, self.requeued, self.resume):
            step(bounded)
            step(packed)

        self.warn(bounded, run=1)
        self.assertEqual(self.wait(bounded, "FAILED")["ExitCode"], "9:0")
        self.assertRegex(self.text(bounded), r"(?s)ready 0.*saved 0.*ready 1.*saved 1.*no more than 1")
        self.finish(packed)
        self.assertEqual([line for line in self.text(packed).splitlines() if line.startswith("ran")],
                         ["ran 1", "ran 2", "ran 2", "ran 3"])
        for job in timed:
            self.requeued(job)
            self.assertIn("saved 0", self.text(job))


class Options(OfflineTest):
    def plan(self, *arguments, **options):
        return self.gsub("--site", "stanage", "--dry-run", *arguments, **options)

    def test_the_diff_shows_what_is_added_and_replaced(self):
        done = self.plan("--checkpoint", "USR1", self.script("#SBATCH --no-requeue --signal=USR2@9"))
        diff = done.stdout
        self.assertEqual(done.stderr, "")
        self.assertEqual(sorted(line.split()[0] + line.split()[2] for line in diff.splitlines()[1:]),
                         ["+--open-mode=append", "+--requeue", "+--signal=B:USR1@120", "---no-requeue", "---signal=USR2@9"])

    def test_mistakes_are_named(self):
        for arguments, words in {
            "--checkpoint KILL": "needs USR1, USR2, TERM, INT or HUP",
            "--checkpoint USR1@soon": "such as 300 or 5m",
            "--checkpoint USR1 -t 2": "--checkpoint USR1@30",
            "--checkpoint USR1 --no-requeue": "cannot be used together",
            "--checkpoint USR1 --max-requeues many": "a whole number",
            "--max-requeues 2": "needs --checkpoint",
        }.items():
            self.assertIn(words, self.plan(*arguments.split(), "--", "true", status=1).stderr)
