"""What an uploaded model reads: a table of numbers, or a vocabulary.

Each is a form, with a preview of how its file was read and pickers to change that.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from rnnviz.arrays import Array
from rnnviz.data.disk import decode
from rnnviz.data.tables.formats import TableText, table_text
from rnnviz.data.tables.roles import SeriesChoices, series_table
from rnnviz.data.tables.rows import named_lines
from rnnviz.data.tables.series import Series, read_series
from rnnviz.data.tables.table import TableChoices
from rnnviz.data.vocabulary_files import (
    Listing,
    VocabularyLayout,
    guess_vocabulary,
    is_json,
    read_vocabulary,
    special_rows,
)
from rnnviz.errors import RnnvizError
from rnnviz.text.labels import shortened, token_label
from rnnviz.text.vocabulary import UNKNOWN, Vocabulary
from rnnviz.training.table_form import NumbersForm
from rnnviz.ui import turns
from rnnviz.ui.markup import Content, el
from rnnviz.ui.parts import menu, note, notice, refusal, row, table, token
from rnnviz.ui.work import size_of
from rnnviz.words import LANGUAGES, Words

InputKind = Literal["table", "vocabulary"]

_FIRST_ROWS = 6  # in the preview and the picker, which also have the last row
_MOST_NAMED = 12
_TOKEN_LENGTH = 30


@dataclass(frozen=True, eq=False)
class SeriesForm:
    """A table with one set of choices."""

    numbers: NumbersForm
    features: int
    given: TableText

    @property
    def ticked(self) -> tuple[int, ...]:
        """The measurements, unless there are more than the model reads: then the user must say."""
        measured = self.numbers.roles.measured
        guess = tuple(sorted(measured)) if len(measured) <= self.features else ()
        chosen = self.numbers.choices.values
        return guess if chosen is None else chosen

    @cached_property
    def result(self) -> Series | RnnvizError:
        numbers = self.numbers
        count = len(self.ticked)
        try:
            if numbers.table.may_be_one_column and self.features == 1 and not count:
                return read_series(numbers.roles, (0,))  # which asks for the decimal mark
            if numbers.choices.values is None and len(numbers.roles.measured) < self.features:
                return RnnvizError("narrow_table", count=count, width=self.features)
            if count != self.features:
                return RnnvizError("pick_columns", count=count, width=self.features)
            return read_series(numbers.roles, self.ticked, numbers.choices.group)
        except RnnvizError as error:
            return error.bare()

    @classmethod
    def of(cls, given: TableText, features: int) -> "SeriesForm":
        return cls(NumbersForm.of(given.text), features, given)

    @property
    def series(self) -> Series | None:
        """None while the table can't be read."""
        result = self.result
        return None if isinstance(result, RnnvizError) else result

    def answered(self, key: str, value: Any) -> "SeriesForm":
        """The form after the use of the picker that one of `SERIES_KEYS` names."""
        ticked = () if self.features == 1 else self.ticked  # one column replaces the other
        return replace(self, numbers=self.numbers.answered(key, value, ticked))

    def state(self) -> dict[str, object]:
        """What the pickers show."""
        return self.numbers.state(self.series)

    def content(self, t: Words) -> Content:
        numbers, result = self.numbers, self.result
        account: Content
        if isinstance(result, RnnvizError):
            account = refusal(t, result)
        else:
            notices = self.given.notices(t) + result.notices(t)
            account = [numbers.account(t, result), [notice(text) for text in notices]]
        return el(
            "div.stack",
            account,
            numbers.preview(t, self.ticked, self.series),
            note(t("series.ticked")),
            numbers.menus(t, self.series),
            id="series",
        )


@dataclass(frozen=True, eq=False)
class KeptSeries:
    """What stays of a `SeriesForm`, whose table takes many times its file's size."""

    given: TableText
    features: int
    table_choices: TableChoices
    choices: SeriesChoices
    labels: list[str]  # none while the table can't be read
    values: Array
    drawn: dict[str, Content]  # by language
    picked: dict[str, object]

    @classmethod
    def of(cls, form: SeriesForm) -> "KeptSeries":
        series = form.series
        return cls(
            form.given,
            form.features,
            form.numbers.table.choices,
            form.numbers.choices,
            # Copies, since the table's own cells would pin the memory around them
            np.array(series.labels).tolist() if series else [],
            series.values if series else np.zeros((0, form.features)),
            {lang: form.content(Words(lang)) for lang in LANGUAGES},
            form.state(),
        )

    def answered(self, key: str, value: Any) -> "KeptSeries":
        """The table is read again."""
        text = self.given.text
        with turns.reading_file(len(text)):
            read = series_table(text, self.table_choices)
            numbers = NumbersForm.with_choices(text, read, self.choices)
            return self.of(SeriesForm(numbers, self.features, self.given).answered(key, value))

    def state(self) -> dict[str, object]:
        return self.picked

    def content(self, t: Words) -> Content:
        return self.drawn[t.lang]


