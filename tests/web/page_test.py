"""The built page in a browser: lessons to their marks, links, files, bad input and Stop."""

import csv
import json
import re
import shutil
import unittest
from urllib.parse import quote

from browser import BROWSER, DESKTOP, PHONE, ROOT, SITE, Keys, Page, program, serve
from selenium.webdriver.common.action_chains import ActionChains

HOMEWORK = ROOT / "tests/samples/lesson-2.toml"
only_chromium = unittest.skipUnless(BROWSER == "chromium", "it needs Chromium's own commands")

# The least contrast of any badge's or button's text with what is behind it, as WCAG defines it.
LEAST_CONTRAST = """
const pen = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
const light = (colours) => {
  for (pen.fillStyle of colours) pen.fillRect(0, 0, 1, 1);
  const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(
    (c) => (c /= 255) <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
};
const grounds = (at) => at ? [...grounds(at.parentElement), getComputedStyle(at).backgroundColor] : [];
return Math.min(...[...document.querySelectorAll(".label, .note")].map((text) => {
  const [one, other] = [light([getComputedStyle(text).color]), light(grounds(text))];
  return Math.max(one / other, other / one);
}));
"""


class PageTest(unittest.TestCase):
    size = DESKTOP

    def setUp(self):
        self.page = Page(self.size)
        self.addCleanup(self.page.close)

    def exported(self, *arguments):
        path = self.page.folder / "page.html"
        program("pinnscope", *arguments, "--export", path)
        self.assertLess(path.stat().st_size, 5e6)
        return path

    def marks(self, answers, *lesson):
        handed_in = self.page.folder / "handed-in"
        handed_in.mkdir()
        shutil.copy(answers, handed_in)
        program("pinnscope", *lesson, "--grade", handed_in, "--export", self.page.folder / "marks.csv")
        with open(self.page.folder / "marks.csv", encoding="utf-8-sig") as table:
            (row,) = csv.DictReader(table)
        return [row[column] for column in ("student", "solved", "predicted", "right")]

    def do_homework(self, after_run=lambda: None):
        page = self.page
        page.open(page=self.exported(HOMEWORK))
        self.assertGreater(page.script("return document.querySelector('#lesson img').naturalWidth"), 0)
        page.click("choice 1")
        page.click("run")
        page.shows("review", "You predicted it.")
        after_run()
        page.click("next")
        page.shows("statement", "Find a step size")
        page.click("run")
        page.shows("review", "Not yet.")
        page.type("step-size", "0,2", end="")
        page.click("run")
        page.shows("review", "Solved.")
        page.type("student", "Zoë O'Test", end="")
        answers = page.saved_by(lambda: page.click("save-answers"))
        self.assertEqual(answers.name, "answers-Zoë-O-Test-Homework-1.json")
        self.assertEqual(self.marks(answers, HOMEWORK), ["Zoë O'Test", "1", "1", "1"])


