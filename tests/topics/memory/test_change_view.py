import random
import re
from functools import cache

import numpy as np
import pytest

from rnnviz.pages.explore.body import show
from rnnviz.scene.settings import Settings
from rnnviz.topics.gates.presets import network_keys
from rnnviz.topics.memory import change_view
from rnnviz.topics.memory.alignment import align, first_difference
from rnnviz.words import Words
from tests.helpers import (
    charts,
    elements,
    numbers,
    says,
    scene,
    text_of,
    verdicts,
)
from tests.pages.test_nothing_is_dropped import Tab
from tests.topics.claims import (
    CHINESE,
    is_left_out,
    links,
    point_of,
)


def test_alignment():
    assert align(list("abcd"), list("axcy")) == [(0, 0), (1, 1), (2, 2), (3, 3)]
    assert align(list("abd"), list("axyd")) == [(0, 0), (1, 1), (None, 2), (2, 3)]
    assert align(list("aaa"), list("aa")) == [(0, 0), (1, 1), (2, None)]
    assert align(list("我在画画"), list("我在看画")) == [(0, 0), (1, 1), (2, 2), (3, 3)]


def test_an_insertion_beside_another_change_is_not_a_chain_of_replacements():
    assert align(list("abcd"), list("xabcy")) == [(None, 0), (0, 1), (1, 2), (2, 3), (3, 4)]


@cache
def fewest_edits(first, second):
    if not first or not second:
        return len(first) + len(second)
    return min(
        fewest_edits(first[:-1], second) + 1,
        fewest_edits(first, second[:-1]) + 1,
        fewest_edits(first[:-1], second[:-1]) + int(first[-1] != second[-1]),
    )


def test_every_token_is_used_once_and_no_alignment_has_fewer_edits():
    rng = random.Random(0)
    for _ in range(300):
        first = rng.choices("abc", k=rng.randint(1, 7))
        second = rng.choices("abc", k=rng.randint(1, 7))
        pairs = align(first, second)
        assert [i for i, _ in pairs if i is not None] == list(range(len(first)))
        assert [j for _, j in pairs if j is not None] == list(range(len(second)))
        edits = [(i, j) for i, j in pairs if None in (i, j) or first[i] != second[j]]
        assert len(edits) == fewest_edits("".join(first), "".join(second))


def test_the_first_difference():
    others = ["axc", "a", "abcd", "xabc", "xaby"]
    assert [first_difference(list("abc"), list(other)) for other in others] == [1, 1, 2, 0, 2]


def distances(content, name):
    return charts(content)[name]["data"][0]["customdata"]


def changed_steps(content):
    columns = charts(content)["change-recurrent"]["data"][0]["x"]
    return [step for step, name in enumerate(columns, 1) if re.search("[→+−]", name)]


def test_the_outlined_token_is_the_changed_one_and_the_counts_are_the_charts():
    for keys in links(30, view="change"):
        found = scene(**keys)
        typed = scene(**keys, other=change_view.swapped(found, "z"))
        for one in (found, typed):
            content = show(one)
            assert changed_steps(content) == [one.state()["step"]] == [found.state()["step"]]
            own = distances(content, "change-recurrent").any(0)
            alone = distances(content, "change-feedforward").any(0)
            assert numbers(point_of(content)) == [own.sum(), len(own), alone.sum()]
            assert alone.sum() <= 1


@pytest.mark.parametrize("split", Settings.options("split"))
@pytest.mark.parametrize("model", ["", "zh-rnn", "en-rnn"])
def test_the_suggested_change_is_of_one_token_however_the_text_is_cut(model, split):
    keys = {"view": "change", "model": model, "split": split, "text": "A cat's 看画, a 3.5"}
    for step in range(1, len(scene(**keys).trace.tokens) + 1):
        assert changed_steps(show(scene(**keys, step=step))) == [step]


def test_a_link_with_a_second_sentence_outlines_its_first_change():
    assert scene(view="change", other="你在画画").state()["step"] == 1
    assert scene(view="states", other="你在画画").state()["step"] == 4


def test_an_insertion_is_named_as_one():
    content = show(scene(view="change", text="a b c d", other="x a b c y"))
    assert text_of(next(elements(content, "strong"))) == "+x, d→y"
    assert says(show(scene(view="change", text="a b c", other="x a b")), "change.aligned")


def test_a_second_sentence_that_overflows_leaves_the_baseline():
    content = show(scene(view="change", act="relu", hidden=32, memory=2, other=CHINESE * 3))
    assert list(charts(content)) == ["change-feedforward"]
    assert is_left_out(content, Words()("change.second", network="RNN"))
    assert verdicts(content) == ["one"] and Words()("compare.feedforward") in point_of(content)


@pytest.mark.parametrize("cell", ["rnn", "gru", "lstm", "mingru"])
@pytest.mark.parametrize("hidden", [3, 33])
def test_a_change_is_exactly_zero_where_it_cannot_reach(cell, hidden):
    def reached(**keys):
        found = charts(
            show(
                scene(
                    view="change", text="a b c d e", cell=cell, hidden=hidden, init="scaled", **keys
                )
            )
        )
        return [
            (found[f"change-{name}"]["data"][0]["customdata"] != 0).astype(int).tolist()
            for name in ("feedforward", "recurrent")
        ]

    assert reached(other="a b x d e", layers=2) == [[[0, 0, 1, 0, 0]] * 2, [[0, 0, 1, 1, 1]] * 2]
    assert reached(other="a b x d e", layers=2, bi=1)[1] == [
        [0, 0, 1, 1, 1],
        [1, 1, 1, 0, 0],
        [1] * 5,
        [1] * 5,
    ]
    assert reached(other="a b x y d e", bi=1)[1] == [[0, 0, 1, 1, 1, 1], [1, 1, 1, 1, 0, 0]]


def test_what_an_lstm_holds_behind_a_shut_gate_is_a_difference():
    content = show(scene(**network_keys("store"), view="change", text="7..", other="3.."))
    assert np.allclose(distances(content, "change-recurrent"), 0.4)


@pytest.mark.parametrize(
    "keys", [{"model": "toy-recall-gru", "text": "B12"}, network_keys("latch") | {"text": ".+."}]
)
def test_the_suggested_token_is_one_that_the_network_knows(keys):
    found = scene(view="change", **keys)
    assert set(change_view._suggestion(found)) <= set(found.model.vocabulary.entries)


def test_a_feedforward_network_is_not_compared_with_itself():
    assert verdicts(show(scene(view="change", model="toy-zh-feedforward"))) == ["one"]


def test_a_replacement_that_arrives_after_a_model_of_numbers_changes_nothing():
    tab = Tab(view="influence")
    link = tab.send({"model": "toy-wave-rnn"}, {"swap": ["", "x"]})
    assert (link.model, link.view, link.other) == ("toy-wave-rnn", "influence", "")
