"""The manual and the help agree with the tables."""

import re

from harness import ROOT, OfflineTest


class Manual(OfflineTest):
    page = (ROOT / "man/gsub.1").read_text().replace("\\-", "-")

    def test_each_of_gsubs_options_is_described(self):
        table = (ROOT / "lib/request/option_table.c").read_text()
        own = re.findall(r'\{"([\w-]+)", VALUE_\w+,\s+\.flags = OPTION_(?:INTENT|GENERAL)', table)
        tags = " ".join(re.findall(r"(?m)^\.TP\n(.*)", self.page))
        self.assertGreater(len(own), 15)
        self.assertEqual([name for name in own if not re.search(rf"--{name}(?![\w-])", tags)], [])

    def test_each_verb_is_described(self):
        verbs = re.findall(r'\{"(\w+)", cmd_', (ROOT / "lib/cmd/verbs.c").read_text())
        self.assertGreater(len(verbs), 2)
        self.assertEqual([verb for verb in verbs if f"gsub {verb}" not in self.page], [])
