"""gsub run and gsub shell."""

import fcntl
import os
import pty
import re
import select
import struct
import termios

from delivery import PROFILE, DeliveryTest
from harness import GSUB

WHERE = ["sh", "-c", "echo $SLURM_JOB_ID $SLURM_STEP_ID"]


class Run(DeliveryTest):
    def setUp(self):
        super().setUp()
        self.use_profile()

    def test_intent_makes_the_job_and_the_status_is_the_commands(self):
        done = self.gsub("run", "--workload=train", "--hours=1", "--", "sh", "-c", "env; exit 5", status=5)
        step = self.variables(done.stdout)
        fields = self.job(step["SLURM_JOB_ID"])
        self.assertEqual((fields["TimeLimit"], step["SLURM_CPUS_PER_TASK"], step["SLURM_GPUS_ON_NODE"]),
                         ("01:00:00", "3", "1"))

    def test_arguments_and_input_arrive_as_typed(self):
        words = ["a b", ":", "--job", "$HOME", ""]
        done = self.gsub("run", "-t", "4h", "--", "sh", "-c", 'cat; printf "[%s]" "$@"', "sh", *words, stdin="in")
        self.assertEqual(done.stdout, "in" + "".join(f"[{word}]" for word in words))
        self.assertEqual(self.gsub("run", "echo", "--job", "1").stdout, "--job 1\n")

    def test_the_sites_interactive_limit(self):
        rule = "[rule short]\nwhen = interactive = yes\nwhen = time > 1h\nrefuse = an hour at most\n"
        self.profile("lab", PROFILE + rule)
        self.assertIn("an hour at most", self.refused("run", "-t", "90", "true"))
        self.submit("-H", "-t", "90", "--", "true")

    def test_sruns_variables_are_part_of_the_plan(self):
        rules = ("[rule short]\nwhen = time > 1h\nrefuse = an hour at most\n"
                 "[workload train]\ntime = 20m\n")
        self.profile("lab", PROFILE + rules)
        self.assertIn("an hour at most", self.refused("run", "true", env={"SLURM_TIMELIMIT": 90}))
        env = {"SLURM_TIMELIMIT": 7, "SLURM_GPUS": 2, "SLURM_MEM_PER_CPU": 50, "SBATCH_TIMELIMIT": 9}
        done = self.gsub("run", "--workload=train", "--gpus=1", "--", "env", env=env)
        step = self.variables(done.stdout)
        fields = self.job(step["SLURM_JOB_ID"])
        self.assertEqual((fields["TimeLimit"], fields["MinMemoryCPU"], step["SLURM_GPUS_ON_NODE"]),
                         ("00:07:00", "50M", "1"))

    def test_bad_input(self):
        for words, expected in ((["run"], "no command"), (["run", "--json", "true"], "--dry-run"),
                                (["shell", "--job", "1", "--workload=test"], "running job"),
                                (["run", "--array=1", "true"], "unknown option")):
            self.assertIn(expected, self.refused(*words))

    def inside_a_step(self, *words):
        """Returns the outer job's id, the inner command's, and what gsub said."""
        done = self.command("srun", "--mem-per-cpu=50M", "sh", "-c", 'echo $SLURM_JOB_ID; exec "$@"', "sh",
                            GSUB, "run", *words, "--", *WHERE)
        return *done.stdout.split()[:2], done.stderr

    def test_inside_a_job_it_is_a_step_unless_there_is_intent(self):
        outer, inner, said = self.inside_a_step()
        self.assertEqual((inner, said), (outer, ""))
        outer, inner, said = self.inside_a_step("--workload=test")
        self.assertNotEqual(inner, outer)
        self.assertIn(f"new job, not a step of job {outer}", said)

    def test_where_logins_are_jobs(self):
        self.use_profile("login-is-job = yes")
        outer, inner, said = self.inside_a_step("--gres=gpu:1", "--mem=100M")
        self.assertNotEqual(inner, outer)
        self.assertIn("new job", said)
        job = self.submit("--", GSUB, "run", "--", *WHERE)
        self.assertEqual(self.log(job), f"{job} 0\n")
        self.assertEqual(self.gsub("run", GSUB, "run", "--", *WHERE).stdout.split()[1], "1")


class Shell(DeliveryTest):
    def open_terminal(self, *arguments):
        self.terminal, inner = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        self.resize(24, 80)
        self.screen = ""
        # From 26.05 a job inherits the signals that its slurmd ignores, as one started by a script does.
        shell = self.script("exec env --default-signal PS1='ready> ' /bin/sh", name="shell")
        process = self.start("setsid", "--ctty", GSUB, "shell", *arguments, stdin=inner, stdout=inner, stderr=inner,
                             env={"SHELL": self.work / shell, "TERM": "dumb"})
        self.addCleanup(os.close, inner)
        self.expect("ready> ")
        return process

    def resize(self, rows, columns):
        fcntl.ioctl(self.terminal, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def expect(self, pattern, typing=""):
        """Wait for a pattern on the screen, typing a line again and again if one is given."""
        def seen():
            os.write(self.terminal, typing.encode())
            while select.select([self.terminal], [], [], 0.05)[0]:
                self.screen += os.read(self.terminal, 4096).decode()
            return re.search(pattern, self.screen)

        match = self.until(seen, lambda: f"{pattern!r} in {self.screen!r}")
        self.screen = self.screen[match.end():]
        return match

    def test_window_size_ctrl_c_and_status_pass_through(self):
        self.use_profile()
        process = self.open_terminal("--workload", "test")
        self.expect("24 80", "stty size\n")
        self.resize(40, 132)
        self.expect("40 132", "stty size\n")
        os.write(self.terminal, b"sh -c 'echo $((6 * 7)); exec sleep 600'\n")
        self.expect("42\r")
        self.expect("ready> ", "\x03")
        self.expect("cards=1", "echo cards=$SLURM_GPUS_ON_NODE\n")
        os.write(self.terminal, b"exit 6\n")
        self.assertEqual(self.end(process)[0], 6)
        self.until(lambda: not self.queue(), "the job's end")

    def test_entering_a_job_whose_cores_and_cards_are_in_use(self):
        job = self.submit("-N2", "--gres=gpu:2", "--wrap", "srun sh -c 'touch began; exec sleep 600'")
        self.until((self.work / "began").exists)
        process = self.open_terminal("--job", job)
        self.expect(f"in {job} with 2", "echo in $SLURM_JOB_ID with $SLURM_GPUS_ON_NODE\n")
        os.write(self.terminal, b"exit\n")
        self.assertEqual((self.end(process)[0], self.queue()), (0, [job]))

    def test_without_a_terminal_it_reads_commands(self):
        done = self.gsub("shell", stdin="echo $SLURM_JOB_ID\n")
        self.assertEqual(self.wait(int(done.stdout))["JobState"], "COMPLETED")
