"""`evosim check` and `evosim init`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from evosim.cli.options import echo_plan, experiment_options, read_plan
from evosim.config.errors import ConfigError, unknown

#: Machines and communities differ from a forecast by up to this factor either way.
_LEEWAY = 3


@click.command()
@experiment_options("CONFIG [KEY=VALUES]...")
def check(**experiment: Any) -> None:
    """Check a config, and estimate its time and disk use."""
    from evosim.api.experiments import folder_for
    from evosim.api.progress import show_duration
    from evosim.config.wording import counted
    from evosim.machine import runs_at_once, show_bytes, usable_cpus

    plan = read_plan(**experiment)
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


@click.command()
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
    click.echo(f"Wrote {target}. Edit it, then: evosim run {target}")
