"""The snapshot's cache: what it saves the controller, and that nothing wrong with it harms a job."""

import os
import re
import signal
import stat
from pathlib import Path

from harness import ClusterTest

JOB = ("--partition=gpu", "--gres=gpu:1", "--time=10", "--hold", "--wrap=true")
# What sdiag itself and the nodes send.
BACKGROUND = re.compile(r"REQUEST_STATS_INFO|MESSAGE_|REQUEST_PING|REQUEST_COMPLETE_|ACCOUNTING_|REQUEST_PERSIST")


class CacheTest(ClusterTest):
    def files(self):
        return list(Path(self.env["XDG_CACHE_HOME"], "gsub").glob("cluster-*"))

    def counts(self):
        lines = re.findall(r"^\s+([A-Z_]+) +\( *\d+\) count:(\d+)", self.slurm("sdiag"), re.M)
        return {name: int(count) for name, count in lines if not BACKGROUND.match(name)}

    def calls(self, *arguments, **options):
        """The RPCs that one run of gsub makes, by name."""
        before = self.counts()
        self.gsub(*arguments, **options)
        return {name: more for name, count in self.counts().items() if (more := count - before.get(name, 0))}


class Cache(CacheTest):
    site = "mixed"

    def test_a_warm_submission_is_one_rpc(self):
        self.assertEqual(self.calls(*JOB), {"REQUEST_BUILD_INFO": 1, "REQUEST_PARTITION_INFO": 1,
                                            "REQUEST_NODE_INFO": 1, "REQUEST_RESERVATION_INFO": 1,
                                            "REQUEST_LICENSE_INFO": 1, "REQUEST_SUBMIT_BATCH_JOB": 1})
        self.assertEqual(self.calls(*JOB), {"REQUEST_SUBMIT_BATCH_JOB": 1})
        self.assertEqual(self.calls("--gpu-mem", "30G", "--hold", "--wrap=true"), {"REQUEST_SUBMIT_BATCH_JOB": 1})

    def test_only_the_first_job_to_follow_a_new_one_asks_about_it(self):
        after = f"--dependency=afterok:{self.submit(*JOB)}"
        self.assertEqual(self.calls(after, *JOB), {"REQUEST_JOB_INFO_SINGLE": 1, "REQUEST_SUBMIT_BATCH_JOB": 1})
        self.assertEqual(self.calls(after, *JOB), {"REQUEST_SUBMIT_BATCH_JOB": 1})

    def test_the_queue_is_read_only_to_start_sooner(self):
        self.assertNotIn("REQUEST_JOB_INFO", self.calls("gpus"))
        self.assertEqual(self.calls("--soonest", "--gpu-mem", "30G", "--hold", "--wrap=true")["REQUEST_JOB_INFO"], 1)

    def test_the_cache_is_one_private_file(self):
        self.submit(*JOB)
        [path] = self.files()
        self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o600)
        self.assertEqual(stat.S_IMODE(path.parent.stat().st_mode), 0o700)

    def test_a_doubtful_file_is_replaced(self):
        self.submit(*JOB)
        [path] = self.files()
        whole = path.read_bytes()

        def become_pipe():
            path.unlink()
            os.mkfifo(path)

        damages = {
            "empty": lambda: path.write_bytes(b""),
            "cut": lambda: path.write_bytes(whole[:len(whole) // 2]),
            "changed": lambda: path.write_bytes(whole.replace(b"debug", b"debut")),
            "writable by others": lambda: path.chmod(0o666),
            "a pipe": become_pipe,
        }
        for name, damage in damages.items():
            with self.subTest(name):
                damage()
                self.assertIn("REQUEST_NODE_INFO", self.calls(*JOB))
                self.assertNotIn("REQUEST_NODE_INFO", self.calls(*JOB))

    def test_a_home_that_cannot_be_written_is_harmless(self):
        for changes in ({"XDG_CACHE_HOME": self.write("file", "")}, {"XDG_CACHE_HOME": None, "HOME": None}):
            self.submit(*JOB, env=changes)
            self.assertEqual(self.submitted.stderr, "")

    def test_each_configuration_has_its_own_and_a_change_ends_it(self):
        self.submit(*JOB)
        original = Path(self.env["SLURM_CONF"]).read_text()
        self.env["SLURM_CONF"] = str(self.write("slurm.conf", original))
        self.assertIn("REQUEST_NODE_INFO", self.calls(*JOB))
        self.assertEqual(len(self.files()), 2)
        self.write("slurm.conf", f"{original}Include {self.write('nodes.conf', '# one')}\n")
        self.assertIn("REQUEST_NODE_INFO", self.calls(*JOB))
        self.write("nodes.conf", "# two")
        self.assertIn("REQUEST_NODE_INFO", self.calls(*JOB))

    def test_only_fresh_data_refuses_a_job(self):
        self.submit(*JOB)
        self.slurm("scontrol", "update", "PartitionName=debug", "MaxTime=3:00:00")
        self.addCleanup(self.slurm, "scontrol", "update", "PartitionName=debug", "MaxTime=1:00:00")
        self.finish(self.submit("--partition=debug", "--time=2:00:00", "--wrap=true"))

    def test_a_silent_controller_is_not_asked_again_at_once(self):
        plan = ("--dry-run", "--gpu-mem", "30G", "--wrap=true")
        os.kill(self.sandbox.controller_pid, signal.SIGSTOP)
        try:
            self.assertIn("did not answer", self.gsub(*plan, status="failure").stderr)
        finally:
            os.kill(self.sandbox.controller_pid, signal.SIGCONT)
        self.assertNotIn("REQUEST_NODE_INFO", self.calls(*JOB))
        self.gsub("gpus")
        self.assertIn("L40S", self.gsub(*plan).stdout)


class WithoutAccountingDaemon(CacheTest):
    definition = {
        "slurm.conf": "DefMemPerCPU=10\nNodeName=n CPUs=2 RealMemory=1000 Gres=gpu:1\nPartitionName=gpu Nodes=n\n",
        "accounts": "add account lab MaxWall=60\nadd user @USER@ account=lab\n"
                    "modify user @USER@ set DefaultAccount=lab\n",
    }

    def test_limits_come_from_the_controller(self):
        daemon = int((self.sandbox.folder / "slurmdbd.pid").read_text())
        os.kill(daemon, signal.SIGSTOP)
        self.addCleanup(os.kill, daemon, signal.SIGCONT)
        self.submit(*JOB)
        self.assertIn("the account lab allows 1 h (MaxWall)", self.refused("-p", "gpu", "-t", "61", "--wrap=true"))
