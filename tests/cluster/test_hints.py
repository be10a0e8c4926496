"""What gsub tells a user to do works when it is pasted, and what it warns of is what happens."""

import json
import re

from harness import GSUB, ClusterTest, OfflineTest
from terminal import Terminal

TRAIN = ("--hold", "--workload", "train")


class HintTest(ClusterTest):
    def paste_hint(self, *arguments):
        """The job of the command that the refusal suggests."""
        hint = re.search(r"hint: try: (gsub .*)", self.refused(*arguments))[1]
        return self.job_id(self.command("bash", "-c", hint))


class Stanage(HintTest):
    site = "stanage"

    def test_a_hint_passes_every_limit_at_once(self):
        script = self.script("#SBATCH -N2 --gres=gpu:8", "true")
        for words, cards in ((TRAIN, 12), ((*TRAIN, "--gpus", "7", "--nodes", "2"), 6),
                             ((*TRAIN, "--gpus", "64", "--hours", "2000"), 12)):
            self.assertIn(f"gres/gpu={cards}", self.job(self.paste_hint(*words, script))["ReqTRES"], words)

    def test_an_uneven_count_is_explained(self):
        said = self.refused(*TRAIN, "--gpus", "7", self.script())
        self.assertIn("spread evenly only", said)
        self.assertIn("--gpus 6 job.sh", said)

    def test_cards_beside_tasks_for_each_node_run_or_get_a_hint_that_does(self):
        """Which it is depends on the series."""
        words = ("--gpus", "5", "--ntasks-per-node", "10", "-p", "gpu", "--qos=gpu", "--mem=1G", self.script())
        done = self.gsub(*words, status=None)
        if hint := re.search(r"hint: try: (gsub .*)", done.stderr):
            self.cancel_all()
            done = self.command("bash", "-c", hint[1])
        self.wait(self.job_id(done), "COMPLETED")

    def test_a_hint_keeps_control_characters(self):
        words = ["a\nb", "\033[31m\\x41'", "é\udcff"]
        job = self.paste_hint("--workload", "train", "--hours", "100", self.script('printf "<%s>" "$@"'), *words)
        self.assertEqual(self.log(job), "".join(f"<{word}>" for word in words))

    def test_a_dry_run_is_live_where_the_variable_names_this_cluster(self):
        self.assertIn("no partition 'nope'", self.gsub("--dry-run", "-p", "nope", self.script(), status=None).stderr)
        for words, env in ((["--site", "stanage"], {}), ([], {"GSUB_SITE": "sagehen"})):
            self.assertEqual(self.gsub("--dry-run", *words, "-p", "nope", self.script(), env=env).stderr, "")

    def test_more_hours_add_nothing_to_a_plain_job(self):
        first = self.submit("-p", "gpu", "--qos=gpu", "--gres=gpu:1", "-t", "5", self.script())
        again = self.submit("again", first, "--hours", "8")
        self.assertEqual(self.finish(again)["TimeLimit"], "08:00:00")
        self.assertEqual(self.job(again)["AllocTRES"], self.finish(first)["AllocTRES"])
        planned = self.submit("again", self.submit("--hours", "1", "--gres=gpu:1", self.script()), "--hours", "2")
        self.assertEqual([self.finish(planned)[name] for name in ("TimeLimit", "NumCPUs")], ["02:00:00", "8"])


class NoProfile(HintTest):
    site = "mixed"

    def test_a_last_resort_is_named_for_what_it_is(self):
        self.assertEqual(self.job(self.submit(*TRAIN, "--hours", "100", self.script()))["Partition"], "scavenge")
        self.assertIn("may be preempted in the queue scavenge", self.submitted.stderr)
        job = self.submit("--workload", "train", "--gpu", "h100", self.script())
        self.assertIn(f"all 4 cards and {self.finish(job)['NumCPUs']} cores", self.submitted.stderr)
        self.submit(*TRAIN, self.script())
        self.assertNotIn("warning", self.submitted.stderr)

    def test_several_excesses_give_one_command(self):
        job = self.paste_hint(*TRAIN, "--gpus", "64", "--hours", "2000", "--mem", "3000G", self.script())
        self.assertEqual(self.job(job)["JobState"], "PENDING")

    def test_what_slurm_finds_too_long_is_named(self):
        self.assertIn("max_script_size", self.refused(self.script("#" + "x" * (5 << 20))))
        self.assertIn("--comment has 2000 bytes", self.refused("--comment", "x" * 2000, self.script()))

    def test_gsubs_option_after_the_script_is_pointed_out(self):
        passes_on = self.script('echo "$@"', name="passes.sh")
        for script, word, is_warned in ((self.script(), "--dry-run", True), (passes_on, "--gpu-mem=9G", True),
                                        (passes_on, "--dry-run", False), (self.script(), "--lr", False),
                                        (self.script('# takes --workload', name="own.sh"), "--workload", False)):
            self.submit("--hold", script, word)
            self.assertEqual("follows the script" in self.submitted.stderr, is_warned, (script, word))

    def test_an_empty_dependency_is_pointed_out(self):
        self.submit("--hold", "-d", "", self.script())
        self.assertIn("waits for no other", self.submitted.stderr)

    def test_a_dos_script_whose_last_line_feed_is_lost(self):
        self.write("dos.sh", "#!/bin/sh\r\necho end\r")
        self.assertEqual(self.log(self.submit("dos.sh")), "end\n")


class Offline(OfflineTest):
    def test_a_decimal_comma_is_named(self):
        for words, hint in ((["--hours", "1,5"], "write 1.5,"), (["--gpu-mem", "7,5G"], "write 7.5G,"),
                            (["--mem", "16,000"], "write 16000 for thousands")):
            self.assertIn(hint, self.gsub("--site", "stanage", "--dry-run", *words, status=1).stderr)
        self.profile("ours", "[gpu a]\nmemory = 7,5G\n")
        self.assertIn("write 7.5G,", self.gsub("profile", "check", "ours", status=1).stderr)

    def test_every_verb_answers_an_error_in_json(self):
        for words in (["items", "9"], ["sites", "x"], ["many"], ["gpus", "x"], ["gpus", "--site", "nowhere"],
                      ["jobs", "--site", "nowhere"], ["why", "--hours=1"], ["profile", "show", "nowhere"]):
            self.assertTrue(json.loads(self.gsub(*words, "--json", status=1).stdout)["errors"][0]["message"], words)

    def test_too_many_directives_are_refused(self):
        script = self.script(*["#SBATCH -J x"] * 200_000)
        self.assertIn("more than 50000 words", self.gsub("--site", "stanage", "--dry-run", script, status=1).stderr)
        self.assertEqual(self.gsub("check", "--site", "stanage", script, status=1).stdout.count("50000 words"), 1)

    def test_printed_code_does_not_drive_a_terminal(self):
        for form in ("command", "script"):
            words = ["--site", "stanage", "--print", form, "-J", "a\033[31mRED", "--", "true"]
            self.assertIn("a\033[31mRED", self.gsub(*words).stdout)
            screen = Terminal(self, "sh", "-c", '"$@"; sleep 100', "-", GSUB, *words)
            screen.expect("control characters are shown")
            self.assertIn("a\\x1b[31mRED", screen.text("-J").rpartition("job-name")[2])
