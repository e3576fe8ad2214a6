"""How often regress bisect, git bisect run and asv find name the commit behind a 10% step, and at what cost.

usage: bisect_peers.py REGRESS [TRIALS]

asv must be on the PATH, in an environment that also has pip, wheel and build.
"""

import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from neighbour import LOADS, load
from subject import SOURCE, output, print_table, rounds

COMMITS = 64
STEP = 10
MEDIAN_TIME = """sh build.sh &&
hyperfine -N --warmup 1 --runs 30 --export-csv ../times.csv "./work '$1'" > /dev/null &&
awk -F, 'NR == 2 { print $4 }' ../times.csv
"""
ASV_BENCHMARK = """import os, subprocess
def time_work():
    subprocess.run([os.path.join(os.environ["ASV_ENV_DIR"], "work"), {runs!r}], check=True)
"""


class History:
    """A repository whose builds and runs leave a byte each in a file, whichever tool starts them."""

    def __init__(self, regress: Path, folder: Path, culprit: int) -> None:
        self.regress = regress
        self.folder = folder
        self.repository = folder / "repository"
        self.builds = folder / "builds"
        self.runs = folder / "runs"
        self.build = "sh build.sh"
        output(["git", "init", "-q", "-b", "main", self.repository], folder)
        stream = ""
        for number in range(COMMITS + 1):
            flags = f"-O2 -DROUNDS={rounds(STEP if number >= culprit else 0)}"
            script = f"# {number}\nprintf b >>'{self.builds}'\ncc {flags} '{SOURCE}' -o work\n"
            stream += f"commit refs/heads/main\ncommitter bench <bench@localhost> {1700000000 + number} +0000\n"
            stream += f"data 0\nM 644 inline build.sh\ndata {len(script.encode())}\n{script}\n"
        subprocess.run(["git", "fast-import", "--quiet"], cwd=self.repository, input=stream, text=True, check=True)
        self.git("checkout", "-q", "main")
        self.commits = self.git("rev-list", "--reverse", "main").split()

    def git(self, *words: str) -> str:
        return output(["git", *words], self.repository)

    def ask_regress(self) -> str:
        os.environ["XDG_CACHE_HOME"] = str(self.folder / "cache")
        job = ["--good", self.commits[0], "--bad", "main", "--build", self.build, "--run", f"./work '{self.runs}'"]
        report = json.loads(output([self.regress, "bisect", *job, "--format", "json"], self.repository, (0, 1, 4)))
        return " ".join(culprit["commit"] for culprit in report["culprits"])

    def median_time_at(self, commit: str) -> float:
        self.git("checkout", "-q", commit)
        return float(output(["sh", "-c", MEDIAN_TIME, "-", self.runs], self.repository))

    def ask_git_bisect(self) -> str:
        """Its script holds each median against the ends' midpoint."""
        threshold = (self.median_time_at(self.commits[0]) + self.median_time_at(self.commits[-1])) / 2
        self.git("bisect", "start", self.commits[-1], self.commits[0])
        script = f'median=$({MEDIAN_TIME}) || exit 255; awk "BEGIN {{ exit ($median > {threshold}) }}"'
        self.git("bisect", "run", "sh", "-c", script, "-", str(self.runs))
        return self.git("rev-parse", "refs/bisect/bad").strip()

    def ask_asv(self) -> str:
        project = self.folder / "asv"
        (project / "benchmarks").mkdir(parents=True)
        (project / "benchmarks/__init__.py").write_text(ASV_BENCHMARK.format(runs=str(self.runs)))
        settings = {
            "version": 1,
            "project": "work",
            "repo": str(self.repository),
            "branches": ["main"],
            "environment_type": "virtualenv",
            "env_dir": str(self.folder.parent / "asv-environments"),
            "build_command": ["/bin/sh build.sh", "/bin/cp work {build_cache_dir}/work"],
            "install_command": ["/bin/cp {build_cache_dir}/work {env_dir}/work"],
            "uninstall_command": ["/bin/rm -f {env_dir}/work"],
        }
        (project / "asv.conf.json").write_text(json.dumps(settings))
        output(["asv", "machine", "--yes"], project)
        said = output(["asv", "find", f"{self.commits[0]}..main", "time_work"], project)
        found = re.search(r"Greatest regression found: ([0-9a-f]+)", said)
        return self.git("rev-parse", found[1]).strip() if found else ""


class Outcome(NamedTuple):
    is_right: bool
    is_wrong: bool
    builds: int
    runs: int
    seconds: float


TOOLS: dict[str, Callable[[History], str]] = {
    "regress bisect": History.ask_regress,
    "git bisect": History.ask_git_bisect,
    "asv find": History.ask_asv,
}


def try_tool(tool: str, regress: Path, scratch: Path) -> Outcome:
    # asv leaves out the range's first commit, and cannot blame the one after it.
    culprit = random.randint(2, COMMITS)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        history = History(regress, Path(folder), culprit)
        history.runs.touch()
        start = time.monotonic()
        blamed = TOOLS[tool](history)
        is_right = blamed == history.commits[culprit]
        builds, runs = (file.stat().st_size for file in (history.builds, history.runs))
        return Outcome(is_right, blamed != "" and not is_right, builds, runs, time.monotonic() - start)


def rows(regress: Path, scratch: Path, trials: int) -> Iterator[list[str]]:
    for load_name in LOADS:
        outcomes: dict[str, list[Outcome]] = defaultdict(list)
        with load(load_name):
            for tool in list(TOOLS) * trials:
                outcomes[tool].append(try_tool(tool, regress, scratch))
        for tool, own in outcomes.items():
            right, wrong, builds, runs, seconds = zip(*own)
            medians = [f"{statistics.median(each):.0f}" for each in (builds, runs, seconds)]
            yield [load_name, tool, f"{sum(right)} of {trials}", str(sum(wrong)), *medians]


def main() -> None:
    trials = int(sys.argv[2]) if len(sys.argv) > 2 else 20
    with tempfile.TemporaryDirectory() as scratch:
        # asv's environment borrows its packages, so that nothing is downloaded; its machine file stays in here.
        os.environ.update(VIRTUALENV_SYSTEM_SITE_PACKAGES="true", PIP_NO_INDEX="1", HOME=scratch)
        titles = ["load", "tool", "right", "wrong commit", "builds", "runs", "seconds"]
        print_table(titles, rows(Path(sys.argv[1]).resolve(), Path(scratch), trials))


if __name__ == "__main__":
    main()
