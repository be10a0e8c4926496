"""gsub against the installed sbatch: the same input must give the same job, member by member.

GSUB_TEST_SEED and GSUB_TEST_ROUNDS choose other random combinations, and more of them.
"""

import os
import random
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

from harness import GSUB, ClusterTest

CLUSTER = """
GresTypes=gpu,shard,scratch
NodeName=n[1-4] Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=64000 Gres=gpu:a100:4,shard:8
PartitionName=main Nodes=n[1-4] Default=YES
"""

# One case a line: variables, then options, then directives, each after a `|`.
THROUGH_LIBSLURM = r"""
-A lab -p main,other -q high -J 'my job' --comment='a b' --wckey=k --reservation=r -L matlab:2
--mail-user=a@b --mcs-label=m --network=x --bb=b --batch=f --cluster-constraint=c --prefer=p -C 'a&b'
-a 0-9%2 -d afterok:1:2 -x n[1-2] --contiguous --reboot --spread-job --use-min-nodes -H
--part=main --job=x --out=o.log --err e.log --tasks-per-node=2 -N2 --constrain=z
-HOkoff -n3 -Jx
-k --nice --requeue
--nice=-5 --no-requeue --wait-all-nodes=1 --open-mode=Append
--nice=7 --open-mode=t --wait-all-nodes 0 --requeue --no-requeue
--exclusive
--exclusive=user
--exclusive=mcs
-s
--kill-on-invalid-dep=yes
--kill-on-invalid-dep=no | --kill-on-invalid-dep=yes
--signal=USR1
--signal=B:sigterm@300
--signal=R:10@0
--signal=TERM | --signal=B:USR1@5
--mail-type=all
--mail-type=begin,nonsense,TIME_LIMIT_80 | --mail-type=END
--mail-type=NONE | --mail-type=FAIL
-t 90 --time-min=1:01
-t 0
-t 2-
-t 1-2
-t 1-2:3
-t 1-2:3:4
-t 180:60:00
-t UNLIMITED
-t -1
--mem=0
--mem=1500k --tmp=2g
--mem=8Gb
--mem-per-cpu=+100
-b now+2hours --deadline=now+3days
-b now
-b 2037-03-04 --deadline=2037-03-05T06:07:08
--begin=2037-07-04T05:06
-D sub -o a/../%j.out -e /dev/null -i none
-D /tmp -o none -i in.txt
-o ''
-J ''
-J = --comment =
| --mail-user = | -t 5
-N 2-4
-N4 -n2
-N1-4 -n2
-w n2,n1,n2
-w n[1-3] -n8 -c2
-N1-4 -w n[1-2] --ntasks-per-node=2
-n5 --ntasks-per-node=2
-N2 -O -n9 -c2
--mincpus=4 -c2
-N2 --sockets-per-node=2 --cores-per-socket=3 --threads-per-core=2
--hint=nomultithread -N2
--hint=multithread
--hint=memory_bound -N1
--hint=compute_bound -n2
--hint=nomultithread --threads-per-core=2
--hint=nomultithread --ntasks-per-core=1
--gres=gpu
--gres=gpu:a100
--gres=gpu:a100:2,scratch:20G
--gres=gpu:0
--gres=none | --gres=gpu:1
--gres=shard:2
-G a100:2 --cpus-per-gpu=3 --mem-per-gpu=1G
-G4 --gpus-per-node=2
-G4 | --gres=gpu:2
-G2 -N1-4
SBATCH_GPUS_PER_TASK=1 --cores-per-socket=2 --gres=gpu:0 | -w n[1-2]
-G4 --gpus-per-task=2 --cpus-per-gpu=2
--gpus-per-task=a100:1 -n2 -c4
--gpus-per-task=1 -N2
--gpus-per-task=1 -N2 --gres=gpu:2 -n4
--gpus-per-socket=1 --sockets-per-node=2 -N1
--ntasks-per-gpu=2 -G2
--ntasks-per-gpu=2 -n4
--ntasks-per-tres=2 --gres=gpu:2 -N2
--gpu-bind=closest -G1 --gres-flags=enforce-binding
--gpu-bind=verbose,map_gpu:0,1 --gpus-per-task=1 -n2
--gres-flags=disable-binding -G1 | --gres-flags=enforce-binding
--export=ALL
--export=none
--export=NIL
KEPT=1 SLURM_OTHER=2 SLURMISH=3 --export=KEPT,NEW=a=b,MISSING
KEPT=old --export=ALL,KEPT=new
KEPT=old --export=KEPT=new,ALL
SLURM_EXPORT_ENV=ALL SLURM_UMASK=0077 --export=NONE
HYDRA_BOOTSTRAP=ssh OMPI_MCA_plm_slurm_args=x SLURM_STEPMGR=n1
SLURM_NTASKS=7
--get-user-env
--propagate
--propagate=NONE
--propagate=STACK,RLIMIT_NOFILE
SBATCH_TIMELIMIT=30 SBATCH_PARTITION= | -t 7 -p main
SBATCH_TIMELIMIT=30 -t 9 | -t 7
SBATCH_MEM_PER_CPU=10 | --mem=1G
SBATCH_MEM_PER_NODE=10 --mem-per-cpu=20
SBATCH_EXCLUSIVE= SBATCH_NO_KILL=
SBATCH_OVERCOMMIT=0 SBATCH_SPREAD_JOB=yes SBATCH_USE_MIN_NODES=true | -O
SBATCH_NO_REQUEUE=1 | --requeue
SBATCH_NO_REQUEUE=0 | --requeue
SLURM_HINT=nomultithread -N2
SLURM_HINT=nomultithread SBATCH_HINT=multithread
SBATCH_JOB_NAME=v SBATCH_OUTPUT=v.log SBATCH_GRES=gpu:1 SBATCH_EXPORT=NONE SBATCH_ARRAY_INX=1-2
| -J "a b" --comment='it\'s' # -t 5
| -J a#b
| -J | spilled
| --comment=$HOME\"x
| -J x "" -t 5
| -J x\ 
| --quiet -v --wrap=other --version -t 3
--ignore-pbs --parsable -Q
""".strip("\n").split("\n")

