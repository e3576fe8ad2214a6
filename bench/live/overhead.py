"""What regress itself costs: for each run beside hyperfine, to start, and in memory.

usage: overhead.py REGRESS
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from subject import output, print_table

RUNS = 2000
ROUNDS = 15


def cost(words: Sequence[str | Path]) -> tuple[float, int]:
    """The seconds that a command takes, and its peak memory in KiB."""
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.monotonic()
        # Started from here, it would inherit this interpreter's peak.
        timed: list[str | Path] = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *words]
        subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        return time.monotonic() - start, int(peak.read())


def main() -> None:
    regress = Path(sys.argv[1]).resolve()

    def ours(runs: int) -> list[str | Path]:
        return [regress, "run", "--run", "/bin/true", "--runs", str(runs), "--max-time", "1h"]

    theirs = ["hyperfine", "-N", "--style", "none", "--runs", str(RUNS), "/bin/true"]
    times = [(cost(ours(RUNS))[0] / RUNS, cost(theirs)[0] / RUNS) for _ in range(ROUNDS)]
    own, peer = (1e6 * statistics.median(each) for each in zip(*times))
    ratio = statistics.median(own / peer for own, peer in times)

    here = Path.cwd()
    report = output([regress, "run", "--run", f"'{regress}' --version", "--runs", "200", "--format", "json"], here)
    start_up = json.loads(report)["results"][0]["a"]["median"]
    loader = subprocess.run([regress, "--version"], env={**os.environ, "LD_DEBUG": "files"}, capture_output=True)
    runtimes = [name for name in ("cuda", "hip", "nvidia") if f"lib{name}".encode() in loader.stderr]

    few, many = 10_000, 100_000
    small, large = (cost(ours(runs))[1] for runs in (few, many))
    growth = f"{small / 1024:.1f} and {large / 1024:.1f} MiB: {1024 * (large - small) / (many - few):.0f} bytes a run"
    print_table(
        ["cost", "measured"],
        [
            ["each run of /bin/true", f"{own:.0f} µs, {ratio:.2f} times hyperfine -N's {peer:.0f} µs"],
            ["regress --version", f"{1000 * start_up:.1f} ms; GPU runtimes loaded: {', '.join(runtimes) or 'none'}"],
            [f"peak memory at {few:,} and {many:,} runs", growth],
        ],
    )


if __name__ == "__main__":
    main()
