"""Each verb on an input and on ten times that input. The ratio of the times should be at most 10."""

import os
import shutil
import statistics
import tempfile
from pathlib import Path

from bench import Bench
from harness import GSUB, ROOT

SUBMIT = ["--hold", "--workload", "train", "--gpu-mem", "30G", "--hours", "4", "job.sh"]
CARDS = ("t4", "l40s", "a100_80gb", "h100", "h200")
RUNS = 15


def cluster(nodes):
    """Five partitions of one card each, in racks of 50 that differ by a feature."""
    racks = range(nodes // 50)
    lines = [f"NodeName=r{rack}n[01-50] CPUs=64 RealMemory=512000 Gres=gpu:{CARDS[rack % 5]}:4 Features=rack{rack} # no slurmd"
             for rack in racks]
    lines += [f"PartitionName={card} Nodes={','.join(f'r{rack}n[01-50]' for rack in racks[index::5])} MaxTime=2-0"
              for index, card in enumerate(CARDS)]
    return "\n".join(["GresTypes=gpu", "DefMemPerCPU=100", "NodeName=cpu CPUs=8 RealMemory=8000",
                      "PartitionName=cpu Nodes=cpu Default=YES", *lines, ""])


def start(nodes=250):
    with tempfile.TemporaryDirectory() as parent:
        folder = Path(parent, "large")
        folder.mkdir()
        (folder / "slurm.conf").write_text(cluster(nodes))
        bench = Bench(folder)
    (bench.folder / "job.sh").write_text("#!/bin/sh\necho done\n")
    return bench


def measure(bench, commands):
    """Milliseconds and KiB for each command. One whose name ends in "cold" finds no cache."""
    figures = {}
    for name, words in commands.items():
        command = words if name == "sbatch" else [GSUB, *words]
        times = []
        for _ in range(RUNS + 1):
            if name.endswith("cold"):
                shutil.rmtree(Path(bench.env["XDG_CACHE_HOME"], "gsub"), ignore_errors=True)
            times.append(bench.time(command))
        figures[name] = (statistics.median(times[1:]) * 1000, bench.peak_kib(command))
    return figures


def report(title, small, large):
    print(title)
    for name, (time, memory) in small.items():
        longer, more = large[name]
        print(f"  {name:18} {time:8.1f} ms -> {longer:8.1f} ms = {longer / time:4.1f}, memory {more / memory:4.1f}", flush=True)


def in_two_sizes(title, sizes, grow, commands):
    with start() as bench:
        figures = []
        for size in sizes:
            grow(bench, size)
            figures.append(measure(bench, commands))
    report(title, *figures)


def nodes():
    commands = {"submit, cold": SUBMIT, "submit": SUBMIT, "--soonest": ["--soonest", *SUBMIT], "gpus": ["gpus"],
                "check": ["check", *SUBMIT], "profile init": ["profile", "init"], "why": ["why"], "jobs": ["jobs"],
                "completion": ["__complete", "gsub --gpu "]}
    figures = []
    for count in (1000, 10_000):
        with start(count) as bench:
            figures.append(measure(bench, commands))
    report("1,000 and 10,000 nodes", *figures)


def grow_queue(bench, size):
    while (missing := size - len(bench.output("squeue", "--noheader", "--format=%A").split())) > 0:
        bench.time([GSUB, "many", "--hold", *["job.sh"] * min(missing, 5000)])
        shutil.rmtree(Path(bench.env["XDG_STATE_HOME"], "gsub"))


def grow_history(bench, size):
    bench.time([GSUB, *SUBMIT])
    newest = max(Path(bench.env["XDG_STATE_HOME"]).glob("gsub/history/*/*/*"))
    for index in range(size):
        day = newest.parents[1] / f"{int(newest.parent.name) - 1 - index // 1000:06}"
        day.mkdir(mode=0o700, exist_ok=True)
        if not (copy := day / f"{int(day.name) * 86_400_000_000 + index:017}-{index + 1000}").exists():
            shutil.copy(newest, copy)


def grow_profiles(bench, size):
    folder = bench.folder / ".config/gsub"
    folder.mkdir(parents=True, exist_ok=True)
    for index in range(size):
        shutil.copy(ROOT / "etc/sites/stanage.ini", folder / f"site{index}.ini")


def grow_script(bench, size):
    line = "python train.py --seed 1 --output results/run-1 # one of many\n"
    (bench.folder / "job.sh").write_text("#!/bin/sh\n#SBATCH -J large\n" + line * (size // len(line) - 1))


def grow_log(bench, size):
    """A sparse file, with text at its end."""
    bench.time([GSUB, "--wait", "--output=job.log", "--wrap=exit 3"], status=3)
    os.truncate("job.log", size)
    with open("job.log", "a", encoding="ascii") as log:
        log.write("epoch 1: loss 0.5\n" * 100_000)


def grow_sweep(bench, size):
    (bench.folder / "items").write_text("".join(f"--seed {index}\n" for index in range(size)))


def main():
    nodes()
    in_two_sizes("5,000 and 50,000 jobs in the queue", (5000, 50_000), grow_queue,
                 {"submit": SUBMIT, "sbatch": ["sbatch", "--hold", "--partition=l40s", "--gres=gpu:1", "job.sh"],
                  "--soonest": ["--soonest", *SUBMIT], "gpus": ["gpus"], "jobs": ["jobs"], "why": ["why"]})
    in_two_sizes("10,000 and 100,000 records in the history", (10_000, 100_000), grow_history,
                 {"why": ["why"], "jobs": ["jobs"], "again": ["again", "--dry-run"],
                  "completion": ["__complete", "gsub why "], "submit": SUBMIT})
    in_two_sizes("50 and 500 profiles", (50, 500), grow_profiles,
                 {"submit": SUBMIT, "sites": ["sites"], "check --site all": ["check", "--site", "all", "--hours", "0.2", "-A", "p"],
                  "completion": ["__complete", "gsub --site "]})
    in_two_sizes("A script of 0.4 and 4 MiB", (410 << 10, 4090 << 10), grow_script,
                 {"submit": SUBMIT, "check": ["check", *SUBMIT], "--print": ["--print", "script", *SUBMIT],
                  "again": ["again"]})
    in_two_sizes("A log of 1 and 10 GB", (10**9, 10**10), grow_log, {"why": ["why"]})
    in_two_sizes("A sweep of 10,000 and 100,000 items", (10_000, 100_000), grow_sweep,
                 {"--each": ["--each", "items", "--pack", "200", *SUBMIT], "items": ["items"]})
