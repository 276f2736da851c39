"""`rnnviz site`: the Lesson as a folder of static files."""

import sys
from pathlib import Path

import click

from rnnviz.cli.output import ending_in_order
from rnnviz.words import shell_words


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--app", metavar="URL", help="A running app, for the links to its other pages.")
def site(folder: Path, app: str | None) -> None:
    """Write the Lesson as static files, for any file server."""
    import torch

    from rnnviz.hosts.site import build
    from rnnviz.hosts.site.folder import check_folder, write_site

    t = shell_words()
    app = None if app is None else build.app_folder(app)
    check_folder(folder, [build.INDEX, build.CREDITS])  # before the long part
    torch.set_num_threads(1)  # the networks are too small to gain from more
    with click.progressbar(build.OPENINGS, label=t("site.computing"), file=sys.stderr) as openings:
        files = build.site_files(openings, app)
    with ending_in_order():
        write_site(folder, files)
    megabytes = sum(len(content) for content in files.values()) / 1e6
    click.echo(t("site.written", path=folder, megabytes=f"{megabytes:.0f}"))
