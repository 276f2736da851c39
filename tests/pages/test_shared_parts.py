"""Visitors with the same link share parts of a page, and nothing of their own."""

import gc
import tracemalloc

import pytest

from rnnviz.app import PAGES
from rnnviz.pages.challenges.catalogue import CHALLENGES
from rnnviz.pages.lesson.contents import CHAPTERS
from rnnviz.ui import cache
from rnnviz.ui.markup import to_json
from rnnviz.ui.visit import Host, Visit

BY_PATH = {page.path: page for page in PAGES}
LINKS = [
    *(("lesson", {"chapter": str(n)}) for n in range(1, len(CHAPTERS) + 1)),
    *(("challenges", {"challenge": str(n)}) for n in range(1, len(CHALLENGES) + 1)),
]
WEIGHT = "hh1f_1_h1_0.731"


def seen(path, keys, *patches, **host):
    """All that a new visitor is sent, after these changes."""
    visit, page = Visit(host=Host(keys=keys, **host)), BY_PATH[path]
    content = page.draw(visit)
    for patch in patches:
        visit.change(patch)
        content = page.draw(visit)
    return to_json(visit.reply(content))


def seen_first(*args, **host):
    """The same on a server where nobody has been."""
    cache._page_part.cache_clear()
    return seen(*args, **host)


@pytest.mark.parametrize(("path", "keys"), LINKS)
def test_a_kept_page_is_the_one_that_would_be_drawn_in_the_browsers_language(path, keys):
    locales = ["zh-CN", "en-US"]
    expected = [seen_first(path, keys, locale=locale) for locale in locales]
    assert [seen(path, keys, locale=locale) for locale in locales] == expected
    drawn = cache._page_part.cache_info().misses
    assert [seen(path, keys, locale=locale) for locale in locales] == expected
    assert cache._page_part.cache_info().misses == drawn > 0


@pytest.mark.parametrize(
    ("path", "keys", "patches", "host", "private"),
    [
        ("lesson", {"chapter": "2"}, [{"guess": 1}], {}, '"class":"answered"'),
        ("lesson", {"chapter": "2"}, [{"step": 99}], {}, "faults"),
        ("lesson", {"chapter": "2"}, [], {"folder_url": "http://ann.example/"}, "ann.example"),
        ("challenges", {}, [{"edit": ["hh1f_1_h1", "0.731"]}], {}, "0.731"),
        ("challenges", {}, [{"edit": ["hh1f_1_h1", "Ann"]}], {}, "Ann"),
        ("challenges", {"challenge": "2"}, [{"stored": {"count": WEIGHT}}], {}, "0.731"),
        ("challenges", {}, [], {"folder_url": "http://ann.example/"}, "ann.example"),
    ],
    ids=["guess", "notice", "address", "weight", "typing", "other weights", "hand-in address"],
)
def test_the_next_visitor_sees_nothing_of_the_last(path, keys, patches, host, private):
    alone = seen_first(path, keys)
    assert private not in alone
    assert private in seen_first(path, keys, *patches, **host)
    assert seen(path, keys) == alone


def test_weights_that_one_visitor_typed_are_a_links_weights_to_another():
    linked = seen_first("challenges", {"count": WEIGHT})
    typed = seen_first("challenges", {}, {"edit": ["hh1f_1_h1", "0.731"]})
    assert seen("challenges", {"count": WEIGHT}) == linked != typed


@pytest.mark.parametrize(("path", "keys"), LINKS)
def test_what_is_kept_of_a_page_is_small(path, keys):
    largest = keys | {"layers": "4", "length": "12", "difficulty": "8", "fold": "0"}
    seen(path, largest)  # which reads the models
    cache._page_part.cache_clear()
    seen(path, keys | {"unit": "2"})  # and draws the contents
    gc.collect(0)
    tracemalloc.start()
    seen(path, largest)
    gc.collect(0)
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert size < 128_000
