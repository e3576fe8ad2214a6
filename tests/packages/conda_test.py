"""--packages with the real micromamba, and a channel of our own."""
import hashlib
import io
import json
import shutil
import tarfile
import unittest

from tests.packages.project import PackagesTest
from tests.support.sandbox import skip_all

JOB = ("--run", 'echo took $(($(alpha) + $(beta) + ${EXTRA:-0}))')


class Conda(PackagesTest):
    def setUp(self):
        super().setUp()
        self.records = {}
        self.pages["/own/linux-64/repodata.json"] = b'{"packages": {}}'
        for minor in range(5):
            self.publish("alpha", f"1.{minor}")
            self.publish("beta", f"1.{minor}", 250 if minor >= 3 else 100, [f"alpha >=1.{minor}"])

    def publish(self, name, version, cost=100, needs=(), build="h0_0", more=None):
        record = {"name": name, "version": version, "build": build, "build_number": 0, "depends": needs,
                  "subdir": "noarch", "noarch": "generic"}
        files = {f"bin/{name}": f"#!/bin/sh\necho {cost}\n"} | (more or {})
        files |= {"info/index.json": json.dumps(record), "info/files": "\n".join(files)}
        content = io.BytesIO()
        with tarfile.open(fileobj=content, mode="w:bz2") as archive:
            for path, text in files.items():
                member = tarfile.TarInfo(path)
                member.size, member.mode = len(text), 0o755
                archive.addfile(member, io.BytesIO(text.encode()))
        file, packed = f"{name}-{version}-{build}.tar.bz2", content.getvalue()
        self.records[file] = record | {"size": len(packed), "sha256": hashlib.sha256(packed).hexdigest()}
        self.pages[f"/own/noarch/{file}"] = packed
        self.pages["/own/noarch/repodata.json"] = json.dumps({"packages": self.records}).encode()

    def ends(self, old, new):
        for name, stems in ("old.txt", old), ("new.txt", new):
            (self.project / name).write_text(
                "@EXPLICIT\n" + "".join(f"{self.url}/own/noarch/{stem}.tar.bz2\n" for stem in stems.split()))
        return "--packages", "old.txt", "--packages", "new.txt"

    def test_the_release(self):
        ends = self.ends("alpha-1.0-h0_0 beta-1.0-h0_0", "alpha-1.4-h0_0 beta-1.4-h0_0")
        self.assert_step(self.culprit(*ends, *JOB), ("beta", "1.2", "1.3"))
        self.assertEqual(self.shell("cat ~/.conda/environments.txt 2>/dev/null || true"), "")

    def test_another_build_of_one_version_and_its_variables(self):
        self.publish("alpha", "1.0", build="slow_0", more={"etc/conda/activate.d/a.sh": "export EXTRA=300"})
        self.ends("alpha-1.0-h0_0 beta-1.0-h0_0", "alpha-1.0-slow_0 beta-1.0-h0_0")
        for name in "old", "new":
            self.shell(f"micromamba create -qy -p ~/{name} -f {name}.txt")
        culprit = self.culprit("--packages", self.home / "old", "--packages", self.home / "new", *JOB)
        self.assert_step(culprit, ("alpha", "1.0 (h0_0)", "1.0 (slow_0)"))

    def test_a_channel_that_is_down(self):
        ends = self.ends("alpha-1.0-h0_0 beta-1.0-h0_0", "alpha-1.4-h0_0 beta-1.4-h0_0")
        self.regress("compare", *ends, *JOB)
        self.pages.clear()
        self.assertIn("nothing is blamed", self.regress("bisect", *ends, *JOB, status=3))


if not shutil.which("micromamba"):
    skip_all()
unittest.main(verbosity=2)
