"""Everything that a network computed on one sequence."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from string import digits
from typing import TYPE_CHECKING, Any, NamedTuple

import torch
from torch import Tensor

from rnnviz.arrays import FLOAT32_MAX, Array
from rnnviz.core.cell import Cell, State
from rnnviz.core.heads import OutputLayer
from rnnviz.core.modules import ModuleState
from rnnviz.core.network import BACKWARD, FORWARD, Network
from rnnviz.core.trace_tables import long_table, notebook_table
from rnnviz.errors import RnnvizError
from rnnviz.text.labels import step_number

if TYPE_CHECKING:
    import pandas as pd


class Place(NamedTuple):
    """One box of the unrolled network, counted from 0."""

    layer: int
    direction: int
    step: int

    @property
    def previous(self) -> "Place":
        """The place that hands its state to this one."""
        if self.direction == BACKWARD:
            return self._replace(step=self.step + 1)
        return self._replace(step=self.step - 1)

    def order(self) -> tuple[int, int, int]:
        """Sorts places as they are computed."""
        return self.layer, self.direction, -self.step if self.direction == BACKWARD else self.step


class Origin(NamedTuple):
    """Where a recorded trace begins, counted from 0."""

    call: int  # the first call of the module that it is part of
    row: int  # in that call's batch
    step: int  # how many steps the module had run on that row before


@dataclass(eq=False, repr=False)
class Trace:
    """Every state and gate of a recurrent network on one sequence, from `trace` or `record`.

    `trace[name]` is a quantity as [layers, directions, steps, units], with both directions in
    sentence order. After a `backward()` in `record`, `gradient["h"]` and an LSTM's `gradient["c"]`
    have that shape too. You may set `tokens`, a label for each step; `tags`, the model's answer at
    each step; and `title`, a line about the whole.

    A cell of your own is only observed. Its trace has no network, and may have no inputs.
    """

    tokens: list[str]
    # These two are None where they are unknown. `network` and `inputs` give them, or refuse.
    known_network: Network | None
    known_inputs: Tensor | None  # [steps, features]
    initial: State  # each [layers, directions, 1, hidden]; empty without a network
    values: dict[str, Tensor]
    head: OutputLayer | None = None
    lone_cell: bool = False  # of a module such as nn.LSTMCell, whose state has no axis of layers
    gradient: State | None = None  # of a recorded loss, at what the cell carries
    input_gradient: Tensor | None = None  # of that loss, [steps, features]
    origin: Origin | None = None
    title: str = ""
    # The recorded steps that were handed a detached state: no gradient passes to the step before
    detached: tuple[int, ...] = ()
    given_tags: list[str] | None = None  # those that were set, in place of a head's

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "tokens" and "tokens" in vars(self):  # new labels
            value = step_labels(value, len(self.tokens))
        if name == "title":
            value = "" if value is None else str(value)
        super().__setattr__(name, value)

    @classmethod
    def run(
        cls,
        network: Network,
        inputs: Tensor,
        tokens: list[str],
        initial: State | None = None,
        head: OutputLayer | None = None,
    ) -> "Trace":
        if initial is None:
            initial = network.zero_state(batch=1)
        with torch.inference_mode():
            layers = list(network.run(inputs.unsqueeze(1), initial))  # a batch of one
        passes = [values for layer in layers for values in layer]
        shape = (network.depth, network.directions, len(inputs), network.hidden)
        values = {
            name: torch.cat([each[name] for each in passes]).view(shape) for name in passes[0]
        }
        return cls(tokens, network, inputs, initial, values, head)

    def rerun(self, inputs: Tensor, tokens: list[str]) -> "Trace":
        """The same network, from the same start, on other inputs."""
        return Trace.run(self.network, inputs, tokens, self.initial, self.head)

    def baseline(self) -> "Trace":
        """The same weights on each token alone."""
        return Trace.run(self.network.baseline(), self.inputs, self.tokens)

    @property
    def has_network(self) -> bool:
        return self.known_network is not None

    @property
    def network(self) -> Network:
        """All that needs the weights gets them here, or is refused."""
        if self.known_network is None:
            raise RnnvizError("no_network")
        return self.known_network

    @property
    def cell(self) -> Cell | None:
        """None if the states were only observed."""
        return self.network.cell if self.has_network else None

    @property
    def inputs(self) -> Tensor:
        if self.known_inputs is None:
            raise RnnvizError("no_inputs")
        return self.known_inputs

    @property
    def depth(self) -> int:
        return next(iter(self.values.values())).shape[0]

    @property
    def directions(self) -> int:
        return next(iter(self.values.values())).shape[1]

    @property
    def bidirectional(self) -> bool:
        return self.directions == 2

    @property
    def passes(self) -> list[tuple[int, int]]:
        """Each layer and direction."""
        return list(product(range(self.depth), range(self.directions)))

    @property
    def hidden(self) -> int:
        return self.units("h")

    def units(self, name: str) -> int:
        """An observed quantity may have more than H has, or fewer."""
        return self[name].shape[-1]

    @property
    def names(self) -> list[str]:
        """The quantities kept: "h", and the cell's gates and other states by their letters."""
        return list(self.values)

    @property
    def others(self) -> list[str]:
        """The names besides "h"."""
        return [name for name in self.values if name != "h"]

    def __contains__(self, name: object) -> bool:
        return name in self.values

    def __getitem__(self, name: str) -> Tensor:
        if name not in self.values:
            raise RnnvizError("quantity", name=name, names=", ".join(self.names))
        return self.values[name]

    @property
    def output(self) -> Tensor:
        """The top layer's states, [steps, directions × hidden], as the module returns them."""
        return self.joined(-1)

    @property
    def state(self) -> ModuleState:
        """The last state, as the module returns it for one sequence: h_n, or (h_n, c_n)."""
        observed = [name for name in self.names if name.rstrip(digits) in ("h", "c")]
        last = []
        for name in self.cell.carries if self.cell else observed:
            ends = [self[name][:, FORWARD, -1]]
            if self.bidirectional:  # that pass ends at the first token
                ends.append(self[name][:, BACKWARD, 0])
            by_pass = torch.stack(ends, 1).flatten(0, 1)  # [layers × directions, hidden]
            last.append(by_pass[0] if self.lone_cell else by_pass)
        return last[0] if len(last) == 1 else tuple(last)

    @property
    def classes(self) -> list[str] | None:
        """The names that the head chooses among, or None without a head that chooses."""
        return list(self.head.classes) if self.head and self.head.chooses else None

    @cached_property
    def probabilities(self) -> Tensor | None:
        """The head's probabilities, [steps, classes], or None without a head that chooses."""
        if self.head is None or not self.head.chooses:
            return None
        return self.head.scores(self.output).softmax(-1)

    @property
    def tags(self) -> list[str] | None:
        """Those that were set, or else each step's most probable class, if a head chooses."""
        return self.given_tags or self._chosen_tags

    @tags.setter
    def tags(self, tags: Iterable[object] | None) -> None:
        self.given_tags = None if tags is None else step_labels(tags, len(self.tokens), "tags")

    @cached_property
    def _chosen_tags(self) -> list[str] | None:
        if self.head is None or self.probabilities is None:
            return None
        return [self.head.classes[index] for index in self.probabilities.argmax(-1).tolist()]

    def joined(self, layer: int, name: str = "h") -> Tensor:
        """A layer's quantity with its directions side by side: [steps, directions × hidden]."""
        return torch.cat(self[name][layer].unbind(), -1)

    def layer_inputs(self, layer: int) -> Tensor:
        """The X of a layer: [steps, its inputs]."""
        if layer == 0:
            return self.network.layers.first_inputs(self.inputs)
        return self.joined(layer - 1)

    def previous(self, name: str, at: Place) -> Tensor:
        """What a place got from the step before it in its own direction, or from the start."""
        if name in self.network.layers.keeps and 0 <= at.previous.step < len(self.tokens):
            return self[name][at.previous]
        return self.initial[name][at.layer, at.direction, 0]

    def all_previous(self, name: str) -> Tensor:
        """The same for every place, shaped like the quantity."""
        start = self.initial[name]
        if name not in self.network.layers.keeps:
            return start.expand_as(self[name])
        before = torch.cat([start, self[name][:, :, :-1]], 2)
        if self.network.bidirectional:
            before[:, BACKWARD] = torch.cat([self[name][:, :, 1:], start], 2)[:, BACKWARD]
        return before

    @property
    def is_finite(self) -> Tensor:
        """For each step, whether it is free of NaN and infinity."""
        parts = [values.movedim(2, 0).flatten(1) for values in self.values.values()]
        if self.known_inputs is not None:
            parts.append(self.known_inputs)
        return torch.stack([part.isfinite().all(1) for part in parts]).all(0)

    def overflow(self) -> Place | None:
        """Where a state first passes the range of float32, PyTorch's default type."""
        largest = self["h"].abs().amax(-1).double()
        in_range = largest <= FLOAT32_MAX  # false for NaN too
        places = [Place(*place) for place in (~in_range).nonzero().tolist()]
        if not self.bidirectional:  # the earliest step, in any layer
            return min(places, key=lambda at: at.step, default=None)
        return min(places, key=Place.order, default=None)

    def in_range(self) -> "Trace":
        """This trace, or a refusal if a state has overflowed."""
        at = self.overflow()
        if at is not None:
            step = step_number(self.tokens, at.step)
            raise RnnvizError("overflow", step=step, layer=at.layer + 1)
        return self

    def to_frame(self) -> "pd.DataFrame":
        """A long table: step, token, layer, direction, quantity, unit, value. It counts from 1."""
        return long_table(self.tokens, self.values)

    def __repr__(self) -> str:
        layers, directions, steps, hidden = self["h"].shape
        cell = self.cell.name if self.cell else "observed"
        return f"Trace({cell}, {layers=}, {directions=}, {steps=}, {hidden=})"

    def _repr_html_(self) -> str:
        return notebook_table(repr(self), self.tokens, self.output)


def step_labels(tokens: Iterable[object] | None, steps: int, field: str = "tokens") -> list[str]:
    """The steps' labels, or else their numbers."""
    if tokens is None:
        tokens = range(1, steps + 1)
    try:
        given = iter(tokens)
    except TypeError:
        raise RnnvizError("labels_list", field=field, kind=type(tokens).__name__) from None
    # A tensor, such as a token's id, is labelled by its number.
    labels = [str(label.tolist() if isinstance(label, Tensor) else label) for label in given]
    if len(labels) != steps:
        raise RnnvizError("labels", field=field, count=len(labels), steps=steps)
    return labels


def array(tensor: Tensor) -> Array:
    return tensor.double().numpy()
