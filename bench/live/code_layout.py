"""How often commits that only move a program's code are taken for a change, and how often a real one is found.

usage: code_layout.py REGRESS FOLDER BUILD RUN [GATES [BISECTS]]

FOLDER holds your program's sources, and is copied. Each commit rewrites trial.c at its top, which has a function that
is never called and `const int work_percent`. BUILD must link trial.c in front of the code that does the work, and the
program must do work in proportion to `extern const int work_percent`, which is 100 unless a slowdown is planted.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import tempfile
from pathlib import Path
from typing import Any

from subject import output, print_table

COMMITS = 32
# Each kind of gate, with its commit's work in percent and its options.
GATES: dict[str, tuple[int, list[str]]] = {
    "gates on a harmless commit": (100, []),
    "the same, with `--max-runs 200`": (100, ["--max-runs", "200"]),
    "the same, with `--layouts 0`": (100, ["--layouts", "0"]),
    "gates on 8% more work": (108, []),
}
TRIAL = """// Commit {number}
const int work_percent = {percent};
void never_called(void) {{ __asm__ volatile(".skip {size}"); }}
"""


class Project:
    def __init__(self, regress: Path, folder: Path) -> None:
        self.regress = regress
        self.folder = folder
        self.commits = 0
        output(["git", "init", "-q"], folder)

    def commit(self, percent: int) -> str:
        self.commits += 1
        size = 16 * random.randint(1, 256)
        (self.folder / "trial.c").write_text(TRIAL.format(number=self.commits, percent=percent, size=size))
        output(["git", "add", "."], self.folder)
        author = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
        output(["git", *author, "commit", "-qm", f"Commit {self.commits}"], self.folder)
        return output(["git", "rev-parse", "HEAD"], self.folder).strip()

    def report(self, *words: str) -> Any:
        return json.loads(output([self.regress, *words, "--format", "json"], self.folder, allowed=(0, 1, 4)))

    def gate(self, percent: int, *options: str) -> tuple[bool, int]:
        """Whether the gate was right, and its runs."""
        base = self.commit(100)
        self.commit(percent)
        report = self.report("ci", "--against", base, *options)
        return report["gate"] == "passed" if percent == 100 else report["verdict"] == "regressed", report["runs"]

    def bisect(self, percent: int) -> tuple[bool, int]:
        """Whether the bisect named just the slow commit, and its runs."""
        good = self.commit(100)
        slow = random.randrange(COMMITS)
        commits = [self.commit(100 if index < slow else percent) for index in range(COMMITS)]
        report = self.report("bisect", "--good", good)
        return [culprit["commit"] for culprit in report["culprits"]] == [commits[slow]], report["runs"]


def row(job: str, trials: list[tuple[bool, int]]) -> list[str]:
    runs = f"{statistics.median(runs for _, runs in trials):.0f}" if trials else ""
    return [job, f"{sum(is_right for is_right, _ in trials)} of {len(trials)}", runs]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    for name in "regress", "folder":
        parser.add_argument(name, type=Path)
    for name in "build", "run":
        parser.add_argument(name)
    parser.add_argument("gates", type=int, nargs="?", default=20)
    parser.add_argument("bisects", type=int, nargs="?", default=10)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        os.environ.update(XDG_CACHE_HOME=f"{name}/cache", XDG_DATA_HOME=f"{name}/data")
        folder = Path(name, "project")
        shutil.copytree(given.folder, folder, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        build, run = (json.dumps(command, ensure_ascii=False) for command in (given.build, given.run))
        (folder / "regress.toml").write_text(f"build = {build}\n[[benchmark]]\nrun = {run}\n")
        project = Project(given.regress.resolve(), folder)
        rows = [row(job, [project.gate(percent, *options) for _ in range(given.gates)])
                for job, (percent, options) in GATES.items()]
        rows.append(row("bisects of 10% more work", [project.bisect(110) for _ in range(given.bisects)]))
    print_table(["job", "right", "median runs"], rows)


if __name__ == "__main__":
    main()
