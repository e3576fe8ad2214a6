"""Which function got slower: `regress explain` beside the top line of `perf diff`, which gets the same time.

usage: explain_peers.py REGRESS [TRIALS]

It also gives what profiling adds to a run.
"""

import json
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from neighbour import LOADS, load
from subject import output, print_table

STEPS = 16
# What the slower step does besides its own work.
CHANGES = {
    "none": "",
    "computes more": "for (int i = 0; i < 2000000; ++i) x = x * 31 + (x >> 7);",
    "calls the C library": 'for (int i = 0; i < 30000; ++i) x += strtod("3.14159265358979e-200", 0) > 1;',
    "waits": "usleep(2500);",
}


def program(slow: int, extra: str) -> str:
    steps = "".join(
        f"__attribute__((noinline)) unsigned step{step}(unsigned x) {{\n"
        f"    {extra if step == slow else ''}\n"
        f"    for (int i = 0; i < {400000 + 100000 * step}; ++i) x = x * 33 + (x >> 5);\n    return x;\n}}\n"
        for step in range(STEPS)
    )
    calls = "".join(f"    x = step{step}(x);\n" for step in range(STEPS))
    head = "#include <stdlib.h>\n#include <unistd.h>\n"
    return f"{head}{steps}int main(void) {{\n    unsigned x = 1;\n{calls}    return x == 0;\n}}\n"


def build(folder: Path, slow: int, extra: str) -> None:
    for side, text in (("a", program(slow, "")), ("b", program(slow, extra))):
        (folder / side).mkdir(exist_ok=True)
        (folder / "steps.c").write_text(text)
        output(["cc", "-O2", "-g", "steps.c", "-o", f"{side}/steps"], folder)


def named_by_regress(regress: Path, folder: Path) -> set[str]:
    words: list[str | Path] = [regress, "explain", "--run", "a/steps", "--run", "b/steps", "--format", "json"]
    explanation = json.loads(output([*words, "--max-time", "15s"], folder, (0, 1)))["results"][0].get("explanation", {})
    return {each["name"] for each in explanation.get("functions", []) if each["verdict"] == "regressed"}


def named_by_perf(folder: Path, seconds: float) -> set[str]:
    for side in "ab":
        repeat = ["timeout", f"{seconds / 2:.2f}", "sh", "-c", f"while :; do {side}/steps; done"]
        output(["perf", "record", "-q", "-N", "-o", f"{side}.data", *repeat], folder, (0, 124))
    lines = output(["perf", "diff", "-q", "--sort", "symbol", "a.data", "b.data"], folder).splitlines()
    return {next(line for line in lines if line.strip()).split()[-1]}


def grade(named: set[str], truth: set[str]) -> str:
    functions = {name for name in named if not name.startswith("[")}
    return "right" if functions == truth else "wrong" if functions - truth else "undecided"


def contest(regress: Path, folder: Path, change: str, trials: int) -> list[str]:
    ours: Counter[str] = Counter()
    theirs: Counter[str] = Counter()
    for _ in range(trials):
        slow = random.randrange(STEPS)
        truth = {f"step{slow}"} if CHANGES[change] else set()
        build(folder, slow, CHANGES[change])
        start = time.monotonic()
        ours[grade(named_by_regress(regress, folder), truth)] += 1
        theirs[grade(named_by_perf(folder, time.monotonic() - start), truth)] += 1
    return [f"{each['right']} / {each['wrong']} / {each['undecided']}" for each in (ours, theirs)]


def slowdowns(regress: Path, folder: Path) -> tuple[float, float]:
    """With and without the profiler's own start, which comes before the program's."""
    def seconds(*words: str | Path) -> float:
        start = time.perf_counter()
        output(["taskset", "-c", "0", *words], folder)
        return time.perf_counter() - start

    profiler: list[str | Path] = [regress.with_name("regress-profiler"), "sample-stacks", folder, "0", "0.0004"]
    rounds = [(seconds(*profiler, "a/steps"), seconds(*profiler, "true"), seconds("a/steps"), seconds("true"))
              for _ in range(50)]
    profiled, start, plain, nothing = (statistics.median(column) for column in zip(*rounds))
    return profiled / plain, (profiled - start) / (plain - nothing)


def main() -> None:
    regress = Path(sys.argv[1]).resolve()
    trials = int(sys.argv[2]) if len(sys.argv) > 2 else 10
    rows = []
    with tempfile.TemporaryDirectory() as name:
        for how in LOADS:
            with load(how):
                rows += [[change, how, *contest(regress, Path(name), change, trials)] for change in CHANGES]
        print_table(["change", "machine", "regress: right / wrong / undecided", "perf diff"], rows)
        print("\nA profiled run takes {:.2f} times as long, or {:.2f} without the profiler's start.".format(
            *slowdowns(regress, Path(name))))


if __name__ == "__main__":
    main()
