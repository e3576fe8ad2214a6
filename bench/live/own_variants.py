"""How soon two of a user's variants are told apart, and how often identical ones are called different.

usage: own_variants.py REGRESS [TRIALS]
"""

import json
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from subject import output, print_table

PROGRAM = """
#include <regress/variants.hpp>
[[gnu::noinline]] unsigned long mix(int steps) {
    unsigned long state = 1;
    regress::keep(steps);
    while (steps-- > 0) state = (state ^ state >> 7) * 6364136223846793005U + 1;
    return state;
}
int main(int argc, char** argv) {
    regress::Suite suite;
    suite.family("mix").unchecked()
        .variant("reference", [] { return mix(1000); })
        .variant("identical", [] { return mix(1000); })
        .variant("slower", [] { return mix(1010); });
    return suite.main(argc, argv);
}
"""


def trials_of(regress: Path, variant: str, trials: int, folder: Path) -> list[str]:
    verdicts: Counter[str] = Counter()
    seconds = []
    for _ in range(trials):
        start = time.monotonic()
        words = [str(regress), "compare", "--program", "./bench", "--variant", "mix/reference",
                 "--variant", f"mix/{variant}", "--threshold", "0.5%", "--max-time", "1s", "--format", "json"]
        verdicts[json.loads(output(words, folder, allowed=(0, 1)))["verdict"]] += 1
        seconds.append(time.monotonic() - start)
    return [variant, ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()),
            f"{statistics.median(seconds):.2f} s"]


def main() -> None:
    regress = Path(sys.argv[1]).resolve()
    trials = int(sys.argv[2]) if len(sys.argv) > 2 else 100
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bench.cpp").write_text(PROGRAM)
        include = Path(__file__).resolve().parents[2] / "include"
        output(["c++", "-std=c++17", "-O2", "-I", include, "bench.cpp", "-o", "bench"], folder)
        print_table(["B", "verdicts within a second", "median time"],
                    (trials_of(regress, variant, trials, folder) for variant in ("slower", "identical")))


if __name__ == "__main__":
    main()
