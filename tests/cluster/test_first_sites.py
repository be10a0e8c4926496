"""What each of the five first sites must give: every job is submitted, runs, and is read back."""

from harness import ClusterTest

TRAIN = ("--workload", "train")
TEST = ("--workload", "test")


class SiteTest(ClusterTest):
    def run_job(self, *options, lines=()):
        """Submit a script, wait for it to succeed, and return its id."""
        job = self.submit(*options, self.script(*lines, "echo ran on $SLURMD_NODENAME"))
        self.assertIn("ran on", self.log(job))
        return job

    def assert_job(self, job, **expected):
        fields = self.finish(job)
        fields["Cores"] = fields["CPUs/Task"]
        self.assertEqual({name: fields.get(name) for name in expected}, expected)

    def said(self, kind):
        return [line for line in self.submitted.stderr.splitlines() if line.startswith(f"gsub: {kind}:")]

    def assert_waits_for(self, busy, *options):
        """With the permitted nodes busy the job takes no other, and starts on one when they are free."""
        blockers = self.fill(*busy)
        job = self.submit(*options, self.script())
        self.stays_pending(job)
        # A later job that starts shows that the scheduler has passed over this one.
        self.finish(self.submit("--hours", "0.1", self.script(name="later.sh")))
        self.assertEqual(self.job(job)["JobState"], "PENDING")
        self.cancel(*blockers)
        self.assertIn(self.finish(job)["NodeList"], busy)


class Sagehen(SiteTest):
    site = "sagehen"

    def test_a_test_gets_an_l40s_for_half_an_hour(self):
        job = self.run_job(*TEST, "--gpu-mem", "30G")
        self.assert_job(job, Partition="gpu", TresPerNode="gres/gpu:l40s:1", TimeLimit="00:30:00")
        self.assertEqual(self.card(job), "l40s")
        self.assertEqual(self.said("advice"), [])

    def test_training_gets_an_a100(self):
        job = self.run_job(*TRAIN, "--gpu-mem", "30G", "--hours", "4")
        self.assert_job(job, Partition="gpu", TresPerNode="gres/gpu:a100:1", TimeLimit="04:00:00")
        self.assertEqual(self.card(job), "a100")

    def test_the_largest_card_only_above_80g(self):
        self.assertEqual(self.card(self.run_job(*TRAIN, "--gpu-mem", "80G")), "a100")
        self.assertEqual(self.card(self.run_job(*TRAIN, "--gpu-mem", "81G")), "rtxpro6000")

    def test_limits_are_named(self):
        self.assertIn("96 GB", self.refused(*TRAIN, "--gpu-mem", "97G", self.script()))
        self.assertIn("720 h", self.refused(*TRAIN, "--hours", "721", self.script()))
        self.assert_job(self.run_job(*TRAIN, "--hours", "720"), TimeLimit="30-00:00:00")

    def test_a_large_test_draws_one_line_of_advice(self):
        for options in (["--hours", "48"], ["--gpus", "2"], ["--hours", "48", "--gpus", "2"]):
            with self.subTest(options):
                self.assertEqual(self.card(self.run_job(*TEST, *options)), "l40s")
                self.assertEqual(len(self.said("advice")), 1)

    def test_a_test_on_the_command_line_beats_the_script(self):
        job = self.run_job(*TEST, lines=["#SBATCH --gres=gpu:a100:2", "#SBATCH --time=48:00:00"])
        self.assert_job(job, TresPerNode="gres/gpu:l40s:2", TimeLimit="00:30:00")

    def test_a_busy_card_is_waited_for(self):
        self.assert_waits_for(self.nodes("a100"), *TRAIN, "--gpu-mem", "30G")

    def test_a_preference_gives_way_when_the_card_is_busy(self):
        self.assertEqual(self.card(self.run_job(*TRAIN, "--prefer-gpu", "l40s")), "l40s")
        self.fill(*self.nodes("l40s"))
        self.assertEqual(self.card(self.run_job(*TRAIN, "--prefer-gpu", "l40s")), "a100")

    def test_soonest_takes_a_free_card_but_not_one_kept_for_need(self):
        self.fill(*self.nodes("l40s"))
        self.assertEqual(self.card(self.run_job(*TEST, "--soonest")), "a100")
        self.fill(*self.nodes("a100"))
        self.stays_pending(self.submit(*TEST, "--soonest", self.script()))

    def test_named_and_excluded_nodes_steer_the_card(self):
        l40s = ",".join(self.nodes("l40s"))
        self.assertEqual(self.card(self.run_job(*TRAIN, "--nodelist", l40s)), "l40s")
        self.assertEqual(self.card(self.run_job(*TEST, "--exclude", l40s)), "a100")

    def test_hours_alone_ask_for_no_gpu(self):
        self.assert_job(self.run_job("--hours", "0.5"), Partition="amd", TimeLimit="00:30:00", TresPerNode=None)

    def test_no_gpus_leaves_the_gpu_partition(self):
        job = self.run_job(*TEST, "--gpus", "0", lines=["#SBATCH -p gpu --gres=gpu:a100:1 --mem-per-gpu=8G"])
        self.assert_job(job, Partition="amd", TresPerNode=None)

    def test_a_command_arrives_as_typed(self):
        words = ["a b", "$HOME", "`id`", "it's", '"', "", "x\n#SBATCH --mem=1", "é;*", "-n", "a\r\nb"]
        job = self.submit(*TEST, "--", "printf", "<%s>", *words)
        self.assertEqual(self.log(job), "".join(f"<{word}>" for word in words))
        self.assert_job(job, JobName="printf")

    def test_intent_in_the_script_and_its_arguments(self):
        script = self.script("#GSUB --workload train --gpu-mem 30G", "#GSUB --hours 2", 'echo "$1|$2"')
        before = (self.work / script).read_bytes()
        job = self.submit(script, "--lr", "3e-4")
        self.assertEqual(self.log(job), "--lr|3e-4\n")
        self.assert_job(job, TresPerNode="gres/gpu:a100:1", TimeLimit="02:00:00")
        self.assertEqual((self.work / script).read_bytes(), before)


