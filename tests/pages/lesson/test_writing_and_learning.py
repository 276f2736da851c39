"""What chapters 9 to 16 say of their figures, against PyTorch and the equations."""

import json
import math
import unicodedata
from urllib.parse import parse_qsl

import numpy as np
import pytest
import torch

from rnnviz.data.model_files import shipped
from rnnviz.pages.lesson.contents import Lesson, prose
from rnnviz.pages.lesson.page import build
from rnnviz.topics.backprop.exercise import exercise_of
from rnnviz.topics.forecast.task import Wave
from rnnviz.topics.translation.model import translate
from rnnviz.words import Words
from tests.helpers import ROOT, chains, charts, close, elements, numbers, text_of, verdicts

ANSWERS = {9: 2, 10: 1, 11: 2, 12: 3, 13: 3, 14: 2, 15: 2, 16: 1}
CORPUS = {"zh": "quatrains", "en": "shakespeare"}
RELEASED = json.loads((ROOT / "tests/formats/v1-lesson-second-half.json").read_text("utf-8"))

both_languages = pytest.mark.parametrize("lang", ["zh", "en"])


def chapter(number, lang="en", **keys):
    return build(Words(lang), Lesson(chapter=number, **keys))


def revealed(number, lang="en"):
    return chapter(number, lang, **chapter(number, lang).reveal)


def value_of(text):
    """A number as prose writes it, such as 3,072 or 4.26 × 10⁻⁹."""
    plain = unicodedata.normalize("NFKC", text).replace(" × 10", "e")
    return float(plain.replace("−", "-").replace(",", "").rstrip("%"))


def fact(found, name):
    return value_of(str(found.facts[name]))


def with_class(content, tag, name):
    return [part for part in elements(content, tag) if name in part.attributes.get("class", "")]


def bar_shares(bars):
    widths = [fill.attributes["style"] for fill in elements(bars, "b")]
    return [numbers(width)[0] / 100 for width in widths]


@torch.no_grad()
def scores_after(name, text):
    model = shipped(name)
    return model(model.embed(model.vocabulary.ids(list(text)).unsqueeze(1)))[-1, 0].double()


def autograd(scene, step):
    """The length of ∂loss/∂H_t at each step, and of the weights' gradient, by a plain loop."""
    trace = exercise_of(scene).trace
    matrices = trace.network.matrices(0, 0, "h")
    w_xh, w_hh, b_h = (matrices[name].clone().requires_grad_() for name in ("xh", "hh", "b"))
    activation = getattr(torch, scene.settings.act)
    h = torch.zeros(len(w_hh), dtype=torch.float64)
    states = []
    for x in trace.inputs:
        h = activation(x @ w_xh + h @ w_hh + b_h.flatten())
        h.retain_grad()
        states.append(h)
    target = list(trace.head.classes).index(trace.tokens[step])
    scores = states[step - 1] @ trace.head.w_hq + trace.head.b_q
    (-scores.log_softmax(-1)[target]).backward()
    by_step = [0 if state.grad is None else state.grad.norm().item() for state in states]
    return by_step, torch.cat([w.grad.flatten() for w in (w_xh, w_hh, b_h)]).norm().item()


@both_languages
@pytest.mark.parametrize("number", ANSWERS)
def test_the_prose_explains_the_computed_answer_and_a_guess_changes_the_figure(number, lang):
    before, after = chapter(number, lang), revealed(number, lang)
    assert before.answer == after.answer == ANSWERS[number]
    assert before.facts == after.facts
    assert repr(before.figure) != repr(after.figure)


@pytest.mark.parametrize("number", ANSWERS)
def test_the_ends_of_every_key_draw(number):
    keys = ("step", "layer", "unit", "memory", "temperature", "seed", "loss", "length")
    for end in (0, 1):
        found = chapter(number, **{key: Lesson.bounds(key)[end] for key in keys})
        assert found.answer == ANSWERS[number]


