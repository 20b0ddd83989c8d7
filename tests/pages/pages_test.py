#!/usr/bin/python3
"""Each command's page, from a real run, in headless Chromium: pages_test.py BACKLASH [TEST...]."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service

BACKLASH = os.path.abspath(sys.argv.pop(1))
NAME = "<img src=x onerror=alert(1)>|=1+1"
WORKER = """#!/usr/bin/python3 -S
import json, os
channel = int(os.environ["BACKLASH_FD"])
say = lambda reply: os.write(channel, json.dumps(reply).encode() + b"\\n")
times = %r
say({"protocol": 1})
for request in map(json.loads, open(channel)):
    case = request.get("id") or globals().get("case")
    say({"cases": {name: ["fwd"] for name in times}, "passes": {"fwd": {}}, "first_ms": {"fwd": 1000},
         "outputs": {}, "probe": {}, "ms": [times.get(case)] * request.get("repeats", 1)})
"""


def backlash(*arguments, statuses=(0, 1)):
    done = subprocess.run([BACKLASH, *arguments], capture_output=True, text=True)
    assert done.returncode in statuses, done.stderr


def git(*arguments):
    subprocess.run(["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments],
                   check=True, capture_output=True)


def write_worker(file, ms):
    Path(file).write_text(WORKER % {NAME: ms, "alpha": 100, "beta": 100 * 100 / ms, "gamma": 100})
    os.chmod(file, 0o755)


def rename_in_record(old):
    """A suite cannot hold a name with spaces."""
    record = Path("record.jsonl")
    record.write_text(record.read_text().replace(f'"{old}"', json.dumps(NAME)))


class Pages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                     "disable-background-networking", "disable-component-update", "disable-dev-shm-usage"):
            options.add_argument("--" + flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        os.chdir(self.enterContext(tempfile.TemporaryDirectory()))
        os.environ["BACKLASH_CACHE"] = os.path.abspath("cache")

    def find(self, selector, within=None):
        return (within or self.browser).find_elements("css selector", selector)

    def script(self, code, *arguments):
        return self.browser.execute_script(code, *arguments)

    def resize(self, width):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                     {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})

    def check_page(self, *texts, statuses=(0, 1)):
        """What holds for every page. It stays open."""
        backlash("report", "record.jsonl", "--output", "page.html", statuses=statuses)
        address = Path("page.html").absolute().as_uri()
        self.browser.get("about:blank")
        self.browser.get_log("performance")
        self.resize(360)
        self.browser.get(address)
        self.assertLessEqual(self.script("return document.documentElement.scrollWidth"), 360)
        self.assertEqual([frame.text for frame in self.find(".table")
                          if frame.get_property("scrollWidth") > frame.get_property("clientWidth")], [])
        self.resize(1100)

        shown = self.find("body")[0].text
        for text in texts:
            self.assertIn(text, shown)
        self.assertEqual(self.find("img"), [])
        self.assertTrue(self.find("figure svg text"))
        for table in self.find("table:has(thead button)"):
            self.check_sorting(table)
        for box in self.find(":not(.flames) > input"):
            self.check_filter(box)

        events = [json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")]
        requests = {event["params"]["request"]["url"] for event in events
                    if event["method"] == "Network.requestWillBeSent"}
        self.assertEqual(requests - {"data:,"}, {address})
        self.assertEqual(self.browser.get_log("browser"), [])

    def titles_in(self, table):
        return self.script("return [...arguments[0].tBodies].filter(body => !body.hidden)"
                           ".map(body => body.rows[0].cells[0].textContent)", table)

    def check_sorting(self, table):
        before = self.titles_in(table)
        button = self.find("thead button", table)[0]
        button.send_keys(Keys.ENTER)
        descending = self.titles_in(table)
        button.send_keys(Keys.ENTER)
        self.assertCountEqual(descending, before)
        self.assertEqual(self.titles_in(table), descending[::-1])

    def check_filter(self, box):
        table = self.script("return arguments[0].nextElementSibling.firstChild", box)
        titles = self.titles_in(table)
        box.send_keys(titles[-1])
        self.assertIn(titles[-1], self.titles_in(table))
        box.send_keys("?!")
        self.assertEqual(self.titles_in(table), [])
        box.send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE)
        self.assertEqual(self.titles_in(table), titles)

    def test_run(self):
        Path("cases").write_text("eltwise:8x8 name=placeholder ip:mb4ic8oc8")
        backlash("run", "--suite", "cases", "--no-remedies", "--sweep", "mb", "--budget", "100ms",
                 "--record", "record.jsonl")
        rename_in_record("placeholder")
        self.check_page(NAME, "The roofline", "GFLOP/s", "2: ", "batch size")

    def test_compare(self):
        write_worker("old", 100)
        write_worker("new", 250)
        backlash("compare", "old", "new", "--record", "record.jsonl")
        self.check_page(NAME, "2.5x slower", "the band is the threshold")
        # Sorted by its one column, a factor comes above any percentage.
        table = self.find("table")[0]
        self.find("thead button", table)[-1].click()
        self.assertEqual(self.titles_in(table)[0], NAME)
        self.find("summary")[0].send_keys(Keys.ENTER)
        self.assertIn("pair of processes", table.text)

    def test_bisect(self):
        git("init")
        for ms in (100, 100, 120, 120):
            write_worker("source", ms)
            git("add", "source")
            git("commit", "--allow-empty", "-m", "</script>" + NAME)
        backlash("bisect", "HEAD~3", "HEAD", NAME, "--build", "cp source worker", "--artifact", "worker",
                 "--record", "record.jsonl")
        self.check_page("</script>" + NAME, "confirmed")

    def test_history(self):
        for commit in range(12):
            rows = [{"name": name, "real_time": 1e6 * (2 if commit >= 6 and name == NAME else 1)}
                    for name in (NAME, "alpha", "beta", "gamma")]
            Path("result.json").write_text(json.dumps({"benchmarks": rows}))
            backlash("history", "add", "result.json", "--commit", f"</li>{commit}")
        backlash("history", "show", "--record", "record.jsonl")
        self.check_page(NAME, "</li>6")
        self.assertEqual(len(self.find(".spark")), 4)
        self.assertIn("at </li>6, open", self.find("tr.bad")[0].text)
        self.find("input")[0].send_keys("onerror")
        ActionChains(self.browser).click(self.find("tbody:not([hidden]) .spark")[0]).perform()
        self.assertIn("</li>6", self.find("details[open] .marker")[0].text)
        for commit in range(6, 12):
            self.find("details[open] .drawing")[0].send_keys(Keys.RIGHT)
            self.assertEqual(self.find("details[open] output")[0].text, f"commit: </li>{commit}\nvalue: 2")

    def open_table(self, header, rows):
        Path("times.csv").write_text("\n".join([header, *rows]))
        backlash("explain", "times.csv", "--record", "record.jsonl")
        self.check_page()
        drawings = self.find(".zooms .drawing")
        self.script("arguments[0].scrollIntoView()", drawings[0])
        return drawings

    def test_a_drag_zooms_past_the_edge_and_in_any_panel(self):
        first, second = self.open_table("step,load_ms,step_ms", [f"{step},5,10" for step in range(1000)])[:2]
        ActionChains(self.browser).drag_and_drop_by_offset(first, first.size["width"] // 2 + 25, 0).perform()
        self.assertGreaterEqual(float(self.find(".notches text")[0].text), 490)
        ActionChains(self.browser).drag_and_drop_by_offset(second, 200, 0).perform()
        self.assertGreaterEqual(float(self.find(".notches text")[0].text), 740)

    def test_a_tap_shows_a_small_value_with_its_digits(self):
        rows = [f"{step},{900 if step == 9 else 0.0123}" for step in range(99)]
        [drawing] = self.open_table("step,step_ms", rows)
        box = self.script("return arguments[0].getBoundingClientRect()", drawing)
        finger = {"x": box["x"] + box["width"] / 2, "y": box["y"] + 30}
        for event, fingers in (("touchStart", [finger]), ("touchEnd", [])):
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": event, "touchPoints": fingers})
        self.assertEqual(self.find("output")[0].text, "step: 49\nmeasured: 0.0123")

    def test_a_falling_rate_is_drawn_falling(self):
        [drawing] = self.open_table("step,samples_per_second", [f"{step},{800 if step < 40 else 400}"
                                                                for step in range(100)])
        drawing.send_keys(Keys.RIGHT)
        self.assertIn("samples_per_second, % of the start", self.find("figure .title")[0].text)
        self.assertIn("measured: 50", self.find("output")[0].text)

    def test_colour_belongs_to_a_cell_and_a_cut_interval_has_an_arrow(self):
        for file, forward, backward in (("old", (1, 1, 1), (1, 1, 1)), ("new", (1, 1.5, 2), (3, 3, 3))):
            rows = [{"name": f"layer/{name}", "real_time": 1e6 * ms + 100 * turn}
                    for name, times in (("fwd", forward), ("bwd", backward)) for turn, ms in enumerate(times)]
            Path(file).write_text(json.dumps({"benchmarks": rows}))
        backlash("compare", "old", "new", "--record", "record.jsonl")
        self.check_page()
        self.assertEqual([cell.text.split()[-1] for cell in self.find("td.bad")], ["slower"])
        self.assertEqual(len({cell.value_of_css_property("color") for cell in self.find("tr.bad td")}), 2)
        self.assertTrue(self.find(".arrow"))

    def test_explain(self):
        rows = [f"{step},{90 if step == 7001 else 10 if step < 5000 else 20}" for step in range(20000)]
        Path("times.csv").write_text("\n".join([f'step,"{NAME} ms"', *rows]))
        backlash("explain", "times.csv", "--record", "record.jsonl")
        self.check_page(NAME, "fitted: step")
        drawing = self.find(".zooms .drawing")[0]
        self.script("arguments[0].scrollIntoView()", drawing)
        ActionChains(self.browser).move_to_element(drawing).perform()
        self.assertIn("measured: 20", self.find("output")[0].text)
        ActionChains(self.browser).drag_and_drop_by_offset(drawing, 100, 0).perform()
        notches = [float(notch.text) for notch in self.find(".notches text")]
        self.assertTrue(notches and all(9900 <= notch <= 12500 for notch in notches), notches)

    def test_soak(self):
        Path("cases").write_text("ip:mb4ic64oc64 name=placeholder")
        # It is timed for real, so a busy machine may leave it unjudged.
        backlash("soak", "--suite", "cases", "--duration", "6s", "--no-experiments",
                 "--record", "record.jsonl", statuses=(0, 1, 3))
        rename_in_record("placeholder")
        self.check_page(NAME, "throughput", "control kernels", "memory, MiB", "that each thread is on",
                        statuses=(0, 1, 3))

    def test_watch(self):
        job = "for i in $(seq 20)\ndo echo step $i took 5 ms; sleep 0.1\ndone"
        backlash("watch", "--record", "record.jsonl", "--", "sh", "-c", job, NAME)
        self.check_page(NAME, "took", "memory, MiB")
        copied = self.find(".command")[0].get_attribute("textContent")
        words = subprocess.check_output(["bash", "-c", "printf '%s\\0' " + copied], text=True)
        self.assertEqual(words.split("\0"), ["sh", "-c", job, NAME, ""])
        self.find(".zooms .drawing")[0].send_keys(Keys.RIGHT)
        self.assertRegex(self.find("output")[0].text, r"seconds: [\d.]+\nstep: \d+\n")

    def test_profile(self):
        Path("job.py").write_text(f"""
