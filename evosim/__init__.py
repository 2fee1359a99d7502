"""An ecological Monte Carlo simulator: thousands of species under a Fourier-series climate.

The public names are imported on first use, so that `import evosim` and `evosim --help` are instant.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from evosim.lazy import loader
from evosim.version import __version__ as __version__

if TYPE_CHECKING:
    from evosim import analysis as analysis
    from evosim import plots as plots
    from evosim import plugin as plugin
    from evosim.api.experiments import run_experiment as run_experiment
    from evosim.api.questions import find as find
    from evosim.api.questions import fit as fit
    from evosim.api.questions import patterns as patterns
    from evosim.api.questions import predict as predict
    from evosim.api.results import Results as Results
    from evosim.api.results import load_results as load_results
    from evosim.api.results import write_report as write_report
    from evosim.api.run import Run as Run
    from evosim.api.run import simulate as simulate
    from evosim.api.world import World as World
    from evosim.api.world import resume as resume
    from evosim.api.world import start as start
    from evosim.config.errors import ConfigError as ConfigError
    from evosim.config.errors import DamagedFile as DamagedFile
    from evosim.config.errors import EvosimWarning as EvosimWarning
    from evosim.ecology.preview import climates as climates
    from evosim.explorer import explore as explore
    from evosim.model_base import RunError as RunError

_MODULES = {
    "ConfigError": "config.errors",
    "DamagedFile": "config.errors",
    "EvosimWarning": "config.errors",
    "Results": "api.results",
    "Run": "api.run",
    "RunError": "model_base",
    "World": "api.world",
    "analysis": "analysis",
    "climates": "ecology.preview",
    "explore": "explorer",
    "find": "api.questions",
    "fit": "api.questions",
    "load_results": "api.results",
    "patterns": "api.questions",
    "plots": "plots",
    "plugin": "plugin",
    "predict": "api.questions",
    "resume": "api.world",
    "run_experiment": "api.experiments",
    "simulate": "api.run",
    "start": "api.world",
    "write_report": "api.results",
}
__all__ = sorted(_MODULES)
__getattr__ = loader(__name__, _MODULES)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
