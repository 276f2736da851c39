"""Line charts that compare networks. Each keeps its colour, dash and marker on every page."""

import math
from typing import NamedTuple

import numpy as np

from rnnviz.arrays import Array
from rnnviz.palette import LIGHT
from rnnviz.ui.board import Figure
from rnnviz.ui.charts.layout import Part, axis, figure
from rnnviz.words import Words


class Look(NamedTuple):
    role: str  # a colour of the palette
    dash: str
    symbol: str
    size: int = 6


_LOOKS = {
    "feedforward": Look("muted", "solid", "square"),
    "bag": Look("muted", "solid", "square"),
    "window": Look("input", "dashdot", "cross"),
    "rnn": Look("forward", "solid", "circle"),
    "birnn": Look("backward", "dash", "diamond"),
    "gru": Look("gru", "dash", "triangle-up"),
    "lstm": Look("lstm", "dot", "star"),
    "bilstm": Look("lstm", "dot", "star"),
    "unclipped": Look("muted", "solid", "square"),
    "clipped": Look("forward", "solid", "circle"),
    "truncated": Look("muted", "solid", "square-open", 13),  # it shows around the other's marks
    "full": Look("forward", "solid", "circle"),
    "bottleneck": Look("muted", "solid", "square"),
    "attention": Look("forward", "solid", "circle"),
    "mingru": Look("ink", "solid", "triangle-down"),
    "signed": Look("backward", "dot", "diamond-open", 12),  # it shows around the GRU's marks
    "linear": Look("input", "dashdot", "circle-open", 12),
    "transformer": Look("forward", "solid", "circle"),
}
_OTHER_LOOK = Look("ink", "longdash", "pentagon")  # for any network that is not listed

_MOST_MARKERS = 32  # a longer curve is a bare line
_SHORT_AXIS = 8  # up to here, an axis of whole numbers has a tick at each
_MOST_LOG_TICKS = 7
_LOG_PADDING = 0.3  # decades, above and below the curves
_TIME_PADDING = 0.03  # a share of the training, before and after it
_NUDGES_ACROSS = 90  # so many nudges make the width of the chart of delays


def no_points(rows: int) -> Array:
    """[rows, 1]: a series that draws nothing, and yet has its entry in the legend."""
    return np.full((rows, 1), np.nan)


def role(network: str) -> str:
    """The network's colour in the palette."""
    return _LOOKS.get(network, _OTHER_LOOK).role


def curve(t: Words, network: str, x: Array, y: Array, /, **more: object) -> Part:
    look = _LOOKS.get(network, _OTHER_LOOK)
    return {
        "x": x,
        "y": y,
        "name": t(f"network.{network}"),
        "legendgroup": network,
        "mode": "lines+markers" if len(x) <= _MOST_MARKERS else "lines",
        "line": {"color": LIGHT[look.role], "dash": look.dash, "width": 2},
        "marker": {"color": LIGHT[look.role], "symbol": look.symbol, "size": look.size},
        "hovertemplate": "%{x}: %{y}",
        **more,
    }


def fading(t: Words, by_distance: dict[str, Array], y_title: str, x_title: str = "") -> Figure:
    """Each network's sizes against distance, on a log axis. An exact zero leaves a gap."""
    data = []
    for network, sizes in by_distance.items():
        distances = np.arange(len(sizes), dtype=float)
        data.append(curve(t, network, distances, np.where(sizes > 0, sizes, np.nan)))
    longest = max(len(sizes) for sizes in by_distance.values())
    x_axis = count_axis(x_title or t("axis.distance"), longest, [-0.5, longest - 0.5])
    y_axis = log_axis(y_title, np.concatenate(list(by_distance.values())))
    return figure(data, x_axis, y_axis, height=320, showlegend=True)


def learning(
    t: Words,
    series: dict[str, Array],
    titles: dict[str, str],
    steps: int,
    y_title: str,
    *,
    share: bool = False,
    ceilings: dict[str, float] | None = None,
    now: int | None = None,
) -> Figure:
    """Each network's row of training steps and row of values.

    Ceilings are dotted, and `now` is an upright line.
    """
    data = []
    for network, (x, y) in series.items():
        data.append(curve(t, network, x, y, name=titles[network], cliponaxis=False))
    shapes = []
    for network, ceiling in (ceilings or {}).items():
        shapes.append(level_line(ceiling, role(network)))
    if now is not None:
        shapes.append(_upright_line(now))
    x_axis = training_axis(t, steps)
    y_axis = share_axis(y_title) if share else axis(y_title, rangemode="tozero", hoverformat=".4g")
    return figure(data, x_axis, y_axis, height=300, showlegend=True, shapes=shapes)


def two_losses(t: Words, network: str, points: Array, steps: int, highest: float) -> Figure:
    """One network's rows of training steps, training losses and held-out losses.

    An upright line marks the lowest held-out loss.
    """
    x, training, held_out = points
    thin = {
        "name": t("next.training"),
        "legendgroup": "training",
        "mode": "lines",
        "line": {"color": LIGHT["ink"], "width": 1},
    }
    data = [
        curve(t, network, x, training) | thin,
        curve(t, network, x, held_out, name=t("next.held_out_curve"), cliponaxis=False),
    ]
    shapes = []
    if np.isfinite(held_out).any():
        dashed = {"color": LIGHT["muted"], "width": 1, "dash": "dash"}
        shapes.append(_upright_line(x[np.nanargmin(held_out)]) | {"line": dashed})
    y_axis = axis(t("next.axis"), range=[0, 1.05 * highest], hoverformat=".4g")
    x_axis = training_axis(t, steps)
    return figure(data, x_axis, y_axis, height=260, showlegend=True, shapes=shapes)


