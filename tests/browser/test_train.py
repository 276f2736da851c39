import re

import psutil
import pytest
from playwright.sync_api import expect

import rnnviz
from rnnviz.topics.tasks import TASKS
from scripts.harness import is_tracker, settle
from tests.browser.hands import (
    assert_keys,
    choose_task,
    click,
    download,
    heatmap,
    unfold_details,
    upload,
)
from tests.helpers import CASES, close, numbers


def train(page, button="Train all four"):
    click(page, button)
    expect(page.locator("#launcher")).to_contain_text("Done.", timeout=300_000)
    settle(page)


def explore(page, row):
    row.get_by_role("link", name="Open in Explore").click()
    expect(page.locator("#view-network .cell.state").first).to_be_visible()
    settle(page)


@pytest.mark.xdist_group("classroom")
def test_train_scrub_download_and_reopen(visit, app, classroom, tmp_path):
    page = visit("train", task="zh")
    expect(page.locator("#launcher")).to_contain_text("This is the default run")
    train(page, "Run it again")
    marks = [numbers(text) for text in page.locator(".score .mark").all_inner_texts()]
    scores = [(mark[0], mark[1] if len(mark) > 1 else 100) for mark in marks]
    assert all(ceiling - 5 < score <= ceiling for score, ceiling in scores) and scores[0][1] < 60
    assert [
        a.get_attribute("data-tag") for a in page.locator(".column .answer.forward[data-tag]").all()
    ][2:] == [
        "VERB",
        "NOUN",
    ]
    page.get_by_label("Go back in training").press("Home")
    expect(page.get_by_text("After 0 steps, the two")).to_be_visible()
    untrained = rnnviz.load(download(page, "Bidirectional RNN", tmp_path, "#model-files"))
    assert untrained.spec.training["steps"] == 0
    page.get_by_label("Go back in training").press("End")
    expect(page.get_by_text("After 120 steps, the two")).to_be_visible()
    model = rnnviz.load(download(page, "Bidirectional RNN", tmp_path, "#model-files"))
    assert (rnnviz.trace(model, "画").output != rnnviz.trace(untrained, "画").output).any()
    explore(page, page.locator("[data-network=birnn]"))
    click(page, "States")
    close(heatmap(page), rnnviz.trace(model, "我在画画").output[:, :16])
    again = visit(url=page.url.replace(app.url, classroom.url))
    expect(again.locator("#states .hm")).to_be_visible()
    assert heatmap(again) == heatmap(page)
    page.go_back()  # from States to Network
    settle(page)
    page.go_back()
    assert_keys(page, task="zh")
    expect(page.locator("#launcher")).to_contain_text("Done.")


def test_stop_a_killed_worker_and_divergence(visit, own_app):
    page = visit(url=f"{own_app.url}/train?task=zh&steps=1000&hidden=32")
    click(page, "Train all four")
    expect(page.locator("#launcher")).to_contain_text("Training:")
    unfold_details(page)
    expect(page.locator("#loss .scatter").first).to_be_visible()
    page.get_by_role("slider", name="Hidden units").press("ArrowLeft")
    expect(page.locator("#stale")).to_contain_text("Hidden units 32 → 31")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#launcher")).to_contain_text("Stopped early, at your request")
    page.get_by_role("button", name="Train all four").click()
    expect(page.locator("#launcher")).to_contain_text("Training:")
    for child in psutil.Process(own_app.process.pid).children():
        if not is_tracker(child):
            child.kill()
    expect(page.get_by_role("alert")).to_contain_text("ended unexpectedly")
    page = visit(url=f"{own_app.url}/train?task=zh&rate=100", leaving=page)
    train(page)
    expect(page.get_by_role("alert").first).to_contain_text("diverged")


def test_a_double_click_trains_and_stopping_keeps_the_finished_run(visit):
    page = visit("train", task="zh", steps=10, hidden=32)
    train(page)
    page.get_by_role("slider", name="Training steps").fill("1000")
    settle(page)
    start = page.get_by_role("button", name="Train all four")
    start.click()
    expect(page.locator("#launcher")).to_contain_text("Training:")
    page.locator("#launcher button").first.click(force=True)  # the second half, however late
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#stale")).to_contain_text("Training steps 10 → 1000")
    click(page, "The unfinished run")
    expect(page.locator("#stale")).to_have_count(0)


