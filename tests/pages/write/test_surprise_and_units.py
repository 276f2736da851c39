"""Surprise and Units, against PyTorch's own modules."""

import copy
import math

import numpy as np
import pytest
import torch

import rnnviz
from rnnviz.scene.source import Source
from rnnviz.topics.language.views import surprise, units
from rnnviz.topics.language.views.ablation import random_sets
from rnnviz.topics.language.views.draft import Draft
from rnnviz.topics.language.views.settings import MAX_PASTED, Write
from rnnviz.topics.language.writing import write
from rnnviz.topics.memory.shares import replacements
from rnnviz.ui.cache import PLAIN
from rnnviz.ui.markup import share_text
from rnnviz.words import Words
from tests.helpers import elements, language_model, numbers, says, text_of, verdicts

NAMES = "anna\nbob\nemma\nbo\nnoemma\n"


@pytest.fixture(scope="module")
def names():
    return language_model(NAMES, steps=30, layers=2)


def draft(model, /, lang="en", **keys):
    return Draft(Words(lang), Write().replace(**keys), Source(model), PLAIN)


def chips(shown):
    """Those of the first running text."""
    text = next(div for div in elements(shown.body, "div") if "running" in classes(div))
    return list(elements(text, "button"))


def classes(element):
    return element.attributes.get("class", "").split()


def point(shown):
    return next(p for p in elements(shown.body, "p") if "point" in classes(p))


def bold_numbers(shown):
    return [numbers(text_of(strong))[0] for strong in elements(point(shown), "strong")]


def rows(model, text):
    return torch.tensor([model.vocabulary.rows.get(token, 0) for token in text])


def pytorch_surprises(model, passage):
    ids = rows(model, passage)
    output, _ = model.rnn(model.embed(ids[:, None]))
    log_p = model.head(output).log_softmax(-1)[range(len(ids) - 1), ids[1:]]
    return [-model.next_token.first_scores()[ids[0]].item(), *(-log_p).tolist()]


@pytest.mark.parametrize(
    ("form", "passages"), [("lines", ["bob\n", "an<a\n"]), ("text", ["bob\n\n an<a"])]
)
def test_each_tokens_surprise_and_the_perplexity(form, passages):
    model = language_model(NAMES * 9, form, steps=10)
    shown = surprise.view(draft(model, other="bob\r\n\r\n an<a"))
    expected = [value for passage in passages for value in pytorch_surprises(model, passage)]
    tips = [numbers(chip.attributes["title"])[1] for chip in chips(shown)]
    assert tips == pytest.approx(expected, abs=6e-4)
    assert bold_numbers(shown) == [pytest.approx(math.exp(np.mean(expected)), abs=6e-3)]
    unknown = [text_of(chip)[0] for chip in chips(shown) if "unknown" in classes(chip)]
    assert unknown == (["<"] if form == "lines" else ["␣", "<"])


@pytest.mark.parametrize("network", ["feedforward", "rnn", "gru", "lstm", "mingru"])
@pytest.mark.parametrize("text", ["bo", "aaaaa", "noemma", "annabobemma" * 3])
def test_the_shares_are_how_far_a_replaced_token_moves_the_surprise(network, text):
    model = language_model(NAMES, network=network, steps=10, layers=2)
    surprises, shares = surprise.explain(Source(model), list(text))
    before, came = text[:-1], rows(model, text)[-1]
    exact = copy.deepcopy(model).double().requires_grad_(False)

    def log_p(tokens):
        return exact(exact.embed(rows(model, tokens)[:, None, None]))[-1, 0].log_softmax(-1)

    moves = []
    nearest = before[-20:]
    for step, others in enumerate(
        replacements(model, list(nearest), 3), len(before) - len(nearest)
    ):
        changed = [log_p([*before[:step], other, *before[step + 1 :]]) for other in others]
        moves.append(np.mean([abs(each - log_p(before))[came] for each in changed]))
    assert np.allclose(surprises, -log_p(before), atol=1e-4)
    assert np.allclose(shares, np.divide(moves, sum(moves)), atol=1e-5)


def test_the_page_says_how_many_tokens_of_the_line_were_not_measured(names):
    text = "bob\n" + "emma" * 7
    body = surprise.view(draft(names, other=text, token=30)).body
    assert says(body, "surprise.earlier", count=5)
    rested_on = [div for div in elements(body, "div") if "running" in classes(div)][-1]
    assert text_of(rested_on) == text[9:29]
    assert not says(
        surprise.view(draft(names, other=text, token=25)).body, "surprise.earlier", count=0
    )


def test_a_prediction_rests_on_its_own_line_alone(names):
    body = surprise.view(draft(names, other="anna\nemma", token=9)).body
    surprises, shares = surprise.explain(Source(names), list("emma"))
    p = f"{math.exp(-surprises[names.vocabulary.rows['a']]):.2%}"
    assert says(body, "surprise.as_expected", token="a", n=9, p=p)
    assert verdicts(body) == ["reasons"]
    for n, token, share in zip(range(5, 9), "\nemm", [0, *shares], strict=True):
        is_named = says(body, "reasons.share", token=token, n=n, share=share_text(share))
        assert is_named == (n in (6, 7))
    assert verdicts(surprise.view(draft(names, other="a\nb", token=3)).body) == ["first"]


