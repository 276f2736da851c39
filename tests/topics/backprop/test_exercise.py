"""Targets, the drawn head and descent, from a link."""

import math
from itertools import product

import pytest
import torch
from torch import nn

from rnnviz.core.draw import untrained
from rnnviz.core.layers import RecurrentLayers
from rnnviz.core.model import trace_tokens
from rnnviz.core.modules import state_dict
from rnnviz.core.spec import Numbers, Spec
from rnnviz.core.trace import Trace
from rnnviz.data.model_files import from_bytes
from rnnviz.pages.explore.body import show
from rnnviz.pages.explore.downloads import file
from rnnviz.scene.edits import forced, parse_forces, with_memory
from rnnviz.scene.settings import Settings
from rnnviz.scene.source import Source
from rnnviz.sources.scenes import make_scene
from rnnviz.topics.backprop.descent import Problem
from rnnviz.topics.backprop.exercise import exercise_of
from rnnviz.ui.cache import SharedRunner
from rnnviz.ui.markup import flatten
from rnnviz.views import VIEW_NAMES
from rnnviz.words import Words
from tests.helpers import close, language_model, mean_loss, says, scene, text_of
from tests.oracles import refusal


def scene_of(source, **keys):
    return make_scene(Settings(**keys), Words(), source)


@pytest.mark.parametrize(
    ("keys", "names", "origin"),
    [
        ({}, ["PRON", "ADV", "VERB", "NOUN"], "given"),
        ({"target": "next"}, ["在", "画", "画", None], "text"),
        ({"text": "画很美"}, ["很", "美", None], "text"),
        ({"text": "画很美", "target": "tags"}, [None, None, "NOUN"], "placeholder"),
        ({"text": "画画", "target": "next"}, [None, "NOUN"], "placeholder"),
        ({"tags": "3_动词 4_NOUN 9_X"}, [None, None, "动词", "NOUN"], "given"),
        ({"model": "toy-zh-rnn", "tags": "1_X 3_NOUN"}, [None, None, "NOUN", None], "given"),
        ({"model": "toy-zh-rnn", "target": "next"}, ["PRON", "ADV", "VERB", "NOUN"], "given"),
    ],
)
def test_the_targets_of_a_link(keys, names, origin):
    targets = exercise_of(scene(**keys)).targets
    assert (targets.names, targets.origin) == (names, origin)


def test_a_taggers_targets_start_as_its_answers_and_can_be_changed():
    found = scene(model="en-rnn", text="I saw it", tags="2_nothing 9_NOUN")
    targets = exercise_of(found).targets
    assert targets.names == found.trace.tags
    assert targets.ignored == ("2_nothing", "9_NOUN")
    changed = scene(model="en-rnn", text="I saw it", tags=targets.with_tag(1, None))
    assert exercise_of(changed).targets.names == [targets.names[0], None, targets.names[2]]


def test_a_language_model_predicts_unknown_for_what_it_lacks():
    source = Source(language_model())
    exercise = exercise_of(scene_of(source, text="an☃a"))
    assert exercise.targets.names == ["n", "<unk>", "a", None]
    expected = -exercise.trace.probabilities[[0, 1, 2], exercise.targets.indices[:3]].log()
    close(exercise.losses[:3], expected)
    with refusal("no_next_token"):
        exercise_of(scene_of(source, text="a"))


def test_a_model_of_numbers_learns_tags_with_a_drawn_head():
    model = untrained(Spec(input=Numbers(features=1), layers=RecurrentLayers(hidden=100)), 0)
    source = Source(model, ["1", "2"], torch.tensor([[0.5], [0.5]]))
    exercise = exercise_of(scene_of(source, tags="1_A 2_B", descent="3x0.01"))
    assert mean_loss(exercise) < exercise.descent.losses[0]
    close(exercise.floor, math.log(2))


def test_a_second_direction_sees_the_next_token():
    sees = [
        exercise_of(scene(bi=bi, target=to)).sees_answer for bi in (0, 1) for to in ("tags", "next")
    ]
    assert sees == [False, False, False, True]


