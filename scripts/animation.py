"""Film the READMEs' animations in the running app: the worked example, and then a tour of links."""

from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple

from PIL import Image
from playwright.sync_api import Page

from rnnviz.words import LANGUAGES
from scripts.harness import ROOT, chromium, serving, settle

PICTURES = ROOT / "assets" / "pictures"
SCREEN_SIZE = 1280, 720
MOTION_FRAMES = 22  # of one step
MOTION_FRAME_MS = 100

# Each link, with the milliseconds for which it is shown
TOUR = {
    "?cell=lstm&view=gates": 2200,
    "?view=learning": 2200,
    **{f"write?step={step}": 300 for step in range(8, 16)},
    "write?step=32": 1500,
    "train": 2200,
    "lesson?chapter=15&present=1": 2500,
}


class FilmFrame(NamedTuple):
    picture: Image.Image
    milliseconds: int


def frame(page: Page, milliseconds: int) -> FilmFrame:
    return FilmFrame(Image.open(BytesIO(page.screenshot())).convert("RGB"), milliseconds)


def worked_example(page: Page, url: str) -> Iterator[FilmFrame]:
    """The first screen, and its last two steps in motion. The page's clock waits for the camera."""
    page.clock.install()
    page.goto(url)
    settle(page)
    yield frame(page, 2500)
    page.goto(f"{url}/?step=2")
    settle(page)
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 1"))
    for _ in range(2):
        page.click("[data-act=next]")
        for _ in range(MOTION_FRAMES):
            page.clock.run_for(MOTION_FRAME_MS)
            yield frame(page, MOTION_FRAME_MS)
    page.clock.resume()
    settle(page)
    yield frame(page, 1500)


def tour(page: Page, url: str) -> Iterator[FilmFrame]:
    for link, milliseconds in TOUR.items():
        page.goto(f"{url}/{link}")
        settle(page)
        yield frame(page, milliseconds)


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    width, height = SCREEN_SIZE
    with serving() as server, chromium() as browser:
        for lang in LANGUAGES:
            page = browser.new_page(viewport={"width": width, "height": height}, locale=lang)
            frames = [*worked_example(page, server.url), *tour(page, server.url)]
            first, *rest = [each.picture for each in frames]
            durations = [each.milliseconds for each in frames]
            path = PICTURES / f"tour-{lang}.gif"
            first.save(path, save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    main()
