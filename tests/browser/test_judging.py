from playwright.sync_api import expect

import rnnviz
from tests.browser.hands import assert_keys, choose_task, click, download, upload
from tests.browser.test_train import explore, train


def test_judging_the_grammar_and_a_file_of_ones_own(visit, tmp_path):
    page = visit("train", task="en")
    choose_task(page, "Judge a sentence")
    assert_keys(page, task="judge", data="en")
    train(page, "Run it again")
    click(page, "very fresh but quite salty")
    said = page.locator(".moves[data-network=rnn]")
    expect(said).to_contain_text(["says “negative”", "says “positive”"])

    click(page, "Your own texts")
    upload(
        page, "data", "reviews.csv", download(page, "Download a template", tmp_path).read_bytes()
    )
    expect(page.locator("#form-own_judged")).to_contain_text("reviews.csv")
    train(page, "Train both")
    expect(page.locator("table.confusion")).to_have_count(2)
    path = download(page, "Bag of words", tmp_path, "#model-files")
    assert rnnviz.load(path).spec.head.reads == "mean"
    explore(page, page.locator(".score[data-network=bag]"))
    expect(page.locator("#view-network")).to_contain_text("the average of all the states")
