"""make install, uninstall, dist and deb, as they are used on a cluster.

Only Deliveries compiles gsub, once for each way in which it reaches a machine.
"""

import os
import pwd
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

from harness import BUILD, ROOT, ClusterTest, OfflineTest

VERSION = re.search(r"^VERSION := (\S+)", (ROOT / "Makefile").read_text(), re.MULTILINE)[1]
SOURCES = (".ci", ".gitignore", "CHANGELOG.md", "LICENSE", "Makefile", "README.md", "bin", "completions", "etc", "lib",
           "man", "tests")
BUILD_SECONDS = 900


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


class Making(OfflineTest):
    def make(self, *arguments, folder=ROOT, **options):
        return self.command("make", "-s", "-C", folder, *arguments, timeout=BUILD_SECONDS, **options)

    def found_by_compiler(self, header, library):
        """The paths of a header and a shared library, as this build finds them."""
        include, link = [], []
        if prefix := self.slurm_prefix():
            include, link = [f"-I{prefix}/include"], [f"-L{prefix}/lib64", f"-L{prefix}/lib"]
        trace = self.command("cc", *include, *link, "-H", "-Wl,--trace", "-xc", "-", f"-l{library}",
                             "-o", self.temporary / "sample", stdin=f"#include <{header}>\nint main(void) {{}}")
        return (Path(re.search(rf"/\S*{header}", trace.stderr)[0]),
                Path(re.search(rf"/[^ (\n]*/lib{library}\.so", trace.stdout)[0]))

    def slurm_prefix(self):
        prefix = os.environ.get("SLURM_PREFIX") or self.command(ROOT / "etc/packaging/probe", "slurm").stdout.strip()
        return None if prefix == "/usr" else prefix

    def slurm_under(self, prefix, lib="lib64"):
        """Copy Slurm to a prefix and return its library. Its soname is one that no other folder has."""
        header, library = self.found_by_compiler("slurm/slurm.h", "slurm")
        shutil.copytree(header.parent, prefix / "include/slurm")
        soname = re.search(rb"libslurm\.so\.\d\d", library.read_bytes())[0]
        copy = self.write(prefix / lib / "libslurm.so.00", library.read_bytes().replace(soname, b"libslurm.so.00"))
        copy.with_name("libslurm.so").symlink_to(copy.name)
        self.write(prefix / "bin/sbatch", Path(shutil.which("sbatch")).read_bytes()).chmod(0o755)
        return copy

    def library_under(self, prefix, header, name):
        header, library = self.found_by_compiler(header, name)
        self.write(prefix / "include" / header.name, header.read_bytes())
        for path in (*header.parent.glob(f"{name}_config.h"), *library.parent.glob(f"lib{name}.so*")):
            self.write(prefix / ("include" if path.suffix == ".h" else "lib") / path.name, path.read_bytes())

    def repository(self):
        """A git repository of this folder's files, committed or not."""
        folder = self.work / "origin"
        folder.mkdir()
        self.command("cp", "-R", *(ROOT / name for name in SOURCES), folder)
        for words in (["init"], ["add", "."], ["-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m."]):
            self.command("git", *words, cwd=folder)
        return folder

    def tarball(self, repository):
        self.make("dist", folder=repository)
        return repository / f"build/gsub-{VERSION}.tar.gz"

    def unpacked(self):
        repository = self.repository()
        self.command("tar", "xf", self.tarball(repository))
        shutil.rmtree(repository)
        return self.work / f"gsub-{VERSION}"


