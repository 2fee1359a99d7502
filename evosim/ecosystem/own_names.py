"""The columns that say which of the user's own species a row is about: its name, and its `details`."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from evosim.config.schema import remembered
from evosim.ecosystem.columns import COLUMNS
from evosim.ecosystem.kernel.state import Array
from evosim.ecosystem.settings import EcosystemSettings
from evosim.model_base import LABELS, Columns

NAMED_TABLES = ("species", "ranges", "abundances", "colonies", "introduced")
_TAKEN = {*LABELS, *EcosystemSettings.model_fields, "parent", "lineage"}.union(
    *(COLUMNS[table] for table in NAMED_TABLES)
)


@remembered
def _by_design(settings: EcosystemSettings) -> dict[str, pa.Array]:
    """Each column's text for each design, in the order of the kernel's introductions."""
    designs = sorted(settings.designs, key=lambda entry: entry.round)
    columns = {"name": pa.array([entry.name for entry in designs], pa.string())}
    for key in dict.fromkeys(key for entry in settings.designs for key in entry.details):
        name = key
        while name in _TAKEN or name in columns:
            name = f"own_{name}"
        columns[name] = pa.array([entry.details.get(key) for entry in designs], pa.string())
    return columns


def with_names(columns: Columns, settings: EcosystemSettings) -> Columns:
    """They stand where the table has its `name`, or else after its `id`."""
    if not settings.designs:
        return columns
    after = list(columns).index("name" if "name" in columns else "id") + 1
    return dict(list(columns.items())[:after]) | dict.fromkeys(_by_design(settings), "text") | dict(columns)


def names_by_id(ids: Array, introductions: Array, settings: EcosystemSettings) -> dict[str, pa.Array]:
    """Missing for a species that came at random or by descent."""
    ends = introductions["first_id"] + introductions["count"]
    design = introductions["first_id"].searchsorted(ids, "right") - 1
    # Before the first design, −1 finds the 0 at the end.
    others = ids >= np.append(ends, 0)[design]
    return {key: texts.take(pa.array(design, mask=others)) for key, texts in _by_design(settings).items()}


def names_by_number(numbers: Array, settings: EcosystemSettings) -> dict[str, pa.Array]:
    """For places among the `introduced_names`. Designs of one name that differ in a detail give them all."""
    columns = {key: texts.to_pylist() for key, texts in _by_design(settings).items()}
    found = {}
    for key, texts in columns.items():
        distinct: dict[str, dict[str, None]] = {name: {} for name in settings.introduced_names}
        for name, text in zip(columns["name"], texts, strict=True):
            distinct[name][text] = None
        joined = [", ".join(filter(None, own)) or None for own in distinct.values()]
        found[key] = pa.array(joined, pa.string()).take(numbers)
    return found
