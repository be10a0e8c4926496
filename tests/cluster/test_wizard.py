"""gsub wizard, typed at in a real terminal."""

import re
import shlex
import shutil

from harness import BUILD, GSUB, ROOT, ClusterTest, OfflineTest
from terminal import Terminal

PROMPT = re.compile(r"(\[.*\] )?> ?")
# The trap keeps bash alive through Ctrl-C, and is not inherited.
SESSION = 'trap : INT; stty -g >~/before; "$@"; status=$?; stty -g >~/after; echo "status $status"; read -r'
RUN, PURPOSE, MEMORY, TIME = "want to run", "trying it out, or", "How much GPU memory", "How long"
ACCOUNT, PREEMPTION, MENU = "Which account", "stopped for someone else", "What now?"


class Wizard(Terminal):
    def __init__(self, test, *words, program=GSUB, env=None, first=RUN):
        super().__init__(test, "bash", "-c", SESSION, "-", program, *words, env=env)
        self.expect(first)
        self.await_input(0)

    def await_input(self, seen):
        """Wait for a new prompt or the end, and return what has been shown since, unfolded."""
        def ready():
            text = self.text("-J")
            last = text[seen:].rpartition("\n")
            return (last[1] and PROMPT.fullmatch(last[2]) or re.search(r"status \d+$", text)) and text

        return " ".join(self.until(ready, "a prompt")[seen:].split())

    def answer(self, typed, then):
        """Type a line, and check that `then` is in what comes back."""
        seen = len(self.text("-J"))
        self.type(typed + "\r")
        shown = self.await_input(seen)
        self.test.assertIn(then, shown)
        return shown

    def answers(self, *pairs):
        return [self.answer(typed, then) for typed, then in zip(pairs[::2], pairs[1::2], strict=True)][-1]

    def command(self):
        """The words of the last command that it taught."""
        return shlex.split(re.findall(r"does the same:\s*\n  gsub (.*)", self.text("-J"))[-1])

    def ends(self, status):
        self.expect(f"status {status}")
        self.test.assertEqual((self.test.home / "after").read_text(), (self.test.home / "before").read_text())

    def submit(self):
        job = int(re.search(r"Submitted batch job (\d+)", self.answer("submit", "Submitted"))[1])
        self.ends(0)
        return job


class FirstSite:
    """What must hold on every site. `asked` is (answer, what follows) for the site's own questions."""

    asked = ()
    card_for_30g = ()

    def test_a_wrong_answer_and_going_back_end_in_a_job_that_runs(self):
        wizard = Wizard(self, "wizard")
        wizard.answers("echo 'a  b'", PURPOSE, "maybe", "'maybe' is not one of the choices", "?", "Run one first")
        wizard.answers("1", MEMORY, "<", PURPOSE, "train", " free")
        wizard.answers("lots", "neither a size", "300", "holds 300G", "30", TIME, "soon", "not a length of time")
        steps = ["90m", *self.asked, MENU]
        self.assertIn("+ #SBATCH --time=01:30:00", wizard.answers(*steps))
        taught = wizard.command()
        self.assertEqual(taught[:6], ["--workload", "train", "--gpu-mem", "30G", "--hours", "1.5"])
        self.assertEqual([line for line in wizard.text("-J").splitlines()
                          if len(line.rstrip()) >= 80 and not line.startswith("  gsub ")], [])

        job = wizard.submit()
        fields = self.finish(job)
        self.assertEqual(self.log(job), "a  b\n")
        self.assertIn(self.card(job), self.card_for_30g)
        again = self.finish(self.submit(*taught))
        for name in ("Partition", "QOS", "Account", "TimeLimit", "ReqTRES", "TresPerNode", "TresPerJob", "Features"):
            self.assertEqual(again.get(name), fields.get(name), name)

    def test_ctrl_c_and_ctrl_d_queue_nothing(self):
        before = self.queue("all")
        for key, status in (("C-c", 130), ("C-d", 1)):
            wizard = Wizard(self)
            wizard.answers("", PURPOSE, "train", MEMORY, "", TIME, "", *self.asked, MENU)
            wizard.press(key)
            wizard.expect("Nothing was submitted")
            wizard.ends(status)
        self.assertEqual(self.queue("all"), before)


