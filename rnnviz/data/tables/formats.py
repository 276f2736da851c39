"""Rows from what programs save: CSV, a workbook, JSON, and fastText's lines. Libraries parse."""

import csv
import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from rnnviz.data.disk import binary_kind, decode
from rnnviz.data.tables.rows import Row, cut, tidied
from rnnviz.errors import RnnvizError
from rnnviz.words import Words

MAX_LINES = 200_000
SPACES = " "  # in place of a separator
JSON_OBJECT = re.compile(r'\s*(\[\s*)?\{\s*"')  # the start of one, or of a list of them

_MAX_UNPACKED_MEGABYTES = 100  # of a workbook
_FASTTEXT = re.compile(r"\s*((?:__label__\S+\s*)+)(.*)")
_QUOTED_TAB = re.compile(r'(^|\t)"[^"\t]+\t[^"\t]+"\t')


class Record(NamedTuple):
    row: Row
    source: str  # as it stands in the file, on several lines if it is quoted so

    @property
    def lines(self) -> range:
        """More than one, if a quoted cell has a line break."""
        return range(self.row.line, self.row.line + self.source.count("\n") + 1)


class TableText(NamedTuple):
    text: str
    sheets: Sequence[str] = ()  # of a workbook. The text is that of the first.

    def notices(self, t: Words) -> list[str]:
        return unread_sheets(t, self.sheets)


def unread_sheets(t: Words, sheets: Sequence[str]) -> list[str]:
    """A notice, if a workbook has more sheets than the first."""
    if len(sheets) < 2:
        return []
    return [t("table.sheets", first=sheets[0], count=len(sheets))]


@contextmanager
def reading_workbook(data: bytes) -> Iterator[None]:
    """Refuses one that is too large, or that the block fails to read."""
    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unpacked > _MAX_UNPACKED_MEGABYTES * 2**20:
            raise RnnvizError("size", limit=_MAX_UNPACKED_MEGABYTES)
        yield
    except RnnvizError:
        raise
    except Exception:  # a damaged file fails in many ways, in three libraries
        raise RnnvizError("bad_workbook") from None


def table_text(data: bytes, encoding: str) -> TableText:
    """A workbook's first sheet becomes CSV, with a line for each of its rows."""
    if binary_kind(data) != "workbook":
        return TableText(decode(data, encoding))
    import pandas as pd  # only here, as it adds much to a server's memory

    with reading_workbook(data):
        book = pd.ExcelFile(io.BytesIO(data), engine="openpyxl")
        sheet = pd.read_excel(book, header=None, dtype=str, na_filter=False, nrows=MAX_LINES + 1)
    cells = sheet.replace({r"\s*[\r\n]\s*": " ", r"(?<=\d) 00:00:00$": ""}, regex=True)
    # The last comma shows that commas separate cells, even where there is only one column.
    text = cells.to_csv(header=False, index=False, lineterminator=",\n")
    return TableText(text, [str(name) for name in book.sheet_names])


def records(lines: Sequence[str], separator: str) -> Iterator[Record]:
    """Those that hold anything, tidied."""
    if separator == SPACES:
        rows = (cut(number, line, None) for number, line in enumerate(lines, 1))
        yield from (Record(row, lines[row.line - 1]) for row in rows if row.cells)
        return
    for row, source in exact_records(lines, separator):
        if cells := tidied(row.cells):
            yield Record(Row(row.line, cells), source)


def exact_records(lines: Sequence[str], separator: str) -> Iterator[Record]:
    """All, as they are written. Quotation marks that CSV can't explain belong to the text."""
    is_padded = _is_padded(lines, separator)
    start = 0
    while start < len(lines):
        rest = (lines[index] + "\n" for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=is_padded, strict=True)
        try:
            cells, length = next(reader), reader.line_num
        except csv.Error:
            cells, length = lines[start].split(separator), 1
        yield Record(Row(start + 1, cells), "\n".join(lines[start : start + length]))
        start += length


def joined_records(found: Sequence[Record], separator: str) -> dict[int, range]:
    """By its index, the lines of each exact record that stray quotation marks may have joined.

    A real cell on several lines can look the same, so these are read as CSV says, and reported.
    """
    widths = Counter(len(row.cells) for row, source in found if row.cells and "\n" not in source)
    width = max(widths, key=widths.__getitem__, default=1)
    return {
        index: record.lines
        for index, record in enumerate(found)
        if "\n" in record.source and _may_be_rows(record, separator, width)
    }


def _may_be_rows(record: Record, separator: str, width: int) -> bool:
    """Joined rows leave their separators inside the cell that has the line break."""
    cells = record.row.cells
    swallowed = sum(cell.count(separator) for cell in cells if "\n" in cell)
    if len(cells) != width:
        return swallowed > 0
    is_full = [line.count(separator) + 1 >= width for line in record.source.split("\n")[1:]]
    return swallowed + 1 >= width and (is_full[-1] or 2 * sum(is_full) > len(is_full))


