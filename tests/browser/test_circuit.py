import pytest
from playwright.sync_api import expect

from rnnviz.pages.explore import offline
from rnnviz.ui.markup import number
from scripts.harness import settle
from tests.helpers import scene

# The labels that overlap another, or that stand outside the picture
CROWDED = """(circuit) => {
  const labels = [...circuit.querySelectorAll("text:not(.minor, .block *), .block, .valve")];
  const box = (part) => part.getBoundingClientRect();
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  const isOutside = (a) => a.left < box(circuit).left - 1 || a.right > box(circuit).right + 1;
  const meetsAnother = (a) => labels.some((b) => b !== a && overlap(box(a), box(b)));
  return labels.filter((a) => isOutside(box(a)) || meetsAnother(a)).map((a) => a.textContent);
}"""


def state_at(step, **keys):
    return number(scene(**keys).selected("c")[step - 1, 0], 3)


def test_play_force_and_free_on_a_phone(visit):
    page = visit(view="gates", cell="lstm", size=(390, 844))
    new = page.locator("[data-wire=new]")
    assert page.locator(".circuit").evaluate(CROWDED) == []
    page.get_by_role("button", name="Play").click()
    for step in (1, 2, 3, 4):
        expect(new).to_have_text(state_at(step, cell="lstm"), timeout=20_000)
    expect(page.get_by_role("button", name="Play")).to_be_visible()

    page.get_by_role("group", name="Forget F").get_by_role("button", name="Shut").click()
    settle(page)
    expect(new).to_have_text(state_at(4, cell="lstm", force="1f_f1_0"))
    assert "force=1f_f1_0" in page.url
    page.get_by_role("button", name="Free all gates").click()
    expect(new).to_have_text(state_at(4, cell="lstm"))

    preset = page.locator("#machines button").first
    preset.click()
    expect(preset).to_have_attribute("aria-current", "true")  # so its weights are the ones that ran
    assert page.locator(".circuit").evaluate(CROWDED) == []


@pytest.mark.parametrize("cell", ["rnn", "gru", "lstm", "mingru"])
def test_the_saved_page_steps_against_the_sentence_in_the_backward_pass(browser, tmp_path, cell):
    found = scene(view="gates", cell=cell, bi=1, dir="backward")
    path = tmp_path / "gates.html"
    path.write_bytes(offline.page(found))
    page = browser.new_page(viewport={"width": 390, "height": 844})
    page.goto(path.as_uri())
    page.get_by_role("button", name="Next step").click()
    circuit = page.locator(".circuit:visible")
    state = found.selected(found.cell.carries[-1])
    expect(circuit.locator("[data-wire=old]")).to_have_text(number(state[3, 0], 3))
    expect(circuit.locator("[data-wire=new]")).to_have_text(number(state[2, 0], 3))
    assert circuit.evaluate(CROWDED) == []
    page.close()


def test_a_phone_shows_the_circuit_at_once_and_its_other_numbers_on_demand(visit):
    page = visit(view="gates", cell="lstm", size=(390, 844))
    circuit = page.locator(".circuit")
    expect(circuit).to_be_in_viewport(ratio=1)
    kept, bias = page.locator("[data-wire=kept]"), page.locator("[data-wire='f bias']")
    expect(kept).to_be_hidden()
    circuit.focus()
    expect(kept).to_be_visible()
    expect(bias).to_be_hidden()
    page.locator(".bench summary").press("Enter")
    page.get_by_role("button", name="Previous step").click()
    settle(page)
    expect(kept).to_be_visible()
    expect(bias).to_be_visible()


def test_the_selected_step_of_a_long_sentence_is_in_sight(visit):
    text = " ".join(f"word{number}" for number in range(60))
    page = visit(view="gates", cell="lstm", text=text, step=24)
    expect(page.locator('.steps .chip[aria-pressed="true"]')).to_be_in_viewport(ratio=1)
