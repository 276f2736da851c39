"""From a text to a `Table`: its separator and its headings are guessed, unless they were chosen."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rnnviz.data.disk import lines as lines_of
from rnnviz.data.tables.formats import MAX_LINES, SPACES, Record, named_rows, records, token_records
from rnnviz.data.tables.rows import NO_HEADING, Row, read_number
from rnnviz.data.tables.table import (
    ENOUGH_ROWS,
    HEADING_ROWS,
    SEPARATORS,
    Table,
    TableChoices,
    counts_from_zero,
    is_ramp,
    kind_of,
    plain,
)
from rnnviz.errors import RnnvizError

Cutter = Callable[[Sequence[str], str], Iterator[Record]]  # lines, at a separator


def read_table(text: str, known: re.Pattern[str], choices: TableChoices) -> Table:
    """`known` matches the `plain` names that the task's columns usually have."""
    lines = lines_of(text.rstrip())
    if len(lines) > MAX_LINES:
        raise RnnvizError("lines", limit=f"{MAX_LINES:,}")
    named = _with_named_columns(text, lines, choices)
    table = named or _as_values(_separated(lines, choices, records, fewest=1))
    if not table.records:
        raise RnnvizError("empty_table")
    if named:
        return named
    heading = _heading(table, known) if choices.heading is None else choices.heading
    headed = table.headed(heading)
    cells = list(headed.headings)
    if cells[:1] == ["#"] and len(cells) > headed.usual_width:  # as NumPy marks its headings
        return replace(headed, headings=cells[1:])
    return replace(headed, headings=["", *cells]) if _has_row_names(headed, known) else headed


def token_table(text: str, choices: TableChoices) -> Table:
    """With a token in each row. A token may be anything, so the headings are not guessed."""
    lines = lines_of(text.rstrip())
    table = _with_named_columns(text, lines, choices)
    if table is None:
        half = max(sum(1 for line in lines if line.strip()) // 2, 1)
        table = _separated(lines, choices, token_records, fewest=half)
        table = table.headed(choices.heading or NO_HEADING)
    if not table.records:
        raise RnnvizError("no_sentences")
    return table


def _with_named_columns(text: str, lines: list[str], choices: TableChoices) -> Table | None:
    named = named_rows(text, lines)
    if named is None:
        return None
    names, rows = named
    return Table([Record(row, "") for row in rows if row.cells], None, choices, headings=names)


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


def _separated_by(table: Table, separator: str) -> Table:
    return replace(table, records=list(records(table.lines, separator)), separator=separator)


def _as_values(table: Table) -> Table:
    """Without a number, what spaces separate is prose. And a comma may be a decimal mark."""
    if table.choices.separator:
        return table
    if table.separator == SPACES and not table.columns_of("number"):
        table = _separated_by(table, ",")
    return _with_decimal_commas(table) if table.separator == "," else table


def _with_decimal_commas(table: Table) -> Table:
    """Lines such as 2,28 may be two columns, or one. Only a heading or a choice can tell."""
    pairs = (source for row, source in table.records if len(row.cells) == 2)
    if not any(kind_of(source.strip()) == "number" for source in pairs):
        return table
    body = [record for record in table.records if kind_of(record.source.strip()) == "number"]
    above = [row for row, _ in table.records if row.line < body[0].row.line]
    others = len(table.records) - len(above) - len(body)
    if 2 * others >= len(body) or (above and len(above[-1].cells) > 1):
        return table
    if is_ramp([read_number(row.cells[0], ".") or 0 for row, _ in body]):
        return table
    is_ragged = any(len(row.cells) == 1 for row, _ in body)
    has_thousands = all(read_number(source.strip(), ".") is not None for _, source in body)
    if above or is_ragged or has_thousands or table.choices.decimal == ",":
        return _separated_by(table, ";")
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
        if len(rows) >= ENOUGH_ROWS and lone == [rows[0].cells[end].casefold()]:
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
