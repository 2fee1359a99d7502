"""`manifest.json`: all that is needed to read a results folder without the model that filled it."""

from __future__ import annotations

import json
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from evosim.config.errors import ConfigError, DamagedFile
from evosim.config.files import InputFile
from evosim.config.layers import dotted
from evosim.config.schema import identity_of, label, leaves_of, to_plain
from evosim.experiment.answers import Answer
from evosim.experiment.atomic import write_text
from evosim.experiment.axes import Axis, Listed, Span
from evosim.experiment.migrations import FIRST_FULL_FORMAT, FULL_CONFIG_HEADING, with_old_defaults
from evosim.experiment.numbering import Numbering, Stage
from evosim.experiment.plan import Plan
from evosim.experiment.resolved import full_config, written_config
from evosim.version import __version__

MANIFEST = "manifest.json"
#: A new one needs an example in tests/stored.
FORMAT_VERSION = 4
CHOSEN = "chosen"
HOW_TO_MEND = "Run the command that made this folder again, without --overwrite, to mend it"

_LIBRARIES = ("numpy", "numba", "scipy", "pandas", "pyarrow", "pydantic")


class AxisRecord(BaseModel):
    key: str
    #: One of `COLUMN_TYPES`.
    type: str
    #: A listed axis's column values, in the user's order.
    values: list[Any] | None = None
    log: bool = False


class Outline(BaseModel):
    """What some runs are of, whether or not they are stored."""

    name: str
    model: str
    model_version: int
    seed: int
    scenarios: list[str]
    design: str = "grid"
    samples: int | None = None
    points: int = 1
    axes: list[AxisRecord] = []
    #: Every table's columns and their types, the summary's too.
    tables: dict[str, dict[str, str]]
    #: The config with its overrides and axes folded in. Its paths lead to the copies in `inputs`.
    config: dict[str, Any] = {}
    #: The same with every setting spelt out, from which runs are made again.
    resolved: dict[str, Any] = {}
    #: Each scenario's settings at the first sweep point, defaults included.
    settings: dict[str, dict[str, Any]]
    #: The summary columns that are the user's own, with the digest of each that is a Python function.
    measures: dict[str, str | None] = {}


class Manifest(Outline):
    format_version: int = FORMAT_VERSION
    digest: str
    replicates: int
    #: What the plan was each time before it grew, the oldest first.
    stages: list[Stage] = []
    #: The SHA-256 of each input file's copy.
    inputs: dict[str, str]
    versions: dict[str, str]
    answer: Answer | None = None

    @property
    def numbering(self) -> Numbering:
        return Numbering(0 if self.design == CHOSEN else len(self.scenarios) * self.points, self.stages)

    @property
    def runs(self) -> int:
        return self.numbering.cases * self.replicates or self.points

    @property
    def digests(self) -> set[str]:
        """Those that its batches may bear."""
        return {self.digest, *(stage.digest for stage in self.stages)}

    @property
    def config_text(self) -> str:
        config = self.resolved | {"replicates": self.config["replicates"]}
        return FULL_CONFIG_HEADING + yaml.safe_dump(config, sort_keys=False, allow_unicode=True)

    def write(self, folder: Path) -> None:
        write_text(folder / MANIFEST, json.dumps(self.model_dump(), indent=1, ensure_ascii=False) + "\n")

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        path = folder / MANIFEST
        try:
            content = json.loads(path.read_bytes())
        except OSError as error:
            raise ConfigError(f"{path} can't be read: {error.strerror}") from None
        except ValueError:
            raise DamagedFile(f"{path} is damaged. {HOW_TO_MEND}") from None
        version = content.get("format_version") if isinstance(content, dict) else None
        if not isinstance(version, int):
            raise ConfigError(f"{path} was not written by evosim")
        if version > FORMAT_VERSION:
            raise ConfigError(
                f"{folder} has format version {version}, which needs a newer evosim than {__version__}"
            )
        try:
            manifest = cls.model_validate(content)
        except ValidationError:
            raise DamagedFile(f"{path} is damaged. {HOW_TO_MEND}") from None
        if version < FIRST_FULL_FORMAT:
            manifest.config = manifest.resolved = with_old_defaults(manifest.model, manifest.config)
            manifest.settings = {
                name: with_old_defaults(manifest.model, held) for name, held in manifest.settings.items()
            }
        return manifest


