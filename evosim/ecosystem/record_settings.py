"""The settings of what a run keeps."""

from __future__ import annotations

from typing import Annotated

from pydantic import field_validator

from evosim.config.kinds import Choice, Flag, Whole
from evosim.config.schema import Settings, setting
from evosim.ecosystem.rule_settings import MOST_LIVING_SPECIES

#: Choosing all of these chooses the rest of `TABLES`. They aren't listed, so that stored digests hold.
USUAL_TABLES = (
    "rounds",
    "traits",
    "sizes",
    "lifetimes",
    "survival",
    "kills",
    "introduced",
    "lineages",
    "combinations",
)
TABLES = (*USUAL_TABLES, "energy", "patches", "occupancy")
#: These have rows for the living in each kept round, and not only at the surveys.
EVERY_KEPT_ROUND = ("abundances", "catches")
#: So large that they are kept only when they are named.
ON_REQUEST = (*EVERY_KEPT_ROUND, "colonies")


class RecordSettings(Settings):
    every: Annotated[int, Whole(1, 10**7)] = setting(
        1, "Keep every nth round in the per-round tables, and always the first and last"
    )
    burn_in: Annotated[int, Whole(0, 10**7 - 1)] = setting(
        0, "Opening rounds that the summary ignores; fewer than `rounds`"
    )
    collapse_below: Annotated[int, Whole(1, MOST_LIVING_SPECIES)] = setting(
        1, "A summarised round that ends with fewer species than this is a collapse"
    )
    tables: tuple[
        Annotated[str, Choice((*TABLES, "species", "ranges", *ON_REQUEST, "all"), "table")], ...
    ] = setting(
        USUAL_TABLES,
        "What an experiment stores beside the summary: some of these, `all` or `[]`. The last three need "
        "introductions or descent. `energy`, `patches` and `occupancy` can be named too, and come with "
        "the full list. `abundances`, `catches` and `colonies` are kept only if they are named, and "
        "`ranges` then or with `species`",
    )
    surveys: Annotated[int, Whole(1, 10**7)] = setting(
        100,
        "About how many of the kept rounds `patches`, `colonies`, `ranges`, `lineages` and `combinations` "
        "have",
    )
    species: Annotated[bool, Flag()] | None = setting(
        None, "Keep the table of every species that ever lived. Unset: yes in `simulate`, no in experiments"
    )

    @field_validator("tables")
    @classmethod
    def _in_one_order(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        """So that the same choice, however it is written, is the same experiment."""
        chosen = {*names, *(TABLES if "all" in names else ())}
        if chosen >= set(USUAL_TABLES):
            chosen -= set(TABLES) - set(USUAL_TABLES)
        return tuple(name for name in (*TABLES, "species", "ranges", *ON_REQUEST) if name in chosen)

    def stores(self, table: str) -> bool:
        return table in self.tables or set(self.tables) >= set(USUAL_TABLES)
