"""Starts PyTorch's profiler in a script that knows nothing of it.

regress puts this folder first on PYTHONPATH in profiled runs, and sets:

    REGRESS_OPERATORS         the folder for each process's PID.json, or for a PID.txt that says why there is none
    REGRESS_OPERATORS_START   "gpu": where there is one, wait until the script opens it; "import": never do
    REGRESS_OPERATORS_MEMORY  the resident bytes at which to give up, since the profiler keeps every event
"""

from __future__ import annotations

import atexit
import importlib
import os
import signal
import sys
import threading
import time
from typing import Any


def give_up(reason: str) -> None:
    with open(os.path.join(os.environ["REGRESS_OPERATORS"], f"{os.getpid()}.txt"), "w") as file:
        file.write(reason)


def write_trace(result: Any, name: str) -> None:
    """A PyTorch that was built without Kineto, as Debian's is, cannot write its events itself."""
    if hasattr(result, "save"):
        result.save(name)
        return
    import json
    is_fine = hasattr(sys.modules["torch"]._C._autograd._KinetoEvent, "start_ns")
    with open(name, "w") as file:
        json.dump([{"ph": "X", "cat": "cpu_op", "name": each.name(), "tid": each.start_thread_id(),
                    "ts": each.start_ns() / 1e3 if is_fine else each.start_us(),
                    "dur": each.duration_ns() / 1e3 if is_fine else each.duration_us()}
                   for each in result.events()], file)


class Recorder:
    """PyTorch keeps its profiler's state for each thread, so only the main one starts and stops it."""

    def __init__(self, torch: Any) -> None:
        self.torch = torch
        self.process = os.getpid()
        self.is_full = False

    def start(self, has_gpu: bool) -> None:
        if threading.current_thread() is not threading.main_thread():
            return give_up("PyTorch was started outside the main thread")
        kinds = self.torch.profiler.ProfilerActivity
        try:
            self.profiler = self.torch.profiler.profile(activities=[kinds.CPU, kinds.CUDA] if has_gpu else [kinds.CPU])
            self.profiler.__enter__()
        except Exception as error:
            return give_up(f"its profiler did not start ({error})")
        self.process = os.getpid()
        atexit.register(self.save, has_gpu)
        os.register_at_fork(after_in_child=self.pause)
        signal.signal(signal.SIGRTMAX, lambda number, frame: self.pause())
        threading.Thread(target=self.watch_memory, daemon=True).start()

    def pause(self) -> None:
        self.torch.autograd._enable_record_function(False)

    def watch_memory(self) -> None:
        most_pages = int(os.environ["REGRESS_OPERATORS_MEMORY"]) // os.sysconf("SC_PAGESIZE")
        while not self.is_full:
            time.sleep(0.25)
            with open("/proc/self/statm") as pages:
                self.is_full = int(pages.read().split()[1]) > most_pages
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGRTMAX)

    def save(self, has_gpu: bool) -> None:
        if os.getpid() != self.process:
            return
        if self.is_full:
            return give_up("a run has too many for its profiler to keep; let it take fewer steps")
        try:
            if has_gpu:
                self.torch.cuda.synchronize()
            # The public stop() would first make a Python object of each event.
            write_trace(self.torch.autograd._disable_profiler(),
                        os.path.join(os.environ["REGRESS_OPERATORS"], f"{self.process}.json"))
        except Exception as error:
            give_up(f"its profiler could not be stopped, as when the script starts one itself ({error!s:.80})")


class TorchFinder:
    """Finds torch as the other finders do, and then stands in for its loader."""

    loader: Any = None

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != "torch":
            return None
        for finder in sys.meta_path:
            spec: Any = finder is not self and hasattr(finder, "find_spec") and finder.find_spec(name, path, target)
            if spec:
                if spec.loader:
                    self.loader, spec.loader = spec.loader, self
                return spec
        return None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, torch: Any) -> None:
        torch.__loader__ = torch.__spec__.loader = self.loader
        sys.meta_path.remove(self)
        self.loader.exec_module(torch)
        may_use_a_gpu = (torch.version.cuda or torch.version.hip) and any(
            map(os.path.exists, ["/dev/nvidiactl", "/dev/kfd", "/dev/dxg"]))
        if may_use_a_gpu and os.environ["REGRESS_OPERATORS_START"] == "gpu":
            torch.cuda._lazy_call(lambda: Recorder(torch).start(True))
        else:
            Recorder(torch).start(False)


def import_the_usual_one() -> None:
    """This module hides any other of its name."""
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    own = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, own)


sys.meta_path.insert(0, TorchFinder())
import_the_usual_one()
