"""`rnnviz train`."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from rnnviz.cli.files import read_passages, read_sentences, read_vectors_file
from rnnviz.cli.flags import (
    FILE,
    column_option,
    decimal_option,
    encoding_option,
    given_flags,
    refuse_flags,
    tag_column_option,
)
from rnnviz.cli.output import check_out, ending_in_order, save
from rnnviz.core.cells import CELL_NAMES
from rnnviz.errors import RnnvizError
from rnnviz.words import shell_words

if TYPE_CHECKING:
    from rnnviz.cli.fitting import LossCallback
    from rnnviz.cli.tables import TableFile
    from rnnviz.core.layers import CellName
    from rnnviz.core.model import Model
    from rnnviz.core.spec import Spec
    from rnnviz.data.tables.rows import DecimalMark
    from rnnviz.text.vocabulary import Reading

_NOT_ON_THE_PAGE = [
    "bi",
    "window",
    "embedding",
    "reading",
    "vectors",
    "batch",
    "dropout",
    "decay",
    "half",
    "tag_column",
]


@click.command()
@click.argument("data", type=FILE)
@click.option("--out", required=True, type=FILE, help="The model file to write.")
@click.option(
    "--task",
    default="tags",
    type=click.Choice(["tags", "lines", "text", "forecast", "judge"]),
    help="tags: a tagger, from token/TAG lines, columns, a CSV table or CoNLL-U. "
    "lines: a language model of a list with one item a line. "
    "text: a language model of running text. "
    "forecast: the next value of a column. judge: a label for each text of a table. "
    "These two have the defaults of the Train page.",
)
@click.option("--cell", default="rnn", type=click.Choice(CELL_NAMES))
@click.option("--layers", default=1, type=click.IntRange(1, 6))
@click.option(
    "--hidden", default=32, type=click.IntRange(1, 512), help="Units in each layer and direction."
)
@click.option("--bi", is_flag=True, help="Read in both directions.")
@click.option("--feedforward", is_flag=True, help="Keep no state from token to token.")
@click.option(
    "--window",
    default=0,
    type=click.IntRange(0, 8),
    help="Feedforward, with this many neighbours a side.",
)
@click.option(
    "--embedding",
    type=click.IntRange(1, 1024),
    help="The width of the tokens' embedding. By default, one-hot up to 200 tokens and 32 beyond. "
    "At the width of --hidden, a language model's output layer shares its weights.",
)
@click.option(
    "--reading",
    default="plain",
    type=click.Choice(["plain", "uncased", "chinese", "english"]),
    help="plain: tokens as written. uncased: in lower case. "
    "chinese: by character, learning where words end. "
    "english: each word with its prefixes, suffixes and capitals.",
)
@click.option(
    "--vectors",
    type=FILE,
    help="Start the embedding from this GloVe or word2vec text file, in UTF-8.",
)
@click.option("--steps", default=500, type=click.IntRange(1), help="Updates of the weights.")
@click.option(
    "--rate",
    default=0.01,
    type=click.FloatRange(0, 1000, min_open=True),
    help="AdamW's learning rate, which falls to 0 over the second half.",
)
@click.option("--batch", default=2000, type=click.IntRange(1), help="Tokens in a step.")
@click.option(
    "--dropout",
    default=0.0,
    type=click.FloatRange(0, 0.9),
    help="Dropout. Above 0, a tagger is also sometimes shown a rare token as unknown.",
)
@click.option("--decay", default=0.0, type=click.FloatRange(0, 1), help="Weight decay.")
@click.option("--seed", default=0, type=click.IntRange(0, 2**32 - 1))
@click.option("--half", is_flag=True, help="Store the weights as float16, in half the space.")
@tag_column_option
@column_option
@decimal_option
@encoding_option
def train(
    *,
    data: Path,
    out: Path,
    task: Literal["tags", "lines", "text", "forecast", "judge"],
    cell: "CellName",
    layers: int,
    hidden: int,
    bi: bool,
    feedforward: bool,
    window: int,
    embedding: int | None,
    reading: "Reading",
    vectors: Path | None,
    steps: int,
    rate: float,
    batch: int,
    dropout: float,
    decay: float,
    seed: int,
    half: bool,
    tag_column: str | None,
    column: str | None,
    decimal: "DecimalMark | None",
    encoding: str,
) -> None:
    """Train a tagger, a language model, a forecaster or a judge on DATA."""
    from rnnviz.cli.fitting import Options, network_for, train_language_model, train_tagger
    from rnnviz.cli.tables import TableFile
    from rnnviz.data.model_files import to_bytes
    from rnnviz.topics.language.passages import Passages
    from rnnviz.training.task import Recipe, Trial

    if task == "forecast":
        refuse_flags(task, *_NOT_ON_THE_PAGE)
    elif task == "judge":
        refuse_flags(task, *_NOT_ON_THE_PAGE, "decimal")
    else:
        refuse_flags(task, "column", "decimal")
    if task != "tags" and (bi or window):
        raise RnnvizError("sees_the_answer")
    network = network_for(cell, bi=bi, feedforward=feedforward, window=window)
    if task != "tags":
        _refuse_tagging_flags(reading, vectors, tag_column)
    for flag, value in {"--rate": rate, "--dropout": dropout, "--decay": decay}.items():
        if math.isnan(value):  # which is in every FloatRange
            raise RnnvizError("nan_flag", flag=flag)
    check_out(out, data, vectors)

    trial = Trial(network, Recipe(cell, layers, hidden, window, rate, steps, seed))
    options = Options(reading, embedding, {}, batch, dropout, decay)
    if task == "forecast" or task == "judge":
        model = _train_as_the_page_does(
            task, TableFile(data, encoding, column, decimal), feedforward
        )
    elif task == "tags":
        sentences = read_sentences(data, encoding, tag_column)
        if vectors:
            options = options._replace(vectors=read_vectors_file(vectors))
        with _progress(steps) as report:
            model = train_tagger(sentences, trial, options, report)
    else:
        passages = Passages(task, read_passages(data, encoding, task))
        with _progress(steps) as report:
            model = train_language_model(passages, trial, options, report)
    with ending_in_order():
        out = save(out, to_bytes(model, half=half))
    click.echo(_summary(model.spec, out), err=True)


def _train_as_the_page_does(name: str, file: "TableFile", feedforward: bool) -> "Model":
    """With the task's defaults, and on its training part alone."""
    from rnnviz.cli import tables
    from rnnviz.topics.tasks import Training
    from rnnviz.training.fit import fit
    from rnnviz.training.task import Evaluation, Task

    task: Task[Evaluation] = (
        tables.forecasting(file) if name == "forecast" else tables.judging(file)
    )
    usual = Training(task=name).recipe
    chosen: dict[str, Any] = {k: v for k, v in given_flags().items() if k in usual._fields}
    recipe = usual._replace(**chosen)
    baseline, recurrent = task.networks
    spec = task.spec(baseline if feedforward else recurrent, recipe)
    model = task.initial_model(spec, recipe.seed)
    with _progress(recipe.steps) as report:
        for measured in fit(task, model, recipe):
            report(measured.loss)
    return task.finished(model)


