"""The schema accepts the shipped configs, and refuses what regress refuses."""
import json
import subprocess
import unittest

from tests.support.sandbox import REGRESS, SOURCE, skip_all

try:
    import tomllib
    from jsonschema import Draft7Validator
except ImportError:
    skip_all()

SCHEMA = json.loads(subprocess.check_output([REGRESS, "init", "--schema"]))


def verdicts(text):
    """Whether the schema takes the config, and whether regress does."""
    ran = subprocess.run([REGRESS, "history", "-c", "/dev/stdin", "--history", "/nonexistent"], input=text, text=True,
                         capture_output=True, cwd="/")
    return Draft7Validator(SCHEMA).is_valid(tomllib.loads(text)), ran.returncode == 0


class Schema(unittest.TestCase):
    def test_it_is_a_schema(self):
        Draft7Validator.check_schema(SCHEMA)

    def test_shipped_configs(self):
        files = list((SOURCE / "configs").rglob("*.toml"))
        self.assertGreaterEqual(len(files), 7)
        for file in files:
            self.assertEqual(verdicts(file.read_text()), (True, True), file)

    def test_values_as_people_write_them(self):
        for text in ("threshold = 0.02", "threshold = '2%'", "threshold = '0.02'", "timeout = 90", "timeout = '1h30m'",
                     "cache_limit = '20G'", "build = 'make'", "cpus = 2", "[bisect]\nover = [2.1, 2.2]"):
            self.assertEqual(verdicts(text), (True, True), text)

    def test_mistakes(self):
        for text in ("treshold = '2%'", "threshold = 2", "threshold = '2'", "warmup = '1'", "better = 'up'",
                     "timeout = 'soon'", "[[waive]]\nname = 'x'", "[ci]\nbisect = 1", "[build]\ncomand = 'make'"):
            self.assertEqual(verdicts(text), (False, False), text)


unittest.main()
