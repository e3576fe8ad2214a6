"""Records successive timings of real programs, in microseconds, for error-rates to replay.

usage: record_traces.py REGRESS FOLDER
"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from neighbour import LOADS, load

RUNS = 4000
PROGRAMS = {
    "gzip": "gzip -c words",
    "sort": "sort --parallel=1 words",
    "python": "/usr/bin/python3 -S -I -c pass",
}


def main() -> None:
    regress, traces = (Path(word).resolve() for word in sys.argv[1:])
    rng = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "words").write_text("".join(f"{rng.getrandbits(24)}\n" for _ in range(12000)))
        for load_name in LOADS:
            for name, command in PROGRAMS.items():
                words = ["run", "--run", command, "--runs", str(RUNS), "--max-time", "1h", "--format", "json"]
                with load(load_name):
                    report = json.loads(subprocess.check_output([regress, *words], cwd=folder))
                timings = report["results"][0]["a"]["samples"]
                (traces / f"{name}-{load_name}.trace").write_text("".join(f"{1e6 * each:.0f}\n" for each in timings))


if __name__ == "__main__":
    main()
