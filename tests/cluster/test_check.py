"""gsub check, and the warnings that it shares with a submission."""

import json
import os
import re
import subprocess

from harness import DEADLINE, GSUB, ROOT, ClusterTest, OfflineTest

FINDING = re.compile(r"(.+?)(?::(\d+))?: (.+) \[([\w-]+)\]")

# Values that sbatch rejects, each with a part of the message, and unusual ones that it takes.
REJECTED = [
    ("--mail-type=ENDD", "'END'?"), ("--exclusive=yes", "user"), ("--array=5-1", "lower first"),
    ("--array=1..3", "indexes"), ("--dependency=afterok", "afterok:JOB"), ("--dependency=afterok:", "no job"),
    ("--dependency=after_ok:1", "'afterok'?"), ("--begin=tomorow", "'tomorrow'?"), ("--deadline=now+1h", "'h'"),
    ("--gres=gpu:1:a100", "TYPE:COUNT"), ("--gres=gpu:", "whole number"), ("--gres=gpu:1.5", "whole number"),
    ("--gpus=1:a100", "TYPE:COUNT"), ("--signal=B:USR3@60", "'USR3'"), ("--open-mode=x", "append"),
    ("--distribution=blok", "'block'?"), ("--gres-flags=enforce", "enforce-binding"), ("--propagate=foo", "STACK"),
    ("--wait-all-nodes=2", "0 and 1"), ("--kill-on-invalid-dep=true", "yes"), ("--profile=foo", "energy"),
]
ACCEPTED = [
    "--mail-type=end,Time_Limit_80", "--exclusive=user", "--array=[0-4]", "--array=1,3-9:2%2", "--dependency=singleton",
    "--begin=now+2hours", "--begin=2037-05-17T08:30", "--begin=teatime", "--begin=16:00", "--signal=B:SIGUSR1@90",
    "--signal=b:10", "--open-mode=a", "--distribution=block:cyclic,NoPack", "--gres=gpu", "--gres=none",
    "--propagate=STACK,CORE", "--time=60 --time-min=1:00:00",
]

