"""The practice clusters behave as their sites do, and punish a careless request. Only sbatch is used here."""

import os

from harness import ClusterTest

# These tests are about the shipped definitions themselves.
os.environ.pop("GSUB_TEST_SANDBOXES", None)

TRUE = "--wrap=true"


class Sagehen(ClusterTest):
    site = "sagehen"

    def test_an_untyped_request_gets_the_smallest_card(self):
        self.assertEqual(self.card(self.sbatch("-p", "gpu", "--gres=gpu:1", TRUE)), "l40s")

    def test_a_job_sees_its_pretend_cards(self):
        job = self.sbatch("-p", "gpu", "--gres=gpu:a100:2", "-J", "two Words=1", self.script("nvidia-smi"))
        fields = self.finish(job)
        self.assertEqual((fields["TresPerNode"], fields["JobName"]), ("gres/gpu:a100:2", "two Words=1"))
        self.assertRegex(self.log(job), r"pretend.*\nGPU 0 on node a100-1\nGPU 1 on node a100-1\n$")
        self.assertEqual(self.batch_script(job), "#!/bin/bash\nnvidia-smi\n")

    def test_a_job_waits_for_a_full_node(self):
        blockers = self.fill(*self.nodes("a100"))
        job = self.sbatch("-p", "gpu", "--gres=gpu:a100:1", TRUE)
        self.assertEqual(self.stays_pending(job)["Reason"], "Resources")
        self.cancel(*blockers)
        self.assertEqual(self.card(job), "a100")


class Grit(ClusterTest):
    site = "grit"

    def test_an_untyped_request_gets_the_a30(self):
        self.assertEqual(self.card(self.sbatch("--gres=gpu:1", TRUE)), "a30")

    def test_shards_share_a_card(self):
        jobs = [self.sbatch("--gres=shard:4", "--wrap=sleep 600") for _ in range(2)]
        self.assertEqual([self.card(job) for job in jobs], ["a30", "a30"])


class Euler(ClusterTest):
    site = "euler"
    LAB = "--account=es_fuge"

    def test_the_server_refuses_mem_and_the_public_share(self):
        for options, reason in ((["--gpus=1"], "public"), ([self.LAB, "--gpus=1", "--mem=1G"], "--mem-per-cpu")):
            self.assertIn(reason, self.command("sbatch", *options, TRUE, status=1).stderr)

    def test_the_server_picks_the_partition(self):
        for minutes, partition in ((240, "gpu.4h"), (241, "gpu.24h"), (1441, "gpu.120h")):
            job = self.sbatch(self.LAB, "--gpus=1", f"--time={minutes}", TRUE)
            self.assertEqual(self.job(job)["Partition"], partition)

    def test_gpumem_is_a_floor_that_is_not_used_up(self):
        jobs = [self.sbatch(self.LAB, "--gpus=1", "--gres=gpumem:30g", "--wrap=sleep 600") for _ in range(2)]
        self.assertEqual([self.card(job) for job in jobs], ["a100", "a100"])

    def test_pro_6000_goes_only_to_a_job_that_names_it(self):
        self.assertEqual(self.card(self.sbatch(self.LAB, "--gpus=pro_6000:1", TRUE)), "pro_6000")
        self.fill(*self.nodes("a100", "a100_80gb"))
        self.stays_pending(self.sbatch(self.LAB, "--gpus=1", "--gres=gpumem:30g", TRUE))


class Stanage(ClusterTest):
    site = "stanage"

    def test_gpus_per_node_is_refused(self):
        done = self.command("sbatch", "-p", "gpu", "--qos=gpu", "--gpus-per-node=1", TRUE, status=1)
        self.assertIn("--gpus-per-node is not available", done.stderr)

    def test_a_thirteenth_card_waits(self):
        self.wait(self.sbatch("-p", "gpu", "--qos=gpu", "-N3", "--gres=gpu:4", "--wrap=sleep 600"), "RUNNING")
        job = self.sbatch("-p", "gpu-h100", "--qos=gpu", "--gres=gpu:1", TRUE)
        self.assertEqual(self.stays_pending(job)["Reason"], "QOSMaxGRESPerUser")

    def test_a_list_of_partitions_lands_on_an_h100(self):
        self.assertEqual(self.card(self.sbatch("-p", "gpu,gpu-h100", "--qos=gpu", "--gres=gpu:1", TRUE)), "h100")

    def test_full_a100_nodes_leave_the_h100_within_reach(self):
        self.fill(*self.nodes("a100"))
        self.assertEqual(self.card(self.sbatch("-p", "gpu-h100", "--qos=gpu", "--gres=gpu:1", TRUE)), "h100")


class Crimson(ClusterTest):
    site = "crimson"

    def features(self, *options):
        return self.ran_on(self.sbatch("-p", "researchlong", "--gres=gpu:1", *options, TRUE))[0]["Features"]

    def test_careless_requests_land_on_preemptible_nodes(self):
        self.assertEqual(self.features(), ["v100"])
        self.assertEqual(self.features("--constraint=nopreempt&v100|l40s"), ["l40s"])
        self.assertEqual(self.features("--constraint=nopreempt", "--prefer=a40"), ["a40"])

    def test_parentheses_keep_a_job_safe(self):
        self.assertIn("nopreempt", self.features("--constraint=nopreempt&(v100|l40s)"))


class Mixed(ClusterTest):
    site = "mixed"

    def test_no_profile_is_named(self):
        self.assertNotIn("GSUB_SITE", self.env)

    def test_a_job_over_the_limit_is_accepted_and_waits(self):
        job = self.sbatch("-p", "debug", "--time=61", TRUE)
        self.assertIn(self.stays_pending(job)["Reason"], ("PartitionConfig", "PartitionTimeLimit"))

    def test_an_untyped_request_gets_the_smallest_card(self):
        self.assertEqual(self.card(self.sbatch("-p", "gpu", "--gres=gpu:1", TRUE)), "tesla_t4")
