"""The flags that several commands share."""

from pathlib import Path

import click

from rnnviz.errors import RnnvizError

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