def test_the_token_explained_at_first_has_others_to_rest_on(names):
    assert surprise.view(draft(names, other="a画nna")).state["token"] >= 5
    assert surprise.view(draft(names, other="画")).state["token"] == 2
    body = surprise.view(draft(names, other="anna", token=2)).body
    assert verdicts(body) == ["second"] and says(body, "surprise.second", token="a")


def test_a_feedforward_network_rests_on_the_last_token():
    shown = surprise.view(
        draft(language_model(NAMES, network="feedforward"), other="emma", token=4)
    )
    assert verdicts(shown.body) == ["no_reasons"]
    assert says(shown.body, "surprise.no_reasons", count=3, token="m", own="100%")


@pytest.mark.parametrize("view", [surprise.view, units.view])
def test_text_past_the_limit_is_refused_and_kept(names, view):
    text = "a" * (MAX_PASTED + 1)
    shown = view(draft(names, other=text))
    assert says(shown.body, "error.characters", count=MAX_PASTED + 1, limit=MAX_PASTED)
    assert shown.state["other"] == text and list(elements(shown.body, "textarea"))


@pytest.mark.parametrize("quantity", ["h", "c", "f"])
def test_a_marked_span_finds_its_unit_over_lines_that_each_start_afresh(names, quantity):
    shown = units.view(draft(names, other="anna\nemma", start=4, end=7, quantity=quantity, off=""))
    traces = [rnnviz.trace(names, line)[quantity] for line in ("anna\n", "emma\n")]
    values = torch.cat(traces, 2)[:, 0].transpose(1, 2).flatten(0, 1)  # [all units, steps]
    r = np.corrcoef([4 <= step <= 7 for step in range(1, 11)], values)[0, 1:]
    best = int(abs(r).argmax())
    assert (shown.state["layer"] - 1, shown.state["unit"] - 1) == divmod(best, 8)
    tips = [numbers(chip.attributes["title"])[0] for chip in chips(shown)]
    assert tips == pytest.approx(values[best].tolist(), abs=1e-4)


def lengths_without(model, off, seed, samples):
    """A unit that nothing reads is as good as off."""
    model = copy.deepcopy(model).requires_grad_(False)
    for layer, unit in off:
        getattr(model.rnn, f"weight_hh_l{layer}")[:, unit] = 0
        (model.head.weight if layer else model.rnn.weight_ih_l1)[:, unit] = 0
    written = write(model, length=40, seed=seed, samples=samples)
    return [len(sample.tokens) for sample in written if sample.tokens]


def test_the_sentence_gives_what_is_written_with_those_units_off(names):
    shown = units.view(draft(names, other="anna", off="2_8 1 2_3 1 9 3_1", seed=5))
    assert shown.state["off"] == "1 2_3 2_8"
    sets = [[(unit.layer, unit.position) for unit in one] for one in random_sets(names, 3, 5)]
    assert len({frozenset(one) for one in sets}) == 5 and {len(set(one)) for one in sets} == {3}
    random = []
    for index, one in enumerate(sets):
        random += lengths_without(names, one, 5, range(12 * index, 12 * index + 12))
    intact = lengths_without(names, [], 5, range(60))
    chosen = lengths_without(names, [(0, 0), (1, 2), (1, 7)], 5, range(60))
    means = [sum(lengths) / len(lengths) for lengths in (intact, chosen, random)]
    assert bold_numbers(shown) == [round(mean, 1) for mean in means]
    assert verdicts(shown.body) == ["length"] and says(shown.body, "ablation.length_note")


@pytest.mark.parametrize("off", ["0", "x", "1,2", "1_", "1 " * 65])
def test_units_that_cannot_be_read_are_refused(off):
    assert Write().changed({"off": off})[1] == ["off"]


@pytest.mark.parametrize("network", ["feedforward", "rnn", "lstm"])
@pytest.mark.parametrize("form", ["lines", "text"])
def test_both_views_draw_any_model_with_any_selection(network, form):
    model = language_model(NAMES * 9, form, network)
    far = {"token": 900, "unit": 500, "layer": 6, "quantity": "z", "start": 1, "end": 900}
    for view in (surprise.view, units.view):
        assert chips(view(draft(model, "zh", text="a", length=20)))
        assert text_of(chips(view(draft(model, other="😀", off="", **far)))[0])[0] == "😀"


def test_the_shipped_poet_loses_its_form_without_the_units_that_count():
    shown = units.view(draft(rnnviz.load("quatrains-lstm"), model="quatrains-lstm"))
    intact, chosen, random = bold_numbers(shown)
    assert intact >= 90 and chosen <= 30 and random >= 70


def test_the_shipped_playwright_overruns_its_lines_without_the_units_that_count():
    shown = units.view(draft(rnnviz.load("shakespeare-lstm"), model="shakespeare-lstm"))
    intact, chosen, random = bold_numbers(shown)
    assert verdicts(shown.body) == ["longest"]
    assert chosen > 1.25 * intact and random < 1.15 * intact
