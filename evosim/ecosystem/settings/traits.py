"""The settings that add rows to the trait table or change them, and what a trait's name must keep to."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Self

from evosim.config.errors import unknown
from evosim.config.kinds import Choice, Number, Text, Whole, fold
from evosim.config.schema import Conflict, Partial, setting
from evosim.ecosystem.kernel.genes import MOST_OWN_TRAITS
from evosim.ecosystem.traits import BUILT_IN_TABLE, DIETS, Trait, TraitTable


class _Reference(Text):
    """Whether there is such a trait can be told only from the whole config."""

    allowed, splits = "a trait name", True

    def parse(self, value: Any) -> str:
        return fold(super().parse(value))


class _NewName(Text):
    allowed = "a trait name"

    def parse(self, value: Any) -> str:
        name = Text(40).parse(value)
        if re.search(r"[+,;|]", name):
            raise ValueError("a trait's name can't hold + , ; or |, which separate names")
        if re.fullmatch(r"all|none|size_\d+", fold(name)):
            raise ValueError(f"{name!r} has a meaning of its own in tables and lists; choose another name")
        return fold(name) if fold(name) in BUILT_IN_TABLE.rows else name


TraitName = Annotated[str, _Reference()]
TraitKey = Annotated[str, _NewName()]
Points = Annotated[float, Number(-100, 100)]


class TraitSettings(Partial):
    stands_alone: ClassVar[bool] = True

    diet: Annotated[str, Choice((*DIETS, "both"), "diet")] = setting(
        None, "The diet that can have it; both by default, unless it is built in"
    )
    weight: Annotated[float, Number(0, 1000)] = setting(
        None, "How often a new species gets it, relative to the usual 1. At 0 none does"
    )
    attack: Annotated[int, Whole(-6, 6)] = setting(None, "Added to a carnivore's body size when it hunts")
    defence: Annotated[int, Whole(-6, 6)] = setting(None, "Added to its body size when it is hunted")
    bite: Annotated[int, Whole(-3, 3)] = setting(None, "Added to a herbivore's bite of 1")
    cold: Points = setting(None, "Points of protection; another way to write `exposure.cold.NAME`")
    heat: Points = setting(None, "Points of protection; another way to write `exposure.heat.NAME`")
    catch: Annotated[float, Number(0, 1)] = setting(None, "A factor on its chance of being caught")
    countered_by: TraitName | None = setting(None, "The trait with which a hunter ignores `catch`")
    upkeep: Annotated[float, Number(0, 6)] = setting(None, "The food that it costs the species each round")
    dispersal: Annotated[float, Number(0, 100)] = setting(None, "A factor on `dispersal.chance`")

    @classmethod
    def of(cls, row: Trait) -> Self:
        """With every number written out."""
        numbers = {key: getattr(row, key) for key in cls.model_fields.keys() - {"diet"}}
        return cls.model_construct(diet=_diet_of(row), **numbers)


def trait_table(traits: Mapping[str, TraitSettings]) -> TraitTable:
    """Own traits come in alphabetical order, so that the order of a config's lines changes no run."""
    if not traits:
        return BUILT_IN_TABLE
    rows = dict(BUILT_IN_TABLE.rows)
    for name in sorted(traits, key=fold):
        given = dict(traits[name])
        if (diet := given.pop("diet", None)) and name not in BUILT_IN_TABLE.rows:
            given["diets"] = DIETS if diet == "both" else (diet,)
        rows[fold(name)] = replace(rows.get(name, Trait(name)), **given)
    return TraitTable(rows.values())


def conflicts_of_traits(traits: Mapping[str, TraitSettings]) -> Iterator[Conflict]:
    spellings: dict[str, str] = {}
    for name, given in traits.items():
        if (first := spellings.setdefault(fold(name), name)) != name:
            yield Conflict((f"traits.{name}",), f"is the same name as {first!r}; spell it one way")
        if (row := BUILT_IN_TABLE.rows.get(name)) and given.diet not in (None, fixed := _diet_of(row)):
            yield Conflict((f"traits.{name}.diet",), f"is fixed for a built-in trait. Allowed: {fixed}")
    own = [name for key, name in spellings.items() if key not in BUILT_IN_TABLE.rows]
    if len(own) > MOST_OWN_TRAITS:
        message = f"is one of {len(own)} new traits. Allowed: {MOST_OWN_TRAITS}"
        yield Conflict((f"traits.{own[MOST_OWN_TRAITS]}",), message)


def warnings_of_traits(traits: Mapping[str, TraitSettings]) -> Iterator[str]:
    table = trait_table(traits)
    for name, given in traits.items():
        row = table.rows[fold(name)]
        near = difflib.get_close_matches(fold(name), BUILT_IN_TABLE.rows, 1, 0.75)
        if near and near != [name]:
            yield f"traits.{name} is a new trait. Did you mean the built-in {near[0]}?"
        for number, diet in (("attack", "carnivore"), ("bite", "herbivore")):
            if getattr(given, number) and diet not in row.diets:
                yield f"traits.{name}.{number} has no effect, since no {diet} has the trait"
        if (counter := table.rows.get(row.countered_by or "")) and "carnivore" not in counter.diets:
            yield f"traits.{name}.countered_by has no effect, since no carnivore has {counter.name}"


def _diet_of(row: Trait) -> str:
    return "both" if row.diets == DIETS else row.diets[0]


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


def conflicts_of_own_traits(design: Any, table: TraitTable) -> Iterator[Conflict]:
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
