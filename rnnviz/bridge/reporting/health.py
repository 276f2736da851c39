"""The health of each unit, gathered one trace at a time.

It rests on running sums. None grows with the number of traces, or keeps one.

An array of [units] holds every unit of the network: by layer, then by direction.
"""

import re
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rnnviz.arrays import FLOAT32_MAX, Array, Mask
from rnnviz.bridge.reporting.memory import Memory
from rnnviz.bridge.reporting.wiring import Wiring
from rnnviz.core.cell import Cell
from rnnviz.core.network import BACKWARD
from rnnviz.core.trace import Place, Trace, array
from rnnviz.topics.backprop.flow import SATURATED, sizes

PEAKS = 3  # the contexts kept for each unit, at each end of its range
AROUND = 4  # the labels kept on each side of a step

SHUT, OPEN = 0.1, 0.9  # a gate's limits, as in Karpathy, Johnson and Fei-Fei (2015)
STILL = 0.001  # a dead unit's H never moves by more
MOSTLY = 0.95  # the share of the steps at which a saturated unit's tanh is flat
LARGE_INPUT = 5  # a root mean square. A one-hot feature's is at most 1, and an embedding's about 1.
SMALL_INPUT = 0.001
ENOUGH_STEPS = 50  # in fewer, a sound ReLU may well stay at 0
FADED = 0.01  # a gradient reaches as far as it keeps this share of its largest size


class Mean:
    """Of each column, over its finite values. NaN for a column that has none."""

    def __init__(self, columns: int) -> None:
        self.total = np.zeros(columns)
        self.count = np.zeros(columns)

    def add(self, values: Array | Mask, counted: Mask | bool = True) -> None:
        """`values` and `counted` are [steps, columns]."""
        known = np.isfinite(values) & counted
        self.total += np.where(known, values, 0).sum(0)
        self.count += known.sum(0)

    @property
    def value(self) -> Array:
        return self.total / np.where(self.count > 0, self.count, np.nan)


class Context(NamedTuple):
    """One step, counted from 0, with the labels around it."""

    sequence: int
    step: int
    first: int  # the step of the first label
    labels: NDArray[np.str_]  # a copy, whose size is the same however many sequences were read

    @classmethod
    def at(cls, sequence: int, step: int, labels: list[str]) -> "Context":
        first = max(0, step - AROUND)
        return cls(sequence, step, first, np.array(labels[first : step + 1 + AROUND]))


class Peaks:
    """Each unit's highest values, or with `sign` −1 its lowest. Of equal ones, the earliest."""

    def __init__(self, units: int, sign: int) -> None:
        self.sign = sign
        self.heights = np.full((PEAKS, units), -np.inf)  # sign × value, the highest first
        self.contexts: list[list[Context]] = [[] for _ in range(units)]

    def add(self, values: Array, counted: Mask, sequence: int, labels: list[str]) -> None:
        """`values` and `counted` are [steps, units]."""
        heights = np.where(counted, self.sign * values, -np.inf)
        context_at = cache(lambda step: Context.at(sequence, step, labels))  # units share them
        for unit in np.flatnonzero(heights.max(0) > self.heights[-1]):
            old = self.contexts[unit]
            rivals = np.concatenate([self.heights[: len(old), unit], heights[:, unit]])
            winners = np.argsort(-rivals, kind="stable")[:PEAKS]
            winners = winners[np.isfinite(rivals[winners])]
            self.heights[: len(winners), unit] = rivals[winners]
            self.contexts[unit] = [
                old[index] if index < len(old) else context_at(index - len(old))
                for index in winners.tolist()
            ]

    @property
    def value(self) -> Array:
        """[units]. NaN for a unit that never had a number."""
        return np.where(np.isfinite(self.heights[0]), self.sign * self.heights[0], np.nan)