THROUGH_SBATCH = r"""
-m cyclic:block -n4
-m plane=2 -n4
-B 2:4
--cpu-freq=high
--mem-bind=local
--acctg-freq=task=5 --profile=task
--priority=TOP
--delay-boot=5
--switches=1@10
SBATCH_REQ_SWITCH=2
SBATCH_MEM_PER_CPU=10 --cpu-freq=high | --mem=1G
SBATCH_MEM_PER_NODE=10 --cpu-freq=high | --mem-per-cpu=20 | --mem=1G
-S 1
--thread-spec=2
--gpu-freq=high -G1
--gpu-bind=mask_gpu:0x1 -G1
--gres=gpu:a100:1,gpu:v100:1
-G a100:4,v100:1
--cpus-per-gpu=1 --gpus-per-node=a100:2 --gres=shard:2
-b teatime
-N 1k
-w ./hosts
-F hosts
-x ./hosts
SLURM_HOSTFILE=hosts
--container=/tmp
--export='A="x,y"'
--hint=nomultithread --cores-per-socket=2
--signal=TTOU
-v
--backend sbatch -c2 --gres=gpu:1 | -t 5 -J named
""".strip("\n").split("\n")

REFUSED = r"""
-n0
-c x
-N x
-N 4-2
-t 5:
-t -00:30:00
--mem=lots
--mail-type=never
--open-mode=x
--kill-on-invalid-dep=maybe
--wait-all-nodes=2
--signal=USR1@70000
--hint=fast
--propagate=EVERYTHING
--mem=1G --mem-per-cpu=1G
-c2 --cpus-per-gpu=2 -G1
--gres=gpu:2 -G1
--gres=gpu:2 -G4 -N1
--gres=gpu:1,shard:1
-G1 -N2
--gpus-per-task=1
--gpus-per-socket=1
--gpus-per-task=2 -G4 -n3
--mem-per-gpu=1G
--cpus-per-gpu=2 --gres=shard:1
--ntasks-per-gpu=2
--ntasks-per-gpu=2 -G1 --ntasks-per-node=2
-b now+2days --deadline=now+1day
--tim=5
| -J two words
""".strip("\n").split("\n")

