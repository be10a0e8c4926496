"""On random clusters with no profile, every node that Slurm could give a planned job meets its intent."""

import json
import random

from harness import ClusterTest

SIZES = {"t4": 16, "a30": 24, "l40s": 48, "h100": 80, "h200": 141}
PARTITIONS = ("one", "two", "three")
PROBE = 'for n in $NODES; do sbatch --test-only "$@" -w "$n" --wrap=true 2>/dev/null && echo "$n"; done; :'


def random_cluster(seed):
    """Each model is told by its type, a feature, both or neither. Some partitions bill one model dearly."""
    rng = random.Random(seed)
    marks = {card: rng.choice(["type", "type", "feature", "both", "none"]) for card in SIZES}
    nodes = {f"{card}-{index}": card for index, card in enumerate(rng.choices(list(SIZES), k=7))}
    lines = ["GresTypes=gpu"]
    for name, card in nodes.items():
        gres = f"gpu:{card}" if marks[card] in ("type", "both") else "gpu"
        feature = f",{card}" if marks[card] in ("feature", "both") else ""
        lines.append(f"NodeName={name} CPUs={rng.choice([8, 32])} RealMemory={rng.choice([64000, 256000])} "
                     f"Gres={gres}:{rng.choice([1, 2, 4])} Features={rng.choice(['amd', 'intel'])}{feature}")
    for name in PARTITIONS:
        lines.append(f"PartitionName={name} Nodes={','.join(rng.sample(list(nodes), rng.randint(1, 5)))} "
                     f"MaxTime={rng.choice([60, 1440])}")
    return nodes, "\n".join(lines) + "\n"


class Placement:
    seed = None

    def __init_subclass__(cls):
        super().__init_subclass__()
        cls.cards, cls.definition = random_cluster(cls.seed)

    def test_a_requirement_holds_wherever_the_job_may_land(self):
        rng = random.Random(self.seed)
        planned = 0
        for _ in range(20):
            size, named = rng.choice([1, 20, 30, 60]), rng.sample(list(SIZES), 2)
            options = ["--workload", rng.choice(["test", "train"]), "--gpu-mem", str(size), "--gpus", rng.choice("112")]
            options += rng.choice([[], [], ["--gpu", ",".join(named)], ["-C", "amd"], ["-p", "one,two"], ["--soonest"]])
            plan = json.loads(self.gsub("--dry-run", "--json", *options, status=None).stdout)
            if "options" not in plan or plan["nodes"] > 1:
                continue
            planned += 1
            for constraint in {plan["options"].get(key) for key in ("constraint", "prefer") if key in plan["options"]} or {None}:
                sent = {**plan["options"], "constraint": constraint, "prefer": None}
                words = [f"--{name}={value}" for name, value in sent.items() if value]
                reached = self.command("sh", "-c", PROBE, "-", *words, env={"NODES": " ".join(self.cards)}).stdout.split()
                with self.subTest(options=options, sent=words, cluster=self.definition):
                    self.assertTrue(reached)
                    self.assertEqual([node for node in reached if SIZES[self.cards[node]] < size], [])
                    if "--gpu" in options:
                        self.assertEqual([node for node in reached if self.cards[node] not in named], [])
        self.assertGreater(planned, 0)


for number in range(6):
    globals()[f"Cluster{number}"] = type(f"Cluster{number}", (Placement, ClusterTest), {"seed": number})


class Shares(ClusterTest):
    definition = """GresTypes=gpu
NodeName=roomy CPUs=32 RealMemory=256000 Gres=gpu:t4:1
NodeName=tight CPUs=8 RealMemory=64000 Gres=gpu:l40s:4
PartitionName=gpu Nodes=ALL
"""

    def test_default_cores_and_ram_fit_every_card_on_offer(self):
        self.fill("roomy")
        self.assertEqual(self.card(self.submit("--workload", "train", self.script())), "l40s")


class Awkward(ClusterTest):
    definition = {"slurm.conf": """GresTypes=gpu
DefMemPerCPU=100
NodeName=small CPUs=16 RealMemory=64000 Gres=gpu:l40s:2
NodeName=large CPUs=16 RealMemory=64000 Gres=gpu:h100:2
PartitionName=capped Nodes=large MaxCPUsPerNode=2
PartitionName=gpu Nodes=ALL
PartitionName=vip Nodes=large AllowQos=long
""", "accounts": "add qos long\nadd account lab\nadd user @USER@ account=lab qos=normal,long\n"
        "modify user @USER@ set DefaultAccount=lab\n",
        "job_submit.lua": """function slurm_job_submit(job)
    if job.partition == "auto" then job.partition = "gpu" end
    return slurm.SUCCESS
end
function slurm_job_modify() return slurm.SUCCESS end
"""}

    def test_a_qos_that_one_partition_demands_does_not_rule_out_the_others(self):
        self.assertEqual(self.card(self.submit("--gpu", "l40s", "--qos", "long", self.script())), "l40s")

    def test_a_partition_that_would_shrink_the_job_is_left_out(self):
        self.assertEqual(self.finish(self.submit("--gpu", "h100", self.script()))["CPUs/Task"], "8")

    def test_the_site_may_rewrite_a_partition_that_does_not_exist(self):
        self.assertEqual(self.card(self.submit("--gpu-mem", "60G", "-p", "auto", self.script())), "h100")

    def test_drained_cards_are_passed_over_or_pointed_out(self):
        self.slurm("scontrol", "update", "nodename=small", "state=drain", "reason=test")
        self.addCleanup(self.slurm, "scontrol", "update", "nodename=small", "state=resume")
        self.assertEqual(self.card(self.submit("--workload", "test", self.script())), "h100")
        self.submit("--gpu", "l40s", self.script())
        self.assertIn("out of service", self.submitted.stderr)


class Billing(ClusterTest):
    definition = """GresTypes=gpu
NodeName=dear CPUs=8 RealMemory=64000 Gres=gpu:h100:2 Weight=1
NodeName=cheap CPUs=8 RealMemory=64000 Gres=gpu:l40s:2 Weight=2
NodeName=alike CPUs=8 RealMemory=64000 Gres=gpu:a40:2 Weight=3
PartitionName=gpu Nodes=ALL
"""

    def test_a_dearer_card_in_the_same_partition_is_not_reached(self):
        cards = "".join(f"[gpu {card}]\ntype = {card}\n" for card in ("l40s", "a40", "h100"))
        self.profile("inline", cards + "[queue usual]\ngpus = l40s a40\nset = partition=gpu\n"
                     "[queue premium]\ngpus = h100\nset = partition=gpu\ncharge = 5\n")
        self.assertNotEqual(self.card(self.submit("--workload", "train", self.script())), "h100")
        self.assertEqual(self.card(self.submit("--gpu", "h100", self.script())), "h100")
