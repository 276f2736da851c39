"""`rnnviz.plot`."""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING

from rnnviz.arrays import Array
from rnnviz.core.cell import State
from rnnviz.core.network import Network
from rnnviz.core.trace import Trace, array
from rnnviz.errors import RnnvizError
from rnnviz.palette import Scale
from rnnviz.text.labels import is_numbered, step_number
from rnnviz.topics.backprop.flow import sizes
from rnnviz.topics.backprop.recorded_view import gradient_by_step
from rnnviz.topics.memory.fading import telling_step
from rnnviz.topics.memory.influence import has_time_for_all, influence, stand_ins
from rnnviz.topics.states.geometry import project, similarity
from rnnviz.ui.board import Figure
from rnnviz.ui.charts import curves, heatmaps, paths
from rnnviz.words import Words

if TYPE_CHECKING:
    import plotly.graph_objects as go

MAX_STEPS = {"influence": 1000, "similarity": 2000}  # these have a value for every two steps

_QUIET_SECONDS = 2
_TITLE_HEIGHT = 40
_TITLE_PLACE = {"y": 1, "yanchor": "top", "pad": {"t": 14}}
_LEGEND_HEIGHT = 36  # two rows, between the title and the chart
_LEAST_HEIGHT = 400
_SQUARE_KINDS = ("similarity", "influence")


def plot(trace: Trace, kind: str = "states", *, layer: int | None = None) -> "go.Figure":
    """A Plotly figure of one layer, counted from 1 and by default the top, with both directions.

    - "states": a heatmap of units × steps. If the steps have no labels, inputs of up to four
      features are drawn above it.
    - "similarity": the cosine between every two steps, of at most 2,000.
    - "trajectory": the path through the first two principal components.
    - "influence": how far each state moves when one input is replaced by others of the sequence.
      It takes at most 1,000 steps, in a time that grows with steps².
    - "gates": each gate and state of a GRU or LSTM, or each quantity that was observed.
    - "fading": the influence of one replaced step, from there to the end. The title names the step.
    - "gradient": the norm of ∂loss/∂H_t at each step, after a `backward()` in `rnnviz.record`.

    Raises `RnnvizError` for another kind, past a limit, for a trace whose state has overflowed,
    and for "influence" or "fading" if every step reads the same input or the weights are unknown.
    """
    import plotly.graph_objects as go

    if not isinstance(trace, Trace):
        raise RnnvizError("needs_trace", kind=type(trace).__name__)
    if kind not in list(_KINDS):
        raise RnnvizError("plot_kind", kind=kind, kinds=", ".join(_KINDS))
    limit = MAX_STEPS.get(kind)
    if limit is not None and len(trace.tokens) > limit:
        raise RnnvizError("plot_steps", kind=kind, count=len(trace.tokens), limit=limit)
    t = Words().for_numbers() if is_numbered(trace.tokens) else Words()
    shown = trace if layer is None else _up_to(trace, layer)
    described = _KINDS[kind](t, shown.in_range())
    title = described["layout"].get("title") or t(f"plot.{kind}")
    if trace.depth > 1:
        title = t("plot.of_layer", title=title, n=shown.depth)
    added = _TITLE_HEIGHT + (_LEGEND_HEIGHT if described["layout"]["showlegend"] else 0)
    top = described["layout"]["margin"]["t"] + added
    height = max(_LEAST_HEIGHT, described["layout"]["height"] + added)
    figure = go.Figure(described)
    figure.update_layout(template="none", margin_t=top, height=height, dragmode="zoom")
    figure.update_layout(title={"text": title, **_TITLE_PLACE})
    if kind in _SQUARE_KINDS:
        figure.update_layout(width=height + 160)  # with room for the labels and the colour bar
    figure.update_xaxes(fixedrange=False)
    return figure


def _up_to(trace: Trace, layer: int) -> Trace:
    """Without the layers above this one, which is then the top."""
    if not isinstance(layer, Integral) or not 1 <= layer <= trace.depth:
        raise RnnvizError("plot_layer", layer=repr(layer), count=trace.depth)
    network = trace.known_network
    if network:
        layers = network.layers.model_copy(update={"depth": layer})
        network = Network(layers, network.weights[:layer])

    def lower(state: State) -> State:
        return {name: values[:layer] for name, values in state.items()}

    return replace(
        trace,
        known_network=network,
        initial=lower(trace.initial),
        values=lower(trace.values),
        head=None,
        gradient=lower(trace.gradient) if trace.gradient else None,
    )


