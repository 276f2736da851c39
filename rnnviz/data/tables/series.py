"""A table as steps of time: its rows in order, with their times and values, read by its `Roles`.

Every line is used, reported or refused.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from rnnviz.arrays import Array
from rnnviz.data.tables.roles import MISSING_SHARE, Roles, missing_share
from rnnviz.data.tables.rows import Row, Skipped, is_missing, read_number, refuse
from rnnviz.data.tables.table import Table
from rnnviz.data.tables.time_columns import (
    numbers_in,
)
from rnnviz.data.tables.times import Times, read_times, runs_backwards
from rnnviz.errors import RnnvizError
from rnnviz.text.labels import shortened
from rnnviz.words import Words

MAX_SIZE = 1e30  # of a value

_REPEATED_SHARE = 0.75  # with more different times than this, a few rows are there twice
_FEWEST_IN_A_GROUP = 4  # rows, on average
_LONGEST_CYCLE = 31  # different labels. The names of months or of days repeat in one series.
_LONGEST_LABEL = 80  # characters. In an array, every label takes the room of the longest.


@dataclass(eq=False)
class Series:
    """The oldest step is first."""

    rows: list[Row]
    labels: list[str]
    times: Times | None  # None if the labels are neither dates nor numbers
    values: Array = field(default_factory=lambda: np.empty(0))  # [steps, columns]
    is_filled: np.ndarray = field(default_factory=lambda: np.empty(0))  # where one was missing
    skipped: Skipped = field(default_factory=Skipped)
    is_reversed: bool = False  # the file has the newest step first
    disorder: dict[str, object] = field(default_factory=dict)  # where, if the rows were sorted
    groups: list[str] = field(default_factory=list)  # of the table's series, if it has several
    group: str = ""  # the one that was read

    def notices(self, t: Words) -> list[str]:
        notices = self.skipped.notices(t)
        if self.groups:
            notices.insert(0, t("table.groups", count=len(self.groups), name=self.group[:40]))
        if self.is_reversed:
            notices.append(t("table.reversed"))
        if self.disorder:
            notices.append(t("table.sorted", **self.disorder))
        return notices

    def keep(self, steps: list[int]) -> None:
        self.rows = [self.rows[step] for step in steps]
        self.labels = [self.labels[step] for step in steps]
        if self.times:
            self.times = replace(self.times, values=self.times.values[steps])


def read_series(roles: Roles, columns: tuple[int, ...], group: str | None = None) -> Series:
    table = roles.table
    # A number without a heading may be the rest of one that was cut at its comma.
    width = len(table.headings) if table.headings and table.kinds[-1] == "number" else table.width
    for row in roles.rows:
        if len(row.cells) > width:  # its values may have slid into other columns
            raise refuse("row_width", row, count=len(row.cells), width=width)
    if table.may_be_one_column and len(columns) == 1:
        raise RnnvizError("decimal", line=roles.rows[0].line, cell=",".join(roles.rows[0].cells))
    labels = [roles.label(row) for row in roles.rows]
    times = _times(roles, labels)
    labels = [label or str(step) for step, label in enumerate(labels, 1)]
    series = Series(roles.rows, labels, times)
    _report_other_lines(series, roles)
    is_cycle = len(set(labels)) <= _LONGEST_CYCLE or ":" in labels[0][:3]  # months, or clocks
    if times or not is_cycle:
        _keep_one_group(series, roles, columns, group)
    _put_in_order(series, roles)
    _read_values(series, table, columns)
    series.labels = [shortened(label, _LONGEST_LABEL) for label in series.labels]
    return series


def _times(roles: Roles, labels: list[str]) -> Times | None:
    """None if the labels are text, or dates in no known form. One that is unreadable is refused."""
    kind = roles.table.kinds[roles.time[0]] if roles.time else "text"
    times = read_times(labels, roles.table.shown_decimal or ".") if roles.time else None
    if times is None and kind == "date" and read_times(labels[-1:], "."):
        raise refuse("not_time", roles.rows[0])  # which shows the others' form
    if times is None or times.first_unread is None:
        return times
    if kind == "text":
        return None
    raise refuse("not_time", roles.rows[times.first_unread])


def _report_other_lines(series: Series, roles: Roles) -> None:
    """With the empty ones among the steps, which may be a lone column's missing values."""
    table = roles.table
    used = {table.heading, *(row.line for row in roles.rows)}
    others = {row.line for row, _ in table.records} - used
    covered = {line for record in table.records for line in record.lines}
    written = {number for number, line in enumerate(table.lines, 1) if line.strip()}
    for line in sorted(others | ({*roles.lines, *written} - covered)):
        series.skipped.add("no_step", line)
    for line in table.joined:
        series.skipped.add("joined", line)


