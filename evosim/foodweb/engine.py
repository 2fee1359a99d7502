"""A run of the food web: Python gives the kernel its weather and its changes, a chunk of rounds at a time."""

import math
from bisect import bisect_right
from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise
from typing import Any, Self

import numpy as np

from evosim.compiled import draws
from evosim.compiled.casts import Array
from evosim.compiled.fields import record_of
from evosim.compiled.jit import unchecked
from evosim.ecology.simulation import EcologicalRun, Rows, fill, prefixed, require
from evosim.environment.patches import Patches
from evosim.foodweb import tables
from evosim.foodweb.columns import TABLES
from evosim.foodweb.kernel import state
from evosim.foodweb.kernel.dispersal import disperse
from evosim.foodweb.kernel.process import MOST_INDIVIDUALS, MOST_STEPS_A_YEAR
from evosim.foodweb.kernel.rounds import COUNT, LIVE, RECORD, play_rounds
from evosim.foodweb.kernel.state import SPECIES_AT_ONCE, Totals, Web, Work
from evosim.foodweb.settings import FoodWebSettings
from evosim.foodweb.species import Pool
from evosim.model_base import Request, RunError, SavedState

#: Work is counted in steps of one population. A chunk takes about a tenth of a second, and a thread is worth
#: waking for that many.
CHUNK_WORK, THREAD_WORK = 5_000_000, 10_000
_PATCH_WORK, _PIECES_A_THREAD = 100, 16
_MOST_ROUNDS_AHEAD, _MOST_PATCH_ROUNDS = 4096, 2**16
_ROW = record_of("", " ".join({**TABLES["rounds"].columns, **TABLES["optima"].columns}))


