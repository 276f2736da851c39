"""Chapter 17's tree, against a plain loop over its minGRU's equations."""

import pytest
import torch

from rnnviz.pages.lesson.contents import Lesson
from rnnviz.pages.lesson.page import build
from rnnviz.words import Words
from tests.helpers import chains, close, numbers

pytestmark = pytest.mark.parametrize("lang", ["zh", "en"])


def state_after(inputs, weights):
    h = 0
    for x in inputs:
        z, n = (x @ weights["w_xh"] + weights["b_xh"]).chunk(2)
        h = z.sigmoid() * h + (1 - z.sigmoid()) * n.tanh()
    return h[0]


def box_numbers(drawing, row):
    tips = [box.get("tip", "") for box in drawing["nodes"] if box["at"][0] == row["id"]]
    return numbers(" ".join(tips))


@pytest.mark.parametrize("shown", [0, 2, 4])
def test_a_box_has_read_twice_as_many_steps_as_the_one_above(lang, shown):
    found = build(Words(lang), Lesson(chapter=17, level=shown))
    inputs, weights = found.scene.trace.inputs, found.scene.network.weights[0][0]
    (drawing,) = chains(found.figure)
    _, *tree, chain = [box_numbers(drawing, row) for row in drawing["rows"]]
    close(chain, torch.stack([state_after(inputs[:t], weights) for t in range(1, 17)]), 5e-5)
    assert len(tree) == 5 and not any(tree[shown + 1 :])
    for level, boxes in enumerate(tree[: shown + 1]):
        spans = [inputs[max(0, t - 2**level) : t] for t in range(1, 17)]
        close(boxes, torch.stack([state_after(span, weights) for span in spans]), 5e-5)
    assert (abs(tree[shown][-1] - chain[-1]) > 0.01) == (shown < 4)


def test_the_answer_is_ten_levels_and_shows_the_whole_tree(lang):
    found = build(Words(lang), Lesson(chapter=17))
    assert (found.answer, found.facts["long_levels"], found.reveal) == (3, 10, {"level": 4})
    assert "10⁻¹" in found.facts["gap"]  # under 10⁻¹⁰
