"""The manual and the help agree with the tables, and their examples do what they show.

In an example, "$ " begins a command and the lines after it are its output, in which ... stands for anything.
"""

import re

from harness import ROOT, ClusterTest, OfflineTest
from terminal import Terminal

TRAIN = "#!/bin/bash\n#SBATCH --job-name=train\n#SBATCH --gpus-per-node=1\necho trained\n"
# The files that gsub(1) and the help speak of, and the different ones of a section.
FILES = {"train.sh": TRAIN, "train.py": "print('trained')\n", "runs.txt": "--lr 0.1\n", "jobs/a.sh": TRAIN}
SECTION_FILES = {"CHECK": {"train.sh": TRAIN.replace("--gpus-per-node=1", "--mem=32")}}
EXAMPLE_JOB = "4711"


def page(name):
    return (ROOT / "man" / name).read_text().replace("\\-", "-").replace("\\&", "").replace("\\e", "\\")


def examples(name):
    """(heading, text) of each example in a page."""
    found, heading = [], None
    for title, text in re.findall(r"(?ms)^\.S[HS] ([^\n]*)|^\.EX\n(.*?)^\.EE", page(name)):
        heading = title or heading
        found += [(heading, text)] if text else []
    return found


def steps(transcript):
    """(command, output) of each step."""
    return [step.partition("\n")[::2] for step in re.split(r"(?m)^\$ ", transcript)[1:]]


def offered(test, line):
    return [match.split("\t")[0] for match in test.gsub("__complete", line).stdout.splitlines()[2:]]


def verbs(test):
    return offered(test, "gsub ")


def help_examples(test, *topic):
    return re.findall(r"(?m)^  (gsub .*)", test.gsub("help", *topic).stdout)


class Tables(OfflineTest):
    def own_options(self):
        return {name for verb in ("", *verbs(self)) for name in offered(self, f"gsub {verb} -")}

    def test_each_option_has_an_entry_and_each_entry_an_option(self):
        tags = re.findall(r"(?m)^\.T[PQ]\n(.*)", page("gsub.1"))
        described = set(re.findall(r"--[a-z][\w-]*", " ".join(tags)))
        own = self.own_options()
        self.assertGreater(len(own), 15)
        self.assertEqual(own - described, set())
        self.assertEqual(described - own - {*offered(self, "gsub --"), *offered(self, "gsub run --")}, set())

    def test_the_text_names_no_option_that_does_not_exist(self):
        # The source has the options of every Slurm series.
        table = re.findall(r'=\s+\{\s*"([\w-]+)",', (ROOT / "lib/request/option_table.c").read_text())
        known = {*self.own_options(), *(f"--{name}" for name in table)}
        for name in ("gsub.1", "gsub-tutorial.7"):
            prose = re.sub(r"(?ms)^\.EX\n.*?^\.EE|^\.SH CHECK\n.*?(?=^\.SH)", "", page(name))
            named = set(re.findall(r"(?<![\w-])--[a-z][a-z-]*\b(?!_)", prose))
            self.assertEqual({word for word in named - known if not any(full.startswith(word) for full in known)},
                             set(), name)

    def test_each_verb_is_described(self):
        self.assertGreater(len(verbs(self)), 6)
        self.assertEqual([verb for verb in verbs(self) if f"gsub {verb}" not in page("gsub.1").replace("\\fR", "")], [])

    def test_a_verb_takes_the_options_that_its_row_offers(self):
        values = dict(re.findall(r"(?m)^  (--[\w-]+) (\w*)\|?", self.gsub("help", "options").stdout))
        for verb in verbs(self):
            for name in offered(self, f"gsub {verb} -"):
                value = values.get(name, "")
                words = [name, *([value if value.islower() else "1"] if value else [])]
                done = self.gsub(verb, *words, status=None, env={"SLURM_CONF": self.work / "none"})
                self.assertNotRegex(done.stderr, "has no option|unknown option", (verb, name))

    def test_each_help_fits_a_screen_and_begins_with_examples(self):
        for words in (["--help"], ["-h"], *([verb, "--help"] for verb in verbs(self))):
            lines = self.gsub(*words).stdout.splitlines()
            self.assertLess(len(lines), 24, words)
            self.assertLess(max(map(len, lines)), 80, words)
            self.assertIn("Examples:", lines[:1] if len(words) == 1 else lines[:3], words)

    def test_help_leads_to_every_verb_and_option(self):
        screen, listing = self.gsub("--help").stdout, self.gsub("help", "verbs").stdout
        everything = self.gsub("help", "options").stdout
        for verb in verbs(self):
            self.assertRegex(screen, rf" {verb}[,\n]")
            self.assertIn(f"gsub {verb} ", listing)
            self.assertEqual(self.gsub("help", verb).stdout, self.gsub(verb, "--help").stdout)
            everything += self.gsub("help", verb).stdout
        self.assertEqual([name for name in self.own_options() if not re.search(rf"{name}\s", everything)], [])
        self.assertLess(max(map(len, (listing + everything).splitlines())), 80)
        self.assertIn("did you mean 'shell'", self.gsub("help", "shel", status=1).stderr)


