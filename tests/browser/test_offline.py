import pytest
from playwright.sync_api import expect

from rnnviz.pages.explore import offline
from tests.helpers import scene

LONG_WORDS = "internationalization notwithstanding misunderstandings characteristically " * 3
# The least room between the neighbouring labels under a chart, across the way that they stand
LEAST_GAP = """plot => {
  const boxes = [...plot.querySelectorAll(".xtick text")].map(text => text.getBoundingClientRect());
  const angle = Math.abs(plot.chart.layout.xaxis.tickangle) * Math.PI / 180;
  const gaps = boxes.slice(1).map((box, n) =>
    angle ? (box.right - boxes[n].right) * Math.sin(angle) - 14 : box.left - boxes[n].right);
  return Math.min(...gaps);
}"""


@pytest.fixture
def open_saved(browser, tmp_path):
    page = browser.new_page()
    errors = []
    page.on("pageerror", lambda error: errors.append(error))

    def open_page(width, **keys):
        path = tmp_path / f"{keys['view']}.html"
        path.write_bytes(offline.page(scene(**keys)))
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        page.wait_for_function("[...document.querySelectorAll('rv-plot')].every(p => p.drawn)")
        return page

    yield open_page
    page.close()
    assert not errors


def test_a_click_cannot_move_the_outline_away_from_the_numbers(open_saved):
    page = open_saved(1440, view="influence", step=1)
    expect(page.locator("button.chip").last).to_be_disabled()
    page.locator("#influence .nsewdrag").click(force=True)
    expect(page.locator("#influence .mark")).to_have_attribute("data-step", "1")


@pytest.mark.parametrize(("width", "view"), [(390, "states"), (1440, "compare"), (1440, "gates")])
def test_long_labels_stay_apart(open_saved, width, view):
    page = open_saved(width, view=view, cell="lstm", text=LONG_WORDS)
    for plot in page.locator("figure:not(#path) rv-plot").all():
        assert plot.evaluate(LEAST_GAP) >= 2
