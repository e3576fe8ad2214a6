"""The 19 cases of the compiled-in cat family, as PyTorch's tensors."""

from collections.abc import Iterator

import torch
from regress_variants import Case

# A case's name is its definition: sizes or ranges, the number of inputs, and the axis.
CASES = """
    1x1x1-n2-axis0 512x512x2-n2-axis1 128x1024x2-n2-axis1
    1024x1024x2-n2-axis0 1025x1023x2-n2-axis1 1024x1024x2-n2-axis2
    64to128x111x65-n5-axis0 96x64to128x64-n5-axis1 128x64x64to128-n5-axis2
    32to64x32x64-n50-axis0 32x32to64x64-n50-axis1 33x65x32to64-n50-axis2
    64x32x4x16x32-n2-axis2 16x32x4x16x32-n8-axis2 9x31x5x15x33-n17-axis4
    1to10000-n100-axis0 1to1000-n1000-axis0 1to500-n2000-axis0 1to300-n3000-axis0
""".split()
SHORT = ["1x1x1-n2-axis0", "512x512x2-n2-axis1", "128x1024x2-n2-axis1", "1to1000-n1000-axis0"]


def split_mix(state: int) -> Iterator[int]:
    """The generator of regress, so that both draw the same sizes."""
    mask = 2**64 - 1
    while True:
        bits = state = (state + 0x9E3779B97F4A7C15) & mask
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & mask
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & mask
        yield bits ^ bits >> 31


class Inputs:
    def __init__(self, case: Case) -> None:
        sizes, count, axis = case.name.split("-")
        ranges = [(int(size.split("to")[0]), int(size.split("to")[-1])) for size in sizes.split("x")]
        random = split_mix(44833)
        shapes = [[low + next(random) % (high - low + 1) for low, high in ranges] for _ in range(int(count[1:]))]
        self.tensors = [torch.rand(shape, device=case.device) for shape in shapes]
        self.axis = int(axis.removeprefix("axis"))
        self.output = torch.zeros_like(torch.cat(self.tensors, self.axis))
