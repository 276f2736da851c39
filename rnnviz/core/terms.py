"""The terms that a block adds up before its activation, worked out again from a trace."""

from typing import NamedTuple

import torch
from torch import Tensor

from rnnviz.core.trace import Place, Trace


class Terms(NamedTuple):
    """What goes into one block. Each field is [hidden], and zero where there is no such term."""

    from_input: Tensor  # X_t W_xh
    from_memory: Tensor  # H_{t-1} W_hh
    second_bias: Tensor  # b_hn, in a block that is reset
    carried: Tensor  # `from_memory`, or if it is reset R_t ⊙ (H_{t-1} W_hn + b_hn)
    bias: Tensor
    total: Tensor  # before the activation


def terms(trace: Trace, at: Place, block: str) -> Terms:
    weights = trace.network.matrices(at.layer, at.direction, block)
    reset = trace.network.cell.block(block).reset
    x = trace.layer_inputs(at.layer)[at.step]
    return _added(weights, x, trace.previous("h", at), trace[reset][at] if reset else None)


def terms_by_step(trace: Trace, block: str, units: int) -> list[Terms]:
    """For each layer and direction, those of the first units at every step: [steps, units]."""
    reset = trace.network.cell.block(block).reset
    previous = trace.all_previous("h")
    found = []
    for layer, direction in trace.passes:
        matrices = trace.network.matrices(layer, direction, block)
        weights = {name: matrix[:, :units] for name, matrix in matrices.items()}
        gate = trace[reset][layer, direction, :, :units] if reset else None
        found.append(_added(weights, trace.layer_inputs(layer), previous[layer, direction], gate))
    return found


def _added(weights: dict[str, Tensor], x: Tensor, h: Tensor, reset: Tensor | None) -> Terms:
    from_input = x @ weights["xh"]
    zero = torch.zeros_like(from_input)
    from_memory = h @ weights["hh"] if "hh" in weights else zero
    second_bias = zero if reset is None else weights["bn"][0]
    carried = from_memory if reset is None else reset * (from_memory + second_bias)
    bias = weights["b"][0]
    return Terms(from_input, from_memory, second_bias, carried, bias, from_input + carried + bias)
