"""Sets --sliced beside plain pairs, on programs of half a second.

usage: slices.py REGRESS speed [TRIALS]     how soon each gives a verdict
       slices.py REGRESS bias               what size each finds, on programs bound by different things
       slices.py REGRESS alarms [TRIALS]    false alarms of --sliced, on a program of 30 ms
"""

import json
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from subject import SOURCE, output, print_table

SECONDS = 0.5


class Bench:
    def __init__(self, regress: Path, folder: Path) -> None:
        self.regress = regress
        self.folder = folder
        output(["cc", "-O2", "-pthread", SOURCE.with_name("bound.c"), "-o", "bound"], folder)

    def compare(self, a: str, b: str, *options: str) -> tuple[dict[str, Any], float]:
        """The row, or an empty one if the job was refused, and the seconds that it took."""
        start = time.monotonic()
        words = [str(self.regress), "compare", "--run", a, "--run", b, "--format", "json", *options]
        printed = output(words, self.folder, allowed=(0, 1, 2))
        return json.loads(printed)["results"][0] if printed else {}, time.monotonic() - start

    def rounds_for(self, command: str, seconds: float = SECONDS) -> int:
        """The rounds with which the command, which has {} in their place, takes about that long."""
        rounds = 100
        for _ in range(3):
            start = time.monotonic()
            output(["sh", "-c", command.format(rounds)], self.folder)
            rounds = max(100, round(rounds * seconds / (time.monotonic() - start)))
        return rounds


def speed(bench: Bench, trials: int) -> Iterator[list[str]]:
    command = "./bound sort {}"
    rounds = bench.rounds_for(command)
    for percent in (0, 3):
        sides = command.format(rounds), command.format(round(rounds * (1 + percent / 100)))
        for options in (["--sliced"], list[str]()):
            results = [bench.compare(*sides, "--max-time", "90s", *options) for _ in range(trials)]
            verdicts = Counter(row.get("verdict", "refused") for row, _ in results)
            yield [f"+{percent}%", "sliced" if options else "plain",
                   ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()),
                   ", ".join(str(row["a"]["n"]) for row, _ in results if row),
                   f"{statistics.median(seconds for _, seconds in results):.0f} s"]


def size_in(row: dict[str, Any]) -> str:
    if not row:
        return "refused"
    ends = " to ".join(f"{end - 1:+.1%}" for end in row["interval"] or [])
    return f"{row['ratio'] - 1:+.1%} ({ends or 'no interval'})"


def bias(bench: Bench) -> Iterator[list[str]]:
    """B does a fifth more rounds, or in the last row keeps them and has twice the data."""
    programs = [("compute {}", ""), ("threads {}", ""), ("cache {} 1024", ""), ("cache {} 8192", ""),
                ("memory {} 65536", ""), ("disk {}", ""), ("cache {} 512", "cache {} 1024")]
    for a, b in programs:
        rounds = bench.rounds_for(f"./bound {a}")
        sides = f"./bound {a.format(rounds)}", f"./bound {b.format(rounds) if b else a.format(rounds * 6 // 5)}"
        options = "--precision", "0.1%", "--max-runs", "36"
        yield [a.format("N") + (f", then {b.format('N')}" if b else ""),
               size_in(bench.compare(*sides, *options, "--sliced")[0]), size_in(bench.compare(*sides, *options)[0])]


def alarms(bench: Bench, trials: int) -> Iterator[list[str]]:
    command = "./bound compute {}".format(bench.rounds_for("./bound compute {}", 0.03))
    verdicts = Counter(bench.compare(command, command, "--sliced")[0].get("verdict", "refused") for _ in range(trials))
    return ([verdict, str(count)] for verdict, count in verdicts.items())


def main() -> None:
    if len(sys.argv) < 3 or sys.argv[2] not in ("speed", "bias", "alarms"):
        raise SystemExit(__doc__)
    trials = int(sys.argv[3]) if len(sys.argv) > 3 else 5
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(sys.argv[1]).resolve(), Path(folder))
        if sys.argv[2] == "speed":
            print_table(["change", "runs", "verdicts", "pairs", "median time"], speed(bench, trials))
        elif sys.argv[2] == "bias":
            print_table(["program", "sliced", "plain"], bias(bench))
        else:
            print_table(["verdict", "trials"], alarms(bench, trials))


if __name__ == "__main__":
    main()
