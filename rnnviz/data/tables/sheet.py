"""A class's answers, as a form or a course's system exports them, kept cell for cell.

A `Table` tidies its cells and leaves rows out. A `Sheet` is to be written again, so it does not.
"""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from rnnviz.data.disk import binary_kind, decode
from rnnviz.data.disk import lines as lines_of
from rnnviz.data.tables.formats import MAX_LINES, SPACES, Record, exact_records, reading_workbook
from rnnviz.data.tables.table import HEADING_ROWS, TableChoices, plain, separated
from rnnviz.errors import RnnvizError

# These match `plain` headings. A bare "ID" is no student's: Microsoft Forms counts answers with it.
_WHO = re.compile(
    r"\d*(whatis)?(your)?(student|full|first|last|sur|user|sis|recipient)*"
    r"(name|student|(student|sis|sisuser)(id|number|no)|idnumber|email(address)?)\d?"
    r"|.{0,8}(姓名|名字|学号|學號|邮箱)(是|必填)?"
)
_LINK = re.compile(r"(homework|your)?(link|url)|.{0,8}(链接|連結|网址)(必填)?")
_OTHER_HEADINGS = re.compile(r"id|timestamp|序号|提交.*时间.*|pointspossible|importid.*|满分")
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
            has_address = row[column].lstrip().startswith("http")
            return has_address or any(_has_number(row[n]) for n in numbered[:1])

        def may_be_headings(row: list[str]) -> bool:
            if is_student(row):
                return _known(row) > 1
            return _known(row) > 0 or bool(row[column].strip())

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
        while start < len(above) and not is_student(above[start]) and _known(above[start]):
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
    kinds = (_WHO, _LINK, _OTHER_HEADINGS)
    return sum(any(kind.fullmatch(plain(cell)) for kind in kinds) for cell in row)


def _is_like(row: Sequence[str], headings: Sequence[str]) -> bool:
    """Whether it heads the same columns, as in another language."""
    return _known(row) > 0 and list(map(bool, row)) == list(map(bool, headings))


def _from_text(text: str) -> Sheet:
    def filled_records(lines: Sequence[str], separator: str) -> Iterator[Record]:
        if separator != SPACES:  # names and sentences hold those
            found = exact_records(lines, separator)
            yield from (record for record in found if not is_blank(record.row.cells))

    without_entities = lines_of(re.sub(r"&#?\w+;", "&", text))  # the ; of &amp; separates nothing
    separator = separated(without_entities, TableChoices(), filled_records, fewest=1).separator
    return Sheet([row.cells for row, _ in exact_records(lines_of(text), separator or ",")])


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