# The rule, the line at fault (the #! line is the first), a part of the message, and the script.
FAULTS = [
    ("late-directive", 3, "line 2", ["set -e", "#SBATCH --gpus=8"]),
    ("late-directive", 3, "line 2", ["set -e", "#GSUB --hours 4"]),
    ("late-directive", 5, "line 2", ["cat <<'EOF'", "it's", "EOF", "#SBATCH -N 2"]),
    ("late-directive", 4, "line 2", ["echo $((1 << 20)) $# ${x#y} \\' # it's", "cat <<<word", "#SBATCH -N 2"]),
    ("indented-directive", 2, "indented", ["  #SBATCH -N 2"]),
    ("indented-directive", 2, "indented", ["\t#GSUB --workload test"]),
    *[("misspelt-marker", 2, "#SBATCH", [f"{marker} --time=5"])
      for marker in ("#sbatch", "#SBACTH", "#BATCH", "# SBATCH", "#SSBATCH", "#Sbatch", "SBATCH",
                     "#!SBATCH", "#$SBATCH", "#$ SBATCH", "#SLURM", "#slurm")],
    *[("misspelt-marker", 2, "#GSUB", [f"{marker} --hours 4"]) for marker in ("#gsub", "# GSUB", "#GUSB", "#GSUBB")],
    ("continued-directive", 3, "backslash", ["#SBATCH --mem=3G \\", "  --time=1:00:00"]),
    ("continued-directive", 3, "backslash", ["#SBATCH --mem=3G \\", "#  --time=1:00:00"]),
    ("continued-directive", 3, "#SBATCH", ["#SBATCH", "--time=1:00:00"]),
    *[("invalid-value", 2, words, [f"#SBATCH {option}"]) for option, words in REJECTED],
    ("invalid-value", 2, "'FAIL'?", ["#SBATCH --mail-type=END,FAILL"]),
    ("invalid-value", 2, "at once", ["#SBATCH --array=0-9%"]),
    ("invalid-value", 2, "--gres=gpu:1", ["#SBATCH --gres=gpu=1"]),
    ("invalid-value", 2, "type 'gpu'", ["#SBATCH --gpus=gpu:1"]),
    ("conflict", 2, "longer than --time=1:00:00", ["#SBATCH --time=1:00:00 --time-min=2:00:00"]),
    ("unexpanded", 2, "`date`", ["#SBATCH -o run-`date`.log"]),
    ("unexpanded", 2, "$JOB", ["#SBATCH -d afterok:$JOB"]),
    ("log-is-folder", 2, "logs/%j.out", ["#SBATCH -o logs/"]),
    ("log-is-folder", 2, "/tmp/%j.err", ["#SBATCH -e /tmp"]),
    ("log-is-folder", 2, "tmp/%j.out", ["#SBATCH -D / -o tmp"]),
    ("prefer-drops-constraint", 2, "--constraint='a|b' --prefer='a'", ["#SBATCH -C a --prefer=a|b"]),
    ("foreign-directive", 3, "#PBS", ["#SBATCH -t 5", "#PBS -l walltime=00:07:00"]),
    ("typography", 2, "as --mem", ["#SBATCH \u2013-mem 32G"]),
    ("typography", 2, "as --nodes=1", ["#SBATCH \u2013nodes=1"]),
    ("typography", 2, "as --cpus-per-task", ["#SBATCH --cpus\u2013per-task=4"]),
    ("typography", 2, "1-00:00:00", ["#SBATCH --time=1\u201300:00:00"]),
    ("typography", 2, '"run"', ["#SBATCH --job-name=\u201crun\u201d"]),
    ("typography", 2, "no-break", ["#SBATCH\u00a0--exclusive"]),
    ("time-unit", 2, "4 minutes", ["#SBATCH -t 4:00"]),
    ("time-unit", 2, "47:59:00", ["#SBATCH -t 47:59"]),
    ("time-unit", 2, "48:00:00", ["#SBATCH -t 48"]),
    ("time-unit", 2, "4:00:00", ["#SBATCH -t 4"]),
    ("time-unit", 2, "unlimited", ["#SBATCH -t 0"]),
    ("memory-unit", 2, "32 MB", ["#SBATCH --mem=32"]),
    ("memory-unit", 2, "4G", ["#GSUB --mem-per-cpu 4"]),
    ("unexpanded", 2, "~", ["#SBATCH -o ~/x.log"]),
    ("unexpanded", 2, "$HOME", ["#SBATCH -o $HOME/x.log"]),
    ("unexpanded", 2, "${LAB}", ["#SBATCH -A ${LAB}"]),
    ("misread-value", 2, "--account=x", ["#SBATCH --account==x"]),
    ("misread-value", 2, "--partition=gpu", ["#SBATCH -p=gpu"]),
    ("misread-value", 2, "--output=x", ["#SBATCH -output=x"]),
    ("misread-value", 2, "'--gpus=1'", ['#SBATCH --job-name ""', "#SBATCH --gpus=1"]),
    ("cut-value", 2, "'run'", ["#SBATCH --job-name=run#2"]),
    ("placeholder", 2, "<project>", ["#SBATCH -A <project>"]),
    ("mail-user", 2, "--mail-type=ALL", ["#SBATCH --mail-user=ALL"]),
    ("mail-user", 2, "empty", ["#SBATCH --mail-user="]),
    ("export-list", 2, "PATH", ["#SBATCH --export=X=1"]),
    ("unheard-signal", 2, "B:USR1@120", ["#SBATCH --signal=USR1@120", "python t.py"]),
    ("array-log", 3, "5 tasks", ["#SBATCH --array=0-4", "#SBATCH -o %A-%%a.log"]),
    ("repeated-option", 2, "line 3", ["#SBATCH -C a", "#SBATCH -C b"]),
    ("tasks-abbreviation", 2, "--tasks-per-node", ["#SBATCH -N2 --tasks=4"]),
    ("task-count", 2, "makes 2", ["#SBATCH -N1 -n1 --ntasks-per-node=2"]),
    ("second-gres", 3, "--gres=gpu:1,nvme:9", ["#SBATCH --gres=gpu:1", "#SBATCH --gres=nvme:9"]),
    ("second-gres", 3, "line 2", ["#SBATCH --gres=gpu:1", "#SBATCH --gres=shard:2"]),
    ("gres-name", 2, "gpus", ["#SBATCH --gres=gpus:1"]),
    ("two-gpu-counts", 3, "line 2", ["#SBATCH --gres=gpu:1", "#SBATCH --gpus=2"]),
    ("mem-per-gpu", 2, "--gpu-mem 40G", ["#SBATCH --gpus=1 --mem-per-gpu=40G"]),
    ("mixed-operators", 2, "(safe&v100)|l40s", ['#SBATCH -C "safe&v100|l40s"']),
    ("prefer-drops-constraint", 3, "safe&l40s", ["#SBATCH -C safe", "#SBATCH --prefer=l40s"]),
    ("syntax", 2, "spaces", ["#SBATCH --time = 48:00:00"]),
    ("syntax", 2, "'long'", ["#SBATCH --job-name=my long run"]),
    ("syntax", 2, "#GSUB --gpu-mem 30G", ["#SBATCH --gpu-mem 30G"]),
    ("syntax", 2, "features", ["#SBATCH -C a&((b|c))"]),
    ("syntax", 2, "--nodes", ["#SBATCH -N many"]),
    ("unknown-option", 2, "--partition", ["#SBATCH --patition=gpu"]),
    ("conflict", 3, "together", ["#SBATCH --mem=8G", "#SBATCH --mem-per-cpu=1G"]),
    ("conflict", 2, "GPUs", ["#SBATCH --mem-per-gpu=20G"]),
    ("gsub-only", 2, "--mem=1536M", ["#SBATCH --mem=1.5G"]),
]

