"""Follow a module of the user's own that is handed its last result.

Nobody says which modules are cells. So each of the user's modules has its latest calls kept on
trial, and their results marked (lineage.py). A result that comes back as an argument is a state.
"""

import dis
import inspect
import re
from collections import deque
from collections.abc import Callable
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from torch import Tensor, nn

from rnnviz.bridge.recording import lineage
from rnnviz.bridge.recording.block import STATE_NAMES, CallFrame, RecordBlock, Slot, address
from rnnviz.bridge.recording.call import Copy, ObservedCall, Piece, size_of
from rnnviz.bridge.recording.kernels import same_numbers, tensors_in
from rnnviz.bridge.recording.recorder import Recorder, is_repeat
from rnnviz.bridge.recording.taps import TapRecorder
from rnnviz.core.modules import layers_of

_MOST_TRIAL_BYTES = 4_000_000  # of each module's calls on trial. The latest is kept at any size.
_CELL_NAMES = re.compile("cell|rnn|gru|lstm", re.IGNORECASE)


class CellStep(NamedTuple):
    """Copies of a call's arguments and results, among which are its states."""

    call: ObservedCall
    given: dict[Slot, Piece]
    results: dict[int, Piece]
    input_slot: Slot | None
    size: int  # in bytes


def forward_class(module: nn.Module) -> type | None:
    """The class that defines its `forward`, unless that is one of PyTorch's own layers."""
    kind = next(kind for kind in type(module).__mro__ if "forward" in vars(kind))
    is_own = not kind.__module__.startswith("torch.") or kind is nn.Sequential
    return kind if is_own and inspect.isfunction(vars(kind)["forward"]) else None