class Desktop(PageTest):
    def test_an_exported_lesson_is_played_solved_and_marked(self):
        self.do_homework()

    def test_a_lesson_needs_only_the_keyboard(self):
        page = self.page

        def press(name):
            page.find(name)
            page.settle()  # or a control may change under the keys
            page.tab_to(name)
            page.keys(Keys.SPACE)

        page.open()
        press("tab lessons")
        press("lesson 1-parabola")
        for step in range(1, 4):
            page.shows("lesson-heading", f"step {step} of 4")
            press("choice 1")
            press("run")
            page.shows("review", "It ")
            press("next")
        page.shows("statement", "Exercise")
        page.tab_to("#slider")
        before = page.value("step-size")
        page.keys(Keys.ARROW_RIGHT)
        page.until(lambda: page.value("step-size") != before)
        page.tab_to("step-size")
        page.keys("0.1", Keys.ENTER)
        press("run")
        page.shows("review", "Solved.")
        page.tab_to("student")
        page.keys("Student 1")
        answers = page.saved_by(lambda: press("save-answers"))
        self.assertEqual(self.marks(answers), ["Student 1", "1", "3", "1"])

    def test_tabs_share_answers_and_reloading_and_back_keep_the_place(self):
        page = self.page
        server = serve(SITE.parent)
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        site = f"http://127.0.0.1:{server.server_port}/"
        page.open("#lesson=1-parabola", site)
        first = page.driver.current_window_handle
        page.driver.switch_to.new_window("window")
        page.open("#lesson=1-parabola&step=3", site)
        page.click("choice 3")
        page.type("student", "Student 2")
        page.settle()
        page.driver.switch_to.window(first)
        page.click("choice 1")
        page.click("next")
        page.until(lambda: "step=2" in page.address())
        page.driver.refresh()
        page.shows("lesson-heading", "step 2 of 4")
        self.assertEqual(page.value("student"), "Student 2")
        page.driver.back()
        page.shows("lesson-heading", "step 1 of 4")
        answers = page.saved_by(lambda: page.click("save-answers"))
        self.assertEqual(self.marks(answers), ["Student 2", "0", "2", "2"])

    def test_a_drag_across_the_limit_changes_the_verdict_and_the_link_keeps_it(self):
        page = self.page
        page.open("#problem=poisson-1d&speed=300&training.nudge=0.01&training.steps=900")
        page.shows("badge gd", "converged")
        width = page.box("#slider")["width"]
        drag = ActionChains(page.driver).move_to_element(page.find("#slider")).click_and_hold()
        drag.move_by_offset(int(0.19 * width), 0).release().perform()
        page.until(lambda: float(page.value("ratio")) > 1)
        page.settle()
        self.assertNotIn("converged", page.text("badge gd"))
        ended = page.step(), page.text("#badges"), page.value("step-size")
        page.open(page.address().replace("speed=300", "speed=0"))
        page.settle()
        self.assertEqual((page.step(), page.text("#badges"), page.value("step-size")), ended)

    def test_saved_pictures_open_in_the_window(self):
        page = self.page
        page.open("#speed=0", self.exported("helmholtz-2d", "--set", "training.steps=40"))
        page.settle()
        for kind in ("png", "svg"):
            picture = page.saved_by(lambda: page.click("#" + kind))
            program("pinnscope", picture, "--panel", "loss", "--export", page.folder / "again.csv")
            with open(page.folder / "again.csv", encoding="utf-8") as table:
                self.assertEqual(max(float(row["x"]) for row in csv.DictReader(table)), 40)
        self.assertIn("Helmholtz in 2D", picture.read_text())

    def test_markup_in_a_link_or_a_lesson_stays_text(self):
        page = self.page
        markup = "</script><img src=x onerror=alert(1)>"
        lesson = page.folder / "lesson.toml"
        choices = ", ".join(
            f"{{ text = '{markup} {at}', when = 'ratio > 0', expected = {str(at == 0).lower()} }}" for at in (0, 1)
        )
        lesson.write_text(
            f"[lesson]\ntitle = '{markup}'\nexperiment = 'parabola'\n[[step]]\ntitle = '{markup}'\n"
            f"text = '{markup}'\nquestion = '{markup}'\nchoice = [{choices}]\n"
        )
        page.open(page=self.exported(lesson))
        page.shows("choice 1", markup)
        page.click("tab lessons")
        page.shows("lesson own", markup)
        self.assertEqual(page.script("return document.querySelectorAll('main img').length"), 0)
        for link in ("#title=", "#problem="):
            page.open(link + quote(markup))
            page.until(lambda: "onerror" in page.text("problem") + page.text("notice"))
            self.assertEqual(page.script("return document.querySelectorAll('body img').length"), 1)

    def test_a_problem_that_is_too_large_or_too_slow_leaves_the_run(self):
        page = self.page
        page.open("#problem=poisson-1d&speed=0&training.steps=80")
        page.settle()
        page.script("location.hash = 'problem=heat&network.hidden=[4000,4000]'")
        page.shows("notice", "GB of memory")
        self.assertEqual((page.step(), page.value("problem")), (80, "poisson-1d"))

        slow = "network.hidden=[300,300,300]&points.grid=[900,900]&training.step_ratio=0.5"
        page.script(f"location.hash = 'problem=heat&{slow}'")
        page.shows("#waiting", "Setting up")
        page.click("#stop")
        page.shows("notice", "Stopped.")
        page.settle()
        self.assertEqual((page.step(), page.value("problem")), (80, "poisson-1d"))

    def test_every_text_has_enough_contrast_in_both_themes(self):
        page = self.page
        page.open("#problem=poisson-1d&speed=0&training.steps=400&training.nudge=0.2&training.step_ratio=0.97")
        page.click("settings")
        for _ in range(2):
            page.settle()
            for tone in ("neutral", "good", "caution", "bad"):
                page.script("document.querySelector('.badge').className = 'badge ' + arguments[0]", tone)
                self.assertGreaterEqual(page.script(LEAST_CONTRAST), 4.5)
            page.click("#theme")


