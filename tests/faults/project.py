"""A repository to run regress in, and what must hold there after any fault."""
import json
import sqlite3
import subprocess
from contextlib import closing, suppress

from tests.support.sandbox import SandboxTest, processes_with, wait_until

HISTORY = r"""
git init -qb main
echo .regress > .git/info/exclude
cat > regress.toml <<'END'
build = "cp cost built"
[[benchmark]]
name = "cost"
run = "cat built"
extract = '([0-9.]+)'
[ci]
against = "start"
bisect = true
END
for step in 0 1 2 3 4 5 6 7 8; do
    if ((step < 5)); then echo 10.5; else echo 12.5; fi > cost
    echo $step > step
    git add -A && git commit -qm "Step $step"
done
git branch start HEAD~8
"""


class ProjectTest(SandboxTest):
    def setUp(self):
        super().setUp()
        self.project = self.home / "project"
        self.project.mkdir()
        self.cache = self.home / ".cache/regress"
        self.variables["TMPDIR"] = str(self.home)
        self.shell(HISTORY)
        self.culprit = self.shell("git rev-parse HEAD~3")

    def start(self, *words, **options):
        options = {"cwd": self.project, "env": self.variables, "stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen(words, **options)

    def finish(self, process, statuses):
        out, err = process.communicate(timeout=300)
        self.assertIn(process.returncode, statuses, f"{process.args}\n{out}\n{err}")
        return out, err

    def shell(self, script):
        return self.finish(self.start("bash", "-e", "-c", script), [0])[0].strip()

    def report(self, *words, status=0, **options):
        process = self.start("regress", words[0], "--format", "json", *words[1:], **options)
        return json.loads(self.finish(process, [status])[0])

    def complaint(self, *words, status=2):
        return self.finish(self.start("regress", *words), [status])[1]

    def assert_finds_culprit(self, *words):
        report = self.report(*words, status=1)
        self.assertEqual([culprit["commit"] for culprit in report["culprits"]], [self.culprit])
        return report

    def fingerprint(self):
        """Of the user's files, with their index and branches."""
        return self.shell("find . -name .regress -prune -o -type f -exec cksum {} + | sort")

    def assert_no_process(self):
        with suppress(TimeoutError):
            wait_until(lambda: not processes_with(f"HOME={self.home}"), 30)
        self.assertEqual(processes_with(f"HOME={self.home}"), {})

    def assert_nothing_left(self):
        self.assert_no_process()
        self.assertEqual(list(self.home.glob("**/work/job-*")) + list(self.project.glob("**/.regress-*.tmp")), [])

    def stored_points(self):
        """Checks every database, and counts the history's results."""
        points = 0
        for file in self.home.glob("**/*.sqlite"):
            with closing(sqlite3.connect(file)) as database:
                self.assertEqual(database.execute("PRAGMA integrity_check").fetchall(), [("ok",)], file)
                if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'results'").fetchone():
                    points += database.execute("SELECT count(*) FROM results").fetchone()[0]
        return points