def test_remembering(visit):
    page = visit("train", task="recall", delay=4, steps=60)
    train(page, "Train them all")
    expect(page.locator("p.point")).to_contain_text("Never remembered: Window")
    explore(page, page.get_by_role("row", name="GRU"))
    expect(page.locator(".network").first.locator(".tagged").last).to_have_text("B")


def test_an_experiment_opens_on_its_results(visit):
    page = visit("train", task="zh", hidden=3)
    choose_task(page, "Why clip?")
    assert_keys(page, task="clipping")
    expect(page.locator("p.point")).to_contain_text("Clipping helped")
    expect(page.locator("#norms-unclipped")).to_contain_text("Blew up")
    explore(page, page.get_by_role("row", name="RNN with clipping"))
    expect(page.locator(".tagged").last).to_have_text("B")


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("size", [(1280, 720), (390, 844)])
def test_the_keyboard_reaches_each_task_and_its_picture_is_on_the_first_screen(visit, lang, size):
    page = visit("train", task="zh", lang=lang, size=size)
    menu = page.locator(".task-picker select")
    for task, listing in TASKS.items():
        assert_keys(page, task=task)
        settle(page)
        if listing.built_in:
            first = page.locator("#picture :is(.scores, figure, .sample)").first
            expect(first).to_be_in_viewport(ratio=1, timeout=5000)
        if listing.built_in and size == (1280, 720):
            expect(page.locator("#picture + .point")).to_be_in_viewport(ratio=1, timeout=5000)
        menu.press("ArrowDown")
        expect(menu).to_be_focused()


def test_own_data_stays_with_its_visitor(visit, tmp_path):
    page = visit("train", task="own", steps=20)
    upload(page, "data", "gbk.csv", (CASES / "labelled" / "table-gbk.csv").read_bytes())
    expect(page.get_by_role("alert")).to_contain_text("isn't UTF-8")
    page.get_by_label("Encoding").select_option("gb18030")
    expect(page.locator("#data summary")).to_contain_text("9 sentences, 29 tokens, 9 tags")
    page.get_by_label("Paste them here").fill("a/X b")
    expect(page.get_by_role("alert")).to_contain_text(
        "Line 1: “b” has no tag. Training still uses the earlier file, gbk.csv."
    )
    upload(page, "data", "big.txt", b"a/X\n" * 3_000_000)
    expect(page.get_by_role("alert").first).to_contain_text("10 MB")
    page.get_by_label("Encoding").select_option("utf-8")
    upload(page, "data", "template.csv", download(page, "template", tmp_path).read_bytes())
    expect(page.locator("#data summary")).to_contain_text("template.csv")
    train(page)
    page.get_by_label("Paste them here").press("Enter")
    choose_task(page, "English tagging")
    train(page)
    choose_task(page, "Your own data")
    expect(page.locator("#launcher")).to_contain_text("Done.")
    explore(page, page.locator("[data-network=rnn]"))
    stranger = visit(url=page.url)
    expect(stranger.get_by_role("alert")).to_contain_text("someone's own data")
    assert not visit("train", task="own", leaving=stranger).locator("summary").count()


def test_learning_from_a_list_and_writing_with_it(visit, tmp_path):
    page = visit("train", task="en")
    choose_task(page, "Next token")
    assert_keys(page, task="next", data="en")
    expect(page.get_by_role("slider", name="Hidden units")).to_have_value("64")
    page.get_by_role("slider", name="Training steps").fill("20")
    click(page, "My text")
    page.get_by_label("Paste it here").fill("\n".join(f"<i>{n}" for n in range(100)))
    expect(page.locator("#data summary")).to_contain_text("The list: 100 items")
    train(page, "Train them all")
    lstm = page.locator("[data-network=lstm]")
    expect(lstm.locator(".latest")).to_contain_text("<i>")
    path = download(page, re.compile("^Feedforward$"), tmp_path, "#model-files")
    assert rnnviz.write(rnnviz.load(path), "<", temperature=0).startswith("<i>")
    lstm.get_by_role("link", name="Open in Write").click()
    settle(page)
    assert "/write?" in page.url
    expect(page.get_by_label("Temperature", exact=True)).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
