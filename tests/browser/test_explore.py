import csv
import unicodedata

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from rnnviz.scene.settings import Settings
from scripts.harness import settle
from tests.browser.hands import (
    assert_keys,
    click,
    copied,
    download,
    files,
    keys_of,
    more,
    own,
    readout,
    states,
    unfold,
)
from tests.helpers import SENTENCES, close, numbers, pytorch_output


def test_the_numbers_on_the_page_are_pytorchs(visit, tmp_path):
    keys = {"text": "I saw the saw", "layers": 2, "bi": 1, "hidden": 4, "seed": 7}
    page, output = visit(**keys), pytorch_output(**keys)
    own(page, "[data-cell='1,1,1'].cell").click()
    assert_keys(page, step="2", dir="backward")
    close(readout(page), output[1, 4:], 5e-5)
    close(states(page), output[:, 4:])
    page.locator(".inside:visible summary").click()
    *parts, total, result = (
        [*map(numbers, row.locator("td").all_inner_texts())]
        for row in page.locator(".vectors:visible tbody tr").all()
    )
    close(
        [sum(part[unit][0] for part in parts) for unit in range(4)],
        [cell[0] for cell in total],
        2e-4,
    )
    close([cell[0] for cell in result], output[1, 4:], 5e-5)
    *products, added = (
        numbers(row.replace("\t", " "))
        for row in page.locator(".products:visible").first.locator("tbody tr").all_inner_texts()
    )
    close([x * w for _, x, w, _ in products], [product for *_, product in products], 3e-4)
    assert len(products) == 8 and added == parts[0][0]
    page.keyboard.press("Escape")
    files(page)
    rows = list(csv.reader(download(page, "CSV", tmp_path).open(encoding="utf-8-sig")))
    close([[float(cell) for cell in row[4:]] for row in rows[-4:]], output[:, 4:])
    click(page, "States")
    assert download(page, "PNG", tmp_path).read_bytes().startswith(b"\x89PNG")


def test_awkward_sentences_show_as_typed(visit):
    page = None
    for case in SENTENCES:
        page = visit(text=case["text"], split=case["split"], size=(2400, 900), leaving=page)
        if case["tokens"] is None:
            expect(page.get_by_role("alert")).to_have_text("Type a sentence to begin.")
            continue
        tokens = [unicodedata.normalize("NFC", token) for token in case["tokens"]]
        assert_keys(page, v="1")
        assert keys_of(page).get("text", "我在画画") == case["text"]
        assert own(page, ".word").all_text_contents() == tokens
        click(page, "States")
        ticks = [
            tick.replace("\u200b", "")
            for tick in page.locator("#states .xtick text").all_text_contents()
        ]
        assert ticks == [f"{token}{step}" for step, token in enumerate(tokens, 1)]
        page.locator("#states .nsewdrag").hover(position={"x": 5, "y": 5})
        expect(page.locator("#states .hovertext")).to_contain_text(tokens[0])


@pytest.mark.parametrize(
    "pair",
    ["layers=999", "hidden=-1", "memory=nan", "hidden=inf", "seed=1e99", "cell=foo", "model=../x"],
)
def test_a_bad_key_is_named_and_the_others_hold(visit, pair):
    key, value = pair.split("=")
    page = visit(text="a b", **{key: value})
    expect(page.get_by_role("alert")).to_contain_text(f"“{key}”")
    close(states(page), pytorch_output(text="a b"))


def test_other_links(visit):
    page = visit(utm_source="x", **{"from": "groupmessage"})
    assert not page.get_by_role("alert").count()
    page = visit(v=99, leaving=page)
    expect(page.get_by_role("alert")).to_contain_text("newer version")
    page = visit(text="画" * 257, leaving=page)
    expect(page.get_by_role("alert")).to_contain_text("limit is 256")
    expect(page.get_by_label("Sentence", exact=True)).to_have_value("画" * 257)
    page = visit(text="我在画画" * 64, act="relu", memory=2, hidden=64, layers=6, leaving=page)
    expect(page.get_by_role("alert")).to_contain_text("exploded at step")
    assert "NaN" not in page.locator(".rv").inner_text() and max(map(max, states(page))) > 0.5


