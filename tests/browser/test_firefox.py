"""The main path of each page, once, in Firefox, and what only Firefox shows."""

import shutil
import xml.etree.ElementTree as ET

import pytest
from selenium.webdriver import Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import rnnviz
from scripts.harness import PATIENCE, ROOT, SETTLED
from tests.browser.conftest import no_traceback
from tests.browser.hands import missing
from tests.helpers import close, numbers, pytorch_output

pytestmark = pytest.mark.xdist_group("firefox")

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
GECKODRIVER = shutil.which("geckodriver") or shutil.which(ROOT / "build/gecko/bin/geckodriver")


class Window(Firefox):
    def until(self, condition):
        return WebDriverWait(self, PATIENCE, 0.1).until(lambda _: condition())

    def settle(self):
        self.until(lambda: self.execute_script(f"return ({SETTLED})()"))

    def open(self, url):
        self.get(url)
        self.settle()

    def find(self, selector):
        return self.until(lambda: self.find_element(By.CSS_SELECTOR, selector))

    def read(self, selector, value="part.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map((part) => {value})"
        return self.execute_script(script, selector)

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def type(self, selector, *keys):
        box = self.find(selector)
        box.send_keys(Keys.CONTROL, "a")
        box.send_keys(*keys)
        self.settle()

    def follow_copied_link(self):
        self.execute_script("return navigator.clipboard.writeText('')")
        if self.execute_script("return Boolean(document.querySelector('#files'))"):
            self.click("[popovertarget=files]")
        self.click("#copy-link")
        link = self.until(lambda: self.execute_script("return navigator.clipboard.readText()"))
        self.get("about:blank")
        self.open(link)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (FIREFOX and GECKODRIVER):
        missing("no Firefox, or no geckodriver: .ci/run installs both")
    downloads = tmp_path_factory.mktemp("downloads")
    options = FirefoxOptions()
    options.binary_location = FIREFOX
    options.enable_bidi = True  # to hear of scripts' errors
    for argument in ("--headless", "--width=1440", "--height=1000"):
        options.add_argument(argument)
    options.set_preference("browser.download.folderList", 2)  # the folder below
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("dom.events.testing.asyncClipboard", True)
    # Given both programs, Selenium downloads nothing and sends no statistics.
    with Window(options, FirefoxService(GECKODRIVER)) as window:
        window.downloads, window.errors = downloads, []
        window.script.add_javascript_error_handler(lambda error: window.errors.append(error.text))
        yield window


@pytest.fixture
def page(firefox, app):
    """Any script error or traceback fails the test."""
    firefox.errors.clear()
    with no_traceback(app):
        yield firefox
    assert not firefox.errors


def test_explore(page, app):
    page.open(app.url)
    page.type("input[bind=text]", "I saw the saw")
    page.find("input[bind=hidden]").send_keys(Keys.LEFT)
    page.click(".cell[data-cell='0,0,1'] .tile")  # Selenium can't click a <g> itself
    page.follow_copied_link()
    shown = numbers(page.find(".readout").text.partition("=")[2])
    close(shown, pytorch_output(text="I saw the saw", hidden=4)[1], 5e-5)
    assert page.find(".network + .network .cell").is_displayed()

    page.click("button[svg]")
    file = page.downloads / "diagram.svg"
    page.until(lambda: file.exists() and file.read_bytes().endswith(b"</svg>"))
    assert {"I", "saw", "the"} <= set(ET.parse(file).getroot().itertext())

    page.click("#bar .tab:nth-child(2)")
    assert page.find("#states .hm").is_displayed()


def test_a_scrollbar_covers_nothing_of_a_diagram(page, app):
    """Chromium is tested with its scrollbars hidden."""
    page.open(f"{app.url}/?v=1&layers=6&bi=1&text=一二三四五六七八九十一二三四五六")
    assert min(page.read(".stage", "part.offsetHeight - part.clientHeight")) > 0
    assert max(page.read(".stage", "part.lastChild.clientHeight - part.clientHeight")) <= 0


def test_present(page, app):
    page.open(f"{app.url}/lesson?v=1&chapter=18&present=1")
    for _ in ("the answer", "the next chapter"):
        page.find("body").send_keys(Keys.PAGE_DOWN)
        page.settle()
    assert page.find("[data-presenting] #chapter-19").is_displayed()
    page.until(lambda: "128" in page.read(".xtick text"))
    page.find("body").send_keys(Keys.ESCAPE)
    page.until(lambda: not page.read("[data-presenting]"))


def test_lesson(page, app):
    page.open(f"{app.url}/lesson")
    page.click(".question button")
    assert page.find(".answered").is_displayed()
    page.click(".lesson > .row .primary")
    page.follow_copied_link()
    assert page.find("#chapter-2 .live").is_displayed()


def test_challenges(page, app):
    page.open(f"{app.url}/challenges")
    for name, weight in {"W_xh (, 1": "1", "W_xh ), 1": "-1", "W_hh 1, 1": "1"}.items():
        page.type(f"[aria-label='{name}']", weight, Keys.ENTER)
    page.follow_copied_link()
    assert page.read("#tally") == ["1 of 6 solved"]


def test_train(page, app):
    page.open(f"{app.url}/train?v=1&task=en&steps=10&hidden=8")
    page.click("#launcher .primary")
    page.until(lambda: "Done." in page.read("#launcher")[0])
    assert len(page.read(".score .mark")) == 4
    page.follow_copied_link()
    assert "hidden=8" in page.current_url


def test_real_text(page, app):
    page.open(f"{app.url}/real-text")
    page.type("[bind=text]", "We fish for fish")
    page.follow_copied_link()
    tags = page.read(".answer.lstm[data-tag]", "part.dataset.tag")
    assert tags == rnnviz.trace(rnnviz.load("en-bilstm"), "We fish for fish").tags


def test_write(page, app):
    page.open(f"{app.url}/write?v=1&model=shakespeare-lstm&length=12")
    page.type("[bind=text]", "KING")
    page.follow_copied_link()
    text = rnnviz.write(rnnviz.load("shakespeare-lstm"), "KING", length=12, temperature=0.8)
    page.click("[data-act=finish]")
    assert page.read(".manuscript") == [text]
