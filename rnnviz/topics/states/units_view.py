"""The unit finder of Explore: mark some tokens, and see the text in the colours of a unit."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np

from rnnviz.arrays import Array
from rnnviz.core.trace import Trace, array
from rnnviz.errors import RnnvizError
from rnnviz.scene.scene import Scene
from rnnviz.scene.settings import MAX_FINDER_STEPS, MAX_FOLLOWED_LENGTH, Settings
from rnnviz.scene.view import View
from rnnviz.text.labels import are_characters, token_label
from rnnviz.topics.states.tracking import Finder, MarkedSteps, Selection, keys, unit_correlations
from rnnviz.ui.charts.heatmaps import quantity_name
from rnnviz.ui.coloured_text import Chip, running_text, sentence
from rnnviz.ui.markup import Content, el, say
from rnnviz.ui.parts import button, labelled, menu, note, point, row

_MOST_SEQUENCES = 12
_MOST_FOLLOWED = 40  # tokens in the menu


def view(scene: Scene) -> Content:
    t = scene.t
    traces = _in_sight(scene)
    marks = _marks(scene.settings, traces)
    finder = _finder(scene, scene.settings)
    at = scene.at
    unit = finder.unit(Selection(scene.unit + 1, at.layer + 1, scene.settings.dir))
    ranking: Content = None
    if finder.match.any():
        ranking = [note(t("finder.best")), finder.ranking()]
    elif any(marks):
        ranking = note(t("tracking.no_contrast" if all(marks) else "finder.no_match"))
    is_one_token = any(marks) and scene.settings.start == scene.settings.end > 0
    hint = t("tracking.stretch" if is_one_token else "tracking.underlined")
    if not any(marks):
        hint = t("finder.unmarked")
    cell = scene.trace.cell
    quantities = {key: quantity_name(t, cell, name) for key, name in scene.quantities.items()}
    back = button(f"← {t('view.states')}", {"view": "states"}, "plain.end")
    return [
        point(say(t, "finder.point")),
        row(_token_menu(scene), labelled(t("finder.quantity"), "quantity", quantities), back),
        _which_sequences(scene, traces),
        ranking,
        el("div.stack", list(_texts(scene, traces, finder.chips(unit, marks)))),
        finder.legend(unit, hint),
        row(finder.picker(unit), _clear_button(scene, marks)),
    ]


def keys_after_mark(scene: Scene, step: object) -> dict[str, object]:
    """The link's keys after a click on a token: the span, and the unit that matches it best."""
    if not isinstance(step, int) or not 1 <= step <= MAX_FINDER_STEPS:
        raise RnnvizError("value", key="mark")
    span = MarkedSteps(scene.settings.start, scene.settings.end).after_click(step)
    return _with_best_unit(scene, span._asdict() | {"follow": ""})


def keys_after_follow(scene: Scene, _token: object) -> dict[str, object]:
    """Likewise, after a token is chosen from the menu. The link has that token already."""
    return _with_best_unit(scene, {"start": 0, "end": 0})


def _with_best_unit(scene: Scene, changes: dict[str, object]) -> dict[str, object]:
    settings, _ = scene.settings.changed(changes)
    finder = _finder(scene, settings)
    return changes | keys(finder.unit(Selection())) if finder.match.any() else changes


def _searched(scene: Scene) -> dict[int, Trace]:
    """By their positions: all of the module's sequences that have the units of the scene's own.

    Weights that were changed on the page have run only on what is in sight.
    """
    among = scene.among
    if among is None or not scene.is_as_given:
        return {among.position if among else 0: scene.trace}

    def units(trace: Trace) -> tuple[int, ...]:
        count = trace.units(scene.quantity) if scene.quantity in trace.names else 0
        return trace.depth, trace.directions, count

    def alike() -> dict[int, Trace]:
        own = units(scene.trace)
        return {index: trace for index, trace in enumerate(among.traces) if units(trace) == own}

    return scene.once("searched", alike)


