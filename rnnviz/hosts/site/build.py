"""The site's files: a document with the scripts, the chapters, Plotly, a font, and credits."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from rnnviz.data.hashing import fingerprint_of
from rnnviz.errors import RnnvizError
from rnnviz.hosts.site.chapters import chapter_file
from rnnviz.hosts.site.credits import credits_page
from rnnviz.hosts.site.pages import stops
from rnnviz.links import VERSION
from rnnviz.pages.lesson.chapter import PAGE_KEYS
from rnnviz.pages.lesson.contents import CHAPTERS, Lesson
from rnnviz.pages.lesson.page import JUST_SHOWN
from rnnviz.palette import COLOURS
from rnnviz.ui import web_files
from rnnviz.ui.trail import SELECTION
from rnnviz.words import ASSETS, LANGUAGES, Words

INDEX = "index.html"
CREDITS = "lesson-files/credits.html"
OPENINGS = [
    Lesson().replace(lang=lang, chapter=number)
    for lang in LANGUAGES
    for number in range(1, len(CHAPTERS) + 1)
]
_WORDS = ("page.lesson", "site.failed", "site.retry", "site.from_disk", "site.nearest")


def app_folder(address: str) -> str:
    """The address of a running app, with the slash that a page's name follows."""
    try:
        parts = urlsplit(address)
        is_web = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:  # the port or the host can't be read
        is_web = False
    # A page's keys follow, and a password would be published.
    if not is_web or re.search(r"[\s?#\\]", address) or "@" in parts.netloc:
        raise RnnvizError("site_app")
    return address.rstrip("/") + "/"


def site_files(openings: Iterable[Lesson], app: str | None) -> dict[str, bytes]:
    """By their paths in the folder. `openings` yields the `OPENINGS`, and may show the progress."""
    site = {CREDITS: credits_page().encode()}

    def add(stem: str, suffix: str, content: bytes) -> str:
        """It is named after its content, so no browser mixes the files of two builds."""
        name = f"lesson-files/{stem}-{fingerprint_of(content)}{suffix}"
        site[name] = content
        return name

    chapters: dict[str, dict[int, str]] = {lang: {} for lang in LANGUAGES}
    for link in openings:
        content = chapter_file(link, app, CREDITS)
        chapters[link.lang][link.chapter] = add(f"{link.lang}-{link.chapter}", ".json", content)
    data = {
        "chapters": chapters,
        "plotly": add("plotly", ".js", web_files.read("plotly.min.js").encode()),
        "version": VERSION,
        "defaults": dict(Lesson()),
        "stops": {key: stops(key) for key in Lesson.model_fields},
        "pageKeys": PAGE_KEYS,
        "selection": sorted(SELECTION),
        "justShown": JUST_SHOWN,
        "colours": COLOURS,
        "words": {lang: {key: Words(lang).template(key) for key in _WORDS} for lang in LANGUAGES},
    }
    font = add("source-sans", ".woff2", (ASSETS / "font/SourceSans.woff2").read_bytes())
    style = Path(__file__).with_name("site.css").read_text("utf-8").replace("$font", font)
    index = web_files.document(
        "hosts/site/site.js", data, title="rnnviz", style=style, plotly=False
    )
    return site | {INDEX: index.encode()}
