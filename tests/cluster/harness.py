"""Base classes for tests that run gsub as a user does.

    class Stanage(ClusterTest):
        site = "stanage"

        def test_training_gets_an_a100(self):
            job = self.submit("--workload", "train", "--gpu-mem", "30G", self.script("nvidia-smi"))
            self.assertEqual(self.finish(job)["Partition"], "gpu")
            self.assertEqual(self.card(job), "a100")

GSUB_BUILD names the build folder. GSUB_TEST_SANDBOXES names a folder of other definitions of the same sites;
their nodes have other names, so find nodes by card or feature.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("GSUB_BUILD", "build")
GSUB = BUILD / "gsub"
SANDBOX = ROOT / "bin" / "gsub-sandbox"
DEFINITIONS = ROOT / "etc" / "sandbox"

DEADLINE = 120
ENDED = ("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL", "OUT_OF_MEMORY", "DEADLINE", "PREEMPTED")
SANITIZER_REPORT = re.compile(r"ERROR: \w+Sanitizer|SUMMARY: \w+Sanitizer|:\d+:\d+: runtime error: ")
# Nothing listens on port 1, so a command that wrongly calls Slurm fails at once and never looks further.
NO_CLUSTER = "ClusterName=offline\nSlurmctldHost=localhost(127.0.0.1)\nSlurmctldPort=1\nMessageTimeout=1\n"


def clean_environment():
    """The little that tests inherit: no setting of gsub's, Slurm's or the terminal's."""
    kept = ("PATH", "USER", "LOGNAME", "TMPDIR", "LD_LIBRARY_PATH", "SLURM_PREFIX", "LSAN_OPTIONS", "GCOV_PREFIX")
    env = {name: os.environ[name] for name in kept if name in os.environ}
    return {**env, "LC_ALL": "C.UTF-8", "GSUB_BUILD": str(BUILD)}


def parse_record(text):
    """The fields of one record that scontrol shows. A value may hold spaces."""
    fields = {}
    for line in map(str.strip, text.splitlines()):
        if re.match(r"(Command|WorkDir|Std(In|Out|Err)|(Admin|System)?Comment|SubmitLine)=", line):
            pairs = [line]
        elif line.startswith("JobId=") and " JobName=" in line:
            numbers, name = line.split(" JobName=", 1)
            pairs = [*numbers.split(), "JobName=" + name]
        else:
            pairs = re.split(r" +(?=[A-Z][\w:/]*=)", line)
        fields.update(pair.split("=", 1) for pair in pairs if "=" in pair)
    return fields