LAYOUT = {
    "--nodes": "1 2 3 1-2 2-4", "--ntasks": "1 2 3 4 8", "--cpus-per-task": "1 2 4", "--ntasks-per-node": "1 2 4",
    "--ntasks-per-socket": "1 2", "--ntasks-per-core": "1 2", "--ntasks-per-gpu": "1 2", "--mincpus": "1 3",
    "--sockets-per-node": "1 2", "--cores-per-socket": "2", "--threads-per-core": "1 2", "--overcommit": "",
    "--nodelist": "n1 n[1-2] n3,n1,n2", "--hint": "nomultithread multithread memory_bound compute_bound",
    "--gpus": "0 1 2 4 8 a100:2 a100:4", "--gpus-per-node": "1 2 4 a100:2", "--gpus-per-task": "0 1 2 a100:1",
    "--gpus-per-socket": "1 2", "--gres": "gpu gpu:0 gpu:1 gpu:2 gpu:a100:2 shard:2 scratch:1 gpu:4,scratch:1 none",
    "--cpus-per-gpu": "1 3", "--mem-per-gpu": "0 1G", "--gpu-bind": "closest single:1",
}
GENERAL = {
    "--mem": "0 1G", "--mem-per-cpu": "100", "--time": "5 1:30 1-0", "--job-name": "a b", "--exclusive": "",
    "--oversubscribe": "", "--requeue": "", "--no-requeue": "", "--mail-type": "END FAIL,BEGIN NONE",
    "--export": "ALL NONE NIL HOME,A=1", "--output": "o none", "--chdir": "sub /tmp", "--hold": "",
    "--signal": "B:USR1@5 TERM", "--open-mode": "append", "--gres-flags": "enforce-binding disable-binding",
}
VARIABLES = {
    "--gpus": "SBATCH_GPUS", "--gres": "SBATCH_GRES", "--gpus-per-node": "SBATCH_GPUS_PER_NODE",
    "--gpus-per-task": "SBATCH_GPUS_PER_TASK", "--cpus-per-gpu": "SBATCH_CPUS_PER_GPU", "--hint": "SBATCH_HINT",
    "--mem": "SBATCH_MEM_PER_NODE", "--mem-per-cpu": "SBATCH_MEM_PER_CPU", "--mem-per-gpu": "SBATCH_MEM_PER_GPU",
    "--threads-per-core": "SBATCH_THREADS_PER_CORE", "--time": "SBATCH_TIMELIMIT", "--export": "SBATCH_EXPORT",
    "--exclusive": "SBATCH_EXCLUSIVE", "--requeue": "SBATCH_REQUEUE", "--no-requeue": "SBATCH_NO_REQUEUE",
}


def build_recorder(folder):
    prefix = os.environ.get("SLURM_PREFIX")
    cc = ["cc", "-D_GNU_SOURCE", *([f"-I{prefix}/include"] if prefix else [])]
    header = subprocess.run([*cc, "-E", "-P", "-include", "slurm/slurm.h", "-xc", os.devnull],
                            check=True, capture_output=True, text=True).stdout
    body = header.partition("} job_desc_msg_t;")[0].rpartition("{")[2]
    members = []
    for kind, stars, name in re.findall(r"(\w+) *(\**) *(\w+);", body):
        if (kind, stars) == ("char", "*"):
            members.append(f"TEXT({name})")
        elif not stars and re.fullmatch(r"u?int\d+_t|time_t|[ug]id_t|bool", kind):
            members.append(f"NUMBER({name})")
    assert len(members) > 100, members
    library = Path(folder, "recorder.so")
    subprocess.run([*cc, "-shared", "-fPIC", "-DMEMBERS=" + " ".join(members), "-o", library,
                    Path(__file__).with_name("recorder.c")], check=True)
    return library


def random_case(chance):
    variables, options, directives = [], [], []
    names = chance.choices(list(LAYOUT), k=chance.randint(1, 5)) + chance.choices(list(GENERAL), k=chance.randint(0, 3))
    for name in names:
        value = chance.choice({**LAYOUT, **GENERAL}[name].split() or [""])
        place = chance.choice([options, options, directives, directives, variables if name in VARIABLES else options])
        place.append(f"{VARIABLES[name]}={value}" if place is variables else f"{name}={value}".rstrip("="))
    return " | ".join([" ".join(variables + options), *directives])


