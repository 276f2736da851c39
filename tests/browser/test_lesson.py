import functools
import http.server
import re
import threading

import pytest
from playwright.sync_api import expect

from rnnviz.pages.lesson.contents import CHAPTERS, prose
from scripts.harness import settle
from tests.browser.hands import assert_keys, click, copied, keys_of, readout, share
from tests.helpers import close, numbers, pytorch_output


@pytest.mark.parametrize("locale", ["zh-CN", "en-US"])
def test_every_chapter_and_every_link(visit, locale):
    page = visit(locale=locale)
    page.locator("#front a[href*=lesson][go]").click()
    for number in range(1, len(CHAPTERS) + 1):
        chapter = page.locator(f"#chapter-{number}")
        expect(chapter.locator("h1")).to_be_in_viewport()
        if prose("en")[number - 1].equation:
            expect(chapter.locator(".prose > .equation .math").first).to_be_visible()
        chapter.locator(".question button").first.click()
        expect(chapter.locator(".answered")).to_be_visible()
        paragraphs = chapter.locator("p.lead, .caption, .prose > p, .question")
        text = " ".join(paragraphs.all_inner_texts())
        assert not any(raw in text for raw in "*$_{^`")
        settle(page)
        here = copied(page, "复制链接" if locale == "zh-CN" else "Copy link")
        assert page.url == here
        shown = readout(page) if page.locator(".readout").count() else None
        for index in range(chapter.locator("a[go]").count()):
            chapter.locator("a[go]").nth(index).click()
            expect(chapter).to_have_count(0)
            expect(page.locator(".rv h1")).to_be_visible()
            settle(page)
            assert not page.get_by_role("alert").count()
            assert shown is None or readout(page) == shown
            page.go_back()
            expect(chapter.locator(".answered")).to_be_visible()
            assert page.url == here
        page.locator(".lesson > .row .primary").click()
    expect(page.locator("#tally")).to_be_visible()  # of the challenges


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_figure_and_answer_are_whole_on_the_first_screen(visit, lang):
    page = visit("lesson", lang=lang)
    for number, text in enumerate(prose(lang), 1):
        page.locator(".chapters button", has_text=text.name).first.click()
        chapter = page.locator(f"#chapter-{number}")
        expect(chapter.locator(".live")).to_be_in_viewport(ratio=1, timeout=20_000)
        chapter.locator(".question button").first.click()
        expect(chapter.locator(".answered")).to_be_in_viewport(ratio=1, timeout=20_000)
        settle(page)
        expect(chapter.locator(".live")).to_be_in_viewport(ratio=1, timeout=20_000)


@pytest.mark.parametrize("lang", ["zh", "en"])
@pytest.mark.parametrize("size", [(1280, 720), (390, 844)])
def test_the_whole_contents_are_on_the_first_screen(visit, lang, size):
    page = visit("lesson", lang=lang, size=size)
    opener = page.locator(".contents > button")
    if opener.is_visible():
        opener.click()
    entries = page.locator(".chapters :is(button, a)")
    expect(entries).to_have_count(len(CHAPTERS) + 1)
    for entry in entries.all():
        expect(entry).to_be_in_viewport(ratio=1, timeout=2000)


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_on_a_phone_every_verdict_lands_on_the_screen(visit, lang):
    page = visit("lesson", lang=lang, size=(390, 844))
    for number in range(1, len(CHAPTERS) + 1):
        option = page.locator(f"#chapter-{number} .question button").first
        option.evaluate("option => option.scrollIntoView({ block: 'end' })")
        option.click()
        settle(page)
        expect(page.locator(".answered")).to_be_in_viewport(ratio=0.99)
        page.locator(".lesson > .row .primary").click()


