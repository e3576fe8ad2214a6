"""kill -9 at random moments, and many jobs at once."""
import os
import random
import signal
import subprocess
import time
import unittest

from tests.faults.project import ProjectTest
from tests.support.sandbox import wait_until

KILLS = 100


class Kills(ProjectTest):
    def kill_at_random_moments(self, words, status, check):
        """Kills the job, alone or with its group, until that has hit a hundred times."""
        rng = random.Random(1)
        before = self.fingerprint()
        start = time.monotonic()
        self.report(*words, status=status)
        longest = time.monotonic() - start
        points = self.stored_points()
        kills = 0
        while kills < KILLS:
            # Otherwise nearly every job would find its builds in the cache.
            if rng.random() < 0.3:
                self.report("cache", "clear")
            job = self.start("regress", *words, process_group=0, stdout=subprocess.DEVNULL)
            time.sleep(rng.uniform(0, longest))
            rng.choice([os.kill, os.killpg])(job.pid, signal.SIGKILL)
            self.finish(job, [-signal.SIGKILL, status])
            kills += job.returncode < 0
            longest *= 1.02 if job.returncode < 0 else 0.95
            self.assert_no_process()
            earlier, points = points, self.stored_points()
            self.assertGreaterEqual(points, earlier)
            check(rng)
        self.report(*words, status=status)
        self.assert_nothing_left()
        self.assertEqual(self.fingerprint(), before)

    def test_record(self):
        def baseline_is_whole(_):
            recording, = self.report("baseline", "show", "v1")["recordings"]
            self.assertEqual(recording["results"][0]["a"]["samples"], [12.5] * 30)

        self.kill_at_random_moments(["record", "v1"], 0, baseline_is_whole)

    def going_on(self, words):
        # Left alone for a while, the kills also hit a job that is itself going on.
        return lambda rng: rng.random() < 0.3 and self.assert_finds_culprit(*words)

    def test_ci(self):
        self.kill_at_random_moments(["ci"], 1, self.going_on(["ci"]))

    def test_bisect(self):
        words = ["bisect", "--good", "start", "--artifact", "built"]
        self.kill_at_random_moments(words, 1, self.going_on(words))

    def test_a_long_run_does_not_outlive_us(self):
        hangs = "touch ~/started; trap '' TERM; sleep 600 & sleep 600"
        for options in [], ["--metric", "rss"], ["--at-once", "--warmup", "0"], ["--prepare", hangs]:
            if "--at-once" in options and len(os.sched_getaffinity(0)) < 2:
                continue
            with self.subTest(options):
                (self.home / "started").unlink(missing_ok=True)
                job = self.start("regress", "compare", "--no-config", "--run", hangs, *options)
                wait_until((self.home / "started").exists)
                job.kill()
                self.finish(job, [-signal.SIGKILL])
                self.assert_nothing_left()

    def test_nothing_stays_stopped_after_a_sliced_pair(self):
        # The first four runs are not sliced. Then each side spins, in a session of its own.
        (self.project / "spin").write_text("echo >> ~/runs; [ $(wc -l < ~/runs) -le 4 ] || setsid -w sh inner")
        (self.project / "inner").write_text("echo >> ~/spinning; seq 3000000 > /dev/null; echo >> ~/spinning; "
                                            "while :; do :; done")
        spinning = self.home / "spinning"
        for number in signal.SIGKILL, signal.SIGINT:
            with self.subTest(number):
                spinning.write_text("")
                (self.home / "runs").write_text("")
                job = self.start("regress", "compare", "--no-config", "--sliced", "--run", "sh spin")
                wait_until(lambda: len(spinning.read_text()) == 4)
                job.send_signal(number)
                self.finish(job, [-signal.SIGKILL, 128 + signal.SIGINT])
                self.assert_nothing_left()


class Crowds(ProjectTest):
    def test_eight_jobs_at_once(self):
        before = self.fingerprint()
        jobs = [["record", "v1"], ["record", "v1", "--platform", "other"], ["compare", "--rev", "start"],
                ["cache", "clear"], *2 * [["ci"], ["bisect", "--good", "start"]]]
        for words, job in [(words, self.start("regress", *words)) for words in jobs]:
            out, _ = self.finish(job, [0 if words[0] in ("record", "cache") else 1])
            if words[0] in ("ci", "bisect"):
                self.assertIn(f"The culprit is {self.culprit}", out)
        self.assertEqual(len(self.report("baseline", "show", "v1")["recordings"]), 2)
        self.assertEqual(self.stored_points(), 2 * 1 + 3 * 2)
        self.assert_nothing_left()
        self.assertEqual(self.fingerprint(), before)


unittest.main(verbosity=2)
