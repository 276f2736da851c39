"""A visitor's own labelled sentences: read, and previewed."""

from dataclasses import dataclass
from itertools import islice

from rnnviz.data.spreadsheet import to_csv
from rnnviz.data.tables.labelled import described, read_as, words_of
from rnnviz.data.tables.rows import Row, Skipped
from rnnviz.data.tables.table import TableChoices
from rnnviz.data.tables.tag_columns import FORMS, TagColumns, TaggedForm
from rnnviz.errors import RnnvizError
from rnnviz.text.sentence import Sentence
from rnnviz.topics.tagging.corpus import built_in, held_out_from
from rnnviz.topics.tagging.tag_table import tagged
from rnnviz.topics.tagging.task import Tagging
from rnnviz.training.own_columns import PREVIEWED_ROWS, OwnColumns, ShownColumns
from rnnviz.training.own_data import MAX_DATA_TOKENS
from rnnviz.ui.markup import Content, el, say
from rnnviz.ui.parts import menu, note, row
from rnnviz.ui.visit import Action, Visit
from rnnviz.words import Words

PREVIEWED = 12  # sentences

_TEMPLATE_ONE_IN = 40  # of the grammar's sentences


@dataclass
class OwnSentences(OwnColumns[Tagging]):
    section = "own"
    roles = ("token", "tag")
    template_name = "rnnviz-template.csv"

    chosen_form: TaggedForm | None = None

    def read(self, text: str) -> Tagging:
        try:
            columns = TagColumns.of(text, TableChoices())
        except RnnvizError:  # a choice of form may mend it
            columns = None
            self.draw_reading(lambda t: row(_form_menu(t, {"": "–"})), {"data_form": ""})
        self.forget_choices_unless_alike(_shown(columns) if columns else None)
        if columns is None or self.chosen_form or self.choices != TableChoices():
            columns = TagColumns.of(text, self.choices, self.chosen_form)
        columns = columns.choosing(**self.chosen_columns)
        self._show_form(columns)
        sentences, self.skipped = read_as(columns, MAX_DATA_TOKENS)
        corpus = held_out_from(sentences)
        return self.task if self.task and self.task.corpus == corpus else Tagging(corpus)

    def forget_choices(self) -> None:
        super().forget_choices()
        self.chosen_form = None

    def introduction(self, t: Words) -> Content:
        return el("p", say(t, "own.forms"))

    def _show_form(self, columns: TagColumns) -> None:
        shown = _shown(columns)

        def draw(t: Words) -> Content:
            menus = row(_form_menu(t, {}), self.menus(t, shown))
            return [menus, self.preview(t, shown), note(described(t, columns))]

        self.draw_reading(draw, shown.values() | {"data_form": columns.form})

    def contents(self, t: Words) -> Content:
        if self.task is None:
            return None
        first = self.task.corpus.sentences[:PREVIEWED]
        about = t("train.preview", count=len(first))
        shown = data_preview(t, self.task, first, about, self.file_name)
        return el("details", shown, open="", id="data")

    def actions(self, visit: Visit) -> dict[str, Action]:
        return super().actions(visit) | {"data_form": self.choose_form}

    def choose_form(self, name: object) -> None:
        """The headings and columns are guessed afresh."""
        self.forget_choices()
        self.chosen_form = name if name in FORMS else None
        self.read_again()

    def template(self, lang: str) -> bytes:
        rows: list[list[object]] = [["sentence", "token", "tag"]]
        for number, sentence in enumerate(built_in(lang).training[::_TEMPLATE_ONE_IN], start=1):
            for token, tag in zip(sentence.tokens, sentence.tags, strict=True):
                rows.append([number, token, tag])
        return to_csv(rows)


def _form_menu(t: Words, first: dict[str, str]) -> Content:
    forms: dict[str, str] = {form: t(f"layout.form_{form}") for form in FORMS}
    return menu(t("layout.form"), "data_form", first | forms)


def _shown(columns: TagColumns) -> ShownColumns:
    """The slashed form has no columns to choose."""
    roles = {} if columns.form == "slashed" else {"token": columns.token, "tag": columns.tag}
    try:
        words = list(islice(words_of(columns, Skipped()), PREVIEWED_ROWS))
    except RnnvizError:  # reading the whole gives the same refusal, which the form shows
        words = []
    rows = [Row(word.line, [word.token, word.tag]) for word in words]
    return ShownColumns(columns.table, columns.width, roles, rows)


def data_preview(
    t: Words, task: Tagging, sample: list[Sentence], about: str, file_name: str = ""
) -> Content:
    """What a `details` holds: the size of the data, and a sample of its sentences."""
    corpus = task.corpus
    counts = t(
        "train.data",
        sentences=len(corpus.training) + len(corpus.held_out),
        tokens=task.tag_counts.total(),
        tags=len(task.tag_counts),
        held=len(corpus.held_out),
    )
    listed = [tagged(t, sentence, task.ambiguous_anywhere) for sentence in sample]
    summary = el("summary", f"{file_name} · " if file_name else None, counts)
    return [summary, note(about), el("div.beside.sentences", listed)]
