"""A report as a notebook shows it: HTML and SVG, with no script and nothing to fetch."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rnnviz.arrays import Array
from rnnviz.bridge.reporting import text
from rnnviz.bridge.reporting.findings import Finding, verdict
from rnnviz.bridge.reporting.health import OPEN, SHUT, Context, Health, Peaks
from rnnviz.core.network import BACKWARD, DIRECTIONS
from rnnviz.palette import LIGHT
from rnnviz.ui.charts import shapes
from rnnviz.ui.markup import Content, el, power_of_ten, to_html
from rnnviz.words import Words

_LEFT, _TOP, _SIDE = 54, 24, 160  # of a chart's frame, in pixels
_RIGHT, _BOTTOM = 18, 40  # margins
_CURVE_WIDTH = 250
_MOST_POINTS = 500  # of a curve: two for each pixel
_SHOWN_UNITS = 8  # of each pass

Staged = list[tuple[str, Health]]  # one module, perhaps before and after, with its stages' names


class PassValues(NamedTuple):
    """One pass of one report. An `earlier` one is grey, with hollow marks and a thin line."""

    direction: int
    earlier: bool
    values: Array

    @property
    def classes(self) -> str:
        return DIRECTIONS[self.direction] + (".earlier" if self.earlier else "")


class _TickedAxis(NamedTuple):
    title: str
    ticks: dict[float, str]  # by their place, from 0 to 1


def saturation(t: Words, title: str, series: Sequence[PassValues]) -> Content:
    """A point for each unit, from values of [units, (share of steps shut, share open)]."""
    ticks = {0: "0%", 0.5: "50%", 1: "100%"}
    limit = el("path.grid", d=_line(_pixels(np.array([[0, 1], [1, 0]]), _SIDE)))  # they add up to 1
    marks = [_marks(one, _pixels(one.values, _SIDE)) for one in series]
    x_axis = _TickedAxis(t("report.shut_axis", limit=SHUT), ticks)
    y_axis = _TickedAxis(t("report.open_axis", limit=OPEN), ticks)
    return _chart(title, _SIDE, x_axis, y_axis, [limit, marks])


def gradient(t: Words, title: str, series: Sequence[PassValues]) -> Content:
    """Sizes by distance, on a log axis. An exact 0 leaves a gap."""
    powers = [np.log10(np.where(one.values > 0, one.values, np.nan)) for one in series]
    known = np.concatenate(powers)
    known = known[np.isfinite(known)]
    if len(known) == 0:
        return el("p", t("report.gradient_zero", title=title))
    high = math.ceil(known.max())
    stride = max(1, math.ceil((high - known.min()) / 4))  # decades between ticks
    low = high - stride * max(1, math.ceil((high - known.min()) / stride))
    farthest = max(1, *(len(values) - 1 for values in powers))
    curves = []
    for one, values in zip(series, powers, strict=True):
        places = np.stack([np.arange(len(values)) / farthest, (values - low) / (high - low)], 1)
        spots = _pixels(places[:: math.ceil(len(places) / _MOST_POINTS)], _CURVE_WIDTH)
        curves.append([el(f"path.curve.{one.classes}", d=_line(spots)), _marks(one, spots[:1])])
    x_ticks = {distance / farthest: str(distance) for distance in (0, farthest // 2, farthest)}
    y_ticks = {
        (power - low) / (high - low): power_of_ten(power) for power in range(low, high + 1, stride)
    }
    x_axis = _TickedAxis(t("report.distance_axis"), x_ticks)
    return _chart(title, _CURVE_WIDTH, x_axis, _TickedAxis(t("axis.gradient"), y_ticks), curves)


def key(series: PassValues, name: str) -> Content:
    """One entry of the legend."""
    line = el(f"path.curve.{series.classes}", d="M0 6H34")
    sample = el("svg", line, _marks(series, np.array([[17, 6]])), viewBox="0 0 34 12")
    return el("span.key", sample, name)


def _pixels(places: Array, width: int) -> Array:
    """From [points, 2] between 0 and 1, with y upward."""
    return places * [width, -_SIDE] + [_LEFT, _TOP + _SIDE]


def _marks(series: PassValues, spots: Array) -> Content:
    spots = spots[np.isfinite(spots).all(1)]
    if series.direction == BACKWARD:
        outlines = shapes.diamonds(spots, 3.6)
    else:
        outlines = shapes.circles(spots, 2.8)
    return el(f"path.marks.{series.classes}", d="".join(outlines))


def _line(spots: Array) -> str:
    """Each stretch starts with a dot, so that a point between two gaps shows."""
    pieces = []
    in_gap = True
    for x, y in spots.tolist():
        if not math.isnan(y):
            pieces.append(f"M{x:.1f} {y:.1f}h0" if in_gap else f"L{x:.1f} {y:.1f}")
        in_gap = math.isnan(y)
    return "".join(pieces)


def _chart(
    title: str, width: int, x_axis: _TickedAxis, y_axis: _TickedAxis, data: Content
) -> Content:
    bottom = _TOP + _SIDE
    middle = _LEFT + width / 2
    frame = []
    for place, label in x_axis.ticks.items():
        x = _LEFT + place * width
        frame += [
            el("path.grid", d=f"M{x:.1f} {_TOP}V{bottom}"),
            shapes.text("", label, x, bottom + 16),
        ]
    for place, label in y_axis.ticks.items():
        y = bottom - place * _SIDE
        frame += [
            el("path.grid", d=f"M{_LEFT} {y:.1f}h{width}"),
            shapes.text("end", label, _LEFT - 7, y + 4),
        ]
    titles = [
        shapes.text("title", title, middle, _TOP - 10),
        shapes.text("", x_axis.title, middle, bottom + 33),
        el("text", y_axis.title, transform=f"translate(12 {_TOP + _SIDE / 2}) rotate(-90)"),
    ]
    whole = _LEFT + width + _RIGHT
    box = f"0 0 {whole} {bottom + _BOTTOM}"
    size = f"width:{whole}px"
    return el("svg", frame, titles, data, viewBox=box, style=size, role="img", aria_label=title)


def html(t: Words, stages: list[tuple[str, list[Health]]]) -> str:
    by_module: dict[str, Staged] = {}
    is_one_module = all(len(healths) == 1 for _, healths in stages)  # whatever its names
    for stage, healths in stages:
        for health in healths:
            by_module.setdefault("" if is_one_module else health.module, []).append((stage, health))
    terms = [el("p", line) for line in text.definitions(t)]
    body = [
        [_verdict(t, stage, healths) for stage, healths in stages],
        [_module(t, staged) for staged in by_module.values()],
        el("details", el("summary", t("report.terms")), terms),
    ]
    colours = ";".join(f"--{role}:{LIGHT[role]}" for role in DIRECTIONS)
    # The last two classes keep a notebook from reading a label such as $x$ as mathematics.
    root = el("div.rnnviz-report.tex2jax_ignore.mathjax_ignore", body, style=colours)
    sheet = Path(__file__).with_name("report.css").read_text("utf-8")
    return f"<style>{sheet}</style>{to_html(root)}"


def _verdict(t: Words, stage: str, healths: list[Health]) -> Content:
    title, found, notes = verdict(t, stage, healths)
    findings = [_finding(t, finding) for finding in found]
    return [el("p", el("strong", title)), findings, [el("p", note) for note in notes]]


def _finding(t: Words, finding: Finding) -> Content:
    heading = el("p", el("strong", finding.heading(t)))
    return el("div.finding", heading, el("p", finding.text), el("code", finding.mend))


def _module(t: Words, staged: Staged) -> Content:
    headlines = [
        [
            el("p", el("strong", stage, text.headline(t, health))),
            [el("p", line) for line in text.remarks(t, health)],
        ]
        for stage, health in staged
    ]
    tables = el("div.row", [_table(text.summary(t, health), stage) for stage, health in staged])
    units = [_units(t, stage, health) for stage, health in staged]
    return el("section", headlines, _charts(t, staged), tables, units)


def _charts(t: Words, staged: Staged) -> Content:
    """A row for each layer. Two reports share the charts."""
    healths = [health for _, health in staged]
    depth = max(health.shape.layers for health in healths)
    rows = [_layer_charts(t, healths, layer) for layer in range(depth)]
    notes = []
    if any(health.shape.gates for health in healths):
        notes.append(t("report.gates_note"))
    has_gradient = any(health.gradient.value.size for health in healths)
    notes.append(t("report.gradient_note" if has_gradient else "report.no_gradient"))
    legend = _legend(t, staged) if any(rows) else None
    return [legend, [el("div.row", row) for row in rows], [el("p.note", note) for note in notes]]


def _layer_charts(t: Words, healths: list[Health], layer: int) -> list[Content]:
    gates: dict[str, list[PassValues]] = {}
    gradients = []
    for order, health in enumerate(healths, 1):
        if layer >= health.shape.layers:
            continue
        earlier = order < len(healths)
        for direction in range(health.shape.directions):
            units = health.shape.units_of(layer, direction)
            for gate in health.shape.gates:
                shares = np.stack([health.shut[gate].value, health.open[gate].value], 1)
                series = gates.setdefault(text.gate_name(t, health.shape, gate), [])
                series.append(PassValues(direction, earlier, shares[units]))
            if health.gradient.value.size:
                by_distance = health.gradient.value[layer, direction]
                gradients.append(PassValues(direction, earlier, by_distance))
    name = t("report.layer", n=layer + 1)
    drawn = [saturation(t, f"{name} · {gate}", gates[gate]) for gate in gates]
    if gradients:
        drawn.append(gradient(t, f"{name} · {t('report.gradient')}", gradients))
    return drawn


def _legend(t: Words, staged: Staged) -> Content:
    keys = []
    for order, (stage, health) in enumerate(staged, 1):
        for direction in range(health.shape.directions):
            look = PassValues(direction, earlier=order < len(staged), values=np.empty(0))
            if health.shape.directions > 1:
                name = stage + t(f"report.{DIRECTIONS[direction]}")
            else:
                name = _as_heading(stage)
            keys.append(key(look, name))
    return el("div.row", keys) if len(keys) > 1 else None


def _as_heading(stage: str) -> str:
    """Without the sign that joins it to a sentence."""
    return stage.rstrip(":· ")


def _table(rows: list[list[str]], corner: str) -> Content:
    (_, *headings), *body = rows
    head = el(
        "tr", [el("th", heading, scope="col") for heading in [_as_heading(corner), *headings]]
    )
    lines = [
        el("tr", el("th", name, scope="row"), [el("td", cell) for cell in cells])
        for name, *cells in body
    ]
    return el("table", el("thead", head), el("tbody", lines))


def _units(t: Words, stage: str, health: Health) -> Content:
    """Of each pass, the units whose H ranges most widely."""
    names = ("unit", "memory", "highest", "lowest")
    head = el("tr", [el("th", t(f"report.{name}"), scope="col") for name in names])
    spread = health.highest.value - health.lowest.value
    steps, outlasts = health.memory_steps
    rows = []
    for where, units in text.passes(t, health.shape).items():
        for number in np.argsort(-spread[units], kind="stable")[:_SHOWN_UNITS].tolist():
            unit = units.start + number
            name = el("th", t("report.unit_of", where=where, unit=number + 1), scope="row")
            ends = [_contexts(t, peaks, unit) for peaks in (health.highest, health.lowest)]
            memory = el("td", text.memory_text(t, steps[unit], outlasts[unit]))
            rows.append(el("tr", name, memory, ends))
    return el(
        "details",
        el("summary", stage, t("report.contexts")),
        el("p.note", t("report.contexts_note", count=min(_SHOWN_UNITS, health.shape.hidden))),
        el("table", el("thead", head), el("tbody", rows)),
    )


def _contexts(t: Words, peaks: Peaks, unit: int) -> Content:
    lines = []
    for rank, context in enumerate(peaks.contexts[unit]):
        value = text.value_text(peaks.sign * peaks.heights[rank, unit], 3)
        place = t("report.place", sequence=context.sequence + 1, step=context.step + 1)
        lines.append(el("div", el("span.note", value), _labels(context), el("span.note", place)))
    return el("td", lines)


def _labels(context: Context) -> Content:
    """Of the step and its neighbours, unless they only count the steps."""
    labels = context.labels.tolist()
    first = context.first + 1
    if labels == [str(step) for step in range(first, first + len(labels))]:
        return " · "
    before, label, after = text.context_parts(context)
    return [" ", before, el("mark", label), after, " "]
