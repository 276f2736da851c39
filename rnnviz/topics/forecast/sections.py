"""Forecast's sections: the series with each network's forecasts, and their errors."""

from functools import cached_property

import numpy as np

from rnnviz.core.model import Model
from rnnviz.data.time_series import HORIZON, TimeSeries
from rnnviz.topics.forecast import charts as figures
from rnnviz.topics.forecast import forecasts
from rnnviz.topics.forecast.own_data import OwnSeries
from rnnviz.topics.forecast.task import (
    DRAWN_POINTS,
    DRAWN_TOP,
    ForecastEvaluation,
    Forecasting,
    Wave,
    wave_forecast,
)
from rnnviz.training.listing import TaskListing
from rnnviz.training.sections import Sections
from rnnviz.training.settings import RunSettings
from rnnviz.training.task import FEEDFORWARD, RECURRENT
from rnnviz.ui.markup import Content, el, say, significant
from rnnviz.ui.parts import button, chart, choice, note, notice, point, row, slider, table
from rnnviz.words import Words

_CLEAR_LEAD = 0.95  # an error beats another if it is below this share of it
_FEW_STEPS = 50  # held out. With fewer, the errors are mostly luck.
_OFTEN = 0.1  # a share of the held-out steps


class ForecastSections(Sections[Forecasting, ForecastEvaluation]):
    @property
    def data(self) -> TimeSeries:
        return self.task.series

    @cached_property
    def levels(self) -> dict[str, float]:
        """The errors that need no training: the baselines', and the noise floor if it is known."""
        series = self.data
        levels = {
            rule: forecasts.error(series, forecasts.repeated_one_step(series, lag))
            for rule, lag in forecasts.baselines(series).items()
        }
        floor = forecasts.noise_floor(series)
        return levels if floor is None else levels | {"floor": floor}

    def new_data(self) -> Content:
        if self.run.settings.is_own:
            return None  # its form has a chart
        figure = figures.same_height(self.t, self.data)
        return chart(self.t, self.t("forecast.new_wave"), figure, "new-wave")

    def question(self) -> Content:
        key = "forecast.question_own" if self.run.settings.is_own else "forecast.question"
        return say(self.t, key)

    def result(self) -> Content:
        return self._growth() if self.settings.feed == "own" else self._one_step()

    def results_file(self) -> tuple[str, bytes]:
        names = {RECURRENT.name: self.run.recipe.cell}
        models = {names.get(network, network): model for network, model in self._models().items()}
        origin = self._origin if self.settings.feed == "own" else None
        return "rnnviz-forecasts.csv", forecasts.forecast_csv(self.data, models, origin)

    @property
    def _last_origin(self) -> int:
        """Only a network that feeds on its own forecasts can go on past the end."""
        held_out = self.data.held_out
        return held_out if self.settings.feed == "own" else max(0, held_out - HORIZON)

    @property
    def _origin(self) -> int:
        return self.data.split + min(self.settings.origin, self._last_origin)

    def _models(self) -> dict[str, Model]:
        """The latest of each network, in the series' own units."""
        run = self.run
        return {network: run.model(network, last.step) for network, last in run.latest().items()}

    def _growth(self) -> Content:
        latest = self.run.latest()
        ahead = latest[RECURRENT.name].evaluation.ahead
        values = {
            "cell": self.titles()[RECURRENT.name],
            "first": significant(ahead[0]),
            "final": significant(ahead[-1]),
            "steps": len(ahead),
            "feedforward": significant(latest[FEEDFORWARD.name].evaluation.ahead[-1]),
        }
        return point(say(self.t, "forecast.growth", **values), verdict="growth")

    def _one_step(self) -> Content:
        t, latest = self.t, self.run.latest()
        errors = {name: last.evaluation.score for name, last in latest.items()} | self.levels
        values = {name: significant(error) for name, error in errors.items()}
        values["cell"] = self.titles()[RECURRENT.name]
        unbeaten = [
            t(f"forecast.against_{rule}", error=values[rule], season=self.data.season)
            for rule in forecasts.baselines(self.data)
            if not errors[RECURRENT.name] < _CLEAR_LEAD * errors[rule]
        ]
        if unbeaten:
            outcome = "unbeaten"
        elif "seasonal" in errors:
            outcome = "beats_both"
        else:
            outcome = "beats_last"
        result = say(t, f"forecast.{outcome}", rules=t("forecast.nor").join(unbeaten), **values)
        needs_memory = errors[RECURRENT.name] < _CLEAR_LEAD * errors[FEEDFORWARD.name]
        memory = "memory" if needs_memory else "no_memory"
        floor = say(t, "forecast.floor_is", **values) if "floor" in errors else None
        return point(
            result, say(t, f"forecast.{memory}", **values), floor, verdict=f"{outcome} {memory}"
        )

    def picture(self) -> Content:
        picture = self._forecasts() if self.run.has_results else self._truth()
        return el("div.split", el("div.stack", picture), self._error_chart(), id="forecast")

    def results(self) -> Content:
        return [self._cautions(), self._how_fed(), self._error_table()]

    def _how_fed(self) -> Content:
        t, feed = self.t, self.settings.feed
        if not self.run.has_results:
            return None
        has_others = feed == "own" and len(self.data.names) > 1
        return el("p", t(f"forecast.note_{feed}"), t("forecast.others") if has_others else None)

    def _truth(self) -> Content:
        t, series = self.t, self.data
        if self.run.settings.is_own:
            return chart(t, t("forecast.overview"), figures.overview(t, series), "series")
        return chart(t, t("forecast.truth_chart"), figures.same_height(t, series), "series")

    def _forecasts(self) -> Content:
        t, series, settings = self.t, self.data, self.settings
        feeds_back = settings.feed == "own"
        origin, last = self._origin, self._last_origin
        models = self._models()
        figure = figures.forecast(t, series, models, self.titles(), origin, feeds_back=feeds_back)
        feeds = {feed: t(f"forecast.feed_{feed}") for feed in settings.options("feed")}
        start = slider(t("forecast.origin"), "origin", 0, last, shown=str(series.labels[origin]))
        return [
            chart(t, t(f"forecast.chart_{settings.feed}"), figure, "series"),
            row(choice(t("forecast.feed"), "feed", feeds), start if last else None),
        ]

    def _error_chart(self) -> Content:
        t, run, titles = self.t, self.run, self.titles()
        if self.settings.feed == "own" and run.has_results:
            errors = {network: last.evaluation.ahead for network, last in run.latest().items()}
            figure = figures.growth(t, self.data, errors, titles)
            drawn = chart(t, t("forecast.growth_chart"), figure, "errors")
            count = len(forecasts.scored_origins(self.data)[0])
            return el("div.stack", drawn, note(t("forecast.origins", count=count)))
        scores = self.series(lambda checkpoint: checkpoint.evaluation.score)
        figure = figures.learning(t, scores, titles, run.recipe.steps, self.levels)
        return el("div.stack", chart(t, t("forecast.score"), figure, "errors"))

    def _error_table(self) -> Content:
        t, run, series = self.t, self.run, self.data
        latest = run.latest()
        rows: list[list[Content]] = []
        for network in run.specs:
            error = significant(latest[network].evaluation.score) if network in latest else "–"
            rows.append([self.coloured(network), error, self.latest_link(network, "")])
        rows += [
            [t(f"forecast.{rule}"), significant(level), ""] for rule, level in self.levels.items()
        ]
        head = [t("forecast.who"), t("forecast.one_step"), t("train.model")]
        how = t("forecast.how", training=f"{series.split:,}", held=f"{series.held_out:,}")
        changes = t("forecast.changes") if series.of_changes else None
        download = None
        if latest and not run.active:
            download = row(button(t("forecast.download"), {"results_file": 1}))
        shown = table(t("forecast.score"), head, rows, "data.prose")
        return el(
            "div.beside", shown, el("div.stack", el("p", how, changes), download), id="error-table"
        )

    def _cautions(self) -> Content:
        t, series = self.t, self.data
        past, held_out = series.truth[: series.split], series.truth[series.split :]
        outside = int(((held_out < past.min()) | (held_out > past.max())).sum())
        cautions = []
        if outside > _OFTEN * len(held_out) and not series.of_changes:
            cautions.append(t("forecast.outside", count=f"{outside:,}", held=f"{len(held_out):,}"))
        if len(held_out) < _FEW_STEPS:
            cautions.append(t("forecast.few", held=len(held_out)))
        return [notice(caution) for caution in cautions]