def test_released_links_keep_their_defaults_and_subjects():
    assert {key: getattr(Lesson(), key) for key in RELEASED["defaults"]} == RELEASED["defaults"]
    for query, expected in RELEASED["links"].items():
        link, refused = Lesson().changed(dict(parse_qsl(query)))
        assert not refused
        assert prose("en")[link.chapter - 1].name == expected["name"]
        found = build(Words("en"), link)
        assert expected["shows"] in text_of([found.figure, found.more])


@both_languages
def test_9_the_bars_are_the_models_own_and_only_the_lstm_is_sure(lang):
    found = revealed(9, lang)
    for network, bars in zip(("feedforward", "lstm"), elements(found.figure, "ol"), strict=True):
        name = f"{CORPUS[lang]}-{network}"
        p = scores_after(name, found.facts["read"]).softmax(-1)
        shares = bar_shares(bars)
        close(shares[:4], p.topk(4).values, 1e-4)
        assert sum(shares) == pytest.approx(1, abs=1e-3)
        came = p[shipped(name).spec.classes.index(found.facts["next"])].item()
        close(bar_shares(with_class(bars, "li", "came")), [came], 1e-4)
        assert (came > 0.5) == (network == "lstm")
    assert fact(found, "lstm_perplexity") < fact(found, "feedforward_perplexity")


@both_languages
def test_10_the_temperature_divides_the_scores_and_zero_always_writes_one_text(lang):
    def texts(**keys):
        return {text_of(p) for p in with_class(chapter(10, lang, **keys).figure, "p", "piece")}

    assert len(texts()) == 3
    assert texts(seed=1).isdisjoint(texts())
    assert len(texts(temperature=0) | texts(temperature=0, seed=1)) == 1

    found = chapter(10, lang, temperature=0.5)
    (write,) = found.onward
    scores = scores_after(write.model, write.text)
    scores[shipped(write.model).vocabulary.unknown] = -math.inf
    (bars,) = elements(found.figure, "ol")
    close(bar_shares(bars)[:5], (scores / 0.5).softmax(-1).topk(5).values, 1e-4)
    assert fact(found, "plain") == round(100 * scores.softmax(-1).max().item())
    assert fact(found, "hot") < fact(found, "plain") < fact(found, "cold") == 100


@both_languages
def test_11_a_loss_reaches_the_states_before_it_and_none_after(lang):
    found = revealed(11, lang)
    by_step, _ = autograd(found.scene, step=3)
    stated = [fact(found, f"size_{step}") for step in (1, 2, 3, 4)]
    assert stated == [float(f"{size:.2g}") for size in by_step[:4]]
    assert stated[3] == 0 < min(stated[:3])


@both_languages
def test_12_the_gradient_vanishes_then_explodes_and_is_clipped(lang):
    weak, strong = chapter(12, lang), revealed(12, lang)
    last = weak.facts["last"]
    fading, _ = autograd(weak.scene, last)
    growing, length = autograd(strong.scene, last)
    assert fact(weak, "weak") == pytest.approx(fading[0], rel=5e-3)
    assert fact(weak, "strong") == pytest.approx(growing[0], rel=5e-3)
    assert fading[0] < 1e-6 * fading[last - 1]
    assert growing[0] > 100 * growing[last - 1]
    assert "10⁻" in weak.facts["weak"]  # as in chapter 8

    *_, clipping = elements(strong.figure, "p")
    stated = [value_of(text_of(part)) for part in elements(clipping, "strong")]
    assert stated == pytest.approx([length, 1 / length], rel=5e-3)


