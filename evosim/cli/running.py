"""Reading a command's experiment, doing its runs, and what is printed before and after them."""

import textwrap
import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from evosim.analysis.censuses import notes_on, patterns_of
from evosim.api.display import overview
from evosim.api.experiments import folder_for, until_of
from evosim.api.progress import choose_progress
from evosim.api.results import Results, write_report
from evosim.cli.options import pairs, split_arguments, warn
from evosim.config.errors import ConfigError
from evosim.config.wording import counted
from evosim.experiment.axes import Span, as_text
from evosim.experiment.definition import Definition, define
from evosim.experiment.job import JobOptions, Question, run_job
from evosim.experiment.numbering import Shard
from evosim.experiment.plan import Plan
from evosim.inputs.censuses import read_census
from evosim.machine import PROCESS_BYTES, memory_bytes, show_bytes
from evosim.model_base import RunError
from evosim.models import get_model
from evosim.report.study import Study
from evosim.report.words import number

_MOST_REASONS, _MOST_VALUES_ECHOED = 5, 12
_WIDTH = 100


def read_definition(config: str | None, given: Mapping[str, Any], **more: Any) -> Definition:
    """With the command's --set, --seed and --replicates, which are among the options `given`."""
    flags = {name: given.get(name) for name in ("seed", "replicates")}
    return define(config, assignments=given["assignments"], flags=flags, flag_prefix="--", **more)


def read_plan(given: Mapping[str, Any]) -> Plan:
    """The whole experiment, checked."""
    config, axes = split_arguments(given["arguments"])
    return Plan(read_definition(config, given, axes=axes))


def write_with_warnings(*arguments: Any, workers: int | None) -> str:
    """Write a report, with its warnings as plain lines, and return where it is."""
    with warnings.catch_warnings(record=True) as caught:
        page = write_report(*arguments, workers=workers)
    warn(*(warning.message for warning in caught))
    return str(page)


def echo_plan(plan: Plan) -> None:
    click.echo(f"{plan.definition.name}: {plan.describe()}")
    for axis in plan.sweep.axes:
        if isinstance(axis, Span):
            click.echo(f"  {axis.key}: {axis.low} to {axis.high}{', logarithmic' if axis.log else ''}")
            continue
        shown = [as_text(axis.value(i)) for i in range(min(axis.size, _MOST_VALUES_ECHOED))]
        if axis.size > len(shown):
            shown[-2:] = ["…", f"{as_text(axis.value(axis.size - 1))} ({axis.size:,} values)"]
        click.echo(f"  {axis.key}: {', '.join(shown)}")
    for reading in list(plan.readings)[:_MOST_VALUES_ECHOED]:
        click.echo(f"Read {reading}")


def carry_out(
    plan: Plan,
    given: Mapping[str, Any],
    question: Question | None = None,
    echo: Callable[[Results], None] | None = None,
) -> None:
    """`given` are the command's options. `echo` prints the results, in place of the usual overview."""
    out, quiet = given["out"], given["quiet"]
    warn(*plan.warnings)
    if question is None:
        question = until_of(plan, pairs(given.get("until", ()), "--until") or None, given.get("max_runs"))
        if not quiet:
            echo_plan(plan)
    folder, progress = folder_for(plan, out), choose_progress(quiet)
    asked = {name: value for name, value in given.items() if name in JobOptions.__dataclass_fields__}
    job = JobOptions(**asked, default_folder=out is None)
    again = "the same command without --overwrite" if job.overwrite else "the same command"
    resume = f"Finished runs are stored, and {again} does the rest."
    try:
        stored, last = run_job(plan, folder, job, progress, warn, question)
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
        warn(" ".join(answer.sentences))
    own_runs = Shard.parse(job.shard).runs(plan.runs)
    failures = [failure for failure in stored.failures if failure["run"] in own_runs]
    if failures and (quiet or not answer):
        click.echo(f"{counted(len(failures), 'run')} failed; {again} tries them again:", err=True)
        for reason, count in Counter(failure["error"] for failure in failures).most_common(_MOST_REASONS):
            click.echo(f"  {count} × {reason}", err=True)
    if last and not given["no_report"]:
        progress.say("Writing the report…")
        try:
            _check_room_for_report(plan)
            page = write_with_warnings(results, workers=job.workers)
        except ConfigError as error:
            warn(f"the runs are stored, but there is no report: {error}")
        else:
            if not quiet:
                click.echo(f"Report: {page}")
    if failures or (answer and not answer.reached):
        raise click.exceptions.Exit(1)


def _check_room_for_report(plan: Plan) -> None:
    """The report reads up to 400 MB of tables at a time, but always whole runs."""
    needed = PROCESS_BYTES + min(400e6, 3 * plan.cost.stored_bytes) + 1.2 * plan.cost.memory_bytes
    if needed > memory_bytes():
        raise ConfigError(
            f"it may need {show_bytes(needed)} of memory, and this job has {show_bytes(memory_bytes())}. "
            "Run `evosim report` on the folder, with more if you can"
        )


def echo_overview(results: Results) -> None:
    found = overview(Study([results]))
    click.echo()
    echo_table(found.rows)
    click.echo(found.caption)
    for warning in found.warnings:
        click.echo(f"\n{textwrap.fill(warning, _WIDTH, break_on_hyphens=False)}")
    click.echo()


def echo_statistics(results: Results) -> None:
    rows = [["Statistic", "Data", "Median run", "95% of runs from", "to", ""]]
    for name, observed, median, low, high, *fails in results.statistics.to_numpy():
        verdict = "fails" if any(fails) else "outside" * (observed < low or observed > high)
        rows.append([name, *(number(value, digits=4) for value in (observed, median, low, high)), verdict])
    if rows[1:]:
        echo_table(rows)
        click.echo()


def echo_patterns(source: str) -> None:
    census = read_census(source)
    found, (times, species) = patterns_of(census.counts.to_numpy(), census.one_step), census.counts.shape
    click.echo(f"Read {species:,} species at {times:,} times.\n")
    echo_table([[name, number(value, digits=4)] for name, value in found.items()])
    warn(*notes_on(census, found))


def echo_ranking(results: Results) -> None:
    from evosim.games.report.rates import edge_cell, extremes
    from evosim.games.report.strength import margin_cell, strengths, verdict

    study = Study([results])
    rows = strengths(study)
    if len(rows):
        table = [["Card", "Strength", "95% interval", "Score margin", "95% interval"]]
        for row in extremes(rows).to_dict("records"):
            wins, score = edge_cell(row), margin_cell(row)
            table.append([row["card"], wins.text, wins.detail, score.text, score.detail])
        click.echo()
        echo_table(table)
        for text in (verdict(rows), *get_model(study.model).warnings(study)):
            click.echo(f"\n{text}")
        click.echo()


def echo_table(rows: Sequence[Sequence[str]]) -> None:
    """Names on the left, numbers on the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        numbers = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        click.echo("  ".join([name.ljust(widths[0]), *numbers]))