@dataclass(frozen=True, eq=False)
class VocabularyForm:
    listing: Listing
    vocabulary: Vocabulary

    @classmethod
    def of(cls, text: str, rows: int, layout: VocabularyLayout | None) -> "VocabularyForm":
        listing = read_vocabulary(text, rows, layout)
        return cls(listing, guess_vocabulary(listing.entries))

    def with_unknown(self, answer: object) -> "VocabularyForm":
        offered = {str(number): number for number in [UNKNOWN, *self._offered_rows()]}
        if str(answer) not in offered:
            raise RnnvizError("value", key="unknown")
        vocabulary = self.vocabulary.model_copy(update={"unknown": offered[str(answer)]})
        return replace(self, vocabulary=vocabulary)

    def state(self) -> dict[str, object]:
        return {"unknown": self.vocabulary.unknown}

    def content(self, t: Words) -> Content:
        options = {UNKNOWN: t("vocabulary.zeros")}
        for number in self._offered_rows():
            options[number] = t("vocabulary.row_of", row=number, token=self._name(t, number))
        return el(
            "div.stack",
            self._account(t),
            row(self._preview(t), menu(t("vocabulary.unknown"), "unknown", options)),
            id="vocabulary",
        )

    def _account(self, t: Words) -> Content:
        """What became of every line."""
        listing = self.listing
        read = t(f"vocabulary.read_{self.vocabulary.split}", count=len(listing.entries))
        content = [note(read, t("vocabulary.padded") if listing.padded else None)]
        if listing.skipped:
            lines = named_lines(t, listing.skipped)
            content.append(notice(t("left_out.no_entry", lines=lines)))
        if listing.repeated:
            content.append(notice(t("vocabulary.repeated", tokens=_named(t, listing.repeated))))
        return content

    def _preview(self, t: Words) -> Content:
        shown = self._end_rows()
        head = [t("vocabulary.row"), *map(str, shown)]
        cells: list[Content] = [t("axis.token"), *(token(self._name(t, n)) for n in shown)]
        if len(shown) < len(self.vocabulary):
            head.insert(-1, "…")
            cells.insert(-1, "…")
        return table(t("vocabulary.preview"), head, [cells])

    def _end_rows(self) -> list[int]:
        rows = range(len(self.vocabulary))
        return sorted({*rows[:_FIRST_ROWS], rows[-1]})

    def _offered_rows(self) -> list[int]:
        """Where an unknown token is kept: at either end, or under a name such as <unk>."""
        special = special_rows(self.listing.entries)[:_MOST_NAMED]
        return sorted({*self._end_rows(), *special, self.vocabulary.unknown} - {UNKNOWN})

    def _name(self, t: Words, number: int) -> str:
        entry = self.listing.entries[number]
        return shortened(token_label(entry), _TOKEN_LENGTH) or t("vocabulary.empty")


def _named(t: Words, names: list[str]) -> str:
    named = t("app.comma").join(shortened(name, _TOKEN_LENGTH) for name in names[:_MOST_NAMED])
    return f"{named}…" if len(names) > _MOST_NAMED else named


@dataclass(frozen=True, eq=False)
class InputFile:
    """A table or a vocabulary. Its bytes are kept, so that a new answer can read them again."""

    name: str
    data: bytes
    encoding: str
    layout: VocabularyLayout | None = None  # of a vocabulary's lines, where the visitor chose it

    def read(self, kind: InputKind, size: int) -> KeptSeries | VocabularyForm:
        """`size` is the input's width for a table, and its number of rows for a vocabulary."""
        if kind == "table":
            return KeptSeries.of(SeriesForm.of(table_text(self.data, self.encoding), size))
        return VocabularyForm.of(decode(self.data, self.encoding), size, self.layout)

    @cached_property
    def has_lines(self) -> bool:
        """Whether a layout applies to it."""
        try:
            return not is_json(decode(self.data, self.encoding))
        except RnnvizError:
            return False


@dataclass(frozen=True)
class GivenInput:
    """The file that was given last, and the last that could be read: a refusal loses nothing."""

    file: InputFile
    size: int = 0  # that `form` was read for
    form: KeptSeries | VocabularyForm | None = None
    name: str = ""  # of the file behind `form`
    fault: RnnvizError | None = None  # of `file`

    @cached_property
    def held_bytes(self) -> int:
        return size_of(self)

    def after_reading(self, file: InputFile, kind: InputKind, size: int) -> "GivenInput":
        try:
            return GivenInput(file, size, file.read(kind, size), file.name)
        except RnnvizError as error:
            fault = error.bare()
            if size == self.size:
                return replace(self, file=file, fault=fault)
            return GivenInput(file, size, fault=fault)