@both_languages
def test_12_the_latch_remembers_and_passes_no_gradient(lang):
    def states(text):
        """H_t = tanh(weight + 5 H_{t-1}), on paper."""
        state = 0.0
        for token in text:
            state = math.tanh({"+": 10, "-": -10, ".": 0}[token] + 5 * state)
            yield state

    found = chapter(12, lang)
    on = list(states("+...."))
    moved = [on[-1] - list(states("+...."[:n] + "-" + "...."[n:]))[-1] for n in range(5)]
    passed = [math.prod(5 * (1 - state**2) for state in on[n + 1 :]) for n in range(5)]
    assert fact(found, "influence") == pytest.approx(moved[0], rel=5e-3)
    assert fact(found, "passed") == pytest.approx(passed[0], rel=5e-3, abs=0)
    assert passed[0] < 1e-12 and min(moved) > 1.99
    assert list(states("+" + "." * 10_000))[-1] > 0.99  # for good

    for row, expected in zip(with_class(found.more, "div", "sizes"), (moved, passed), strict=True):
        shown = [value_of(text_of(cell)) for cell in elements(row, "span")]
        assert shown == [round(x, 3) if x > 5e-4 else float(f"{x:.2e}") for x in expected]


@both_languages
def test_13_each_step_opens_the_gates_that_its_sentence_names(lang):
    open_gates = {1: "i", 2: "f", 3: "f", 4: "f", 5: "fo", 6: ""}
    named = {1: "I", 2: "F", 3: "F", 4: "F", 5: "O", 6: "F"}
    for step, expected in open_gates.items():
        found = chapter(13, lang, step=step)
        values = {gate: round(found.scene.selected(gate)[step - 1, 0], 9) for gate in "fio"}
        assert values == {gate: 1 if gate in expected else 0 for gate in "fio"}
        (job,) = with_class(found.figure, "p", "job")
        assert text_of(next(elements(job, "i"))) == named[step]
    assert fact(found, "written") == fact(found, "left") == 0.7
    assert fact(found, "shown") == round(math.tanh(0.7), 2)
    assert fact(found, "kept") == 1


def test_14_on_its_own_forecasts_feedforward_goes_flat_and_the_rnn_keeps_the_wave():
    found = revealed(14)
    ((truth, feedforward, rnn),) = (figure["data"] for figure in charts(found.figure).values())
    period = Wave().period
    assert np.ptp(feedforward["y"][-period:]) < 0.1
    assert np.ptp(rnn["y"][-period:]) > 1.5
    misses = np.abs(rnn["y"] - truth["y"][-len(rnn["y"]) :])
    assert misses[:period].mean() < misses[-period:].mean()

    series = Wave().series()
    changes = np.diff(series.truth[series.split - 1 :])
    assert fact(found, "repeating") == pytest.approx(np.sqrt(np.mean(changes**2)), rel=5e-3)
    assert fact(found, "rnn") < fact(found, "feedforward") / 2


@both_languages
def test_15_both_reverse_a_short_input_and_only_attention_a_long_one(lang):
    assert verdicts(chapter(15, lang).figure) == ["right", "right"]
    found = revealed(15, lang)
    assert verdicts(found.figure) == ["wrong", "right"]

    digits = found.onward[0].text
    assert found.facts["attention"] == digits[::-1] != found.facts["bottleneck"]
    model = shipped("toy-digits-attention")
    looked_at = translate(model, list(digits)).weights[: len(digits)].argmax(-1)
    assert looked_at[0] + 1 == found.facts["looked_at"] == len(digits)
    assert (np.diff(looked_at) <= 0).all()
    assert found.facts["handed"] == 2 * model.rnn.hidden_size


@both_languages
@pytest.mark.parametrize("length", [2, 12])
def test_16_the_table_counts_what_is_drawn_and_what_the_lstm_carries(lang, length):
    found = chapter(16, lang, length=length)
    _, *rows = elements(found.figure, "tr")
    hops, _, wires, kept = (
        [int(text_of(cell).replace(",", "")) for cell in elements(row, "td")] for row in rows
    )
    assert hops == [length - 1, 1]
    arrows = chains(found.figure)[1]["arrows"]
    assert wires[1] == len([arrow for arrow in arrows if "classes" not in arrow])
    lstm = shipped(f"{CORPUS[lang]}-lstm").rnn
    outputs, (h, c) = lstm(torch.zeros(length, 1, lstm.input_size))
    assert kept == [h.numel() + c.numel(), 2 * lstm.num_layers * outputs.numel()]
