"""The registry of models: the built-in ones, and those that other packages give as entry points.

Each is imported only when it is asked for.
"""

from __future__ import annotations

from functools import cache
from importlib import metadata
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from evosim.config.errors import ConfigError, unknown
from evosim.config.kinds import Choice, Kind, fold

if TYPE_CHECKING:
    from evosim.model_base import Model

ENTRY_POINTS = "evosim.models"
DEFAULT_MODEL = "ecosystem"

#: A model's name, and the module whose `MODEL` it is.
MODELS = {
    "ecosystem": "evosim.ecosystem.model",
    "foodweb": "evosim.foodweb.model",
    "tabletop": "evosim.games.tabletop.model",
    "civilisations": "evosim.games.civilisations.model",
    "microbes": "evosim.games.microbes.model",
    "arena": "evosim.games.arena.model",
}


@cache
def _installed() -> dict[str, str]:
    return {point.name: point.value for point in metadata.entry_points(group=ENTRY_POINTS)}


def model_names() -> list[str]:
    return list({**MODELS, **_installed()})


def get_model(name: str) -> Model[Any]:
    """An entry point can't take a built-in model's name."""
    from evosim.model_base import Model

    if (target := MODELS.get(name) or _installed().get(name)) is None:
        raise ConfigError(f"{unknown('model', name, model_names())}. Is its package installed?")
    try:
        model = resolve_name(target if ":" in target else f"{target}:MODEL")
        model = model() if isinstance(model, type) else model
    except Exception as error:
        raise ConfigError(f"the model {name} can't be loaded from {target}: {error}") from error
    if not isinstance(model, Model) or model.name != name:
        raise ConfigError(f"{target} should be an evosim.plugin.Model whose `name` is {name!r}")
    return model


def find_model(name: str) -> Model[Any] | None:
    """None if it can't be had. Its stored results can be read all the same."""
    try:
        return get_model(name)
    except ConfigError:
        return None


class ModelName(Kind):
    allowed = f"{', '.join(MODELS)} or an installed model"

    def parse(self, value: Any) -> str:
        return Choice(MODELS if fold(str(value)) in MODELS else model_names(), "model").parse(value)
