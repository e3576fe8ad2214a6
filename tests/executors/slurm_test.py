"""regress on a real Slurm. usage: with-slurm python3 -m tests.executors.slurm_test REGRESS MODULES [TEST...]"""
import json
import os
import shlex
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from tests.support.sandbox import REGRESS, SandboxTest, processes_with, wait_until

MODULES = sys.argv.pop(1)
CLUSTER = Path(os.environ["CLUSTER"])

# Prints the build's cost, with a little noise and times three on n2, and logs where that was.
BENCH = """
echo "$SLURMD_NODENAME $SLURM_JOB_ID.$SLURM_STEP_ID $(cat built)" >> ~/runs
echo $(($(cat built) * (${SLURMD_NODENAME#n} * 2 - 1) * 1000 + $$ % 97))
"""
# Waits while ~/hold exists. It fails in a tree where it was begun before.
BUILD = """
mkdir begun || exit 1
echo "$SLURMD_NODENAME" >> ~/builds
while [ -e ~/hold ]; do sleep 0.1; done
cp cost built
"""
# Holds a node back until the other has come too. A checkout's or a suite's first runs are made alone.
MEET = """
test "$(cat ~/runs | wc -l)" -lt "${1:-0}" && exit
touch ~/at-$SLURMD_NODENAME
until [ -e ~/at-n1 ] && [ -e ~/at-n2 ]; do sleep 0.05; done
"""
MEASURE = "--executor slurm --jobs 2 --build 'sh build' --run 'sh bench' --extract '([0-9]+)' --format json"