def descent(t: Words, losses: dict[str, Array], floor: float) -> Figure:
    """Each network's loss at the start and after each step. A floor above 0 is a dotted line."""
    data = []
    for network, values in losses.items():
        steps = np.arange(len(values), dtype=float)
        data.append(curve(t, network, steps, values, cliponaxis=False))
    length = max(_SHORT_AXIS, *(len(values) - 1 for values in losses.values()))
    if floor > 0:
        data.append(named_level(t("stepping.floor"), [0, length], floor))
    y_axis = axis(t("stepping.axis"), rangemode="tozero", hoverformat=".4g")
    return figure(data, training_axis(t, length), y_axis, height=260, showlegend=True)


def recalled(t: Words, trials: dict[str, Array], longest: int, chance: float) -> Figure:
    """From each network's [trials, (delay, accuracy)]: a mark a seed, and a line of the medians."""
    data = []
    for order, (network, results) in enumerate(trials.items()):
        # Four networks stand side by side around each delay, so that equal results all show.
        nudge = (order - 1.5) * longest / _NUDGES_ACROSS
        data += _recall_curves(t, network, results, nudge)
    x_axis = count_axis(t("control.delay"), longest, [0, longest * 1.05 + 0.5])
    y_axis = share_axis(t("axis.accuracy"))
    shapes = [chance_line(t, chance)]
    return figure(data, x_axis, y_axis, height=320, showlegend=True, shapes=shapes)


def _recall_curves(t: Words, network: str, results: Array, nudge: float) -> list[Part]:
    delays, accuracies = results.T
    distinct = np.unique(delays)
    medians = np.array([np.median(accuracies[delays == delay]) for delay in distinct])
    hover = "%{customdata}: %{y}"  # the true delay, without the nudge
    line = curve(t, network, distinct + nudge, medians, customdata=distinct, hovertemplate=hover)
    seeds = curve(t, network, delays + nudge, accuracies, customdata=delays, hovertemplate=hover)
    return [line, seeds | {"mode": "markers", "opacity": 0.45, "showlegend": False}]


def training_axis(t: Words, steps: int) -> Part:
    length = max(steps, 1)
    ends = [-_TIME_PADDING * length, (1 + _TIME_PADDING) * length]
    return count_axis(t("axis.training"), length, ends)


def count_axis(title: str, longest: int, ends: list[float]) -> Part:
    """For whole numbers. On a short axis, Plotly would put ticks between them."""
    return axis(title, range=ends, zeroline=False, dtick=1 if longest <= _SHORT_AXIS else None)


def log_axis(title: str, sizes: Array, least_top: float = 1.0) -> Part:
    """It holds every size above zero, and at least the power of ten below `least_top`."""
    powers = np.log10(np.append(sizes[sizes > 0], [least_top / 10, least_top]))
    low = float(powers.min()) - _LOG_PADDING
    high = float(powers.max()) + _LOG_PADDING
    return axis(
        title,
        type="log",
        exponentformat="power",
        hoverformat=".4g",
        range=[low, high],
        dtick=math.ceil((high - low) / _MOST_LOG_TICKS),
    )


def share_axis(title: str) -> Part:
    return axis(title, range=[0, 1.04], tickformat=".0%", hoverformat=".1%")


def level_line(y: float, colour_role: str) -> Part:
    line = {"color": LIGHT[colour_role], "width": 1, "dash": "dot"}
    return {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y, "line": line}


def named_level(name: str, ends: list[int], y: float) -> Part:
    """A dotted level between two values of x, as a series, which the legend names."""
    line = {"color": LIGHT["ink"], "width": 1, "dash": "dot"}
    return {
        "x": ends,
        "y": [y, y],
        "hoverinfo": "skip",
        "name": name,
        "mode": "lines",
        "line": line,
    }


def chance_line(t: Words, chance: float) -> Part:
    """Its label hangs at its right end, clear of the curves that stay on it."""
    place = {"textposition": "end", "yanchor": "top", "padding": 12}
    text = t("axis.chance", share=f"{chance:.0%}")
    label = {"text": text, "font": {"color": LIGHT["muted"]}, **place}
    return level_line(chance, "muted") | {"label": label}


def labelled_upright(x: float, text: str) -> Part:
    """Its label stands at its foot, on its right."""
    line = {"color": LIGHT["muted"], "width": 1, "dash": "dash"}
    place = {"textposition": "start", "textangle": 0, "xanchor": "left", "yanchor": "bottom"}
    label = {"text": text, "font": {"color": LIGHT["muted"]}, **place}
    return _upright_line(x) | {"line": line, "label": label}


def _upright_line(x: float) -> Part:
    line = {"color": LIGHT["ink"], "width": 2}
    return {"type": "line", "yref": "paper", "x0": x, "x1": x, "y0": 0, "y1": 1, "line": line}
