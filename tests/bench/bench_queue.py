"""Mean wait in the queue: a site page's one-model recipe against gsub, for a burst of real jobs."""

import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness import DEFINITIONS, GSUB, Sandbox

SECONDS = 8
WAVES = 3
JOB = f'#!/bin/sh\ndate +%s.%N >"$1"\nsleep {SECONDS}\n'
CRIMSON = ["sbatch", "--partition=researchlong", "--cpus-per-task=4", "--mem=8G", "--gres=gpu:1", "--time=5"]
SAGEHEN = ["sbatch", "--partition=gpu", "--cpus-per-task=8", "--mem=32G", "--time=5"]


def intent(size, *more):
    return [GSUB, "--workload", "train", "--gpu-mem", size, "--time=5", *more]


def cards(sandbox, *names):
    """How many cards the nodes have whose type or features hold one of these names."""
    listing = subprocess.check_output(["sinfo", "-hN", "-o", "%N %G %f"], env=sandbox.env, text=True)
    nodes = {tuple(line.split()) for line in listing.splitlines()}
    return sum(int(gres.split(":")[-1]) for _, gres, features in nodes
               if set(names) & {*gres.split(":"), *features.split(",")})


def mean_wait(sandbox, commands):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "job.sh").write_text(JOB)
        submitted = []
        for index, command in enumerate(commands):
            submitted.append(time.time())
            subprocess.run([*command, "job.sh", str(index)], cwd=folder, env=sandbox.env, check=True, capture_output=True)
        deadline = time.monotonic() + 60 + 2 * SECONDS * len(commands)
        while subprocess.check_output(["squeue", "-h"], env=sandbox.env):
            assert time.monotonic() < deadline, "the queue never emptied"
            time.sleep(0.5)
        return statistics.mean(float((folder / str(index)).read_text()) - start for index, start in enumerate(submitted))


def compare(sandbox, title, recipes, *ways):
    baseline = mean_wait(sandbox, recipes)
    for label, commands in ways:
        wait = mean_wait(sandbox, commands)
        print(f"{title}, {len(recipes)} jobs, {label}: {wait:.1f} s against {baseline:.1f} s = {wait / baseline:.2f}",
              flush=True)


def start(site):
    sandbox = Sandbox(Path(os.environ.get("GSUB_TEST_SANDBOXES", DEFINITIONS), site))
    sandbox.env["GSUB_SITE"] = site
    return sandbox


def crimson(sandbox):
    count = WAVES * cards(sandbox, "a40", "l40s", "h100", "h100nvl")
    compare(sandbox, "crimson, 30 GB", [[*CRIMSON, "--constraint=a40"]] * count, ("gsub", [intent("30G")] * count))

    models = {"10G": "v100", "30G": "a40", "60G": "h100"}
    sizes = [list(models)[index % len(models)] for index in range(count)]
    random.Random(1).shuffle(sizes)
    compare(sandbox, "crimson, 10, 30 and 60 GB", [[*CRIMSON, f"--constraint={models[size]}"] for size in sizes],
            ("gsub", [intent(size) for size in sizes]))


def sagehen(sandbox):
    count = WAVES * cards(sandbox, "l40s", "a100")
    compare(sandbox, "sagehen (typed GRES), 30 GB", [[*SAGEHEN, "--gres=gpu:a100:1"]] * count,
            ("gsub", [intent("30G")] * count), ("gsub --soonest", [intent("30G", "--soonest")] * count))


def main():
    for measure in (crimson, sagehen):
        sandbox = start(measure.__name__)
        try:
            measure(sandbox)
        finally:
            sandbox.close()
