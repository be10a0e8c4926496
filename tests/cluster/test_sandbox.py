"""gsub-sandbox itself: where it listens, what it leaves behind, and what it says about bad input."""

import os
import pty
import pwd
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from harness import BUILD, DEADLINE, DEFINITIONS, SANDBOX, ClusterTest, OfflineTest, Sandbox

NODE = "NodeName=n1 CPUs=4 RealMemory=4000\nPartitionName=all Nodes=ALL Default=YES DefMemPerCPU=100\n"
# One job that ignores signals and has no environment, and one process that has left its job's family.
STUBBORN_JOB = """#!/bin/bash
trap '' TERM INT HUP
(setsid sleep 600 & echo $! >escaped)
echo $$ $PPID >job
exec env -i sleep 600
"""


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def mentioning(text):
    """The live processes with this text in their command line or environment."""
    found = set()
    for path in (*Path("/proc").glob("[0-9]*/cmdline"), *Path("/proc").glob("[0-9]*/environ")):
        try:
            if os.fsencode(text) in path.read_bytes():
                found.add(int(path.parent.name))
        except OSError:
            pass
    return set(filter(alive, found))


class SandboxTest(OfflineTest):
    def setUp(self):
        super().setUp()
        folder = tempfile.TemporaryDirectory(dir="/tmp")
        self.addCleanup(folder.cleanup)
        self.parent = Path(folder.name)
        self.env["TMPDIR"] = str(self.parent)

    def define(self, conf=NODE):
        return self.write("tiny/slurm.conf", conf).parent

    def launch(self, *arguments, **options):
        """Start a sandbox as a terminal would: in its own session, with no signal ignored."""
        process = subprocess.Popen(
            [SANDBOX, *arguments], env=self.env, cwd=self.work, start_new_session=True,
            preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for number in (signal.SIGINT, signal.SIGHUP)],
            **options)
        self.addCleanup(process.wait, DEADLINE)
        self.addCleanup(process.terminate)
        return process

    def pids_in(self, name):
        path = self.work / name
        return [int(word) for word in self.until(lambda: path.exists() and path.read_text().split(), name)]

    def leftovers(self, pids=()):
        return [*self.parent.iterdir(), *mentioning(self.parent), *filter(alive, pids)]


class CleanUp(SandboxTest):
    def launch_busy(self):
        """Returns the sandbox's process, and the ids of its command, daemons, slurmstepd and job."""
        self.write("job.sh", STUBBORN_JOB)
        process = self.launch(self.define(), "bash", "-c", """
            sbatch --quiet job.sh
            echo $$ $(cat "$GSUB_SANDBOX_DIR"/{,spool/}*.pid) >daemons
            read -r""", stdin=subprocess.PIPE)
        self.addCleanup(process.stdin.close)
        pids = self.pids_in("daemons") + self.pids_in("job") + self.pids_in("escaped")
        self.assertEqual([alive(pid) for pid in pids], [True] * 7)
        return process, pids

    def test_at_the_end_of_the_command(self):
        process, pids = self.launch_busy()
        process.stdin.close()
        process.wait(DEADLINE)
        self.assertEqual(self.leftovers(pids), [])

    def check_signal(self, send, number):
        process, pids = self.launch_busy()
        send(process.pid, number)
        self.assertEqual(process.wait(DEADLINE), -number)
        self.assertEqual(self.leftovers(pids), [])

    def test_on_ctrl_c(self):
        self.check_signal(os.killpg, signal.SIGINT)

    def test_on_sigterm(self):
        self.check_signal(os.kill, signal.SIGTERM)

    def test_on_sighup(self):
        self.check_signal(os.kill, signal.SIGHUP)

    def test_even_on_sigkill(self):
        process, pids = self.launch_busy()
        os.killpg(process.pid, signal.SIGKILL)
        self.until(lambda: not self.leftovers(pids), lambda: f"the end of {self.leftovers(pids)}")

    def test_at_each_stage_of_starting(self):
        stages = (("log", os.killpg, signal.SIGINT), ("database", os.kill, signal.SIGTERM),
                  ("slurmdbd.conf", os.killpg, signal.SIGHUP))
        for stage, send, number in stages:
            process = self.launch("stanage", "sleep", "600")
            self.until(lambda stage=stage: list(self.parent.glob(f"*/{stage}")), stage)
            send(process.pid, number)
            self.assertIn(process.wait(DEADLINE), (-number, 128 + number), stage)
            self.assertEqual(self.leftovers(), [], stage)

    def test_another_sandbox_is_left_running(self):
        other = Sandbox("sagehen")
        self.addCleanup(other.close)
        self.command(SANDBOX, "sagehen", "srun", "true")
        self.assertEqual(self.command("srun", "printenv", "SLURM_JOB_ID", env=other.env).stdout, "1\n")


