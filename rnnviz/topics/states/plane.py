"""Two units: the state is a point in a plane, and a token is a rule that moves every point."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np
import torch

from rnnviz.arrays import Array
from rnnviz.core.network import BACKWARD, DIRECTIONS, FORWARD
from rnnviz.core.trace import array
from rnnviz.scene.edits import WeightPlace, forced, write_edits
from rnnviz.scene.parts import titled
from rnnviz.scene.scene import Scene
from rnnviz.scene.settings import Settings
from rnnviz.topics.states import fixed_points as search
from rnnviz.topics.states import plane_chart
from rnnviz.topics.states.fixed_points import UNITS, FixedPoint, StepMap, Sweep
from rnnviz.topics.states.geometry import reading_order
from rnnviz.topics.states.plane_chart import Frame, PlaneAxis
from rnnviz.ui.markup import Content, Element, el, number, say
from rnnviz.ui.parts import button, details, note, point, saveable, table
from rnnviz.words import Words

_ARROWS = 12  # along each axis
_MEMORIES = 41  # values of Memory at which the fixed points are drawn
_POINT_BYTES = 300  # about what a kept `FixedPoint` takes
_NEAR = 10  # the frame grows to hold a fixed point up to this many times as far out as the path


def applies(scene: Scene) -> bool:
    return scene.trace.hidden == UNITS and "matrices" in scene.offers


def example(t: Words) -> Settings:
    """Two units whose one fixed point splits as Memory passes 1.

    The filler adds nothing, so it maps H to tanh(Memory × H W_hh). The eigenvalues of W_hh are 1
    and 0.4, so past Memory 1 the origin pushes states away, along the diagonal.
    """
    yes, no, filler = t("plane.yes"), t("plane.no"), t("plane.filler")
    rows = {
        ("xh", yes): (0.1, 1.5),
        ("xh", no): (-1.6, -3.0),
        ("xh", filler): (0.0, 0.0),
        ("hh", "1"): (0.7, 0.3),
        ("hh", "2"): (0.3, 0.7),
        ("b", "1"): (0.0, 0.0),
    }
    edits = {}
    for (matrix, row), weights in rows.items():
        for unit, weight in enumerate(weights):
            edits[WeightPlace(matrix, 0, FORWARD, row, "h", unit)] = weight
    text = " ".join([yes, filler, filler, filler, no, filler, filler, filler])
    return Settings(text=text, hidden=UNITS, memory=0.6, edits=write_edits(edits), view="states")


def invitation(scene: Scene) -> Content:
    """The way into the example. Once there, what to try."""
    if "other_networks" not in scene.offers:
        return None
    t = scene.t
    settings = example(t).replace(lang=scene.settings.lang)
    compared = Settings.model_fields.keys() - {"memory", "step", "unit"}
    if all(getattr(scene.settings, key) == getattr(settings, key) for key in compared):
        return el("span", say(t, "plane.try", filler=t("plane.filler")))
    return button(t("plane.open"), {"go": f"./?{settings.query()}"}, id="to-example")


def view(scene: Scene) -> Content:
    t = scene.t
    title = titled(scene, t("plane.title"))
    if not scene.network.has_memory:
        frame = _frame(scene, [])
        dots = plane_chart.dots(frame, scene.selected(), scene.trace.tokens, scene.at.step)
        verdict = point(t("plane.feedforward"), verdict="feedforward")
        return _beside(scene, title, frame.picture(title, dots), verdict)
    step = StepMap.at(scene.network, scene.trace, scene.at)
    sweep = _sweep(scene)
    memory = scene.settings.memory
    points = sweep[memory] if memory in sweep else search.fixed_points(step)
    frame = _frame(scene, points)
    numbers = el("div.beside", _branches(scene, sweep), _table(scene, points))
    beside = [
        _verdict(scene, points),
        _legend(scene),
        _notes(scene, frame, points),
        details(t, numbers, _method(t)),
    ]
    return _beside(scene, title, frame.picture(title, _marks(scene, frame, step, points)), beside)


def _beside(scene: Scene, title: str, picture: Element, words: Content) -> Content:
    colour = DIRECTIONS[scene.at.direction]
    figure = _figure(title, saveable(scene.t, picture, "plane"), name="plane")
    return el(f"div.two-units.{colour}", figure, el("div.stack", words))


def _figure(title: str, picture: Content, name: str) -> Content:
    return el("figure", el("figcaption", title), picture, id=name)


def _positions(points: list[FixedPoint]) -> Array:
    """Their H, as [points, 2]."""
    return np.array([found.state[:UNITS] for found in points]).reshape(-1, UNITS)


def _frame(scene: Scene, points: list[FixedPoint]) -> Frame:
    reach = max(1.0, scene.selected().max())  # of the path
    return Frame(_unit_axis(scene, 0, points, reach), _unit_axis(scene, 1, points, reach))


def _unit_axis(scene: Scene, unit: int, points: list[FixedPoint], reach: float) -> PlaneAxis:
    """From −1 to 1, or for ReLU from 0 to a round number past `reach` and the points near it."""
    title = f"{scene.t('axis.unit')} {unit + 1}"
    if scene.cell.activation == "tanh":
        return PlaneAxis(title, -1, 1)
    distances = _positions(points).max(1, initial=0)
    near = distances[distances <= _NEAR * reach]
    return PlaneAxis(title, 0, _rounded_up(near.max(initial=reach)))


def _rounded_up(value: float) -> float:
    """To a number that is still round when it is cut in four."""
    decade = 10.0 ** math.floor(math.log10(value))
    return next(size * decade for size in (1, 2, 4, 8, 10) if size * decade >= value)


def _marks(scene: Scene, frame: Frame, step: StepMap, points: list[FixedPoint]) -> Content:
    trace, at = scene.trace, scene.at
    grid = search.square_grid(frame.x.low, frame.x.high, _ARROWS)
    # The plane is H's. Whatever else the cell carries is held at what this step received.
    held = [trace.previous(name, at).expand_as(grid) for name in scene.cell.carries[1:]]
    images = step(torch.cat([grid, *held], -1))[:, :UNITS]
    states = scene.selected()
    start = array(trace.initial["h"][at.layer, at.direction])  # [1, 2]
    order = reading_order(len(states), at.direction)
    return [
        plane_chart.field(frame, array(grid), array(images)),
        plane_chart.route(frame, np.vstack([start, states[order]]), order.index(at.step)),
        plane_chart.markers(frame, _positions(points), [found.stability for found in points], 7),
        plane_chart.dots(frame, states, trace.tokens, at.step),
    ]


def _input_name(scene: Scene) -> str:
    """A token is the input only of the first layer, and only where it has one vector."""
    vocabulary = scene.spec.vocabulary
    if scene.at.layer == 0 and vocabulary is not None:
        return scene.t("plane.token", token=scene.labels[scene.at.step])
    return scene.t("plane.input", step=scene.number(scene.at.step))


def _verdict(scene: Scene, points: list[FixedPoint]) -> Content:
    """What there is now, in one sentence."""
    counts = Counter(found.stability for found in points)
    if not points:
        kind = "none"
    elif counts["stable"] > 1:
        kind = "several"
    elif counts["undecided"] > 0:
        kind = "edge"
    elif counts["stable"] == 0:
        kind = "restless"
    else:
        kind = "one" if len(points) == 1 else "one_among"
    values = {"stable": counts["stable"], "unstable": counts["unstable"]}
    return point(say(scene.t, f"plane.{kind}", input=_input_name(scene), **values), verdict=kind)


def _legend(scene: Scene) -> Content:
    t = scene.t
    marks = ["stable", "unstable", "undecided", "flow", "route", "taken", "start"]
    values = {"input": _input_name(scene), "step": scene.number(scene.at.step)}
    keys = [plane_chart.legend_entry(mark, t(f"plane.key_{mark}", **values)) for mark in marks]
    return el("div.plane-keys", keys)


def _sweep(scene: Scene) -> Sweep:
    """At each stop of the slider. Only for the first layer: a higher one's input moves too."""
    if scene.at.layer > 0 or not scene.network.has_w_hh:
        return {}
    factors = np.linspace(*Settings.bounds("memory"), _MEMORIES).round(8).tolist()
    step = StepMap.at(forced(scene.unscaled, scene.forces), scene.trace, scene.at)

    def compute() -> Sweep:
        return dict(zip(factors, search.by_memory(step, factors), strict=True))

    def size(sweep: Sweep) -> int:
        return _POINT_BYTES * sum(map(len, sweep.values()))

    # Kept under all that it depends on. Memory is not among that, so a drag computes it once.
    numbers = (step.from_input, step.weights["w_hh"], step.weights["b_hh"])
    name = ("fixed points", step.cell, *(array(part).tobytes() for part in numbers))
    return scene.runner.remember(name, compute, size)