HEALTHY = [
    *[[f"#SBATCH {option}"] for option in ACCEPTED],
    ["#SBATCH --gres=gpu:3090:1,gpumem:20g -d afterok:1_2:3+5?afterany:4_*"],
    ["#SBATCH --gres=gpu:1g.5gb -o logs/%j.out"],
    ["#SBATCH --mem=3G \\", "#SBATCH -N 1", "# --time=5 would be too short", "# --time=5"],
    ["##SBATCH -N 2", "# #SBATCH -N 2", "###SBATCH -N 2", "#$ -N name", "#! sbatch -N 2", "#NOSBATCH -N 2", "##GSUB --hours 4"],
    ["# sbatch --array=1-3", "#sbatch -p gpu job.sh", "# gsub --hours 4", "# SBATCH options follow", "#MSUB -N 2"],
    ["# NOTE - it\u2019s \u201cfine\u201d", "#SBATCH -N 1 # one \u2013 no more", "#SBATCH -J Bob\u2019s\u2013run"],
    ["sbatch <<EOF", "#!/bin/bash", "#SBATCH -N 2", "EOF"],
    ["cat <<-'A B'X <<\\Y >f", "\t#SBATCH -N 2"],
    ["cat <<A <<B", "#SBATCH -N 2", "A", "#SBATCH -N 3", "B"],
    ['echo "#!/bin/bash', '#SBATCH -J \\"x\\"', '#SBATCH -N 2', '" | sbatch'],
    ['job="$(cat <<EOF', 'echo "', "#SBATCH -N 2", "EOF", ')"'],
    ["job='", "#SBATCH -N 2", "'", "#SBATCH lines go at the top"],
    *[[f"#SBATCH -t {time}"] for time in ("30:00", "60:00", "2", "15", "0-6", "0-03:00", "4:00:00", "UNLIMITED")],
    *[[f"#SBATCH --mem={size}"] for size in ("0", "4000", "32M", "100Gb", "16g")],
    ["#SBATCH --time", "#SBATCH 5", "#SBATCH --mem=4G# a comment", "#SBATCH -J 'a#b'", "#SBATCH --nice=-5"],
    ["#SBATCH -a 0-4 -o %A_%3a.out -e %j.err"],
    ["#SBATCH -a 0-4 -o all.log --open-mode=append"],
    ["#SBATCH -a 0-4 -o /dev/null"],
    ["#SBATCH -N 2 -n 6 --ntasks-per-node=4", "#SBATCH -N 2"],
    ["#SBATCH --gpus=8 --gpus-per-node=4"],
    ["#SBATCH -N 2 --tasks-per-node=4 --gpus-per-node=4 --gpus-per-task=1"],
    ["#SBATCH --gres=gpu:l40s:1 --mem-per-gpu=16G"],
    ["#SBATCH --gpus=1 --mem-per-gpu=60G"],
    ["#SBATCH -C safe&(a|b) --prefer=safe&a"],
    ["#SBATCH --export=ALL,X=1 --signal=B:TERM@300 --mail-type=END --mail-type=FAIL"],
    ["#SBATCH --export=NONE --signal=USR1@90", "srun python t.py"],
    ["#SBATCH -N 1 --mem=4G", "#SBATCH hetjob", "#SBATCH -N 2 --mem-per-cpu=1G"],
    ["#SBATCH -p gpu", "#GSUB --workload train --gpu-mem 30G"],
]

