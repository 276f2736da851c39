"""The controls of a user's table. Every guess stands in a menu, where it can be changed."""

from dataclasses import dataclass
from typing import Any, Self

from rnnviz.data.tables.formats import SPACES
from rnnviz.data.tables.roles import Roles, SeriesChoices, series_table
from rnnviz.data.tables.rows import NO_HEADING, DecimalMark
from rnnviz.data.tables.series import Series
from rnnviz.data.tables.table import SEPARATORS, Table, TableChoices, counts_from_zero
from rnnviz.errors import RnnvizError
from rnnviz.text.labels import shortened
from rnnviz.ui.markup import Content, el
from rnnviz.ui.parts import button, menu, note, notice, row, table
from rnnviz.words import Words

TABLE_KEYS = ("table_separator", "table_heading")
SERIES_KEYS = (
    *TABLE_KEYS,
    *("table_decimal", "table_first", "table_last", "table_time", "table_column", "table_group"),
)

_MARKS: dict[str, DecimalMark] = {".": ".", ",": ","}
_SEPARATOR_NAMES = {"\t": "tab", SPACES: "spaces"}
_NO_TIME = -1
_PREVIEWED_ROWS = 4
_MOST_OPTIONS = 200
_OFFERED_LINES = 10  # on each side of the one that is chosen
_CELL_CHARACTERS = 30
_LINE_CHARACTERS = 18  # in a menu


def whole_number(key: str, value: Any) -> int:
    """What the control for `key` sent."""
    try:
        return int(value)
    except (ValueError, TypeError):
        raise RnnvizError("value", key=key) from None


# Any table


def table_choices(choices: TableChoices, key: str, value: Any) -> TableChoices:
    """After the use of the menu that one of `TABLE_KEYS` names."""
    number = whole_number(key, value)
    if key == "table_separator" and 0 <= number < len(SEPARATORS):
        return TableChoices(SEPARATORS[number], decimal=choices.decimal)
    if key == "table_heading" and number >= 0:
        return choices._replace(heading=number)
    raise RnnvizError("value", key=key)


def table_state(read: Table) -> dict[str, object]:
    if read.separator is None:
        return {}
    return {"table_separator": SEPARATORS.index(read.separator), "table_heading": read.heading}


def table_menus(t: Words, read: Table) -> Content:
    """JSON and the like leave nothing to choose."""
    if read.separator is None:
        return None
    separators = {}
    for index, mark in enumerate(SEPARATORS):
        if mark in _SEPARATOR_NAMES:
            separators[index] = t(f"table.{_SEPARATOR_NAMES[mark]}")
        else:
            separators[index] = mark if mark.isascii() else t("table.full_width", mark=mark)
    headings = {NO_HEADING: t("layout.no_heading")} | _lines_around(read, read.heading)
    return [
        None if _is_sheet(read) else menu(t("table.separator"), "table_separator", separators),
        menu(t("layout.heading"), "table_heading", headings),
    ]


def column_names(t: Words, read: Table, width: int) -> dict[int, str]:
    return {
        column: shortened(read.name(column), _CELL_CHARACTERS) or t("table.column", n=column + 1)
        for column in range(min(width, _MOST_OPTIONS))
    }


def _is_sheet(read: Table) -> bool:
    """Every line from a workbook ends with a comma, which leaves no doubt of the separator."""
    is_guessed = read.separator == "," and not read.choices.separator
    return is_guessed and all(source.endswith(",") for _, source in read.records)


def _lines_around(read: Table, line: int) -> dict[int, str]:
    earlier = sum(record.row.line < line for record in read.records)
    near = read.records[max(0, earlier - _OFFERED_LINES) : earlier + _OFFERED_LINES + 1]
    texts = {row.line: source for row, source in near}
    if read.separator is None or _is_sheet(read):
        texts = {row.line: " · ".join(filter(None, row.cells)) for row, _ in near}
    return {n: f"{n}: {shortened(text, _LINE_CHARACTERS)}" for n, text in texts.items()}


# A table of numbers


