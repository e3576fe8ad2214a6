#!/usr/bin/env python3
"""Time `regress compare` on large Google Benchmark files, beside that project's compare.py.

    result_files.py REGRESS [COMPARE_PY]

It exits with 1 if a target is missed.
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPETITIONS = 10


def write_results(file: Path, benchmarks: int, seed: int) -> None:
    """As the library writes them: each repetition, then four aggregates."""
    rng = random.Random(seed)
    rows = []
    for index in range(benchmarks):
        name = f"BM_family{index // 10}/{index}"
        shared = {"family_index": index // 10, "per_family_instance_index": index % 10, "run_name": name,
                  "repetitions": REPETITIONS, "threads": 1, "iterations": 1000, "time_unit": "ns"}
        times = [(100 + index) * rng.lognormvariate(0, 0.02) for _ in range(REPETITIONS)]
        rows += [{"name": name, **shared, "run_type": "iteration", "repetition_index": place,
                  "real_time": value, "cpu_time": value} for place, value in enumerate(times)]
        mean, spread = statistics.fmean(times), statistics.stdev(times)
        aggregates = {"mean": mean, "median": statistics.median(times), "stddev": spread, "cv": spread / mean}
        rows += [{"name": f"{name}_{kind}", **shared, "run_type": "aggregate", "aggregate_name": kind,
                  "real_time": value, "cpu_time": value} for kind, value in aggregates.items()]
    file.write_text(json.dumps({"context": {"num_cpus": 2}, "benchmarks": rows}, indent=2))


def seconds_and_bytes(command: list[str], folder: Path) -> tuple[float, int]:
    """Through GNU time, since a child of this large process would count our memory as its own."""
    start = time.perf_counter()
    done = subprocess.run(["time", "-f", "%M", *command], cwd=folder, stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True, check=True)
    return time.perf_counter() - start, 1024 * int(done.stderr.split()[-1])


def main() -> int:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    regress = str(Path(sys.argv[1]).resolve())
    peer = str(Path(sys.argv[2]).resolve()) if len(sys.argv) == 3 else "/usr/share/benchmark/compare.py"
    commands = {
        "compare.py, 2,000": [sys.executable, peer, "benchmarks", "a2000.json", "b2000.json"],
        "regress, 2,000": [regress, "compare", "a2000.json", "b2000.json"],
        "regress, 20,000": [regress, "compare", "a20000.json", "b20000.json"],
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for count in (2000, 20000):
            for seed, side in enumerate("ab"):
                write_results(folder / f"{side}{count}.json", count, seed)
        rounds = [[seconds_and_bytes(command, folder) for command in commands.values()] for _ in range(3)]
    seconds = [statistics.median(run[0] for run in runs) for runs in zip(*rounds)]
    memory = [statistics.median(run[1] for run in runs) for runs in zip(*rounds)]
    for title, taken, used in zip(commands, seconds, memory):
        print(f"{title:<18} {taken:7.3f} s {used / 2**20:6.0f} MiB")
    faster, longer, larger = seconds[0] / seconds[1], seconds[2] / seconds[1], memory[2] / memory[1]
    print(f"{faster:.0f} times as fast as compare.py (target: 50 or more)")
    print(f"ten times as many: {longer:.1f} times the time, {larger:.1f} times the memory (target: 12 at most)")
    return 0 if faster >= 50 and max(longer, larger) <= 12 else 1


if __name__ == "__main__":
    sys.exit(main())
