"""A table's steps as a series to forecast: checked for gaps, with its season and its trend."""

from typing import NamedTuple

import numpy as np

from rnnviz.arrays import Array
from rnnviz.data.tables.roles import Roles
from rnnviz.data.tables.rows import named_lines
from rnnviz.data.tables.series import Series, read_series
from rnnviz.data.tables.times import Times
from rnnviz.data.time_series import HORIZON, MAX_ROWS, TimeSeries, training_steps
from rnnviz.errors import RnnvizError
from rnnviz.ui.markup import percent
from rnnviz.words import Words

MIN_ROWS = 40
MAX_COLUMNS = 8

_FEW_GAPS = 0.1  # of the rows. Holidays and a few missing days stay below it.
_TREND = 0.25  # if a straight line explains more of the variance, the change is forecast
_LONGEST_NAME = 80  # characters, of a column in a model file
_QUOTED = 40  # characters of a label, in a message
_LONGEST_GUESSED_SEASON = 400
_NEARLY = 2  # a lag repeats as well as the best if its squared error is within this factor


class SeriesReading(NamedTuple):
    series: TimeSeries
    steps: Series
    uneven: list[int]  # lines that don't follow the one before by the usual interval
    passed_over: list[str]  # names of columns that would have been forecast, could they be read

    def notices(self, t: Words) -> list[str]:
        notices = self.steps.notices(t)
        notices += [t("table.passed_over", name=name) for name in self.passed_over]
        if self.steps.times is None:
            notices.append(t("own_series.no_times"))
        if self.uneven:
            notices.append(t("own_series.uneven", lines=named_lines(t, self.uneven)))
        return notices


def usual_target(roles: Roles) -> int:
    """The first measurement. Without one, a column of text, whose cells a refusal will quote."""
    table = roles.table
    return (roles.measured or table.columns_of("text") or table.columns_of("number"))[0]


def read_to_forecast(
    roles: Roles,
    columns: tuple[int, ...],
    target: int,
    *,
    group: str | None = None,
    allow_gaps: bool = False,
) -> SeriesReading:
    """`target` is one of the `columns`."""
    if len(columns) > MAX_COLUMNS:
        raise RnnvizError("series_columns", limit=MAX_COLUMNS)
    steps = read_series(roles, columns, group)
    count = len(steps.rows)
    if not MIN_ROWS <= count <= MAX_ROWS:
        raise RnnvizError("series_rows", count=f"{count:,}", least=MIN_ROWS, most=f"{MAX_ROWS:,}")
    times = steps.times or Times(np.arange(1.0, count + 1))
    _check_times(times, steps, allow_gaps)

    names = [_name(roles, n) for n in columns]
    column = columns.index(target)  # among those that are read
    past = steps.values[: training_steps(count), column]
    if np.ptp(past) == 0:
        raise RnnvizError("series_constant", name=names[column])
    if steps.is_filled[len(past) :, column].all():
        raise RnnvizError("many_missing", line=steps.rows[len(past)].line, column=target + 1)
    future, future_labels = times.following(HORIZON)
    series = TimeSeries(
        steps.values,
        names,
        np.array(steps.labels + future_labels),
        np.concatenate([times.values, future]),
        column,
        season=times.season if 1 < times.season <= longest_season(count) else season_of(past),
        is_filled=steps.is_filled[:, column],
        of_changes=trend_share(past) > _TREND,
    )
    uneven = [steps.rows[row].line for row in times.uneven_rows]
    passed = roles.passed_over(target)[:1] if target == usual_target(roles) else []
    return SeriesReading(series, steps, uneven, [_name(roles, n) for n in passed])


def _name(roles: Roles, column: int) -> str:
    return roles.table.name(column)[:_LONGEST_NAME] or f"#{column + 1}"


def _check_times(times: Times, steps: Series, allow_gaps: bool) -> None:
    """Refuse the first row whose time comes twice, or the first of many gaps."""
    repeated = np.flatnonzero(times.intervals == 0) + 1
    uneven = times.uneven_rows
    if len(repeated) and (not allow_gaps or times.usual_interval == 0):
        key, row = "series_order", int(repeated[0])
    elif len(uneven) > _FEW_GAPS * len(steps.rows) and not allow_gaps:
        # With many gaps, even the median interval may be one.
        gaps = np.flatnonzero(times.intervals >= 1.5 * np.quantile(times.intervals, _FEW_GAPS)) + 1
        key, row = "series_gap", int(gaps[0]) if len(gaps) else uneven[0]
    else:
        return
    before, after = steps.labels[row - 1][:_QUOTED], steps.labels[row][:_QUOTED]
    count = f"{len(uneven):,}"
    raise RnnvizError(key, line=steps.rows[row].line, before=before, after=after, count=count)


def trend_share(past: Array) -> float:
    """How much of the variance a straight line explains: R²."""
    return float(np.corrcoef(np.arange(len(past)), past)[0, 1] ** 2)


def why_level_or_change(t: Words, series: TimeSeries) -> str:
    """What the training part suggests, whichever was then chosen."""
    share = trend_share(series.truth[: series.split])
    return t("own_series.trend" if share > _TREND else "own_series.no_trend", share=percent(share))


def longest_season(steps: int) -> int:
    """The training part holds it twice."""
    return training_steps(steps) // 2


def season_of(past: Array) -> int:
    """The lag at which it repeats best. Twice a season does as well, so the shortest is taken.

    A trend adds the same to every difference of one lag, so their variance leaves it out.
    """
    longest = min(len(past) // 2, _LONGEST_GUESSED_SEASON)
    rounding = 1e-12 * np.var(past)
    errors = {lag: np.var(past[lag:] - past[:-lag]) + rounding for lag in range(1, longest + 1)}
    falling = [lag for lag in range(2, longest + 1) if errors[lag] < errors[lag - 1]]
    if not falling:
        return 2
    least = min(errors[lag] for lag in falling)
    troughs = [lag for lag in falling if lag == longest or errors[lag] <= errors[lag + 1]]
    return next(lag for lag in troughs if errors[lag] <= _NEARLY * least)
