"""Writes down what a release does, for contract_test.py to hold later ones to.

    python3 -m tests.release.pin PATH/TO/THAT/regress COMMIT
"""
import json
import shutil
import socket
import sqlite3
import sys
from contextlib import closing

from tests.release import jobs
from tests.support.sandbox import SOURCE, SandboxTest


def without_place(text, home):
    return text.replace(str(home), "/home/user")


def write_stored_files(project, home, folder):
    project.shell(f"regress record old --runs 5 --platform test --history kept.sqlite --rev HEAD~{jobs.COMMITS} "
                  f"{jobs.MEASURE}")
    project.shell(f"regress run --runs 5 --platform test --history kept.sqlite {jobs.MEASURE}")
    project.shell("regress history --history kept.sqlite --export export.json")
    project.run(f"{jobs.BISECT} --max-runs 40")
    with closing(sqlite3.connect(next(home.glob(".cache/regress/journals/*/journal.sqlite")))) as journal:
        journal.execute("VACUUM INTO ?", [str(folder / "journal.sqlite")])
    project.run(f"{jobs.BISECT} --report report.json")
    shutil.copy(project.folder / "kept.sqlite", folder / "history.sqlite")
    texts = {"baseline.json": project.folder / ".regress/baselines/old.json",
             "history.json": project.folder / "export.json",
             "report.json": project.folder / "report.json",
             "cache-record.json": next(home.glob(".cache/regress/builds/*/record.json"))}
    for name, file in texts.items():
        text = without_place(file.read_text(), home)
        (folder / name).write_text(text.replace(f'"host": "{socket.gethostname()}"', '"host": "test"'))


def in_new_project(work):
    sandbox = SandboxTest()
    sandbox.setUp()
    try:
        return work(jobs.Project(sandbox.home, sandbox.variables | {"SOURCE": str(SOURCE)}), sandbox.home)
    finally:
        sandbox.doCleanups()


def main():
    folder = SOURCE / "tests/fixtures/releases" / sys.argv[1]
    folder.mkdir(parents=True)
    contract = in_new_project(lambda project, _: {"flags": jobs.flags(project), "config": jobs.config_keys(project),
                                                  "jobs": jobs.outcomes(project)})
    (folder / "contract.json").write_text(json.dumps(contract, indent=1) + "\n")
    in_new_project(lambda project, home: write_stored_files(project, home, folder))


main()
