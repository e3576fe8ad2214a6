"""Whether --kernels reads what the vendors' tools do. It exits with 1 if a value differs.

usage: kernel_peers.py REGRESS cuda LIBRARY...    registers, scratch and shared memory, beside cuobjdump -res-usage
       kernel_peers.py REGRESS hip CLANG          occupancy of kernels of its own, beside the remarks of clang 20+
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from subject import output, print_table

RESOURCES = ("registers", "scratch", "shared")
USAGE = re.compile(r"^arch = (sm_\w+)|^ +REG:(\d+) STACK:(\d+) SHARED:(\d+) LOCAL:(\d+)", re.MULTILINE)
# The most waves that a SIMD holds.
WAVES = {"gfx803": 10, "gfx906": 10, "gfx908": 10, "gfx90a": 8, "gfx942": 8, "gfx950": 8, "gfx1010": 20,
         "gfx1030": 16, "gfx1100": 16, "gfx1102": 16, "gfx1200": 16}
# A clobbered register counts as used, and so do all below it.
KERNEL = """extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, {threads})))
void kernel{number}(int* data) {{
    __attribute__((shared)) volatile int shared[{words}];
    shared[data[0]] = data[1];
    asm volatile("" ::: "v{register}");
    data[2] = shared[data[3]];
}}
"""
# Threads, shared words and the last register. A bound of 1,024 threads is the default, and so counts as none.
SHAPES = [(256, 2, 8), (256, 2, 40), (256, 2, 70), (128, 2, 130), (64, 2, 250), (256, 4096, 8), (512, 8192, 30),
          (512, 16000, 8)]


def reading(regress: Path, file: Path, *metrics: str) -> list[str | Path]:
    return [regress, "compare", "--kernels", file, "--kernels", file, *(f"--metric={metric}" for metric in metrics)]


def rows_of(regress: Path, file: Path, *metrics: str) -> Any:
    return json.loads(output([*reading(regress, file, *metrics), "--format", "json"], file.parent, (0, 3)))["results"]


def cost_of(words: list[str | Path]) -> str:
    """Through GNU time, since a child of this large process would count our memory as its own."""
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        done = subprocess.run(["time", "-f", "%M", *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        seconds.append(time.perf_counter() - start)
    return f"{statistics.median(seconds):.2f} s, {int(done.stderr.split()[-1]) / 1024:.0f} MiB"


def beside_cuobjdump(regress: Path, library: Path) -> list[str]:
    """The two name kernels differently, so a kernel is known by its architecture and its three values."""
    peer: list[str | Path] = ["cuobjdump", "-res-usage", library]
    theirs: Counter[tuple[object, ...]] = Counter()
    arch = ""
    for new_arch, registers, stack, shared, local in USAGE.findall(output(peer, library.parent)):
        arch = new_arch or arch
        if registers:
            theirs[arch, int(registers), int(stack) + int(local), int(shared)] += 1
    kernels: dict[tuple[str, str, str], dict[str, float]] = {}
    for row in rows_of(regress, library, *RESOURCES):
        kernel = kernels.setdefault((row["params"]["arch"], row["name"], json.dumps(row["params"])), {})
        kernel[row["metric"]] = row["a"]["median"] if row.get("a") else -1
    ours = Counter((key[0], *(values[metric] for metric in RESOURCES)) for key, values in kernels.items())
    return [library.name, str((ours | theirs).total()), str((ours & theirs).total()),
            cost_of(reading(regress, library)), cost_of(peer)]


def beside_clang(regress: Path, clang: str, arch: str) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        source, built = Path(name, "kernels.hip"), Path(name, "kernels.o")
        source.write_text("".join(KERNEL.format(number=number, threads=threads, words=words, register=register)
                                  for number, (threads, words, register) in enumerate(SHAPES)))
        remarks = subprocess.run([clang, "-O2", "-c", "--offload-device-only", f"--offload-arch={arch}", "-nogpuinc",
                                  "-nogpulib", "-Rpass-analysis=kernel-resource-usage", source, "-o", built],
                                 capture_output=True, text=True, check=True)
        ours = {row["name"]: row["a"]["median"] for row in rows_of(regress, built, "occupancy")}
    theirs = re.findall(r"Function Name: (\w+).*?Occupancy \[waves/SIMD\]: (\d+)", remarks.stderr, re.DOTALL)
    same = sum(abs(ours[kernel] * WAVES[arch] - int(waves)) < 0.01 for kernel, waves in theirs)
    return [arch, str(len(SHAPES)), str(same)]


def main() -> int:
    match sys.argv[1:]:
        case [regress, "cuda", *libraries] if libraries:
            rows = [beside_cuobjdump(Path(regress).resolve(), Path(library).resolve()) for library in libraries]
            print_table(["library", "kernels", "the same", "regress, against itself", "cuobjdump"], rows)
        case [regress, "hip", clang]:
            rows = [beside_clang(Path(regress).resolve(), clang, arch) for arch in WAVES]
            print_table(["architecture", "kernels", "the same"], rows)
        case _:
            raise SystemExit(__doc__)
    return 0 if all(row[1] == row[2] for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
