"""What Slurm's replies mean, where that is not plain or differs between series."""

import json
import re
from pathlib import Path

import outcomes
from harness import ClusterTest

SLEEP = "--wrap=sleep 600"


class Shards(ClusterTest):
    definition = """
DefMemPerCPU=10
GresTypes=gpu,shard
NodeName=n CPUs=16 RealMemory=1000 Gres=gpu:l40s:4,shard:16
PartitionName=gpu Nodes=n Default=YES
"""

    def hold(self, *shards):
        for count in shards:
            self.wait(self.sbatch(f"--gres=shard:{count}", SLEEP), "RUNNING")

    def free_cards(self):
        [card] = json.loads(self.gsub("gpus", "--json").stdout)["gpus"]
        return card["free"]

    def test_every_card_that_holds_shards_is_taken(self):
        self.hold(4, 4, 3)
        self.assertEqual(self.free_cards(), 1)

    def test_shards_need_not_be_packed(self):
        self.hold(3, 3, 3, 3)
        self.assertEqual(self.free_cards(), 0)


class Accounting(outcomes.OutcomeTest):
    definition = {
        "slurm.conf": """
DefMemPerCPU=10
MinJobAge=2
AccountingStorageTRES=gres/gpu
NodeName=other CPUs=4 RealMemory=1000 Gres=gpu:t4:1
NodeName=small CPUs=4 RealMemory=1000 Gres=gpu:l40s:1
NodeName=large CPUs=4 RealMemory=1000 Gres=gpu:h100:1
PartitionName=gpu Nodes=ALL Default=YES
""",
        "accounts": """
add qos spent GrpTRESMins=cpu=0
add account lab
add user @USER@ account=lab qos=normal,spent
modify user @USER@ set DefaultAccount=lab
""",
    }

    def await_reason(self, job, pattern):
        self.until(lambda: re.search(pattern, self.job(job)["Reason"]), lambda: f"{pattern} in {self.job(job)}")

    def test_jobs_with_no_budget_are_in_nobodys_way(self):
        plan = ("--soonest", "--gpu", "l40s,h100", "--hours", "1", "--print", "command", "--wrap=true")
        self.wait(self.sbatch("--gres=gpu:h100:1", SLEEP), "RUNNING")
        self.await_reason(self.sbatch("--qos=spent", "--gres=gpu:l40s:1", "--time=10", "--array=1-9", SLEEP), "QOSGrpCPUMin")
        self.assertIn("gpu:l40s:1", self.gsub(*plan).stdout)

    def test_a_wait_for_running_minutes(self):
        series = re.search(r"\d+\.\d+", self.slurm("sbatch", "--version"))[0]
        limit = "MaxTRESRunMinsPerUser" if series >= "24.05" else "GrpTRESRunMins"
        # The controller learns of the new QoS and of its limit together.
        self.slurm("sacctmgr", "--immediate", "add", "qos", "brief", f"{limit}=cpu=100")
        self.slurm("sacctmgr", "--immediate", "modify", "user", "where", "account=lab", "set", "qos+=brief")
        self.until(lambda: self.command("sbatch", "--test-only", "--qos=brief", "--time=1", SLEEP, status=None).returncode == 0)
        self.wait(self.sbatch("--qos=brief", "--time=60", SLEEP), "RUNNING")
        job = self.sbatch("--qos=brief", "--time=60", SLEEP)
        self.await_reason(job, "RunMin")
        self.assertIn("QoS brief allows 100 ", self.why(job, cause="limit")["text"])
        self.slurm("scontrol", "update", f"job={job}", "timelimit=101")
        self.await_reason(job, "RunMin")
        self.why(job, cause="over-limit")

    def test_a_job_that_shrank_was_not_requeued(self):
        job = self.run_script("sleep 1", "scontrol update job=$SLURM_JOB_ID NumNodes=1", "sleep 1", "exit 3",
                              options=["--nodes=2"])
        self.until(lambda: re.search("(?s)RESIZING.*FAILED", self.slurm("sacct", "-nDX", f"--jobs={job}", "--format=State")))
        self.until(lambda: not self.queue("all"), "the controller to forget")
        answer = self.why(job)
        self.assertEqual(answer["state"], "FAILED")
        self.assertNotRegex(answer["text"], "requeued|does not have all")
        self.assertIn(f"gsub again {job}", answer["text"])

    def test_a_host_that_is_not_told_of_accounting(self):
        job = self.run_script()
        self.until(lambda: not self.queue("all"), "the controller to forget")
        text = re.sub(r"(?im)^(AccountingStorage|JobAcctGather).*", "", Path(self.env["SLURM_CONF"]).read_text())
        done = self.gsub("why", job, env={"SLURM_CONF": self.write("slurm.conf", text)})
        self.assertIn("has no AccountingStorageType", done.stdout)
