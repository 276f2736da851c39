import json
from collections import Counter
from itertools import groupby

import numpy as np
import pytest
import torch

import rnnviz
from rnnviz import views
from rnnviz.bridge.scripts.script import Script
from rnnviz.data.model_files import to_bytes
from rnnviz.pages.explore.body import show
from rnnviz.scene.settings import Settings
from rnnviz.scene.source import Source
from rnnviz.sources.scenes import make_scene
from rnnviz.text.sentence import Judged
from rnnviz.topics.judging.task import reviews, verdict_ceiling
from rnnviz.topics.judging.verdicts import RunningVerdict
from rnnviz.topics.tasks import Training
from rnnviz.ui.markup import flatten, to_json
from rnnviz.words import Words
from tests.helpers import ROOT, close
from tests.runs import shares_runs, trained

pytestmark = shares_runs

PRAISE, BLAME = "not bad, quite good", "not good, quite bad"
WORTH = dict.fromkeys(["good", "tasty", "fresh", "好", "香", "鲜"], 1)
WORTH |= dict.fromkeys(["bad", "salty", "pricey", "差", "咸", "贵"], -1)


def model_of(network):
    return trained(task="judge", data="en").model(network, 120)


def by_pytorch(model, tokens):
    """The probabilities, from the module and the definition of each network."""
    x = torch.eye(len(model.vocabulary))[[model.vocabulary.rows[token] for token in tokens]]
    with torch.no_grad():
        if model.spec.head.reads == "mean":
            state = torch.cat([model.rnn(alone[None])[0] for alone in x]).mean(0)
        else:
            state = model.rnn(x)[0][-1]
        return model.head(state).softmax(0).numpy()


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_last_adjective_decides_and_not_turns_it_round(lang):
    task = reviews(lang)
    for tokens, label in task.sentences:
        worth = WORTH[tokens[-1]] * (-1 if tokens[-2] in ("not", "不") else 1)
        assert label == task.classes[0 if worth > 0 else 1]
    assert len(set(task.sentences)) == len(task.sentences)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_examples_and_their_words_in_any_order_are_held_out(lang):
    task = reviews(lang)
    assert set(task.examples) <= {task.text(tokens) for tokens, _ in task.held_out}
    assert not {each.bag for each in task.training} & {each.bag for each in task.held_out}
    first, second = map(task.input.vocabulary.tokens, task.examples[:2])
    assert task.reordered(first) == second


def test_a_ceiling_by_hand():
    pairs = [("ab", "x"), ("ba", "y"), ("ba", "y"), ("aab", "x"), ("c", "x"), ("c", "y")]
    sentences = [Judged(tuple(text), label) for text, label in pairs]
    assert verdict_ceiling(sentences, sees_order=False) == 4 / 6
    assert verdict_ceiling(sentences, sees_order=True) == 5 / 6


def test_order_beats_the_best_bag_of_words():
    run = trained(task="judge", data="en")
    held_out = sorted(run.task.held_out, key=lambda each: sorted(each.tokens))
    bags = groupby(held_out, lambda each: sorted(each.tokens))
    best = sum(max(Counter(each.label for each in group).values()) for _, group in bags)
    ceiling = run.task.ceiling(run.specs["bag"])
    assert ceiling == best / len(held_out) < 0.7
    scores = {network: last.evaluation.score for network, last in run.latest().items()}
    assert run.task.commonest[1] < scores["bag"] <= ceiling and scores["rnn"] >= 0.95


@pytest.mark.parametrize("network", ["bag", "rnn"])
def test_the_confusion_matrix_counts_each_sentence_read_alone(network):
    run, model = trained(task="judge", data="en"), model_of(network)
    expected = [[0, 0], [0, 0]]
    for tokens, label in run.task.held_out:
        expected[run.task.classes.index(label)][by_pytorch(model, tokens).argmax()] += 1
    assert run.evaluation(network, 120).confusion == expected


@pytest.mark.parametrize("network", ["bag", "rnn"])
def test_the_running_verdict_is_that_of_each_beginning(network):
    model = model_of(network)
    trace = rnnviz.trace(model, PRAISE)
    verdict = RunningVerdict.of(trace)
    expected = [by_pytorch(model, trace.tokens[:end]) for end in range(1, 6)]
    np.testing.assert_allclose(verdict.probabilities[1:], expected, atol=1e-5)
    start, *_, end = verdict.probability("positive")
    assert start + verdict.contributions("positive").sum() == pytest.approx(end)


def test_only_the_recurrent_network_tells_the_two_apart():
    def both(network):
        return [RunningVerdict.of(rnnviz.trace(model_of(network), s)) for s in (PRAISE, BLAME)]

    assert [verdict.label for verdict in both("rnn")] == ["positive", "negative"]
    close(*(verdict.probabilities[-1] for verdict in both("bag")))


@pytest.mark.parametrize("network", ["bag", "rnn"])
def test_a_download_opens_in_every_view_and_exports_a_script(network, tmp_path, monkeypatch):
    (tmp_path / "model.safetensors").write_bytes(to_bytes(model_of(network)))
    source = Source(rnnviz.load(tmp_path / "model.safetensors"))
    for view in views.VIEW_NAMES:
        scene = make_scene(Settings(text=BLAME, view=view), Words("zh"), source)
        assert "alert" not in to_json(flatten(show(scene)))

    monkeypatch.chdir(tmp_path)
    script = Script(scene.t, scene.model, scene.trace)
    (tmp_path / script.file_name).write_bytes(script.weights())
    for form in ("equations", "module"):
        found = {}
        try:
            exec(script.text(form), found)
        finally:
            torch.set_default_dtype(torch.float32)
        probabilities = (found["last"] @ found["W_hq"] + found["b_q"]).softmax(0)
        expected = by_pytorch(source.model, scene.trace.tokens)
        np.testing.assert_allclose(probabilities, expected, atol=1e-5)
        assert found["answer"] == source.model.spec.classes[expected.argmax()]


def test_a_saved_bag_of_words_and_its_link_still_open():
    sample = json.loads((ROOT / "tests/formats/v2-bag.json").read_text("utf-8"))
    trace = rnnviz.trace(rnnviz.load(ROOT / "tests/formats/v2-bag.safetensors"), sample["input"])
    assert trace.classes == sample["classes"]
    np.testing.assert_allclose(trace.probabilities[-1], sample["probabilities"], atol=1e-6)
    settings, network = Training.from_model_name(sample["model"])
    assert (settings.task, settings.data, network) == ("judge", "en", "bag")
    assert settings.recipe == Training(task="judge").recipe
