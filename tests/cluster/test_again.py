"""The history, and gsub again."""

import json
import os
import re
import resource
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import GSUB, ClusterTest
from outcomes import sealed

AWKWARD = ["a b", "it's", '"q"', "x,y", "$(touch pwned)", "naïve 日本", "", "--lr", "two\nlines"]
PRINT_ARGUMENTS = r"""printf '<%s>' "$@" """


class HistoryTest(ClusterTest):
    site = "sagehen"

    def records(self):
        return sorted(Path(self.env["XDG_STATE_HOME"]).glob("gsub/history/*/*/*"))

    def again(self, *arguments, **options):
        return self.submit("again", *arguments, **options)


class Recording(HistoryTest):
    def test_it_is_private_and_holds_no_secret(self):
        secrets = {"TOKEN": "hunter2", "SBATCH_EXPORT": "ALL,B=hunter3", "SBATCH_JOB_NAME": "named"}
        self.command("sh", "-c", 'umask 0; exec "$@"', "-", GSUB, "-H", "--export=ALL,A=hunter4,hunter5",
                     self.script(), env=secrets)
        [record] = self.records()
        self.assertNotIn(b"hunter", record.read_bytes())
        self.assertNotIn(b"TOKEN", record.read_bytes())
        self.assertIn(b"SBATCH_JOB_NAME=named", record.read_bytes())
        self.assertEqual([stat.S_IMODE(path.stat().st_mode) for path in (record, *record.parents[:4])],
                         [0o600, 0o700, 0o700, 0o700, 0o700])

    def test_only_a_real_job_is_recorded(self):
        self.gsub("--dry-run", self.script())
        self.gsub("--test-only", self.script())
        self.refused("--partition=nowhere", self.script())
        self.assertEqual(self.records(), [])
        self.assertIn("no job is in the history", self.refused("again"))

    def test_200_processes_lose_no_record(self):
        script = self.script()
        with ThreadPoolExecutor(200) as pool:
            jobs = list(pool.map(lambda _: self.job_id(self.gsub("--hold", script)), range(200)))
        self.assertEqual(sorted(int(path.name.split("-")[1]) for path in self.records()), sorted(jobs))
        for path in self.records():
            self.assertEqual(sealed(path.read_bytes()[:-13]), path.read_bytes())

    def test_a_home_that_takes_nothing_does_not_matter(self):
        for home in (self.write("plain-file", ""), "/proc/nowhere", None):
            self.submit("--hold", self.script(), env={"XDG_STATE_HOME": None, "HOME": home})
            self.assertEqual(self.submitted.stderr, "")

    def test_a_record_cut_short_never_makes_an_older_job_the_latest(self):
        self.submit("--hold", self.script())
        done = subprocess.run(
            [GSUB, "--hold", self.script("#" * 9000, "true")], env=self.environment(), cwd=self.work, text=True,
            capture_output=True, check=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)))
        self.assertIn(f"the record of job {self.job_id(done)} is damaged or incomplete", self.refused("again"))

    def test_a_doubtful_record_is_never_used(self):
        job = self.submit("--hold", self.script())
        [record] = self.records()
        good = record.read_bytes()
        for content, words in [(b"", "damaged"), (good[:-1], "damaged"), (good.replace(b"true", b"halt"), "damaged"),
                               (sealed(good[:-13].replace(b"history 1", b"history 2")), "later release")]:
            record.write_bytes(content)
            self.assertIn(words, self.refused("again", job))
        record.write_bytes(good)
        record.chmod(0o666)
        self.assertIn("only you can write", self.refused("again", job))
        record.unlink()
        record.symlink_to("/dev/zero")
        self.assertIn("only you can write", self.refused("again", job))
        record.unlink()
        os.mkfifo(record, 0o600)
        self.assertIn("only you can write", self.refused("again", job))
        record.parent.chmod(0o777)
        self.assertIn("no job", self.refused("again", job))

    def test_each_cluster_has_its_own_and_a_reused_id_means_the_newer_job(self):
        job = self.submit("--hold", "--job-name=old", self.script())
        [record] = self.records()
        stamp = int(record.name.split("-")[0])
        newer = record.with_name(f"{stamp + 1:017}-{job}")
        newer.write_bytes(sealed(record.read_bytes()[:-13].replace(b"=old", b"=new")))
        newer.chmod(0o600)
        self.assertEqual(self.job(self.again(job))["JobName"], "new")
        record.parents[1].rename(record.parents[2] / "another")
        self.assertIn(f"no job {job} is in the history", self.refused("again", job))

    def test_a_large_submission_trims_the_oldest(self):
        self.submit("--hold", self.script())
        [first] = self.records()
        old = first.parents[1] / "000001"
        old.mkdir(0o700)
        for stamp in range(3):
            with open(old / f"{stamp:017}-9{stamp}", "wb") as sparse:
                sparse.truncate(90 << 20)
        self.submit("--hold", self.script("true", "#" * (3 << 20)))
        self.until(lambda: len(self.records()) == 4, "the trim")
        self.assertEqual([path.name[-2:] for path in sorted(old.iterdir())], ["91", "92"])


