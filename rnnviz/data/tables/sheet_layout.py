"""What a sheet's rows and columns are: its headings, its students, and their names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rnnviz.data.tables.sheet import Sheet, is_blank
from rnnviz.data.tables.table import HEADING_ROWS, plain

# These match `plain` headings. A bare "ID" is no student's: Microsoft Forms counts answers with it.
_WHO = re.compile(
    r"\d*(whatis)?(your)?(student|full|first|last|sur|user|sis|recipient)*"
    r"(name\d?|student|(student|sis|sisuser)(id|number|no)|idnumber|email(address)?)"
    r"|.{0,8}(姓名|名字|学号|學號|邮箱)(是|必填)?"
)
# 作业链接, "homework link", is a heading, but 没有链接, "no link", is a student's answer.
_LINK = re.compile(r"(homework|your)?(link|url)|[^没沒无無未忘不丢]{0,8}(链接|連結|网址)(必填)?")
_OTHER_HEADINGS = re.compile(r"id|timestamp|startdate|序号|提交.*时间.*")
_SUBHEADING = re.compile(r"pointspossible|importid.*|满分")  # as Canvas and Qualtrics add

_ADDRESS = re.compile(r"\s*[!-~]*(://|:\d+/|\.\w+/|\?\w+=)")  # at the start of a cell
_NOBODY = ("", "anonymous", "匿名", "-", "(空)")


class Layout(NamedTuple):
    heading: int | None  # the row of headings
    start: int  # the first student's row


def find_layout(sheet: Sheet, column: int, answered: Sequence[int], title: str | None) -> Layout:
    """Tells headings from a title above them, and from students who handed in nothing.

    `answered` are the rows with a link in `column`, which show what a student's row is like.
    `title` is what the user called that column, if they chose it.
    """
    students = [sheet.rows[n] for n in answered if _usual_headings(sheet.rows[n]) < 2]
    first = sheet.rows.index(students[0]) if students else HEADING_ROWS
    # The columns in which every student has a number
    numbered = [
        n
        for n in range(sheet.width)
        if students and n != column and all(_has_number(row[n]) for row in students)
    ]

    def is_student(row: list[str]) -> bool:
        has_address = bool(_ADDRESS.match(row[column]))
        return has_address or any(_has_number(row[n]) for n in numbered[:1])

    def may_be_headings(row: list[str]) -> bool:
        if is_student(row):
            return _usual_headings(row) > 1
        text = row[column].strip().casefold()
        is_title = title is not None and text == title.strip().casefold()
        # Unusual headings look like a name and an excuse, unless they lack a student's number.
        return _usual_headings(row) > 0 or is_title or bool(numbered and text)

    def is_subheading(row: list[str]) -> bool:
        """In doubt it is a student's, since a needless 0 harms less than a missing mark."""
        is_obvious = _usual_headings(row) > 1 or any(
            _SUBHEADING.fullmatch(plain(cell)) for cell in row
        )
        return not is_student(row) and (
            is_obvious or bool(numbered and _usual_headings(row[:column]))
        )

    def likeness(n: int) -> tuple[int, int, int]:
        """To headings. A title has fewer cells than they have, or an empty row sets it apart."""
        filled_cells = sum(map(bool, sheet.rows[n]))
        blank_rows_above = sum(map(is_blank, sheet.rows[:n]))
        return _usual_headings(sheet.rows[n]), filled_cells, blank_rows_above

    above = sheet.rows[:first]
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


def column_headed_link(sheet: Sheet) -> int | None:
    """The first with a heading such as "Link" or "URL"."""
    cells = (cell for row in sheet.rows[:HEADING_ROWS] for cell in enumerate(row))
    return next((n for n, cell in cells if _LINK.fullmatch(plain(cell))), None)


def student_names(sheet: Sheet, layout: Layout, column: int) -> dict[int, str]:
    """Who is in each student's row, by the headings, or else by a column with no repeats."""
    rows = sheet.rows[layout.start :]
    body = {n: row for n, row in enumerate(rows, layout.start) if not is_blank(row)}
    headings = [] if layout.heading is None else sheet.rows[layout.heading]
    columns = [n for n, heading in enumerate(headings) if _WHO.fullmatch(plain(heading))]
    if not columns:
        others = (n for n in range(sheet.width) if n != column)
        columns = [n for n in others if len({row[n] for row in body.values()}) == len(body)][:1]

    def name(row: list[str]) -> str:
        cells = (" ".join(row[n].split())[:40] for n in columns)
        return " ".join(cell for cell in cells if cell.lower() not in _NOBODY)

    return {n: name(row) for n, row in body.items()}


def _has_number(cell: str) -> bool:
    """As a student number or a time has. An email address counts too."""
    return bool(re.search(r"\d{2}|^\d$|@", cell))


def _usual_headings(row: Sequence[str]) -> int:
    """How many of its cells are headings such as "Name" or "Timestamp"."""
    kinds = (_WHO, _LINK, _OTHER_HEADINGS, _SUBHEADING)
    return sum(any(kind.fullmatch(plain(cell)) for kind in kinds) for cell in row)


def _is_like(row: Sequence[str], headings: Sequence[str]) -> bool:
    """Whether it heads the same columns, as in another language."""
    return _usual_headings(row) > 0 and list(map(bool, row)) == list(map(bool, headings))
