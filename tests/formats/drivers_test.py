"""Live suites of the real asv, tinybench and benchmark.js. Their clocks are ours, so the values are exact."""
import json
import shutil
import subprocess
import unittest

from tests.support.sandbox import SOURCE, SandboxTest

MODULES = SOURCE / "build-tools/node/node_modules"
PYTHON = SOURCE / "build-tools/asv-runner/bin/python3"

# Each notes in ~/ran the benchmarks that it sets up.
TINYBENCH = """
const fs = await import('node:fs');
const {Bench} = await import('tinybench');
let clock = 0;
const bench = new Bench({now: () => clock});
const add = (name, cost) => bench.add(name, () => { clock += cost; },
                                      {beforeAll: () => fs.appendFileSync(`${process.env.HOME}/ran`, `${name}\\n`)});
add('slower (1)', Number(fs.readFileSync('cost')));
add('same', 4);
await bench.run();
console.log(bench.tasks.map((task) => ({name: task.name})));
"""

BENCHMARK_JS = """
const note = ({target}) =>
    require('fs').appendFileSync(`${process.env.HOME}/ran`, `${target.name} ${target.maxTime}\\n`);
new (require('benchmark').Suite)().add('one', Math.random).add('two', Math.random).add('broken', () => lacking())
    .on('cycle', note).run({async: true});
"""

ASV = """
import os
from work import cost

clock = [0]


class Suite:
    params = [[1, 2], ["a"]]
    timer = staticmethod(lambda: clock[0])
    number, warmup_time = 1, 0

    def setup_cache(self):
        return 1

    def setup(self, one, size, letter):
        if size == 2:
            raise NotImplementedError

    def time_work(self, one, size, letter):
        clock[0] += one * cost


def track_same():
    with open(os.path.expanduser("~/ran"), "a") as log:
        print("same", file=log)
    return 7
"""


class Drivers(SandboxTest):
    def setUp(self):
        super().setUp()
        self.project = self.home / "project"
        self.project.mkdir()

    def shell(self, script):
        return subprocess.run(["bash", "-e", "-c", script], cwd=self.project, env=self.variables, capture_output=True,
                              text=True)

    def rows(self, words, status):
        ran = self.shell(f"regress {words} --format json")
        self.assertEqual(ran.returncode, status, ran.stdout + ran.stderr)
        return {row["name"]: row for row in json.loads(ran.stdout)["results"]}

    def install(self, package, name):
        if not shutil.which("node") or not (MODULES / package).exists():
            self.skipTest(f"{package} is not installed")
        (self.home / "node_modules").mkdir(exist_ok=True)
        (self.home / "node_modules" / name).unlink(missing_ok=True)
        (self.home / "node_modules" / name).symlink_to(MODULES / package)

    def ran(self):
        names = (self.home / "ran").read_text().splitlines()
        (self.home / "ran").unlink()
        return names

    def test_each_version_of_tinybench_gives_its_mean_and_runs_only_what_is_wanted(self):
        (self.project / "bench.mjs").write_text(TINYBENCH)
        (self.project / "cost").write_text("2")
        for package in "tinybench-2", "tinybench-4", "tinybench":
            with self.subTest(package):
                self.install(package, "tinybench")
                rows = self.rows("run --run 'node bench.mjs' --read tinybench --filter slower --runs 3", 0)
                self.assertAlmostEqual(rows["slower (1)"]["a"]["median"], 0.002)
                names = self.ran()
                self.assertEqual(names.count("slower (1)"), 4 * names.count("same"))

    def test_benchmark_js_runs_only_what_is_wanted_and_fails_what_throws(self):
        self.install("benchmark", "benchmark")
        (self.project / "bench.js").write_text(BENCHMARK_JS)
        self.variables["REGRESS_HARNESS_TIME"] = "0.01"
        rows = self.rows("run --run 'node bench.js' --read benchmarkjs --filter 'one|broken' --runs 2", 3)
        self.assertGreater(rows["one"]["a"]["median"], 0)
        self.assertIn("lacking is not defined", rows["broken"]["error"])
        self.assertEqual(self.ran(), [f"{name} 0.01" for name in ("one", "two", "broken", "one", "one")])

    def test_a_script_that_runs_no_suite_fails(self):
        self.install("tinybench", "tinybench")
        ran = self.shell("regress run --run 'node -e 1' --read tinybench --runs 1")
        self.assertEqual(ran.returncode, 3)
        self.assertIn("must run the suite in Node", ran.stdout)

    def test_an_asv_project_goes_from_init_to_a_red_gate(self):
        if not PYTHON.exists():
            self.skipTest("asv_runner is not installed")
        self.variables["PATH"] = f"{PYTHON.parent}:{self.variables['PATH']}"
        (self.project / "benchmarks").mkdir()
        (self.project / "benchmarks/suite.py").write_text(ASV)
        ran = self.shell("git init -qb main; touch benchmarks/__init__.py; echo {} > asv.conf.json; "
                         "echo cost = 1 > work.py; git add -A; git commit -qm start; regress init; git add -A; "
                         "git commit -qm gate; git checkout -qb work; echo cost = 2 > work.py; git commit -qam slow")
        self.assertIn("gave 2 results", ran.stdout)
        self.ran()
        row, = self.rows("ci --filter time_work", 1).values()
        self.assertEqual(row["name"], "asv/suite.Suite.time_work(1, 'a')")
        self.assertEqual((row["a"]["median"], row["b"]["median"]), (1, 2))
        self.assertEqual(self.ran(), ["same", "same"])

        with open(self.project / "benchmarks/suite.py", "a") as suite:
            suite.write("def track_broken(): raise KeyError('key')\ndef track_killed(): os.abort()\n"
                        "def track_text(): return 'seven'\n")
        rows = self.rows("run --runs 1", 3)
        for name, reason in ("broken", "KeyError"), ("killed", "signal 6"), ("text", "no number"):
            self.assertIn(reason, rows[f"asv/suite.track_{name}"]["error"])


unittest.main(verbosity=2)
