"""Calls that hand on their state, joined into one trace for each sequence.

A row goes on from an earlier one if it starts from the same numbers, wherever it stands in the
batch. It also goes on if its state was computed from that row's (lineage.py), unless it is a
fresh start: zero, a state from which another sequence began, or one that a mask put there.

Calls are joined when their module's traces are asked for, and a trace gets its numbers when it
is read. So a block that nobody reads costs only its copies.
"""

from collections import Counter
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch import Tensor

from rnnviz.bridge.recording.call import Call, Steps, apart_from_the_model
from rnnviz.bridge.recording.resets import has_row
from rnnviz.core.cell import State
from rnnviz.core.modules import working_dtype
from rnnviz.core.network import Network
from rnnviz.core.trace import Origin, Trace, step_labels


class Segment(NamedTuple):
    """The steps of a sequence that one call read."""

    call: Call
    row: int


class RecordedTrace(Trace):
    """A trace whose numbers are computed when one of them is first read."""

    _segments: list[Segment]
    _is_changed: bool

    @classmethod
    def of(cls, sequence: "RecordedSequence", lone_cell: bool) -> "RecordedTrace":
        trace = cls.__new__(cls)
        trace._segments = list(sequence.segments)
        trace._is_changed = sequence.is_changed
        trace.tokens = step_labels(None, sequence.steps)
        trace.origin = sequence.origin
        trace.detached = tuple(sequence.detached)
        trace.lone_cell = lone_cell
        return trace

    @cached_property
    @apart_from_the_model()
    def _steps(self) -> Steps:
        return _joined([call.values(row) for call, row in self._segments])

    @cached_property
    @apart_from_the_model()
    def _gradient(self) -> Steps:
        if not any(call.arrivals for call, _ in self._segments):
            return Steps(None, {})
        return _joined([call.gradient(row) for call, row in self._segments])

    def forget_gradient(self) -> None:
        for name in ("_gradient", "gradient", "input_gradient"):
            vars(self).pop(name, None)

    @cached_property
    @apart_from_the_model()
    def known_network(self) -> Network | None:  # type: ignore[override]
        networks = [call.network() for call, _ in self._segments]
        return networks[0] if all(networks) and not self._is_changed else None

    @cached_property
    @apart_from_the_model()
    def initial(self) -> State:  # type: ignore[override]
        call, row = self._segments[0]
        return call.initial(row) if self.has_network else {}

    @cached_property
    def known_inputs(self) -> Tensor | None:  # type: ignore[override]
        return self._steps.inputs

    @cached_property
    def values(self) -> State:  # type: ignore[override]
        return self._steps.states

    @cached_property
    def gradient(self) -> State | None:  # type: ignore[override]
        return self._gradient.states or None

    @cached_property
    def input_gradient(self) -> Tensor | None:  # type: ignore[override]
        return self._gradient.inputs

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is a plain trace."""
        return Trace, tuple(getattr(self, name) for name in self.__dataclass_fields__)


class RecordedSequence:
    """One sequence's way through the calls of a module."""

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.segments: list[Segment] = []
        self.steps = 0
        self.detached: list[int] = []
        self.is_changed = False  # the model changed its state between two calls
        self.start = self.end = b""  # the keys of the states around its last call
        self._trace: RecordedTrace | None = None

    def add(self, call: Call, row: int, start: bytes, end: bytes) -> None:
        if self.segments:
            self.is_changed |= start != self.end
        if call.is_detached and (self.segments or call.source):  # new weights may begin a trace
            self.detached.append(self.steps)
        self.segments.append(Segment(call, row))
        self.steps += call.lengths[row]
        self.start, self.end = start, end

    def trace(self, lone_cell: bool) -> Trace:
        """The same object until the sequence goes on, and with the same labels after that."""
        earlier = self._trace
        if earlier is not None and len(earlier.tokens) == self.steps:
            earlier.forget_gradient()
            return earlier
        self._trace = trace = RecordedTrace.of(self, lone_cell)
        if earlier is not None:
            trace.tokens = earlier.tokens + trace.tokens[len(earlier.tokens) :]
            trace.title = earlier.title
        return trace