def make_manifest(plan: Plan) -> tuple[Manifest, dict[str, InputFile]]:
    """The manifest, and the input files to copy, by their paths in the folder."""
    definition, sweep = plan.definition, plan.sweep
    copies: dict[str, InputFile] = {}

    def spell(value: Any) -> str:
        if not isinstance(value, InputFile):
            return label(value)
        path = f"inputs/{value.digest[:12]}/{value.name}"
        copies[path] = value
        return path

    for file in plan.files:
        spell(file)
    manifest = Manifest(
        name=definition.name,
        model=plan.model.name,
        model_version=plan.model.version,
        digest=plan.digest,
        seed=definition.seed,
        replicates=definition.replicates,
        scenarios=plan.scenarios,
        design=sweep.design.design,
        samples=sweep.design.samples,
        points=sweep.size,
        axes=[_axis_record(axis) for axis in sweep.axes],
        tables={name: plan.label_columns | columns for name, columns in plan.tables.items()},
        config=to_plain(written_config(plan), spell),
        resolved=to_plain(full_config(plan), spell),
        settings={
            name: to_plain(plan.planned_case(i * sweep.size)[0], spell)
            for i, name in enumerate(plan.scenarios)
        },
        measures=plan.measures | (plan.functions.digests if plan.functions else {}),
        inputs={path: file.digest for path, file in copies.items()},
        versions={"evosim": __version__, "python": platform.python_version()}
        | {library: metadata.version(library) for library in _LIBRARIES},
    )
    if plan.chosen is not None:
        manifest.design, manifest.samples = CHOSEN, None
        manifest.points = len(plan.chosen)
    return manifest, copies


def _axis_record(axis: Axis) -> AxisRecord:
    values = [axis.stored(position) for position in range(axis.size)] if isinstance(axis, Listed) else None
    return AxisRecord(
        key=axis.key, type=axis.column_type, values=values, log=isinstance(axis, Span) and axis.log
    )


def flat_config(manifest: Manifest) -> dict[str, object]:
    """What tells one experiment from another, by dotted key."""
    config = {key: value for key, value in manifest.config.items() if key not in ("name", "replicates")}
    sweep = config.pop("sweep", {})
    axes = {f"axis {key}": values for key, values in sweep.get("vary", {}).items()}
    design = {"design": manifest.design, "samples": manifest.samples, "model version": manifest.model_version}
    functions = {f"the function {name}": code[:8] for name, code in manifest.measures.items() if code}
    written = {dotted(path): value for path, value in leaves_of(config).items()}
    return _first_settings(manifest) | written | axes | design | functions


def differing_keys(manifests: list[Manifest]) -> list[str]:
    """A setting that only some of them know of was added by a later release, and is no difference."""
    configs = [flat_config(manifest) for manifest in manifests]
    written = {dotted(path) for manifest in manifests for path in leaves_of(manifest.config)}
    known = [set(_first_settings(manifest)) for manifest in manifests]
    added = set.union(*known) - set.intersection(*known) - written
    keys = dict.fromkeys(key for config in configs for key in config if key not in added)
    return [key for key in keys if any(config.get(key) != configs[0].get(key) for config in configs)]


def _first_settings(manifest: Manifest) -> dict[str, object]:
    settings = leaves_of(manifest.settings[manifest.scenarios[0]])
    swept = {axis.key for axis in manifest.axes}
    return {key: value for path, value in settings.items() if (key := dotted(path)) not in swept}


def changed_defaults(manifest: Manifest, plan: Plan) -> list[str]:
    """The settings that the digest can't vouch for: a model changed their defaults, and didn't say so."""
    changed = set()
    for number, name in enumerate(manifest.scenarios[: len(plan.scenarios)]):
        settings, stored = plan.planned_case(number * plan.sweep.size)[0], leaves_of(manifest.settings[name])
        digested = leaves_of(identity_of(settings))
        for path, value in leaves_of(to_plain(settings, label)).items():
            if path not in digested and stored.get(path, value) != value:
                changed.add(dotted(path))
    return sorted(changed)
