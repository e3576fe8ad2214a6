"""Variants of your own in Python, for regress to compare. One file, with no dependency.

    suite = Suite()
    suite.family("sum", inputs=lambda case: list(range(1000))).variant("loop", sum_loop).variant("builtin", sum)
    suite.main()

Then: regress compare --program 'python3 bench.py'. regress puts this file on that command's PYTHONPATH.
"""

from __future__ import annotations

import array
import binascii
import cmath
import collections
import contextlib
import copy
import dataclasses
import enum
import faulthandler
import functools
import inspect
import itertools
import math
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

__all__ = ["Case", "Family", "Suite"]

PROTOCOL = 2


@dataclass
class Case:
    """What a set-up may ask about its benchmark. A variant gets it too if it has a parameter called `case`."""

    name: str
    device: str  # as PyTorch spells it: "cpu" or "cuda:0"
    settings: dict[str, Any]
    counters: dict[str, float] = field(default_factory=dict)

    def __getitem__(self, key: str) -> Any:
        """The value of an axis or a switch."""
        return self.settings[key]

    def count(self, counter: str, value: float) -> None:
        """Sets one of the family's counters. The last value counts."""
        self.counters[counter] = value


@dataclass
class _Variant:
    name: str
    function: Callable[..., Any]
    around: Callable[[], contextlib.AbstractContextManager[Any]]


@dataclass
class Family:
    """Competing implementations of one thing, and the cases to time them on."""

    name: str
    summary: str = ""
    cases: Sequence[str] = ()
    long_cases: Sequence[str] = ()  # these run only with --tag long or --tag all
    axes: Mapping[str, Iterable[Any]] = field(default_factory=dict)  # each case is timed at each value
    switches: Mapping[str, Sequence[str]] = field(default_factory=dict)  # for --set; the first value holds otherwise
    inputs: Callable[[Case], Any] | None = None  # an untimed set-up, whose result the variants share
    fresh_inputs: Callable[[Case], Any] | None = None  # the same, made anew for each call
    tolerance: float = 0.0  # relative to the reference's result
    absolute_tolerance: float = 0.0
    check: Callable[[Any, Any], Any] | bool = True  # a test of (reference's result, result), or False for none
    counters: Mapping[str, str] = field(default_factory=dict)  # with their units
    throughput: tuple[str, Callable[[Case], float]] | None = None  # a unit, and how many of it one call processes
    on_any_device: bool = False  # its set-up puts the work on case.device
    variants: list[_Variant] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self.axes = {axis: list(values) for axis, values in self.axes.items()}
        if self.inputs and self.fresh_inputs:
            raise ValueError(f"{self.name} has both inputs and fresh_inputs; give one of them")

    def variant(self, name: str, function: Callable[..., Any],
                around: Callable[[], contextlib.AbstractContextManager[Any]] = contextlib.nullcontext) -> Family:
        """The first is the reference. The function takes the inputs, if there are any.

        `around` gives a context in which its calls are made, such as torch.no_grad. Entering it is not timed.
        """
        self.variants.append(_Variant(name, function, around))
        return self

    def _all_cases(self) -> dict[str, tuple[str, bool, dict[str, Any]]]:
        """By the name in results: the case's own name, whether it is short, and its axes' values."""
        named = [(name, True) for name in self.cases] + [(name, False) for name in self.long_cases]
        found = {}
        combinations = itertools.product(*self.axes.values())
        for (name, is_short), values in itertools.product(named or [("", True)], combinations):
            settings = dict(zip(self.axes, values))
            title = ",".join(filter(None, [name, *(f"{axis}={value}" for axis, value in settings.items())]))
            if title in found:
                raise ValueError(f"{self.name} has the case '{title}' twice; give each its own name or value")
            found[title or "default"] = name, is_short, settings
        return found


