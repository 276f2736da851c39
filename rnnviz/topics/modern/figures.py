"""What a network did with one input, and how the networks do as the inputs get harder."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch

from rnnviz.arrays import Array
from rnnviz.core.model import Model
from rnnviz.core.network import FORWARD
from rnnviz.core.trace import array
from rnnviz.palette import SIGNED, SIZE, Scale
from rnnviz.topics.modern.networks import AttentionLayers, TransformerLayers
from rnnviz.topics.modern.tasks import Parity, Puzzle
from rnnviz.ui.board import Figure
from rnnviz.ui.charts import curves, heatmaps
from rnnviz.ui.charts.layout import axis, figure, token_axis, token_labels
from rnnviz.words import Words

_PADDING = 0.03  # a share of the axis of difficulty, at each end


class Attempt(NamedTuple):
    """One input through one network."""

    answer: str  # after the last token
    probability: float  # of that answer
    states: Array  # of the top layer: [steps, hidden]
    attention: Array | None  # of the top layer: [steps that look, steps that are looked at]


@torch.no_grad()
def try_input(task: Puzzle, model: Model, tokens: list[str]) -> Attempt:
    """In float64, by the layers' definition."""
    layers, head = model.spec.layers, model.output_layer()
    assert head is not None
    x = model.embed(task.inputs(tokens)).double()
    *_, passes = model.network().run(x)
    top = passes[FORWARD]
    probabilities = head.scores(top["h"])[-1, 0].softmax(-1)
    attention = None
    if isinstance(layers, AttentionLayers):
        attention = array(layers.attention(top["q"], top["k"])[0])
    answer = head.classes[int(probabilities.argmax())]
    return Attempt(answer, float(probabilities.max()), array(top["h"][:, 0]), attention)


def states_or_attention(t: Words, model: Model, tokens: list[str], attempt: Attempt) -> Figure:
    """Each step has a column, which can't be selected as it can in Explore."""
    if attempt.attention is None:
        states = heatmaps.states(t, tokens, attempt.states, Scale.of(attempt.states))
        return heatmaps.without_selection(states)
    is_past = np.tri(len(tokens), dtype=bool)
    weights = np.where(is_past, attempt.attention, np.nan).T
    labels = token_labels(tokens)
    series = heatmaps.heatmap(weights, labels, labels, "%{x} ← %{y}: %{customdata:.4f}", ".1f")
    if isinstance(model.spec.layers, TransformerLayers):
        series |= {"colorscale": SIZE, "zmin": 0, "zmax": 1}
    else:
        limit = Scale.fitted(weights).limit
        series |= {"colorscale": SIGNED, "zmin": -limit, "zmax": limit}
    y_axis = token_axis(t("puzzle.looked_at"), autorange="reversed")
    return figure([series], token_axis(t("puzzle.looking")), y_axis)


def accuracy_by_difficulty(
    t: Words, task: Puzzle, accuracies: Mapping[str, Mapping[int, float]], height: int = 320
) -> Figure:
    """A line for each network. The axis holds all the task's difficulties, whichever are given."""
    data = []
    for network, by_difficulty in accuracies.items():
        x, y = np.array(list(by_difficulty.items())).T  # difficulties, accuracies
        data.append(curves.curve(t, network, x, y, cliponaxis=False))
    ends = np.array([task.difficulties[0], task.difficulties[-1]])
    # Lines cross the level of guessing, so its name is in the legend.
    data.append(curves.named_level(t("puzzle.guessing"), ends.tolist(), 1 / len(task.classes)))
    shapes = []
    scale = "linear"
    if isinstance(task, Parity):
        ends, scale = np.log10(ends), "log"
        shapes.append(curves.labelled_upright(task.trained_steps, t("parity.trained")))
    ends = ends + _PADDING * np.ptp(ends) * np.array([-1, 1])
    x_axis = axis(t(f"{task.name}.axis"), type=scale, range=ends.tolist(), zeroline=False)
    x_axis |= {"tickvals": list(task.difficulties), "tickangle": 0}  # tilted, the last is lost
    y_axis = curves.share_axis(t("axis.accuracy"))
    return figure(data, x_axis, y_axis, height=height, showlegend=True, shapes=shapes)