class Modules(OfflineTest):
    def test_a_folder_includes_only_from_those_above_it_in_the_readme(self):
        rows = re.findall(r"(?m)^\| `(\w+)/` \|.*\| (.*) \|$", (ROOT / "lib/README.md").read_text())
        order = [folder for folder, _ in rows]
        self.assertCountEqual(order, [path.name for path in (ROOT / "lib").iterdir() if path.is_dir()])
        for place, (folder, starts) in enumerate(rows):
            for name in re.findall(r"`(.*?)`", starts):
                self.assertTrue((ROOT / "lib" / folder / name).exists(), name)
            for path in (ROOT / "lib" / folder).rglob("*.[ch]"):
                self.assertLessEqual(set(re.findall(r'#include "(\w+)/', path.read_text())), set(order[:place + 1]), path)


class Reader:
    """Types examples as a reader would."""

    def setUp(self):
        super().setUp()
        self.exports = ""

    def type(self, command, shown=""):
        may_fail = shown and (command.startswith("gsub check") or "gsub: error" in shown)
        output = self.command("bash", "-ec", f"exec 2>&1; {self.exports}{command}", status=None if may_fail else 0)
        if command.startswith("export "):
            self.exports += command + "\n"

        def plain(text):
            return re.sub(r"job \d+", "job N", re.sub(r" +", " ", text))

        pieces = re.split(r"\n?\.\.\.", plain(shown))
        pattern = ".*".join(map(re.escape, pieces)) if shown else ".*"
        self.assertTrue(re.fullmatch(pattern, plain(output.stdout), re.S), f"$ {command}\n{output.stdout}\nnot\n{shown}")

    def follow(self, heading):
        """A path of the tutorial, which first names its sandbox."""
        (first, _), *rest = [step for title, text in examples("gsub-tutorial.7") if title == heading
                             for step in steps(text)]
        self.assertEqual(first, f"gsub-sandbox {self.site}")
        self.assertGreater(len(rest), 3)
        for command, shown in rest:
            if command.startswith("cat "):
                self.write(command.removeprefix("cat "), shown)
            else:
                self.type(command, shown)

    def lay_out(self, heading=None):
        for name, text in {**FILES, **SECTION_FILES.get(heading, {})}.items():
            self.write(name, text)


class Stanage(Reader, ClusterTest):
    site = "stanage"

    def test_the_path_of_an_sbatch_user(self):
        self.follow("IF YOU USE SBATCH")

    def test_the_transcripts_of_the_manual(self):
        transcripts = [(heading, text) for heading, text in examples("gsub.1") if text.startswith("$ ")]
        self.assertGreater(len(transcripts), 2)
        for heading, text in transcripts:
            self.lay_out(heading)
            with self.subTest(heading):
                for step in steps(text):
                    self.type(*step)


class Sagehen(Reader, ClusterTest):
    site = "sagehen"

    def test_the_path_of_a_tutorials_author(self):
        self.follow("IF YOU WRITE A TUTORIAL")


class Mixed(Reader, ClusterTest):
    site = "mixed"

    def test_the_path_of_an_administrator(self):
        self.follow("IF YOU RUN A CLUSTER")

    def test_the_tutorial_has_no_other_example(self):
        self.assertEqual({heading for heading, _ in examples("gsub-tutorial.7")},
                         {"IF YOU USE SBATCH", "IF YOU WRITE A TUTORIAL", "IF YOU RUN A CLUSTER"})
        self.assertEqual([text for _, text in examples("gsub-tutorial.7") if not text.startswith("$ ")], [])


class Roomy(Reader, ClusterTest):
    """Examples that show no output must succeed on a cluster that is large enough for them."""

    definition = ("NodeName=n[1-4] CPUs=64 RealMemory=512000 Gres=gpu:a100_80gb:8\n"
                  "PartitionName=gpu Nodes=ALL Default=YES DefMemPerCPU=2000\n")

    def run_commands(self, text):
        self.lay_out()
        job = self.submit("--workload", "train", "train.sh")
        self.finish(job)
        self.type(text.replace(EXAMPLE_JOB, str(job)))

    def test_the_examples_of_the_help(self):
        for topic in ([], *([verb] for verb in verbs(self))):
            commands = help_examples(self, *topic)
            self.assertTrue(commands, topic)
            if "gsub wizard" in commands:
                commands.remove("gsub wizard")
                Terminal(self, "gsub", "wizard").expect("What do you want to run?")
            with self.subTest(topic):
                self.run_commands("\n".join(commands))

    def test_the_commands_scripts_and_profiles_of_the_manual(self):
        (self.home / "bin").mkdir()
        for heading, text in examples("gsub.1"):
            with self.subTest(heading):
                if text.startswith("#!"):
                    self.submit(self.write("example.sh", text))
                elif text.startswith("["):
                    self.gsub("profile", "check", self.write("example.ini", text))
                elif not text.startswith("$ "):
                    self.run_commands(text)


class Sandbox(Reader, OfflineTest):
    def test_the_examples_of_its_manual(self):
        self.env["PATH"] += f":{ROOT}/bin"
        self.assertTrue(examples("gsub-sandbox.1"))
        for _, text in examples("gsub-sandbox.1"):
            self.type(text)
