"""--packages with the real npm, and a registry of our own."""
import io
import json
import shutil
import tarfile
import unittest

from tests.packages.project import PackagesTest
from tests.support.sandbox import skip_all

JOB = ("--run", "node job.mjs")


class Npm(PackagesTest):
    """Only outer is a dependency. It needs inner, which is slow from 1.2.0 on."""

    def setUp(self):
        super().setUp()
        self.variables |= {"npm_config_registry": self.url, "npm_config_fetch_retries": "0",
                           "npm_config_audit": "false", "npm_config_update_notifier": "false"}
        (self.project / "job.mjs").write_text("import cost from 'outer'; console.log('took ' + cost)")
        (self.project / ".gitignore").write_text("node_modules")
        for name, versions in ("old", ["1.0.0"]), ("new", ["1.1.0", "1.2.0", "1.3.0"]):
            for version in versions:
                self.publish("inner", version, 250 if version >= "1.2" else 100)
            self.publish("outer", versions[0], "require('inner')", {"inner": "^1.0.0"})
            (self.project / "package.json").write_text(json.dumps({"dependencies": {"outer": versions[0]}}))
            self.shell(f"rm -rf node_modules package-lock.json ~/.npm; npm install; cp package-lock.json ~/{name}.json")
            self.commit(name)
        self.ends = ("--packages", self.home / "old.json", "--packages", self.home / "new.json")

    def publish(self, name, version, cost, needs=None):
        manifest = {"name": name, "version": version, "dependencies": needs or {}}
        content = io.BytesIO()
        with tarfile.open(fileobj=content, mode="w:gz") as archive:
            for path, text in ("package.json", json.dumps(manifest)), ("index.js", f"module.exports = {cost}"):
                member = tarfile.TarInfo(f"package/{path}")
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        path = f"/{name}/-/{name}-{version}.tgz"
        self.pages[path] = content.getvalue()
        versions = json.loads(self.pages.get(f"/{name}", '{"versions": {}}'))["versions"]
        versions[version] = manifest | {"dist": {"tarball": self.url + path}}
        self.pages[f"/{name}"] = json.dumps({"name": name, "versions": versions,
                                             "dist-tags": {"latest": version}}).encode()

    def test_two_lock_files_beside_the_users_own_modules(self):
        self.assert_step(self.culprit(*self.ends, *JOB), ("inner", "1.1.0", "1.2.0"))
        for words, error in (("--run", f"node {self.project}/job.mjs"), "did not run with its --packages"), \
                            (("--build", "npm ci", *JOB), "which --packages had given it"):
            self.assertIn(error, self.regress("compare", *self.ends, *words, status=3)["results"][0]["error"])

    def test_a_commit_that_changes_the_lock_file(self):
        culprit = self.culprit("--good", "HEAD~", "--setup", "npm ci", "--setup-input", "package*.json", *JOB)
        self.assert_step(culprit, ("inner", "1.1.0", "1.2.0"))
        self.assertEqual(culprit["subject"], "new")


if not shutil.which("npm"):
    skip_all()
unittest.main(verbosity=2)
