"""gsub many."""

import json
import os
import pty
import re
import resource
import signal
import subprocess

from harness import DEADLINE, GSUB, ClusterTest

NODE = """NodeName=n1 CPUs=8 RealMemory=64000
PartitionName=all Nodes=n1 Default=YES DefMemPerCPU=100 MaxTime=1-0
"""
BACKENDS = ("auto", "sbatch")


class ManyTest(ClusterTest):
    definition = NODE

    def scripts(self, count, *lines):
        return [self.script("#SBATCH --hold", *lines, name=f"job {number:04}.sh") for number in range(count)]

    def names(self):
        """The queued jobs' names, in the order of their ids."""
        return self.slurm("squeue", "--noheader", "--sort=i", "--format=%j").splitlines()

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        process = subprocess.Popen([GSUB, "many", *arguments], env=self.environment(), cwd=self.work, text=True,
                                   start_new_session=True, **options)
        self.addCleanup(process.kill)
        return process

    def assert_exact(self, message, scripts):
        """The account agrees with the queue, and its command submits the rest."""
        queued = self.queue()
        self.assertIn(f"with {len(queued)} of {len(scripts)} scripts queued", message)
        self.assertIn(f"up to {scripts[len(queued) - 1]}, as job", message)
        self.assertRegex(message, rf"as jobs? (\d+-)?{queued[-1]}\n")
        self.command("sh", "-c", re.search(r"to submit those: (.*)", message)[1])
        self.assertEqual(self.names(), scripts)


