"""The roles in a table of a series: which rows are steps, and which columns are times or values."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rnnviz.data.tables.guessing import read_table
from rnnviz.data.tables.rows import Row, is_missing, read_number, refuse
from rnnviz.data.tables.table import Table, TableChoices, is_ramp, is_summary
from rnnviz.data.tables.time_columns import (
    TIME_NAMES,
    calendar_columns,
    is_count,
    time_columns,
)
from rnnviz.errors import RnnvizError

MISSING_SHARE = 0.1  # of a column, at the most
_NEARLY_A_NUMBER = re.compile(r"\W?\d[\d.,]*\D{1,8}")  # as with an unknown unit


class SeriesChoices(NamedTuple):
    """What the user said. None leaves it to be guessed."""

    first_line: int | None = None
    last_line: int | None = None
    time: tuple[int, ...] | None = None  # its columns, or none to number the steps
    values: tuple[int, ...] | None = None  # their columns
    group: str | None = None  # which series, where the table has several


def series_table(text: str, choices: TableChoices) -> Table:
    table = read_table(text, TIME_NAMES, choices)
    _check_quotes(table, text)
    if not table.columns_of("number") or not table.values_span:
        for row in table.rows:
            for cell in filter(_NEARLY_A_NUMBER.fullmatch, map(row.cell, table.columns_of("text"))):
                raise RnnvizError("not_number", line=row.line, cell=cell[:40])
        raise refuse("no_numbers", table.records[0].row)
    top = table.headings or table.rows[0].cells
    years = [int(cell) for cell in top if re.fullmatch(r"(19|20)\d\d", cell)]
    if is_ramp(years):
        raise RnnvizError("wide_table", first=years[0], last=years[-1])
    return table


def _check_quotes(table: Table, text: str) -> None:
    """Read it again without quotation marks, and refuse a record that gives two rows of values."""
    if not table.joined:
        return
    bare = read_table(text.replace('"', ""), TIME_NAMES, table.choices)
    full = {row.line: row for row in bare.rows if len(row.cells) >= bare.usual_width}
    for record in table.records:
        lines = record.lines
        if len(lines) > 1 and sum(bare.holds_values(full[n]) for n in lines if n in full) > 1:
            raise RnnvizError("stray_quotes", line=lines[0], last=lines[-1])


@dataclass(frozen=True, eq=False)
class Roles:
    """Of a table's rows and columns, as chosen or guessed."""

    table: Table
    lines: range
    rows: list[Row]  # the steps, as they stand in the file
    time: tuple[int, ...]  # such as a date and a clock, or a year and a month
    measured: list[int]  # the columns of numbers that are no time and no count, likeliest first
    calendar: dict[str, int]  # the column of each part of a date, such as "month"

    @classmethod
    def of(cls, table: Table, choices: SeriesChoices) -> "Roles":
        span = table.values_span
        lines = range(choices.first_line or span.start, (choices.last_line or span[-1]) + 1)
        rows = [row for row in table.rows if row.line in lines and not is_summary(row)]
        if any(read_number(name, ".") is None for name in table.headings):
            rows = [row for row in rows if row.cells != table.headings]  # as in joined files
        if not rows:
            raise RnnvizError("empty_table")
        calendar = calendar_columns(table, rows)
        time = time_columns(table, rows, calendar) if choices.time is None else choices.time
        if time and choices.last_line is None:
            has_digits = [bool(re.search(r"\d", row.cell(time[0]))) for row in rows]
            if len(rows) > 1 and all(has_digits[:-1]) and not has_digits[-1]:
                rows.pop()  # a total, in whatever language
        numbers = [n for n in table.columns_of("number") if n not in time]
        measured = [n for n in numbers if not is_count(table, rows, n, calendar)]
        measured.sort(key=lambda n: missing_share(rows, n) > MISSING_SHARE)
        # A constant, or the number of a shop, has no more values than one time has rows.
        times = Counter(tuple(map(row.cell, time)) for row in rows)
        series = max(times.values()) if time else 1
        measured.sort(key=lambda n: len({row.cell(n) for row in rows}) <= series)
        return cls(table, lines, rows, time, measured, calendar)

    def passed_over(self, target: int) -> list[int]:
        """The columns before this that look like measurements, but can't be read as they are."""
        before = [n for n in range(target) if n not in self.time]
        gappy = [n for n in before if missing_share(self.rows, n) > MISSING_SHARE]
        odd = [n for n in before if _NEARLY_A_NUMBER.fullmatch(self.rows[0].cell(n))]
        return sorted({*gappy} & {*self.measured} | {*odd} & {*self.table.columns_of("text")})

    @cached_property
    def _first_hour(self) -> int:
        """Some count a day's hours from 1 to 24."""
        return int(any(row.cell(self.calendar.get("hour")) == "24" for row in self.rows))

    def label(self, row: Row) -> str:
        """Its time, with the parts of one joined."""
        cells = [row.cell(column) for column in self.time]
        if len(cells) < 2 or not all(cells):
            return " ".join(cells).strip()
        parts = {part: row.cell(n) for part, n in self.calendar.items() if n in self.time[1:]}
        if "quarter" in parts:
            return f"{cells[0]} Q{parts['quarter'].upper().removeprefix('Q')}"
        date = "-".join([cells[0], *(parts[n].zfill(2) for n in ("month", "day") if n in parts)])
        if ":" in cells[-1]:  # a column of clock times
            return f"{date} {cells[-1]}"
        if hour := parts.get("hour"):
            hour = str(int(hour) - self._first_hour) if hour.isdecimal() else hour
            return f"{date} {hour.zfill(2)}:{parts.get('minute', '').zfill(2)}"
        return date


def missing_share(rows: list[Row], column: int) -> float:
    return sum(is_missing(row.cell(column)) for row in rows) / len(rows)
