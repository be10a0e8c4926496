"""--print gives something that plain sbatch turns into the same job; --confirm and colour need a terminal."""

import json
import os
import pty
import random
import subprocess

from harness import GSUB, ClusterTest

COMPARED = ("Partition", "QOS", "TimeLimit", "TresPerNode", "TresPerJob", "CPUs/Task", "MinMemoryNode", "Comment",
            "NumTasks", "JobName")
HEADER = ("#SBATCH -J kept   # my name", "#SBATCH --gpus-per-node=2 --comment='a b'", "# a remark", "#SBATCH --time",
          "#SBATCH 48:00:00", "#GSUB --gpu-mem 30G", "#SBATCH --mem=1.5G")
BODY = "\n# the work\ncat <<'END'\n#SBATCH --not-a-directive\nEND\nprintf '<%s>' \"$@\"\n"


class Printing(ClusterTest):
    site = "stanage"

    def outcome(self, job):
        fields = self.finish(job)
        return {name: fields.get(name) for name in COMPARED}, self.log(job)

    def test_the_script_makes_the_same_job_and_keeps_its_body(self):
        self.write("job.sh", "\n".join(["#!/bin/bash", *HEADER, BODY]))
        printed = self.gsub("--workload", "test", "--print", "script", "job.sh").stdout
        self.assertTrue(printed.endswith(BODY), printed)
        self.assertIn(f"{HEADER[0]}\n# a remark\n", printed)
        self.write("printed.sh", printed)
        self.assertEqual(self.outcome(self.sbatch("printed.sh", "x")),
                         self.outcome(self.submit("--workload", "test", "job.sh", "x")))

    def test_the_command_makes_the_same_job(self):
        self.write("my job.sh", "\n".join(["#!/bin/bash", *HEADER[1:], BODY]))
        self.write("dos.sh", "\ufeff#!/bin/bash\r\n#SBATCH -c 2\r\necho dos\r\n")
        cases = ((["my job.sh", "a b", "$x"], {}), (["dos.sh"], {}), ([self.script("echo plain")], {}),
                 (["job.sh"], {"SBATCH_GPUS_PER_NODE": "2"}), (["--", "echo", "it's", "$HOME"], {}),
                 (["--wrap", "echo $((1 + 1))"], {}))
        for words, env in cases:
            with self.subTest(words):
                line = self.gsub("--workload", "test", "--print", "command", *words, env=env).stdout
                self.assertEqual(line.count("\n"), 1)
                self.assertEqual(self.outcome(self.job_id(self.command("sh", "-c", line, env=env))),
                                 self.outcome(self.submit("--workload", "test", *words, env=env)))

    def test_any_text_stays_text(self):
        rng = random.Random(5)
        for _ in range(25):
            text = "x" + "".join(rng.choices(" \"'\\#$`;&|*()<>~é{}=:-", k=10)) + "x"
            options = ("--hold", "--hours", "1", f"--comment={text}", self.script())
            self.write("printed.sh", self.gsub("--print", "script", *options).stdout)
            line = self.gsub("--print", "command", *options).stdout
            for job in (self.sbatch("printed.sh"), self.job_id(self.command("sh", "-c", line))):
                self.assertEqual(self.job(job)["Comment"], text)
            self.assertEqual(json.loads(self.gsub("--dry-run", "--json", *options).stdout)["options"]["comment"], text)

    def test_a_line_that_ends_the_options_does_not_end_the_added_ones(self):
        self.write("printed.sh", self.gsub("--hours", "1", "--print", "script", self.script("#SBATCH -H --")).stdout)
        fields = self.job(self.sbatch("printed.sh"))
        self.assertEqual((fields["TimeLimit"], fields["Priority"]), ("01:00:00", "0"))

    def test_a_line_break_cannot_become_a_directive(self):
        self.assertIn("line break", self.refused("--print", "script", "-J", "a\n#SBATCH --mem=1", self.script()))

    def test_views_submit_nothing(self):
        before = self.queue("all")
        for view in (["--dry-run"], ["--dry-run", "--json"], ["--print", "script"], ["--print", "command"]):
            self.gsub("--workload", "test", "-o", "logs/%j.out", *view, self.script())
        self.assertEqual(self.queue("all"), before)
        self.assertFalse((self.work / "logs").exists())

    def test_json_carries_the_job(self):
        document = json.loads(self.gsub("--workload", "test", "--json", self.script()).stdout)
        self.assertEqual(self.finish(document["job_id"])["Partition"], document["options"]["partition"])

    def on_terminal(self, typed, *options, env=None):
        master, terminal = pty.openpty()
        self.addCleanup(os.close, master)
        os.write(master, typed)
        done = subprocess.run([GSUB, "--workload", "test", *options, self.script()], stdin=terminal, stderr=terminal,
                              stdout=subprocess.PIPE, text=True, cwd=self.work, timeout=60, check=False,
                              env=self.environment({"TERM": "xterm", **(env or {})}))
        done.stderr = os.read(master, 65536).decode()
        os.close(terminal)
        return done

    def test_confirm_asks_after_the_diff(self):
        before = self.queue("all")
        for answer in (b"n\n", b"\n", b"\x04"):
            done = self.on_terminal(answer, "--confirm")
            self.assertEqual((done.returncode, done.stdout, self.queue("all")), (1, "", before))
            self.assertRegex(done.stderr, r"(?s)--partition=gpu.*Submit this job\?")
        self.finish(self.job_id(self.on_terminal(b"y\n", "--confirm")))

    def test_colour_only_on_a_terminal(self):
        self.assertIn("\x1b[32m+ #SBATCH", self.on_terminal(b"").stderr)
        self.assertNotIn("\x1b", self.on_terminal(b"", env={"NO_COLOR": "1"}).stderr)
        self.assertNotIn("\x1b", self.gsub("--workload", "test", self.script()).stderr)
