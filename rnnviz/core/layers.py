"""Layers turn a sequence into a sequence. Each kind says what it can see and what it keeps."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import torch
from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, model_serializer
from torch import Tensor, nn

from rnnviz.core.cell import Activation, Cell, State, Weights
from rnnviz.core.cells import CELL_NAMES, cell_named
from rnnviz.core.scan import Hook, scan

if TYPE_CHECKING:  # a type checker can't know which files are in `cells/`
    CellName = str
else:
    CellName = Literal[*CELL_NAMES]

_ALIGNMENT = 16  # numbers, which take at least 64 bytes


class ReceptiveField(NamedTuple):
    """How many steps on each side can bear on an output."""

    before: float
    after: float


class Layers(BaseModel, frozen=True, extra="forbid"):
    """Their kind and sizes. With weights they are a `Network`."""

    activation: Activation = "tanh"  # of the cell, if they have one
    depth: PositiveInt = 1
    hidden: PositiveInt = 5
    bidirectional: bool = False

    @abstractmethod
    def shapes(self, features: int, layer: int) -> dict[str, list[int]]:
        """Of one layer's weights, in one direction."""

    @abstractmethod
    def read(self, weights: Weights, inputs: Tensor, start: State, hook: Hook | None) -> State:
        """One layer in one direction: each quantity as [steps, batch, hidden]."""

    @property
    @abstractmethod
    def receptive_field(self) -> ReceptiveField: ...

    @property
    @abstractmethod
    def keeps(self) -> tuple[str, ...]:
        """The quantities that go from one step to the next."""

    @property
    def has_memory(self) -> bool:
        return bool(self.keeps)

    @abstractmethod
    def numbers_kept(self, steps: int) -> int:
        """How many numbers the layers must hold after so many steps, in order to read on."""

    @abstractmethod
    def parameters(self, features: int) -> int:
        """How many weights they have in all."""

    @property
    def starts_from(self) -> tuple[str, ...]:
        """The quantities of the `start` that `read` is handed."""
        return ()

    @property
    def directions(self) -> int:
        return 2 if self.bidirectional else 1

    @property
    def output_size(self) -> int:
        return self.directions * self.hidden

    @property
    def passes(self) -> Iterator[tuple[int, int]]:
        """Every layer and direction, from the bottom up."""
        return product(range(self.depth), range(self.directions))

    def first_inputs(self, x: Tensor) -> Tensor:
        """What the first layer reads, from [steps, ..., features]."""
        return x

    def input_size(self, features: int, layer: int = 0) -> int:
        """How many numbers a layer reads at a step, if each step's vector has `features`."""
        return features if layer == 0 else self.output_size


class CellLayers(Layers, frozen=True):
    """They run a cell at each step. Attention layers (`topics/modern/`) have none."""

    cell_name: CellName = Field("rnn", alias="cell")  # given as `cell="gru"`

    @property
    def cell(self) -> Cell:
        return cell_named(self.cell_name, self.activation)

    def shapes(self, features: int, layer: int) -> dict[str, list[int]]:
        return self.cell.shapes(self.input_size(features, layer), self.hidden)

    def numbers_kept(self, steps: int) -> int:
        return self.depth * self.directions * len(self.keeps) * self.hidden

    def parameters(self, features: int) -> int:
        sizes = [self.input_size(features, layer) for layer, _ in self.passes]
        return sum(self.cell.parameters(size, self.hidden, self.has_memory) for size in sizes)

    @property
    def starts_from(self) -> tuple[str, ...]:
        return self.cell.carries

    @model_serializer(mode="wrap")
    def _as_stored(self, dump: Callable[[Layers], dict[str, Any]]) -> dict[str, Any]:
        """A file has the cell's name first, under the key "cell"."""
        fields = dump(self)
        name = fields.pop("cell_name", None)
        return {"cell": name, **fields} if name else fields


class RecurrentLayers(CellLayers, frozen=True):
    """Each step reads the state of the step before it."""

    kind: Literal["recurrent"] = "recurrent"
    window: ClassVar[int] = 0

    def read(self, weights: Weights, inputs: Tensor, start: State, hook: Hook | None) -> State:
        step = partial(self.cell.step, weights)
        return _stacked(scan(step, _aligned(inputs), start, hook))

    @property
    def receptive_field(self) -> ReceptiveField:
        return ReceptiveField(math.inf, math.inf if self.bidirectional else 0)

    @property
    def keeps(self) -> tuple[str, ...]:
        return self.cell.carries

    @property
    def name(self) -> str:
        return self.cell_name


class FeedforwardLayers(CellLayers, frozen=True):
    """Each input alone, or with a window of its neighbours. Nothing is kept between steps.

    The baseline of a recurrent network has that network's cell and weights, so that memory is the
    only difference. Every input meets the zero state, and so W_hh has no effect.
    """

    kind: Literal["feedforward"] = "feedforward"
    window: NonNegativeInt = 0  # neighbours on each side

    def read(self, weights: Weights, inputs: Tensor, start: State, hook: Hook | None) -> State:
        return _stacked(self.cell.step(weights, x, start) for x in _aligned(inputs))

    @property
    def receptive_field(self) -> ReceptiveField:
        return ReceptiveField(self.window, self.window)

    @property
    def keeps(self) -> tuple[str, ...]:
        return ()

    @property
    def name(self) -> str:
        return "window" if self.window else "feedforward"

    def first_inputs(self, x: Tensor) -> Tensor:
        """[X_{t-window} ; … ; X_{t+window}], with zeros past either end."""
        if self.window == 0:
            return x
        edge = x.new_zeros(self.window, *x.shape[1:])
        padded = torch.cat([edge, x, edge])
        shifted = [padded[shift : shift + len(x)] for shift in range(2 * self.window + 1)]
        return torch.cat(shifted, -1)

    def input_size(self, features: int, layer: int = 0) -> int:
        return super().input_size(features * (2 * self.window + 1), layer)


AnyLayers = RecurrentLayers | FeedforwardLayers


def _aligned(inputs: Tensor) -> Tensor:
    """The same numbers, with every row starting at an equally round place in memory.

    A product's rounding can depend on that place. The pages say "the distance is 0" where two steps
    read the same, and that needs equal bits.
    """
    features = inputs.shape[-1]
    return nn.functional.pad(inputs, (0, -features % _ALIGNMENT))[..., :features]


def _stacked(states: Iterable[State]) -> State:
    """From a state for each step to [steps, batch, hidden] for each quantity."""
    steps = list(states)
    shape = (len(steps), *steps[0]["h"].shape)
    return {name: torch.cat([state[name] for state in steps]).view(shape) for name in steps[0]}
