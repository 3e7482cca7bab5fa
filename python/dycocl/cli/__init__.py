"""The `gr-dycocl` command. Each subcommand imports torch only once it runs."""

import sys

import typer

from dycocl.cli.companion import companion
from dycocl.cli.demo import demo
from dycocl.cli.doctor import doctor
from dycocl.cli.evaluate import evaluate
from dycocl.cli.info import info
from dycocl.cli.messages import complain, flush_output
from dycocl.cli.reproduce import reproduce
from dycocl.cli.scan import scan
from dycocl.cli.teach import teach
from dycocl.cli.train import train
from dycocl.cli.watch import watch
from dycocl.errors import DycoclError

INTERRUPTED_STATUS = 130  # what Typer makes of a KeyboardInterrupt, without a word

app = typer.Typer(
    help="Name the modulation of radio signals.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (demo, scan, watch, teach, info, doctor, train, evaluate, reproduce, companion):
    app.command()(command)


def main() -> None:
    try:
        try:
            app(prog_name="gr-dycocl")
        finally:
            flush_output()
    except SystemExit as ending:
        if ending.code == INTERRUPTED_STATUS:
            complain("interrupted")
        raise
    except (DycoclError, OSError) as error:
        complain(error)
        sys.exit(1)
