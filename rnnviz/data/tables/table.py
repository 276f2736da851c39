"""A user's table, and each column's kind, judged from all its cells.

`guessing.py` reads one from a text. A task then gives the columns their roles.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple, get_args

from rnnviz.data.tables.formats import SPACES, Record, exact_records, joined_records
from rnnviz.data.tables.rows import NO_HEADING, DecimalMark, Row, is_missing, read_number
from rnnviz.data.tables.times import are_dotted_months, is_clock, is_date
from rnnviz.errors import RnnvizError

ColumnKind = Literal["number", "date", "clock", "text"]

SEPARATORS = ("\t", ";", "；", "|", ",", "，", SPACES)  # of equals, the first is taken
MAX_WIDTH = 1000  # columns
HEADING_ROWS = 30  # among which known names are looked for
ENOUGH_ROWS = 8  # to tell a heading from a rare label, or a count from a number's whole part

_LONGEST_VALUE = 60  # characters. A longer cell is text.
_SUMMARY = re.compile(
    r"((grand |sub ?)?totals?|sum|average|mean|[合总總小][计計]|平均值?)[:：]?", re.IGNORECASE
)


class TableChoices(NamedTuple):
    """What the user said. None leaves it to be guessed."""

    separator: str | None = None
    heading: int | None = None  # its line
    decimal: DecimalMark | None = None


@dataclass(frozen=True, eq=False)
class Table:
    """Lines count from 1, as in an editor, and columns from 0."""

    records: list[Record]  # all that hold anything, with the headings and whatever is above them
    separator: str | None  # None in JSON and the like, whose cells need none
    choices: TableChoices
    lines: Sequence[str] = ()  # of a text with separators
    heading: int = NO_HEADING  # its line
    headings: Sequence[str] = ()
    may_be_one_column: bool = False  # of numbers with a decimal comma, though it is read as two
    cell_kinds: dict[str, ColumnKind] = field(default_factory=dict)  # shared by copies, for speed

    def headed(self, line: int) -> "Table":
        cells = next((row.cells for row, _ in self.records if row.line == line), [])
        return replace(self, heading=line, headings=cells)

    @cached_property
    def rows(self) -> list[Row]:
        """Those below the headings."""
        return [row for row, _ in self.records if row.line > self.heading]

    @cached_property
    def joined(self) -> list[int]:
        """The lines that stray quotation marks may have made into one row."""
        if self.separator is None or not any("\n" in source for _, source in self.records):
            return []
        found = list(exact_records(self.lines, self.separator))
        return [line for lines in joined_records(found, self.separator).values() for line in lines]

    @cached_property
    def usual_width(self) -> int:
        """A title or a note may have another. Of equally common ones, it is the last."""
        widths = Counter(len(row.cells) for row in reversed(self.rows))
        return min(widths.most_common(1)[0][0], MAX_WIDTH) if widths else 0

    @property
    def width(self) -> int:
        return min(max(self.usual_width, len(self.headings)), MAX_WIDTH)

    def name(self, column: int) -> str:
        """Empty for a column without a heading."""
        return self.headings[column] if column < len(self.headings) else ""

    def column_named(self, choice: str) -> int:
        """By its heading, or by its number from 1."""
        names = [self.name(column).casefold() for column in range(self.width)]
        if choice and choice.casefold() in names:
            return names.index(choice.casefold())
        if choice in [str(column + 1) for column in range(self.width)]:
            return int(choice) - 1
        listed = ", ".join(self.name(n)[:30] or str(n + 1) for n in range(self.width))
        raise RnnvizError("no_tag_column", name=choice[:40], columns=listed[:300])

    # What the cells hold

    @cached_property
    def _cells(self) -> list[Counter[str]]:
        """Of each column, in the rows that are no narrower than usual."""
        full = [row for row in self.rows if len(row.cells) >= self.usual_width]
        return [Counter(row.cell(column) for row in full) for column in range(self.width)]

    @cached_property
    def kinds(self) -> list[ColumnKind]:
        """A column has the kind of at least half of its cells. Missing ones don't count."""
        kinds: list[ColumnKind] = []
        for cells in self._cells:
            counts = Counter[ColumnKind]()
            for cell, count in cells.items():
                if cell not in self.cell_kinds and not is_missing(cell):
                    self.cell_kinds[cell] = kind_of(cell)
                if cell in self.cell_kinds:
                    counts[self.cell_kinds[cell]] += count
            is_half = [kind for kind in counts if 2 * counts[kind] >= counts.total()]
            kinds.append(next((kind for kind in is_half if kind != "text"), "text"))
        return kinds

    def columns_of(self, kind: ColumnKind) -> list[int]:
        return [column for column, its_kind in enumerate(self.kinds) if its_kind == kind]

    @cached_property
    def shown_decimal(self) -> DecimalMark | None:
        """The chosen mark, or that of the numbers which can be read only one way, such as 2,5."""
        if self.choices.decimal or self.separator is None:
            return self.choices.decimal or "."
        votes = Counter[DecimalMark]()
        for column in self.columns_of("number"):
            if are_dotted_months(self._cells[column]) and len(self.columns_of("number")) > 1:
                continue
            for cell, count in self._cells[column].items():
                marks = [] if cell.isdecimal() else _fitting_marks(cell)
                if len(marks) == 1:
                    votes[marks[0]] += count
        return votes.most_common(1)[0][0] if votes else None

    def decimal(self, columns: Sequence[int]) -> DecimalMark:
        """The mark to read these columns with. Refused if 1.292 could be 1292, or the like."""
        if self.shown_decimal:
            return self.shown_decimal
        has_commas = self.separator == "," and "," in self.records[-1].source
        # Beside a bare 973, though, 1.014 may well be a thousand and fourteen.
        has_hundreds = any(
            re.fullmatch(r"\d{3}", row.cell(n)) for row in self.rows for n in columns
        )
        for row in self.rows:
            for cell in map(row.cell, columns):
                # Those who write a decimal comma don't separate their cells by one.
                is_settled = has_commas and "," not in cell and not has_hundreds
                if not is_settled and read_number(cell, ".") != read_number(cell, ","):
                    raise RnnvizError("decimal", line=row.line, cell=cell[:40])
        return "."

    # Which rows hold values

    def _fits(self, row: Row) -> list[bool]:
        """Whether each cell is of its column's kind. Missing cells and text are left out."""
        cells = [(row.cell(n), kind) for n, kind in enumerate(self.kinds) if kind != "text"]
        return [kind_of(cell) == kind for cell, kind in cells if not is_missing(cell)]

    def holds_values(self, row: Row) -> bool:
        """Whether it has some, and each is of its column's kind."""
        fits = self._fits(row)
        return bool(fits) and all(fits) and not is_summary(row)

    @cached_property
    def values_span(self) -> range:
        """The lines from the first whole row of values to the last, with broken rows that adjoin.

        A title, a row of units or a note is outside it. It is empty if all the columns are text.
        """

        def is_broken(row: Row) -> bool:
            is_blank = all(map(is_missing, row.cells)) and "date" not in self.kinds
            return (any(self._fits(row)) or is_blank) and not is_summary(row)

        first = next((row.line for row in self.rows if self.holds_values(row)), None)
        if first is None:
            return range(0)
        last = next(row.line for row in reversed(self.rows) if self.holds_values(row))
        by_line = {row.line: row for row in self.rows}
        while first - 1 in by_line and is_broken(by_line[first - 1]):
            first -= 1
        while last + 1 in by_line and is_broken(by_line[last + 1]):
            last += 1
        return range(first, last + 1)


