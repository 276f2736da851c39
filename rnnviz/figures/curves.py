"""Line charts that compare networks. Each network keeps its colour, dash and marker on every page."""

from typing import Any

import numpy as np

from rnnviz.figures.charts import Figure, axis, figure
from rnnviz.palette import LIGHT, Array
from rnnviz.words import Words

_LOOKS = {
    "feedforward": ("muted", "solid", "square"),
    "window": ("input", "dashdot", "cross"),
    "rnn": ("forward", "solid", "circle"),
    "birnn": ("backward", "dash", "diamond"),
    "gru": ("gru", "dash", "triangle-up"),
    "lstm": ("lstm", "dot", "star"),
    "bilstm": ("lstm", "dot", "star"),
}


def role(network: str) -> str:
    """The network's colour in the palette."""
    return _LOOKS[network][0]


def curve(t: Words, network: str, x: Array, y: Array, **more: object) -> dict[str, Any]:
    colour, dash, symbol = _LOOKS[network]
    return {
        "x": x,
        "y": y,
        "name": t(f"network.{network}"),
        "legendgroup": network,
        "mode": "lines+markers" if len(x) <= 32 else "lines",
        "line": {"color": LIGHT[colour], "dash": dash, "width": 2},
        "marker": {"color": LIGHT[colour], "symbol": symbol, "size": 6},
        "hovertemplate": "%{x}: %{y}",
        **more,
    }


def fading(t: Words, by_distance: dict[str, Array], y_title: str) -> Figure:
    """Sizes against distance, on a log axis. An exact zero has no place on it, and leaves a gap."""
    data = [curve(t, name, np.arange(len(y)), np.where(y > 0, y, np.nan)) for name, y in by_distance.items()]
    longest = max(map(len, by_distance.values()))
    x = axis(t("axis.distance"), range=[-0.5, longest - 0.5], zeroline=False, dtick=1 if longest < 9 else None)
    shown = np.log10(np.concatenate([[1.0, 0.1], *(y[y > 0] for y in by_distance.values())]))
    low, high = float(shown.min()) - 0.3, float(shown.max()) + 0.3
    y = axis(y_title, type="log", exponentformat="power", hoverformat=".4g", range=[low, high])
    return figure(data, x, y | {"dtick": -(-(high - low) // 7)}, 320, showlegend=True)
