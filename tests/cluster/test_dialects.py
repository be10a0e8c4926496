"""A site of each dialect, on its practice cluster: every job is submitted, runs, and is read back."""

from test_first_sites import TEST, TRAIN, SiteTest


class Dialect:
    """What every dialect's tests share."""

    def test_the_profile_fits_the_cluster(self):
        self.assertIn("no faults", self.gsub("profile", "check").stdout)

    def rejection(self, *options):
        """What the cluster says to a plain sbatch that breaks its rules."""
        return self.command("sbatch", *options, "--wrap=true", status=1).stderr


class WholeNodes(Dialect, SiteTest):
    site = "lonestar6"

    def test_the_cluster_refuses_the_usual_options(self):
        job = ("-p", "gpu-a100", "-N1", "-n1", "-t5")
        self.assertIn("--mem is not supported", self.rejection(*job, "--mem=1G"))
        self.assertIn("--time is required", self.rejection(*job[:-1]))
        self.rejection(*job, "--gres=gpu:1")

    def test_the_partition_alone_gives_the_card(self):
        job = self.run_job(*TRAIN, "--gpu-mem", "30G", "--hours", "4")
        self.assert_job(job, Partition="gpu-a100", NumNodes="1", NumCPUs="128", NumTasks="1", TresPerNode=None)

    def test_size_and_workload_choose_the_partition(self):
        self.assert_job(self.run_job(*TRAIN, "--gpu-mem", "60G"), Partition="gpu-h100")
        self.assert_job(self.run_job(*TEST), Partition="gpu-a100-dev")
        self.assert_job(self.run_job(*TEST, "--hours", "3"), Partition="gpu-a100")

    def test_cards_are_rounded_up_to_nodes_of_three(self):
        for gpus, nodes in (("3", "1"), ("4", "2"), ("7", "3")):
            with self.subTest(gpus):
                self.assert_job(self.run_job(*TRAIN, "--gpus", gpus), NumNodes=nodes, NumTasks=nodes)

    def test_a_script_from_elsewhere_loses_what_the_site_refuses(self):
        job = self.run_job(*TRAIN, lines=["#SBATCH --gres=gpu:2", "#SBATCH --mem=64G"])
        self.assert_job(job, Partition="gpu-a100", NumNodes="1", TresPerNode=None)

    def test_a_job_with_no_time_is_refused(self):
        self.assertIn("--hours", self.refused("--gpu", "a100", self.script()))


class Slices(Dialect, SiteTest):
    site = "narval"

    def test_a_careless_request_gets_a_slice_or_is_refused(self):
        self.assertEqual(self.finish(self.sbatch("--gpus-per-node=1", "--wrap=true"))["NodeList"], "mig-1")
        self.assertIn("only one MIG slice", self.rejection("--gpus-per-node=a100_1g.5gb:2"))

    def test_a_test_gets_the_smallest_slice_that_holds_it(self):
        for size, card in (("5G", "a100_1g.5gb"), ("6G", "a100_2g.10gb"), ("20G", "a100_3g.20gb"), ("21G", "a100")):
            with self.subTest(size):
                self.assert_job(self.run_job(*TEST, "--gpu-mem", size), TresPerNode=f"gres/gpu:{card}:1")

    def test_a_slice_comes_with_its_own_bundle(self):
        self.assert_job(self.run_job(*TEST, "--gpu-mem", "8G"), Cores="3", MinMemoryNode="31G")

    def test_several_cards_are_never_slices(self):
        self.assert_waits_for(self.nodes("a100"), *TEST, "--gpu-mem", "4G", "--gpus", "2")
        self.assertIn("whole ones", self.refused("--gpu", "a100_1g.5gb", "--gpus", "2", self.script()))

    def test_training_and_whole_gpu_get_a_whole_card(self):
        for options in (TRAIN, (*TEST, "--whole-gpu")):
            with self.subTest(options):
                self.assertEqual(self.card(self.run_job(*options, "--gpu-mem", "4G")), "a100")

    def test_the_scheduler_picks_the_partition(self):
        job = self.run_job(*TRAIN, "--gpus", "8", "--hours", "30")
        self.assert_job(job, Partition="gpu-72h", NumNodes="2", TresPerNode="gres/gpu:a100:4")


