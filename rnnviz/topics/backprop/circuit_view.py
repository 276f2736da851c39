"""The circuit, run backward, with the gradient on every wire."""

from collections.abc import Iterator

import numpy as np
from torch import Tensor

from rnnviz.core.cell import Block
from rnnviz.core.trace import array
from rnnviz.errors import RnnvizError
from rnnviz.palette import Scale
from rnnviz.scene.parts import pass_picker
from rnnviz.scene.scene import Scene
from rnnviz.scene.symbols import Symbols
from rnnviz.topics.backprop.circuit import WayBack, routes, way_back
from rnnviz.topics.backprop.diagram import shown_gradient
from rnnviz.topics.backprop.flow import EXPLODED, VANISHED, fates
from rnnviz.topics.backprop.gradient import Gradient
from rnnviz.topics.gates import gates_view
from rnnviz.topics.gates.circuit import pipes
from rnnviz.topics.gates.picture import (
    BELT,
    LEFT,
    RIGHT,
    SPOUT,
    TAP,
    Drawing,
    Point,
    arrowhead,
    gauge,
    label,
    pipe,
    reading,
    wire,
)
from rnnviz.topics.states.geometry import reading_order
from rnnviz.ui.charts import shapes
from rnnviz.ui.charts.size_bars import BarSeries, bars, gradient_text
from rnnviz.ui.markup import Content, el, math, say
from rnnviz.ui.parts import chips, details, note, point, refusal, saveable


class BackwardDrawing(Drawing):
    look = "way_back"
    has_input_line = False

    def __init__(self, scene: Scene, gradient: Gradient, way: WayBack) -> None:
        super().__init__(scene, way.wires, _scale(scene, gradient))
        self.gradient = gradient
        self.way = way
        self.is_read = "read" in way.wires.valves  # then the belt's state is not H
        self.height += 26  # for what comes back through the weights

    # The blocks

    def buses(self) -> Iterator[Content]:
        if not self.scene.network.has_w_hh:
            return
        start = Point(LEFT, self.memory_y)
        yield wire("bus.gradient", start, Point(max(self.x.values()), start.y))
        if self.is_read:
            yield arrowhead(start, 180, "tip.gradient")
        else:
            yield wire("bus.gradient", Point(LEFT, BELT), start)
        title = say(self.t, "way_back.by_weights", state=self.symbols.h_previous)
        value = el("tspan.strong", reading(self.way.through_weights), data_wire="weights")
        yield shapes.text("after", [shapes.spans([title, " "]), value], LEFT + 10, start.y + 18)

    def box(self, block: Block) -> Iterator[Content]:
        """With the gradient at its result above it, and that at its sum below."""
        name = block.name
        x = self.x[name]
        yield super().box(block)
        yield self._beside(name, Point(x + 14, self.box_y - 36), self.gradient[name])
        if self.held(name) is not None:
            return
        at_sum = Point(x + 26, self.input_y - 13)
        yield self._beside(f"{name} total", at_sum, self.gradient.totals[name])
        if block.reset:
            at_memory = Point(x + 26, self.memory_y - 4)
            yield self._beside(f"{name} memory", at_memory, self.gradient.at_memory[name])

    def _beside(self, name: str, at: Point, values: Tensor) -> Content:
        return gauge(name, at, values[self.scene.at][self.scene.unit].item(), "minor.after")

    def inside(self, block: str) -> Content:
        return label("", Point(0, 11), "= ", reading(self.value_of(block)))

    # The state

    def ends(self) -> Iterator[Content]:
        t = self.t
        way = self.way
        keep = way.wires.valves["keep"]
        yield arrowhead(Point(LEFT, BELT), 180, "tip.gradient")
        middle = (LEFT + self.x[keep.gate.name]) / 2
        yield gauge("belt", Point(middle, BELT + 26), keep.before, "minor")
        to_old = say(t, "way_back.to", state=self.symbols.previous(self.circuit.state))
        if not self.is_read:
            yield self.end("old", to_old, keep.before + way.through_weights)
            yield self.end("new", _slope(self.symbols.now(self.circuit.state)), way.wires.new)
            return
        yield self.end("old", to_old, keep.before)
        yield self.end("new", t("way_back.from_next"), way.from_next)
        yield arrowhead(Point(SPOUT.x, SPOUT.y + 12), 270, "tip.gradient")
        yield self.output(_slope(self.symbols.now("h")), way.wires.valves["read"].after)

    def belt_out(self, join: Point) -> Content:
        if not self.is_read:
            return super().belt_out(join)
        tap = Point(TAP, BELT)
        return [
            pipe(self.way.wires.new, self.scale, join, tap),
            pipe(self.way.from_next, self.scale, tap, Point(RIGHT, BELT)),
        ]

    def tapped(self) -> float:
        return self.way.own