class Comparison(ClusterTest):
    definition = CLUSTER

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        folder = tempfile.TemporaryDirectory(prefix="gsub-test.")
        cls.addClassCleanup(folder.cleanup)
        cls.recorder = build_recorder(folder.name)

    def setUp(self):
        super().setUp()
        self.write("hosts", "n1\nn2\n")
        self.write("sub/keep", "")

    def record(self, *argv, env=None, **options):
        """What the command would send, or None. self.done keeps its result."""
        path = self.temporary / "record"
        path.unlink(missing_ok=True)
        preload = f"{self.env.get('LD_PRELOAD', '')} {self.recorder}"
        self.done = self.command(*argv, status="failure", **options,
                                 env={**(env or {}), "LD_PRELOAD": preload, "RECORDER_FILE": path})
        if not path.exists():
            return None
        job = dict(item.split("=", 1) for item in os.fsdecode(path.read_bytes()).split("\0")[:-1])
        del job["submit_line"], job["env_size"]
        return job

    def both(self, case):
        """What sbatch and gsub send for a case."""
        head, *directives = case.split("|")
        words, env = shlex.split(head), {}
        while words and re.match(r"\w+=", words[0]):
            name, env[name] = words.pop(0).split("=", 1)
        script = self.script(*("#SBATCH" + line for line in directives), "true")
        theirs = self.record("sbatch", *(words[2:] if words[:1] == ["--backend"] else words), script, env=env)
        self.sbatch_done = self.done
        return theirs, self.record(GSUB, "--force", *words, script, env=env)

    def assert_same(self, theirs, ours, sender=None, ignore=()):
        self.assertIsNotNone(theirs, "sbatch refuses it")
        self.assertIsNotNone(ours, self.done.stderr)
        if sender:
            self.assertEqual(ours["sender"], sender)
        for clock in ("begin_time", "deadline"):
            self.assertAlmostEqual(int(theirs[clock]), int(ours[clock]), delta=50)
        names = (theirs.keys() | ours.keys()) - {"sender", "begin_time", "deadline", *ignore}
        self.assertEqual({name: (theirs.get(name), ours.get(name)) for name in names
                          if theirs.get(name) != ours.get(name)}, {}, "sbatch's, then gsub's")


class Options(Comparison):
    def test_common_options_go_through_libslurm(self):
        for case in THROUGH_LIBSLURM:
            with self.subTest(case):
                self.assert_same(*self.both(case), sender="gsub")

    def test_the_others_go_through_sbatch(self):
        for case in THROUGH_SBATCH:
            with self.subTest(case):
                self.assert_same(*self.both(case), sender="sbatch")

    def test_what_sbatch_refuses_is_refused_by_gsub_itself(self):
        for case in REFUSED:
            with self.subTest(case):
                self.assertEqual(self.both(case), (None, None))
                self.assertRegex(self.done.stderr, r"(?m)^gsub: error: .*(-[-\w]|'words')")

    def test_random_combinations(self):
        chance = random.Random(int(os.environ.get("GSUB_TEST_SEED", "1")))
        senders = []
        for _ in range(int(os.environ.get("GSUB_TEST_ROUNDS", "600"))):
            case = random_case(chance)
            with self.subTest(case):
                theirs, ours = self.both(case)
                if theirs:
                    self.assert_same(theirs, ours)
                    senders.append(ours["sender"])
                elif ours:
                    self.assertRegex(self.done.stderr, "replaced by", "only a higher layer may rescue a job")
        self.assertGreater(senders.count("gsub"), 0.75 * len(senders))
        self.assertGreater(len(senders), 200)

    def test_every_way_to_give_a_script(self):
        text = "#!/bin/sh\n#SBATCH -t 3\ntrue\n"
        for name in ("job.sh", "sub/inner.sh", "bin/on-path", "-dash.sh"):
            self.write(name, text)
        (self.temporary / "link").symlink_to(self.work)
        env = {"PATH": f"{self.env['PATH']}:{self.work}/bin", "PWD": self.temporary / "link"}
        for words in ([], ["-J", "piped"], ["--wrap", "echo '$a'\n#PBS -l x"], ["job.sh", "-t", "a b", "", "--"],
                      ["./job.sh"], [self.work / "job.sh"], ["on-path"], ["-D", "sub", "inner.sh"],
                      ["-D", "sub", "job.sh"], ["--", "job.sh", "x"], ["--", "-dash.sh"], ["job.sh", "a", ":", "b"]):
            theirs = self.record("sbatch", *words, stdin=text, env=env)
            for backend in ("auto", "sbatch"):
                with self.subTest(words=words, backend=backend):
                    self.assert_same(theirs, self.record(GSUB, "--backend", backend, *words, stdin=text, env=env))

    def test_pbs_lines_are_left_to_sbatch(self):
        script = self.script("#SBATCH -t 3", "true", "#PBS -l walltime=00:07:00")
        for words, sender, minutes in (([], "sbatch", "7"), (["--ignore-pbs"], "gsub", "3")):
            ours = self.record(GSUB, *words, script)
            self.assert_same(self.record("sbatch", *words, script), ours, sender)
            self.assertEqual(ours["time_limit"], minutes)

    def test_umask_limits_and_priority_are_the_callers(self):
        shell = ["nice", "-n3", "sh", "-c", 'umask 027; ulimit -Sn 200; exec "$@"', "sh"]
        ours = self.record(*shell, GSUB, self.script())
        self.assert_same(self.record(*shell, "sbatch", self.script()), ours, "gsub", ignore=["$_"])
        self.assertEqual((ours["$SLURM_UMASK"], ours["$SLURM_RLIMIT_NOFILE"]), ("0027", "200"))

    def test_the_clients_own_configuration_counts(self):
        original = Path(self.env["SLURM_CONF"])
        for line in ("PropagateResourceLimits=STACK,CORE", 'propagateresourcelimitsexcept = "MEMLOCK"  # why',
                     "PropagateResourceLimits=NONE", "PropagateResourceLimits=AS,\\\nCPU",
                     "MpiParams=disable_slurm_hydra_bootstrap",
                     "MpiParams=ports=12000-12999;disable_slurm_hydra_bootstrap"):
            with self.subTest(line):
                self.write("site/more.conf", line + "\n")
                base = re.sub(r"(?im)^PropagateResource.*", "", original.read_text())
                self.env["SLURM_CONF"] = self.write("site/slurm.conf", base + "\nInclude more.conf\n")
                self.assert_same(*self.both("-n2"), sender="gsub")


