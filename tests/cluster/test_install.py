"""make install and make uninstall."""

import shutil

from harness import BUILD, ROOT, ClusterTest


class Install(ClusterTest):
    site = "sagehen"

    def make(self, *arguments):
        # -o: install what was built, with whatever flags that was.
        self.command("make", "-C", ROOT, f"BUILD={BUILD.relative_to(ROOT)}", "-o", "all", *arguments)

    def test_an_installed_tree_finds_its_files_wherever_it_is(self):
        stage = self.work / "a stage"
        self.make("install", f"DESTDIR={stage}", "PREFIX=/opt/gsub")
        prefix = shutil.move(stage / "opt/gsub", self.work / "moved")
        link = self.work / "gsub"
        link.symlink_to(prefix / "bin/gsub")

        self.assertIn(f"{prefix}/share/gsub/sites/sagehen.ini", self.command(link, "profile", "show").stdout)
        job = self.job_id(self.command(link, "--workload", "test", self.script()))
        self.assertEqual(self.card(job), "l40s")
        self.assertIn("stanage", self.command(prefix / "bin/gsub-sandbox", "--list").stdout)
        for page in ("man1/gsub.1", "man5/gsub-profile.5", "man1/gsub-sandbox.1"):
            self.assertTrue((prefix / "share/man" / page).is_file())

        other = self.write(prefix / "bin/other", "")
        self.make("uninstall", f"PREFIX={prefix}")
        self.assertEqual([path for path in prefix.rglob("*") if not path.is_dir()], [other])
