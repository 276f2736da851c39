"""Memory with a second sentence of the visitor's own: the two runs, step against step."""

from copy import copy
from typing import NamedTuple

import numpy as np
import torch

from rnnviz.arrays import Array
from rnnviz.core.model import input_vectors
from rnnviz.core.trace import Trace, array
from rnnviz.errors import RnnvizError
from rnnviz.scene.parts import left_out, network_name, pass_name, sentence_box, unknown_note
from rnnviz.scene.scene import Scene, trace_bytes
from rnnviz.scene.settings import MAX_CHARACTERS, MAX_TOKENS, check_length, check_tokens
from rnnviz.scene.view import View
from rnnviz.text.labels import step_number, token_label
from rnnviz.text.split import join
from rnnviz.topics.memory.alignment import StepPair, align, counterpart, first_difference
from rnnviz.topics.memory.maps import stand_ins_of
from rnnviz.topics.states.geometry import distance
from rnnviz.ui.board import Patch
from rnnviz.ui.charts import heatmaps
from rnnviz.ui.charts.layout import plain
from rnnviz.ui.markup import Content, el, say
from rnnviz.ui.parts import button, chart, chips, grid, note, point, refusal, row

_NAMED_CHANGES = 3  # the most that the sentence above the charts lists
_NARROW = 10  # the most columns at which two charts fit side by side


def _states(trace: Trace) -> Array:
    """[layers × directions, steps, numbers]: all that the cell carries."""
    carried = [trace[name] for name in trace.network.cell.carries]
    return array(torch.cat(carried, -1).flatten(0, 1))


def _distances(first: Trace, second: Trace, pairs: list[StepPair]) -> Array:
    """[layers × directions, pairs]: how far apart the states are, or NaN without a partner."""
    first_passes, second_passes = _states(first), _states(second)
    found = np.full((len(first_passes), len(pairs)), np.nan)
    for column, (i, j) in enumerate(pairs):
        if i is not None and j is not None:
            found[:, column] = list(map(distance, first_passes[:, i], second_passes[:, j]))
    return found


class _Heading(NamedTuple):
    """A chart's column: a pair of steps, one from each sentence."""

    name: str  # as in "a", "a→the", "+the" or "−a"
    step: str
    changed: bool


class _Spread(NamedTuple):
    """How far the change gets in one network."""

    kind: str  # "feedforward" or "recurrent"
    title: str  # over its chart
    name: str  # as a sentence names the network
    distances: Array  # [layers × directions, pairs]


def view(scene: Scene) -> Content:
    t = scene.t
    try:
        summary, figures = _result(scene)
    except RnnvizError as error:  # the boxes stay, to mend the second sentence in
        summary, figures = refusal(t, error), None
    steps = chips(t("control.step"), scene.trace.tokens)
    back = None
    if stand_ins_of(scene).numel():
        back = row(button(t("change.back"), {"view": "influence", "other": ""}))
    return [summary, el("div.stack", steps, boxes(scene), id="second"), figures, back]


def swapped(scene: Scene, replacement: str, other: str = "") -> str:
    """The sentence with the selected token replaced, and with the changes that `other` has."""
    tokens = scene.trace.tokens
    start, end = scene.at.step, scene.at.step + 1
    if variant := scene.cut(other[:MAX_CHARACTERS])[:MAX_TOKENS]:
        start, end = counterpart(tokens, variant, scene.at.step)
        tokens = variant
    changed = [*tokens[:start], *scene.cut(check_length(replacement)), *tokens[end:]]
    if scene.redraw:
        return join(changed, scene.settings.split)
    return scene.model.vocabulary.text(changed, scene.settings.split)


def _suggestion(scene: Scene) -> str:
    """A second sentence for a visitor who has given none."""
    token = scene.trace.tokens[scene.at.step]
    usual, spare = ("a", "the") if token.isascii() else ("看", "买")
    if len(scene.cut(spare)) > 1:  # the text is read letter by letter
        spare = "b"
    other = spare if token == usual else usual
    vocabulary = scene.model.vocabulary
    if (scene.settings.edits or not scene.redraw) and vocabulary.unknown_among([other]):
        letters_first = sorted(vocabulary.entries, key=lambda entry: not entry.isalnum())
        known = (entry for entry in letters_first if entry != token and scene.cut(entry) == [entry])
        other = next(known, other)
    return swapped(scene, other)


def boxes(scene: Scene) -> Content:
    """For one replacement, and for a whole second sentence."""
    t = scene.t
    if not scene.spec.vocabulary:
        return None
    hint = t("change.enter")
    box = el("input", value="", commit="swap", placeholder=hint, autocomplete="off", size=8)
    swap = el("label.field.text", el("span", t("change.replace", step=scene.at.step + 1)), box)
    other = sentence_box(t("control.other"), "other", scene.spec, placeholder=_suggestion(scene))
    return row(swap, other)


def _traces(scene: Scene) -> tuple[Trace, Trace]:
    """The sentence and its variant, on the same weights."""
    settings = scene.settings
    trace = scene.replayed
    if not scene.spec.vocabulary:
        return trace, _with_another_input(scene, trace)
    text = check_length(settings.other or _suggestion(scene))
    other = check_tokens(scene.cut(text))
    if scene.redraw:  # random weights need a row for each token of both
        both = (*trace.tokens, *other)
        return scene.redraw(settings, trace.tokens, both), scene.redraw(settings, other, both)
    second = scene.remember(
        ("other", *other),
        lambda: trace.rerun(input_vectors(scene.model, other), other),
        trace_bytes,
    )
    return trace, second


