"""Uses the HTML reports in headless Chromium."""
import json
import os
import random
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.support.sandbox import REGRESS, skip_all

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
except ImportError:
    webdriver = None
if not (webdriver and shutil.which("chromium") and shutil.which("chromedriver")):
    skip_all()

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!--"


def result(name, ratio, verdict, **params):
    def side(median):
        return {"median": median, "n": 20, "samples": [median * random.gauss(1, 0.01) for _ in range(20)]}
    return {"name": name, "params": params, "metric": "wall", "unit": "s", "a": side(0.01), "b": side(0.01 * ratio),
            "ratio": ratio, "interval": [ratio - 0.01, ratio + 0.01], "verdict": verdict, "threshold": 0.02}


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        random.seed(1)
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                     "disable-component-update", "disable-sync", "disable-dev-shm-usage", "window-size=1200,900",
                     *(["no-sandbox"] if os.geteuid() == 0 else [])):
            options.add_argument("--" + flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])
        self.assertEqual(self.browser.execute_script("return performance.getEntriesByType('resource')"), [])
        self.assertEqual(self.all("img"), [])

    def show(self, *arguments, text=""):
        page = self.folder / f"{self.id()}.html"
        subprocess.run([REGRESS, *arguments, "--format", "html", "--output", page], input=text, text=True,
                       cwd=self.folder, env={"HOME": str(self.folder), "PATH": os.environ["PATH"]}, capture_output=True)
        self.browser.get(page.as_uri())

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def button(self, text):
        return self.browser.find_element("xpath", f"//button[starts-with(., '{text}')]")

    def first_name(self):
        return self.all("tr.item .name")[0].text

    def test_two_thousand_rows_sort_filter_and_open(self):
        rows = [result(f"plain{i}", 1.001, "unchanged") for i in range(1995)]
        rows += [result("scale", 0.8, "improved", gpus=str(count)) for count in (1, 2, 4)]
        rows += [result(MARKUP, 1.1, "regressed"), result("worst", 1.5, "regressed")]
        self.show("report", "-", text=json.dumps({"schema": 1, "results": rows}))
        self.assertEqual(self.browser.title, "B makes worst 50.0% slower (and 1 more)")
        self.assertEqual([name.text for name in self.all("tr.item .name")[:2]], ["worst", MARKUP])
        self.assertEqual(len(self.all("tr.detail svg")), 2)
        self.assertIn("throughput against gpus", self.all("#sweeps figcaption")[0].text)

        band, reach = (self.all(f".interval .{part}")[0].rect for part in ("band", "range"))
        self.assertGreater(reach["x"], band["x"] + band["width"])

        self.button("Show all").click()
        self.assertEqual(self.browser.execute_script("return document.querySelectorAll('tr.item').length"), 2000)
        self.button("change").click()
        self.assertEqual(self.first_name(), "scale [gpus=1]")
        self.button("change").click()
        self.assertEqual(self.first_name(), "worst")
        self.button("1995 unchanged").click()
        self.assertEqual(len(self.all("tr.item")), 5)
        self.all("input")[0].send_keys("gpus=2")
        self.assertEqual(len(self.all("tr.item")), 1)
        self.all("tr.item")[0].click()
        self.assertIn("improved by 20.0%", self.all("tr.detail")[0].text)

    def test_light_and_dark(self):
        def background():
            return self.all("body")[0].value_of_css_property("background-color")
        self.show("run", "--run", "true", "--runs", "3")
        light = background()
        self.button("Dark").click()
        dark = background()
        self.assertNotEqual(light, dark)
        scheme = {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", scheme)
        self.browser.refresh()
        self.assertEqual(background(), dark)
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})

    def test_a_bisect_shows_its_points_and_culprit(self):
        values = [word for value in ("10 a", "10 b", "13 " + MARKUP, "13 d") for word in ("--over", value)]
        self.show("bisect", *values, "--run", "echo {value}", "--extract", "^([0-9]+)")
        self.assertEqual(self.all(".card h3")[0].text, "The culprit is 13 " + MARKUP)
        self.assertEqual(len(self.all("#findings > figure circle.regressed")), 1)

    def test_a_flame_graph_colours_only_what_changed_and_zooms(self):
        name = MARKUP.replace(";", "")
        for side, cost in (("a", 200), ("b", 400)):
            (self.folder / side).mkdir()
            for run in range(8):
                (self.folder / side / str(run)).write_text(f"main;other {100 + run}\nmain;{name} {cost + run}\n")
        self.show("explain", "a", "b")
        self.assertEqual([frame.text for frame in self.all(".flame .regressed, .flame .improved")], [name])
        self.assertEqual(len(self.all(".flame button")), 4)
        self.all(".flame .regressed")[0].click()
        self.assertEqual([frame.text for frame in self.all(".flame button")], ["all", "main", name])
        self.assertEqual(len({frame.size["width"] for frame in self.all(".flame button")}), 1)

    def test_a_trend_shows_its_change(self):
        rows = [f"c{i},{(100 if i < 30 else 120) + random.random()}\n" for i in range(60)]
        self.show("history", "-", text="".join(rows))
        self.assertEqual(len(self.all("tr.detail circle")), 60)
        self.assertEqual(len(self.all("tr.detail polyline.regressed")), 1)
        self.assertEqual(self.all("tr.detail pre")[0].text, "regress bisect --good c29 --bad c30")

    def test_a_shared_jump_is_said_once_and_follows_a_creep(self):
        rows = [f"c{i},{name},{100 * 1.01 ** i * (3 if i == 59 else 1) + random.random()}\n"
                for i in range(60) for name in "xyz"]
        self.show("history", "-", "--fail-within", "5", text="commit,name,value\n" + "".join(rows))
        said = [each.text for each in self.all("#trends > p")]
        self.assertIn("A regression shows", said[0])
        self.assertIn("3 of 3 series moved at c59", said[1])
        self.assertEqual([each.text.split()[:2] for each in self.all("tr.detail p")[:2]],
                         [["regressed", "gradually"], ["jumped", "at"]])

    def test_a_failure_has_no_samples_to_draw(self):
        self.show("compare", "--run", "echo broken; false", "--run", "true")
        self.assertIn("broken", self.all("tr.detail pre")[0].text)


unittest.main()
