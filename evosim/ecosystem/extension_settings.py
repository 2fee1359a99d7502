"""The settings for descent with mutation and for designed species."""

from __future__ import annotations

from functools import lru_cache
from typing import Annotated

from evosim.config.errors import Place
from evosim.config.files import InputFile
from evosim.config.kinds import Choice, Number, Text, Whole
from evosim.config.schema import REQUIRED, Settings, setting
from evosim.ecosystem.trait_settings import TraitName
from evosim.ecosystem.traits import DIETS
from evosim.inputs.records import read_records
from evosim.inputs.workbooks import as_text

Chance = Annotated[float, Number(0, 1)]


class Position(Whole):
    splits = True


class DescentSettings(Settings):
    share: Chance = setting(0.0, "Chance that an arrival is a living species' daughter; 0 turns descent off")
    trait_mutation: Chance = setting(0.25, "Chance that a daughter swaps one trait for another")
    size_mutation: Chance = setting(0.25, "Chance that a daughter is one size larger or smaller")
    diet_mutation: Chance = setting(0.02, "Chance that a daughter has the other diet")


class Introduction(Settings):
    name: Annotated[str, Text()] = setting(
        REQUIRED, "Its name in tables; entries with one name are counted together"
    )
    diet: Annotated[str, Choice(DIETS, "diet")] = setting(REQUIRED, "What it eats")
    body_size: Annotated[int, Whole(1, 6)] = setting(REQUIRED, "Its body size")
    traits: tuple[TraitName, ...] = setting((), "Any that its diet can have, even excluded ones")
    round: Annotated[int, Whole(0, 10**7)] = setting(
        1, "The round in which it arrives, up to `rounds`; 0 makes it a founder"
    )
    count: Annotated[int, Whole(0, 10**7)] = setting(
        1, "How many such species arrive; `scale` doesn't change it"
    )
    population: Annotated[int, Whole(1, 100)] = setting(
        1, "The population of each, up to `species.max_population`"
    )
    patch: tuple[Annotated[int, Position(0, 10**7)], ...] = setting(
        (), "On a landscape, its [row, column], counted from 0. Without it, it comes to every patch"
    )
    details: dict[Annotated[str, Text()], Annotated[str, Text(10**5)]] = setting(
        {}, "Your own columns, such as a Latin name, which follow its name in the tables"
    )


class ListedSpecies(Introduction):
    round: Annotated[int, Whole(0, 10**7)] = setting(0, "")


@lru_cache(maxsize=16)
def listed_species(file: InputFile, sheet: str | None = None) -> list[tuple[Introduction, Place]]:
    with as_text(file, sheet) as text:
        return [(Introduction(**dict(row)), place) for row, place in read_records(text, ListedSpecies)]
