"""`rnnviz.trace`: what callers pass, checked, copied and run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from rnnviz.bridge.calls import is_plain, watch
from rnnviz.core.cell import Cell, State
from rnnviz.core.layers import AnyLayers
from rnnviz.core.model import Model, input_vectors
from rnnviz.core.modules import (
    ModuleState,
    RecurrentModule,
    layers_of,
    module_state,
    named_state,
    network_from,
    network_of,
    working_dtype,
)
from rnnviz.core.network import Network
from rnnviz.core.trace import Trace, step_labels
from rnnviz.errors import RnnvizError
from rnnviz.text.vocabulary import Vocabulary


def _read_tokens(inputs: object, vocabulary: Vocabulary) -> list[str]:
    words = vocabulary.tokens(inputs) if isinstance(inputs, str) else inputs
    if not isinstance(words, Sequence) or not all(isinstance(word, str) for word in words):
        raise RnnvizError("needs_text")
    if not words:
        raise RnnvizError("no_steps")
    return [str(word) for word in words]


def _read_steps(inputs: object, features: int, dtype: torch.dtype, batch_first: bool) -> Tensor:
    """A copy of the inputs, as [steps, features]."""
    if isinstance(inputs, PackedSequence):
        if inputs.batch_sizes[0] != 1:
            raise RnnvizError("batch", size=int(inputs.batch_sizes[0]))
        inputs = inputs.data
    given = _tensor(inputs, dtype)
    if given is None:
        raise RnnvizError("needs_numbers")
    x = given
    if x.dim() == 3:
        batch_axis = 0 if batch_first else 1
        if x.shape[batch_axis] != 1:
            raise RnnvizError("batch", size=x.shape[batch_axis])
        x = x.squeeze(batch_axis)
    if x.dim() != 2 or x.shape[1] != features:
        raise RnnvizError("width", shape=list(given.shape), width=features)
    if not len(x):
        raise RnnvizError("no_steps")
    broken = (~x.isfinite()).nonzero()
    if len(broken):
        raise RnnvizError("not_finite", step=int(broken[0, 0]) + 1)
    return x


def _read_state(state: object, layers: AnyLayers, dtype: torch.dtype) -> State | None:
    """A copy of the initial state, with a batch of one."""
    if state is None:
        return None
    cell = layers.cell
    depth, directions, hidden = layers.depth, layers.directions, layers.hidden
    passes = depth * directions
    shapes = [[passes, hidden], [passes, 1, hidden]]
    if passes == 1:
        shapes.append([hidden])  # as a lone cell takes it
    names = ", ".join(f"{name}_0" for name in cell.carries)
    refusal = RnnvizError("state", parts=names, shape=[passes, hidden])
    parts = [state] if len(cell.carries) == 1 else state
    if not isinstance(parts, tuple | list) or len(parts) != len(cell.carries):
        raise refusal
    initial = {}
    for name, part in zip(cell.carries, parts, strict=True):
        values = _tensor(part, dtype)
        if values is None or list(values.shape) not in shapes or not values.isfinite().all():
            raise refusal
        initial[name] = values.reshape(depth, directions, 1, hidden)
    return initial


def _tensor(values: object, dtype: torch.dtype) -> Tensor | None:
    """A copy on the CPU, or None if these are not numbers."""
    if not isinstance(values, Tensor):
        try:
            values = torch.from_numpy(np.array(values, dtype=np.float64, order="C"))
        except (TypeError, ValueError, RuntimeError):
            return None
    return values.detach().to("cpu", dtype, copy=True)


def trace(
    model: nn.Module,
    inputs: str | Sequence[str] | Tensor | PackedSequence | ArrayLike,
    *,
    tokens: Sequence[object] | None = None,
    state: ModuleState | None = None,
) -> Trace:
    """Replay a recurrent network step by step, and keep every state and gate.

    `model` is one from `load`, with `inputs` a string or a list of tokens. Or it is an `nn.RNN`,
    `nn.GRU` or `nn.LSTM`, or one of their cells, with `inputs` a tensor or array of
    [steps, features], with or without a batch of one. `tokens` labels the steps, which are
    otherwise numbered. `state` is the initial state as the module takes it, and otherwise zero.

    It runs as in eval mode. A subclass, or a module with hooks, is really called on a copy, and
    the trace is checked against that call. The module, its gradients and the random state are left
    as they were. A module's trace has the module's float type, and a loaded model's is float64.
    Both are on the CPU. Raises `RnnvizError` for what it cannot replay.
    """
    if isinstance(model, Model):
        return _trace_model(model, inputs, tokens, state)
    return _trace_module(model, inputs, tokens, state)


def _trace_model(
    model: Model, inputs: object, tokens: Sequence[object] | None, state: ModuleState | None
) -> Trace:
    if model.spec.vocabulary:
        words = _read_tokens(inputs, model.spec.vocabulary)
        x = input_vectors(model, words)
        labels = step_labels(words if tokens is None else tokens, len(x))
    else:
        x = _read_steps(inputs, model.spec.input.features, torch.float64, batch_first=False)
        labels = step_labels(tokens, len(x))
    network = model.network()
    if state is not None and not network.has_memory:
        raise RnnvizError("stateless")
    initial = _read_state(state, network.layers, torch.float64)
    return Trace.run(network, x, labels, initial, model.output_layer())


def _trace_module(
    module: nn.Module, inputs: object, tokens: Sequence[object] | None, state: ModuleState | None
) -> Trace:
    module = getattr(module, "_orig_mod", module)  # what torch.compile wraps
    layers = layers_of(module)
    if layers is None or not isinstance(module, RecurrentModule):
        raise RnnvizError("module", kind=type(module).__name__)
    if getattr(module, "proj_size", 0):
        raise RnnvizError("projection")
    dtype = next(module.parameters()).dtype
    x = _read_steps(inputs, module.input_size, dtype, getattr(module, "batch_first", False))
    labels = step_labels(tokens, len(x))
    initial = _read_state(state, layers, dtype)
    with torch.autocast("cpu", enabled=False):
        if is_plain(module):
            traced = _replay(network_of(module, working_dtype(dtype)), x, labels, initial)
        else:
            traced = _replay_call(module, layers, x, labels, initial)
    values = {name: quantity.to(dtype) for name, quantity in traced.values.items()}
    return replace(traced, values=values, lone_cell=isinstance(module, nn.RNNCellBase))


def _replay(network: Network, x: Tensor, labels: list[str], initial: State | None) -> Trace:
    working = working_dtype(x.dtype)
    if initial is not None:
        initial = {name: values.to("cpu", working) for name, values in initial.items()}
    return Trace.run(network, x.to(working), labels, initial)


def _replay_call(
    module: RecurrentModule, layers: AnyLayers, x: Tensor, labels: list[str], initial: State | None
) -> Trace:
    """With the weights and the initial state of a real call, and checked against its output."""
    cell = layers.cell
    call = watch(module, x, _as_the_module_takes_it(module, cell, initial))
    network = network_from(layers, call.weights, working_dtype(x.dtype))
    shape = (network.depth, network.directions, 1, network.hidden)
    used = {name: part.reshape(shape) for name, part in named_state(cell, call.state).items()}
    traced = _replay(network, x, labels, used)

    expected = call.output.to("cpu", traced.output.dtype).reshape_as(traced.output)
    tolerance = torch.finfo(x.dtype).eps ** (1 / 3)  # rounding grows from step to step
    agrees = traced.output.isclose(expected, rtol=tolerance, atol=tolerance)
    differs = ~agrees & expected.isfinite()  # after an overflow there is nothing to compare
    if differs.any():
        step = int(differs.nonzero()[0, 0]) + 1
        raise RnnvizError("call_differs", kind=type(module).__name__, step=step)
    return traced


def _as_the_module_takes_it(
    module: RecurrentModule, cell: Cell, initial: State | None
) -> ModuleState | None:
    """For a batch of one."""
    if initial is None:
        return None
    device = next(module.parameters()).device
    if isinstance(module, nn.RNNCellBase):
        shape = [1, module.hidden_size]  # [batch, hidden]
    else:
        shape = [-1, 1, module.hidden_size]  # [layers × directions, batch, hidden]
    parts = {name: part.reshape(shape).to(device) for name, part in initial.items()}
    return module_state(cell, parts)
