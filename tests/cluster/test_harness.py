"""Nothing that went wrong may be counted as a pass."""

from harness import ROOT, OfflineTest

FAULTY_C = """
#include <limits.h>
#include <stdlib.h>
int main(int argc, char **argv)
{
	char *volatile block = malloc(1);
	volatile int number = INT_MAX;
	if (argv[1][0] == 'a')
		block[argc] = 0;
	else
		number += argc;
	free(block);
	return 1;
}
"""


class Sanitizers(OfflineTest):
    def test_a_report_fails_whatever_the_expected_status(self):
        source = self.write("faulty.c", FAULTY_C)
        self.command("cc", "-fsanitize=address,undefined", "-fno-sanitize=object-size", source, "-o", "faulty")
        for fault, report in (("address", "heap-buffer-overflow"), ("undefined", "signed integer overflow")):
            with self.assertRaisesRegex(AssertionError, report):
                self.command("./faulty", fault, status=None)


class Runner(OfflineTest):
    def summary(self, body, status):
        path = self.write("test_sample.py", "import os, unittest\nclass Sample(unittest.TestCase):\n" + body)
        return self.command(ROOT / "tests/run", path, status=status).stdout.splitlines()[-1]

    def test_a_pass(self):
        self.assertEqual(self.summary(" def test_a(self): print('no newline', end='')", 0), "1 passed, 0 failed")

    def test_each_kind_of_failure(self):
        for body in (" def test_a(self): self.fail()",
                     " def test_a(self): self.skipTest('no')",
                     " def test_a(self): os._exit(0)",
                     " def test_a(self):\n  with self.subTest(): self.fail()",
                     " def test_a(self): pass\n @classmethod\n def setUpClass(cls): raise OSError",
                     " not python!",
                     " pass"):
            self.assertEqual(self.summary(body, 1), "0 passed, 1 failed", body)