class Grit(SiteTest):
    site = "grit"

    def test_a_test_gets_shards(self):
        job = self.run_job(*TEST)
        self.assert_job(job, Partition="grit_nodes", TresPerNode="gres/shard:4", Cores="4", MinMemoryNode="16G")
        self.assertRegex(self.said("note")[0], "shards do not fence GPU memory")

    def test_training_gets_a_whole_card(self):
        self.assert_job(self.run_job(*TRAIN), TresPerNode="gres/gpu:1", Cores="8", MinMemoryNode="32G")

    def test_any_size_gets_a_whole_card(self):
        for options in (["--gpu-mem", "1G"], ["--gpu-mem", "24G"], ["--whole-gpu"]):
            with self.subTest(options):
                self.assert_job(self.run_job(*TEST, *options), TresPerNode="gres/gpu:1")

    def test_several_cards_are_whole(self):
        self.assertRegex(self.finish(self.run_job(*TEST, "--gpus", "2"))["TresPerNode"], r"^gres/gpu:(\w+:)?2$")

    def test_above_24g_never_lands_on_the_a30(self):
        self.assertEqual(self.card(self.run_job(*TRAIN, "--gpu-mem", "25G")), "l40s")
        self.assert_waits_for(self.nodes("l40s"), *TRAIN, "--gpu-mem", "25G")


class GritWithNoTypes(SiteTest):
    definition = """GresTypes=gpu
NodeName=small CPUs=16 RealMemory=99000 Gres=gpu:1 Features=A30 Weight=1
NodeName=large CPUs=16 RealMemory=99000 Gres=gpu:1 Features=L40S Weight=2
PartitionName=grit_nodes Nodes=ALL
"""

    def test_the_card_is_found_by_its_feature(self):
        self.assert_job(self.run_job("--site", "grit", "--gpu-mem", "30G"), NodeList="large", Features="L40S")


class GritWithNoNames(SiteTest):
    definition = GritWithNoTypes.definition.replace("Features=A30", "").replace("Features=L40S", "")

    def test_a_size_that_cannot_be_promised_is_refused(self):
        self.assertIn("no type or feature", self.refused("--site", "grit", "--gpu-mem", "30G", self.script()))
        self.assert_job(self.run_job("--site", "grit", "--gpu-mem", "20G"), TresPerNode="gres/gpu:1")


