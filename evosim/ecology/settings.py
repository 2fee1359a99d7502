"""What the settings of the ecological models have in common."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import numpy as np
import pyarrow as pa
from pydantic import create_model, model_validator

from evosim.config.errors import ConfigError, Place, Problem, unknown
from evosim.config.kinds import Chance, Flag, Whole
from evosim.config.resolve import read_settings
from evosim.config.schema import (
    Conflict,
    KeyPath,
    Settings,
    label,
    memoised,
    setting,
    to_plain,
    value_at,
    with_values,
)
from evosim.ecology.columns import Column, Table
from evosim.ecology.own_species import Design, SpeciesFile
from evosim.environment.changes import MOST_ROUNDS, Change, Rounds, Schedule
from evosim.environment.climate_settings import ClimateSettings
from evosim.environment.landscape import LandscapeSettings, Terrain
from evosim.environment.series import SeriesSettings
from evosim.inputs.map_times import whole_years
from evosim.model_base import LABELS, Columns


class RecordSettings(Settings):
    every: Annotated[int, Whole(1, MOST_ROUNDS)] = setting(
        1, "Keep every nth round in the per-round tables, and always the first and last"
    )
    burn_in: Annotated[int, Whole(0, MOST_ROUNDS - 1)] = setting(
        0, "Opening rounds that the summary ignores; fewer than `rounds`"
    )
    collapse_below: Annotated[int, Whole(1, 2 * 10**7)] = setting(
        1, "A summarised round that ends with fewer species than this is a collapse"
    )
    surveys: Annotated[int, Whole(1, MOST_ROUNDS)] = setting(
        100, "About how many of the kept rounds the surveyed tables have, such as `patches` and `ranges`"
    )
    species: Annotated[bool, Flag()] | None = setting(
        None, "Keep the `species` table. Unset: yes in `simulate`, and in experiments if `tables` names it"
    )
    detection: Chance = setting(
        1.0, "The chance that a run's census, for `patterns` and `fit --census`, counts an individual"
    )
    if TYPE_CHECKING:
        tables: tuple[str, ...]

    def stores(self, table: str) -> bool:
        return table in self.tables


class EcologicalSettings(Settings):
    """A model declares the fields that are listed here, among its own."""

    #: Left by `with_entry` for the schedule. A slot, so that it is in no copy, comparison or pickle.
    __slots__ = ("_earlier_moves",)

    TABLES: ClassVar[Mapping[str, Table]]
    SUMMARY: ClassVar[Mapping[str, Column]]
    SECTIONS_WITH_SERIES: ClassVar[tuple[str, ...]] = ("climate",)
    if TYPE_CHECKING:
        rounds: int
        #: None in a model without years.
        rounds_per_year: int | None = None
        species: SpeciesFile
        climate: ClimateSettings
        landscape: LandscapeSettings | None
        introductions: tuple[Design, ...]
        changes: tuple[Change, ...]
        measures: dict[str, Any]
        record: RecordSettings

    @model_validator(mode="after")
    def _with_implied_defaults(self) -> Self:
        implied = self.implied_defaults().items()
        unset = {at: value for at, value in implied if at[-1] not in value_at(self, at[:-1]).model_fields_set}
        self.__dict__.update(with_values(self, unset).__dict__)
        return self

    def implied_defaults(self) -> dict[KeyPath, Any]:
        """Those that follow from a series or a map, in place of the declared ones."""
        lengths = [series.rounds_covered for series in self.measured_series.values()]
        lengths += [self.mapped.rounds_covered(self.rounds_per_year)] if self.mapped else []
        return {("rounds",): min(*filter(None, lengths), MOST_ROUNDS)} if any(lengths) else {}

    @property
    def measured_series(self) -> dict[str, SeriesSettings]:
        """By their section."""
        return {key: one for key in self.SECTIONS_WITH_SERIES if (one := getattr(self, key).series)}

    @property
    def mapped(self) -> LandscapeSettings | None:
        """The landscape, if it has maps that can be read. Its own section reports those that can't."""
        with contextlib.suppress(ValueError):
            if self.landscape and self.landscape.maps and self.landscape.shape:
                return self.landscape
        return None

    @property
    def has_measured_climate(self) -> bool:
        """Whether a series or a map moves it, so that it needs no random cycle."""
        return bool(self.climate.series or (self.mapped and self.mapped.times is not None))

    @property
    @memoised
    def schedule(self) -> Schedule[Self]:
        return Schedule(self.before_changes(), self.changes, getattr(self, "_earlier_moves", None))

    def before_changes(self) -> Self:
        """With a value for everything that a change sets."""
        return self

    @property
    @memoised
    def stages(self) -> list[Self]:
        """The settings at the start and in a few rounds that hold every number's extremes."""
        return [self, *map(self.schedule.at, self.schedule.extremes(self.rounds))] if self.changes else [self]

    @property
    def pace(self) -> int:
        """The rounds in the unit of time that the climate's period, trend and memory are given in."""
        return self.rounds_per_year or 1

    @property
    @memoised
    def terrain(self) -> Terrain:
        """The landscape's, with what its map adds in round 0."""
        landscape = self.landscape or LandscapeSettings(rows=1)
        shift = landscape.terrain.shift.copy()
        if shift.size:
            shift[~np.isnan(shift)] = landscape.shifts(self.rounds_per_year)[0]
        return landscape.terrain._replace(shift=shift)

    def calendar_years(self, rounds: Any) -> Any:
        """Those in which these rounds start, with their fractions. None unless a map has a time axis."""
        if (times := self.landscape.times if self.landscape else None) is None:
            return None
        if self.rounds_per_year:
            return whole_years(times).start + rounds / self.rounds_per_year
        return times[rounds]

    @property
    def first_round(self) -> int:
        """The founders'. It is below 0 if there is a spin-up."""
        return 0

    @property
    def patches(self) -> int:
        return self.landscape.terrain.patches if self.landscape else 1

    def lost_patches(self, rounds: Rounds) -> Rounds:
        loss = self.schedule.numbers("landscape.loss", rounds) if self.landscape else np.zeros(len(rounds))
        return np.floor(loss * self.patches + 0.5).astype(np.int64)

    @property
    @memoised
    def designs(self) -> tuple[Any, ...]:
        """The rows of the species file, then the introductions."""
        return (*(entry for entry, _ in self.species.listed), *self.introductions)

    @property
    @memoised
    def introduced_names(self) -> list[str]:
        return list(dict.fromkeys(design.name for design in self.designs))

    @property
    @memoised
    def name_numbers(self) -> Rounds:
        """For each design, its name's place among those."""
        numbers = {name: number for number, name in enumerate(self.introduced_names)}
        return np.array([numbers[design.name] for design in self.designs], np.int64)

    @property
    @memoised
    def texts_by_design(self) -> dict[str, pa.Array]:
        """The column `name`, and one for each of the designs' `details`."""
        named = (table.columns for table in self.TABLES.values() if "name" in table.columns)
        taken = {*LABELS, *type(self).model_fields}.union(*named)
        columns = {"name": pa.array([design.name for design in self.designs], pa.string())}
        for key in dict.fromkeys(key for design in self.designs for key in design.details):
            name = key
            while name in taken or name in columns:
                name = f"own_{name}"
            columns[name] = pa.array([design.details.get(key) for design in self.designs], pa.string())
        return columns

    @property
    def texts_by_name(self) -> dict[str, pa.Array]:
        """The same for the `introduced_names`. Designs of one name that differ in a detail give them all."""
        found = {}
        for key, texts in self.texts_by_design.items():
            distinct: dict[str, dict[str, None]] = {name: {} for name in self.introduced_names}
            for design, text in zip(self.designs, texts.to_pylist(), strict=True):
                distinct[design.name][text] = None
            found[key] = pa.array(
                [", ".join(filter(None, own)) or None for own in distinct.values()], pa.string()
            )
        return found

    @property
    def recorded_rounds(self) -> int:
        return math.ceil(self.rounds / self.record.every) + 1

    @property
    def kept_rounds(self) -> Rounds:
        return np.append(np.arange(0, self.rounds, self.record.every), self.rounds)

    def has(self, feature: str) -> bool:
        """Whether it has what a table or a column `needs`."""
        return not feature or bool(getattr(self, feature))

    @memoised
    def kept_tables(self, detailed: bool) -> tuple[str, ...]:
        """The tables of a run that is looked at (`detailed`) or stored."""
        record = self.record
        species = detailed or "species" in record.tables if record.species is None else record.species
        chosen = {
            name: name in record.tables if table.on_request else detailed or record.stores(name)
            for name, table in self.TABLES.items()
        } | {"species": species, "ranges": species or "ranges" in record.tables}
        return tuple(name for name, table in self.TABLES.items() if chosen[name] and self.has(table.needs))

    @memoised
    def columns(self, table: str) -> Columns:
        """The names and types of those that a table, or the `summary`, has in this run."""
        types: dict[str, str] = {}
        for name, column in (self.SUMMARY if table == "summary" else self.TABLES[table].columns).items():
            if self.has(column.needs):
                types |= dict.fromkeys(self.texts_by_design if name == "name" else [name], column.type)
        return types | dict.fromkeys(self.measures if table == "summary" else (), "float")

    @property
    def measured_tables(self) -> set[str]:
        return {one.table for one in self.measures.values() if self.has(self.TABLES[one.table].needs)}

    def span_of(self, measure: Any) -> tuple[int, int]:
        """Its first and last round."""
        first = self.record.burn_in + 1 if measure.first is None else measure.first
        return first, self.rounds if measure.to is None else measure.to

    def in_every_round(self) -> Self:
        return self if self.record.every == 1 else with_values(self, {("record", "every"): 1})

    def with_entry(self, key: str, entry: Mapping[str, Any]) -> Self:
        """With one more of its `changes` or `introductions`. Those of earlier rounds aren't checked again."""
        added = getattr(read_settings(_only_lists(type(self)), {key: [entry]}, "this world"), key)
        settings = self.model_copy(update={key: (*getattr(self, key), *added)})
        if key == "changes":
            object.__setattr__(settings, "_earlier_moves", self.schedule.moves)
        if conflicts := list(settings.conflicts(since=entry["round"])):
            raise ConfigError(*(Problem(one.message, one.keys[0], Place("this world")) for one in conflicts))
        return settings

    def without_species_file(self) -> Self:
        species = self.species.model_copy(update={"file": None, "sheet": None})
        return self.model_copy(update={"species": species, "introductions": self.designs})

    def as_config(self, *, defaults: bool = False) -> dict[str, Any]:
        """A plain mapping that stands without any file. It has the settings at their `defaults` if asked."""
        config = {"rounds": self.rounds} | to_plain(self.without_species_file(), label, defaults=defaults)
        for change, plain in zip(self.changes, config.get("changes", ()), strict=True):
            if change.remove:
                # A removal with no key at all would be read as none.
                plain["remove"]["share"] = change.remove.share
        for key, series in self.measured_series.items():
            config[key]["series"] = series.as_values()
        for path in self.implied_defaults():
            section = config.setdefault(path[0], {}) if path[1:] else config
            section[path[-1]] = value_at(self, path)
        if self.climate.sd is not None:
            config.get("climate", {}).pop("amplitude", None)
        if self.landscape:
            config["landscape"] |= self.landscape.maps_as_config()
        return config

    def conflicts(self, since: int = 0) -> Iterator[Conflict]:
        """The changes and introductions before round `since` are known to be sound."""
        for index, change in enumerate(self.changes):
            if change.round >= since and ("landscape", "loss") in change.values and not self.landscape:
                yield Conflict((f"changes.{index}.set.landscape.loss", "landscape"), "needs a `landscape`")
                return
        yield from self.own_conflicts(since)
        yield from self.schedule.conflicts()
        if self.record.burn_in >= self.rounds:
            message = f"{self.record.burn_in} leaves none of the {self.rounds} rounds to summarise"
            yield Conflict(("record.burn_in", "rounds"), f"{message}. Allowed: 0 to {self.rounds - 1}")
        for key, series in self.measured_series.items():
            if self.rounds > (covered := series.rounds_covered or MOST_ROUNDS):
                message = f"{self.rounds} is more than {series.name} covers. Allowed: 1 to {covered}"
                yield Conflict(
                    ("rounds", f"{key}.series"), f"{message}; or raise {key}.series.rounds_per_row"
                )
        if self.landscape and self.rounds > (
            covered := self.landscape.rounds_covered(self.rounds_per_year) or MOST_ROUNDS
        ):
            message = f"{self.rounds} is more than the climate's map covers. Allowed: 1 to {covered}"
            yield Conflict(("rounds", "landscape.climate"), message)
        for name, measure in self.measures.items():
            first, last = self.span_of(measure)
            if name in (*self.SUMMARY, "collapsed", *LABELS, *type(self).model_fields):
                yield Conflict(
                    (f"measures.{name}",), "is the name of a column or setting already; choose another"
                )
            if not first <= last <= self.rounds:
                message = f"takes rounds {first} to {last}, and the run has 0 to {self.rounds}"
                yield Conflict((f"measures.{name}", "rounds", "record.burn_in"), message)
        for index, change in enumerate(self.changes):
            if change.remove and (name := change.remove.name) and name not in self.introduced_names:
                message = unknown("introduction", name, self.introduced_names)
                yield Conflict((f"changes.{index}.remove.name", "introductions"), message)
        for index, design in enumerate(self.introductions):
            for conflict in self.conflicts_of_design(design) if design.round >= since else ():
                own, *others = conflict.keys
                yield Conflict((f"introductions.{index}.{own}", *others), conflict.message)
        if problems := [
            Problem(conflict.message, f"{entry.name}: {conflict.keys[0].partition('.')[0]}", place)
            for entry, place in self.species.listed
            for conflict in self.conflicts_of_design(entry)
        ]:
            raise ConfigError(*problems)

    def own_conflicts(self, since: int) -> Iterator[Conflict]:
        return iter(())

    def conflicts_of_design(self, design: Any) -> Iterator[Conflict]:
        """The first key of each is one of the design's."""
        if design.round > self.rounds:
            message = f"{design.round} is after the run ends. Allowed: 0 to {self.rounds}"
            yield Conflict(("round", "rounds"), message)
        if design.patch and (
            fault := self.landscape.fault_of(design.patch) if self.landscape else "needs a `landscape`"
        ):
            yield Conflict(("patch", "landscape"), fault)

    @property
    def species_ever(self) -> int:
        """How many a run numbers."""
        raise NotImplementedError

    @property
    def disperses(self) -> bool:
        """In any round."""
        raise NotImplementedError

    def cautions(self) -> Iterator[str]:
        if self.disperses and not self.landscape:
            yield "dispersal has no effect without a `landscape`"
        climates = [stage.climate for stage in self.stages]
        if self.landscape and self.landscape.synchrony < 1 and not any(one.noise.sd for one in climates):
            yield "landscape.synchrony has no effect without `climate.noise`"
        planned: dict[str, Any] = {"climate.events": self.climate.events, "changes": self.changes}
        for key, entries in planned.items():
            for index in (index for index, entry in enumerate(entries) if entry.round > self.rounds):
                yield f"{key}.{index} comes after the run ends, so it has no effect"
        yield from self.climate.warnings_over(climates, self.rounds - self.record.burn_in, self.pace)


@cache
def _only_lists(section: type[Settings]) -> Any:
    """The section with only its `changes` and `introductions`, so that one more is read without the rest."""
    lists: Any = {
        key: (section.model_fields[key].annotation, setting((), "")) for key in ("changes", "introductions")
    }
    only: Any = create_model("Entries", __base__=Settings, **lists)
    only.stored_at = section.stored_at
    return only
