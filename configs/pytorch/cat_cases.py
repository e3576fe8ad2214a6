"""The time of torch.cat on one of the 19 cases of the cat family. Prints 'N us'."""

from typing import Callable, Iterator

import torch

from timing import make_parser, seconds_a_call

# A case's name is its definition: sizes or ranges, the number of inputs, and the axis.
CASES = """
    1x1x1-n2-axis0 512x512x2-n2-axis1 128x1024x2-n2-axis1
    1024x1024x2-n2-axis0 1025x1023x2-n2-axis1 1024x1024x2-n2-axis2
    64to128x111x65-n5-axis0 96x64to128x64-n5-axis1 128x64x64to128-n5-axis2
    32to64x32x64-n50-axis0 32x32to64x64-n50-axis1 33x65x32to64-n50-axis2
    64x32x4x16x32-n2-axis2 16x32x4x16x32-n8-axis2 9x31x5x15x33-n17-axis4
    1to10000-n100-axis0 1to1000-n1000-axis0 1to500-n2000-axis0 1to300-n3000-axis0
""".split()


def split_mix(state: int) -> Iterator[int]:
    """The generator of regress, so that both draw the same sizes."""
    mask = 2**64 - 1
    while True:
        bits = state = (state + 0x9E3779B97F4A7C15) & mask
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & mask
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & mask
        yield bits ^ bits >> 31


def make_inputs(case: str, device: torch.device) -> tuple[list[torch.Tensor], int]:
    """The tensors, and the axis to join them on."""
    sizes, count, axis = case.split("-")
    ranges = [(int(size.split("to")[0]), int(size.split("to")[-1])) for size in sizes.split("x")]
    random = split_mix(44833)
    shapes = [[low + next(random) % (high - low + 1) for low, high in ranges] for _ in range(int(count[1:]))]
    return [torch.rand(shape, device=device) for shape in shapes], int(axis.removeprefix("axis"))


def make_call(inputs: list[torch.Tensor], axis: int, reuse_output: bool) -> Callable[[], torch.Tensor]:
    if not reuse_output:
        return lambda: torch.cat(inputs, axis)
    output = torch.cat(inputs, axis)
    return lambda: torch.cat(inputs, axis, out=output)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("case", choices=[*CASES, "list"], metavar="CASE", help="'list' prints all, for --param")
    parser.add_argument("--out", action="store_true", help="write into an existing tensor")
    options = parser.parse_args()
    if options.case == "list":
        print(",".join(CASES))
        return
    call = make_call(*make_inputs(options.case, options.device), options.out)
    print(f"{1e6 * seconds_a_call(call, options.device):.4f} us")


if __name__ == "__main__":
    main()
