"""Runs the examples of the README and the manual in a made-up project, and checks the links."""
import importlib.util
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from tests.support.sandbox import REGRESS, SOURCE, SandboxTest

README = SOURCE / "README.md"
MANUAL = sorted((SOURCE / "docs").glob("*.md"))
BESIDE_THE_CODE = [page for folder in ("configs", "kernels", "src", "variants")
                   for page in sorted((SOURCE / folder).rglob("README.md"))]
PAGES = [README, *MANUAL, *BESIDE_THE_CODE]
PYTORCH = SOURCE / "configs/pytorch/README.md"
TUTORIAL = SOURCE / "docs/tutorial.md"

# Building and installing have tests of their own, and so have the completions.
ELSEWHERE = re.compile(r"scripts/|cmake |sudo |tar |bench/|build-gpu-check/|source |regress manual \|")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def add_the_new_family(tree):
    """Follows variants/README.md."""
    for block in blocks(SOURCE / "variants/README.md", "cpp"):
        file = tree / block.split("\n")[0].removeprefix("// ")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(block)
    kernels = (SOURCE / "kernels/list.hpp").read_text().replace("std::tuple<", "std::tuple<Square, ")
    (tree / "kernels/list.hpp").write_text(kernels.replace("\n", '\n#include "kernels/square.hpp"\n', 1))
    table = (SOURCE / "variants/table.cpp").read_text()
    (tree / "variants/table.cpp").write_text(table.replace("step::family(),", "square::family(), step::family(),"))


class Manual(SandboxTest):
    # make takes no space in a path.
    HOME_PREFIX = "regress-test-"

    def setUp(self):
        super().setUp()
        self.variables |= {"REGRESS": str(REGRESS), "SOURCE": str(SOURCE), "PYTHONDONTWRITEBYTECODE": "1",
                           "PATH": f"{self.home}/bin:/usr/bin:{os.environ['PATH']}"}

    def run_in(self, folder, *words):
        ran = subprocess.run(words, cwd=folder, env=self.variables, capture_output=True, text=True)
        self.assertEqual(ran.returncode, 0, ran.stdout + ran.stderr)
        return ran.stdout

    def test_commands(self):
        self.run_in(self.home, Path(__file__).with_name("make-project"))
        has_torch = importlib.util.find_spec("torchvision") is not None
        examples = [(page, block) for page in PAGES if page != TUTORIAL
                    for block in blocks(page, "sh") if not ELSEWHERE.match(block)]
        self.assertGreater(len(examples), 15)
        for number, (page, block) in enumerate(examples):
            if page == PYTORCH and not has_torch:
                continue
            with self.subTest(page=str(page.relative_to(SOURCE)), block=block):
                folder = shutil.copytree(self.home / "project", self.home / f"copy-{number}", symlinks=True)
                if "regress init" in block:
                    (folder / "regress.toml").unlink()
                self.run_in(folder / "configs/pytorch" if page == PYTORCH else folder, "bash", "-ec", block)

    def test_the_tutorial_ends_each_step_as_shown(self):
        """Its blocks build on each other, so they run in one shell, with the real program."""
        self.variables["PATH"] = f"{REGRESS.parent}:{self.variables['PATH']}"
        printed = self.run_in(self.home, "bash", "-ec", "".join(blocks(TUTORIAL, "sh")))
        outcomes = re.compile(r"^The gate has \w+|^exit code .*|^The culprit is|^    Simplify .*|waived: .*",
                              re.MULTILINE)
        self.assertEqual(outcomes.findall(printed), outcomes.findall(TUTORIAL.read_text()), printed)

    def test_configs(self):
        for page in PAGES:
            for block in blocks(page, "toml"):
                with self.subTest(page=str(page.relative_to(SOURCE)), block=block):
                    (self.home / "example.toml").write_text(block)
                    self.run_in(self.home, REGRESS, "history", "-c", "example.toml")

    def test_the_smallest_programs_with_variants(self):
        page = SOURCE / "docs/variants.md"
        (self.home / "bench.cpp").write_text(blocks(page, "cpp")[0])
        (self.home / "bench.py").write_text(blocks(page, "python")[0])
        self.run_in(self.home, os.environ.get("CXX", "c++"), "-std=c++17", f"-I{SOURCE}/include", "bench.cpp")
        for program, row in ("./a.out", "sum/reduce"), ("python3 bench.py", "join/format"):
            self.assertIn(row, self.run_in(self.home, REGRESS, "run", "--program", program, "--runs", "1"))

    def test_the_new_family_compiles(self):
        add_the_new_family(self.home)
        self.run_in(self.home, os.environ.get("CXX", "c++"), "-std=c++20", "-fsyntax-only", "-I.", f"-I{SOURCE}",
                    f"-I{SOURCE}/src", f"-I{SOURCE}/include", "variants/square/family.cpp")

    @unittest.skipUnless("REGRESS_BUILD_AGAIN" in os.environ, "scripts/check-builds extending runs this")
    def test_the_new_family_runs(self):
        tree = self.home / "regress"
        self.run_in(SOURCE, "git", "clone", "--quiet", ".", tree)
        add_the_new_family(tree)
        self.variables |= os.environ | {"HOME": str(self.home)}
        self.run_in(tree, "scripts/build", "--target", "regress")
        shown = self.run_in(tree, "sh", "-c", "build/regress compare --variant square || [ $? = 1 ]")
        self.assertRegex(shown, "square/kernel/65536 +(improved|regressed|unchanged|inconclusive)")

    def test_the_reference_is_the_programs_own(self):
        self.assertEqual((SOURCE / "docs/commands.md").read_text(),
                         self.run_in(self.home, REGRESS, "manual", "--format", "markdown"),
                         "run: build/regress manual --format markdown > docs/commands.md")

    def test_links(self):
        for page in *PAGES, SOURCE / "CHANGELOG.md":
            prose = "".join(page.read_text().split("```")[::2])
            for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
                target = page.parent / file if file else page
                self.assertTrue(target.exists() and (not anchor or anchor in anchors_in(target)), (page, file, anchor))
        for page in MANUAL:
            self.assertIn(f"(docs/{page.name}", README.read_text())


unittest.main(verbosity=2)
