"""Full disks, read-only folders and damaged files."""
import json
import os
import random
import subprocess
import sys
import unittest

from tests.faults.project import ProjectTest
from tests.support.sandbox import OWN_MOUNTS, may_mount

if "REGRESS_TEST_MOUNTS" not in os.environ and may_mount():
    os.execvpe("unshare", [*OWN_MOUNTS, *sys.orig_argv], os.environ | {"REGRESS_TEST_MOUNTS": "1"})

BISECT = ["bisect", "--good", "start"]


@unittest.skipUnless("REGRESS_TEST_MOUNTS" in os.environ, "this user may not have a mount namespace")
class Disks(ProjectTest):
    def small_disk(self, folder):
        folder.mkdir(parents=True)
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder], check=True)
        self.addCleanup(subprocess.run, ["umount", folder], check=True)
        return folder

    def fill(self, disk, pages_left=0):
        room = os.statvfs(disk)
        (disk / "ballast").write_bytes(b"x" * room.f_bsize * max(room.f_bavail - pages_left, 0))

    def test_a_bisect_goes_on_wherever_the_cache_ran_full(self):
        disk = self.small_disk(self.home / ".cache")
        stops = 0
        for pages_left in [*range(0, 30), *range(30, 300, 15)]:
            with self.subTest(pages_left=pages_left):
                self.report("cache", "clear")
                self.fill(disk, pages_left)
                job = self.start("regress", *BISECT)
                out, err = job.communicate()
                (disk / "ballast").unlink()
                if job.returncode == 1:
                    self.assertIn(f"The culprit is {self.culprit}", out)
                else:
                    stops += 1
                    self.assertEqual(job.returncode, 3, err)
                    self.assertRegex(err, "the disk is full; make room")
                self.assertEqual(self.assert_finds_culprit(*BISECT)["skipped"], [])
                self.assert_nothing_left()
        self.assertGreater(stops, 30)

    def test_a_full_disk_keeps_the_old_baseline_and_shows_the_new_numbers(self):
        disk = self.small_disk(self.project / ".regress")
        self.report("record", "v1")
        before = (disk / "baselines/v1.json").read_bytes()
        self.fill(disk)
        out, err = self.finish(self.start("regress", "record", "v1"), [2])
        self.assertIn("12.5", out)
        self.assertRegex(err, "v1.json: the disk is full; make room")
        self.assertEqual((disk / "baselines/v1.json").read_bytes(), before)
        self.assert_nothing_left()

    def test_a_full_disk_keeps_the_history_and_the_old_report(self):
        disk = self.small_disk(self.home / ".local")
        self.report("run")
        (disk / "report.json").write_text("old")
        self.fill(disk)
        out, err = self.finish(self.start("regress", "run", "--format", "json", "--output", disk / "report.json"), [2])
        self.assertRegex(" ".join(json.loads(out)["notes"]), "not added to the history.*make room")
        self.assertIn("make room", err)
        self.assertEqual((disk / "report.json").read_text(), "old")
        (disk / "ballast").unlink()
        self.assertEqual(self.stored_points(), 1)

    def test_a_read_only_cache_names_the_way_out(self):
        disk = self.small_disk(self.home / ".cache")
        for is_used in False, True:
            if is_used:
                self.report(*BISECT, "--max-runs", "12", status=4)
            subprocess.run(["mount", "-o", "remount,ro,bind", disk], check=True)
            for words in BISECT, ["ci"], ["record", "v1"]:
                self.assertRegex(self.complaint(*words), r"\.cache.*Read-only.*set XDG_CACHE_HOME to a writable")
            if is_used:
                self.assertRegex(self.complaint("cache", "clear"), r"\.cache.*Read-only.*XDG_CACHE_HOME")
            self.report("cache", "show")
            self.report("run", "--no-config", "--run", "true")
            subprocess.run(["mount", "-o", "remount,rw,bind", disk], check=True)
        self.assertGreater(self.assert_finds_culprit(*BISECT)["resumed_runs"], 0)


def damaged(content, rng):
    """Cut short, or with a stretch of zeros or noise, as a crash or a bad disk leaves a file."""
    start = rng.randrange(1, len(content))
    length = min(rng.choice([1, 64, 4096]), len(content) - start)
    filling = rng.choice([None, bytes(length), rng.randbytes(length)])
    return content[:start] + (b"" if filling is None else filling + content[start + length:])


class Damage(ProjectTest):
    def try_damage(self, file, words, statuses, advice):
        """The command either does its job, or refuses the file, leaves it as it is and says what to do."""
        rng = random.Random(1)
        whole = file.read_bytes()
        refusals = 0
        for trial in range(40):
            with self.subTest(trial=trial):
                file.write_bytes(content := damaged(whole, rng))
                job = self.start("regress", *words, errors="replace")
                _, err = self.finish(job, [2, *statuses])
                if job.returncode == 2:
                    refusals += 1
                    self.assertRegex(err, f"{file.name}.*{advice}")
                    self.assertEqual(file.read_bytes(), content)
        self.assertGreater(refusals, 5)
        self.assert_nothing_left()

    def test_baseline(self):
        self.report("record", "v1")
        self.try_damage(self.project / ".regress/baselines/v1.json", ["baseline", "show", "v1"], [0], "record")

    def test_history(self):
        self.report("ci", "--no-bisect", status=1)
        file, = self.home.glob(".local/**/*.sqlite")
        self.try_damage(file, ["history"], [0], "restore it")
        file.write_bytes(b"no database" * 1000)
        self.assertIn("restore it", " ".join(self.report("run")["notes"]))
        self.assertEqual(file.read_bytes(), b"no database" * 1000)

    def test_journal(self):
        words = [*BISECT, "--max-runs", "12"]
        self.report(*words, status=4)
        file, = self.cache.glob("journals/*/journal.sqlite")
        self.try_damage(file, words, [4], "--fresh")
        self.assert_finds_culprit(*BISECT, "--fresh")

    def test_a_build_with_a_damaged_record_is_made_again(self):
        self.assert_finds_culprit(*BISECT)
        for record in self.cache.glob("builds/*/record.json"):
            record.write_bytes(record.read_bytes()[:50])
        self.assertEqual(self.assert_finds_culprit(*BISECT)["builds"], 5)


unittest.main(verbosity=2)