def test_a_drawn_head_keeps_its_numbers_as_it_grows():
    small = exercise_of(scene()).trace.head
    large = exercise_of(scene(hidden=9, bi=1, tags="1_X")).trace.head
    assert torch.equal(large.w_hq[:5, :4], small.w_hq)
    assert torch.equal(large.b_q[:4], small.b_q)


def test_the_drawn_head_is_the_same_for_good_and_starts_wrong_on_the_worked_example():
    exercise = exercise_of(scene())
    assert exercise.trace.tags == ["NOUN", "PRON", "NOUN", "PRON"]
    assert round(mean_loss(exercise), 3) == 2.841


@pytest.mark.parametrize(("cell", "alone"), list(product(["rnn", "gru", "lstm"], [False, True])))
def test_descent_is_pytorchs_sgd_with_one_bias(cell, alone):
    keys = {"cell": cell, "layers": 2, "bi": 1, "hidden": 3}
    start = scene(**keys)
    module = start.model.rnn
    first = exercise_of(start).trace.head
    w_hq, b_q = nn.Parameter(first.w_hq.clone()), nn.Parameter(first.b_q.clone())
    second_bias = torch.arange(len(module.bias_hh_l0)) >= (6 if cell == "gru" else math.inf)
    for name, weight in module.named_parameters():
        if "bias_hh" in name:
            weight.register_hook(lambda gradient: gradient * second_bias)
    x = start.trace.inputs
    losses = []
    for rate in [0.5, 0.5, 0.5, 0.1, 0.1, 0]:
        optimizer = torch.optim.SGD([*module.parameters(), w_hq, b_q], rate)
        optimizer.zero_grad()
        output = module(x.unsqueeze(0))[0][0] if alone else module(x)[0]
        loss = nn.functional.cross_entropy(output @ w_hq + b_q, torch.arange(4))
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    exercise = exercise_of(scene(**keys, descent="3x0.5 2x0.1", truncate=1, loss=2))
    found = exercise.baseline if alone else exercise.descent
    close(found.losses, losses, 1e-10)
    close(found.head.w_hq, w_hq, 1e-10)
    close(found.head.b_q, b_q, 1e-10)
    for name, weight in state_dict(found.network).items():
        close(weight, module.get_parameter(name), 1e-10)


def test_the_worked_example_is_learned_while_the_baseline_stalls():
    exercise = exercise_of(scene(descent=exercise_of(scene()).after_steps(30)))
    assert exercise.trace.tags == ["PRON", "ADV", "VERB", "NOUN"]
    assert mean_loss(exercise) < 0.05
    close(exercise.floor, math.log(2) / 2)
    assert exercise.floor < min(exercise.baseline.losses) < exercise.floor + 0.03
    start, stalled = exercise.start, exercise.baseline
    tags = Trace.run(stalled.network, start.inputs, start.tokens, head=stalled.head).tags
    assert tags[2] == tags[3]


def test_the_floor_is_the_best_loss_of_any_table_of_probabilities():
    exercise = exercise_of(scene(text="甲甲乙甲甲甲乙乙"))
    pairs = list(zip(exercise.trace.tokens[:-1], exercise.targets.names[:-1], strict=True))
    best = min(
        -sum(math.log(p[token] if after == "甲" else 1 - p[token]) for token, after in pairs)
        for a, b in product(range(1, 100), repeat=2)
        for p in [{"甲": a / 100, "乙": b / 100}]
    )
    close(exercise.floor, best / len(pairs))


def test_tokens_that_a_model_cannot_tell_apart_raise_the_floor():
    exercise = exercise_of(
        scene(model="toy-zh-rnn", text="甲乙", tags="1_VERB 2_NOUN", split="chars")
    )
    close(exercise.floor, math.log(2))


@pytest.mark.parametrize("memory", [0, 0.5])
def test_forced_gates_and_the_memory_factor_still_hold(memory):
    force = "1f_f1_1 1f_o2_0"
    found = scene(cell="lstm", memory=memory, force=force, descent="5x1")
    assert found.trace["f"][0, 0, :, 0].tolist() == [1] * 4
    assert found.trace["o"][0, 0, :, 1].tolist() == [0] * 4
    rebuilt = forced(with_memory(found.unscaled, memory), parse_forces(force))
    for shown, ran in zip(rebuilt.tensors(), found.network.tensors(), strict=True):
        close(shown, ran, 1e-11)


