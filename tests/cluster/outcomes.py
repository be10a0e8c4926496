"""What the tests of why, logs and jobs share. Each runs with accounting and without it."""

import json
import re
import zlib

from harness import ClusterTest

CLUSTER = """
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=1
JobAcctGatherParams=OverMemoryKill
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
DefMemPerCPU=500
ReturnToService=0
NodeName=DEFAULT CPUs=32 RealMemory=64000
NodeName=small-1 Weight=1 Gres=gpu:l40s:4
NodeName=large-1 Weight=2 Gres=gpu:a100_80gb:4
NodeName=spare-[1-2] Weight=3
PartitionName=DEFAULT MaxTime=2-0 DefaultTime=1:00:00 PriorityTier=2 PreemptMode=OFF
PartitionName=main   Nodes=small-1,large-1 Default=YES
PartitionName=spare  Nodes=spare-[1-2]
PartitionName=cheap  Nodes=spare-1 PriorityTier=1 PreemptMode=REQUEUE
"""
ACCOUNTS = """
add qos capped
add account lab
add user @USER@ account=lab qos=normal,capped
modify user @USER@ set DefaultAccount=lab
modify qos capped set MaxTRESPerUser=gres/gpu=2 MaxWall=10:00:00
"""
WITHOUT_ACCOUNTING = CLUSTER
WITH_ACCOUNTING = {"slurm.conf": CLUSTER + "AccountingStorageTRES=gres/gpu,gres/gpuutil,gres/gpumem\n", "accounts": ACCOUNTS}
CONTROL_CHARACTER = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\udc80-\udcff]")


def sealed(body):
    """A record of the history, with its last line."""
    return body + b"end %08x\n" % zlib.adler32(body)


class OutcomeTest(ClusterTest):
    def run_script(self, *lines, options=()):
        """Submit a script of its own, and return the job's id."""
        self.scripts = getattr(self, "scripts", 0) + 1
        return self.submit(*options, self.script(*lines, name=f"job{self.scripts}.sh"))

    def settle(self, job, *states):
        """Wait until the job has ended and left its node, and any accounting has all its steps."""
        self.until(lambda: not self.slurm("squeue", "--noheader", f"--jobs={job}", status=None), f"the end of {job}")
        self.wait(job, *states)
        if (self.sandbox.folder / "slurmdbd.conf").exists():
            self.until(lambda: (rows := self.slurm("sacct", "-nP", f"--jobs={job}", "--format=End")) and "Unknown" not in rows)
        return job

    def why(self, *job, cause=None):
        """The JSON of gsub why, with its plain output as "text"."""
        answer = json.loads(self.gsub("why", *job, "--json").stdout)
        answer["text"] = self.gsub("why", *job).stdout
        self.assertNotRegex(answer["text"], CONTROL_CHARACTER)
        if cause:
            self.assertEqual(answer["cause"], cause, answer["text"])
        return answer

    def obey(self, answer, words):
        """Run the one suggested command that has these words, from another folder."""
        commands = [step["command"] for step in answer["next"] if words in (step["command"] or "")]
        self.assertEqual(len(commands), 1, answer["text"])
        self.assertIn(f" {commands[0]}\n", answer["text"])
        return self.command("sh", "-c", commands[0], cwd=self.home)

    def rerun(self, answer, words):
        """obey() a command that submits, and return the new job's fields."""
        return self.job(self.job_id(self.obey(answer, words)))
