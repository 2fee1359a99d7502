"""Sliders and curves, in a notebook, for any model that has rounds and gives a `View` of its runs."""

from __future__ import annotations

from collections.abc import Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from evosim.config.sources import ConfigSource
from evosim.experiment.definition import define

if TYPE_CHECKING:
    from evosim.explorer.explorer import Explorer
    from evosim.explorer.sliders import Wanted


def explore(
    config: ConfigSource = None,
    overrides: Mapping[str, Any] | None = None,
    seed: int | None = None,
    replicate: int = 0,
    *,
    scenario: str | None = None,
    threads: int | None = None,
    sliders: Wanted | None = None,
) -> Explorer:
    """Sliders beside the curves of a run, which follow them. End a notebook's cell with it.

    - `config`: A path, a preset's name or a mapping. None gives the defaults, for 300 rounds.
    - `overrides`: Settings to lay over the config, with nested or dotted keys.
    - `seed`: With `replicate`, it decides every random draw. By default it is the config's.
    - `replicate`: The replicate to start with, counted from 0.
    - `scenario`: The config's scenario to start with. By default none is applied.
    - `threads`: How many threads play a landscape. By default there is one for each CPU.
    - `sliders`: The settings that get a slider, in place of the model's usual ones: a list of dotted keys,
      or a map from each key to its (low, high), its (low, high, step) or None.
    """
    if missing := [name for name in ("ipywidgets", "plotly", "anywidget") if not find_spec(name)]:
        raise ImportError(
            f'the explorer needs {", ".join(missing)}. In evosim\'s folder: pip install -e ".[notebook]"'
        )
    from evosim.explorer.explorer import Explorer, Trial

    definition = define(config, overrides, flags={"seed": seed})
    trial = Trial(config, definition, dict(overrides or {}), replicate, threads)
    return Explorer(trial.with_scenario(scenario), sliders)