class Stanage(FirstSite, ClusterTest):
    site = "stanage"
    card_for_30g = ("a100",)

    def setUp(self):
        super().setUp()
        user = self.command("id", "-un").stdout.strip()
        # root has an account of its own besides.
        accounts = self.slurm("sacctmgr", "-nP", "list", "association", f"user={user}", "format=account").split()
        self.asked = (ACCOUNT, "") if len(accounts) > 1 else ()


class Crimson(FirstSite, ClusterTest):
    site = "crimson"
    asked = (PREEMPTION, "")
    card_for_30g = ("a40", "l40s")

    def test_a_real_run_is_safe_from_preemption_unless_the_user_allows_it(self):
        wizard = Wizard(self)
        wizard.answers("", PURPOSE, "2", MEMORY, "", TIME, "", PREEMPTION, "yes", "--requeue", "<", PREEMPTION)
        wizard.answer("no", "--no-preempt")
        self.assertIn("nopreempt", self.ran_on(wizard.submit())[0]["Features"])


class Grit(FirstSite, ClusterTest):
    site = "grit"
    card_for_30g = ("l40s",)


class Euler(FirstSite, ClusterTest):
    site = "euler"
    asked = (ACCOUNT, "es_fuge")
    card_for_30g = ("a100", "a100_80gb")

    def reach_account(self):
        wizard = Wizard(self)
        wizard.answers("", PURPOSE, "", MEMORY, "", TIME, "", "public cannot run this job")
        return wizard

    def test_an_account_is_never_guessed(self):
        wizard = self.reach_account()
        wizard.answers("", "there is no default", "public", "has no GPUs", "es_fuje", "did you mean 'es_fuge'")
        wizard.answer("es_\t", MENU)
        self.assertEqual(self.finish(wizard.submit())["Account"], "es_fuge")

    def test_remembering_the_account_keeps_the_rest_of_the_profile(self):
        own = "; mine\n[workload train]\ntime = 9h\n\n[site] ; last\ndefault = account=public (old)\ntitle = Ours"
        real = self.write(self.home / "dotfiles/euler.ini", own)
        real.chmod(0o640)
        link = self.profile("euler", "")
        link.unlink()
        link.symlink_to(real)

        wizard = self.reach_account()
        wizard.answers("es_fuge", "remember", "remember", "now use es_fuge")
        self.assertNotIn("--account", wizard.command())
        self.assertEqual(self.finish(wizard.submit())["Account"], "es_fuge")
        self.assertEqual(real.read_text(), own.replace("last\n", "last\ndefault = account=es_fuge\n; ") + "\n")
        self.assertEqual((link.is_symlink(), real.stat().st_mode & 0o777), (True, 0o640))
        Wizard(self).answers("", PURPOSE, "2", MEMORY, "", "[9 h]", "", MENU)

    def test_a_name_that_a_profile_would_misread_is_not_remembered(self):
        wizard = self.reach_account()
        wizard.answers("x{gpus}", "not one of your accounts", "x{gpus}", MENU, "remember", "cannot take the account")
        self.assertFalse((self.home / ".config/gsub/euler.ini").exists())

    def test_the_answers_outlive_a_rejection_by_the_site(self):
        wizard = Wizard(self)
        wizard.answers("", PURPOSE, "2", MEMORY, "", TIME, "200", ACCOUNT, "es_fuge", MENU)
        wizard.answers("submit", "more than 120 hours", "change", "Which answer", "time", TIME, "100", MENU)
        self.assertEqual(self.finish(wizard.submit())["TimeLimit"], "4-04:00:00")