def test_a_reload_keeps_the_answers_and_the_link_does_not(visit):
    page = visit("lesson", chapter=2)
    click(page, "Neither")
    click(page, "Next chapter")
    click(page, "45")
    page.reload()
    expect(page.locator(".answered")).to_contain_text("Right.")
    click(page, "Back")
    expect(page.get_by_role("button", name="Neither")).to_have_attribute("aria-pressed", "true")
    assert_keys(page, chapter="2")
    assert keys_of(page).keys() == {"v", "chapter", "example"}


def test_an_answered_chapter_opens_on_the_figure_that_its_answer_speaks_of(visit):
    page = visit("lesson", chapter=6)
    click(page, "They change")
    expect(page.locator(".look-up")).to_be_hidden()
    click(page, "Back")
    assert_keys(page, chapter="5")
    assert keys_of(page).keys() == {"v", "chapter"}
    click(page, "Next chapter")
    assert_keys(page, chapter="6", layers="3")
    page.set_viewport_size({"width": 390, "height": 844})
    expect(page.locator(".look-up")).to_be_visible()


def test_a_change_of_language_keeps_a_sentence_chosen(visit):
    def expect_chosen(sentence):
        chosen = page.get_by_role("button", name=sentence, exact=True)
        expect(chosen).to_have_attribute("aria-pressed", "true")

    page = visit("lesson", chapter=2, example=3, lang="en")
    expect_chosen("we read a book")
    click(page, "we book a room")
    assert_keys(page, example="4")
    click(page, "中文")
    expect_chosen("我在画画")
    click(page, "我在看画")
    expect_chosen("我在看画")


def test_a_new_chapter_stops_play_and_takes_the_focus(visit):
    page = visit("lesson", chapter=3)
    page.locator("[data-act=play]").click()
    still_playing = page.evaluate("""() => {
        document.querySelector(".lesson > .row .primary").click();
        return document.querySelector("rv-diagram").playTimer !== 0;
    }""")
    assert not still_playing
    expect(page.locator("#chapter-4 h1")).to_be_focused()
    settle(page)
    assert "step" not in keys_of(page)


def test_the_unrolled_diagram_does_what_its_note_says(visit):
    page = visit("lesson", chapter=3, fold=0)
    expect(page.locator("rv-diagram .note")).to_contain_text("Click one to see how it is computed")
    page.locator(".cell.state").nth(2).click()
    close(readout(page), pytorch_output(text="we fish for fish")[2], 5e-5)


def test_a_chapter_by_its_number_in_the_path(visit):
    page = visit("lesson/3", lang="zh")
    expect(page.locator("h1")).to_have_text(prose("zh")[2].title)
    page = visit("lesson/99", leaving=page)
    expect(page.get_by_role("alert")).to_contain_text("chapter")


def test_on_a_phone_the_contents_unfold_and_joined_boxes_show_their_states(visit):
    page = visit("lesson", lang="zh", size=(390, 844))
    page.locator(".contents > button").click()
    page.locator(".chapters button").nth(6).click()
    click(page, "画一只猫")
    expect(page.locator(".chapters")).to_be_hidden()
    stripes = page.locator(".joined").first.locator(".stripes").all()
    widths = re.findall(r"h([\d.]+)", "".join(path.get_attribute("d") for path in stripes))
    assert len(widths) == 2 * 16 and all(float(width) > 1 for width in widths)


def test_an_embed_in_a_course_page(visit, tmp_path):
    page = visit(text='"画"', step=2)
    share(page)
    (tmp_path / "index.html").write_text(copied(page, "Copy embed code"))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as course:
        threading.Thread(target=course.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{course.server_port}/")
        course.shutdown()
    frame = page.frame_locator("iframe")
    close(
        numbers(frame.locator(".readout").first.inner_text().partition("=")[2]),
        pytorch_output(text='"画"')[1],
        5e-5,
    )
    frame.locator(".cell.state").first.click()
    expect(frame.locator("h2:visible")).to_contain_text("step 1")
    assert not frame.locator("h1, .tabs, nav, #controls").count()
    expect(frame.get_by_role("slider")).to_have_accessible_name("Memory")
