"""Every page that a chapter can show.

Nothing lists a chapter's controls. Its page depends only on the link keys that its `build` reads,
so the search moves each of those a stop at a time, and presses the page's buttons, until it finds
nothing new. A figure brings a value that it lacks into range, and the search ends there.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from rnnviz.pages.lesson import page as lesson
from rnnviz.pages.lesson.chapter import Chapter
from rnnviz.pages.lesson.contents import Lesson
from rnnviz.ui.board import Patch
from rnnviz.ui.markup import Content, Element, flatten
from rnnviz.words import Words

_MOST_STOPS = 101  # a key with more counts as endless
_FIRST_STOPS = 6  # that are computed of an endless key
_FIGURE_KEYS = [key for key in Lesson.model_fields if key not in ("lang", "chapter", "present")]


class ComputedPage(NamedTuple):
    link: Lesson  # as it is shown
    chapter: Chapter
    keys: list[str]  # that the chapter read


@cache
def stops(key: str) -> list[Any]:
    """The values of a link key that the site has."""
    if Lesson.options(key):
        return list(Lesson.options(key))
    low, _ = Lesson.bounds(key)
    count = _FIRST_STOPS if is_endless(key) else _stop_count(key)
    return [round(low + index * Lesson.stride(key), 10) for index in range(count)]


def is_endless(key: str) -> bool:
    """Whether it has too many values to compute, as a seed has. The site has its first few."""
    return key in _FIGURE_KEYS and not Lesson.options(key) and _stop_count(key) > _MOST_STOPS


def _stop_count(key: str) -> int:
    low, high = Lesson.bounds(key)
    return int(round((high - low) / Lesson.stride(key)) + 1)


def compute(link: Lesson) -> ComputedPage:
    """Builds the link's chapter, past the cache, to see which keys it reads."""
    read = set()

    class _Watched(Lesson, frozen=True):
        """A link that notes each key as it is read."""

        def __getattribute__(self, name: str) -> Any:
            read.add(name)
            return super().__getattribute__(name)

    t = Words(link.lang)
    chapter = lesson.build_afresh(t, _Watched.model_construct(**dict(link)))
    keys = [key for key in _FIGURE_KEYS if key in read]
    shown = lesson.as_shown(t, link, chapter)
    opening = Lesson(lang=link.lang, chapter=link.chapter)
    return ComputedPage(opening.replace(**{key: shown[key] for key in keys}), chapter, keys)


def all_pages(opening: Lesson) -> Iterator[ComputedPage]:
    """The first is the page that the chapter opens on."""
    waiting = [opening]
    asked = {opening}  # links that need not be computed again
    found = set()  # links as they are shown. Several that are asked for may lead to one.
    while waiting:
        page = compute(waiting.pop())
        if page.link in found:
            continue
        found.add(page.link)
        asked.add(page.link)
        yield page
        for patch in _changes(page):
            link = page.link.replace(**patch)
            if link not in asked:
                asked.add(link)
                waiting.append(link)


def _changes(page: ComputedPage) -> Iterator[Patch]:
    """Those that lead on from a page: its answer, each key's next stops, and its buttons."""
    yield page.chapter.reveal
    for key in page.keys:
        place = stops(key).index(getattr(page.link, key))
        for neighbour in stops(key)[max(place - 1, 0) : place + 2]:
            yield {key: neighbour}
    for patch in _button_patches([page.chapter.figure, page.chapter.more]):
        if all(key in page.keys and value in stops(key) for key, value in patch.items()):
            yield patch


def _button_patches(content: Content) -> Iterator[Patch]:
    for part in flatten(content):
        if isinstance(part, Element):
            if "set" in part.attributes:
                yield part.attributes["set"]
            yield from _button_patches(part.children)


def renamed_values(opening: ComputedPage) -> Mapping[str, Mapping[int, int]]:
    """By key, the numbers that stand for another, as an `example` of the other language does.

    One that is only past the figure's end is not among them: the nearest page is right for that.
    """
    renamed = {}
    for key in opening.keys:
        if Lesson.model_fields[key].annotation is not int:
            continue
        links = {value: compute(opening.link.replace(**{key: value})).link for value in stops(key)}
        shown = {value: getattr(link, key) for value, link in links.items()}
        last = max(shown.values())
        renamed[key] = {value: to for value, to in shown.items() if to not in (value, last)}
    return renamed
