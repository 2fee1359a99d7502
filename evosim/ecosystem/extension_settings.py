"""The settings for descent with mutation and for designed species."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

from evosim.config.kinds import Choice, Number, Text, Whole
from evosim.config.schema import REQUIRED, Conflict, Settings, setting
from evosim.ecosystem.traits import DIETS, TRAIT_NAMES, pool

TraitName = Annotated[str, Choice(TRAIT_NAMES, "trait")]
Chance = Annotated[float, Number(0, 1)]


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
    round: Annotated[int, Whole(1, 10**7)] = setting(1, "The round in which it arrives, up to `rounds`")
    count: Annotated[int, Whole(0, 10**7)] = setting(
        1, "How many such species arrive; `scale` doesn't change it"
    )
    population: Annotated[int, Whole(1, 100)] = setting(
        1, "The population of each, up to `species.max_population`"
    )

    def conflicts(self) -> Iterator[Conflict]:
        for index, trait in enumerate(self.traits):
            if trait not in pool(self.diet):
                message = f"a {self.diet} can't have {trait}. Allowed: {', '.join(pool(self.diet))}"
                yield Conflict((f"traits.{index}", "diet"), message)
            elif trait in self.traits[:index]:
                yield Conflict((f"traits.{index}",), f"{trait} is listed twice")
