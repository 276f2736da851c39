"""What we use of Streamlit's and Plotly's insides, in `insides.js` and `frame.css`.

Neither promises any of it. After an upgrade, a failure here names the inside that has changed.
"""

import re
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import Error, expect

from rnnviz.data.model_files import SHIPPED
from rnnviz.palette import COLOURS
from rnnviz.ui.web_files import PACKAGE
from scripts.harness import serving, streamlit
from tests.browser.hands import assert_keys, files, upload

PHONE = (390, 844)
WAIT_MS = 20_000
FRAME = PACKAGE / "hosts" / "streamlit" / "frame.css"

# What our app shows only now and then: a run that lasts.
WAITING_APP = """
import pathlib, time
import streamlit as st

st.html("<style>" + pathlib.Path({sheet!r}).read_text("utf-8") + "</style>")
st.container(key="aside").progress(0.5, "waiting")
time.sleep(120)
"""


@contextmanager
def relying_on(inside):
    try:
        yield
    except (AssertionError, Error) as error:
        pytest.fail(f"We rely on {inside}, which has changed.\n{error}", pytrace=False)


def styled(page, selector, name, value):
    """Our style sheet finds an element of Streamlit's, and has its way with it."""
    with relying_on(f"Streamlit's {selector}"):
        expect(page.locator(selector).first).to_have_css(name, value, timeout=WAIT_MS)


def call(plot, function, *arguments):
    """Call a function of insides.js on a chart."""
    script = """async (plot, [name, rest]) => {
      const sheet = document.querySelector("link[href$='/style.css']");
      const insides = await import(new URL("ui/web/insides.js", sheet.href));
      return insides[name](plot.chart, ...rest);
    }"""
    return plot.evaluate(script, [function, list(arguments)])


def wait_for_state(page, **values):
    script = "values => document.querySelector('.rv').board.stateHas(values)"
    page.wait_for_function(script, arg=values, timeout=WAIT_MS)


def drawn_box(plot, part):
    """Where Plotly drew something, from the chart's top left corner."""
    chart = plot.bounding_box()
    box = part.bounding_box(timeout=WAIT_MS)
    left, top = box["x"] - chart["x"], box["y"] - chart["y"]
    return {"left": left, "top": top, "width": box["width"], "height": box["height"]}


def test_every_inside_is_in_its_file_and_has_a_test():
    inside = re.compile(
        r"\bst[A-Z]\w+|st-key-\w*|--st-[\w-]+|data-stale|data-test-[\w-]+|\._\w+|l2p|pointIndex"
    )
    homes = [PACKAGE / "ui" / "web" / "insides.js", FRAME]
    tests = Path(__file__).read_text("utf-8")
    for path in homes:
        for name in inside.findall(path.read_text("utf-8")):
            assert name.removeprefix(".") in tests, f"{name} in {path.name} has no test"
    ours = {path for path in PACKAGE.rglob("*") if path.suffix in {".js", ".ts", ".css", ".html"}}
    for path in ours - set(homes):
        assert not inside.findall(path.read_text("utf-8")), f"{path.name} uses an inside"


def test_streamlit_writes_the_link_with_push_state(visit):
    page = visit(step=1)
    entries = page.evaluate("history.length")
    page.evaluate("""() => {
      const ours = history.pushState;
      history.pushState = (...call) => ours(...(window.pushed = call));
    }""")
    page.locator(".word").nth(1).click()
    with relying_on("Streamlit's writing the link with history.pushState"):
        page.wait_for_function("window.pushed?.[2].includes('step=2')", timeout=WAIT_MS)
        assert_keys(page, step="2")
        assert page.evaluate("history.length") == entries


def test_a_link_to_another_page_leaves_this_page_in_the_history(visit):
    page = visit(step=2)
    assert_keys(page, v="1")
    here = page.url
    with relying_on("Streamlit's writing a page's keys before its path"):
        page.get_by_role("link", name="Real text", exact=True).click(timeout=WAIT_MS)
        assert_keys(page, language="en")
        assert "/real-text?" in page.url
        page.go_back()
        expect(page).to_have_url(here, timeout=WAIT_MS)


@pytest.mark.parametrize("dark", [False, True])
def test_the_theme_can_be_read(visit, dark):
    board = visit(dark=dark).locator(".rv")
    light_paper, dark_paper = COLOURS["paper"]
    with relying_on("Streamlit's --st-background-color, written as #rrggbb"):
        paper = dark_paper if dark else light_paper
        expect(board).to_have_css("--st-background-color", paper, timeout=WAIT_MS)


def test_the_hidden_uploader_takes_a_file(visit):
    page = visit(model="upload")
    styled(page, ".st-key-aside > :has(input[type=file])", "display", "none")
    chooser = page.locator("#pick-model")
    with relying_on("the file input within Streamlit's .st-key-KEY, and its change event"):
        carrier = chooser.get_attribute("carrier")
        expect(page.locator(f".st-key-{carrier} input[type=file]")).to_be_attached(timeout=WAIT_MS)
        chooser.set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"no model"})
        expect(page.locator(".rv").get_by_role("alert")).to_be_visible(timeout=WAIT_MS)


