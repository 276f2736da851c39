"""Surprise: a text coloured by −log p, and what one prediction expected and rested on."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rnnviz.arrays import Array
from rnnviz.core.cell import State
from rnnviz.core.model import Model
from rnnviz.core.network import outputs
from rnnviz.errors import RnnvizError
from rnnviz.scene.source import Source
from rnnviz.text.labels import token_label
from rnnviz.topics.language.likelihood import Likelihood, token_surprises
from rnnviz.topics.language.prediction import Predictor
from rnnviz.topics.language.views.draft import Draft, examined, examined_box, examined_remarks
from rnnviz.topics.memory.shares import Shares, legend, measure_shares
from rnnviz.training.batches import sentence_ids
from rnnviz.ui.cache import Progress
from rnnviz.ui.coloured_text import Chip, running_text
from rnnviz.ui.markup import Content, el, number, percent, say, share_text, size_tint
from rnnviz.ui.parts import card, details, note, point, refusal, share_bar, table, token
from rnnviz.ui.visit import PageContent

_ENOUGH_BEFORE = 4  # tokens, to show what a prediction rested on
_NOTABLE = math.log(10)  # only a token that had under 10% has its surprise printed
_LISTED = 5  # of the likeliest tokens
_MEASURED = 20  # tokens before the selected one
_REPLACEMENTS = 3  # of each of them
_QUICK_PARAMETERS = 1_000_000  # with more, measuring them is long work


class ScoredText(NamedTuple):
    """The passages of a text, end to end."""

    tokens: list[str]
    positions: list[int]  # of each token in its passage, from 0
    surprises: list[float]
    likelihood: Likelihood


class Expectation(NamedTuple):
    """Of the last of `tokens`, which are the start of one passage."""

    tokens: list[str]
    offset: int  # how many tokens of the text come before that passage
    came: int  # the class of that last token
    surprises: Array  # [classes]: −log p, had each one come
    shares: Shares  # of the influence on log p of the one that came


def view(draft: Draft) -> PageContent:
    text = draft.text if draft.link.other is None else draft.link.other
    try:
        return _results(draft, text)
    except RnnvizError as error:
        return PageContent([refusal(draft.t, error), examined_box(draft)], {"other": text})


def _score(model: Model, passages: list[str]) -> ScoredText:
    by_passage = [model.vocabulary.tokens(passage) for passage in passages]
    ids = sentence_ids(model.vocabulary, by_passage)
    by_token = token_surprises(model, ids).abs()  # a certain token's is −0.0
    if not by_token.isfinite().all():
        raise RnnvizError("overflowed_scores")
    tokens = [token for passage in by_passage for token in passage]
    positions = [position for passage in by_passage for position in range(len(passage))]
    return ScoredText(tokens, positions, by_token.tolist(), Likelihood.of(model, ids, by_token))


def _results(draft: Draft, text: str) -> PageContent:
    t = draft.t
    read = examined(draft, text)
    scored = draft.remember(("surprise", text), lambda: _score(draft.model, read.passages))
    index = _selected(draft, scored)
    offset = index - scored.positions[index]  # at which the selected token's passage begins
    found = scored.likelihood
    summary = say(
        t,
        "surprise.point",
        perplexity=number(found.perplexity, 2),
        loss=number(found.loss, 3),
        tokens=found.tokens,
    )
    expected = _expectation(draft, scored.tokens[offset : index + 1], offset)
    why = [_expected(draft, expected), _rested_on(draft, expected)]
    about = say(t, "surprise.note"), t("surprise.lines") if draft.by_line else None
    body = [
        point(summary),
        el("div.stack", _coloured(draft, scored), _in_words(draft, expected), id="surprise"),
        examined_box(draft),
        examined_remarks(draft, read),
        details(t, el("div.split.even", why), el("p", about)),
    ]
    return PageContent(body, {"other": text, "token": index + 1})


def _selected(draft: Draft, scored: ScoredText) -> int:
    """From 0. Until the visitor chooses: the most surprising token with enough others before it."""
    if draft.link.token:
        return min(draft.link.token, len(scored.surprises)) - 1
    least = min(_ENOUGH_BEFORE, max(scored.positions))
    predicted = [index for index, position in enumerate(scored.positions) if position >= least]
    return max(predicted, key=lambda index: scored.surprises[index])


def _coloured(draft: Draft, scored: ScoredText) -> Content:
    t = draft.t
    vocabulary = draft.model.vocabulary
    blind_guess = math.log(len(vocabulary))  # the surprise at any token, if all are as likely
    chips = []
    for index, (text, surprise) in enumerate(zip(scored.tokens, scored.surprises, strict=True)):
        decimals = 1 if surprise < 9.95 else 0  # a caption has room for three signs
        chip = Chip(
            text,
            {"token": index + 1},
            size_tint(min(surprise / blind_guess, 1)),
            t("surprise.tip", n=index + 1, surprise=number(surprise, 3)),
            caption=f"{surprise:.{decimals}f}" if surprise > _NOTABLE else None,
            unknown=not vocabulary.knows(text),
            selects=True,
        )
        chips.append(chip)
    ramp = el("span", t("surprise.scale"), " 0", el("b.ramp.size"), f"≥ {blind_guess:.1f}")
    return [
        running_text(t("surprise.coloured"), chips),
        el("p.legend", ramp, t("surprise.blind", count=f"{len(vocabulary):,}")),
    ]


def _expectation(draft: Draft, tokens: list[str], offset: int) -> Expectation:
    spec, name = draft.model.spec, ("expectation", *tokens)
    work = partial(explain, draft.source, tokens)
    if spec.layers.parameters(spec.input.features) <= _QUICK_PARAMETERS:
        surprises, values = draft.remember(name, work)
    else:
        surprises, values = draft.remember_long(name, work)
    came = int(draft.model.vocabulary.ids(tokens[-1:]))
    step = offset + len(tokens) - 1
    shares = Shares(range(step - len(values), step), tokens[:-1][-_MEASURED:], values)
    return Expectation(tokens, offset, came, surprises, shares)


def explain(
    source: Source, tokens: list[str], progress: Progress = lambda share: None
) -> tuple[Array, Array]:
    """Each class's surprise in place of the last token, and the nearest earlier tokens' shares."""
    model = source.model
    before = tokens[:-1]
    predictor = Predictor(model)
    log_p = predictor.after_prompt(before).scores[0].double().log_softmax(-1)  # [classes]
    surprises = log_p.abs().numpy()  # −log p, and never −0.0
    if not before:
        return surprises, np.zeros(0)
    head = source.head
    assert head is not None
    came = int(model.vocabulary.ids(tokens[-1:]))
    earlier, nearest = before[:-_MEASURED], before[-_MEASURED:]
    by_layer = predictor.after_prompt(earlier).states
    initial = {
        name: torch.stack([state[name] for state in by_layer]).unsqueeze(1)  # one direction
        for name in source.network.cell.carries
    }

    def log_p_of_what_came(passes: list[State]) -> Tensor:
        return head.scores(outputs(passes)[-1:]).log_softmax(-1)[..., [came]]

    (shares,) = measure_shares(
        model, source.network, nearest, _REPLACEMENTS, initial, log_p_of_what_came, progress
    )
    return surprises, shares


def _in_words(draft: Draft, found: Expectation) -> Content:
    t = draft.t
    came = found.came
    likeliest = int(found.surprises.argmin())
    what = say(
        t,
        "surprise.as_expected" if came == likeliest else "surprise.unexpected",
        token=token_label(found.tokens[-1]),
        n=found.offset + len(found.tokens),
        p=_probability(found.surprises[came]),
        likeliest=token_label(draft.model.spec.classes[likeliest]),
        likeliest_p=_probability(found.surprises[likeliest]),
    )
    before = found.tokens[:-1]
    if not before:
        return el("p.point.pinned", what, t("surprise.first"), data_verdict="first")
    shares = found.shares
    others = shares.strongest_others(t, shares.steps[-1])
    verdict = "reasons" if others else "no_reasons"
    if len(before) == 1:  # so there are no others to name
        verdict = "second"
    why = say(
        t,
        f"surprise.{verdict}",
        count=len(shares.steps),
        token=token_label(before[-1]),
        own=share_text(shares.values[-1]),
        others=others,
    )
    return el("p.point.pinned", what, why, data_verdict=verdict)


def _expected(draft: Draft, found: Expectation) -> Content:
    """The likeliest tokens, and the one that came."""
    t = draft.t
    came = found.came
    likeliest_first = np.argsort(found.surprises, kind="stable").tolist()
    rows: list[list[Content]] = []
    for index in dict.fromkeys([*likeliest_first[:_LISTED], came]):
        surprise = found.surprises[index]
        name = token(draft.model.spec.classes[index])
        rows.append(
            [
                str(likeliest_first.index(index) + 1),
                el("strong", name, " ", t("surprise.came")) if index == came else name,
                share_bar(np.exp(-surprise)),
                _probability(surprise),
                number(surprise, 2),
            ]
        )
    head = [t("surprise.rank"), t("axis.token"), None, t("surprise.p"), t("surprise.nats")]
    title = t("surprise.expected")
    return card(title, table(title, head, rows, "data.expected"))


def _rested_on(draft: Draft, found: Expectation) -> Content:
    t = draft.t
    shares = found.shares
    if not shares.steps:
        return None
    chips = [
        Chip(text, {"token": step + 1}, style, share_text(shares.of(step)))
        for step, text, style in zip(shares.steps, shares.tokens, shares.styles(), strict=True)
    ]
    left_out = shares.steps.start - found.offset
    return card(
        t("surprise.rested"),
        running_text(t("surprise.rested"), chips),
        legend(t),
        note(
            t("surprise.rested_note", count=_REPLACEMENTS),
            t("surprise.earlier", count=left_out) if left_out else None,
        ),
    )


def _probability(surprise: float) -> str:
    """No token is impossible, and none is certain."""
    text = percent(np.exp(-surprise), 2)
    return {"0.00%": "<0.01%", "100.00%": ">99.99%"}.get(text, text)
