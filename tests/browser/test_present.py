import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from rnnviz.pages.lesson.contents import CHAPTERS
from rnnviz.views import TABS
from scripts.harness import settle
from tests.browser.hands import assert_keys, click, keys_of
from tests.browser.slides import measure

SCREENS = [(1920, 1080), (1280, 720), (1024, 768)]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    settle(page)


def faults_of(page):
    """On each screen, the slide is whole, its figure is large, and its labels can be read."""
    faults = []
    for width, height in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        slide = measure(page)
        size, text = slide["labels"][0]
        across, down = slide["filled"]
        if slide["cut"]:
            faults.append(f"{page.url} at {width}: cuts {slide['cut']}")
        if width == 1920 and size < 20:
            faults.append(f"{page.url} at {width}: {text!r} has {size} px")
        if across < 0.55 or down < 0.45:
            faults.append(f"{page.url} at {width}: fills {across:.0%} by {down:.0%}")
    return faults


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_every_question_and_answer_fills_the_screen(visit, lang):
    page = visit("lesson", lang=lang, present=1)
    faults = []
    for number in range(1, len(CHAPTERS) + 1):
        for answers in (0, 1):
            expect(page.locator(f"#chapter-{number} .question")).to_be_visible()
            expect(page.locator(".answered")).to_have_count(answers)
            faults += faults_of(page)
            press(page, "PageDown")
    assert not faults, "\n".join(faults)
    assert_keys(page, chapter="19", difficulty="8")  # the last slide stays


@pytest.mark.parametrize(("lang", "cell"), [("zh", "rnn"), ("en", "lstm")])
def test_every_view_of_explore_fills_the_screen(visit, lang, cell):
    page = visit(lang=lang, cell=cell, present=1)
    faults = []
    for tab in TABS.values():
        expect(page.locator(f"#view-{tab[0].name} .point").first).to_be_visible()
        expect(page.locator("#control-memory")).to_be_visible()
        faults += faults_of(page)
        press(page, "PageDown")
    assert not faults, "\n".join(faults)


def test_escape_first_closes_an_opened_state(visit):
    page = visit(present=1, size=(1920, 1080))
    page.locator(".cell.state").nth(2).click()
    settle(page)
    card = page.locator(".inside[data-open]")
    expect(card).to_be_in_viewport(ratio=1)
    press(page, "Escape")
    expect(card).to_have_count(0)
    assert_keys(page, present="1")
    press(page, "Escape")
    expect(page.locator("#bar")).to_be_visible()


def test_a_clicker_goes_on_and_back_without_guessing(visit):
    page = visit("lesson", chapter=6)
    click(page, "They change")
    click(page, "Back")
    click(page, "Present")
    press(page, "PageDown", "PageDown")
    expect(page.locator("#chapter-6 .question")).to_be_visible()
    expect(page.locator(".answered")).to_have_count(0)
    page.get_by_role("slider").focus()
    press(page, "PageDown")
    expect(page.locator(".answered strong").first).to_have_text("The answer: They stay the same.")
    assert_keys(page, chapter="6", layers="3")
    page.reload()
    expect(page.locator(".answered")).to_be_visible()
    press(page, "PageUp")
    expect(page.locator(".answered")).to_have_count(0)
    assert keys_of(page).keys() == {"v", "chapter", "present"}
    press(page, "PageUp")
    expect(page.locator("#chapter-5 .answered")).to_be_visible()

    press(page, "Escape")
    expect(page.get_by_role("button", name="Present")).to_be_focused()
    expect(page.locator(".answered")).to_have_count(0)
    click(page, "Next chapter")
    expect(page.locator(".answered")).to_contain_text("Not quite.")


def test_quick_presses_all_count_and_a_vote_gets_its_verdict(visit):
    page = visit("lesson", present=1)
    press(page, *["PageDown"] * 13, *["PageUp"] * 3)
    assert_keys(page, chapter="6")
    page.get_by_role("slider").press("ArrowLeft")
    assert_keys(page, layers="1")
    click(page, "They stay the same")
    expect(page.locator(".answered")).to_contain_text("Right.")
    click(page, "Next (Page Down)")
    assert_keys(page, chapter="7", present="1")
    page.go_back()
    expect(page.locator("[data-presenting] #chapter-6 .answered")).to_be_visible()
    click(page, "Leave (Esc)")
    expect(page.locator(".contents")).to_be_visible()


def test_play_works_and_stops_when_the_chapter_turns(visit):
    page = visit("lesson", chapter=13, present=1)
    page.locator("[data-act=play]").click()
    page.wait_for_url("**step=2**")
    press(page, "PageDown", "PageDown")
    assert keys_of(page) == {"v": "1", "chapter": "14", "present": "1"}


def test_leaving_the_full_screen_leaves_present(visit):
    page = visit("lesson")
    click(page, "Present")
    page.wait_for_function("document.fullscreenElement")
    page.evaluate("document.exitFullscreen()")
    expect(page.locator(".contents")).to_be_visible()
    settle(page)
    assert "present" not in keys_of(page)


@pytest.mark.parametrize("path", ["", "lesson"])
def test_a_slide_is_accessible(visit, path):
    page = visit(path, present=1)
    assert not Axe().run(page, context=".rv").response["violations"]


def test_a_chinese_answer_closes_only_the_quotes_that_it_opens(visit):
    page = visit("lesson", chapter=13, present=1, lang="zh")
    press(page, "PageDown")
    expect(page.locator(".answered strong").first).to_have_text("答案：还是 0.70。")


def test_a_phone_shows_the_ordinary_page(visit):
    page = visit("lesson", present=1, size=(390, 844))
    expect(page.locator(".lead")).to_be_visible()
    expect(page.locator(".remote")).to_be_hidden()
