"""What a recording's file says of itself, and so which tensors it must hold.

docs/models.md describes it.
"""

from typing import Literal, Self

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, model_validator

from rnnviz.core.cell import Activation
from rnnviz.core.heads import Reads
from rnnviz.core.layers import AnyLayers, CellName, FeedforwardLayers, Layers, RecurrentLayers
from rnnviz.core.modules import stored_shapes

# Recordings began at 3, since model files have 1 and 2. Format 4 added `notes` and observed groups.
FORMAT = 4

_MAX_DEPTH = 1000

Shapes = dict[str, list[int]]


class HeadEntry(BaseModel, frozen=True, extra="forbid"):
    classes: list[str] = Field(min_length=1)
    chooses: bool
    reads: Reads


class Notes(BaseModel, frozen=True, extra="forbid"):
    """What `record` and the user said of one sequence."""

    origin: tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt] | None = None
    detached: tuple[NonNegativeInt, ...] = ()
    title: str = ""
    tags: list[str] | None = None


class Group(BaseModel, frozen=True, extra="forbid"):
    """Sequences that one module read in a row. In its tensors, one sequence follows another."""

    module: str
    depth: int = Field(ge=1, le=_MAX_DEPTH)
    bidirectional: bool
    features: PositiveInt | None  # None if the inputs are unknown
    has_input_gradient: bool
    lone_cell: bool = False
    lengths: list[PositiveInt] = Field(min_length=1)
    labels: list[list[str] | None]  # None for a sequence whose steps have only their numbers
    notes: list[Notes] | None = None  # format 3 has none

    @property
    def sequences(self) -> list[tuple[int, list[str] | None, Notes]]:
        """The length, the labels and the notes of each."""
        notes = [Notes()] * len(self.lengths) if self.notes is None else self.notes
        return list(zip(self.lengths, self.labels, notes, strict=True))

    @model_validator(mode="after")
    def _fits_the_steps(self) -> Self:
        for length, labels, notes in self.sequences:
            if any(texts is not None and len(texts) != length for texts in (labels, notes.tags)):
                raise ValueError("a label and a tag for each step")
            if max(notes.detached, default=0) >= length:
                raise ValueError("a detached step among its own")
        return self

    def _shapes(self, units: dict[str, int], gradients: list[str]) -> Shapes:
        """Of the tensors that have an axis of steps."""
        steps = sum(self.lengths)
        by_step = [self.depth, 1 + self.bidirectional, steps]
        shapes = {f"values.{name}": [*by_step, count] for name, count in units.items()}
        shapes |= {f"gradient.{name}": [*by_step, units[name]] for name in gradients}
        if self.features:
            shapes["inputs"] = [steps, self.features]
        if self.features and self.has_input_gradient:
            shapes["input_gradient"] = [steps, self.features]
        return shapes


class ObservedGroup(Group, frozen=True):
    """Its network is unknown."""

    units: dict[str, PositiveInt]  # of each quantity
    gradients: list[str]  # the quantities that have one

    @model_validator(mode="after")
    def _has_its_quantities(self) -> Self:
        if not {"h", *self.gradients} <= self.units.keys():
            raise ValueError("H, and the quantity of each gradient")
        return self

    def shapes(self) -> Shapes:
        return self._shapes(self.units, self.gradients)


class NetworkGroup(Group, frozen=True):
    """All its sequences were read with the same weights."""

    cell: CellName
    activation: Activation
    hidden: PositiveInt
    features: PositiveInt
    window: NonNegativeInt | None  # of feedforward layers; None for recurrent ones
    head: HeadEntry | None
    has_gradient: bool

    @model_validator(mode="after")
    def _fits_the_cell(self) -> Self:
        if self.layers.cell.activation != self.activation:
            raise ValueError("an activation that the cell offers")
        return self

    @property
    def layers(self) -> AnyLayers:
        sizes = self.model_dump(include={"cell", *Layers.model_fields})
        if self.window is None:
            return RecurrentLayers(**sizes)
        return FeedforwardLayers(**sizes, window=self.window)

    def shapes(self) -> Shapes:
        layers = self.layers
        carries = list(layers.cell.carries)
        units = dict.fromkeys(layers.cell.quantities, self.hidden)
        shapes = self._shapes(units, carries if self.has_gradient else [])
        for name, shape in stored_shapes(layers, self.features).items():
            shapes[f"rnn.{name}"] = shape
        if self.head:
            shapes["head.weight"] = [len(self.head.classes), layers.output_size]
            shapes["head.bias"] = [len(self.head.classes)]
        starts = [layers.depth, layers.directions, len(self.lengths), self.hidden]
        return shapes | {f"initial.{name}": starts for name in carries}


class Contents(BaseModel, frozen=True, extra="forbid"):
    kind: Literal["recording"]
    format: int = Field(ge=3)
    groups: list[NetworkGroup | ObservedGroup] = Field(min_length=1)

    @property
    def lengths(self) -> list[int]:
        """Of all the sequences."""
        return [length for group in self.groups for length in group.lengths]
