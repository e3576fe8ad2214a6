"""Sets cat/tuned beside PyTorch's cat and a plain copy, on the 19 cases, and prints a table.

PyTorch is the one that this Python imports. It is called from C++, so Python's own time counts for nobody.
Each round is a fresh process in which all take turns, on the cores that this one may use: `taskset -c 0` gives
each one thread. PyTorch is timed with and without `out=`, and the quicker counts. Each ratio is the median over
the rounds, and from six rounds on has a 95% interval.
"""

import argparse
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch.utils import cpp_extension

HERE = Path(__file__).resolve().parent


@dataclass
class Timings:
    """One case and metric: each peer's seconds, round by round."""

    size: int = 0
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    def ratios(self, numerator: str, denominator: str) -> list[float]:
        return [a / b for a, b in zip(self.seconds[numerator], self.seconds[denominator])]

    def torch_over_tuned(self) -> list[float]:
        return min(self.ratios("torch", "tuned"), self.ratios("torch-out", "tuned"), key=statistics.median)

    def tuned_over_copy(self) -> list[float]:
        return self.ratios("tuned", "copy")


def compile_torch_cat(folder: str) -> str:
    module = f"{folder}/torch_cat.so"
    libraries = cpp_extension.library_paths()
    subprocess.run(
        [os.environ.get("CXX", "c++"), "-std=c++20", "-O2", "-w", "-shared", "-fPIC"]
        + [f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}"]
        + [f"-I{path}" for path in cpp_extension.include_paths()]
        + [str(HERE / "torch_cat.cpp"), "-o", module]
        + [flag for path in libraries for flag in (f"-L{path}", f"-Wl,-rpath,{path}")]
        + ["-Wl,--no-as-needed", "-ltorch", "-ltorch_cpu", "-lc10"],
        check=True,
    )
    return module


def environment_of_rounds() -> dict[str, str]:
    """A round needs the libraries that this Python's environment gave PyTorch, such as a newer libstdc++."""
    mapped = {Path(line.split()[-1]) for line in Path("/proc/self/maps").read_text().splitlines() if ".so" in line}
    folders = sorted({str(path.parent) for path in mapped if sys.prefix != "/usr" and path.is_relative_to(sys.prefix)})
    search_path = ":".join(filter(None, [*folders, os.environ.get("LD_LIBRARY_PATH")]))
    # Idle threads of LLVM's OpenMP would otherwise spin for 200 ms, through the other peers' turns.
    return {**os.environ, "LD_LIBRARY_PATH": search_path, "KMP_BLOCKTIME": "5"}


def measure(options: argparse.Namespace, module: str, cache: str) -> dict[str, dict[str, Timings]]:
    """By metric, then by case."""
    timings: dict[str, dict[str, Timings]] = defaultdict(lambda: defaultdict(Timings))
    for seed in range(options.rounds):
        command = [options.program, options.device, module, str(seed), cache]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=environment_of_rounds())
        for case, size, metric, peer, seconds in map(str.split, output.stdout.splitlines()):
            timings[metric][case].size = int(size)
            timings[metric][case].seconds[peer].append(float(seconds))
    return timings


def describe(ratios: list[float]) -> str:
    """The median, with the sign test's interval."""
    count, ordered = len(ratios), sorted(ratios)
    outside = [k for k in range(count // 2) if sum(math.comb(count, i) for i in range(k + 1)) / 2**count <= 0.025]
    interval = f" ({ordered[outside[-1]]:.2f} to {ordered[-1 - outside[-1]]:.2f})" if outside else ""
    return f"{statistics.median(ratios):.2f}{interval}"


def print_table(cases: dict[str, Timings]) -> None:
    print("| case | MB | tuned, µs | torch.cat / tuned | tuned / copy |\n|---|---|---|---|---|")
    for case, each in cases.items():
        print(
            f"| {case} | {each.size / 1e6:.1f} | {1e6 * statistics.median(each.seconds['tuned']):.4g} "
            f"| {describe(each.torch_over_tuned())} | {describe(each.tuned_over_copy())} |"
        )
    against_torch = [statistics.median(each.torch_over_tuned()) for each in cases.values()]
    mean = statistics.geometric_mean(against_torch)
    print(f"\ntorch.cat / tuned: least {min(against_torch):.2f}, geometric mean {mean:.2f}")
    for megabytes in (1, 16):
        large = [each for each in cases.values() if each.size >= megabytes * 1e6]
        most = max(statistics.median(each.tuned_over_copy()) for each in large)
        print(f"tuned / copy, from {megabytes} MB: most {most:.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="cpu", help="cpu (default), cuda:N or hip:N")
    parser.add_argument("--cache", nargs="+", choices=["hot", "cold"], default=["hot"])
    parser.add_argument("--program", default=str(HERE.parent.parent / "build" / "cat-peers-round"))
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    print(f"PyTorch {torch.__version__} on {options.device}, cores: {len(os.sched_getaffinity(0))}")
    with tempfile.TemporaryDirectory() as folder:
        module = compile_torch_cat(folder)
        for cache in options.cache:
            for metric, cases in measure(options, module, cache).items():
                print(f"\n{metric} time, {cache} cache\n")
                print_table(cases)


if __name__ == "__main__":
    main()
