"""Installs a build in each way, and lets it do its main jobs with the source and the build out of sight."""
import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from tests.support.sandbox import OWN_MOUNTS, REGRESS, SOURCE, SandboxTest, may_mount

BUILD = REGRESS.parent

JOBS = r"""
git init -q project && cd project
for cost in 10 10 12 12; do echo $cost > cost; git add cost; git commit -qm "Cost $cost" --allow-empty; done
git regress bisect --good HEAD~3 --build 'cp cost built' --run 'cat built' --extract '(\d+)' > ../found || [ $? = 1 ]
grep -q "The culprit is $(git rev-parse HEAD~1)" ../found

# The copy that a baseline keeps of regress must run too, which it is asked to once it differs.
regress record v1 --variant capture/two-memcpy --filter rank6 --runs 2 > /dev/null
for kept in .regress/baselines/kept/v1/*/*; do echo >> "$kept"; done
regress compare --baseline v1 --max-runs 8 | grep -q 'run again'
regress list --format json
"""


def output(*words, **options):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


LIBGIT2 = Path(output("ldd", REGRESS).split("libgit2", 1)[1].split()[2]).resolve()


class Install(SandboxTest):
    def package(self, generator, pattern):
        output("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", self.home / "packages")
        return next((self.home / "packages").glob(pattern))

    def check(self, prefix, hidden_libraries=()):
        for file in ["man/man1/regress.1", "man/man1/git-regress.1", "bash-completion/completions/regress",
                     "zsh/site-functions/_regress", "fish/vendor_completions.d/regress.fish",
                     "doc/regress/configs/example.toml", "doc/regress/docs/commands.md"]:
            self.assertGreater((prefix / "share" / file).stat().st_size, 0)
        modules = {module.name for module in BUILD.glob("regress-*.so")}
        self.assertEqual({module.name for module in prefix.glob("lib/regress/regress-*.so")}, modules)

        words = ["bash", "-e", "-c", JOBS]
        if may_mount():
            hide = ('for gone in "${@:2}"; do if [ -d "$gone" ]; then mount -t tmpfs none "$gone"; '
                    'elif [ -e "$gone" ]; then mount --bind /dev/null "$gone"; fi; done; eval "$1"')
            words = [*OWN_MOUNTS, "bash", "-e", "-c", hide, "-", JOBS, BUILD, SOURCE, *hidden_libraries]
        variables = {"HOME": str(self.home), "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
        for device in json.loads(output(*words, cwd=self.home, env=variables))["devices"]:
            if f"regress-{device['name']}.so" in modules:
                self.assertNotIn(".so", device["reason"] or "")

    @unittest.skipIf(LIBGIT2.is_relative_to(SOURCE), "the libraries would be hidden with the source")
    def test_any_prefix(self):
        output("cmake", "--install", BUILD, "--prefix", self.home / "a prefix")
        self.check(self.home / "a prefix")

    def test_the_tarball_runs_anywhere_on_its_own_libraries(self):
        output("tar", "-xf", self.package("TGZ", "*.tar.gz"), cwd=self.home)
        prefix = next(self.home.glob("regress-*")).rename(self.home / "moved")
        self.check(prefix, [LIBGIT2])

    @unittest.skipUnless(LIBGIT2.is_relative_to("/usr/lib"), "libgit2 is not Debian's")
    @unittest.skipUnless("TGZ;DEB" in (BUILD / "CPackConfig.cmake").read_text(), "dpkg-dev is not installed")
    def test_the_deb(self):
        package = self.package("DEB", "*.deb")
        depends = output("dpkg-deb", "--field", package, "Depends")
        self.assertRegex(depends, "^git, .*libgit2")
        self.assertNotRegex(depends, "hip|cuda")
        output("dpkg-deb", "--extract", package, self.home / "root")
        self.assertTrue((self.home / "root/usr/share/zsh/vendor-completions/_regress").exists())
        self.check(self.home / "root/usr")

    @unittest.skipUnless(shutil.which("groff"), "groff is not installed")
    def test_the_man_page_is_sound_and_its_options_can_be_pasted(self):
        page = subprocess.run(["groff", "-man", "-ww", "-Tutf8", "-P-cbou", BUILD / "share/man/man1/regress.1"],
                              capture_output=True, text=True)
        self.assertEqual(page.stderr, "")
        self.assertIn("--run 'env-{value}/bin/python b.py'", page.stdout)


unittest.main(verbosity=2)
