"""A visitor's own table of numbers to forecast: read, and previewed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from rnnviz.data.tables.roles import SeriesChoices, series_table
from rnnviz.data.tables.table import TableChoices
from rnnviz.data.time_series import MAX_ROWS, TimeSeries
from rnnviz.errors import RnnvizError
from rnnviz.topics.forecast import charts
from rnnviz.topics.forecast.reading import (
    MAX_COLUMNS,
    MIN_ROWS,
    SeriesReading,
    longest_season,
    read_to_forecast,
    usual_target,
    why_level_or_change,
)
from rnnviz.topics.forecast.task import Forecasting
from rnnviz.training.own_data import OwnData
from rnnviz.training.table_form import SERIES_KEYS, NumbersForm, column_names, whole_number
from rnnviz.ui.markup import Content, el, say
from rnnviz.ui.parts import chart, labelled, menu, note, notice, row
from rnnviz.ui.visit import Action, Visit
from rnnviz.words import Words

_UNEVEN = ("series_gap", "series_order")
_PREVIEW_HEIGHT = 180


@dataclass
class OwnSeries(OwnData[Forecasting]):
    section = "own_series"
    takes_workbooks = True

    # The table is read again for each change. These are what the visitor said of it.
    table_choices: TableChoices = field(default_factory=TableChoices)
    choices: SeriesChoices = field(default_factory=SeriesChoices)
    target: int = 0  # a column of the table, which is always among those that are read
    season: int = 0  # 0 is the guess
    of_changes: bool | None = None  # None is the guess
    allow_gaps: bool = False

    text_hash: int = 0  # of the last table that there was
    headings: Sequence[str] = ()  # likewise
    guess: TimeSeries | None = None  # with the season and the trend as they were guessed

    @property
    def ticked(self) -> tuple[int, ...]:
        return tuple(sorted({self.target, *(self.choices.values or ())}))

    def read(self, text: str) -> Forecasting:
        numbers = self.numbers(text) if hash(text) == self.text_hash else self._new_numbers(text)
        try:
            result = self.series_of(numbers)
        except RnnvizError:  # the menus may mend it
            self.draw_reading(lambda t: self._table(t, numbers, None), numbers.state(None))
            raise
        self.draw_reading(lambda t: self._table(t, numbers, result), numbers.state(result.steps))
        self.guess = result.series
        if self.season > longest_season(len(self.guess)):
            self.season = 0
        return Forecasting(self._as_chosen(self.guess))

    def numbers(self, text: str) -> NumbersForm:
        return NumbersForm.with_choices(text, series_table(text, self.table_choices), self.choices)

    def series_of(self, numbers: NumbersForm) -> SeriesReading:
        return read_to_forecast(
            numbers.roles,
            self.ticked,
            self.target,
            group=self.choices.group,
            allow_gaps=self.allow_gaps,
        )

    def _as_chosen(self, guess: TimeSeries) -> TimeSeries:
        of_changes = guess.of_changes if self.of_changes is None else self.of_changes
        return replace(guess, season=self.season or guess.season, of_changes=of_changes)

    def _new_numbers(self, text: str) -> NumbersForm:
        """The visitor's choice of columns lasts through an edit that keeps the headings."""
        numbers = NumbersForm.of(text)
        self.allow_gaps = False
        if self.headings and numbers.table.headings == self.headings:
            numbers = numbers.choosing(values=self.choices.values, group=self.choices.group)
        else:
            self._guess_again(numbers)
        self._take_choices(numbers)
        return numbers

    def _take_choices(self, numbers: NumbersForm) -> None:
        self.table_choices, self.choices = numbers.table.choices, numbers.choices
        self.text_hash, self.headings = hash(numbers.text), numbers.table.headings

    def _guess_again(self, numbers: NumbersForm) -> None:
        self.target = usual_target(numbers.roles)
        self.season = 0
        self.of_changes = None

    def forget_reading(self) -> None:
        super().forget_reading()
        self.guess = None

    # What the controls do

    def answer(self, key: str, value: object) -> None:
        if self.drawn:
            with self.turn_to_read():
                self._take_answer(key, value)
            self.read_again()

    def _take_answer(self, key: str, value: object) -> None:
        before = self.numbers(self.text())
        if key == "target":
            column = whole_number(key, value)
            if not 0 <= column < before.table.width:
                raise RnnvizError("value", key=key)
            self.choices = self.choices._replace(values=tuple(set(self.ticked) - {self.target}))
            self.target, self.of_changes = column, None
            return
        after = before.answered(key, value, self.ticked)
        if after.table.headings != self.headings or after.table.width != before.table.width:
            self._guess_again(after)
        self._take_choices(after)

    def choose_season(self, value: object) -> None:
        season = whole_number("season", value)
        if self.guess is None or not 2 <= season <= longest_season(len(self.guess)):
            raise RnnvizError("value", key="season")
        self.season = season
        self.task = Forecasting(self._as_chosen(self.guess))

    def choose_forecasts(self, value: object) -> None:
        if self.guess is not None:
            self.of_changes = value == "change"
            self.task = Forecasting(self._as_chosen(self.guess))

    def choose_gaps(self, allowed: object) -> None:
        self.allow_gaps = allowed == 1
        self.read_again()

    def actions(self, visit: Visit) -> dict[str, Action]:
        return super().actions(visit) | {
            **{key: partial(self.answer, key) for key in (*SERIES_KEYS, "target")},
            "season": self.choose_season,
            "forecasts": self.choose_forecasts,
            "gaps": self.choose_gaps,
        }

    def values(self) -> dict[str, object]:
        values = super().values() | {"target": self.target, "gaps": int(self.allow_gaps)}
        if self.task:
            series = self.task.series
            values["season"] = series.season
            values["forecasts"] = "change" if series.of_changes else "level"
        return values

    # What it shows

    def introduction(self, t: Words) -> Content:
        limits = {"least": MIN_ROWS, "most": f"{MAX_ROWS:,}", "columns": MAX_COLUMNS}
        return el("p", say(t, "own_series.introduction", **limits))

    def reading(self, t: Words) -> Content:
        if not self.drawn:
            return None
        is_in_use = self.file_name and self.guess is not None
        file = note(t("opened.read", name=self.file_name)) if is_in_use else None
        return el("div.stack", self._gaps_switch(t), file, super().reading(t), id="table")

    def _gaps_switch(self, t: Words) -> Content:
        if not self.allow_gaps and not (self.fault and self.fault.key in _UNEVEN):
            return None
        box = el("input", type="checkbox", bind="gaps")
        return el("label.field", box, t("own_series.allow_gaps"))

    def _table(self, t: Words, numbers: NumbersForm, result: SeriesReading | None) -> Content:
        steps = result.steps if result else None
        names = column_names(t, numbers.table, numbers.table.width)
        target = menu(t("own_series.target"), "target", names)
        preview = el(
            "div.stack", numbers.preview(t, self.ticked, steps), note(t("own_series.ticked"))
        )
        if result is None:
            return [row(target), numbers.menus(t, steps), el("div.split", preview)]
        return [
            row(target, _season_box(t, result.series)),
            numbers.menus(t, steps),
            el("div.split", preview, _chart(t, result.series)),
            numbers.account(t, result.steps),
            [notice(text) for text in result.notices(t)],
            _level_or_change(t, result.series),
        ]


def _season_box(t: Words, series: TimeSeries) -> Content:
    most = longest_season(len(series))
    box = el("input", type="number", min=2, max=most, step=1, required="", bind="season")
    return el("label.field.season", el("span", t("own_series.season", most=most)), box)


def _chart(t: Words, series: TimeSeries) -> Content:
    figure = charts.overview(t, series)
    figure["layout"] |= {"height": _PREVIEW_HEIGHT, "showlegend": False}
    return chart(t, t("own_series.as_read"), figure, "as-read")


def _level_or_change(t: Words, series: TimeSeries) -> Content:
    options = {name: t(f"own_series.{name}") for name in ("level", "change")}
    choice = labelled(t("own_series.forecasts"), "forecasts", options)
    return [row(choice), note(why_level_or_change(t, series))]
