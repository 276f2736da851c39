"""Back and Forward, copying a link, and what must outlive a slow or broken connection."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from rnnviz.scene.settings import MAX_CHARACTERS
from scripts.harness import ROOT, serving, settle, streamlit
from tests.browser.hands import (
    assert_keys,
    click,
    copied,
    files,
    keys_of,
    more,
    share,
    states,
)
from tests.helpers import close, pytorch_output

# A host that has the last word on `runner.fastReruns`. The patch `stop` ends its run before it has
# drawn anything, as a websocket does that drops at the wrong moment.
HOSTED = """
import streamlit as st
from streamlit import config
from rnnviz.hosts.streamlit import main

def page():
    print("overlap", st.get_option("runner.fastReruns"), flush=True)
    if "'stop'" in str(st.session_state.get("board")) and "stopped" not in st.session_state:
        st.session_state["stopped"] = True
        st.stop()
    main.page()

app = st.App(page, **main.prepare())
config.set_option("runner.fastReruns", {overlap})
"""

COUNT_WRITES = """
window.writes = [];
for (const name of ["pushState", "replaceState"]) {
  const write = history[name].bind(history);
  history[name] = (...call) => { writes.push(performance.now()); write(...call); };
}"""

# Notes what the page sends, and can lose it on the way.
WATCH_SOCKET = """
window.sent = 0;
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
  window.socket = this;
  window.sent += 1;
  if (window.fate !== "lose") send.call(this, message);
  if (window.fate === "drop") this.close();
  window.fate = undefined;
};"""


def entries(page):
    return page.evaluate("history.length")


def test_back_and_forward_step_through_changes(visit):
    page = visit(view="weights")
    box = page.get_by_label("Sentence", exact=True)
    weight = page.get_by_label("W_hh 1, 1", exact=True)
    before = entries(page)
    weight.fill("7")
    weight.press("Enter")
    assert_keys(page, edits="hh1f_1_h1_7")
    more(page)
    click(page, "New weights")
    assert "seed" in keys_of(page)
    click(page, "Network")
    box.select_text()
    box.press_sequentially("a b c", delay=300)
    assert_keys(page, text="a b c")
    for step in (1, 2):
        page.locator(".word").nth(step - 1).click()
        assert_keys(page, step=str(step))
    assert entries(page) == before + 4

    box.focus()
    page.go_back()
    expect(box).to_have_value("我在画画")
    page.go_back()
    page.go_back()
    expect(weight).to_have_value("7")
    for _ in range(3):
        page.go_forward()
    expect(box).to_have_value("a b c")
    settle(page)
    close(states(page), pytorch_output(text="a b c", seed=int(keys_of(page)["seed"])))
    assert (entries(page), keys_of(page)["step"]) == (before + 4, "2")


def test_an_example_never_destroys_text_even_if_no_link_can_hold_it(visit):
    page = visit("real-text")
    box, text = page.locator("textarea"), "word " * MAX_CHARACTERS
    box.fill(text)
    page.locator(".examples button").nth(2).dispatch_event("click")  # before the text is answered
    assert_keys(page, text="The old man the boats.")
    page.go_back()
    expect(box).to_have_value(text)
    page.get_by_role("link", name="Lesson", exact=True).click()
    for chapter in (2, 3):
        page.locator(".chapters button").nth(chapter - 1).click()
        assert_keys(page, chapter=str(chapter))
    page.go_back()
    expect(page.locator("#chapter-2")).to_be_visible()
    page.go_back()
    page.go_back()
    expect(box).to_have_value(text)
    page.reload()
    expect(box).to_have_value(text)


def test_text_has_its_entry_even_if_the_page_is_left_before_the_answer(visit):
    page = visit("real-text")
    box = page.locator("textarea")
    page.get_by_role("link", name="Lesson", exact=True).evaluate("""(link) => {
      const box = document.querySelector("textarea");
      box.value = "My own words.";
      box.dispatchEvent(new Event("input", { bubbles: true }));
      link.click();
    }""")
    expect(page.locator("#chapter-1")).to_be_visible()
    page.go_back()
    assert_keys(page, text="My own words.")
    expect(box).to_have_value("My own words.")


def test_a_long_drag_is_one_entry_and_stays_under_safaris_limit(browser, app):
    with browser.new_page() as page:
        page.add_init_script(COUNT_WRITES)
        page.goto(f"{app.url}/?view=pytorch")
        settle(page)
        before = entries(page)
        page.locator("input[bind=memory]").evaluate("""async (slider) => {
          const root = slider.closest(".rv");
          for (let n = 1; n <= 120; n++) {
            slider.value = n === 120 ? 2 : n % 2;
            slider.dispatchEvent(new Event("input", { bubbles: true }));
            while (root.hasAttribute("data-busy")) await new Promise((go) => setTimeout(go));
          }
        }""")
        assert_keys(page, memory="2")
        assert entries(page) == before + 1
        times = page.evaluate("writes")
    for start in times:
        assert len([time for time in times if start <= time < start + 10_000]) <= 41


def test_a_copy_includes_what_was_just_typed(visit):
    page = visit(view="weights")
    page.evaluate("window.reader = navigator.clipboard; delete Navigator.prototype.clipboard")
    page.context.grant_permissions(["clipboard-read"])
    share(page)
    page.get_by_label("W_hh 1, 1", exact=True).fill("7")
    files(page)
    click(page, "Copy link")
    assert "edits=hh1f_1_h1_7" in page.evaluate("reader.readText()")
    page.get_by_label("Sentence", exact=True).fill("new")
    page.locator("#copy-embed").dispatch_event("click")
    settle(page)
    assert "text=new" in page.evaluate("reader.readText()")

    page.evaluate("() => { document.execCommand = () => false; }")  # the click was too long ago
    page.evaluate("() => { window.prompt = (label, text) => { window.offered = text; }; }")
    files(page)
    click(page, "Copy link")
    assert "text=new" in page.evaluate("offered")


@pytest.fixture(scope="module", params=[False, True])
def hosted(request, browser, tmp_path_factory):
    """Under a base path that ends in a page's name, with and without overlapping runs."""
    script = tmp_path_factory.mktemp("host") / "hosted.py"
    script.write_text(HOSTED.format(overlap=request.param))
    env = {"STREAMLIT_SERVER_BASE_URL_PATH": "rnn-lesson", "PYTHONPATH": str(ROOT)}
    with serving(streamlit(str(script)), env=env, base="/rnn-lesson") as server:
        yield f"{server.url}/rnn-lesson/"
        log = server.log.read_text()
        assert "Traceback" not in log
        assert f"overlap {not request.param}" not in log and f"overlap {request.param}" in log


