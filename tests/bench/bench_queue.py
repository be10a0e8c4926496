"""Mean wait in the queue: a site page's one-model recipe against gsub, for a burst of real jobs."""

import random
import statistics
import time

from bench import Bench
from harness import GSUB

SECONDS = 8
WAVES = 3
JOB = f'#!/bin/sh\ndate +%s.%N >"$1"\nsleep {SECONDS}\n'
CRIMSON = ["sbatch", "--partition=researchlong", "--cpus-per-task=4", "--mem=8G", "--gres=gpu:1", "--time=5"]
SAGEHEN = ["sbatch", "--partition=gpu", "--cpus-per-task=8", "--mem=32G", "--time=5"]


def intent(size, *more):
    return [GSUB, "--workload", "train", "--gpu-mem", size, "--time=5", *more]


def cards(bench, *names):
    """How many cards the nodes have whose type or features hold one of these names."""
    listing = bench.output("sinfo", "-hN", "-o", "%N %G %f")
    nodes = {tuple(line.split()) for line in listing.splitlines()}
    return sum(int(gres.split(":")[-1]) for _, gres, features in nodes
               if set(names) & {*gres.split(":"), *features.split(",")})


def mean_wait(bench, commands):
    (bench.folder / "job.sh").write_text(JOB)
    submitted = []
    for index, command in enumerate(commands):
        submitted.append(time.time())
        bench.time([*command, "job.sh", str(index)])
    deadline = time.monotonic() + 60 + 2 * SECONDS * len(commands)
    while bench.output("squeue", "-h"):
        assert time.monotonic() < deadline, "the queue never emptied"
        time.sleep(0.5)
    started = [float((bench.folder / str(index)).read_text()) for index in range(len(commands))]
    assert all(start > submission for start, submission in zip(started, submitted)), "a job never ran"
    return statistics.mean(started) - statistics.mean(submitted)


def compare(bench, title, recipes, *ways):
    baseline = mean_wait(bench, recipes)
    for label, commands in ways:
        wait = mean_wait(bench, commands)
        print(f"{title}, {len(recipes)} jobs, {label}: {wait:.1f} s against {baseline:.1f} s = {wait / baseline:.2f}",
              flush=True)


def crimson(bench):
    count = WAVES * cards(bench, "a40", "l40s", "h100", "h100nvl")
    compare(bench, "crimson, 30 GB", [[*CRIMSON, "--constraint=a40"]] * count, ("gsub", [intent("30G")] * count))

    models = {"10G": "v100", "30G": "a40", "60G": "h100"}
    sizes = [list(models)[index % len(models)] for index in range(count)]
    random.Random(1).shuffle(sizes)
    compare(bench, "crimson, 10, 30 and 60 GB", [[*CRIMSON, f"--constraint={models[size]}"] for size in sizes],
            ("gsub", [intent(size) for size in sizes]))


def sagehen(bench):
    count = WAVES * cards(bench, "l40s", "a100")
    compare(bench, "sagehen (typed GRES), 30 GB", [[*SAGEHEN, "--gres=gpu:a100:1"]] * count,
            ("gsub", [intent("30G")] * count), ("gsub --soonest", [intent("30G", "--soonest")] * count))


def main():
    for measure in (crimson, sagehen):
        with Bench(measure.__name__, GSUB_SITE=measure.__name__) as bench:
            measure(bench)
