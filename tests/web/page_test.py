"""Works the exported web pages in Chromium, from local files. scripts/test-web runs it.

Set PINNSCOPE_SCREENSHOTS to a folder to keep a picture of each page.
"""

import csv
import os
import shutil
import subprocess
import tempfile
import unittest
from base64 import b64decode
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

# Selenium's own annotations are too sparse for a strict check.
webdriver = import_module("selenium.webdriver")
waiting = import_module("selenium.webdriver.support.wait")

PROGRAM = Path(os.environ["PINNSCOPE_BIN"]) / "pinnscope"
SAMPLES = Path(__file__).parents[1] / "samples"
SCREENS = {"desktop": (1366, 768), "phone": (360, 740)}
MARKUP = "</title></script><img src=x onerror='document.title=1'> {0} & <b>"


def pinnscope(*arguments: str | Path) -> None:
    subprocess.run([PROGRAM, *arguments], check=True, stdout=subprocess.DEVNULL)


class PageTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.downloads = self.folder / "handed-in"
        self.downloads.mkdir()
        options = webdriver.ChromeOptions()
        for flag in ["headless=new", "disable-dev-shm-usage", "host-resolver-rules=MAP * ~NOTFOUND"]:
            options.add_argument("--" + flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # Chromium's cannot run as root
        options.add_experimental_option("prefs", {"download.default_directory": str(self.downloads)})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
        self.browser = webdriver.Chrome(service=service, options=options)
        self.addCleanup(self.browser.quit)

    def export(self, *arguments: str | Path) -> Path:
        page = self.folder / "page.html"
        pinnscope(*arguments, "--export", page)
        self.assertLess(page.stat().st_size, 5_000_000)
        return page

    def visit(self, page: Path, screen: str) -> None:
        width, height = SCREENS[screen]
        phone = screen == "phone"
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1 + phone, "mobile": phone}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if phone else "light"}
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
        self.browser.get(page.as_uri())
        self.wait(lambda: bool(self.text("#caption")))

    def all(self, selector: str) -> Any:
        return self.browser.find_elements("css selector", selector)

    def text(self, selector: str) -> str:
        return " ".join(" ".join(each.text for each in self.all(selector)).split())

    def wait(self, condition: Callable[[], bool]) -> None:
        waiting.WebDriverWait(self.browser, 60, 0.05).until(lambda _: condition())

    def to_the_end(self) -> None:
        self.wait(lambda: bool(self.all("#timeline")[0].is_displayed()))
        self.all("#timeline")[0].send_keys(webdriver.Keys.HOME, webdriver.Keys.END)

    def coloured_pixels(self) -> list[int]:
        """Of each plot. Axes and words are grey, so these are of its data and legend."""
        script = """return [...document.querySelectorAll("#plots canvas")].map((canvas) => {
          const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
          return data.filter((red, at) => at % 4 === 0 && Math.abs(red - data[at + 2]) > 60).length;
        });"""
        return list(self.browser.execute_script(script))

    def look(self, name: str, screen: str) -> None:
        """Nothing sticks out sideways, nothing was fetched, and the script met no error."""
        root = self.all("html")[0]
        self.assertLessEqual(root.get_property("scrollWidth"), SCREENS[screen][0])
        self.assertEqual(self.browser.execute_script("return performance.getEntriesByType('resource')"), [])
        self.assertEqual([line for line in self.browser.get_log("browser") if line["level"] == "SEVERE"], [])
        if folder := os.environ.get("PINNSCOPE_SCREENSHOTS"):
            whole = {"x": 0, "y": 0, "width": SCREENS[screen][0], "height": root.get_property("scrollHeight"), "scale": 1}
            shot = self.browser.execute_cdp_cmd("Page.captureScreenshot", {"clip": whole, "captureBeyondViewport": True})
            Path(folder, f"{name}-{screen}.png").write_bytes(b64decode(shot["data"]))

    def test_the_slider_finds_the_limit_at_both_minimizers(self) -> None:
        settings = ["points.grid=[100]", "points.test=100", "training.steps=150", "training.nudge=1e-4"]
        page = self.export("--set", f'title="{MARKUP}"', *(word for each in settings for word in ("--set", each)))
        for screen in SCREENS:
            self.visit(page, screen)
            self.assertEqual((self.browser.title, self.text("h1")), (MARKUP, MARKUP))
            self.wait(lambda: not self.text("#position").startswith("step 0 "))
            self.to_the_end()
            self.assertEqual(self.text("#position"), "step 150 of 150")
            self.assertIn("1.10 × GD's limit", self.text("#setting"))
            self.assertIn("GDoscillating", self.text("#badges").replace(" ", ""))
            self.assertTrue(all(count > 300 for count in self.coloured_pixels()))
            self.look("experiment", screen)

            slider = self.all("#slider")[0]
            drag = webdriver.ActionChains(self.browser).click_and_hold(slider)
            drag.move_by_offset(-slider.size["width"] // 8, 0).release().perform()
            self.wait(lambda: "(0." in self.text("#setting"))
            self.all("#badges button")[0].click()
            self.assertIn("GD should stay", self.text("#sentence"))

        # GD has to stay below its limit, and to leave above it.
        ratios = []
        for key in [webdriver.Keys.HOME] + 39 * [webdriver.Keys.RIGHT]:
            slider.send_keys(key)
            self.wait(lambda: slider.get_attribute("aria-valuenow") == str(len(ratios)))
            ratios.append(float(self.text("#setting").split("(")[1].split()[0]))
            word = self.text("#badges button:first-child span")
            if 0.5 < ratios[-1] < 0.95 or ratios[-1] > 1.05:
                self.assertEqual(word in ("converged", "descending"), ratios[-1] < 1, (ratios[-1], word))
        self.assertGreaterEqual(sum(0.75 < ratio < 1.35 for ratio in ratios), 12)

        flat = float(self.text("#setting").split()[2])
        self.all("#starts button")[1].click()
        self.wait(lambda: float(self.text("#setting").split()[2]) < flat / 100)

    def test_a_lesson_is_played_through_to_its_marks(self) -> None:
        page = self.export("1-parabola")
        for screen, name, choices in [("desktop", "Student A", [0, 1, 2]), ("phone", "=Student B", [0, 0, 1])]:
            self.visit(page, screen)
            self.browser.execute_script("localStorage.clear()")
            self.visit(page, screen)
            for step, choice in enumerate(choices):
                self.wait(lambda: self.text("#caption").startswith("At step 0"))
                self.assertEqual(self.text("#review") + self.text("#badges"), "")
                before = self.coloured_pixels()
                self.all("#choices label")[choice].click()
                self.look(f"question-{step + 1}", screen)
                self.all("#run")[0].click()
                self.wait(lambda: bool(self.text("#review")))
                self.assertIn("You predicted it." if choice == step else "Not this time.", self.text("#review"))
                self.assertTrue(all(now > then for now, then in zip(self.coloured_pixels(), before)))
                self.look(f"review-{step + 1}", screen)
                self.all("#next")[0].click()
            self.assertIn("Exercises need the pinnscope window", self.text("#exercise"))

            # The answers outlive the page, and knowing better changes nothing.
            self.visit(page, screen)
            self.all("#choices label")[2].click()
            self.all("#student")[0].send_keys(name, webdriver.Keys.ENTER)
            self.wait(lambda: (self.downloads / f"answers-Student-{name[-1]}.json").exists())

        pinnscope("--grade", self.downloads, "--export", self.folder / "marks.csv")
        with open(self.folder / "marks.csv", encoding="utf-8") as file:
            marks = [(row["student"], row["predicted"], row["right"], row["solved"]) for row in csv.DictReader(file)]
        self.assertEqual(marks, [("'=Student B", "3", "1", "0"), ("Student A", "3", "3", "0")])
        with open(self.folder / "marks_predictions.csv", encoding="utf-8") as file:
            shares = [float(row["share"]) for row in csv.DictReader(file)]
        self.assertEqual(shares, [1, 0, 0, 0.5, 0.5, 0, 0, 0.5, 0.5])

    def test_an_authors_picture_shows_and_markup_stays_text(self) -> None:
        shutil.copy(SAMPLES / "lesson-2.svg", self.folder)
        words = MARKUP.replace("{0}", "")
        lesson = (SAMPLES / "lesson-2.toml").read_text(encoding="utf-8")
        for plain in ["Homework 1", "Past the limit", "Two things", "It grows.", "A ball", "Work out"]:
            lesson = lesson.replace(plain, words)
        (self.folder / "lesson.toml").write_text(lesson.replace('"profile"', '"network", "landscape"'), encoding="utf-8")
        page = self.export(self.folder / "lesson.toml")
        self.assertNotIn("gd_loss", page.read_text(encoding="utf-8"))
        self.visit(page, "phone")
        self.all("#choices label")[1].click()
        self.all("#run")[0].click()
        self.to_the_end()
        for place in ["h1", "#heading", "#text", "#choices", "#review"]:
            self.assertIn(" ".join(words.split()), self.text(place))
        self.assertEqual([image.get_property("naturalWidth") for image in self.all("img")], [240])
        self.look("author", "phone")


if __name__ == "__main__":
    unittest.main()