def dear(): return sum(range(300000))
def cheap(): return sum(range(100000))
cheap.__code__ = cheap.__code__.replace(co_name={NAME!r}, co_qualname={NAME!r})
while True: dear() + cheap()
""")
        backlash("profile", "--duration=2s", "--record=record.jsonl", "--", "/usr/bin/python3", "job.py")
        self.check_page(NAME, "dear (job.py:2)")
        frames = {self.find("text", one)[0].get_attribute("textContent"): one for one in self.find(".flame")}
        dear, cheap = frames["dear (job.py:2)"], frames[NAME + " (job.py:3)"]
        self.find(".flames input")[0].send_keys("DEAR")
        self.assertEqual(self.find(".flame.found"), [dear])
        self.assertRegex(self.find(".flames [role=status]")[0].text, r"[1-9][0-9.]*% match")
        ActionChains(self.browser).click(self.find("rect", cheap)[0]).perform()
        self.assertEqual((cheap.get_dom_attribute("width"), dear.is_displayed()), ("100%", False))
        self.find(".flames button")[0].click()
        self.assertTrue(dear.is_displayed())

    def test_doctor(self):
        backlash("doctor", "--record", "record.jsonl")
        self.check_page("NUMA node")
        self.assertTrue(self.find(".tile.marked"))


if __name__ == "__main__":
    unittest.main()