def _is_padded(lines: Sequence[str], separator: str) -> bool:
    """Whether spaces stand before a quoted cell, as in `1, "a"`. Inside one they are its text."""
    cell_start = rf"(?:^|{re.escape(separator)})"
    quoted_cell = r'"[^"]*(?:""[^"]*)*"'
    cells = re.finditer(rf'{cell_start}(?:{quoted_cell}|(?P<pad> +)")', "\n".join(lines), re.M)
    return any(cell["pad"] for cell in cells)


def token_records(lines: Sequence[str], separator: str) -> Iterator[Record]:
    """Each ends with its line, since a quotation mark may be a token."""
    quoting = separator != "\t" or was_quoted(lines)
    for number, line in enumerate(lines, 1):
        row = cut(number, line, None if separator == SPACES else separator, quoting=quoting)
        if row.cells:
            yield Record(row, line)


def was_quoted(lines: Sequence[str]) -> bool:
    """Between tabs a quotation mark is text, unless it is plain that a program added them.

    A spreadsheet or pandas quotes a cell that holds a comma, tab or quote, and R quotes every cell.
    None of them leaves a quotation mark on its own.
    """
    has_signs = False
    for line in (line for line in lines if '"' in line):
        cells = line.split("\t")
        if '"' in cells:
            return False
        quoted = [cell[1:-1] for cell in cells if len(cell) > 2 and cell[0] == cell[-1] == '"']
        holds_a_mark = any("," in text or '""' in text for text in quoted)
        if len(quoted) > 1 or holds_a_mark or _QUOTED_TAB.search(line):
            has_signs = True
    return has_signs


def json_items(text: str) -> dict[int, Any] | None:
    """By their lines, the values of JSON Lines. Else by their places, the items of a document.

    None if it is neither.
    """
    if not text.lstrip().startswith(("[", "{")):
        return None
    try:
        document = json.loads(text)
        return dict(enumerate(document if isinstance(document, list) else [document], 1))
    except (ValueError, RecursionError):
        pass
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    items = {}
    for number, line in lines.items():
        try:
            items[number] = json.loads(line)
        except (ValueError, RecursionError):
            if items or JSON_OBJECT.match(text):
                raise RnnvizError("bad_json", line=number) from None
            return None
    return items


def named_rows(text: str, lines: Sequence[str]) -> tuple[list[str], list[Row]] | None:
    """The columns' names and the rows of JSON, or of fastText's lines. None for other text."""
    if _FASTTEXT.match(text):
        return ["label", "text"], _fasttext_rows(lines)
    items = json_items(text)
    if items is None:
        return None
    if len(items) == 1 and isinstance(items.get(1), dict):
        items = _unwrapped(items[1])
    for number, item in items.items():
        if item is None or isinstance(item, int | float):
            items[number] = {"value": item}
        elif not isinstance(item, dict):
            raise RnnvizError("json_table", line=number)
    names = list(dict.fromkeys(name for item in items.values() for name in item))
    rows = [Row(line, tidied([_cell(item.get(n)) for n in names])) for line, item in items.items()]
    return names, rows


def _fasttext_rows(lines: Sequence[str]) -> list[Row]:
    rows = []
    for number, line in enumerate(lines, 1):
        if found := _FASTTEXT.fullmatch(line):
            label = found[1].replace("__label__", "")
            rows.append(Row(number, tidied([label.strip(" ,"), found[2].lstrip(", ")])))
        elif line.strip():
            rows.append(Row(number, tidied(["", line])))
    return rows


def _unwrapped(document: dict[str, Any]) -> dict[int, Any]:
    """The rows of one object: under one key, or a row or a column under each, as pandas writes."""
    values = list(document.values())
    lists = [value for value in values if isinstance(value, list) and dict in map(type, value)]
    if lists:
        longest = max(lists, key=len)
        return dict(enumerate(longest, 1))
    for value in values:  # columns, beside notes on them
        if isinstance(value, dict) and set(map(type, value.values())) == {list}:
            return _unwrapped(value)
    cells = [value if isinstance(value, dict) else {"value": value} for value in values]
    is_index = all(key[:1].isdecimal() for key in document) and list not in map(type, values)
    if is_index and len(cells) > max(map(len, cells), default=0):
        indexed = [{"": key, **row} for key, row in zip(document, cells, strict=True)]
        return dict(enumerate(indexed, 1))
    if document.keys() == {"columns", "index", "data"}:
        with suppress(TypeError):
            names = ["", *map(str, document["columns"])]
            pairs = zip(document["index"], document["data"], strict=False)
            rows = [[index, *row] for index, row in pairs]
            return {n: dict(zip(names, row, strict=False)) for n, row in enumerate(rows, 1)}
    if not all(isinstance(column, list | dict) for column in values):
        return {1: document}
    by_index: dict[object, dict[str, Any]] = {}
    for name, column in document.items():
        for index, value in column.items() if isinstance(column, dict) else enumerate(column):
            by_index.setdefault(index, {"": index})[name] = value
    return dict(enumerate(by_index.values(), 1))


def _cell(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode()  # JSON can hold half of a surrogate pair
