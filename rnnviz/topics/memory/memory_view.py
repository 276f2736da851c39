"""Memory: point at a token, and see which steps change when it is replaced, and for how long."""

from collections.abc import Iterable

import numpy as np

from rnnviz.arrays import Array
from rnnviz.errors import RnnvizError
from rnnviz.scene.parts import left_out, network_name
from rnnviz.scene.scene import Scene
from rnnviz.scene.view import View
from rnnviz.topics.memory import change_view, trained_cells
from rnnviz.topics.memory.examples import LONG_TEXT, PRESETS
from rnnviz.topics.memory.fading import REMEMBERED, fate, held_for, telling_step
from rnnviz.topics.memory.maps import (
    MOST_POINTED,
    InfluenceMap,
    influence_map,
    opening_step,
    own_name,
    stand_ins_of,
    traces_to_compare,
)
from rnnviz.topics.memory.nudges import about_nudges
from rnnviz.ui.charts import curves, heatmaps
from rnnviz.ui.markup import Content, el, say, scientific, size_tint
from rnnviz.ui.parts import button, chart, chips, details, point, refusal, row

_HEIGHT = 320  # of the map, as of the curve beside it
_SLIGHT = 0.1  # of the change at the replaced step


def view(scene: Scene) -> Content:
    t = scene.t
    if _shows_trained_cells(scene):
        return [el("p", t("trained_cells.apart")), trained_cells.comparison(t), _examples(scene)]
    if scene.spec.vocabulary and not stand_ins_of(scene).numel():
        return change_view.view(scene)  # which brings in a token from outside the sentence
    try:
        maps, faults = _maps(scene)
    except RnnvizError as error:
        return [refusal(t, error), _examples(scene)]
    own = maps[own_name(scene)]
    span = heatmaps.decades(own.values)  # a comparison that explodes must not wash it out
    figures = [_map_chart(scene, own, span), _curve(scene, own)]
    if scene.settings.view == "fading":
        figures.reverse()
    lines = _lines(scene, maps, span)
    return [
        _summary(scene, own, maps.get("feedforward")),
        el("div.stack", lines, change_view.boxes(scene), id="second"),
        [faults, el("div.split.even", figures), _examples(scene)],
        about_nudges(scene),
        details(t, _method(scene, own), _about_comparisons(scene, maps)),
    ]


def _shows_trained_cells(scene: Scene) -> bool:
    return scene.settings.view == "fading" and bool(scene.settings.overlay)


def _first_step(scene: Scene) -> int:
    return len(scene.labels) - 1 if _shows_trained_cells(scene) else opening_step(scene)


def _maps(scene: Scene) -> tuple[dict[str, InfluenceMap], list[Content]]:
    """Each network's, and a notice in place of a comparison that overflowed."""
    maps = {}
    faults = []
    for name, trace in traces_to_compare(scene).items():
        try:
            maps[name] = influence_map(scene, name, trace.in_range())
        except RnnvizError as error:
            if name == own_name(scene):
                raise
            faults.append(left_out(scene, _title(scene, name), error))
    return maps, faults


def _title(scene: Scene, name: str) -> str:
    return scene.t(f"memory.{name}", cell=scene.t(f"cell.{scene.cell.name}"))


def _named(scene: Scene, step: int) -> str:
    return scene.t("memory.subject", token=scene.labels[step], step=scene.number(step))


def _summary(scene: Scene, own: InfluenceMap, baseline: InfluenceMap | None) -> Content:
    t = scene.t
    selected = scene.at.step
    moved = own.values[selected, selected:]
    reach = _reach(scene, own.values[selected])
    beside = None
    if baseline and baseline is not own:
        beside = t("memory.baseline", count=np.count_nonzero(baseline.values[selected]))
    claim = el("span.claim", in_words(scene, selected, moved))
    evidence = el("span.evidence", reach, beside)
    return point(claim, _remembered_instead(scene, own), evidence, verdict=fate(moved))


def _remembered_instead(scene: Scene, own: InfluenceMap) -> Content:
    """A network may let the selected step go on purpose, while it holds another."""
    if not own.is_whole:
        return None
    selected, telling = scene.at.step, telling_step(own.values)
    moved = own.values[telling, telling:]
    if fate(own.values[selected, selected:]) in REMEMBERED or fate(moved) not in REMEMBERED:
        return None
    return el("span", in_words(scene, telling, moved))


def _reach(scene: Scene, moved: Array) -> str:
    """A forgotten token still changes the last digits of later states, so those are told apart."""
    slight = np.count_nonzero((moved > 0) & (moved < _SLIGHT * moved[scene.at.step]))
    return scene.t(
        "memory.reach_slightly" if slight else "memory.reach",
        subject=_named(scene, scene.at.step),
        count=np.count_nonzero(moved),
        total=len(moved),
        slight=slight,
    )


