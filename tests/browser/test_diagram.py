"""The diagram's colours, its motion and its opened states, against PyTorch's own numbers."""

import numpy as np
import pytest
import torch
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from rnnviz.pages.explore import offline
from rnnviz.palette import LIGHT
from tests.browser.hands import assert_keys, click
from tests.helpers import close, numbers, pytorch_output, scene

FILLS = "tiles => tiles.map(tile => tile.getAttribute('fill'))"
# The texts that leave the drawing, or touch another
CRAMPED = """picture => {
  const frame = picture.getBoundingClientRect();
  const texts = [...picture.querySelectorAll(".nodes text")];
  const boxes = texts.map((text) => text.getBoundingClientRect());
  const inside = (box) => box.left >= frame.left && box.right <= frame.right + 1;
  const meet = (a, b) => a !== b && Math.abs(a.y - b.y) < 4 && a.left < b.right && b.left < a.right;
  const isCramped = (box) => !inside(box) || boxes.some((other) => meet(box, other));
  return texts.filter((_, index) => isCramped(boxes[index])).map((text) => text.textContent);
}"""
OPEN = ".inside:visible"


def rgb(colour):
    return np.array(list(bytes.fromhex(colour[1:])))


def assert_colours(part, values):
    """On the scale from −1 to 1."""
    places = values.detach().numpy().clip(-1, 1)[:, None]
    ends = np.where(places > 0, rgb(LIGHT["positive"]), rgb(LIGHT["negative"]))
    expected = rgb(LIGHT["zero"]) + abs(places) * (ends - rgb(LIGHT["zero"]))
    drawn = np.array([rgb(fill) for fill in part.locator(".tile").evaluate_all(FILLS)])
    np.testing.assert_allclose(drawn, expected, atol=4)


@pytest.fixture
def saved_page(browser, tmp_path):
    """Opens an offline page whose clock stands still until the test moves it."""
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:

        def open_page(**keys):
            path = tmp_path / "page.html"
            path.write_bytes(offline.page(scene(**keys)))
            page = context.new_page()
            page.clock.install(time=0)
            page.goto(path.as_uri())
            page.clock.pause_at(1000)
            return page

        yield open_page


def test_a_played_step_carries_the_real_terms_into_the_new_state(saved_page):
    keys = {"text": "a b c", "layers": 2, "bi": 1, "hidden": 4}
    found, page = scene(**keys), saved_page(**keys)
    network, rnn = page.locator(".network").first, found.model.rnn
    first = torch.nn.RNN(3, 4, bidirectional=True, dtype=found.trace.inputs.dtype)
    first.load_state_dict({k: v for k, v in rnn.state_dict().items() if "_l0" in k})
    below, output = first(found.trace.inputs)[0][1], pytorch_output(**keys)
    old, new = output[2, 4:], output[1, 4:]  # the second layer's backward pass, at step 2
    from_input, from_memory = rnn.weight_ih_l1_reverse @ below, rnn.weight_hh_l1_reverse @ old
    total = from_input + from_memory + rnn.bias_ih_l1_reverse + rnn.bias_hh_l1_reverse

    network.locator(".state[data-cell='1,1,2']").click()
    page.keyboard.press("Escape")
    click(page, "Next step (→)")
    state = network.locator(".state[data-cell='1,1,1']")
    page.clock.run_for(200)
    assert state.locator(".tile").count() == 0
    assert_colours(network.locator(".source.memory"), old)
    assert_colours(network.locator(".source.input"), below)
    page.clock.run_for(850)
    assert_colours(network.locator(".term.memory"), from_memory)
    assert_colours(network.locator(".term.input"), from_input)
    page.clock.run_for(450)
    assert_colours(network.locator(".result"), total)
    page.clock.run_for(500)
    assert_colours(network.locator(".result"), new)
    page.clock.run_for(500)
    assert page.locator(".passing *").count() == 0
    assert_colours(state, new)


def test_an_lstm_squashes_to_its_candidate_and_then_its_gates_make_the_state(saved_page):
    found, page = scene(cell="lstm"), saved_page(cell="lstm")
    network, lstm = page.locator(".network").first, found.model.rnn
    totals = lstm.weight_ih_l0 @ found.trace.inputs[0] + lstm.bias_ih_l0 + lstm.bias_hh_l0
    click(page, "▶ Play")
    page.clock.run_for(2000)
    assert_colours(network.locator(".result"), totals.chunk(4)[2].tanh())
    page.clock.run_for(550)
    expect(network.locator(".sign")).to_have_text("gates")
    assert_colours(network.locator(".result"), pytorch_output(cell="lstm")[0])


