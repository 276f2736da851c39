"""Writing, against a bare loop over PyTorch's modules, exhaustive search and frequencies."""

import math
from collections import Counter
from functools import cache
from itertools import product

import numpy as np
import pytest
import torch
from torch import nn

import rnnviz
from rnnviz.errors import RnnvizError
from rnnviz.topics.language.beam import MAX_BEAM, beam_search
from rnnviz.topics.language.prediction import Predictor, probabilities, scores_along
from rnnviz.topics.language.views.ablation import switched_off
from rnnviz.topics.language.writing import MAX_COUNT, draw_ids, write
from tests.helpers import close, language_model

NETWORKS = ["feedforward", "rnn", "gru", "lstm"]


@cache
def small(network="lstm", form="text", text="anna\nbob\nemma\n", **sizes):
    """With random weights that are large enough for the state to matter."""
    model = language_model(text, form, network, **sizes)
    stream = np.random.RandomState(0)
    for weights in model.parameters():
        weights.data.copy_(torch.from_numpy(stream.normal(0, 0.7, weights.shape)))
    return model


@torch.no_grad()
def bare_scores(model, tokens, off=()):
    """Of the token after these. Units that are off are set to 0 after each step."""
    names = model.spec.classes
    scores, state = model.next_token.first_scores(), None
    for token in tokens:
        number = torch.tensor([[names.index(token) if token in names else 0]])
        x = (
            model.embedding(number)
            if model.embedding
            else nn.functional.one_hot(number, len(names))
        )
        output, state = model.rnn(x.float(), state)
        for unit in off:
            output[..., unit] = 0
            (state[0] if isinstance(state, tuple) else state)[..., unit] = 0
        if model.spec.layers.kind == "feedforward":
            state = None
        scores = model.head(output)[0, 0]
    return scores.double()


def bare_probabilities(model, tokens, temperature=1.0):
    known = (bare_scores(model, tokens)[1:] / temperature).softmax(0)
    return dict(zip(model.spec.classes[1:], known.tolist(), strict=True))


def bare_write(model, prompt, length, temperature, seed, sample):
    """By the Gumbel-max rule, with a uniform number for each class at each position."""
    stream = np.random.RandomState(np.random.PCG64([seed, sample]))
    stream.random_sample((len(prompt), len(model.spec.classes)))
    text = prompt
    for _ in range(length):
        p = bare_probabilities(model, text, temperature)
        gumbel = -np.log(-np.log(stream.random_sample(len(model.spec.classes))))
        token = list(p)[(np.log(list(p.values())) + gumbel[1:]).argmax()]
        if token == "\n" and model.next_token.form == "lines":
            return text, True
        text += token
    return text, False


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize(
    ("form", "prompt", "sizes"),
    [
        ("text", "", {}),
        ("text", "a\n?", {"embedding": 5}),
        ("lines", "", {"layers": 2, "embedding": 8}),
        ("lines", "em", {}),
    ],
)
def test_a_batch_is_what_a_bare_loop_writes_one_by_one(network, form, prompt, sizes):
    model = small(network, form, **sizes)
    samples = write(model, prompt, length=8, temperature=1.5, seed=3, samples=range(2, 8))
    assert [(prompt + sample.text, sample.ended) for sample in samples] == [
        bare_write(model, prompt, 8, 1.5, 3, number) for number in range(2, 8)
    ]


@pytest.mark.parametrize("network", NETWORKS)
def test_the_scores_along_a_text_are_the_modules(network):
    model = small(network, layers=2)
    expected = torch.stack([bare_scores(model, "an?\nb"[:end]) for end in range(6)])
    close(scores_along(model, "an?\nb"), expected, 1e-5)
    close(Predictor(model).after_prompt("an?\nb").scores, expected[-1:], 1e-5)
    close(scores_along(model, ""), expected[:1], 1e-12)


def test_pairs_are_drawn_as_often_as_their_probabilities_say():
    model, count = small(), 20_000
    samples = write(model, "a", length=2, temperature=2, samples=range(count))
    drawn = Counter(sample.text for sample in samples)
    for first, p_first in bare_probabilities(model, "a", 2).items():
        for second, p_second in bare_probabilities(model, "a" + first, 2).items():
            expected = count * p_first * p_second
            assert abs(drawn[first + second] - expected) < 4 * math.sqrt(expected) + 1


def test_any_start_of_a_text_leads_on_to_the_rest():
    model = small()
    (whole,) = write(model, length=20, seed=5)
    for cut in range(21):
        assert write(model, length=cut, seed=5)[0].tokens == whole.tokens[:cut]
        rest = write(model, whole.tokens[:cut], length=20 - cut, seed=5)
        assert rest[0].tokens == whole.tokens[cut:]
    assert write(model, length=20, seed=6) != [whole]


