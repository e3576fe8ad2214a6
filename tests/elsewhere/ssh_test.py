"""Jobs through a real sshd that shares no files with us. Needs root, and scripts/deps --elsewhere."""
import os
import pty
import signal
import subprocess
import sys
import unittest

from tests.elsewhere.project import COST, PAUSE, ProjectTest, medians
from tests.elsewhere.sshd import ADDRESS, PASSWORD, Sshd, go_apart
from tests.support.sandbox import REGRESS, SOURCE, skip_all, wait_until

# It lets that many bytes through, and then closes.
CUTTER = "import os, sys\nleft = int(sys.argv[1])\nwhile left and (piece := os.read(0, min(left, 65536))):\n" \
         "    left -= len(piece)\n    sys.stdout.buffer.write(piece)\n    sys.stdout.flush()\n"


class Ssh(ProjectTest):
    def setUp(self):
        super().setUp()
        self.mark = self.mark.replace(" ", "-")
        self.server = Sshd(self.home / "keys", self.far, [self.home, REGRESS.parent, SOURCE], f"SetEnv {self.mark}")
        self.addCleanup(self.server.close)
        (self.far / ".bashrc").write_text("echo Welcome; printf 'no end of line'")
        self.ssh = f"{self.server.ssh} {ADDRESS}"
        self.via = ["--via", self.script("via", f"""cd '{self.home}'; echo $$ > id
            read -r bytes < cuts; sed -i 1d cuts; [ -n "$bytes" ] || exec {self.ssh} "$@"
            exec bash -c 'exec "$@" < <(/usr/bin/python3 cutter.py $0)' "$bytes" {self.ssh} "$@" """)]
        (self.home / "cuts").touch()
        (self.home / "cutter.py").write_text(CUTTER)

    def cut(self):
        os.kill(int((self.home / "id").read_text()), signal.SIGKILL)

    def await_pause(self, name, job):
        wait_until(lambda: (self.far / name).exists() or job.poll() is not None)
        self.assertIsNone(job.poll())

    def start_pausing(self, *words, **options):
        self.commit("Cheap", cost="took 100", bench=PAUSE + """echo >> ~/runs
            [ "$(wc -l < ~/runs)" != 9 ] || pause run; cat cost""")
        self.commit("Dear", cost="took 300")
        for file in ("run", "runs"):
            (self.far / file).unlink(missing_ok=True)
        (self.far / "run.wanted").touch()
        job = self.start("compare", "--rev", "HEAD~", *self.via, "--run", "sh bench", *COST, "--format", "json", *words,
                         **options)
        self.await_pause("run", job)
        return job

    def test_a_bisect_to_the_hunk_with_a_cut_in_each_phase(self):
        self.commit("Data", data=os.urandom(3000000).hex(),
                    make=PAUSE + "pause build; [ ! -e ~/profile ] || pause hunks; cc -g -O1 spin.c -o spin",
                    prepare=PAUSE + "pause run",
                    bench=PAUSE + '[ -z "$REGRESS_PROFILING" ] || pause profile; exec ./spin')
        self.commit_spinners()
        # The first is within the program, and the others are within the project's files, once that is there.
        (self.home / "cuts").write_text("1000000\n")
        self.regress(0, "env", *self.via)
        (self.home / "cuts").write_text("8000\n2000000\n")
        phases = ["build", "run", "profile", "hunks"]
        for phase in phases:
            (self.far / f"{phase}.wanted").touch()
        job = self.start("bisect", "--good", "HEAD~4", "--explain", "--hunks", "--no-guess", "--first", *self.via,
                         "--build", "sh make", "--prepare", "sh prepare", "--run", "sh bench", "--threshold", "30%",
                         "--format", "json")
        for phase in phases:
            self.await_pause(phase, job)
            before = (self.home / "id").read_text()
            self.cut()
            wait_until(lambda: (self.home / "id").read_text() not in ("", before))
            (self.far / f"{phase}.go").touch()
        report = self.finish(job, 1)
        self.check_explained(report)
        self.assertEqual(report["machine"]["host"], "far-box")
        self.assertGreaterEqual(self.said.count("Lost the connection"), 3)
        self.assertNotIn("Starting it again", self.said)
        self.assertEqual((self.home / "cuts").read_text(), "")

    def test_a_job_ends_while_the_cable_is_out_and_no_run_is_lost(self):
        self.variables["REGRESS_VIA_PATIENCE"] = "20s"
        job = self.start_pausing()
        before = (self.home / "id").read_text()
        self.server.set_cable("down")
        (self.far / "run.go").touch()
        jobs = self.far / ".local/share/regress/via/jobs"
        wait_until(lambda: list(jobs.glob("*/result")) and (self.home / "id").read_text() != before)
        self.server.set_cable("up")
        report = self.finish(job, 1)
        self.assertEqual(medians(report), [100, 300])
        self.assertEqual(report["runs"], len((self.far / "runs").read_text()))

    def test_nothing_runs_on_after_a_signal(self):
        # Far longer than we wait, so that it is not patience that ends the job.
        self.variables["REGRESS_VIA_PATIENCE"] = "1h"
        for number in (signal.SIGINT, signal.SIGKILL):
            with self.subTest(number):
                job = self.start_pausing(start_new_session=True)
                self.assertTrue(self.far_processes())
                os.killpg(job.pid, number)
                if number == signal.SIGINT:
                    self.assertTrue(self.finish(job, 130)["interrupted"])
                wait_until(lambda: not self.far_processes())

    def test_nothing_runs_on_after_a_timeout(self):
        report = self.regress(3, "run", *self.via, "--run", "setsid sleep 999 & sleep 999", "--timeout", "0.2s")
        self.assertIn("time limit", report["results"][0]["error"])
        wait_until(lambda: not self.far_processes())

    def test_a_password_is_asked_for_on_the_terminal(self):
        words = ["regress", "run", "--via", f"{self.server.without_key} {ADDRESS}", "--run", "echo took 7", *COST]
        ours, theirs = pty.openpty()
        job = subprocess.Popen(["setsid", "--ctty", "--wait", *words], cwd=self.project, env=self.variables,
                               stdin=theirs, stdout=subprocess.PIPE, stderr=theirs, text=True)
        shown = b""
        while b"password:" not in shown:
            shown += os.read(ours, 1000)
        os.write(ours, PASSWORD.encode() + b"\n")
        self.assertIn("far-box", job.communicate(timeout=120)[0])
        self.assertEqual(job.returncode, 0)
        os.close(ours)
        os.close(theirs)

        self.regress(2, *words[1:], start_new_session=True)
        self.assertRegex(self.said, r"(?s)a key or an agent.*Permission denied")

    def test_a_terminal_is_refused(self):
        self.regress(2, "run", "--via", f"{self.server.ssh} -tt {ADDRESS}", "--run", "true")
        self.assertIn("leave out its -t", self.said)


if not go_apart(["-m", "tests.elsewhere.ssh_test", str(REGRESS), *sys.argv[1:]]):
    skip_all()
unittest.main()
