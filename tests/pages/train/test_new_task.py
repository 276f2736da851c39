"""A new task is one file, its words and one line of registration."""

import pytest

from rnnviz.sources import named
from rnnviz.topics.tasks import TASKS, Training
from rnnviz.training.pool import POOL
from rnnviz.training.state import TrainState
from rnnviz.ui.markup import number
from rnnviz.ui.visit import Host, Visit
from rnnviz.words import templates
from tests.helpers import elements, text_of, verdicts
from tests.pages.train.echo import ECHO
from tests.runs import after, run_at_once

WORDS = {
    "task.echo": "Echo",
    "echo.question": "Who can say the previous bit?",
    "echo.score": "Squared error",
    "echo.data": "Bits",
    "echo.data_bits": "All of length 4",
    "echo.data_own": "Your own",
    "own_bits.title": "Your bits",
    "own_bits.paste": "Type them",
    "own_bits.example": "0110",
}


@pytest.fixture
def visit(monkeypatch):
    monkeypatch.setitem(TASKS, "echo", ECHO)
    for key, text in WORDS.items():
        monkeypatch.setitem(templates("en"), key, text)
    monkeypatch.setattr(POOL, "warm", lambda: None)
    monkeypatch.setattr(POOL, "submit", run_at_once)
    return Visit(host=Host(keys={"task": "echo"}))


def patches(content):
    return [button.attributes.get("set") for button in elements(content, "button")]


def test_a_link_can_name_only_a_listed_task_and_its_data():
    assert Training().changed({"task": "echo", "data": "bits"}) == (Training(), ["task", "data"])


def test_it_gets_a_button_and_a_page_before_it_is_trained(visit):
    content = after(visit)
    for patch in ({"data": "own"}, {"start": 1}):
        assert patch in patches(content)
    assert "Echo" in map(text_of, elements(content, "option"))
    assert {"download": "rnn"} not in patches(content)
    assert WORDS["echo.question"] in text_of(content)


def test_a_cell_is_offered_only_where_the_task_reads_it(visit):
    assert {"cell": "gru"} in patches(after(visit))
    assert {"cell": "gru"} not in patches(after(visit, {"choose": "parity"}))


def test_it_is_trained_and_drawn_with_its_own_loss_and_score(visit):
    content = after(visit, {"start": 1})
    run = visit.state(TrainState).runs["echo"]
    errors = {name: last.evaluation.score for name, last in run.latest().items()}
    assert errors["rnn"] < 0.01
    assert errors["feedforward"] == pytest.approx(15 / 64, abs=0.01)  # p(1 − p), with p = 3/8
    for value in (errors["rnn"], errors["feedforward"], 15 / 64):
        assert number(value) in text_of(content)
    assert verdicts(content) == ["memory"]
    charts = [figure.attributes["id"] for figure in elements(content, "figure")]
    assert charts == ["score", "loss", "norms"]
    assert {"download": "rnn"} in patches(content)

    name = run.model_name("rnn", 60)
    assert any(name in link.attributes["href"] for link in elements(content, "a"))
    assert Training.from_model_name(name) == (run.settings, "rnn")
    assert named.resolve(Visit(), name).model.spec == run.model("rnn", 60).spec


def test_it_takes_a_visitors_data(visit):
    assert {"start": 1} not in patches(after(visit, {"data": "own"}))
    content = after(visit, {"pasted": "0110100111"}, {"start": 1})
    assert visit.state(TrainState).runs["echo"].task.fingerprint == "0110100111"
    assert verdicts(content) == ["memory"]


def test_it_has_a_budget_without_a_formula_of_its_own(visit):
    after(visit, {"data": "own"}, {"pasted": "01" * 5000})
    visit.change({"start": 1})
    assert [fault.key for fault in visit.faults] == ["budget"]
