"""What worked with a release still works. tests/release/pin.py wrote each folder of tests/fixtures/releases."""
import json
import shutil
import unittest

from tests.release import jobs
from tests.support.sandbox import SOURCE, SandboxTest


def is_within(old, new):
    """Whether a JSON value holds all that an older one did. Objects may have gained members."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and is_within(item, new[key]) for key, item in old.items())
    if isinstance(old, list):
        return isinstance(new, list) and len(old) == len(new) and all(map(is_within, old, new))
    return old == new


class FirstRelease(SandboxTest):
    FOLDER = SOURCE / "tests/fixtures/releases/93b896a"
    outcomes = {}  # of the jobs, which run once for all releases

    def setUp(self):
        super().setUp()
        self.project = jobs.Project(self.home, self.variables | {"SOURCE": str(SOURCE)})
        self.contract = self.stored("contract.json")

    def stored(self, name):
        return json.loads((self.FOLDER / name).read_text())

    def test_flags(self):
        flags = jobs.flags(self.project)
        for command, promised in self.contract["flags"].items():
            self.assertEqual(set(promised) - set(flags[command]), set(), command)

    def test_config_keys(self):
        tables = jobs.config_keys(self.project)
        for table, keys in self.contract["config"].items():
            for key, promised in keys.items():
                old, new = json.loads(promised), json.loads(tables[table][key])
                self.assertLessEqual(set(old.pop("enum", [])), set(new.pop("enum", [])), f"{key} in {table}")
                # A key that has come to take a list still takes one value.
                widened = json.dumps(old).replace('/text"', '/texts"').replace('/share"', '/shares-and-amounts"')
                self.assertIn(new, [old, json.loads(widened)], f"{key} in {table}")

    def test_exit_codes_and_json_fields(self):
        self.outcomes.update(self.outcomes or jobs.outcomes(self.project))
        for name, promised in self.contract["jobs"].items():
            with self.subTest(name):
                now = self.outcomes[name]
                self.assertEqual((now["exit"], now["verdict"]), (promised["exit"], promised["verdict"]))
                # The manual has always said that this one may be null.
                fields = {field.replace("as_built: null", "as_built: number") for field in now["fields"]}
                if name == "bisect out of budget":  # and that an interval needs enough runs
                    fields |= {"results[].interval[]: number", "searches[].measured[].interval[]: number"}
                self.assertEqual(set(promised["fields"]) - fields, set())

    def test_baseline(self):
        baselines = self.project.folder / ".regress/baselines"
        baselines.mkdir(parents=True)
        shutil.copy(self.FOLDER / "baseline.json", baselines / "old.json")
        for flag, evidence in (("", "paired"), ("--stored", "unpaired")):
            row = self.project.json(f"regress compare --baseline old --platform test {flag}")["results"][0]
            self.assertEqual((row["verdict"], row["evidence"], row["a"]["median"]), ("regressed", evidence, 100))
        # A new recording must know the same code for the same, or it would forget the drift that it has learnt.
        self.project.shell(f"regress record old --runs 5 --platform test --rev HEAD~{jobs.COMMITS} {jobs.MEASURE}")
        recorded = json.loads((baselines / "old.json").read_text())["benchmarks"]
        self.assertTrue(is_within(self.stored("baseline.json")["benchmarks"], recorded), recorded)

    def test_history_and_its_export(self):
        shutil.copy(self.FOLDER / "history.sqlite", self.project.folder / "kept.sqlite")
        self.project.shell(f"regress history --history imported.sqlite --import '{self.FOLDER}/history.json'")
        for file in ("kept.sqlite", "imported.sqlite"):
            exported = json.loads(self.project.shell(f"regress history --history {file} --export -"))
            self.assertTrue(is_within(self.stored("history.json")["series"], exported["series"]), exported)
        # A new result of the same benchmark must not look like a change of its definition.
        self.project.shell(f"regress run --runs 5 --platform test --history kept.sqlite {jobs.MEASURE}")
        (series,) = json.loads(self.project.shell("regress history --history kept.sqlite --export -"))["series"]
        self.assertEqual([point["definition"] for point in series["points"]], 3 * [series["points"][0]["definition"]])

    def test_report(self):
        again = self.project.json(f"regress report '{self.FOLDER}/report.json'")
        self.assertTrue(is_within(self.stored("report.json"), again), again)

    def test_journal(self):
        self.project.run(f"{jobs.BISECT} --max-runs 4")
        (journal,) = self.home.glob(".cache/regress/journals/*/journal.sqlite")
        shutil.copy(self.FOLDER / "journal.sqlite", journal)
        result = self.project.json(jobs.BISECT)
        self.assertEqual(result["resumed_runs"], 39)
        self.assertEqual(result["culprits"][0]["subject"], f"Change {jobs.CULPRIT}")

    def test_cache_record(self):
        job = f"regress run --runs 1 --rev HEAD --build true {jobs.MEASURE}"
        self.assertEqual(self.project.json(job)["builds"], 1)
        (record,) = self.home.glob(".cache/regress/builds/*/record.json")
        shutil.copy(self.FOLDER / "cache-record.json", record)
        self.assertEqual(self.project.json(job)["builds"], 0)
        self.assertIn(self.stored("cache-record.json")["title"], self.project.shell("regress cache show"))


class SecondRelease(FirstRelease):
    FOLDER = SOURCE / "tests/fixtures/releases/30ecefa"

    def with_baseline_in_parts(self):
        baselines = self.project.folder / ".regress/baselines"
        baselines.mkdir(parents=True)
        shutil.copy(self.FOLDER / "baseline-in-parts.json", baselines / "parts.json")

    def assert_all_regressed(self, line, evidence):
        rows = [row for row in self.project.json(line)["results"] if "files" not in row["params"]]
        self.assertEqual([(row["verdict"], row["evidence"]) for row in rows], 3 * [("regressed", evidence)], rows)

    def test_baseline_whose_secrets_are_in_the_config(self):
        self.with_baseline_in_parts()
        (self.project.folder / "regress.toml").write_text(jobs.SECRETS_CONFIG)
        self.assert_all_regressed("regress ci --baseline parts --platform test", "paired")
        self.assert_all_regressed("regress ci --baseline parts --platform test --stored", "unpaired")

    def test_baseline_whose_secrets_are_exported(self):
        self.with_baseline_in_parts()
        job = "regress compare --baseline parts --platform test"
        self.assertEqual(self.project.run(job).returncode, 2)
        secrets = "REGRESS_HIDDEN_API_TOKEN=FAKE1234 DB_PASS=FAKE5678 REGRESS_HIDDEN_URL_PASSWORD=FAKE9012"
        self.assert_all_regressed(f"{secrets} {job}", "paired")

    def test_report_of_a_gate(self):
        again = self.project.json(f"regress report '{self.FOLDER}/gate.json'")
        self.assertTrue(is_within(self.stored("gate.json"), again), again)

    def test_unfinished_journal_is_found_where_it_was_left(self):
        entry = self.home / f".cache/regress/journals/{jobs.journal_key_of_release(self.project)}-000"
        entry.mkdir(parents=True)
        shutil.copy(self.FOLDER / "unbuilt-journal.sqlite", entry / "journal.sqlite")
        shutil.copy(self.FOLDER / "journal-record.json", entry / "record.json")
        result = self.project.json(jobs.UNBUILT_BISECT)
        self.assertEqual(result["resumed_runs"], 18)
        self.assertEqual(result["culprits"][0]["subject"], f"Change {jobs.CULPRIT}")


unittest.main()
