"""Completion, in the three real shells and as the binary answers them."""

import os
import signal

from harness import ROOT, ClusterTest, OfflineTest
from terminal import Terminal

SCRIPTS = ROOT / "completions"


def answer(test, line):
    """What the shell adds, and gsub's own matches."""
    part, _, *matches = test.gsub("__complete", line).stdout.splitlines()
    return part, [match.split("\t")[0] for match in matches]


class Shell:
    """Each case is what is typed, with a tab, and the line that must result."""

    site = "stanage"

    def check(self, *cases):
        terminal = Terminal(self, *self.start())
        terminal.expect("ready>")
        for typed, expected in zip(cases[::2], cases[1::2], strict=True):
            terminal.type(f"gsub {typed}Z")
            terminal.until(lambda: "Z" in terminal.last_line(), "the end of the line")
            with self.subTest(typed):
                self.assertEqual(terminal.last_line().rstrip(), f"ready> gsub {expected}Z")
            terminal.press("C-u", "C-l")
            terminal.until(lambda: terminal.last_line().rstrip() == "ready>", "an empty line")

    def test_verbs_and_options(self):
        self.check("wiz\t", "wizard ", "profile in\t", "profile init ", "help opt\t", "help options ",
                   "--workl\t", "--workload ", "--cpus-per-t\t", "--cpus-per-task ", "run --unb\t", "run --unbuffered ",
                   "check --mark\t", "check --markdown ", "--mark\t", "--mark", "x.sh --workl\t", "x.sh --workl")

    def test_values_after_a_blank_or_an_equals_sign(self):
        self.gsub("gpus")
        self.check("--workload te\t", "--workload test ", "--workload=tr\t", "--workload=train ",
                   "--site sage\t", "--site sagehen ", "--site=sagehen --gpu r\t", "--site=sagehen --gpu rtxpro6000 ",
                   "--print=c\t", "--print=command ", "-A fr\t", "-A free ", "-Afr\t", "-Afree ",
                   "--qos=g\t", "--qos=gpu ", "--part gpu-h100-\t", "--part gpu-h100-nvl ",
                   "-J 'a b' --gpu=a\t", "-J 'a b' --gpu=a100 ")

    def test_lists_and_colons(self):
        job = self.submit("--hold", "--wrap=true")
        self.check("--gpu a100,h100n\t", "--gpu a100,h100nvl ", "--gpu=h100,a\t", "--gpu=h100,a100 ",
                   "-p gpu,gpu-h100-\t", "-p gpu,gpu-h100-nvl ", "--gres=gpu:a\t", "--gres=gpu:a100 ",
                   "--dependency=aftero\t", "--dependency=afterok:", "-d afterok:\t", f"-d afterok:{job} ",
                   "why \t", f"why {job} ", "logs --fo\t", "logs --follow ",
                   "shell --job \t", f"shell --job {job} ", "shell --job=\t", f"shell --job={job} ")

    def test_files(self):
        for name in ("train.sh", "my data.txt", "results/one.log", "resnet.py", "wizard/x", "bin/quux-tool"):
            self.write(name, "").chmod(0o755)
        self.env["PATH"] += f":{self.work}/bin"
        self.check("trai\t", "train.sh ", "--hours 4 trai\t", "--hours 4 train.sh ", "train.sh my\t",
                   "train.sh my\\ data.txt ", "-- python resn\t", "-- python resnet.py ", "-- ./trai\t",
                   "-- ./train.sh ", "-- quux-\t", "-- quux-tool ", "--output=resu\t\t", "--output=results/one.log ",
                   "--chdir res\t", "--chdir results/", "--chdir=res\t", "--chdir=results/",
                   "check train.sh resn\t", "check train.sh resnet.py ", "--workload resn\t", "--workload resn")

    def test_a_name_stays_text(self):
        self.profile("stanage", "[workload x$(y)]\nlike = test\n")
        self.check("--workload x\t", "--workload x\\$\\(y\\) ")


class Bash(Shell, ClusterTest):
    def start(self):
        rc = self.write(self.home / "rc", f"source '{SCRIPTS}/gsub.bash'; PS1='ready> '\n")
        return "bash", "--rcfile", rc


class Zsh(Shell, ClusterTest):
    def start(self):
        self.write(self.home / ".zshrc", f"fpath=('{SCRIPTS}' $fpath); autoload -U compinit; compinit -u -D\n"
                                         "bindkey -e; PS1='ready> '\n")
        return "zsh", "-d"


class Fish(Shell, ClusterTest):
    def start(self):
        return "fish", "--no-config", "--init-command", (
            f"set fish_function_path $__fish_data_dir/functions; set fish_complete_path '{SCRIPTS}'; "
            "set fish_autosuggestion_enabled 0; set fish_greeting; function fish_prompt; echo -n 'ready> '; end; "
            "bind \\t complete; bind \\cu backward-kill-line; bind \\cl 'commandline -f repaint'")


class Cached(ClusterTest):
    site = "mixed"

    def test_only_the_cache_is_read(self):
        self.assertEqual(answer(self, "gsub --gpu "), ("none", []))
        self.assertEqual(list(self.home.glob(".cache/gsub/cluster-*")), [])
        self.gsub("gpus")
        os.kill(self.sandbox.controller_pid, signal.SIGSTOP)
        self.addCleanup(os.kill, self.sandbox.controller_pid, signal.SIGCONT)
        self.assertEqual(answer(self, "gsub --gpu "), ("none", ["t4", "l40s", "a100", "h100"]))
        self.assertEqual(answer(self, "gsub -p s"), ("none", ["scavenge"]))
        self.assertEqual(answer(self, "gsub -C 'amd&n"), ("none", ["nvlink"]))
        self.assertEqual(answer(self, "gsub --site grit -p "), ("none", ["grit_nodes"]))
        loaded = self.gsub("__complete", "gsub --gpu ", env={"LD_DEBUG": "files"}).stderr
        self.assertIn("libc.so", loaded)
        self.assertNotIn("libslurm", loaded)


class Tables(OfflineTest):
    def test_options_belong_to_their_verb(self):
        self.assertEqual(answer(self, "gsub --wra")[1], ["--wrap"])
        self.assertEqual(answer(self, "gsub run --wra")[1], [])
        self.assertEqual(answer(self, "gsub sites --")[1], ["--site", "--json", "--help"])

    def test_a_values_words_come_from_the_option_table(self):
        self.assertEqual(answer(self, "gsub --mail-type=END,FA")[1], ["FAIL"])
        self.assertEqual(answer(self, "gsub --gres-flags enf")[1], ["enforce-binding"])

    def test_a_lone_dash_lists_gsubs_own_options(self):
        own = answer(self, "gsub -")[1]
        self.assertIn("--gpu-mem", own)
        self.assertNotIn("--partition", own)

    def test_a_faulty_line_still_completes(self):
        for line in ("gsub --hours soon --dry-r", "gsub --site nowhere -Y --dry-r", "gsub --mem= --dry-r"):
            self.assertEqual(answer(self, line)[1], ["--dry-run"], line)
        for line in ("", "gsub", "gsub '", "gsub \\", "gsub --=", "gsub --site nowhere -p ", "gsub -- -", "gsub -\n"):
            answer(self, line)