UNSAFE = """\
#SBATCH --account=public
#SBATCH --partition=gpu
#SBATCH --gpus=rtx_4090:4
#SBATCH --cpus-per-task=64
#SBATCH --mem=500G
#SBATCH --time=48:00:00
"""


class Checking(OfflineTest):
    def setUp(self):
        super().setUp()
        self.env.update(SLURM_CONF=None, PATH=self.work)

    def check(self, *arguments, **options):
        """The findings, as (file, line, rule, message)."""
        done = self.gsub("check", *arguments, status=None, **options)
        self.assertEqual((done.returncode, done.stderr), (1 if done.stdout else 0, ""))
        found = [FINDING.fullmatch(line) for line in done.stdout.splitlines()]
        self.assertTrue(all(found), done.stdout)
        return [(match[1], int(match[2] or 0), match[4], match[3]) for match in found]

    def places(self, *arguments, **options):
        return [(line, rule) for _, line, rule, _ in self.check(*arguments, **options)]


class Rules(Checking):
    def test_each_fault_is_found_once_at_its_line(self):
        for rule, line, words, lines in FAULTS:
            with self.subTest(lines):
                found = self.check(self.script(*lines))
                self.assertEqual([finding[:3] for finding in found], [("job.sh", line, rule)], found)
                self.assertIn(words, found[0][3])

    def test_healthy_scripts_draw_nothing(self):
        for lines in HEALTHY:
            with self.subTest(lines):
                self.assertEqual(self.check(self.script(*lines)), [])

    def test_two_counts_for_each_node_are_one_finding(self):
        # Slurm 26.05 refuses the pair, and earlier series send both.
        self.assertIn(self.places(self.script("#SBATCH --gres=gpu:2", "#SBATCH --gpus-per-node=4")),
                      ([(3, "two-gpu-counts")], [(3, "conflict")]))

    def test_a_docstring_is_text_but_a_comment_below_it_is_late(self):
        self.write("t.py", '#!/usr/bin/env python\n"""Say "hi\n#SBATCH -N 2\n"""\nx = 1# it\'s\n#SBATCH -N 3\n')
        self.assertEqual(self.places("t.py"), [(6, "late-directive")])

    def test_the_first_line(self):
        for first, rules in [("#!/bin/sh \u2013l", ["typography"]), ("#!/bin/bash -l # login", ["shebang"]),
                             ("#!/usr/bin/env bash -l", ["shebang"]), ("# job", ["shebang"]),
                             ("#!/bin/bash\r", ["gsub-only"]), ("\ufeff#!/bin/bash", ["gsub-only"]),
                             ("#! /bin/bash -l ", []), ("#!/usr/bin/env -S bash -l", [])]:
            with self.subTest(first):
                self.assertEqual(self.places(stdin=f"{first}\ntrue\n"), [(1, rule) for rule in rules])

    def test_a_script_that_sbatch_refuses_gets_all_its_findings(self):
        script = self.script("#SBATCH --mem=lots -t 4:00 -c many", "#SBATCH -J 'open", "#SBATCH --patition=x",
                             "#SBATCH -o ~/log stray", "true", "#SBATCH -N 2")
        self.assertCountEqual(self.places(script), [
            (2, "syntax"), (2, "syntax"), (2, "time-unit"), (3, "syntax"), (4, "unknown-option"),
            (5, "unexpanded"), (5, "syntax"), (7, "late-directive")])

    def test_higher_layers(self):
        script = self.script("#SBATCH -t 4:00 --gres=gpu:1")
        self.assertEqual(self.places("-t", "5", "--gres=gpu:2", script), [])
        self.assertEqual(self.places("--hours", "4", script), [])
        self.assertEqual(self.places(script, env={"SBATCH_TIMELIMIT": "30"}), [(2, "variable-wins")])
        self.assertEqual(self.places("-t5", "--gpus=2", script), [(0, "two-gpu-counts")])
        self.assertEqual(self.places("-t5", "--gres=nvme:1", script), [(0, "second-gres")])

    def test_the_manual_lists_the_table(self):
        table = re.findall(r'\] = \{(?:\.name = )?"([\w-]+)"(, ON_SUBMISSION)?', (ROOT / "lib/lint/rule.c").read_text())
        section = (ROOT / "man/gsub.1").read_text().split(".SH CHECK\n")[1].split("\n.SH ")[0].replace("\\-", "-")
        listed = re.findall(r'^\.TP\n\.BR? (\w[\w-]*)( " \*")?$', section, re.MULTILINE)
        self.assertGreater(len(table), 30)
        self.assertCountEqual([(name, bool(mark)) for name, mark in listed],
                              [(name, bool(mark)) for name, mark in table])