def test_a_base_path_may_end_in_a_pages_name(visit, hosted):
    page = visit(url=hosted)
    assert copied(page, "Copy link") == f"{hosted}?v=1"
    page.locator("#pages a[href*=lesson]").click()
    expect(page.locator("#chapter-1")).to_be_visible()
    assert copied(page, "Copy link") == f"{hosted}lesson?v=1" == page.url


def test_nothing_is_lost_or_doubled(browser, hosted):
    with browser.new_page(locale="en-US") as page:
        names = []
        page.on("download", lambda file: names.append(file.suggested_filename))
        page.add_init_script(WATCH_SOCKET)
        page.goto(hosted)
        settle(page)
        for step, fate in enumerate(["arrive", "lose", "drop", "stop"], 1):
            page.locator(".rv").evaluate(
                """({ board }, [step, fate]) => {
                  window.fate = fate;
                  if (fate === "stop") board.set({ stop: true });
                  board.set({ download: "csv" });
                  board.set({ download: "model" });
                  board.set({ download: "py" });
                  board.set({ step });
                }""",
                [step, fate],
            )
            assert_keys(page, step=str(step))
        click(page, "Folded")
    files = ["rnnviz-states.csv", "rnnviz-model.safetensors", "rnnviz_network.py"]
    assert sorted(names) == sorted(files * 4)


def test_slow_work_is_left_alone_and_outlives_its_connection(browser, hosted):
    text = "+".join(f"w{n}" for n in range(256))
    with browser.new_page(locale="en-US") as page:
        page.add_init_script(WATCH_SOCKET)
        page.clock.install()
        page.goto(f"{hosted}?text={text}&cell=lstm&layers=6&hidden=64&bi=1")
        settle(page)
        click(page, "Folded")
        page.locator("#bar").get_by_role("button", name="Memory").click()
        expect(page.get_by_text("Computing…")).to_be_visible()
        sent = page.evaluate("sent")
        page.clock.fast_forward(5000)  # past the board's patience
        assert page.evaluate("sent") == sent
        page.evaluate("socket.close()")
        expect(page.locator("#fading .scatterlayer")).to_be_visible()


@contextmanager
def delayed(page):
    """Nothing reaches the server until the block ends, as on a slow connection."""
    page.locator(".rv").evaluate("root => { root.connection.transmit = () => {}; }")
    yield
    page.locator(".rv").evaluate("""({ connection }) => {
      delete connection.transmit;
      connection.send();
    }""")


def test_a_second_click_before_the_answer_keeps_the_first(visit):
    page = visit(view="gates", cell="lstm")
    switches = page.locator(".forces .segments")
    with delayed(page):
        switches.nth(0).get_by_role("button").nth(1).click()
        switches.nth(1).get_by_role("button").nth(2).click()
        expect(switches.locator("[aria-pressed=true]")).to_have_text(["Shut", "Open", "Free"])
    assert_keys(page, force="1f_i1_0 1f_f1_1")


def test_a_link_that_is_followed_before_the_answer_has_what_was_typed(visit):
    page = visit("challenges")
    with delayed(page):
        page.get_by_label("W_hh 1, 1").fill("7")
        page.get_by_role("link", name="Open in Explore").click()
    expect(page.locator(".bar .tabs")).to_be_visible()
    expect(page).to_have_url(re.compile("edits=.*hh1f_1_h1_7"))
