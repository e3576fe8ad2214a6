"""How soon one doubled row among 131 of a Google Benchmark suite turns the gate red.

usage: large_suite.py REGRESS [TRIALS]
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from subject import output, print_table

SUITE = """
#include <benchmark/benchmark.h>
#include <algorithm>
#include <random>
#include <vector>
static void BM_sort(benchmark::State& state) {
    std::mt19937 random(1);
    std::vector<unsigned> values(100 + 10 * state.range(0));
    for (auto _ : state) {
        for (int again = 0; again < (state.range(0) == SLOW_ROW ? 2 : 1); ++again) {
            std::generate(values.begin(), values.end(), std::ref(random));
            std::sort(values.begin(), values.end());
        }
    }
}
BENCHMARK(BM_sort)->DenseRange(0, 130)->MinTime(0.01);
BENCHMARK_MAIN();
"""

CONFIG = """
build = "c++ -O2 suite.cpp -o suite -lbenchmark -pthread"
[[benchmark]]
run = "./suite"
read = "gbench"
"""


def trial(regress: Path, folder: Path) -> list[str]:
    start = time.monotonic()
    output(["./suite"], folder)
    whole_run = time.monotonic() - start
    start = time.monotonic()
    report = json.loads(output([regress, "ci", "--against", "HEAD~", "--format", "json"], folder, allowed=(0, 1, 4)))
    seconds = time.monotonic() - start
    regressed = [row["name"] for row in report["results"] if row["verdict"] == "regressed"]
    return [report["gate"], ", ".join(regressed), f"{whole_run:.1f} s", f"{seconds / whole_run:.1f}"]


def main() -> None:
    regress = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.org"]
        output([*git, "init", "-q"], folder)
        (folder / "regress.toml").write_text(CONFIG)
        (folder / ".gitignore").write_text("suite\n")
        for slow_row in (-1, 77):
            (folder / "suite.cpp").write_text(SUITE.replace("SLOW_ROW", str(slow_row)))
            output([*git, "add", "."], folder)
            output([*git, "commit", "-qm", f"Row {slow_row} is slow"], folder)
        output(["sh", "-c", CONFIG.split('"')[1]], folder)
        # Fills the cache of builds, which are not what is timed.
        output([regress, "ci", "--against", "HEAD~", "--max-runs", "2"], folder, allowed=(0, 4))
        trials = int(sys.argv[2]) if len(sys.argv) > 2 else 5
        print_table(["gate", "regressed", "a whole run", "the gate, in whole runs"],
                    (trial(regress, folder) for _ in range(trials)))


if __name__ == "__main__":
    main()
