"""The shipped profiles, the template, and the recipes in the manual."""

import json
import re

from harness import ROOT
from plans import PlanTest

SITES = {path.stem: path.read_text() for path in sorted((ROOT / "etc" / "sites").glob("*.ini"))}
FAMILIES = {name for name, text in SITES.items() if re.search(r"(?m)^family = yes", text)}


class Profiles(PlanTest):
    def assert_examples_pass(self, profile, text):
        count = len(re.findall(r"(?m)^\[example ", text))
        self.assertGreater(count, 0)
        self.assertIn(f"no faults; {count} examples passed", self.gsub("profile", "check", profile).stdout)

    def test_each_site_passes_its_examples(self):
        for name in SITES.keys() - FAMILIES:
            with self.subTest(name):
                self.assert_examples_pass(name, SITES[name])

    def test_the_template_passes_its_examples(self):
        text = (ROOT / "etc" / "template.ini").read_text()
        self.assert_examples_pass(self.write("heron.ini", text), text)

    def test_families_are_sound_and_unlisted(self):
        for name in FAMILIES:
            self.assertIn("no faults", self.gsub("profile", "check", name).stdout)
        listed = {site["name"] for site in json.loads(self.gsub("sites", "--json").stdout)}
        self.assertEqual(listed, SITES.keys() - FAMILIES)

    def test_each_names_its_source_and_date(self):
        for name in SITES:
            with self.subTest(name):
                shown = self.gsub("profile", "show", name).stdout
                self.assertRegex(shown, r"(?m)^source = \S")
                self.assertRegex(shown, r"(?m)^checked = \d{4}-\d\d-\d\d")

    def test_none_that_sets_an_account_is_detected(self):
        with_account = [text for text in SITES.values() if re.search(r"(?m)^(set|default) = account", text)]
        self.assertTrue(with_account)
        for text in with_account:
            self.assertNotRegex(text, r"(?m)^match-")

    def test_one_command_on_every_site(self):
        common = ("--workload", "train", "--gpu-mem", "30G", "--hours", "4", "-A", "proj1")
        plans = {
            "alpine": "partition=aa100 qos=gpu-normal gres=gpu:a100-40gb:1 nodes=1",
            "bouchet": "partition=gpu gpus=1 constraint=gpu:rtx_5000_ada|gpu:a40|gpu:l40s",
            "crimson": "partition=researchlong gres=gpu:1 constraint=a40|l40s|h100|h100nvl",
            "delta": "partition=gpuA40x4 gpus-per-node=1",
            "euler": "partition= gpus=1 gres=gpumem:30g",
            "fir": "partition= gpus-per-node=h100:1 mem=280G",
            "frontier": "partition=extended nodes=1 gres=",
            "grit": "partition=grit_nodes gres=gpu:l40s:1",
            "lonestar6": "partition=gpu-a100 nodes=1 ntasks=1 gres= mem=",
            "lumi": "partition=small-g gpus-per-node=1 mem-per-gpu=60G",
            "mahti": "partition=gpusmall gres=gpu:a100:1 mem=",
            "mila": "partition=unkillable gres=gpu:1 constraint=32gb|40gb|48gb|80gb",
            "narval": "partition= gpus-per-node=a100:1 mem=124G",
            "nibi": "partition= gpus-per-node=h100:1 mem=250G",
            "roihu": "partition=gpumedium gres=gpu:gh200:1 mem=",
            "rorqual": "partition= gpus-per-node=h100:1 mem=124G",
            "sagehen": "partition=gpu gres=gpu:a100:1",
            "savio": "partition=savio3_gpu gres=gpu:A40:1",
            "sherlock": "partition=gpu gpus=1 constraint=GPU_MEM:32GB|GPU_MEM:48GB|GPU_MEM:80GB",
            "stanage": "partition=gpu qos=gpu gres=gpu:1",
            "trillium": "partition= gpus-per-node=1 nodes=1 mem=",
            "triton": "partition= gpus=1 gres=min-vram:30g",
            "wice": "clusters=wice partition=gpu_a100 gpus-per-node=1",
        }
        reasons = {"euler-fuge": "only when it is named", "watcloud": "24 GB"}
        self.assertEqual(plans.keys() | reasons.keys(), SITES.keys() - FAMILIES)
        for name, expected in plans.items():
            with self.subTest(name):
                self.assert_plan(f"{expected} time=04:00:00 account=proj1", name, *common)
        for name, reason in reasons.items():
            with self.subTest(name):
                self.assertIn(reason, self.refusal(name, *common))

    def test_no_site_gives_parts_to_a_job_with_several_cards(self):
        for name in SITES.keys() - FAMILIES:
            with self.subTest(name):
                done = self.dry_run(name, "--json", "--workload", "test", "--gpus", "4", "-A", "proj1")
                self.assertNotRegex(json.dumps(json.loads(done.stdout)["options"]), r"shard|\dg\.\d+gb|\"dev\"")


class Manual(PlanTest):
    def test_each_recipe_is_a_sound_change_to_the_first_example(self):
        page = (ROOT / "man" / "gsub-profile.5").read_text().replace("\\-", "-")
        first, *recipes = (block for part in (page.split(".SS Layers")[0], page.split(".SH RECIPES")[1])
                           for block in re.findall(r"(?s)\.EX\n(.*?)\.EE", part))
        self.assertTrue(recipes)
        self.env["GSUB_PATH"] = str(self.write("site/heron.ini", first).parent)
        for recipe in recipes:
            with self.subTest(recipe):
                name = "lab" if "extends" in recipe else "heron"
                path = self.profile(name, recipe)
                self.addCleanup(path.unlink, missing_ok=True)
                done = self.dry_run(name, "--workload", "train", "-A", "p", "--ntasks", "1")
                self.assertIn(f"{name}: 1 x ", done.stdout + done.stderr)
                path.unlink()
