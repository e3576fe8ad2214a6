"""A project to send elsewhere, and ways to look at both ends."""
import json
import subprocess

from tests.support.sandbox import SandboxTest, processes_with

# The far side's processes have it.
FAR_MARK = "ON_THE_FAR_SIDE"

# `pause NAME` on the far side: the first time, it makes ~/NAME and waits for ~/NAME.go.
PAUSE = """
pause() {
    [ -e "$HOME/$1.wanted" ] && [ ! -e "$HOME/$1" ] || return 0
    touch "$HOME/$1"
    until [ -e "$HOME/$1.go" ]; do sleep 0.05; done
}
"""

SPINNER = """// {remark}
static volatile unsigned sink;
__attribute__((noinline)) static void steady(void) {{ for (unsigned i = 0; i < 3000000; i++) sink = sink * 3 + i; }}
/*
{gap}*/
__attribute__((noinline)) static void parse(void) {{ for (unsigned i = 0; i < {rounds}; i++) sink = sink * 5 + i; }}
int main(void) {{ steady(); parse(); }}
"""

COST = ["--extract", "took ([0-9]+)"]


class ProjectTest(SandboxTest):
    def setUp(self):
        super().setUp()
        self.project, self.far = self.home / "ours" / "project", self.home / "far home"
        self.project.mkdir(parents=True)
        self.far.mkdir()
        self.mark = f"{FAR_MARK}={self.home.name}"
        self.shell("git init -q -b main")

    def shell(self, script, folder=None):
        return subprocess.run(["bash", "-ec", script], cwd=folder or self.project, env=self.variables, check=True,
                              stdout=subprocess.PIPE, text=True).stdout

    def commit(self, subject, **files):
        for name, text in files.items():
            (self.project / name).write_text(text)
        self.shell(f"git add -A; git commit -q --allow-empty -m '{subject}'")

    def script(self, name, text):
        """A program outside the project. Gives it as a word of a command."""
        file = self.home / name
        file.write_text(f"#!/bin/sh\n{text}\n")
        file.chmod(0o755)
        return f"'{file}'"

    def nearby(self, name="via", before="", variables=""):
        """A --via to another home on this machine, with none of our variables."""
        return self.script(name, f"{before}\ncd /; exec env -i 'HOME={self.far}' PATH=/usr/bin:/bin '{self.mark}' "
                                 f'{variables} "$@"')

    def start(self, *words, folder=None, **options):
        job = subprocess.Popen(["regress", *words], cwd=folder or self.project, env=self.variables, text=True,
                               stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
        self.addCleanup(job.communicate)
        self.addCleanup(job.kill)
        return job

    def finish(self, job, status):
        """What it printed, as a report if it is one. Its messages are kept in `self.said`."""
        printed, self.said = job.communicate(timeout=300)
        self.assertEqual(job.returncode, status, printed + self.said)
        return json.loads(printed) if printed.startswith("{") else printed

    def regress(self, status, *words, **options):
        return self.finish(self.start(*words, "--format", "json", **options), status)

    def far_processes(self):
        return processes_with(self.mark)

    def commit_spinners(self):
        """Five commits, of which "Slow" makes parse() far slower in one of its two hunks."""
        for subject in ["First", "Second", "Slow", "Fourth", "Fifth"]:
            rounds = 1000 if subject in ("First", "Second") else 20000000
            self.commit(subject, **{"spin.c": SPINNER.format(remark=subject, rounds=rounds, gap="\n" * 9)})

    def check_explained(self, report):
        [culprit] = report["culprits"]
        self.assertEqual(culprit["subject"], "Slow")
        self.assertEqual(report["skipped"], [])
        functions = culprit["confirmation"]["explanation"]["functions"]
        self.assertIn(("parse", "regressed"), [(each["name"], each["verdict"]) for each in functions])
        self.assertEqual(len(culprit["hunks"]), 1)
        self.shell(f"git apply --check '{culprit['revert']['file']}'")


def medians(report):
    return [row[side]["median"] for row in report["results"] for side in "ab" if row.get(side)]
