"""Benchmarks that misbehave, and awkward pipes, locales and names."""
import os
import shlex
import shutil
import signal
import subprocess
import unittest
import xml.etree.ElementTree
from pathlib import Path

from tests.faults.project import ProjectTest
from tests.support.sandbox import wait_until

ALONE = ["run", "--no-config", "--runs", "2"]


class Benchmarks(ProjectTest):
    def test_a_flood_of_output_takes_no_memory(self):
        def peak_after(size):
            command = f"yes | head -c {size}; yes | head -c {size} >&2; grep VmHWM /proc/$PPID/status"
            return self.report(*ALONE, "--run", command, "--extract", r"VmHWM:\s*(\d+)")["results"][0]["a"]["median"]

        self.assertLess(peak_after("100M"), peak_after("1M") + 50_000)
        endless = self.report(*ALONE, "--run", "yes", "--timeout", "200ms", status=3)["results"][0]["error"]
        self.assertIn("time limit", endless)
        self.assertLess(len(endless), 1000)

    def test_binary_output_stays_text_in_every_format(self):
        noise = r"printf '\0\377\033[2J\a</x>\n'"
        found = self.report(*ALONE, "--run", f"{noise}; echo took 5; {noise}", "--extract", r"took (\d+)")
        self.assertEqual(found["results"][0]["a"]["median"], 5)
        reports = [self.home / f"report.{ending}" for ending in ("txt", "json", "md", "xml", "html", "csv")]
        options = [word for report in reports for word in ("--report", report)]
        shown = "".join(self.finish(self.start("regress", *ALONE, "--run", f"{noise}; false", *options), [3]))
        self.assertIn(r"\x1b[2J", shown)
        for text in shown, *(report.read_text() for report in reports):
            self.assertNotRegex(text, "[\0\a\033]")
        xml.etree.ElementTree.parse(reports[3])

    def test_a_benchmark_gets_none_of_our_input(self):
        reader, writer = os.pipe()
        os.write(writer, b"ours")
        found = self.report(*ALONE, "--run", "wc -c", "--extract", r"(\d+)", stdin=reader)
        self.assertEqual(found["results"][0]["a"]["samples"], [0, 0])
        self.assertEqual(os.read(reader, 10), b"ours")
        os.close(reader)
        os.close(writer)

    def test_a_daemon_ends_with_its_run(self):
        # It holds a lock, and our pipes. The next run can take that lock only if it has gone.
        daemon = "exec 9> ~/lock; flock -n 9 && setsid -f sh -c 'trap \"\" TERM HUP; setsid sleep 600 & sleep 600'"
        for options in [], ["--metric", "rss"]:
            self.report(*ALONE, "--run", daemon, *options)
            self.assert_nothing_left()

    def test_a_server_from_prepare_lasts_as_long_as_the_job(self):
        server = "[ -e ~/server ] || { sleep 600 & echo $! > ~/server; }"
        self.report(*ALONE, "--prepare", server, "--run", 'grep -q "State:.[SRD]" "/proc/$(cat ~/server)/status"')
        self.assert_no_process()

    def test_ignoring_sigterm_does_not_help(self):
        stubborn = "trap '' TERM INT; setsid sleep 600 & touch ~/started; sleep 600"
        self.assertIn("time limit", self.complaint(*ALONE, "--run", stubborn, "--timeout", "300ms", status=3))
        self.assert_nothing_left()
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            (self.home / "started").unlink()
            job = self.start("regress", "compare", "--rev", "start", "--run", stubborn)
            wait_until((self.home / "started").exists)
            job.send_signal(number)
            self.assertIn("Interrupted", self.finish(job, [128 + number])[0])
            self.assert_nothing_left()


class Outputs(ProjectTest):
    def test_a_closed_pipe_keeps_the_verdict_and_what_is_stored(self):
        reader, writer = os.pipe()
        os.close(reader)
        for words, status in (["record", "v1"], 0), (["ci"], 1), (["history"], 0), (["--help"], 0), (["wrong"], 2):
            self.finish(self.start("regress", *words, stdout=writer, stderr=writer), [status])
        os.close(writer)
        self.assertEqual(self.stored_points(), 3)
        self.report("baseline", "show", "v1")
        self.assert_nothing_left()

    def test_no_file_takes_the_place_of_a_closed_stream(self):
        self.shell("regress bisect --good start --max-runs 12 <&- >&- 2>&- || [ $? = 4 ]")
        self.assertGreater(self.assert_finds_culprit("bisect", "--good", "start")["resumed_runs"], 0)

    def test_a_full_output_says_so(self):
        with open("/dev/full", "w") as full:
            self.assertIn("try --output", self.finish(self.start("regress", "run", stdout=full), [2])[1])


