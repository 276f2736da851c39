"""Heatmaps of signed values, such as states and gates, and of sizes, such as influences."""

import math

import numpy as np

from rnnviz.arrays import Array
from rnnviz.core.cell import Cell
from rnnviz.palette import LIGHT, SHARE, SIGNED, SIZE, Scale
from rnnviz.ui.board import Figure
from rnnviz.ui.charts.layout import (
    Part,
    figure,
    plain,
    token_axis,
    token_labels,
    unit_axis,
    unit_labels,
)
from rnnviz.words import Words

_COLOUR_BAR: Part = {"thickness": 9, "outlinewidth": 0, "xpad": 4, "ypad": 0}
_SQUARE_HEIGHT = 300  # of a heatmap of tokens × tokens

# The most rows or columns of a heatmap that…
_MOST_WITH_NUMBERS = 10  # prints its numbers. A larger one shows them on hover.
_MOST_WITH_GAPS = 40  # has gaps between its squares

# The gates' panels. The first two are shares of the room that each panel has.
_PANEL_TITLE = 0.2
_PANEL_MAP = 0.76
_FEW_UNITS = 5  # so many fit in a low panel

Decades = tuple[int, int]  # the powers of ten at the two ends of a scale

_MOST_DECADES = 4  # that the colours span. With more, what has faded would look alive.
_ZERO_BAND = 0.12  # the share of the colour bar that stands for exactly 0
_ALMOST_ZERO = 1e-320  # stands in for 0, which has no logarithm
_FRAME = {"showline": True, "mirror": True}


def heatmap(values: Array, x: list[str], y: list[str], hover: str, digits: str) -> Part:
    """[rows, columns]. `customdata` holds the true values, whatever scale `z` is put on."""
    gap = 1 if max(values.shape) <= _MOST_WITH_GAPS else 0
    series: Part = {
        "type": "heatmap",
        "z": values,
        "customdata": values,
        "x": x,
        "y": y,
        "xgap": gap,
        "ygap": gap,
        "hovertemplate": f"{hover}<extra></extra>",
        "hoverongaps": False,
        "colorbar": _COLOUR_BAR,
    }
    if max(values.shape) <= _MOST_WITH_NUMBERS:
        series["text"] = [_printed(row, digits) for row in values]
        series["texttemplate"] = "%{text}"
        series["textfont"] = {"color": LIGHT["ink"], "size": 12}
    return series


def without_numbers(drawn: Figure) -> Figure:
    """For a heatmap whose colours make its point. The pointer still shows each number."""
    for series in drawn["data"]:
        for key in ("text", "texttemplate", "textfont"):
            series.pop(key, None)
    return drawn


def without_selection(drawn: Figure) -> Figure:
    """For a page that has no selected step or unit to mark."""
    del drawn["layout"]["meta"]
    return drawn


def _printed(row: Array, digits: str) -> list[str]:
    return ["" if np.isnan(value) else format(value, digits).replace("-", "−") for value in row]


def _signed(values: Array, x: list[str], y: list[str], scale: Scale, hover: str) -> Part:
    """A heatmap whose colours run from −limit to +limit."""
    if not scale.logarithmic:
        series = heatmap(values, x, y, hover + ": %{customdata:.4f}", digits=".2f")
        return series | {"colorscale": SIGNED, "zmin": -scale.limit, "zmax": scale.limit}
    tick_places = [-1, -0.5, 0, 0.5, 1]
    tick_values = np.sinh(np.arcsinh(scale.limit) * np.array(tick_places))  # undoes `scale.place`
    bar = _COLOUR_BAR | {
        "tickvals": tick_places,
        "ticktext": [f"{value:.2g}" for value in tick_values],
        "title": {"text": "log"},
    }
    series = heatmap(values, x, y, hover + ": %{customdata:.5g}", digits=".2g")
    return series | {
        "z": scale.place(values),
        "colorscale": SIGNED,
        "zmin": -1,
        "zmax": 1,
        "colorbar": bar,
    }


