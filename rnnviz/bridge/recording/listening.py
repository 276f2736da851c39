"""What is changed in PyTorch while a block of `record` is open, and put back after the last.

Hooks on the modules would miss `module.forward(x)`, which weight drop calls, and a batch that a
subclass packs. They would also live on in a copy or a pickle made meanwhile. So the modules are
left alone, and `forward` of their classes is wrapped for as long as anyone listens.
"""

import sys
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial, wraps
from typing import Any

import torch
from torch import nn

from rnnviz.bridge.recording import lineage
from rnnviz.bridge.recording.block import RecordBlock
from rnnviz.bridge.recording.own_cells import CellRecorder
from rnnviz.bridge.recording.recorder import KernelRecorder

Method = Callable[..., Any]
Listener = KernelRecorder | CellRecorder  # its `run` is called in place of its module's `forward`

# These take a faster path, which rounds otherwise, unless a mode such as the lineage's is on.
_FUSED = (nn.MultiheadAttention, nn.TransformerEncoderLayer, nn.TransformerEncoder)
_SCALER = getattr(torch.amp, "GradScaler", None) or torch.cuda.amp.GradScaler  # moved in torch 2.3

_lock = threading.RLock()
_users: Counter[Hashable] = Counter()
_undo: dict[Hashable, ExitStack] = {}
_listeners: dict[RecordBlock, dict[tuple[type, int], Listener]] = {}


@contextmanager
def _shared(key: Hashable, change: Callable[[], AbstractContextManager[Any]]) -> Iterator[None]:
    """The first to come makes the change, and the last to leave undoes it, in any thread."""
    with _lock:
        if not _users[key]:
            _undo[key] = ExitStack()
            _undo[key].enter_context(change())
        _users[key] += 1
    try:
        yield
    finally:
        with _lock:
            _users[key] -= 1
            if not _users[key]:
                del _users[key]
                _undo.pop(key).close()


def without_compiling() -> AbstractContextManager[object]:
    """Compiled code would run a cell without calling it. Loading the compiler takes seconds."""
    if "torch._dynamo" in sys.modules and hasattr(torch.compiler, "set_stance"):  # from torch 2.6
        return _shared("stance", partial(torch.compiler.set_stance, "force_eager"))
    return nullcontext()


@contextmanager
def listening(block: RecordBlock, listeners: list[Listener]) -> Iterator[None]:
    wrappers: dict[tuple[type, str], Method] = {(_SCALER, "scale"): _scale}
    wrappers |= {(kind, "forward"): lineage.as_one_operation for kind in _FUSED}
    wrappers |= {(each.kind, "forward"): partial(_forward, each.kind) for each in listeners}
    with ExitStack() as stack:
        stack.enter_context(without_compiling())
        stack.enter_context(_shared("marks", lineage.keeping_marks))
        stack.enter_context(lineage.following())
        for (kind, name), wrapper in wrappers.items():
            stack.enter_context(_shared((kind, name), partial(_wrapped, kind, name, wrapper)))
        _listeners[block] = {_key(each.kind, each.module): each for each in listeners}
        stack.callback(_listeners.pop, block)
        yield


def is_recorded(module: nn.Module) -> bool:
    listeners = [each for block in list(_listeners.values()) for each in block.values()]
    return any(each.module is module for each in listeners)


def _key(kind: type, module: nn.Module) -> tuple[type, int]:
    """A replica is a shallow copy, so it has the very same dict of hooks as its module."""
    return kind, id(module._forward_hooks)


@contextmanager
def _wrapped(kind: type, name: str, wrapper: Method) -> Iterator[None]:
    method = vars(kind)[name]

    @wraps(method)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        if lineage.is_compiling():
            return method(*args, **kwargs)
        return wrapper(method, *args, **kwargs)

    setattr(kind, name, wrapped)
    try:
        yield
    finally:
        setattr(kind, name, method)


def _forward(kind: type, forward: Method, module: nn.Module, /, *args: Any, **kwargs: Any) -> Any:
    run = partial(forward, module)
    for block, listeners in list(_listeners.items()):
        listener = listeners.get(_key(kind, module))
        if listener and listener.module is module:
            run = partial(listener.run, run)
        elif listener and getattr(module, "_is_replica", False):  # made by `nn.DataParallel`
            block.warn("replicas")
    if run.func is forward or lineage.is_following():
        return run(*args, **kwargs)
    with lineage.following():  # in another thread than the block's
        return run(*args, **kwargs)


def _scale(scale: Method, scaler: Any, /, *args: Any, **kwargs: Any) -> Any:
    losses = scale(scaler, *args, **kwargs)
    for block in list(_listeners):
        if block.thread == threading.get_ident():
            block.note_scale(losses, scaler.get_scale())
    return losses
