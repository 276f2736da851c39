"""The `rnnviz` command. Each command imports what it needs, so that `--help` answers at once."""

import errno

import click

from rnnviz.cli.inference import score, tag, write
from rnnviz.cli.marking import mark
from rnnviz.cli.output import error_message
from rnnviz.cli.site import site
from rnnviz.cli.training import train
from rnnviz.errors import RnnvizError
from rnnviz.words import shell_words

# PyTorch has no class for this fault on the CPU. These are its words on each system.
_OUT_OF_MEMORY = ("can't allocate memory", "not enough memory", "bad_alloc")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except RnnvizError as error:
            message = error_message(error)
        except MemoryError:
            message = shell_words()("error.out_of_memory")
        except RuntimeError as error:
            if not any(words in str(error) for words in _OUT_OF_MEMORY):
                raise
            message = shell_words()("error.out_of_memory")
        except OSError as error:
            if error.errno == errno.EPIPE:  # as under `| head`, where click ends quietly
                raise
            message = shell_words()("error.system", cause=error)
        raise click.ClickException(message)


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"show_default": True})
@click.option(
    "--host", default="127.0.0.1", help="The address to listen on. 0.0.0.0 serves your network."
)
@click.option("--port", default=8501, type=click.IntRange(1, 65535), help="The port to listen on.")
@click.pass_context
def main(ctx: click.Context, host: str, port: int) -> None:
    """Watch a recurrent network read. Without a command, this serves the app."""
    if ctx.invoked_subcommand is None:
        from rnnviz.hosts.streamlit.main import serve

        serve(host, port)


for _command in (train, tag, write, score, mark, site):
    main.add_command(_command)
