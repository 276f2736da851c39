"""One step of each cell, with PyTorch's equations.

A step gets the input's share `x = X_t W_xh + b_xh`, the memory's share `m = H_{t-1} W_hh + b_hh` and the
step before. In a gated cell each share holds its gates side by side: [..., gates × hidden].
"""

from collections.abc import Callable
from typing import Literal

from torch import Tensor, relu, sigmoid, tanh

Cell = Literal["rnn", "gru", "lstm"]
Activation = Literal["tanh", "relu"]
State = dict[str, Tensor]


def rnn_tanh(x: Tensor, m: Tensor, before: State) -> State:
    # H_t = tanh(X_t W_xh + H_{t-1} W_hh + b_h)
    return {"h": tanh(x + m)}


def rnn_relu(x: Tensor, m: Tensor, before: State) -> State:
    # H_t = max(0, X_t W_xh + H_{t-1} W_hh + b_h)
    return {"h": relu(x + m)}


def gru(x: Tensor, m: Tensor, before: State) -> State:
    x_r, x_z, x_n = x.chunk(3, -1)
    m_r, m_z, m_n = m.chunk(3, -1)
    # R_t = σ(X_t W_xr + H_{t-1} W_hr + b_r), and Z_t likewise
    r, z = sigmoid(x_r + m_r), sigmoid(x_z + m_z)
    # N_t = tanh(X_t W_xn + b_xn + R_t ⊙ (H_{t-1} W_hn + b_hn)): the reset comes after the product
    n = tanh(x_n + r * m_n)
    # H_t = (1 − Z_t) ⊙ N_t + Z_t ⊙ H_{t-1}
    return {"h": (1 - z) * n + z * before["h"], "r": r, "z": z, "n": n}


def lstm(x: Tensor, m: Tensor, before: State) -> State:
    i, f, g, o = (x + m).chunk(4, -1)
    # I_t = σ(X_t W_xi + H_{t-1} W_hi + b_i), F_t and O_t likewise, G_t with tanh
    i, f, g, o = sigmoid(i), sigmoid(f), tanh(g), sigmoid(o)
    # C_t = F_t ⊙ C_{t-1} + I_t ⊙ G_t
    c = f * before["c"] + i * g
    # H_t = O_t ⊙ tanh(C_t)
    return {"h": o * tanh(c), "i": i, "f": f, "g": g, "o": o, "c": c}


# By the `mode` of PyTorch's module.
STEPS: dict[str, Callable[[Tensor, Tensor, State], State]] = {
    "RNN_TANH": rnn_tanh,
    "RNN_RELU": rnn_relu,
    "GRU": gru,
    "LSTM": lstm,
}
# The column blocks of each cell's weights, in PyTorch's order, and the one that proposes new content.
BLOCKS: dict[Cell, str] = {"rnn": "h", "gru": "rzn", "lstm": "ifgo"}
CANDIDATE: dict[Cell, str] = {"rnn": "h", "gru": "n", "lstm": "g"}
