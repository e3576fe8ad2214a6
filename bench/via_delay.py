"""A bisect of a 100 ms program through a real sshd with a delay each way, beside the same bisect here. Needs root.

usage: python3 -m bench.via_delay REGRESS [MILLISECONDS [ROUNDS]]
"""

import json
import os
import queue
import shlex
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from tests.elsewhere.sshd import ADDRESS, Sshd, go_apart

COMMITS = 32
CULPRIT = 21
PORT = 2222
PROGRAM = """// {number}
int main(void) {{ volatile unsigned sink = 1; for (long i = 0; i < {rounds}; i++) sink = sink * 3 + i; }}
"""


def pass_on(source: socket.socket, target: socket.socket, delay: float) -> None:
    """Each piece arrives that much later, however many are on their way."""
    pieces: queue.Queue[tuple[float, bytes]] = queue.Queue()

    def deliver() -> None:
        while True:
            due, piece = pieces.get()
            time.sleep(max(due - time.monotonic(), 0))
            try:
                target.sendall(piece) if piece else target.shutdown(socket.SHUT_WR)
            except OSError:
                return

    threading.Thread(target=deliver, daemon=True).start()
    for piece in iter(lambda: source.recv(65536), b""):
        pieces.put((time.monotonic() + delay, piece))
    pieces.put((time.monotonic() + delay, b""))


def relay(listener: socket.socket, delay: float) -> None:
    """Not every kernel has netem."""
    while True:
        near, far = listener.accept()[0], socket.create_connection((ADDRESS, 22))
        for source, target in ((near, far), (far, near)):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=pass_on, args=(source, target, delay), daemon=True).start()


def make_project(project: Path) -> None:
    def shell(line: str) -> float:
        start = time.monotonic()
        subprocess.run(line, shell=True, check=True, cwd=project)
        return time.monotonic() - start

    trial = 100_000_000
    (project / "p.c").write_text(PROGRAM.format(number=0, rounds=trial))
    shell("git init -q; cc -O1 p.c -o ../trial")
    rounds = round(trial * 0.1 / min(shell("../trial") for _ in range(5)))
    for number in range(COMMITS + 1):
        own = rounds if number < CULPRIT else rounds * 3 // 2
        (project / "p.c").write_text(PROGRAM.format(number=number, rounds=own))
        shell(f"git add p.c; git -c user.name=Bench -c user.email=bench@example.invalid commit -qm {number}")


def bisect(regress: Path, project: Path, seed: int, via: list[str]) -> tuple[float, float, int]:
    """The seconds that it took from an empty cache, the good end's time, and the runs."""
    variables = {"HOME": str(project.parent / "near"), "PATH": os.environ["PATH"]}
    subprocess.run([regress, "cache", "clear", *via], cwd=project, env=variables, check=True, capture_output=True)
    start = time.monotonic()
    done = subprocess.run([regress, "bisect", "--good", f"HEAD~{COMMITS}", "--build", "cc -O1 p.c -o p", "--run", "./p",
                           "--seed", str(seed), "--format", "json", *via],
                          cwd=project, env=variables, capture_output=True)
    seconds = time.monotonic() - start
    report = json.loads(done.stdout or "{}")
    if [each["subject"] for each in report.get("culprits", [])] != [str(CULPRIT)]:
        raise SystemExit(f"the culprit was not found:\n{done.stderr.decode()}")
    return seconds, report["culprits"][0]["confirmation"]["a"]["median"], report["runs"]


def main() -> None:
    regress = Path(sys.argv[1]).resolve()
    delay = float(sys.argv[2]) / 1000 if len(sys.argv) > 2 else 0.05
    rounds = int(sys.argv[3]) if len(sys.argv) > 3 else 7
    if not go_apart(["-m", "bench.via_delay", *sys.argv[1:]]):
        raise SystemExit("this takes root, and scripts/deps --elsewhere")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for each in ("project", "near", "far"):
            (folder / each).mkdir()
        make_project(folder / "project")
        server = Sshd(folder / "keys", folder / "far", [folder, regress.parent])
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        threading.Thread(target=relay, args=(socket.create_server(("127.0.0.1", PORT)), delay), daemon=True).start()
        via = ["--via", f"{server.ssh} " + shlex.join(["-o", f"HostKeyAlias={ADDRESS}", "-p", str(PORT), "127.0.0.1"])]
        start = time.monotonic()
        subprocess.run([regress, "env", *via], check=True, capture_output=True)
        print(f"Sending regress, once: {time.monotonic() - start:.1f} s")
        ways: list[list[str]] = [[], via]
        results = [[bisect(regress, folder / "project", seed, way) for way in ways] for seed in range(rounds)]
        server.close()
    here, there = ([statistics.median(column) for column in zip(*side)] for side in zip(*results))
    print(f"Medians of {rounds} bisects, with {1000 * delay:g} ms each way")
    for title, (seconds, measured, runs) in (("here", here), ("through ssh", there)):
        print(f"{title:12} {seconds:5.1f} s, {runs:g} runs; the program takes {1000 * measured:.2f} ms")
    print(f"{there[0] / here[0]:.2f} times as long; the times differ by {100 * (there[1] / here[1] - 1):+.1f}%")


main()