def wave_controls(t: Words, settings: RunSettings) -> Content:
    def slider_for(key: str) -> Content:
        low, high = settings.bounds(key)
        return slider(t(f"forecast.{key}"), key, low, high, settings.stride(key))

    wave = Wave(*(getattr(settings, key) for key in Wave._fields))
    undo = row(button(t("forecast.undraw"), {"drawn": ""}))
    shape = undo if wave.drawn else slider_for("ripple")
    controls = el(
        "div.wave-controls",
        el("div.stack", note(t("forecast.draw")), _pad(t, wave)),
        el("div.stack", slider_for("period"), slider_for("noise"), shape),
    )
    return el("details", el("summary", t("forecast.reshape")), controls, id="wave")


def _pad(t: Words, wave: Wave) -> Content:
    """`pad.js` draws it, and sets the key `drawn`."""
    heights = wave.heights(np.arange(DRAWN_POINTS) / DRAWN_POINTS)
    levels = np.rint((heights + 1) / 2 * DRAWN_TOP).astype(int).tolist()
    spec = {"levels": levels, "top": DRAWN_TOP}
    return el("rv-pad", spec=spec, tabindex=0, role="application", aria_label=t("forecast.pad"))


FORECASTING = TaskListing(
    Forecasting,
    {"wave": wave_forecast},
    ForecastSections,
    own=OwnSeries,
    defaults={"steps": 200},
    data_keys=Wave._fields,
    data_controls=wave_controls,
    group="predicting",
    shipped="toy-wave",
)