@pytest.mark.parametrize("temperature", [0, 5e-324, 1e-30])
def test_cold_writing_is_greedy(temperature):
    model, text = small(), "a"
    for _ in range(10):
        p = bare_probabilities(model, text)
        text += max(p, key=p.get)
    assert write(model, "a", length=10, temperature=temperature, seed=9)[0].text == text[1:]


def test_hot_writing_is_even_over_the_known_tokens():
    model = small()
    known = len(model.spec.classes) - 1
    p = probabilities(model, bare_scores(model, "a"), 1e308)
    close(p, [0] + [1 / known] * known, 1e-12)


@pytest.mark.parametrize("temperature", [0, 0.01, 1, 1e9])
def test_the_unknown_token_is_never_written_however_likely(temperature):
    model = language_model(form="text")
    model.head.bias.data[0] = 1e4
    written = write(model, length=30, temperature=temperature, samples=range(20))
    written += beam_search(model, width=MAX_BEAM, length=2).best
    assert {token for sample in written for token in sample.tokens} <= set("anbome\n")


def test_rounding_does_not_change_a_draw_among_thousands_of_tokens():
    """A batch rounds differently from a lone text. Cumulative sums would change 1 draw in 100."""
    stream = np.random.RandomState(0)
    p = stream.dirichlet(np.ones(4000), 500)
    rounded = p * (1 + 1e-5 * np.sign(np.arange(4000) - 2000))
    draws = [draw_ids(values, [np.random.RandomState(1)] * 500) for values in (p, rounded)]
    assert draws[0].tolist() == draws[1].tolist()


def test_scores_that_overflowed_are_refused():
    model = language_model(form="text")
    model.head.bias.data[2] = math.nan
    with pytest.raises(RnnvizError, match="NaN"):
        write(model, "a")


@pytest.mark.parametrize("network", NETWORKS)
def test_units_that_are_off_stay_at_zero(network):
    model = small(network, embedding=8)
    before = {name: values.clone() for name, values in model.weights().items()}
    off = switched_off(model, {(0, 1), (0, 6)})
    close(
        Predictor(off).after_prompt("anna").scores[0], bare_scores(model, "anna", off=[1, 6]), 1e-5
    )
    assert all(values.equal(before[name]) for name, values in model.weights().items())

    deep = switched_off(small(network, layers=2), {(0, 3), (1, 5)})
    silent = (rnnviz.trace(deep, "anna")["h"][:, 0] == 0).all(1)  # [layers, hidden]
    assert silent.nonzero().tolist() == [[0, 3], [1, 5]]


def log_probability(model, prompt, added):
    steps = [bare_probabilities(model, prompt + added[:i])[token] for i, token in enumerate(added)]
    return sum(math.log(p) for p in steps)


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize(("form", "letters", "length"), [("text", "a", 4), ("lines", "ab", 3)])
def test_a_wide_beam_finds_what_exhaustive_search_does(network, form, letters, length):
    model = small(network, form, f"{letters}\n")
    texts = {"".join(tokens) for tokens in product(f"{letters}\n", repeat=length)}
    if form == "lines":
        texts = {"".join(text.partition("\n")[:2]) for text in texts}
    expected = {text: log_probability(model, "a", text) for text in texts}

    best = beam_search(model, "a", width=MAX_BEAM, length=length).best
    found = {"".join(b.tokens) + ("\n" if b.ended else ""): b.score for b in best}
    assert found == pytest.approx(expected, abs=1e-4)
    close([branch.score for branch in best], sorted(expected.values(), reverse=True), 1e-4)


@pytest.mark.parametrize("form", ["text", "lines"])
@pytest.mark.parametrize("prompt", ["a", ""])  # three first tokens are equally likely
def test_a_beam_of_one_is_greedy(form, prompt):
    model = small(form=form)
    (best,) = beam_search(model, prompt, width=1, length=12).best
    assert (list(best.tokens), best.ended) == write(model, prompt, length=12, temperature=0)[0]


def test_a_narrow_beam_keeps_the_likeliest_children_and_loses_no_finished_line():
    model = language_model(steps=20)
    steps, best = beam_search(model, width=3)
    parents = {0: ""}
    for branches in steps:
        children = [text + token for text in parents.values() for token in "anbome\n"]
        children.sort(key=lambda text: -log_probability(model, "", text))
        texts = [parents[branch.parent] + branch.token for branch in branches]
        assert texts == children[:3]
        parents = {place: text for place, text in enumerate(texts) if not text.endswith("\n")}
    finished = [branch for branches in steps for branch in branches if branch.ended]
    assert best == sorted(finished, key=lambda branch: -branch.score)[:3]
    assert len({len(branch.tokens) for branch in best}) > 1 and len(steps) < 20


def test_limits():
    model = small()
    for refused in (
        lambda: write(model, samples=range(MAX_COUNT + 1)),
        lambda: beam_search(model, width=MAX_BEAM + 1),
        lambda: beam_search(model, width=0),
        lambda: beam_search(model, length=1001),
    ):
        with pytest.raises(RnnvizError, match="must be from"):
            refused()
