"""regress compare --program 'python3 bench.py'"""

import heapq
import random

from regress_variants import Case, Suite


def random_numbers(case: Case) -> list[float]:
    generator = random.Random(1)
    return [generator.random() for _ in range(case["n"])]


suite = Suite()
smallest = suite.family("smallest", "how to find the ten smallest", axes={"n": [100, 10000]}, inputs=random_numbers)
smallest.variant("sort", lambda numbers: sorted(numbers)[:10])
smallest.variant("heap", lambda numbers: heapq.nsmallest(10, numbers))
suite.main()
