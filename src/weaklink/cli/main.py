"""The `weaklink` command. Each module named here holds a group of its subcommands."""

import gc
import inspect
import io
import sys
from typing import Annotated

import typer

from weaklink.cli import analyse, build, crosseval, mine, report, runs, transfer
from weaklink.version import __version__

# Plain help starts in half the time that rich's takes.
app = typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False, no_args_is_help=True)
GROUPS = (runs, transfer, analyse, report, mine, build, crosseval)
for group in GROUPS:
    app.add_typer(group.app, name="crosseval" if group is crosseval else None)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"weaklink {__version__}")
        raise typer.Exit


@app.callback()
def weaklink(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """How good is a language model, what holds it back, and how far can you trust the number?"""


def _drop_options_of_other_commands(words: list[str]) -> None:
    """Typer builds every command's options at each start, which would be a third of start-up."""
    for group in GROUPS:
        for known in group.app.registered_commands:
            if known.name not in words:
                known.callback.__signature__ = inspect.Signature()


def main() -> None:
    gc.set_threshold(20_000)  # at the usual 700, looking for cycles takes a tenth of a run's CPU
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A name that the locale cannot write must not lose a finished run's summary.
            stream.reconfigure(errors="backslashreplace")
    if words := sys.argv[1:]:  # shell completion gives none, and needs every option
        _drop_options_of_other_commands(words)
    app(prog_name="weaklink")
