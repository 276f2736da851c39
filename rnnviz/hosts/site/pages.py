"""Every page that a chapter can show.

Nothing lists a chapter's controls. Its page depends only on the link keys that its `build` reads,
so the search moves each of those a stop at a time, until it finds nothing new. A figure brings a
value that it lacks into range, and the search ends there.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from rnnviz.pages.lesson import page as lesson
from rnnviz.pages.lesson.chapter import PAGE_KEYS, Chapter
from rnnviz.pages.lesson.contents import Lesson
from rnnviz.words import Words

SEEDS = 6  # that are computed, of the billions that a link may have

_keys_read: set[str] = set()  # by the chapter that is being built. They are built one at a time.


class ComputedPage(NamedTuple):
    link: Lesson  # as it is shown
    chapter: Chapter
    keys: list[str]  # that the chapter read


class _Watched(Lesson, frozen=True):
    """A link that notes each key in `_keys_read`, as it is read."""

    def __getattribute__(self, name: str) -> Any:
        _keys_read.add(name)
        return super().__getattribute__(name)


@cache
def stops(key: str) -> list[Any]:
    """The values of a link key that the site has."""
    if key == "seed":
        return list(range(SEEDS))
    if Lesson.options(key):
        return list(Lesson.options(key))
    low, high = Lesson.bounds(key)
    stride = Lesson.stride(key)
    count = round((high - low) / stride) + 1
    return [round(low + index * stride, 10) for index in range(count)]


def compute(link: Lesson) -> ComputedPage:
    """Builds the link's chapter, past the cache, to see which keys it reads."""
    t = Words(link.lang)
    watched = _Watched.model_construct(**dict(link))
    _keys_read.clear()
    chapter = lesson.build_afresh(t, watched)
    keys = [key for key in Lesson.model_fields if key in _keys_read and key not in PAGE_KEYS]
    shown = lesson.as_shown(t, link, chapter)
    opening = Lesson(lang=link.lang, chapter=link.chapter)
    return ComputedPage(opening.replace(**{key: shown[key] for key in keys}), chapter, keys)


def examples(opening: Lesson) -> dict[int, int]:
    """The one that is shown for each `example`. A link may name one that is not on offer."""
    return {n: compute(opening.replace(example=n)).link.example for n in stops("example")}


def all_pages(opening: Lesson) -> Iterator[ComputedPage]:
    """The search starts from every `example`, since the numbers of those on offer have gaps."""
    waiting = [opening.replace(example=n) for n in stops("example")]
    asked = set(waiting)  # links that need not be computed again
    found = set()  # links as they are shown. Several that are asked for may lead to one.
    while waiting:
        page = compute(waiting.pop())
        if page.link in found:
            continue
        found.add(page.link)
        asked.add(page.link)
        yield page
        for link in _neighbours(page):
            if link not in asked:
                asked.add(link)
                waiting.append(link)


def _neighbours(page: ComputedPage) -> Iterator[Lesson]:
    """The links that are at most one stop away, on one key."""
    for key in page.keys:
        place = stops(key).index(getattr(page.link, key))
        for value in stops(key)[max(place - 1, 0) : place + 2]:
            yield page.link.replace(**{key: value})
