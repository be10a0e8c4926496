"""A real terminal of 80 columns, for tests that type and read the screen."""

import itertools
import shlex

NUMBERS = itertools.count()


class Terminal:
    """Runs `argv` in a tmux server of its own, with the test's environment, until the test ends."""

    def __init__(self, test, *argv, env=None):
        self.test = test
        self.socket = test.temporary / f"tmux-{next(NUMBERS)}"
        # With two words or more tmux runs the command itself, without a shell.
        test.command("tmux", "-S", self.socket, "-f", "/dev/null", "-u", "new-session", "-d", "-x", 80, "-y", 24,
                     "-c", test.work, "env", *argv, env={"SHELL": "/bin/bash", **(env or {})})
        test.addCleanup(self.tmux, "kill-server", status=None)

    def tmux(self, *arguments, **options):
        return self.test.command("tmux", "-S", self.socket, *arguments, **options).stdout

    def text(self, *flags):
        """All that has been shown. -J joins the lines that the terminal wrapped, and -e keeps the colours."""
        return self.tmux("capture-pane", "-p", "-S", "-", *flags).rstrip()

    def last_line(self):
        return self.text("-J").rpartition("\n")[2]

    def type(self, text):
        if text:
            self.tmux("send-keys", "-H", *(f"{byte:x}" for byte in text.encode()))

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def until(self, condition, what):
        return self.test.until(condition, lambda: f"{what} on this screen:\n{self.text()}")

    def expect(self, words, after=0):
        """Wait for the words, however they are folded, beyond the first `after` characters."""
        self.until(lambda: words in " ".join(self.text("-J")[after:].split()), shlex.quote(words))
