"""What happens around a submission, on both routes: output, logs, --wait, nested jobs and faults."""

import json
import os
import re
import select
import signal
import socket

from delivery import CLUSTER, ROUTES, DeliveryTest
from harness import GSUB

PLUGIN = """
function slurm_job_submit(job, partitions, uid)
    if job.name == "refused" then
        slurm.log_user("Rule 7: 100%% of jobs need a project.\\nAsk the help desk.")
        return slurm.ERROR
    elseif job.name == "remarked" then
        slurm.log_user("The queue closes on Friday.")
    end
    return slurm.SUCCESS
end
function slurm_job_modify() return slurm.SUCCESS end
"""


class Output(DeliveryTest):
    definition = {"slurm.conf": CLUSTER, "job_submit.lua": PLUGIN}

    def test_stdout_is_sbatchs(self):
        for route in ROUTES:
            for words, pattern in (([], r"Submitted batch job \d+\n"), (["--parsable"], r"\d+\n"), (["-Q"], "")):
                with self.subTest(route=route, words=words):
                    before = self.queue()
                    done = self.gsub(route, "-H", *words, self.script())
                    self.assertRegex(done.stdout, rf"\A{pattern}\Z")
                    self.assertEqual((done.stderr, len(self.queue())), ("", len(before) + 1))

    def test_json_names_the_job_or_the_error(self):
        for route in ROUTES:
            document = json.loads(self.gsub(route, "--json", "-Q", "-H", "-J", "kept", self.script()).stdout)
            self.assertEqual(self.job(document["job_id"])["JobName"], "kept")
            document = json.loads(self.gsub(route, "--json", "-J", "refused", self.script(), status=1).stdout)
            self.assertIsNone(document["job_id"])
            self.assertIn("Ask the help desk.", document["errors"][0]["details"])

    def test_a_plugins_words_are_shown_once_and_whole(self):
        for route in ROUTES:
            errors = self.refused(route, "-J", "refused", self.script(), status=1)
            for line in ("Rule 7: 100% of jobs need a project.", "Ask the help desk.", "submission failed"):
                self.assertEqual(errors.count(line), 1, errors)
            self.assertEqual(self.gsub(route, "-HJremarked", self.script()).stderr.count("closes on Friday"), 1)
            self.assertEqual(self.gsub(route, "-QHJremarked", self.script()).stderr, "")
            self.refused(route, "-J", "refused", self.script(), status=42, env={"SLURM_EXIT_ERROR": 42})

    def test_test_only_submits_nothing(self):
        for route in ROUTES:
            before = self.queue("all")
            done = self.gsub(route, "--test-only", "-o", "logs/x", self.script())
            self.assertRegex(done.stderr, r"Job \d+ to start at .* partition main")
            self.assertEqual((done.stdout, self.queue("all")), ("", before))
            self.assertIn("allocation failure", self.refused(route, "--force", "--test-only", "-pnone", self.script()))
        self.assertFalse((self.work / "logs").exists())

    def test_a_submission_is_one_request(self):
        def requests():
            counts = re.findall(r"^\s*(REQUEST_\w+) .* count:(\d+)", self.slurm("sdiag"), re.MULTILINE)
            return {name: int(count) for name, count in counts if "STATS" not in name}

        self.submit("-H", self.script())
        before = requests()
        self.submit("-H", "--gres=gpu:1", self.script())
        self.assertEqual({name: count - before.get(name, 0) for name, count in requests().items()
                          if count != before.get(name)}, {"REQUEST_SUBMIT_BATCH_JOB": 1})

    def test_a_closed_pipe_still_names_the_job(self):
        for route in ROUTES:
            reader, writer = os.pipe()
            os.close(reader)
            status, errors = self.end(self.start(GSUB, route, "-H", self.script(), stdout=writer))
            os.close(writer)
            self.assertEqual(status, 1)
            self.assertIn(f"job {self.queue()[-1]} was submitted", errors)
        self.assertEqual(len(self.queue()), len(ROUTES))


