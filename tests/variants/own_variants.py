"""The families of own_variants.cpp that Python can have too."""
import os
import time

from regress_variants import Suite


def throw():
    raise RuntimeError("out of luck")


def use_up(numbers):
    assert numbers.pop() == 2, "the input was used before"


def cost(factor):
    def variant(size, case):
        case.count("cost", size * factor * (3 if case["slow"] == "on" else 1))
        return size
    return variant


suite = Suite()
faults = suite.family("faults").variant("right", lambda: 1).variant("long", lambda: 1.0).variant("wrong", lambda: 2)
faults.variant("throws", throw).variant("crashes", os.abort)
waits = iter([0, 1e6])
suite.family("hang").variant("right", lambda: 1).variant("hangs", lambda: time.sleep(next(waits)) or 1)

close = suite.family("close", tolerance=0.01).variant("exact", lambda: [1, 100]).variant("near", lambda: (1, 100.5))
close.variant("far", lambda: [1, 102]).variant("short", lambda: [1])
own = suite.family("own", check=lambda expected, got: got % 2 == expected)
own.variant("one", lambda: 1).variant("odd", lambda: 3).variant("even", lambda: 2)
fresh = suite.family("fresh", fresh_inputs=lambda case: [1, 2])
fresh.variant("a", use_up).variant("b", use_up).variant("idle", lambda numbers: None)

suite.family("counted", cases=["small"], long_cases=["large"], axes={"n": [10, 20]}, counters={"cost": ""},
             switches={"idle": ["off", "on"], "slow": ["off", "on"]}, throughput=("B", lambda case: case["n"]),
             inputs=lambda case: case["n"] * (100 if case.name == "large" else 1),
             ).variant("once", cost(1)).variant("twice", cost(2))
suite.main()