def test_steps_follow_the_order_of_computation_without_the_server(visit, own_app):
    page = visit(url=f"{own_app.url}/?layers=2&bi=1&text=a+b&hidden=40")  # with a heatmap
    own_app.process.kill()
    own_app.process.wait()
    own(page, ".stage").focus()
    visited = []
    for _ in range(8):
        own(page, ".stage").dispatch_event("keydown", {"key": "ArrowRight"})
        visited.append(own(page, ".cell.chosen").get_attribute("data-cell"))
        assert page.locator("#states .mark").get_attribute("data-step") == str(
            int(visited[-1][-1]) + 1
        )
    assert visited == ["0,0,0", "0,0,1", "0,1,1", "0,1,0", "1,0,0", "1,0,1", "1,1,1", "1,1,0"]


def test_play_and_fold(visit):
    page = visit()
    click(page, "▶ Play")
    expect(page.locator(".cell.later")).not_to_have_count(0)
    expect(page.get_by_role("button", name="▶ Play")).to_be_visible(timeout=20_000)
    click(page, "Folded")
    expect(own(page, ".cell.state")).to_have_count(1)


def test_memory_redraws_while_it_is_dragged(visit):
    page = visit()
    box, before = page.locator("input[bind=memory]").bounding_box(), page.evaluate("history.length")
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] - 5, box["y"] + box["height"] / 2, steps=10)
    expect(page.locator("p.point")).to_contain_text("because the network has no memory")
    assert page.evaluate("history.length") == before + 1


@pytest.mark.xdist_group("classroom")
def test_a_link_survives_a_new_browser_a_new_server_and_a_change_of_language(visit, app, classroom):
    page = visit(view="weights")
    page.get_by_label("Sentence", exact=True).fill("a&b 画 画")
    page.get_by_role("slider", name="Layers").press("ArrowRight")
    assert_keys(page, layers="2", text="a&b 画 画")
    page.get_by_label("W_hh 1, 1", exact=True).click()
    for key in ["1", "Tab", "2", "Tab", "-", "3", "Tab"]:
        page.keyboard.press(key)
    assert_keys(page, edits="hh2f_1_h1_1 hh2f_1_h2_2 hh2f_1_h3_-3")
    click(page, "Network")
    own(page, ".word").nth(1).click()
    assert_keys(page, step="2")
    link, drawn, chosen = copied(page, "Copy link"), states(page), readout(page)
    assert link == page.url
    click(page, "中文")
    expect(page.get_by_role("slider", name="层数")).to_have_value("2")
    assert (states(page), readout(page)) == (drawn, chosen)
    again = visit(url=link.replace(app.url, classroom.url), locale="zh-CN")
    assert (states(again), readout(again)) == (drawn, chosen)
    expect(again.get_by_label("句子", exact=True)).to_have_value("a&b 画 画")


def test_new_weights_and_reset(visit):
    page = visit(hidden=9)
    more(page)
    click(page, "New weights")
    assert "seed" in keys_of(page)
    click(page, "Reset")
    assert page.url.endswith("/?v=1")
    close(states(page), pytorch_output())


def test_pointing_at_a_token_shows_what_choosing_it_would(visit):
    page = visit(view="influence", step=1)
    chips = page.locator(".influenced .chip")
    moved = "chips => chips.map(chip => +(chip.style.borderStyle !== 'dashed')).join('')"
    assert chips.evaluate_all(moved) == "1000" + "1111" + "1111"
    chips.nth(2).hover()
    assert chips.evaluate_all(moved) == "0010" + "0011" + "1111"
    page.locator("p.point").hover()
    assert chips.evaluate_all(moved) == "1000" + "1111" + "1111"
    chips.nth(2).click()
    page.locator("p.point").hover()
    expect(page.locator("p.point")).to_contain_text("(step 3) changes 2 of the 4 steps")
    assert chips.evaluate_all(moved) == "0010" + "0011" + "1111"


def test_typing_a_second_sentence_compares_the_two_and_keeps_the_focus(visit):
    page = visit(view="influence")
    page.get_by_label("Second sentence").fill("我在看画")
    expect(page.locator("p.point")).to_contain_text("画→看 reaches 2 of 4")
    expect(page.get_by_label("Second sentence")).to_be_focused()