def test_a_step_that_diverges_is_named_and_not_kept():
    keys = {"act": "relu", "layers": 3, "hidden": 16, "descent": "50x10"}
    exercise = exercise_of(scene(**keys))
    assert exercise.descent.diverged == exercise.taken + 1
    assert all(map(math.isfinite, exercise.descent.losses))
    assert exercise.after_steps() is None
    assert f"Step {exercise.taken + 1} diverged" in text_of(show(scene(**keys)))


def test_one_more_click_costs_one_step_and_gives_a_strangers_bits(monkeypatch):
    taken = []
    descend = Problem.descend

    def counted(problem, start, rates):
        taken.extend(rates)
        return descend(problem, start, rates)

    monkeypatch.setattr(Problem, "descend", counted)
    settings = Settings(seed=1234, descent="70x1")
    for rate in (1, 0.3, 0.3):
        exercise = exercise_of(
            make_scene(settings.replace(rate=rate), Words(), runner=SharedRunner())
        )
        settings = settings.replace(descent=exercise.after_steps())
    held = make_scene(settings, Words(), runner=SharedRunner())
    assert (settings.descent, len(taken)) == ("71x1 2x0.3", 73)
    assert torch.equal(held.trace["h"], scene(**dict(settings)).trace["h"])


def test_a_change_of_the_problem_drops_the_steps_and_a_link_keeps_them():
    link, _ = Settings().changed({"text": "你好", "tags": "1_X", "descent": "2x1 1x1.0"})
    assert (link.tags, link.descent) == ("1_X", "3x1")
    assert link.changed({"rate": 2, "loss": 1, "view": "weights", "hidden": 5})[0].descent == "3x1"
    for patch in ({"hidden": 6}, {"memory": 0.5}, {"tags": "1_Y"}, {"target": "next"}):
        assert link.changed(patch)[0].descent == ""
    assert link.changed({"text": "再见"})[0] == Settings(text="再见")


@pytest.mark.parametrize("descent", ["1001x1", "600x1 600x2", "1x0", "1x11", "0x1", "1x1.2.3"])
def test_steps_out_of_bounds_are_refused(descent):
    assert Settings().changed({"descent": descent}) == (Settings(), ["descent"])


def test_what_costs_too_much_is_refused():
    with refusal("learning_steps"):
        _ = exercise_of(scene(text="我在" * 25, layers=6, bi=1))
    with refusal("descent_steps"):
        scene(text="我在" * 100, descent="1000x1")


@pytest.mark.parametrize("view", VIEW_NAMES)
def test_every_view_draws_the_moved_weights(view):
    keys = {"view": view, "cell": "gru", "hidden": 2}
    shown = flatten(show(scene(**keys, descent="2x1")))
    assert says(shown, "descent.undo") or view == "learning"


def test_another_sentence_is_read_with_the_moved_weights():
    found = scene(descent="5x1")
    other = found.redraw(found.settings, list("我在看画"), tuple("我在画画看"))
    close(other.output[:2], found.trace.output[:2])
    drawn = scene(text="看").network.weights[0][0]["w_xh"][0]
    assert torch.equal(other.network.weights[0][0]["w_xh"][3], drawn)


@pytest.mark.parametrize("kind", ["random", "tagger", "tied"])
def test_the_downloaded_model_has_the_moved_weights(kind):
    if kind == "tied":
        found = scene_of(Source(language_model(embedding=8)), text="anna", descent="3x1")
        assert found.spec.is_tied
    else:
        found = scene(model="toy-zh-rnn" if kind == "tagger" else "", tags="4_ADV", descent="3x1")
    model = from_bytes(file(found, "model")[1])
    assert model.spec.training["descent"] == "3x1"
    again = trace_tokens(model, found.trace.tokens)
    close(again.probabilities, exercise_of(found).trace.probabilities, 1e-6)
