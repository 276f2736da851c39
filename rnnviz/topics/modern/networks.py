"""Three networks that only Train and the lesson run: signed linear, linear attention, Transformer.

They are a `Model` like any other, and one `fit` trains them. But no link, flag or picker names
them as a cell, and Explore has no views for them, so they have a `Spec` of their own.
"""

import math
from abc import abstractmethod
from functools import cache
from typing import ClassVar, Literal

import torch
from pydantic import Field
from torch import Tensor, tanh
from torch.nn.functional import layer_norm, relu, scaled_dot_product_attention

from rnnviz.core.cell import Cell, LinearCell, State, Weights, input_share
from rnnviz.core.layers import AnyLayers, Layers, ReceptiveField, RecurrentLayers
from rnnviz.core.model import Model
from rnnviz.core.modules import stored_shapes
from rnnviz.core.scan import Hook
from rnnviz.core.spec import Spec
from rnnviz.data.model_files import assemble, read_spec, unpack
from rnnviz.topics.modern import linear_attention
from rnnviz.words import ASSETS

SHIPPED_FOLDER = ASSETS / "models" / "modern"  # apart from those that Explore offers

_WIDENING = 2  # how many times wider than its input a Transformer's feedforward layer is
_POSITION_BASE = 10_000  # as in "Attention Is All You Need" (Vaswani and others, 2017)


class SignedLinear(LinearCell):
    """A minGRU whose keep factor runs from −1 to 1. At −1 it mirrors the state about N."""

    name = "signed"

    def shapes(self, inputs: int, hidden: int) -> dict[str, list[int]]:
        return {"w_xh": [inputs, 2 * hidden], "b_xh": [2 * hidden]}

    def coefficients(self, weights: Weights, x: Tensor) -> tuple[Tensor, Tensor]:
        input_a, input_n = input_share(weights, x).chunk(2, -1)
        # A_t = X_t W_xa + b_a, cut off at ±1. A tanh would never reach them, and so would leak.
        a = input_a.clamp(-1, 1)
        # B_t = (1 − A_t) ⊙ tanh(X_t W_xn + b_n)
        return a, (1 - a) * tanh(input_n)

    def step(self, weights: Weights, x: Tensor, previous: State) -> State:
        a, b = self.coefficients(weights, x)
        # H_t = A_t ⊙ H_{t-1} + B_t
        return {"h": a * previous["h"] + b}


class SignedLayers(RecurrentLayers, frozen=True):
    kind: Literal["signed"] = "signed"  # type: ignore[assignment]
    cell_name: Literal["signed"] = Field("signed", exclude=True)  # in a file, `kind` says it

    @property
    def cell(self) -> Cell:
        return SignedLinear()


class AttentionLayers(Layers, frozen=True):
    """Each step's query is matched with the keys of all steps so far, and mixes their values."""

    bidirectional: Literal[False] = False
    window: ClassVar[int] = 0

    @property
    def receptive_field(self) -> ReceptiveField:
        return ReceptiveField(math.inf, 0)

    def parameters(self, features: int) -> int:
        return sum(math.prod(shape) for shape in stored_shapes(self, features).values())

    @abstractmethod
    def attention(self, queries: Tensor, keys: Tensor) -> Tensor:
        """[batch, steps, steps]: the weight that step t gives to step s, for a picture."""


class LinearAttentionLayers(AttentionLayers, frozen=True):
    """Trained as a triangle. As a recurrence it gives the same, and keeps one matrix a layer."""

    kind: Literal["linear_attention"] = "linear_attention"

    def shapes(self, features: int, layer: int) -> dict[str, list[int]]:
        return {"w_qkv": [self.input_size(features, layer), 3 * self.hidden]}

    def read(self, weights: Weights, inputs: Tensor, start: State, hook: Hook | None) -> State:
        # [q_t ; k_t ; v_t] = X_t W_qkv
        q, k, v = (inputs @ weights["w_qkv"]).chunk(3, -1)
        # H_t = LayerNorm(Σ_{s≤t} (q_t · k_s) v_s), since that sum grows with t
        return {"h": _layer_norm(linear_attention.as_attention(q, k, v)), "q": q, "k": k}

    def attention(self, queries: Tensor, keys: Tensor) -> Tensor:
        return linear_attention.triangle(queries, keys)

    @property
    def keeps(self) -> tuple[str, ...]:
        return ("s",)

    def numbers_kept(self, steps: int) -> int:
        return self.depth * self.hidden**2


