"""Rows and numbers as people save them, and the lines that a reader left out."""

import csv
import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rnnviz.errors import RnnvizError
from rnnviz.words import Words

NO_HEADING = 0  # in place of the number of the headings' line

DecimalMark = Literal[".", ","]

_INVISIBLE = "\u200b\ufeff"  # a zero-width space, and a byte order mark
_PLAIN = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([, '][0-9]{3})+(\.[0-9]*)?")
_MISSING = re.compile(r"|[+-]?(nan|inf)|na|n/a|null|none|\.+|[-–—?]+|#[a-z/0]+[!?]?", re.IGNORECASE)
_UNIT = re.compile(  # before a number, or after
    r"^([+-]?)(?:[A-Z]{0,2}\$|[€£¥₹₩₽]) ?| ?(?:[%€£¥$₽元]|°[CF]?|EUR|USD|GBP|CHF|CNY|zł|Kč|kr)$"
)
_SWAP_MARKS = str.maketrans(".,", ",.")
_MOST_NAMED = 12  # runs of lines in one notice


class Row(NamedTuple):
    line: int
    cells: list[str]  # trimmed, and without the empty ones at the end

    def cell(self, column: int | None) -> str:
        """Empty for no column, and for one past the row's end."""
        if column is None or column >= len(self.cells):
            return ""
        return self.cells[column]


def cut(number: int, line: str, delimiter: str | None, *, quoting: bool = True) -> Row:
    """`None` cuts at spaces. A row ends with its line, so a stray quote can't swallow the next."""
    if delimiter and quoting and '"' in line:
        reader = csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
        with suppress(csv.Error):  # a quotation mark that is itself the token
            return Row(number, tidied(next(reader)))
    return Row(number, tidied(line.split(delimiter)))


def tidied(cells: Sequence[str]) -> list[str]:
    """Trimmed, and without the empty ones at the end."""
    tidy = [unicodedata.normalize("NFC", cell).strip().strip(_INVISIBLE) for cell in cells]
    while tidy and not tidy[-1]:
        tidy.pop()
    return tidy


def refuse(key: str, row: Row, **values: object) -> RnnvizError:
    """An error that names the row's line and quotes its start."""
    return RnnvizError(key, line=row.line, text=" ".join(row.cells)[:60], **values)


def read_number(cell: str, decimal: DecimalMark) -> float | None:
    """None if it is no number. The other mark, a space or an apostrophe may separate thousands.

    A currency, degrees or per cent is left off, and an accountant's (520) is −520.
    """
    text = cell
    if not _PLAIN.fullmatch(text):
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
        text = re.sub(r"^(\$? ?)\((.+)\)$", r"-\1\2", text)
        text = _UNIT.sub(r"\1", text)
    if decimal == ",":
        text = text.translate(_SWAP_MARKS)
    if _GROUPED.fullmatch(text):
        text = re.sub("[, ']", "", text)
    if _PLAIN.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    return None


def is_missing(cell: str) -> bool:
    """Whether it is empty, or stands where a value should be, as NaN and #DIV/0! do."""
    return bool(_MISSING.fullmatch(cell))


@dataclass
class Skipped:
    lines: dict[str, list[int]] = field(default_factory=dict)  # by a key of the words' [left_out]

    def add(self, reason: str, line: int) -> None:
        self.lines.setdefault(reason, []).append(line)

    def notices(self, t: Words) -> list[str]:
        """A sentence for each reason."""
        return [
            t(f"left_out.{reason}", lines=named_lines(t, lines))
            for reason, lines in self.lines.items()
        ]


def named_lines(t: Words, lines: Sequence[int]) -> str:
    """Such as "lines 1–3, 7"."""
    if len(lines) == 1:
        return t("left_out.line", line=lines[0])
    runs: list[range] = []
    for line in sorted(lines):
        if runs and runs[-1].stop == line:
            runs[-1] = range(runs[-1].start, line + 1)
        else:
            runs.append(range(line, line + 1))
    names = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_MOST_NAMED]]
    if len(runs) > _MOST_NAMED:
        return t("left_out.many_lines", lines=", ".join(names), count=f"{len(lines):,}")
    return t("left_out.lines", lines=", ".join(names))
