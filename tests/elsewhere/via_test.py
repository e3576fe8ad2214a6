"""A whole job in another home on this machine: what goes there, what comes back, and what is refused."""
import os
import re
import signal
import unittest

from tests.elsewhere.project import COST, PAUSE, ProjectTest, medians
from tests.support.sandbox import OWN_MOUNTS, REGRESS, SOURCE, may_mount, wait_until

CAT = ["--run", "cat cost", *COST]


class WhatGoes(ProjectTest):
    def setUp(self):
        super().setUp()
        self.via = ["--via", self.nearby()]
        self.commit("Cheap", cost="took 100")

    def test_only_changes_and_whatever_is_gone_there(self):
        self.commit("Large", **{"large": os.urandom(1500000).hex()})
        self.assertEqual(medians(self.regress(0, "run", *self.via, *CAT)), [100])
        self.regress(0, "run", *self.via, *CAT)
        self.assertNotIn("Sending", self.said)

        (self.project / "cost").write_text("took 200")
        self.assertEqual(medians(self.regress(0, "run", *self.via, *CAT)), [200])
        self.assertRegex(self.said, r"\ASending 1 file of the project \(8.00 B\)")

        # Damage that keeps size and date, a stray file, and half of our program gone.
        [copy] = self.far.glob("**/project/cost")
        self.shell("touch -r cost was; echo -n took 900 > cost; touch -r was cost; mkdir stray", copy.parent)
        next(self.far.glob("**/libgit2*")).unlink()
        report = self.regress(0, "run", *self.via, "--run", "test ! -e stray && test ! -e was && cat cost", *COST)
        self.assertEqual(medians(report), [200])

        self.shell("rm -rf ./.[a-z]*", self.far)
        self.assertEqual(medians(self.regress(1, "compare", "--rev", "HEAD", *self.via, *CAT)), [100, 200])

    def test_a_build_is_kept_only_for_the_same_place_and_the_same_filters(self):
        def base_cost(*via):
            words = ["--build", "cat cost ~/added > built || true", "--run", "cat built", *COST]
            return medians(self.regress(0, "run", "--rev", "HEAD", *via, *words))

        self.assertEqual(base_cost(*self.via), [100])
        self.shell("git config filter.y.smudge 'tr 1 7'; git config filter.y.clean 'tr 7 1';"
                   "echo 'cost filter=y' > ~/attributes; git config core.attributesFile ~/attributes")
        self.assertEqual(base_cost(*self.via), [700])
        (self.far / "added").write_text("\ntook 5")
        self.assertEqual(base_cost("--via", self.via[1] + " env"), [5])

    def test_a_job_sends_one_working_tree(self):
        edits = f"[ $1 != 2 ] || echo took 900 > '{self.project}/cost'; shift; exec {self.via[1]} \"$@\""
        login = self.script("login", edits)
        self.regress(2, "compare", "--via", f"{login} 1", "--via", f"{login} 2", *CAT)
        self.assertIn("cost has changed since the job began", self.said)

    def test_a_branch_cannot_leave_the_place_of_its_base(self):
        config = "run = 'cat cost'\nextract = 'took ([0-9]+)'\n"
        self.commit("Gate", **{"regress.toml": f"via = \'\'\'{self.via[1]}\'\'\'\n" + config})
        self.commit("Leave", **{"regress.toml": config})
        self.assertIn("was not measured", str(self.regress(3, "ci", "--against", "HEAD~")))

    def test_no_secret(self):
        self.commit("Ignore", **{".gitignore": "ignored*\n"})
        self.shell("echo s3cr3t-1 > ignored; echo took 7 > ignored-input; echo s3cr3t-2 > .git/hooks/pre-push;"
                   "git config http.extraheader 'AUTHORIZATION: basic s3cr3t-3';"
                   "git remote add origin https://me:s3cr3t-4@example.invalid/p;"
                   "git update-ref -m 'pull https://me:s3cr3t-8@example.invalid/p' refs/heads/pulled HEAD")
        self.variables.update(API_TOKEN="s3cr3t-5", HARMLESS="s3cr3t-6")
        via = self.script("login", f'shift 2; exec {self.via[1]} "$@"') + " --password s3cr3t-7x"
        report = self.regress(0, "run", "--via", via, "--input", "ignored-input", "--runs", "1", *COST,
                              "--run", 'cat; env > ~/variables; cat /proc/$PPID/cmdline >> ~/variables')
        self.assertEqual(medians(report), [7])
        self.assertNotIn("s3cr3t", str(report) + self.said)
        self.assertEqual(self.shell("grep -rl s3cr3t . || true", self.far), "")

    def test_submodules_from_a_linked_worktree_and_a_subfolder(self):
        self.shell("""git config --global protocol.file.allow always
            git init -q ../lib; for cost in 100 101 300; do
                (cd ../lib; echo took $cost > cost; git add cost; git commit -qm "Lib $cost"); done
            git submodule add -q ../lib lib; git submodule add -q ../lib unused; git -C lib checkout -q HEAD~2
            mkdir sub; echo 'cat ../lib/cost' > sub/bench; ln -s sub link; git add -A; git commit -qm Add
            git -C lib checkout -q -; git commit -qam Bump
            git worktree add -q ../other; cd ../other; git submodule update -q --init lib""")
        other = self.project.parent / "other/sub"
        report = self.regress(1, "bisect", "--good", "HEAD@{0}~", *self.via, *COST, "--run",
                              'test -e "$REGRESS_ROOT/link/bench" && sh bench', folder=other)
        self.assertEqual([each["subject"] for each in report["culprits"]], ["Lib 300"])
        # It counts as clean there, so its result is kept for the commit.
        self.regress(0, "run", *self.via, "--run", "sh bench", *COST, folder=other)
        self.assertIn("300", self.shell("regress history --format csv"))

    def test_a_side_that_reaches_the_working_tree_is_still_refused(self):
        self.commit("Script", bench="echo took 100")
        self.commit("Slower", bench="echo took 300")
        job = ["compare", "--rev", "HEAD~", "--run", 'cd "$(cat ~/root)" && sh bench.sh', *COST]
        self.shell("git mv bench bench.sh; git commit -qm Rename; echo 'echo took 500' > bench.sh")
        (self.home / "root").write_text(str(self.project))
        here = self.regress(3, *job)["results"][0]["error"]
        self.regress(0, "run", *self.via, *CAT)
        [copy] = self.far.glob("**/ours/project")
        (self.far / "root").write_text(str(copy))
        there = self.regress(3, *job, *self.via)["results"][0]["error"]
        self.assertEqual(there, here)

    def test_every_variable_that_a_gate_reads(self):
        text = "".join(file.read_text() for file in (SOURCE / "src/workflows/ci").glob("*.cpp"))
        names = set(re.findall(r'"((?:CI|GITHUB)(?:_[A-Z_]+)?)"', text))
        self.variables.update({name: "set" for name in names})
        self.regress(0, "run", *self.via, "--runs", "1", "--run", "env > ~/variables")
        self.assertEqual(names - set(re.findall(r"(?m)^\w+", (self.far / "variables").read_text())), set())

    def test_variants_and_servers(self):
        self.commit("Variants", **{"v.py": 'from regress_variants import Suite\nsuite = Suite()\n'
                                           'suite.family("f").variant("a", str)\nsuite.main()\n'})
        for subject in [["--variant", "capture/two-memcpy", "--filter", "rank6"], ["--program", "python3 v.py"],
                        ["--server", "exec sleep 99", "--ready", "true", *CAT]]:
            self.assertTrue(medians(self.regress(0, "run", *self.via, "--runs", "2", *subject)))

    def test_the_module_of_a_device(self):
        self.variables["REGRESS_MODULES"] = str(next(REGRESS.parent.glob("tests/**/regress-emulated.so")).parent)
        report = self.regress(0, "run", *self.via, "--runs", "2", "--variant", "dispatch/direct",
                              "--device", "emulated", "--filter", "split")
        self.assertEqual({row["device"].split(":")[0] for row in report["results"]}, {"emulated"})

    def test_a_config_that_is_a_link_or_lies_outside(self):
        (self.home / "outside.toml").write_text('[[benchmark]]\nrun = "cat cost"\nextract = "took ([0-9]+)"\n')
        self.assertEqual(medians(self.regress(0, "run", *self.via, "-c", str(self.home / "outside.toml"))), [100])
        for target in (self.home / "outside.toml", "../../outside.toml"):
            self.shell(f"ln -sf '{target}' regress.toml")
            self.assertEqual(medians(self.regress(0, "run", *self.via)), [100])

    def test_a_clone_that_borrows_its_objects_and_a_shallow_one(self):
        self.commit("Dear", cost="took 300")
        for name, how in [("borrower", "--shared ."), ("shallow", f"--depth 2 'file://{self.project}'")]:
            self.shell(f"git clone -q {how} ../{name}")
            report = self.regress(1, "compare", "--rev", "HEAD~", *self.via, *CAT, folder=self.project.parent / name)
            self.assertEqual(medians(report), [100, 300])
        self.assertIn("regress/via", next(self.far.glob("**/borrower/.git/objects/info/alternates")).read_text())


