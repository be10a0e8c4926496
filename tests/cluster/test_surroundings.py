"""Narrow terminals, foreign locales, awkward paths and endless files."""

import json

from harness import GSUB, ClusterTest, OfflineTest
from terminal import Terminal

# A locale with nothing but a decimal comma, so that no package of locales is needed.
CHARMAP = "<code_set_name> ASCII\nCHARMAP\n" + "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128)) + "END CHARMAP\n"
COMMA = 'LC_NUMERIC\ndecimal_point "<U002C>"\nthousands_sep "<U002E>"\ngrouping 3\nEND LC_NUMERIC\n'


def screen(test, command):
    """The lines that a command writes to a terminal of 80 columns, however long they are."""
    terminal = Terminal(test, "sh", "-c", f"{command}; echo the end; read -r line")
    terminal.expect("the end")
    return [line.rstrip() for line in terminal.text("-J").splitlines()]


class Offline(OfflineTest):
    def test_the_cards_fit_a_terminal_and_a_pipe_gets_a_row_for_each_queue(self):
        for site in ("alpine", "delta"):
            lines = screen(self, f"gsub gpus --site {site} --gpu-mem 40G")
            self.assertEqual([line for line in lines if len(line) >= 80], [])
            piped = self.gsub("gpus", "--site", site, "--gpu-mem", "40G").stdout
            self.assertEqual(" ".join(lines[2:-1]).split(), piped.partition("\n")[2].split())

    def test_a_terminal_gets_folded_messages_and_whole_commands(self):
        words = f"--site stanage --dry-run --workload train --gpus 16 --job-name {'n' * 40} -- true"
        lines = screen(self, f"gsub {words}")
        piped = self.gsub(*words.split(), status=1).stderr
        self.assertGreater(len(piped.splitlines()[0]), 80)
        self.assertLess(len(lines[0]), 80)
        self.assertIn("    " + piped.rpartition("try: ")[2].rstrip(), lines)
        self.assertEqual(" ".join(lines[:-1]).split(), piped.split())

    def test_an_endless_file_is_refused_within_bounded_memory(self):
        plan = ("--site", "stanage", "--dry-run")
        self.profile("other", "").with_name("endless.ini").symlink_to("/dev/zero")
        # A sanitizer reserves terabytes of addresses.
        cap = "" if b"__asan_init" in GSUB.read_bytes() else "ulimit -v 400000; "
        for words, cause in [((*plan, "/dev/zero"), "larger than 32 MiB"), (("many", *plan, "/dev/zero"), "larger than 32 MiB"),
                             (("check", "--site", "stanage", "-"), "larger than 32 MiB"),
                             ((*plan, "--each", "/dev/zero", "--", "true"), "larger than 64 MiB"),
                             ((*plan, "--each", "-", "--", "true"), "larger than 64 MiB"),
                             (("profile", "check", "/dev/zero"), "regular file"), (("profile", "show", "endless"), "endless")]:
            done = self.command("sh", "-c", cap + 'exec "$@" </dev/zero', "-", GSUB, *words, status=1)
            self.assertIn(cause, done.stdout + done.stderr)


class Jobs(ClusterTest):
    site = "sagehen"

    def test_a_decimal_comma_changes_nothing(self):
        self.command("localedef", "-c", "-f", self.write("charmap", CHARMAP), "-i", self.write("source", COMMA),
                     self.work / "comma", status=None)
        self.env.update(LOCPATH=str(self.work), LC_ALL="", LC_NUMERIC="comma")
        self.assertEqual(self.command("printf", "%.1f", "1").stdout, "1,0")
        job = self.finish(self.submit("--hours", "1.5", "--mem=1.5G", "--sweep", "x=0.5", "--", "echo", "{x}"))
        self.assertEqual((job["TimeLimit"], job["MinMemoryNode"]), ("01:30:00", "1.50G"))
        self.assertEqual(self.gsub("logs").stdout.splitlines()[-1], "0.5")
        self.assertEqual(json.loads(self.gsub("why", "--json").stdout)["minutes"], 90)
        self.assertIn("such as 4 or 0.5, not '1,5'", self.refused("--hours", "1,5", "--", "true"))

    def test_spaces_and_accents_in_every_path(self):
        folder = self.write("mön dir/ru ns é.txt", "'a b'\nfail\n").parent
        self.script('echo "<$1>"; test "$1" != fail -o -e mended', name="mön dir/trä in.sh")
        self.env.update({f"XDG_{name}_HOME": str(self.home / f"é {name}") for name in ("STATE", "CACHE", "CONFIG")})
        self.submit("--each", "ru ns é.txt", "--output", "lö gs/o ut.log", "trä in.sh", cwd=folder, env={"PWD": folder})
        self.until(lambda: not self.queue(), "the sweep's end")
        self.assertRegex(self.gsub("logs").stdout, "(?s)lö gs/o ut-.*<a b>.*<fail>")
        self.assertEqual([line for line in screen(self, "gsub why") if len(line) >= 80 and not line.startswith("from ")], [])
        (folder / "mended").touch()
        self.assertEqual(self.finish(self.submit("again", "--failed"))["ArrayTaskId"], "2")
