"""Users' own variants, in C++ and in Python, through every command that takes them."""
import json
import shlex
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from tests.support.sandbox import REGRESS, SOURCE, SandboxTest

NATIVE = shlex.quote(str(REGRESS.parent / "tests/own-variants"))
PYTHON = "/usr/bin/python3 -B " + shlex.quote(str(SOURCE / "tests/variants/own_variants.py"))

# Its costs come from a file, a line for each variant.
COSTED = """
from regress_variants import Suite
suite = Suite()
family = suite.family("work", counters={"cost": ""}, check=False)
for name, cost in map(str.split, open("costs")):
    family.variant(name, lambda case, cost=cost: case.count("cost", int(cost)))
suite.main()
"""


class OwnPrograms(SandboxTest):
    def shell(self, script):
        return subprocess.run(["bash", "-ec", script], cwd=self.home, env=self.variables, capture_output=True,
                              text=True, timeout=200)

    def report(self, words, status):
        done = self.shell(f"regress {words} --format json")
        self.assertIn(done.returncode, status if isinstance(status, tuple) else [status], done.stderr)
        return json.loads(done.stdout)

    def errors(self, program, family):
        rows = self.report(f'run --runs 2 --program "{program}" --variant {family}', (0, 3))["results"]
        return {row["variant"].split("/")[1]: row.get("error", "") for row in rows}

    def assert_errors(self, program, family, **expected):
        errors = self.errors(program, family)
        self.assertEqual({name for name, error in errors.items() if error}, set(expected), errors)
        for name, part in expected.items():
            self.assertIn(part, errors[name])

    def test_a_variant_that_goes_wrong_fails_alone(self):
        for program in NATIVE, PYTHON:
            with self.subTest(program):
                self.assert_errors(program, "faults", wrong="its result is 2", throws="out of luck", crashes="Abort")
                self.assert_errors(program, "close", far="102", short="fails its check")
                self.assert_errors(program, "own", even="fails its check")
                self.assert_errors(program, "fresh", idle="fails its check")
        self.assert_errors(NATIVE, "opaque", b="has no ==")
        self.assert_errors(NATIVE, "moved")

    def test_each_checked_variant_gives_its_own_answer(self):
        def answers(program, *variants):
            done = self.shell(f"PYTHONPATH='{SOURCE}/python' {program} worker 2 default cpu 1 hot host-time "
                              + " ".join(variants))
            self.assertEqual(done.returncode, 0, done.stderr)
            return [line for line in done.stdout.splitlines() if line.startswith("answer ")]

        for program in NATIVE, PYTHON:
            with self.subTest(program):
                exact, near = answers(program, "close/exact", "close/near")
                self.assertNotEqual(exact, near)
                self.assertEqual(answers(program, "close/near"), [near])
                self.assertEqual(len(answers(program, "fresh/a")), 1)
                self.assertEqual(answers(program, "own/one", "own/odd"), [])
        self.assertEqual(answers(NATIVE, "opaque/a") + answers(NATIVE, "moved/a"), [])

    def test_a_variant_that_hangs_is_ended(self):
        with ThreadPoolExecutor() as pool:
            native, python = pool.map(lambda program: self.errors(program, "hang"), [NATIVE, PYTHON])
        self.assertIn("seems to hang", native["hangs"])
        self.assertIn("Timeout", python["hangs"])
        self.assertEqual([native["right"], python["right"]], ["", ""])

    def test_cases_counters_and_switches(self):
        for program in NATIVE, PYTHON:
            with self.subTest(program):
                subject = f'--program "{program}" --variant counted'
                rows = self.report(f"compare {subject} --metric cost --tag long --filter n=20", 1)["results"]
                self.assertEqual([(row["name"], row["a"]["median"], row["ratio"]) for row in rows],
                                 [("counted/twice/large,n=20", 2000, 2)])
                row = self.report(f"run {subject} --metric throughput --runs 1", 0)["results"][0]
                self.assertEqual((row["unit"], row["better"]), ("B/s", "higher"))
                switches = "--switch idle=on --switch slow=on"
                found = self.report(f"bisect {subject} --metric cost --filter n=10 {switches}", 1)
                self.assertEqual(found["culprits"][0]["candidates"], ["slow=on"])
                self.assertEqual(self.shell(found["culprits"][0]["check"]).returncode, 1)

    def test_device_time_on_a_gpu(self):
        rows = self.report(f'compare --program "{NATIVE}" --variant copy --device emulated --metric device '
                           "--param cache=hot,cold", 1)["results"]
        self.assertEqual([row["device"] for row in rows], ["emulated:0"] * 2)
        for row in rows:
            self.assertAlmostEqual(row["a"]["median"] / 1e-6, 1, places=2)
            self.assertAlmostEqual(row["ratio"], 3, places=2)
        refused = self.shell(f'regress compare --program "{NATIVE}" --variant copy --device cpu')
        self.assertIn("runs on a GPU only", refused.stderr)

    def test_python_inputs_that_a_variant_changes_are_made_anew(self):
        (self.home / "pop.py").write_text(
            "from regress_variants import Suite\n"
            "suite = Suite()\n"
            "suite.family('pop', inputs=lambda case: [1, 2]).variant('a', list.pop).variant('b', lambda x: x.pop())\n"
            "suite.family('beside', inputs=lambda case: ([1], abs)).variant('a', lambda x: x[0].pop())\n"
            "suite.main()\n")
        report = self.report("run --program 'python3 ~/pop.py' --runs 1", 0)
        self.assertIn("each call got new ones", " ".join(report["notes"]))

    def test_native_inputs_that_a_variant_changes_are_made_anew_but_not_for_its_output(self):
        for variant in "shared/spoils", "shared/drains", "rows/spoils", "shared/writes":
            is_fresh = variant != "shared/writes"
            report = self.report(f'run --program "{NATIVE}" --variant {variant} --runs 1', 0)
            self.assertEqual("each call got new ones" in " ".join(report["notes"]), is_fresh)

    def write_torch(self, init="None"):
        (self.home / "torch.py").write_text(
            "import time, types\n"
            "def fail(words): raise RuntimeError(words)\n"
            "class Event:\n"
            "    def __init__(self, enable_timing): pass\n"
            "    def record(self): pass\n"
            "    def elapsed_time(self, other): return 1e-9\n"
            "version = types.SimpleNamespace(hip=None)\n"
            f"cuda = types.SimpleNamespace(init=lambda: {init}, is_initialized=lambda: False, device_count=lambda: 2,\n"
            "    get_device_name=str, set_device=str, Event=Event)\n")
        (self.home / "gpu.py").write_text(
            "import torch\nfrom regress_variants import Suite\n"
            "suite = Suite()\nsuite.family('copy', on_any_device=True).variant('once', lambda: 1)\nsuite.main()\n")

    def test_a_gpu_gives_its_clocks(self):
        self.write_torch()
        for name in "libnvidia-ml.so.1", "libcuda.so.1":
            (self.home / name).symlink_to(REGRESS.parent / "tests/kernels/libfake-nvml.so")
        self.variables["LD_LIBRARY_PATH"] = str(self.home)
        for program, device in (NATIVE, "emulated:1"), ("python3 ~/gpu.py", "cuda:1"):
            report = self.report(f'run --program "{program}" --variant copy/once --device {device} --runs 1', 0)
            self.assertEqual(report["results"][0]["a"]["counters"]["clock_mhz"], 1410)
            self.assertIn(f"{device} was throttled by heat", " ".join(report["notes"]))

    def test_python_work_that_the_events_miss_has_its_whole_time(self):
        self.write_torch()
        rows = self.report("run --program 'python3 ~/gpu.py' --metric device --runs 1", 0)["results"]
        self.assertGreater(rows[0]["a"]["median"], 1e-10)

    def test_a_driver_that_is_too_old_does_not_pass_for_no_gpu(self):
        self.write_torch("fail('The NVIDIA driver on your system is too old')")
        self.variables.update(REGRESS_EMULATED_OLD_DRIVER="1",
                              REGRESS_MODULES=str(REGRESS.parent / "tests/kernels/modules"))
        for words in ("--program 'python3 ~/gpu.py'", f'--program "{NATIVE}" --variant copy --device all',
                      "--variant cat --device all"):
            refused = self.shell(f"regress run {words} --runs 1")
            self.assertEqual(refused.returncode, 2, refused.stderr)
            self.assertIn("does not fit the build", refused.stderr)
        self.report("run --program 'python3 ~/gpu.py' --device cpu --runs 1", 0)
        self.write_torch("fail('Found no NVIDIA driver on your system')")
        self.assertEqual(self.report("run --program 'python3 ~/gpu.py' --runs 1", 0)["results"][0]["device"], "cpu")

    def test_python_results_may_be_dictionaries_of_tensors_with_gradients(self):
        if self.shell("/usr/bin/python3 -c 'import torch'").returncode != 0:
            self.skipTest("it takes PyTorch")
        (self.home / "grads.py").write_text(
            "import torch\nfrom regress_variants import Suite\nsuite = Suite()\n"
            "family = suite.family('f', inputs=lambda case: torch.ones(3, requires_grad=True))\n"
            "family.variant('a', lambda x: {'y': x * 2}).variant('b', lambda x: {'y': x + x})\n"
            "family.variant('wrong', lambda x: {'y': x * 3})\nsuite.main()\n")
        self.assert_errors("/usr/bin/python3 ~/grads.py", "f", wrong="fails its check")

    def test_python_waits_for_every_gpu_in_use(self):
        (self.home / "torch.py").write_text(
            "import pathlib, types\n"
            "cuda = types.SimpleNamespace(is_initialized=lambda: True, device_count=lambda: 3,\n"
            "    current_device=lambda: 0, memory_reserved=lambda gpu: gpu == 2,\n"
            "    synchronize=lambda gpu: (pathlib.Path.home() / f'waited{gpu}').touch())\n")
        (self.home / "gpus.py").write_text(
            "import torch\nfrom regress_variants import Suite\n"
            "suite = Suite()\nsuite.family('f').variant('a', lambda: 1)\nsuite.main()\n")
        self.report("run --program 'python3 ~/gpus.py' --runs 1", 0)
        self.assertEqual(sorted(file.name for file in self.home.glob("waited*")), ["waited0", "waited2"])

    def test_listing(self):
        self.assertIn("regress compare --program", self.shell(NATIVE).stdout)
        listed = self.report(f'list --program "cd . && {PYTHON}"', 0)
        self.assertEqual(listed["families"][-1]["short_cases"], ["small,n=10", "small,n=20"])
        self.assertIn("lists no variants", self.report("compare --program true", 3)["results"][0]["error"])

    def test_baselines_the_gate_and_bisect(self):
        (self.home / "bench.py").write_text(COSTED)
        (self.home / "regress.toml").write_text('program = "/usr/bin/python3 -B -S bench.py"\nmetric = "cost"\n')
        made = self.shell("""
            git init -q -b main; printf '.*\\n' > .git/info/exclude
            commit() { printf "$2" > costs; git add -A; git commit -qm "$1" --allow-empty; }
            commit first 'kept 10\\ngone 10\\n'
            regress record v1 --runs 3
            git checkout -qb topic
            commit harmless 'kept 10\\ngone 10\\n'
            commit slower 'kept 15\\ngone 10\\n'
            commit renamed 'kept 15\\nnew 10\\n'""")
        self.assertEqual(made.returncode, 0, made.stderr)

        expected = {"work/kept": "regressed", "work/new": "added", "work/gone": "removed"}
        gate = self.report("ci --bisect", 1)
        self.assertEqual({row["variant"]: row["verdict"] for row in gate["results"]}, expected)
        self.assertEqual([culprit["subject"] for culprit in gate["culprits"]], ["slower"])
        rows = self.report("compare --baseline v1", 1)["results"]
        self.assertEqual({row["variant"]: row["verdict"] for row in rows}, expected)
        self.assertEqual(rows[0]["evidence"], "paired")


unittest.main(verbosity=2)
