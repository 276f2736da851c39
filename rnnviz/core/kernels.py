"""Layers on a batch, as fast as they can be run: by PyTorch's kernels, or by the parallel scan.

`Network.run` is the definition, and runs any cell that has neither. The tests hold them equal.
"""

import math
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from rnnviz.core.cell import LinearCell, State, Weights
from rnnviz.core.layers import AnyLayers, FeedforwardLayers, RecurrentLayers
from rnnviz.core.modules import ModuleState, module_state, named_state, stored_network, torch_name
from rnnviz.core.network import FORWARD, Network, outputs
from rnnviz.core.parallel_scan import parallel_scan
from rnnviz.core.scan import cuts_every, scan, truncation

# What one level of the parallel scan costs on a CPU, in steps of the loop (benchmarks/scan.py)
_STEPS_PER_LEVEL = 2  # for its calls, whatever their size
_NUMBERS_PER_STEP = 2500  # and one step more for each so many numbers, since it goes over them all


def run_layers(
    layers: AnyLayers,
    module: nn.Module,
    x: Tensor,
    lengths: Tensor | None = None,
    state: ModuleState | None = None,
    truncate: int = 0,
    dropout: float = 0,
) -> tuple[Tensor, ModuleState | None]:
    """The top layer's states and the last state, as `nn.RNN` returns them, with `module`'s weights.

    `x` is what the first layer reads, [steps, batch, inputs]. With `lengths`, each sequence
    stops at its own end. A gradient goes back at most `truncate` steps. Layers have
    `dropout` between them.
    """
    if isinstance(layers, RecurrentLayers) and layers.cell.module and not truncate:
        return _in_one_call(module, x, lengths, state)
    network = stored_network(layers, dict(module.named_parameters()))
    if isinstance(layers, RecurrentLayers):
        return _pass_by_pass(network, module, x, lengths, state, truncate, dropout)
    if isinstance(layers, FeedforwardLayers):
        return _all_steps_at_once(network, x, dropout), None
    *_, top = network.run(x)  # attention, whose definition takes all steps at once already
    return outputs(top), None


def _in_one_call(
    module: nn.Module, x: Tensor, lengths: Tensor | None, state: ModuleState | None
) -> tuple[Tensor, ModuleState]:
    if lengths is None:
        output, last = module(x, state)
    else:
        packed, last = module(pack_padded_sequence(x, lengths, enforce_sorted=False), state)
        output, _ = pad_packed_sequence(packed, total_length=len(x))
    return output, last


def _all_steps_at_once(network: Network, x: Tensor, dropout: float) -> Tensor:
    """No step waits for another, so they are the rows of one batch."""
    cell = network.cell
    rows = x.flatten(0, 1)
    zero = dict.fromkeys(cell.carries, x.new_zeros(len(rows), network.hidden))
    for index, layer in enumerate(network.weights):
        if index > 0:
            rows = nn.functional.dropout(rows, dropout)
        rows = outputs([cell.step(weights, rows, zero) for weights in layer])
    return rows.view(*x.shape[:2], -1)


def _pass_by_pass(
    network: Network,
    module: nn.Module,
    x: Tensor,
    lengths: Tensor | None,
    state: ModuleState | None,
    truncate: int,
    dropout: float,
) -> tuple[Tensor, ModuleState]:
    """Cuts are counted back from each sequence's own end, so padding changes nothing."""
    cell = network.cell
    steps, batch, _ = x.shape
    ends = torch.full((batch,), steps - 1) if lengths is None else lengths - 1
    cuts = cuts_every(truncate, steps, ends) if truncate else torch.zeros(steps, batch).bool()
    if lengths is not None:
        cuts &= torch.arange(steps).unsqueeze(1) <= ends
    last_states: list[State] = []

    def read(layer: int, direction: int, inputs: Tensor, start: State) -> State:
        if layer > 0:
            inputs = nn.functional.dropout(inputs, dropout)
        if cell.module:
            h, last = _in_pieces(network, module, layer, direction, inputs, start, cuts)
        else:
            if isinstance(cell, LinearCell):
                values = _linear_pass(cell, network.weights[layer][direction], inputs, start, cuts)
            else:
                values = network.read(layer, direction, inputs, start, truncation(cuts))
            h = values["h"]
            last = {name: values[name][ends, torch.arange(batch)] for name in cell.carries}
        last_states.append(last)
        return {"h": h}

    initial = None
    if state is not None:
        parts = named_state(cell, state).items()
        initial = {name: part.unflatten(0, (network.depth, -1)) for name, part in parts}
    *_, top = network.run(x, initial, lengths, read)
    by_pass = {name: torch.stack([last[name] for last in last_states]) for name in cell.carries}
    return outputs(top), module_state(cell, by_pass)