class GradientByDistance:
    """The mean ‖∂loss/∂H_t‖ of each pass, by how many steps the pass still had to read."""

    def __init__(self, layers: int, directions: int) -> None:
        self.total = np.zeros((layers, directions, 0))  # as long as the longest sequence
        self.count = np.zeros((layers, directions, 0))
        self.reach = Mean(layers * directions)  # in steps, of the sequences that have a gradient
        self.overflowed = 0  # sequences whose gradient is NaN or infinite somewhere

    def add(self, gradient: Tensor) -> None:
        """`gradient` is [layers, directions, steps, hidden], in sentence order."""
        by_step = sizes(gradient.double())
        by_pass = [
            values if direction == BACKWARD else values.flip(-1)  # that direction ends at step 1
            for direction, values in enumerate(by_step.unbind(1))
        ]
        by_distance = array(torch.stack(by_pass, 1))
        steps = by_distance.shape[-1]
        if steps > self.total.shape[-1]:
            growth = [(0, 0), (0, 0), (0, steps - self.total.shape[-1])]
            self.total = np.pad(self.total, growth)
            self.count = np.pad(self.count, growth)
        finite = np.isfinite(by_distance)
        self.total[..., :steps] += np.where(finite, by_distance, 0)
        self.count[..., :steps] += finite
        if not finite.all():
            self.overflowed += 1
            return
        rows = by_distance.reshape(-1, steps)
        nearest = (rows > 0).argmax(1)  # a loss need not be at the last step
        beyond = steps - (rows >= FADED * rows.max(1, keepdims=True))[:, ::-1].argmax(1)
        self.reach.add((beyond - nearest)[None], rows.max(1) > 0)

    @property
    def value(self) -> Array:
        """[layers, directions, distances]. Without any gradient there are no distances."""
        return self.total / np.where(self.count > 0, self.count, np.nan)


class Shape(NamedTuple):
    """What traces must share for their units to be the same ones. Their weights may differ."""

    name: str  # the cell's, or "feedforward", "window" or "observed"
    cell: Cell | None
    features: int  # 0 if the inputs are not known
    layers: int
    directions: int
    hidden: int
    gates: tuple[str, ...]
    lone_cell: bool

    @classmethod
    def of(cls, trace: Trace) -> "Shape":
        features = 0 if trace.known_inputs is None else trace.inputs.shape[-1]
        sizes = (features, trace.depth, trace.directions, trace.hidden)
        if not trace.has_network:
            return cls("observed", None, *sizes, _observed_gates(trace), trace.lone_cell)
        cell = trace.network.cell
        return cls(trace.network.layers.name, cell, *sizes, tuple(cell.gates), trace.lone_cell)

    def fits(self, other: "Shape") -> bool:
        """One module may have calls that were replayed, and calls that were only observed."""
        fields = ["layers", "directions", "hidden"]
        if self.cell and other.cell:
            fields += ["name", "cell", "features"]
        return all(getattr(self, field) == getattr(other, field) for field in fields)

    @property
    def units(self) -> int:
        return self.layers * self.directions * self.hidden

    def units_of(self, layer: int, direction: int) -> slice:
        """Where one pass stands in an array of [units]."""
        start = (layer * self.directions + direction) * self.hidden
        return slice(start, start + self.hidden)


