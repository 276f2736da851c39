"""`rnnviz.record` and `rnnviz.tap`.

While the user's step runs, calls are only heard (listening.py) and copied (recorder.py): those of
PyTorch's kernels (kernels.py), of the user's own cells (own_cells.py), and of `tap` (taps.py).
Hooks catch the gradient at their results (block.py), and marks say which call each state was
computed from (lineage.py), and which of its rows a mask has reset since (resets.py).

The rest waits until traces are read. Calls that hand on their state are joined (sequences.py). A
kernel's call is replayed with our own cell, for its gates and the gradient through time and depth
(replay.py), and checked against what it returned (replayed_call.py).

These private parts of PyTorch are used, and tests/bridge/test_record*.py try each: `_dynamo`, to
know that compiled code may run; `_C._current_graph_task_id`, to know a call that checkpointing
repeats; `_C._functorch`, to know `torch.func`; the stack of modes in `overrides`; the engine's
`queue_callback`, to know when a scaled backward pass ends; and how a replica is made.
"""

import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from numbers import Real
from typing import Any

from torch import Tensor, nn

from rnnviz.bridge.recording.block import CallFrame, RecordBlock
from rnnviz.bridge.recording.listening import Listener, listening
from rnnviz.bridge.recording.own_cells import CellRecorder, forward_class
from rnnviz.bridge.recording.recorder import KernelRecorder
from rnnviz.bridge.recording.sequences import Sequences
from rnnviz.bridge.recording.taps import TapRecorder
from rnnviz.core.modules import layers_of
from rnnviz.core.trace import Trace
from rnnviz.data.recording import Recording
from rnnviz.errors import RnnvizError
from rnnviz.words import shell_words

_open: list["_Recorders"] = []


@contextmanager
def record(model: nn.Module, *, max_bytes: float | None = 2_000_000_000) -> Iterator[Recording]:
    """Trace every recurrence inside `model`, while the block runs your own code.

        with rnnviz.record(model) as traces:
            loss_fn(model(ids, lengths), labels).backward()

    It follows PyTorch's recurrent modules, any module that is handed its own last result step
    after step, and `tap`. `traces[name]` has a `Trace` for each sequence that a module read, in
    the caller's order and under its name from `named_modules()`. After a `backward()` in the
    block, each has its `gradient`.

    The model is not changed, nothing is raised inside the block, and the traces are on the CPU.
    Once its copies reach `max_bytes` it records no more, and warns. `None` sets no limit.
    """
    if not isinstance(model, nn.Module):
        raise RnnvizError("record_model", kind=type(model).__name__)
    is_size = isinstance(max_bytes, Real) and not isinstance(max_bytes, bool) and max_bytes >= 0
    if max_bytes is not None and not is_size:
        raise RnnvizError("record_max_bytes", value=repr(max_bytes))
    block = RecordBlock(max_bytes)
    recorders = _Recorders(model, block)
    recording = Recording(_LazyTraces(block, recorders.sequences))
    listeners: list[Listener] = [*recorders.kernels.values(), *recorders.cells.values()]
    _open.append(recorders)
    try:
        with closing(block), listening(block, listeners):
            yield recording
    finally:
        _open.remove(recorders)
        found = recorders.sequences()
        recording.by_module = _LazyTraces(block, found.copy)  # which lets go of the model
    for sequences in found.values():
        if sequences.traces:  # the user took this list inside the block
            sequences.update(block.arrivals)
    recorders.warn_of_omissions(found)
    if not recording and not block.warnings and not recorders.kernels:
        raise RnnvizError("record_nothing", kind=type(model).__name__)
    for (word, name), values in block.warnings.items():
        message = shell_words()(f"record.{word}", name=name, **values)
        warnings.warn(message, stacklevel=3)  # past contextlib, to the user's `with`


def tap(tensor: Tensor, name: str = "h", *, step_axis: int | None = None) -> Tensor:
    """Return the tensor. Inside `record`, also record it as a quantity of the running module.

        for x_t in x:
            h = rnnviz.tap(torch.tanh(x_t @ w_xh + h @ w_hh))

    The tensor is one step, [batch, …]. With `step_axis`, 0 or 1, it is a whole sequence, and the
    batch is the other of its first two axes. The state is "h". Other names, such as a gate's,
    need the same steps.
    """
    for recorders in _open.copy():
        recorders.hear_tap(tensor, name, step_axis)
    return tensor


class _Recorders:
    """All the recorders of one block, by the names of their modules."""

    def __init__(self, model: nn.Module, block: RecordBlock) -> None:
        self.block = block
        self.names = [name for name, _ in model.named_modules()]
        self.kernels: dict[str, KernelRecorder] = {}
        self.cells: dict[str, CellRecorder] = {}
        for name, module in model.named_modules():
            if layers := layers_of(module):
                self.kernels[name] = KernelRecorder(block, name, module, layers)
            if kind := forward_class(module):
                self.cells[name] = CellRecorder(block, name, module, kind)
        self.taps = {"": TapRecorder(block, "", model)}
        self.taps |= {name: cell.taps for name, cell in self.cells.items()}
        self._outside = CallFrame("")  # for the taps in no module's `forward`

    def hear_tap(self, *given: Any) -> None:
        frames = self.block.running.frames
        if frames or threading.get_ident() == self.block.thread:
            frame = frames[-1] if frames else self._outside
            taps = self.taps[frame.name]
            self.block.safely(taps.label, taps.hear, frame, *given)

    def sequences(self) -> dict[str, Sequences]:
        """Of the modules that have something recorded."""
        self.taps[""].add_others(self._outside, self._outside.tapped)
        found: dict[str, Sequences] = {}
        for name in self.names:
            cell = self.cells.get(name)
            is_inside = any(not outer or name.startswith(f"{outer}.") for outer in found)
            if cell and not cell.is_sure and is_inside:  # such as a gate of a recorded cell
                cell = None
            for recorder in (self.kernels.get(name), self.taps.get(name), cell):
                if recorder and recorder.sequences.calls:
                    found.setdefault(name, recorder.sequences)
        return found

    def warn_of_omissions(self, found: Mapping[str, Sequences]) -> None:
        """Warn of each module that has no traces or no steps, though one might expect some."""
        if self.block.is_full:
            return
        for name in self.names:
            if name not in found and name in self.kernels and name in self.cells:
                self.block.warn("own_forward", self.kernels[name].label)
            elif name not in found and name in self.taps and self.taps[name].other_names:
                self.block.warn("tap_state", self.taps[name].label)
            elif name in self.taps and self.taps[name].lacks_step_axis:
                self.block.warn("tap_axis", self.taps[name].label)


class _LazyTraces(Mapping[str, list[Trace]]):
    """What a recording holds. A module's calls are joined when its traces are asked for."""

    def __init__(self, block: RecordBlock, sequences: Callable[[], dict[str, Sequences]]) -> None:
        self.block = block
        self.sequences = sequences

    def __getitem__(self, name: str) -> list[Trace]:
        return self.sequences()[name].update(self.block.arrivals)

    def __iter__(self) -> Iterator[str]:
        return iter(self.sequences())

    def __len__(self) -> int:
        return len(self.sequences())

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is a plain dict."""
        return dict, (dict(self),)
