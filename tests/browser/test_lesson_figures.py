"""The controls of the figures of the chapters from 9 on. test_lesson.py answers every chapter."""

import re

from playwright.sync_api import expect

from tests.browser.hands import assert_keys, click


def test_a_chosen_token_moves_both_networks_expectations(visit):
    page = visit("lesson", chapter=9)
    page.locator(".live .chip").nth(6).click()
    expect(page.locator(".rival").last).to_contain_text("It has read “my good”")
    expect(page.locator(".rival").first).to_contain_text("It sees only “d”")


def test_poems_are_whole_and_write_goes_on_with_the_first(visit):
    page = visit("lesson", chapter=10, lang="zh")
    poems = page.locator(".drafts .piece")
    first = poems.first.inner_text()
    click(page, "再写一次")
    assert_keys(page, seed="1")
    expect(poems.first).not_to_have_text(first, use_inner_text=True)
    assert poems.evaluate_all("all => all.every(poem => poem.scrollHeight <= poem.clientHeight)")

    line = poems.first.locator(".verse-line > span:last-child").first.inner_text()
    page.locator(".first-screen a[go]").click()
    expect(page.locator(".manuscript")).to_contain_text(line[:4], timeout=20_000)


def test_a_chosen_output_moves_the_attention(visit):
    page = visit("lesson", chapter=15, length=12)
    outputs = page.locator(".reversal .output")
    line = page.locator(".reversal .attention path").last  # from the last input
    expect(line).to_have_attribute("stroke-width", re.compile(r"^6\."))
    outputs.nth(5).click()
    assert_keys(page, step="6")
    expect(line).to_have_attribute("stroke-width", re.compile("^0"))


def test_the_rule_changes_both_outputs_alike(visit):
    page = visit("lesson", chapter=18)
    last_outputs = page.locator(".whereabouts .output:last-child")
    expect(last_outputs).to_have_text(["home + park"] * 2)
    click(page, "Delta rule")
    assert_keys(page, rule="delta")
    expect(last_outputs).to_have_text(["park"] * 2)
