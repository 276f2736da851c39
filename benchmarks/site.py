"""The static site: how long it takes to build, and how often a dragged slider redraws.

The baselines are the promises: three minutes, and 30 pictures a second.
"""

import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from benchmarks.report import report
from rnnviz.pages.lesson.contents import CHAPTERS
from scripts.harness import PAINTED, chromium, serving_files, settle

_MOVES = 60

# Moves the slider a stop at a time, to and fro, each time the last picture has been painted.
_DRAG = f"""async (slider, moves) => {{
  const frame = () => new Promise(requestAnimationFrame);
  const times = [];
  let rises = true;
  slider.dispatchEvent(new PointerEvent("pointerdown", {{ bubbles: true }}));
  for (let move = 0; move < moves; move++) {{
    if (slider.value === (rises ? slider.max : slider.min || "0")) rises = !rises;
    slider.stepUp(rises ? 1 : -1);
    slider.dispatchEvent(new Event("input", {{ bubbles: true }}));
    do await frame(); while (!({PAINTED})());
    times.push(performance.now());
  }}
  dispatchEvent(new PointerEvent("pointerup"));
  return times;
}}"""


def sliders(page: Page, url: str) -> None:
    for number in range(1, len(CHAPTERS) + 1):
        page.goto(f"{url}/?chapter={number}")
        settle(page)
        for slider in page.get_by_role("slider").all():
            slider.scroll_into_view_if_needed()
            times = slider.evaluate(_DRAG, _MOVES)
            rate = 1000 / median(later - earlier for earlier, later in pairwise(times))
            name = f"Site, chapter {number}: dragging {slider.get_attribute('bind')}"
            report(name, rate, 30, "a second", 1, least=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        command = [sys.executable, "-c", "from rnnviz.cli import main; main()", "site", folder]
        subprocess.run(command, check=True, capture_output=True)
        report("Site: building", time.perf_counter() - began, 180, "s", 1)
        with serving_files(Path(folder)) as server, chromium() as browser:
            sliders(browser.new_page(viewport={"width": 1280, "height": 720}), server.url)


if __name__ == "__main__":
    main()
