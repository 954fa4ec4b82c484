"""Drives the page in a real browser. BROWSER names it: chromium, firefox or webkit."""

import functools
import http.server
import os
import shutil
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

ROOT = Path(__file__).resolve().parents[2]
SITE = ROOT / "build/web/index.html"
BIN = Path(os.environ.get("PINNSCOPE_BIN", ROOT / "build/release/bin"))
BROWSER = os.environ.get("BROWSER", "chromium")
DESKTOP, PHONE = (1280, 800), (375, 667)

# Not every driver says where a download went, so the page's own link hands its file over.
CATCH_DOWNLOADS = """
window.saved = [];
const blobs = new Map(), address = URL.createObjectURL;
URL.createObjectURL = (blob) => { const url = address(blob); blobs.set(url, blob); return url; };
HTMLAnchorElement.prototype.click = function () {
  const name = this.download;
  blobs.get(this.href).arrayBuffer().then((all) => saved.push([name, [...new Uint8Array(all)]]));
};
"""


def program(name, *arguments):
    command = [BIN / name, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def serve(folder):
    """A plain static host on this machine."""

    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    handler = functools.partial(Quiet, directory=folder)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def start_chromium(size, downloads):
    options = webdriver.ChromeOptions()
    for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "disable-gpu"):
        options.add_argument("--" + flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    driver = webdriver.Chrome(options=options, service=service)
    phone = size == PHONE
    driver.execute_cdp_cmd(
        "Emulation.setDeviceMetricsOverride",
        {"width": size[0], "height": size[1], "deviceScaleFactor": 1 + phone, "mobile": phone},
    )
    driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": phone})
    return driver


def start_driver(size, downloads):
    if BROWSER == "chromium":
        return start_chromium(size, downloads)
    if BROWSER == "firefox":
        options = webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox-esr")
        options.add_argument("-headless")
        service = webdriver.firefox.service.Service(shutil.which("geckodriver"), log_path=os.devnull)
        driver = webdriver.Firefox(options=options, service=service)
    else:
        driver = webdriver.WebKitGTK(shutil.which("WebKitWebDriver"))
    driver.set_window_size(size[0], size[1] + 90)
    return driver


def selector_of(name):
    return name if name.startswith("#") else f'[data-name="{name}"]'


class Page:
    """A part is named by its id, as "#stage", or else by the name of its control."""

    def __init__(self, size=DESKTOP):
        self.folder = Path(tempfile.mkdtemp())
        self.driver = start_driver(size, self.folder / "downloads")

    def close(self):
        self.driver.quit()
        shutil.rmtree(self.folder)

    def script(self, text, *arguments):
        return self.driver.execute_script(text, *arguments)

    def until(self, condition, seconds=60):
        end = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < end, self.script("return document.body.innerText")
            time.sleep(0.03)
        return value

    def open(self, link="", page=SITE):
        self.driver.get("about:blank")
        self.driver.get((page.as_uri() if isinstance(page, Path) else page) + link)
        self.until(lambda: self.step() is not None)

    def find(self, name):
        return self.until(lambda: self.driver.find_elements(By.CSS_SELECTOR, selector_of(name)))[0]

    def field(self, name):
        return self.find(name).find_element(By.CSS_SELECTOR, "input, select, textarea")

    def text(self, name):
        found = "return document.querySelector(arguments[0])?.textContent ?? ''"
        return self.script(found, selector_of(name))

    def value(self, name):
        return self.field(name).get_property("value")

    def shows(self, name, words):
        self.until(lambda: words in self.text(name), 120)

    def address(self):
        return self.script("return location.hash")

    def step(self):
        step = self.script("return document.getElementById('figure')?.dataset.step ?? null")
        return None if step is None else int(step)

    def settle(self):
        """Until the engine has had nothing to do for some frames."""

        def rests():
            time.sleep(0.06)
            return self.script("return document.body.dataset.awake") == "false"

        self.until(lambda: rests() and rests() and rests(), 240)

    def click(self, name):
        self.script("arguments[0].scrollIntoView({block: 'center'})", self.find(name))
        self.find(name).click()

    def type(self, name, text, end=Keys.ENTER):
        self.script("arguments[0].focus(); arguments[0].select()", self.field(name))
        self.keys(text or Keys.BACKSPACE, end)

    def choose(self, name, key):
        change = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('change'))"
        self.script(change, self.field(name), key)

    def keys(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def tab_to(self, name):
        for _ in range(80):
            if self.script("return !!document.activeElement.closest(arguments[0])", selector_of(name)):
                return
            self.keys(Keys.TAB)
        raise AssertionError(f"Tab does not reach {name}")

    def box(self, name):
        return self.script("return arguments[0].getBoundingClientRect().toJSON()", self.find(name))

    def saved_by(self, action):
        """The path of the file that `action` makes the page save."""
        folder = self.folder / "downloads"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        if BROWSER != "chromium":
            self.script(CATCH_DOWNLOADS)
        action()
        if BROWSER != "chromium":
            name, content = self.until(lambda: self.script("return saved.pop()"))
            (folder / name).write_bytes(bytes(content))
        whole = (".json", ".png", ".svg")
        return self.until(lambda: [path for path in folder.iterdir() if path.suffix in whole])[0]
