"""What all the modules of one `with record(…)` share: memory, gradients and warnings."""

import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor
from torch.utils.hooks import RemovableHandle

from rnnviz.bridge.recording import lineage
from rnnviz.bridge.recording.call import Copy, ObservedCall, Piece
from rnnviz.bridge.recording.kernels import tensors_in

Slot = tuple[str, int]  # an argument's name, and which of the tensors in it

STATE_NAMES = re.compile(r"h|hx|hc|h_?(\d|t|prev|last)\w*|prev\w*|\w*(hidden|state)\w*|carry")
_INPUT_NAMES = {"x", "X", "xt", "x_t", "input", "inputs", "inp", "input_t", "input_tensor"}


@dataclass
class CallFrame:
    """One call of a user's module, while it runs. They nest, as Python's own frames do."""

    name: str
    number: int = 0  # of the module's calls
    given: dict[str, Any] = field(default_factory=dict)  # its arguments, by name
    tapped: list[ObservedCall] = field(default_factory=list)  # one for each tap of "h"
    continued: set[int] = field(default_factory=set)  # the serials of those that led to another
    others: dict[str, list[Piece]] = field(default_factory=dict)  # the taps of other names
    inner_steps: dict[str, int] = field(default_factory=dict)  # of recorded modules inside it
    inner_states: set[int] = field(default_factory=set)  # the memory of what those returned

    @cached_property
    def tensors(self) -> dict[Slot, Tensor]:
        given = self.given.items()
        return {
            (name, i): part for name, value in given for i, part in enumerate(tensors_in(value))
        }

    @cached_property
    def input_slot(self) -> Slot | None:
        """Of a cell, that is the first argument, unless it is written as `forward(h, x)`."""
        slots = list(self.tensors)
        named = [slot for slot in slots if slot[0] in _INPUT_NAMES]
        return next(iter(named + slots), None)

    @property
    def input(self) -> Tensor | None:
        return self.tensors[self.input_slot] if self.input_slot else None

    def possible_states(self) -> list[Slot]:
        """An input may come of the last output too, and is known by its name or the state's."""
        slots = list(self.tensors)
        is_state = [bool(STATE_NAMES.fullmatch(name)) for name, _ in slots]
        if any(is_state) and not is_state[0] and self.input_slot == slots[0]:
            return [slot for slot in slots[1:] if slot[0] not in _INPUT_NAMES]
        return [slot for slot in slots if slot[0] not in _INPUT_NAMES or len(slots) == 1]


class _Running(threading.local):
    def __init__(self) -> None:
        self.frames: list[CallFrame] = []  # the innermost last


class RecordBlock:
    def __init__(self, max_bytes: float | None) -> None:
        self.thread = threading.get_ident()
        self.max_bytes = max_bytes
        self.is_full = False
        self.running = _Running()
        self.warnings: dict[tuple[str, str], dict[str, object]] = {}  # by word and module
        self.arrivals = 0  # how many gradients have come
        self._bytes = 0
        self._scale = 1.0  # of the loss, in the backward pass that is running
        self._hooks: list[RemovableHandle] = []
        self._lock = threading.RLock()

    def close(self) -> None:
        while self._hooks:
            self._hooks.pop().remove()

    def warn(self, word: str, name: str = "", **values: object) -> None:
        """Warn once, when the block ends: inside it, a filter could make a warning raise."""
        self.warnings.setdefault((word, name), values)

    def safely(self, name: str, work: Callable[..., Any], *args: Any) -> Any:
        """All our work inside the user's step passes through here. It gives None if that fails."""
        try:
            with self._lock:
                return lineage.unfollowed(work, *args)
        except Exception as error:  # the user's tensors may be of any kind
            self.warn("failed", name, cause=repr(error))
            return None

    def has_room(self, size: int) -> bool:
        """Count these bytes as held. Once some don't fit, none do."""
        self._bytes += size
        if self.max_bytes is not None and self._bytes > self.max_bytes:
            self.is_full = True
            self.warn("full", limit=f"{self.max_bytes:,.0f}")
        return not self.is_full

    def note_steps(self, name: str, steps: int, states: list[Tensor]) -> None:
        """Tell the modules around a recorded one that it has run."""
        for frame in self.running.frames:
            frame.inner_steps[name] = frame.inner_steps.get(name, 0) + steps
            frame.inner_states.update(map(address, states))

    def catch_gradients(self, name: str, tensors: Sequence[Tensor], copies: list[Copy]) -> None:
        """What reaches each tensor is added to its copy's gradient."""
        for tensor, kept in zip(tensors, copies, strict=False):
            if tensor.requires_grad:
                self._hooks.append(tensor.register_hook(partial(self._receive, name, kept)))

    def _receive(self, name: str, kept: Copy, gradient: Tensor | None) -> None:
        if torch.is_grad_enabled():  # during `backward()`, only with create_graph=True
            self.warn("gradient_graph", name)
        if gradient is not None:
            self.safely(name, kept.add_gradient, gradient, self._scale)
            self.arrivals += 1

    def note_scale(self, losses: object, scale: float) -> None:
        """A `GradScaler` has multiplied these. A backward pass from them is divided again."""

        def begin(_: Tensor) -> None:
            self._scale = scale
            torch.autograd.Variable._execution_engine.queue_callback(end)

        def end() -> None:
            self._scale = 1.0

        for loss in tensors_in(losses):
            if loss.requires_grad:
                self._hooks.append(loss.register_hook(begin))


def address(tensor: Tensor) -> int:
    """Of its memory, which its views share."""
    return tensor.untyped_storage().data_ptr()
