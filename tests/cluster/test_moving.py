"""Moving a script between sites with --from."""

from harness import ClusterTest
from plans import PlanTest

STANAGE = ["#SBATCH --partition=gpu-h100 --qos=gpu", "#SBATCH -A shef1", "#SBATCH --gres=gpu:2", "#SBATCH -t 6:00:00"]


class Meaning(PlanTest):
    def test_the_card_becomes_its_memory_and_the_names_go(self):
        self.assert_plan("gres=gpu:a100:2 partition=gpu qos= account= time=6:00:00", "sagehen", "--from", "stanage",
                         lines=STANAGE)
        diff = self.dry_run("sagehen", "--from", "stanage", lines=STANAGE).stdout
        for line in ("--qos=gpu +job.sh:2", "--partition=gpu-h100 +job.sh:2", "--account=shef1 +job.sh:3"):
            self.assertRegex(diff, f"- #SBATCH {line}, belongs to stanage")

    def test_each_dialect_is_read_back(self):
        for source, line, expected in (
                ("sagehen", "-p gpu --gres=gpu:l40s:1", "gpus=1 gres=gpumem:48g partition="),
                ("sagehen", "-p gpu --gres=gpu:3,nvme:9", "gpus=3 gres=gpumem:48g,nvme:9"),
                ("crimson", "-p researchshort --gres=gpu:1 -C h100|h100nvl", "gres=gpumem:80g constraint="),
                ("grit", "-p grit_nodes --gres=shard:4", "gpus=1 gres="),
                ("sagehen", "-p amd -n 4", "gpus= gres= partition= ntasks=4")):
            with self.subTest(line):
                self.assert_plan(expected, "euler", "--from", source, lines=[f"#SBATCH {line}"])
        self.assert_plan("gres=gpu:l40s:1 mem-per-cpu=3G", "sagehen", "--from", "euler",
                         lines=["#SBATCH --gpus=1 --gres=gpumem:20g --mem-per-cpu=3G"])

    def test_safety_from_preemption_travels(self):
        self.profile("other", "[site]\nextends = crimson\n[queue research]\nsafe-feature = steady\n")
        self.assert_plan("constraint=steady&(a40|l40s|h100|h100nvl)", "other", "--from", "crimson",
                         lines=["#SBATCH --gres=gpu:1 -C nopreempt&a40"])

    def test_other_intent_wins(self):
        self.assert_plan("gres=gpu:l40s:1 account=mine", "sagehen", "--from", "stanage", "--gpu-mem", "20G",
                         "--gpus", "1", "-A", "mine", lines=STANAGE)

    def test_a_card_that_the_old_profile_lacks_is_not_guessed(self):
        lines = ["#SBATCH --gres=gpu:k80:1"]
        self.assertIn("--gpu-mem", self.refusal("stanage", "--from", "sagehen", lines=lines))
        self.assert_plan("gres=gpu:1", "stanage", "--from", "sagehen", "--gpu-mem", "12G", lines=lines)

    def test_one_node_stays_one_and_several_are_laid_out_anew(self):
        self.assertIn("on one node", self.refusal("stanage", "--from", "euler", lines=["#SBATCH --gpus-per-node=8"]))
        lines = ["#SBATCH -N 1", "#SBATCH --gpus=8"]
        self.assertIn("on one node", self.refusal("stanage", "--from", "euler", lines=lines))
        self.profile("stanage", "[site]\nmax-gpus-per-user =\n")
        lines = ["#SBATCH -N 2 --gpus-per-node=8 --ntasks-per-node=8 -c 6", "GPUS_PER_NODE=8", "srun t --nnodes $N"]
        self.assert_plan("nodes=4 gres=gpu:4 ntasks-per-node=4 cpus-per-task=6", "stanage", "--from", "euler", lines=lines)
        warnings = [note for note in self.document("stanage", "--from", "euler", lines=lines)["notes"]
                    if note["rule"] == "hard-coded-count"]
        self.assertEqual([(note["line"], "GPUS_PER_NODE=8" in note["message"]) for note in warnings], [(3, True)])

    def test_an_unchanged_count_draws_no_warning(self):
        lines = ["#SBATCH --gres=gpu:2", "torchrun --nproc-per-node 2 t.py"]
        self.assertEqual(self.document("stanage", "--workload", "train", lines=lines)["notes"], [])
        self.assertIn("nproc-per-node 2", self.dry_run("stanage", "--workload", "train", "--gpus", "4", lines=lines).stderr)

    def test_a_script_from_elsewhere_is_refused_offline_too(self):
        self.assertIn("--from stanage", self.refusal("sagehen", lines=STANAGE))
        self.dry_run("sagehen", "--force", lines=STANAGE)
        self.assertIn("--from stanage", self.refusal("crimson", lines=STANAGE))
        self.dry_run("euler", lines=["#SBATCH -p gpu --gpus=1"])


class OnSagehen(ClusterTest):
    site = "sagehen"

    def test_a_script_from_stanage(self):
        script = self.script(*STANAGE, "echo $SLURM_GPUS_ON_NODE")
        self.assertIn("--from stanage", self.refused(script))
        job = self.submit("--from", "stanage", script)
        self.assertEqual((self.card(job), self.log(job), self.job(job)["Account"]), ("a100", "2\n", "(null)"))

        printed = self.gsub("--from", "stanage", "--print", "script", script).stdout
        self.assertTrue(printed.endswith("\necho $SLURM_GPUS_ON_NODE\n"))
        self.write("moved.sh", printed)
        self.assertEqual(self.card(self.sbatch("moved.sh")), "a100")


class OnStanage(ClusterTest):
    site = "stanage"

    def test_a_site_that_rewrites_jobs_lets_slurm_judge_and_still_hints(self):
        script = self.script("#SBATCH -p researchlong --gres=gpu:1 -C nopreempt")
        self.assertIn("--from crimson", self.refused(script))
