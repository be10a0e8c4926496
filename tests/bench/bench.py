"""A sandbox with a working folder, and a stopwatch."""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness import DEFINITIONS, GSUB, Sandbox


class Bench:
    def __init__(self, definition, **changes):
        self.sandbox = Sandbox(Path(os.environ.get("GSUB_TEST_SANDBOXES", DEFINITIONS), definition))
        self.folder = Path(tempfile.mkdtemp(prefix="gsub-bench."))
        env = {**self.sandbox.env, "HOME": str(self.folder), **changes}
        self.env = {name: value for name, value in env.items() if value is not None}
        self.earlier_folder = Path.cwd()
        os.chdir(self.folder)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.chdir(self.earlier_folder)
        self.sandbox.close()
        shutil.rmtree(self.folder)

    def output(self, *command):
        return subprocess.check_output(command, env=self.env, text=True, stdin=subprocess.DEVNULL,
                                       stderr=subprocess.DEVNULL)

    def options(self, *arguments):
        """The options that gsub would send."""
        options = json.loads(self.output(GSUB, "--dry-run", "--json", *arguments))["options"]
        return [f"--{name}" if value is True else f"--{name}={value}" for name, value in options.items()]

    def time(self, command, status=0):
        """Seconds from the start of the process to its end."""
        program = shutil.which(command[0], path=self.env["PATH"])
        assert program, f"{command[0]} is not installed"
        silence = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_RDWR, 0) for descriptor in range(3)]
        start = time.perf_counter()
        _, ended = os.waitpid(os.posix_spawn(program, command, self.env, file_actions=silence), 0)
        took = time.perf_counter() - start
        assert os.waitstatus_to_exitcode(ended) == status, f"{command[:12]} ended with {ended}"
        return took

    def peak_kib(self, command):
        """GNU time is small, so unlike Python it adds nothing to its child's peak."""
        self.time(["time", "--format=%M", "--output=peak", *command])
        return int((self.folder / "peak").read_text())

    def compare(self, title, ours, theirs, runs, between=lambda: None):
        times = ([], [])
        for run in range(runs):
            for side in (run % 2, 1 - run % 2):
                times[side].append(self.time((ours, theirs)[side]))
                between()
        first, second = (statistics.median(side) * 1000 for side in times)
        print(f"{title}: {first:.2f} ms against {second:.2f} ms = {first / second:.3f}", flush=True)

    def empty(self):
        """Cancel every job, and let the controller finish saving them."""
        self.output("scancel", f"--user={os.getuid()}")
        time.sleep(3)
