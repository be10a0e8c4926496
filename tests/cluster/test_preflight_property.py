"""Over seeded random requests, gsub fails on exactly those that real Slurm rejects or cannot start.

The judge is sbatch on an idle cluster. GSUB_TEST_SEED and GSUB_TEST_REQUESTS choose other or more requests.
"""

import os
import random
import re
import shlex

from harness import ClusterTest

SEED = int(os.environ.get("GSUB_TEST_SEED", "1"))
REQUESTS = int(os.environ.get("GSUB_TEST_REQUESTS", "120"))
LIMIT = re.compile(r"^(Partition|QOS|Assoc|BadConstraints|MaxMem)|not permitted")

NODES = """
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1
MaxArraySize=50
Licenses=matlab:2
DefMemPerCPU=100
NodeName=DEFAULT Sockets=1 ThreadsPerCore=1
NodeName=cpu[1-3] CoresPerSocket=8  RealMemory=16384 Features=intel
NodeName=t[1-2]   CoresPerSocket=8  RealMemory=32768 Features=intel,ssd Gres=gpu:t4:2
NodeName=a[1-2]   CoresPerSocket=16 RealMemory=65536 Features=amd,ssd   Gres=gpu:a100:4
"""

PARTITIONS = NODES + """
PartitionName=batch  Nodes=cpu[1-3] MaxTime=4:00:00 Default=YES
PartitionName=gpu    Nodes=t[1-2],a[1-2] MaxTime=24:00:00 DefaultTime=1:00:00
PartitionName=debug  Nodes=t[1-2] MaxTime=30 MaxNodes=1
PartitionName=wide   Nodes=cpu[1-3],a[1-2] MaxTime=48:00:00 MinNodes=2 MaxNodes=3
PartitionName=capped Nodes=a[1-2] MaxTime=8:00:00 MaxCPUsPerNode=8 MaxMemPerNode=20480
PartitionName=whole  Nodes=a[1-2] OverSubscribe=EXCLUSIVE
"""

ACCOUNTING = {
    "slurm.conf": NODES + """
AccountingStorageTRES=gres/gpu,gres/gpu:a100
PartitionName=batch Nodes=cpu[1-3] MaxTime=4:00:00 DefaultTime=30 Default=YES
PartitionName=gpu   Nodes=t[1-2],a[1-2] MaxTime=24:00:00 DefaultTime=3:00:00 QOS=cards
PartitionName=debug Nodes=t[1-2] MaxTime=30 DefaultTime=10 MaxNodes=1 DenyQos=small
PartitionName=lean  Nodes=cpu[1-3] DefaultTime=30 MaxMemPerCPU=2048
PartitionName=pair  Nodes=cpu[1-3] DefaultTime=30 MinNodes=2
PartitionName=lab   Nodes=a[1-2] MaxTime=24:00:00 DefaultTime=30 AllowAccounts=lab AllowQos=long,small
""",
    "accounts": """
add qos cards
add qos long
add qos small
modify qos cards set MaxTRESPerUser=gres/gpu=5,gres/gpu:a100=3 MinTRESPerJob=gres/gpu=1
modify qos long set MaxWall=48:00:00 MaxTRESPerUser=gres/gpu=8 Flags=PartitionTimeLimit,PartitionMaxNodes,OverPartQOS
modify qos small set MaxWall=2:00:00 MaxTRESPerJob=cpu=8,mem=20G,node=1 MaxTRESPerNode=gres/gpu=2
add qos minutes MaxTRESMinsPerJob=cpu=480 GrpTRESRunMins=node=600
add account frozen GrpJobs=0
add account class MaxWall=6:00:00 GrpTRES=cpu=20
add account lab
add user @USER@ account=class,lab,frozen qos=normal,long,small,minutes
modify user @USER@ set DefaultAccount=class
""",
}

# Each entry gives at most one of its choices, with this probability.
SIZES = [
    (0.6, [f"--time={time}" for time in ("10", "30", "31", "2:00:00", "4:00:00", "8:00:00", "1-0", "1-1", "3-0", "0")]),
    (0.3, ["--ntasks=2", "--ntasks=6", "--ntasks=20", "--ntasks=60", "--ntasks-per-node=2", "--ntasks-per-node=12"]),
    (0.3, [f"--cpus-per-task={cpus}" for cpus in (2, 4, 8, 12, 17)]),
    (0.35, ["--mem=0", "--mem=1G", "--mem=20G", "--mem=30G", "--mem=65G", "--mem-per-cpu=2G", "--mem-per-cpu=9G"]),
    (0.5, ["--gres=gpu:1", "--gres=gpu:2", "--gres=gpu:3", "--gres=gpu:5", "--gres=gpu:a100:1", "--gres=gpu:a100:4",
           "--gres=gpu:t4:2", "--gres=gpu:v100:1", "--gpus=1", "--gpus=4", "--gpus=6", "--gpus=13",
           "--gpus-per-node=2"]),
    (0.15, [f"--constraint={terms}" for terms in ("intel", "amd", "ssd&intel", "intel&amd", "amd|intel", "arm")]),
    (0.06, ["--array=1-2", "--array=49", "--array=50"]),
    (0.05, ["--licenses=matlab", "--licenses=matlab:3", "--licenses=stata"]),
]


