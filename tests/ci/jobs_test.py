"""Runs the steps of the jobs in configs/ci on clones like those that the services make."""
import json
import os

import shutil
import subprocess
import unittest

from tests.support.sandbox import SOURCE, SandboxTest, skip_all

try:
    import yaml
except ImportError:
    skip_all()

PROJECT = r"""
git init -qb main origin && cd origin
printf '[[benchmark]]\nrun = "cat cost"\nextract = "([0-9]+)"\n[ci]\nbisect = true\n' > regress.toml
echo 100 > cost && git add -A && git commit -qm start && git commit -qm more --allow-empty
git checkout -qb work && echo 120 > cost && git commit -qam 'the slow one' && git commit -qm later --allow-empty
git checkout -q main && git commit -qm meanwhile --allow-empty
"""


class Examples(SandboxTest):
    def setUp(self):
        super().setUp()
        self.variables["CI"] = "true"
        self.assertEqual(self.shell(PROJECT, ".").returncode, 0)

    def shell(self, script, folder="clone", **variables):
        return subprocess.run(["bash", "-e", "-c", script], cwd=self.home / folder, env=self.variables | variables,
                              capture_output=True, text=True)

    def test_actionlint_accepts_the_workflow(self):
        actionlint = shutil.which("actionlint", path=f"{os.environ['PATH']}:{SOURCE}/build-tools/actionlint/bin")
        if not actionlint:
            self.skipTest("actionlint is not installed")
        subprocess.run([actionlint, SOURCE / "configs/ci/github.yml"], check=True)

    @staticmethod
    def github_steps():
        workflow = yaml.safe_load((SOURCE / "configs/ci/github.yml").read_text())
        return {step.get("name"): step.get("run") for step in workflow["jobs"]["regress"]["steps"]}

    def test_github_pull_request(self):
        steps = self.github_steps()
        self.shell("git clone -q origin clone; cd clone; git checkout -q @^0; git merge -qm merge origin/work", ".")
        variables = {"RUNNER_TEMP": str(self.home), "GITHUB_BASE_REF": "main",
                     "GITHUB_STEP_SUMMARY": str(self.home / "summary")}
        self.assertEqual(self.shell(steps["Gate"], **variables).returncode, 1)
        self.assertEqual(self.shell(steps["Trends"], **variables).returncode, 0)
        summary = (self.home / "summary").read_text()
        for part in "Performance gate: failed", "the slow one", "Benchmark history":
            self.assertIn(part, summary)
        self.assertEqual(len(list((self.home / "reports").iterdir())), 4)

        # A stand-in for gh, which lists a comment once one has been posted.
        (self.home / "gh").write_text('#!/bin/sh\necho "$*" >> ~/calls\n'
                                      'case $* in *--jq*) grep -q POST ~/calls && echo 7;; esac; true')
        (self.home / "gh").chmod(0o755)
        variables |= {"PATH": f"{self.home}:{self.variables['PATH']}", "GITHUB_REPOSITORY": "a/b", "NUMBER": "3"}
        for _ in range(2):
            self.assertEqual(self.shell(steps["Comment"], **variables).returncode, 0)
        writes = [line.split()[3:5] for line in (self.home / "calls").read_text().splitlines() if "--method" in line]
        self.assertEqual(writes, [["POST", "repos/a/b/issues/3/comments"], ["PATCH", "repos/a/b/issues/comments/7"]])
        self.assertIn("the slow one", (self.home / "comment.md").read_text())

    def test_github_keeps_the_history_from_job_to_job(self):
        steps = self.github_steps()
        for job in "first", "second":
            self.shell(f"git -C origin commit -qm {job} --allow-empty; git clone -q origin {job}", ".")
            (self.home / f"{job}-temp").mkdir()
            variables = {"RUNNER_TEMP": f"{self.home}/{job}-temp", "HISTORY_BRANCH": "regress-history"}
            ran = self.shell(steps["Gate"] + steps["Keep the history"], job, **variables)
            self.assertEqual(ran.returncode, 0, ran.stderr)
        shown = self.shell("git show regress-history:history.json | regress history - --format json", "origin")
        self.assertEqual(len(json.loads(shown.stdout)["series"][0]["commits"]), 3)

    def gate_for_event(self, name, event):
        (self.home / "event").write_text(json.dumps(event))
        return self.shell("regress ci", "origin", GITHUB_EVENT_NAME=name, GITHUB_EVENT_PATH=str(self.home / "event"))

    def test_a_merge_queue_is_judged_against_the_entry_before(self):
        base = self.shell("git checkout -q --detach work; git rev-parse @~1", "origin").stdout.strip()
        self.assertEqual(self.gate_for_event("merge_group", {"merge_group": {"base_sha": base}}).returncode, 0)
        self.assertEqual(self.gate_for_event("push", {}).returncode, 1)

    def test_pull_request_target_cannot_pass_without_the_request(self):
        event = {"pull_request": {"head": {"sha": self.shell("git rev-parse work", "origin").stdout.strip()}}}
        refused = self.gate_for_event("pull_request_target", event)
        self.assertEqual(refused.returncode, 2)
        self.assertIn("does not hold the pull request", refused.stderr)
        self.shell("git checkout -q work", "origin")
        self.assertEqual(self.gate_for_event("pull_request_target", event).returncode, 1)

    def gitlab_job(self, branch, **variables):
        job = yaml.safe_load((SOURCE / "configs/ci/gitlab.yml").read_text())["performance"]
        self.shell(f'git clone -q --depth 1 -b {branch} "file://$PWD/origin" clone', ".")
        commit = self.shell("git rev-parse HEAD")
        return self.shell("\n".join(job["script"]), CI_DEFAULT_BRANCH="main", CI_COMMIT_SHA=commit.stdout.strip(),
                          **variables)

    def test_gitlab_merge_request(self):
        ran = self.gitlab_job("work", CI_MERGE_REQUEST_TARGET_BRANCH_NAME="main")
        self.assertEqual(ran.returncode, 1, ran.stderr)
        self.assertIn("the slow one", (self.home / "clone/reports/gate.xml").read_text())
        self.assertTrue((self.home / "clone/reports/history.html").exists())

    def test_gitlab_push(self):
        ran = self.gitlab_job("main")
        self.assertEqual(ran.returncode, 0, ran.stderr)
        self.assertIn("the previous tip of origin/main", ran.stdout)


unittest.main(verbosity=2)