def test_replacing_a_token(visit):
    page = visit(view="influence", step=2)
    page.get_by_label("Replace token 2 with").fill("想")
    page.keyboard.press("Enter")
    expect(page.locator("p.point")).to_contain_text("在→想 reaches 3 of 4")


@pytest.mark.parametrize(
    ("dark", "locale", "size"), [(False, "en-US", (1440, 900)), (True, "zh-CN", (390, 844))]
)
def test_every_page_is_accessible_and_fits(visit, dark, locale, size):
    views = [("", {"view": view, "cell": "gru", "bi": 1}) for view in Settings.options("view")]
    page = None
    for path, keys in [
        *views,
        ("lesson", {"chapter": 7}),
        ("train", {"task": "own"}),
        ("train", {}),
        ("real-text", {}),
    ]:
        page = visit(path, dark=dark, locale=locale, size=size, leaving=page, **keys)
        found = Axe().run(page, context=".rv").response["violations"]
        serious = [
            (v["id"], v["nodes"][0]["html"])
            for v in found
            if v["impact"] in ("serious", "critical")
        ]
        assert not serious, (path, keys)
        assert page.locator(".rv").evaluate("root => root.scrollWidth <= root.clientWidth + 1"), (
            path,
            keys,
        )


@pytest.mark.parametrize("size", [(1440, 900), (390, 844)])
@pytest.mark.parametrize(
    "text", ["我在画画", "the quick brown fox jumps over the internationalization"]
)
def test_every_label_of_the_gates_is_inside_the_chart(visit, size, text):
    page = visit(view="gates", cell="lstm", text=text, hidden=64, size=size)
    unfold(page)
    outside = """(plot) => {
      const box = plot.getBoundingClientRect();
      const cut = ({ left, right, top }) => left < box.left || right > box.right || top < box.top;
      const labels = [...plot.querySelectorAll("text")];
      return labels.filter((text) => cut(text.getBoundingClientRect())).length;
    }"""
    assert page.locator("#gates .xtick").count() >= 4
    assert page.locator("#gates rv-plot").evaluate(outside) == 0


def test_progress_shows_and_then_goes(visit):
    page = visit(text=" ".join(f"w{n}" for n in range(256)), cell="lstm", layers=6, hidden=64, bi=1)
    page.locator("#bar").get_by_role("button", name="Memory").click()
    expect(page.get_by_text("Computing…")).to_be_visible()
    expect(page.locator("#fading .scatterlayer")).to_be_visible()
    expect(page.get_by_text("Computing…")).to_have_count(0)


@pytest.mark.parametrize("size", [(1440, 900), (390, 844)])
def test_back_and_forward_return_to_each_page_as_it_was_left(visit, size):
    page = visit(text="hello world", cell="gru", size=size)
    assert_keys(page, v="1")
    seen = [page.url]
    for name, ending in [
        ("Lesson", "/lesson?v=1"),
        ("Explore", seen[0]),
        ("Train", "/train?v=1&task=en"),
    ]:
        page.locator("#pages").get_by_role("link", name=name, exact=True).click()
        settle(page)
        assert page.url.endswith(ending)
        seen.append(page.url)
    for url, title in zip(
        seen[-2::-1], ["Watch a recurrent", "One token", "Watch a recurrent"], strict=True
    ):
        page.go_back()
        expect(page.locator(".rv h1")).to_contain_text(title)
        assert page.url == url
    expect(page.get_by_label("Sentence", exact=True)).to_have_value("hello world")
    page.go_forward()
    expect(page.locator(".rv h1")).to_contain_text("One token")


def test_a_language_models_line_ends_survive_the_box_and_the_link(visit):
    page = visit()
    more(page)
    page.locator("select[bind=model]").select_option("shakespeare-rnn")
    box = page.locator("textarea[bind=text]")
    expect(box).to_have_value("To be, or not to be")
    box.fill("")
    expect(page.locator("#below [role=alert]")).to_be_visible()
    page.keyboard.type("A:\nO \n")
    assert_keys(page, text="A:\nO \n")
    page.reload()
    settle(page)
    expect(box).to_have_value("A:\nO \n")
    expect(own(page, ".stage .word")).to_have_text(list("A:↵O␣↵"))
    page.get_by_role("link", name="Let this model write").click()
    assert_keys(page, model="shakespeare-rnn")
    assert "/write?" in page.url