class Suite:
    def __init__(self) -> None:
        self._families: list[Family] = []

    def family(self, name: str, summary: str = "", **settings: Any) -> Family:
        """The settings are the fields of Family."""
        self._families.append(Family(name, summary, **settings))
        return self._families[-1]

    def main(self) -> NoReturn:
        """Serves regress, or if started by hand, lists what the suite holds."""
        try:
            if sys.argv[1:] == ["worker", "catalog"]:
                _say(_catalog(self._families))
            elif sys.argv[1:2] == ["worker"]:
                _serve(sys.argv[2:], self._families)
            else:
                print(_listing(self._families))
        except _Refusal as refusal:
            sys.exit(str(refusal))
        sys.exit()


class _Refusal(Exception):
    """A failure that needs no traceback."""


def _listing(families: list[Family]) -> str:
    lines = []
    for family in families:
        lines += [family.name + (family.summary and f": {family.summary}"),
                  "  variants: " + " ".join(variant.name for variant in family.variants),
                  "  cases:    " + " ".join(family._all_cases())]
    return "\n".join([*lines, "", "To set each variant against its family's first:",
                      f"  regress compare --program '{os.path.basename(sys.executable)} {sys.argv[0]}'"])


# Results

def _snapshot(value: Any) -> Any:
    """A copy that a later call cannot change."""
    if hasattr(value, "detach"):
        return value.detach().clone()
    if type(value) in (list, tuple):
        return type(value)(map(_snapshot, value))
    if isinstance(value, dict):
        return {key: _snapshot(each) for key, each in value.items()}
    return copy.deepcopy(value)


def _agrees(expected: Any, got: Any, family: Family) -> bool:
    if isinstance(expected, (list, tuple)) and isinstance(got, (list, tuple)):
        return len(expected) == len(got) and all(_agrees(one, other, family) for one, other in zip(expected, got))
    if isinstance(expected, dict) and isinstance(got, dict):
        return expected.keys() == got.keys() and all(_agrees(expected[key], got[key], family) for key in expected)
    if getattr(expected, "shape", ()) != getattr(got, "shape", ()):
        return False
    # The same expressions serve numbers, NumPy's arrays and PyTorch's tensors.
    same = (got == expected) | ((got != got) & (expected != expected))
    if (family.tolerance or family.absolute_tolerance) and hasattr(expected, "__abs__") and hasattr(got, "__abs__"):
        allowed = family.absolute_tolerance + family.tolerance * abs(expected)
        same = same | ((abs(got - expected) <= allowed) & (allowed < math.inf))
    return bool(same.all() if hasattr(same, "all") else same)


# Fingerprints, for comparing results across processes: digests of all that must be equal, and a few of the numbers
# and sums of them, each with how far rounding may have moved it. Whoever changes what they give for some result must
# also change the name of the method.

_METHOD = "python1"
_SAMPLES = 16
_SUMS = 17  # each of every 17th number, so that their order shows
_EXACT = 1e-11  # sums of integers are rounded too
_HUGE = 1e270  # no float holds a sum of larger ones


