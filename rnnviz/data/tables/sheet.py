"""A class's answers, as a form or a course's system exports them, kept cell for cell.

A `Table` tidies its cells and leaves rows out. A `Sheet` is to be written again, so it does not.
"""

import io
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import dropwhile
from typing import NamedTuple

from rnnviz.data.disk import binary_kind, decode
from rnnviz.data.disk import lines as lines_of
from rnnviz.data.tables.formats import (
    MAX_LINES,
    SPACES,
    exact_records,
    named_rows,
    reading_workbook,
)
from rnnviz.data.tables.table import HEADING_ROWS, SEPARATORS, plain
from rnnviz.errors import RnnvizError

# These match `plain` headings. A bare "ID" is no student's: Microsoft Forms counts answers with it.
_WHO = re.compile(
    r"\d*(whatis)?(your)?(student|full|first|last|sur|user|sis|recipient)*"
    r"(name\d?|student|(student|sis|sisuser)(id|number|no)|idnumber|email(address)?)"
    r"|.{0,8}(姓名|名字|学号|學號|邮箱)(是|必填)?"
)
_LINK = re.compile(r"(homework|your)?(link|url)|.{0,8}(链接|連結|网址)(必填)?")
_OTHER_HEADINGS = re.compile(r"id|timestamp|startdate|序号|提交.*时间.*")
_SUBHEADING = re.compile(r"pointspossible|importid.*|满分")  # as Canvas and Qualtrics add

_ADDRESS = re.compile(r"\s*[!-~]*(://|:\d+/|\.\w+/|\?\w+=)")  # at the start of a cell
_NOBODY = ("", "anonymous", "匿名", "-", "(空)")


class Layout(NamedTuple):
    heading: int | None  # the row of headings
    start: int  # the first student's row


@dataclass(frozen=True)
class Sheet:
    """Rows and columns count from 0, and all rows are equally long."""

    rows: list[list[str]]
    targets: dict[tuple[int, int], str] = field(default_factory=dict)  # of cells' hyperlinks
    sheets: Sequence[str] = ()  # of a workbook. The rows are those of the first.

    @classmethod
    def read(cls, data: bytes, encoding: str) -> "Sheet":
        is_workbook = binary_kind(data) == "workbook"
        sheet = _from_workbook(data) if is_workbook else _from_text(decode(data, encoding))
        filled = [number for number, row in enumerate(sheet.rows) if not is_blank(row)]
        if not filled:
            raise RnnvizError("empty_table")
        rows = sheet.rows[: filled[-1] + 1]
        if len(rows) > MAX_LINES:
            raise RnnvizError("lines", limit=f"{MAX_LINES:,}")
        width = max(map(len, rows))
        return cls([row + [""] * (width - len(row)) for row in rows], sheet.targets, sheet.sheets)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def answer(self, row: int, column: int) -> str:
        """A cell's text, and the address that a click on it would open."""
        text, target = self.rows[row][column], self.targets.get((row, column))
        return f"{text} <{target}>" if target else text

    def layout(self, column: int, answered: Sequence[int]) -> Layout:
        """Tells headings from a title above them, and from students who handed in nothing.

        `answered` are the rows with a link in `column`, which show what a student's row is like.
        """
        students = [self.rows[n] for n in answered if _known(self.rows[n]) < 2]
        first = self.rows.index(students[0]) if students else HEADING_ROWS
        numbered = [
            n
            for n in range(self.width)
            if students and n != column and all(_has_number(row[n]) for row in students)
        ]

        def is_student(row: list[str]) -> bool:
            has_address = bool(_ADDRESS.match(row[column]))
            return has_address or any(_has_number(row[n]) for n in numbered[:1])

        def may_be_headings(row: list[str]) -> bool:
            if is_student(row):
                return _known(row) > 1
            return _known(row) > 0 or bool(row[column].strip())

        def is_subheading(row: list[str]) -> bool:
            """In doubt it is a student's, since a needless 0 harms less than a missing mark."""
            is_plain = _known(row) > 1 or any(_SUBHEADING.fullmatch(plain(cell)) for cell in row)
            return not is_student(row) and (is_plain or bool(numbered and _known(row[:column])))

        def likeness(n: int) -> tuple[int, int, int]:
            """The last tells the headings from a title that is set apart by an empty row."""
            row = self.rows[n]
            return _known(row), sum(map(bool, row)), sum(map(is_blank, self.rows[:n]))

        above = self.rows[:first]
        candidates = [n for n, row in enumerate(above) if may_be_headings(row)]
        if not candidates:
            return Layout(None, 0)
        heading = max(candidates, key=likeness)
        start = heading + 1
        while heading - 1 in candidates and _is_like(above[heading - 1], above[heading]):
            heading -= 1
        while start < len(above) and is_subheading(above[start]):
            start += 1
        return Layout(heading, start)

    def link_column(self) -> int | None:
        """By its heading alone."""
        cells = (cell for row in self.rows[:HEADING_ROWS] for cell in enumerate(row))
        return next((n for n, cell in cells if _LINK.fullmatch(plain(cell))), None)

    def names(self, layout: Layout, column: int) -> dict[int, str]:
        """Who is in each student's row, by the headings, or else by a column with no repeats."""
        rows = self.rows[layout.start :]
        body = {n: row for n, row in enumerate(rows, layout.start) if not is_blank(row)}
        headings = [] if layout.heading is None else self.rows[layout.heading]
        columns = [n for n, heading in enumerate(headings) if _WHO.fullmatch(plain(heading))]
        if not columns:
            others = (n for n in range(self.width) if n != column)
            columns = [n for n in others if len({row[n] for row in body.values()}) == len(body)][:1]

        def name(row: list[str]) -> str:
            cells = (" ".join(row[n].split())[:40] for n in columns)
            return " ".join(cell for cell in cells if cell.lower() not in _NOBODY)

        return {n: name(row) for n, row in body.items()}


def is_blank(row: Sequence[str]) -> bool:
    return not "".join(row).strip()


def _has_number(cell: str) -> bool:
    """As a student number or a time has. An email address counts too."""
    return bool(re.search(r"\d{2}|^\d$|@", cell))


def _known(row: Sequence[str]) -> int:
    """How many of its cells are usual headings."""
    kinds = (_WHO, _LINK, _OTHER_HEADINGS, _SUBHEADING)
    return sum(any(kind.fullmatch(plain(cell)) for kind in kinds) for cell in row)


def _is_like(row: Sequence[str], headings: Sequence[str]) -> bool:
    """Whether it heads the same columns, as in another language."""
    return _known(row) > 0 and list(map(bool, row)) == list(map(bool, headings))


def _from_text(text: str) -> Sheet:
    lines = lines_of(text)
    if named := named_rows(text, lines):
        names, rows = named
        return Sheet([names, *(row.cells for row in rows)])
    return Sheet([row.cells for row, _ in exact_records(lines, _separator(text))])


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
    best = max(marks, key=equal_rows)
    return best if equal_rows(best) else ","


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
                is_link_formula = cell.data_type == "f" and "HYPERLINK(" in str(cell.value).upper()
                if is_link_formula:
                    targets[row, column] = str(cell.value)
                elif cell.hyperlink and cell.hyperlink.target:
                    targets[row, column] = cell.hyperlink.target
                shown = _shown(value, cell.number_format)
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
    return "" if value is None else str(value)
