"""The list of commands, and how a mistake, a failure or Ctrl-C ends one."""

from __future__ import annotations

import gc
import io
import os
import sys
from typing import Any

import click

from evosim.cli.cards import cards
from evosim.cli.climate import climate
from evosim.cli.configs import check, init
from evosim.cli.play import play
from evosim.cli.questions import find, fit
from evosim.cli.report import report
from evosim.cli.run import run, sweep
from evosim.cli.stored import export, replay
from evosim.config.errors import ConfigError
from evosim.version import __version__

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ConfigError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            sys.stdout.flush()
            # Python's own exit would wait for threads that are still inside compiled code.
            os._exit(INTERRUPTED)
        except BrokenPipeError:
            raise
        except OSError as error:
            subject = f"{error.filename}: " if error.filename else ""
            click.echo(f"Error: {subject}{error.strerror or error}", err=True)
            ctx.exit(FAILED)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="evosim")
def commands() -> None:
    """Simulate thousands of species under a moving climate, or playtest a game about evolution.

    CONFIG is a YAML file or a preset (see `evosim init --list`). DIR is a results folder, or an experiment's
    name under results/.

    Exit status: 0 done, 1 some runs failed or a question has no answer, 2 bad input, 130 interrupted.
    """


for command in (run, sweep, find, fit, report, climate, check, init, export, replay, play, cards):
    commands.add_command(command)


def run_command() -> None:
    # A scenario's name must not crash a terminal that can't show it.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Searching the libraries' many objects for garbage, as they load and again at the exit,
    # would take a third of a short command's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        commands(prog_name="evosim")
    finally:
        gc.freeze()
