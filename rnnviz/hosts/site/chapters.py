"""A chapter's file: all its pages in one language, with what needs a server taken out.

Its pages differ in little, so each distinct element is stored once, and is named by its number.
`chapter.js` reads the file.
"""

import json
from typing import Any, TypedDict
from urllib.parse import parse_qsl, urlencode, urlsplit

from rnnviz.app import PAGES, navigation
from rnnviz.hosts.site.pages import SEEDS, ComputedPage, all_pages, examples
from rnnviz.pages.lesson import page as lesson
from rnnviz.pages.lesson.contents import Lesson, prose
from rnnviz.ui.board import Patch
from rnnviz.ui.markup import Content, Element, el, flatten, to_json
from rnnviz.ui.parts import note
from rnnviz.ui.visit import Visit
from rnnviz.words import Words

_LESSON = next(page for page in PAGES if page.link is Lesson)


class StoredPage(TypedDict):
    body: list[int | str]
    questions: dict[int, int | str]  # the question's card after each guess
    state: Patch
    reveal: Patch


def chapter_file(opening: Lesson, app: str | None, credits: str) -> bytes:
    """`app` is the address of the app's folder, and `credits` that of the page of credits."""
    t = Words(opening.lang)
    above = navigation(t, _LESSON)
    below = note(el("a", t("site.credits"), href=credits))
    options = prose(t.lang)[opening.chapter - 1].options
    guesses = [*range(1, len(options) + 1), lesson.JUST_SHOWN]
    numbers: dict[str, int] = {}  # of the elements, by their JSON

    def stored(part: Element | str) -> int | str:
        if isinstance(part, str):
            return part
        text = to_json([part.tag, part.attributes, [stored(child) for child in part.children]])
        return numbers.setdefault(text, len(numbers))

    def stored_page(page: ComputedPage) -> StoredPage:
        content = lesson.chapter_page(Visit(link=page.link), page.chapter)
        body = _without_server([above, content.body, below], page.link, app)
        cards = {guess: lesson.question(t, page.link, page.chapter, guess) for guess in guesses}
        return {
            "body": [stored(part) for part in body],
            "questions": {guess: stored(card) for guess, card in cards.items()},
            "state": content.state or {},
            "reveal": page.chapter.reveal,
        }

    pages = list(all_pages(opening))
    keys = dict.fromkeys(key for page in pages for key in page.keys)
    chapter = {
        # The selection comes last, since the other keys say how far it reaches.
        "keys": sorted(keys, key=lambda key: key in opening.selection),
        "examples": examples(opening),
        "pages": [stored_page(page) for page in pages],
        "elements": [json.loads(text) for text in numbers],
    }
    return json.dumps(chapter, ensure_ascii=False, separators=(",", ":")).encode()


def _without_server(content: Content, link: Lesson, app: str | None) -> list[Element | str]:
    """The page as a site can show it. Without `app`, its links go, and all that held only them."""
    kept: list[Content] = []
    for part in flatten(content):
        if isinstance(part, str):
            kept.append(part)
        elif "go" in part.attributes:
            kept.append(_link_to_app(part, link.lang, app) if app else None)
        elif "seed" in part.attributes.get("set", ()):
            kept.append(_going_round(part, link))
        else:
            children = _without_server(part.children, link, app)
            if children or not part.children:
                kept.append(Element(part.tag, _static_attributes(part.attributes), children))
    return flatten(kept)


def _static_attributes(attributes: dict[str, Any]) -> dict[str, Any]:
    if "keeps" in attributes:  # the site keeps the guesses itself
        return {name: value for name, value in attributes.items() if name not in ("keeps", "spec")}
    if "copy" in attributes:  # only the browser knows where the site is
        return attributes | {"copy": ""}
    return attributes


def _link_to_app(anchor: Element, lang: str, app: str) -> Element:
    """Within the app a visit keeps its language. From outside, the link must name it."""
    target = urlsplit(anchor.attributes["href"])
    query = urlencode([*parse_qsl(target.query, keep_blank_values=True), ("lang", lang)])
    href = f"{app}{target.path.removeprefix('./')}?{query}"
    return anchor._replace(attributes={"class": anchor.attributes["class"], "href": href})


def _going_round(button: Element, link: Lesson) -> Content:
    """After the last seed the button returns to the first, and a note says how many there are."""
    attributes = button.attributes | {"set": {"seed": (link.seed + 1) % SEEDS}}
    place = Words(link.lang)("site.one_of", place=link.seed + 1, count=SEEDS)
    return [button._replace(attributes=attributes), note(place)]
