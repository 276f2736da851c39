"""A cell is the rule for one step: the shapes of its weights, what it carries, and `step`.

That is all it needs to be traced, trained and saved. It may also describe its step, as blocks and
updates, from which the sums, the circuit and the exported script are drawn. And it may have a
faster way through a sequence: a module of PyTorch's, or the parallel scan of a `LinearCell`. The
tests hold all of these equal to `step`.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple

import torch
from torch import Tensor, addmm, nn

Activation = Literal["tanh", "relu"]
State = dict[str, Tensor]  # a step's quantities by their letters, such as "h", each [batch, hidden]
Weights = dict[str, Tensor]  # of one layer in one direction, by the names in the cell's `shapes`


class Block(NamedTuple):
    """A quantity with weights of its own: `activation(X_t W_x + H_{t-1} W_h + b)`.

    In a cell without W_hh, it lacks the middle term.
    """

    name: str  # one letter
    activation: Literal["sigmoid", "tanh", "relu"]
    reset: str | None = None  # a gate that scales the memory's share, which then keeps its own bias

    @property
    def is_gate(self) -> bool:
        return self.activation == "sigmoid"


class Factor(NamedTuple):
    """A quantity Q in an update: as Q_t, as Q_{t-1}, as 1 − Q_t or as tanh(Q_t)."""

    name: str
    form: Literal["now", "previous", "complement", "tanh"] = "now"


class Update(NamedTuple):
    """A quantity without weights: a sum of products, taken unit by unit."""

    name: str
    products: tuple[tuple[Factor, ...], ...]


@dataclass(frozen=True)
class Cell(ABC):
    """It holds no weights."""

    activation: Activation = "tanh"  # of the candidate

    name: ClassVar[str]  # that of its file
    carries: ClassVar[tuple[str, ...]] = ("h",)  # the quantities that the next step reads
    activations: ClassVar[tuple[Activation, ...]] = ("tanh",)  # the choices that it offers

    @abstractmethod
    def shapes(self, inputs: int, hidden: int) -> dict[str, list[int]]:
        """Of its matrices and vectors. A matrix that reads the input is [inputs, …]."""

    @abstractmethod
    def step(self, weights: Weights, x: Tensor, previous: State) -> State:
        """Every quantity of one step, from x [batch, inputs]. The first is "h", its output."""

    # What follows from those two

    @cached_property
    def quantities(self) -> tuple[str, ...]:
        """The letters of all that a step computes. A step of one unit, on zeros, shows them."""
        zero = torch.zeros(1, 1, device="cpu")
        weights = {name: zero.new_zeros(shape) for name, shape in self.shapes(1, 1).items()}
        return tuple(self.step(weights, zero, dict.fromkeys(self.carries, zero)))

    @property
    def input_weights(self) -> list[str]:
        """The names of the matrices that read the input, and so grow with it."""
        narrow, wide = self.shapes(1, 1), self.shapes(2, 1)
        return [name for name in narrow if narrow[name] != wide[name]]

    def parameters(self, inputs: int, hidden: int, has_memory: bool) -> int:
        """How many weights one layer has, in one direction."""
        return sum(map(math.prod, self.shapes(inputs, hidden).values()))

    # Its description, if it has one

    has_w_hh: ClassVar[bool] = False  # whether its blocks read H_{t-1}, through that matrix
    candidate: ClassVar[str] = "h"  # the quantity that proposes new content
    keep_gate: ClassVar[str | None] = None  # the gate that copies the old state across
    updates: ClassVar[tuple[Update, ...]] = ()  # in the order of computation, after the blocks

    @property
    def blocks(self) -> tuple[Block, ...]:
        return ()

    @property
    def block_names(self) -> list[str]:
        return [block.name for block in self.blocks]

    @property
    def gates(self) -> list[str]:
        return [block.name for block in self.blocks if block.is_gate]

    def block(self, name: str) -> Block:
        return self.blocks[self.block_names.index(name)]

    # PyTorch's own modules, if it has this cell: for a whole sequence, and for a single step

    module: ClassVar[type[nn.RNNBase] | None] = None
    step_module: ClassVar[type[nn.RNNCellBase] | None] = None

    @property
    def module_name(self) -> str:
        assert self.module is not None
        return self.module.__name__

    @property
    def module_options(self) -> dict[str, Any]:
        """What the module needs to be told, besides its sizes."""
        return {}


class LinearCell(Cell):
    """H_t = A_t ⊙ H_{t-1} + B_t, where A_t and B_t come from the input alone.

    So training can compute them for all steps at once, and join them by `parallel_scan`.
    """

    @abstractmethod
    def coefficients(self, weights: Weights, x: Tensor) -> tuple[Tensor, Tensor]:
        """A and B, each [rows, hidden], from x [rows, inputs]. A may be negative."""


class DenseCell(Cell):
    """Its blocks read the input through W_xh, and the memory through W_hh if it `has_w_hh`.

    It must describe its step. The blocks' weights stand side by side in each matrix, in that order.
    """

    has_w_hh: ClassVar[bool] = True

    def shapes(self, inputs: int, hidden: int) -> dict[str, list[int]]:
        width = len(self.blocks) * hidden
        if not self.has_w_hh:
            return {"w_xh": [inputs, width], "b_xh": [width]}
        return {"w_xh": [inputs, width], "w_hh": [hidden, width], "b_xh": [width], "b_hh": [width]}

    def step(self, weights: Weights, x: Tensor, previous: State) -> State:
        return self.combine(input_share(weights, x), memory_share(weights, previous["h"]), previous)

    @abstractmethod
    def combine(self, from_input: Tensor, from_memory: Tensor, previous: State) -> State:
        """The rest of the step, from the two shares, each [batch, blocks × hidden]."""

    def parameters(self, inputs: int, hidden: int, has_memory: bool) -> int:
        """Counted as in the equations: one bias, and a second only in a block that is reset."""
        rows = inputs + hidden if has_memory and self.has_w_hh else inputs
        return hidden * sum(rows + (2 if block.reset else 1) for block in self.blocks)

    def columns(self, block: str, hidden: int) -> slice:
        """Where one block stands in a weight matrix."""
        start = self.block_names.index(block) * hidden
        return slice(start, start + hidden)


def input_share(weights: Weights, x: Tensor) -> Tensor:
    # X_t W_xh + b_xh
    return addmm(weights["b_xh"], x, weights["w_xh"])


def memory_share(weights: Weights, h: Tensor) -> Tensor:
    if "w_hh" not in weights:  # as in a minGRU
        return h.new_zeros(len(h), len(weights["b_xh"]))
    # H_{t-1} W_hh + b_hh
    return addmm(weights["b_hh"], h, weights["w_hh"])
