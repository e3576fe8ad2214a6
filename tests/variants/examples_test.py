"""Builds the example projects against an installed prefix, and runs them with the installed regress."""
import json
import os
import re
import shutil
import subprocess
import unittest

from tests.support.sandbox import REGRESS, SOURCE, SandboxTest

CACHE = (REGRESS.parent / "CMakeCache.txt").read_text()


def setting(name):
    found = re.search(rf"^{name}:\w+=(.*)", CACHE, re.MULTILINE)
    return found[1] if found and not found[1].endswith("NOTFOUND") else ""


class Examples(SandboxTest):
    # pkg-config and make take no space in a path.
    HOME_PREFIX = "regress-test-"

    def setUp(self):
        super().setUp()
        self.prefix = self.home / "prefix"
        subprocess.run(["cmake", "--install", REGRESS.parent, "--prefix", self.prefix], check=True,
                       stdout=subprocess.DEVNULL)
        self.variables |= {"PATH": f"{self.prefix}/bin:/usr/bin:{os.environ['PATH']}", "PYTHONDONTWRITEBYTECODE": "1",
                           "CMAKE_PREFIX_PATH": str(self.prefix), "PKG_CONFIG_PATH": f"{self.prefix}/share/pkgconfig"}

    def shell(self, example, script):
        project = self.home / example
        if not project.exists():
            shutil.copytree(self.prefix / "share/doc/regress/examples" / example, project)
        done = subprocess.run(["bash", "-ec", script], cwd=project, env=self.variables, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def assert_measures(self, example, options, names):
        report = json.loads(self.shell(example, f"regress run --runs 2 --format json {options}"))
        self.assertEqual([row["name"] for row in report["results"] if row["a"]["n"] == 2], names)

    def test_cpp(self):
        self.assert_measures("cpp", "--filter n=1000$", ["sort/quick/n=1000", "sort/heap/n=1000"])
        self.assert_measures("cpp", "--variant sum/reduce", ["sum/reduce/n=100", "sum/reduce/n=10000"])

    def test_the_header_is_clean_cpp17(self):
        self.shell("cpp", "c++ -std=c++17 -fno-rtti -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror "
                          "-fsyntax-only $(pkg-config --cflags regress) bench.cpp")

    def test_fetching_builds_no_tool(self):
        fetch = f'include(FetchContent)\nFetchContent_Declare(regress SOURCE_DIR "{SOURCE}")\n' \
                "FetchContent_MakeAvailable(regress)"
        self.shell("cpp", "true")
        file = self.home / "cpp/CMakeLists.txt"
        file.write_text(file.read_text().replace("find_package(regress REQUIRED)", fetch))
        built = self.shell("cpp", "cmake -G Ninja -B build > /dev/null; cmake --build build; build/bench")
        self.assertIn("[2/2]", built)
        self.assertIn("variants: quick heap", built)

    def test_python(self):
        self.assert_measures("python", "--program 'python3 bench.py' --filter n=100$",
                             ["smallest/sort/n=100", "smallest/heap/n=100"])

    def check_gpu(self, back_end, flags):
        self.variables["PATH"] += os.pathsep + os.path.dirname(setting(f"REGRESS_{back_end.upper()}_COMPILER"))
        listed = json.loads(self.shell("gpu", f"make -s bench-{back_end} {flags} >&2; "
                                              f"regress list --program ./bench-{back_end} --format json"))
        self.assertEqual(listed["families"][0]["variants"], ["scalar", "vector"])
        device = next(each for each in listed["devices"] if each["name"] == back_end)
        if not device["available"]:
            self.assertIn("device", device["reason"])
            return
        self.assert_measures("gpu", f"--program ./bench-{back_end} --metric device --filter n=4096",
                             ["double/scalar/n=4096", "double/vector/n=4096"])

    @unittest.skipUnless((REGRESS.parent / "regress-cuda.so").exists(), "nvcc is not installed")
    def test_cuda(self):
        self.check_gpu("cuda", "")

    @unittest.skipUnless((REGRESS.parent / "regress-hip.so").exists(), "hipcc is not installed")
    def test_hip(self):
        targets = " ".join(f"--offload-arch={target}" for target in setting("REGRESS_HIP_TARGETS").split(";")[-2:])
        self.check_gpu("hip", f"HIP_FLAGS='{targets}'")


unittest.main(verbosity=2)
