"""From a key press to the paint, in Chromium, beside the floor app.

Every run times the floor app anew, and then each case. The median of the runs' ratios is judged.
`python -m benchmarks.paint WORD …` takes only the cases that have one of the words in their names.
"""

import sys
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from statistics import median
from typing import NamedTuple
from urllib.parse import urlencode

import psutil
from playwright.sync_api import Page

from benchmarks.report import report, report_runs
from scripts.harness import PAINTED, chromium, serving, settle, streamlit

RUNS = 5
PRESSES = 6  # in a run, after one that warms the page up
MOVES = 40  # of the mouse in a drag: one for each of the slider's values

# Started by the next key press. It looks at every frame, and ends after the paint of the first
# finished one. It gives the milliseconds, and the count of frames in which a picture was blank.
_WATCH = """(finished) => {
  const done = new Function(`return ${finished}`);
  const blank = "rv-plot:not(:has(image, .js-line)), rv-diagram:not(:has(.cell))";
  window.measured = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
    let blanks = 0;
    const frame = () => {
      // A chart in a closed fold is not drawn until the fold is opened.
      if ([...document.querySelectorAll(blank)].some((one) => one.checkVisibility())) blanks += 1;
      if (!done()) return requestAnimationFrame(frame);
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve([performance.now() - timeStamp, blanks]);
      port2.postMessage(0);
    };
    requestAnimationFrame(frame);
  }, { once: true, capture: true }));
}"""

# Notes the time of each frame in which the diagram has new numbers.
_NOTE_PICTURES = """() => {
  window.pictures = [];
  const numbers = () => document.querySelector(".readout").textContent;
  let last = numbers();
  const frame = () => {
    if (numbers() !== last) {
      last = numbers();
      pictures.push(performance.now());
    }
    requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);
}"""

# True once the page shows {n} hidden units.
_APP_SHOWS = f"document.querySelector('.rv')?.board.state.hidden === {{n}} && ({PAINTED})()"
_FLOOR_SHOWS = "document.querySelector('[data-testid=stText]')?.textContent === 'value {n}'"


def words(count: int) -> str:
    return " ".join(f"w{n % 200}" for n in range(count))


def press(page: Page, key: str, finished: str) -> float:
    """Milliseconds from the key to the paint at which the JS expression `finished` holds."""
    page.evaluate(_WATCH, finished)
    page.keyboard.press(key)
    milliseconds, blanks = page.evaluate("window.measured")
    if blanks:
        raise RuntimeError(f"{blanks} blank frames")
    page.wait_for_timeout(250)
    return float(milliseconds)


def slide(
    page: Page, url: str, run: int, keys: dict[str, object], shows: str = _APP_SHOWS
) -> float:
    """The median press on the hidden-units slider. Each size is new, so no cache helps."""
    hidden = int(str(keys.get("hidden", 5)))
    page.goto(f"{url}/?{urlencode(keys)}&seed={42 + run}")
    page.get_by_role("slider", name="Hidden units").focus(timeout=90_000)
    page.wait_for_function(shows.replace("{n}", str(hidden)), timeout=90_000)
    page.wait_for_timeout(1000)
    key, sign = ("ArrowLeft", -1) if hidden > 5 else ("ArrowRight", 1)
    sizes = [hidden + sign * count for count in range(1, PRESSES + 2)]
    times = [press(page, key, shows.replace("{n}", str(size))) for size in sizes]
    return median(times[1:])


def drag(page: Page, url: str, run: int) -> float:
    """The median time between two pictures, while the mouse drags Memory from end to end."""
    page.goto(f"{url}/?seed={142 + run}&memory=0")
    settle(page)
    page.wait_for_timeout(1000)
    box = page.get_by_role("slider", name="Memory").bounding_box()
    assert box is not None
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + 4, middle)
    page.mouse.down()
    page.evaluate(_NOTE_PICTURES)
    page.mouse.move(box["x"] + box["width"] - 4, middle, steps=MOVES)  # one a frame
    page.mouse.up()
    settle(page)
    return float(median(later - earlier for earlier, later in pairwise(page.evaluate("pictures"))))


def step(page: Page, url: str, run: int) -> float:
    """The median press that moves to the diagram's next step."""
    page.goto(f"{url}/?seed={42 + run}")
    settle(page)
    page.locator(".stage").first.focus()
    chosen = "document.querySelector('.cell.chosen').dataset.cell === '0,0,{}'"
    return median(press(page, "ArrowRight", chosen.format(n % 4)) for n in range(PRESSES))


def write_step(page: Page, url: str, run: int, model: str, first: int) -> float:
    """The median press on Write's Step button, from the step `first` on."""
    page.goto(f"{url}/write?model={model}&step={first}")
    settle(page)
    page.get_by_role("button", name="Step ›").focus()
    shows = "document.querySelector('rv-writer').dataset.step === '{}'"
    return median(press(page, "Enter", shows.format(first + n)) for n in range(1, PRESSES + 1))


class PaintCase(NamedTuple):
    name: str
    measure: Callable[[Page, str, int], float]  # milliseconds, from the app's address and the run
    target: float


def _sliding(name: str, target: float, **keys: object) -> PaintCase:
    return PaintCase(name, partial(slide, keys=keys), target)


_MEDIUM = {"text": words(16), "hidden": 16}
_LARGE = {"text": words(32), "layers": 3, "hidden": 32, "bi": 1}
_LARGEST = {"text": words(256), "layers": 6, "hidden": 64, "bi": 1}
_CASES = [
    _sliding("The worked example", 1.25),
    PaintCase("A redraw during a drag", drag, 1),
    PaintCase("A step in the diagram", step, 0.5),
    _sliding("32 tokens, 3 layers, 32 units, both directions", 2.5, **_LARGE),
    _sliding("View Memory, 16 tokens, 16 units", 2, **_MEDIUM, view="influence"),
    _sliding("View Memory, with a second sentence", 2, **_MEDIUM, view="change"),
    _sliding("View Gates, LSTM", 4, **_MEDIUM, view="gates", cell="lstm"),
    _sliding("View Learning", 2, view="learning"),
    _sliding("The largest settings, RNN", 20, **_LARGEST),
    _sliding("The largest settings, LSTM", 20, **_LARGEST, cell="lstm"),
    PaintCase("Step on Write, a poem", partial(write_step, model="quatrains-lstm", first=1), 1.5),
    PaintCase(
        "Step on Write, a play", partial(write_step, model="shakespeare-lstm", first=100), 1.5
    ),
]


def main(wanted: list[str]) -> None:
    cases = [case for case in _CASES if not wanted or any(word in case.name for word in wanted)]
    floors = []
    times: dict[str, list[float]] = {case.name: [] for case in cases}
    with (
        serving(streamlit("benchmarks/floor_app.py")) as floor_app,
        serving() as app,
        chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 1440, "height": 900}, locale="en")
        for run in range(RUNS):
            floors.append(slide(page, floor_app.url, run, {}, _FLOOR_SHOWS))
            for case in cases:
                times[case.name].append(case.measure(page, app.url, run))
        megabytes = psutil.Process(app.process.pid).memory_info().rss / 1e6
    for case in cases:
        report_runs(case.name, times[case.name], floors, "ms", case.target)
    report("The server's memory", megabytes, 600, "MB", 1)


if __name__ == "__main__":
    main(sys.argv[1:])
