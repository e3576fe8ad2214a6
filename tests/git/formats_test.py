"""Every command, in the repositories that libgit2 cannot open."""
import json
import os
import subprocess
import unittest

from tests.support.sandbox import SOURCE, SandboxTest

PROJECT = r"""
git init -qb main $FORMAT library && git init -qb main $FORMAT project
cd library && echo 0 > extra && git add -A && git commit -qm inner
cd ../project && git submodule -q add ../library
printf 'base=100\n\n\nother=1\n' > cost
echo '. ./cost; echo $((base + $(cat library/extra)))' > bench.sh
printf 'build = "git describe --tags"\n[[benchmark]]\nrun = "sh bench.sh"\nextract = "([0-9]+)"\n' > regress.toml
git add -A && git commit -qm start && git tag -a -m one v1 && git commit -qm more --allow-empty
"""


class Commands:
    FORMAT = ""

    def setUp(self):
        super().setUp()
        self.variables["PATH"] = f"{SOURCE}/build-tools/git/bin{os.pathsep}{self.variables['PATH']}"
        # libgit2 1.5 leaks a pattern of its own where it refuses a repository.
        self.variables |= {"FORMAT": self.FORMAT, "ASAN_OPTIONS": "detect_leaks=0"}
        if self.shell("git init -q $FORMAT probe", ".", None).returncode != 0:
            self.skipTest("this git cannot make such a repository")
        self.shell("git config --global protocol.file.allow always\n" + PROJECT, ".")

    def shell(self, script, folder="project", status=0):
        ran = subprocess.run(["bash", "-e", "-c", script], cwd=self.home / folder, env=self.variables,
                             capture_output=True, text=True)
        if status is not None:
            self.assertEqual(ran.returncode, status, ran.stdout + ran.stderr)
        return ran

    def report(self, words, status, folder="project"):
        fingerprint = f"find '{self.home}/project' -type f -exec cksum {{}} + | sort"
        before = self.shell(fingerprint).stdout
        ran = self.shell(f"regress {words} --format json", folder, status)
        self.assertEqual(self.shell(fingerprint).stdout, before)
        return json.loads(ran.stdout)

    def commit_a_slowdown(self):
        return self.shell("sed -i 's/100/200/; s/other=1/other=2/' cost; git commit -qam slow; git rev-parse HEAD; "
                          "git commit -qm later --allow-empty").stdout.strip()

    def test_bisect_names_the_commit_and_the_hunk(self):
        slow = self.commit_a_slowdown()
        culprit, = self.report("bisect --good v1 --hunks", 1)["culprits"]
        self.assertEqual((culprit["commit"], culprit["subject"]), (slow, "slow"))
        self.assertEqual([(hunk["file"], hunk["line"]) for hunk in culprit["hunks"]], [("cost", 1)])

    def test_uncommitted_work_in_a_linked_worktree(self):
        self.shell("git worktree add -q ../linked; cd ../linked; git submodule -q update --init; "
                   "sed -i 's/100/200/; s/other=1/other=2/' cost; touch bench.sh new")
        self.assertEqual(self.report("compare --rev HEAD", 1, "linked")["results"][0]["ratio"], 2)
        culprit, = self.report("bisect --good HEAD --hunks", 1, "linked")["culprits"]
        self.assertEqual([(hunk["file"], hunk["line"]) for hunk in culprit["hunks"]], [("cost", 1)])

    def test_a_submodule_that_is_no_longer_checked_out(self):
        self.shell("cd library; echo 100 > extra; git commit -qam heavy; cd ..; git commit -qam bump; "
                   "git submodule -q deinit -f library")
        self.assertEqual(self.report("compare --rev v1 --rev main", 1)["results"][0]["ratio"], 2)

    def test_the_gate_a_baseline_and_the_history(self):
        self.shell("regress record v1; git checkout -qb work")
        self.report("ci --against main", 0)
        self.commit_a_slowdown()
        self.report("ci --against main", 1)
        self.assertEqual(self.report("compare --baseline v1", 1)["results"][0]["ratio"], 2)
        series, = self.report("history", 0)["series"]
        self.assertIn(self.shell("git rev-parse main").stdout.strip(), series["commits"])
        self.assertIn('against = "main"', self.shell("regress init --print").stdout)

    def test_a_shallow_clone_gets_the_cure(self):
        self.shell('git clone -q --depth 1 "file://$PWD/project" shallow', ".")
        self.assertIn("git fetch --unshallow", self.shell("regress ci", "shallow", 2).stderr)


class Reftable(Commands, SandboxTest):
    FORMAT = "--ref-format=reftable"


class Sha256(Commands, SandboxTest):
    FORMAT = "--object-format=sha256"


class Unreadable(SandboxTest):
    def test_each_command_that_needs_the_repository_gives_the_reason(self):
        script = ("git init -q; git commit -qm one --allow-empty; git config core.repositoryformatversion 1; "
                  "git config extensions.future true; regress ")
        for number, words in enumerate(("init", "ci --run true", "compare --rev HEAD --run true",
                                        "bisect --good HEAD --run true", "history --rev HEAD",
                                        "ci --baseline v1 --run true")):
            with self.subTest(words):
                (self.home / str(number)).mkdir()
                ran = subprocess.run(["bash", "-e", "-c", script + words], cwd=self.home / str(number),
                                     env=self.variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
                self.assertRegex(ran.stdout, r"(?s)cannot open the git repository.*future")


unittest.main(verbosity=2)