class BothRoutes(Comparison):
    """A plan that differs from what was written must be the same job through sbatch."""

    def test_replaced_settings_do_not_come_back(self):
        for case, expected in (
            ("--mem-per-cpu=1G | --mem=8G -J kept | -t 5", {"name": "kept", "time_limit": "5"}),
            ("--mem=2G | --mem-per-cpu | 1G -J spilled | -t 5", {"name": "spilled", "pn_min_memory": "2048"}),
            ("--gpus=1 | --gres=gpu:2,scratch:1", {"$SLURM_GPUS": "1"}),
            ("--gpus=1 | --gres=shard:2", {"tres_per_node": None}),
            ("-c2 | --cpus-per-gpu=4 -G1", {"cpus_per_tres": None, "cpus_per_task": "2"}),
            ("-t 4h | --mem=1.5G --mail-type=END | --mail-type=FAIL", {"time_limit": "240", "pn_min_memory": "1536"}),
            ("SBATCH_TIMELIMIT=2h", {"time_limit": "120"}),
            ("SBATCH_TIMELIMIT=9 --hours 1 | -t 5", {"time_limit": "60"}),
            ("SBATCH_GPUS_PER_NODE=2 --gpu a100 --gpus 1 | --gpus-per-task=1 -n1", {"$SLURM_GPUS_PER_NODE": None}),
        ):
            with self.subTest(case):
                native = self.both(case)[1]
                handed = self.both(re.sub(r"^((?:\w+=\S+ ?)*)", r"\1 --backend=sbatch ", case))[1]
                unset = [name for name in native if name.startswith("$SBATCH_")]
                self.assert_same(native, handed, "sbatch", ignore=["argv[0]", "script", *unset])
                self.assertEqual(native["sender"], "gsub")
                self.assertEqual(handed["script"].replace("##SBATCH", "#SBATCH"), native["script"])
                self.assertEqual(Path(handed["argv[0]"]).name, "job.sh")
                self.assertEqual({name: native.get(name) for name in expected}, expected)

    def test_a_command(self):
        words = ["--", "printf", "%s\n#PBS -l walltime=1\n", "a b"]
        self.assert_same(self.record(GSUB, *words), self.record(GSUB, "--backend=sbatch", *words), "sbatch")
