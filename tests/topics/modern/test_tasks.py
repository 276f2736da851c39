"""Parity and lookup: their data, their claims on one seed, and what Train shows of them."""

from itertools import islice

import pytest

from rnnviz.topics.modern.networks import shipped_model
from rnnviz.topics.modern.tasks import KEYS, VALUES, Lookup, Parity
from rnnviz.topics.tasks import Training
from rnnviz.training.task import UNSCORED
from rnnviz.ui.markup import percent
from tests.helpers import charts, elements, refusal, text_of, uses, verdicts
from tests.runs import drawn, planned, shares_runs, trained
from tests.topics.claims import point_of

SOLVERS = {"parity": {"gru", "signed"}, "lookup": {"linear", "transformer"}}
BOUNDS = {"parity": (0.95, 0.6), "lookup": (0.85, 0.4)}


def lists(batch):
    """Each sequence's tokens, with its targets."""
    keys, values = (part.argmax(-1).T.tolist() for part in batch.inputs.split([26, 11], -1))
    for own_keys, own_values, targets in zip(keys, values, batch.targets.T.tolist(), strict=True):
        tokens = [KEYS[k] + VALUES[v] for k, v in zip(own_keys, own_values, strict=True)]
        yield tokens, targets


def test_lookup_asks_what_its_lists_hold_and_never_trains_on_a_scored_list():
    task = Lookup()
    sides = []
    for batches in (islice(task.batches(None, Training().recipe), 200), task.held_out.values()):
        sides.append(set())
        for tokens, targets in (each for batch in batches for each in lists(batch)):
            pairs = [token for token in tokens if token[1] != "?"]
            table = dict(pairs)
            assert len(table) == len(pairs)
            assert targets == [int(table[k]) if v == "?" else UNSCORED for k, v in tokens]
            sides[-1].add(frozenset(pairs))
    assert sides[0].isdisjoint(sides[1])


def test_parity_is_scored_on_the_count_of_ones():
    task = Parity()
    bits = "".join(map(str, task.held_out.inputs[:, 0, 0].tolist()))
    counted = [bits[:end].count("1") % 2 for end in range(1, 129)]
    assert task.held_out.targets[:, 0].tolist() == counted
    assert len(next(task.batches(None, Training().recipe)).inputs) == 12


@shares_runs
@pytest.mark.parametrize("name", SOLVERS)
def test_the_default_run_and_the_shipped_models_show_the_claim(name):
    run = trained(task=name)
    solved, failed = BOUNDS[name]
    content = drawn(run)
    assert verdicts(content) == ["solved failed"]
    for network, last in run.latest().items():
        shipped = shipped_model(name, network)
        assert shipped.spec == run.model(network, run.recipe.steps).spec
        for score in (last.evaluation.score, run.task.evaluate(shipped, run.recipe).score):
            assert score >= solved if network in SOLVERS[name] else score <= failed
        assert f"({percent(last.evaluation.score, 1)})" in point_of(content)


@shares_runs
def test_a_typed_input_gets_each_answer_and_each_count():
    content = drawn(trained(task="lookup"), text="Ｑ３, z8 x1 z？")
    rows = [[text_of(cell) for cell in elements(row, "td")] for row in elements(content, "tr")]
    answers = {row[0]: (row[1], row[3]) for row in rows[1:6]}
    assert answers["Transformer"] == ("8 ✓", "256")
    assert answers["Linear attention"] == ("8 ✓", "1,024")
    assert answers["GRU"][1] == "32"


def test_bits_may_stand_between_commas():
    assert planned(task="parity", hidden=2).task.tokens("1, 0、1") == ["1", "0", "1"]


def test_a_wrong_pair_is_quoted_as_it_was_typed():
    assert "“k12”" in text_of(drawn(planned(task="lookup", hidden=2), text="k12 b3 k?"))


def test_untrained_networks_are_not_said_to_solve_anything():
    assert verdicts(drawn(planned(task="parity", steps=0, hidden=2).complete())) == ["failed"]


@pytest.mark.parametrize(
    ("name", "text", "error"),
    [
        ("parity", " ", "no_bits"),
        ("parity", "102", "not_a_bit"),
        ("parity", "1" * 129, "long_input"),
        ("lookup", " ", "one_question"),
        ("lookup", "a1 b2", "one_question"),
        ("lookup", "a1 a? b2 b?", "one_question"),
        ("lookup", "a12 a?", "not_a_pair"),
        ("lookup", "画1 画?", "not_a_pair"),
        ("lookup", "a1 b", "not_a_pair"),
        ("lookup", "a1 a2 a?", "key_twice"),
        ("lookup", "a1 b?", "no_such_key"),
        ("lookup", "a?", "no_such_key"),
    ],
)
def test_bad_input_is_told_what_is_wrong(name, text, error):
    run = planned(task=name, hidden=2)
    with refusal(error):
        run.task.tokens(text)
    assert uses(drawn(run, text=text), f"error.{error}")


@pytest.mark.parametrize("name", SOLVERS)
@pytest.mark.parametrize("keys", [{"hidden": 1}, {"hidden": 3, "layers": 3, "rate": 100}])
def test_the_ends_of_the_sliders_train_and_are_drawn(name, keys):
    run = planned(task=name, steps=10, **keys).complete()
    longest = "1" * 128 if name == "parity" else " ".join(f"{key}1" for key in KEYS) + " a?"
    assert len(charts(drawn(run, text=longest))) == 8  # difficulty, five networks, loss and norms