def _in_sight(scene: Scene) -> list[Trace]:
    """The scene's trace, and as many of the next as fit."""
    traces = [scene.trace]
    among = scene.among
    if among is None or not among.is_whole:
        return traces
    searched = _searched(scene)
    steps = len(scene.trace.tokens)
    for index in range(among.position + 1, among.position + _MOST_SEQUENCES):
        trace = searched.get(index)
        if trace is None or steps + len(trace.tokens) > MAX_FINDER_STEPS:
            break
        if not trace.is_finite.all():
            break
        steps += len(trace.tokens)
        traces.append(trace)
    return traces


def _finder(scene: Scene, settings: Settings) -> Finder:
    """It colours the sequences in sight, and matches the marks against all that are searched."""
    searched = list(_searched(scene).values())
    target = _target(scene, settings)

    def match() -> Array:
        if not any(target):  # no need to read them all
            return np.zeros_like(array(scene.trace[scene.quantity][:, :, 0]))
        return unit_correlations(searched, target, scene.quantity)

    name = ("finder", scene.quantity, bytes(target))
    found = scene.remember(name, match, lambda found: found.nbytes + len(target))
    return Finder(scene.t, _in_sight(scene), scene.quantity, found, "r")


def _target(scene: Scene, settings: Settings) -> list[bool]:
    """Whether each searched step is marked. A span counts from the first step in sight."""
    searched = _searched(scene)
    marks = _marks(settings, list(searched.values()))
    if scene.among is None or not scene.is_as_given or settings.follow:
        return marks
    earlier = [trace for index, trace in searched.items() if index < scene.among.position]
    before = sum(len(trace.tokens) for trace in earlier) + scene.number(0) - 1
    in_sight = _marks(settings, _in_sight(scene))
    return [False] * before + in_sight + [False] * (len(marks) - before - len(in_sight))


def _which_sequences(scene: Scene, traces: list[Trace]) -> Content:
    """Said where some are out of sight, with the way to those that hold the followed token."""
    among = scene.among
    if among is None or (len(traces) == len(among.traces) and among.is_whole):
        return None
    t = scene.t
    if not scene.is_as_given:
        return note(t("finder.changed"))
    searched = _searched(scene)
    in_sight = range(among.position, among.position + len(traces))
    holders = [
        button(str(index + 1), {"sequence": index + 1})
        for index, trace in searched.items()
        if scene.settings.follow and index not in in_sight and scene.settings.follow in trace.tokens
    ]
    return row(
        note(t("finder.searched", count=len(searched), shown=len(traces))),
        [note(t("finder.also")), el("div.pills", holders[:_MOST_SEQUENCES])] if holders else None,
    )


def _marks(settings: Settings, traces: list[Trace]) -> list[bool]:
    tokens = [text for trace in traces for text in trace.tokens]
    if settings.follow:
        return [text == settings.follow for text in tokens]
    return MarkedSteps(settings.start, settings.end).marks(len(tokens))


def _token_menu(scene: Scene) -> Content:
    """The tokens that occur more than once, the commonest first."""
    counts = Counter(text for trace in _searched(scene).values() for text in trace.tokens)
    common = [text for text, count in counts.most_common(_MOST_FOLLOWED) if count > 1]
    titles = {"": scene.t("tracking.span")}
    for text in [*common, scene.settings.follow]:
        if 0 < len(text) <= MAX_FOLLOWED_LENGTH:
            titles[text] = scene.t("finder.every", token=token_label(text), count=counts[text])
    return menu(scene.t("tracking.follow"), "follow", titles) if len(titles) > 1 else None


def _texts(scene: Scene, traces: list[Trace], chips: list[Chip]) -> Iterator[Content]:
    """Each sequence on lines of its own, after its number if there are several."""
    first = scene.among.position + 1 if scene.among else 1
    remaining = iter(chips)
    for number, trace in enumerate(traces, first):
        label = scene.t("finder.sequence", n=number)
        draw = running_text if are_characters(trace.tokens) and not trace.given_tags else sentence
        text = draw(label, list(islice(remaining, len(trace.tokens))))
        yield el("div.numbered", note(str(number)), text) if len(traces) > 1 else text


def _clear_button(scene: Scene, marks: list[bool]) -> Content:
    if not any(marks) and not scene.settings.follow:
        return None
    return button(scene.t("finder.clear"), {"start": 0, "end": 0, "follow": ""})


VIEW = View(
    "units",
    view,
    needs=(),
    actions={"mark": keys_after_mark, "follow": keys_after_follow},
)
