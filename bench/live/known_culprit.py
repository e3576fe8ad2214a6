"""What it costs to bisect a repository of your own, from an empty cache, and to find the culprit's hunks.

usage: known_culprit.py REGRESS REPOSITORY GOOD BAD CULPRIT OPTION...

The options are those of regress bisect, such as --build and --run. It exits with 1 if the culprit is not named.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from subject import output, print_table


def bisect(regress: Path, repository: Path, good: str, bad: str, options: list[str]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CACHE_HOME=f"{folder}/cache", XDG_DATA_HOME=f"{folder}/data")
        words = [str(regress), "bisect", "--good", good, "--bad", bad, "--format", "json", *options]
        return json.loads(output(words, repository, allowed=(0, 1, 4)))


def builds_of_git(repository: Path, good: str, bad: str, known: str) -> int:
    """The ends, and the commits that git bisect would try with a test that is never wrong."""
    def commits(*words: str) -> list[str]:
        return output(["git", "rev-list", *words], repository).split()

    builds = 2
    goods = [f"^{good}"]
    while len(commits(bad, *goods)) > 1:
        middle = commits("--bisect", bad, *goods)[0]
        builds += 1
        if known in commits(middle, *goods):
            bad = middle
        else:
            goods.append(f"^{middle}")
    return builds


def hunks_in(report: Any) -> str:
    found = next((culprit for culprit in report["culprits"] if culprit.get("hunks")), None)
    return f"{len(found['hunks'])} of {found['hunks_searched']}, in {report['builds']} builds" if found else ""


def main() -> None:
    if len(sys.argv) < 6:
        raise SystemExit(__doc__)
    regress, repository = (Path(word).resolve() for word in sys.argv[1:3])
    good, bad, known, *options = sys.argv[3:]
    known = output(["git", "rev-parse", "--verify", f"{known}^{{commit}}"], repository).strip()
    report = bisect(regress, repository, good, bad, options)
    culprit = next((each for each in report["culprits"] if known in each["candidates"]), None)
    if culprit is None:
        raise SystemExit(f"{known} was not named, but: {[each['commit'] for each in report['culprits']]}")
    # Other candidates are left only if its parent cannot be measured.
    is_alone = len(culprit["candidates"]) == 1
    hunks = hunks_in(bisect(regress, repository, f"{known}~", known, ["--hunks", *options])) if is_alone else ""
    git_builds = builds_of_git(repository, good, bad, known)
    cells = [repository.name, report["commits"], ", ".join(each["commit"][:10] for each in report["culprits"]),
             f"×{culprit['ratio']:.2f}", report["runs"], report["builds"], git_builds, hunks]
    print_table(["repository", "commits", "culprit", "change", "runs", "builds", "git's builds", "hunks found"],
                [[str(cell) for cell in cells]])


if __name__ == "__main__":
    main()
