"""A tab's work outlasts a reload and a long loss of the connection."""

from playwright.sync_api import expect

from rnnviz.data.model_files import SHIPPED
from scripts.harness import serving, settle
from tests.browser.hands import click, copied, heatmap, upload
from tests.browser.test_history import WATCH_SOCKET

SENTENCES = "a/X b/Y\nb/Y a/X\nb/Y b/Y\na/X a/X\nb/Y a/X a/X"
MODEL = SHIPPED["toy-zh-rnn"].read_bytes()


def pasted_and_trained(page):
    page.get_by_label("Paste them here").fill(SENTENCES)
    settle(page)
    click(page, "Train all four")
    expect(page.locator("#model-files")).to_be_visible()


def test_a_reload_keeps_the_upload_the_pasted_text_and_the_run(visit):
    page = visit(model="upload")
    upload(page, "model", "mine.safetensors", MODEL)
    expect(page.get_by_text("mine.safetensors")).to_be_visible()
    page.locator(".rv").evaluate("(root) => root.board.set({ view: 'states', text: '我看画' })")
    settle(page)
    states, explore = heatmap(page), page.url
    page.goto(explore.partition("?")[0] + "train?task=own&steps=10")
    pasted_and_trained(page)
    page.reload()
    expect(page.locator("#model-files")).to_be_visible()
    expect(page.get_by_label("Paste them here")).to_have_value(SENTENCES)
    page.goto(explore)
    settle(page)
    assert heatmap(page) == states

    key = page.evaluate("sessionStorage['rnnviz tab']")
    assert len(key) > 20 and key not in page.url + copied(page, "Copy link")
    other = visit(url=explore)
    expect(other.get_by_text("ask its sender for the file")).to_be_visible()


def test_work_outlasts_streamlits_session(browser):
    forgetful = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "0"}
    with serving(env=forgetful) as server, browser.new_page(locale="en-US") as page:
        page.add_init_script(WATCH_SOCKET)
        page.goto(f"{server.url}/train?task=own&steps=10")
        pasted_and_trained(page)
        page.locator(".rv").evaluate(
            """({ board }) => {
              window.fate = "drop";
              board.set({ hidden: 7 });
              board.set({ seed: 3 });
            }"""
        )
        page.wait_for_url("**seed=3**")
        expect(page.locator("#stale")).to_contain_text("7")
        expect(page.get_by_label("Paste them here")).to_have_value(SENTENCES)