class Command(Checking):
    def test_several_scripts_and_standard_input(self):
        bad = self.script("#SBATCH -t 4:00", name="bad.sh")
        found = self.check("--mem=32", bad, "missing.sh", self.script(), "-", stdin="#!/bin/sh\n #SBATCH -N 2\n")
        self.assertEqual([finding[:3] for finding in found], [
            ("command line", 0, "memory-unit"), ("bad.sh", 2, "time-unit"), ("missing.sh", 0, "unreadable"),
            ("stdin", 2, "indented-directive")])

    def test_what_is_no_script(self):
        for content in (b"", b" \n", b"\x7fELF\0", "#!/bin/sh\n".encode("utf-16")):
            self.assertEqual(self.places(self.write("x", content)), [(0, "unreadable")])
        self.assertEqual(self.places(self.work), [(0, "unreadable")])

    def test_json(self):
        self.assertEqual(json.loads(self.gsub("check", "--json", self.script()).stdout), {"findings": []})
        (found,) = json.loads(self.gsub("check", "--json", self.script("#SBATCH --mem=32"), status=1).stdout)["findings"]
        self.assertEqual((found["source"], found["line"], found["rule"]), ("job.sh", 2, "memory-unit"))

    def test_a_script_cannot_drive_the_terminal(self):
        self.assertIn("\\x1b[2J", self.check(self.script("#SBATCH -o ~/\x1b[2J"))[0][3])

    def test_intent_alone(self):
        self.assertEqual(self.check("--site", "stanage", "--workload", "train", "--hours", "4"), [])
        (found,) = self.check("--site", "stanage", "--workload", "train", "--hours", "100")
        self.assertEqual(found[:3], ("command line", 0, "max-time"))
        self.assertEqual(self.places("--site", "stanage", "--gpu-mem", "500G"), [(0, "refused")])

    def test_with_intent_standard_input_is_read_only_for_a_dash(self):
        intent = ("--site", "stanage", "--workload", "test")
        self.assertEqual(self.places(*intent, "-", stdin="#!/bin/sh\n #SBATCH -N 2\n"), [(2, "indented-directive")])
        self.assertEqual(self.places(*intent, stdin="#!/bin/sh\n #SBATCH -N 2\n"), [])
        reader, writer = os.pipe()
        with open(reader, "rb") as idle, open(writer, "wb"):
            subprocess.run([GSUB, "check", *intent], stdin=idle, env=self.environment(), timeout=DEADLINE, check=True)

    def test_the_unsafe_euler_script(self):
        rules = ["public-has-no-gpus", "no-partition", "measure-scaling", "starter-cores", "starter-memory",
                 "starter-time"]
        for first, start in (("#!/bin/bash\n", 2), ("", 1)):
            self.assertCountEqual(
                self.places("--site", "euler-fuge", stdin=first + UNSAFE),
                [*enumerate(rules, start), (start + 4, "forbidden-option"), *([] if first else [(1, "shebang")])])
        corrected = self.script("#SBATCH -A es_fuge --gpus=rtx_4090:1 -c 16 --mem-per-cpu=3G -t 30")
        self.assertEqual(self.check("--site", "euler-fuge", corrected), [])

    def test_names_that_the_profile_lacks(self):
        for site, options, words in [
                ("stanage", "-p gpuu --gres=gpu:1", "'gpu'?"), ("stanage", "-p gpu --gres=gpu:h10:1", "'h100'?"),
                ("lumi", "-A p -p small-g,nosuch --gpus=1", "'nosuch'"), ("crimson", "--gres=gpu:1 -C l40z", "'l40s'?"),
                ("sagehen", "-p gpu --gres=gpu:L40Z:1", "'l40s'?")]:
            for arguments in (options.split(), [self.script(f"#SBATCH {options}")]):
                with self.subTest(options):
                    (found,) = [f for f in self.check("--site", site, *arguments) if f[2] == "unknown-name"]
                    self.assertIn(words, found[3])

    def test_a_respelt_request_keeps_its_line(self):
        self.assertIn((2, "unknown-name"), self.places("--site", "stanage", self.script("#SBATCH --gpus-per-node=T4:1")))

    def test_names_that_the_profile_cannot_judge(self):
        for site, options in [("stanage", "-p cpu-only"), ("stanage", "-p gpu --gres=gpu:a100:1"),
                              ("stanage", "-M other -p gpuu --gres=gpu:1"), ("crimson", "-p mine --gres=gpu:1"),
                              ("sherlock", "-p gpu -G 1 -C GPU_BRD:TESLA"), ("mila", "--gres=gpu:1 -C dgx&ampere")]:
            with self.subTest(options):
                self.assertNotIn((0, "unknown-name"), self.places("--site", site, *options.split()))

    def test_json_says_why_the_review_cannot_begin(self):
        for site in ("nope", "stanage,nope"):
            done = self.gsub("check", "--json", "--site", site, self.script(), status=1)
            self.assertIn("nope", json.loads(done.stdout)["errors"][0]["message"])

    def test_a_gpu_partition_with_no_gpu(self):
        script = self.script("#SBATCH -p gpu -q gpu")
        self.assertEqual(self.places("--site", "stanage", script), [(2, "no-gpu")])
        self.assertNotIn((2, "no-gpu"), self.places("--site", "stanage", "--gpus=0", script))

    def test_the_largest_scripts(self):
        for line, count in (("echo \"a\" 'b' $(c) <<<d", 1), (" #SBATCH -N 2", 300_000), ("#SBATCH -c x", 25_000)):
            with self.subTest(line):
                self.write("big.sh", "#!/bin/sh\n" + f"{line}\n" * (count if count > 1 else 170_000) +
                           ("#SBATCH -N 2\n" if count == 1 else ""))
                self.assertEqual(self.gsub("check", "big.sh", status=1).stdout.count("\n"), count)


