"""What the commands read and write: the user's files, the flags that say how, and the terminal."""

import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rnnviz.data.disk import check_writable, decode, read_bytes, write_whole
from rnnviz.errors import RnnvizError
from rnnviz.words import shell_words

if TYPE_CHECKING:
    from rnnviz.arrays import Array
    from rnnviz.core.heads import Form
    from rnnviz.core.model import Model
    from rnnviz.text.sentence import Sentence

FILE = click.Path(dir_okay=False, path_type=Path)
encoding_option = click.option(
    "--encoding", default="utf-8", help="Of the text file, such as gbk or utf-16."
)
out_option = click.option(
    "--out", type=FILE, help="Write to this file, in UTF-8, in place of printing."
)
tag_column_option = click.option(
    "--tag-column",
    metavar="NAME_OR_NUMBER",
    help="The column that holds the tags: its heading, or its number from 1.",
)
column_option = click.option(
    "--column",
    metavar="NAME_OR_NUMBER",
    help="The column to forecast, or the one with the labels to judge.",
)
decimal_option = click.option(
    "--decimal",
    type=click.Choice([".", ","]),
    help="The decimal mark of a table to forecast, where its numbers don't show it.",
)


def given_flags() -> dict[str, object]:
    """The running command's parameters that were not left to their defaults."""
    context = click.get_current_context()
    is_default = click.core.ParameterSource.DEFAULT
    given = (name for name in context.params if context.get_parameter_source(name) != is_default)
    return {name: context.params[name] for name in given}


def refuse_flags(task: str, *names: str) -> None:
    for name in given_flags():
        if name in names:
            raise RnnvizError("not_for_task", flag=f"--{name.replace('_', '-')}", task=task)


def print_notices(file: Path, notices: list[str]) -> None:
    """On standard error, so that they stay out of a command's redirected output."""
    for notice in notices:
        click.echo(f"{file}: {notice}", err=True)


def print_text(text: str) -> None:
    """In UTF-8, whatever the terminal's encoding."""
    try:
        click.echo(text.encode(), nl=False)
    except BrokenPipeError:
        raise
    except OSError as error:
        with suppress(OSError):
            sys.stdout.close()  # or Python would try the rest again as it exits
        raise RnnvizError("output", cause=error.strerror) from None


def check_out(out: Path, *sources: Path | None) -> None:
    """Before any work: `out` can be written, and is none of the files that the command reads."""
    check_writable(out)
    for source in sources:
        if source and source.exists() and out.exists() and out.samefile(source):
            raise RnnvizError("same_file", path=source)


@contextmanager
def printing(
    out: Path | None, *sources: Path, encoding: str = "utf-8"
) -> Iterator[Callable[[str], None]]:
    """A way to print: to the terminal, or to `out`, which changes only if the block succeeds."""
    if out is None:
        yield print_text
        return
    check_out(out, *sources)
    texts: list[str] = []
    yield texts.append
    with ending_in_order():
        write_whole(out, "".join(texts).encode(encoding))


@contextmanager
def naming(file: Path | str) -> Iterator[None]:
    """A command reads several files, so a refusal says which one it is about."""
    try:
        yield
    except RnnvizError as error:
        if error.key in ("read", "no_model"):  # these two messages name the file themselves
            raise
        raise click.ClickException(f"{file}: {error.message(shell_words())}") from None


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


def open_language_model(name: str) -> "Model":
    model = open_any_model(name)
    with naming(name):
        _ = model.next_token  # which refuses any other model
    return model


@contextmanager
def ending_in_order() -> Iterator[None]:
    """SIGTERM ends Python at once. As an exception, it lets a half-written file be removed."""
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def save(out: Path, content: bytes) -> Path:
    """Where the model went. Training may have taken hours, so one failed write doesn't lose it."""
    t = shell_words()
    try:
        write_whole(out, content)
    except RnnvizError as error:
        click.echo(error.message(t), err=True)
    else:
        return out
    spare = _save_spare(content)
    if spare:
        raise RnnvizError("saved_elsewhere", path=spare)
    if not sys.stdin.isatty():
        raise RnnvizError("not_saved")
    return save(click.prompt(t("cli.other_path"), default=out, type=FILE, err=True), content)


def _save_spare(content: bytes) -> Path | None:
    """In the folder for temporary files, which is often on another disk."""
    try:
        folder = Path(tempfile.mkdtemp(prefix="rnnviz-"))  # which only its owner can open
    except OSError:
        return None
    spare = folder / "model.safetensors"
    try:
        write_whole(spare, content)
    except RnnvizError:
        folder.rmdir()
        return None
    return spare