@dataclass(frozen=True, eq=False)
class NumbersForm:
    """A text with the user's choices. An answer makes a new one."""

    text: str
    table: Table
    choices: SeriesChoices
    roles: Roles

    @classmethod
    def of(cls, text: str) -> Self:
        return cls.with_choices(text, series_table(text, TableChoices()), SeriesChoices())

    @classmethod
    def with_choices(cls, text: str, read: Table, choices: SeriesChoices) -> Self:
        return cls(text, read, choices, Roles.of(read, choices))

    def answered(self, key: str, value: Any, ticked: tuple[int, ...]) -> Self:
        """After the use of the control that one of `SERIES_KEYS` names. It may be refused."""
        if key in TABLE_KEYS:
            chosen = table_choices(self.table.choices, key, value)
            return self.with_choices(self.text, series_table(self.text, chosen), SeriesChoices())
        if key == "table_decimal":
            read = series_table(self.text, self.table.choices._replace(decimal=_MARKS.get(value)))
            is_alike = read.width == self.table.width
            return self.with_choices(self.text, read, self.choices if is_alike else SeriesChoices())
        if key == "table_group":
            return self.choosing(group=str(value))
        number = whole_number(key, value)
        is_column = 0 <= number < self.table.width
        if key == "table_time":
            return self.choosing(time=(number,) if is_column else ())
        if key == "table_column" and is_column:
            return self.choosing(values=tuple(sorted(set(ticked) ^ {number})))
        if key == "table_first" and 1 <= number <= self.table.records[-1].row.line:
            return self.choosing(first_line=number)
        if key == "table_last" and 1 <= number <= self.table.records[-1].row.line:
            return self.choosing(last_line=number)
        raise RnnvizError("value", key=key)

    def choosing(self, **choices: Any) -> Self:
        return self.with_choices(self.text, self.table, self.choices._replace(**choices))

    def state(self, series: Series | None) -> dict[str, object]:
        """What the menus show. A decimal mark that is still to be chosen shows as none."""
        roles = self.roles
        return table_state(self.table) | {
            "table_decimal": self.table.shown_decimal or ("." if series else ""),
            "table_first": roles.rows[0].line,
            "table_last": roles.rows[-1].line,
            "table_time": roles.time[0] if roles.time else _NO_TIME,
            "table_group": series.group if series else "",
        }

    def menus(self, t: Words, series: Series | None) -> Content:
        roles = self.roles
        names = column_names(t, self.table, self.table.width)
        times = {_NO_TIME: t("table.no_time")} | names
        if roles.time:
            times[roles.time[0]] = self._time_name(names)
        marks = {} if series or self.table.shown_decimal else {"": "–"}
        groups = (
            {name: shortened(name, _CELL_CHARACTERS) for name in series.groups} if series else {}
        )
        return row(
            menu(t("table.group"), "table_group", _first(groups)) if groups else None,
            menu(t("table.time"), "table_time", times),
            menu(t("table.decimal"), "table_decimal", marks | {".": "1,234.5", ",": "1.234,5"}),
            table_menus(t, self.table),
            menu(t("table.first"), "table_first", _lines_around(self.table, roles.rows[0].line)),
            menu(t("table.last"), "table_last", _lines_around(self.table, roles.rows[-1].line)),
        )

    def preview(self, t: Words, ticked: tuple[int, ...], series: Series | None) -> Content:
        """The first steps as they were read. Until they can be, and in other columns, the cells."""
        names = column_names(t, self.table, self.table.width)
        head: list[Content] = [t("layout.line")]
        for column, name in names.items():
            used = column in ticked
            label = f"✓ {name}" if used else name
            head.append(button(label, {"table_column": column}, "primary" if used else "plain"))
        rows = []
        for step, found in enumerate((series or self.roles).rows[:_PREVIEWED_ROWS]):
            cells: dict[int, Content] = {
                n: el("span.note", shortened(found.cell(n), _CELL_CHARACTERS)) for n in names
            }
            if series:
                values = zip(ticked, series.values[step], strict=True)
                cells |= {n: el("strong", f"{value:.12g}") for n, value in values if n in names}
            if series and series.times and series.times.form and self.roles.time[0] in names:
                cells[self.roles.time[0]] = series.times.written(step)
            rows.append([el("span.note", str(found.line)), *cells.values()])
        return table(t("table.preview"), head, rows)

    def account(self, t: Words, series: Series) -> Content:
        """How many steps were read, and a doubt about the first."""
        lines = [found.line for found in series.rows]
        read = note(t("table.read", count=len(lines), first=min(lines), last=max(lines)))
        top = self.table.records[0].row
        if not (counts_from_zero(top) and top.cells[0].isdecimal()):
            return read
        key = "table.as_headings" if self.table.heading else "table.as_step"
        return [read, notice(t(key, line=top.line))]

    def _time_name(self, names: dict[int, str]) -> str:
        return " + ".join(names.get(column, "") for column in self.roles.time)


def _first(options: dict[str, str]) -> dict[str, str]:
    return dict(list(options.items())[:_MOST_OPTIONS])
