"""A run that waits between rounds, to be looked at, changed, branched and saved."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from evosim.api.run import Run, get_ready, one_run, threads_for, warn
from evosim.config.errors import ConfigError, Place, Problem
from evosim.config.kinds import Whole
from evosim.config.resolve import read_settings
from evosim.config.schema import Settings, setting
from evosim.config.sources import ConfigSource
from evosim.ecosystem import saved_runs
from evosim.ecosystem.as_config import as_config, without_species_file
from evosim.ecosystem.change_settings import Change
from evosim.ecosystem.extension_settings import Introduction
from evosim.ecosystem.kernel.genes import CARNIVORE, SIZE_SHIFT, join_traits
from evosim.ecosystem.model import MODEL
from evosim.ecosystem.outcome import begin, outcome_of, tables_to_keep
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.simulation import Simulation
from evosim.ecosystem.snapshots import Snapshot, restored, snapshot, take_over_lives
from evosim.ecosystem.traits import DIETS


class _Edit(Settings):
    """What is added to a world, read apart from the rest so that its history isn't read again."""

    changes: tuple[Change, ...] = setting((), "")
    introductions: tuple[Introduction, ...] = setting((), "")
    stored_at: ClassVar = EcosystemSettings.stored_at


class World:
    """A run of the ecosystem between two rounds. `start` and `resume` give one.

    However it is cut, branched, saved or pickled, its tables are those of the unbroken run of its `config`.
    """

    def __init__(self, run: Simulation) -> None:
        self._run = run

    @property
    def round(self) -> int:
        """The last round that was played."""
        return self._run.next_round - 1

    @property
    def settings(self) -> EcosystemSettings:
        """With all that was set, removed and introduced since the start."""
        return self._run.settings

    @property
    def replicate(self) -> int:
        """The replicate's number, to give to `simulate` with the `config`."""
        return self._run.replicate

    @property
    def config(self) -> dict[str, Any]:
        """Every setting and the seed as a plain mapping. A series or a map is in it as its values."""
        return {"seed": self._run.seed, **as_config(self.settings, defaults=True)}

    @property
    def community(self) -> pd.DataFrame:
        """The living species: `id`, `diet`, `body_size`, `traits`, `population` and `age` in rounds.

        On a landscape each colony has a row, with its `row` and `column`.
        """
        run, members = self._run, self._run.world.community
        slots, population, places = np.arange(run.living), members.population[: run.living], {}
        if run.landscape:
            land, (colonies, slots) = run.landscape.colonies.land, run.landscape.colonies.listed()
            population = land.colonies.population[colonies]
            places = {axis: land.patches[axis].repeat(land.patches["living"]) for axis in ("row", "column")}
        genes = members.genes[slots]
        kinds, kind = np.unique(join_traits(genes, members.own[slots]), return_inverse=True)
        columns = {
            "id": members.id[slots],
            "diet": np.array(DIETS)[(genes & CARNIVORE != 0).astype(int)],
            "body_size": (genes >> SIZE_SHIFT).astype(np.int64),
            "traits": np.array([run.traits.as_text(bits) for bits in kinds.tolist()], str)[kind],
            "population": population.astype(np.int64),
            "age": self.round + 1 - np.maximum(members.arrived[slots], 1).astype(np.int64),
        }
        return pd.DataFrame(columns | places).sort_values("id", kind="stable", ignore_index=True)

    def advance(self, rounds: int = 1) -> World:
        """Play this many `rounds`, and return the world itself. Ctrl-C stops it between two rounds."""
        left = self.settings.rounds - self.round
        if type(rounds) is not int or rounds < 0:
            rounds = Whole(0, 10**7).argument("rounds", rounds)
        if rounds > left:
            raise ConfigError(
                f"the run ends with round {self.settings.rounds:,}, so it can advance by {left:,} at most, "
                f"not {rounds:,}. Start it with more `rounds`"
            )
        with _interrupts_held() as let_through:
            self._run.play_to(self.round + rounds, progress=lambda _: let_through())
        return self

    def branch(self) -> World:
        """A copy that goes on by itself, with the same random draws."""
        run = self._run
        return World(restored(snapshot(run), run.settings, run.seed, run.replicate, run.tables, run.threads))

    def set(self, values: Mapping[str, Any], over: int = 1) -> World:
        """Change settings from the next round on, as `set` does in `changes`, and return the world itself."""
        return self._add("changes", {"set": values, "over": over})

    def remove(
        self,
        *,
        diet: str | None = None,
        body_size: int | None = None,
        trait: str | None = None,
        name: str | None = None,
        share: float = 1.0,
    ) -> World:
        """In the next round, remove each species that matches all of these, with the chance `share`."""
        removal = {"diet": diet, "body_size": body_size, "trait": trait, "name": name, "share": share}
        return self._add("changes", {"remove": removal})

    def introduce(
        self,
        name: str,
        diet: str,
        body_size: int,
        traits: Sequence[str] = (),
        count: int = 1,
        population: int = 1,
        patch: Sequence[int] | None = None,
    ) -> World:
        """In the next round, after its changes, let in `count` species of this design."""
        design = {"name": name, "diet": diet, "body_size": body_size, "traits": traits}
        return self._add("introductions", design | {"count": count, "population": population, "patch": patch})

    def so_far(self) -> Run:
        """The run as if it ended now. The world can still go on."""
        run = self._run
        if self.round < run.settings.rounds:
            cut = run.settings.model_copy(update={"rounds": self.round})
            run = restored(snapshot(run), cut, run.seed, run.replicate, _tables(cut))
            run.close()
        return Run(
            MODEL,
            run.settings,
            run.seed,
            run.replicate,
            outcome_of(run, run.settings.kept_tables(True)),
            self._run.threads,
        )

    def finish(self) -> Run:
        """Play to the last round, and give the run."""
        return self.advance(self.settings.rounds - self.round).so_far()

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write a file for `resume`. If `path` exists, it is replaced only if it is a saved run."""
        saved_runs.save(self._run, self.config, target := Path(path).expanduser())
        return target

    def _add(self, key: str, entry: dict[str, Any]) -> World:
        run, old = self._run, self.settings
        if self.round == old.rounds:
            raise ConfigError(f"the run ended with round {self.round:,}, so there is no round left")
        now = self.round + 1
        added = getattr(read_settings(_Edit, {key: [entry | {"round": now}]}, "this world"), key)
        settings = old.model_copy(update={key: (*getattr(old, key), *added)})
        if conflicts := list(settings.conflicts(since=now)):
            raise ConfigError(*(Problem(one.message, one.keys[0], Place("this world")) for one in conflicts))
        get_ready(MODEL, settings)
        known = {*old.cautions()}
        warn((caution for caution in settings.cautions() if caution not in known), depth=2)
        if settings.has_descent and not old.has_descent:
            # The tables of descent start at round 0, and nothing was counted for them.
            again = begin(settings, run.seed, run.replicate, settings.kept_tables(True), run.threads)
            again.play_to(self.round)
        else:
            again = restored(snapshot(run), settings, run.seed, run.replicate, _tables(settings), run.threads)
            take_over_lives(again, run)
        self._run = again
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        run = self._run
        return _unpickled, (snapshot(run), run.settings, run.seed, run.replicate, run.threads)

    def __repr__(self) -> str:
        return f"<World at round {self.round:,} of {self.settings.rounds:,}: {self._run.living:,} species>"


def start(
    config: ConfigSource = None,
    overrides: Mapping[str, Any] | None = None,
    seed: int | None = None,
    replicate: int = 0,
    *,
    scenario: str | None = None,
    threads: int | None = None,
) -> World:
    """As `simulate`, but the run waits at round 0."""
    model, settings, seed, replicate = one_run(config, overrides, seed, replicate, scenario)
    if model is not MODEL:
        raise ConfigError(f"only the ecosystem can be stepped through, and this config is for {model.name}")
    settings = without_species_file(settings)
    get_ready(model, settings)
    run = begin(settings, seed, replicate, settings.kept_tables(True), threads_for(threads))
    run.play_to(0)
    return World(run)


def resume(path: str | os.PathLike[str], *, threads: int | None = None) -> World:
    """The world that `World.save` wrote to this file. Loading it runs no code from the file."""
    run = saved_runs.load(Path(path).expanduser())
    run.threads = threads_for(threads)
    get_ready(MODEL, run.settings)
    return World(run)


@contextmanager
def _interrupts_held() -> Iterator[Callable[[], None]]:
    """Ctrl-C waits for a call of the function that this gives, or for the end of the block."""
    usual = signal.getsignal(signal.SIGINT)
    if not callable(usual) or threading.current_thread() is not threading.main_thread():
        yield lambda: None
        return
    heard: list[Any] = []

    def let_through() -> None:
        if heard:
            heard.clear()
            usual(signal.SIGINT, None)

    signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
    try:
        yield let_through
    finally:
        signal.signal(signal.SIGINT, usual)
        let_through()


def _unpickled(past: Snapshot, settings: EcosystemSettings, seed: int, replicate: int, threads: int) -> World:
    return World(restored(past, settings, seed, replicate, _tables(settings), threads))


def _tables(settings: EcosystemSettings) -> frozenset[str]:
    return frozenset(tables_to_keep(settings, settings.kept_tables(True)))