def states(
    t: Words, tokens: list[str], values: Array, scale: Scale, directions: int = 1, rows: str = ""
) -> Figure:
    """[steps, directions × units] as units × tokens. `rows` names rows that are not units."""
    row_name = rows or t("axis.unit")
    units = unit_labels(values.shape[1], directions)
    series = _signed(values.T, token_labels(tokens), units, scale, f"%{{x}}, {row_name} %{{y}}")
    meta = {"step": "x", "unit": not rows and directions == 1}
    return figure([series], token_axis(t("axis.token")), unit_axis(row_name), meta=meta)


def similarities(t: Words, tokens: list[str], cosines: Array) -> Figure:
    """The cosine between every two rows of [steps, units]."""
    labels = token_labels(tokens)
    hover = t("axis.cosine") + " (%{y}, %{x})"
    series = _signed(cosines, labels, labels, Scale(1), hover)
    x_axis = token_axis(t("axis.token"))
    y_axis = token_axis(t("axis.token"), autorange="reversed")
    return figure([series], x_axis, y_axis, height=_SQUARE_HEIGHT, meta={"step": "x"})


def quantity_name(t: Words, cell: Cell | None, name: str) -> str:
    """Without a cell of ours, a letter means only what its user meant by it."""
    return t(f"gate.{name}") if cell or name == "h" else name


def gates(
    t: Words,
    tokens: list[str],
    quantities: dict[str, Array],
    directions: int = 1,
    *,
    cell: Cell | None,
) -> Figure:
    """A panel for each of the cell's [steps, directions × units] quantities, from the top down."""
    labels = token_labels(tokens)
    hover = f"%{{x}}, {t('axis.unit')} %{{y}}"
    map_height = _PANEL_MAP / len(quantities)
    scales = {name: Scale.of(values) for name, values in quantities.items()}
    panels = []
    titles = []
    y_axes = {}
    for index, (name, values) in enumerate(quantities.items()):
        top = 1 - (index + _PANEL_TITLE) / len(quantities)
        suffix = str(index + 1) if index else ""  # Plotly counts y, y2, y3
        scale = scales[name]
        units = unit_labels(values.shape[1], directions)
        panel = _signed(values.T, labels, units, scale, hover)
        if cell and name in cell.gates:  # from shut to open, and never negative
            panel |= {"colorscale": SHARE, "zmin": 0}
        bar = panel["colorbar"] | {"y": top, "len": map_height, "yanchor": "top"}
        if not scale.logarithmic:
            bar |= _ends_and_middle(panel["zmin"], panel["zmax"])
        panels.append(panel | {"name": plain(name), "yaxis": f"y{suffix}", "colorbar": bar})
        titles.append(_panel_title(plain(quantity_name(t, cell, name)), top))
        y_axes[f"yaxis{suffix}"] = unit_axis(t("axis.unit"), domain=[top - map_height, top])

    most_units = max(values.shape[1] for values in quantities.values())
    panel_pixels = 124 if most_units <= _FEW_UNITS else 160
    bar_pixels = 76 if any(scale.logarithmic for scale in scales.values()) else 66
    return figure(
        panels,
        token_axis(anchor="free", position=1, side="top"),
        y_axes.pop("yaxis"),
        height=40 + panel_pixels * len(panels),
        annotations=titles,
        meta={"step": "x", "unit": True},
        margin={"l": 52, "r": bar_pixels, "t": 30, "b": 8},
        **y_axes,
    )


def _ends_and_middle(low: float, high: float) -> Part:
    """Ticks for a short colour bar, on which Plotly's round numbers may leave only 0."""
    ticks = [low, (low + high) / 2, high]
    return {"tickvals": ticks, "ticktext": _printed(np.array(ticks), ".3g")}


def _panel_title(text: str, top: float) -> Part:
    return {
        "text": text,
        "showarrow": False,
        "font": {"size": 13},
        "xref": "paper",
        "yref": "paper",
        "x": 0,
        "y": top,
        "xanchor": "left",
        "yanchor": "bottom",
    }


