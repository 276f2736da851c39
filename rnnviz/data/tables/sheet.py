"""A class's answers, as a form or a course's system exports them, kept cell for cell.

A `Table` tidies its cells and leaves rows out. A `Sheet` is to be written again, so it does not.
"""

import io
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import dropwhile

from rnnviz.data.disk import binary_kind, decode
from rnnviz.data.disk import lines as lines_of
from rnnviz.data.tables.formats import (
    MAX_LINES,
    SPACES,
    exact_records,
    joined_records,
    named_rows,
    reading_workbook,
)
from rnnviz.data.tables.table import SEPARATORS
from rnnviz.errors import RnnvizError


@dataclass(frozen=True)
class Sheet:
    """Rows and columns count from 0, and all rows are equally long."""

    rows: list[list[str]]
    targets: dict[tuple[int, int], str] = field(default_factory=dict)  # of cells' hyperlinks
    sheets: Sequence[str] = ()  # of a workbook. The rows are those of the first.
    # By row, the lines of a text that stray quotation marks may have joined into it
    joined: dict[int, range] = field(default_factory=dict)

    @staticmethod
    def read(data: bytes, encoding: str) -> "Sheet":
        is_workbook = binary_kind(data) == "workbook"
        sheet = _from_workbook(data) if is_workbook else _from_text(decode(data, encoding))
        filled = [number for number, row in enumerate(sheet.rows) if not is_blank(row)]
        if not filled:
            raise RnnvizError("empty_table")
        rows = sheet.rows[: filled[-1] + 1]
        if len(rows) > MAX_LINES:
            raise RnnvizError("lines", limit=f"{MAX_LINES:,}")
        width = max(map(len, rows))
        return replace(sheet, rows=[row + [""] * (width - len(row)) for row in rows])

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def answer(self, row: int, column: int) -> str:
        """A cell's text, and the address that a click on it would open."""
        text, target = self.rows[row][column], self.targets.get((row, column), "")
        return text if target in text else f"{text} <{target}>"

    def with_addresses_shown(self, column: int) -> "Sheet":
        """A CSV has no hyperlinks, so it would lose an address that is only behind a cell."""
        rows = [list(row) for row in self.rows]
        for number, row in enumerate(rows):
            row[column] = self.answer(number, column)
        return replace(self, rows=rows, targets={})


def is_blank(row: Sequence[str]) -> bool:
    return not "".join(row).strip()


def _from_text(text: str) -> Sheet:
    lines = lines_of(text)
    if named := named_rows(text, lines):
        names, rows = named
        return Sheet([names, *(row.cells for row in rows)])
    separator = _separator(text)
    found = list(exact_records(lines, separator))
    return Sheet([row.cells for row, _ in found], joined=joined_records(found, separator))


def _separator(text: str) -> str:
    """The one that cuts the most rows equally, however long a title is above them."""
    lines = lines_of(re.sub(r"&#?\w+;", "&", text.lstrip()))  # the ; of &amp; separates nothing

    def equal_rows(separator: str) -> int:
        rows = (row.cells for row, _ in exact_records(lines, separator) if not is_blank(row.cells))
        widths = list(dropwhile(lambda width: width == 1, map(len, rows)))
        most = max(Counter(width for width in widths if width > 1).values(), default=0)
        return most if 2 * most > len(widths) and (most > 1 or separator in lines[0]) else 0

    # Names and sentences hold spaces and full-width commas, so those seldom separate.
    marks = [mark for mark in SEPARATORS if mark != SPACES and (mark.isascii() or mark in lines[0])]
    counts = {mark: equal_rows(mark) for mark in marks}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ","


def _from_workbook(data: bytes) -> Sheet:
    from openpyxl import load_workbook

    rows: list[list[str]] = []
    targets = {}
    # openpyxl warns of styles that it lacks. It gives a formula or its result, never both.
    with reading_workbook(data), warnings.catch_warnings(action="ignore"):
        book = load_workbook(io.BytesIO(data))
        results = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets[0]
        results.reset_dimensions()  # some programs state a wrong size
        for row, values in enumerate(results.iter_rows(values_only=True)):
            rows.append([])
            for column, value in enumerate(values):
                cell = book.worksheets[0].cell(row + 1, column + 1)
                formula = str(cell.value) if cell.data_type == "f" else ""
                if "HYPERLINK(" in formula.upper():
                    targets[row, column] = formula
                elif cell.hyperlink and cell.hyperlink.target:
                    targets[row, column] = cell.hyperlink.target
                shown = formula if value is None else _shown(value, cell.number_format)
                rows[row].append(shown or targets.get((row, column), ""))
    return Sheet(rows, targets, book.sheetnames)


def _shown(value: object, number_format: str) -> str:
    """A whole number keeps all its digits, and the zeros that its format puts in front."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and value % 1 == 0:
        digits = len(number_format) if set(number_format) == {"0"} else 1
        return f"{int(value):0{digits}}"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return str(value)
