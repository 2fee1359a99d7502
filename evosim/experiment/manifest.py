"""`manifest.json`: all that is needed to read a results folder without the model that filled it."""

from __future__ import annotations

import json
import platform
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from pydantic import BaseModel, ValidationError

from evosim.config.errors import ConfigError, DamagedFile
from evosim.config.files import InputFile
from evosim.config.layers import KeyPath, Layer, dotted, overlaps
from evosim.config.resolve import as_written, merge, superseded_in
from evosim.config.schema import identity_of, label, leaves_of, to_plain
from evosim.experiment.atomic import write_text
from evosim.experiment.axes import Axis, Span
from evosim.experiment.migrations import FIRST_FULL_FORMAT, FULL_CONFIG_HEADING, with_old_defaults
from evosim.experiment.numbering import Numbering, Stage
from evosim.experiment.plan import Plan
from evosim.version import __version__

MANIFEST = "manifest.json"
#: A new one needs an example in tests/stored.
FORMAT_VERSION = 4
CHOSEN = "chosen"
HOW_TO_MEND = "Run the command that made this folder again, without --overwrite, to mend it"

_LIBRARIES = ("numpy", "numba", "scipy", "pandas", "pyarrow", "pydantic")


class Answer(BaseModel):
    """What a question came to, stored so that no later version has to work it out again."""

    #: `until`, `find` or `fit`.
    question: str
    #: The answer first.
    sentences: list[str]
    #: False if the budget or the range didn't suffice.
    reached: bool
    #: What follows the config on the command line.
    arguments: list[str]
    tables: dict[str, dict[str, list[Any]]]
    facts: dict[str, Any] = {}

    @classmethod
    def of(cls, frames: dict[str, pd.DataFrame], **fields: Any) -> Answer:
        def cells(column: pd.Series) -> list[Any]:
            return [None if pd.isna(cell) else cell for cell in column.tolist()]

        tables = {name: {key: cells(frame[key]) for key in frame} for name, frame in frames.items()}
        return cls(tables=tables, **fields)

    def table(self, name: str) -> pd.DataFrame:
        return pd.DataFrame(
            {
                key: [float("nan") if cell is None else cell for cell in cells]
                for key, cells in self.tables[name].items()
            }
        )


class AxisRecord(BaseModel):
    key: str
    #: One of `COLUMN_TYPES`.
    type: str
    #: A listed axis's column values, in the user's order.
    values: list[Any] | None = None
    log: bool = False


class Manifest(BaseModel):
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
        path = f"inputs/{value.digest[:12]}/{value.copy_name}"
        copies[path] = value.joined(copies.get(path))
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
        tables={name: plan.stored_columns(name) for name in plan.tables},
        config=to_plain(_config(plan, definition.base, definition.scenarios), spell),
        resolved=to_plain(_full_config(plan), spell),
        settings={
            name: to_plain(plan.planned_case(i * sweep.size)[0], spell)
            for i, name in enumerate(plan.scenarios)
        },
        measures=plan.measures | (plan.functions.digests if plan.functions else {}),
        inputs={path: file.digest for path, file in copies.items()},
        versions=_versions(),
    )
    if plan.chosen is not None:
        manifest.design, manifest.samples, manifest.points = CHOSEN, None, plan.runs
    return manifest, copies


@cache
def _versions() -> dict[str, str]:
    libraries = {library: metadata.version(library) for library in _LIBRARIES}
    return {"evosim": __version__, "python": platform.python_version()} | libraries


def _axis_record(axis: Axis) -> AxisRecord:
    record = AxisRecord(key=axis.key, type=axis.column_type, log=isinstance(axis, Span) and axis.log)
    if isinstance(axis.written, list):
        record.values = [axis.stored(position) for position in range(axis.size)]
    return record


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


def _full_config(plan: Plan) -> dict[str, Any]:
    """The same runs, whatever the defaults. What all scenarios share stands once, at the top."""
    definition, shape = plan.definition, plan.definition.base[0].shape
    swept = [shape.stored_at(axis.path) for axis in plan.sweep.axes]
    values = [_fixed_values(plan, number, swept) for number in range(len(plan.scenarios))]
    shared = {
        path: value for path, value in values[0].items() if all(one.get(path, ...) == value for one in values)
    }
    scenarios = {}
    for (name, written), fixed in zip(definition.scenarios.items(), values, strict=True):
        own = {
            path: value
            for path, value in fixed.items()
            if (path not in shared or any(overlaps(path, other) for other in written.values))
            and not any(overlaps(path, axis) for axis in swept)
        }
        scenarios[name] = written.under(Layer(shape, own))
    # First too, so that the keys come in the model's order.
    top = Layer(shape, shared)
    return _config(plan, [top, *definition.base, top], scenarios)


def _fixed_values(plan: Plan, scenario: int, swept: Sequence[KeyPath]) -> dict[KeyPath, Any]:
    """Those that have an effect, and that neither are an axis nor follow from one, as `rounds` can."""
    settings, _ = plan.planned_case(scenario * plan.sweep.size)
    idle = superseded_in(settings)

    def is_fixed(path: KeyPath) -> bool:
        if inside := [axis for axis in swept if overlaps(path, axis)]:
            # A list stays if an axis moves only a part of it.
            return all(len(axis) > len(path) for axis in inside)
        return path not in plan.varying and path not in idle

    values = leaves_of(to_plain(settings, lambda held: held))
    return {path: value for path, value in values.items() if is_fixed(path)}


def _config(plan: Plan, base: Sequence[Layer], scenarios: Mapping[str, Layer]) -> dict[str, Any]:
    definition, sweep = plan.definition, plan.sweep
    config: dict[str, Any] = {"name": definition.name, "model": plan.model.name, "seed": definition.seed}
    config |= {"replicates": definition.replicates, **merge(base, [])}
    config["scenarios"] = {name: as_written(layer) for name, layer in scenarios.items()}
    if sweep.axes:
        vary = {axis.key: axis.written for axis in sweep.axes}
        config["sweep"] = {**sweep.design.model_dump(exclude_none=True), "vary": vary}
    return config
