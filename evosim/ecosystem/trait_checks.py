"""What the names of traits must keep to, wherever a config uses them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from evosim.config.errors import unknown
from evosim.config.kinds import fold
from evosim.config.schema import Conflict
from evosim.ecosystem.traits import DIETS, TraitTable


def unknown_traits(settings: Any, since: int) -> Iterator[Conflict]:
    table = settings.trait_table
    for key, name in _references(settings, since):
        if name not in table.rows:
            yield Conflict((key,), unknown("trait", name, table.names))


def _references(settings: Any, since: int) -> Iterator[tuple[str, str]]:
    yield from _in_rules(settings, "")
    for name, row in settings.traits.items():
        if row.countered_by:
            yield f"traits.{name}.countered_by", row.countered_by
    for name, measure in settings.measures.items():
        if "trait" in measure.where:
            yield f"measures.{name}.where.trait", fold(measure.where["trait"])
    for index, change in enumerate(settings.changes):
        if change.round < since:
            continue
        yield from _in_rules(change.set, f"changes.{index}.set.")
        yield from ((f"changes.{index}.set.traits.{name}", name) for name in change.set.traits or ())
        if change.remove and change.remove.trait:
            yield f"changes.{index}.remove.trait", change.remove.trait


def _in_rules(settings: Any, prefix: str) -> Iterator[tuple[str, str]]:
    """In a change, any section or key may be None."""
    for key in ("excluded_traits", "disabled_traits"):
        for index, name in enumerate(getattr(settings.species, key, None) or ()):
            yield f"{prefix}species.{key}.{index}", name
    for key in ("cold", "heat"):
        for name in getattr(settings.exposure, key, None) or ():
            yield f"{prefix}exposure.{key}.{name}", name


def conflicts_of_design(design: Any, table: TraitTable) -> Iterator[Conflict]:
    """Those of an introduction."""
    for index, trait in enumerate(design.traits):
        if trait not in table.rows:
            yield Conflict((f"traits.{index}",), unknown("trait", trait, table.names))
        elif design.diet not in table.rows[trait].diets:
            message = f"a {design.diet} can't have {trait}. Allowed: {', '.join(table.of_diet(design.diet))}"
            yield Conflict((f"traits.{index}",), message)
        elif trait in design.traits[:index]:
            yield Conflict((f"traits.{index}",), f"{trait} is listed twice")


def pools_too_small(settings: Any) -> Iterator[Conflict]:
    species, table = settings.species, settings.trait_table
    for diet, share in zip(DIETS, (1 - species.carnivore_share, species.carnivore_share), strict=True):
        if share > 0 and species.traits > (available := len(table.pool(diet, species.excluded_traits))):
            keys = [f"species.{key}" for key in ("traits", "excluded_traits", "carnivore_share")]
            keys += [f"traits.{row.name}.weight" for row in table.rows.values() if row.weight == 0]
            message = f"{species.traits} is more than a {diet}'s pool holds. Allowed: 0 to {available}"
            yield Conflict(tuple(keys), message)
