"""Runs an asv suite in the current Python environment, through asv's own runner, for regress --read asv.

`asv run` would want a description of the machine in the user's home, and keeps results only by commit.
"""
import argparse
import itertools
import json
import math
import os
import re
import signal
import sys
import tempfile
import traceback
from typing import Any, Callable, Dict, List, Optional

try:
    from asv_runner._aux import update_sys_path
    from asv_runner.discovery import disc_benchmarks
    from asv_runner.run import _run
    from asv_runner.setup_cache import _setup_cache
except ImportError as lack:
    sys.exit(f"{sys.executable} cannot load asv's runner ({lack}); install asv-runner there")

DEFAULT_TIMEOUT = 60
METRICS = {"time": ("wall", "s"), "memory": ("memory", "B"), "peakmemory": ("memory", "B")}


def in_own_process(work: Callable[[List[str]], None], words: List[str], folder: str, timeout: Optional[float]) -> str:
    """As asv does, so that no benchmark inherits another's state. Gives what went wrong."""
    with tempfile.TemporaryFile("w+", errors="replace", dir=folder) as problem:
        child = os.fork()
        if child == 0:
            status = 0
            try:
                os.chdir(folder)
                signal.alarm(math.ceil(timeout or DEFAULT_TIMEOUT))
                work(words)
            except BaseException as error:
                problem.write(traceback.format_exception_only(type(error), error)[-1])
                problem.flush()
                status = 1
            finally:
                os._exit(status)
        status = os.waitpid(child, 0)[1]
        if os.WIFSIGNALED(status):
            is_late = os.WTERMSIG(status) == signal.SIGALRM
            return "it ran past its timeout" if is_late else f"it was ended by signal {os.WTERMSIG(status)}"
        problem.seek(0)
        return "" if status == 0 else problem.read().strip() or f"it exited with status {os.WEXITSTATUS(status)}"


def limits_of_time() -> Dict[str, Any]:
    text = os.environ.get("REGRESS_HARNESS_TIME")
    if not text:
        return {}
    if not re.fullmatch(r"\d*\.?\d+", text) or float(text) == 0:
        sys.exit(f"REGRESS_HARNESS_TIME: '{text}' is no time; give seconds, such as 0.1")
    return {"repeat": [1, 10, float(text)], "warmup_time": float(text) / 2}


class Suite:
    def __init__(self, root: str, scratch: str) -> None:
        self.root, self.scratch, self.limits = root, scratch, json.dumps(limits_of_time())
        self.caches: Dict[str, Any] = {}

    def folder_for(self, benchmark: Any) -> Any:
        """Where it runs, and what went wrong in filling that. Those that share a `setup_cache` share the folder."""
        key = benchmark.setup_cache_key
        if key is None:
            return tempfile.mkdtemp(dir=self.scratch), ""
        if key not in self.caches:
            folder = tempfile.mkdtemp(dir=self.scratch)
            self.caches[key] = folder, in_own_process(_setup_cache, [self.root, benchmark.name, "{}"], folder,
                                                      benchmark.setup_cache_timeout or benchmark.timeout)
        return self.caches[key]

    def measure(self, benchmark: Any, case: int) -> Optional[Dict[str, Any]]:
        """None if it skips itself."""
        folder, error = self.folder_for(benchmark)
        if error.startswith("NotImplementedError"):
            return None
        file = os.path.join(tempfile.mkdtemp(dir=self.scratch), "result")
        words = [self.root, f"{benchmark.name}-{case}", self.limits, "None", file]
        error = error or in_own_process(_run, words, folder, benchmark.timeout)
        if error or not os.path.exists(file):
            return {"error": error or "it gave no result"}
        with open(file) as stream:
            result = json.load(stream)
        if isinstance(result, float) and math.isnan(result):
            return None
        samples = result["samples"] if isinstance(result, dict) and "samples" in result else [result]
        if not all(isinstance(each, (int, float)) for each in samples):
            return {"error": "its result is no number"}
        metric, unit = METRICS.get(benchmark.type, ("value", "" if benchmark.unit == "unit" else benchmark.unit))
        return {"metric": metric, "unit": unit, "samples": [float(each) for each in samples]}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m regress_asv", description=__doc__)
    parser.add_argument("folder", help="the benchmark_dir of asv.conf.json")
    parser.add_argument("-b", "--bench", action="append", help="only those that match, as in asv run")
    arguments = parser.parse_args()
    root = os.path.abspath(arguments.folder)
    if not os.path.isfile(os.path.join(root, "__init__.py")):
        parser.error(f"{arguments.folder} has no __init__.py; give the benchmark_dir of asv.conf.json")

    for pattern in arguments.bench or []:
        try:
            re.compile(pattern)
        except re.error as error:
            parser.error(f"--bench: '{pattern}' is no regular expression ({error})")

    # asv does not import from the current folder, and its benchmarks run in another.
    if sys.path[0] == os.getcwd() and not getattr(sys.flags, "safe_path", False):
        del sys.path[0]
    os.environ["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, os.environ["PYTHONPATH"].split(os.pathsep)))
    os.environ["ASV"] = "true"
    update_sys_path(root)

    wanted = set(json.loads(os.environ.get("REGRESS_HARNESS_ONLY") or "[]"))
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        suite = Suite(root, scratch)
        for benchmark in {each.name: each for each in disc_benchmarks(root)}.values():
            for case, values in enumerate(itertools.product(*benchmark.params)):
                name = benchmark.name + (f"({', '.join(values)})" if values else "")
                is_chosen = not arguments.bench or any(re.search(pattern, name) for pattern in arguments.bench)
                result = suite.measure(benchmark, case) if is_chosen and (not wanted or name in wanted) else None
                if result is not None:
                    results.append({"name": name, **result})
    with open(os.environ["REGRESS_HARNESS_RESULTS"], "a") as stream:
        print(json.dumps({"driver_version": 1, "harness": "asv", "benchmarks": results}), file=stream)


if __name__ == "__main__":
    main()
