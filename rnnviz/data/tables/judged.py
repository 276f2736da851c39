"""A table as texts with a label each, such as `text,label`.

Each line that holds anything is used, or noted as skipped, or refused.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rnnviz.data.tables.formats import SPACES, Record
from rnnviz.data.tables.guessing import read_table
from rnnviz.data.tables.rows import Row, Skipped, refuse, tidied
from rnnviz.data.tables.table import Table, TableChoices, plain
from rnnviz.errors import RnnvizError
from rnnviz.text.sentence import Judged, OneCopy
from rnnviz.text.split import chunks, split

MAX_TEXT_TOKENS = 5000  # IMDB's longest review has about 3,000, with its punctuation
MAX_LABELS = 20
MAX_LABEL_LENGTH = 40  # characters

_TEXT_NAMES = (
    r"(review|tweet|comment)?(text|body)|(sentence|review|comment|tweet|message|phrase)s?|content"
    r"|文本|句子|评论|評論|内容|內容|正文|评论内容"
)
_LABEL_NAMES = (
    r"labels?|class|category|\w*sentiment|polarity|target|verdict|tag|标签|標籤|类别|類別|分类|情感"
)
_RATING_NAMES = r"rating|score|overall|stars?|评分|評分|星级"  # the label, if nothing else is
_NUMBER_THEN_TEXT = re.compile(r"[+-]?\d{1,2} +\S.*")
_ADDRESS = re.compile(r"https?://\S+")
_IDLE_END = re.compile(r"(?<=\w)[.。]$|(?<=\d)\.0+$")  # of a label: a full stop, or the .0 of 1.0
_MISSING = ("", "n/a", "#n/a", "nan", "null")  # as programs write an empty cell


def judged_table(text: str, choices: TableChoices) -> Table:
    known = re.compile(f"{_TEXT_NAMES}|{_LABEL_NAMES}|{_RATING_NAMES}")
    table = read_table(text, known, choices)
    is_guess = table.separator is not None and choices.separator is None
    if is_guess and all(_NUMBER_THEN_TEXT.fullmatch(source) for _, source in table.records):
        table = read_table(text, known, choices._replace(separator=SPACES))  # "1 Good, and cheap"
    if table.width < 2:
        raise RnnvizError("no_label_column")
    return table


class JudgedColumns(NamedTuple):
    table: Table
    width: int
    text: int
    label: int

    @classmethod
    def of(cls, table: Table, text: int | None = None, label: int | None = None) -> "JudgedColumns":
        """Those that were not chosen are found by their names, or else by their cells."""
        width = max(len(table.headings), 2) if table.headings else _width(table)
        if label is not None and width <= label < table.width:  # the user knows of more
            width = table.width
        columns = range(width)

        def cells_of(column: int) -> list[str]:
            as_label = cls(table, width, text=0, label=column)
            return [as_label.row(record).cell(column) for record in as_label.records]

        def unlikeness_to_labels(column: int) -> tuple[bool, int, int]:
            """Labels are few, but not one, and short."""
            cells = cells_of(column)
            return len(set(cells)) < 2, len(set(cells)), sum(map(len, cells))

        text = text if text in columns else _column_named(table, _TEXT_NAMES, label)
        label = label if label in columns else _column_named(table, _LABEL_NAMES, text)
        if label is None:
            label = _column_named(table, _RATING_NAMES, text)
        if label is None:
            last_first = (column for column in reversed(columns) if column != text)
            label = min(last_first, key=unlikeness_to_labels)
        if text is None:
            others = (column for column in columns if column != label)
            text = max(others, key=lambda column: _letter_count(cells_of(column)))
        return cls(table, width, text, label)

    @property
    def records(self) -> list[Record]:
        return [record for record in self.table.records if record.row.line > self.table.heading]

    def row(self, record: Record) -> Row:
        """With only two columns, any further separator is the text's own, as in a typed comma."""
        separator = self.table.separator
        if self.width != 2 or len(record.row.cells) <= 2 or separator is None:
            return record.row
        whole = record.source.rstrip(f"{separator} \t")
        cut = whole.partition if self.label == 0 else whole.rpartition
        first, _, second = cut(separator)
        return Row(record.row.line, [cell.strip('"') for cell in tidied([first, second])])


