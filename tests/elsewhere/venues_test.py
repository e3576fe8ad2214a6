"""Jobs that compare places. An "image" is a home with a variable."""
import os
import signal
import unittest

from tests.elsewhere.project import COST, PAUSE, ProjectTest, medians
from tests.support.sandbox import wait_until


class Venues(ProjectTest):
    def setUp(self):
        super().setUp()
        self.image = self.nearby(before=f"""[ "$1" != gone ] || {{ echo no such image >&2; exit 125; }}
            echo $$ > '{self.home}'/id-$1; speed=${{1%-*}}; shift""", variables="SPEED=$speed")
        self.commit("Bench", bench=PAUSE + 'pause run; echo "took $(cat built)"')
        self.job = ["--build", "echo $SPEED > built", "--run", "sh bench", *COST]
        self.sides = ["--via", f"{self.image} 100", "--via", f"{self.image} 200"]

    def test_each_side_is_built_and_run_in_its_place(self):
        self.assertEqual(medians(self.regress(1, "compare", *self.sides, *self.job)), [100, 200])
        self.assertFalse((self.project / "built").exists())
        wait_until(lambda: not self.far_processes())

    def test_it_gets_the_variables_that_were_given_and_no_others(self):
        self.variables.update(SAME="7", OURS="1000")
        report = self.regress(1, "compare", *self.sides, "--env", "SAME=7", "--read", "go",
                              "--prepare", "echo $SAME > {prefix}/same", "--run",
                              'test -e "$REGRESS_ROOT/bench" && '
                              "echo BenchmarkA 1 $((SPEED + $(cat {prefix}/same) + OURS)) s/op > {output}")
        self.assertEqual(medians(report), [107, 207])

    def test_a_bisect_of_images_passes_over_one_that_is_gone(self):
        values = [word for value in ["100-a", "100-b", "gone", "100-c", "200-d", "200-e"] for word in ("--over", value)]
        report = self.regress(1, "bisect", *values, "--via", self.image + " {value}", *self.job)
        [culprit] = report["culprits"]
        self.assertEqual(culprit["value"], "200-d")
        self.assertIn("regressed", self.shell(culprit["check"] + " 2>&1 || [ $? = 1 ]"))

    def test_a_place_that_cannot_be_reached_fails(self):
        report = self.regress(3, "compare", *self.sides[:2], "--via", f"{self.image} gone", *self.job)
        self.assertIn("no such image", report["results"][0]["error"])

    def start_pausing(self):
        (self.far / "run.wanted").touch()
        job = self.start("compare", *self.sides, *self.job, "--format", "json")
        wait_until((self.far / "run").exists)
        return job

    def test_a_lost_place_is_built_again(self):
        job = self.start_pausing()
        for file in self.home.glob("id-*"):
            os.kill(int(file.read_text()), signal.SIGKILL)
        self.assertEqual(medians(self.finish(job, 1)), [100, 200])
        self.assertIn("Lost the connection", self.said)

    def test_nothing_outlives_a_kill(self):
        self.start_pausing().kill()
        wait_until(lambda: not self.far_processes())

    def test_what_needs_one_place_is_refused(self):
        for other in (["--rev", "HEAD"], ["--explain"], ["--sliced"], ["--metric", "build"]):
            self.regress(2, "compare", *self.sides, *self.job, *other)
            self.assertIn(other[0], self.said)
        self.regress(2, "run", *self.sides, *self.job)
        self.regress(2, "compare", "--via", self.image + " {value}", *self.job)


unittest.main()
