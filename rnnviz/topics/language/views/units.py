"""Units: running text in one unit's colours, and the units that track the line or a marked span."""

import math
from dataclasses import replace
from functools import partial

from rnnviz.arrays import Array
from rnnviz.core.model import input_vectors
from rnnviz.core.trace import Trace
from rnnviz.errors import RnnvizError
from rnnviz.scene.scene import trace_bytes
from rnnviz.scene.source import Source
from rnnviz.text.split import LINE_END
from rnnviz.topics.language.poems import places_in_line
from rnnviz.topics.language.views import ablation
from rnnviz.topics.language.views.draft import Draft, examined, examined_box, examined_remarks
from rnnviz.topics.language.writing import write
from rnnviz.topics.states.tracking import (
    Finder,
    MarkedSteps,
    Selection,
    Unit,
    best_units,
    explained_variance,
    keys,
)
from rnnviz.ui.cache import Progress
from rnnviz.ui.coloured_text import running_text
from rnnviz.ui.markup import Content, el
from rnnviz.ui.parts import button, card, details, menu, note, refusal, row
from rnnviz.ui.visit import PageContent

_LONGEST_LINE = 60  # tokens, of the lines that a model is asked for
_ENOUGH_TOKENS = 260  # of its own writing, to see a pattern in
_MOST_LINES = 24
# By the model's form: the samples on which the place in the line is measured, and their length
_MEASURED = {"lines": (30, 60), "text": (4, 250)}
_OFF_AT_FIRST = 8  # units
_LARGEST_SHARE_OFF = 1 / 32  # a small network starts with fewer off


def view(draft: Draft) -> PageContent:
    t = draft.t
    text = _written_and_more(draft) if draft.link.other is None else draft.link.other
    try:
        read = examined(draft, text)
    except RnnvizError as error:
        return PageContent(_columns(draft, refusal(t, error), None), {"other": text})
    finder, marked = _finder(draft, read.passages)
    unit = finder.unit(Selection(draft.link.unit, draft.link.layer))
    tracking = [examined_remarks(draft, read), _tracking(draft, finder, unit, marked)]

    off = _switched_off(draft)
    found = ablation.experiment(draft, off)
    switches = ablation.switches(finder, off, unit)
    switching = card(t("units.switch"), switches, ablation.bars(draft, found))
    body = [ablation.in_words(draft, found), _columns(draft, tracking, switching)]
    state = {"other": text, "quantity": finder.quantity, "off": ablation.as_key(off)}
    return PageContent(body, keys(unit) | state)


def _columns(draft: Draft, left: Content, right: Content) -> Content:
    """The text box has one place, so it keeps the focus when its text is refused."""
    return el("div.split.units", el("div.stack", left, examined_box(draft)), right)


def _written_and_more(draft: Draft) -> str:
    """A running text goes on. A model of lines writes others from the same start."""
    if not draft.by_line:
        (more,) = draft.samples(draft.tokens, max(_ENOUGH_TOKENS - len(draft.tokens), 0))
        return draft.text + more.text
    count = min(_ENOUGH_TOKENS // (len(draft.text) + 1), _MOST_LINES)
    lines = [draft.text]  # sample 0
    for sample in draft.samples(draft.start, _LONGEST_LINE, range(1, max(count, 1) + 1)):
        line = "".join(draft.start) + sample.text
        if line not in lines and sum(map(len, lines)) + len(line) <= _ENOUGH_TOKENS:
            lines.append(line)
    return LINE_END.join(line for line in lines if line.strip())


def _tracking(draft: Draft, finder: Finder, unit: Unit, marked: list[bool]) -> Content:
    t = draft.t
    target = "span" if any(marked) else "place"
    knows = draft.model.vocabulary.knows
    chips = [chip._replace(unknown=not knows(chip.text)) for chip in finder.chips(unit, marked)]
    half_marked = any(marked) and draft.link.start == draft.link.end
    quantities = _quantities(draft)
    quantity_menu = menu(t("units.quantity"), "quantity", quantities)
    return card(
        t("units.tracks"),
        _targets(draft, target),
        note(t("tracking.no_contrast")) if all(marked) else finder.ranking(),
        el("h3", finder.title(unit)),
        running_text(t("tracking.span"), chips),
        finder.legend(unit, t("tracking.stretch" if half_marked else "units.mark")),
        row(quantity_menu if len(quantities) > 1 else None, finder.picker(unit)),
        details(t, el("p", t(f"units.about_{target}"))),
    )


def _targets(draft: Draft, target: str) -> Content:
    """The span is a choice only while one is marked."""
    t = draft.t
    no_span = {"start": 0, "end": 0, "unit": 0}
    pills = [button(t("units.place"), no_span, aria_current=target == "place" or None)]
    if target == "span":
        pills.append(button(t("tracking.span"), {"unit": 0}, aria_current=True))
    return el("div.field", el("span", t("tracking.follow")), el("div.pills", pills))


def _switched_off(draft: Draft) -> list[Unit]:
    """Until the visitor chooses: those whose state best tracks the place in the line."""
    if draft.link.off is not None:
        return ablation.parse(draft.link.off, draft.source.network)
    match = _place_matches(draft)["h"]
    count = min(_OFF_AT_FIRST, math.ceil(match.size * _LARGEST_SHARE_OFF))
    return sorted(best_units(match, count))


def _quantities(draft: Draft) -> dict[str, str]:
    """The cell's states and gates, with their titles."""
    cell = draft.source.network.cell
    return {name: draft.t(f"gate.{name}") for name in (*cell.carries, *cell.block_names)}


def _finder(draft: Draft, passages: list[str]) -> tuple[Finder, list[bool]]:
    """The units are matched to the marked steps, or with none to the place in the line."""
    link = draft.link
    quantity = link.quantity if link.quantity in _quantities(draft) else "h"
    traces = draft.remember(
        ("traces", quantity, *passages),
        lambda: _traces(draft.source, passages, quantity),
        lambda traces: sum(map(trace_bytes, traces)),
    )
    marked = MarkedSteps(link.start, link.end).marks(sum(len(trace.tokens) for trace in traces))
    if any(marked):
        return Finder.for_marks(draft.t, traces, marked, quantity), marked
    return Finder(draft.t, traces, quantity, _place_matches(draft)[quantity], "explained"), marked


def _place_matches(draft: Draft) -> dict[str, Array]:
    return draft.remember_long("place", partial(_measure_places, draft.source))


def _measure_places(source: Source, progress: Progress) -> dict[str, Array]:
    """By quantity: how much of each unit the place in the line explains, in the model's writing.

    That is longer than the text on the page, so chance has less say. What ends a line is left
    out, or a unit that only spots punctuation would match.
    """
    count, length = _MEASURED[source.model.next_token.form]
    traces = []
    for done, sample in enumerate(write(source.model, length=length, samples=range(count))):
        progress(done / count)
        traces.append(_trace(source, sample.text or LINE_END))
    places = [place for trace in traces for place in places_in_line(trace.tokens)]
    groups = [place if place > 0 else None for place in places]
    return {name: explained_variance(traces, groups, name) for name in traces[0].names}


def _traces(source: Source, passages: list[str], quantity: str) -> list[Trace]:
    """One for each passage. They keep only the one quantity, as a long text's are large."""
    whole = (_trace(source, passage) for passage in passages)
    return [replace(trace, values={quantity: trace[quantity]}) for trace in whole]


def _trace(source: Source, text: str) -> Trace:
    tokens = source.model.vocabulary.tokens(text)
    return Trace.run(source.network, input_vectors(source.model, tokens), tokens).in_range()
