"""How much of a gradient arrives where, and what became of the rest."""

import math
from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rnnviz.arrays import FLOAT32_MAX
from rnnviz.topics.backprop.gradient import Gradient
from rnnviz.topics.states.geometry import reading_order

VANISHED = 1e-7  # a smaller step would hardly change a float32 weight near 1
EXPLODED = FLOAT32_MAX
SATURATED = 0.95  # past this, the slope of tanh is under a tenth

Fate = Literal[
    "flowing",
    "vanished",  # below VANISHED, perhaps so far that even float64 holds 0
    "blocked",  # exactly 0 though a path leads here: a factor on it is 0, such as an idle ReLU's α′
    "exploded",  # above EXPLODED, perhaps so far that it is infinite or NaN
    "cut",  # truncation has cut every path
    "unreached",  # no path leads here from a loss that is sent
]


def sizes(vectors: Tensor) -> Tensor:
    """The length along the last axis, also where its square is out of range. Never NaN."""
    largest = vectors.abs().amax(-1)
    lengths = largest * (vectors / largest.unsqueeze(-1)).square().sum(-1).sqrt()
    return lengths.where(largest != 0, 0).nan_to_num(nan=math.inf, posinf=math.inf)


def fates(gradient: Gradient, name: str = "h") -> NDArray[np.object_]:
    """The `Fate` of the gradient at one quantity: [layers, directions, steps]."""
    network = gradient.trace.network
    size = sizes(gradient[name]).numpy()
    cuts = gradient.cuts.tolist()
    found = np.empty(size.shape, object)
    for layer, direction in reversed(list(network.layers.passes)):
        from_next: Fate = "unreached"
        for step in reversed(reading_order(len(gradient.trace.tokens), direction)):
            if layer + 1 < network.depth:
                from_above = list(found[layer + 1, :, step])
            else:
                from_above = ["flowing" if step in gradient.sources else "unreached"]
            fate = _fate(float(size[layer, direction, step]), {from_next, *from_above})
            found[layer, direction, step] = fate
            if network.has_memory and fate != "unreached":
                from_next = "cut" if cuts[direction][step] else fate
    return found


def _fate(size: float, senders: set[Fate]) -> Fate:
    """`senders` are the fates of what arrives from above and from the next step."""
    if senders <= {"unreached", "cut"}:
        return "cut" if "cut" in senders else "unreached"
    if size > EXPLODED:
        return "exploded"
    if size >= VANISHED:
        return "flowing"
    if size > 0 or "vanished" in senders:
        return "vanished"
    return "blocked"


def flat(gradient: Gradient) -> Tensor:
    """∂L/∂W of all the layers, as one vector. The head's is left out: no cut changes it."""
    return torch.cat([tensor.flatten() for tensor in gradient.weights.tensors()])
