"""Measures that are functions of a `Run`."""

import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from evosim.api.run import Run
from evosim.config.errors import ConfigError
from evosim.config.fingerprints import digest_of, quoted_globals
from evosim.config.kinds import Text
from evosim.config.schema import Settings
from evosim.model_base import Model, Outcome, Request, RunError


class Functions:
    """A snapshot, by name, which any executor can carry."""

    def __init__(self, functions: Mapping[str, Callable[[Run], Any]]) -> None:
        named = {
            Text(60).argument("a measure's name", name): function for name, function in functions.items()
        }
        self.digests: dict[str, str] = {name: digest_of(name, code) for name, code in named.items()}
        try:
            self._pickled = cloudpickle.dumps((named, quoted_globals(named)))
        except Exception as error:
            raise ConfigError(f"measures: these functions can't be sent to workers ({error})") from None

    def simulate(self, model: Model[Any], settings: Settings, request: Request) -> Outcome:
        """The run as it is stored, with these measures in its summary."""
        whole = model.in_every_round(settings)
        detailed = model.simulate(whole, replace(request, detailed=True))
        stored = detailed if whole is settings else model.simulate(settings, request)
        summary = dict(stored.summary)
        named, quoted = cloudpickle.loads(self._pickled)
        # A pickled function has only the globals that its code names.
        for function, values in quoted:
            for key, value in values.items():
                function.__globals__.setdefault(key, value)
        for name, function in named.items():
            # A run of its own, in case a function edits its tables.
            summary[name] = _measure(
                name, function, Run(model, whole, request.seed, request.replicate, detailed, request.threads)
            )
        return Outcome(
            summary, {name: stored.tables[name] for name in model.columns(settings) if name != "summary"}
        )


def _measure(name: str, function: Callable[[Run], Any], run: Run) -> float | None:
    try:
        value = function(run)
    except Exception as error:
        raise RunError(f"the measure {name} raised {type(error).__name__}: {error}") from None
    if value is None or value is pd.NA:
        return None
    if not isinstance(value, numbers.Real | np.bool_):
        raise RunError(f"the measure {name} should give one number, but gave a {type(value).__name__}")
    return float(value) if math.isfinite(value) else None