class FoodWebRun(EcologicalRun[FoodWebSettings]):
    surveyed, tallied = tables.SURVEYED, tables.TALLIED

    def __init__(self, settings: FoodWebSettings, request: Request) -> None:
        super().__init__(settings, request)
        self.pool = pool = Pool(settings, self.keys[draws.NEWCOMERS])
        self.map = ground = Patches(settings, self.climate, self.keys)
        patches, species = np.zeros(len(ground.cells), state.PATCH), len(pool.mass)
        patches["row"], patches["column"], patches["cell"] = ground.rows, ground.columns, ground.cells
        patches["area"] = settings.areas
        self.web = Web(
            rules=np.zeros(1, state.RULES),
            keys=self.keys,
            species=pool.rates(settings, coming=False),
            liking=None,
            liked_by=None,
            patches=patches,
            neighbours=ground.neighbours(),
            population=np.zeros((len(patches), species)),
            optimum=np.tile(pool.optimum, (len(patches), 1)),
            population_sum=np.zeros(species),
            rounds=np.zeros(settings.rounds + 1, _ROW),
            totals=Totals._make(np.zeros(species) for _ in Totals._fields),
        )
        self.first_population, self.removed = np.zeros(species), np.zeros(species, bool)
        self.in_force, self._round = settings, settings.first_round - 1
        #: The rounds at whose start something happens. Round 1 is one, so that round 0 ends a chunk.
        self._turns = sorted(
            {1, *pool.arrival.astype(int).tolist(), *(one.round for one in settings.changes)}
        )
        self._work: list[Work] = []
        self._weather: tuple[int, Array, Array] = (0, (), ())
        self._failure, self._dispersing = "", False

    @property
    def round(self) -> int:
        return self._round

    def play(self, last_round: int) -> None:
        if self._failure:
            raise RunError(self._failure)
        now, founding = self._round + 1, self._round < self.settings.first_round
        ramping = any(
            path[0] != "climate" and now <= move.last_round
            for path, move in self.settings.schedule.in_force(now).items()
        )
        later = bisect_right(self._turns, now)
        turning = founding or ramping or now in self._turns[max(0, later - 1) : later]
        if turning:
            self._make_removals(now)
            self._adopt(now)
        spaces, pieces = self._share_out()
        end = min(
            [
                last_round + 1,
                now + 1 + _MOST_PATCH_ROUNDS // len(self.web.patches),
                *self._turns[later : later + 1],
            ]
        )
        in_phases = not founding and (self._dispersing or len(spaces) > 1)
        alone = founding or ramping or in_phases or len(self.map.noise)
        climates, temperatures, capacities = self._weather_of(now, now + 1 if alone else end)
        if turning:
            self._lose_patches(now, capacities[0])
            self._introduce(now)

        def call(work: Work, phases: int) -> int:
            return unchecked(play_rounds)(self.web, work, now, temperatures, capacities, phases, CHUNK_WORK)

        def live(work: Work, first: int, end: int) -> None:
            if not (task := work.task[0])["stuck"]:
                task["first_patch"], task["end_patch"] = first, end
                call(work, LIVE)

        def move_and_count(work: Work, first: int, end: int) -> None:
            work.task[0]["first_species"], work.task[0]["end_species"] = first, end
            if self._dispersing:
                unchecked(disperse)(self.web, work, now)
            call(work, COUNT)

        if in_phases:
            self._in_turns(live, spaces, _cut(len(self.web.patches), pieces, 1))
            self._in_turns(move_and_count, spaces, _cut(len(self.pool.mass), pieces, SPECIES_AT_ONCE))
        played = call(spaces[0], RECORD if in_phases else COUNT | RECORD | (0 if founding else LIVE))
        self._check(spaces, now + played - 1)
        self._round, self.web.patches["temperature"] = now + played - 1, temperatures[played - 1]
        if self._round >= 0:
            self.web.rounds["climate"][max(now, 0) : now + played] = climates[max(-now, 0) : played]
        if self._round == 0:
            self.first_population[:] = self.web.totals.population

    def _adopt(self, now: int) -> None:
        self.in_force = settings = self.settings.schedule.at(now)
        species = self.pool.rates(settings, (self.pool.arrival <= now) & ~self.removed)
        liking = self.pool.liking(settings)
        self.web = self.web._replace(species=species, liking=liking, liked_by=liking.T.copy())
        self._dispersing = settings.landscape is not None and species.dispersal.any()
        rules = {
            "steps": settings.steps,
            "rounds_per_year": settings.rounds_per_year,
            "established": settings.record.established,
            "burn_in": settings.record.burn_in,
            "has_immigrants": species.immigration.any(),
            "regrowth": settings.plants.regrowth,
            "grazing_saturation": settings.grazing.half_saturation,
            "predation_saturation": settings.predation.half_saturation,
            "noise": settings.species.noise,
            "variance": settings.evolution.variance,
        }
        self.web.rules[0] = tuple(rules[name] for name in state.RULES.names or ())

    def _make_removals(self, now: int) -> None:
        pool, key = self.pool, draws.split_mix(self.keys[draws.REMOVAL], np.array([max(now, 0)]))[0]
        removals = (
            change.remove for change in self.settings.changes if change.round == now and change.remove
        )
        for number, removal in enumerate(removals):
            chances = draws.uniforms(key, number * draws.EPOCH + np.arange(len(pool.mass)))
            chosen = (pool.arrival < now) & (chances < removal.share)
            if removal.diet:
                chosen &= pool.carnivore == (removal.diet == "carnivore")
            if removal.name:
                chosen &= [False] * pool.size + [design.name == removal.name for design in pool.designs]
            if removal.mass:
                chosen &= (removal.mass.ends[0] <= pool.mass) & (pool.mass <= removal.mass.ends[1])
            self.web.population[:, chosen], self.removed[chosen] = 0, True

    def _lose_patches(self, now: int, capacities: Array) -> None:
        patches, intact = self.web.patches, self.map.loss_rank >= self.settings.lost_patches(np.array([now]))
        self.web.population[~intact & (patches["intact"] > 0)] = 0
        patches["plants"] = np.where(patches["intact"], patches["plants"], capacities)
        patches["intact"] = intact

    def _introduce(self, now: int) -> None:
        pool, patches, population = self.pool, self.web.patches, self.web.population
        areas = patches["area"] * patches["intact"]
        if now == self.settings.first_round:
            founders = population[:, : pool.size]
            np.ceil(np.multiply(areas[:, None], pool.density[: pool.size], out=founders), out=founders)
        for number in np.flatnonzero(pool.arrival[pool.size :] == now).tolist():
            design, one = pool.designs[number], pool.size + number
            arriving = (
                np.ceil(areas * pool.density[one])
                if design.population is None
                else design.population * (areas > 0)
            )
            if design.patch:
                arriving = arriving * (np.arange(len(areas)) == self.map.grid[design.patch])
            population[:, one] = arriving
            patches["immigrants"] += arriving * (now > 0)

    def _weather_of(self, now: int, end: int) -> tuple[Array, Array, Array]:
        """c(t) for some rounds from `now` up to `end`, and each patch's temperature and capacity in them."""
        settings, (first, climates, growth) = self.settings, self._weather
        if not first <= now < first + len(climates):
            rounds = np.arange(now, min(now + _MOST_ROUNDS_AHEAD, settings.rounds + 1))
            first, climates, growth = self._weather = now, self.climate.at(rounds), self._plant_growth(rounds)
        climates, growth = climates[now - first : end - first], growth[now - first : end - first, None]
        temperatures = self.in_force.temperature + climates[:, None]
        temperatures = temperatures + self.map.shift_at(now + np.arange(len(climates)))
        if len(self.map.noise):
            temperatures += self.map.local_noise(now, first=now == settings.first_round)
        warming = self.in_force.plants.per_degree * (temperatures - settings.starting_temperatures.mean())
        return climates, temperatures, self.in_force.plants.capacity * growth * np.exp(warming.clip(max=100))

    def _plant_growth(self, rounds: Array) -> Array:
        """The factor on every patch's capacity in these rounds."""
        settings = self.settings
        factors = settings.plants.series.at(rounds) if settings.plants.series else np.ones(len(rounds))
        if (spread := settings.schedule.numbers("plants.noise", rounds)).any():
            from scipy.special import ndtri

            years = draws.EPOCH + (rounds - 1) // settings.rounds_per_year
            factors *= np.exp(
                spread * (ndtri(draws.uniforms(self.keys[draws.PLANT_YEARS], years)) - spread / 2)
            )
        return factors

    def _share_out(self) -> tuple[list[Work], int]:
        """A working space for each thread that is worth waking, and how many pieces they are to share."""
        patches, threads, pieces = self.web.patches, 1, 1
        if self.request.threads > 1 < len(patches) and self._round >= self.settings.first_round:
            work = int((patches["work"] * patches["intact"] + _PATCH_WORK).sum())
            pieces = max(1, min(_PIECES_A_THREAD * self.request.threads, len(patches), work // THREAD_WORK))
            threads = min(self.request.threads, pieces)
        while len(self._work) < threads:
            self._work.append(self._working_space())
        for space in self._work:
            space.task[0] = (0, len(patches), 0, len(self.pool.mass), space.task[0]["population_steps"], 0, 0)
        return self._work[:threads], pieces

    def _in_turns(self, job: Callable[[Work, int, int], None], spaces: list[Work], ends: list[int]) -> None:
        """Each thread takes the next piece as it comes free, so that none waits long for a slower one."""
        waiting = iter(list(pairwise(ends)))

        def take_pieces(space: Work) -> None:
            for first, end in waiting:
                job(space, first, end)

        self.in_threads([partial(take_pieces, space) for space in spaces])

    def _working_space(self) -> Work:
        species, guilds = len(self.pool.mass), 2 * len(self.pool.classes)
        moving = len(self.web.patches) * self.settings.disperses, min(species, SPECIES_AT_ONCE)
        return Work(
            task=np.zeros(1, state.TASK),
            guild_sums=np.zeros((guilds, 2)),
            **{name: np.zeros(guilds) for name in ("guild_fed", "guild_hunted")},
            **{name: np.zeros(moving) for name in ("arrivals", "arrived_optima")},
            living=_aligned(state.LIVING, species // state.BATCH + 1),
            counts=_aligned(state.COUNTS, 1),
        )

    def _check(self, spaces: list[Work], now: int) -> None:
        when = f"round {now:,}" if now > 0 else "the spin-up"
        in_order = sorted(spaces, key=lambda work: work.task[0]["first_patch"])
        stuck = [work.living[: work.task[0]["batches"]] for work in in_order if work.task[0]["stuck"]]
        counted = stuck[0]["midway"] if stuck else self.web.totals.population
        if not counted.sum() < MOST_INDIVIDUALS:
            self._failure = (
                f"by {when} there are too many individuals to count. "
                "Lower area or plants.capacity, or raise species.crowding"
            )
        elif stuck:
            blame = self._blame(stuck[0])
            self._failure = f"{when} would take over {MOST_STEPS_A_YEAR:,} steps in a year. {blame}"
        if self._failure:
            raise RunError(self._failure)

    def _blame(self, living: Array) -> str:
        rates = {
            ("birth rate", "species", "birth"): living["birth"],
            ("death rate", "species", "death"): living["base_death"],
            ("death rate from crowding", "species", "crowding"): living["crowding"] * living["midway"],
            ("death rate from being caught", "predation", "intake"): living["openness"] * living["hunted"],
        }
        alive = (np.arange(state.BATCH) < living["length"][:, None]) & (living["midway"] > 0)
        table = np.array([rate[alive] for rate in rates.values()])
        row, place = np.unravel_index(table.argmax(), table.shape)
        (rate, section, key), one = list(rates)[row], living["id"][alive][place]
        design = self.pool.designs[one - self.pool.size] if one >= self.pool.size else None
        who = design.name if design else f"species {one}, of {self.pool.mass[one]:.2g} kg"
        cause = f"{section}.{key}" if getattr(design, key, None) is None else f"its own `{key}`"
        return f"The fastest rate, at {table[row, place]:,.0f} a year, is the {rate} of {who}. Lower {cause}"

    @property
    def population_steps(self) -> int:
        """The work that it has done."""
        return sum(int(work.task[0]["population_steps"]) for work in self._work)

    def summary(self) -> Mapping[str, Any]:
        return tables.summarise(self)

    def design_of(self, ids: Array) -> Array:
        return np.maximum(ids - self.pool.size, -1)

    def populations_of(self, ids: Array) -> tuple[Array, Array, Array]:
        arrived = ids[self.pool.arrival[ids] <= self._round]
        populations = self.web.totals.population[arrived].astype(np.int64)
        return (
            arrived,
            populations,
            arrived[(populations == 0) & (self.web.species.immigration[arrived] == 0)],
        )

    def community(self) -> Rows:
        return tables.community(self)

    def _lasting(self) -> Rows:
        web, own = self.web, {"first_population": self.first_population, "removed": self.removed}
        own |= {name: getattr(web, name) for name in ("patches", "population", "optimum", "population_sum")}
        return (
            own
            | {"rounds": web.rounds[: self._round + 1], "noise": self.map.noise}
            | prefixed("totals", web.totals._asdict())
        )

    def state(self) -> SavedState:
        return super().state() | {"round": np.array(self._round)} | prefixed("web", self._lasting())

    def restore(self, state: SavedState) -> Self:
        self._round = int(state["round"])
        for name, target in self._lasting().items():
            fill(target, state[f"web.{name}"])
        self._adopt(self._round)
        return super().restore(state)

    def checked(self, state: SavedState, version: int) -> SavedState:
        population, patches = state["web.population"], state["web.patches"]
        require(
            0 <= state["round"] <= self.settings.rounds and len(state["web.rounds"]) == state["round"] + 1,
            "round",
        )
        require(
            population.shape == state["web.optimum"].shape == self.web.population.shape,
            "number of populations",
        )
        require((population >= 0) & (population < MOST_INDIVIDUALS) & (population % 1 == 0), "populations")
        require(np.isfinite(state["web.optimum"]), "optima")
        require(
            np.array_equal(patches["area"], self.web.patches["area"])
            and np.isfinite(patches["plants"]) & (patches["plants"] >= 0),
            "patches",
        )
        return state


def _cut(length: int, pieces: int, unit: int) -> list[int]:
    """The ends of about so many even pieces, from 0 on. All but the last hold whole units."""
    return [*range(0, length, unit * math.ceil(max(1, length) / unit / pieces)), length]


def _aligned(kind: np.dtype[Any], length: int) -> Array:
    """Zeros that start at a line of the cache, so that no vector lies across two."""
    space = np.zeros(length * kind.itemsize + 64, np.uint8)
    return np.frombuffer(space, kind, length, -space.ctypes.data % 64)
