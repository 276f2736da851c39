"""The search finds every page of a chapter, with no list of its controls."""

from rnnviz.hosts.site.pages import all_pages, examples
from rnnviz.pages.lesson.contents import Lesson


def found(chapter, *keys, lang="en"):
    pages = all_pages(Lesson(lang=lang, chapter=chapter))
    return sorted(tuple(getattr(page.link, key) for key in keys) for page in pages)


def test_one_key_may_set_how_far_another_reaches():
    assert found(16, "length", "step") == [(n, step) for n in range(2, 13) for step in range(1, n)]


def test_a_slider_keeps_all_its_stops():
    assert found(12, "memory") == [(twentieths / 20,) for twentieths in range(41)]


def test_each_language_has_its_own_examples():
    assert found(2, "example") == [(1,), (2,), (4,), (5,)]
    assert found(2, "example", lang="zh") == [(1,), (2,)]


def test_an_example_that_is_not_on_offer_stands_for_one_that_is():
    assert examples(Lesson(lang="en", chapter=2)) == {1: 1, 2: 2, 3: 1, 4: 4, 5: 5}
    assert examples(Lesson(lang="zh", chapter=2)) == {1: 1, 2: 2, 3: 2, 4: 2, 5: 1}
    assert examples(Lesson(lang="en", chapter=8)) == {1: 1, 2: 2, 3: 1, 4: 1, 5: 1}