class CellRecorder(Recorder):
    """Of any module of the user's, which may turn out to be a cell, or to hold a tap."""

    def __init__(self, block: RecordBlock, name: str, module: nn.Module, kind: type) -> None:
        super().__init__(block, name, module)
        self.kind = kind
        self.taps = TapRecorder(block, name, module)
        # Surely a cell: it is named as one, or is handed its own result unchanged. A gate is not.
        self.is_sure = bool(_CELL_NAMES.search(type(module).__name__))
        self._argument_names = list(inspect.signature(vars(kind)["forward"]).parameters)[1:]
        parts = list(module.modules())[1:]
        self._is_leaf = not any(forward_class(part) or layers_of(part) for part in parts)
        self._count = 0
        self._states: dict[Slot, int] = {}  # where each result comes back
        self._on_trial: deque[CellStep] = deque()
        self._trial_bytes = 0
        self._stateless: list[CellStep] = []  # recorded, though no result has come back so far
        self._is_holder = False  # it holds a loop or its own state, or passes on its parts' states

    def run(self, forward: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        names = [*self._argument_names, *map(str, range(len(self._argument_names), len(args)))]
        frame = CallFrame(self.name, self._count, dict(zip(names, args, strict=False)) | kwargs)
        self._count += not is_repeat()
        self.block.running.frames.append(frame)
        try:
            if self._states and self._is_leaf and not self.taps.sequences.calls:
                result = lineage.as_one_operation(forward, *args, **kwargs)
            else:
                result = forward(*args, **kwargs)
        finally:
            self.block.running.frames.pop()
        self.block.safely(self.label, self._hear, frame, result)
        return result

    def _hear(self, frame: CallFrame, result: object) -> None:
        if not self._states and any(steps > 1 for steps in frame.inner_steps.values()):
            self._is_holder = True
        calls = frame.tapped
        if not calls and not self._is_holder:
            by_id = {id(part): part for part in tensors_in(result) if _may_be_state(part)}
            calls = self._hear_step(frame, dict(enumerate(by_id.values())))
        self.taps.add_others(frame, calls)

    def _hear_step(self, frame: CallFrame, results: dict[int, Tensor]) -> list[ObservedCall]:
        given = {slot: part for slot, part in frame.tensors.items() if _may_be_state(part)}
        if not self._states:
            self._states = self._find_states(frame, given, results)
            self._is_holder |= not self._states and self._keeps_its_state(frame, results)
        if self._states:
            results = {part: results[part] for part in self._states.values() if part in results}
            inputs = [slot for slot in given if slot not in self._states][:1]
            given = {slot: given[slot] for slot in [*inputs, *self._states] if slot in given}
        elif self._is_holder or not self._may_be_cell(frame, given, results):
            return []
        tensors = list(results.values())
        if not tensors or not self.has_numbers(tensors[0]):
            return []
        if is_repeat():
            self.hear_repeat(tensors, tensors)
            return []
        if self.block.is_full:
            return []

        step = self._copy(frame, given, results)
        self.await_gradients(step.call, tensors)
        handed = [(given[slot], part) for slot, part in self._states.items() if slot in given]
        self.link(step.call, [self.source_of(*each) for each in handed], tensors[0])
        for part, result in results.items():
            self.mark(result, part, lineage.Mark(step.call.serial))
        self._on_trial.append(step)
        self._trial_bytes += step.size
        if self._states or self._stateless or self._lacks_its_state(frame):
            self._end_trial()
        if self._states:
            self.block.note_steps(self.name, 1, tensors)
        while len(self._on_trial) > 1 and self._trial_bytes > _MOST_TRIAL_BYTES:
            oldest = self._on_trial.popleft()
            self._trial_bytes -= oldest.size
            self.without_graph.pop(oldest.call, None)
        return [step.call]

    def _may_be_cell(
        self, frame: CallFrame, given: dict[Slot, Tensor], results: dict[int, Tensor]
    ) -> bool:
        """It returns something shaped like an argument, or has room for a state that it lacks."""
        shapes = {part.shape for part in given.values()}
        has_room = any(not tensors_in(frame.given.get(name)) for name in self._argument_names)
        is_alike = any(  # one start may stand for all the rows
            shapes & {part.shape, (1, *part.shape[1:]), part.shape[1:]} for part in results.values()
        )
        return self.is_sure or has_room or is_alike

    def _keeps_its_state(self, frame: CallFrame, results: dict[int, Tensor]) -> bool:
        """Whether a result comes of an earlier one by way of no argument, as through `self.h`."""
        return any(
            not any(self.source_of(tensor, part) for tensor in frame.tensors.values())
            for part, result in results.items()
            if self.source_of(result, part)
        )

    def _find_states(
        self, frame: CallFrame, given: dict[Slot, Tensor], results: dict[int, Tensor]
    ) -> dict[Slot, int]:
        """The arguments that come from an earlier result of their shape, if this is a cell."""
        found = [
            (slot, part, source)
            for slot in frame.possible_states()
            for part, result in results.items()
            if slot in given and given[slot].shape == result.shape
            if (source := self.source_of(given[slot], part))
        ]
        if not found or (len(given) == 1 and not self._parameters):  # such as a dropout
            return {}
        direct = [each for each in found if self._is_result(given[each[0]], *each[1:])]
        first = frame.input_slot
        chosen: dict[Slot, int] = {}
        for slot, part, _ in direct + sorted(found, key=lambda each: each[0] == first):
            if slot not in chosen and part not in chosen.values():
                chosen[slot] = part
        states = {slot: chosen[slot] for slot in given if slot in chosen}

        is_passed_on = all(address(results[part]) in frame.inner_states for part in states.values())
        if is_passed_on or self._reads_several_steps(frame.input, given[next(iter(states))]):
            self._is_holder = True
            return {}
        self.is_sure |= bool(direct)
        # In a loop, a norm or an attention also reads what came of its last result. A norm reads
        # it first, where a cell has its input, and an attention gets it from the cell.
        is_from_another_cell = any(
            other.is_of_kernel and other.serial > source.serial
            for slot, _, source in found
            for other in lineage.marks_of(given[slot]).values()
            if slot in states
        )
        is_cell = direct or (not is_from_another_cell and (self.is_sure or first not in states))
        return states if is_cell else {}

    def _is_result(self, tensor: Tensor, part: int, source: lineage.Mark) -> bool:
        for step in chain(reversed(self._on_trial), reversed(self._stateless)):
            if step.call.serial == source.serial:
                return same_numbers([step.results[part].kept.values], [tensor])
        return False

    def _lacks_its_state(self, frame: CallFrame) -> bool:
        """Whether it is written as a cell, and has twice read one step from the same state."""
        x = frame.input
        if x is None or len(self._on_trial) < 2 or frame.inner_steps:
            return False
        earlier, latest = self._on_trial[-2], self._on_trial[-1]
        input_name = frame.input_slot and frame.input_slot[0]
        has_name = any(map(STATE_NAMES.fullmatch, set(self._argument_names) - {input_name}))
        is_zero = any(not latest.given[slot].kept.values.any() for slot in _likely_states(latest))
        if not (has_name or is_zero or "cell" in type(self.module).__name__.lower()):
            return False
        axes = latest.call.states["h"].kept.values.dim()
        is_one_step = axes != 3 and x.dim() == (axes if x.is_floating_point() else 1)
        before, now = (
            [piece.kept.values for (name, _), piece in step.given.items() if name != input_name]
            for step in (earlier, latest)
        )
        return is_one_step and same_numbers(before, now) and not self._has_loop

    def _reads_several_steps(self, x: Tensor | None, state: Tensor) -> bool:
        """Whether the input has an axis that the state lacks, as [steps, batch, features] has."""
        if x is None or state.dim() > 3 or (state.dim() == 3 and 1 not in state.shape):
            return False
        is_text = x.dim() <= 2 and not x.is_floating_point() and self._has_loop
        return (x.dim() == 3 or is_text) and x.shape[:2].numel() > state.shape[:-1].numel()

    @cached_property
    def _has_loop(self) -> bool:
        """Only this tells [batch, steps] from one step of [batch, features]."""
        forward = inspect.unwrap(vars(self.kind)["forward"])
        return any(step.opname == "FOR_ITER" for step in dis.get_instructions(forward))

    def _copy(
        self, frame: CallFrame, given: dict[Slot, Tensor], results: dict[int, Tensor]
    ) -> CellStep:
        x = frame.input
        before = {slot: Piece(Copy(part), _batch_axis(part, x)) for slot, part in given.items()}
        after = {index: Piece(Copy(part), _batch_axis(part, x)) for index, part in results.items()}
        call = ObservedCall(list(after.values()), frame.number, self.version())
        size = size_of(list(given.values()), list(results.values()))
        return CellStep(call, before, after, frame.input_slot, size)

    def _end_trial(self) -> None:
        """It has proved to be a cell, so its calls on trial are recorded."""
        while self._states and self._stateless:  # their states were only guessed
            self._name_states(self._stateless.pop())
        while self._on_trial:
            step = self._on_trial.popleft()
            self._name_states(step)
            if not self._states:
                self._stateless.append(step)
            if self.block.has_room(step.size):
                self.sequences.calls.append(step.call)
        self._trial_bytes = 0

    def _name_states(self, step: CellStep) -> None:
        states = self._states or _likely_states(step)
        after = [step.results[part] for part in states.values() if part in step.results]
        after[1:] = [piece for piece in after[1:] if piece.lengths == after[0].lengths]
        before = [step.given[slot] for slot in states if slot in step.given][: len(after)]
        inputs = [piece for slot, piece in step.given.items() if slot not in states]
        step.call.name_states(after or list(step.results.values())[:1], before, inputs)


def _may_be_state(tensor: Tensor) -> bool:
    is_dense = not tensor.is_nested and not tensor.is_sparse
    return is_dense and tensor.dim() > 0 and (tensor.is_floating_point() or tensor.is_complex())


def _likely_states(step: CellStep) -> dict[Slot, int]:
    """Where none comes back: the last arguments and the last results, if their shapes agree."""
    slots = [slot for slot in step.given if slot != step.input_slot]
    pairs = list(zip(reversed(slots), reversed(step.results), strict=False))
    return {
        slot: part
        for slot, part in reversed(pairs)
        if step.given[slot].kept.values.shape == step.results[part].kept.values.shape
    }


def _batch_axis(state: Tensor, x: Tensor | None) -> int | None:
    """The first, unless the input shows a state of [layers, batch, units] or [units, batch]."""
    if state.dim() == 1:
        return None
    if x is None or x.dim() == 0 or x.shape[0] == state.shape[0]:
        return 0
    has_layers = state.dim() == 3 and state.shape[1] in x.shape[:2]
    has_columns = state.dim() == 2 and 1 not in (len(x), len(state))
    return int(has_layers or (has_columns and x.shape[1:] == state.shape[1:]))