@contextmanager
def _progress(steps: int) -> "Iterator[LossCallback]":
    bar: Any = click.progressbar(
        length=steps + 1,
        file=sys.stderr,
        label=shell_words()("cli.training"),
        item_show_func=lambda text: text,
    )
    with bar:
        yield lambda loss: bar.update(1, f"loss {loss:.3f}")


def _summary(spec: "Spec", out: Path) -> str:
    from rnnviz.core.heads import Verdict

    t = shell_words()
    record = spec.training
    if spec.is_forecaster or isinstance(spec.head, Verdict):
        return t("cli.trained_on_table", path=out, parameters=spec.parameters)
    if not spec.is_language_model:
        return t("cli.trained", path=out, parameters=spec.parameters, sentences=record["sentences"])
    summary = t("language.trained", path=out, parameters=spec.parameters, tokens=record["tokens"])
    if record["unknown_tokens"]:
        known = len(spec.classes) - 1  # all but the unknown token
        summary += "\n" + t("language.rare", known=known, count=record["unknown_tokens"])
    return summary


def _refuse_tagging_flags(reading: str, vectors: Path | None, tag_column: str | None) -> None:
    if reading != "plain":
        raise RnnvizError("tags_only", flag="--reading")
    if vectors is not None:
        raise RnnvizError("tags_only", flag="--vectors")
    if tag_column is not None:
        raise RnnvizError("tags_only", flag="--tag-column")
