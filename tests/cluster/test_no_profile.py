"""Intent, `gsub gpus` and `gsub profile` on clusters that no profile describes."""

import json
from pathlib import Path

from harness import ClusterTest, OfflineTest

TRAIN = ("--workload", "train", "--hours", "4", "--wrap=true")


class Mixed(ClusterTest):
    site = "mixed"

    def cards(self, *arguments):
        return {card["name"]: card for card in json.loads(self.gsub("gpus", "--json", *arguments).stdout)["gpus"]}

    def test_training_gets_a_card_that_fits_and_its_share_of_the_node(self):
        job = self.submit("--gpu-mem", "30G", *TRAIN)
        fields = self.finish(job)
        self.assertEqual(self.card(job), "l40s")
        self.assertEqual([fields[name] for name in ("Partition", "NumCPUs", "MinMemoryNode")], ["gpu", "12", "94G"])

    def test_a_test_gets_the_smallest_that_fits(self):
        self.assertEqual(self.card(self.submit("--workload", "test", "--wrap=true")), "tesla_t4")
        self.assertEqual(self.card(self.submit("--workload", "test", "--gpu-mem", "20G", "--wrap=true")), "l40s")

    def test_preemptible_and_whole_node_partitions_are_a_last_resort(self):
        self.assertEqual(self.finish(self.submit("--gpu-mem", "80G", *TRAIN))["Partition"], "gpu")
        self.assertEqual(self.finish(self.submit("--gpu", "h100", *TRAIN))["Partition"], "wholenode")
        long = ("--gpu-mem", "30G", "--hours", "100", "--wrap=true")
        self.assertEqual(self.finish(self.submit(*long))["Partition"], "scavenge")
        self.refused("--no-preempt", *long)

    def test_gpus_counts_what_is_free(self):
        self.wait(self.sbatch("-p", "gpu", "--gres=gpu:nvidia_l40s:3", "--wrap=sleep 600"), "RUNNING")
        self.wait(self.sbatch("-p", "debug", "--gres=shard:1", "--wrap=sleep 600"), "RUNNING")
        self.slurm("scontrol", "update", "NodeName=a100-1", "State=DRAIN", "Reason=test")
        self.addCleanup(self.slurm, "scontrol", "update", "NodeName=a100-1", "State=RESUME")
        self.assertEqual({name: (card["free"], card["down"], card["total"]) for name, card in self.cards().items()},
                         {"t4": (3, 0, 4), "l40s": (1, 0, 4), "a100": (4, 4, 8), "h100": (4, 0, 4)})
        self.assertRegex(self.gsub("gpus").stdout, r"l40s +48 GB +\[##\.{8}\] 1/4 +4 +\w+ +\d+ h")

    def test_the_load_counts_each_task_of_an_array_and_no_held_job(self):
        self.fill(*self.nodes("l40s", "a100-sxm4-80gb"))
        self.sbatch("-p", "gpu", "--gres=gpu:nvidia_l40s:1", "--array=1-40", "--wrap=true")
        self.sbatch("-p", "gpu", "--gres=gpu:nvidia_a100-sxm4-80gb:4", "--wrap=true")
        self.sbatch("-p", "gpu", "--gres=gpu:nvidia_a100-sxm4-80gb:4", "--array=1-900", "--hold", "--wrap=true")
        plan = self.gsub("--soonest", "--gpu", "l40s,a100", "-p", "gpu", "--print", "command", *TRAIN).stdout
        self.assertIn("gpu:nvidia_a100-sxm4-80gb:1", plan)

    def test_gpus_shows_which_fit(self):
        cards = self.cards("--gpu-mem", "60G", "--hours", "4", "--no-preempt")
        fitting = {(name, queue["name"]) for name, card in cards.items() for queue in card["queues"] if queue["fits"]}
        self.assertEqual(fitting, {("a100", "gpu"), ("h100", "wholenode")})
        done = self.gsub("gpus", "--gpu-mem", "300G", status="failure")
        self.assertIn("does not hold 300G", done.stdout)
        self.assertIn("try: gsub gpus --gpu-mem 80G", done.stderr)

    def test_a_saved_draft_is_valid_and_plans_alike(self):
        plan = ("--print", "command", "--gpu-mem", "30G", *TRAIN)
        before = self.gsub(*plan).stdout
        self.gsub("profile", "init", "ours")
        self.assertEqual(Path(self.env["XDG_CONFIG_HOME"], "gsub/ours.ini").read_text(),
                         self.gsub("profile", "init").stdout)
        self.assertRegex(self.gsub("profile", "check").stdout, "^ours: no faults.*no drift")
        self.assertEqual(self.gsub(*plan).stdout, before)

    def test_init_replaces_a_file_only_by_force(self):
        path = self.write("site.ini", "; mine\n")
        self.assertIn("--force", self.gsub("profile", "init", "site.ini", status="failure").stderr)
        self.assertEqual(path.read_text(), "; mine\n")
        self.gsub("profile", "init", "--force", "site.ini")
        self.assertIn("no drift", self.gsub("profile", "check", "site.ini").stdout)
        self.assertEqual(list(self.work.iterdir()), [path])

    def test_check_shows_each_drift_and_fails_on_the_harmful(self):
        draft = self.gsub("profile", "init").stdout
        cases = [
            ("partition=debug", "partition=debog", "failure", "no partition 'debog'"),
            ("preemptible = yes", "", "failure", "jobs in the partition scavenge can be preempted"),
            ("[site]", "[site]\ndefault = reservation=gone", "failure", "no reservation 'gone'"),
            ("partition=debug", "partition=debug\nset = gres=scratch:1", "failure", "no generic resource 'scratch'"),
            ("partition=debug", "partition=cpu", "failure", "offers cards, but the partition cpu has none"),
            ("memory = 48G", "memory = 64G", "failure", "memory is 64G, but nvidia_l40s has 48G at most"),
            ("max-time = 1h", "max-time = 2h", 0, "max-time is 2 h, but the cluster allows 1 h"),
            ("node-cpus = 48", "node-cpus = 40", 0, "node-cpus is 40, but nodes with L40S have 48"),
            ("type = tesla_t4", "type = t4", "failure", "has the type tesla_t4"),
            ("gpus = t4\n", "gpus = t4 h100\n", 0, "the partition debug has no H100"),
            ("l40s a100\nset = partition=gpu", "a100\nset = partition=gpu", 0, "has l40s (48 GB), which [queue gpu]"),
        ]
        for old, new, status, finding in cases:
            with self.subTest(new):
                self.assertIn(old, draft)
                self.profile("mixed", draft.replace(old, new))
                self.assertIn(finding, self.gsub("profile", "check", status=status).stderr)

    def test_another_sites_profile_is_not_compared_with_this_cluster(self):
        self.assertEqual(self.gsub("profile", "check", "stanage").stderr, "")
        self.assertIsNone(self.cards("--site", "stanage")["a100"]["total"])