def _branches(scene: Scene, sweep: Sweep) -> Content:
    if not sweep:
        return None
    t = scene.t
    every_point = [found for points in sweep.values() for found in points]
    value = _unit_axis(scene, scene.unit, every_point, reach=1.0)
    memory = PlaneAxis(t("control.memory"), *Settings.bounds("memory"))
    title = t("plane.branches")
    picture = plane_chart.branches(title, memory, value, scene.unit, sweep, scene.settings.memory)
    return _figure(title, picture, name="branches")


def _table(scene: Scene, points: list[FixedPoint]) -> Content:
    if not points:
        return None
    t = scene.t
    head = [t("plane.point"), *(name.upper() for name in scene.cell.carries), t("plane.gain")]
    rows = []
    for found in points:
        kind = plane_chart.legend_entry(found.stability, t(f"plane.{found.stability}"))
        pairs = found.state.reshape(-1, UNITS)
        coordinates = [f"({number(first)}, {number(second)})" for first, second in pairs]
        gain = t("plane.kink") if found.gain is None else number(found.gain)
        rows.append([kind, *coordinates, gain])
    return el("div.fixed-points", table(t("plane.point"), head, rows))


def _notes(scene: Scene, frame: Frame, points: list[FixedPoint]) -> Iterator[Content]:
    t = scene.t
    if not scene.network.has_w_hh:
        yield el("p", say(t, "plane.no_w_hh"))
    if len(scene.cell.carries) > 1:
        yield el("p", say(t, "plane.second_state"))
    if scene.at.layer > 0:
        yield el("p", t("plane.upper"))
    if scene.at.direction == BACKWARD:
        yield el("p", t("plane.backward"))
    if not frame.holds(_positions(points)).all():
        yield el("p", t("plane.outside"))


def _method(t: Words) -> Content:
    limits = {"near": f"{search.RESOLUTION:g}", "far": f"{search.FARTHEST:,.0f}"}
    return [note(t("plane.about_gain")), note(t("plane.about_search", **limits))]