class Sagehen(FirstSite, ClusterTest):
    site = "sagehen"
    card_for_30g = ("a100",)

    def reach_menu(self, command="", *words, **options):
        wizard = Wizard(self, *words, **options)
        wizard.answers(command, PURPOSE, "", MEMORY, "", TIME, "", MENU)
        return wizard

    def test_enter_alone_shows_a_card(self):
        wizard = self.reach_menu()
        job = int(re.search(r"job (\d+)", wizard.answer("", "Submitted"))[1])
        self.assertIn("l40s", self.log(job).lower())
        self.assertEqual(self.card(self.submit("again")), "l40s")

    def test_colour_is_only_decoration(self):
        coloured, plain = self.reach_menu(), self.reach_menu(env={"NO_COLOR": "1"})
        self.assertEqual(coloured.text(), plain.text())
        self.assertRegex(coloured.text("-e"), r"\033\[32m(\033\[\d+m)*\+ #SBATCH")
        self.assertNotIn("\033", plain.text("-e"))

    def test_ctrl_c_in_the_midst_of_an_answer(self):
        wizard = Wizard(self)
        wizard.type("pyth")
        wizard.expect("> pyth")
        wizard.press("C-c")
        wizard.ends(130)

    def test_a_mistyped_command_is_queried(self):
        self.write("my train's.py", "print(6 * 7)")
        self.write("other.py", "")
        wizard = Wizard(self)
        wizard.answers("pyhton x", "no program or script 'pyhton'", "python3 trian.py", "no file 'trian.py'")
        wizard.answers("other.py", "type python other.py", "echo 'a", "quote is not closed")
        wizard.answers("--hours 4", "not a command", "pyhton x", PURPOSE, "<", RUN)
        wizard.answers("python3 my\t", PURPOSE, "", MEMORY, "a1\t", TIME, "", MENU)
        job = wizard.submit()
        self.assertEqual((self.log(job), self.card(job)), ("42\n", "a100"))

    def test_shell_syntax_is_for_the_job_to_run(self):
        wizard = self.reach_menu('X=5; echo "$X $SLURM_JOB_ID" | tr 5 x >out')
        wizard.answers("save", "which name", "", "gsub job.sh")
        self.assertFalse((self.work / "out").exists())
        for start in (wizard.submit, lambda: self.submit("job.sh")):
            self.finish(job := start())
            self.assertEqual((self.work / "out").read_text(), f"5 {job}\n".replace("5", "x"))

    def test_a_saved_script_keeps_text_as_text_and_overwrites_only_when_told(self):
        words = ["$(touch made)", "it's", "#SBATCH --hold", ""]
        self.write("old.sh", "precious")
        wizard = self.reach_menu(shlex.join(["printf", "<%s>", *words]))
        wizard.answers("save", "which name", "old.sh", "Overwrite it?", "", "as it was", ".", "not a plain file")
        wizard.answer("no/such.sh", "cannot write no/such.sh")
        self.assertEqual((self.work / "old.sh").read_text(), "precious")
        wizard.answers("old.sh", "Overwrite it?", "yes", "Saved old.sh", "quit", "Nothing was submitted")
        wizard.ends(0)
        self.assertIn("\n#GSUB --workload test\n", (self.work / "old.sh").read_text())
        self.assertEqual(self.log(self.submit("old.sh")), "".join(f"<{word}>" for word in words))
        self.assertFalse((self.work / "made").exists())

    def test_a_script_sets_the_defaults_and_is_copied_not_edited(self):
        script = self.script("#SBATCH --gres=gpu:l40s:2", "#SBATCH --time=7:00:00", 'echo "$1"', name="mine.sh")
        text = (self.work / script).read_text()
        wizard = Wizard(self)
        wizard.answers("mine.sh $HOME", "takes no variables", "mine.sh one", PURPOSE, "train", "[l40s]", "", "[7 h]")
        wizard.answers("", "2 x L40S", "save", "which name", "./mine.sh", "never edits", "copy.sh", "gsub copy.sh one")
        self.assertEqual((self.work / script).read_text(), text)
        self.assertEqual((self.work / "copy.sh").read_text(),
                         text.replace("echo", "#GSUB --workload train --gpu l40s\necho"))
        job = wizard.submit()
        self.assertEqual((self.log(job), self.card(job)), ("one\n", "l40s"))

    def test_what_a_script_cannot_have_is_asked_about(self):
        script = self.script("#SBATCH --gres=gpu:64", "#SBATCH --time=99-0", "true")
        wizard = Wizard(self)
        wizard.answers(script, PURPOSE, "train", "How many GPUs", "", MEMORY, "", TIME, "", "there is no default")
        self.assertIn("1 x A100", wizard.answer("2", MENU))

    def test_a_job_that_has_changed_is_shown_again_before_it_is_sent(self):
        wizard = self.reach_menu(self.script("true"))
        self.script("#SBATCH --cpus-per-task=3", "true")
        self.assertIn("3 cores", wizard.answer("submit", "has changed"))
        self.assertEqual(self.finish(wizard.submit())["CPUs/Task"], "3")

    def test_a_sweep_in_the_script_is_run(self):
        script = self.script("#GSUB --workload train --sweep n=1,2", "touch ran-$1")
        wizard = Wizard(self)
        wizard.answers(f"{script} {{n}}", "[train]", "", MEMORY, "", TIME, "", MENU)
        wizard.submit()
        self.until(lambda: (self.work / "ran-1").exists() and (self.work / "ran-2").exists(), "both items")

    def test_trial_plans_share_one_reading_of_the_cluster(self):
        def calls():
            counts = re.findall(r"^\s*REQUEST_(?:BUILD|JOB|NODE|PARTITION)_INFO .* count:(\d+)", self.slurm("sdiag"), re.M)
            return sum(map(int, counts))

        wizard = Wizard(self)
        newer = self.submit("--hold", "--wrap=true")
        before = calls()
        wizard.answer(self.script("#SBATCH -d afterok:999999", "true", name="never.sh"), "the next id to be issued")
        wizard.answer(self.script("#GSUB --soonest", f"#SBATCH -d afterok:{newer}", "true"), PURPOSE)
        self.assertLess((read := calls()) - before, 16)
        wizard.answers("a real run", MEMORY, "", TIME, "", MENU)
        self.assertEqual(calls(), read)
        self.assertEqual(wizard.command()[:2], ["--workload", "train"])
        self.assertIn(f"afterok:{newer}", self.job(wizard.submit())["Dependency"])

    def test_changing_an_answer(self):
        wizard = Wizard(self)
        wizard.answers("", PURPOSE, "", MEMORY, "60G", TIME, "5m", MENU, "s", "could be submit, shell or save")
        wizard.answers("change", "Which answer", "cards", "How many", "two", "not a whole number", "2", "2 x A100")
        wizard.answers("c", "Which answer", "purpose", PURPOSE, "train", "[4 h]", "", MENU)
        self.assertEqual(shlex.join(wizard.command()), "--workload train --gpus 2 --gpu-mem 60G -- nvidia-smi")
        self.assertEqual(self.finish(wizard.submit())["TresPerNode"], "gres/gpu:a100:2")

    def test_opening_a_shell(self):
        wizard = self.reach_menu()
        wizard.type("shell\r")
        wizard.expect("gsub shell --workload test")
        job = self.until(lambda: self.queue("running"), "the shell's job")[0]
        wizard.until(lambda: re.search(r"[$#]$", wizard.last_line().rstrip()), "the shell's prompt")
        wizard.type("echo in-$SLURM_JOB_ID; exit 3\r")
        wizard.expect(f"in-{job}")
        wizard.ends(3)


