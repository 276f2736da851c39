"""An encoder reads one sequence and a decoder writes another, with or without attention.

H_j is the encoder's state at input j, and S_t is the decoder's at output t.
"""

import copy
import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from rnnviz.arrays import Array
from rnnviz.core.heads import Decoder
from rnnviz.core.kernels import run_layers
from rnnviz.core.model import Model
from rnnviz.core.modules import ModuleState
from rnnviz.core.scan import scan
from rnnviz.core.trace import array

END = 0  # the class that ends an output
END_TOKEN = "<end>"  # its name
START = -1  # what the decoder reads first. It is no class, so its one-hot vector is zero.

_LEAST_OUTPUTS = 10  # that are allowed, however short the input: a date such as 2026-03-07
_SPARE_OUTPUTS = 3  # for the end's token, and a few too many


class Encoded(NamedTuple):
    states: Tensor  # of the top layer: [inputs, batch, hidden]
    padding: Tensor  # [batch, inputs]: true past a sequence's length
    last: ModuleState  # of every layer, after each sequence's last token


class Decoded(NamedTuple):
    scores: Tensor  # [outputs, batch, classes]
    states: Tensor  # of the top layer: [outputs, batch, hidden]
    weights: Tensor | None  # of attention: [outputs, batch, inputs]
    last: ModuleState


def encode(model: Model, x: Tensor, lengths: Tensor) -> Encoded:
    """For input vectors [inputs, batch, features]."""
    # Each sequence stops at its own end, so no padding gets into its last state.
    states, last = run_layers(model.spec.layers, model.rnn, x, lengths)
    assert last is not None
    return Encoded(states, torch.arange(len(x)) >= lengths[:, None], last)


def decode(model: Model, encoded: Encoded, previous: Tensor, state: ModuleState) -> Decoded:
    """The decoder goes on from `state`. `previous` [outputs, batch] is the class before each."""
    head = model.spec.head
    assert isinstance(head, Decoder) and model.decoder is not None and model.head is not None
    one_hot = previous[..., None] == torch.arange(len(head.classes))
    x = one_hot.to(encoded.states.dtype)
    states, last = run_layers(model.spec.layers, model.decoder, x, state=state)
    assert last is not None
    if not head.attention:
        # O_t = S_t W_hq + b_q
        return Decoded(model.head(states), states, None, last)
    weights, context = attend(states, encoded)
    # O_t = [S_t, context_t] W_hq + b_q
    return Decoded(model.head(torch.cat([states, context], -1)), states, weights, last)


def attend(states: Tensor, encoded: Encoded) -> tuple[Tensor, Tensor]:
    """The weights [outputs, batch, inputs] and the contexts [outputs, batch, hidden]."""
    queries = states.transpose(0, 1)  # [batch, outputs, hidden]
    keys = encoded.states.transpose(0, 1)  # [batch, inputs, hidden]
    # α_tj = softmax over j of S_t · H_j
    products = queries @ keys.mT
    weights = products.masked_fill(encoded.padding[:, None], -math.inf).softmax(-1)
    # context_t = Σ_j α_tj H_j
    context = weights @ keys
    return weights.transpose(0, 1), context.transpose(0, 1)


def teacher_forced(model: Model, encoded: Encoded, targets: Tensor) -> Decoded:
    """Before each output the decoder reads the right one before it, whatever it chose itself."""
    previous = torch.cat([torch.full_like(targets[:1], START), targets[:-1]])
    return decode(model, encoded, previous, encoded.last)


@torch.no_grad()
def greedy(model: Model, encoded: Encoded, most: int) -> Tensor:
    """The decoder reads its own likeliest outputs, until all have ended: [outputs, batch]."""

    def step(_position: int, before: tuple[Tensor, ModuleState]) -> tuple[Tensor, ModuleState]:
        decoded = decode(model, encoded, *before)
        return decoded.scores.argmax(-1), decoded.last

    start = torch.full((1, len(encoded.padding)), START)
    ended = torch.zeros_like(start, dtype=torch.bool)
    chosen = []
    for classes, _ in scan(step, range(most), (start, encoded.last)):
        chosen.append(classes)
        ended |= classes == END
        if ended.all():
            break
    return torch.cat(chosen)


def output_limit(input_length: int) -> int:
    """A decoder that has not ended after so many outputs is stopped."""
    return max(input_length, _LEAST_OUTPUTS) + _SPARE_OUTPUTS


@dataclass(frozen=True)
class Translation:
    """All that the two networks computed for one input."""

    inputs: list[str]
    outputs: list[str]  # with the end's token, unless the decoder was stopped
    ended: bool
    encoder_states: Array  # [inputs, hidden]
    decoder_states: Array  # [outputs, hidden]
    probabilities: Array  # [outputs], of each as it was chosen
    weights: Array | None  # of attention: [outputs, inputs]
    handed: int  # how many numbers the encoder hands to the decoder

    @property
    def written(self) -> list[str]:
        """The outputs without the end's token."""
        return self.outputs[:-1] if self.ended else self.outputs

    @property
    def text(self) -> str:
        return "".join(self.written)


@torch.no_grad()
def translate(model: Model, tokens: list[str]) -> Translation:
    """In float64, with the decoder on its own outputs."""
    model = copy.deepcopy(model).double()
    layers = model.spec.layers
    x = model.embed(model.vocabulary.ids(tokens)).unsqueeze(1)  # a batch of one
    encoded = encode(model, x, torch.tensor([len(tokens)]))
    chosen = greedy(model, encoded, output_limit(len(tokens)))
    decoded = teacher_forced(model, encoded, chosen)  # the same steps again, all at once
    return Translation(
        inputs=tokens,
        outputs=[model.spec.classes[index] for index in chosen[:, 0].tolist()],
        ended=bool(chosen[-1] == END),
        encoder_states=array(encoded.states[:, 0]),
        decoder_states=array(decoded.states[:, 0]),
        probabilities=array(decoded.scores[:, 0].softmax(-1).amax(-1)),
        weights=None if decoded.weights is None else array(decoded.weights[:, 0]),
        handed=layers.depth * len(layers.cell.carries) * layers.hidden,
    )