def column_of_labels(table: Table, labels: Sequence[str]) -> int | None:
    """The only column that holds just these labels, if there is one."""
    known = {*map(plain_label, labels), *_MISSING}
    found = [
        column
        for column in range(table.width)
        if all(plain_label(row.cell(column)) in known for row in table.rows)
    ]
    return found[0] if len(found) == 1 else None


def read_judged(
    columns: JudgedColumns, most_tokens: float = math.inf
) -> tuple[list[Judged], Skipped]:
    """Tokens are in lower case. A label keeps the spelling in which it first comes."""
    if columns.text == columns.label:
        raise RnnvizError("same_judged_column")
    skipped = Skipped()
    sentences = []
    spellings: dict[str, str] = {}
    token_count = 0
    one_copy = OneCopy()
    for row in _rows(columns, skipped):
        tokens = split(row.cell(columns.text).lower())
        label = " ".join(chunks(row.cell(columns.label)))
        if not tokens or plain_label(label) in _MISSING:
            skipped.add("no_label" if tokens else "no_text", row.line)
            continue
        if len(label) > MAX_LABEL_LENGTH:
            raise refuse("long_label", row, limit=MAX_LABEL_LENGTH)
        if spellings.setdefault(plain_label(label), label) != label:
            skipped.add("label_spelling", row.line)
        if len(spellings) > MAX_LABELS:
            raise RnnvizError("many_labels", line=row.line, limit=MAX_LABELS)
        if len(tokens) > MAX_TEXT_TOKENS:
            raise refuse("long_judged", row, limit=f"{MAX_TEXT_TOKENS:,}")
        token_count += len(tokens)
        if token_count > most_tokens:
            raise RnnvizError("much_judged", line=row.line, limit=f"{most_tokens:,}")
        sentences.append(Judged(one_copy.of(tokens), spellings[plain_label(label)]))
    if len(spellings) < 2:
        raise RnnvizError("one_label")
    if all(len(tokens) == 1 and tokens[0].isdecimal() for tokens, _ in sentences):
        raise RnnvizError("numbers_for_texts", column=columns.text + 1)
    return sentences, skipped


def plain_label(label: str) -> str:
    """The same for Good, good. and ｇｏｏｄ, and for 1 and 1.0."""
    return _IDLE_END.sub("", unicodedata.normalize("NFKC", label).casefold())


def _rows(columns: JudgedColumns, skipped: Skipped) -> Iterator[Row]:
    """The rows of data."""
    table = columns.table
    for record in table.records:
        line, cells = record.row
        if "\n" in record.source:
            skipped.add("several_lines", line)
        if line == table.heading:
            continue
        if line < table.heading:
            skipped.add("title", line)
            continue
        if cells == table.headings:
            skipped.add("heading", line)
            continue
        if len(cells) > columns.width > 2:
            raise refuse("judged_columns", record.row, count=columns.width)
        if len(cells) > columns.width:
            skipped.add("separator", line)
        yield columns.row(record)


def _width(table: Table) -> int:
    """Without headings. Words in a third column are more likely a text that holds the separator."""
    width = table.usual_width
    is_even = all(len(row.cells) == width for row in table.rows)
    has_quotes = any(f'{table.separator}"' in source for _, source in table.records)
    if table.separator == "\t" or (is_even and has_quotes):  # a program has kept its cells apart
        return width
    wordy = [n for n in range(width) if _letter_count([row.cell(n) for row in table.rows])]
    has_one_text = len(wordy) == 1 or (len(wordy) == 2 and wordy[-1] == width - 1 and wordy[0] > 0)
    return width if is_even and has_one_text else 2


def _letter_count(cells: list[str]) -> int:
    """How many, outside web addresses."""
    return sum(map(str.isalpha, _ADDRESS.sub("", " ".join(cells))))


def _column_named(table: Table, names: str, taken: int | None) -> int | None:
    """The first column with such a heading."""
    found = (n for n, name in enumerate(table.headings) if re.fullmatch(names, plain(name)))
    return next((column for column in found if column != taken), None)
