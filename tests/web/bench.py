#!/usr/bin/python3
"""Times the built page in Chromium: its start, a drag, Stop, and its memory after a long run."""

import argparse
import math
import statistics
import time
from pathlib import Path

from browser import Page, program

# Notes when the plots and the slider are drawn, and each task that blocks the page for over 50 ms.
WATCH = """
window.frames_at = [];
window.slider_at = [];
window.long_tasks = [];
new PerformanceObserver((all) => long_tasks.push(...all.getEntries().map((task) => task.duration)))
  .observe({type: "longtask", buffered: true});
new MutationObserver(() => {
  if (document.getElementById("figure").dataset.step !== "0") frames_at.push(performance.now());
}).observe(document, {subtree: true, attributeFilter: ["data-step"]});
new MutationObserver(() => slider_at.push(performance.now()))
  .observe(document, {subtree: true, attributeFilter: ["aria-valuenow"]});
"""

# A driver's own mouse would take half of the machine, so the events are made in the page.
DRAG = """
const [seconds, done] = arguments, slider = document.getElementById("slider");
const box = slider.getBoundingClientRect(), began = performance.now();
slider.setPointerCapture = () => {};
const send = (type, time) => slider.dispatchEvent(new PointerEvent(type, {
  clientX: box.left + box.width * (0.6 + 0.09 * Math.sin(time / 500)), clientY: box.bottom - 25}));
send("pointerdown", 0);
const moves = setInterval(() => send("pointermove", performance.now() - began), 8);
setTimeout(() => {
  clearInterval(moves);
  send("pointerup", 0);
  done([slider_at, frames_at].map((all) => all.filter((at) => at > began).length / seconds));
}, 1000 * seconds);
"""

STOP = """
const done = arguments[0], began = performance.now();
document.getElementById("stop").click();
const poll = setInterval(() => {
  if (document.getElementById("waiting-text").textContent.includes("…")) return;
  clearInterval(poll);
  done(performance.now() - began);
}, 5);
"""


def tab_megabytes(page):
    """The proportional memory of the browser's largest renderer, which holds the worker too."""
    sizes = [0]
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            command = (folder / "cmdline").read_text()
            if "--type=renderer" in command and page.driver.capabilities["chrome"]["userDataDir"] in command:
                sizes.append(int((folder / "smaps_rollup").read_text().split("Pss:")[1].split()[0]))
        except OSError:
            continue
    return max(sizes) / 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="of the long run")
    minutes = parser.parse_args().minutes
    page = Page()
    try:
        began = time.monotonic()
        program("pinnscope", "poisson-1d", "--export", page.folder / "page.html")
        size = (page.folder / "page.html").stat().st_size / 1e6
        print(f"export: {size:.2f} MB in {time.monotonic() - began:.2f} s")

        page.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": WATCH})
        starts = []
        for _ in range(5):
            page.open()
            starts.append(page.until(lambda: page.script("return frames_at[0]")))
        print(f"first plot moves: {starts[0]:.0f} ms, then a median of {statistics.median(starts[1:]):.0f}")
        print(f"tasks over 50 ms while opening: {page.script('return long_tasks.splice(0)')}")
        # The plots are drawn only when they change, and the run takes 30 steps a second.
        slider, plots = page.driver.execute_async_script(DRAG, 10)
        print(f"dragged: {slider:.1f} frames a second, {plots:.1f} of them with new plots")
        print(f"tasks over 50 ms in the drag: {page.script('return long_tasks')}")

        page.open("#training.steps=1000000")
        for _ in range(math.ceil(2 * minutes)):
            page.driver.execute_async_script(DRAG, 5)
            time.sleep(25)
        heap = int(page.script("return document.body.dataset.memory")) / 1e6
        print(f"after {minutes:g} minutes: {tab_megabytes(page):.0f} MB, of which the engine {heap:.0f}")
        print(f"tasks over 50 ms in them: {page.script('return long_tasks')}")

        page.script("location.hash = 'problem=heat&network.hidden=[300,300,300]&points.grid=[900,900]&training.step_ratio=0.5'")
        page.shows("#waiting", "Setting up")
        print(f"Stop, in the middle of a long calculation: {page.driver.execute_async_script(STOP):.0f} ms")
    finally:
        page.close()


if __name__ == "__main__":
    main()
