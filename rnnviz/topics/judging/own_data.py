"""A visitor's own texts with a label each: read, and previewed."""

from dataclasses import dataclass

from rnnviz.data.spreadsheet import to_csv
from rnnviz.data.tables.judged import (
    MAX_LABELS,
    MAX_TEXT_TOKENS,
    JudgedColumns,
    judged_table,
    read_judged,
)
from rnnviz.data.tables.rows import Row
from rnnviz.data.tables.table import TableChoices
from rnnviz.errors import RnnvizError
from rnnviz.topics.judging.task import Judging, reviews
from rnnviz.training.own_columns import PREVIEWED_ROWS, OwnColumns, ShownColumns
from rnnviz.training.own_data import MAX_DATA_TOKENS
from rnnviz.ui.markup import Content, el, say
from rnnviz.ui.parts import note
from rnnviz.words import Words

_TEMPLATE_ONE_IN = 3  # of the grammar's sentences


@dataclass
class OwnJudged(OwnColumns[Judging]):
    section = "own_judged"
    roles = ("text", "label")
    template_name = "rnnviz-reviews.csv"

    def read(self, text: str) -> Judging:
        columns = JudgedColumns.of(judged_table(text, TableChoices()))
        guessed = _shown(columns)
        self.show_columns(guessed)  # so that the menus stay, if a choice is refused
        self.forget_choices_unless_alike(guessed)
        if self.choices != TableChoices() or self.chosen_columns:
            try:
                table = judged_table(text, self.choices)
            except RnnvizError:
                self.forget_choices()
                raise
            columns = JudgedColumns.of(table, **self.chosen_columns)
            self.show_columns(_shown(columns))
        sentences, self.skipped = read_judged(columns, MAX_DATA_TOKENS)
        return self.task if self.task and self.task.sentences == sentences else Judging(sentences)

    def introduction(self, t: Words) -> Content:
        limits = {
            "labels": MAX_LABELS,
            "text": f"{MAX_TEXT_TOKENS:,}",
            "tokens": f"{MAX_DATA_TOKENS:,}",
        }
        return el("p", say(t, "own_judged.forms", **limits))

    def contents(self, t: Words) -> Content:
        if self.task is None:
            return None
        return note(f"{self.file_name} · " if self.file_name else None, counts(t, self.task))

    def template(self, lang: str) -> bytes:
        task = reviews(lang)
        some = task.sentences[::_TEMPLATE_ONE_IN]
        return to_csv([("text", "label"), *((task.text(tokens), label) for tokens, label in some)])


def _shown(columns: JudgedColumns) -> ShownColumns:
    roles = {"label": columns.label, "text": columns.text}
    first = map(columns.row, columns.records[:PREVIEWED_ROWS])
    rows = [Row(row.line, [row.cell(columns.label), row.cell(columns.text)]) for row in first]
    return ShownColumns(columns.table, columns.width, roles, rows)


def counts(t: Words, task: Judging) -> str:
    labels = [
        t("judge.label_count", label=label, count=f"{count:,}")
        for label, count in task.label_counts.items()
    ]
    return t(
        "judge.counts",
        sentences=f"{len(task.sentences):,}",
        labels=t("app.comma").join(labels),
        held=f"{len(task.held_out):,}",
        known=f"{len(task.input.vocabulary):,}",
    )