class Many(ManyTest):
    def test_each_script_becomes_its_own_job_with_one_diff(self):
        scripts = [self.script("#SBATCH -t 5", f"echo {number}", name=f"{number}.sh") for number in range(4)]
        for backend in BACKENDS:
            done = self.gsub("many", "--backend", backend, "--hours", "2", *scripts)
            jobs = done.stdout.split()
            self.assertEqual([self.log(job) for job in jobs], ["0\n", "1\n", "2\n", "3\n"])
            self.assertEqual({self.job(job)["TimeLimit"] for job in jobs}, {"02:00:00"})
            self.assertEqual(done.stderr.count("--time=02:00:00"), 1)
            self.assertIn("0.sh and 3 more like it", done.stderr)

    def test_healthy_scripts_print_only_their_ids(self):
        done = self.gsub("many", *self.scripts(3))
        self.assertEqual((list(map(int, done.stdout.split())), done.stderr), (self.queue(), ""))

    def test_one_faulty_script_stops_them_all(self):
        message = self.refused("many", *self.scripts(3), self.script("#SBATCH -t 9-0"), "missing.sh", "--hours=1")
        for words in ("job.sh:2: the job can never start", "'missing.sh'", "options go before", "3 of 6 scripts"):
            self.assertIn(words, message)
        self.assertEqual(message.count("missing.sh"), 1)
        self.assertLess(self.refused("many", "-t", "9-0", *self.scripts(200)).count("error:"), 15)

    def test_what_it_cannot_do_is_refused(self):
        for arguments, words in {"": "no script", "--wait job.sh": "cannot --wait", "--wrap x": "not --wrap",
                                 "--print script job.sh": "use --print command", "--each - job.sh": "needs a file",
                                 "--confirm job.sh": "needs a terminal"}.items():
            self.script()
            self.assertIn(words, self.refused("many", *arguments.split()))

    def test_views_submit_nothing(self):
        scripts = [*self.scripts(3), self.script("#SBATCH -H -c 2")]
        diff = self.gsub("many", "--dry-run", *scripts).stdout
        self.assertRegex(diff, r"(?s)job 0000.sh and 2 more like it:.*job.sh:\n.*2 cores")
        planned = json.loads(self.gsub("many", "--dry-run", "--json", *scripts).stdout)["jobs"]
        self.assertEqual([(job["script"], job["state"]) for job in planned], [(name, "planned") for name in scripts])
        commands = self.gsub("many", "--print", "command", *scripts).stdout
        self.assertEqual(self.queue(), [])
        self.command("sh", stdin=commands)
        self.assertEqual(self.names(), scripts)

    def test_a_rejection_midway_is_accounted_for_in_json(self):
        first, last = self.scripts(2)
        done = self.gsub("many", "--json", first, self.script("#SBATCH --reservation=none"), last, status=1)
        self.assertEqual([(job["state"], job["job_id"]) for job in json.loads(done.stdout)["jobs"]],
                         [("queued", *self.queue()), ("not queued", None), ("not queued", None)])

    def test_ctrl_c_leaves_an_exact_account(self):
        for backend, count in (("auto", 1500), ("sbatch", 150)):
            scripts = self.scripts(count)
            process = self.start("--backend", backend, *scripts)
            process.stdout.readline()
            os.killpg(process.pid, signal.SIGINT)
            message = process.communicate(timeout=DEADLINE)[1]
            self.assertEqual(process.returncode, -signal.SIGINT)
            self.assert_exact(message, scripts)
            self.cancel_all()

    def test_a_closed_pipe_leaves_an_exact_account(self):
        scripts = self.scripts(5)
        reader, writer = os.pipe()
        os.close(reader)
        process = self.start(*scripts, stdout=writer)
        os.close(writer)
        self.assert_exact(process.communicate(timeout=DEADLINE)[1], scripts)

    def test_a_script_that_changes_after_the_diff_is_not_sent(self):
        scripts = self.scripts(3)
        keyboard, terminal = pty.openpty()
        process = self.start("--confirm", *scripts, stdin=terminal, stderr=terminal)
        os.close(terminal)
        screen = ""
        while "Submit 3 jobs?" not in screen:
            screen += os.read(keyboard, 4096).decode()
        self.script("echo other", name=scripts[2])
        os.write(keyboard, b"y\n")
        while "to submit those" not in screen:
            screen += os.read(keyboard, 4096).decode()
        process.communicate(timeout=DEADLINE)
        os.close(keyboard)
        self.assertRegex(screen, r"\[#+ +\] 1/3\r")
        self.assertIn("has changed since it was planned", screen)
        self.assertEqual(self.names(), scripts[:2])

    def test_memory_does_not_grow_with_the_scripts(self):
        script = self.script("true", "#" + "x" * 1_000_000)
        self.gsub("many", "--dry-run", *[script] * 600, env={"ASAN_OPTIONS": self.env["ASAN_OPTIONS"] + ":quarantine_size_mb=8"})
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 300 * 1024)

    def test_ctrl_c_ends_an_sbatch_that_hangs_and_names_the_doubt(self):
        self.write("bin/sbatch", "#!/bin/sh\ntouch called\nexec sleep 1000\n").chmod(0o755)
        self.env["PATH"] = f"{self.work}/bin:{self.env['PATH']}"
        scripts = self.scripts(2)
        process = self.start(*scripts)
        self.until((self.work / "called").exists)
        os.killpg(process.pid, signal.SIGINT)
        message = process.communicate(timeout=DEADLINE)[1]
        self.assertRegex(message, f"interrupted with 0 of 2 scripts queued\n  unknown: {scripts[0]};")


class FullQueue(ManyTest):
    definition = NODE + "MaxJobCount=6\nMessageTimeout=4\n"

    def test_a_lost_answer_is_never_sent_again_and_a_full_queue_stops_it(self):
        scripts = self.scripts(9)
        self.gsub("many", "--dry-run", *scripts)
        os.kill(self.sandbox.controller_pid, signal.SIGSTOP)
        try:
            message = self.gsub("many", *scripts, status=1).stderr
        finally:
            os.kill(self.sandbox.controller_pid, signal.SIGCONT)
        self.assertIn(f"unknown: {scripts[0]}", message)
        self.assertIn(f"to submit those: gsub many '{scripts[1]}'", message)

        done = self.gsub("many", *scripts[1:], status=1)
        queued = [name for name in self.names() if name != scripts[0]]
        self.assertEqual(queued, scripts[1:1 + len(done.stdout.split())])
        self.assertIn(f"stopped with {len(queued)} of 8 scripts queued", done.stderr)
        self.assertNotIn("retrying", done.stderr)
