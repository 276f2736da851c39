"""How training went: the gradient's norm at each update, and each seed's course."""

import math
from collections.abc import Sequence

import numpy as np

from rnnviz.arrays import Array
from rnnviz.palette import LIGHT
from rnnviz.training.task import Evaluation, Task
from rnnviz.training.trials import Checkpoint
from rnnviz.ui.board import Figure
from rnnviz.ui.charts import curves
from rnnviz.ui.charts.layout import Part, figure
from rnnviz.ui.markup import Content, el, number
from rnnviz.ui.parts import chart, note
from rnnviz.words import Words

_MOST_MARKERS = 12  # a longer curve is a bare line
_HEADROOM = 3  # times the largest norm: where one that is not a number is marked


def size_text(size: float) -> str:
    """A norm or a loss, which may have overflowed."""
    if math.isnan(size):
        return "NaN"
    return "∞" if math.isinf(size) else number(size, 2)


def gradient_norms(
    t: Words,
    norms: Array,
    clip: float,
    steps: int,
    *,
    blow_up: float | None = None,
    beside: Sequence[float] = (),
) -> Figure:
    """Each update's norm before and after clipping, on a log axis that also holds `beside`.

    `blow_up` is the norm at the weights where training diverged, one step after the others.
    """
    before = norms if blow_up is None else np.append(norms, blow_up)
    updates = np.arange(1.0, len(before) + 1)
    sizes = np.array([*before, *beside, clip])
    sizes = sizes[np.isfinite(sizes)]
    top = _HEADROOM * max(sizes.max(), 1)

    name = t("norms.before" if clip else "norms.unclipped")
    data = [_norm_line(name, updates, before, "gradient", 1.5)]
    shapes = []
    if clip:
        after = np.where(np.isfinite(norms), np.minimum(norms, clip), np.nan)
        line = _norm_line(t("norms.after"), updates[: len(norms)], after, "muted", 5)
        # Underneath, broad and pale, so that both show where they are equal
        data.insert(0, line | {"opacity": 0.5})
        # Named in the legend, since the curve may cross it anywhere
        legend = {"name": t("norms.threshold", clip=f"{clip:g}"), "showlegend": True}
        shapes.append(curves.level_line(clip, "muted") | legend)
    overflowed = ~np.isfinite(before)
    is_marked = overflowed | (updates > len(norms))
    if is_marked.any():
        heights = np.where(overflowed, top, np.where(before > 0, before, np.nan))[is_marked]
        labels = [size_text(norm) for norm in before[is_marked]]
        marks = _blow_ups(t, updates[is_marked], heights)
        data.append(marks | {"mode": "markers+text", "text": labels, "textposition": "top left"})
        sizes = np.append(sizes, heights)
    x_axis = curves.training_axis(t, steps if blow_up is None else len(before))
    y_axis = curves.log_axis(t("norms.axis"), sizes)
    return figure(data, x_axis, y_axis, height=260, showlegend=True, shapes=shapes)


def by_seed(
    t: Words,
    network: str,
    series: dict[int, Array],
    diverged: Sequence[int],
    steps: int,
    chance: float,
) -> Figure:
    """For each seed, a row of training steps and a row of accuracies."""
    data = []
    for seed, (x, y) in series.items():
        name = t("experiment.seed", seed=seed)
        course = curves.curve(t, network, x, y, name=name, opacity=0.7, showlegend=False)
        course["marker"]["size"] = 5
        data.append(course)
    if diverged:
        x, y = np.array([series[seed][:, -1] for seed in diverged]).T
        label = t("experiment.blew_up_count", count=len(diverged))
        text = [label if index == y.argmax() else "" for index in range(len(y))]
        words = {"mode": "markers+text", "text": text, "textposition": "top right"}
        data.append(_blow_ups(t, x, y) | words)
    x_axis = curves.training_axis(t, steps)
    y_axis = curves.share_axis(t("axis.accuracy"))
    return figure(data, x_axis, y_axis, height=240, shapes=[curves.chance_line(t, chance)])


def _norm_line(name: str, x: Array, norms: Array, role: str, width: float) -> Part:
    """A log axis has no place for zero, which leaves a gap."""
    return {
        "x": x,
        "y": np.where(np.isfinite(norms) & (norms > 0), norms, np.nan),
        "name": name,
        "mode": "lines+markers" if len(x) <= _MOST_MARKERS else "lines",
        "line": {"color": LIGHT[role], "width": width},
        "marker": {"color": LIGHT[role], "size": 5 + width},
        "hovertemplate": "%{x}: %{y}",
    }


def _blow_ups(t: Words, x: Array, y: Array) -> Part:
    return {
        "x": x,
        "y": y,
        "name": t("norms.blew_up"),
        "marker": {"color": LIGHT["ink"], "symbol": "x", "size": 11},
        "cliponaxis": False,
        "hoverinfo": "x+name",
    }


def norm_chart(
    t: Words,
    task: Task[Evaluation],
    last: Checkpoint[Evaluation],
    title: str,
    name: str,
    beside: Sequence[float] = (),
) -> Content:
    """Up to the checkpoint `last`. The axis also holds the norms `beside`."""
    recipe = task.recipe_for(*last.trial)
    blow_up = None if last.blow_up is None else last.blow_up.norm
    figure = gradient_norms(
        t, last.norms, recipe.clip, recipe.steps, blow_up=blow_up, beside=beside
    )
    return el(
        "div.stack",
        chart(t, t("norms.chart", network=title), figure, name),
        note(_summary(t, last, recipe.clip)),
    )


def _summary(t: Words, last: Checkpoint[Evaluation], clip: float) -> list[str]:
    norms = last.norms
    if len(norms) == 0:
        return [t("norms.none")]
    sentences = []
    if last.blow_up is None:  # or the chart's highest mark is the norm that was never applied
        largest = int(norms.argmax())  # NaN counts as the largest
        sentences.append(t("norms.largest", norm=size_text(norms[largest]), step=largest + 1))
    if clip and (norms <= clip).all():
        sentences.append(t("norms.never_clipped", clip=f"{clip:g}"))
    elif clip:
        count = np.count_nonzero(norms > clip)
        sentences.append(t("norms.clipped", count=count, total=len(norms), clip=f"{clip:g}"))
    zeros = np.count_nonzero(norms == 0)
    if zeros:
        sentences.append(t("norms.zeros", count=zeros))
    if last.blow_up is not None:
        loss, norm = map(size_text, last.blow_up)
        before = size_text(last.loss)
        sentences.append(t("norms.leap", step=last.step + 1, before=before, loss=loss, norm=norm))
    return sentences
