from itertools import product

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from rnnviz.pages.explore import offline
from rnnviz.topics.backprop.exercise import exercise_of
from scripts.harness import settle
from tests.browser.hands import assert_keys, click, keys_of, readout
from tests.helpers import scene

ARROWS = "rv-backprop .flow"
HAS_TAKEN = "count => parseInt(document.querySelector('.rv').board.state.descent) >= count"


def test_play_sends_one_loss_back_a_step_at_a_time(visit):
    page = visit(view="learning", size=(390, 844), dark=True)
    page.get_by_label("Tag of").select_option(label="noun")
    assert_keys(page, tags="1_PRON 2_ADV 3_NOUN 4_NOUN")
    page.locator(".loss").nth(2).click()
    assert_keys(page, loss="3")
    expect(page.locator(ARROWS)).to_have_count(4)

    page.get_by_role("button", name="Play").click()
    for arrows, step in ((2, 3), (3, 2), (4, 1)):
        expect(page.locator(ARROWS)).to_have_count(arrows)
        expect(page.locator(".cell.chosen")).to_have_attribute("data-cell", f"0,0,{step - 1}")
    expect(page.locator("#part h2")).to_contain_text("step 1")
    gradient = exercise_of(scene(**keys_of(page))).gradient()["h"][0, 0, 0]
    assert readout(page) == pytest.approx(gradient.tolist(), abs=6e-5)

    found = Axe().run(page, context=".rv").response["violations"]
    assert not [fault["id"] for fault in found if fault["impact"] in ("serious", "critical")]
    for whole in (".rv", ".stage"):
        assert page.locator(whole).evaluate("box => box.scrollWidth <= box.clientWidth + 1"), whole
    tab = page.locator(".tabs").get_by_text("Learning").bounding_box()  # their one row scrolls
    assert tab["x"] >= 0 and tab["x"] + tab["width"] <= 390


def test_a_hold_is_one_step_in_the_history_and_its_link_reproduces_it(visit):
    page = visit(view="learning")
    page.get_by_role("slider", name="Learning rate").press("ArrowLeft")
    click(page, "Take a step")
    assert_keys(page, descent="1x0.5")

    page.get_by_role("button", name="Take a step").hover()
    page.mouse.down()
    page.wait_for_function(HAS_TAKEN, arg=8)
    page.mouse.up()
    settle(page)
    descent = page.evaluate("document.querySelector('.rv').board.state.descent")
    assert_keys(page, descent=descent)
    link, shown = page.url, page.locator("#descent").inner_text()
    page.go_back()
    assert_keys(page, descent="1x0.5")

    page = visit(url=f"{link}&embed=true", leaving=page)
    assert page.locator("#descent").inner_text() == shown
    page.get_by_role("button", name="Take a step").focus()
    page.keyboard.down("Space")
    page.wait_for_function(HAS_TAKEN, arg=int(descent.partition("x")[0]) + 3)
    page.keyboard.up("Space")
    settle(page)
    click(page, "↺ Restart")
    expect(page.locator("#descent")).to_contain_text("hold the button")


def test_no_badge_covers_an_arrows_size_and_the_script_is_a_click_away(visit):
    page = visit(view="learning", text="a b c d e f g h i j k l", target="tags", memory=0.01)
    expect(page.locator(".loss")).to_be_in_viewport()
    edges = "boxes => boxes.map(box => box.getBoundingClientRect().toJSON())"
    badges = page.locator(".state .badge").evaluate_all(edges)
    sizes = page.locator(".flow.handed text").evaluate_all(edges)
    assert badges and sizes
    for badge, size in product(badges, sizes):
        assert badge["right"] <= size["left"] or size["right"] <= badge["left"]

    click(page, "See it in PyTorch")
    expect(page.locator(".rv pre")).to_contain_text(".backward()")


def test_a_saved_page_plays_the_gradient_but_takes_no_step(browser, tmp_path):
    path = tmp_path / "learning.html"
    path.write_bytes(offline.page(scene(view="learning")))
    with browser.new_page() as page:
        page.goto(path.as_uri())
        page.locator("#part-sums summary").click()
        page.locator(".stage").press("ArrowLeft")
        expect(page.locator("#part h2:visible")).to_contain_text("step 2")
        expect(page.get_by_role("button", name="Take a step")).to_be_disabled()
        expect(page.get_by_label("Send back")).to_be_disabled()


def test_the_end_of_the_truncation_slider_turns_it_off(visit):
    page = visit(view="learning", part="truncation", truncate=2)
    slider = page.get_by_role("slider", name="Cut the gradient")
    slider.press("End")
    expect(slider).to_have_attribute("aria-valuetext", "never")
    assert_keys(page, view="learning", part="truncation")
    assert "truncate" not in keys_of(page)
    slider.press("Home")
    assert_keys(page, view="learning", part="truncation", truncate="1")
