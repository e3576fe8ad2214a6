"""Sets cat/tuned beside torch.cat and a plain copy, on the 19 cases, and prints a table.

All three take turns, on the cores that this process may use: `taskset -c 0` gives each one thread.
torch.cat is timed with and without `out=`, and the quicker counts. Each ratio is a median over rounds.
"""

import os
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import torch

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "configs" / "pytorch"))

from cat_cases import CASES, make_call, make_inputs  # noqa: E402
from timing import device_named, make_parser, seconds_a_call  # noqa: E402


@dataclass
class Result:
    size: int
    tuned: float
    torch_over_tuned: float
    tuned_over_copy: float


def measure(case: str, device_name: str, program: str, rounds: int) -> Result:
    device = device_named(device_name)
    inputs, axis = make_inputs(case, device)
    calls = [make_call(inputs, axis, reuse_output) for reuse_output in (False, True)]
    size = 4 * sum(tensor.numel() for tensor in inputs)
    samples = []
    for _ in range(rounds):
        theirs = min(seconds_a_call(call, device) for call in calls)
        words = subprocess.run([program, device_name, case], check=True, stdout=subprocess.PIPE).stdout.split()
        if int(words[0]) != size:
            sys.exit(f"{case}: {program} joins {int(words[0])} bytes, and PyTorch {size}")
        alone, beside_copy, copy = map(float, words[1:])
        samples.append((alone, theirs / alone, beside_copy / copy))
    return Result(size, *(statistics.median(column) for column in zip(*samples)))


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--program", default=str(ROOT / "build" / "cat-beside-copy"))
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    device_name = str(options.device).replace("cuda", "hip" if torch.version.hip else "cuda")
    threads = len(os.sched_getaffinity(0))
    torch.set_num_threads(threads)

    print(f"PyTorch {torch.__version__} on {device_name}, threads: {threads}\n")
    print("| case | MB | tuned, µs | torch.cat / tuned | tuned / copy |\n|---|---|---|---|---|")
    results = []
    for case in CASES:
        results.append(result := measure(case, device_name, options.program, options.rounds))
        print(
            f"| {case} | {result.size / 1e6:.1f} | {1e6 * result.tuned:.4g} "
            f"| {result.torch_over_tuned:.2f} | {result.tuned_over_copy:.2f} |",
            flush=True,
        )
    against_torch = [result.torch_over_tuned for result in results]
    against_copy = max(result.tuned_over_copy for result in results if result.size >= 1e6)
    mean = statistics.geometric_mean(against_torch)
    print(f"\ntorch.cat / tuned: least {min(against_torch):.2f}, geometric mean {mean:.2f}")
    print(f"tuned / copy, from 1 MB: most {against_copy:.2f}")


if __name__ == "__main__":
    main()