class Sites(Checking):
    INTENT = ("--workload", "train", "--gpu-mem", "30G", "--hours")

    def test_the_table_and_its_status(self):
        rows = self.gsub("check", "--site", "sagehen,stanage", *self.INTENT, "4").stdout.splitlines()
        self.assertEqual([re.split("  +", row) for row in rows], [
            ["SITE", "CARD", "QUEUE", "TIME", "LIMIT"], ["sagehen", "1 x A100 (80 GB)", "gpu", "4 h", "720 h"],
            ["stanage", "1 x A100 (80 GB)", "gpu", "4 h", "96 h"]])
        text = self.gsub("check", "--site", "sagehen,stanage", *self.INTENT, "100", status=1).stdout
        self.assertRegex(" ".join(text.split()), r"sagehen 1 x A100.* stanage cannot: .*100 h.*96 h")

    def test_a_warning_is_shown_and_fails_it(self):
        arguments = ("check", "--site", "stanage,sagehen,lumi", "-A", "p", self.script("#SBATCH -p nosuch --gres=gpu:nosuch:1"))
        for form in ((), ("--markdown",)):
            self.assertEqual(self.gsub(*arguments, *form, status=1).stdout.count("warning: the profile"), 6)
        for site in json.loads(self.gsub(*arguments, "--json", status=1).stdout)["sites"]:
            self.assertEqual([warning["rule"] for warning in site["warnings"]], ["unknown-name"] * 2)

    def test_a_refusal_says_what_would_fit(self):
        text = self.gsub("check", "--site", "roihu,lumi", "--workload=train", "--gpus=8", "-A", "p", status=1).stdout
        self.assertIn("gpularge would fit", " ".join(text.split()))
        self.assertNotIn(".ini", text)

    def test_each_script_has_its_table(self):
        arguments = ("check", "--site", "sagehen,stanage", "--workload=train", self.script("#GSUB --hours 100", name="a.sh"),
                     "missing.sh", self.script("#GSUB --hours 4", name="b.sh"))
        first, second, findings = self.gsub(*arguments, status=1).stdout.split("\n\n")
        self.assertRegex(first, r"(?s)^a.sh:\nSITE.*cannot")
        self.assertRegex(second, r"(?s)^b.sh:\nSITE.*stanage +1 x")
        self.assertIn("[unreadable]", findings)
        sites = json.loads(self.gsub(*arguments, "--json", status=1).stdout)["sites"]
        self.assertEqual([(site["script"], bool(site["plan"])) for site in sites],
                         [("a.sh", True), ("a.sh", False), ("b.sh", True), ("b.sh", True)])

    def test_a_finding_fails_it(self):
        done = self.gsub("check", "--site", "sagehen,stanage", *self.INTENT, "4", self.script(" #SBATCH -N 2"), status=1)
        self.assertNotIn("cannot", done.stdout)
        self.assertEqual(done.stdout.count("[indented-directive]"), 1)

    def test_a_script_without_intent_is_judged_too(self):
        text = self.gsub("check", "--site", "euler,euler-fuge", self.write("e.sh", UNSAFE), status=1).stdout
        self.assertEqual(text.count("cannot: the account public"), 2)

    def test_a_script_from_another_site(self):
        script = self.script("#SBATCH -p gpu-h100 -q gpu --gres=gpu:1 -t 1:00:00")
        self.assertIn("cannot", self.gsub("check", "--site", "stanage,sagehen", script, status=1).stdout)
        self.assertRegex(self.gsub("check", "--site", "stanage,sagehen", "--from", "stanage", script).stdout,
                         r"sagehen +1 x A100 \(80 GB\)")

    def test_all_is_every_site_and_no_family(self):
        self.profile("kin", "[site]\nextends = stanage\nfamily = yes\n")
        self.profile("child", "[site]\nextends = kin\n")
        self.profile("broken", "[site]\nnonsense = 1\n")
        arguments = ("check", "--site", "all", *self.INTENT, "4", "-A", "proj1")
        env = {"SLURM_CONF": "/nonexistent", "SBATCH_PARTITION": "elsewhere"}
        sites = {site["site"]: site for site in json.loads(self.gsub(*arguments, "--json", status=1, env=env).stdout)["sites"]}
        self.assertCountEqual(sites, [site["name"] for site in json.loads(self.gsub("sites", "--json").stdout)])
        self.assertNotIn("kin", sites)
        self.assertEqual((sites["child"]["queue"], sites["child"]["limit_minutes"]), ("gpu", 96 * 60))
        self.assertEqual(sites["child"]["plan"]["options"]["account"], "proj1")
        self.assertIn("faulty", sites["broken"]["errors"][0]["message"])
        for site in sites.values():
            self.assertNotEqual(bool(site["plan"]), bool(site["errors"]), site)
        self.assertLessEqual(max(map(len, self.gsub(*arguments, status=1).stdout.splitlines())), 80)

    def test_markdown_keeps_text_as_text(self):
        text = self.gsub("check", "--site", "stanage", "--markdown", "--workload", "<b>|[x](y)\n*z*", status=1).stdout
        rows = text.splitlines()
        self.assertEqual((rows[0], len(rows)), ("| Site | Card | Queue | Time | Limit |", 3))
        self.assertIn(r"\<b\>\|\[x\](y)", rows[2])
        self.assertEqual(len(re.findall(r"(?<!\\)\|", rows[2])), 6)

    def test_misuse(self):
        for arguments, words in [(("--site", "stanage,sagehn", "--hours=1"), "sagehen"),
                                 (("--site", ",", "--hours=1"), "no site"),
                                 (("--site", "all", "--json", "--markdown"), "give one"),
                                 (("--markdown", "a.sh"), "--site all"), (("--jsno", "a.sh", "b.sh"), "--json")]:
            done = self.gsub("check", *arguments, status=1)
            self.assertEqual(done.stdout, "")
            self.assertIn(words, done.stderr)