class Euler(SiteTest):
    site = "euler"
    SHARE = ("--account", "es_fuge")
    LAB = ("--site", "euler-fuge")

    def test_training_asks_for_a_memory_floor(self):
        job = self.run_job(*TRAIN, "--gpu-mem", "30G", *self.SHARE, lines=["#SBATCH -p gpu.120h"])
        self.assert_job(job, TresPerJob="gres/gpu:1", TresPerNode="gres/gpumem:30g", Partition="gpu.4h")
        self.assertIn(self.card(job), ("a100", "a100_80gb"))

    def test_the_floor_holds_when_the_cards_are_busy(self):
        self.assert_waits_for(self.nodes("a100", "a100_80gb"), *TRAIN, "--gpu-mem", "30G", *self.SHARE)

    def test_mem_becomes_the_same_total(self):
        lines = ["#SBATCH --mem=48G", "#SBATCH -c 8"]
        self.assert_job(self.run_job(*TRAIN, *self.SHARE, lines=lines), MinMemoryCPU="6G", Cores="8")
        self.assert_job(self.run_job(lines=lines), MinMemoryCPU="6G", Cores="8")
        self.assertIn("--mem-per-cpu", self.refused(self.script("#SBATCH --mem=8G -n 4")))

    def test_the_public_account_is_refused(self):
        self.assertIn("public has no GPUs", self.refused(*TRAIN, "-A", "public", self.script()))
        self.assertIn("public has no GPUs", self.refused(*TRAIN, self.script()))
        self.assertIn("public has no GPUs", self.refused(*self.LAB, *TRAIN, self.script("#SBATCH -A public")))

    def test_a_card_that_the_cluster_lacks_is_never_the_way_out(self):
        self.assertIn("2 nodes", self.refused(*TRAIN, "--gpus", "2", "-N", "2", *self.SHARE, self.script()))

    def test_the_lab_starts_on_a_4090(self):
        for options, card in ((["--gpu-mem", "24G"], "rtx_4090"), (["--gpu", "rtx_3090"], "rtx_3090")):
            job = self.run_job(*self.LAB, *TRAIN, *options)
            self.assert_job(job, Account="es_fuge", TresPerJob=f"gres/gpu:{card}:1", Cores="16", MinMemoryCPU="3G",
                            TresPerNode=None)
            self.assertEqual(self.card(job), card)
            self.assertEqual(self.said("advice"), [])

    def test_the_lab_must_name_its_largest_card(self):
        message = self.refused(*self.LAB, *TRAIN, "--gpu-mem", "25G", self.script())
        self.assertRegex(message, "--gpu pro_6000 needs code built for CUDA 13")
        self.assertEqual(self.card(self.run_job(*self.LAB, *TRAIN, "--gpu-mem", "25G", "--gpu", "pro_6000")), "pro_6000")

    def test_the_lab_advises_measuring_before_scaling(self):
        job = self.run_job(*self.LAB, *TRAIN, "--gpus", "2")
        self.assert_job(job, TresPerJob="gres/gpu:rtx_4090:2", NumNodes="1")
        self.assertRegex(self.said("advice")[0], "measure scaling")


class Stanage(SiteTest):
    site = "stanage"

    def test_training_gets_an_a100_with_its_cores_and_ram(self):
        job = self.run_job(*TRAIN, "--gpu-mem", "30G", "--hours", "4")
        self.assert_job(job, Partition="gpu", QOS="gpu", TresPerNode="gres/gpu:1", MinMemoryNode="82G", Cores="8",
                        TimeLimit="04:00:00")
        self.assertEqual(self.card(job), "a100")
        self.assert_job(self.run_job(*TRAIN, "--gpus", "2"), TresPerNode="gres/gpu:2", MinMemoryNode="164G", Cores="16")

    def test_cores_are_divided_among_tasks(self):
        job = self.run_job(*TRAIN, lines=["#SBATCH --nodes=1 --ntasks=4 --gres=gpu:4"])
        self.assert_job(job, NumTasks="4", Cores="8", MinMemoryNode="328G")

    def test_h100s_only_when_needed_or_named(self):
        for options, card in ((["--gpu-mem", "81G"], "h100nvl"), (["--gpu", "h100"], "h100"),
                              (["--gpu", "H100 NVL"], "h100nvl"), (["-c", "60"], "h100nvl"),
                              (["-p", "gpu-h100"], "h100")):
            with self.subTest(options):
                self.assertEqual(self.card(self.run_job(*TRAIN, *options)), card)
                self.assertRegex(self.said("note")[0], "rebuilding")

    def test_busy_a100s_are_waited_for(self):
        self.assert_waits_for(self.nodes("a100"), *TRAIN, "--soonest")

    def test_much_host_ram_stays_and_draws_advice(self):
        self.assertEqual(self.card(self.run_job(*TRAIN, "--mem", "121G")), "a100")
        self.assertRegex(self.said("advice")[0], "--gpu h100")
        self.assertEqual(self.said("warning"), [])
        self.run_job(*TRAIN, "--mem", "120G")
        self.assertEqual(self.said("advice"), [])

    def test_ram_that_strands_cards_draws_the_numbers(self):
        self.run_job(*TRAIN, "--mem", "150G")
        self.assertRegex(self.said("warning")[0], "strand 1 .* 3 jobs of 150G leave 53G of its 503G.* 82G")

    def test_three_or_four_cards_never_get_two_card_nodes(self):
        for count in "34":
            self.assertIn("only 2 cards", self.refused(*TRAIN, "--gpu", "h100", "--gpus", count, self.script()))
            job = self.run_job(*TRAIN, "--gpu", "h100,h100nvl", "--gpus", count)
            self.assert_job(job, NumNodes="1", Partition="gpu-h100-nvl")

    def test_more_cards_than_a_node_holds(self):
        job = self.run_job(*TRAIN, "--gpus", "8")
        self.assert_job(job, NumNodes="2", TresPerNode="gres/gpu:4", MinMemoryNode="328G", Cores="32")

    def test_gpus_per_node_becomes_gres(self):
        self.assert_job(self.run_job(*TRAIN, lines=["#SBATCH --gpus-per-node=2"]), TresPerNode="gres/gpu:2")
        job = self.run_job(lines=["#SBATCH -p gpu -q gpu --gpus-per-node=2"])
        self.assert_job(job, TresPerNode="gres/gpu:2", Cores="1")

    def test_gpus_per_task_keeps_its_binding_or_is_refused(self):
        lines = ["#SBATCH -p gpu -q gpu -n 2 --gpus-per-task=1", "srun bash -c 'echo card $CUDA_VISIBLE_DEVICES'"]
        self.assertIn("--gpus 2", self.refused(self.script(*lines)))
        output = self.log(self.run_job(*TRAIN, lines=lines))
        self.assertEqual(sorted(line for line in output.splitlines() if line.startswith("card")), ["card 0", "card 1"])

    def test_limits_are_named(self):
        self.assertIn("12 cards", self.refused(*TRAIN, "--gpus", "13", self.script()))
        self.assertIn("12 cards", self.refused(*TRAIN, "--gpus", "16", self.script()))
        self.assertIn("96 h", self.refused(*TRAIN, "--hours", "96.1", self.script()))