class WhatComesBack(ProjectTest):
    def setUp(self):
        super().setUp()
        self.via = ["--via", self.nearby()]
        self.commit("Cheap", cost="took 100")

    def test_a_baseline_with_its_program(self):
        self.commit("Program", **{".gitignore": "p\n", "p.c": 'int main() { __builtin_puts("took 100"); }'})
        self.shell(f"cc p.c -o '{self.far}/p'")
        self.regress(0, "record", "v1", *self.via, "--run", f"'{self.far}/p'", *COST, "--runs", "3")
        self.assertEqual(len(list(self.project.glob(".regress/baselines/kept/v1/*/p"))), 1)
        self.shell(f"sed s/100/300/ p.c | cc -x c - -o '{self.far}/p'; rm -rf '{self.far}'/.local")
        report = self.regress(1, "compare", "--baseline", "v1", *self.via)
        self.assertEqual(medians(report), [100, 300])

    def test_a_gate_from_the_config_with_its_reports_and_history(self):
        self.commit("Gate", **{"regress.toml": f'via = "{self.via[1]}"\n[ci]\nreport = "out.md"\n[[benchmark]]\n'
                                               'name = "b"\nextract = "took ([0-9]+)"\n'
                                               'run = "test -n \\"$ON_THE_FAR_SIDE\\" && cat cost"\n'})
        self.shell("git checkout -qb work")
        self.commit("Dear", cost="took 300")
        self.variables["GITHUB_STEP_SUMMARY"] = str(self.home / "summary")
        report = self.regress(1, "ci", "--bisect")
        self.assertEqual(report["culprits"][0]["subject"], "Dear")
        self.assertNotIn("regress/via", str(report))
        for file in (self.project / "out.md", self.home / "summary"):
            self.assertIn("Dear", file.read_text())
        self.assertIn("300", self.shell("regress history --format csv"))
        self.regress(4, "ci", "--max-runs", "4")
        self.regress(3, "ci", "--via", "here")
        self.regress(2, "ci", *self.via, *self.via)

    def test_a_failed_build_s_log_and_the_far_cache(self):
        report = self.regress(3, "run", *self.via, "--build", "seq 100; false", *CAT)
        log = re.search(r"regress cache log \w+", report["results"][0]["error"])[0]
        self.assertEqual(self.shell(log).split(), [str(line) for line in range(1, 101)])
        self.assertEqual(self.regress(0, "cache", "clear", "--failures", *self.via)["removed"], 1)

    def test_the_check_of_a_culprit_goes_there_too(self):
        self.commit("Dear", cost="took 300")
        report = self.regress(1, "bisect", "--good", "HEAD~", *self.via, *COST,
                              "--run", 'test -n "$ON_THE_FAR_SIDE" && cat cost')
        self.assertIn("regressed", self.shell(report["culprits"][0]["check"] + " || [ $? = 1 ]"))