def kind_of(cell: str) -> ColumnKind:
    if len(cell) > _LONGEST_VALUE:
        return "text"
    if read_number(cell, ".") is not None or read_number(cell, ",") is not None:
        return "number"
    if is_clock(cell):
        return "clock"
    return "date" if is_date(cell) else "text"


def _fitting_marks(cell: str) -> list[DecimalMark]:
    """The decimal marks with which it is a number."""
    return [mark for mark in get_args(DecimalMark) if read_number(cell, mark) is not None]


def plain(name: str) -> str:
    """A heading, whatever its case and spacing."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name[:_LONGEST_VALUE])).lower()


def is_summary(row: Row) -> bool:
    """A row such as "Total", which is no step."""
    return bool(_SUMMARY.fullmatch(next(filter(None, row.cells), "")))


def is_ramp(numbers: Sequence[float]) -> bool:
    """Whether they go up or down by even steps, as a count or a clock does."""
    if len(numbers) < ENOUGH_ROWS or numbers[0] == numbers[1]:
        return False
    step = numbers[1] - numbers[0]
    return all(math.isclose(b - a, step, rel_tol=0.01) for a, b in pairwise(numbers))


def counts_from_zero(row: Row) -> bool:
    """Whether it counts 0, 1, 2…, as the headings that pandas makes up do."""
    cells = row.cells if row.cells[0].isdecimal() else row.cells[1:]  # past the index's name
    return bool(cells) and cells == [str(column) for column in range(len(cells))]
