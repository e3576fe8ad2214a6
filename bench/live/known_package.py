"""What it costs to find the package behind a slowdown between two environments of your own, from an empty cache.

usage: known_package.py REGRESS OLD NEW PACKAGE=VERSION OPTION...

The options are those of regress bisect, such as --run and --source. It exits with 1 if that release is not named.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

from subject import output, print_table


def main() -> None:
    if len(sys.argv) < 6:
        raise SystemExit(__doc__)
    regress, old, new, known, *options = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CACHE_HOME=f"{folder}/cache", XDG_DATA_HOME=f"{folder}/data")
        words = [regress, "bisect", "--packages", old, "--packages", new, "--format", "json", *options]
        start = time.perf_counter()
        report = json.loads(output(words, Path.cwd(), allowed=(0, 1, 4)))
        seconds = time.perf_counter() - start
        mebibytes = output(["du", "-sm", folder], Path.cwd()).split()[0]
    named = {"{name}={to}".format(**each["package"]): each for each in report["culprits"] if each.get("package")}
    if known not in named:
        raise SystemExit(f"{known} was not named, but: {list(named)}")
    culprit = named[known]
    cells = [", ".join(named), culprit["commit"][:10] if culprit.get("repository") else "", f"×{culprit['ratio']:.2f}",
             report["runs"], report["builds"], f"{seconds:.0f} s", f"{mebibytes} MiB"]
    print_table(["named", "commit", "change", "runs", "builds", "time", "cache"], [[str(cell) for cell in cells]])


if __name__ == "__main__":
    main()
