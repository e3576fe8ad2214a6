"""Runs the steps of action.yml and of the jobs in configs/ci on clones like those that the services make."""
import json
import os
import shutil
import subprocess
import unittest

from tests.support.sandbox import REGRESS, SOURCE, SandboxTest, skip_all

try:
    import yaml

    from tests.ci.actions import Job
except ImportError:
    skip_all()

PROJECT = r"""
git init -qb main origin && cd origin
printf '[[benchmark]]\nrun = "cat cost"\nextract = "([0-9]+)"\n[ci]\nbisect = true\n' > regress.toml
echo 100 > cost && git add -A && git commit -qm start && git commit -qm more --allow-empty
git checkout -qb work && echo 120 > cost && git commit -qam 'the slow one' && git commit -qm later --allow-empty
git checkout -q main && git commit -qm meanwhile --allow-empty
"""

# To build regress takes minutes, so this cmake only notes the build, and installs the program under test.
CMAKE = f"""case $1 in
--build) echo >> ~/builds ;;
--install) mkdir -p "$4/bin"; ln -sf '{REGRESS}' "$4/bin/regress" ;;
esac"""

# It lists a comment once one has been posted.
GH = """echo "$*" >> ~/calls
for last; do :; done
case $* in *--jq*) grep -q POST ~/calls && echo 7 ;; *) cp "${last#body=@}" ~/comment ;; esac; true"""


class Origin(SandboxTest):
    def setUp(self):
        super().setUp()
        self.variables["CI"] = "true"
        self.assertEqual(self.shell(PROJECT, ".").returncode, 0)

    def shell(self, script, folder="clone", **variables):
        return subprocess.run(["bash", "-e", "-c", script], cwd=self.home / folder, env=self.variables | variables,
                              capture_output=True, text=True)


class GitHub(Origin):
    def setUp(self):
        super().setUp()
        self.action = self.home / "action"
        shutil.copytree(SOURCE / "scripts/ci", self.action / "scripts/ci")
        shutil.copy(SOURCE / "action.yml", self.action)
        (self.home / "bin").mkdir()
        for file, script in ("bin/cmake", CMAKE), ("bin/gh", GH), ("action/scripts/deps", ""):
            (self.home / file).write_text(f"#!/bin/sh\n{script}\n")
            (self.home / file).chmod(0o755)
        self.jobs = 0

    def job(self, ref, event, context, **variables):
        """After a checkout as actions/checkout makes it by default."""
        self.jobs += 1
        folder = f"job-{self.jobs}"
        self.shell(f'git init -q {folder}; cd {folder}; git remote add origin "file://$HOME/origin"; '
                   f"git fetch -q --no-tags --depth 1 origin +{ref}:refs/remotes/{ref[5:].replace('heads', 'origin')}; "
                   "git checkout -q FETCH_HEAD", ".")
        variables |= {"PATH": f"{self.home}/bin:{os.environ['PATH']}", "GITHUB_REPOSITORY": "a/b"}
        context |= {"github.event_name": event, "github.repository": "a/b"}
        return Job(self.action, self.home / folder, self.variables | variables, context, self.home / "cache").run()

    def pull_request(self, repository):
        self.shell("git checkout -q main^0; git merge -qm merge work; git update-ref refs/pull/3/merge HEAD", "origin")
        return self.job("refs/pull/3/merge", "pull_request", {"github.event.pull_request.number": "3",
                        "github.event.pull_request.head.repo.full_name": repository}, GITHUB_BASE_REF="main")

    def push(self, branch="main"):
        self.shell(f"git commit -qm push-{self.jobs} --allow-empty", "origin")
        return self.job(f"refs/heads/{branch}", "push", {"github.event.repository.default_branch": branch})

    def test_actionlint_accepts_the_workflows_and_the_action(self):
        actionlint = shutil.which("actionlint", path=f"{os.environ['PATH']}:{SOURCE}/build-tools/actionlint/bin")
        if not actionlint:
            self.skipTest("actionlint is not installed")
        self.shell("mkdir 'a: b'; cd 'a: b'; regress init --no-try --job github --from a/regress@v2", "origin")
        written = self.home / "origin/.github/workflows/performance.yml"
        self.assertEqual(yaml.safe_load(written.read_text())["jobs"]["regress"]["steps"][1],
                         {"uses": "a/regress@v2", "with": {"working-directory": "a: b"}})
        # It reads an action only where a workflow of the same repository uses it.
        shutil.copytree(self.action, self.home / "origin/action")
        written.with_name("local.yml").write_text(written.read_text().replace("a/regress@v2", "./action"))
        subprocess.run([actionlint, SOURCE / "configs/ci/github.yml", *written.parent.iterdir()], check=True)

    def test_a_pull_request_is_red_and_has_one_comment(self):
        for _ in range(2):
            job = self.pull_request("a/b")
            self.assertEqual(job.failed, ["Gate"], job.log)
        self.assertEqual(job.uploaded, ["gate.html", "gate.json", "gate.md"])
        writes = [line.split()[3:5] for line in (self.home / "calls").read_text().splitlines() if "--method" in line]
        self.assertEqual(writes, [["POST", "repos/a/b/issues/3/comments"], ["PATCH", "repos/a/b/issues/comments/7"]])
        self.assertIn("the slow one", (self.home / "comment").read_text())
        self.assertEqual((self.home / "builds").read_text(), "\n", "the red job has saved its build")

    def test_a_fork_is_judged_and_writes_nothing(self):
        job = self.pull_request("fork/b")
        self.assertEqual(job.failed, ["Gate"], job.log)
        self.assertIn("the slow one", (job.temp / "STEP_SUMMARY").read_text())
        self.assertFalse((self.home / "calls").exists())
        self.assertEqual(self.shell("git branch --list 'regress*'", "origin").stdout, "")

    def test_another_source_is_built_anew(self):
        self.shell("git branch -m main stable", "origin")
        for source in "one", "two":
            (self.action / "source.cpp").write_text(source)
            job = self.push("stable")
            self.assertEqual(job.failed, [], job.log)
        self.assertEqual((self.home / "builds").read_text(), "\n\n")

    def test_each_push_adds_a_file_to_the_history_and_leaves_the_others(self):
        old = SOURCE / "tests/fixtures/history-v1.json"
        self.shell(f"git checkout -q --orphan regress-history; git rm -qrf .; cp '{old}' history.json; git add -A; "
                   "git commit -qm old; git checkout -q main", "origin")
        for _ in range(2):
            job = self.push()
            self.assertEqual(job.failed, [], job.log)
        self.assertIn("history.html", job.uploaded)
        changes = self.shell("git log --format= --name-status regress-history", "origin").stdout.split()
        self.assertEqual(changes[::2], ["A", "A", "A"])
        self.shell("git clone -q -b regress-history origin kept; regress history kept --export all.json", ".")
        *earlier, own = json.loads((self.home / "all.json").read_text())["series"]
        self.assertEqual([each["points"] for each in earlier],
                         [each["points"] for each in json.loads(old.read_text())["series"]])
        self.assertEqual(len({point["commit"] for point in own["points"]}), 3)

    def test_the_history_goes_on_no_branch_of_code(self):
        before = self.shell("git rev-parse work", "origin").stdout
        job = self.job("refs/heads/main", "push", {"inputs.history-branch": "work"})
        self.assertEqual(job.failed, ["Keep the history"], job.log)
        self.assertEqual(self.shell("git rev-parse work", "origin").stdout, before)