class Health:
    """Running sums for each unit, and the verdicts that follow from them.

    A step at which a unit has overflowed counts in none of that unit's other measures.
    Without `in_depth` it skips what no finding needs: memory, the peaks and the gates.
    """

    def __init__(self, module: str, shape: Shape, in_depth: bool = True) -> None:
        units = shape.units
        self.module = module
        self.in_depth = in_depth
        self.shape = shape
        self.sequences = 0
        self.steps = 0
        self.first_overflow: tuple[int, Place] | None = None  # with its sequence
        self.mean = Mean(units)  # of H, as are the peaks
        self.range = np.full((2, units), np.nan)  # the least and the greatest
        self.highest = Peaks(units, sign=1)
        self.lowest = Peaks(units, sign=-1)
        self.flat = Mean(units)  # the share of the steps at which a tanh is flat
        self.memory = Memory(units)
        self.shut = {gate: Mean(units) for gate in shape.gates}
        self.open = {gate: Mean(units) for gate in shape.gates}
        self.input_squares = Mean(shape.features)
        self.gradient = GradientByDistance(shape.layers, shape.directions)
        self.wiring = Wiring()

    @np.errstate(over="ignore", invalid="ignore")  # an overflow is a finding, and is reported
    def add(self, trace: Trace) -> None:
        h = _by_unit(trace["h"])
        in_range = np.abs(h) <= FLOAT32_MAX  # false for NaN too
        if self.first_overflow is None and (at := trace.overflow()):
            self.first_overflow = (self.sequences, at)
        self.mean.add(h, in_range)
        known = np.vstack([self.range, np.where(in_range, h, np.nan)])
        self.range = np.stack([np.fmin.reduce(known), np.fmax.reduce(known)])
        self.flat.add(_by_unit(_has_flat_tanh(trace)), in_range)
        if self.in_depth:
            self._add_in_depth(trace, h, in_range)
        if trace.known_inputs is not None and trace.inputs.shape[-1] == self.shape.features:
            self.input_squares.add(array(trace.inputs) ** 2)
        self.wiring.add(trace)
        if trace.gradient and "h" in trace.gradient:
            self.gradient.add(trace.gradient["h"])
        self.sequences += 1
        self.steps += len(h)

    def _add_in_depth(self, trace: Trace, h: Array, in_range: Mask) -> None:
        self.highest.add(h, in_range, self.sequences, trace.tokens)
        self.lowest.add(h, in_range, self.sequences, trace.tokens)
        if trace.has_network:
            self.memory.add(trace, self.sequences)
        for gate in self.shut.keys() & trace.names:
            values = _by_unit(trace[gate])
            self.shut[gate].add(values < SHUT, in_range)
            self.open[gate].add(values > OPEN, in_range)

    @property
    def overflowed(self) -> Mask:
        """At some step, H was NaN or past the range of float32."""
        return self.mean.count < self.steps

    @property
    def dead(self) -> Mask:
        """H never moves. One that is held at a limit of tanh is saturated instead."""
        still: Mask = self.range[1] - self.range[0] <= STILL
        at_limit = (self.flat.value >= MOSTLY) & (np.abs(self.mean.value) > SATURATED)
        had_a_chance = self.steps > 1
        return still & had_a_chance & ~at_limit & ~self.overflowed

    @property
    def saturated(self) -> Mask:
        """One of the unit's tanh functions is flat at nearly every step. A ReLU never is."""
        return (self.flat.value >= MOSTLY) & ~self.dead & ~self.overflowed

    @property
    def memory_steps(self) -> tuple[Array, Mask]:
        """Each unit's memory in steps, and whether it may be longer. Overflow can hide it."""
        steps, outlasts = self.memory.steps_to_halve()
        return np.where(self.overflowed & (steps == 0), np.nan, steps), outlasts

    @property
    def input_sizes(self) -> Array:
        """Each feature's root mean square: [features]."""
        return np.sqrt(np.nan_to_num(self.input_squares.value))


def _by_unit(values: Tensor) -> Array:
    """[layers, directions, steps, hidden] as [steps, units]."""
    return array(values.permute(2, 0, 1, 3).flatten(1))


def _observed_gates(trace: Trace) -> tuple[str, ...]:
    """The tapped quantities that have a value from 0 to 1 for each unit. "h2" is a state."""
    return tuple(
        name
        for name, values in trace.values.items()
        if values.shape == trace["h"].shape and not re.fullmatch(r"h\d*|c", name)
        if values.min() >= 0 and values.max() <= 1
    )


def _has_flat_tanh(trace: Trace) -> Tensor:
    """Whether any tanh in the cell's description is near ±1: a block's, or one in an update."""
    if not trace.has_network:  # H is all that is known
        return (trace["h"].abs() > SATURATED) & (trace["h"].abs() <= 1)
    cell = trace.network.cell
    results = [trace[block.name] for block in cell.blocks if block.activation == "tanh"]
    for update in cell.updates:
        factors = [factor for product in update.products for factor in product]
        results += [trace[factor.name].tanh() for factor in factors if factor.form == "tanh"]
    flat = torch.zeros(trace["h"].shape, dtype=torch.bool)
    for values in results:
        flat |= values.abs() > SATURATED
    return flat
