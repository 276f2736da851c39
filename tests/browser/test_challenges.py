import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from scripts.harness import settle
from tests.browser.hands import click, copied, keys_of, readout


def type_weight(page, name, text):
    box = page.get_by_label(name, exact=True)
    box.fill(text)
    box.press("Enter")
    settle(page)


def test_a_student_solves_one_and_a_teacher_opens_the_link(visit):
    page = visit("challenges")
    verdict = page.locator("#verdict")
    type_weight(page, "W_xh (, 1", "1")
    type_weight(page, "W_hh 1, 1", "1")
    expect(verdict.locator("code")).to_have_text("()")
    expect(page.locator("table.answers tr:has(.missed) td")).to_have_text([")", "0", "1.0000", "✗"])
    type_weight(page, "W_xh ), 1", "minus one")
    expect(page.get_by_role("alert")).to_contain_text("minus one")
    type_weight(page, "W_xh ), 1", "-1")
    expect(verdict).to_contain_text("Solved")

    page.get_by_text("Hint", exact=True).click()
    expect(page.locator(".work details p").first).to_be_visible()
    click(page, "Next challenge")
    expect(page.locator(".work details p").first).to_be_hidden()
    expect(page.get_by_label("W_hh 1, 1")).to_have_value("0")

    page = visit(url=copied(page, "Copy link"), leaving=page)
    expect(page.locator("#tally")).to_have_text("1 of 6 solved")
    page.get_by_role("button", name="1. Count").click()
    expect(page.locator("#verdict")).to_contain_text("Solved")
    page.get_by_role("link", name="Open in Explore").click()
    expect(page.locator(".bar .tabs")).to_be_visible()
    settle(page)
    assert readout(page) == [1]


def test_the_lesson_leads_back_to_the_work_as_it_was_left(visit):
    page = visit("challenges", challenge=2)
    type_weight(page, "b_h 1, 1", "-2")
    lesson = page.locator("#pages").get_by_role("link", name="Lesson")
    expect(lesson).to_have_css("font-weight", "600")
    lesson.click()
    page.locator(".lesson").get_by_role("link", name="Challenges").first.click()
    expect(page.get_by_label("b_h 1, 1")).to_have_value("-2")
    expect(page.locator("#verdict code")).to_have_text("!")


@pytest.mark.parametrize(
    ("dark", "locale", "size"), [(False, "en-US", (1440, 900)), (True, "zh-CN", (390, 844))]
)
def test_a_late_failure_is_in_sight_on_an_accessible_page(visit, dark, locale, size):
    leaky = "xh1f_1_g1_0.1 xh1f_2_g1_0.2 xh1f_3_g1_0.32 hh1f_1_i1_-1000"
    leaky += " b1f_1_i1_10 b1f_1_f1_5.7 b1f_1_o1_10"
    page = visit("challenges", dark=dark, locale=locale, size=size, challenge=5, keep=leaky)
    page.locator(".from-end").scroll_into_view_if_needed()
    expect(page.locator("table.answers tbody tr")).to_have_count(23)
    expect(page.locator("td.missed")).to_be_in_viewport()
    assert page.locator(".rv").evaluate("board => board.scrollWidth <= board.clientWidth")
    assert not Axe().run(page, context=".rv").response["violations"]


def test_own_weights_are_kept_across_tabs_and_beside_a_link(visit, app):
    page = visit("challenges", challenge=2)
    type_weight(page, "b_h 1, 1", "-2")
    with page.context.new_page() as second:
        second.goto(f"{app.url}/challenges?v=1&challenge=1")
        settle(second)
        type_weight(second, "W_hh 1, 1", "3")
    expect(page).to_have_url(re.compile("count=hh1f_1_h1_3&latch=b1f_1_h1_-2"))
    page.reload()
    settle(page)
    expect(page.get_by_role("heading", name="Your weights")).to_be_visible()

    page.goto(f"{app.url}/challenges?v=1&count=hh1f_1_h1_5")
    settle(page)
    type_weight(page, "W_hh 1, 1", "6")
    assert keys_of(page).keys() == {"v", "count"}
    click(page, "Show my own weights")
    page.go_back()
    expect(page.get_by_label("W_hh 1, 1")).to_have_value("6")

    page.goto(f"{app.url}/challenges?v=1")
    expect(page.get_by_label("W_hh 1, 1")).to_have_value("3")


def test_a_student_undoes_a_weight_with_back_and_goes_on(visit, app):
    page = visit("challenges")
    type_weight(page, "W_hh 1, 1", "1")
    type_weight(page, "b_h 1, 1", "9")
    page.go_back()
    expect(page.locator("#not-own")).to_contain_text("earlier weights")
    type_weight(page, "W_xh (, 1", "1")
    type_weight(page, "W_xh ), 1", "-1")
    page.goto(f"{app.url}/challenges?v=1&challenge=2")
    expect(page.locator("#tally")).to_have_text("1 of 6 solved")
