"""Tables for spreadsheets, such as a trace's hidden states."""

import csv
import io
from collections.abc import Iterable

from rnnviz.core.network import DIRECTIONS
from rnnviz.core.trace import Trace
from rnnviz.text.labels import step_number

CSV_ENCODING = "utf-8-sig"  # Excel needs the byte order mark to read UTF-8

_NEED_AN_APOSTROPHE = ("=", "+", "-", "@", "＝", "＋", "－", "＠", "'", "\t", "\r", "\n")


def to_csv(rows: Iterable[Iterable[object]]) -> bytes:
    return csv_text(rows).encode(CSV_ENCODING)


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Every CSV file is written here, so that no text in one can run as a formula."""
    table = io.StringIO()
    csv.writer(table).writerows(map(_escaped, row) for row in rows)
    return table.getvalue()


def _escaped(cell: object) -> object:
    """An apostrophe marks a cell as text. A spreadsheet may skip spaces before a formula."""
    if isinstance(cell, str) and cell.lstrip(" ").startswith(_NEED_AN_APOSTROPHE):
        return f"'{cell}"
    return cell


def unescaped(cell: str) -> str:
    """A cell of a file that `to_csv` wrote, as it was before."""
    return cell[1:] if _escaped(cell[1:]) == cell else cell


def states_csv(trace: Trace) -> bytes:
    """A row for each step, layer and direction, and a column for each unit, at full precision."""
    units = [f"h{unit + 1}" for unit in range(trace.hidden)]
    rows: list[list[object]] = [["step", "token", "layer", "direction", *units]]
    for layer, direction in trace.passes:
        states = trace["h"][layer, direction].tolist()  # [steps, hidden]
        for step, token in enumerate(trace.tokens):
            place = [step_number(trace.tokens, step), token, layer + 1, DIRECTIONS[direction]]
            rows.append([*place, *states[step]])
    return to_csv(rows)
