"""What the commands write: to the terminal, and to files, which are never left half-written."""

import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from rnnviz.cli.flags import FILE
from rnnviz.data.disk import check_writable, write_whole
from rnnviz.errors import RnnvizError
from rnnviz.words import shell_words, templates


def error_message(error: RnnvizError) -> str:
    """The section `command` of the words rewords the errors whose advice is for a page."""
    t = shell_words()
    key = f"command.{error.key}"
    return t(key, **error.values) if key in templates(t.lang) else error.message(t)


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
def ending_in_order() -> Iterator[None]:
    """SIGTERM ends Python at once. As an exception, it lets a half-written file be removed."""
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def save(out: Path, content: bytes) -> Path:
    """Where the model went. Training may have taken hours, so one failed write doesn't lose it."""
    try:
        write_whole(out, content)
    except RnnvizError as error:
        click.echo(error_message(error), err=True)
    else:
        return out
    spare = _save_spare(content)
    if spare:
        raise RnnvizError("saved_elsewhere", path=spare)
    if not sys.stdin.isatty():
        raise RnnvizError("not_saved")
    question = shell_words()("cli.other_path")
    return save(click.prompt(question, default=out, type=FILE, err=True), content)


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
