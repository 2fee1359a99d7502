"""The list of commands, how a mistake or Ctrl-C ends one, and the commands that store no runs."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from evosim.cli.climate import climate
from evosim.cli.options import experiment_options, warn
from evosim.cli.play import play
from evosim.cli.run import cards, find, fit, patterns, run, sweep
from evosim.config.errors import ConfigError, unknown
from evosim.config.wording import counted
from evosim.version import __version__

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
#: Machines and communities differ from a forecast by up to this factor either way.
_LEEWAY = 3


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


for command in (run, sweep, find, fit, patterns, cards, climate, play):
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


@commands.command()
@experiment_options("CONFIG [KEY=VALUES]...")
def check(**experiment: Any) -> None:
    """Check a config, and estimate its time and disk use."""
    from evosim.api.experiments import folder_for
    from evosim.api.progress import show_duration
    from evosim.cli.running import echo_plan, read_plan
    from evosim.machine import runs_at_once, show_bytes, usable_cpus

    plan = read_plan(experiment)
    warn(*plan.warnings)
    echo_plan(plan)
    cost = plan.cost
    workers = runs_at_once(cost.memory_bytes, min(usable_cpus(), plan.runs))
    ends = (cost.seconds / _LEEWAY, (cost.seconds + cost.extra_seconds) * _LEEWAY)
    time = " to ".join(dict.fromkeys(show_duration(seconds / workers) for seconds in ends))
    click.echo(
        f"No mistakes. Roughly {time} on {counted(workers, 'core')} and {show_bytes(cost.stored_bytes)} of "
        "disk, the report and the first compilation aside."
    )
    click.echo(f"Results would go to {folder_for(plan, None)}")


@commands.command()
@click.argument("preset", default="default")
@click.option("--list", "listing", is_flag=True, help="Name the presets.")
@click.option("--out", metavar="FILE", help="Where to write it, or - to print it.  [default: PRESET.yaml]")
def init(preset: str, listing: bool, out: str | None) -> None:
    """Write a commented config to start from."""
    from evosim.config.sources import presets

    known = presets()
    if listing:
        for name, path in known.items():
            purpose = path.read_text(encoding="utf-8").splitlines()[0].lstrip("# ")
            click.echo(f"{name:{max(map(len, known))}}  {purpose}")
        return
    if preset not in known:
        raise ConfigError(unknown("preset", preset, known))
    text = known[preset].read_text(encoding="utf-8")
    if out == "-":
        click.echo(text, nl=False)
        return
    target = Path(out or f"{preset}.yaml")
    if target.exists():
        raise ConfigError(f"{target} already exists; give another name with --out")
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(text, encoding="utf-8")
    # A preset's maps are in a folder of its name.
    for file in sorted(known[preset].with_suffix("").glob("*")):
        if not (copy := target.parent / preset / file.name).exists():
            copy.parent.mkdir(exist_ok=True)
            copy.write_bytes(file.read_bytes())
    click.echo(f"Wrote {target}. Edit it, then: evosim run {target}")


@commands.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True)
@click.option(
    "--baseline",
    metavar="NAME",
    help="The scenario, or KEY=VALUE of an axis, to compare with.  [default: the first]",
)
@click.option("--out", metavar="FILE", help="The page to write.  [default: report.html in the folder]")
@click.option("--workers", type=int, metavar="N", help="Figures drawn at a time.  [default: the usable CPUs]")
def report(folders: Sequence[str], baseline: str | None, out: str | None, workers: int | None) -> None:
    """Rebuild the report from stored results.

    Several folders are compared as scenarios, replicate by replicate if their seeds match.
    """
    from evosim.api.results import open_results
    from evosim.cli.running import write_with_warnings

    results = [open_results(folder) for folder in folders]
    for one in results:
        if one.gaps:
            warn(f"{one.folder} is unfinished. {one.gaps}")
    click.echo(f"Report: {write_with_warnings(results, baseline, out, workers=workers)}")


@commands.command()
@click.argument("folder", metavar="DIR")
@click.option("--table", "tables", multiple=True, metavar="NAME", help="Only this table; repeatable.")
@click.option("--out", metavar="DIR", help="Where the files go.  [default: FORMAT in the results folder]")
@click.option("--format", default="csv", metavar="FORMAT", help="csv, netcdf or geotiff.  [default: csv]")
def export(folder: str, tables: Sequence[str], out: str | None, format: str) -> None:
    """Write stored tables as CSV files, or a landscape's patches as maps for a GIS."""
    from evosim.api.results import open_results

    results = open_results(folder)
    if results.gaps:
        warn(results.gaps)
    for path in results.export(out, tables, format):
        click.echo(path)


@commands.command()
@click.argument("folder", metavar="DIR")
@click.argument("run", type=int, default=0)
def replay(folder: str, run: int) -> None:
    """Make one stored run again, and print its transcript or summary."""
    from evosim.api.results import open_results

    replayed = open_results(folder).replay(run)
    if "transcript" in replayed.tables:
        click.echo(replayed.transcript)
    else:
        click.echo(replayed.summary.to_string(float_format="{:.6g}".format, na_rep="-"))
