"""Pairs of results for answer_test.cpp. With 0 or 1 it serves that one of each, and with 2 says how they relate."""
import contextlib
import dataclasses
import math
import sys

from regress_variants import Suite


@dataclasses.dataclass
class Point:
    x: float


def changed(values, place, by):
    values = values * 1
    values[place] += by
    return values


WORDS = "one two three four five six".split()
MANY = [math.sin(step) for step in range(10_000)]
PAIRS = [
    ("same", "1", "1.0"),
    ("same", "0.1 + 0.2", "0.3"),
    ("same", "0.10000000149011612", "0.1"),
    ("same", "[0.0, 1.0]", "(math.cos(math.pi / 2), 1)"),
    ("same", "[math.nan, -math.inf, -0.0]", "[math.nan, -math.inf, 0]"),
    ("same", "set(WORDS)", "frozenset(WORDS[::-1])"),
    ("same", "{word: len(word) for word in set(WORDS)}", "{word: len(word) for word in WORDS}"),
    ("same", "{(1, 'a'): {0.3, 0.5}}", "{(1.0, 'a'): {0.5, 0.1 + 0.2}}"),
    ("same", "math.factorial(500)", "math.factorial(500)"),
    ("same", "Point(0.3)", "Point(0.1 + 0.2)"),
    ("same", "100", "101", {"tolerance": 0.01}),
    ("same", "100j", "1 + 100j", {"tolerance": 0.01}),
    ("same", "MANY", "[x + 0.01 * abs(x) + 0.1 for x in MANY]", {"tolerance": 0.01, "absolute_tolerance": 0.1}),
    ("other", "100", "103", {"tolerance": 0.01}),
    ("other", "10 ** 18", "10 ** 18 + 1"),
    ("other", "[0.5, 10 ** 18]", "[0.5, 10 ** 18 + 1]"),
    ("other", "math.factorial(500)", "math.factorial(500) + 1"),
    ("other", "0.1", "0.10001"),
    ("other", "0", "None"),
    ("other", "0.0", "math.nan"),
    ("other", "1j", "-1j"),
    ("other", "[0]", "[0, 0]"),
    ("other", "[[1, 2], [3]]", "[[1], [2, 3]]"),
    ("other", "WORDS", "WORDS[::-1]"),
    ("other", "'a'", "b'a'"),
    ("other", "{100: 1}", "{101: 1}", {"tolerance": 0.5}),
    ("other", "{'a': 1, 'b': 2}", "{'a': 2, 'b': 1}"),
    ("other", "MANY", "MANY[::-1]", {"tolerance": 0.01}),
    ("other", "MANY", "changed(MANY, 4321, 0.01)"),
    ("none", "object()", "[1, {'a': print}]"),
    ("none", "1", "1", {"check": False}),
    ("none", "1", "1", {"check": lambda expected, got: True}),
]
for name in "numpy", "torch":
    with contextlib.suppress(ImportError):
        globals()[name] = __import__(name)
        many, counts = f"{name}.sin({name}.arange(600_000, dtype={name}.float64))", f"{name}.arange(600_000)"
        PAIRS += [
            ("same", f"{name}.arange(6).reshape(2, 3)", "[[0, 1, 2], [3, 4, 5]]"),
            ("same", f"{name}.asarray(MANY, dtype={name}.float16)", "MANY"),
            ("same", f"{name}.asarray([1j, 2])", "[1j, 2]"),
            ("same", f"{name}.zeros((2, 0))", "[[], []]"),
            ("same", f"{name}.ones(3).sum()", "3"),
            ("same", f"{counts} > 9", f"{counts} >= 10"),
            ("same", many, f"{many} + 0.01 * abs({many})", {"tolerance": 0.01}),
            ("same", f"changed({many}, 9, math.inf)", f"changed({many} * (1 + 1e-12), 9, math.inf)"),
            ("other", f"{name}.zeros((2, 3))", f"{name}.zeros((3, 2))"),
            ("other", many, f"changed({many}, 590_001, 0.01)"),
            ("other", many, f"changed({many}, 9, math.nan)", {"tolerance": 0.01}),
            ("other", many, f"{many} * 0", {"tolerance": 0.01}),
            ("other", f"{counts} << 40", f"changed({counts} << 40, 12_345, 1)"),
            ("other", counts, f"changed(changed({counts}, 100, 17), 117, -17)"),
        ]

side = int(sys.argv[1])
suite = Suite()
sys.argv[1:] = ["worker", "2"]
for number, (relation, *results) in enumerate(PAIRS):
    if side == 2:
        print(relation, *results)
        continue
    family = suite.family(str(number), **dict(*results[2:]))
    family.variant("only", lambda result=eval(results[side]): result)
    sys.argv += ["default", "cpu", "1", "hot", "host-time", f"{number}/only", "--"]
if side != 2:
    suite.main()
