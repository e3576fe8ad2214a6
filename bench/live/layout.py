"""How often one program is called different from itself where only the place of its stack differs.

usage: layout.py REGRESS [TRIALS]

Addresses are not randomised, as under a debugger and on many benchmark machines, and B's name is longer than A's.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

from subject import output, print_table

# Its speed depends on where in a page its array starts.
PROGRAM = """#include <string.h>
static _Alignas(4096) char source[8192];
int main(void) {
    char target[2048];
    for (int i = 0; i < 200000; ++i) {
        memcpy(target, source + (i & 1), sizeof target);
        __asm__ volatile("" : : "r"(target), "r"(source) : "memory");
    }
}
"""


def is_called_different(regress: Path, folder: Path, options: list[str]) -> bool:
    sides = ["--run", "./copy a", "--run", "./copy " + "b" * random.randint(16, 4096)]
    words: list[str | Path] = ["setarch", "-R", regress, "compare", *sides, "--max-time", "1s", "--format", "json"]
    return json.loads(output([*words, *options], folder, (0, 1)))["verdict"] in ("regressed", "improved")


def main() -> None:
    regress = Path(sys.argv[1]).resolve()
    trials = int(sys.argv[2]) if len(sys.argv) > 2 else 30
    ways: dict[str, list[str]] = {"fixed": ["--run-env", "REGRESS_PADDING="], "padded (the default)": []}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "copy.c").write_text(PROGRAM)
        output(["cc", "-O2", "copy.c", "-o", "copy"], folder)
        found = {way: sum(is_called_different(regress, folder, ways[way]) for _ in range(trials)) for way in ways}
    print_table(["environment", "called different"], ([way, f"{found[way]} of {trials}"] for way in ways))


if __name__ == "__main__":
    main()