class Submission(ClusterTest):
    site = "crimson"

    def test_the_job_is_sent_and_is_as_the_warnings_say(self):
        job = self.job(self.submit("--hold", "-p", "researchshort", self.script(
            "#SBATCH -t 4:00", "#SBATCH --mem=32", "#SBATCH -J run#2", " #SBATCH -c 2", "#SBACTH -c 3", "true",
            "#SBATCH -c 4")))
        self.assertEqual([job[name] for name in ("TimeLimit", "MinMemoryNode", "JobName", "CPUs/Task")],
                         ["00:04:00", "32M", "run", "1"])
        self.assertEqual(re.findall(r"warning: job.sh:(\d)", self.submitted.stderr), list("234568"))

    def test_a_healthy_script_and_a_harmless_fault_draw_nothing(self):
        self.submit("--hold", "-p", "researchshort", self.script("#SBATCH -t 5 --mem=1.5G --mail-user=", "cat <<EOF", "#SBATCH -N 2", "EOF"))
        self.assertNotIn("warning", self.submitted.stderr)

    def test_sbatch_agrees_on_which_values_are_invalid(self):
        for option in [*(option for option, _ in REJECTED), *ACCEPTED]:
            with self.subTest(option):
                done = subprocess.run(["sbatch", "--test-only", "-p", "researchshort", *option.split(), "--wrap=true"],
                                      env=self.environment(), capture_output=True, text=True, timeout=DEADLINE)
                self.assertEqual(done.returncode == 0, option in ACCEPTED, done.stderr)

    def test_a_log_that_is_a_folder_draws_a_warning(self):
        os.mkdir(os.path.join(self.work, "logs"))
        self.submit("--hold", "-p", "researchshort", self.script("#SBATCH -o logs"))
        self.assertIn("job.sh:2: -o logs names a folder", self.submitted.stderr)

    def test_an_unreadable_request_for_cards_draws_no_useless_refusal(self):
        done = self.gsub("check", self.script("#SBATCH -p researchshort --gres=gpu:99:"), status=1, env={"GSUB_SITE": None})
        self.assertEqual(re.findall(r"\[(.*)\]$", done.stdout, re.MULTILINE), ["invalid-value"])

    def test_a_lost_header_is_summed_up(self):
        self.submit("--hold", "-p", "researchshort", self.script("set -e", *["#SBATCH -N 1"] * 10))
        self.assertEqual(self.submitted.stderr.count("warning"), 3)
        self.assertIn("7 more", self.submitted.stderr)

    def test_check_asks_the_live_cluster_and_submits_nothing(self):
        before = self.queue("all")
        done = self.gsub("check", self.script("#SBATCH -p nowhere", "#SBATCH --mem=32"), status=1,
                         env={"GSUB_SITE": None})
        self.assertEqual(re.findall(r"^job.sh:(\d)", done.stdout, re.MULTILINE), ["2", "3"], done.stdout)
        self.assertEqual(self.queue("all"), before)