class VagueNames(ClusterTest):
    definition = """
ClusterName=vague
DefMemPerCPU=100
NodeName=DEFAULT CPUs=16 RealMemory=65536
NodeName=slices Weight=1 Gres=gpu:a100_1g.5gb:7
NodeName=odd    Weight=2 Gres=gpu:zx81:2
NodeName=a100   Weight=3 Gres=gpu:a100:2
PartitionName=gpu Nodes=ALL
"""

    def test_a_name_with_two_sizes_counts_as_the_smaller_until_it_is_corrected(self):
        self.assertEqual(self.card(self.submit("--gpu-mem", "40G", *TRAIN)), "a100")
        self.assertIn("'[gpu a100]' and 'memory = 80G' in ~/.config/gsub/vague.ini", self.submitted.stderr)
        self.assertIn("'memory = 80G'", self.refused("--gpu-mem", "60G", *TRAIN))
        self.assertIn("'memory = 80G'", self.gsub("gpus").stderr)
        self.profile("vague", "[gpu a100]\nmemory = 80G\n")
        self.assertEqual(self.card(self.submit("--gpu-mem", "60G", *TRAIN)), "a100")
        self.assertNotIn("'memory = 80G'", self.submitted.stderr)
        self.assertNotIn("'memory = 80G'", self.gsub("gpus").stderr)

    def test_a_slice_serves_only_a_test_that_it_holds(self):
        self.assertEqual(self.card(self.submit("--workload", "test", "--wrap=true")), "a100_1g.5gb")
        self.assertEqual(self.card(self.submit("--workload", "test", "--gpu-mem", "8G", "--wrap=true")), "a100")

    def test_an_unknown_card_is_there_by_name_but_meets_no_size(self):
        self.assertEqual(self.card(self.submit("--gpu", "zx81", *TRAIN)), "zx81")
        self.refused("--gpu", "zx81", "--gpu-mem", "1G", *TRAIN)


