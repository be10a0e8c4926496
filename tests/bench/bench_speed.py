"""gsub against sbatch, call by call. Two commands take turns, and their medians are compared."""

import os
import re
import subprocess
import sys

from bench import Bench
from harness import GSUB

INTENT = ["--hold", "--workload", "train", "--gpu-mem", "30G", "--hours", "4"]
RENDER = ("from submitit.slurm import slurm; slurm._make_sbatch_string(command='python train.py', folder='logs', "
          "time=240, partition='gpu', gres='gpu:1', cpus_per_task=8, mem='82G')")
LOOP = 'n=$1; shift; i=0; while [ $i -lt $n ]; do sbatch "$@" $i.sh || exit; i=$((i + 1)); done'
SCRIPTS = 1000


def requests(bench, kind=""):
    """How many requests of a kind the controller has served, but for sdiag's own."""
    counts = re.findall(r"^\s+(REQUEST_\w+) +\( *\d+\) count:(\d+)", bench.output("sdiag"), re.M)
    return sum(int(count) for name, count in counts if kind in name and name != "REQUEST_STATS_INFO")


def requests_of(bench, command, kind=""):
    before = requests(bench, kind)
    bench.time(command)
    return requests(bench, kind) - before


def one_submission(bench, final):
    ours, theirs = [GSUB, *INTENT, "0.sh"], ["sbatch", *final, "0.sh"]
    bench.compare("one submission with intent", ours, theirs, runs=600)
    bench.compare("one plain submission", [GSUB, *final, "0.sh"], theirs, runs=600)
    print(f"requests for one submission: {requests_of(bench, ours)}")
    used, usual = bench.peak_kib(ours), bench.peak_kib(theirs)
    print(f"peak memory: {used} KiB against {usual} KiB = {used / usual:.2f}")


def offline(bench):
    python = os.environ.get("SUBMITIT_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import submitit"], capture_output=True, check=False).returncode:
        print("--dry-run against submitit: not measured; set SUBMITIT_PYTHON to a Python that has it")
    else:
        bench.compare("--dry-run against submitit", [GSUB, "--site", "stanage", "--dry-run", *INTENT, "0.sh"],
                      [python, "-c", RENDER], runs=40)
    for words in ("gsub --", "gsub --gpu ", "gsub -A ", "gsub --site ", "gsub why "):
        bench.compare(f"completing '{words}' against sbatch -V", [GSUB, "__complete", words], ["sbatch", "-V"], runs=300)


def in_bulk(bench, final):
    loop = ["sh", "-c", LOOP, "-", str(SCRIPTS), *final]
    scripts = [f"{index}.sh" for index in range(SCRIPTS)]
    (bench.folder / "items").write_text("".join(f"--seed {index}\n" for index in range(SCRIPTS)))
    bench.compare(f"gsub many, {SCRIPTS} scripts", [GSUB, "many", *INTENT, *scripts], loop, runs=5, between=bench.empty)
    bench.compare(f"--each, {SCRIPTS} items", [GSUB, *INTENT, "--each", "items", "0.sh"], loop, runs=3,
                  between=bench.empty)


def waiting(bench):
    job = ["--wait", "--partition=researchlong", "--wrap=sleep 3"]
    bench.compare("--wait for a job of 3 s", [GSUB, *job], ["sbatch", *job], runs=3)
    job[-1] = "--wrap=sleep 150"
    polls = [requests_of(bench, [program, *job], "JOB_INFO") for program in (GSUB, "sbatch")]
    print(f"polls for a job of 150 s: {polls[0]} against {polls[1]}")


def main():
    # Crimson is detected, so each call looks at every profile.
    with Bench("crimson", GSUB_SITE=None) as bench:
        for index in range(SCRIPTS):
            (bench.folder / f"{index}.sh").write_text(f"#!/bin/bash\n#SBATCH --job-name=run{index}\npython train.py\n")
        final = [word for word in bench.options(*INTENT, "0.sh") if not word.startswith("--job-name")]
        one_submission(bench, final)
        offline(bench)
        in_bulk(bench, final)
        waiting(bench)
