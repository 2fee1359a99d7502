"""`evosim climate`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evosim.cli.options import experiment_options, warn
from evosim.config.errors import ConfigError

if TYPE_CHECKING:
    from evosim.experiment.plan import Plan

_FORMATS = ("png", "svg", "pdf")
_MOST_REPLICATES, _MOST_ROUNDS = 20, 10_000


@click.command()
@experiment_options()
@click.option(
    "--out", metavar="FILE", help="A .png, .svg or .pdf.  [default: results/NAME-DIGEST-climate.png]"
)
def climate(out: str | None, **experiment: Any) -> None:
    """Plot a config's climates, without running the model.

    Shows the cycle with any trend, events, shocks and measured series, and prints what they add up to.
    Marks the changes, and draws a landscape's map.
    """
    import pandas as pd

    from evosim.cli.running import echo_plan, echo_table, read_plan
    from evosim.config.wording import counted
    from evosim.ecology.preview import climate_of, dry_share
    from evosim.ecology.report.climate import MOST_MAPS, climate_cases, distinct_terrains, preview_figure
    from evosim.experiment.numbering import Numbering
    from evosim.experiment.ownership import NotOurs, OwnFiles
    from evosim.report.style import as_bytes, off_screen
    from evosim.report.words import number

    plan = read_plan(experiment)
    warn(*plan.warnings)
    path, cases = _figure_path(plan, out), _cases_shown(plan)
    replicates = min(plan.definition.replicates, _MOST_REPLICATES)
    shown = set(cases)
    place = Numbering(plan.cases).place
    runs = [run for run in range(replicates * plan.cases) if place(run)[1] in shown]
    table = pd.concat([climate_of(plan, run, _MOST_ROUNDS) for run in runs], ignore_index=True)
    of_case: dict[int, Any] = {case: plan.case(case)[0] for case in cases}
    settings = {run: of_case[place(run)[1]] for run in runs}
    with off_screen():
        content = as_bytes(preview_figure(table, settings), path.suffix[1:].lower())
    try:
        OwnFiles().write(path, content)
    except NotOurs as error:
        raise ConfigError(f"{error}. Move it, or choose another file with --out") from None

    echo_plan(plan)
    rows, dry_at = [["", "mean", "sd", "lowest", "highest"]], getattr(plan.model, "dry_at", None)
    rows[0] += ["dry rounds"] if dry_at else []
    for label, own in climate_cases(table[table["round"] > 0]):
        values = own["climate"]
        facts = (values.mean(), values.std(ddof=0), values.min(), values.max())
        rows.append([label, *(f"{x:z.2f}" for x in facts)])
        if dry_at:
            dry = dry_share(values.to_numpy(), settings[own["run"].iloc[0]], dry_at)
            rows[-1].append(f"{number(100 * dry, digits=2)}%")
    echo_table(rows)
    notes = [
        f"Over {'the first ' * (replicates < plan.definition.replicates)}{counted(replicates, 'replicate')}."
    ]
    notes += [f"{len(cases)} of the {plan.cases:,} cases are shown."] * (len(cases) < plan.cases)
    notes += [f"About {_MOST_ROUNDS:,} rounds of a longer run are picked."] * bool(
        table["round"].max() > _MOST_ROUNDS
    )
    if maps := len(distinct_terrains([("", one) for one in of_case.values()])):
        notes.append("The map of round 0 adds to this climate in each patch.")
        notes += [f"{MOST_MAPS} of the {maps} maps are drawn."] * (maps > MOST_MAPS)
    notes += [f"A patch is dry from ±{dry_at:g} on, and dry rounds are over all patches."] if dry_at else []
    click.echo(" ".join(notes))
    click.echo(f"Figure: {path}")


def _figure_path(plan: Plan, out: str | None) -> Path:
    from evosim.api.experiments import folder_for

    usual = Path(f"{folder_for(plan, None)}-climate.png")
    path = usual if out is None else Path(out).expanduser()
    path = path / usual.name if path.is_dir() else path
    if path.suffix[1:].lower() not in _FORMATS:
        raise ConfigError(f"--out: {out!r} should end in one of .{', .'.join(_FORMATS)}")
    return path


def _cases_shown(plan: Plan) -> list[int]:
    """Every scenario, as far as they fit, at a spread of the sweep's points."""
    from evosim.experiment.axes import GridAxis
    from evosim.report.study import MOST_CASES, spread

    sizes = [axis.size for axis in plan.sweep.axes if isinstance(axis, GridAxis)] or [plan.sweep.size]
    points = spread(sizes, max(1, MOST_CASES // len(plan.scenarios)))
    scenarios = range(min(len(plan.scenarios), MOST_CASES))
    return [scenario * plan.sweep.size + point for scenario in scenarios for point in points]
