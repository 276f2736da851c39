"""`rnnviz mark`: a class's homework, from a sheet of links."""

from pathlib import Path

import click

from rnnviz.cli.files import naming
from rnnviz.cli.flags import FILE, encoding_option, out_option
from rnnviz.cli.output import print_notices, printing
from rnnviz.data.disk import read_bytes
from rnnviz.errors import RnnvizError
from rnnviz.words import shell_words


@click.command()
@click.argument("sheet", type=FILE)
@click.option(
    "--column",
    metavar="NAME_OR_NUMBER",
    help="The column that holds the links: its heading, or its number from 1.",
)
@encoding_option
@out_option
def mark(sheet: Path, column: str | None, encoding: str, out: Path | None) -> None:
    """Mark the links to the Challenges page in SHEET, a CSV or .xlsx file. No link is opened.

    Prints the sheet as CSV, with 1 or 0 for each challenge, the number solved, and a note.
    For a file that Excel can open, use --out.
    """
    import torch

    from rnnviz.data.spreadsheet import CSV_ENCODING, csv_text
    from rnnviz.data.tables.sheet import Sheet
    from rnnviz.pages.challenges.marking import mark_sheet

    if out and out.suffix.lower() in (".xlsx", ".xls"):
        raise RnnvizError("marks_are_csv")
    torch.set_num_threads(1)  # the networks are tiny, and more threads only wait for each other
    with printing(out, sheet, encoding=CSV_ENCODING) as put:
        with naming(sheet):
            marked = mark_sheet(shell_words(), Sheet.read(read_bytes(sheet), encoding), column)
        put(csv_text(marked.rows))
    print_notices(sheet, marked.notices)
