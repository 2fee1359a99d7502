"""An ecological Monte Carlo simulator: thousands of species under a Fourier-series climate.

The public names are imported on first use, so that `import evosim` and `evosim --help` are instant.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evosim.version import __version__ as __version__

if TYPE_CHECKING:
    from evosim import analysis as analysis
    from evosim import plots as plots
    from evosim.api.climates import climates as climates
    from evosim.api.experiments import run_experiment as run_experiment
    from evosim.api.explorer import explore as explore
    from evosim.api.reporting import write_report as write_report
    from evosim.api.results import Results as Results
    from evosim.api.results import load_results as load_results
    from evosim.api.run import Run as Run
    from evosim.api.run import simulate as simulate
    from evosim.config.errors import ConfigError as ConfigError
    from evosim.config.errors import EvosimWarning as EvosimWarning
    from evosim.model_base import RunError as RunError

_HOMES = {
    "ConfigError": "config.errors",
    "EvosimWarning": "config.errors",
    "Results": "api.results",
    "Run": "api.run",
    "RunError": "model_base",
    "climates": "api.climates",
    "explore": "api.explorer",
    "load_results": "api.results",
    "run_experiment": "api.experiments",
    "simulate": "api.run",
    "write_report": "api.reporting",
}
_MODULES = ("analysis", "plots")
__all__ = sorted([*_HOMES, *_MODULES])


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"evosim.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'evosim' has no attribute {name!r}")
    return getattr(import_module(f"evosim.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
