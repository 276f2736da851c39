"""Layers with their weights: depth and the second direction."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor

from rnnviz.core.cell import Cell, DenseCell, State, Weights
from rnnviz.core.layers import AnyLayers, FeedforwardLayers
from rnnviz.core.scan import Hook

FORWARD, BACKWARD = 0, 1
DIRECTIONS = ("forward", "backward")

# A function like `Network.read`, which runs one pass. `Network.run` can be given another:
# backpropagation's adds a hook, and training's uses a kernel.
Read = Callable[[int, int, Tensor, State], State]


@dataclass(frozen=True)
class Network:
    """Each layer reads the one below it. One layer in one direction is a pass."""

    layers: AnyLayers
    weights: Sequence[Sequence[Weights]]  # by layer, and then by direction

    def run(
        self,
        inputs: Tensor,
        initial: State | None = None,
        lengths: Tensor | None = None,
        read: Read | None = None,
    ) -> Iterator[list[State]]:
        """Read [steps, batch, features], and yield each layer's passes from the bottom up.

        A pass has each quantity as [steps, batch, hidden], in sentence order. `initial` has what
        the cell carries as [layers, directions, batch, hidden], or is zero. `lengths` tells the
        backward direction where padded sequences end.
        """
        initial = initial or self.zero_state(batch=inputs.shape[1])
        read = read or self.read
        below = self.layers.first_inputs(inputs)
        for layer in range(self.depth):
            passes = [read(layer, FORWARD, below, of_pass(initial, layer, FORWARD))]
            if self.bidirectional:
                start = of_pass(initial, layer, BACKWARD)
                backward = read(layer, BACKWARD, _reversed(below, lengths), start)
                passes.append({name: _reversed(backward[name], lengths) for name in backward})
            yield passes
            below = outputs(passes)

    def read(
        self, layer: int, direction: int, inputs: Tensor, start: State, hook: Hook | None = None
    ) -> State:
        """One pass, in the order of its inputs."""
        return self.layers.read(self.weights[layer][direction], inputs, start, hook)

    def zero_state(self, batch: int) -> State:
        zero = self.tensors()[0].new_zeros(self.depth, self.directions, batch, self.hidden)
        return dict.fromkeys(self.layers.starts_from, zero)

    # What it is

    @property
    def cell(self) -> Cell:
        return self.layers.cell

    @property
    def dense_cell(self) -> DenseCell:
        """The cell, where it is known to describe its blocks."""
        assert isinstance(self.cell, DenseCell)
        return self.cell

    @property
    def is_dense(self) -> bool:
        return isinstance(self.cell, DenseCell)

    @property
    def has_memory(self) -> bool:
        return self.layers.has_memory

    @property
    def has_w_hh(self) -> bool:
        """Whether its memory passes through a matrix, which the Memory slider can scale."""
        return self.has_memory and self.cell.has_w_hh

    @property
    def depth(self) -> int:
        return self.layers.depth

    @property
    def directions(self) -> int:
        return self.layers.directions

    @property
    def bidirectional(self) -> bool:
        return self.layers.bidirectional

    @property
    def is_one_pass(self) -> bool:
        return self.depth == self.directions == 1

    @property
    def hidden(self) -> int:
        return self.layers.hidden

    # Its weights

    def matrices(self, layer: int, direction: int, block: str) -> dict[str, Tensor]:
        """The weights behind one block as the equations write them, each [rows, hidden].

        "xh" is from the input, "hh" from the memory, "b" is the bias, and "bn" the second bias of
        a block that is reset.
        """
        columns = self.dense_cell.columns(block, self.hidden)
        weights = self.weights[layer][direction]
        found = {"xh": weights["w_xh"][:, columns]}
        if self.has_w_hh:
            found["hh"] = weights["w_hh"][:, columns]
        b_xh = weights["b_xh"][None, columns]
        if not self.cell.has_w_hh:
            return found | {"b": b_xh}
        b_hh = weights["b_hh"][None, columns]
        if self.cell.block(block).reset:
            return found | {"b": b_xh, "bn": b_hh}
        return found | {"b": b_xh + b_hh}

    def tensors(self) -> list[Tensor]:
        return [part for layer in self.weights for weights in layer for part in weights.values()]

    def equals(self, other: "Network") -> bool:
        """Whether it is of the same kind and has equal weights."""
        if self is other:
            return True
        return self.layers == other.layers and all(
            map(torch.equal, self.tensors(), other.tensors())
        )

    def map(self, change: Callable[..., Tensor], *others: "Network", only: str = "") -> Self:
        """The same network with this change made to every tensor, or `only` to those of one name.

        `change` also gets the same tensor of each of the `others`, which have this network's shape.
        """
        changed: list[list[Weights]] = [[] for _ in range(self.depth)]
        for layer, direction in self.layers.passes:
            weights = dict(self.weights[layer][direction])
            for name in weights:
                if not only or name == only:
                    theirs = [other.weights[layer][direction][name] for other in others]
                    weights[name] = change(weights[name], *theirs)
            changed[layer].append(weights)
        return replace(self, weights=changed)

    def copy(self) -> Self:
        return self.map(Tensor.clone)

    # The networks that it is compared with

    def one_way(self) -> "Network":
        """The forward direction, without the backward one."""
        if not self.bidirectional:
            return self
        first, *higher = [layer[FORWARD] for layer in self.weights]
        # A higher layer read [→H_t ; ←H_t], so it keeps the rows for →H_t.
        higher = [self._with_inputs(weights, part=0, parts=2) for weights in higher]
        layers = self.layers.model_copy(update={"bidirectional": False})
        return Network(layers, [[weights] for weights in (first, *higher)])

    def baseline(self) -> "Network":
        """The same weights, run on each token alone. Of a window, that is its middle."""
        window = self.layers.window
        width = 2 * window + 1
        first = [self._with_inputs(each, part=window, parts=width) for each in self.weights[0]]
        layers = FeedforwardLayers(**self.layers.model_dump(exclude={"kind", "window"}))
        return Network(layers, [first, *self.weights[1:]])

    def _with_inputs(self, weights: Weights, part: int, parts: int) -> Weights:
        """The weights that read only one of so many equal parts of their input."""
        names = self.cell.input_weights
        return weights | {name: weights[name].chunk(parts)[part] for name in names}


def of_pass(state: State, layer: int, direction: int) -> State:
    """From quantities that are [layers, directions, …]."""
    return {name: values[layer, direction] for name, values in state.items()}


def outputs(passes: list[State]) -> Tensor:
    """What a layer hands upward, H_t or [→H_t ; ←H_t]: [steps, batch, directions × hidden]."""
    return torch.cat([values["h"] for values in passes], -1)


def _reversed(x: Tensor, lengths: Tensor | None) -> Tensor:
    """Each sequence of [steps, batch, …] from its last step to its first. Padding stays behind."""
    if lengths is None:
        return x.flip(0)
    positions = torch.arange(len(x)).unsqueeze(1)
    mirrored = torch.where(positions < lengths, lengths - 1 - positions, positions)
    return x[mirrored, torch.arange(len(lengths))]
