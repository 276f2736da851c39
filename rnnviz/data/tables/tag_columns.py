"""The form of a file of labelled sentences, and the columns of its tokens and its tags."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from rnnviz.data.disk import lines as lines_of
from rnnviz.data.tables import treebanks
from rnnviz.data.tables.formats import SPACES, Record, json_items, records
from rnnviz.data.tables.guessing import token_table
from rnnviz.data.tables.rows import NO_HEADING, Row, refuse
from rnnviz.data.tables.table import HEADING_ROWS, Table, TableChoices, plain
from rnnviz.text.sentence import KNOWN_TAGS

TaggedForm = Literal["slashed", "columns", "conllu"]

FORMS: tuple[TaggedForm, ...] = ("slashed", "columns", "conllu")

# For each role, the headings that name it. An earlier pattern wins over a later one.
_SENTENCE_NAMES = [r"(sentence|sent|句子?)(s|id|no|number|编号|序号|号)?"]
_TOKEN_NAMES = [r"tokens?|words?|form|char(acter)?|词|詞|词语|词元|单词|字"]
_TAG_NAMES = [
    r"tags?|标签|標籤",
    r"u?pos(tags?)?|labels?|partofspeech|词性|詞性|标注",
    r"(xpos|ner|bio|chunk)(tags?)?",
]


class TagColumns(NamedTuple):
    """Columns count from 0. In the slashed form, a row of the table is a sentence's items."""

    form: TaggedForm
    table: Table
    width: int = 0
    token: int = 0
    tag: int = 1
    sentence: int | None = None

    @classmethod
    def of(
        cls,
        text: str,
        choices: TableChoices,
        form: TaggedForm | None = None,
        tag_name: str | None = None,
    ) -> "TagColumns":
        """`tag_name` is a heading, or a number from 1. Any choice rules out a guess of slashed."""
        lines = lines_of(text)
        is_guess = choices == TableChoices() and form is None and tag_name is None
        if form == "conllu" or (form is None and treebanks.is_conllu(lines)):
            columns = _conllu(lines)
        elif form == "slashed" or (is_guess and _is_slashed(text, lines)):
            return cls("slashed", Table(list(records(lines, SPACES)), None, choices, lines))
        else:
            table = token_table(text, choices)
            if choices.heading is None and not table.headings:
                table = table.headed(_heading_line(table, tag_name))
            if is_guess and not _has_tags(table):
                raise refuse("form", table.records[0].row)
            columns = _by_heading(table) if table.headings else _by_position(table)
        if tag_name is None:
            return columns
        return columns.choosing(tag=columns.table.column_named(tag_name))

    def choosing(self, token: int | None = None, tag: int | None = None) -> "TagColumns":
        """Of two columns, the one that is not chosen for the tags has the tokens."""
        chosen = self
        if tag is not None and 0 <= tag < self.width:
            swaps = tag == self.token and self.width == 2
            chosen = chosen._replace(token=self.tag if swaps else self.token, tag=tag)
        if token is not None and 0 <= token < self.width:
            chosen = chosen._replace(token=token)
        if chosen.sentence in (chosen.token, chosen.tag):
            chosen = chosen._replace(sentence=None)
        return chosen

    def name(self, column: int) -> str:
        """Its number from 1, and its heading if it has one."""
        heading = self.table.name(column)[:30]
        return f"{column + 1} ({heading})" if heading else str(column + 1)


def _is_slashed(text: str, lines: list[str]) -> bool:
    return treebanks.has_items(lines) and json_items(text) is None


def _conllu(lines: list[str]) -> TagColumns:
    words = [Record(row, "") for sentence in treebanks.word_rows(lines) for row in sentence]
    table = Table(words, None, TableChoices(), lines, headings=treebanks.NAMES)
    return TagColumns("conllu", table, len(treebanks.NAMES), treebanks.FORM, treebanks.TAG)


def _heading_line(table: Table, tag_name: str | None) -> int:
    """Any cell may be a token or a tag, so it takes `tag_name`, or the names of both."""
    chosen_name = tag_name.casefold() if tag_name and not tag_name.isdecimal() else None
    top = table.rows[:HEADING_ROWS]
    for row in top:
        if chosen_name and len(row.cells) > 1 and chosen_name in map(str.casefold, row.cells):
            return row.line
        tag = _column_named(row.cells, _TAG_NAMES)
        if tag is not None and _column_named(row.cells, _TOKEN_NAMES) is not None:
            return NO_HEADING if _is_among_data(row, tag, top) else row.line
    return NO_HEADING


def _is_among_data(names: Row, tag: int, rows: list[Row]) -> bool:
    """Below a row that has a tag, `word tag` is one more row."""
    if _column_named(names.cells, _SENTENCE_NAMES) is not None:
        return False
    tags = {row.line: row.cells[tag] for row in rows if len(row.cells) == len(names.cells)}
    above = {cell for line, cell in tags.items() if line < names.line}
    below = {cell for line, cell in tags.items() if line > names.line}
    return not above.isdisjoint(below | KNOWN_TAGS)


def _column_named(headings: Sequence[str], patterns: list[str]) -> int | None:
    for pattern in patterns:
        for column, heading in enumerate(headings):
            if "/" not in heading and re.fullmatch(pattern, plain(heading)):
                return column
    return None


def _has_tags(table: Table) -> bool:
    """Lines of prose can be equally long too, but their last words don't repeat as tags do."""
    first = table.headings or table.rows[0].cells
    has_token = _column_named(first, _TOKEN_NAMES) is not None
    has_tag = _column_named(first, _TAG_NAMES) is not None
    if table.headings:
        return has_token and has_tag
    if (has_token or has_tag) and _column_named(first, _SENTENCE_NAMES) is not None:
        return False  # they are headings, and one of the two columns is missing
    ends = [row.cells[-1] for row in table.rows if len(row.cells) == table.width]
    if table.width < 2 or 2 * len(ends) < len(table.rows):
        return False
    if table.width == 2 or table.separator == "\t":
        return True
    return len(set(ends)) < len(ends) or KNOWN_TAGS.issuperset(ends)


def _by_heading(table: Table) -> TagColumns:
    """Without a heading of its own, the token takes the first free column and the tag the last."""
    headings = table.headings
    sentence = _column_named(headings, _SENTENCE_NAMES)
    token = _column_named(headings, _TOKEN_NAMES)
    tag = _column_named(headings, _TAG_NAMES)
    free = set(range(len(headings))) - {sentence, token, tag}
    # With none free, the two share a column, which is refused when the words are read.
    if token is None:
        token = min(free, default=tag or 0)
    if tag is None:
        tag = max(free - {token}, default=token)
    return TagColumns("columns", table, len(headings), token, tag, sentence)


def _by_position(table: Table) -> TagColumns:
    """The token comes first, after any number, and the tag last."""
    width = max(table.width, 2)
    columns = TagColumns("columns", table, width, tag=width - 1)
    rows = [row for row in table.rows if len(row.cells) == width]
    firsts = {row.line: row.cells[0] for row in rows}
    if width == 2:
        seconds = [row.cells[1] for row in rows]
        if KNOWN_TAGS.issuperset(firsts.values()) and not KNOWN_TAGS.issuperset(seconds):
            return columns._replace(token=1, tag=0)
    elif all(cell.isdecimal() for cell in firsts.values()):
        # A sentence's number stays the same from one line to the next. A word's does not.
        repeats = any(firsts.get(line + 1) == cell for line, cell in firsts.items())
        return columns._replace(token=1, sentence=0 if repeats else None)
    return columns
