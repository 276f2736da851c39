import numpy as np
import pytest

from rnnviz.core.terms import terms
from rnnviz.core.trace import Place
from rnnviz.ui.diagram import diagram
from rnnviz.ui.markup import to_json
from tests.helpers import scene


@pytest.mark.parametrize("cell", ["rnn", "gru", "lstm", "mingru"])
@pytest.mark.parametrize("remembers", [True, False])
def test_what_moves_is_the_candidates_sum(cell, remembers):
    found = scene(cell=cell, layers=2, bi=1)
    trace = found.trace if remembers else found.trace.baseline()
    sums = diagram(found.t, trace).attributes["spec"]["sums"]
    assert bool(sums["from_memory"]) == (remembers and cell != "mingru")
    reach, candidate = sums["reach"], trace.cell.candidate
    for at in map(Place._make, np.ndindex(2, 2, 4)):
        added = terms(trace, at, candidate)
        old, squashed = trace.previous("h", at), added.total.tanh()
        expected = np.array([old, added.from_input, added.carried, added.total, squashed])
        moving = sums["terms"][at] / 127 * reach
        np.testing.assert_allclose(moving, expected.clip(-reach, reach), atol=0.02)


def test_motion_adds_little_to_a_large_networks_page():
    found = scene(text="我在画画" * 64, layers=6, bi=1, hidden=64)
    spec = diagram(found.t, found.trace).attributes["spec"]
    assert len(to_json(spec["sums"])) < len(to_json(spec)) / 5
