"""A visitor's own table, of which a task takes two columns: what is labelled, and its label."""

from abc import abstractmethod
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar, NamedTuple

from rnnviz.data.tables.rows import Row
from rnnviz.data.tables.table import Table, TableChoices
from rnnviz.text.labels import shortened
from rnnviz.training.own_data import OwnData, T
from rnnviz.training.table_form import (
    TABLE_KEYS,
    column_names,
    table_choices,
    table_menus,
    table_state,
    whole_number,
)
from rnnviz.ui.markup import Content, el
from rnnviz.ui.parts import button, menu, row, table
from rnnviz.ui.visit import Action, Visit
from rnnviz.words import Words

PREVIEWED_ROWS = 6

_MOST_CHARACTERS = 70  # of a cell


class ShownColumns(NamedTuple):
    """What the form shows of a table."""

    table: Table
    width: int
    roles: dict[str, int]  # each one's column
    first_rows: list[Row]  # as they were read, with a cell for each role

    def values(self) -> dict[str, object]:
        """What its menus show."""
        roles = {f"{role}_column": column for role, column in self.roles.items()}
        return table_state(self.table) | roles


@dataclass
class OwnColumns(OwnData[T]):
    """Its section of the words also has `ROLE` and `ROLE_column` for each role."""

    takes_workbooks = True
    roles: ClassVar[tuple[str, str]]
    template_name: ClassVar[str]

    guessed_layout: object = None  # how the data is laid out, had the visitor chosen nothing
    choices: TableChoices = field(default_factory=TableChoices)
    chosen_columns: dict[str, int] = field(default_factory=dict)  # by role

    @abstractmethod
    def template(self, lang: str) -> bytes:
        """A table to fill in."""

    def forget_choices_unless_alike(self, guessed: ShownColumns | None) -> None:
        """They last through an edit or a new file, as long as the data is laid out as before."""
        layout = None
        if guessed:
            read = guessed.table
            layout = (read.separator, read.heading, read.headings, guessed.width, guessed.roles)
        if layout != self.guessed_layout:
            self.forget_choices()
        self.guessed_layout = layout

    def forget_choices(self) -> None:
        self.choices = TableChoices()
        self.chosen_columns = {}

    def buttons(self, t: Words) -> Content:
        return button(t("own.template"), {"template": 1})

    def show_columns(self, columns: ShownColumns) -> None:
        def draw(t: Words) -> Content:
            return [row(self.menus(t, columns)), self.preview(t, columns)]

        self.draw_reading(draw, columns.values())

    def actions(self, visit: Visit) -> dict[str, Action]:
        def download_template(_: object) -> None:
            visit.send_file(self.template_name, self.template(visit.t.examples))

        return super().actions(visit) | {
            **{key: partial(self.choose_for_table, key) for key in TABLE_KEYS},
            **{f"{role}_column": partial(self.choose_column, role) for role in self.roles},
            "template": download_template,
        }

    def choose_for_table(self, key: str, value: object) -> None:
        """Its separator or its headings. The columns are then guessed afresh."""
        self.choices = table_choices(self.choices, key, value)
        self.chosen_columns = {}
        self.read_again()

    def choose_column(self, role: str, column: object) -> None:
        self.chosen_columns[role] = whole_number(f"{role}_column", column)
        self.read_again()

    def menus(self, t: Words, columns: ShownColumns) -> Content:
        if not columns.roles:
            return None
        names = column_names(t, columns.table, columns.width)
        return [
            [menu(t(f"{self.section}.{r}_column"), f"{r}_column", names) for r in self.roles],
            table_menus(t, columns.table),
        ]

    def preview(self, t: Words, columns: ShownColumns) -> Content:
        if not (columns.roles and columns.first_rows):
            return None
        rows = []
        for read in columns.first_rows:
            shown = [el("bdi", shortened(cell, _MOST_CHARACTERS)) for cell in read.cells]
            rows.append([el("span.note", str(read.line)), *shown])
        head = [t("layout.line"), *(t(f"{self.section}.{role}") for role in columns.roles)]
        return table(t("layout.first_rows"), head, rows, "data.prose.texts")