class Listening(ClusterTest):
    site = "stanage"

    def test_only_on_loopback(self):
        lines = self.command("srun", "ss", "--listening", "--tcp", "--udp", "--numeric", "--processes").stdout
        folder = self.sandbox.folder
        ours = {int(path.read_text()) for path in folder.glob("**/*.pid")} | mentioning(folder)
        sockets = {(name, line.split()[4].rpartition(":")[0]) for line in lines.splitlines()
                   for name, pid in re.findall(r'\("([^"]+)",pid=(\d+)', line)
                   if int(pid) in ours or (name == "srun" and not alive(pid))}
        self.assertEqual(sockets, {(name, "127.0.0.1") for name in ("slurmctld", "slurmd", "slurmdbd", "srun")})

    def test_other_users_cannot_reach_the_key_or_the_database(self):
        self.assertEqual(self.sandbox.folder.stat().st_mode & 0o777, 0o700)

    def test_the_controller_is_named_by_its_pid_file(self):
        self.assertEqual(Path(f"/proc/{self.sandbox.controller_pid}/comm").read_text(), "slurmctld\n")


class Command(SandboxTest):
    def test_status_input_and_arguments_pass_through(self):
        done = self.command(SANDBOX, self.define(), "sh", "-c", 'cat; echo "$1"; exit 42', "-", "a  $b",
                            stdin="in\n", status=42)
        self.assertEqual((done.stdout, done.stderr), ("in\na  $b\n", ""))

    def test_a_missing_command_is_status_127(self):
        self.assertIn("no-such-command", self.command(SANDBOX, self.define(), "no-such-command", status=127).stderr)

    def test_the_command_can_be_interrupted(self):
        process = self.launch(self.define(), "sh", "-c", "kill -INT $$; exit 0")
        self.assertEqual(process.wait(DEADLINE), 128 + signal.SIGINT)

    def variables(self, site, env):
        lines = self.command(SANDBOX, site, "env", "-0", env=env).stdout.rstrip("\0").split("\0")
        return dict(line.split("=", 1) for line in lines)

    def test_the_outside_is_forgotten(self):
        outside = ("SLURM_JOB_ID", "SLURM_CLUSTERS", "SLURM_JWT", "SLURMD_NODENAME", "SBATCH_ACCOUNT", "SRUN_DEBUG",
                   "SALLOC_QOS", "SQUEUE_FORMAT", "GSUB_SITE")
        inside = self.variables("mixed", dict.fromkeys(outside, "1"))
        self.assertEqual(set(inside) & set(outside), set())
        for name in ("SLURM_CONF", "XDG_CACHE_HOME", "XDG_STATE_HOME", "PATH"):
            self.assertTrue(inside[name].startswith(inside["GSUB_SANDBOX_DIR"] + "/"), name)

    def test_the_definition_names_its_profile(self):
        self.assertEqual(self.variables("grit", {"GSUB_SITE": "euler"})["GSUB_SITE"], "grit")

    def test_gsub_is_that_of_the_build_folder(self):
        done = self.command(SANDBOX, self.define(), "sh", "-c", 'readlink "${PATH%%:*}/gsub"')
        self.assertEqual(done.stdout, f"{BUILD.resolve()}/gsub\n")

    def test_installed_and_without_root(self):
        prefix = self.parent / "a prefix"
        shutil.copytree(DEFINITIONS, prefix / "share/gsub/sandbox")
        self.write(prefix / "bin/gsub", "#!/bin/sh\necho installed\n")
        shutil.copy(SANDBOX, prefix / "bin")
        (self.parent / "link").symlink_to(prefix / "bin/gsub-sandbox")
        self.command("chmod", "-R", "a+rwx", self.parent)
        uid, become = os.getuid(), []
        if uid == 0:
            account = pwd.getpwnam("daemon")
            uid = account.pw_uid
            become = ["setpriv", f"--reuid={uid}", f"--regid={account.pw_gid}", "--clear-groups"]
        done = self.command(*become, self.parent / "link", "stanage", "srun", "-p", "gpu", "--qos=gpu", "--gres=gpu:1",
                            "sh", "-c", "gsub; id -u", cwd=self.parent)
        self.assertEqual(done.stdout, f"installed\n{uid}\n")
        self.assertEqual([*self.parent.glob("gsub-sandbox.*"), *mentioning(self.parent)], [])

    def test_a_host_whose_name_has_another_address(self):
        outside = {"LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_HOSTNAME": "laptop",
                   "NSS_WRAPPER_HOSTS": self.write("hosts", "127.0.1.1 laptop\n127.0.0.1 localhost\n")}
        self.assertRegex(self.command("getent", "ahostsv4", "laptop", env=outside).stdout, r"^127\.0\.1\.1 ")
        done = self.command(SANDBOX, self.define(), "srun", "ss", "--listening", "--tcp", "--numeric", "--processes",
                            env=outside)
        self.assertRegex(done.stdout, r"127\.0\.0\.1:.*slurmctld")
        self.assertNotRegex(done.stdout, r"127\.0\.1\.1:.*(slurm|srun)")

    def test_the_shell_greets_and_outlives_ctrl_c(self):
        self.write(self.home / ".bashrc", "export SLURM_CONF=/elsewhere\n")
        terminal, inner = pty.openpty()
        self.addCleanup(os.close, terminal)
        process = subprocess.Popen(["setsid", "--ctty", "env", "--default-signal", SANDBOX, "sagehen"], env=self.env,
                                   cwd=self.work, stdin=inner, stdout=inner, stderr=inner)
        self.addCleanup(process.wait, DEADLINE)
        self.addCleanup(process.terminate)
        self.addCleanup(os.close, inner)
        os.set_blocking(terminal, False)

        def expect(text):
            screen = bytearray()

            def shown():
                try:
                    screen.extend(os.read(terminal, 4096))
                except BlockingIOError:
                    pass
                return text in screen
            self.until(shown, lambda: f"{text} in {screen}")
            return screen

        self.assertIn(b"pretend GPUs", expect(b"[sagehen sandbox]"))
        os.write(terminal, b"sh -c 'echo $((6 * 7)); exec sleep 600'\n")
        expect(b"42\r")
        os.write(terminal, b"\x03")
        expect(b"[sagehen sandbox]")
        os.write(terminal, b"srun printenv SLURMD_NODENAME && exit 3\n")
        expect(b"cpu-1")
        self.assertEqual(process.wait(DEADLINE), 3)
        self.assertEqual(self.leftovers(), [])


