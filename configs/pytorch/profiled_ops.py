"""The time of one small operator under the profiler, with or without shapes. Prints 'N us'."""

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
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], record_shapes=options.shapes):
        seconds = seconds_a_call(lambda: operator(a, b), options.device)
    print(f"{1e6 * seconds:.4f} us")


if __name__ == "__main__":
    main()