class Logs(DeliveryTest):
    def test_missing_folders_are_made(self):
        for route in ROUTES:
            name = route.partition("=")[2]
            job = self.submit(route, "-J", name, self.script("#SBATCH -o logs/%x/%j.out -e e-%x/e", "echo in"))
            self.finish(job)
            self.assertEqual((self.work / f"logs/{name}/{job}.out").read_text(), "in\n")
            self.assertIn(f"created the folder logs/{name}", self.submitted.stderr)
            self.assertEqual(self.gsub(route, "-HJ", name, "job.sh").stderr, "")

    def test_they_are_under_the_jobs_folder(self):
        (self.work / "sub").mkdir()
        self.finish(self.submit("-D", "sub", "-o", "a/b/out", "--wrap", "true"))
        self.assertTrue((self.work / "sub/a/b/out").exists())

    def test_a_doubtful_folder_only_warns(self):
        self.write("file", "")
        for path, words in (("~/logs/x", "expands no"), ("$SCRATCH/x", "expands no"), ("file/x", "cannot create")):
            self.submit("-H", "-o", path, "--wrap", "true")
            self.assertIn(words, self.submitted.stderr)
        self.gsub("--dry-run", "-o", "dry/x", "--wrap", "true")
        self.assertEqual(os.listdir(self.work), ["file"])

    def test_a_folder_for_each_job_works_or_warns(self):
        job = self.submit("-o", "runs/%j/out", "--wrap", "true")
        self.assertEqual(self.wait(job)["JobState"] == "FAILED", "the job will fail" in self.submitted.stderr)
        self.assertFalse((self.work / "runs/%j").exists())


class Wait(DeliveryTest):
    def test_the_status_is_the_jobs(self):
        cases = {"true": 0, "exit 7": 7, "kill -9 $$": 1}
        started = {body: self.start(GSUB, "--wait", "--wrap", body) for body in cases}
        array = self.start(GSUB, "-W", "--array=2,5,3", "--wrap", "exit $SLURM_ARRAY_TASK_ID")
        handed = self.start(GSUB, "--backend=sbatch", "-W", "--wrap", "exit 9")
        self.assertEqual({body: self.end(process)[0] for body, process in started.items()}, cases)
        self.assertEqual((self.end(array)[0], self.end(handed)[0]), (5, 9))

    def test_the_id_comes_first_and_ctrl_c_leaves_the_job(self):
        for route in ROUTES:
            process = self.start(GSUB, route, "--wait", "--parsable", "-H", self.script())
            job = int(process.stdout.readline())
            process.send_signal(signal.SIGINT)
            status, errors = self.end(process)
            self.assertEqual(status, -signal.SIGINT)
            self.assertIn(f"scancel {job}", errors)
            self.assertIn(job, self.queue())

    def test_a_cancelled_job_fails(self):
        process = self.start(GSUB, "--wait", "--parsable", "--wrap", "touch began; exec sleep 600")
        job = int(process.stdout.readline())
        self.until((self.work / "began").exists)
        self.cancel(job)
        self.assertNotEqual(self.end(process)[0], 0)


class Nested(DeliveryTest):
    def test_the_outer_jobs_variables_stay_behind(self):
        self.script("env >$1.env", "srun true", name="inner.sh")
        plain = self.submit("--mem=200M", "inner.sh", "plain")
        outer = self.submit(
            "--mem-per-cpu=50M", "-n2", "-c2", "--gres=gpu:1", "--array=1", "--distribution=cyclic", "--export=ALL,A=1",
            self.script("export SLURM_TIME_FORMAT=relative MINE=1", *(
                f"srun -n1 -c2 --cpu-bind=none -l sh -c '{GSUB} {route} --parsable --mem=200M inner.sh {i} >{i}.id'"
                for i, route in enumerate(ROUTES))))
        self.finish(plain), self.finish(outer)
        alone = self.variables((self.work / "plain.env").read_text())
        for i in range(len(ROUTES)):
            self.finish(int((self.work / f"{i}.id").read_text()))
            inner = self.variables((self.work / f"{i}.env").read_text())
            added = {name for name in inner.keys() - alone.keys() if re.match("SLURM|SRUN|SBATCH|CUDA_VIS|GPU", name)}
            self.assertEqual(added - {"SLURM_MPI_TYPE"}, {"SLURM_TIME_FORMAT"})
            self.assertEqual((inner["MINE"], inner["SLURM_CONF"]), ("1", self.env["SLURM_CONF"]))

    def test_srun_gets_the_cores_that_gsub_chose(self):
        self.use_profile()
        self.script("srun=$(PATH=$1 command -v srun)", 'SLURM_CONF=$2 $srun --export=ALL /usr/bin/env')
        for route in ROUTES:
            for export in ("ALL", "ALL,A=1"):
                job = self.submit(route, "--workload=train", f"--export={export}", "job.sh", self.env["PATH"],
                                  self.env["SLURM_CONF"])
                step = self.variables(self.log(job))
                self.assertEqual(step["SLURM_CPUS_PER_TASK"], "3")
                self.assertEqual(step.get("SRUN_CPUS_PER_TASK"), "3" if "SLURM_TRES_PER_TASK" not in step else None)