class Sequences:
    """All that one module has read, in the order in which they began."""

    def __init__(self, lone_cell: bool = False) -> None:
        self.lone_cell = lone_cell
        self.calls: list[Call] = []
        self.traces: list[Trace] = []  # always the same list, so one that the user took is filled
        self._all: list[RecordedSequence] = []
        self._seen = (0, 0)  # how many calls, and arrivals of a gradient, `traces` knows
        self._steps_by_row: Counter[int] = Counter()
        self._by_call: dict[int, list[RecordedSequence]] = {}  # by its serial, for each row
        self._by_end: dict[bytes, list[RecordedSequence]] = {}  # the latest last
        self._fresh: set[bytes] = set()  # states from which a sequence began

    def update(self, arrivals: int) -> list[Trace]:
        now = (len(self.calls), arrivals)
        if self._seen != now:
            with apart_from_the_model():
                for index in range(self._seen[0], now[0]):
                    if self.calls[index].weights_key != self.calls[index - 1].weights_key:
                        self._by_call, self._by_end = {}, {}
                    self._join(self.calls[index])
            self.traces[:] = [sequence.trace(self.lone_cell) for sequence in self._all]
            self._seen = now
        return self.traces

    def _join(self, call: Call) -> None:
        starts = _keys(call.start()) or [b""] * len(call.lengths)
        ends = _keys(call.end())
        sequences: dict[int, RecordedSequence] = {}

        def go_on(row: int, sequence: RecordedSequence) -> None:
            """A sequence goes on only once. A second row from the same state begins a new one."""
            if sequence in (waiting := self._by_end.get(sequence.end, [])):
                waiting.remove(sequence)
                if not waiting:
                    del self._by_end[sequence.end]
            sequence.add(call, row, starts[row], ends[row])
            sequences[row] = sequence

        def is_waiting(sequence: RecordedSequence) -> bool:
            latest = sequence.segments[-1].call
            return call.source is not None and latest.serial == call.source.serial

        predecessors = self._predecessors(call)
        for row, sequence in predecessors.items():  # handed on, or held back by a mask of padding
            is_same = bool(starts[row]) and starts[row] == sequence.start
            is_held = is_same and not self._is_fresh(starts[row])
            if is_waiting(sequence) and (starts[row] == sequence.end or is_held):
                go_on(row, sequence)
        for row, start in enumerate(starts):  # the same numbers, from any call and row
            if row not in sequences and start in self._by_end and not self._is_fresh(start):
                go_on(row, self._by_end[start][-1])
        for row, sequence in predecessors.items():  # changed on the way
            is_reset = has_row(call.reset, row) and any(ends[row])  # padding may be tapped as zero
            is_fresh = is_reset or self._is_fresh(starts[row])
            if row not in sequences and is_waiting(sequence) and not is_fresh:
                go_on(row, sequence)
        for row, start in enumerate(starts):
            if row not in sequences:
                self._all.append(
                    RecordedSequence(Origin(call.number, row, self._steps_by_row[row]))
                )
                self._fresh.add(start)
                go_on(row, self._all[-1])
            self._steps_by_row[row] += call.lengths[row]

        self._by_call[call.serial] = [sequences[row] for row in range(len(starts))]
        for sequence in reversed(self._by_call[call.serial]):
            if any(sequence.end):
                self._by_end.setdefault(sequence.end, []).append(sequence)

    def _predecessors(self, call: Call) -> dict[int, RecordedSequence]:
        """For each row, the sequence that its state was computed from."""
        if call.source is None or call.source.serial not in self._by_call:
            return {}
        before = self._by_call[call.source.serial]
        rows = call.source.rows(len(before))[: len(call.lengths)]
        return {row: before[earlier] for row, earlier in enumerate(rows)}

    def _is_fresh(self, start: bytes) -> bool:
        """A start that is not known is empty. Every byte of 0.0 is 0."""
        return bool(start) and (start in self._fresh or not any(start))


def _keys(state: list[Tensor]) -> list[bytes]:
    """Each row's whole state as bytes, by which a dict can find it."""
    if not state:
        return []
    rows = torch.cat([part.flatten(1) for part in state], 1)
    numbers = rows.to(working_dtype(rows.dtype)).numpy() + 0.0  # −0 becomes 0
    return [row.tobytes() for row in numbers]


def _joined(parts: list[Steps]) -> Steps:
    """With what all the parts have. If one shows only its top layer, so does the whole."""
    if len(parts) == 1:
        return parts[0]

    def can_join(found: list[Tensor]) -> bool:
        return len(found) == len(parts) and len({each.shape[-1] for each in found}) == 1

    states = {}
    for name in parts[0].states:
        found = [part.states[name] for part in parts if name in part.states]
        if len({each.shape[0] for each in found}) > 1:
            found = [each[-1:] for each in found]
        if can_join(found):
            states[name] = torch.cat(found, 2)
    inputs = [part.inputs for part in parts if part.inputs is not None]
    return Steps(torch.cat(inputs) if can_join(inputs) else None, states)
