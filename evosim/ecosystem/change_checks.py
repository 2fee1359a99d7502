"""What changes must keep to, given the rest of the ecosystem's settings."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from evosim.config.errors import unknown
from evosim.config.layers import KeyPath, dotted
from evosim.config.schema import Conflict
from evosim.ecosystem.rule_settings import MOST_LIVING_SPECIES, MOST_ROUNDS
from evosim.ecosystem.trait_checks import pools_too_small


def conflicts_of_changes(settings: Any, since: int) -> Iterator[Conflict]:
    schedule = settings.schedule
    for index, change in enumerate(settings.changes):
        if change.round < since:
            continue
        key = f"changes.{index}"
        if change.remove and (name := change.remove.name) and name not in settings.introduced_names:
            message = unknown("introduction", name, settings.introduced_names)
            yield Conflict((f"{key}.remove.name", "introductions"), message)
        if (
            (removal := change.remove)
            and removal.diet
            and removal.trait
            and removal.trait not in settings.trait_table.of_diet(removal.diet)
        ):
            message = f"no {removal.diet} has {removal.trait}, so nothing would be removed"
            yield Conflict((f"{key}.remove.trait", f"{key}.remove.diet"), message)
        if ("climate", "amplitude") in change.values and schedule.at(change.round).climate.sd is not None:
            message = "has no effect once climate.sd is set. Change climate.sd instead"
            yield Conflict((f"{key}.set.climate.amplitude", "climate.sd"), message)
    for path, moves in schedule.moves.items():
        if moves[0].old is None and moves[0].over > 1:
            message = "isn't set before this change, so it has no value to be ramped from"
            yield Conflict((f"changes.{moves[0].change}.set.{dotted(path)}", dotted(path)), message)


def limits_broken_by_changes(settings: Any, since: int) -> Iterator[Conflict]:
    """Those of the first round that breaks any."""
    schedule = settings.schedule
    for now in (now for now in schedule.turning_points(MOST_ROUNDS) if now >= since):
        stage, moves = schedule.at(now), schedule.in_force(now)
        broken: list[tuple[list[KeyPath], str]] = [
            ([(section, key) for key in conflict.keys], conflict.message)
            for section in ("species", "watering_hole")
            for conflict in getattr(stage, section).conflicts()
        ]
        broken += [([tuple(key.split(".")) for key in c.keys], c.message) for c in pools_too_small(stage)]
        if stage.arriving_species > MOST_LIVING_SPECIES:
            message = f"{stage.arriving_species:,} species would arrive. Allowed: {MOST_LIVING_SPECIES:,}"
            broken.append(([("species", "arrivals")], message))
        for paths, message in broken:
            if moved := [path for path in paths if path in moves]:
                path = max(moved, key=lambda path: moves[path].round)
                key = f"changes.{moves[path].change}.set.{dotted(path)}"
                yield Conflict((key,), f"by round {now}, {message}")
        if broken:
            return
