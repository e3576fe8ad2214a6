"""Runs the steps of the jobs in configs/ci on clones like those that the services make."""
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

    def test_github_pull_request(self):
        workflow = yaml.safe_load((SOURCE / "configs/ci/github.yml").read_text())
        steps = {step.get("name"): step.get("run") for step in workflow["jobs"]["regress"]["steps"]}
        self.shell("git clone -q origin clone; cd clone; git checkout -q @^0; git merge -qm merge origin/work", ".")
        variables = {"RUNNER_TEMP": str(self.home), "GITHUB_BASE_REF": "main",
                     "GITHUB_STEP_SUMMARY": str(self.home / "summary")}
        self.assertEqual(self.shell(steps["Gate"], **variables).returncode, 1)
        self.assertEqual(self.shell(steps["Trends"], **variables).returncode, 0)
        summary = (self.home / "summary").read_text()
        for part in "Performance gate: failed", "the slow one", "Benchmark history":
            self.assertIn(part, summary)
        self.assertEqual(len(list((self.home / "reports").iterdir())), 3)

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