class Again(HistoryTest):
    def test_the_stored_script_runs_in_its_folder_with_its_arguments(self):
        for backend in ("auto", "sbatch"):
            with self.subTest(backend):
                first = self.submit("--backend", backend, self.script(PRINT_ARGUMENTS, "pwd"), *AWKWARD)
                self.script("echo edited")
                second = self.again(cwd=self.home)
                self.assertIn(f"job.sh has changed since job {first}", self.submitted.stderr)
                self.assertEqual(self.log(second), "".join(f"<{word}>" for word in AWKWARD) + f"{self.work}\n")
                self.assertEqual(self.job(second)["JobName"], "job.sh")

    def test_the_hint_submits_the_edited_file(self):
        self.submit("--hold", "--time=7", self.script(), "a b")
        self.script("edited")
        hint = re.search(r"as it is now: (.*)", self.gsub("again", "--dry-run").stderr)[1]
        job = self.job_id(self.command("sh", "-c", hint, cwd=self.home))
        self.assertEqual((self.batch_script(job).split()[1], self.job(job)["TimeLimit"]), ("edited", "00:07:00"))
        self.assertIn("--print script", self.refused("again", job - 1, "--print", "command"))

    def test_every_kind_of_script(self):
        for arguments, stdin in [(["--", "printf", "<%s>", *AWKWARD], ""), (["--wrap", "echo 'a  b'"], ""),
                                 ([], "#!/bin/sh\necho piped\n"), (["--gpus=1", "--launcher=torchrun", self.script()], "")]:
            with self.subTest(arguments):
                first = self.submit(*arguments, stdin=stdin)
                second = self.again()
                self.assertIn("no changes", self.submitted.stderr)
                self.assertNotIn("has changed", self.submitted.stderr)
                self.assertEqual(self.batch_script(second), self.batch_script(first))

    def test_a_heterogeneous_job_keeps_its_components(self):
        self.submit("--hold", "-c2", ":", "-c3", self.script())
        job = self.again()
        self.assertEqual([self.job(f"{job}+{part}")["CPUs/Task"] for part in (0, 1)], ["2", "3"])

    def test_a_change_replaces_every_spelling_and_shows_in_the_diff(self):
        first = self.submit("-H", "-t", "60", "--mem-per-cpu=1G", "-p", "gpu", "--gres=gpu:l40s:1", self.script())
        fields = self.job(self.again(first, "--hours", "8", "--mem=3G"))
        self.assertEqual((fields["TimeLimit"], fields["MinMemoryNode"], fields["TresPerNode"]),
                         ("08:00:00", "3G", "gres/gpu:l40s:1"))
        self.assertIn(f"against job {first} ", self.submitted.stderr)
        self.assertIn("- --time=60\n+ --time=08:00:00\n- --mem-per-cpu=1G\n+ --mem=3G\n", self.submitted.stderr)
        self.assertIn(f"job {first} has not ended", self.submitted.stderr)
        self.assertEqual(self.job(self.again())["TimeLimit"], "08:00:00")

    def test_new_intent_moves_the_job_off_its_card_only_if_it_must(self):
        first = self.submit("-H", "-p", "gpu", "--gres=gpu:a100:2", "-t", "2-0", self.script())
        for words, card in [(["--gpu-mem=30G"], "a100"), (["--gpu-mem=90G"], "rtxpro6000"), (["--workload=test"], "l40s")]:
            fields = self.job(self.again(first, *words))
            self.assertEqual(fields["TresPerNode"], f"gres/gpu:{card}:2")
        self.assertEqual(fields["TimeLimit"], "00:30:00")

    def test_new_arguments(self):
        first = self.submit("-H", self.script(PRINT_ARGUMENTS), "old")
        job = self.again(first, "--", "--hours", "n w")
        self.assertIn("- job.sh old\n+ job.sh --hours 'n w'\n", self.submitted.stderr)
        self.assertEqual(self.log(job), "<--hours><n w>")

    def test_the_variables_of_then_apply_and_those_of_now_do_not(self):
        for backend in ("auto", "sbatch"):
            self.submit("-H", "--backend", backend, self.script("#SBATCH --exclusive", "#SBATCH --no-requeue", "true"),
                        env={"SBATCH_TIMELIMIT": "9", "SBATCH_NO_REQUEUE": "no"})
            fields = self.job(self.again(env={"SBATCH_TIMELIMIT": "99", "SBATCH_JOB_NAME": "now"}))
            self.assertEqual((fields["TimeLimit"], fields["JobName"], fields["Requeue"]), ("00:09:00", "job.sh", "1"))

    def test_exported_values_must_be_given_again(self):
        for options, env in [(["--export=ALL,A=1"], {}), ([], {"SBATCH_EXPORT": "ALL,A=1"})]:
            first = self.submit(*options, self.script("echo $A"), env=env)
            self.assertIn(f"gsub again {first} --export=ALL,A=...", self.refused("again", env={"A": "1"}))
            self.assertEqual(self.log(self.again("--export=ALL,A=2")), "2\n")

    def test_options_of_one_call_are_not_repeated(self):
        self.gsub("--json", "--wait", "--quiet", self.script())
        job = self.again("--hold")
        self.assertEqual(self.submitted.stdout, f"Submitted batch job {job}\n")
        self.assertEqual(json.loads(self.gsub("again", "--json").stdout)["job_id"], job + 1)

    def test_a_dry_run_submits_nothing(self):
        self.submit("--hold", self.script())
        before = self.queue()
        self.assertIn("+ --time=5\n", self.gsub("again", "-t5", "--dry-run").stdout)
        self.assertEqual((self.queue(), len(self.records())), (before, 1))

    def test_a_folder_that_is_gone(self):
        self.write("sub/job.sh", "#!/bin/sh\npwd\n")
        self.submit("--output=/dev/null", "job.sh", cwd=self.work / "sub")
        (self.work / "sub").rename(self.work / "moved")
        self.assertIn("--chdir .", self.refused("again"))
        self.assertEqual(Path(self.finish(self.again("--chdir", "."))["WorkDir"]), self.work)
        self.assertIn("job.sh has gone", self.submitted.stderr)

    def test_a_dependency_stays_until_it_is_removed(self):
        held = self.submit("--hold", self.script())
        self.submit(f"--dependency=afterok:{held}", self.script())
        self.assertIn(f"afterok:{held}", self.job(self.again())["Dependency"])
        self.finish(self.again("--dependency="))

    def test_an_empty_value_removes_any_stored_option(self):
        self.submit("--begin=tomorrow", "--comment=old", self.script())
        self.assertNotIn("Comment", self.finish(self.again("--begin=", "--comment=")))

    def test_a_dependency_that_can_never_be_met_is_refused_with_its_mending(self):
        first = self.submit("--hold", self.script("test -e mended", name="first.sh"))
        second = self.submit(f"--dependency=afterok:{first}", self.script())
        self.slurm("scontrol", "release", first)
        self.wait(first, "FAILED")
        self.assertIn(f"without that job: gsub again {second} --dependency=\n", self.refused("again", second))
        self.write("mended", "")
        retry = self.again(first, "--hold")
        command = self.refused("again", second, "--time=7").rpartition("repeats it: ")[2]
        job = self.job(self.job_id(self.command("sh", "-c", command)))
        self.assertEqual((job["Dependency"], job["TimeLimit"]), (f"afterok:{retry}(unfulfilled)", "00:07:00"))

    def test_a_later_job_that_is_not_in_the_history(self):
        first = self.submit("--hold", self.script())
        later = self.sbatch("--hold", self.script())
        self.again()
        self.assertIn(f"your latest job, {later}, is not in the history; this repeats job {first}", self.submitted.stderr)

    def test_bad_input(self):
        job = self.submit("--hold", self.script())
        for words, text in [(["x"], "not a job's id"), (["0"], "not a job's id"), (["1", "2"], "give one job"),
                            ([f"{job}_3"], "--array=3"), (["--hours=9999"], "720 h"), (["--wrap=x"], "cannot replace")]:
            self.assertIn(text, self.refused("again", *words))
        self.assertIn("no job 999999", json.loads(self.gsub("again", 999999, "--json", status=1).stdout)["errors"][0]["message"])
