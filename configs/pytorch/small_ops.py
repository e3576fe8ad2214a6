"""The time of one small operator, on plain or subclassed tensors. Prints 'N us'."""

from typing import Callable

import torch

from timing import PassThrough, make_parser, seconds_a_call

OPERATORS: dict[str, Callable[[torch.Tensor, torch.Tensor], object]] = {
    "split": lambda a, _: torch.split(a, 4),
    "add": torch.add,
    "cat": lambda a, b: torch.cat([a, b]),
}


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("operator", choices=OPERATORS)
    parser.add_argument("--subclass", action="store_true")
    options = parser.parse_args()

    a, b = (torch.rand(8, 8, device=options.device) for _ in range(2))
    if options.subclass:
        a, b = a.as_subclass(PassThrough), b.as_subclass(PassThrough)
    operator = OPERATORS[options.operator]
    print(f"{1e6 * seconds_a_call(lambda: operator(a, b), options.device):.4f} us")


if __name__ == "__main__":
    main()