class Endings(ProjectTest):
    def start_pausing(self, via):
        self.commit("Cheap", cost="took 100", bench=PAUSE + "pause run; cat cost")
        self.commit("Dear", cost="took 300")
        (self.far / "run.wanted").touch()
        job = self.start("bisect", "--good", "HEAD~", "--via", via, "--run", "sh bench", *COST, "--format", "json")
        wait_until((self.far / "run").exists)
        return job

    def test_a_job_that_is_killed_there_starts_again_and_blames_nobody(self):
        job = self.start_pausing(self.nearby())
        [far_job] = [id for id, line in self.far_processes().items()
                     if b"far-job" in line and os.getsid(id) == id]
        os.kill(far_job, signal.SIGTERM)
        report = self.finish(job, 1)
        self.assertEqual(([each["subject"] for each in report["culprits"]], report["skipped"]), (["Dear"], []))

    def test_a_connection_that_stays_lost_is_no_pass_and_ends_the_job(self):
        self.regress(0, "env", "--via", self.nearby())
        self.variables["REGRESS_VIA_PATIENCE"] = "6s"
        job = self.start_pausing(self.nearby(before=f"cd '{self.home}'; [ ! -e gone ] || exit 255; echo $$ > id"))
        (self.home / "gone").touch()
        os.kill(int((self.home / "id").read_text()), signal.SIGKILL)
        self.finish(job, 3)
        self.assertIn("did not come back", self.said)
        wait_until(lambda: not self.far_processes())