class Install(Making, ClusterTest):
    site = "sagehen"

    def install(self, *arguments, **options):
        # -o: other tests are using this build, so it stays as it is.
        return self.make(f"BUILD={BUILD.relative_to(ROOT)}", "-o", "all", "install", *arguments, **options)

    def test_an_installed_tree_finds_its_files_wherever_it_is(self):
        stage = self.work / "a stage"
        self.install(f"DESTDIR={stage}", "PREFIX=/opt/gsub")
        prefix = shutil.move(stage / "opt/gsub", self.work / "moved")
        link = self.work / "gsub"
        link.symlink_to(prefix / "bin/gsub")

        self.assertIn(f"{prefix}/share/gsub/sites/sagehen.ini", self.command(link, "profile", "show").stdout)
        job = self.job_id(self.command(link, "--workload", "test", self.script()))
        self.assertEqual(self.card(job), "l40s")
        self.assertIn("stanage", self.command(prefix / "bin/gsub-sandbox", "--list").stdout)
        for page in ROOT.glob("man/*.[1-8]"):
            self.assertIn(f"share/man/man{page.suffix[1]}/{page.name}", files(prefix))
        self.assertFalse((prefix / "share/gsub/packaging").exists())
        self.assertIn("\nset prefix /opt/gsub\n", (prefix / "share/modulefiles/gsub" / VERSION).read_text())

    def test_the_module_file_quotes_its_prefix(self):
        self.install(f"DESTDIR={self.work}", "PREFIX=/a [b]&'c")
        self.assertIn("\nset prefix /a\\ \\[b\\]&'c\n", (self.work / "a [b]&'c/share/modulefiles/gsub" / VERSION).read_text())

    def test_everyone_can_read_it_whatever_the_umask(self):
        self.addCleanup(os.umask, os.umask(0o077))
        self.install(f"PREFIX={self.work}/apps")
        self.assertEqual({path.stat().st_mode & 0o777 for path in self.work.rglob("*")}, {0o644, 0o755})

    def test_an_upgrade_and_an_uninstall_remove_only_what_gsub_placed(self):
        others = ["bin/other", "etc/gsub/site.ini", "share/gsub/sites/ours.ini", "share/man/man1/other.1"]
        for name in others:
            self.write(name, "")
        self.install(f"PREFIX={self.work}", "ZSH_COMPLETION=old/_gsub")
        self.assertLessEqual({"old/_gsub", "lib/gsub/slurm.so"}, set(files(self.work)))
        self.install(f"PREFIX={self.work}", "SLURM_PREFIX=none")
        self.assertFalse({"old/_gsub", "lib/gsub/slurm.so"} & set(files(self.work)))

        self.make("uninstall", f"PREFIX={self.work}")
        self.assertEqual(files(self.work), others)
        self.assertEqual(sorted(map(str, self.work.rglob("*gsub*"))), [f"{self.work}/etc/gsub", f"{self.work}/share/gsub"])
        self.assertIn("make uninstall PREFIX=", self.make("uninstall", f"PREFIX={self.work}", status=2).stderr)

    def test_installing_over_a_running_copy(self):
        prefix = self.work / "apps"
        self.install(f"PREFIX={prefix}")
        script = self.script("until [ -e go ]; do sleep 0.05; done", "exit 7")
        with subprocess.Popen([prefix / "bin/gsub", "--wait", script], env=self.environment(), cwd=self.work,
                              stdout=subprocess.PIPE) as waiting:
            try:
                self.assertIn(b"Submitted", waiting.stdout.readline())
                self.install(f"PREFIX={prefix}")
                self.assertEqual(os.readlink(f"/proc/{waiting.pid}/exe"), f"{prefix}/bin/gsub (deleted)")
            finally:
                self.write("go", "")
        self.assertEqual(waiting.returncode, 7)


