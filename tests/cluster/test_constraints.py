"""For random expressions, the nodes that real Slurm accepts are the ones meant."""

import itertools
import json
import random

from harness import ClusterTest

TAGS = "abc"
CARDS = {"small": "16G", "medium": "48G", "large": "80G"}
NODES = {f"{card}-{''.join(tags)}x": [card, *tags]
         for card in CARDS for size in range(4) for tags in itertools.combinations(TAGS, size)}
PROFILE = "".join(f"[gpu {card}]\nmemory = {size}\nfeature = {card}\n" for card, size in CARDS.items()) + """
[queue all]
set = partition=all
preemptible = yes
safe-feature = c
use = always
"""


def chain(rng, make, longest):
    return make() + "".join(rng.choice("&||,") + make() for _ in range(rng.randrange(longest)))


def expression(rng, brackets):
    def feature():
        return rng.choice([*TAGS, *TAGS, *CARDS])

    text = chain(rng, lambda: f"({chain(rng, feature, 3)})" if rng.random() < 0.4 else feature(), 4)
    if brackets and rng.random() < 0.25:
        group = f"[{'|'.join(rng.sample(TAGS, 2))}]"
        return rng.choice([f"{text}&{group}", f"{group}&{feature()}"])
    return text


class Constraints(ClusterTest):
    definition = "GresTypes=gpu\n" + "".join(
        f"NodeName={name} CPUs=2 RealMemory=1000 Gres=gpu:1 Features={','.join(features)}\n"
        for name, features in NODES.items()) + "PartitionName=all Nodes=ALL Default=YES\n"

    def accepted(self, constraint):
        """Slurm's own answer, node by node."""
        loop = 'c=$1; shift; for n; do sbatch --test-only -C "$c" -w "$n" --wrap=true 2>/dev/null && echo "$n"; done; :'
        return set(self.slurm("sh", "-c", loop, "-", constraint, *NODES).split())

    def plan(self, *options):
        self.profile("inline", PROFILE)
        done = self.gsub("--dry-run", "--json", *options, status=None)
        return json.loads(done.stdout).get("options")

    def test_the_join_accepts_the_nodes_that_both_sides_do(self):
        rng = random.Random(2027)
        planned = 0
        for _ in range(40):
            written, safe = expression(rng, brackets=True), rng.random() < 0.5
            with self.subTest(written=written, safe=safe):
                meant = {name for name in self.accepted(written)
                         if "small" not in NODES[name] and (not safe or "c" in NODES[name])}
                options = self.plan("--gpu-mem", "30G", "-C", written, *["--no-preempt"] * safe)
                self.assertEqual(self.accepted(options["constraint"]) if options else set(), meant)
                if options and "prefer" in options:
                    self.assertTrue(set() < self.accepted(options["prefer"]) <= meant)
                planned += bool(options)
        self.assertGreater(planned, 25)

    def test_a_preference_is_the_requirement_and_the_wish(self):
        rng = random.Random(7)
        kept = 0
        for _ in range(25):
            hard, soft = expression(rng, brackets=False), expression(rng, brackets=True)
            with self.subTest(hard=hard, soft=soft):
                meant = {name for name in self.accepted(hard) & self.accepted(soft) if "small" not in NODES[name]}
                options = self.plan("--gpu-mem", "30G", "-C", hard, "--prefer", soft) or {}
                self.assertEqual(self.accepted(options["prefer"]) if "prefer" in options else set(), meant)
                kept += bool(meant)
        self.assertGreater(kept, 12)

    def test_what_cannot_be_joined_is_refused(self):
        self.profile("inline", PROFILE)
        for written, cause in (("[a*1&b*1]", "count of nodes"), ("a&((b|c))", "inside parentheses"),
                               ("a & b", "space"), ("a&", "missing"), ("(a|b", "never closed")):
            self.assertIn(cause, self.refused("--gpu-mem", "30G", "-C", written, self.script()))