class Locales(ProjectTest):
    @unittest.skipUnless(shutil.which("localedef") and Path("/usr/share/i18n/locales/de_DE").exists(), "no locales")
    def test_decimal_commas(self):
        self.shell("localedef -i de_DE -f UTF-8 ~/de_DE.UTF-8")
        self.variables |= {"LOCPATH": str(self.home), "LC_ALL": "de_DE.UTF-8"}
        self.assertEqual(self.shell("env printf %.1f 1.5"), "1,5")
        self.report("record", "v1", "--rev", "start")
        row, = self.report("compare", "--baseline", "v1", "--threshold", "2.5%", status=1)["results"]
        self.assertEqual((row["a"]["median"], row["b"]["median"], row["threshold"]), (10.5, 12.5, 0.025))
        self.assertIn(",10.5,", self.shell("regress ci --format csv || true"))
        # Read up to its comma, it would pass for 1.
        complaint = self.complaint(*ALONE, "--run", "env printf %.1f 1.5", "--extract", r"([\d.,]+)", status=3)
        self.assertRegex(complaint, "'1,5'.*LC_ALL=C")
        complaint = self.complaint(*ALONE, "--run", "env printf '%.1f ms' 1.5", "--extract", r"([\d.]+) ms", status=3)
        self.assertRegex(complaint, "'1,5'.*LC_ALL=C")


class Names(ProjectTest):
    AWKWARD = ["two words", "it's", 'say "so"', "-dash", "--help", "$(touch planted)", "`touch planted`", "a\\b;*"]

    def tearDown(self):
        self.assertEqual(list(self.home.glob("**/planted")), [])
        self.assert_nothing_left()

    def test_revisions(self):
        for name in "it's", '"so"', "-dash", "--help", "$(>planted)":
            self.shell(f"git update-ref {shlex.quote('refs/heads/' + name)} start")
            self.assert_finds_culprit("bisect", f"--good={name}")
            self.assert_finds_culprit("ci", f"--against={name}")
        self.assert_finds_culprit("bisect", "--good", "HEAD^{/Step 0}", "--skip", ":/Step 2")
        self.assertIn("unknown revision '--output=planted'", self.complaint("compare", "--rev=--output=planted"))

    def test_parameters(self):
        command = "printf '%s\\n' {word} \"{word}\" '{word}' >> ~/seen"
        self.report("run", "--no-config", "--runs", "1", "--warmup", "0", "--run", command,
                    "--param", "word=" + ",".join(self.AWKWARD))
        self.assertEqual((self.home / "seen").read_text().splitlines(), [w for w in self.AWKWARD for _ in range(3)])

    def test_values_and_the_check_that_repeats_them(self):
        command = "case {value} in two*|it*|say*) echo 10;; *) echo 12;; esac"
        over = [f"--over={value}" for value in self.AWKWARD]
        culprit, = self.report("bisect", "--no-config", *over, "--run", command, "--extract", r"(\d+)",
                               status=1)["culprits"]
        self.assertEqual(culprit["value"], "-dash")
        self.finish(self.start("sh", "-c", culprit["check"]), [1])

    def test_paths(self):
        for name in self.AWKWARD:
            with self.subTest(name):
                self.project = self.project.rename(self.home / name)
                self.variables["XDG_CACHE_HOME"] = str(self.home / "caches" / name)
                (self.project / name).write_text("input")
                culprit, = self.assert_finds_culprit("bisect", "--good", "start", f"--build-input={name}",
                                                     f"--report={name}.json", "--", name)["culprits"]
                self.finish(self.start("sh", "-c", culprit["check"], stdout=subprocess.DEVNULL), [1])
                self.report("report", "--", f"{name}.json")
                self.report("record", f"--history={name}.sqlite", "--", name)
                self.report("compare", f"--baseline={name}")


unittest.main(verbosity=2)
