"""`evosim run` and `evosim sweep`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from evosim.cli.options import echo_plan, experiment_options, pairs, read_plan, refuse_axes, with_options
from evosim.cli.report import write_with_warnings
from evosim.config.errors import ConfigError

if TYPE_CHECKING:
    from evosim.experiment.job import Question
    from evosim.experiment.plan import Plan

folder_options = with_options(
    click.option("--out", metavar="DIR", help="The results folder.  [default: results/NAME-DIGEST]"),
    click.option("--workers", type=int, metavar="N", help="Runs at a time.  [default: the usable CPUs]"),
    click.option("--no-report", is_flag=True, help="Store the results without writing the report."),
    click.option("--overwrite", is_flag=True, help="Replace the results that the folder holds."),
    click.option("--quiet", is_flag=True, help="Print only warnings and errors."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers."),
)
_job_options = with_options(
    folder_options,
    click.option("--grow", is_flag=True, help="Add the config's last scenarios to those that --out holds."),
    click.option("--shard", metavar="I/N", help="Do only the Ith of N shares of the runs, counted from 1."),
    click.option(
        "--until", multiple=True, metavar="MEASURE=N", help="Add replicates until it is known to within ± N."
    ),
    click.option("--max-runs", metavar="N", help="The budget of --until.  [default: 10,000]"),
)


@click.command()
@experiment_options("[CONFIG]")
@_job_options
def run(arguments: Sequence[str], assignments: Sequence[str], seed: str, replicates: str, **job: Any) -> None:
    """Run all that a config describes, and write its report.

    Without CONFIG, runs the defaults. The same command resumes an unfinished folder.
    """
    refuse_axes(arguments)
    _run_plan(read_plan(arguments, assignments, seed, replicates), **job)


@click.command()
@experiment_options("[CONFIG] KEY=VALUES...")
@_job_options
def sweep(
    arguments: Sequence[str], assignments: Sequence[str], seed: str, replicates: str, **job: Any
) -> None:
    """Run a config over a grid of values.

    \b
    evosim sweep climate.amplitude=0:1.5:0.25 climate.period=25,50,100
    evosim sweep classic 'species.disabled_traits=[],[horns]'

    A range is FROM:TO:STEP and includes its end. An axis replaces the config's axis for that key.
    """
    plan = read_plan(arguments, assignments, seed, replicates)
    if not plan.sweep.axes:
        raise ConfigError("there is nothing to sweep; give an axis such as climate.amplitude=0:1.5:0.25")
    _run_plan(plan, **job)


def _warn(message: str) -> None:
    click.echo(f"Warning: {message}", err=True)


def _check_room_for_report(plan: Plan) -> None:
    """The report reads up to 400 MB of tables at a time, but always whole runs."""
    from evosim.machine import PROCESS_BYTES, memory_bytes, show_bytes

    needed = PROCESS_BYTES + min(400e6, 3 * plan.cost.stored_bytes) + 1.2 * plan.cost.memory_bytes
    if needed > memory_bytes():
        raise ConfigError(
            f"it may need {show_bytes(needed)} of memory, and this job has {show_bytes(memory_bytes())}. "
            "Run `evosim report` on the folder, with more if you can"
        )


def _run_plan(plan: Plan, until: Sequence[str], max_runs: str | None, **job: Any) -> None:
    from evosim.api.experiments import until_of

    question = until_of(plan, pairs(until, "--until") if until else None, max_runs)
    if not job["quiet"]:
        echo_plan(plan)
    carry_out(plan, question, **job)


def carry_out(
    plan: Plan,
    question: Question | None,
    out: str | None,
    no_report: bool,
    quiet: bool,
    echo: Callable[[Any], None] | None = None,
    **options: Any,
) -> None:
    """`echo` prints the results, in place of the usual overview."""
    from evosim.api.experiments import folder_for
    from evosim.api.progress import choose_progress
    from evosim.api.results import Results
    from evosim.cli.overview import echo_failures, echo_overview
    from evosim.experiment.job import JobOptions, run_job
    from evosim.experiment.numbering import Shard
    from evosim.model_base import RunError

    folder, progress = folder_for(plan, out), choose_progress(quiet)
    again = "the same command without --overwrite" if options["overwrite"] else "the same command"
    resume = f"Finished runs are stored, and {again} does the rest."
    try:
        job = JobOptions(**options, default_folder=out is None)
        stored, last = run_job(plan, folder, job, progress, _warn, question)
    except KeyboardInterrupt:
        click.echo(f"\n{resume}", err=True, nl=False)
        raise
    except OSError as error:
        raise click.ClickException(
            f"can't write {error.filename or folder}: {error.strerror or error}. {resume}"
        ) from None
    except RunError as error:
        raise click.ClickException(f"{error}. {resume}") from None
    results, folder = Results(stored), stored.folder
    answer = stored.manifest.answer
    if not last:
        progress.say(f"This shard is done. The last to finish writes the summary and the report in {folder}.")
    elif not quiet:
        if echo or plan.chosen is None:
            (echo or echo_overview)(results)
        for sentence in answer.sentences if answer else ():
            click.echo(sentence)
        click.echo(f"Results: {folder}")
    elif answer and not answer.reached:
        _warn(" ".join(answer.sentences))
    own_runs = Shard.parse(options.get("shard")).runs(plan.runs)
    failures = [failure for failure in stored.failures if failure["run"] in own_runs]
    echo_failures([] if answer and not quiet else failures, again)
    if last and not no_report:
        progress.say("Writing the report…")
        try:
            _check_room_for_report(plan)
            page = write_with_warnings(results, workers=options["workers"])
        except ConfigError as error:
            _warn(f"the runs are stored, but there is no report: {error}")
        else:
            if not quiet:
                click.echo(f"Report: {page}")
    if failures or (answer and not answer.reached):
        raise click.exceptions.Exit(1)