def _states(t: Words, trace: Trace) -> Figure:
    output = array(trace.output)
    heatmap = heatmaps.states(t, trace.tokens, output, Scale.of(output), trace.directions)
    if not t.numbers or trace.known_inputs is None or trace.inputs.shape[1] > paths.MOST_LINES:
        return heatmap
    features = array(trace.inputs).T  # [features, steps]
    inputs = {f"{t('signal.input')} {n}": values for n, values in enumerate(features, 1)}
    return paths.under_series(t, heatmap, inputs)


def _similarity(t: Words, trace: Trace) -> Figure:
    return heatmaps.similarities(t, trace.tokens, similarity(array(trace.output)))


def _trajectory(t: Words, trace: Trace) -> Figure:
    points, shares = project(array(trace.output))
    return paths.trajectory(t, trace.tokens, points, shares)


def _influence(t: Words, trace: Trace) -> Figure:
    values = _influence_of(t, trace, range(len(trace.tokens))).T
    return heatmaps.influence(t, trace.tokens, values, heatmaps.decades(values))


def _fading(t: Words, trace: Trace) -> Figure:
    """From the step that the page opens on."""
    can_choose = has_time_for_all(trace.network, trace.inputs, stand_ins(trace.inputs))
    values = _influence_of(t, trace, range(len(trace.tokens) if can_choose else 1))
    step = telling_step(values)
    moved = {trace.network.layers.name: values[step, step:]}
    chart = curves.fading(t, moved, t("axis.influence"), t("axis.after"))
    chart["layout"]["title"] = t("plot.fading", n=step_number(trace.tokens, step))
    return chart


def _gradient(t: Words, trace: Trace) -> Figure:
    if not trace.gradient:
        raise RnnvizError("plot_no_gradient")
    by_name = {name: sizes(values[-1].double()) for name, values in trace.gradient.items()}
    for values in by_name.values():
        overflowed = values.isinf().any(0).nonzero()
        if len(overflowed):
            raise RnnvizError("plot_gradient_overflow", step=int(overflowed[-1]) + 1)
    lengths = {name: array(values) for name, values in by_name.items()}
    return gradient_by_step(t, trace.tokens, lengths, trace.cell)


def _influence_of(t: Words, trace: Trace, steps: range) -> Array:
    """[replaced steps, all steps]"""
    network, inputs = trace.network, trace.inputs
    replacements = inputs[stand_ins(inputs)[steps]]
    with _ProgressLine(t("plot.working")) as progress:
        return influence(
            network, inputs, steps, replacements, initial=trace.initial, progress=progress
        )


class _ProgressLine:
    """Shows the share done on standard error, once the work has proved long."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.start = time.monotonic()
        self.shown = ""

    def __enter__(self) -> "_ProgressLine":
        return self

    def __call__(self, share: float) -> None:
        line = f"\r{self.label} {share:.0%}"
        if line != self.shown and time.monotonic() - self.start >= _QUIET_SECONDS:
            print(line, end="", file=sys.stderr, flush=True)
            self.shown = line

    def __exit__(self, error: object, *_: object) -> None:
        if self.shown:
            if error is None:
                self(1)
            print(file=sys.stderr)


def _gates(t: Words, trace: Trace) -> Figure:
    if trace.cell and not trace.cell.gates:
        raise RnnvizError("no_gates")
    if not trace.others:
        raise RnnvizError("no_taps")
    quantities = {name: array(trace.joined(-1, name)) for name in [*trace.others, "h"]}
    return heatmaps.gates(t, trace.tokens, quantities, trace.directions, cell=trace.cell)


_KINDS: dict[str, Callable[[Words, Trace], Figure]] = {
    "states": _states,
    "similarity": _similarity,
    "trajectory": _trajectory,
    "influence": _influence,
    "gates": _gates,
    "fading": _fading,
    "gradient": _gradient,
}