class Slurm(SandboxTest):
    def setUp(self):
        super().setUp()
        self.project = self.home / "project"
        self.project.mkdir()
        self.variables["SLURM_CONF"] = os.environ["SLURM_CONF"]
        (self.project / "bench").write_text(BENCH)
        (self.project / "build").write_text(BUILD)
        (self.project / "meet").write_text(MEET)
        self.shell("git init -qb main")
        self.commit(100)

    def tearDown(self):
        self.shell("scancel --user=root")
        wait_until(lambda: not self.queue())

    def start(self, script):
        with open(self.home / "messages", "a") as messages:
            job = subprocess.Popen(["sh", "-c", script], cwd=self.project, env=self.variables, text=True,
                                   stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=messages)
        self.addCleanup(job.communicate)
        self.addCleanup(job.kill)
        return job

    def finish(self, job, status):
        out = job.communicate(timeout=200)[0]
        self.assertEqual(job.returncode, status, out + self.read("messages"))
        return json.loads(out) if out.startswith("{") else out.strip()

    def shell(self, script, status=0):
        return self.finish(self.start(script), status)

    def read(self, name):
        return (self.home / name).read_text() if (self.home / name).exists() else ""

    def commit(self, cost):
        return self.shell(f"echo {cost} > cost; echo >> notes; git add -A; git commit -qm work; git rev-parse HEAD")

    def queue(self, options=""):
        return self.shell(f"squeue --noheader --states=PENDING,RUNNING --format=%j {options}").split()

    def nodes_in(self, log):
        return {line.split()[0] for line in self.read(log).splitlines()}

    def start_held(self, command="compare --rev HEAD~", options=""):
        """Starts a job, and returns once two builds are under way."""
        self.commit(120)
        (self.home / "hold").touch()
        job = self.start(f"exec regress {command} {MEASURE} --slurm build.cpus=2 {options}")
        wait_until(lambda: len(self.read("builds").split()) == 2)
        return job

    def assert_regressed(self, report):
        self.assertEqual(report["results"][0]["verdict"], "regressed")
        self.assertAlmostEqual(report["results"][0]["ratio"], 1.2, delta=0.01)

    def test_a_comparison_pools_only_ratios_from_unequal_nodes(self):
        self.commit(120)
        self.assert_regressed(self.shell(f"regress compare --rev HEAD~ {MEASURE} --prepare 'sh meet 2'", 1))
        steps = {}
        for node, step, cost in map(str.split, self.read("runs").splitlines()):
            steps.setdefault((node, step), []).append(cost)
        self.assertEqual(sorted(node for node, _ in steps), ["n1", "n2"])
        for costs in steps.values():
            self.assertEqual({tuple(sorted(costs[i:i + 2])) for i in range(0, len(costs), 2)}, {("100", "120")})
        self.assertEqual(self.queue(), [])

    def test_a_small_change_is_judged_over_layouts_that_a_node_links(self):
        (self.project / "bench.c").write_text("""#include <stdio.h>
            #include <unistd.h>
            int main(void) { printf("%d", COST * 1000 + getpid() % 97); }""")
        self.commit(100)
        self.commit(120)
        report = self.shell("regress compare --rev HEAD~ --executor slurm --jobs 2 --run ./a.out --format json "
                            "--build 'cc -DCOST=$(cat cost) bench.c' --extract '([0-9]+)'", 1)
        self.assert_regressed(report)
        self.assertGreaterEqual(report["results"][0]["layouts"]["count"], 9)

    def test_a_bisect_builds_and_runs_on_both_nodes(self):
        commits = [self.commit(100 if i < 5 else 120) for i in range(8)]
        report = self.shell(f"regress bisect --good HEAD~8 {MEASURE} --slurm build.cpus=2 --prepare 'sh meet 2'", 1)
        self.assertEqual([culprit["commit"] for culprit in report["culprits"]], [commits[5]])
        self.assertEqual(self.nodes_in("builds"), {"n1", "n2"})
        self.assertEqual(self.nodes_in("runs"), {"n1", "n2"})

    def test_ci_follows_the_config_and_spreads_its_suites(self):
        (self.project / "regress.toml").write_text("""
            build = "sh build"
            read = "csv"
            prepare = "sh meet 4"
            benchmark = [{name = "a", run = "echo x,$(sh bench) > {output}"}, {name = "b", run = "echo y,$(sh bench)"}]
            [executor]
            jobs = 2
            time = "10m"
            build = { constraint = "new" }
        """)
        self.commit(100)
        self.commit(120)
        report = self.shell("regress ci --format json", 1)
        self.assertEqual([(row["name"], row["verdict"]) for row in report["results"]],
                         [("a/x", "regressed"), ("b/y", "regressed")])
        self.assertEqual(self.nodes_in("builds"), {"n2"})
        self.assertEqual(self.nodes_in("runs"), {"n1", "n2"})

    def test_a_node_checks_that_each_side_runs_its_own_code(self):
        (self.project / "report.sh").write_text("echo 100")
        self.commit(100)
        (self.project / "report.sh").write_text("echo 120")
        run = f"sh {shlex.quote(str(self.project))}/report.sh"
        (self.project / "driver").write_text(run)
        report = self.shell("regress compare --rev HEAD --executor slurm --run 'sh \"$REGRESS_ROOT/driver\"' "
                            "--extract '([0-9]+)' --format json", 3)
        self.assertIn("report.sh from your working tree", report["results"][0]["error"])

    def test_each_side_has_a_server_on_its_node(self):
        self.commit(120)
        report = self.shell("regress compare --rev HEAD~ --executor slurm --extract '([0-9]+)$' --format json "
                            "--server '/usr/bin/python3 -m http.server -b 127.0.0.1 {port}' "
                            "--run 'curl -s --noproxy 127.0.0.1 127.0.0.1:{port}/cost'", 1)
        self.assert_regressed(report)
        wait_until(lambda: not any(b"http.server" in line for line in processes_with(f"HOME={self.home}").values()))

    def test_a_node_that_disagrees_is_named(self):
        report = self.shell("regress compare --executor slurm --jobs 2 --extract '([0-9]+)' --format json "
                            "--run 'echo 100$(($$ % 9))' --run 'sleep 0.1; echo 1${SLURMD_NODENAME#n}0$(($$ % 9))' "
                            "--prepare 'sh meet' --alpha 1e-4", 1)
        self.assertIn("Node n1 disagrees", " ".join(report["notes"]))

    def test_each_gpu_model_has_its_own_rows(self):
        report = self.shell(f"REGRESS_MODULES={shlex.quote(MODULES)} regress compare --executor slurm --jobs 2 "
                            "--device emulated --extract '([0-9]+)' --format json "
                            "--run 'echo 10' --run 'sleep 0.5; echo 1${SLURMD_NODENAME#n} # {device}'", 1)
        first, other = report["results"]
        by_model = {report["device_models"]["emulated:0"]: first, other["params"]["gpu"]: other}
        ratios = {model[-2:]: round(row["ratio"], 2) for model, row in by_model.items()}
        self.assertEqual(ratios, {"n1": 1.1, "n2": 1.2})

    def test_a_run_has_all_cores_of_its_node(self):
        report = self.shell("regress run --executor slurm --run nproc --cpus all --extract '([0-9]+)' --runs 1 "
                            "--format json")
        self.assertGreaterEqual(report["results"][0]["a"]["median"], min(2, len(os.sched_getaffinity(0))))

    def test_a_run_may_span_nodes(self):
        report = self.shell("regress run --slurm nodes=2 --run 'srun hostname | wc -l' --extract '([0-9]+)' --runs 2 "
                            "--format json")
        self.assertEqual(report["results"][0]["a"]["samples"], [2, 2])

    def test_inside_an_allocation_it_uses_steps(self):
        self.commit(120)
        self.assert_regressed(self.shell(f"salloc -N2 --exclusive regress compare --rev HEAD~ {MEASURE} "
                                         "--prepare 'sh meet 2'", 1))
        self.assertEqual(len({line.split()[1].split(".")[0] for line in self.read("runs").splitlines()}), 1)
        self.assertEqual(self.nodes_in("runs"), {"n1", "n2"})
        self.assert_regressed(self.shell(f"srun -N1 -n1 regress compare --rev HEAD~ {MEASURE}", 1))

    def test_a_baseline_runs_again_on_a_node(self):
        self.shell(f"regress record v1 {MEASURE} --runs 2")
        self.commit(120)
        report = self.shell("regress compare --baseline v1 --executor slurm --format json", 1)
        self.assert_regressed(report)
        self.assertEqual(report["results"][0]["evidence"], "paired")

    def test_a_broken_build_is_not_tried_again(self):
        self.shell("echo 'echo x >> ~/builds; echo no good; exit 1' > build")
        report = self.shell(f"regress run {MEASURE}", 3)
        self.assertIn("no good", report["results"][0]["error"])
        self.assertEqual(self.read("builds"), "x\n")

    def test_a_refusal_and_a_hidden_cache_are_errors_at_the_start(self):
        self.shell(f"regress run {MEASURE} --slurm partition=nowhere", 2)
        self.assertIn("Invalid partition name", self.read("messages"))
        self.shell(f"XDG_CACHE_HOME={CLUSTER}/login-only regress run {MEASURE}", 2)
        self.assertIn("cannot see the cache", self.read("messages"))
        self.assertEqual(self.read("builds"), "")

    def test_a_preempted_build_starts_over(self):
        job = self.start_held()
        self.shell("srun --partition=urgent -N1 --exclusive true")
        (self.home / "hold").unlink()
        self.assert_regressed(self.finish(job, 1))
        self.assertEqual(len(self.read("builds").split()), 3)

    def test_runs_whose_job_is_ended_are_made_again(self):
        self.commit(120)
        job = self.start(f"exec regress compare --rev HEAD~ {MEASURE} "
                         "--prepare 'test $(cat ~/runs | wc -l) -lt 8 || ! mkdir ~/once || "
                         "{ scancel $SLURM_JOB_ID; sleep 60; }'")
        self.assert_regressed(self.finish(job, 1))
        self.assertIn("was lost", self.read("messages"))

    def test_long_commands_and_outputs_arrive_whole(self):
        report = self.shell(f"regress run --executor slurm --run-env LONG={'x' * 100000} --runs 2 --format json "
                            "--run 'seq 900000; echo took ${#LONG}; seq 9000' --extract 'took ([0-9]+)'")
        self.assertEqual(report["results"][0]["a"]["samples"], [100000, 100000])

    def test_ctrl_c_cancels_our_jobs_and_no_other(self):
        self.shell("sbatch --job-name=regress-of-theirs --nodelist=n2 --exclusive -o /dev/null --wrap 'sleep 300'")
        wait_until(lambda: self.queue("--states=RUNNING"))
        self.commit(120)
        (self.home / "hold").touch()
        job = self.start(f"exec regress compare --rev HEAD~ {MEASURE} --slurm build.cpus=2")
        wait_until(lambda: "reason Resources" in self.read("messages") and self.read("builds"))
        job.send_signal(signal.SIGINT)
        self.assertTrue(self.finish(job, 128 + signal.SIGINT)["interrupted"])
        self.assertEqual(self.queue(), ["regress-of-theirs"])

    def test_after_kill_9_the_same_command_cleans_up_and_goes_on(self):
        commits = [self.commit(100 if i < 1 else 120) for i in range(3)]
        command = (f"exec regress bisect --good HEAD~3 {MEASURE} --slurm build.cpus=2 "
                   "--prepare 'test $(cat ~/runs | wc -l) != 12 || test -e ~/killed || touch ~/hold'")
        job = self.start(command)
        wait_until(lambda: len(self.read("builds").split()) == 4 and (self.home / "hold").exists())
        # With its sruns too, so that nothing gives the allocations back.
        sruns = [pid for task in Path(f"/proc/{job.pid}/task").iterdir()
                 for pid in (task / "children").read_text().split()]
        job.send_signal(signal.SIGSTOP)
        subprocess.run(["kill", "-KILL", "--", *(f"-{pid}" for pid in sruns), str(job.pid)], check=True)
        (self.home / "killed").touch()
        self.assertEqual(len(self.queue()), 2)
        again = self.start(command)
        wait_until(lambda: "left behind" in self.read("messages"))
        (self.home / "hold").unlink()
        report = self.finish(again, 1)
        self.assertEqual(report["culprits"][0]["commit"], commits[1])
        self.assertGreater(report["resumed_runs"], 0)
        self.assertEqual(self.queue(), [])

    # The last by its name, as the node stays dead.
    def test_with_a_node_killed_its_work_is_done_elsewhere(self):
        job = self.start_held("bisect --good HEAD~")
        on_n1 = processes_with("SLURMD_NODENAME=n1")
        parents = [int(Path(f"/proc/{pid}/stat").read_text().split(")")[-1].split()[1])
                   for pid, command in on_n1.items() if command.startswith(bytes(REGRESS))]
        for pid in [int((CLUSTER / "n1.pid").read_text()), *parents, *on_n1]:
            subprocess.run(["kill", "-KILL", str(pid)], stderr=subprocess.DEVNULL)
        (self.home / "hold").unlink()
        report = self.finish(job, 1)
        self.assertEqual(report["culprits"][0]["commit"], self.shell("git rev-parse HEAD"))
        self.assertEqual(report["skipped"], [])
        self.assertIn("on n1 was lost", self.read("messages"))


unittest.main(verbosity=2)