class Refusals(ProjectTest):
    def refused(self, words, *job, **options):
        self.regress(2, *job, **options)
        self.assertIn(words, self.said)

    def test_places_that_will_not_do(self):
        (self.home / "bin").mkdir()
        self.script("bin/uname", "echo Linux riscv64")
        for words, via in [("Linux riscv64", f"env 'PATH={self.home}/bin:/usr/bin:/bin'"),
                           ("there is no 'no-such-login'", "no-such-login"),
                           ("Permission denied", self.script("denied", "echo Permission denied >&2; exit 255")),
                           ("with -i for a container", self.script("deaf", 'exec "$@" </dev/null')),
                           ("without uname", self.script("bare", "PATH=/none exec /bin/sh")),
                           ("XDG_DATA_HOME", "env HOME=/proc TMPDIR=/proc")]:
            with self.subTest(words):
                self.refused(words, "run", "--via", via, "--run", "true")

    @unittest.skipUnless(may_mount(), "it takes a mount namespace")
    def test_a_full_disk_is_told_and_not_tried_again(self):
        (self.project / "large").write_bytes(bytes(4000000))
        self.regress(0, "env", "--via", self.nearby())
        for small in ("programs", "projects"):
            folder = self.far / ".local/share/regress/via" / small
            via = self.script("small", f"""exec {" ".join(OWN_MOUNTS)} sh -c 'mkdir -p "$0"
                mount -t tmpfs -o size=2m none "$0"; exec "$@"' '{folder}' {self.nearby()} "$@" """)
            self.regress(3, "run", "--via", via, "--run", "true")
            self.assertIn("make room", self.said)
            self.assertNotIn("Trying again", self.said)

    def test_the_whole_home(self):
        self.refused("your keys", "run", "--via", self.nearby(), "--run", "true", folder=self.home)

    def test_work_that_is_handed_over_unchanged(self):
        (self.home / "bin").mkdir()
        for client in ("ssh", "docker"):
            self.script(f"bin/{client}", "cat >/dev/null; echo took 100")
        self.variables["PATH"] = f"{self.home}/bin:{self.variables['PATH']}"
        self.commit("Cheap", cost="took 100", bench="ssh box cat cost", mount='docker run -v "$PWD":/w image')
        self.commit("Dear", cost="took 300")
        for job in (["compare", "--rev", "HEAD~"], ["bisect", "--good", "HEAD~"], ["ci"]):
            self.refused("--via 'ssh HOST'", *job, *COST, "--build", "cat cost", "--run", "sh bench")
        self.refused("--via 'docker run", "compare", "--rev", "HEAD~", *COST, "--run", "docker run image")
        for run in (["sh mount"], ["docker run -v .:/w image"], ["ssh box <cost"], ["ssh box", "--input", "cost"],
                    ["ssh old", "--run", "ssh new"], ["ssh box", "--no-isolation-check"]):
            with self.subTest(run):
                self.regress(0, "compare", "--rev", "HEAD~", "--threshold", "50%", *COST, "--run", *run)


unittest.main()
