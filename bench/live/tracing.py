"""What the isolation check adds to a build of a thousand C files, as a ratio to the same job without it.

usage: tracing.py REGRESS [ROUNDS]
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from subject import output, print_table

# About as small as real files get, so that opening headers is as large a part of the work as it can be.
SOURCE = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int count{0}(const char* text) {{
    int found = 0;
    for (size_t at = 0; at < strlen(text); ++at) found += text[at] == {0} % 128;
    return printf("%d", found);
}}
"""
MAKEFILE = "CFLAGS = -O2\nall.a: $(patsubst %.c,%.o,$(wildcard *.c))\n\tar rc $@ $^\n"


def main() -> None:
    regress, rounds = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if len(sys.argv) > 2 else 5
    times: dict[bool, list[float]] = {True: [], False: []}
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "project")
        project.mkdir()
        for number in range(1000):
            (project / f"{number}.c").write_text(SOURCE.format(number))
        (project / "Makefile").write_text(MAKEFILE)
        commit = "git init -q; git add .; git -c user.name=b -c user.email=b@example.invalid commit -qm start"
        output(["sh", "-ec", commit], project)
        for turn in range(2 * rounds):
            is_traced = turn % 4 in (0, 3)
            os.environ["XDG_CACHE_HOME"] = f"{folder}/cache-{turn}"
            start = time.monotonic()
            output([regress, "run", "--rev", "HEAD", "--build", f"make -j{os.cpu_count()}", "--run", "true",
                    "--runs", "1", "--no-history", *["--no-isolation-check"] * (not is_traced)], project)
            times[is_traced].append(time.monotonic() - start)
    traced, plain = statistics.median(times[True]), statistics.median(times[False])
    print_table(["unchecked", "checked", "ratio"], [[f"{plain:.2f} s", f"{traced:.2f} s", f"{traced / plain:.3f}"]])


if __name__ == "__main__":
    main()
