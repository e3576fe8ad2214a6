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


def write_texts(home, folder, files):
    for name, file in files.items():
        text = file.read_text().replace(str(home), "/home/user")
        (folder / name).write_text(text.replace(f'"host": "{socket.gethostname()}"', '"host": "test"'))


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
    write_texts(home, folder, {"baseline.json": project.folder / ".regress/baselines/old.json",
                               "history.json": project.folder / "export.json",
                               "report.json": project.folder / "report.json",
                               "cache-record.json": next(home.glob(".cache/regress/builds/*/record.json"))})


def write_files_of_config(project, home, folder):
    """A baseline that was recorded in parts and holds secrets, a gate's report, and a journal in its own place."""
    (project.folder / ".git/info/exclude").write_text("regress.toml\n")
    (project.folder / "regress.toml").write_text(jobs.SECRETS_CONFIG)
    for choice in ("", "--benchmark command"):
        project.shell(f"regress record parts --runs 5 --platform test --rev HEAD~{jobs.COMMITS} {choice}")
    project.run("regress ci -c gate.toml --against HEAD~1 --max-runs 6 --report gate.json")
    project.run(f"{jobs.UNBUILT_BISECT} --no-config --max-runs 20")
    (entry,) = home.glob(f".cache/regress/journals/{jobs.journal_key_of_release(project)}*")
    with closing(sqlite3.connect(entry / "journal.sqlite")) as journal:
        journal.execute("VACUUM INTO ?", [str(folder / "unbuilt-journal.sqlite")])
    write_texts(home, folder, {"baseline-in-parts.json": project.folder / ".regress/baselines/parts.json",
                               "gate.json": project.folder / "gate.json",
                               "journal-record.json": entry / "record.json"})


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
    for write in (write_stored_files, write_files_of_config):
        in_new_project(lambda project, home: write(project, home, folder))


main()