def test_nothing_moves_for_a_reader_who_asks_for_that(saved_page):
    page = saved_page()
    page.emulate_media(reduced_motion="reduce")
    click(page, "▶ Play")
    page.clock.run_for(200)
    assert page.locator(".passing *").count() == 0
    assert_colours(page.locator(".state.chosen").first, pytorch_output()[0])


def test_a_state_opens_its_sum_where_it_stands_and_closes_again(visit):
    page = visit(size=(1280, 720))
    state, card = page.locator(".cell.state").nth(2), page.locator(OPEN)
    expect(card).to_have_count(0)
    state.click()
    expect(card.locator("h2")).to_contain_text("step 3")
    expect(card).to_be_in_viewport(ratio=1)
    result = card.locator(".vectors tbody tr").last.locator("td").all_inner_texts()
    close(numbers(" ".join(result)), pytorch_output()[2], 5e-5)
    at, box = state.bounding_box(), card.bounding_box()
    assert 0 < box["x"] - at["x"] - at["width"] < 20
    assert not Axe().run(page, context=".rv").response["violations"]
    state.click()
    expect(card).to_have_count(0)

    page.keyboard.press("Enter")
    page.keyboard.press("ArrowLeft")
    expect(card.locator("h2")).to_contain_text("step 2")
    page.evaluate("addEventListener('keydown', () => { window.escaped = true })")
    page.keyboard.press("Escape")
    expect(card).to_have_count(0)
    assert not page.evaluate("window.escaped")


def test_a_card_names_its_network_in_the_pair(visit):
    page = visit(size=(1280, 720))
    page.locator(".cell.state").first.click()
    expect(page.locator(f"{OPEN} h2")).to_have_text("The sums at step 1, “我” · RNN")
    page.keyboard.press("Escape")
    page.locator(".cell.state").last.click()
    expect(page.locator(f"{OPEN} h2")).to_contain_text("step 4, “画” · feedforward")


def test_a_gated_state_opens_its_circuit(visit):
    page = visit(cell="gru", size=(390, 844))
    page.locator(".cell.state").nth(1).click()
    assert_keys(page, step="2")
    expect(page.locator(f"{OPEN} .circuit")).to_be_in_viewport()
    new = f"{pytorch_output(cell='gru')[1, 0]:.3f}".replace("-", "−")
    expect(page.locator(f"{OPEN} .circuit")).to_contain_text(new)


def test_a_lessons_state_opens_too(visit):
    page = visit("lesson", chapter=6)
    page.locator(".state[data-cell='1,0,2']").click()
    expect(page.locator(f"{OPEN} h2")).to_contain_text("step 3")
    result = page.locator(f"{OPEN} .vectors tbody tr").last.locator("td").all_inner_texts()
    close(numbers(" ".join(result)), pytorch_output(text="we fish for fish", layers=2)[2], 5e-5)


@pytest.mark.parametrize(
    "keys", [{"view": "learning"}, {"text": "a incomprehensibilities 画", "split": "spaces"}]
)
def test_no_text_is_cut_or_covered_on_a_phone(visit, keys):
    picture = visit(size=(390, 844), **keys).locator(".picture").first
    assert picture.evaluate(CRAMPED) == []
    assert "…" not in picture.text_content()


def test_the_drawing_follows_its_font_size_and_fills_a_given_height(visit):
    page = visit("lesson", chapter=3, fold=0, size=(1920, 1080))
    word, stage = page.locator(".word text").first, page.locator(".stage")
    usual = word.bounding_box()["width"]
    page.add_style_tag(content="#diagram { font-size: 22.5px; height: 900px; flex: none }")
    page.wait_for_function("document.querySelector('.picture').clientHeight > 700")
    assert word.bounding_box()["width"] == pytest.approx(1.5 * usual, rel=0.06)
    assert page.locator(".picture").bounding_box() == pytest.approx(stage.bounding_box(), abs=1)


def test_of_a_large_network_only_the_steps_in_sight_are_drawn(visit):
    page = visit(text="我在画画" * 64, layers=6, bi=1, step=200)
    expect(page.locator(".state.chosen")).to_have_attribute("data-cell", "5,0,199")
    assert page.locator(".cell.state").count() < 12 * 24


def test_a_walk_compares_two_states_only_once_it_has_computed_both(saved_page):
    page = saved_page()
    verdicts = page.locator(".bracket.above")
    counts = []
    for _ in range(4):
        click(page, "Next step (→)")
        page.clock.run_for(5000)
        counts.append(verdicts.count())
    assert counts[:3] == [0, 0, 0]
    assert counts[3] > 0
    expect(page.locator(".network").first).to_contain_text("different states")
