"""The commands' tasks on a table: to forecast a column, and to judge texts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from rnnviz.cli.files import naming
from rnnviz.cli.output import print_notices
from rnnviz.core.model import Model
from rnnviz.data.disk import read_bytes
from rnnviz.data.tables.formats import table_text
from rnnviz.data.tables.judged import (
    JudgedColumns,
    column_of_labels,
    judged_table,
    plain_label,
    read_judged,
)
from rnnviz.data.tables.roles import Roles, SeriesChoices, series_table
from rnnviz.data.tables.rows import DecimalMark
from rnnviz.data.tables.table import Table, TableChoices
from rnnviz.errors import RnnvizError
from rnnviz.text.sentence import Judged
from rnnviz.topics.forecast import forecasts
from rnnviz.topics.forecast.reading import (
    SeriesReading,
    read_to_forecast,
    usual_target,
    why_level_or_change,
)
from rnnviz.topics.forecast.task import Forecasting
from rnnviz.topics.judging.task import Judging, verdicts_on
from rnnviz.words import shell_words


class TableFile(NamedTuple):
    """A file, with the flags that say how to read it."""

    path: Path
    encoding: str
    column: str | None  # what to forecast, or the label: a heading, or a number from 1
    decimal: DecimalMark | None

    def text(self) -> str:
        given = table_text(read_bytes(self.path), self.encoding)
        print_notices(self.path, given.notices(shell_words()))
        return given.text


def forecasting(file: TableFile) -> Forecasting:
    series = _series(file).series
    t = shell_words()
    chosen = t("cli.forecasts_change" if series.of_changes else "cli.forecasts_level")
    print_notices(file.path, [why_level_or_change(t, series) + chosen])
    return Forecasting(series)


def judging(file: TableFile) -> Judging:
    sentences = _texts(file)
    with naming(file.path):
        return Judging(sentences)


def forecast_scores(model: Model, file: TableFile) -> dict[str, object]:
    """One step ahead, over the last fifth."""
    reading = _series(file, model)
    series = replace(reading.series, of_changes=model.spec.forecasts_changes)
    times = reading.steps.times
    dates = times if times and times.form else None
    last, seasonal = (forecasts.repeated_one_step(series, lag) for lag in (1, series.season))
    rmse = forecasts.error(series, forecasts.one_step_ahead(model.double(), series))
    if not np.isfinite(rmse):
        raise RnnvizError("overflowed_scores")
    return {
        "rows": len(series),
        "column": series.names[series.target],
        "first_time": dates.written(0) if dates else None,
        "last_time": dates.written(-1) if dates else None,
        "first_value": series.truth[0].item(),
        "last_value": series.truth[-1].item(),
        "rmse": rmse,
        "repeat_last": forecasts.error(series, last),
        "repeat_seasonal": forecasts.error(series, seasonal),
    }


@torch.no_grad()
def judge_scores(model: Model, file: TableFile) -> dict[str, object]:
    """On all the texts. A label that the model lacks counts as wrong."""
    sentences = _texts(file, model.spec.classes)
    labels = [sentence.label for sentence in sentences]
    counts = Counter(labels)
    verdicts = verdicts_on(model, sentences)
    right = sum(plain_label(a) == plain_label(b) for a, b in zip(labels, verdicts, strict=True))
    known = set(map(plain_label, model.spec.classes))
    if unknown := [label for label in counts if plain_label(label) not in known]:
        print_notices(file.path, [shell_words()("cli.unknown_labels", labels=", ".join(unknown))])
    return {
        "texts": len(sentences),
        "labels": counts,
        "accuracy": round(100 * right / len(sentences), 2),
    }


def _series(file: TableFile, model: Model | None = None) -> SeriesReading:
    t = shell_words()
    with naming(file.path):
        table = series_table(file.text(), TableChoices(decimal=file.decimal))
        roles = Roles.of(table, SeriesChoices())
        columns, target = _columns(roles, file.column, model)
        reading = read_to_forecast(roles, columns, target)
    series = reading.series
    if model and series.names[series.target] not in model.spec.outputs:
        print_notices(file.path, [t("cli.other_series", name=model.spec.outputs[0])])
    read = t("cli.series", count=len(series), column=series.names[series.target])
    print_notices(file.path, [read, *reading.notices(t)])
    return reading


def _columns(roles: Roles, chosen: str | None, model: Model | None) -> tuple[tuple[int, ...], int]:
    """Those to read, and the one to forecast. A model's are found by the names that it has."""
    table = roles.table
    names = model.spec.outputs if model else []
    if model and chosen is None:
        trained_on = str(model.spec.training.get("column", names[0]))
        chosen = trained_on if len(names) > 1 or trained_on in table.headings else None
    target = usual_target(roles) if chosen is None else _column(table, chosen)
    if len(names) < 2:
        return (target,), target
    columns = tuple(_column(table, name) for name in names)
    if target not in columns:
        raise RnnvizError("not_forecast", name=chosen, names=", ".join(names))
    return columns, target


def _column(table: Table, name: str) -> int:
    """A model calls a column without a heading "#2"."""
    return table.column_named(name if name in table.headings else name.removeprefix("#"))


def _texts(file: TableFile, labels: Sequence[str] = ()) -> Sequence[Judged]:
    t = shell_words()
    with naming(file.path):
        table = judged_table(file.text(), TableChoices())
        if file.column is None:
            label = column_of_labels(table, labels) if labels else None
        else:
            label = table.column_named(file.column)
        columns = JudgedColumns.of(table, label=label)
        sentences, skipped = read_judged(columns)
    text, label_name = (table.name(n) or str(n + 1) for n in (columns.text, columns.label))
    read = t("cli.texts", count=len(sentences), text=text[:40], label=label_name[:40])
    print_notices(file.path, [read, *skipped.notices(t)])
    return sentences