class Numbers(PageTest):
    def numbers(self, link):
        page = self.page
        page.open(link + "&speed=0&plots=loss")
        page.click("settings")
        page.settle()
        return json.loads(page.saved_by(lambda: page.click("numbers")).read_text())

    def assertClose(self, got, wanted, what, share=1e-9):
        if wanted is None:
            return self.assertIsNone(got, what)
        return self.assertLessEqual(abs(got - wanted), share * abs(wanted) + 1e-25, what)

    @only_chromium
    def test_the_limits_are_those_of_analyze(self):
        experiments = program("pinnscope-cli", "list").split("\n\n")[0]
        for name in re.findall(r"^(?!deep-)[a-z][\w-]+", experiments, re.M):
            with self.subTest(name):
                wanted = json.loads(program("pinnscope-cli", "analyze", name, "--json"))
                got = self.numbers(f"#problem={name}&training.steps=0&training.polish=0")
                # Its data are normal numbers, made in single precision, and a browser has no fused multiply-add.
                share = 1e-7 if name == "diagonal-linear" else 1e-9
                for key in ("loss", "sharpness"):
                    self.assertClose(got[key], wanted[key], key, share)
                for key, limit in got["step_limit"].items():
                    self.assertClose(limit, wanted["step_limit"][key], key, share)

    def test_a_stable_run_is_that_of_the_command_line(self):
        keys = ["training.steps=100", "training.seed=7", "training.step_ratio=0.02", "training.nudge=0.01"]
        got = self.numbers("#problem=poisson-1d&" + "&".join(keys))
        sets = [word for key in keys for word in ("--set", key)]
        wanted = json.loads(program("pinnscope-cli", "run", "poisson-1d", *sets, "--json"))
        self.assertEqual(len(got["runs"]), 3)
        for own, other in zip(got["runs"], wanted["runs"]):
            self.assertClose(own["loss"], other["loss"], own["method"])


class Phone(PageTest):
    size = PHONE

    def assertOnScreen(self, name, height):
        top = self.page.box(name)["top"]
        self.assertTrue(0 <= top <= self.page.script("return innerHeight") - height, f"{name} is at {top}")

    def test_an_exported_lesson_is_played_with_its_plot_and_verdict_in_view(self):
        def both_are_in_view():
            self.assertOnScreen("#figure", 200)
            self.assertOnScreen("review", 90)

        self.do_homework(both_are_in_view)

    def test_the_lab_fits_the_screen(self):
        page = self.page
        page.open()
        self.assertOnScreen("#badges", 30)
        self.assertOnScreen("#figure", 200)
        self.assertLessEqual(page.script("return document.documentElement.scrollWidth - innerWidth"), 0)

    @only_chromium
    def test_a_finger_moves_the_slider_only_sideways(self):
        page = self.page
        page.open("#lesson=1-parabola")

        def swipe(across, down):
            page.script("document.getElementById('stage').scrollIntoView({block: 'center'})")
            box = page.box("#slider")
            for move in range(9):
                place = {"x": 200 + across * move / 8, "y": box["bottom"] - 30 + down * move / 8}
                touch = {"type": "touchMove" if move else "touchStart", "touchPoints": [place]}
                page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", touch)
            page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
            page.settle()
            return page.value("step-size")

        self.assertEqual(swipe(4, 90), "0.1")
        self.assertGreater(float(swipe(80, 4)), 0.5)


if __name__ == "__main__":
    unittest.main()
