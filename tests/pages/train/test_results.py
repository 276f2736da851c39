"""Results name what made them, outlive other clicks, and are never taken for another run's."""

from dataclasses import replace
from typing import get_args

import pytest
import torch

from rnnviz.sources import named
from rnnviz.text.sentence import Sentence
from rnnviz.topics.tagging.corpus import held_out_from
from rnnviz.topics.tagging.task import Tagging
from rnnviz.topics.tasks import Training
from rnnviz.training import budget
from rnnviz.training.pool import POOL, Ending, TrainingJob
from rnnviz.training.run import Run
from rnnviz.training.state import TrainState
from rnnviz.ui.visit import Visit
from tests.helpers import refusal, text_of, verdicts
from tests.runs import built_in_task, drawn

CHANGES = {
    "cell": "gru",
    "layers": 2,
    "hidden": 3,
    "window": 2,
    "rate": 0.5,
    "steps": 2,
    "seed": 1,
    "delay": 2,
    "clip": 1e-9,
    "truncate": 1,
}


def planned(task, **keys):
    settings = Training(task=task, **{"steps": 1, "hidden": 2, "delay": 1} | keys)
    return Run(settings, built_in_task(task))


def own(tag):
    sentences = [Sentence((word, "b"), (tag, "Y")) for word in "cdefg"]
    return Run(Training(task="own", steps=1), Tagging(held_out_from(sentences)))


def outcome(run):
    """The loss of every trial at every checkpoint."""
    return [[point.loss for point in curve] for curve in run.curves.values()]


@pytest.fixture
def state(monkeypatch):
    """Its jobs stay queued."""
    monkeypatch.setattr(POOL, "submit", lambda job: None)
    return TrainState()


@pytest.mark.parametrize("task", ["zh", "recall"])
def test_results_go_stale_for_just_the_settings_that_change_them(task):
    run = planned(task).complete()
    assert CHANGES.keys() == set(run.recipe._fields)
    for key, value in CHANGES.items():
        changed = planned(task, **{key: value})
        is_stale = "stale" in verdicts(drawn(run, now=changed))
        assert is_stale == (outcome(changed.complete()) != outcome(run)), key


def test_a_run_in_progress_names_its_own_settings(state):
    run = planned("zh")
    assert "Results for" not in text_of(drawn(run))
    state.start(run, is_connected=lambda: False)
    text = text_of(drawn(run, now=planned("zh", hidden=9)))
    assert "Cell RNN · Layers 1 · Hidden units 2 · Window 1 · Learning rate 0.02" in text
    assert "Changed since this run began: Hidden units 2 → 9." in text


def test_results_stay_when_the_data_changes_and_say_so():
    run = own("X").complete()
    assert "stale" not in verdicts(drawn(run, now=own("X")))
    assert "Changed since this run began: the data." in text_of(drawn(run, now=own("Z")))


@pytest.mark.parametrize(("right", "printed", "fails"), [(243, 94.9, True), (244, 95.3, False)])
def test_a_row_is_on_the_same_side_of_the_threshold_as_the_verdict(right, printed, fails):
    run = planned("recall").complete()
    for curve in run.curves.values():
        curve[-1] = replace(curve[-1], evaluation=replace(curve[-1].evaluation, score=right / 256))
    text = text_of(drawn(run))
    assert f"{printed}%, {printed}%, {printed}%" in text
    assert verdicts(drawn(run)) == ["never" if fails else "always"]


def test_the_budget_is_not_spoken_of_until_it_is_passed():
    assert "budget" not in text_of(drawn(planned("zh"))) and "allowed" not in text_of(
        drawn(planned("zh"))
    )
    assert "budget" in text_of(drawn(planned("zh", cell="lstm", layers=3, hidden=64, steps=1000)))


def test_a_run_just_over_the_budget_does_not_read_as_within_it(monkeypatch):
    run = planned("recall")
    needed = budget.BUDGET * budget.budget_used(run.task, run.recipe)
    monkeypatch.setattr(budget, "BUDGET", needed / 1.002)
    assert "need 101% of" in text_of(drawn(run))


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_each_way_of_ending_has_its_own_words(lang):
    texts = set()
    for ending in get_args(Ending):
        run = planned("zh")
        run.job = TrainingJob(list, print)
        run.end(ending)
        texts.add(text_of(drawn(run, lang)))
    assert len(texts) == len(get_args(Ending))


def test_each_task_keeps_its_last_run_and_one_trains_at_a_time(state):
    first, second, other = planned("zh"), planned("zh", seed=1), planned("recall")
    for run in (first, second, other):
        state.start(run, is_connected=lambda: False)
    assert state.runs == {"zh": second, "recall": other}
    assert (second.job.state, other.job.state) == ("replaced", "queued")
    with refusal("budget"):
        state.start(planned("zh", cell="lstm", layers=3, hidden=64, steps=1000), lambda: False)
    assert state.runs["zh"] is second and other.active


def test_a_link_opens_only_the_model_that_was_trained_on_its_data():
    earlier, later = own("X").complete(), own("Z").complete()
    name = earlier.model_name("rnn", 1)
    visit = Visit()
    runs = visit.state(TrainState).runs
    runs["own"] = earlier
    opened = named.resolve(visit, name).model
    torch.testing.assert_close(dict(opened.state_dict()), earlier.weights("rnn", 1))
    runs["own"] = later
    without_fingerprint = "trained_rnn_own_rnn_1_16_1_0.02_1_0_20"
    for link in (name, without_fingerprint):
        assert named.exists(link)
        with refusal("own_model"):
            named.resolve(visit, link)


def test_the_example_is_cut_as_the_data_was():
    sentences = [Sentence(("Mr.", name, "e-mail", "."), tuple("PPVX")) for name in ("Li", "Wu")]
    task = Tagging(held_out_from(sentences))
    tokens = task.input.vocabulary.tokens(task.example(Training().recipe))
    assert tuple(tokens) in [sentence.tokens for sentence in sentences]