def _with_another_input(scene: Scene, trace: Trace) -> Trace:
    """The selected step reads what another step of the series read."""
    step = scene.at.step
    others = stand_ins_of(scene)[step]
    if len(others) == 0:
        raise RnnvizError("all_alike")
    inputs = trace.inputs.clone()
    inputs[step] = trace.inputs[others[0]]
    labels = copy(trace.tokens)  # unlike list(), this keeps a stretch's step numbers
    labels[step] = f"X{scene.number(int(others[0]))}"
    return trace.rerun(inputs, labels)


def _heading(first: list[str], second: list[str], pair: StepPair) -> _Heading:
    i, j = pair
    if i is None:
        assert j is not None
        return _Heading(f"+{token_label(second[j])}", f"{step_number(second, j)}′", changed=True)
    name, step = token_label(first[i]), str(step_number(first, i))
    if j is None:
        return _Heading(f"−{name}", step, changed=True)
    if first[i] != second[j]:
        return _Heading(f"{name}→{token_label(second[j])}", step, changed=True)
    return _Heading(name, step, changed=False)


def _result(scene: Scene) -> tuple[Content, Content]:
    t = scene.t
    first, second = _traces(scene)
    pairs = align(first.tokens, second.tokens)
    columns = [_heading(first.tokens, second.tokens, pair) for pair in pairs]
    spreads, faults = _spreads(scene, first, second, pairs)
    if not spreads:
        return faults, None

    column_names = [f"{plain(column.name)}<sub>{column.step}</sub>" for column in columns]
    row_names = [pass_name(scene, layer, direction) for layer, direction in scene.trace.passes]
    span = heatmaps.decades(*(spread.distances for spread in spreads))
    shown = []
    for spread in spreads:
        figure = heatmaps.spread(t, spread.distances, column_names, row_names, span)
        title = t("change.chart", network=spread.title)
        shown.append(chart(t, title, figure, f"change-{spread.kind}"))
    unpaired = note(t("change.aligned")) if any(None in pair for pair in pairs) else None
    added = [token for token in second.tokens if token not in first.tokens]
    unknown = None if scene.redraw else unknown_note(scene, added)
    numbers = None if scene.spec.vocabulary else note(t("change.numbers"))
    notes = [faults, numbers, unknown, unpaired, note(t("change.note"))]
    figures = [grid(shown, wide=len(pairs) > _NARROW), notes]
    return _summary(scene, columns, spreads), figures


def _spreads(
    scene: Scene, first: Trace, second: Trace, pairs: list[StepPair]
) -> tuple[list[_Spread], list[Content]]:
    """The baseline's and the network's own, and a notice in place of one that overflowed."""
    t = scene.t
    spreads = []
    faults = []

    def add(kind: str, title: str, name: str, one: Trace, other: Trace) -> None:
        for sentence, trace in (("first", one), ("second", other)):
            try:
                trace.in_range()
            except RnnvizError as error:
                faults.append(left_out(scene, t(f"change.{sentence}", network=name), error))
                return
        spreads.append(_Spread(kind, title, name, _distances(one, other, pairs)))

    if scene.network.layers.name != "feedforward":  # which is its own baseline
        baselines = first.baseline(), second.baseline()
        add("feedforward", t("compare.baseline"), t("compare.feedforward"), *baselines)
    add("recurrent", network_name(scene), network_name(scene), first, second)
    return spreads, faults


def _summary(scene: Scene, columns: list[_Heading], spreads: list[_Spread]) -> Content:
    t = scene.t
    changes = [column.name for column in columns if column.changed]
    if not changes:
        return point(say(t, "change.same"), verdict="same")
    listed = ", ".join(changes[:_NAMED_CHANGES])
    if len(changes) > _NAMED_CHANGES:
        listed += " …"
    last = spreads[-1]
    verdict = "point" if len(spreads) > 1 else "one"
    sentence = say(
        t,
        f"change.{verdict}",
        changes=listed,
        network=last.name,
        total=np.count_nonzero(~np.isnan(last.distances[0])),
        own=_steps_reached(last.distances),
        alone=_steps_reached(spreads[0].distances),
    )
    return point(sentence, verdict=verdict)


def _steps_reached(distances: Array) -> int:
    return int(np.count_nonzero((distances > 0).any(axis=0)))


def _first_change(scene: Scene) -> int:
    tokens = scene.trace.tokens
    if not scene.spec.vocabulary:
        return len(tokens) - 1
    other = scene.cut(scene.settings.other[:MAX_CHARACTERS])  # the view refuses a longer one
    if not other:  # from the middle, the suggested change can spread both ways
        return len(tokens) // 2
    return first_difference(tokens, other)


def _swap(scene: Scene, typed: tuple[str, str]) -> Patch:
    if not scene.spec.vocabulary:  # it was typed on the page of the model before
        return {}
    _, replacement = typed
    return {"view": "change", "other": swapped(scene, replacement, scene.settings.other)}


def _compare(_: Scene, other: str) -> Patch:
    """A second sentence opens this part of Memory."""
    return {"view": "change"} if other else {}


VIEW = View(
    "change",
    view,
    actions={"swap": _swap, "other": _compare},
    first_step=_first_change,
    part_of="influence",
)