class Choices(Making):
    """What make decides before it compiles anything."""

    def flags(self, *arguments, **options):
        """The flags that the build would use, or make's complaint."""
        path = self.work / "build/flags"
        done = self.make(f"BUILD={path.parent}", *arguments, path, **options)
        return done.stderr if done.returncode else path.read_text()

    def on_path(self, *folders):
        return {"SLURM_PREFIX": None, "PATH": ":".join([*map(str, folders), self.env["PATH"]])}

    def test_slurm_is_found_behind_a_wrapper_or_a_link(self):
        self.slurm_under(self.work / "slurm-1", lib="lib")
        (self.work / "current").symlink_to("slurm-1")
        self.write("site/bin/sbatch", "#!/bin/sh\n").chmod(0o755)
        flags = self.flags(env=self.on_path(self.work / "site/bin", self.work / "current/bin"))
        self.assertIn(f"-isystem {self.work}/current/include", flags)
        self.assertIn(f"-rpath,{self.work}/current/lib\n", flags)

        (self.work / "sbatch").symlink_to("slurm-1/bin/sbatch")
        self.assertIn(f"-rpath,{self.work}/slurm-1/lib\n", self.flags(env=self.on_path(self.work)))

    def test_another_slurms_headers_are_never_borrowed(self):
        self.slurm_under(self.work / "slurm")
        shutil.rmtree(self.work / "slurm/include")
        self.assertIn("lacks include/slurm/slurm.h", self.flags(f"SLURM_PREFIX={self.work}/slurm", status=2))
        plan = self.make("-n", f"BUILD={self.work}/build", env=self.on_path(self.work / "slurm/bin")).stdout
        self.assertRegex(plan, "Built without libslurm.*lacks include/slurm/slurm.h")
        self.assertNotIn("lib/slurm/api.c", plan)

    def test_a_prefix_that_an_upgrade_has_left_behind_is_pointed_out(self):
        for name in ("old", "new"):
            self.slurm_under(self.work / name)
        for name, count in (("old", 1), ("new", 0)):
            plan = self.make("-n", f"BUILD={self.work}/build", f"SLURM_PREFIX={self.work}/{name}",
                             env=self.on_path(self.work / "new/bin")).stdout
            self.assertEqual(plan.count(f"the sbatch on PATH is that of {self.work}/new"), count)

    def test_headers_of_another_series_than_the_library(self):
        self.write("include/slurm/slurm.h", "#define SLURM_VERSION_NUMBER 0x150800\nlong slurm_api_version(void);\n")
        self.assertRegex(self.flags(f"CPPFLAGS=-I{self.work}/include", status=2),
                         r"headers of Slurm 21\.08, but \S+libslurm\S+ is \d\d\.\d\d")

    def test_a_library_that_cannot_be_used_is_named_with_the_remedy(self):
        for header, name in (("ini.h", "inih"), ("jansson.h", "jansson")):
            self.write(f"{name}/{header}", "#include <missing.h>\n")
            self.assertRegex(self.flags(f"CPPFLAGS=-I{self.work}/{name}", status=2),
                             rf"(?s)needs the library {name}.*lib{name}-dev.*make {name.upper()}_DIR=")

    def test_a_folder_without_its_library_is_not_passed_over(self):
        for name in ("INIH_DIR", "JANSSON_DIR"):
            self.assertIn(f"{name}: {self.work} has no", self.flags(f"{name}={self.work}", status=2))

    def test_static_where_there_is_an_archive(self):
        self.assertRegex(self.flags(), r"/libinih\.a .*/libjansson\.a ")
        self.assertIn("-linih -ljansson", self.flags("STATIC=no"))
        self.library_under(self.work, "jansson.h", "jansson")
        self.assertRegex(self.flags(f"LDFLAGS=-L{self.work}/lib"), r"/libinih\.a -ljansson")

    def test_inih_from_its_source(self):
        self.write("inih/ini.h", "int ini_parse_stream(void *, void *, void *, void *);\n")
        self.write("inih/ini.c", "int ini_parse_stream(void *a, void *b, void *c, void *d) { return 0; }\n")
        self.assertNotRegex(self.flags(f"INIH_DIR={self.work}/inih"), "linih|libinih")
        plan = self.make("-n", f"BUILD={self.work}/build", f"INIH_DIR={self.work}/inih").stdout
        self.assertRegex(plan, rf"(?s)-c {self.work}/inih/ini\.c -o (\S+).*libgsub\.a .*\1")

    def test_install_repeats_the_choices_of_the_make_before_it(self):
        self.slurm_under(self.work / "slurm")
        chosen = self.flags("CC=gcc", "CFLAGS=-O1 -DNOTE='\"(a#b)\"'", "LDFLAGS=-Wl,-rpath,'$$ORIGIN'", "STATIC=no",
                            f"SLURM_PREFIX={self.work}/slurm")
        plan = self.make("-n", f"BUILD={self.work}/build", "install", env={"SLURM_PREFIX": None}).stdout
        check = next(line for line in plan.splitlines() if "| cmp" in line)
        self.assertEqual(self.command("sh", "-c", check.partition("| cmp")[0]).stdout, chosen)


class Tarball(Making):
    def test_it_holds_the_commit_and_is_the_same_each_time(self):
        repository = self.repository()
        first = self.tarball(repository).read_bytes()
        self.write(repository / "notes", "")
        self.write(repository / "README.md", "changed")
        self.command("git", "config", "tar.umask", "077", cwd=repository)
        self.assertEqual(self.tarball(repository).read_bytes(), first)
        with tarfile.open(self.tarball(repository)) as archive:
            names = sorted(member.name for member in archive if not member.isdir())
        tracked = self.command("git", "ls-files", cwd=repository).stdout.split()
        self.assertEqual(names, sorted(f"gsub-{VERSION}/{name}" for name in tracked))

    def test_what_it_cannot_make_it_says(self):
        source = self.unpacked()
        self.command("git", "init")
        self.assertIn("no clone", self.make("dist", folder=source, status=2).stderr)
        self.assertIn("DEBEMAIL", self.make("deb", folder=source, status=2, env={"GIT_CONFIG_NOSYSTEM": 1}).stderr)