class FeaturesOnly(ClusterTest):
    definition = """
DefMemPerCPU=100
NodeName=DEFAULT CPUs=16 RealMemory=65536
NodeName=slices Weight=1 Gres=gpu:7 Features=a100,mig
NodeName=plain  Weight=2 Gres=gpu:2
NodeName=small  Weight=3 Gres=gpu:2 Features=a100,40gb
NodeName=large  Weight=4 Gres=gpu:2 Features=a100,80gb
NodeName=hopper Weight=5 Gres=gpu:2 Features=h100,80gb
PartitionName=gpu Nodes=ALL
"""

    def test_a_floor_holds_with_every_adequate_card_busy(self):
        for size, adequate in (("30G", ["small", "large", "hopper"]), ("60G", ["large", "hopper"])):
            with self.subTest(size):
                blockers = self.fill(*adequate)
                job = self.submit("--gpu-mem", size, *TRAIN)
                self.stays_pending(job)
                self.cancel(blockers[-1])
                self.assertEqual(self.finish(job)["NodeList"], "hopper")
                self.cancel_all()


class QosRules(ClusterTest):
    definition = {
        "slurm.conf": """
DefMemPerCPU=100
PreemptType=preempt/qos
PreemptMode=REQUEUE
NodeName=n CPUs=32 RealMemory=65536 Gres=gpu:l40s:2
PartitionName=owners Nodes=n AllowAccounts=other
PartitionName=spare  Nodes=n AllowQos=spare
PartitionName=gpu    Nodes=n AllowQos=cards MaxTime=1-0
""",
        "accounts": """
add qos spare
add qos cards
modify qos cards set Preempt=spare MaxTRESPerUser=cpu=4,gres/gpu=1 MaxWall=8:00:00
add account lab
add account other
add user @USER@ account=lab qos=normal,spare,cards
modify user @USER@ set DefaultAccount=lab
"""}

    def test_the_qos_that_a_partition_demands_is_set_and_its_limits_kept(self):
        fields = self.finish(self.submit("--gpu-mem", "30G", *TRAIN))
        self.assertEqual([fields[name] for name in ("Partition", "QOS", "NumCPUs")], ["gpu", "cards", "4"])

    def test_the_draft_knows_who_is_preempted_and_names_no_account(self):
        draft = self.gsub("profile", "init").stdout
        self.assertRegex(draft, r"\[queue spare\][^[]*preemptible = yes")
        self.assertNotRegex(draft, r"\[queue gpu\][^[]*preemptible")
        self.assertRegex(draft, r"\[queue gpu\][^[]*max-time = 8h")
        self.assertNotIn("account=", draft)

    def test_check_fails_where_the_default_job_cannot_run(self):
        sound = "[gpu l40s]\nmemory = 48G\n[queue gpu]\nset = partition=gpu\nset = qos=cards\n"
        self.write("site.ini", f"[site]\nmatch-cluster = *\n{sound}")
        self.gsub("profile", "check", "site.ini")
        cases = [
            ("set = qos=cards\n", "", "does not admit your default QoS"),
            ("[gpu l40s]", "[gpu h200]\ntype = h200", "just --workload train cannot run"),
            ("qos=cards", "qos=cards\ndefault = account=lib", "no member of an account 'lib'"),
        ]
        for old, new, finding in cases:
            with self.subTest(new):
                self.write("site.ini", f"[site]\nmatch-cluster = *\n{sound.replace(old, new)}")
                self.assertIn(finding, self.gsub("profile", "check", "site.ini", status="failure").stderr)


class NoCluster(OfflineTest):
    def test_gpus_lists_a_named_site(self):
        done = self.gsub("gpus", "--site", "stanage")
        self.assertRegex(done.stdout, r"h100nvl +94 GB +4 +gpu-h100-nvl +96 h, 12 cards")
        self.assertNotIn("FREE", done.stdout)
        self.assertEqual(done.stderr, "")

    def test_what_needs_the_cluster_says_so_and_writes_nothing(self):
        self.assertIn("cannot be read", self.gsub("gpus", status="failure").stderr)
        self.assertIn("scontrol ping", self.gsub("profile", "init", "site.ini", status="failure").stderr)
        self.assertEqual(list(self.work.iterdir()), [])
