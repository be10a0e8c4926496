"""The time that gsub takes to answer a Tab, against `sbatch -V`, which does nothing but start."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time

from harness import GSUB, Sandbox

ROUNDS = 200
JOBS = 25
LINES = ("gsub ", "gsub --", "gsub --gpu ", "gsub -A ", "gsub --site ", "gsub again ")


def seconds(argv: list[str], env: dict[str, str]) -> float:
    start = time.perf_counter()
    child = os.posix_spawn(argv[0], argv, env, file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)])
    if os.waitpid(child, 0)[1]:
        raise RuntimeError(f"{argv} failed")
    return time.perf_counter() - start


def measure(env: dict[str, str]) -> None:
    for _ in range(JOBS):
        subprocess.run([GSUB, "--quiet", "--hold", "--wrap=true"], env=env, check=True)
    commands = [[shutil.which("sbatch", path=env["PATH"]), "-V"], *([str(GSUB), "__complete", line] for line in LINES)]
    rounds = [[seconds(argv, env) for argv in commands] for _ in range(ROUNDS)]
    baseline, *medians = map(statistics.median, zip(*rounds))
    print(f"Completion against sbatch -V ({baseline * 1000:.2f} ms), medians of {ROUNDS}:")
    for line, median in zip(LINES, medians):
        print(f"  {line + '<Tab>':20} {median / baseline:.2f}")


def main() -> None:
    sandbox = Sandbox("stanage")
    try:
        with tempfile.TemporaryDirectory() as home:
            measure({**sandbox.env, "HOME": home, "XDG_CACHE_HOME": home, "XDG_STATE_HOME": home})
    finally:
        sandbox.close()