class SilentController:
    """Takes requests on loopback and answers none."""

    def __init__(self):
        self.sockets = [socket.create_server(("127.0.0.1", 0))]
        self.port = self.sockets[0].getsockname()[1]
        self.data = b""

    def received(self):
        for ready in select.select(self.sockets, [], [], 0)[0]:
            if ready is self.sockets[0]:
                self.sockets.append(ready.accept()[0])
            else:
                self.data += ready.recv(1 << 16)
        return self.data

    def close(self):
        for each in self.sockets:
            each.close()


class Faults(DeliveryTest):
    definition = CLUSTER + "MessageTimeout=2\n"

    def stall(self):
        self.submit("-H", self.script())
        self.cancel_all()
        os.kill(self.sandbox.controller_pid, signal.SIGSTOP)
        self.addCleanup(self.resume)

    def resume(self):
        os.kill(self.sandbox.controller_pid, signal.SIGCONT)

    def test_a_stalled_controller_leaves_the_outcome_unknown(self):
        self.stall()
        for route in ROUTES:
            done = self.gsub(route, "-H", "job.sh", status=1)
            self.assertEqual(done.stdout, "")
            self.assertRegex(done.stderr, "outcome is unknown.*squeue")
        self.resume()
        self.assertLessEqual(len(self.queue()), len(ROUTES))

    def test_ctrl_c_while_sending(self):
        copies = self.temporary / "copies"
        copies.mkdir()
        for route in ROUTES:
            controller = SilentController()
            self.addCleanup(controller.close)
            self.client_conf(f"SlurmctldPort={controller.port}", "MessageTimeout=100")
            process = self.start(GSUB, route, self.script("#SBATCH -t 4h"), env={"TMPDIR": copies})
            self.until(lambda: b"#!/bin/bash" in controller.received(), "the submission")
            process.send_signal(signal.SIGINT)
            status, errors = self.end(process)
            self.assertEqual(status, -signal.SIGINT)
            self.assertIn("may have been submitted", errors)
            self.assertEqual(os.listdir(copies), [])

    def test_a_controller_that_is_down(self):
        self.client_conf("SlurmctldPort=1", "MessageTimeout=1")
        for route in ROUTES:
            errors = self.refused(route, self.script(), status=1)
            self.assertIn("nothing was submitted", errors)
            self.assertNotIn("unknown", errors)

    def test_a_slurm_conf_that_is_not_there(self):
        missing = self.work / "missing.conf"
        for conf in (missing, self.write("outer.conf", f"ClusterName=x\nInclude {missing}\n")):
            for words in ([self.script()], ["--backend=sbatch", "job.sh"], ["run", "true"]):
                # libslurm would wait for a minute.
                self.assertIn(str(missing), self.refused(*words, env={"SLURM_CONF": conf}, timeout=45))

    def test_a_working_folder_that_is_gone(self):
        done = self.command("sh", "-c", f"mkdir gone; cd gone; rmdir ../gone; exec {GSUB} --wrap true", status=1)
        self.assertIn("working directory", done.stderr)


class FullQueue(DeliveryTest):
    definition = CLUSTER + "MaxJobCount=3\nMinJobAge=2\n"

    def first_to_wait(self):
        """Submit until a job has to wait for room. Versions differ by one on when that is."""
        for _ in range(5):
            process = self.start(GSUB, "--parsable", "-H", self.script())
            if "retrying" in process.stderr.readline():
                return process
            self.assertEqual(self.end(process)[0], 0)
        return self.fail("the queue never filled")

    def test_it_tries_again_until_there_is_room(self):
        given_up, patient = self.first_to_wait(), self.first_to_wait()
        given_up.terminate()
        self.assertIn("interrupted", self.end(given_up)[1])
        self.cancel(*self.queue())
        job = int(patient.stdout.readline())
        self.assertEqual((self.end(patient)[0], self.queue()), (0, [job]))
