"""The map of each case, from its stored settings."""

from __future__ import annotations

from evosim.config.errors import Place
from evosim.config.layers import Layer
from evosim.config.nodes import from_python
from evosim.config.resolve import resolve
from evosim.ecosystem.landscape_settings import LandscapeSettings, Terrain
from evosim.experiment.manifest import MANIFEST
from evosim.report.study import Case, Study


def with_landscape(study: Study) -> list[Case]:
    return [case for case in study.cases if study.setting(case, "landscape")]


def terrain_of(study: Study, case: int) -> Terrain:
    """Of a case with a landscape. Raises ConfigError if its folder has lost the copy of a map."""
    return study.once(_terrain, case)


def _terrain(study: Study, case: int) -> Terrain:
    folder = study.homes[study.scenarios[case // study.points]][0].folder
    node = from_python(study.settings[case]["landscape"], Place(str(folder / MANIFEST), folder=folder))
    landscape: LandscapeSettings = resolve(LandscapeSettings, [Layer.read(LandscapeSettings, node)])
    return landscape.terrain
