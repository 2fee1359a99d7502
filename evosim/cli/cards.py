"""`evosim cards`: a sweep that denies one seat each card in turn."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click

from evosim.cli.options import echo_plan
from evosim.cli.run import carry_out, folder_options


@click.command()
@click.argument("config")
@click.option("--card", "chosen", multiple=True, metavar="NAME", help="Try only this card. Repeat for more.")
@click.option("--scenario", metavar="NAME", help="Which of the config's scenarios; the first if not given.")
@click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Change one setting.")
@click.option("--seed", metavar="N", help="In place of the config's seed.")
@click.option("--replicates", metavar="N", help="Deals for each card, in place of the config's replicates.")
@folder_options
def cards(
    config: str,
    chosen: Sequence[str],
    scenario: str | None,
    assignments: Sequence[str],
    seed: str | None,
    replicates: str | None,
    **job: Any,
) -> None:
    """Rank a game's cards by what they do to a seat's wins and to its score margin.

    The same deals are played with every card, and with one seat denied each card in turn.

    \b
    evosim cards tabletop-balance
    evosim cards tabletop-balance --card long_neck --card horns --replicates 4000
    """
    from evosim.config.errors import ConfigError, unknown
    from evosim.config.resolve import resolve
    from evosim.experiment.definition import define
    from evosim.experiment.plan import Plan
    from evosim.games.game import Game

    given: dict[str, Any] = {"assignments": assignments, "flag_prefix": "--"}
    given["flags"] = {"seed": seed, "replicates": replicates}
    usual = define(config, **given)
    game, scenario = usual.model, scenario or next(iter(usual.scenarios))
    if usual.problems:
        raise ConfigError(*usual.problems)
    if not isinstance(game, Game):
        raise ConfigError(f"{config} is for {game.name}, which has no cards")
    if usual.sweep.axes:
        raise ConfigError(f"{config} has a sweep, but the cards are tried under one set of rules; remove it")
    if scenario not in usual.scenarios:
        raise ConfigError(f"--scenario: {unknown('scenario', scenario, usual.scenarios)}")
    from_file, *changes = usual.base
    names = game.card_names(resolve(game.settings, [from_file, usual.scenarios[scenario], *changes]))
    for card in chosen:
        if card not in names:
            raise ConfigError(f"--card: {unknown('card', card, names)}")
    swept = define(config, {"sweep": {"vary": {"denied": [None, *dict.fromkeys(chosen or names)]}}}, **given)
    plan = Plan(replace(swept, name=f"{swept.name}-cards", scenarios={scenario: swept.scenarios[scenario]}))
    if not job["quiet"]:
        echo_plan(plan)
    carry_out(plan, None, echo=_echo_ranking, **job)


def _echo_ranking(results: Any) -> None:
    from evosim.cli.overview import echo_table
    from evosim.games.report.ranking import edge_cell, extremes
    from evosim.games.report.strength import margin_cell, strengths, verdict
    from evosim.models import get_model
    from evosim.report.study import Study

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