@dataclass
class _Numbers:
    """Some of a result's numbers, all of one type."""

    values: Any  # a list, or a flat array of the library's
    rounding: float  # by what share each may be off; a number that is no integer may have lost half of its digits
    library: Any = None

    def in_columns(self) -> Iterator[tuple[list[Any], list[float], list[int], int]]:
        """For each piece: the finite numbers, their sizes, the integers, and how many are not finite.

        An array is folded into rows that are added up where it lies, a few megabytes at a time.
        """
        library, values, is_exact = self.library, self.values, self.rounding == _EXACT
        if library is None:
            lost = len(values) - sum(map(cmath.isfinite, values))
            finite = [value if cmath.isfinite(value) else 0 for value in values] if lost else values
            yield finite, list(map(abs, finite)), list(map(int, values)) if is_exact else [], lost
            return
        width, height = 241 * _SUMS, 128
        whole = len(values) - len(values) % width
        table = values[:whole].reshape(whole // width, width)
        wide = library.complex128 if "complex" in str(values.dtype) else library.float64
        for piece in [*(table[row:row + height] for row in range(0, len(table), height)), values[whole:][None]]:
            rows, lost = library.asarray(piece, dtype=wide), 0
            sizes = abs(rows).sum(0)
            if not sizes.sum() < math.inf:
                is_finite = library.isfinite(rows)
                rows, lost = library.where(is_finite, rows, library.zeros_like(rows)), int((~is_finite).sum())
                sizes = abs(rows).sum(0)
            integers = piece.sum(0, dtype=library.int64).tolist() if is_exact else []
            yield rows.sum(0).tolist(), sizes.tolist(), integers, lost


def _digest(data: str | bytes | bytearray, so_far: int = 0) -> int:
    return binascii.crc32(data.encode(errors="surrogatepass") if isinstance(data, str) else data, so_far)


def _add_plain(values: Sequence[Any], numbers: list[_Numbers]) -> None:
    """They are all of one type."""
    first, rounding = values[:_SAMPLES], _EXACT
    if not isinstance(first[0], int):
        # The item() of a tensor has few digits, though it is a float.
        is_single = (isinstance(first[0], float) and any(value % 1 > 0 for value in first)
                     and array.array("f", first).tolist() == list(first))
        rounding = math.sqrt(2.0 ** -23 if is_single else sys.float_info.epsilon)
    if not numbers or numbers[-1].library or numbers[-1].rounding != rounding:
        numbers.append(_Numbers([], rounding))
    numbers[-1].values += values


def _shape_of(value: Any, numbers: list[_Numbers]) -> str:
    """All of it but its numbers, which go to the list. A TypeError if it may differ between processes."""
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    if isinstance(value, enum.Enum) and not isinstance(value, (int, str)):
        return repr(value.name)
    if numpy and (type(value) is numpy.ndarray or isinstance(value, numpy.generic)):
        if value.dtype.kind not in "biufc":
            return _shape_of(value.tolist(), numbers)
        rounding = math.sqrt(max(numpy.finfo(value.dtype).eps, 2.0 ** -52)) if value.dtype.kind in "fc" else _EXACT
        numbers.append(_Numbers(value.reshape(-1), rounding, numpy))
    elif torch and isinstance(value, torch.Tensor):
        is_rounded = value.is_floating_point() or value.is_complex()
        rounding = math.sqrt(torch.finfo(value.dtype).eps) if is_rounded else _EXACT
        numbers.append(_Numbers(value.detach().reshape(-1), rounding, torch))
    else:
        return _shape_of_plain(value, numbers)
    # As that of nested lists with the same numbers.
    return functools.reduce(lambda inner, length: f"[{length}*{inner}]" if length else "[]", value.shape[::-1], "n")


def _shape_of_plain(value: Any, numbers: list[_Numbers]) -> str:
    if value is None:
        return "None"
    if isinstance(value, (str, bytes, bytearray)):
        return f"{'s' if isinstance(value, str) else 'b'}{_digest(value)}"
    if isinstance(value, int) and abs(value) > _HUGE:
        return f"i{_digest(hex(value))}"
    if isinstance(value, (int, float, complex)):
        _add_plain([value], numbers)
        return "n"
    if isinstance(value, Mapping):
        keyed = sorted(((repr(_order_of(key)), item) for key, item in value.items()), key=lambda pair: pair[0])
        return "{" + ",".join(key + _shape_of(item, numbers) for key, item in keyed) + "}"
    if isinstance(value, (set, frozenset)):
        value = sorted(value, key=_order_of)
    elif dataclasses.is_dataclass(value):
        value = [getattr(value, each.name) for each in dataclasses.fields(value) if each.compare]
    elif not isinstance(value, (list, tuple)):
        raise TypeError
    kinds = set(map(type, value))
    if kinds == {float} or (kinds == {int} and -_HUGE <= min(value) <= max(value) <= _HUGE):
        _add_plain(value, numbers)
        return f"[{len(value)}*n]"
    shapes = itertools.groupby(_shape_of(item, numbers) for item in value)
    return "[" + ",".join(f"{sum(1 for _ in run)}*{shape}" for shape, run in shapes) + "]"


def _order_of(key: Any) -> tuple[str, list[Any]]:
    """The same for equal keys. Numbers come by size, so that rounding does not shuffle them."""
    numbers: list[_Numbers] = []
    shape = _shape_of(key, numbers)
    values = [value for each in numbers for value in (each.values.tolist() if each.library else each.values)]
    return shape, [int(value) if value % 1 == 0 else value if value == value else math.inf for value in values]


def _fingerprint(result: Any, family: Family) -> list[str]:
    """The line `answer`, unless the result holds anything that may differ between processes."""
    numbers: list[_Numbers] = []
    sums, sizes, errors = [0j] * _SUMS, [0.0] * _SUMS, [0.0] * _SUMS
    samples: list[tuple[Any, float, float, int]] = []
    types = integers = not_finite = start = 0
    try:
        shape = _shape_of(result, numbers)
        count = sum(len(each.values) for each in numbers)
        places = sorted({place * (count - 1) // (_SAMPLES - 1) for place in range(_SAMPLES)}) if count else []
        for each in numbers:
            for values, their_sizes, exact, lost in each.in_columns():
                for column in range(min(_SUMS, len(values))):
                    place, size = (start + column) % _SUMS, sum(their_sizes[column::_SUMS])
                    sums[place] += sum(values[column::_SUMS])
                    sizes[place] += size
                    errors[place] += each.rounding * size
                integers = _digest(repr(exact), integers) if exact else integers
                not_finite += lost
            if each.rounding == _EXACT:
                types = _digest(f"{start} {len(each.values)} {each.library and each.values.dtype}", types)
            while places and places[0] < start + len(each.values):
                value = each.values[places.pop(0) - start]
                value = value.item() if each.library else value
                size = abs(value) if abs(value) < math.inf else 0
                samples.append((value, size, each.rounding * size, 1))
            start += len(each.values)
    except Exception:  # also a tensor that is sparse, or a list that holds itself
        return []
    # A number near zero may be what is left of large ones, and has their errors.
    cancelled = math.sqrt(max(each.rounding for each in numbers)) * sum(errors) / count if count else 0
    words = ["answer", _METHOD, _digest(f"{shape} {not_finite}")]
    words += ["-", "-"] if family.tolerance or family.absolute_tolerance else [types, integers]
    totals = zip(sums, sizes, errors, itertools.repeat(count // _SUMS + 1)) if count > _SAMPLES else ()
    for value, size, error, terms in itertools.chain(samples, totals):
        slack = terms * (family.absolute_tolerance + cancelled) + family.tolerance * size + error
        words += [float(value.real + 0.7 * value.imag), float(slack)]
    return [" ".join(map(str, words))]


def _state_of(value: Any, family: Family, depth: int = 0) -> list[str]:
    """Tells whether inputs have changed. What has no fingerprint does not hide what lies beside it."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = tuple(getattr(value, each.name) for each in dataclasses.fields(value))
    if isinstance(value, (dict, collections.deque)):
        value = list(value.items() if isinstance(value, dict) else value)
    if depth > 3 or not isinstance(value, (list, tuple)):
        return _fingerprint(value, family)
    # A long one is quicker as a whole. A short one may hold dictionaries, whose order counts here.
    whole = _fingerprint(value, family) if len(value) > _SAMPLES else []
    parts = whole or [line for item in value for line in _state_of(item, family, depth + 1)]
    return parts + [str(len(value))] if depth or parts else []


# Devices

def _torch_on_gpu() -> Any:
    """PyTorch if the program has used a GPU through it, else None."""
    torch = sys.modules.get("torch")
    return torch if torch and torch.cuda.is_initialized() else None


def _gpus_in_use() -> list[int]:
    """Waiting for any other would open it."""
    if not (torch := _torch_on_gpu()):
        return []
    current = torch.cuda.current_device()
    return [gpu for gpu in range(torch.cuda.device_count()) if gpu == current or torch.cuda.memory_reserved(gpu)]


def _finish(gpus: list[int]) -> None:
    for gpu in gpus:
        sys.modules["torch"].cuda.synchronize(gpu)


def _health_of(device: str) -> list[str]:
    """Lines on an NVIDIA GPU's clocks, and on what holds them back. Its libraries return 0 for success."""
    import ctypes
    address, card = ctypes.create_string_buffer(32), ctypes.c_void_p()
    mhz, reasons, ordinal = ctypes.c_uint(), ctypes.c_uint64(), ctypes.c_int()
    try:
        driver, nvml = ctypes.CDLL("libcuda.so.1"), ctypes.CDLL("libnvidia-ml.so.1")
    except OSError:
        return []
    # The two libraries number the devices differently.
    if (driver.cuDeviceGet(ctypes.byref(ordinal), int(device.partition(":")[2]))
            or driver.cuDeviceGetPCIBusId(address, len(address), ordinal) or nvml.nvmlInit_v2()
            or nvml.nvmlDeviceGetHandleByPciBusId_v2(address, ctypes.byref(card))):
        return []
    lines = [f"counter {name} {mhz.value}" for name, clock in (("clock_mhz", 1), ("memory_clock_mhz", 2))
             if not nvml.nvmlDeviceGetClockInfo(card, clock, ctypes.byref(mhz))]
    read = getattr(nvml, "nvmlDeviceGetCurrentClocksEventReasons", None)
    (read or nvml.nvmlDeviceGetCurrentClocksThrottleReasons)(card, ctypes.byref(reasons))
    meanings = {0x4: "its power cap", 0x8: "a hardware slowdown", 0x60: "heat", 0x80: "the power supply"}
    return lines + [f"note In some runs {device} was throttled by {meaning}."
                    for mask, meaning in meanings.items() if reasons.value & mask]


@functools.lru_cache(maxsize=None)
def _cache_flusher(device: str) -> Callable[[], Any]:
    """Writes twice the largest last-level cache that CPUs and GPUs have."""
    size = 512 << 20
    if device != "cpu":
        torch = sys.modules["torch"]
        return functools.partial(torch.empty(size, dtype=torch.uint8, device=device).fill_, 1)
    buffer, ones = bytearray(size), bytes([1]) * (size // 64)
    return lambda: buffer.__setitem__(slice(None, None, 64), ones)


# Timing

class _Workload:
    """One variant on one case."""

    def __init__(self, shared: _SharedCase, variant: _Variant, switches: dict[str, str]) -> None:
        self.shared = shared
        self.variant = variant
        self.switches = switches
        self.inputs, made_in = shared.inputs_for(switches)
        self.case = copy.copy(made_in)
        self.case.counters = dict(made_in.counters)
        self.function = variant.function
        with contextlib.suppress(ValueError, TypeError):  # some built-in functions have no signature
            if "case" in inspect.signature(variant.function).parameters:
                self.function = functools.partial(variant.function, case=self.case)

    def arguments_for(self, calls: int) -> Iterable[tuple[Any, ...]]:
        make = self.shared.fresh_inputs
        return [(make(self.case),) for _ in range(calls)] if make else itertools.repeat(self.inputs, calls)

    def result(self) -> Any:
        """What a variant that returns nothing leaves in fresh inputs is its result."""
        arguments, = self.arguments_for(1)
        before, start = self.shared.state_of(arguments), time.perf_counter()
        with self.variant.around():
            result = self.function(*arguments)
        _finish(_gpus_in_use())
        seconds = time.perf_counter() - start
        if self.shared.state_of(arguments) != before:
            self.shared.note_changed_inputs(seconds)
        return arguments[0] if result is None and self.shared.family.fresh_inputs else result

    def time_batch(self, calls: int, on_device: bool = False) -> tuple[float, float]:
        """The elapsed and the processor time."""
        function, all_arguments = self.function, self.arguments_for(calls)
        events = [sys.modules["torch"].cuda.Event(enable_timing=True) for _ in range(2)] if on_device else []
        if self.shared.is_cold:
            _cache_flusher(self.case.device)()
        gpus = _gpus_in_use()
        with self.variant.around():
            _finish(gpus)
            cpu_start, start = time.process_time(), time.perf_counter()
            if events:
                events[0].record()
            _call_on_each(function, all_arguments)
            if events:
                events[1].record()
            _finish(gpus)
            elapsed, cpu = time.perf_counter() - start, time.process_time() - cpu_start
        between_events = events[0].elapsed_time(events[1]) / 1e3 if events else 0
        # The events span the launches too, so they miss most of the time only if the work is on another stream.
        return between_events if between_events > elapsed / 2 else elapsed, cpu

    def calls_in_a_batch(self) -> int:
        """Finding them also warms the work up."""
        seconds, longest_with_set_up = 0.008 if "REGRESS_PROFILING" in os.environ else 0.0005, 0.01

        def shortfall(calls: int) -> float:
            start = time.perf_counter()
            by_own_clock = seconds / max(self.time_batch(calls)[0], 1e-9)
            if not self.shared.fresh_inputs:
                return by_own_clock
            return min(by_own_clock, longest_with_set_up / (time.perf_counter() - start))

        calls = 1
        while True:
            factor = shortfall(calls)
            # A second look, so that one interruption does not end the search early. None is that long.
            if self.shared.is_cold or (calls == 1 and factor < 0.005):
                return 1
            if (factor := max(factor, shortfall(calls))) <= 4:
                return math.ceil(calls * factor)
            calls *= 4


def _call_on_each(function: Callable[..., Any], all_arguments: Iterable[tuple[Any, ...]]) -> None:
    for arguments in all_arguments:
        function(*arguments)


def _is_enough(rounds: int, seconds: float, preparation: float) -> bool:
    """More rounds cost less than another start of Python, until they have taken as long as that did."""
    return rounds % 2 == 0 and (rounds >= 64 or (rounds >= 16 and seconds > 0.05) or seconds > max(1, preparation))


def _typical_calls(batches: list[list[float]], calls: list[int]) -> list[float]:
    """The machine's speed wanders, so each batch is first held against its own round."""
    if min(itertools.chain(*batches)) <= 0:
        return [statistics.median(own) / count for own, count in zip(batches, calls)]
    levels = [statistics.geometric_mean(one_round) for one_round in zip(*batches)]
    return [statistics.median(levels) * statistics.median(time / level for time, level in zip(own, levels)) / count
            for own, count in zip(batches, calls)]


def _time_in_turns(workloads: list[_Workload], calls: list[int], on_device: bool,
                   preparation: float) -> tuple[list[float], list[float]]:
    """The elapsed and the processor time of one call of each."""
    taken: list[list[tuple[float, float]]] = [[] for _ in workloads]
    order = list(range(len(workloads)))
    start = time.perf_counter()
    while not _is_enough(len(taken[0]), time.perf_counter() - start, preparation):
        for place in order:
            taken[place].append(workloads[place].time_batch(calls[place], on_device))
        order.reverse()  # so that neither always runs in the other's wake
    elapsed, cpu = (_typical_calls([[times[clock] for times in own] for own in taken], calls) for clock in (0, 1))
    return elapsed, cpu


def _end_after(seconds: float) -> None:
    if "REGRESS_HAS_TIMEOUT" not in os.environ:
        faulthandler.dump_traceback_later(seconds, exit=True)


class _SharedCase:
    """One case with its inputs ready. Requests that differ only in their variants share it."""

    def __init__(self, family: Family, title: str, device: str, is_cold: bool) -> None:
        if title not in family._all_cases():
            raise _Refusal(f"worker: {family.name} has no case '{title}' in this version")
        self.family, self.title, self.is_cold = family, title, is_cold
        self.device = device.replace("hip", "cuda")
        if self.device != "cpu":
            sys.modules["torch"].cuda.set_device(self.device)
        self.inputs: dict[frozenset[tuple[str, str]], tuple[tuple[Any, ...], Case]] = {}
        self.expected: Any = None
        self.seconds_of_reference: float | None = None
        self.fingerprints: dict[str, list[str]] = {}  # by the variant's full name
        self.fresh_inputs = family.fresh_inputs
        self.seconds_of_set_up = 0.0
        self.has_changed_inputs = False

    def state_of(self, arguments: tuple[Any, ...]) -> list[str]:
        """Of inputs that later calls will get too, as far as a fingerprint can tell."""
        return [] if self.fresh_inputs else _state_of(arguments, self.family)

    def note_changed_inputs(self, seconds_of_call: float) -> None:
        """Later calls would be timed on what the first one left, so each gets new inputs, unless those dwarf it."""
        self.has_changed_inputs = True
        if self.seconds_of_set_up < max(0.02, 100 * seconds_of_call):
            self.fresh_inputs = self.family.inputs

    def inputs_for(self, switches: dict[str, str]) -> tuple[tuple[Any, ...], Case]:
        """The set-up may depend on the switches, so only variants with the same ones share its inputs."""
        key = frozenset(switches.items())
        if key not in self.inputs:
            name, _, settings = self.family._all_cases()[self.title]
            usual = {switch: values[0] for switch, values in self.family.switches.items()}
            case = Case(name, self.device, {**usual, **switches, **settings})
            start = time.process_time()
            self.inputs[key] = (self.family.inputs(case),) if self.family.inputs else (), case
            self.seconds_of_set_up = time.process_time() - start
        return self.inputs[key]

    def workload_for(self, name: str) -> _Workload:
        """From "family/variant+switch=value"."""
        own, *assignments = name.partition("/")[2].split("+")
        switches = dict(assignment.partition("=")[::2] for assignment in assignments)
        variant = next((variant for variant in self.family.variants if variant.name == own), None)
        if variant is None or any(value not in self.family.switches.get(key, ()) for key, value in switches.items()):
            raise _Refusal(f"worker: there is no {name} in this version")
        workload = _Workload(self, variant, switches)
        if self.family.check is not False:
            self.check(workload, name)
        elif workload.inputs and self.state_of(workload.inputs):
            workload.result()  # to see whether it changes them
        return workload

    def check(self, workload: _Workload, name: str) -> None:
        reference = self.family.variants[0]
        if self.seconds_of_reference is None:
            start = time.perf_counter()
            self.expected = _snapshot(_Workload(self, reference, {}).result())
            self.seconds_of_reference = time.perf_counter() - start
        _end_after(max(600, 1000 * self.seconds_of_reference))  # a first call may compile
        is_reference = workload.variant is reference and not workload.switches
        got, test = self.expected if is_reference else workload.result(), self.family.check
        _end_after(max(20, 1000 * self.seconds_of_reference))
        # Only the family's own test knows which results are as good as each other.
        if not callable(test) and name not in self.fingerprints:
            self.fingerprints[name] = _fingerprint(got, self.family)
        if is_reference:
            return
        if not (test(self.expected, got) if callable(test) else _agrees(self.expected, got, self.family)):
            raise _Refusal(f"{name} fails its check: its result is {got!r:.200}, and the reference's is "
                           f"{self.expected!r:.200}; if that is rounding, give the family a tolerance")

    def answer(self, names: list[str], mode: str, started: float) -> list[str]:
        """`started` is the processor time at which the work on this request began."""
        workloads = [self.workload_for(name) for name in names]
        if mode.startswith("calls="):
            workloads[0].time_batch(int(mode[6:]))
            return ["reading", f"value calls {mode[6:]}"]
        calls = [workload.calls_in_a_batch() for workload in workloads]
        preparation = time.process_time() - started
        elapsed, cpu = _time_in_turns(workloads, calls, False, preparation)
        is_on_gpu = mode == "device-time" and self.device != "cpu"
        on_device = _time_in_turns(workloads, calls, True, preparation)[0] if is_on_gpu else elapsed
        faulthandler.cancel_dump_traceback_later()

        remarks = ["note From Python, device time includes any waits for the host."] if is_on_gpu else []
        if self.family.check is True and self.expected is None and len(self.family.variants) > 1:
            remarks.append(f"note The variants of {self.family.name} give no result, so nothing shows that they "
                           "do the same work.")
        if self.has_changed_inputs:
            remarks.append(f"note A variant of {self.family.name} changes its inputs, so " + (
                "each call got new ones." if self.fresh_inputs else
                "later calls got what it left. If that matters, give the family fresh_inputs."))
        if self.device != "cpu" and not sys.modules["torch"].version.hip:
            remarks += _health_of(self.device)
        if len(os.listdir("/proc/self/task")) > 1:
            remarks.append("threads")
        lines = []
        for place, workload in enumerate(workloads):
            items = self.family.throughput[1](workload.case) if self.family.throughput else 1
            lines += ["reading", f"value wall {elapsed[place]}", f"value cpu {cpu[place]}",
                      f"value device {on_device[place]}", f"value throughput {items / elapsed[place]}", *remarks,
                      *(f"counter {name} {float(value)}" for name, value in workload.case.counters.items()),
                      *self.fingerprints.get(names[place], [])]
        return lines


# The protocol, as docs/protocol.md describes it

def _say(lines: Iterable[str]) -> None:
    """On lines of their own, whatever the variants have printed."""
    print("", *lines, sep="\n", flush=True)


def _line(*fields: object) -> str:
    return "\t".join(str(each).translate({9: " ", 10: " ", 13: " "}) for each in fields)


def _catalog(families: list[Family]) -> list[str]:
    lines = [_line("protocol", PROTOCOL), _line("back-end", "cpu")]
    if (torch := sys.modules.get("torch")) and any(family.on_any_device for family in families):
        back_end = "hip" if torch.version.hip else "cuda"
        models, reason, is_unfit = [], "PyTorch sees none", False
        try:
            # Without this, a driver that is too old only gives a warning and no device.
            torch.cuda.init()
            models = [torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count())]
        except (RuntimeError, AssertionError) as error:
            is_unfit = any(words in str(error) for words in ("too old", "Error 80"))
            reason = str(error) if is_unfit else reason
        lines += [_line("back-end", back_end), *(_line("device", back_end, model) for model in models)]
        lines += [] if models else [_line("no-device", back_end, reason)]
        lines += [_line("unfit-driver", back_end)] if is_unfit else []
    for family in families:
        unit = family.throughput[0] if family.throughput else ""
        lines += [_line("family", family.name, family.summary, int(family.on_any_device)),
                  *(_line("variant", variant.name, "") for variant in family.variants),
                  *(_line("case", title, str(is_short).lower(), 0, "false", "true", unit)
                    for title, (_, is_short, _) in family._all_cases().items()),
                  *(_line("counter", name, its_unit, "higher" if its_unit.endswith("/s") else "lower")
                    for name, its_unit in family.counters.items()),
                  *(_line("switch", name, *values) for name, values in family.switches.items())]
    return lines


def _serve(words: list[str], families: list[Family]) -> None:
    requests = [list(group) for is_mark, group in itertools.groupby(words[1:], "--".__eq__) if not is_mark]
    if words[:1] != [str(PROTOCOL)] or min(map(len, requests), default=0) < 6:
        raise _Refusal("worker is started by regress itself, with protocol 2; use regress run --program, or "
                       "upgrade regress")
    _say([f"protocol {PROTOCOL}"])
    shared, opened_for, started = None, None, 0.0
    for title, device, _, cache, mode, *names in requests:
        family = next((each for each in families if each.name == names[0].partition("/")[0]), None)
        if family is None:
            raise _Refusal(f"worker: there is no {names[0]} in this version")
        if shared is None or opened_for != (family.name, title, device, cache):
            shared = _SharedCase(family, title, device, cache == "cold")
            opened_for = family.name, title, device, cache
        _say(shared.answer(names, mode, started) + ["end of answer"])
        started = time.process_time()
