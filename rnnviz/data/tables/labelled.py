"""Labelled sentences: `token/TAG` lines, columns with or without headings, or CoNLL-U.

Each line that holds anything is used, or noted as skipped, or refused.
"""

import json
import math
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby, islice, pairwise, zip_longest
from typing import NamedTuple

from rnnviz.data.tables import treebanks
from rnnviz.data.tables.formats import SPACES, was_quoted
from rnnviz.data.tables.judged import plain_label
from rnnviz.data.tables.rows import Row, Skipped, refuse
from rnnviz.data.tables.table import TableChoices
from rnnviz.data.tables.tag_columns import TagColumns
from rnnviz.errors import RnnvizError
from rnnviz.text.sentence import OneCopy, Sentence
from rnnviz.text.split import chunks
from rnnviz.words import Words

MAX_SENTENCE = 1000
MAX_TAGS = 500

_DOCUMENT_START = "-DOCSTART-"  # a row of CoNLL-2003 that is no token


class Word(NamedTuple):
    sentence: object  # changes where a new sentence starts
    line: int
    token: str
    tag: str


class Labelled(NamedTuple):
    sentences: list[Sentence]
    skipped: Skipped


def read_labelled(text: str) -> list[Sentence]:
    """Only the sentences, with the whole layout guessed."""
    return read_as(TagColumns.of(text, TableChoices())).sentences


def read_as(columns: TagColumns, most_tokens: float = math.inf) -> Labelled:
    @cache  # which also keeps one copy of each string
    def tidy(cell: str) -> str:
        return " ".join(chunks(cell))

    skipped = Skipped()
    sentences = []
    seen_tags = set()
    spellings: dict[str, str] = {}
    token_count = 0
    one_copy = OneCopy()
    for _, group in groupby(words_of(columns, skipped), lambda word: word.sentence):
        words = list(islice(group, MAX_SENTENCE + 1))
        tokens = one_copy.of(tidy(word.token) for word in words)
        tags = one_copy.of(tidy(word.tag) for word in words)
        for word, token, tag in zip(words, tokens, tags, strict=True):
            if not token:
                raise RnnvizError("no_token", line=word.line)
            if tag in ("", "_"):
                raise RnnvizError("no_tag", line=word.line, token=token[:40])
            if tag in seen_tags:
                continue
            seen_tags.add(tag)
            if spellings.setdefault(plain_label(tag), tag) != tag:
                skipped.add("tag_spelling", word.line)  # kept: some tag sets have n and N
            if len(seen_tags) > MAX_TAGS:
                raise RnnvizError("tags", line=word.line, limit=MAX_TAGS)
        if len(words) > MAX_SENTENCE:
            raise RnnvizError("sentence", line=words[0].line, limit=MAX_SENTENCE)
        token_count += len(words)
        if token_count > most_tokens:
            raise RnnvizError("data", line=words[0].line, limit=f"{most_tokens:,}")
        sentences.append(Sentence(tokens, tags))
    if not sentences:
        raise RnnvizError("no_sentences")
    return Labelled(sentences, skipped)


def described(t: Words, columns: TagColumns) -> str:
    """How the file is read, in a sentence or two."""
    table = columns.table
    if columns.form != "columns":
        parts = [t(f"layout.{columns.form}")]
    elif table.heading:
        parts = [t("layout.headed", count=columns.width, line=table.heading)]
    else:
        parts = [t("layout.unheaded" if table.separator else "layout.json", count=columns.width)]
    if columns.form != "slashed":
        token, tag = columns.name(columns.token), columns.name(columns.tag)
        parts.append(t("layout.roles", token=token, tag=tag))
    if columns.sentence is not None:
        parts.append(t("layout.numbered", column=columns.name(columns.sentence)))
    if table.separator == "\t" and was_quoted(table.lines):
        parts.append(t("layout.quoted"))
    return "".join(parts)


def words_of(columns: TagColumns, skipped: Skipped) -> Iterator[Word]:
    if columns.form == "slashed":
        return _slashed_words(columns, skipped)
    if columns.token == columns.tag:
        raise RnnvizError("same_column", column=columns.name(columns.tag))
    if columns.form == "conllu":
        return _conllu_words(columns, skipped)
    rows = columns.table.rows
    if columns.table.separator is None and rows[0].cell(columns.token).startswith('["'):
        return _listed_words(columns)
    _check_sentence_ends(columns)
    return _table_words(columns, _table_rows(columns, skipped))


