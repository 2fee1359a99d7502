"""The map of each case, from its stored settings."""

from __future__ import annotations

from evosim.config.errors import Place
from evosim.config.layers import Layer
from evosim.config.nodes import from_python
from evosim.config.resolve import resolve
from evosim.environment.landscape import LandscapeSettings, Terrain
from evosim.experiment.manifest import MANIFEST
from evosim.model_base import S
from evosim.report.study import Case, Study


def with_landscape(study: Study) -> list[Case]:
    return [case for case in study.cases if study.setting(case, "landscape")]


def terrain_of(study: Study, case: int) -> Terrain:
    """Of a case with a landscape. Raises ConfigError if its folder has lost the copy of a map."""
    return study.once(resolved, case, "landscape", LandscapeSettings).terrain


def resolved(study: Study, case: int, key: str, section: type[S]) -> S:
    """A section of a case's settings, with its files read from the folder's copies."""
    source, name = study.homes[study.scenarios[case // study.points]]
    stored = study.settings.get(case, source.manifest.settings[name])[key]
    node = from_python(stored, Place(str(source.folder / MANIFEST), folder=source.folder))
    settings: S = resolve(section, [Layer.read(section, node)])
    return settings
