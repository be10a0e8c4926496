"""What the tests of submission, hand-over and srun share."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

from harness import BUILD, DEADLINE, GSUB, ROOT, ClusterTest

CLUSTER = """
GresTypes=gpu
DefMemPerCPU=100
NodeName=n[1-2] CPUs=16 RealMemory=64000 Gres=gpu:a100:2
PartitionName=main Nodes=n[1-2] Default=YES
"""

PROFILE = """
[site]
name = lab
cpus-per-gpu = 3
ram-per-gpu = 1G
[gpu a100]
memory = 80G
per-node = 2
[queue main]
gpus = a100
set = partition=main
"""

FILTER = """
function slurm_cli_setup_defaults(options, early) return slurm.SUCCESS end
function slurm_cli_post_submit(offset, job, step) return slurm.SUCCESS end
function slurm_cli_pre_submit(options, offset)
    if options["comment"] ~= "approved" then
        slurm.log_error("this site wants approval")
        return slurm.ERROR
    end
    return slurm.SUCCESS
end
"""

ROUTES = ("--backend=auto", "--backend=sbatch")


class DeliveryTest(ClusterTest):
    definition = CLUSTER

    def start(self, *argv, env=None, **options):
        """Start a program with its output in pipes. It is killed, if need be, when the test ends."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        # A test run in the background would pass on an ignored SIGINT.
        process = subprocess.Popen(list(map(str, argv)), env=self.environment(env), cwd=self.work, text=True,
                                   preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def end(self, process):
        """Wait for a started program, and return its status and standard error."""
        errors = process.communicate(timeout=DEADLINE)[1]
        return process.returncode, errors

    def use_profile(self, *site_lines):
        self.profile("lab", PROFILE.replace("[site]\n", "\n".join(["[site]", *site_lines, ""])))
        self.env["GSUB_SITE"] = "lab"

    def first_on_path(self, name, body=None):
        """Put a shell script of that name first on PATH; with no body, a link to gsub."""
        folder = self.temporary / f"bin{self.env['PATH'].count(':')}"
        folder.mkdir()
        if body is None:
            (folder / name).symlink_to(GSUB)
        else:
            self.write(folder / name, f"#!/bin/sh\n{body}\n").chmod(0o755)
        self.env["PATH"] = f"{folder}:{self.env['PATH']}"
        return folder / name

    def real(self, name):
        return shutil.which(name, path=self.sandbox.env["PATH"])

    def client_conf(self, *lines):
        """Give this host a slurm.conf of its own, with these lines added, and return its folder."""
        text = Path(self.sandbox.env["SLURM_CONF"]).read_text()
        keys = tuple(line.partition("=")[0] + "=" for line in lines)
        kept = [line for line in text.splitlines() if not line.startswith(keys)]
        self.env["SLURM_CONF"] = self.write(self.temporary / "client/slurm.conf", "\n".join([*kept, *lines, ""]))
        return self.env["SLURM_CONF"].parent

    def copy_of_gsub(self):
        """Another build folder with the same gsub and module; returns gsub's path."""
        folder = self.temporary / "copy/build"
        folder.mkdir(parents=True)
        (folder.parent / "etc").symlink_to(ROOT / "etc")
        for name in ("gsub", "slurm.so"):
            shutil.copy(BUILD / name, folder)
        return folder / "gsub"

    def sender(self, *arguments, program=GSUB, **options):
        """Submit a job, and tell who sent it: only sbatch needs to be run for that."""
        trace = self.temporary / "loader"
        for old in self.temporary.glob("loader.*"):
            old.unlink()
        self.job_id(self.command(program, *arguments, env={"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": trace}, **options))
        real = os.path.realpath(self.real("sbatch"))
        ran = [line.split()[-1] for log in self.temporary.glob("loader.*") for line in log.read_text().splitlines()
               if "transferring control:" in line]
        return "sbatch" if real in map(os.path.realpath, ran) else "gsub"

    def variables(self, text):
        return dict(line.split("=", 1) for line in text.splitlines() if "=" in line)