def _conllu_words(columns: TagColumns, skipped: Skipped) -> Iterator[Word]:
    sentence = 0
    for line, cells in columns.table.rows:
        if cells[treebanks.ID] == "1":
            sentence += 1
        yield Word(sentence, line, cells[columns.token], cells[columns.tag])
    used = {row.line for row in columns.table.rows}
    for number, text in enumerate(columns.table.lines, 1):
        if number not in used and text.strip():
            skipped.add("comment" if text.lstrip().startswith("#") else "no_word", number)


def _slashed_words(columns: TagColumns, skipped: Skipped) -> Iterator[Word]:
    for (number, items), source in columns.table.records:
        if source.startswith("# "):
            skipped.add("comment", number)
            continue
        if treebanks.LINE_ID.fullmatch(items[0]):
            skipped.add("line_id", number)
            items = items[1:]
        plain_items = treebanks.ungrouped(items)
        if plain_items != items:
            skipped.add("group", number)
        for item in plain_items:
            token, tag = treebanks.token_and_tag(item)
            yield Word(sentence=number, line=number, token=token, tag=tag)


def _listed_words(columns: TagColumns) -> Iterator[Word]:
    """JSON with a sentence in each row, as a list of tokens and a list of tags."""
    for row in columns.table.rows:
        try:
            tokens, tags = (json.loads(row.cell(n)) for n in (columns.token, columns.tag))
        except ValueError:
            raise refuse("form", row) from None
        if not (tokens and isinstance(tokens, list) and isinstance(tags, list)):
            raise refuse("form", row)
        for pair in zip_longest(tokens, tags):
            token, tag = ("" if item is None else str(item) for item in pair)
            yield Word(sentence=row.line, line=row.line, token=token, tag=tag)


def _check_sentence_ends(columns: TagColumns) -> None:
    """In one unbroken table, a column that we don't know may be what tells the sentences apart."""
    table = columns.table
    if not table.headings or columns.sentence is not None or columns.width <= 2:
        return
    if all(below.line == above.line + 1 for above, below in pairwise(table.rows)):
        raise refuse("no_sentence_column", Row(table.heading or 1, list(table.headings)))


def _table_rows(columns: TagColumns, skipped: Skipped) -> Iterator[Row]:
    """The rows of data. Whatever ends a sentence comes as an empty row."""
    table = columns.table

    @cache
    def usual_cells() -> set[tuple[int, str]]:
        """As (column, cell), after the first column, in the lines that can't be comments."""
        rows = (row for row, source in table.records if not source.startswith("#"))
        return {cell for row in rows for cell in enumerate(row.cells[1:], 1)}

    def is_comment(row: Row, source: str) -> bool:
        """`# like this`. The token # has as many cells as any other, and cells like theirs."""
        if not source.startswith("# "):
            return False
        if row.cells[0] != "#":
            return True
        if table.separator != SPACES or len(row.cells) <= 2:
            return False
        return len(row.cells) != columns.width or usual_cells().isdisjoint(enumerate(row.cells))

    last_line = 0
    for row, source in table.records:
        if row.line > last_line + 1:
            yield Row(last_line + 1, [])
        last_line = row.line
        if row.line == table.heading:
            continue
        if is_comment(row, source):
            skipped.add("comment", row.line)
        elif row.line < table.heading:
            skipped.add("title", row.line)
        elif row.cells == table.headings or row.cells[0] == _DOCUMENT_START:
            skipped.add("heading" if row.cells == table.headings else "document", row.line)
            yield Row(row.line, [])
        else:
            yield row


def _table_words(columns: TagColumns, rows: Iterator[Row]) -> Iterator[Word]:
    """A sentence ends where its column changes or, without that column, at an empty row."""
    table, width = columns.table, columns.width
    # Between spaces, nothing shows which cell a short row lacks.
    needs_every_cell = table.separator == SPACES and not table.heading and width > 2
    sentence = ""
    seen_sentences = set()
    for row in rows:
        if not row.cells:
            if columns.sentence is None:
                sentence = str(row.line)
            continue
        if len(row.cells) > width:
            raise refuse("columns", row, count=width)
        if len(row.cells) < width and needs_every_cell:
            raise refuse("few_columns", row, count=width)
        sentence_cell = unicodedata.normalize("NFKC", row.cell(columns.sentence))
        if sentence_cell not in ("", sentence):  # an empty cell continues the one above
            sentence = sentence_cell
            if sentence in seen_sentences:
                raise refuse("scattered", row, sentence=sentence[:40])
            seen_sentences.add(sentence)
        yield Word(sentence, row.line, row.cell(columns.token), row.cell(columns.tag))