def _linear_pass(
    cell: LinearCell, weights: Weights, inputs: Tensor, start: State, cuts: Tensor
) -> State:
    """Compute A and B of all steps at once, and join them by the parallel scan or by the loop.

    Only the loop can cut a gradient between two steps.
    """
    rows = cell.coefficients(weights, inputs.flatten(0, 1))
    a, b = (part.unflatten(0, inputs.shape[:2]) for part in rows)
    if not cuts.any() and parallel_is_faster(a):
        return {"h": parallel_scan(a, b, start["h"])}

    def step(coefficients: tuple[Tensor, Tensor], previous: State) -> State:
        a_t, b_t = coefficients
        return {"h": torch.addcmul(b_t, a_t, previous["h"])}

    states = scan(step, zip(a, b, strict=True), start, truncation(cuts))
    return {"h": torch.stack([state["h"] for state in states])}


def parallel_is_faster(a: Tensor) -> bool:
    """Whether the parallel scan should beat the loop, for an A of [steps, batch, hidden]."""
    steps = len(a)
    levels = math.ceil(math.log2(steps))
    level_in_steps = _STEPS_PER_LEVEL + a.numel() / _NUMBERS_PER_STEP
    return not a.is_cpu or levels * level_in_steps < steps


def _in_pieces(
    network: Network,
    module: nn.Module,
    layer: int,
    direction: int,
    inputs: Tensor,
    start: State,
    cuts: Tensor,
) -> tuple[Tensor, State]:
    """One truncated pass: H of every step, and the state after the last.

    Each step of this `scan` is a whole piece between two cuts, which the kernel reads at once.
    """
    cell = network.cell
    kernel = _one_pass(network, module, layer, direction)
    firsts = [t for t, is_cut in enumerate(cuts.any(1).tolist()) if is_cut or t == 0]
    pieces = [inputs[first:end] for first, end in pairwise([*firsts, len(inputs)])]
    h = []

    def read_piece(piece: Tensor, state: State) -> State:
        if len(piece) == 1:  # setting up a kernel's call takes longer than one step
            state = cell.step(network.weights[layer][direction], piece[0], state)
            h.append(state["h"].unsqueeze(0))
            return {name: state[name] for name in cell.carries}
        before = module_state(cell, {name: part.unsqueeze(0) for name, part in state.items()})
        output, after = kernel(piece, before)
        h.append(output)
        return {name: part.squeeze(0) for name, part in named_state(cell, after).items()}

    *_, last = scan(read_piece, pieces, start, truncation(cuts[firsts]))
    return torch.cat(h), last


def _one_pass(network: Network, module: nn.Module, layer: int, direction: int) -> nn.Module:
    """A module of one layer and one direction, which shares that pass's weights."""
    if network.is_one_pass:
        return module
    cell = network.cell
    assert cell.module is not None
    weights = network.weights[layer][direction]
    sizes: dict[str, Any] = {"input_size": len(weights["w_xh"]), "hidden_size": network.hidden}
    single = cell.module(**sizes, device="meta", **cell.module_options)  # which draws no weights
    for name in weights:
        shared = getattr(module, torch_name(name, layer, direction))
        setattr(single, torch_name(name, 0, FORWARD), shared)
    return single
