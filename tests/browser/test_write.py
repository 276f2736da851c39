import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import rnnviz
from rnnviz.data.model_files import shipped, to_bytes
from scripts.harness import settle
from tests.browser.hands import assert_keys, click, copied, keys_of, upload
from tests.helpers import language_model, numbers


def written(page):
    return page.locator(".manuscript").text_content()


def shares(page):
    return [numbers(share)[0] for share in page.locator(".candidate .share").all_inner_texts()]


def test_it_opens_writing_and_the_link_hears_only_of_a_pause(visit):
    page = visit("write", length=30)
    assert_keys(page, model="shakespeare-lstm", text="ROMEO:", seed="24")
    whole = rnnviz.write(shipped("shakespeare-lstm"), "ROMEO:", length=30, temperature=0.8, seed=24)
    page.wait_for_function("!document.querySelector('rv-writer[data-playing]')")
    assert written(page) == whole and "step" not in keys_of(page)

    page = visit("write", model="shakespeare-lstm", length=500, step=1, leaving=page)
    assert_keys(page, model="shakespeare-lstm")
    entries = page.evaluate("history.length")
    page.get_by_role("button", name="Write another").click()
    page.locator("[data-place='3']").wait_for()
    page.get_by_role("button", name="Pause").click()
    paused = page.locator("rv-writer").get_attribute("data-step")
    assert_keys(page, seed="1", step=paused)
    assert page.evaluate("history.length") == entries + 1
    text = written(page)
    assert len(text) == int(paused)

    page = visit(url=copied(page, "Copy link"), leaving=page)
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    assert written(page) == text


def test_a_chinese_reader_who_wants_no_motion_gets_a_finished_poem(visit):
    page = visit("write", locale="zh-CN", step=1)
    page.emulate_media(reduced_motion="reduce")
    try:
        click(page, "再写一个")
        poem = rnnviz.write(shipped("quatrains-lstm"), temperature=0.8, seed=394)
        assert written(page) == f"{poem}\n"
    finally:
        page.emulate_media(reduced_motion="no-preference")


@pytest.mark.filterwarnings("ignore:The model doesn.t know")
def test_typing_stepping_choosing_and_heating(visit):
    model = shipped("shakespeare-lstm")
    page = visit("write", model="shakespeare-lstm", step=1, length=20)
    expect(page.locator(".why")).to_contain_text("no state yet")
    page.get_by_role("textbox", name="Start").fill("<b>the ")
    assert_keys(page, text="<b>the ", step="1")
    expect(page.locator(".manuscript .unknown")).to_have_text(["<", ">"])
    click(page, "Step ›")
    text = rnnviz.write(model, "<b>the ", length=2, temperature=0.8)
    assert written(page) == text
    expect(page.locator(".feedback .coming")).to_have_count(1)

    bar = page.locator("button.candidate[aria-pressed=false]").first
    kept = text[-2] + bar.get_attribute("data-token")
    bar.click()
    assert_keys(page, kept=kept, step="3")
    assert written(page) == rnnviz.write(model, f"<b>the {kept}", length=1, temperature=0.8)

    click(page, "To the end")
    page.locator("[data-place='6']").click()
    before, cool = written(page)[:12], shares(page)
    box = page.get_by_role("slider", name="Temperature").bounding_box()
    page.mouse.move(box["x"] + 0.4 * box["width"], box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + 10, steps=4)
    expect(page.locator(".choice .legend")).to_contain_text("temperature 2")  # while it is held
    assert written(page)[:12] == before and shares(page)[0] < cool[0]
    page.mouse.up()
    settle(page)

    text = written(page)
    assert len(text) == 27
    page.get_by_role("link", name="Open in Explore").click()
    assert_keys(page, model="shakespeare-lstm", text=text)
    assert "/write" not in page.url


@pytest.mark.parametrize("step", [0, 1, 30])
def test_the_temperature_draws_all_of_a_finished_text_again(visit, step):
    page = visit("write", model="shakespeare-lstm", text="ROMEO:", length=30, step=step)
    if step == 1:
        click(page, "To the end")
    page.locator("rv-writer:not([data-playing]) [data-place='30']").wait_for()
    for key, temperature in [("End", 2), ("Home", 0)]:
        page.get_by_role("slider", name="Temperature").press(key)
        expect(page.locator(".choice .legend")).to_contain_text(f"at temperature {temperature}")
        text = rnnviz.write(
            shipped("shakespeare-lstm"), "ROMEO:", length=30, temperature=temperature
        )
        assert written(page) == text and "kept" not in keys_of(page)


def test_a_file_writes_only_if_it_is_a_language_model(visit):
    page = visit("write", model="upload", step=500)
    upload(page, "model", "tagger.safetensors", to_bytes(shipped("toy-zh-rnn")))
    expect(page.get_by_role("alert")).to_contain_text("doesn't predict the next token")
    model = language_model(steps=5)
    upload(page, "model", "mine.safetensors", to_bytes(model))
    click(page, "To the end")
    assert written(page) == rnnviz.write(model, temperature=0.8) + "\n"


def test_on_a_phone_the_start_does_not_cover_the_button_of_ones_own_model(visit):
    page = visit("write", model="upload", size=(390, 844))
    own = page.get_by_role("button", name="Yours").bounding_box()
    start = page.locator("#control-text").bounding_box()
    assert own["y"] + own["height"] <= start["y"]


def test_every_view_is_accessible_and_fits_a_phone(visit):
    page = visit("write", model="quatrains-lstm", text="春😀", step=3, size=(360, 740), dark=True)
    links = page.locator("nav.pages > .page").last.bounding_box()
    language = page.locator("nav.pages .language").bounding_box()
    assert links["x"] + links["width"] <= language["x"] < language["x"] + language["width"] < 320
    for tab in ("Step by step", "3 networks", "Beam search"):
        click(page, tab)
        found = Axe().run(page, context=".rv").response["violations"]
        assert not [v["id"] for v in found if v["impact"] in ("serious", "critical")], tab
        assert page.locator(".rv").evaluate("root => root.scrollWidth <= root.clientWidth + 1")


def test_any_poem_can_be_read_by_keyboard(visit):
    page = visit("write", lang="zh", view="networks", size=(390, 844))
    square = page.locator("[data-network=lstm] .shapes button").nth(12)
    square.press("Enter")
    assert_keys(page, poem="13")
    lines = page.locator("[data-network=lstm] .verse-line > span:last-child")
    assert "".join(lines.all_text_contents()) == square.get_attribute("title")


def test_a_link_to_a_trained_model_trains_all_three_networks_again(visit):
    name = "trained_lstm_next_rnn_1_8_1_0.02_10_0_20-data-en"
    page = visit("write", model=name, view="networks", length=10)
    expect(page.locator(".rival .measure")).to_have_count(3, timeout=60_000)
    click(page, "Step by step")
    page.get_by_role("combobox", name="Network").select_option("rnn")
    assert_keys(page, model=name.replace("lstm", "rnn"))
    expect(page.locator(".manuscript")).to_be_visible()