class Crimson(SiteTest):
    site = "crimson"

    def test_every_card_that_fits(self):
        job = self.run_job("--gpu-mem", "40G")
        self.assert_job(job, Partition="researchlong", TresPerNode="gres/gpu:1", Requeue="1", Account="(null)",
                        QOS="(null)")
        self.assertIn("--constraint=a40|l40s|h100|h100nvl ", self.submitted.stderr)
        self.assertIn(self.card(job), ("a40", "l40s"))
        self.assertRegex(self.said("note")[0], "checkpoints")

    def test_larger_cards_take_the_job_when_the_small_are_busy(self):
        self.fill(*self.nodes("a40", "l40s"))
        self.assertIn(self.card(self.run_job("--gpu-mem", "40G")), ("h100", "h100nvl"))

    def test_the_v100_never_does(self):
        self.assert_waits_for(self.nodes("a40", "l40s", "h100", "h100nvl"), "--gpu-mem", "40G")

    def test_the_users_partition_and_account_stay(self):
        job = self.run_job(*TRAIN, "--gpu-mem", "40G", lines=["#SBATCH -p researchshort -A piresearch --no-requeue"])
        self.assert_job(job, Partition="researchshort", Account="piresearch", Requeue="0")

    def test_either_card_but_never_preemptible(self):
        self.assert_waits_for(self.nodes("v100", "l40s", feature="nopreempt"), "--gpu", "v100,l40s", "--no-preempt")

    def test_a_preference_but_never_preemptible(self):
        options = ("--prefer-gpu", "a40", "--no-preempt")
        self.assertEqual(self.ran_on(self.run_job(*options))[0]["Features"], ["a40", "nopreempt"])
        self.assert_waits_for(self.nodes(feature="nopreempt"), *options)

    def test_a_written_preference_repeats_the_requirement(self):
        job = self.run_job("--no-preempt", lines=["#SBATCH --gres=gpu:1 --prefer=a40"])
        self.assertEqual(self.ran_on(job)[0]["Features"], ["a40", "nopreempt"])

    def test_a_preference_that_no_node_meets_does_not_spoil_the_job(self):
        job = self.run_job("--prefer-gpu", "h100", "--no-preempt")
        self.assertIn("nopreempt", self.ran_on(job)[0]["Features"])
        self.assertRegex(self.said("warning")[0], "passed over")

    def test_a_preference_is_sent_only_if_its_nodes_can_hold_the_job(self):
        self.run_job(*TRAIN, lines=["#SBATCH --ntasks=4 -c 24 --gres=gpu:1"])
        self.run_job("--prefer-gpu", "v100", "--exclude", ",".join(self.nodes("v100")))
        self.run_job("--gpu-mem", "40G", "-N", "2", "--gpus", "2", "--prefer", "nopreempt")

    def test_listed_nodes_of_two_models_are_refused(self):
        two = f"{self.nodes('a40')[0]},{self.nodes('l40s')[0]}"
        self.assertIn(two, self.refused(*TRAIN, "--gpus", "2", "--nodelist", two, self.script()))

    def test_several_nodes_get_one_model(self):
        job = self.run_job(*TRAIN, "--gpu-mem", "40G", "--gpus", "4", "--nodes", "2")
        self.assertEqual(len(self.ran_on(job)), 2)
        self.assertIn(self.card(job), ("a40", "l40s"))
