"""The commands that use a trained model: `rnnviz tag`, `score` and `write`."""

import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rnnviz.cli.files import as_tagger, naming, open_any_model, read_passages, read_sentences
from rnnviz.cli.flags import (
    FILE,
    column_option,
    decimal_option,
    encoding_option,
    out_option,
    refuse_flags,
    tag_column_option,
)
from rnnviz.cli.output import print_text, printing
from rnnviz.data.disk import decode, read_bytes
from rnnviz.errors import RnnvizError
from rnnviz.words import shell_words

if TYPE_CHECKING:
    from rnnviz.core.model import Model
    from rnnviz.data.tables.rows import DecimalMark

_BATCH = 128  # samples that are written side by side
_BETWEEN_TEXTS = "-" * 40 + "\n"


@click.command()
@click.argument("model")
@click.argument("file", type=FILE)
@encoding_option
@out_option
def tag(model: str, file: Path, encoding: str, out: Path | None) -> None:
    """Tag FILE with MODEL, a shipped name or a model file, and print CoNLL-U.

    A CoNLL-U file keeps its words. Any other file is read as a sentence a line, and gets no
    syntax: its HEAD column is empty, which UD's scorer refuses. `rnnviz score` needs none.
    """
    from rnnviz.data.model_files import find_file
    from rnnviz.topics.tagging.predict import tag_text, tagging_warnings

    tagger = as_tagger(open_any_model(model), model)
    with printing(out, file, find_file(model)) as put:
        with naming(file):
            written, tagged = tag_text(tagger, decode(read_bytes(file), encoding))
        put(written)
    for warning in tagging_warnings(shell_words(), tagger, tagged):
        click.echo(warning, err=True)


@click.command()
@click.argument("model")
@click.argument("file", type=FILE)
@tag_column_option
@column_option
@decimal_option
@encoding_option
def score(
    *,
    model: str,
    file: Path,
    tag_column: str | None,
    column: str | None,
    decimal: "DecimalMark | None",
    encoding: str,
) -> None:
    """Score MODEL on FILE, and print JSON.

    For a tagger, FILE holds labelled sentences. For a language model, it is plain text. For a
    forecaster or a judge, it is a table.
    """
    from rnnviz.cli import tables
    from rnnviz.core.heads import Verdict
    from rnnviz.topics.tagging.score import score as tagger_scores

    opened = open_any_model(model)
    spec = opened.spec
    table = tables.TableFile(file, encoding, column, decimal)
    scores: Mapping[str, object]
    if spec.is_forecaster:
        refuse_flags("forecast", "tag_column")
        scores = tables.forecast_scores(opened, table)
    elif isinstance(spec.head, Verdict) and spec.vocabulary:
        refuse_flags("judge", "tag_column", "decimal")
        scores = tables.judge_scores(opened, table)
    elif not spec.is_language_model:
        refuse_flags("tags", "column", "decimal")
        scores = tagger_scores(as_tagger(opened, model), read_sentences(file, encoding, tag_column))
    elif tag_column is None:
        refuse_flags(opened.next_token.form, "column", "decimal")
        scores = _language_scores(opened, read_passages(file, encoding, opened.next_token.form))
    else:
        raise RnnvizError("column_for_language_model")
    print_text(json.dumps(scores, indent=2, ensure_ascii=False) + "\n")


def _language_scores(model: "Model", passages: list[str]) -> dict[str, float | None]:
    from rnnviz.topics.language.likelihood import likelihood

    measured = likelihood(model, passages)
    if not math.isfinite(measured.loss):
        raise RnnvizError("overflowed_scores")
    perplexity = measured.perplexity
    return {
        "tokens": measured.tokens,
        "unknown_tokens": measured.unknown_tokens,
        "loss": measured.loss,
        "perplexity": perplexity if math.isfinite(perplexity) else None,  # JSON has no infinity
    }


@click.command()
@click.argument("model")
@click.option("--prompt", default="", help="The start, which the model continues.")
@click.option("--count", default=1, help="How many lines or texts to write.")
@click.option(
    "--length",
    type=int,
    help="Characters to add. By default, 500 of running text, or a line to its end.",
)
@click.option(
    "--temperature",
    default=1.0,
    help="Lower favours the likelier characters, and 0 always takes the likeliest.",
)
@click.option("--seed", default=0, help="The same seed gives the same text.")
@out_option
def write(
    *,
    model: str,
    prompt: str,
    count: int,
    length: int | None,
    temperature: float,
    seed: int,
    out: Path | None,
) -> None:
    """Write with MODEL, a language model such as quatrains-lstm or a model file."""
    from rnnviz.bridge.writing import default_length, is_cut_short, prompt_notices, read_prompt
    from rnnviz.data.model_files import find_file
    from rnnviz.topics.language import writing

    t = shell_words()
    writing.check_range("count", count, 1, writing.MAX_COUNT)
    _check_encoding(prompt)
    writer = open_any_model(model)
    with naming(model):
        form = writer.next_token.form  # which refuses any but a language model
    tokens = read_prompt(writer, prompt)
    most = default_length(writer) if length is None else length
    for notice in prompt_notices(t, writer, tokens):
        click.echo(notice, err=True)

    unended = 0
    with printing(out, find_file(model)) as put:
        for numbers in _batches(count):
            samples = writing.write(
                writer, tokens, length=most, temperature=temperature, seed=seed, samples=numbers
            )
            for number, sample in zip(numbers, samples, strict=True):
                if number > 0 and form == "text":
                    put(_BETWEEN_TEXTS)
                put(f"{prompt}{sample.text}\n")
                if is_cut_short(writer, sample):
                    unended += 1
    if unended and length is None:
        click.echo(t("language.unended", count=unended, length=most), err=True)


def _batches(count: int) -> Iterator[range]:
    """The first sample goes alone, so that it is `rnnviz.write`'s even in its rounding."""
    yield range(1)
    for start in range(1, count, _BATCH):
        yield range(start, min(start + _BATCH, count))


def _check_encoding(prompt: str) -> None:
    """Python passes on an argument's undecodable bytes as characters that can't be printed."""
    try:
        prompt.encode()
    except UnicodeEncodeError:
        raise RnnvizError("write_prompt_encoding") from None