def test_a_file_waits_for_the_uploaders_script(visit):
    page, held = visit(), []
    page.route("**/FileUploader.*.js", lambda route: held.append(route))
    files(page)
    with page.expect_request("**/FileUploader.*.js"):
        page.get_by_role("button", name="Open your own model").click()
    chooser = page.locator("#pick-model")
    chooser.set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"no model"})
    expect(page.locator(".st-key-aside input[type=file]")).to_have_count(0)
    held[0].continue_()
    expect(page.locator(".rv").get_by_role("alert")).to_be_visible()


def test_a_failed_upload_is_told_and_can_be_tried_again(visit):
    page, model = visit(model="upload"), SHIPPED["toy-zh-rnn"].read_bytes()
    page.route("**/_stcore/upload_file/**", lambda route: route.fulfill(status=403))
    with relying_on("the aria-invalid of Streamlit's stFileChip"):
        upload(page, "model", "mine.safetensors", model)
        expect(page.locator(".rv").get_by_role("alert")).to_contain_text("did not reach the server")
    page.unroute_all()
    upload(page, "model", "mine.safetensors", model)
    expect(page.locator(".rv").get_by_text("mine.safetensors")).to_be_visible()


def test_the_frame_takes_our_style(visit):
    page = visit()
    styled(page, "[data-testid=stMainBlockContainer]", "max-width", "1400px")
    styled(page, ".st-key-board[data-stale], .st-key-board [data-stale]", "opacity", "1")
    styled(page, "[data-testid=stHeader]", "pointer-events", "none")
    styled(page, "[data-testid=stToolbar] button", "pointer-events", "auto")
    styled(page, "[data-testid=stMain]", "overflow", "visible")
    page.set_viewport_size({"width": PHONE[0], "height": PHONE[1]})
    menu = page.locator("[data-testid=stToolbar] button").last
    with relying_on("Streamlit's stAppViewContainer, which holds the header and the page"):
        expect(menu).to_be_in_viewport(timeout=WAIT_MS)
        page.get_by_test_id("stAppViewContainer").evaluate("frame => frame.scrollTo(0, 400)")
        expect(menu).not_to_be_in_viewport(timeout=WAIT_MS)
        expect(page.locator(".rv h1")).not_to_be_in_viewport(timeout=WAIT_MS)


def test_a_long_run(browser, tmp_path):
    script = tmp_path / "waiting.py"
    script.write_text(WAITING_APP.format(sheet=str(FRAME)))
    with serving(streamlit(str(script))) as server, browser.new_page() as page:
        page.goto(server.url)
        expect(page.get_by_text("waiting")).to_be_visible()
        styled(page, "[data-testid=stStatusWidget]", "display", "none")
        styled(page, "[data-testid=stLayoutWrapper]:has(> .st-key-aside)", "display", "contents")
        styled(page, ".st-key-aside", "position", "fixed")
        with relying_on("Streamlit's data-test-script-state"):
            expect(page.locator("[data-test-script-state=running]")).to_be_attached(timeout=WAIT_MS)


def test_streamlit_tells_when_it_is_idle(visit):
    idle = "[data-test-connection-state=CONNECTED][data-test-script-state=notRunning]"
    with relying_on(f"Streamlit's {idle}"):
        expect(visit().locator(idle)).to_be_attached(timeout=WAIT_MS)


def test_plotly_tells_where_it_drew_a_heatmap(visit):
    page = visit(view="states")
    plot = page.locator("#states rv-plot")
    plot.scroll_into_view_if_needed()
    image = drawn_box(plot, plot.locator(".hm image"))
    with relying_on("Plotly's _fullLayout.meta"):
        assert call(plot, "drawnMeta") == {"step": "x", "unit": True}
    with relying_on("Plotly's _fullLayout._size"):
        assert call(plot, "plotArea") == pytest.approx(image, abs=1.5)
    column, row = image["width"] / 4, image["height"] / 5  # four steps, and five units
    with relying_on("the _offset and l2p of Plotly's axes"):
        assert call(plot, "pixelOf", "x", 0.5) == pytest.approx(image["left"] + column, abs=1.5)
        assert call(plot, "pixelOf", "y", 0.5) == pytest.approx(image["top"] + row, abs=1.5)
    with relying_on("the pointIndex of Plotly's click on a heatmap"):
        plot.click(position={"x": image["left"] + 1.5 * column, "y": image["top"] + 2.5 * row})
        wait_for_state(page, step=2, unit=3)


def test_plotly_tells_where_it_drew_a_dot(visit):
    page = visit(view="states")
    plot = page.locator("#path rv-plot")
    plot.scroll_into_view_if_needed()
    dot = drawn_box(plot, plot.locator(".scatterlayer .trace").first.locator(".point").nth(1))
    centre = {"x": dot["left"] + dot["width"] / 2, "y": dot["top"] + dot["height"] / 2}
    with relying_on("Plotly's _fullData"):
        assert call(plot, "dotPosition", 1) == pytest.approx(centre, abs=1.5)
    with relying_on("the pointIndex of Plotly's click on a dot"):
        plot.click(position=centre)
        wait_for_state(page, step=2)


def test_a_drawn_series_knows_its_place_in_the_figure(visit):
    page = visit("lesson", chapter=19)
    groups = page.locator("rv-plot").first.locator(".scatterlayer .trace")
    places = groups.evaluate_all("groups => groups.map((group) => group.__data__[0].trace.index)")
    assert len(places) > 1 and sorted(places) == list(range(len(places)))