class Deliveries(Making):
    """A user who is not root submits a job, on a sandbox of their own, once the source is gone."""

    def setUp(self):
        super().setUp()
        self.account = pwd.getpwnam("daemon") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
        self.env["PATH"] = os.environ["PATH"]

    def as_user(self, *argv, **options):
        become = []
        if os.getuid() == 0:
            self.command("chown", "-R", f"{self.account.pw_uid}:{self.account.pw_gid}", self.temporary)
            become = ["setpriv", f"--reuid={self.account.pw_uid}", f"--regid={self.account.pw_gid}", "--clear-groups"]
        return self.command(*become, *argv, timeout=BUILD_SECONDS, **options)

    def install_at_home(self, source, *arguments, **options):
        done = self.as_user("make", "-C", source, "-j2", "install", "PREFIX=~/.local", "CFLAGS=-O0", *arguments, **options)
        shutil.rmtree(source)
        return done

    def run_job(self, prefix):
        """Return who sent the job, gsub or sbatch, and gsub's standard error."""
        # The loader's log names every program that ran.
        done = self.as_user(prefix / "bin/gsub-sandbox", "sagehen", "env", "LD_DEBUG=libs", "LD_DEBUG_OUTPUT=loaded",
                            "gsub", "--workload", "test", "--wait", "--output=log",
                            self.script('echo "$(id -u) $SLURM_JOB_PARTITION $CUDA_VISIBLE_DEVICES"'),
                            env={"TMPDIR": None})
        self.assertEqual(done.stdout, "Submitted batch job 1\n")
        self.assertEqual((self.work / "log").read_text(), f"{self.account.pw_uid} gpu 0\n")
        (self.work / "log").unlink()
        programs = set()
        for path in self.work.glob("loaded.*"):
            programs.update(re.findall(r"initialize program: (?:.*/)?(\S+)", path.read_text()))
            path.unlink()
        self.assertIn("gsub", programs)
        return "sbatch" if "sbatch" in programs else "gsub", done.stderr

    def test_a_clone_against_a_slurm_in_its_own_folder_and_through_its_upgrade(self):
        library = self.slurm_under(self.work / "opt/slurm")
        origin = self.repository()
        self.command("git", "clone", origin.as_uri(), "clone")
        shutil.rmtree(origin)
        self.install_at_home(self.work / "clone",
                             env={"SLURM_PREFIX": None, "PATH": f"{self.work}/opt/slurm/bin:{self.env['PATH']}"})
        sender, errors = self.run_job(self.home / ".local")
        self.assertEqual(sender, "gsub")
        self.assertNotIn("again", errors)

        library.unlink()
        sender, errors = self.run_job(self.home / ".local")
        self.assertEqual(sender, "sbatch")
        self.assertIn("build and install gsub again", errors)

    def test_the_tarball_with_no_slurm_and_libraries_from_another_prefix(self):
        self.library_under(self.home, "ini.h", "inih")
        self.library_under(self.home, "jansson.h", "jansson")
        done = self.install_at_home(self.unpacked(), "SLURM_PREFIX=none", "INIH_DIR=~", "JANSSON_DIR=~")
        self.assertIn("submits through sbatch", done.stdout)
        gsub = self.home / ".local/bin/gsub"
        self.assertRegex(self.command("ldd", gsub).stdout, rf"(?s){self.home}/lib/libinih.*{self.home}/lib/libjansson")

        plan = self.command(gsub, "--site", "stanage", "--gpu-mem", "30G", "--print", "command", self.script(),
                            env={"PATH": self.work})
        self.assertIn("--qos=gpu", plan.stdout)
        sender, errors = self.run_job(self.home / ".local")
        self.assertEqual(sender, "sbatch")
        self.assertNotIn("again", errors)

    def test_the_package(self):
        source = self.unpacked()
        self.make("-j2", "deb", folder=source,
                  env={"DEB_BUILD_OPTIONS": "noopt", "DEBFULLNAME": "Test", "DEBEMAIL": "test@example.org"})
        (package,) = source.glob("build/*.deb")
        control = self.command("dpkg-deb", "--field", package).stdout
        listing = self.command("dpkg-deb", "--contents", package).stdout
        self.command("dpkg-deb", "--extract", package, "root")
        shutil.rmtree(source)

        self.assertIn("Maintainer: Test <test@example.org>\n", control)
        for name in ("libc6", "libinih", "libjansson", *([] if self.slurm_prefix() else ["libslurm"])):
            self.assertRegex(control, f"Depends: .*{name}")
        self.assertEqual({tuple(line.split()[:2]) for line in listing.splitlines()},
                         {(mode, "root/root") for mode in ("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--")})
        self.assertLessEqual({"share/doc/gsub/copyright", "share/man/man1/gsub.1.gz", "share/zsh/vendor-completions/_gsub"},
                             set(files(self.work / "root/usr")))
        self.assertIn("BIND_NOW", self.command("readelf", "--dynamic", "root/usr/bin/gsub").stdout)
        self.assertEqual(self.run_job(self.work / "root/usr")[0], "gsub")
