"""How long each unit remembers: the steps until a real difference in it has halved.

At a few cuts in each sequence, the network goes on twice with the same inputs: from its own state,
and from the state that another sequence had at such a cut. A unit's difference between the two
runs is pooled over all these trials as a root mean square. So large differences count most, and a
trial in which the two states agree counts for nothing.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor

from rnnviz.arrays import Array, Mask
from rnnviz.core.cell import State
from rnnviz.core.modules import working_dtype
from rnnviz.core.network import BACKWARD, Network, of_pass
from rnnviz.core.scan import scan
from rnnviz.core.trace import Trace, array

_CUTS = 5  # in each sequence, spread evenly. The first is after its first step.
# Trials cost several times the rest of a report, so later sequences are sampled.
_FIRST_SEQUENCES = 32
_THEN_EVERY = 11  # a prime, so that classes that take turns all get theirs
_LOOK_EVERY = 8  # steps, to see whether the runs have met
_ROUNDING = 1e-5  # a difference under this share of the value is not a real one


class SquaredDifferences:
    """Their sums, [distances, units], over the trials that went on for each distance."""

    def __init__(self, units: int) -> None:
        self.at_cut = np.zeros((1, units))
        self.after_cut = np.zeros((1, units))

    def add(self, trace: Trace, others: list[State]) -> None:
        """Let the network go on from each of `others`, which are as `_at_cuts` gives them."""
        steps = len(trace.inputs)
        if steps > len(self.after_cut):
            growth = [(0, steps - len(self.after_cut)), (0, 0)]
            self.at_cut = np.pad(self.at_cut, growth)
            self.after_cut = np.pad(self.after_cut, growth)
        is_inside = (_positions(steps) < steps).view(steps, 1, _CUTS, 1)
        for units, differences in _go_on(trace, others):
            squares = differences.double().square()
            counted = is_inside & squares.isfinite() & squares[0].isfinite()
            self.at_cut[:steps, units] += array(squares[0].where(counted, 0).sum((1, 2)))
            self.after_cut[:steps, units] += array(squares.where(counted, 0).sum((1, 2)))

    @np.errstate(divide="ignore", invalid="ignore")
    def steps_to_halve(self) -> tuple[Array, Mask]:
        """For each unit, and whether that is only a lower bound. NaN where nothing differed."""
        halvings = np.log2(self.at_cut / self.after_cut) / 2  # NaN where no trial tells
        has_halved = (halvings >= 1).any(0)
        first = (halvings >= 1).argmax(0)
        units = np.arange(len(first))
        before, after = halvings[first - 1, units], halvings[first, units]
        # Within that step it shrinks at a steady rate, so a fall to exactly 0 takes no time.
        crossing = first - 1 + np.nan_to_num((1 - before) / (after - before))
        followed = (~np.isnan(halvings)).sum(0)  # the cut's own step, and those after it
        outlasts = ~has_halved & (followed > 1)
        return np.select([has_halved, outlasts], [crossing, followed], np.nan), outlasts


class Memory:
    """It keeps the sums, and a few states of two sequences."""

    def __init__(self, units: int) -> None:
        self.between = SquaredDifferences(units)  # from the states of other sequences
        self.within = SquaredDifferences(units)  # from the first sequence's own other states
        self.others: list[State] = []  # the first sequence's states, and the latest one's
        self.can_tell = False  # until some trace has more than one step

    @torch.inference_mode()
    def add(self, trace: Trace, sequence: int) -> None:
        if not trace.network.has_memory:
            self.can_tell = True
            return
        is_sampled = sequence < _FIRST_SEQUENCES or sequence % _THEN_EVERY == 0
        is_longest = len(trace.inputs) > len(self.between.after_cut)
        if not (is_sampled or is_longest):
            return
        self.can_tell |= len(trace.inputs) > 1
        own = _at_cuts(trace)
        if self.others:
            self.between.add(trace, self.others)
        else:
            elsewhere = {name: states.roll(_CUTS // 2, 2) for name, states in own.items()}
            start = {name: trace.initial[name].expand_as(own[name]) for name in own}
            self.within.add(trace, [elsewhere, start])
        # In sorted data, the latest sequence is nearly always of the same kind, unlike the first.
        self.others = [*self.others[:1], own]

    def steps_to_halve(self) -> tuple[Array, Mask]:
        """For each unit, and whether that is a lower bound, since the sequences ended first.

        A unit that never differs holds nothing, and gets 0. Traces of one step give NaN.
        """
        between, outlasts_between = self.between.steps_to_halve()
        within, outlasts_within = self.within.steps_to_halve()
        is_known = ~np.isnan(between)
        steps = np.where(is_known, between, within)
        if self.can_tell:
            steps = np.nan_to_num(steps)
        return steps, np.where(is_known, outlasts_between, outlasts_within)


def _positions(steps: int) -> Tensor:
    """[distances, cuts]: the step that lies so far after each cut. It may be past the end."""
    return torch.arange(steps).unsqueeze(1) + torch.arange(_CUTS) * steps // _CUTS


def _as_read(values: Tensor, direction: int) -> Tensor:
    """From [steps, …] in sentence order, to the order in which that direction reads."""
    return values.flip(0) if direction == BACKWARD else values


def _at_cuts(trace: Trace) -> State:
    """What the cell carries, as [layers, directions, cuts, hidden]."""
    steps = len(trace.inputs)
    cuts = _positions(steps)[0]
    by_direction = list(enumerate([cuts, steps - 1 - cuts][: trace.network.directions]))
    return {
        name: torch.stack([trace[name][:, direction, at] for direction, at in by_direction], 1)
        for name in trace.network.cell.carries
    }


def _go_on(trace: Trace, others: list[State]) -> Iterator[tuple[slice, Tensor]]:
    """Each pass's units, and their differences as [distances, others, cuts, hidden].

    All layers of one direction go on together, and the other direction stays as it was. The unit
    of an LSTM is followed in C, since its H shows only what the output gate lets through.
    """
    precision = working_dtype(trace.inputs.dtype)
    network = trace.network.map(lambda weight: weight.to(precision))
    hidden, followed = network.hidden, network.cell.carries[-1]
    steps = len(trace.inputs)
    runs = [_at_cuts(trace), *others]
    starts = {name: torch.cat([run[name] for run in runs], 2).to(precision) for name in runs[0]}
    ahead = _positions(steps)[1:].clamp(max=steps - 1).repeat(1, len(runs))
    layers = range(network.depth)
    for direction in range(network.directions):
        inputs = [_as_read(trace.layer_inputs(layer), direction).to(precision) for layer in layers]
        start = [of_pass(starts, layer, direction) for layer in layers]
        held = [[state[followed] for state in start]]
        for states in scan(partial(_step_all, network, direction, inputs), ahead, start):
            held.append([state[followed] for state in states])
            if len(held) % _LOOK_EVERY == 0 and all(map(_have_met, states)):
                break
        for layer in layers:
            by_run = torch.stack([step[layer] for step in held]).unflatten(1, (len(runs), _CUTS))
            own, changed = by_run[:, :1], by_run[:, 1:]
            differences = by_run.new_zeros(steps, *changed.shape[1:])
            is_rounding = (changed - own).abs() <= _ROUNDING * own.abs()
            differences[: len(held)] = (changed - own).masked_fill(is_rounding, 0)
            first = (layer * network.directions + direction) * hidden
            yield slice(first, first + hidden), differences


def _step_all(
    network: Network, direction: int, inputs: list[Tensor], at: Tensor, previous: list[State]
) -> list[State]:
    """One step of every layer in one direction. Each trial reads the step that `at` gives it."""
    states: list[State] = []
    for layer, state in enumerate(previous):
        x = inputs[layer][at]
        if states:
            x[:, direction * network.hidden : (direction + 1) * network.hidden] = states[-1]["h"]
        states.append(network.cell.step(network.weights[layer][direction], x, state))
    return states


def _have_met(state: State) -> bool:
    """Whether in every unit the runs differ by rounding alone, so that they need not go on."""
    by_run = torch.cat([*state.values()], -1).unflatten(0, (-1, _CUTS))
    return bool(((by_run - by_run[0]).abs() <= _ROUNDING * by_run[0].abs().amax(0)).all())
