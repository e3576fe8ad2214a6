"""How often regress, hyperfine and Google Benchmark's compare.py report a change, given equal time.

usage: compare_peers.py REGRESS [TRIALS]
"""

import json
import os
import random
import re
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from scipy.stats import ttest_ind

from neighbour import LOADS, load
from subject import SOURCE, output, print_table, rounds

SECONDS = 2
CHANGES = (0, 1, 2, 5, 10)
COMPARE_PY = os.environ.get("COMPARE_PY", "/usr/share/benchmark/compare.py")
HARNESS = """#include <benchmark/benchmark.h>
extern "C" unsigned work();
static void Work(benchmark::State& state) { for (auto _ : state) benchmark::DoNotOptimize(work()); }
BENCHMARK(Work);
BENCHMARK_MAIN();
"""

# By each way of reading a tool's answer: 1 if B is slower, -1 if it is faster, else 0.
Answers = dict[str, int]


def direction(is_shown: bool, difference: float) -> int:
    return 0 if not is_shown else 1 if difference > 0 else -1


class Trial:
    """Fresh copies of both sides, since a file's place in memory changes its speed."""

    def __init__(self, regress: Path, folder: Path, change: int) -> None:
        self.regress = regress
        self.folder = folder
        for kind in ("plain", "harness"):
            for side, built in (("a", 0), ("b", change)):
                copy = folder / f"{kind}-{side}"
                copy.unlink(missing_ok=True)
                copy.write_bytes((folder / f"{kind}-{built}").read_bytes())
                copy.chmod(0o755)

    def ask_regress(self) -> Answers:
        sides = ["--run", "./plain-a", "--run", "./plain-b"]
        options = ["--threshold", "0.5%", "--max-time", f"{SECONDS}s", "--format", "json"]
        verdict = json.loads(output([self.regress, "compare", *sides, *options], self.folder, (0, 1)))["verdict"]
        return {"regress": {"regressed": 1, "improved": -1}.get(verdict, 0)}

    def ask_hyperfine(self) -> Answers:
        warmups = 3
        start = time.monotonic()
        for _ in range(warmups):
            output(["./plain-a"], self.folder)
        runs = max(10, round(SECONDS / 2 / ((time.monotonic() - start) / warmups)))
        options = ["-N", "--warmup", str(warmups), "--runs", str(runs), "--export-json", "hyperfine.json"]
        summary = output(["hyperfine", *options, "./plain-a", "./plain-b"], self.folder)
        a, b = (each["times"] for each in json.loads((self.folder / "hyperfine.json").read_text())["results"])
        factor, spread = map(float, re.findall(r"([0-9.]+) ± ([0-9.]+) times faster", summary)[0])
        difference = statistics.mean(b) - statistics.mean(a)
        return {
            "hyperfine, by its ±": direction(factor - spread > 1, difference),
            "hyperfine, by Welch's test": direction(ttest_ind(a, b, equal_var=False).pvalue < 0.05, difference),
        }

    def ask_compare_py(self) -> Answers:
        repetitions = 12
        # The harness overshoots its least time by two fifths.
        least_time = SECONDS / 2 / repetitions / 1.4
        options = [f"--benchmark_repetitions={repetitions}", f"--benchmark_min_time={least_time:.3f}"]
        sides = ["benchmarks", "./harness-a", "./harness-b"]
        output([sys.executable, COMPARE_PY, "-d", "compare.json", *sides, *options], self.folder)
        rows = {row["name"]: row for row in json.loads((self.folder / "compare.json").read_text())}
        difference = rows["Work_median"]["measurements"][0]["time"]
        return {"compare.py": direction(rows["Work"]["utest"]["time_pvalue"] < 0.05, difference)}


def build(folder: Path) -> None:
    (folder / "harness.cpp").write_text(HARNESS)
    output(["c++", "-O2", "-c", "harness.cpp"], folder)
    for change in CHANGES:
        compile_work: list[str | Path] = ["cc", "-O2", f"-DROUNDS={rounds(change)}", SOURCE]
        output([*compile_work, "-o", f"plain-{change}"], folder)
        output([*compile_work, "-DWITHOUT_MAIN", "-c", "-o", "work.o"], folder)
        output(["c++", "harness.o", "work.o", "-lbenchmark", "-pthread", "-o", f"harness-{change}"], folder)


def rows(regress: Path, folder: Path, trials: int) -> Iterator[list[str]]:
    tools: list[Callable[[Trial], Answers]] = [Trial.ask_regress, Trial.ask_hyperfine, Trial.ask_compare_py]
    for load_name in LOADS:
        tallies: dict[str, dict[int, Counter[int]]] = defaultdict(lambda: defaultdict(Counter))
        seconds: dict[str, list[float]] = defaultdict(list)
        # In a random order, so that no tool and no change gets the machine's quiet minutes.
        turns = [(tool, change) for tool in tools for change in (0, *CHANGES)] * trials
        random.shuffle(turns)
        with load(load_name):
            for tool, change in turns:
                trial = Trial(regress, folder, change)
                start = time.monotonic()
                for reading, answer in tool(trial).items():
                    tallies[reading][change][answer] += 1
                    seconds[reading].append(time.monotonic() - start)
        for reading, tally in sorted(tallies.items(), reverse=True):
            alarms = f"{tally[0][1] + tally[0][-1]} of {2 * trials}"
            found = [f"{tally[change][1]} / {tally[change][-1]}" for change in CHANGES[1:]]
            yield [load_name, reading, alarms, *found, f"{statistics.mean(seconds[reading]):.1f} s"]


def main() -> None:
    trials = int(sys.argv[2]) if len(sys.argv) > 2 else 20
    print(f"A change's cell is: called slower / called faster, of {trials} trials.\n")
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder))
        titles = ["load", "tool", "false alarms", *(f"+{change}%" for change in CHANGES[1:]), "mean time"]
        print_table(titles, rows(Path(sys.argv[1]).resolve(), Path(folder), trials))


if __name__ == "__main__":
    main()
