"""The one list of models. Each is imported only when a config asks for it."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evosim.model_base import Model

DEFAULT_MODEL = "ecosystem"

#: A model's name, and the module whose `MODEL` it is.
MODELS = {
    "ecosystem": "evosim.ecosystem.model",
    "tabletop": "evosim.games.tabletop.model",
    "civilisations": "evosim.games.civilisations.model",
    "microbes": "evosim.games.microbes.model",
    "arena": "evosim.games.arena.model",
}


def get_model(name: str) -> Model[Any]:
    model: Model[Any] = import_module(MODELS[name]).MODEL
    return model
