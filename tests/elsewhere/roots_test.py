"""Jobs and the portable file in other roots, through bubblewrap: busybox alone, and an older Debian without git."""
import os
import shlex
import shutil
import signal
import subprocess
import unittest

from tests.elsewhere.project import COST, FAR_MARK, PAUSE, ProjectTest, medians
from tests.support.sandbox import REGRESS, SOURCE, skip_all, wait_until

DEBIAN = SOURCE / "build-tools/debian-root"
PORTABLE = REGRESS.parent / "portable/regress"
BUSYBOX = shutil.which("busybox")
HAS_BUSYBOX = BUSYBOX and subprocess.run(["ldd", BUSYBOX], capture_output=True).returncode != 0


class Roots(ProjectTest):
    def inside(self, root, *more):
        return ["bwrap", "--ro-bind", str(root), "/", "--bind", str(self.far), "/root", "--proc", "/proc",
                "--dev", "/dev", "--tmpfs", "/tmp", "--unshare-net", "--clearenv", "--setenv", "HOME", "/root",
                "--setenv", "PATH", "/usr/bin:/bin", "--setenv", FAR_MARK, self.home.name, *more]

    def busybox_root(self):
        root = self.home / "busybox"
        for folder in ("bin", "root", "proc", "dev", "tmp"):
            (root / folder).mkdir(parents=True)
        shutil.copy(BUSYBOX, root / "bin")
        for name in set(self.shell("busybox --list").split()) - {"busybox"}:
            (root / "bin" / name).symlink_to("busybox")
        return root

    @unittest.skipUnless(HAS_BUSYBOX, "there is no static busybox")
    def test_busybox_has_no_c_library_and_no_git(self):
        via = shlex.join(self.inside(self.busybox_root(), "--unshare-pid"))
        for cost in (100, 101, 300, 301):
            self.commit(f"Cost {cost}", cost=f"took {cost}")
        report = self.regress(1, "bisect", "--good", "HEAD~3", "--via", via, "--threshold", "10%",
                              "--build", "git describe --always && cp cost built", "--run", "cat built", *COST)
        self.assertEqual([each["subject"] for each in report["culprits"]], ["Cost 300"])
        report = self.regress(0, "run", "--via", via, "--run", "true", "--metric", "rss", "--runs", "2")
        self.assertGreater(medians(report)[0], 0)

    @unittest.skipUnless(DEBIAN.exists(), "scripts/deps --elsewhere makes the root")
    def test_a_bisect_to_the_hunk_in_debian_whose_container_is_lost(self):
        # With its own processes, a cut ends the job too, which then goes on from its journal.
        via = self.script("via", f"echo $$ > '{self.home}/id'; exec "
                          + shlex.join(self.inside(DEBIAN, "--unshare-pid", "--die-with-parent")) + ' "$@"')
        self.commit("Scripts", make=PAUSE + "pause build; [ ! -e ~/profile ] || pause hunks; cc -g -O1 spin.c -o spin",
                    bench=PAUSE + '[ -z "$REGRESS_PROFILING" ] || pause profile; exec ./spin')
        self.commit_spinners()
        phases = ["build", "profile", "hunks"]
        for phase in phases:
            (self.far / f"{phase}.wanted").touch()
        job = self.start("bisect", "--good", "HEAD~4", "--explain", "--hunks", "--no-guess", "--first", "--fresh",
                         "--via", via, "--build", "sh make", "--run", "sh bench", "--threshold", "30%",
                         "--format", "json")
        for phase in phases:
            wait_until(lambda: (self.far / phase).exists() or job.poll() is not None)
            self.assertIsNone(job.poll())
            os.kill(int((self.home / "id").read_text()), signal.SIGKILL)
        report = self.finish(job, 1)
        self.check_explained(report)
        self.assertIn("from the journal", self.said)
        self.assertEqual(self.far_processes(), {})

    @unittest.skipUnless(DEBIAN.exists(), "scripts/deps --elsewhere makes the root")
    def test_layouts_are_linked_there(self):
        self.commit_spinners()
        report = self.regress(1, "compare", "--rev", "HEAD~4", "--via", shlex.join(self.inside(DEBIAN)),
                              "--layouts", "12", "--build", "cc -O1 spin.c -o spin", "--run", "./spin",
                              "--threshold", "30%")
        self.assertTrue(report["results"][0]["layouts"])
        self.assertIn("Debian", report["machine"]["facts"]["distribution"])

    @unittest.skipUnless(PORTABLE.exists(), "the portable file was not built")
    def test_the_portable_file(self):
        shutil.copy(PORTABLE, self.far / "regress")
        roots = [*([self.busybox_root()] if HAS_BUSYBOX else []), *([DEBIAN] if DEBIAN.exists() else [])]
        for start in [*(self.inside(root, "--chdir", "/tmp", "/root/regress") for root in roots), [str(PORTABLE)]]:
            with self.subTest(start[:3]):
                for job in (["--run", "echo took 7", *COST], ["--variant", "capture/two-memcpy", "--filter", "rank6"],
                            ["--via", "env HOME=/root/other" if len(start) > 1 else self.nearby(), "--run", "true"]):
                    self.assertIn("2 runs", self.shell(shlex.join([*start, "run", "--runs", "2", *job]) + " 2>&1"))

    @unittest.skipUnless(PORTABLE.exists(), "the portable file was not built")
    def test_the_portable_file_mends_its_copy_and_knows_its_own_damage(self):
        self.shell(f"'{PORTABLE}' --version; rm ~/.cache/regress/portable/*/light/lib/regress/libgit2*;"
                   f"'{PORTABLE}' --version; ls ~/.cache/regress/portable/*/light/lib/regress/libgit2*")
        damaged = bytearray(PORTABLE.read_bytes())
        damaged[-5000] ^= 1
        (self.far / "regress").write_bytes(damaged)
        (self.far / "regress").chmod(0o755)
        self.assertIn("damaged", self.shell("HOME=$PWD ./regress --version 2>&1 || [ $? = 2 ]", self.far))


if not shutil.which("bwrap") or subprocess.run(["bwrap", "--ro-bind", "/", "/", "--unshare-pid", "--unshare-net",
                                                "--proc", "/proc", "true"]).returncode != 0:
    skip_all()
unittest.main()
