"""Presses Tab in each real shell."""
import os
import pty
import select
import shutil
import subprocess
import unittest

from tests.support.sandbox import REGRESS, SandboxTest

# What is typed before Tab, and the last word after it.
CASES = {"regress bis": "bisect", "regress compare --thr": "--threshold", "regress ci --format ju": "junit",
         "regress bisect --good rele": "release-1", "regress run --variant cat/by-v": "cat/by-value",
         "regress report resu": "result.json", "regress baseline de": "delete", "regress ci -c resu": "result.json",
         "regress ci --format=ju": "--format=junit", "git-regress cache cl": "clear"}
ECHO = 'regress() { printf "<%s>\\n" "${@: -1}"; }; git-regress() { regress "$@"; }'


class Completions(SandboxTest):
    def setUp(self):
        super().setUp()
        self.variables |= {"TERM": "dumb", "SHARE": str(REGRESS.parent / "share")}
        subprocess.run("git init -q; git commit -qm a --allow-empty; git tag release-1; git tag '$(>planted)'; "
                       "touch result.json", shell=True, cwd=self.home, env=self.variables, check=True)

    def tearDown(self):
        self.assertFalse((self.home / "planted").exists())

    def type_into(self, words, set_up):
        ours, theirs = pty.openpty()
        shell = subprocess.Popen(["setsid", "--ctty", *words], stdin=theirs, stdout=theirs, stderr=theirs,
                                 cwd=self.home, env=self.variables)
        self.addCleanup(lambda: (shell.kill(), shell.wait(), os.close(ours), os.close(theirs)))

        def answer_to(line):
            os.write(ours, line.encode() + b"\n")
            seen = b""
            while b">\r\n" not in seen or not seen.rstrip(b" \x1b[?2004h").endswith(b"ready"):
                self.assertTrue(select.select([ours], [], [], 60)[0], seen)
                seen += os.read(ours, 4096)
            return seen.decode()

        answer_to(f"{ECHO}; {set_up}; PS1='rea''dy '; regress x")
        for typed, word in CASES.items():
            self.assertRegex(answer_to(typed + "\t"), f"<{word}=?>")

    def test_bash(self):
        self.type_into(["bash", "--norc"], 'source "$SHARE/bash-completion/completions/regress"')

    @unittest.skipUnless(shutil.which("zsh"), "zsh is not installed")
    def test_zsh(self):
        self.type_into(["zsh", "-f"], 'fpath+=("$SHARE/zsh/site-functions"); autoload compinit; compinit -u')

    @unittest.skipUnless(shutil.which("fish"), "fish is not installed")
    def test_fish(self):
        for typed, word in CASES.items():
            script = 'source "$SHARE/fish/vendor_completions.d/regress.fish"; complete -C $argv[1]'
            offered = subprocess.check_output(["fish", "--no-config", "-c", script, typed], cwd=self.home,
                                              env=self.variables, text=True)
            self.assertEqual(offered.split()[0], word, typed)


unittest.main(verbosity=2)
