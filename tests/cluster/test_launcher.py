"""--launcher, with real jobs on two nodes."""

import json

from harness import ClusterTest

REPORT = """import json, os
names = "SLURMD_NODENAME SLURM_PROCID CUDA_VISIBLE_DEVICES MASTER_ADDR MASTER_PORT WORLD_SIZE SLURM_CPUS_PER_TASK"
print(json.dumps({k: v for k, v in os.environ.items() if k in names.split() or k.startswith("PET_")}))
"""
MEET = """import os, socket, time
address = (os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"]))
if os.environ["SLURM_PROCID"] == "0":
    print("met", socket.create_server(("127.0.0.1", address[1])).accept()[0].recv(9).decode())
else:
    assert address[0] == socket.gethostname()
    while (peer := socket.socket()).connect_ex(("127.0.0.1", address[1])):
        time.sleep(0.1)
    peer.send(os.environ["SLURM_PROCID"].encode())
"""
EIGHT = ("--workload", "train", "--gpus", "8")


class Launcher(ClusterTest):
    site = "stanage"

    def setUp(self):
        super().setUp()
        self.write("report.py", REPORT)

    def tasks(self, job):
        self.finish(job)
        return [json.loads(line) for line in self.log(job).splitlines() if line.startswith("{")]

    def assert_all(self, tasks, **expected):
        self.assertEqual([{name: task.get(name) for name in expected} for task in tasks], [expected] * len(tasks))

    def test_torchrun_gets_one_task_on_each_node(self):
        job = self.submit(*EIGHT, "--launcher", "torchrun", self.script("srun python3 report.py"))
        tasks = self.tasks(job)
        self.assertEqual(len({task["SLURMD_NODENAME"] for task in tasks}), 2)
        self.assertEqual(len(tasks), 2)
        endpoint = f"{tasks[0]['MASTER_ADDR']}:{10000 + job}"
        self.assert_all(tasks, WORLD_SIZE="8", CUDA_VISIBLE_DEVICES="0,1,2,3", SLURM_CPUS_PER_TASK="32", PET_NNODES="2",
                        PET_NPROC_PER_NODE="4", PET_RDZV_ENDPOINT=endpoint)

    def test_per_gpu_gets_a_task_for_each_card_that_sees_them_all(self):
        for backend in ("auto", "sbatch"):
            tasks = self.tasks(self.submit(*EIGHT, "--launcher", "per-gpu", "--backend", backend, "--", "python3",
                                           "report.py"))
            self.assertEqual(sorted(int(task["SLURM_PROCID"]) for task in tasks), list(range(8)))
            self.assert_all(tasks, WORLD_SIZE="8", CUDA_VISIBLE_DEVICES="0,1,2,3", SLURM_CPUS_PER_TASK="8",
                            PET_NNODES=None)

    def test_the_nodes_meet(self):
        self.write("meet.py", MEET)
        self.assertIn("met 1\n", self.log(self.submit(*EIGHT, "--launcher", "torchrun", "--", "python3", "meet.py")))

    def test_more_cards_are_not_more_tasks(self):
        tasks = self.tasks(self.submit("--workload", "train", "--gpus", "4", self.script("srun python3 report.py")))
        self.assertEqual([task["CUDA_VISIBLE_DEVICES"] for task in tasks], ["0,1,2,3"])

    def test_the_scripts_layout_is_replaced_and_each_card_keeps_its_cores(self):
        script = self.script("#SBATCH -n 4 --gpus-per-task=1 -c 6", "srun python3 report.py")
        for backend in ("auto", "sbatch"):
            tasks = self.tasks(self.submit("--launcher", "torchrun", "--backend", backend, script))
            self.assertEqual(len(tasks), 1)
            self.assert_all(tasks, WORLD_SIZE="4", SLURM_CPUS_PER_TASK="24")

    def test_what_is_printed_carries_the_rendezvous(self):
        for what in ([self.script("#SBATCH -J x", "srun python3 report.py")], ["--", "python3", "report.py"],
                     ["--wrap", "srun python3 report.py"]):
            options = (*EIGHT, "--launcher", "torchrun", *what)
            self.write("printed.sh", self.gsub("--print", "script", *options).stdout)
            line = self.gsub("--print", "command", *options).stdout
            for job in (self.sbatch("printed.sh"), self.job_id(self.command("sh", "-c", line))):
                self.assertEqual([task["WORLD_SIZE"] for task in self.tasks(job)], ["8", "8"])

    def test_mistakes_are_named(self):
        self.assertIn("both lay out", self.refused(*EIGHT, "--launcher", "per-gpu", "-n", "2", self.script()))
        self.write("t.py", "#!/usr/bin/env python3\nprint()\n")
        self.assertIn("shell script", self.refused("--launcher", "torchrun", "t.py"))
        self.assertIn("never calls srun", self.gsub("--dry-run", *EIGHT, "--launcher", "torchrun", self.script()).stderr)