class Property:
    choices = []
    sizes = SIZES

    def requests(self):
        chance = random.Random(SEED)
        for _ in range(REQUESTS):
            request = [chance.choice(options) for odds, options in self.choices + self.sizes if chance.random() < odds]
            if any(word.startswith("--time=") and word != "--time=10" for word in request) and chance.random() < 0.15:
                request.append("--time-min=20")
            yield [*request, "--output=/dev/null", "--wrap=true"]

    def states(self):
        listing = self.slurm("squeue", "--all", "--noheader", "--states=all", "--format=%F %T %r")
        return [(int(job), state, why) for job, state, why in (line.split(None, 2) for line in listing.splitlines())]

    def started_by_slurm(self, requests):
        """Submit all with sbatch, and return for each whether it started, with Slurm's last word on it."""
        sent = [self.command("sbatch", "--parsable", *request, status=None) for request in requests]
        jobs = [self.job_id(done) if done.returncode == 0 else None for done in sent]

        def waiting():
            return {(job, why) for job, state, why in self.states() if state == "PENDING"}

        def is_idle():
            return all(state not in ("RUNNING", "COMPLETING") for _, state, _ in self.states())

        def passes():
            """Of the main scheduler, and of backfill, which runs only after a change and with a job to try."""
            self.slurm("scontrol", "update", "PartitionName=batch", "State=UP")
            return [int(count) for count in re.findall(r"Total cycles: +(\d+)", self.slurm("sdiag"))]

        def have_looked(main, backfill):
            now = passes()
            return now[1] > backfill + 2 or now[0] > main + 15

        def settle():
            """Wait until the schedulers have been over an idle cluster and started nothing."""
            before = None
            while (now := {job for job, _ in waiting()}) != before and now:
                before, first = now, passes()
                self.until(lambda: is_idle() and (not waiting() or have_looked(*first)), "the scheduler")

        settle()
        ran = {job for job, state, _ in self.states() if state not in ("PENDING", "CANCELLED")}
        reasons = dict(waiting())
        self.cancel_all()
        verdicts = []
        for request, job, done in zip(requests, jobs, sent):
            # A job that can never start may still keep nodes from others, so those get a try alone.
            if len(reasons) > 1 and job in reasons and job not in ran and not LIMIT.search(reasons[job]):
                verdicts += self.started_by_slurm([request])
            else:
                verdicts.append((job in ran, reasons.get(job, done.stderr)))
        return verdicts

    def test_gsub_fails_on_exactly_the_jobs_that_cannot_run(self):
        requests = list(self.requests())
        verdicts = self.started_by_slurm(requests)
        disagreements, hints, refusals = [], [], 0
        for request, (runs, reason) in zip(requests, verdicts):
            done = self.gsub(*request, status=None)
            if (done.returncode == 0) != runs:
                disagreements.append(f"{shlex.join(request[:-2])}\n  Slurm: {'ran it' if runs else reason.strip()}"
                                     f"\n  gsub: {done.stderr.strip() or 'submitted it'}")
            dry = self.gsub("--dry-run", *request, status=None)
            if runs and dry.returncode:
                disagreements.append(f"--dry-run {shlex.join(request[:-2])}\n  Slurm: ran it\n  gsub: {dry.stderr.strip()}")
            refusals += "can never start" in done.stderr
            hints += [shlex.split(hint, comments=True) for hint in re.findall(r"(?:try|with): gsub (.*)", done.stderr)]
        self.cancel_all()
        for hint, (runs, reason) in zip(hints, self.started_by_slurm(hints)):
            if not runs:
                disagreements.append(f"the hint {shlex.join(hint)}\n  Slurm: {reason.strip()}")
        if disagreements:
            self.fail(f"seed {SEED}\n" + "\n".join(disagreements))
        ran = sum(runs for runs, _ in verdicts)
        print(f"{ran} of {REQUESTS} ran, gsub refused {refusals}, and {len(hints)} suggested commands ran")
        self.assertGreater(min(ran, refusals, len(hints)), REQUESTS // 10, "the requests are too one-sided")


class PartitionLimits(Property, ClusterTest):
    definition = PARTITIONS
    choices = [
        (0.85, [f"--partition={names}" for names in (
            "gpu", "gpu", "gpu", "debug", "wide", "capped", "whole", "debug,gpu", "batch,debug", "batch,wide", "gpus")]),
        (0.35, [f"--nodes={nodes}" for nodes in ("1", "1", "2", "2", "3", "5", "1-2", "2-4")]),
        (0.06, ["--exclusive"]),
        (0.25, ["--nodelist=a1", "--nodelist=t1", "--nodelist=t1,a1", "--nodelist=cpu[1-2]", "--exclude=a1",
                "--exclude=a[1-2]", "--exclude=cpu[2-3],t1"]),
    ]


class AccountingLimits(Property, ClusterTest):
    """With no --exclusive and no range of nodes: what those count for is up to Slurm's choice, so gsub lets them try."""

    definition = ACCOUNTING
    sizes = [(odds * 0.7, options) for odds, options in SIZES]  # or too few would pass all the limits
    choices = [
        (0.85, [f"--partition={names}" for names in ("gpu", "gpu", "gpu", "debug", "lab", "debug,gpu", "lean", "lean", "pair")]),
        (0.3, [f"--nodes={nodes}" for nodes in (1, 1, 2, 2, 3, 5)]),
        (0.55, ["--qos=long", "--qos=long", "--qos=small", "--qos=small", "--qos=normal", "--qos=lung",
                "--qos=minutes", "--qos=minutes"]),
        (0.4, ["--account=lab", "--account=lab", "--account=lab", "--account=class", "--account=lib",
               "--account=frozen"]),
    ]