def _keep_one_group(
    series: Series, roles: Roles, columns: tuple[int, ...], wanted: str | None
) -> None:
    """Where times repeat, and another column tells those rows apart, it names several series."""
    if len(set(series.labels)) > _REPEATED_SHARE * len(series.labels):
        return
    table = roles.table
    others = [n for n in range(table.width) if n not in (*roles.time, *columns)]
    others = [n for n in others if n not in roles.calendar.values() and table.kinds[n] != "clock"]
    for column in sorted(others, key=lambda n: table.kinds[n] != "text"):
        names = [row.cell(column) for row in series.rows]
        tells_apart = len(set(zip(names, series.labels, strict=True))) == len(names)
        has_long_series = _FEWEST_IN_A_GROUP * len(set(names)) <= len(names)
        if tells_apart and has_long_series:
            series.groups = list(dict.fromkeys(names))
            series.group = wanted if wanted in series.groups else series.groups[0]
            series.keep([step for step, name in enumerate(names) if name == series.group])
            return


def _put_in_order(series: Series, roles: Roles) -> None:
    """Without times, a column of years or the labels' numbers show which end is the newest."""
    order = list(range(len(series.rows)))
    if series.times:
        order = np.argsort(series.times.values, kind="stable").tolist()
    elif (year := roles.calendar.get("year")) is not None:
        years = numbers_in(roles.table, series.rows, year)
        if years == sorted(years, reverse=True) != sorted(years):
            order.reverse()
    elif runs_backwards(series.labels):
        order.reverse()
    if order == sorted(order):
        return
    series.is_reversed = order == sorted(order, reverse=True)
    if not series.is_reversed:
        series.disorder = _first_disorder(series, order)
    series.keep(order)


def _first_disorder(series: Series, order: list[int]) -> dict[str, object]:
    """The first row that goes against the way in which most do. It may have a mistyped year."""
    goes_on = np.diff(np.argsort(order)) > 0  # in time, from each row of the file to the next
    step = int(np.argmax(goes_on != (goes_on.mean() >= 0.5))) + 1
    before, after = series.labels[step - 1 : step + 1]
    return {"line": series.rows[step].line, "before": before[:40], "after": after[:40]}


def _read_values(series: Series, table: Table, columns: tuple[int, ...]) -> None:
    """A few may be missing. Each takes the one before it. Steps before the first are dropped."""
    decimal = table.decimal(columns)
    values = np.full((len(series.rows), len(columns)), np.nan)
    for index, column in enumerate(columns):
        may_be_missing = missing_share(series.rows, column) <= MISSING_SHARE
        for step, row in enumerate(series.rows):
            cell = row.cell(column)
            value = read_number(cell, decimal)
            if value is not None and abs(value) > MAX_SIZE:
                raise RnnvizError("series_size", line=row.line, limit=f"{MAX_SIZE:.0e}")
            if value is not None:
                values[step, index] = value
            elif not is_missing(cell):
                raise RnnvizError("not_number", line=row.line, cell=cell[:40])
            elif not may_be_missing:
                raise RnnvizError("many_missing", line=row.line, column=column + 1)

    is_filled = np.isnan(values)
    first = int((~is_filled).argmax(0).max())  # the step by which every column has had a value
    for step in np.flatnonzero(is_filled.any(1)).tolist():
        if step > 0:
            values[step] = np.where(is_filled[step], values[step - 1], values[step])
        if step >= first:
            series.skipped.add("filled", series.rows[step].line)
    for row in series.rows[:first]:
        series.skipped.add("no_first_value", row.line)
    series.keep(list(range(first, len(values))))
    series.values, series.is_filled = values[first:], is_filled[first:]