class NoProfile(ClusterTest):
    site = "mixed"

    def test_the_cards_come_from_the_cluster(self):
        self.fill(*self.nodes("tesla_t4"))
        wizard = Wizard(self)
        wizard.answers("", PURPOSE, "train", "t4 16 GB 0 of 4 free", "l4\t", TIME, "900", "allows", "", MENU)
        self.assertEqual(self.card(wizard.submit()), "l40s")


class OneCardTwoAccounts(ClusterTest):
    definition = {
        "slurm.conf": "NodeName=n CPUs=8 RealMemory=64000 Gres=gpu:a100:2\n"
                      "PartitionName=p Nodes=ALL Default=YES DefMemPerCPU=1000 MaxTime=2:00:00\n",
        "accounts": "add account one\nadd account two\nadd user @USER@ account=one\nadd user @USER@ account=two\n"
                    "modify user @USER@ set DefaultAccount=one\n",
    }

    def test_only_what_matters_is_asked_and_the_account_is_remembered_without_a_profile(self):
        wizard = Wizard(self)
        wizard.answers("", PURPOSE, "", TIME, "", "[one]", "two", MENU, "remember", "now use two")
        self.assertEqual(self.finish(self.submit("--workload", "test", "--", "true"))["Account"], "two")
        Wizard(self).answers("", PURPOSE, "", TIME, "", MENU)


