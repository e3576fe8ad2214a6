"""What the scripts share: the device, the subclass, and the clock."""

import argparse
import statistics
import time
from typing import Callable

import torch


class PassThrough(torch.Tensor):
    """A subclass that overrides nothing."""


def device_named(name: str) -> torch.device:
    """Takes the names of regress. PyTorch calls an AMD GPU cuda too."""
    try:
        return torch.device(name.replace("hip", "cuda"))
    except RuntimeError as error:
        raise argparse.ArgumentTypeError(f"'{name}' is no device; try cpu, cuda:0 or hip:0") from error


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", type=device_named, default="cpu", help="cpu (default), cuda:N or hip:N")
    return parser


def time_batch(call: Callable[[], object], calls: int, device: torch.device) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        call()
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return time.perf_counter() - start


def seconds_a_call(call: Callable[[], object], device: torch.device, batches: int = 15) -> float:
    """The median over batches of a millisecond or more. Sizing them also warms the call up."""
    time_batch(call, 1, device)
    calls = 1
    while time_batch(call, calls, device) < 0.001:
        calls *= 2
    return statistics.median(time_batch(call, calls, device) for _ in range(batches)) / calls
