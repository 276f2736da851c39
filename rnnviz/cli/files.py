"""What the commands read: the user's data and models."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rnnviz.cli.output import error_message, print_notices
from rnnviz.data.disk import decode, read_bytes
from rnnviz.errors import RnnvizError
from rnnviz.words import shell_words

if TYPE_CHECKING:
    from rnnviz.arrays import Array
    from rnnviz.core.heads import Form
    from rnnviz.core.model import Model
    from rnnviz.text.sentence import Sentence


@contextmanager
def naming(file: Path | str) -> Iterator[None]:
    """A command reads several files, so a refusal says which one it is about."""
    try:
        yield
    except RnnvizError as error:
        if error.key in ("read", "no_model"):  # these two messages name the file themselves
            raise
        raise click.ClickException(f"{file}: {error_message(error)}") from None


def read_sentences(file: Path, encoding: str, tag_column: str | None) -> "list[Sentence]":
    from rnnviz.data.tables.formats import table_text
    from rnnviz.data.tables.labelled import described, read_as
    from rnnviz.data.tables.table import TableChoices
    from rnnviz.data.tables.tag_columns import TagColumns

    t = shell_words()
    with naming(file):
        given = table_text(read_bytes(file), encoding)
        columns = TagColumns.of(given.text, TableChoices(), tag_name=tag_column)
        description = described(t, columns)
        if tag_column is None and columns.width > 2:
            description += t("cli.other_column")
        print_notices(file, [description, *given.notices(t)])
        labelled = read_as(columns)
    print_notices(file, labelled.skipped.notices(t))
    return labelled.sentences


def read_passages(file: Path, encoding: str, form: "Form") -> list[str]:
    from rnnviz.data.running_text import read_text

    with naming(file):
        text = read_text(decode(read_bytes(file), encoding), form)
    print_notices(file, text.notices(shell_words()))
    return text.passages


def read_vectors_file(file: Path) -> "dict[str, Array]":
    from rnnviz.data.vectors import read_vectors

    with naming(file):
        try:
            text = decode(read_bytes(file))
        except RnnvizError as error:
            if error.key == "encoding":  # its advice, --encoding, is for the data alone
                raise RnnvizError("vectors_encoding", line=error.values["line"]) from None
            raise
        vectors = read_vectors(text)
    print_notices(file, vectors.skipped.notices(shell_words()))
    return vectors.by_token


def open_any_model(name: str) -> "Model":
    from rnnviz.data.model_files import open_model

    with naming(name):
        return open_model(name)


def as_tagger(model: "Model", name: str) -> "Model":
    from rnnviz.core.heads import Tags

    with naming(name):
        if model.spec.is_language_model:
            raise RnnvizError("not_a_tagger")
        if not (isinstance(model.spec.head, Tags) and model.spec.vocabulary):
            raise RnnvizError("no_head")
    return model
