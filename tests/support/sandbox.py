"""What the Python tests share. Each is started from the top of the source, with the program to test:

    python3 -m tests.faults.kill_test build/regress [TEST...]
"""
import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
REGRESS = Path(sys.argv.pop(1)).resolve()

# A namespace of our own also removes its mounts should we die.
OWN_MOUNTS = ["unshare", "--mount", "--map-root-user"]


def may_mount():
    return subprocess.run([*OWN_MOUNTS, "true"]).returncode == 0


def skip_all():
    print("Skipped: scripts/deps --checks installs what this needs.")
    sys.exit(77)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.01)


def processes_with(variable):
    """The command line of each living process that has NAME=VALUE in its environment, by its id."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if variable.encode() in (folder / "environ").read_bytes().split(b"\0"):
                found[int(folder.name)] = (folder / "cmdline").read_bytes()
        except OSError:
            pass
    return found


class SandboxTest(unittest.TestCase):
    """With a home of its own, and variables that put regress on the PATH."""

    # The space finds paths that reach a shell unquoted.
    HOME_PREFIX = "regress test-"

    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory(prefix=self.HOME_PREFIX))).resolve()
        self.variables = {"HOME": str(self.home), "PATH": f"{REGRESS.parent}:{os.environ['PATH']}",
                          "GIT_CONFIG_NOSYSTEM": "1", "REGRESS_SEED": "1"}
        (self.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
