"""What a folder lacks, and how to make it again."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import yaml

from evosim.config.wording import counted
from evosim.experiment.manifest import CHOSEN
from evosim.report.parts import Finding, Listing, Part, Section, Table
from evosim.report.study import Study


def subtitle(study: Study) -> str:
    facts = [f"Model: {study.model}", counted(len(study.summary), "run")]
    facts += [counted(len(study.scenarios), "scenario")] if len(study.scenarios) > 1 else []
    if study.design == CHOSEN:
        return " · ".join(facts)
    facts += [f"{counted(study.points, 'sweep point')} ({study.design})"] if study.axes else []
    return " · ".join([*facts, counted(study.replicates, "replicate")])


def folder_warnings(study: Study) -> Iterator[Finding]:
    for source in study.sources:
        if source.gaps:
            yield Finding(f"{source.folder} is unfinished. {source.gaps}", warning=True)
    if not study.paired:
        yield Finding(
            "The folders have different seeds. Comparisons across seeds are unpaired, and less sharp.",
            warning=True,
        )
    if len({source.manifest.model_version for source in study.sources}) > 1:
        yield Finding(
            "The folders come from different versions of the model, which may itself explain a difference.",
            warning=True,
        )
    if study.replicates == 1:
        yield Finding(
            "One replicate gives no intervals, so any difference here may be chance. Raise --replicates.",
            warning=True,
        )


def provenance(study: Study) -> Section:
    parts: list[Part] = []
    for source in study.sources:
        manifest, of = source.manifest, f" of {source.folder}" if len(study.sources) > 1 else ""
        versions = {f"{manifest.model} model": manifest.model_version, **manifest.versions}
        parts += [
            Listing(f"The command that repeats the runs{of}", source.command),
            Listing(f"Config{of}", _as_yaml(manifest.config)),
            Listing(f"Every setting{of}, defaults included", _as_yaml(manifest.settings), folded=True),
            Table(
                f"Versions{of}", list(versions), [[str(v) for v in versions.values()]], labels=len(versions)
            ),
        ]
    return Section("How to repeat this", parts)


def _as_yaml(value: Any) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, default_flow_style=None, width=90)
