"""The gradient that the user's own `backward()` sent through a recorded sequence."""

from itertools import cycle

import numpy as np

from rnnviz.arrays import Array
from rnnviz.core.cell import Cell
from rnnviz.core.network import DIRECTIONS
from rnnviz.core.trace import Trace, array
from rnnviz.palette import LIGHT
from rnnviz.scene.parts import pass_picker, titled
from rnnviz.scene.scene import Scene
from rnnviz.scene.view import View
from rnnviz.text.labels import are_characters
from rnnviz.topics.backprop.flow import sizes
from rnnviz.ui.board import Figure
from rnnviz.ui.charts.curves import log_axis
from rnnviz.ui.charts.heatmaps import quantity_name
from rnnviz.ui.charts.layout import figure, plain, token_axis, token_labels
from rnnviz.ui.charts.size_bars import BarSeries, bars
from rnnviz.ui.coloured_text import Chip, running_text, sentence
from rnnviz.ui.markup import Content, el, say, share_text, significant, tint
from rnnviz.ui.parts import button, card, note, notice, point, row
from rnnviz.words import Words

_SYMBOLS = ("circle", "diamond")  # by direction
_LOOKS = ("solid", "hatched")  # for H, and for an LSTM's C
_MOST_CAPTIONED = 40  # steps. A longer text reads better without numbers.


def gradient_by_step(
    t: Words, tokens: list[str], sizes: dict[str, Array], cell: Cell | None
) -> Figure:
    """Each carried quantity's [directions, steps], on a log axis. An exact zero leaves a gap."""
    data = []
    for name, by_direction in sizes.items():
        for direction, values in enumerate(by_direction):
            title, role = plain(quantity_name(t, cell, name)), "gradient"
            if len(by_direction) > 1:
                role = DIRECTIONS[direction]
                title = f"{title}, {t(f'report.{role}')}"
            series = {
                "x": token_labels(tokens),
                "y": np.where(values > 0, values, np.nan),
                "name": title,
                "mode": "lines+markers",
                "line": {"color": LIGHT[role], "dash": "solid" if name == "h" else "dot"},
                "marker": {"symbol": _SYMBOLS[direction], "size": 5},
            }
            data.append(series)
    every = np.concatenate(list(sizes.values()))
    # A loss may have any scale, so 1 means nothing here.
    y_axis = log_axis(t("axis.gradient"), every, least_top=float(every.max()) or 1.0)
    return figure(data, token_axis(t("axis.token")), y_axis, height=320, showlegend=True)


def view(scene: Scene) -> Content:
    t = scene.t
    trace = scene.given
    assert trace is not None
    if not trace.gradient:
        return point(say(t, "recorded.no_gradient"))
    estimate = _contributions(scene, trace)  # folded away: in a latch it marks the wrong step
    memory = button(t("recorded.open"), {"view": "influence", "step": 0})
    return [
        point(say(t, "recorded.gradient")),
        None if scene.is_as_given else notice(t("recorded.unchanged")),
        card(t("recorded.sizes"), pass_picker(scene), _sizes(scene, trace)),
        row(el("p", t("recorded.not_memory")), memory if "weights" in scene.offers else None),
        el("details", el("summary", t("recorded.contributions")), el("div.stack", estimate)),
    ]


def contributions(trace: Trace) -> Array | None:
    """Of each input step to the value that was differentiated, to first order: [steps]."""
    if trace.input_gradient is None or trace.known_inputs is None:
        return None
    # L(X) − L(X with X_t = 0) ≈ ∂L/∂X_t · X_t
    return array((trace.input_gradient.double() * trace.inputs.double()).sum(-1))


def _contributions(scene: Scene, trace: Trace) -> Content:
    t = scene.t
    values = contributions(trace)
    if values is None:
        return note(t("recorded.no_contributions"))
    if not np.isfinite(values).all():
        return notice(t("recorded.nan_gradient", count=np.count_nonzero(~np.isfinite(values))))
    if not values.any():
        return note(t("recorded.zero_contributions"))
    largest = np.abs(values).max()
    limit = significant(largest)
    ramp = el(
        "span", t("recorded.lowers", limit=limit), el("b.ramp"), t("recorded.raises", limit=limit)
    )
    has_captions = len(values) <= _MOST_CAPTIONED
    shares = values / np.abs(values).sum()
    chips = []
    for step, (text, value) in enumerate(zip(trace.tokens, values, strict=True)):
        style = tint(value / largest) if value else "border-style:dashed"
        caption = _signed_share(shares[step]) if has_captions else None
        tip = f"{scene.number(step)}: {_signed(value)}"
        chips.append(Chip(text, {"step": step + 1}, style, tip, caption, selects=True))
    draw = running_text if are_characters(trace.tokens) else sentence
    keys = [
        ramp,
        el("span", t("recorded.shares")) if has_captions else None,
        None if values.all() else el("span", t("reasons.none")),
    ]
    return [
        note(say(t, "recorded.first_order")),
        draw(t("control.step"), chips),
        el("p.legend", keys),
    ]


def _signed(value: float) -> str:
    return f"+{significant(value)}" if value > 0 else significant(value)


def _signed_share(share: float) -> str:
    """Of the sum of the contributions' sizes. One that rounds to nothing has no sign."""
    size = share_text(abs(share))
    if size in ("0%", "<1%"):
        return size
    return f"+{size}" if share > 0 else f"−{size}"


def _sizes(scene: Scene, trace: Trace) -> Content:
    assert trace.gradient is not None
    t = scene.t
    layer, direction, _ = scene.at
    series = []
    for (name, values), look in zip(trace.gradient.items(), cycle(_LOOKS)):
        by_step = array(sizes(values[layer, direction].double()))
        symbol = name.upper() if trace.cell or name == "h" else name
        series.append(BarSeries(f"‖∂L/∂{symbol}ₜ‖", look, by_step))
    title = titled(scene, t("recorded.length"))
    pairs = [series[first : first + 2] for first in range(0, len(series), 2)]
    return [[bars(t, title, trace.tokens, pair) for pair in pairs], note(t("recorded.whole"))]


VIEW = View("learning", view, needs=("own_loss",), free_keys=lambda scene: ["step"])