class Shards(Dialect, SiteTest):
    site = "watcloud"

    def test_a_test_gets_one_shard_for_each_mib(self):
        for size, shards in (("4G", 4096), ("1500M", 1500), ("24G", 24576)):
            with self.subTest(size):
                self.assert_job(self.run_job(*TEST, "--gpu-mem", size), TresPerNode=f"gres/shard:{shards}")

    def test_training_that_states_its_size_shares_a_card_too(self):
        self.assert_job(self.run_job(*TRAIN, "--gpu-mem", "10G"), TresPerNode="gres/shard:10240")
        self.assert_job(self.run_job(*TRAIN, "--gpu-mem", "10G", "--whole-gpu"), TresPerNode="gres/gpu:rtx_3090:1")

    def test_shards_never_land_on_a_smaller_card(self):
        self.assert_waits_for(self.nodes("rtx_3090"), *TEST, "--gpu-mem", "10G")

    def test_shards_are_not_added_up_across_cards(self):
        self.assertIn("24 GB", self.refused(*TEST, "--gpu-mem", "25G", self.script()))

    def test_several_cards_are_whole(self):
        job = self.run_job(*TEST, "--gpu-mem", "4G", "--gpus", "2")
        self.assert_job(job, TresPerNode="gres/gpu:rtx_3090:2")

    def test_scratch_disk_stays_in_the_request(self):
        job = self.run_job(*TEST, "--gpu-mem", "4G", lines=["#SBATCH --gres=tmpdisk:20480"])
        self.assert_job(job, TresPerNode="gres/shard:4096,gres/tmpdisk:20480")

    def test_time_chooses_the_partition(self):
        self.assert_job(self.run_job(*TRAIN, "--hours", "24"), Partition="compute")
        self.assert_job(self.run_job(*TRAIN, "--hours", "25"), Partition="compute_dense")


class QosByTime(Dialect, SiteTest):
    site = "alpine"

    def test_the_cluster_refuses_a_wrong_qos(self):
        job = ("-p", "aa100", "-N1", "-n1", "--gres=gpu:a100-40gb:1")
        self.assertIn("not offered", self.rejection(*job, "--qos=gpu-testing"))
        self.assertIn("QOSMaxWall", self.rejection(*job, "--qos=gpu-normal", "--time=25:00:00"))

    def test_time_chooses_the_qos(self):
        for hours, qos in (("24", "gpu-normal"), ("25", "gpu-long"), ("168", "gpu-long")):
            with self.subTest(hours):
                self.assert_job(self.run_job(*TRAIN, "--hours", hours), QOS=qos, Partition="aa100", NumCPUs="21")
        self.assertIn("168 h", self.refused(*TRAIN, "--hours", "169", self.script()))

    def test_a_command_runs_once(self):
        self.assertEqual(self.gsub("run", *TEST, "--", "printenv", "SLURM_CPUS_PER_TASK").stdout, "10\n")

    def test_a_longer_time_replaces_the_scripts_qos(self):
        job = self.run_job(*TRAIN, "--hours", "48", lines=["#SBATCH --qos=gpu-normal", "#SBATCH --time=60"])
        self.assert_job(job, QOS="gpu-long")

    def test_a_test_gets_the_testing_slice_while_it_fits(self):
        self.assert_job(self.run_job(*TEST), QOS="gpu-testing", TresPerNode="gres/gpu:a100_3g.20gb:1")
        for options in (["--gpu-mem", "25G"], ["--gpus", "2"]):
            with self.subTest(options):
                job = self.run_job(*TEST, *options)
                self.assert_job(job, QOS="gpu-normal")
                self.assertEqual(self.card(job), "a100-40gb")

    def test_a_longer_test_gets_the_cheapest_slice_outside_that_qos(self):
        job = self.run_job(*TEST, "--hours", "2")
        self.assert_job(job, QOS="gpu-normal", TresPerNode="gres/gpu:rtx_pro_6000_1g.24gb:1")

    def test_partition_and_type_go_together(self):
        for size, partition, card in (("48G", "al40", "l40"), ("80G", "aa100", "a100_80gb"), ("97G", "ah200", "h200")):
            with self.subTest(size):
                job = self.run_job(*TRAIN, "--gpu-mem", size)
                self.assert_job(job, Partition=partition, TresPerNode=f"gres/gpu:{card}:1")

    def test_the_long_qos_moves_a_job_to_a_card_that_it_allows(self):
        job = self.run_job(*TRAIN, "--gpu-mem", "80G", "--gpus", "2", "--hours", "48")
        self.assert_job(job, QOS="gpu-long", TresPerNode="gres/gpu:rtx_pro_6000:2")


