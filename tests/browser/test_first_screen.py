"""What a newcomer sees and can do before scrolling."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from rnnviz.topics.memory.examples import LONG_TEXT
from rnnviz.words import Words
from scripts.harness import settle
from tests.browser.hands import assert_keys, click, keys_of, more, own, unfold
from tests.helpers import close, numbers, pytorch_output

LAPTOP = (1280, 720)
PHONE = (390, 844)


# All that takes a click or the focus, in our page or in Streamlit's frame, above this height
_CONTROLS_ABOVE = """(height) => {
  const all = document.querySelectorAll("a[href], button, input, select, textarea, summary");
  const inSight = [...all, ...document.querySelectorAll(".rv [tabindex='0']")].filter((control) => {
    const { width, bottom } = control.getBoundingClientRect();
    return control.checkVisibility({ visibilityProperty: true }) && width > 0 && bottom <= height;
  });
  return [...new Set(inSight)].map((control) => control.ariaLabel ?? control.textContent);
}"""

_FILLS = """(cell) =>
  [...cell.querySelectorAll("[fill]:not(.frame)")].map((tile) => tile.getAttribute("fill"))"""

# Whether the top edge of what has the focus is covered by a sticky part, or is off the screen
_FOCUS_IS_HIDDEN = """() => {
  const focused = document.activeElement;
  if (!focused.closest(".rv")) return false;
  const { left, width, top, bottom } = focused.getBoundingClientRect();
  const onTop = document.elementFromPoint(left + Math.min(width / 2, 8), Math.max(top + 3, 1));
  const cover = onTop?.closest(".panel, .faults, .pinned");
  return bottom < 0 || Boolean(cover && !cover.contains(focused));
}"""


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_few_controls_stand_above_the_picture(visit, lang):
    page = visit(size=LAPTOP, lang=lang)
    expect(page.locator("#pages .brand")).to_have_text("rnnviz")
    controls = page.evaluate(_CONTROLS_ABOVE, page.locator("rv-diagram").first.bounding_box()["y"])
    assert Words(lang)("control.memory") in controls and "Main menu" in controls
    assert len(controls) <= 26, controls


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_laptop_shows_two_different_columns_beside_two_equal_ones(visit, lang):
    page, output = visit(size=LAPTOP, lang=lang), pytorch_output()
    for part in page.locator("input[bind=text], p.point, .network, .player, .legend").all():
        expect(part).to_be_in_viewport(ratio=1)
    apart = (output[2] - output[3]).norm()
    close(numbers(page.locator("p.point").inner_text()), [3, 4, apart, 0], 5e-4)
    third, fourth = (page.locator(f".cell[data-cell='0,0,{step}']").all() for step in (2, 3))
    are_equal = [
        a.evaluate(_FILLS) == b.evaluate(_FILLS) for a, b in zip(third, fourth, strict=True)
    ]
    assert are_equal == [False, True]
    assert page.evaluate("window.Plotly") is None


@pytest.mark.parametrize("keys", [{"bi": 1}, {"layers": 3}, {"layers": 2, "bi": 1}])
def test_a_laptop_shows_a_deeper_network_down_to_its_tokens(visit, keys):
    page = visit(size=LAPTOP, **keys)
    for part in (".bracket.above text", ".word"):
        expect(page.locator(part).last).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_phone_shows_the_point_and_the_ways_to_start(visit, lang):
    t = Words(lang)
    page = visit(size=PHONE, lang=lang)
    for part in ("input[bind=memory]", "#front", ".claim", ".stage", ".bracket.above text"):
        expect(page.locator(part).first).to_be_in_viewport(ratio=1)
    expect(page.locator(".state").last).to_be_in_viewport(ratio=1)  # of the feedforward layer
    assert (
        len({slider.bounding_box()["y"] for slider in page.locator(".main .by-slider").all()}) == 1
    )
    assert len({tab.bounding_box()["y"] for tab in page.locator(".tabs > *").all()}) == 1

    click(page, t("explore.examples"))
    page.get_by_role("link", name=t("start.trained")).click()
    expect(page.locator(".claim strong")).to_have_text([t("tag.VERB"), t("tag.NOUN")])
    assert own(page, ".stage").evaluate("stage => stage.scrollWidth <= stage.clientWidth")

    click(page, t("explore.examples"))
    click(page, t("start.own"))
    page.keyboard.type("to be or not to be, that is the question")
    assert_keys(page, text="to be or not to be, that is the question")
    assert "model" not in keys_of(page)
    expect(page.locator(".claim")).to_contain_text("“to”")
    expect(own(page, ".bracket.above text")).to_be_in_viewport(ratio=1)

    page.get_by_role("link", name=t("start.lesson")).click()
    settle(page)
    assert "/lesson?" in page.url


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_the_menus_work_by_key_and_are_whole_on_the_screen(visit, size):
    page = visit(size=size)
    more(page)
    for name in ("files", "all-help", "examples"):
        opener, menu = page.locator(f"[popovertarget={name}]"), page.locator(f"#{name}")
        opener.press("Enter")
        expect(menu).to_be_in_viewport(ratio=1)
        assert not Axe().run(page, context="#front, #controls, #pages").response["violations"]
        page.keyboard.press("Escape")
        expect(menu).to_be_hidden()
    for key in ("Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert_keys(page, text="我在看画")
    expect(menu).to_be_hidden()
    expect(opener).to_be_focused()


@pytest.mark.parametrize(
    ("path", "keys"),
    [("", {"view": "weights"}), ("train", {}), ("write", {}), ("real-text", {})],
)
def test_the_focus_never_hides_under_a_sticky_panel(visit, path, keys):
    page = visit(path, size=(1280, 500), **keys)
    for key in ["Tab"] * 70 + ["Shift+Tab"] * 70:
        page.keyboard.press(key)
        assert not page.evaluate(_FOCUS_IS_HIDDEN), page.evaluate(
            "document.activeElement.outerHTML"
        )


def test_the_open_tab_is_in_sight_on_a_phone(visit):
    page = visit(size=PHONE, lang="en", view="pytorch")
    expect(page.locator(".tabs > [aria-pressed=true]")).to_be_in_viewport(ratio=0.95)


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("size", [PHONE, (360, 740)])
def test_the_names_of_the_tabs_stand_apart_on_a_phone(visit, size, lang):
    spare_width = """(tabs) => tabs.map((tab) => {
      const name = document.createRange();
      name.selectNodeContents(tab);
      return tab.getBoundingClientRect().width - name.getBoundingClientRect().width;
    })"""
    page = visit(size=size, lang=lang)
    settle(page)
    assert min(page.locator(".tabs > *").evaluate_all(spare_width)) >= 10


@pytest.mark.parametrize("path", ["", "train"])
def test_the_four_cells_leave_room_for_the_button_for_more_on_a_phone(visit, path):
    page = visit(path, size=PHONE, lang="en", cell="mingru")
    settle(page)
    cells = page.locator("#control-cell").bounding_box()
    assert page.locator("#controls .opener").bounding_box()["y"] < cells["y"] + cells["height"]


@pytest.mark.parametrize(("view", "chart"), [("network", "#states"), ("gates", "#gates")])
def test_the_selected_steps_name_is_whole_and_covers_no_label(visit, view, chart):
    faults = """(plot) => {
      const mark = plot.querySelector(".mark");
      const style = getComputedStyle(mark, "::after");
      const top = mark.getBoundingClientRect().top + Number.parseFloat(style.top);
      const bottom = top + Number.parseFloat(style.height);
      const box = plot.getBoundingClientRect();
      const labels = [...plot.querySelectorAll(".xtick text")];
      const covered = labels.filter((label) => {
        const place = label.getBoundingClientRect();
        return place.bottom > top && place.top < bottom;
      });
      return { cut: !(top >= box.top && bottom <= box.bottom), covered: covered.length };
    }"""
    page = visit(size=PHONE, view=view, cell="gru", text=LONG_TEXT["zh"], step=8)
    unfold(page)
    expect(page.locator(f"{chart} .mark")).to_have_attribute("data-badge", "妹 8")
    assert page.locator(f"{chart} rv-plot").evaluate(faults) == {"cut": False, "covered": 0}


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_language_button_is_clear_of_the_menu_on_a_phone(visit, lang):
    page = visit(size=PHONE, lang=lang)
    for width in (390, 375, 360):
        page.set_viewport_size({"width": width, "height": 800})
        language = page.locator("nav.pages .language").bounding_box()
        menu = page.get_by_role("button", name="Main menu").bounding_box()
        assert language["x"] + language["width"] <= menu["x"], width
