"""A busy neighbour: what another tenant's builds do to a shared machine.

usage: neighbour.py idle|busy COMMAND...
"""

import contextlib
import multiprocessing
import os
import random
import subprocess
import sys
import time
import zlib
from collections.abc import Iterator

LOADS = ("idle", "busy")


def _come_and_go(seed: int) -> None:
    """Works for half of the time, in spells of 10 ms to 3 s that compute or sweep the caches."""
    rng = random.Random(seed)
    memory = bytearray(rng.randbytes(1 << 20) * 48)
    while True:
        until = time.monotonic() + 0.01 * 300 ** rng.random()
        computes = rng.random() < 0.5
        while time.monotonic() < until:
            if computes:
                zlib.compress(memoryview(memory)[: 1 << 16])
            else:
                memory.reverse()
        time.sleep(0.01 * 300 ** rng.random())


@contextlib.contextmanager
def load(name: str) -> Iterator[None]:
    """Unless the load is "idle", keeps neighbours alive meanwhile: one more than there are cores."""
    count = len(os.sched_getaffinity(0)) + 1 if name == "busy" else 0
    neighbours = [
        multiprocessing.Process(target=_come_and_go, args=(random.getrandbits(32),), daemon=True) for _ in range(count)
    ]
    for neighbour in neighbours:
        neighbour.start()
    try:
        yield
    finally:
        for neighbour in neighbours:
            neighbour.kill()
            neighbour.join()


if __name__ == "__main__":
    with load(sys.argv[1]):
        sys.exit(subprocess.call(sys.argv[2:]))