# Sizes, on a logarithmic colour scale


def decades(*maps: Array, most: int = _MOST_DECADES) -> Decades:
    """The powers of ten that one colour scale for all these maps runs between."""
    positive = np.concatenate([values[values > 0] for values in maps])
    if len(positive) == 0:
        return -1, 0
    high = math.ceil(np.log10(positive.max()))
    low = math.floor(np.log10(positive.min()))
    count = min(max(high - low, 1), most)
    return high - count, high


def places(values: Array, span: Decades) -> Array:
    """Where sizes fall on the scale, from 0 to 1."""
    low, high = span
    powers = np.log10(np.where(values == 0, _ALMOST_ZERO, values))
    return np.asarray(np.clip((powers - low) / (high - low), 0, 1))


def influence(
    t: Words, tokens: list[str], values: Array, span: Decades, height: int = _SQUARE_HEIGHT
) -> Figure:
    """`values` has a row for each step that moves, and a column for each that is replaced."""
    labels = token_labels(tokens)
    series = _size_map(values, labels, labels, span)
    x_axis = token_axis(t("axis.replaced"), **_FRAME)
    y_axis = token_axis(t("axis.moved"), autorange="reversed", **_FRAME)
    layout = {"plot_bgcolor": LIGHT["rule"], "meta": {"step": "x"}}
    return figure([series], x_axis, y_axis, height=height, **layout)


def spread(t: Words, values: Array, columns: list[str], rows: list[str], span: Decades) -> Figure:
    """Distances as layers × steps, with the first layer at the bottom, as in the diagram."""
    series = _size_map(values, columns, rows, span)
    x_axis = token_axis(t("axis.token"), **_FRAME)
    y_axis = token_axis("", **_FRAME)
    height = max(200, 80 + 26 * len(rows))  # the margins, and a line for each row
    return figure([series], x_axis, y_axis, height=height, plot_bgcolor=LIGHT["rule"])


def _size_map(values: Array, x: list[str], y: list[str], span: Decades) -> Part:
    """Exactly 0 has a colour of its own. What is unknown (NaN) is left out."""
    above_zero = _ZERO_BAND + (1 - _ZERO_BAND) * places(values, span)
    series = heatmap(values, x, y, "%{y}, %{x}: %{customdata:.4g}", digits=".2g")
    return series | {
        "z": np.where(values == 0, 0, above_zero),
        "colorscale": _colour_scale(),
        "zmin": 0,
        "zmax": 1,
        "colorbar": _colour_bar(span),
    }


def _colour_scale() -> list[tuple[float, str]]:
    """The paper's colour for the band of 0, and the palette's scale of sizes above it."""
    edge = _ZERO_BAND - 0.001  # a little lower, so that the least size is clear of the band
    stops = [(0, LIGHT["paper"]), (edge, LIGHT["paper"])]
    for place, colour in SIZE[:-1]:
        stops.append((edge + (1 - edge) * place, colour))
    return [*stops, SIZE[-1]]  # Plotly needs the last to be at exactly 1


def _colour_bar(span: Decades) -> Part:
    low, high = span
    stride = max(1, (high - low + 2) // 4)  # for about four ticks
    powers = range(high, low - 1, -stride)
    ticks = [_ZERO_BAND + (1 - _ZERO_BAND) * (power - low) / (high - low) for power in powers]
    labels = [_power_of_ten(power) for power in powers]
    if high - low == _MOST_DECADES:  # smaller sizes may have been given this colour too
        labels[-1] = "≤" + labels[-1]
    return _COLOUR_BAR | {
        "outlinewidth": 1,
        "outlinecolor": LIGHT["rule"],
        "tickvals": [*ticks, _ZERO_BAND / 4],
        "ticktext": [*labels, "0"],
    }


def _power_of_ten(power: int) -> str:
    if power == 0:
        return "1"
    return f"10<sup>{power}</sup>".replace("-", "−")
