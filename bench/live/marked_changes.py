"""How many of the changes that another detector marks in real series are found by regress history, to within one point.

usage: marked_changes.py REGRESS FILE[=TIME,...]...

Each file is a series from Mozilla's graph server, and each time is that of a push at which it changed. Treeherder has
seven such files in tests/sample_data/artifacts/performance/graphs, and their times in tests/perfalert/test_analyze.py.
"""

import json
import sys
from pathlib import Path

from subject import output, print_table


def row(regress: Path, file: Path, times: list[int]) -> list[str]:
    runs = json.loads(file.read_text())["test_runs"]
    (series,) = json.loads(output([regress, "history", file, "--format", "json"], file.parent))["series"]
    commit_at = {run[2]: run[1][2] for run in runs}
    marked = [series["commits"].index(commit_at[time]) for time in times]
    steps = series["changes"]
    found = sum(any(abs(step["index"] - index) <= 1 for step in steps) for index in marked)
    others = [step for step in steps if all(abs(step["index"] - index) > 1 for index in marked)] + series["creeps"]
    return [file.name, str(len(series["commits"])), f"{found} of {len(marked)}",
            ", ".join(f"{change['ratio'] - 1:+.1%}" for change in others)]


def main() -> None:
    if len(sys.argv) < 3:
        raise SystemExit(__doc__)
    rows = []
    for word in sys.argv[2:]:
        file, _, times = word.partition("=")
        rows.append(row(Path(sys.argv[1]).resolve(), Path(file).resolve(), [int(at) for at in times.split(",") if at]))
    print_table(["series", "points", "marked changes found", "others reported"], rows)


if __name__ == "__main__":
    main()
