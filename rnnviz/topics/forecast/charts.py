"""A series beside what networks expect of it, and how wrong they are."""

from collections.abc import Mapping

import numpy as np

from rnnviz.arrays import Array
from rnnviz.core.model import Model
from rnnviz.data.time_series import TimeSeries
from rnnviz.palette import LIGHT
from rnnviz.topics.forecast import forecasts
from rnnviz.ui.board import Figure
from rnnviz.ui.charts import curves
from rnnviz.ui.charts.layout import Part, axis, figure, plain
from rnnviz.words import Words

_RULES = {"last": ("backward", "dash"), "seasonal": ("input", "dashdot"), "floor": ("ink", "dot")}
_OVERVIEW_STRETCHES = 400  # each is drawn by its lowest and its highest value
_LEAD_IN = 4  # steps of the truth that are drawn before the forecasts of one step ahead
_SAME_HEIGHT = 0.05  # a share of the standard deviation
_ERROR_HEADROOM = 1.8  # the axis of learning ends at so many times the worst final error
_MINUTE, _DAY = 60_000, 86_400_000  # milliseconds
_DATE_TICKS = [  # by the distance between ticks
    {"dtickrange": [None, _MINUTE - 1], "value": "%H:%M:%S.%L<br>%Y-%m-%d"},
    {"dtickrange": [_MINUTE, _DAY - 1], "value": "%H:%M<br>%Y-%m-%d"},
    {"dtickrange": [_DAY, 27 * _DAY], "value": "%m-%d<br>%Y"},
    {"dtickrange": ["M1", "M11"], "value": "%Y-%m"},
    {"dtickrange": ["M12", None], "value": "%Y"},
]


def forecast(
    t: Words,
    series: TimeSeries,
    models: Mapping[str, Model],
    titles: Mapping[str, str],
    origin: int,
    *,
    feeds_back: bool = False,
) -> Figure:
    """The truth around `origin`, and each network's forecasts from there on."""
    span, before = series.span, series.context
    if not feeds_back:  # each forecast needs the true value before it
        origin = min(origin, len(series) - span)
        before = min(before, _LEAD_IN)
    ahead = np.arange(origin, origin + span)
    data = [_truth(t, series, np.arange(origin - before, min(origin + span, len(series))))]
    for network, model in models.items():
        if feeds_back:
            values = forecasts.fed_back(model, series, np.array([origin]), span)[:, 0]
        else:
            values = forecasts.one_step_ahead(model, series)[ahead - series.split]
        line = curves.curve(
            t, network, ahead.astype(float), values, name=titles[network], mode="lines"
        )
        if not model.spec.layers.has_memory:  # or it would look like the truth's line
            line["line"]["dash"] = "dash"
        data.append(line | {"x": _times(series, ahead), "hovertemplate": "%{y:.6g}"})
    return _over_time(t, series, data, [_shaded(series, origin - before, origin)])


def same_height(t: Words, series: TimeSeries) -> Figure:
    """The truth at the split, with two steps that look alike and go on differently."""
    steps = np.arange(series.split - series.context, series.split + series.span)
    data = [_truth(t, series, steps)]
    pair = look_alikes(series, steps[: 2 * series.context])
    if pair is None:
        return _over_time(t, series, data, [])
    for step, key, role in zip(pair, ("rising", "falling"), ("positive", "negative"), strict=True):
        both = np.array([step, step + 1])
        symbols = ["circle", "triangle-up" if key == "rising" else "triangle-down"]
        data.append(
            {
                "x": _times(series, both),
                "y": series.truth[both],
                "name": t(f"forecast.{key}"),
                "mode": "lines+markers",
                "line": {"color": LIGHT[role], "width": 4},
                "marker": {"symbol": symbols, "size": 12},
                "hovertemplate": "%{y:.6g}",
            }
        )
    level = curves.level_line(float(series.truth[list(pair)].mean()), "muted")
    return _over_time(t, series, data, [level])


def look_alikes(series: TimeSeries, steps: np.ndarray) -> tuple[int, int] | None:
    """Of the steps at one height, the two after which the series rises and falls the most."""
    steps = steps[:-1]
    heights = series.truth[steps]
    changes = series.truth[steps + 1] - heights
    alike = np.abs(heights[:, None] - heights) < _SAME_HEIGHT * series.deviation[series.target]
    parting = np.where(alike, np.minimum(changes[:, None], -changes), 0)  # [rising, falling]
    if parting.max() <= 0:
        return None
    rising, falling = np.unravel_index(parting.argmax(), parting.shape)
    return int(steps[rising]), int(steps[falling])


