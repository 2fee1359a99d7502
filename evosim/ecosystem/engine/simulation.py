"""A run of the ecosystem, and that of a lone watering hole. The kernel is called in short chunks."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from evosim.compiled.casts import Array
from evosim.compiled.jit import unchecked
from evosim.ecology.simulation import EcologicalRun, Rows, fill, part_of, prefixed, require
from evosim.ecosystem.engine.arrays import by_name, make_state, put_back, with_room
from evosim.ecosystem.engine.old_saves import state_by_name
from evosim.ecosystem.engine.rules import make_rules
from evosim.ecosystem.kernel.food import MOST_STORED
from evosim.ecosystem.kernel.genes import BODY_SIZES
from evosim.ecosystem.kernel.rounds import play_rounds
from evosim.ecosystem.kernel.state import CAUSES
from evosim.ecosystem.outputs.summary import summarise
from evosim.ecosystem.outputs.tables import SURVEYED, TALLIED, in_words
from evosim.ecosystem.settings import MOST_LIVING_SPECIES, EcosystemSettings
from evosim.model_base import Request, SavedState

#: A chunk's work, counted roughly in encounters: about a tenth of a second.
CHUNK_WORK = 50_000_000
_MOST_ROUNDS_AHEAD = 4096


class EcosystemRun(EcologicalRun[EcosystemSettings]):
    surveyed, tallied = SURVEYED, TALLIED
    #: Whether the community's numbers are totals over colonies.
    has_totals = False

    def __init__(self, settings: EcosystemSettings, request: Request) -> None:
        super().__init__(settings, request)
        self.arrays = make_state(settings, self.keys, self.tables, self.has_totals)
        self.pieces["lives"] = {}
        self._outlook: tuple[Array, ...] = ((), (), ())
        self._outlook_from = 0
        effort = max(stage.predation.encounters + stage.predation.reach for stage in settings.stages)
        #: How many species or colonies to seat in one call of the kernel.
        self.most_seated = max(1, CHUNK_WORK // (8 + effort))

    @property
    def round(self) -> int:
        return self.arrays.clock["round"].item() - 1

    @property
    def living(self) -> int:
        return self.arrays.clock["living"].item()

    @abstractmethod
    def colonies(self) -> Rows:
        """Each one's `row`, `column` and `population`, and the `slot` of its species in the community."""

    def intact_patches(self) -> Array:
        raise NotImplementedError

    def catches(self) -> Array:
        """The last round's."""
        return self.arrays.tallies.catches[: self.arrays.tallies.listed[0]["catches"]]

    def outlook(self, now: int) -> list[Array]:
        """The climates, the new rules and the lost patches from this round on, for many rounds at a time."""
        if (k := now - self._outlook_from) >= len(self._outlook[0]):
            end = min(now + self.climate.block, now + _MOST_ROUNDS_AHEAD, self.settings.rounds + 1)
            rounds, new, settings = next(self.settings.schedule.stretches(now, end))
            lost = self.settings.lost_patches(rounds)
            self._outlook = self.climate.at(rounds), make_rules(settings, new), lost
            self._outlook_from, k = now, 0
        return [part[k:] for part in self._outlook]

    def end_here(self) -> None:
        for counts in (self.arrays.tallies.traits, self.arrays.tallies.sizes, self.arrays.tallies.introduced):
            counts[:, -1:] = 0

    def summary(self) -> Mapping[str, Any]:
        return summarise(self.arrays, self.settings.record.burn_in)

    def rows(self, table: str) -> Rows:
        rows = super().rows(table)
        return in_words(rows, self.settings.trait_table) if table == "combinations" else rows

    def design_of(self, ids: Array) -> Array:
        arrivals = self.arrays.introductions
        latest = arrivals["first_id"].searchsorted(ids, "right") - 1
        # Before the first, −1 finds what is appended.
        ends = np.append(arrivals["first_id"] + arrivals["count"], 0)
        return np.where(ids < ends[latest], np.append(arrivals["design"], -1)[latest], -1)

    def populations_of(self, ids: Array) -> tuple[Array, Array, Array]:
        community, arrived = self.arrays.community, ids[ids < self.arrays.clock[0]["next_id"]]
        members = np.flatnonzero(np.isin(community.id[: self.living], arrived))
        populations = np.zeros_like(arrived)
        populations[np.searchsorted(arrived, community.id[members])] = community.population[members]
        return arrived, populations, arrived[populations == 0]

    def lives(self) -> Rows:
        """The species that have ended, in that order."""
        self._collect_lives()
        return self.joined("lives")

    def _collect_lives(self) -> None:
        """Move the kernel's list to `pieces`. Even an empty one names the fields that a saved run lacked."""
        tallies = self.arrays.tallies
        ended = by_name(tallies.lives, slice(tallies.listed[0]["lives"])) if "species" in self.tables else {}
        if ended and (len(ended["id"]) or ended.keys() - self.pieces["lives"].keys()):
            # Until the run ends, the kernel writes over them.
            ongoing = self.round < self.settings.rounds
            self.append(
                "lives", {name: column.copy() if ongoing else column for name, column in ended.items()}
            )
            tallies.listed[0]["lives"] = 0

    def community(self) -> Rows:
        colonies = self.colonies()
        species = in_words(by_name(self.arrays.community, colonies.pop("slot")), self.settings.trait_table)
        rows = {name: species[name] for name in ("id", "diet", "body_size", "traits")}
        rows |= {
            "population": colonies.pop("population"),
            "age": self.round + 1 - np.maximum(species["arrived"], 1),
        }
        rows |= colonies if self.has_totals else {}
        texts = ("diet", "traits")
        return {
            name: np.array(one.to_pylist(), str) if name in texts else one.astype(np.int64)
            for name, one in rows.items()
        }

    def _tallies_in_use(self) -> Rows:
        arrays, tallies, played = self.arrays, self.arrays.tallies, self.round + 1
        # The last round has a row even if it is out of step.
        rows = self.round // self.settings.record.every + 1 + (played > self.settings.rounds)
        used = {name: getattr(tallies, name) for name in ("sums", "totals", "kills", "lifetimes")}
        used |= {name: getattr(tallies, name)[:, :rows] for name in ("traits", "sizes", "introduced")}
        used |= {
            "rounds": tallies.rounds[:rows],
            "richness": tallies.richness[:played],
            "ledger": arrays.ledger,
        }
        return used | {
            "survival": tallies.survival[1 : arrays.clock[0]["ages"] + 1],
            "catches": self.catches(),
        }

    def state(self) -> SavedState:
        self._collect_lives()
        arrays, clock = self.arrays, self.arrays.clock[0]
        ages = np.flatnonzero(arrays.tallies.age_rows[: self.round + 1])
        arrived = arrays.introductions[: clock["introduced"]]
        return {
            **super().state(),
            "round": np.array(self.round),
            "next_id": np.array(clock["next_id"]),
            "ages": ages[np.argsort(arrays.tallies.age_rows[ages])],
            **prefixed("introductions", {name: arrived[name] for name in ("first_id", "count")}),
            **prefixed("community", by_name(arrays.community, slice(self.living))),
            **prefixed("tallies", self._tallies_in_use()),
        }

    def restore(self, state: SavedState) -> Self:
        now, ages, clock, tallies = int(state["round"]), state["ages"], self.arrays.clock, self.arrays.tallies
        clock["round"], clock["next_id"], clock["ages"] = now + 1, state["next_id"], len(ages)
        clock["living"], clock["introduced"] = len(state["community.id"]), len(state["introductions.count"])
        clock["removals"] = np.count_nonzero(self.arrays.removals["round"] <= now)
        tallies.age_rows[ages] = 1 + np.arange(len(ages))
        if len(tallies.catches):
            tallies.listed["catches"] = count = len(state["tallies.catches"])
            tallies.catches.resize((count + 1, 2), refcheck=False)
        self.arrays = with_room(self.arrays, 0)
        put_back(self.arrays.community, part_of(state, "community"))
        for name, target in self._tallies_in_use().items():
            fill(target, state[f"tallies.{name}"])
        for name, column in part_of(state, "introductions").items():
            fill(self.arrays.introductions[name], column)
        self.arrays.rules[:] = rules = make_rules(self.settings.schedule.at(now), 1)
        self.arrays.thresholds[:] = rules[0]["catch_thresholds"].take(self.arrays.catch_cases)
        return super().restore(state)

    def checked(self, state: SavedState, version: int) -> SavedState:
        """The kernel trusts every number that it uses as a position."""
        state = state_by_name(state, self.settings) if version < 5 else state
        settings, now, next_id = self.settings, int(state["round"]), int(state["next_id"])
        require(0 <= now <= settings.rounds, "round")
        ever, living = settings.model_copy(update={"rounds": now}).species_ever, part_of(state, "community")
        require(next_id == ever or (self.has_totals and 0 <= next_id < ever), "number of species")
        require(len(living["id"]) <= min(next_id, MOST_LIVING_SPECIES), "number of the living")
        arrived = self.arrays.introductions[self.arrays.introductions["round"] <= now]
        counts, ages = state["introductions.count"], state["ages"]
        require(len(counts) == len(arrived) and (counts == 0) | (counts == arrived["count"]), "introductions")
        require(
            len(np.unique(ages)) == len(state["tallies.survival"]) and (ages >= 0) & (ages <= now), "ages"
        )
        limits = {
            "id": (0, next_id - 1),
            "diet": (0, 1),
            "body_size": (1, BODY_SIZES),
            "traits": (0, 2 ** len(settings.trait_table.rows) - 1),
            "arrived": (0, now),
            "cause": (0, len(CAUSES) - 1),
        }
        alive = {
            "population": (1, settings.species.max_population * settings.patches),
            "stored_food": (0, MOST_STORED),
        }
        lives = part_of(state, "lives")
        for rows, own in ((living, limits | alive), (lives, limits if lives else {})):
            for name, (low, high) in own.items():
                require(
                    rows[name].shape == rows["id"].shape and (low <= rows[name]) & (rows[name] <= high), name
                )
        if "species" in self.tables:
            ids = np.append(
                lives.get("id", ages[:0]), living["id"] if now < settings.rounds else living["id"][:0]
            )
            require(np.array_equal(np.sort(ids), np.arange(next_id)), "list of species")
        return state


class LoneHole(EcosystemRun):
    def play(self, last_round: int) -> None:
        now = self.round + 1
        climates, new_rules, _ = self.outlook(now)
        self._call_kernel(now, climates[: last_round + 1 - now], new_rules)

    def end_here(self) -> None:
        super().end_here()
        self._call_kernel(self.round + 1, np.zeros(1), self.arrays.rules[:0])

    def _call_kernel(self, now: int, climates: Array, new_rules: Array) -> None:
        newcomers = (new_rules if len(new_rules) else self.arrays.rules)[0]["arrivals" if now else "initial"]
        self.arrays = with_room(self.arrays, self.settings.introduced_by_round[now] + int(newcomers))
        unchecked(play_rounds)(self.arrays, climates, new_rules, self.most_seated)

    def colonies(self) -> Rows:
        places = dict.fromkeys(("row", "column"), np.zeros(self.living, np.int64))
        return places | {
            "slot": np.arange(self.living),
            "population": self.arrays.community.population[: self.living],
        }
