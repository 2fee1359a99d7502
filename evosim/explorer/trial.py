"""What the user has chosen, and the run that it gives."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from evosim.api.run import Run, simulate
from evosim.config.errors import ConfigError, EvosimWarning, unknown
from evosim.config.layers import dotted
from evosim.config.resolve import as_written
from evosim.config.sources import ConfigSource
from evosim.experiment.definition import ONLY_SCENARIO, Definition, Header
from evosim.explorer.view import AMPLITUDE, REPLICATE, SPREAD

#: Without a config, runs are this short so that the picture follows the slider at once.
ROUNDS = 300


@dataclass(frozen=True)
class Trial:
    """The arguments of `explore`, with the sliders that have `moved` since."""

    config: ConfigSource
    definition: Definition
    given: Mapping[str, Any]
    replicate: int
    threads: int | None
    scenario: str | None = None
    moved: Mapping[str, Any] = field(default_factory=dict)

    @property
    def scenarios(self) -> list[str]:
        """Those that the config names."""
        named = self.definition.scenarios
        unnamed = list(named) == [ONLY_SCENARIO] and not named[ONLY_SCENARIO].values
        return [] if unnamed and self.scenario is None else list(named)

    @property
    def overrides(self) -> dict[str, Any]:
        """With the scenario spelt out, since `simulate` would lay it over the sliders."""
        layer = self.definition.base[1]
        if self.scenario is not None:
            layer = layer.under(self.definition.scenarios[self.scenario])
        if problems := [*self.definition.problems, *self.definition.base[0].problems, *layer.problems]:
            raise ConfigError(*problems)
        # Some overrides, such as `replicates`, are no settings.
        others = (*Header.model_fields, "scenarios", "sweep")
        given = {k: v for k, v in self.given.items() if k.split(".")[0] in others} | as_written(layer)
        if self.moved.get(SPREAD) is not None:
            given.pop(AMPLITUDE, None)
        short = self.config is None and "rounds" in self.definition.model.settings.model_fields
        return ({"rounds": ROUNDS} if short else {}) | given | dict(self.moved)

    def with_value(self, key: str, value: Any, spread_is_set: bool) -> Trial:
        """Of the amplitude and the spread, the one that was moved last counts."""
        if key == REPLICATE:
            return replace(self, replicate=value)
        moved = {**self.moved, key: value}
        if key == SPREAD:
            moved.pop(AMPLITUDE, None)
        elif key == AMPLITUDE and (spread_is_set or SPREAD in moved):
            moved[SPREAD] = None
        return replace(self, moved=moved)

    def with_scenario(self, name: str | None) -> Trial:
        """Sliders stay where they were put, unless they would hide how the scenarios differ."""
        if name is not None and (name := str(name)) not in self.definition.scenarios:
            raise ConfigError(unknown("scenario", name, self.definition.scenarios))
        varied = {key for layer in self.definition.scenarios.values() for key in map(dotted, layer.values)}
        if varied & {AMPLITUDE, SPREAD}:
            varied |= {AMPLITUDE, SPREAD}
        if any(key.startswith("landscape") for key in varied):
            # The next scenario may have no landscape.
            varied |= {key for key in self.moved if key.startswith(("landscape.", "dispersal."))}
        return replace(self, scenario=name, moved={k: v for k, v in self.moved.items() if k not in varied})

    def play(self) -> tuple[Run, list[str]]:
        """The run, and what it warned of."""
        seed = self.definition.seed
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", EvosimWarning)
            run = simulate(self.config, self.overrides, seed, self.replicate, threads=self.threads)
        return run, [str(warning.message) for warning in caught if warning.category is EvosimWarning]
