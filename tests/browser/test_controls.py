"""The controls under the hand: by mouse, key and finger, on a laptop and on a phone."""

import json

import torch
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from rnnviz.core.draw import MAX_UNITS
from rnnviz.palette import LIGHT
from scripts.harness import settle
from tests.browser.hands import assert_keys, click, heatmap, keys_of, more, states
from tests.helpers import close, pytorch_output, scene

PHONE = (390, 844)

# Notes each message, and holds it back while `held` is a list. Notes the thumb at every page.
WATCH = """(slider) => {
  Object.assign(window, { messages: [], thumbs: [], held: null });
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    messages.push(new TextDecoder().decode(message).match(/"patches":(\\[.*?\\])/)[1]);
    if (held) held.push(() => send.call(this, message));
    else send.call(this, message);
  };
  const { board } = slider.closest(".rv");
  const show = board.show.bind(board);
  board.show = (page, pending) => {
    show(page, pending);
    thumbs.push([page.state.hidden, slider.valueAsNumber]);
  };
}"""
LET_GO = "() => { const waiting = held; held = null; for (const send of waiting) send(); }"


def along(slider, share):
    box = slider.bounding_box()
    return {"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}


def test_the_picture_follows_a_drag_and_the_newest_value_wins(visit):
    page = visit(step=1, view="states")
    slider = page.get_by_role("slider", name="Hidden units")
    assert_keys(page, v="1")
    slider.evaluate(WATCH)
    page.mouse.move(**along(slider, 0.25))
    page.mouse.down()
    settle(page)
    first = int(slider.input_value())
    close(heatmap(page), pytorch_output(hidden=first))  # with the button still down

    page.evaluate("held = []; messages = []; thumbs = []")
    page.mouse.move(**along(slider, 0.5))
    second = int(slider.input_value())
    page.mouse.move(**along(slider, 1.1), steps=12)
    page.mouse.up()
    assert page.evaluate("messages.length") == 1
    page.evaluate(LET_GO)
    assert_keys(page, hidden=str(MAX_UNITS))

    messages = [json.loads(text) for text in page.evaluate("messages")]
    sent = [int(item["patch"]["hidden"]) for message in messages for item in message]
    assert first < second < MAX_UNITS
    assert sent == [second, MAX_UNITS]
    assert page.evaluate("thumbs") == [[second, MAX_UNITS], [MAX_UNITS, MAX_UNITS]]
    close(heatmap(page), pytorch_output(hidden=MAX_UNITS))


def test_a_control_keeps_its_place_and_focus_as_notices_come_and_go(visit):
    keys = {"text": "我在画画" * 64, "act": "relu", "hidden": 64, "memory": 0}
    page = visit(**keys, view="pytorch", cell="no such")
    expect(page.get_by_role("alert")).to_contain_text("“cell”")
    slider = page.get_by_role("slider", name="Memory")
    element, place = slider.element_handle(), slider.bounding_box()
    slider.focus()
    for key, memory, alerts in [("ArrowRight", "0.05", 0), ("End", "2", 1), ("Home", "0", 0)]:
        page.keyboard.press(key)
        assert_keys(page, memory=memory)
        assert page.get_by_role("alert").count() == alerts
        assert element.evaluate("slider => slider === document.activeElement")
        assert element.bounding_box() == place

    page.get_by_label("Sentence", exact=True).fill("")  # no picture at all
    expect(page.get_by_role("alert")).to_have_text("Type a sentence to begin.")
    assert element.bounding_box() == place
    page.get_by_role("switch", name="Bidirectional").press("Space")
    assert_keys(page, bi="1")
    page.go_back()
    expect(page.get_by_role("switch", name="Bidirectional")).not_to_be_checked()


def test_on_a_phone_a_finger_drags_with_the_picture_in_sight(visit):
    page = visit(size=PHONE)
    for part in ("#pages", "h1", "#controls .main", "input[bind=text]", "p.point", ".stage"):
        expect(page.locator(part).first).to_be_in_viewport(ratio=1)
    page.locator(".rv").evaluate("board => board.scrollIntoView({ block: 'end' })")
    expect(page.locator("h1")).not_to_be_in_viewport()
    expect(page.locator("#controls .main")).to_be_in_viewport(ratio=1)

    slider = page.get_by_role("slider", name="Memory")
    place = slider.bounding_box()
    devtools = page.context.new_cdp_session(page)

    def touch(kind, *shares):
        points = [along(slider, share) for share in shares]
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    touch("touchStart", 0.5)
    for share in (0.3, 0.1, -0.05):
        touch("touchMove", share)
    assert_keys(page, memory="0")
    worked = scene()
    each_alone = [worked.model.rnn(x[None])[0].detach() for x in worked.trace.inputs]
    close(states(page), torch.cat(each_alone))  # with the finger still down
    assert slider.bounding_box() == place
    touch("touchEnd")
    devtools.detach()


def test_a_bad_number_is_named_and_loses_nothing(visit):
    page = visit(seed=7, size=PHONE)
    more(page)
    box = page.get_by_role("spinbutton", name="Seed")
    for typed in ("-1", "1.5", "4294967296", ""):
        box.fill(typed)
        box.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("0 to 4294967295. Until then it stays 7.")
        page.get_by_role("slider", name="Layers").press("ArrowRight")
        settle(page)
        assert (box.input_value(), keys_of(page)["seed"]) == (typed, "7")
    assert not Axe().run(page, context="#controls, #pages").response["violations"]
    box.fill("8")
    box.press("Enter")
    assert_keys(page, seed="8", layers="5")
    assert not page.get_by_role("alert").count()
    close(states(page), pytorch_output(seed=8, layers=5))
    click(page, "Reset")
    expect(box).to_have_value("42")

    page.get_by_role("link", name="Train", exact=True).click()
    rate = page.get_by_role("spinbutton", name="Learning rate")
    rate.fill("0")
    rate.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Until then it stays 0.02.")
    rate.fill("0.00015")
    page.get_by_role("slider", name="Training steps").press("ArrowRight")
    assert_keys(page, rate="0.00015", steps="130")


_SKETCHED = """(plot, [units, steps]) => {
  const { canvas } = plot;
  const left = 24 * devicePixelRatio; // the units' numbers
  const colour = (unit, step) => {
    const x = left + ((step + 0.1) * (canvas.width - left)) / steps;
    const y = ((unit + 0.5) * canvas.height) / units;
    return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data.slice(0, 3)];
  };
  const rows = Array.from({ length: steps }, (_, step) => step);
  return rows.map((step) => Array.from({ length: units }, (_, unit) => colour(unit, step)));
}"""


def test_a_held_slider_sketches_pytorchs_states_and_plotly_draws_them_on_release(visit):
    page = visit(view="states")
    plot = page.locator("#states rv-plot")
    box = page.get_by_role("slider", name="Hidden units").bounding_box()
    page.mouse.move(box["x"] + 0.1 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.15 * box["width"], box["y"] + box["height"] / 2, steps=4)
    hidden = int(page.get_by_role("slider", name="Hidden units").input_value())
    assert_keys(page, hidden=str(hidden))
    page.wait_for_function("p => p.shown === p.given.spec", arg=plot.element_handle())
    expect(plot.locator("canvas")).to_be_visible()
    values = pytorch_output(hidden=hidden)[..., None]
    zero, positive, negative = (
        torch.tensor([*bytes.fromhex(LIGHT[role][1:])]) for role in ("zero", "positive", "negative")
    )
    expected = zero + values.abs() * (torch.where(values > 0, positive, negative) - zero)
    assert (torch.tensor(plot.evaluate(_SKETCHED, [hidden, 4])) - expected).abs().max() <= 1
    page.mouse.up()
    settle(page)
    expect(plot.locator("canvas")).to_be_hidden()
    close(heatmap(page), pytorch_output(hidden=hidden))