def in_words(scene: Scene, step: int, moved: Array) -> Content:
    """What becomes of a change of this step, from how far it and each later one has moved."""
    held = held_for(moved)
    first_below_half = min(step + held + 1, len(scene.labels) - 1)
    return say(
        scene.t,
        f"memory.{fate(moved)}",
        network=network_name(scene),
        subject=_named(scene, step),
        first=scientific(moved[0]),
        peak=scientific(moved.max()),
        last=scientific(moved[-1]),
        later=len(moved) - 1,
        held=held,
        halved=held + 1,
        end=_named(scene, first_below_half),
    )


def _lines(scene: Scene, maps: dict[str, InfluenceMap], span: heatmaps.Decades) -> Content:
    """The sentence once for each network, coloured by how far each step has moved."""
    t = scene.t
    lines: list[Content] = []
    for name, found in maps.items():
        moved = found.values[scene.at.step]
        styles = list(map(_style, moved, heatmaps.places(moved, span)))
        title = _title(scene, name)
        heading = el("strong" if name == own_name(scene) else "span", title)
        lines += [heading, chips(title, scene.trace.tokens, styles)]
    # With every row at hand, `pointing.js` recolours the lines under the pointer.
    can_point = len(scene.labels) <= MOST_POINTED and all(found.is_whole for found in maps.values())
    spec = {"places": [_places(found.values, span) for found in maps.values() if can_point]}
    hint = t("memory.point" if can_point else "memory.choose")
    ramp = el("span", t("memory.little"), el("b.ramp.size"), t("memory.far"))
    legend = el("p.legend", hint, ramp, el("span", t("memory.dashed")))
    return [el("div.influenced", lines, spec=spec), legend]


def _style(moved: float, place: float) -> str:
    return size_tint(place) if moved else "border-style:dashed"


def _places(values: Array, span: heatmaps.Decades) -> list[list[float]]:
    """On the scale of sizes, from 0 to 1. A step that has not moved at all is at −1."""
    places = np.where(values == 0, -1, heatmaps.places(values, span))
    rows: list[list[float]] = places.round(2).tolist()
    return rows


def _curve(scene: Scene, own: InfluenceMap) -> Content:
    t = scene.t
    step = scene.at.step
    moved = {scene.network.layers.name: own.values[step, step:]}
    figure = curves.fading(t, moved, t("axis.influence"), t("axis.after"))
    figure["layout"]["showlegend"] = False
    title = t("memory.curve", subject=_named(scene, step))
    return chart(t, title, figure, "fading")


def _map_chart(scene: Scene, own: InfluenceMap, span: heatmaps.Decades) -> Content:
    if not own.is_whole:
        return None
    figure = heatmaps.influence(scene.t, scene.trace.tokens, own.values.T, span, _HEIGHT)
    return chart(scene.t, scene.t("memory.map"), figure, "influence")


def _method(scene: Scene, own: InfluenceMap) -> Content:
    t = scene.t
    others = sorted(stand_ins_of(scene)[scene.at.step].tolist())
    named = t("app.comma").join(_named(scene, step) for step in others)
    how = t("memory.method", step=scene.number(scene.at.step), others=named)
    return el("p", how, None if own.is_whole else t("memory.one_step"))


def _about_comparisons(scene: Scene, maps: Iterable[str]) -> Content:
    """Where the lines other than the network's own come from."""
    others = [name for name in maps if name != own_name(scene)]
    return el("p", [scene.t(f"memory.about_{name}") for name in others]) if others else None


def _examples(scene: Scene) -> Content:
    if "other_networks" not in scene.offers:
        return None
    t = scene.t
    shown = {"view": "fading", "overlay": 0, "step": 0, "text": LONG_TEXT[t.examples]}
    buttons = [
        button(t(f"memory.preset_{name}"), keys | shown | {"split": "auto"}, choice="")
        for name, keys in PRESETS.items()
    ]
    buttons.append(button(t("memory.trained"), {"view": "fading", "overlay": 1}, choice=""))
    presets = el("div.field", el("span", t("memory.presets")), el("div.pills", buttons))
    back = button(t("memory.back"), {"overlay": 0}) if _shows_trained_cells(scene) else None
    return el("div", row(presets, back), id="presets")


VIEW = View("influence", view, first_step=_first_step, opens_with={"step": 0})
CURVE_FIRST = View("fading", view, first_step=_first_step, part_of="influence")