def overview(t: Words, series: TimeSeries) -> Figure:
    """The whole series, with its training part shaded."""
    stretches = np.array_split(np.arange(len(series)), min(_OVERVIEW_STRETCHES, len(series)))
    extremes = {0, len(series) - 1}
    for steps in stretches:
        extremes |= {steps[series.truth[steps].argmin()], steps[series.truth[steps].argmax()]}
    line = _truth(t, series, np.array(sorted(extremes))) | {"mode": "lines"}
    return _over_time(t, series, [line], [_shaded(series, 0, series.split)])


def learning(
    t: Words,
    errors: dict[str, Array],
    titles: dict[str, str],
    steps: int,
    levels: Mapping[str, float],
) -> Figure:
    """Each network's rows of training steps and errors, among the `levels` that need no training.

    An untrained network's error would squeeze the rest, so the axis may end below it.
    """
    drawn = curves.learning(t, errors, titles, steps, t("forecast.axis"))
    drawn["layout"]["height"] = 285  # that of the forecasts beside it, with their controls
    for rule, level in levels.items():
        drawn["data"].append(_rule(t, rule, np.array([0.0, max(steps, 1)]), np.full(2, level)))
    for line in drawn["data"]:
        line["cliponaxis"] = True
    worst = np.nanmax([*levels.values(), *(points[1, -1] for points in errors.values())])
    if 0 < worst < np.inf:
        drawn["layout"]["yaxis"]["range"] = [0, _ERROR_HEADROOM * worst]
    return drawn


def growth(
    t: Words, series: TimeSeries, errors: Mapping[str, Array], titles: Mapping[str, str]
) -> Figure:
    """Each network's error against how far ahead it forecasts, and each baseline's."""
    origins, horizon = forecasts.scored_origins(series)
    distances = np.arange(1.0, horizon + 1)
    data = []
    for network, values in errors.items():
        data.append(curves.curve(t, network, distances, values, name=titles[network]))
    for rule, lag in forecasts.baselines(series).items():
        repeated = forecasts.repeated(series, lag, origins, horizon)
        first = forecasts.error(series, forecasts.repeated_one_step(series, lag))
        ahead = forecasts.errors_ahead(series, repeated, origins, first)
        data.append(_rule(t, rule, distances, ahead))
    x_axis = curves.count_axis(t("forecast.ahead"), horizon, [0.5, horizon + 0.5])
    y_axis = axis(t("forecast.axis"), rangemode="tozero", hoverformat=".4g")
    return figure(data, x_axis, y_axis, height=300, showlegend=True)


def _rule(t: Words, rule: str, x: Array, y: Array) -> Part:
    role, dash = _RULES[rule]
    line = {"color": LIGHT[role], "dash": dash, "width": 1.5}
    name = t(f"forecast.{rule}")
    return {"x": x, "y": y, "name": name, "mode": "lines", "line": line, "hovertemplate": "%{y}"}


def _truth(t: Words, series: TimeSeries, steps: np.ndarray) -> Part:
    return {
        "x": _times(series, steps),
        "y": series.truth[steps],
        "name": t("forecast.truth"),
        "mode": "lines+markers",
        "line": {"color": LIGHT["ink"], "width": 1},
        "marker": {"size": 4},
        "hovertemplate": "%{y:.6g}",
    }


def _has_dates(series: TimeSeries) -> bool:
    return bool(np.issubdtype(series.times.dtype, np.datetime64))


def _times(series: TimeSeries, steps: np.ndarray) -> list[object]:
    times = series.times[steps]
    return list((np.datetime_as_string(times, "ms") if _has_dates(series) else times).tolist())


def _shaded(series: TimeSeries, first: int, end: int) -> Part:
    x0, x1 = _times(series, np.array([first, end - 1]))
    look = {"fillcolor": LIGHT["rule"], "opacity": 0.5, "line": {"width": 0}, "layer": "below"}
    return {"type": "rect", "yref": "paper", "x0": x0, "x1": x1, "y0": 0, "y1": 1, **look}


def _over_time(t: Words, series: TimeSeries, data: list[Part], shapes: list[Part]) -> Figure:
    x_axis = axis(t("forecast.time"), zeroline=False, exponentformat="none")
    if _has_dates(series):
        # Plotly's own names of the months are English.
        x_axis |= {"type": "date", "tickformatstops": _DATE_TICKS, "hoverformat": "%Y-%m-%d %H:%M"}
    name = t("axis.value") if series.is_synthetic else plain(series.names[series.target])
    y_axis = axis(name, zeroline=False)
    return figure(data, x_axis, y_axis, height=240, showlegend=True, shapes=shapes, hovermode="x")