class Definitions(SandboxTest):
    def test_settings_replace_the_defaults(self):
        folder = self.define("clustername=Other\r\nMaxArraySize=7 # few\r\n" + NODE.rstrip())
        done = self.command(SANDBOX, folder, "scontrol", "show", "config")
        self.assertRegex(done.stdout, r"(?s)ClusterName += other\n.*MaxArraySize += 7\n")
        self.assertEqual(done.stderr, "")

    def test_nodes_without_slurmd(self):
        folder = self.define("NodeName=far[1-2000] CPUs=8 RealMemory=8000 \\\n Gres=gpu:a100:4 # no slurmd\n" + NODE)
        done = self.command(SANDBOX, folder, "sh", "-c", "sinfo -h -o '%D %G %t' -S D; srun -w n1 true")
        self.assertEqual(sorted(done.stdout.splitlines()), ["1 (null) idle", "2000 gpu:a100:4 idle"])

    def test_a_cli_filter_runs(self):
        self.write("tiny/cli_filter.lua", """
            function slurm_cli_setup_defaults() return slurm.SUCCESS end
            function slurm_cli_pre_submit(options) options["job-name"] = "filtered" return slurm.SUCCESS end
            function slurm_cli_post_submit() return slurm.SUCCESS end""")
        done = self.command(SANDBOX, self.define(), "sh", "-c", "sbatch -Q -H --wrap=true; squeue -h -o %j")
        self.assertEqual(done.stdout, "filtered\n")

    def test_a_plugstack_is_read(self):
        self.write("tiny/plugstack.conf", "required /no/such/plugin.so\n")
        folder = self.define(NODE.replace("4000", "4000 # no slurmd"))
        self.assertIn("/no/such/plugin.so", self.command(SANDBOX, folder, "sbatch", "--wrap=true", status=1).stderr)


class BadInput(SandboxTest):
    def error(self, *arguments, status=2, env=None):
        done = self.command(SANDBOX, *arguments, status=status, env=env)
        self.assertEqual((done.stdout, self.leftovers()), ("", []))
        return done.stderr

    def test_help_and_list(self):
        self.assertIn("usage: gsub-sandbox SITE", self.command(SANDBOX, "--help").stdout)
        sites = [line.split()[0] for line in self.command(SANDBOX, "--list").stdout.splitlines()]
        self.assertEqual(sites, sorted(path.parent.name for path in DEFINITIONS.glob("*/slurm.conf")))

    def test_unknown_names(self):
        self.assertRegex(self.error("stanag"), r"unknown site 'stanag'\n.* stanage")
        self.assertIn("no slurm.conf in './nowhere'", self.error("./nowhere"))
        self.assertIn("unknown option '--lst'", self.error("--lst"))
        self.assertIn("usage:", self.error())

    def test_missing_programs_are_named(self):
        for program in ("bash", "dirname", "realpath", "id"):
            (self.work / program).symlink_to(shutil.which(program))
        message = self.error("sagehen", status=125, env={"PATH": self.work, "SLURM_PREFIX": None})
        self.assertRegex(message, r"not installed: sbatch .*\n.*make deps")

    def test_a_definition_cannot_choose_addresses(self):
        for line, key in (("SlurmctldHost=localhost", "SlurmctldHost"), ("include /dev/null", "include"),
                          ("NodeName=n2 nodeaddr = 127.0.0.1", "nodeaddr")):
            self.assertIn(f"tiny/slurm.conf:3: {key} is not", self.error(self.define(NODE + line), "true"))

    def test_a_setting_that_slurm_refuses_is_shown(self):
        self.assertIn("NoSuchSetting", self.error(self.define(NODE + "NoSuchSetting=1\n"), "true", status=125))

    def test_too_many_live_nodes(self):
        self.assertIn("# no slurmd", self.error(self.define("NodeName=m[1-500]\n" + NODE), "true"))

    def test_a_faulty_account_line_is_located(self):
        self.write("tiny/accounts", "# none\nadd user @USER@ account=missing\n")
        self.assertIn("tiny/accounts:2: sacctmgr refused", self.error(self.define(), "true", status=125))
