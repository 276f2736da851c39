"""A user's table: its separator, its headings, and each column's kind, judged from all its cells.

A task then gives the columns their roles. Every guess here can be overruled by a choice.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from rnnviz.data.disk import lines as lines_of
from rnnviz.data.tables.formats import MAX_LINES, SPACES, Record, named_rows, records, token_records
from rnnviz.data.tables.rows import NO_HEADING, DecimalMark, Row, is_missing, read_number
from rnnviz.data.tables.times import are_dotted_months, is_clock, is_date
from rnnviz.errors import RnnvizError

ColumnKind = Literal["number", "date", "clock", "text"]
Cutter = Callable[[Sequence[str], str], Iterator[Record]]  # lines, at a separator

SEPARATORS = ("\t", ";", "；", "|", ",", "，", SPACES)  # of equals, the first is taken
MAX_WIDTH = 1000  # columns
HEADING_ROWS = 30  # among which known names are looked for

_ENOUGH_ROWS = 8  # to tell a heading from a rare label, or a count from a number's whole part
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

    @classmethod
    def read(cls, text: str, known: re.Pattern[str], choices: TableChoices) -> "Table":
        """`known` matches the `plain` names that the task's columns usually have."""
        lines = lines_of(text.rstrip())
        if len(lines) > MAX_LINES:
            raise RnnvizError("lines", limit=f"{MAX_LINES:,}")
        if named := cls._named(text, lines, choices):
            return named
        table = _as_values(_separated(lines, choices, records, fewest=1))
        if not table.records:
            raise RnnvizError("empty_table")
        heading = _heading(table, known) if choices.heading is None else choices.heading
        headed = table.headed(heading)
        cells = list(headed.headings)
        if cells[:1] == ["#"] and len(cells) > headed.usual_width:  # as NumPy marks its headings
            return replace(headed, headings=cells[1:])
        return replace(headed, headings=["", *cells]) if _has_row_names(headed, known) else headed

    @classmethod
    def of_tokens(cls, text: str, choices: TableChoices) -> "Table":
        """With a token in each row. A token may be anything, so the headings are not guessed."""
        lines = lines_of(text.rstrip())
        table = cls._named(text, lines, choices)
        if table is None:
            half = max(sum(1 for line in lines if line.strip()) // 2, 1)
            table = _separated(lines, choices, token_records, fewest=half)
            table = table.headed(choices.heading or NO_HEADING)
        if not table.records:
            raise RnnvizError("no_sentences")
        return table

    @classmethod
    def _named(cls, text: str, lines: list[str], choices: TableChoices) -> "Table | None":
        named = named_rows(text, lines)
        if named is None:
            return None
        names, rows = named
        return cls([Record(row, "") for row in rows if row.cells], None, choices, headings=names)

    def separated_by(self, separator: str) -> "Table":
        return replace(self, records=list(records(self.lines, separator)), separator=separator)

    def headed(self, line: int) -> "Table":
        cells = next((row.cells for row, _ in self.records if row.line == line), [])
        return replace(self, heading=line, headings=cells)

    @cached_property
    def rows(self) -> list[Row]:
        """Those below the headings."""
        return [row for row, _ in self.records if row.line > self.heading]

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
                has_mark = not cell.isdecimal()
                if has_mark and (read_number(cell, ".") is None) != (
                    read_number(cell, ",") is None
                ):
                    votes["," if read_number(cell, ".") is None else "."] += count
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

    @cached_property
    def values_span(self) -> range:
        """The lines from the first whole row of values to the last, with broken rows that adjoin.

        A title, a row of units or a note is outside it. It is empty if all the columns are text.
        """
        typed = [(column, kind) for column, kind in enumerate(self.kinds) if kind != "text"]

        def fits(row: Row) -> list[bool]:
            """For each of its cells that should hold a value, and is not missing."""
            cells = [(row.cell(column), kind) for column, kind in typed]
            return [kind_of(cell) == kind for cell, kind in cells if not is_missing(cell)]

        def is_whole(row: Row) -> bool:
            return any(fits(row)) and all(fits(row)) and not is_summary(row)

        def is_broken(row: Row) -> bool:
            is_blank = all(map(is_missing, row.cells)) and "date" not in self.kinds
            return (any(fits(row)) or is_blank) and not is_summary(row)

        first = next((row.line for row in self.rows if is_whole(row)), None)
        if first is None:
            return range(0)
        last = next(row.line for row in reversed(self.rows) if is_whole(row))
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


def plain(name: str) -> str:
    """A heading, whatever its case and spacing."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name[:_LONGEST_VALUE])).lower()


def is_summary(row: Row) -> bool:
    """A row such as "Total", which is no step."""
    return bool(_SUMMARY.fullmatch(next(filter(None, row.cells), "")))


def is_ramp(numbers: Sequence[float]) -> bool:
    """Whether they go up or down by even steps, as a count or a clock does."""
    if len(numbers) < _ENOUGH_ROWS or numbers[0] == numbers[1]:
        return False
    step = numbers[1] - numbers[0]
    return all(math.isclose(b - a, step, rel_tol=0.01) for a, b in pairwise(numbers))


def counts_from_zero(row: Row) -> bool:
    """Whether it counts 0, 1, 2…, as the headings that pandas makes up do."""
    cells = row.cells if row.cells[0].isdecimal() else row.cells[1:]  # past the index's name
    return bool(cells) and cells == [str(column) for column in range(len(cells))]


# The separator


def _separated(lines: list[str], choices: TableChoices, cut: Cutter, fewest: int) -> Table:
    """By the separator that cuts the most rows into equally many cells. Spaces come last.

    One that is in fewer than `fewest` lines is not tried.
    """
    if choices.separator:
        return Table(list(cut(lines, choices.separator)), choices.separator, choices, lines)
    best, best_share = None, 0.0
    for separator in SEPARATORS:
        is_settled = best_share == 1 or (best and separator == SPACES)
        if is_settled or sum(separator in line for line in lines) < fewest:
            continue
        found = list(cut(lines, separator))
        widths = Counter(len(row.cells) for row, _ in found if len(row.cells) > 1)
        share = max(widths.values(), default=0) / max(len(found), 1)
        if 2 * widths.total() >= len(found) and share > best_share:
            best, best_share = Table(found, separator, choices, lines), share
    return best or Table(list(cut(lines, ",")), ",", choices, lines)


def _as_values(table: Table) -> Table:
    """Without a number, what spaces separate is prose. And a comma may be a decimal mark."""
    if table.choices.separator:
        return table
    if table.separator == SPACES and not table.columns_of("number"):
        table = table.separated_by(",")
    return _with_decimal_commas(table) if table.separator == "," else table


def _with_decimal_commas(table: Table) -> Table:
    """Lines such as 2,28 may be two columns, or one. Only a heading or a choice can tell."""
    body = [record for record in table.records if kind_of(record.source.strip()) == "number"]
    if not any(len(row.cells) == 2 for row, _ in body):
        return table
    above = [row for row, _ in table.records if row.line < body[0].row.line]
    others = len(table.records) - len(above) - len(body)
    if 2 * others >= len(body) or (above and len(above[-1].cells) > 1):
        return table
    if is_ramp([read_number(row.cells[0], ".") or 0 for row, _ in body]):
        return table
    is_ragged = any(len(row.cells) == 1 for row, _ in body)
    has_thousands = all(read_number(source.strip(), ".") is not None for _, source in body)
    if above or is_ragged or has_thousands or table.choices.decimal == ",":
        return table.separated_by(";")
    return replace(table, may_be_one_column=table.choices.decimal is None)


# The headings


def _heading(table: Table, known: re.Pattern[str]) -> int:
    """A row of known names, or the fullest one above the values, or a first row that stands out."""
    rows = table.rows
    first, *below = rows

    def known_columns(row: Row) -> list[int]:
        return [n for n, cell in enumerate(row.cells) if cell and known.fullmatch(plain(cell))]

    for row in rows[:HEADING_ROWS]:
        columns = known_columns(row)
        heads_values = any(n < table.width and table.kinds[n] != "text" for n in columns)
        if len(columns) > 1 or (heads_values and len(row.cells) >= table.width > 1):
            return row.line
    above = [row for row in rows if row.line < table.values_span.start]
    if above:
        return _fullest(above, table.width)
    if _is_numbered(first, below):
        return first.line
    if any(all(row.cell(n) != first.cells[n] for row in below) for n in known_columns(first)):
        return first.line
    return first.line if not table.values_span and _has_the_lone_label(rows) else NO_HEADING


def _fullest(above: list[Row], width: int) -> int:
    """Of the rows that adjoin the last, the first with the most names: units stand under those."""
    block = above[-1:]
    for row in reversed(above[:-1]):
        if row.line + 1 < block[0].line:
            break
        block.insert(0, row)
    if width == 1:
        return block[-1].line
    best = max(block, key=lambda row: min(len(set(row.cells)), width))
    return best.line if len(best.cells) >= width - 1 else NO_HEADING


def _is_numbered(first: Row, below: list[Row]) -> bool:
    """pandas writes a float with its point, so among floats a bare 0 is a heading."""
    if not below or not counts_from_zero(first):
        return False
    if not first.cells[0].isdecimal():
        return not first.cells[0]
    return not all(cell.lstrip("-").isdecimal() for row in below for cell in row.cells)


def _has_the_lone_label(rows: list[Row]) -> bool:
    """Whether the first row's first or last cell is the only one in that place that comes once."""
    if any(len(cell.split()) > 2 for cell in rows[0].cells):
        return False  # that is a text, with a rare label
    for end in (0, -1):
        labels = Counter(row.cells[end].casefold() for row in rows)
        lone = [label for label, count in labels.items() if count == 1]
        if len(rows) >= _ENOUGH_ROWS and lone == [rows[0].cells[end].casefold()]:
            return True
    return False


def _has_row_names(table: Table, known: re.Pattern[str]) -> bool:
    """R writes a name before each row, and no heading for it."""
    if not table.headings or len(table.headings) != table.usual_width - 1:
        return False
    if 4 * sum(len(row.cells) == len(table.headings) for row in table.rows) > len(table.rows):
        return False  # it is the longer rows that are odd
    if table.kinds[0] == "date" and known.fullmatch(plain(table.headings[0])):
        return False  # the dates have their heading, so a number was cut in two
    names = [row.cells[0] for row in table.rows]
    is_among_values = table.kinds[0] != "text" or "text" not in table.kinds[1:]
    return is_among_values and len(set(names)) == len(names)
