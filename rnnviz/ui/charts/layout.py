"""What all charts share: labels, axes, and the figure around the data."""

import html
from typing import Any

from rnnviz.palette import LIGHT
from rnnviz.text.labels import is_numbered, step_number, token_label
from rnnviz.ui.board import Figure

Part = dict[str, Any]  # of a figure, under Plotly's keys: a series, an axis, a shape

TOKEN_FONT = {"size": 14}
MARGIN = {"l": 46, "r": 12, "t": 8, "b": 50}

_LONGEST_LABEL = 24  # characters


def plain(text: str) -> str:
    """Text that Plotly shows as typed. It would read HTML, and in a notebook TeX too."""
    if len(text) > _LONGEST_LABEL:
        text = text[: _LONGEST_LABEL - 1] + "…"
    return html.escape(text, quote=False).replace("$", "&#36;")


def token_labels(tokens: list[str]) -> list[str]:
    """The step number keeps a repeated token in its own column."""
    if is_numbered(tokens):
        return tokens
    labels = map(token_label, tokens)
    return [
        f"{plain(label)}<sub>{step}</sub>" for step, label in enumerate(labels, step_number(tokens))
    ]


def unit_labels(count: int, directions: int) -> list[str]:
    """1, 2, 3, 4, or for two directions →1, →2, ←1, ←2."""
    if directions == 1:
        return _numerals(count)
    units = _numerals(count // directions)
    return [f"→{unit}" for unit in units] + [f"←{unit}" for unit in units]


def _numerals(count: int) -> list[str]:
    return [str(n) for n in range(1, count + 1)]


def axis(title: str = "", **more: object) -> Part:
    return {
        "title": {"text": title, "standoff": 6},
        "automargin": True,
        "fixedrange": True,
        "gridcolor": LIGHT["rule"],
        "zerolinecolor": LIGHT["rule"],
        "linecolor": LIGHT["rule"],
        **more,
    }


def token_axis(title: str = "", **more: object) -> Part:
    return axis(title, type="category", showgrid=False, tickfont=TOKEN_FONT, **more)


def unit_axis(title: str, **more: object) -> Part:
    """With the first unit at the top."""
    return axis(title, type="category", autorange="reversed", showgrid=False, **more)


def figure(
    data: list[Part], x_axis: Part, y_axis: Part, *, height: int = 280, **more: object
) -> Figure:
    layout = {
        "margin": dict(MARGIN),
        "font": {"color": LIGHT["ink"], "size": 12},
        "paper_bgcolor": LIGHT["paper"],
        "plot_bgcolor": LIGHT["paper"],
        "hoverlabel": {"bgcolor": LIGHT["paper"], "font": {"color": LIGHT["ink"]}},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.02,
            "yanchor": "bottom",
            "font": {"size": 12},
            "tracegroupgap": 0,
            "itemclick": False,  # a click would hide a line, which no link can share
            "itemdoubleclick": False,
        },
        "showlegend": False,
        "dragmode": False,
        "height": height,
        "xaxis": x_axis,
        "yaxis": y_axis,
        **more,
    }
    return {"data": data, "layout": layout}
