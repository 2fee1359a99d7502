"""Short ways from a config's text to its plan, its settings or its mistakes."""

from pathlib import Path

import pytest

from evosim import ConfigError
from evosim.experiment.definition import define
from evosim.experiment.plan import Plan


def plan_of(content, **arguments):
    """Writes `my.yaml` in the working folder, so use the `workspace` fixture."""
    Path("my.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return Plan(define("my.yaml", **arguments))


def settings_of(content, cell=0, **arguments):
    return plan_of(content, **arguments).case(cell)[0]


def mistakes_in(content, **arguments):
    with pytest.raises(ConfigError) as caught:
        plan_of(content, **arguments)
    return [str(problem) for problem in caught.value.problems]


def mistake_in(content, **arguments):
    (only,) = mistakes_in(content, **arguments)
    return only