def _slope(symbol: str) -> Content:
    return math(f"∂L/∂{symbol}")


def view(scene: Scene) -> Content:
    t = scene.t
    gradient = shown_gradient(scene)
    try:
        way = way_back(gradient, scene.at, scene.unit)
    except RnnvizError as error:
        return refusal(t, error)
    drawing = BackwardDrawing(scene, gradient, way)
    main = el(
        "div.stack",
        chips(t("circuit.steps"), scene.trace.tokens),
        saveable(t, drawing.picture(), "circuit-gradient"),
        _story(scene, gradient, way),
        details(t, el("p", t("way_back.legend"))),
    )
    side = el(
        "div.stack",
        pass_picker(scene, gates_view.unit_picker(scene)),
        gates_view.switches(scene),
        _routes(scene),
    )
    keep = t(f"gate.{way.wires.valves['keep'].gate.name}")
    return [
        point(say(t, scene.key_for_cell("way_back.point"), gate=keep)),
        el("div.bench", main, side),
    ]


def _scale(scene: Scene, gradient: Gradient) -> Scale:
    """One for all steps, so that the flow is seen to thin from one to the next."""
    layer, direction, _ = scene.at
    parts = [gradient.values, gradient.own, gradient.from_next]
    flows = [
        part[name][layer, direction, :, scene.unit] for part in parts for name in scene.cell.carries
    ]
    return Scale.fitted(*map(array, flows))


def _story(scene: Scene, gradient: Gradient, way: WayBack) -> Content:
    t = scene.t
    verdict = fates(gradient, way.wires.state)[scene.at]
    words: list[Content] = [] if verdict == "flowing" else [t(f"way_back.{verdict}")]
    if verdict not in ("cut", "unreached", "blocked"):
        keep = way.wires.valves["keep"]
        values = {"arrived": keep.after, "gate": keep.opening, "belt": keep.before}
        values["weights"] = way.through_weights
        texts = {name: gradient_text(t, value) for name, value in values.items()}
        words.insert(0, say(t, scene.key_for_cell("way_back.story"), **texts))
        if gradient.cuts[scene.at.direction, scene.at.step]:
            verdict = "stops"
            words.append(t(scene.key_for_cell("way_back.stops")))
    return el("p", gates_view.when(scene), words, id="story", data_verdict=verdict)


def _routes(scene: Scene) -> Content:
    t = scene.t
    tokens = scene.trace.tokens
    if len(tokens) == 1:
        return note(t("way_back.one_step"), verdict="one_step")
    layer, direction, _ = scene.at
    selected = (layer, direction, scene.unit)
    found = scene.remember(("routes", *selected), lambda: routes(scene.trace, *selected))
    belt, weights = array(found)
    first, *_, last = reading_order(len(tokens), direction)
    keep = pipes(scene.cell)["keep"]
    symbols = Symbols(scene.trace, scene.at._replace(step=last), scene.cell.block(keep.gate.name))
    title = say(t, "way_back.routes", state=symbols.now(keep.source.name), unit=scene.unit + 1)
    series = [BarSeries(t("way_back.belt"), "solid", belt)]
    if scene.network.has_w_hh:
        series.append(BarSeries(t("way_back.weights"), "hatched", weights))
    arrival = say(
        t,
        scene.key_for_cell("way_back.arrival"),
        step=scene.number(first),
        belt=_arrived(scene, belt[first]),
        weights=_arrived(scene, weights[first]),
    )
    verdict = _verdict(belt[first], weights[first] if scene.network.has_w_hh else None)
    sentence = say(t, f"way_back.{verdict}", gate=t(f"gate.{keep.gate.name}"))
    return [
        bars(t, title, tokens, series),
        el("p", arrival, sentence, id="arrival", data_verdict=verdict),
    ]


def _arrived(scene: Scene, size: float) -> str:
    t = scene.t
    text = gradient_text(t, size)
    if not np.isfinite(size) or VANISHED <= size <= EXPLODED:
        return text
    return t("way_back.size_vanished" if size < VANISHED else "way_back.size_exploded", size=text)


def _verdict(belt: float, weights: float | None) -> str:
    if belt == 1:
        return "belt_whole"
    if weights is None:
        return "belt_alone"
    if max(belt, weights) < VANISHED:
        return "both_lost"
    return "belt_ahead" if belt > weights else "weights_ahead"