class SizeAsFeature(Dialect, SiteTest):
    site = "sherlock"

    def test_a_floor_takes_any_larger_size_and_no_smaller(self):
        large = self.nodes("GPU_MEM:48GB", "GPU_MEM:80GB")
        self.assert_waits_for(large, *TRAIN, "--gpu-mem", "33G")
        self.fill(*self.nodes("GPU_MEM:48GB"))
        self.assertEqual(self.card(self.run_job(*TRAIN, "--gpu-mem", "33G")), "GPU_MEM:80GB")

    def test_the_users_own_feature_stays(self):
        job = self.run_job(*TRAIN, "--gpu-mem", "20G", "--constraint", "GPU_SKU:H100_SXM5")
        self.assertEqual(self.card(job), "GPU_MEM:80GB")

    def test_the_partition_implies_the_slice(self):
        self.assert_job(self.run_job(*TEST, "--gpu-mem", "6G"), Partition="dev")
        for options in (["--gpu-mem", "7G"], ["--gpus", "2"], ["--cpus-per-task", "5"]):
            with self.subTest(options):
                self.assert_job(self.run_job(*TEST, *options), Partition="gpu")


class PartitionPerModel(Dialect, SiteTest):
    site = "delta"

    def test_the_cheapest_card_is_waited_for(self):
        self.assert_waits_for(self.nodes("a40"), *TRAIN, "--gpu-mem", "30G")

    def test_a_dearer_card_when_it_is_named_or_needed(self):
        self.assert_job(self.run_job("--gpu", "a100"), Partition="gpuA100x4")
        self.assert_job(self.run_job(*TRAIN, "--gpu-mem", "49G"), Partition="gpuH200x8")

    def test_a_preemptible_partition_only_when_it_is_named(self):
        named = (*TRAIN, "--partition", "gpuA40x4-preempt")
        self.assert_job(self.run_job(*named), Partition="gpuA40x4-preempt")
        self.assertIn("--no-preempt", self.refused(*named, "--no-preempt", self.script()))

    def test_interactive_work_has_its_own_partition_for_an_hour(self):
        for hours, partition in (("1", "gpuA40x4-interactive"), ("2", "gpuA40x4")):
            with self.subTest(hours):
                done = self.gsub("run", *TEST, "--hours", hours, "--", "printenv", "SLURM_JOB_PARTITION")
                self.assertEqual(done.stdout, partition + "\n")


class FloorAndNoPartition(SiteTest):
    """Like Triton: the server offers a job the ordinary GPU partitions, and the AMD one must be named."""

    definition = {
        "profile": "triton\n",
        "slurm.conf": """GresTypes=gpu,min-vram
NodeName=DEFAULT CPUs=32 RealMemory=400000
NodeName=cpu
NodeName=v100-16 Weight=1 Gres=gpu:v100:8,min-vram:no_consume:16G
NodeName=v100-32 Weight=2 Gres=gpu:v100:4,min-vram:no_consume:32G
NodeName=a100 Weight=3 Gres=gpu:a100:4,min-vram:no_consume:80G
NodeName=amd Gres=gpu:mi210:2
PartitionName=batch Nodes=cpu Default=YES
PartitionName=cards Nodes=v100-16,v100-32,a100
PartitionName=gpu-amd Nodes=amd
""",
        "job_submit.lua": """function slurm_job_submit(job)
    if job.tres_per_job then job.partition = job.partition or "cards" end
    return slurm.SUCCESS
end
function slurm_job_modify() return slurm.SUCCESS end
"""}

    def test_a_floor_reaches_every_card_that_holds_it(self):
        self.assert_job(self.run_job(*TRAIN, "--gpu-mem", "30G"), NodeList="v100-32")
        self.fill("v100-32")
        self.assert_job(self.run_job(*TRAIN, "--gpu-mem", "30G"), NodeList="a100")

    def test_one_type_of_two_sizes(self):
        self.assert_job(self.run_job("--gpu", "v100", "--gpu-mem", "20G"), NodeList="v100-32")

    def test_naming_a_card_brings_its_partition(self):
        self.assert_job(self.run_job("--gpu", "mi210"), Partition="gpu-amd")


class AssumedTypes(SiteTest):
    """Like Savio, whose profile has to assume the types: two are spelled otherwise here."""

    definition = {
        "profile": "savio\n",
        "slurm.conf": """NodeName=DEFAULT CPUs=16 RealMemory=200000
NodeName=a40 Weight=1 Gres=gpu:A40:2
NodeName=v100 Weight=2 Gres=gpu:Tesla_V100:2
NodeName=gtx Weight=3 Gres=gpu:GTX2080TI:4
PartitionName=savio3_gpu Nodes=ALL Default=YES DefMemPerCPU=2000
"""}

    def test_the_live_name_replaces_the_assumed_one(self):
        self.assert_job(self.run_job("--gpu", "v100", "-c", "4"), NodeList="v100")

    def test_a_card_that_is_not_found_is_never_replaced_by_another(self):
        self.assertIn("2080", self.refused("--gpu", "gtx2080", "-c", "2", self.script()))

    def test_a_live_type_that_the_profile_lacks_can_be_named(self):
        self.assert_job(self.run_job("--gpu", "GTX2080TI", "-c", "2"), NodeList="gtx")