class AnAccountThatSlurmWouldReject(ClusterTest):
    definition = {**OneCardTwoAccounts.definition,
                  "accounts": OneCardTwoAccounts.definition["accounts"] + "add qos fast\nmodify user @USER@ where account=one set qos+=fast\n"}

    def test_it_is_marked(self):
        Wizard(self).answers(self.script("#SBATCH --qos=fast", "true"), PURPOSE, "", TIME, "",
                             "the account two may not use the QoS fast")


class NoCards(ClusterTest):
    definition = "NodeName=n CPUs=8 RealMemory=64000\nPartitionName=p Nodes=ALL Default=YES DefMemPerCPU=1000\n"

    def test_a_job_without_a_card(self):
        wizard = Wizard(self, first="shows no GPUs")
        wizard.answers("", PURPOSE, "", TIME, "", "no GPU, 30 min")
        self.finish(wizard.submit())


class Offline(OfflineTest):
    def test_without_a_terminal_it_refuses_at_once(self):
        self.assertIn("needs a terminal", self.gsub("wizard", status=1).stderr)

    def test_a_bare_gsub_on_a_pipe_or_named_sbatch_reads_a_script(self):
        self.assertIn("the script is empty", self.gsub(status=1).stderr)
        (self.work / "sbatch").symlink_to(GSUB)
        Terminal(self, self.work / "sbatch").expect("reading the script from the terminal")

    def test_an_unknown_site_is_refused_once(self):
        wizard = Wizard(self, "wizard", "--site", "nowhere", first="status 1")
        self.assertEqual(wizard.text().count("unknown site"), 1)

    def test_a_named_site_needs_no_cluster_to_save_a_script(self):
        wizard = Wizard(self, "wizard", "--site", "stanage")
        wizard.answers("", PURPOSE, "", "94 GB", "", TIME, "", "--partition=gpu", "save", "which name", "", "Saved")
        self.assertIn("A100", self.gsub("--site", "sagehen", "--gpu", "a100", "--dry-run", "job.sh").stdout)

    def test_the_first_job_suits_the_make_of_card(self):
        self.profile("amd", "[gpu mi250x]\nmemory = 64G\n[queue gpu]\nset = partition=gpu\n")
        Wizard(self, "wizard", "--site", "amd", first="[rocm-smi]")

    def test_only_the_wizard_needs_readline(self):
        self.assertNotRegex(self.command("ldd", GSUB).stdout, "readline|tinfo")
        self.assertTrue((BUILD / "editor.so").exists())
        (self.work / "build").mkdir()
        (self.work / "etc").symlink_to(ROOT / "etc")
        Wizard(self, program=shutil.copy(GSUB, self.work / "build"), first="built without it").ends(1)