class Events(Origin):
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


class GitLab(Origin):
    def gitlab_job(self, branch, **variables):
        text = self.shell("regress init --print --job gitlab --from https://example.org/r.git#1.10", "origin").stdout
        job = yaml.safe_load(text)["performance"]
        self.assertEqual(job["variables"]["REGRESS_GIT_REF"], "1.10")
        self.shell(f'git clone -q --depth 1 -b {branch} "file://$PWD/origin" clone; git -C clone checkout -q @^0', ".")
        commit = self.shell("git rev-parse HEAD")
        return self.shell("\n".join(job["script"]), CI_DEFAULT_BRANCH="main", CI_COMMIT_SHA=commit.stdout.strip(),
                          **job["variables"], **variables)

    def commit(self, cost, start="HEAD"):
        return self.shell(f"git checkout -qB request {start}; echo {cost} > cost; "
                          "git commit -qam change --allow-empty; git rev-parse HEAD", "origin").stdout.strip()

    def test_a_stale_fork_neither_hides_a_slowdown_nor_makes_one(self):
        self.shell("echo 'against = \"origin/main\"' >> regress.toml; git commit -qam against", "origin")
        for upstream, own, status in (50, 100, 1), (200, 200, 0):
            base = self.commit(upstream, "main")
            self.commit(own)
            variables = {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "CI_MERGE_REQUEST_DIFF_BASE_SHA": base}
            ran = self.gitlab_job("request", **variables)
            self.assertEqual(ran.returncode, status, ran.stdout + ran.stderr)
            self.assertEqual(self.shell("regress ci --against origin/main", **variables).returncode, status)
            shutil.rmtree(self.home / "clone")

    def test_a_merged_result_is_judged_against_what_it_was_merged_into(self):
        start = self.commit(100, "main")
        target = self.commit(50)
        self.commit(100)
        ran = self.gitlab_job("request", CI_MERGE_REQUEST_TARGET_BRANCH_NAME="only-upstream",
                              CI_MERGE_REQUEST_DIFF_BASE_SHA=start, CI_MERGE_REQUEST_TARGET_BRANCH_SHA=target)
        self.assertEqual(ran.returncode, 1, ran.stdout + ran.stderr)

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
