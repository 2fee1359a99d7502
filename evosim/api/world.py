"""A run that waits between rounds, to be looked at, changed, branched and saved."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from evosim.api import saved_runs
from evosim.api.run import Run, get_ready, one_run, threads_for, warn
from evosim.config.errors import ConfigError
from evosim.config.kinds import Whole
from evosim.config.sources import ConfigSource
from evosim.model_base import Model, Request, SavedState, Simulation
from evosim.models import get_model


class World:
    """A run between two rounds. `start` and `resume` give one.

    However it is cut, branched, saved or pickled, its tables are those of the unbroken run of its `config`.
    """

    def __init__(self, model: Model[Any], run: Simulation) -> None:
        self._model, self._run = model, run

    @property
    def round(self) -> int:
        """The last round that was played."""
        return self._run.round

    @property
    def settings(self) -> Any:
        """With all that was set, removed and introduced since the start."""
        return self._run.settings

    @property
    def replicate(self) -> int:
        """The replicate's number, to give to `simulate` with the `config`."""
        return self._run.request.replicate

    @property
    def config(self) -> dict[str, Any]:
        """The model, the seed and every setting as a plain mapping, with the values of any series or map."""
        return {"model": self._model.name, "seed": self._run.request.seed, **self._run.config}

    @property
    def community(self) -> pd.DataFrame:
        """The living species, with their `id`, `diet`, `population` and what else the model knows of them.

        On a landscape each colony has a row, with its `row` and `column`.
        """
        return pd.DataFrame(self._run.community()).sort_values("id", kind="stable", ignore_index=True)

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
        return _restored(self._model.name, self.settings, self._run.request, self._run.state())

    def set(self, values: Mapping[str, Any], over: int = 1) -> World:
        """Change settings from the next round on, as `set` does in `changes`, and return the world itself.

        `values` has the new values by nested or dotted keys. Numbers move to them `over` so many rounds.
        """
        return self._add("changes", {"set": values, "over": over})

    def remove(
        self,
        *,
        diet: str | None = None,
        body_size: int | None = None,
        trait: str | None = None,
        name: str | None = None,
        share: float = 1.0,
        **others: Any,
    ) -> World:
        """In the next round, remove each species that matches all that is given, with the chance `share`.

        It can match a `diet`, a `body_size`, a `trait`, the `name` of one of your own species, and any
        `others` of the keys of the model's `remove`.
        """
        removal = {"diet": diet, "body_size": body_size, "trait": trait, "name": name, "share": share}
        return self._add("changes", {"remove": _given(removal | others)})

    def introduce(
        self,
        name: str,
        diet: str,
        body_size: int | None = None,
        traits: Sequence[str] | None = None,
        count: int | None = None,
        population: int | None = None,
        patch: Sequence[int] | None = None,
        **others: Any,
    ) -> World:
        """In the next round, after its changes, let in a species of this `name` and `diet`.

        In the ecosystem, `count` (1) species come, each with this `body_size`, these `traits` (none) and this
        `population` (1). `patch` is a [row, column]; without it they come to every patch. The `others` are
        any further keys of the model's `introductions`.
        """
        design = {"name": name, "diet": diet, "body_size": body_size, "traits": traits, "count": count}
        return self._add(
            "introductions", _given(design | {"population": population, "patch": patch} | others)
        )

    def so_far(self) -> Run:
        """The run as if it ended now. The world can still go on."""
        run, request = self._run.ended(), self._run.request
        return Run(self._model, run.settings, request.seed, request.replicate, run.outcome(), request.threads)

    def finish(self) -> Run:
        """Play to the last round, and give the run."""
        return self.advance(self.settings.rounds - self.round).so_far()

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write a file for `resume`. If `path` exists, it is replaced only if it is a saved run."""
        saved_runs.save(self._model, self._run, target := Path(path).expanduser())
        return target

    def _add(self, key: str, entry: dict[str, Any]) -> World:
        if self.round == self.settings.rounds:
            raise ConfigError(f"the run ended with round {self.round:,}, so there is no round left")
        settings = self.settings.with_entry(key, entry | {"round": self.round + 1})
        already_warned = set(self.settings.cautions())
        get_ready(self._model, settings)
        warn((warning for warning in settings.cautions() if warning not in already_warned), depth=2)
        self._run = self._run.under(settings)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self._model.name, self.settings, self._run.request, self._run.state())

    def __repr__(self) -> str:
        species = self.community["id"].nunique()
        return f"<World at round {self.round:,} of {self.settings.rounds:,}: {species:,} species>"


def start(
    config: ConfigSource = None,
    overrides: Mapping[str, Any] | None = None,
    seed: int | None = None,
    replicate: int = 0,
    *,
    scenario: str | None = None,
    threads: int | None = None,
) -> World:
    """A run that waits at round 0.

    config, overrides, seed, replicate, scenario, threads: see `simulate`.
    """
    model, settings, seed, replicate = one_run(config, overrides, seed, replicate, scenario)
    get_ready(model, settings)
    run = model.begin(settings, Request(seed, replicate, detailed=True, threads=threads_for(threads)))
    run.play_to(0)
    return World(model, run)


def resume(path: str | os.PathLike[str], *, threads: int | None = None) -> World:
    """The world that `World.save` wrote to this `path`. Loading it runs no code from the file.

    A landscape is played on `threads`, by default one for each CPU.
    """
    model, run = saved_runs.load(Path(path).expanduser())
    run.request = replace(run.request, threads=threads_for(threads))
    get_ready(model, run.settings)
    return World(model, run)


def _restored(name: str, settings: Any, request: Request, state: SavedState) -> World:
    model = get_model(name)
    return World(model, model.begin(settings, request).restore(state))


def _given(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if value is not None}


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