class TransformerLayers(AttentionLayers, frozen=True):
    """Causal. Attention and a feedforward layer each add to what came in.

    There is one head, so no matrix is needed to mix the outputs of several.
    """

    kind: Literal["transformer"] = "transformer"

    def shapes(self, features: int, layer: int) -> dict[str, list[int]]:
        hidden, wide = self.hidden, _WIDENING * self.hidden
        embedding = {"w_in": [features, hidden]} if layer == 0 else {}
        attention = {"w_qkv": [hidden, 3 * hidden]}
        feedforward = {"w_up": [hidden, wide], "b_up": [wide], "w_down": [wide, hidden]}
        return embedding | attention | feedforward

    def read(self, weights: Weights, inputs: Tensor, start: State, hook: Hook | None) -> State:
        x = inputs
        if "w_in" in weights:  # the first layer
            # X_t ← √d X_t W_in + P_t, where d is the number of units
            x = self.hidden**0.5 * x @ weights["w_in"] + positions(len(x), self.hidden).to(x)
        # [q_t ; k_t ; v_t] = LayerNorm(X_t) W_qkv
        q, k, v = (_layer_norm(x) @ weights["w_qkv"]).chunk(3, -1)
        # X_t ← X_t + Σ_{s≤t} softmax_s(q_t · k_s / √d) v_s
        x = x + _attend(q, k, v)
        # H_t = X_t + ReLU(LayerNorm(X_t) W_up + b_up) W_down
        wide = relu(_layer_norm(x) @ weights["w_up"] + weights["b_up"])
        return {"h": x + wide @ weights["w_down"], "q": q, "k": k}

    def attention(self, queries: Tensor, keys: Tensor) -> Tensor:
        """PyTorch returns only Σ_s A_ts v_s. If each v_s is one-hot, that sum is row t of A."""
        steps, batch, _ = keys.shape
        one_hot = torch.eye(steps).to(keys).unsqueeze(1).expand(steps, batch, steps)
        return _attend(queries, keys, one_hot).transpose(0, 1)

    @property
    def keeps(self) -> tuple[str, ...]:
        return ("k", "v")

    def numbers_kept(self, steps: int) -> int:
        """A key and a value for each token, in each layer."""
        return self.depth * steps * 2 * self.hidden


def _attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Ours are [steps, batch, width], and PyTorch's have the batch first."""
    q, k, v = (part.transpose(0, 1) for part in (queries, keys, values))
    return scaled_dot_product_attention(q, k, v, is_causal=True).transpose(0, 1)


def _layer_norm(x: Tensor) -> Tensor:
    return layer_norm(x, x.shape[-1:])


def positions(steps: int, width: int) -> Tensor:
    """[steps, 1, width]: the positional encoding. It is not learned, so it suits any length."""
    t = torch.arange(steps).view(-1, 1, 1)
    units = torch.arange(width)
    i, is_odd = units // 2, units % 2
    # P_t,2i = sin(t / 10000^(2i/d)), and P_t,2i+1 is the cosine, or the sine a quarter turn later
    angles = t / _POSITION_BASE ** (2 * i / width)
    return torch.sin(angles + is_odd * math.pi / 2)


ModernLayers = AnyLayers | SignedLayers | LinearAttentionLayers | TransformerLayers


class ModernSpec(Spec, frozen=True):
    layers: ModernLayers = Field(discriminator="kind")  # type: ignore[assignment]


def model_from_bytes(data: bytes) -> Model:
    tensors, entry = unpack(data)
    return assemble(read_spec(entry or "", ModernSpec), tensors)


@cache
def shipped_model(task: str, network: str) -> Model:
    """What that task's default run on Train gives."""
    return model_from_bytes((SHIPPED_FOLDER / f"{task}-{network}.safetensors").read_bytes())
