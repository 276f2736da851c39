"""A chapter's file: all its pages in one language, with what needs a server taken out.

Its pages differ in little, so each distinct element is stored once, and is named by its number.
`chapter.js` reads the file.
"""

import json
from typing import Any, TypedDict
from urllib.parse import parse_qsl, urlencode, urlsplit

from rnnviz.app import PAGES, navigation
from rnnviz.hosts.site.pages import ComputedPage, all_pages, is_endless, renamed_values, stops
from rnnviz.pages.lesson import page as lesson
from rnnviz.pages.lesson.contents import Lesson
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
    numbers: dict[str, int] = {}  # of the elements, by their JSON

    def stored(part: Element | str) -> int | str:
        if isinstance(part, str):
            return part
        text = to_json([part.tag, part.attributes, [stored(child) for child in part.children]])
        return numbers.setdefault(text, len(numbers))

    def stored_page(page: ComputedPage) -> StoredPage:
        content = lesson.chapter_page(Visit(link=page.link), page.chapter)
        body = _without_server([above, content.body, below], page.link, app)
        questions = lesson.answered_questions(t, page.link, page.chapter)
        return {
            "body": [stored(part) for part in body],
            "questions": {guess: stored(card) for guess, card in questions.items()},
            "state": content.state or {},
            "reveal": page.chapter.reveal,
        }

    pages = list(all_pages(opening))
    keys = dict.fromkeys(key for page in pages for key in page.keys)
    chapter = {
        # The selection comes last, since the other keys say how far it reaches.
        "keys": sorted(keys, key=lambda key: key in opening.selection),
        "renamed": renamed_values(pages[0]),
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
        elif any(is_endless(key) for key in part.attributes.get("set", ())):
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
    key = attributes.get("bind", "")
    if attributes.get("type") == "range" and "stops" not in attributes and is_endless(key):
        return attributes | {"max": stops(key)[-1]}
    return attributes


def _link_to_app(anchor: Element, lang: str, app: str) -> Element:
    """Within the app a visit keeps its language. From outside, the link must name it."""
    target = urlsplit(anchor.attributes["href"])
    query = urlencode([*parse_qsl(target.query, keep_blank_values=True), ("lang", lang)])
    href = f"{app}{target.path.removeprefix('./')}?{query}"
    return anchor._replace(attributes={"class": anchor.attributes["class"], "href": href})


def _going_round(button: Element, link: Lesson) -> Content:
    """An endless button returns to the first value, and a note says how many there are."""
    patch = button.attributes["set"]
    key = next(key for key in patch if is_endless(key))
    values = stops(key)
    if patch[key] not in values:
        button = button._replace(attributes=button.attributes | {"set": patch | {key: values[0]}})
    place = values.index(getattr(link, key)) + 1
    return [button, note(Words(link.lang)("site.one_of", place=place, count=len(values)))]
