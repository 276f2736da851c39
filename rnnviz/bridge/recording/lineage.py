"""Which recorded call a tensor was computed from.

A state that is normed, masked or dropped out has other numbers than the last call returned, and
so has a fresh start. Only its history tells them apart, and autograd keeps none under `no_grad`
or past `detach`. So a call's results are marked, and each operation passes the marks of its
arguments on. The marks lie beside the tensors, which stay as they are.
"""

import threading
import weakref
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor, overrides

from rnnviz.bridge.recording import resets
from rnnviz.bridge.recording.kernels import tensors_in

# Operations that take only the shape or the type of an argument
_FRESH = {"new", "zero_", "fill_", "normal_", "uniform_", "bernoulli_"}  # and *_like, new_*
_OF_THE_FIRST = {"to", "type_as", "expand_as", "view_as", "reshape_as"}

# It became public in torch 2.3.
is_compiling = getattr(torch.compiler, "is_compiling", None) or torch._utils.is_compiling


class Mark(NamedTuple):
    """The latest call that a tensor was computed from."""

    serial: int  # of that call
    is_of_kernel: bool = False
    has_graph: bool = True  # false once it was detached
    is_one_call: bool = True  # false once it was stacked with the results of earlier calls
    picks: tuple[tuple[int, Any], ...] = ()  # each time rows were picked: of how many, and which
    reset: resets.Rows = resets.NO_ROWS  # the tensor's rows that a mask has cut off from it

    def picked(self, size: int, index: Any) -> "Mark":
        reset = self.reset
        if reset > 0:  # some rows, but not all
            rows = _picked(torch.arange(size, device="cpu"), index).tolist()
            reset = resets.rows_where(resets.has_row(reset, row) for row in rows)
        return self._replace(picks=(*self.picks, (size, index)), reset=reset)

    def mixed_with(self, other: "Mark") -> "Mark":
        """The later one, and of one call the more direct. A row is reset only if it is in both."""
        later = other if other[:4] > self[:4] else self  # by `serial` first, and then by the flags
        return later._replace(reset=self.reset & other.reset) if later.reset else later

    def rows(self, count: int) -> list[int]:
        """For each row of the tensor, which of the call's `count` rows it comes from."""
        rows = torch.arange(count, device="cpu")
        for size, index in self.picks:
            if size == len(rows):
                rows = _picked(rows, index)
        return rows.tolist()


def _picked(rows: Tensor, index: Any) -> Tensor:
    return rows[index if isinstance(index, list) else index.cpu()]


Marks = dict[tuple[object, Hashable], Mark]  # by the module, and which of its results it was

_marks: dict[int, tuple[weakref.ref[Tensor], Marks]] = {}  # by the tensor's id


def marks_of(tensor: Tensor) -> Marks:
    found = _marks.get(id(tensor))
    return found[1] if found else {}


def mark(tensor: Tensor, sources: Marks) -> None:
    key = id(tensor)
    _marks[key] = weakref.ref(tensor, lambda _: _marks.pop(key, None)), sources


@contextmanager
def keeping_marks() -> Iterator[None]:
    """Marks last until the last open block ends."""
    yield
    _marks.clear()


def inherited(given: object, result: Tensor, left_out: dict[int, int] | None = None) -> Marks:
    """What a result gets from the tensors in `given`. Whole numbers, such as ids, get nothing."""
    merged: Marks = {}
    for tensor in tensors_in(given):
        sources = marks_of(tensor)
        if not sources or not (result.is_floating_point() or result.is_complex()):
            continue
        if tensor.requires_grad and not result.requires_grad:
            sources = {key: source._replace(has_graph=False) for key, source in sources.items()}
        if left_out and (rows := left_out.get(id(tensor))):
            sources = {key: s._replace(reset=s.reset | rows) for key, s in sources.items()}
        if not merged:
            merged = sources
        elif merged is not sources:
            merged = merged | {
                key: merged[key].mixed_with(source) if key in merged else source
                for key, source in sources.items()
            }
    return merged


class _Lineage(overrides.TorchFunctionMode):
    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if _marks and not is_compiling():
            given = (*args, kwargs) if kwargs else args
            _pass_on(getattr(func, "__name__", ""), given, result)
        return result


def _pass_on(name: str, given: Sequence[Any], result: object) -> None:
    if name == "__setitem__":
        result = given[0]
    elif name in _FRESH or name.endswith("_like") or name.startswith("new_"):
        given = ()
    elif name in _OF_THE_FIRST:
        given = given[:1]
    elif name == "copy_":
        given = given[1:]
    for tensor in tensors_in(result):
        sources = inherited(given, tensor)
        if sources:
            sources = _changed_by(name, given, tensor, sources)
        if sources or id(tensor) in _marks:
            mark(tensor, sources)


def _changed_by(name: str, given: Sequence[Any], result: Tensor, sources: Marks) -> Marks:
    """A mask may reset rows, an index may pick some, and a stack may gather a loop's steps."""
    if name in resets.MASKING:
        left_out = resets.left_out(name, given, result)
        return inherited(given, result, left_out) if any(left_out.values()) else sources
    if pick := _pick(name, given):
        return {key: source.picked(*pick) for key, source in sources.items()}
    if name in ("stack", "cat") and result.dim() > 2:
        marks = [marks_of(part) for part in tensors_in(given)]
        serials = {key: {each[key].serial for each in marks if key in each} for key in sources}
        gathered = [key for key in sources if len(serials[key]) > 2]  # a cell joins two: x and h
        return sources | {key: sources[key]._replace(is_one_call=False) for key in gathered}
    return sources


def _pick(name: str, given: Sequence[Any]) -> tuple[int, Any] | None:
    """If an operation picks by a list along an axis before the units: its size, and the list."""
    if name == "index_select" and len(given) == 3 and isinstance(given[1], int):
        by_axis = {given[1]: given[2]}
    elif name == "__getitem__":
        by_axis = dict(enumerate(given[1] if isinstance(given[1], tuple) else [given[1]]))
    else:
        return None
    for axis, index in by_axis.items():
        is_list = isinstance(index, list) or (isinstance(index, Tensor) and index.dim() == 1)
        if is_list and 0 <= axis < given[0].dim() - 1:
            return given[0].shape[axis], index
    return None


class _Thread(threading.local):
    """PyTorch keeps its modes for each thread."""

    blocks = 0


_thread = _Thread()


def is_following() -> bool:
    return _thread.blocks > 0


@contextmanager
def following() -> Iterator[None]:
    """Marks are passed on in this thread. Blocks may overlap in any order."""
    if not _thread.blocks:
        overrides._push_mode(_Lineage())
    _thread.blocks += 1
    try:
        yield
    finally:
        _thread.blocks -= 1
        if not _thread.blocks:
            modes = [overrides._pop_mode() for _ in overrides._get_current_function_mode_stack()]
            for mode in reversed(modes):
                if not isinstance(mode, _Lineage):
                    overrides._push_mode(mode)


def unfollowed(work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Run without passing marks on, which is faster."""
    if not isinstance(overrides._get_current_function_mode(), _Lineage):
        return work(*args, **kwargs)
    mode = overrides._pop_mode()
    try:
        return work(*args, **kwargs)
    finally:
        overrides._push_mode(mode)


def as_one_operation(work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Its results get the marks of all its arguments, and what it does inside is not followed."""

    def run() -> Any:
        result = work(*args, **kwargs)
        for tensor in tensors_in(result):
            if sources := inherited((args, kwargs), tensor):
                mark(tensor, sources | marks_of(tensor))
        return result

    return unfollowed(run)
