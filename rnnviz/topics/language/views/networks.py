"""Three networks write from the same start, with the same draws."""

import math
from dataclasses import replace

from rnnviz.data.model_files import measured
from rnnviz.topics.language.poems import is_quatrain, measure, piece, pieces, shapes
from rnnviz.topics.language.views.draft import Draft
from rnnviz.topics.language.views.settings import NETWORKS, POEMS
from rnnviz.topics.language.writing import Sample
from rnnviz.ui.charts.curves import role
from rnnviz.ui.markup import Content, el, number, say
from rnnviz.ui.parts import details, grid, note, point, share_bar
from rnnviz.ui.visit import PageContent

_COUNTS = {"verse": POEMS, "word": 10, "prose": 1}  # of samples, by genre
_POEM_LENGTH = 48  # tokens. A quatrain takes at most 33.
_DIVERGED = 100  # nats a token


def view(draft: Draft) -> PageContent:
    t = draft.t
    if not draft.rivals:
        return PageContent(note(t("write.one_network")))
    written = {network: _samples(draft, network) for network in NETWORKS}
    perplexities = {network: _perplexity(draft, network) for network in NETWORKS}
    cards = [_card(draft, network, written[network], perplexities) for network in NETWORKS]
    is_verse = draft.genre == "verse"
    claim = _form_claim(draft, written) if is_verse else _perplexity_claim(draft, perplexities)
    about = t("write.perplexity_test" if draft.corpus else "write.perplexity_held_out")
    return PageContent([grid(cards), claim, details(t, el("p", about))])


def _samples(draft: Draft, network: str) -> list[Sample]:
    rival = replace(draft, source=draft.rivals[network])
    length = _POEM_LENGTH if draft.genre == "verse" else draft.link.length
    return rival.samples(draft.start, length, range(_COUNTS[draft.genre]))


def _perplexity(draft: Draft, network: str) -> float | None:
    """On text that the network was not trained on. None if nothing was held out."""
    if draft.corpus:
        return measured(f"{draft.corpus}-{network}")["perplexity"]
    loss = draft.rivals[network].model.spec.training.get("held_out_loss")
    return math.exp(loss) if loss is not None and loss < _DIVERGED else None


def _poems(draft: Draft, samples: list[Sample]) -> list[str]:
    return ["".join(draft.start) + sample.text for sample in samples]


def _count_well_formed(draft: Draft, samples: list[Sample]) -> int:
    return len([poem for poem in _poems(draft, samples) if is_quatrain(poem)])


def _card(
    draft: Draft, network: str, samples: list[Sample], perplexities: dict[str, float | None]
) -> Content:
    t = draft.t
    title = t(f"network.{network}")
    printed = samples
    choice = form = None
    if draft.genre == "verse":  # all are drawn from afar, and the chosen one is printed
        printed = [samples[draft.link.poem - 1]]
        choice = shapes(t("write.choose_poem", network=title), _poems(draft, samples))
        form = measure(f"{_count_well_formed(draft, samples)} / {POEMS}", t("write.well_formed"))
    texts = [piece(draft.start, sample, draft.genre) for sample in printed]
    return el(
        f"section.card.rival.{role(network)}",
        el("h2", title),
        el("p.rule", t(f"write.sees_{network}")),
        choice,
        pieces(title, texts),
        form,
        _perplexity_bar(draft, network, perplexities),
        data_network=network,
    )


def _perplexity_bar(draft: Draft, network: str, perplexities: dict[str, float | None]) -> Content:
    value = perplexities[network]
    if value is None:
        return None
    largest = max(filter(None, perplexities.values()))
    return [measure(number(value, 1), draft.t("write.perplexity")), share_bar(value / largest)]


def _form_claim(draft: Draft, written: dict[str, list[Sample]]) -> Content:
    """A start may settle the form, for or against all three. Then the counts stand alone."""
    counts = {network: _count_well_formed(draft, samples) for network, samples in written.items()}
    holds = counts["feedforward"] < counts["lstm"] / 2
    claim = say(draft.t, "write.cannot_count") if holds else None
    counted = say(draft.t, "write.counted", total=POEMS, **counts)
    return point(
        claim, counted, draft.t("write.read_any"), verdict="cannot_count" if holds else "counted"
    )


def _perplexity_claim(draft: Draft, perplexities: dict[str, float | None]) -> Content:
    """On a short text, a network with memory may well do worse."""
    known = {network: value for network, value in perplexities.items() if value}
    if len(known) < len(NETWORKS):
        return None
    memory_helps = max(known["rnn"], known["lstm"]) < known["feedforward"]
    values = {network: number(value, 1) for network, value in known.items()}
    verdict = "hesitates" if memory_helps else "no_gain"
    return point(say(draft.t, f"write.{verdict}", **values), verdict=verdict)
