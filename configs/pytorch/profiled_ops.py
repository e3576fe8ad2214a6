"""The time of one small operator under the profiler, with or without shapes. Prints 'N us'.

It also prints 'N times' the unprofiled call of a moment before, from which most of a machine's drift has cancelled.
"""

import torch

from small_ops import OPERATORS
from timing import make_parser, seconds_a_call


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("operator", choices=OPERATORS)
    parser.add_argument("--shapes", action="store_true")
    options = parser.parse_args()

    a, b = (torch.rand(8, 8, device=options.device) for _ in range(2))
    operator = OPERATORS[options.operator]
    unprofiled = seconds_a_call(lambda: operator(a, b), options.device)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], record_shapes=options.shapes):
        seconds = seconds_a_call(lambda: operator(a, b), options.device)
    print(f"{1e6 * seconds:.4f} us")
    print(f"{seconds / unprofiled:.4f} times the unprofiled call")


if __name__ == "__main__":
    main()