def write_files(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


class Sandbox:
    """A running gsub-sandbox. It lasts until close(), or until this process ends."""

    HOLD = "import json, os, sys; print(json.dumps(dict(os.environ)), flush=True); sys.stdin.read()"

    def __init__(self, definition):
        self.process = subprocess.Popen(
            [SANDBOX, definition, sys.executable, "-c", self.HOLD],
            env=clean_environment(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        line = self.process.stdout.readline()
        if not line:
            self.close()
            raise RuntimeError(f"gsub-sandbox {definition} did not start")
        self.env = json.loads(line)
        self.folder = Path(self.env["GSUB_SANDBOX_DIR"])
        self.controller_pid = int((self.folder / "slurmctld.pid").read_text())

    def close(self):
        self.process.communicate(timeout=DEADLINE)


class OfflineTest(unittest.TestCase):
    """Each test has its own working folder (self.work), HOME (self.home) and environment (self.env)."""

    maxDiff = None

    def base_environment(self):
        write_files(self.temporary, {"slurm.conf": NO_CLUSTER})
        env = clean_environment()
        return {**env, "SLURM_CONF": str(self.temporary / "slurm.conf"), "PATH": f"{BUILD}:{env['PATH']}"}

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="gsub-test.")
        self.addCleanup(folder.cleanup)
        self.temporary = Path(folder.name).resolve()
        self.work, self.home, self.reports = (self.temporary / name for name in ("work", "home", "sanitizer"))
        for path in (self.work, self.home, self.reports):
            path.mkdir()
        self.addCleanup(self.assert_no_sanitizer_report)
        self.env = {
            **self.base_environment(),
            "HOME": str(self.home),
            "PWD": str(self.work),
            "XDG_CONFIG_HOME": str(self.home / ".config"),
            "XDG_CACHE_HOME": str(self.home / ".cache"),
            "XDG_STATE_HOME": str(self.home / ".local/state"),
            # Reports go to files, so that they are seen from inside a job or a terminal too.
            # The link order is not ASan's own where the sandbox preloads nss_wrapper.
            "ASAN_OPTIONS": f"log_path={self.reports}/report:verify_asan_link_order=0",
            "UBSAN_OPTIONS": f"log_path={self.reports}/report:print_stacktrace=1:halt_on_error=1",
        }

    def assert_no_sanitizer_report(self, output=""):
        reports = [output] if SANITIZER_REPORT.search(output) else []
        for path in self.reports.iterdir():
            text = path.read_text(errors="replace")
            path.unlink()
            if SANITIZER_REPORT.search(text):
                reports.append(text)
        if reports:
            self.fail("a sanitizer reported:\n" + "\n".join(reports))

    def environment(self, changes=None):
        """self.env with changes; None removes a variable."""
        return {name: str(value) for name, value in {**self.env, **(changes or {})}.items() if value is not None}

    def command(self, *argv, status=0, env=None, stdin="", cwd=None, timeout=DEADLINE):
        """Run a program and return its CompletedProcess. It must exit with `status`.

        `status` may also be "failure" (any but 0, and no signal) or None (anything).
        """
        argv = [word if isinstance(word, bytes) else str(word) for word in argv]
        done = subprocess.run(
            argv, env=self.environment(env), cwd=cwd or self.work, capture_output=True, timeout=timeout, check=False,
            input=stdin if isinstance(stdin, bytes) else os.fsencode(stdin))
        done.stdout, done.stderr = os.fsdecode(done.stdout), os.fsdecode(done.stderr)
        self.assert_no_sanitizer_report(done.stderr)
        if not (done.returncode > 0 if status == "failure" else status in (None, done.returncode)):
            self.fail(f"{shlex.join(map(os.fsdecode, argv))}\nexited with {done.returncode}, not {status}\n"
                      f"--- stdout\n{done.stdout}--- stderr\n{done.stderr}")
        return done

    def gsub(self, *arguments, **options):
        """Run gsub; the options are command()'s."""
        return self.command(GSUB, *arguments, **options)

    def write(self, name, content):
        """Write text or bytes, exactly, to a path under the working folder, and return the full path."""
        write_files(self.work, {name: content})
        return self.work / name

    def script(self, *lines, name="job.sh"):
        """Write a bash script of these lines, and return its name."""
        self.write(name, "\n".join(["#!/bin/bash", *(lines or ["true"]), ""])).chmod(0o755)
        return name

    def profile(self, name, content):
        """Write the user's own profile NAME.ini, and return its path."""
        return self.write(Path(self.env["XDG_CONFIG_HOME"], "gsub", f"{name}.ini"), content)

    def until(self, condition, what="the condition", timeout=DEADLINE):
        """Return condition()'s first true value."""
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            if time.monotonic() > deadline:
                self.fail(f"waited {timeout} s for {what() if callable(what) else what}")
            time.sleep(0.05)
        return value


class ClusterTest(OfflineTest):
    """Holds one sandbox (self.sandbox) for the class, and empties its queue after each test.

    Set `site` to a definition's name, or `definition` to the text of a slurm.conf or to {file name: text}.
    """

    site = None
    definition = None

    @classmethod
    def setUpClass(cls):
        cls.sandbox = Sandbox(cls.definition_folder())
        cls.addClassCleanup(cls.sandbox.close)
        if cls.definition is None and (profile := DEFINITIONS / cls.site / "profile").exists():
            cls.sandbox.env.setdefault("GSUB_SITE", profile.read_text().strip())

    @classmethod
    def definition_folder(cls):
        if cls.definition is None:
            other = Path(os.environ.get("GSUB_TEST_SANDBOXES", DEFINITIONS), cls.site).resolve()
            if not other.parent.is_dir():
                raise RuntimeError(f"GSUB_TEST_SANDBOXES: no folder {other.parent}")
            return other if other.is_dir() else DEFINITIONS / cls.site
        parent = tempfile.TemporaryDirectory(prefix="gsub-test.")
        cls.addClassCleanup(parent.cleanup)
        folder = Path(parent.name, cls.site or "inline")
        write_files(folder, {"slurm.conf": cls.definition} if isinstance(cls.definition, str) else cls.definition)
        return folder

    def base_environment(self):
        return self.sandbox.env

    def setUp(self):
        super().setUp()
        self.addCleanup(self.cancel_all)

    def slurm(self, *argv, **options):
        """The output of one of Slurm's commands, whatever the test has done to self.env."""
        env = {**dict.fromkeys(self.env), **self.sandbox.env}
        return self.command(*argv, env=env, **options).stdout

    def job_id(self, done):
        """The id in the result of gsub() or of command("sbatch", ...)."""
        match = re.fullmatch(r"(?:Submitted batch job )?(\d+)(?:;\S+)?\n", done.stdout)
        self.assertTrue(match, f"no job id in {done.stdout!r}\n{done.stderr}")
        return int(match[1])

    def submit(self, *arguments, **options):
        """Submit with gsub and return the job's id. self.submitted keeps the result, with its stderr."""
        self.submitted = self.gsub(*arguments, **options)
        return self.job_id(self.submitted)

    def sbatch(self, *arguments, **options):
        """Submit with sbatch and return the job's id."""
        return self.job_id(self.command("sbatch", *arguments, **options))

    def refused(self, *arguments, status="failure", **options):
        """Run gsub, which must fail and submit nothing, and return its stderr."""
        before = set(self.queue("all"))
        done = self.gsub(*arguments, status=status, **options)
        self.assertEqual(set(self.queue("all")) - before, set(), "a job was submitted")
        return done.stderr

    def queue(self, states=None):
        """The ids of the jobs that have not ended, or of those in squeue's `states`."""
        chosen = [f"--states={states}"] if states else []
        return sorted(map(int, self.slurm("squeue", "--all", "--noheader", "--format=%A", *chosen).split()))

    def job(self, job):
        """scontrol's fields for a job, spelled alike on every Slurm version: TresPerNode is "gres/gpu:a100:1"."""
        fields = parse_record(self.slurm("scontrol", "show", "job", job).split("\n\n")[0])
        for name in fields:
            if "TresPer" in name or name.endswith("PerTres"):
                fields[name] = fields[name].replace("gres:", "gres/").replace("=", ":")
        for name in ("ReqTRES", "AllocTRES"):
            fields.setdefault(name, fields.get("TRES"))
        return fields

    def batch_script(self, job):
        """The script that the controller holds."""
        return self.slurm("scontrol", "write", "batch_script", job, "-")

    def wait(self, job, *states):
        """Wait until the job is in one of the states (by default, has ended), and return its fields."""
        def reached():
            fields = self.job(job)
            return fields if fields["JobState"] in (*states, *ENDED) else None

        fields = self.until(reached, lambda: f"{states or 'the end'} of {self.job(job)}")
        self.assertIn(fields["JobState"], states or ENDED, fields)
        return fields

    def finish(self, job):
        """Wait until the job has completed with status 0, and return its fields."""
        return self.wait(job, "COMPLETED")

    def stays_pending(self, job):
        """Assert that the scheduler has looked at the job and could not start it, and return its fields."""
        self.until(lambda: (now := self.job(job))["JobState"] != "PENDING" or now["Reason"] != "None", "a reason")
        fields = self.job(job)
        self.assertEqual(fields["JobState"], "PENDING", fields)
        return fields

    def log(self, job):
        """Wait for the job's end, and return its standard output."""
        return os.fsdecode(Path(self.wait(job)["StdOut"].replace("%j", str(job))).read_bytes())

    def node(self, name):
        """scontrol's fields for a node, with "Card" and "Features" (a list) added.

        The card is the GRES type without "nvidia_", or else the node's first feature; None with no GPU.
        """
        fields = parse_record(self.slurm("scontrol", "--all", "show", "node", name))
        features = [tag for tag in fields["AvailableFeatures"].split(",") if tag != "(null)"]
        gpu = re.search(r"\bgpu:(?:(?:nvidia_)?([^:,(]+):)?\d", fields["Gres"])
        return {**fields, "Features": features, "Card": gpu and (gpu[1] or next(iter(features), "gpu"))}

    def nodes(self, *cards, feature=None):
        """The names of the nodes that have one of these cards (by default, all nodes) and this feature."""
        names = sorted(set(self.slurm("sinfo", "--all", "--Node", "--noheader", "--format=%N").split()))
        found = [node["NodeName"] for node in map(self.node, names)
                 if (not cards or node["Card"] in cards) and feature in (None, *node["Features"])]
        self.assertTrue(found, f"no node with cards {cards} and feature {feature}")
        return found

    def ran_on(self, job):
        """Wait until the job has started, and return node() of each of its nodes."""
        fields = self.wait(job, "RUNNING", "COMPLETING", "COMPLETED", "FAILED")
        return [self.node(name) for name in self.slurm("scontrol", "show", "hostnames", fields["NodeList"]).split()]

    def card(self, job):
        """Wait until the job has started, and return the one kind of card on its nodes."""
        cards = {node["Card"] for node in self.ran_on(job)}
        self.assertEqual(len(cards), 1, cards)
        return cards.pop()

    def fill(self, *nodes):
        """Occupy every core and card of these nodes with running jobs, and return their ids.

        Where a QoS caps a user's cards, only the cores are taken: otherwise the job under test would wait
        because of the cap, wherever it was aimed.
        """
        accounts, capped = [None], False
        if (self.sandbox.folder / "slurmdbd.conf").exists():
            listing = ("sacctmgr", "--noheader", "--parsable2", "list")
            accounts = sorted(set(self.slurm(*listing, "account", "format=account").split()) - {"root"})
            capped = "gpu" in self.slurm(*listing, "qos", "format=MaxTRESPerUser")
        jobs = [self.submit_blocker(self.node(name), accounts, capped) for name in nodes]
        for job in jobs:
            self.wait(job, "RUNNING")
        return jobs

    def submit_blocker(self, node, accounts, capped):
        partitions = [parse_record(self.slurm("scontrol", "--all", "show", "partition", name))
                      for name in node["Partitions"].split(",")]
        partition = max(partitions, key=lambda fields: int(fields["PriorityTier"]))
        options = ["--parsable", "--job-name=blocker", "--output=/dev/null", "--time=30", "--mem-per-cpu=1",
                   f"--nodelist={node['NodeName']}", f"--cpus-per-task={node['CPUTot']}",
                   f"--partition={partition['PartitionName']}", "--wrap=exec sleep 1800"]
        if partition["AllowQos"] != "ALL":
            options.append("--qos=" + partition["AllowQos"].split(",")[0])
        if node["Card"] and not capped:
            options.append("--gres=" + ",".join(re.findall(r"\bgpu:[^,(]+", node["Gres"])))
        for account in accounts:
            if job := self.slurm("sbatch", *options, *([f"--account={account}"] if account else []), status=None):
                return int(job)
        return self.fail(f"no account may run: sbatch {shlex.join(options)}")

    def cancel(self, *jobs):
        """Cancel these jobs, and wait until they have left their nodes."""
        self.slurm("scancel", *jobs, status=None)
        self.until(lambda: not set(jobs) & set(self.queue()), f"the end of jobs {jobs}")

    def cancel_all(self):
        def emptied():
            if jobs := self.queue():
                self.slurm("scancel", f"--user={os.getuid()}", status=None)
            return not jobs

        self.until(emptied, "an empty queue")
