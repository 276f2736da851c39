"""The picture of one unit at one step, as SVG. `circuit.css` gives its parts their looks.

The state runs along the top, from left to right. Each block is a box under it, which reads the
input and the memory from below. A gate's box works a valve, and the candidate's feeds the belt.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rnnviz.core.cell import Block
from rnnviz.palette import Scale
from rnnviz.scene.scene import Scene
from rnnviz.scene.symbols import Symbols
from rnnviz.topics.gates.circuit import Circuit, Valve
from rnnviz.ui.charts import shapes
from rnnviz.ui.markup import Content, Element, el, math, number

DECIMALS = 3
_LARGE = 100  # a number of this size has room for one decimal

# Across, in the picture's own units
WIDTH = 640
LEFT, RIGHT = 14, 626
TAP = 594  # where the pipe that reads leaves the belt
_COLUMNS = {1: [320], 2: [190, 450], 3: [170, 340, 510], 4: [140, 258, 376, 494]}  # by their number
# Down
BELT = 52
VALVES = 128  # those that write and read
_BOXES = 190
_BOXES_WITHOUT_VALVES = 130
_LONGEST_SYMBOL = 12  # characters. Two joined directions would run into the first block.
_ROW = 26  # from the input's line to the memory's
_BORE = 20  # the inside of a pipe
_BOX_WIDTHS = {1: 150, 2: 150, 3: 130, 4: 110}  # by the number of columns
_BOX_HEIGHT = 50


class Point(NamedTuple):
    x: float
    y: float


SPOUT = Point(TAP, VALVES + 22)  # where the pipe that reads ends


def label(look: str, at: Point, *content: Content) -> Element:
    return shapes.text(look, shapes.spans(content), *at)


def wire(look: str, *corners: Point, style: str | None = None) -> Element:
    route = "L".join(f"{x:g} {y:g}" for x, y in corners)
    return el(f"path.{look}", d=f"M{route}", style=style)


def pipe(value: float, scale: Scale, *corners: Point) -> Content:
    """The flow inside is as wide as the value is large, and has the colour of its sign."""
    filled = abs(float(scale.place(np.array(value)))) if np.isfinite(value) else 1
    colour = "positive" if value > 0 else "negative"
    flow = f"stroke-width:{filled * _BORE:.2f}px;stroke:var(--{colour})"
    return [wire("casing", *corners), wire("stream", *corners, style=flow)]


def valve(at: Point, opening: float, *, upright: bool = False) -> Element:
    """Two jaws in a frame. The gap between them is the gate's share of the pipe's width."""
    gap = opening * _BORE / 2
    jaws = el("path.jaws", d=f"M-8 {gap:.3f}h16V20h-16zM-8 {-gap:.3f}h16V-20h-16z")
    frame = el("path.frame", d=shapes.rounded_box(16, 40, 3))
    return el("g.valve", jaws, frame, transform=_placed(at, 90 if upright else 0))


def arrowhead(at: Point, degrees: int = 0, look: str = "tip") -> Element:
    """It points to the right, unless it is turned clockwise."""
    return el(f"path.{look}", d="M0 -15l12 15l-12 15z", transform=_placed(at, degrees))


def operation(at: Point, name: str) -> Element:
    """A sign in a ring, or a word in a longer one."""
    look, size = ("g.operation.sign", (28, 28)) if len(name) == 1 else ("g.operation", (48, 22))
    ring = el("path", d=shapes.rounded_box(*size, size[1] / 2))
    return el(look, ring, el("text", name), transform=_placed(at))


def gauge(name: str, at: Point, value: float, look: str = "", prefix: Content = None) -> Element:
    """The number on a wire. One whose look is `minor` shows only on demand."""
    text = shapes.spans([prefix, reading(value)])
    return el(f"text.gauge.{look}".rstrip("."), text, transform=_placed(at), data_wire=name)


def reading(value: float) -> str:
    if not np.isfinite(value):  # a gradient may explode past every number
        return "∞"
    return number(value, DECIMALS if abs(value) < _LARGE else 1)


def _placed(at: Point, degrees: int = 0) -> str:
    return f"translate({at.x:g} {at.y:g}) rotate({degrees})"


class Drawing:
    """Of a scene's selected unit and step."""

    look = "circuit"  # also the section of its words
    has_input_line = True

    def __init__(self, scene: Scene, circuit: Circuit, scale: Scale) -> None:
        self.scene = scene
        self.t = scene.t
        self.circuit = circuit
        self.symbols = Symbols(scene.trace, scene.at, scene.cell.block(scene.cell.candidate))
        self.scale = scale
        names = [block.name for block in circuit.blocks]
        self.x = dict(zip(names, _COLUMNS[len(names)], strict=True))
        self.box_y = _BOXES if circuit.valves else _BOXES_WITHOUT_VALVES
        self.activation_y = self.box_y + 45
        self.input_y = self.activation_y + 30
        self.memory_y = self.input_y + _ROW if self.has_input_line else self.input_y
        if any(block.reset for block in circuit.blocks):
            self.memory_y += _ROW  # room for the valve
        self.bottom = self.memory_y if scene.network.has_w_hh else self.input_y
        self.height = self.bottom + 8

    def picture(self) -> Element:
        """Later parts cover earlier ones."""
        return el(
            f"svg.circuit.of-{self.look}",
            self.buses(),
            [self._lead(block) for block in self.circuit.blocks],
            self.top(),
            [self.box(block) for block in self.circuit.blocks],
            self.ends(),
            viewBox=f"0 0 {WIDTH} {self.height}",
            role="group",
            aria_label=self.t(f"{self.look}.label"),
            tabindex=0,
        )

    # The blocks

    def buses(self) -> Iterator[Content]:
        """Every block reads the whole input, and through W_hh the whole old H."""
        yield self._bus("input", Point(LEFT + 10, self.input_y), "input", self.symbols.x)
        if not self.scene.network.has_w_hh:
            return
        role = self.symbols.role
        yield self._bus("memory", Point(LEFT, self.memory_y), role, self.symbols.h_previous)
        if self.circuit.state == "h":
            yield wire(f"bus.{role}", Point(LEFT, BELT), Point(LEFT, self.memory_y))

    def _bus(self, name: str, start: Point, role: str, formula: str) -> Iterator[Content]:
        yield wire(f"bus.{role}", start, Point(max(self.x.values()), start.y))
        joints = [(x, start.y) for block, x in self.x.items() if self.held(block) is None]
        yield el(f"path.joints.{role}", d="".join(shapes.circles(np.array(joints), 4)))
        at = Point(LEFT + 10, start.y - 11)
        symbol = math(formula) if len(formula) <= _LONGEST_SYMBOL else None
        yield label(f"source.{role}", at, self.t(f"circuit.{name}"), " ", symbol)

    def held(self, block: str) -> int | None:
        """0 or 1, if it is a forced gate."""
        return self.scene.forces.get(self.scene.gate(block))

    def _lead(self, block: Block) -> Iterator[Content]:
        """From the lines below, through the activation, into the box. A forced gate is cut off."""
        at = Point(self.x[block.name], self.activation_y)
        held = self.held(block.name)
        if held is not None:
            yield label("strong", Point(at.x, at.y - 6), self.t(f"force.mark_{held}"))
            return
        yield wire("lead", Point(at.x, self.bottom), Point(at.x, self.box_y))
        yield operation(at, "σ" if block.is_gate else block.activation)
        if block.reset:
            yield self._reset(at.x, block.reset)

    def _reset(self, x: float, gate: str) -> Content:
        """The gate's wire turns down between the boxes, to a valve on the memory's way up."""
        at = Point(x, self.memory_y - _ROW)
        start = Point(self.x[gate], self.box_y)
        between = (start.x + x) / 2
        control = wire("control", start, Point(between, start.y), Point(between, at.y), at)
        return [control, valve(at, self.value_of(gate), upright=True)]

    def box(self, block: Block) -> Content:
        name = block.name
        look = "g.block" if self.held(name) is None else "g.block.held"
        corners = 14 if block.is_gate else 3
        frame = el("path", d=shapes.rounded_box(_BOX_WIDTHS[len(self.x)], _BOX_HEIGHT, corners))
        title = label("", Point(0, -11), self.t(f"gate.{name}"))
        at = Point(self.x[name], self.box_y)
        return el(look, frame, title, self.inside(name), transform=_placed(at))

    def inside(self, block: str) -> Content:
        """What a box says under its name."""
        return gauge(block, Point(0, 11), self.value_of(block), "strong")

    def value_of(self, block: str) -> float:
        """In the forward run."""
        return self.scene.trace[block][self.scene.at][self.scene.unit].item()

    # The state

    def ends(self) -> Iterator[Content]:
        """What comes in and what goes out."""
        circuit = self.circuit
        if circuit.old is not None:
            yield self.end("old", math(self.symbols.previous(circuit.state)), circuit.old)
        yield self.end("new", math(self.symbols.now(circuit.state)), circuit.new)
        yield arrowhead(Point(RIGHT, BELT))
        if "read" in circuit.valves:
            yield arrowhead(SPOUT, 90)
            yield self.output(math(self.symbols.now("h")), circuit.valves["read"].after)

    def end(self, name: str, title: Content, value: float) -> Element:
        """Above the belt: the "old" at the left, and the "new" at the right."""
        shown = el("tspan.strong", reading(value), data_wire=name)
        x = LEFT if name == "old" else WIDTH - 2
        return shapes.text(f"terminal.{name}", [shapes.spans([title, " "]), shown], x, 15)

    def output(self, title: Content, value: float) -> Content:
        """Under the pipe that reads."""
        name = label("terminal", Point(TAP, SPOUT.y + 26), title)
        return [name, gauge("output", Point(TAP, SPOUT.y + 54), value, "terminal.strong")]

    def top(self) -> Iterator[Content]:
        circuit = self.circuit
        if not circuit.valves:
            yield self._without_belt()
            return
        join = Point(self.x[circuit.valves["write"].source.name], BELT)
        if "read" in circuit.valves:
            yield self._read(circuit.valves["read"])
        yield self._keep(circuit.valves["keep"], join)
        yield self._write(circuit.valves["write"], join)
        yield self.belt_out(join)
        yield operation(join, "+")

    def belt_out(self, join: Point) -> Content:
        return pipe(self.circuit.new, self.scale, join, Point(RIGHT, BELT))

    def tapped(self) -> float:
        """In the pipe that leaves the belt."""
        return self.circuit.new

    def _without_belt(self) -> Iterator[Content]:
        """The old state's pipe ends at once: it reaches the new one only through the sum."""
        (x,) = self.x.values()
        if self.circuit.old is not None:
            yield pipe(self.circuit.old, self.scale, Point(LEFT, BELT - 10), Point(LEFT, BELT + 30))
        corners = Point(x, self.box_y), Point(x, BELT), Point(RIGHT, BELT)
        yield pipe(self.circuit.new, self.scale, *corners)

    def _keep(self, keep: Valve, join: Point) -> Iterator[Content]:
        at = Point(self.x[keep.gate.name], BELT)
        yield self._control("keep", keep, at)
        yield pipe(keep.before, self.scale, Point(LEFT, BELT), at)
        yield pipe(keep.after, self.scale, at, join)
        yield valve(at, keep.opening)
        yield label("job", Point(at.x + 16, BELT + 26), self.t("circuit.keep"))
        yield gauge("kept", Point((at.x + join.x) / 2, BELT + 26), keep.after, "minor")

    def _write(self, write: Valve, join: Point) -> Iterator[Content]:
        at = Point(join.x, VALVES)
        yield self._control("write", write, at)
        yield pipe(write.before, self.scale, Point(at.x, self.box_y), at)
        yield pipe(write.after, self.scale, at, join)
        yield valve(at, write.opening, upright=True)
        yield label("job.before", Point(at.x - 26, VALVES - 13), self.t("circuit.write"))
        yield gauge("written", Point(at.x + 16, VALVES - 36), write.after, "minor.after")

    def _read(self, read: Valve) -> Iterator[Content]:
        squeeze = Point(TAP, BELT + 32)
        at = Point(TAP, VALVES)
        yield self._control("read", read, at)
        yield pipe(self.tapped(), self.scale, Point(TAP, BELT), squeeze)
        yield pipe(read.before, self.scale, squeeze, at)
        yield pipe(read.after, self.scale, at, SPOUT)
        if read.source.form == "tanh":
            yield operation(squeeze, "tanh")
        yield valve(at, read.opening, upright=True)
        yield label("job.before", Point(TAP - 26, VALVES - 13), self.t("circuit.read"))
        yield gauge("squeezed", Point(TAP - 28, VALVES - 36), read.before, "minor.before")

    def _control(self, job: str, controlled: Valve, at: Point) -> Iterator[Content]:
        """From a gate's box up, and across to its valve."""
        x = self.x[controlled.gate.name]
        yield wire("control", Point(x, self.box_y), Point(x, at.y), at)
        if controlled.gate.form == "complement":
            prefix = f"1 − {controlled.gate.name.upper()} = "
            middle = Point((x + at.x) / 2 - 20, max(at.y, VALVES) - 13)
            yield gauge(f"{job} opening", middle, controlled.opening, prefix=prefix)
