"""The program that the tools are tried on, and what else their trials share."""

import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

SOURCE = Path(__file__).resolve().with_name("work.c")
ROUNDS = 600


def rounds(percent_slower: int) -> int:
    return ROUNDS * (100 + percent_slower) // 100


def output(words: Sequence[str | Path], folder: Path, allowed: Sequence[int] = (0,)) -> str:
    """What a command prints. Any other exit status than the allowed ones ends the benchmark."""
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    if done.returncode not in allowed:
        raise SystemExit(f"{words[0]} exited with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def print_table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print("| " + " | ".join(titles) + " |\n" + "|---" * len(titles) + "|")
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)
