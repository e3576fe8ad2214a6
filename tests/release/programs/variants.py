"""Uses all that the manual of 30ecefa offers a family on the CPU. It must go on working as it is."""
import contextlib

from regress_variants import Case, Suite


def numbers(case: Case):
    case.count("made", 1)
    return [0.0 if case["sign"] == "plus" else -0.0] * case["n"]


suite = Suite()
adding = suite.family("sum", "adds up", cases=["short"], long_cases=["long"], axes={"n": [10]},
                      switches={"sign": ["plus", "minus"]}, tolerance=1e-3, absolute_tolerance=1e-9,
                      counters={"made": "times"}, throughput=("items", lambda case: case["n"]), inputs=numbers,
                      on_any_device=True)
adding.variant("plain", sum, around=contextlib.nullcontext)
adding.variant("near", lambda numbers, case: sum(numbers) + 1e-12)
filling = suite.family("fill", fresh_inputs=lambda case: [0], check=lambda expected, got: expected == got)
filling.variant("iota", lambda numbers: numbers.append(1)).variant("wrong", lambda numbers: numbers.append(-1))
suite.family("idle", check=False).variant("keep", lambda: 1)
suite.main()
