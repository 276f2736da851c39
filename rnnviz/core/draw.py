"""Random weights that a seed fixes for good. Share links depend on every detail here.

NumPy never changes the numbers of its `RandomState`, and no global generator is drawn from.
"""

import hashlib
import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch

from rnnviz.arrays import Array
from rnnviz.core.cell import DenseCell
from rnnviz.core.heads import OutputLayer
from rnnviz.core.model import Model
from rnnviz.core.modules import torch_name
from rnnviz.core.network import Network
from rnnviz.core.spec import Spec

Init = Literal["normal", "scaled"]

MAX_SEED = 2**32 - 1
MAX_UNITS = 64  # a row is always drawn this wide, and then cut
DECIMALS = 4  # as many as the pages print, so a printed weight is the weight that ran


def draw(spec: Spec, seed: int, init: Init = "normal") -> Model:
    """A model with one-hot inputs and weights from N(0, 1). `scaled` divides by √fan-in.

    Each block of weights, and each token's row, has a stream of its own, named after it. So adding
    a token, a unit, a layer or a direction leaves all the other weights as they were.
    """
    assert spec.vocabulary is not None
    layers = spec.layers
    cell = layers.cell
    tokens = spec.vocabulary.entries
    stream = np.random.RandomState(0)
    scale = layers.hidden**-0.5 if init == "scaled" else 1.0

    def matrix(name: str, rows: int, factor: float, blocks: Sequence[str]) -> Array:
        """[rows, blocks × hidden]"""
        columns = []
        for block in blocks:
            _start(stream, f"{seed} {block} {name}")
            widest = stream.standard_normal((rows, MAX_UNITS))
            columns.append(widest[:, : layers.hidden])
        return np.round(np.hstack(columns) * factor, DECIMALS)

    def from_inputs(at: str, layer: int, blocks: Sequence[str]) -> Array:
        if layer == 0:  # a one-hot input has a fan-in of 1
            return np.vstack([matrix(f"{at} token {token}", 1, 1.0, blocks) for token in tokens])
        below = range(layers.directions)
        return np.vstack(
            [matrix(f"{at} below {way}", layers.hidden, scale, blocks) for way in below]
        )

    def dense_weights(at: str, layer: int, blocks: Sequence[str]) -> dict[str, Array]:
        bias = matrix(f"{at} bias", 1, scale, blocks)[0]
        if not cell.has_w_hh:
            return {"w_xh": from_inputs(at, layer, blocks), "b_xh": bias}
        return {
            "w_xh": from_inputs(at, layer, blocks),
            "w_hh": matrix(f"{at} memory", layers.hidden, scale, blocks),
            "b_xh": bias,
            "b_hh": np.zeros_like(bias),
        }

    def other_weights(at: str, layer: int, name: str, shape: list[int]) -> Array:
        """Of a cell that is not dense. Every `hidden` columns are drawn as a block."""
        *rows, columns = shape
        blocks = [f"{name} {first}" for first in range(0, columns, layers.hidden)]
        if name in cell.input_weights:
            return from_inputs(at, layer, blocks)[:, :columns]
        return matrix(at, math.prod(rows), scale, blocks)[:, :columns].reshape(shape)

    stored = {}
    for layer, direction in layers.passes:
        at = f"{layer} {direction}"
        if isinstance(cell, DenseCell):
            weights = dense_weights(at, layer, cell.block_names)
        else:
            shapes = cell.shapes(layers.input_size(len(tokens), layer), layers.hidden)
            weights = {name: other_weights(at, layer, name, shapes[name]) for name in shapes}
        for name, part in weights.items():
            stored[f"rnn.{torch_name(name, layer, direction)}"] = torch.from_numpy(part.T.copy())
    return Model(spec, stored)


def draw_head(network: Network, classes: list[str], seed: int, init: Init) -> OutputLayer:
    """An output layer for a network that has none. Each class has streams of its own."""
    stream = np.random.RandomState(0)
    scale = network.hidden**-0.5 if init == "scaled" else 1.0

    def numbers(name: str, count: int) -> Array:
        _start(stream, f"{seed} output {name}")
        return stream.normal(0, scale, count).round(DECIMALS)

    columns = []
    for name in classes:
        directions = range(network.directions)
        columns.append(np.hstack([numbers(f"{way} {name}", network.hidden) for way in directions]))
    w_hq = np.column_stack(columns)
    b_q = np.hstack([numbers(f"bias {name}", 1) for name in classes])
    return OutputLayer(classes, torch.from_numpy(w_hq), torch.from_numpy(b_q))


def _start(stream: np.random.RandomState, name: str) -> None:
    """Go to the start of the stream of this name."""
    digest = hashlib.sha256(name.encode()).digest()
    stream.seed(np.frombuffer(digest, "<u4"))  # the hash, as eight whole numbers


def untrained(spec: Spec, seed: int) -> Model:
    """Where training starts: PyTorch's usual weights, U(±1/√hidden)."""
    stream = np.random.RandomState(seed)
    bound = spec.layers.hidden**-0.5
    weights = {}
    for name, shape in spec.shapes().items():
        weights[name] = torch.from_numpy(stream.uniform(-bound, bound, shape)).float()
        if "weight_hh" in name and not spec.layers.has_memory:  # feedforward
            weights[name].zero_()
    return Model(spec, weights)
