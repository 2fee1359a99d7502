"""Lists of records, such as cards, from a YAML list or a spreadsheet, checked like a config."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from evosim.config.errors import ConfigError, Place, Problem, unknown
from evosim.config.files import InputFile
from evosim.config.kinds import Number, fold
from evosim.config.nodes import Node, from_yaml
from evosim.config.resolve import read_settings
from evosim.config.schema import Settings, shape_of
from evosim.inputs.tables import REMARKS, read_table

S = TypeVar("S", bound=Settings)


def read_records(file: InputFile, record: type[S], name_key: str = "name") -> list[tuple[S, Place]]:
    """Each record with its place. A mistake names the record by its `name_key`.

    A `.yaml`, `.yml` or `.json` file holds a list, bare or under one key. Anything else is a table with a
    column for each key; dotted keys reach into sections, and an empty cell leaves the default. A column of
    remarks is passed over.
    """
    is_yaml = file.name.lower().endswith((".yaml", ".yml", ".json"))
    records: list[tuple[S, Place]] = []
    problems: list[Problem] = []
    for node in _yaml_items(file) if is_yaml else _table_rows(file, record, problems):
        try:
            records.append((read_settings(record, node), node.place))
        except ConfigError as error:
            name = next((cell.value for key, cell in node.entries or () if key == name_key), None)
            problems += [replace(p, key=f"{name}: {p.key}") if name else p for p in error.problems]
    if problems or not records:
        raise ConfigError(*problems or [Problem("lists nothing", place=file.place())])
    return records


def _yaml_items(file: InputFile) -> tuple[Node, ...]:
    node = from_yaml(file.text, file.place())
    if node.entries is not None and len(node.entries) == 1:
        node = node.entries[0][1]
    if node.items is None and not node.is_empty:
        raise ConfigError(Problem(f"expected a list, but found {node.describe()}", place=node.place))
    return node.items or ()


def _table_rows(file: InputFile, record: type[Settings], problems: list[Problem]) -> Iterator[Node]:
    """An unknown column is one of the `problems`, rather than one in every row."""
    shapes = dict(shape_of(record).leaves())
    table = read_table(file, shapes).squared()
    keys = [fold(cell) for cell in table.header.cells]
    known = shape_of(record).fields
    for position, key in enumerate(keys):
        if key and key.partition(".")[0] not in known and any(row.cells[position] for row in table.rows):
            keys[position] = ""
            if not REMARKS.fullmatch(key):
                message = unknown("column", key, [*known, "remarks"])
                problems.append(Problem(message, place=file.place(table.header.line)))
    numeric = [key in shapes and isinstance(shapes[key].kind, Number) for key in keys]
    spellers = [table.number_speller(i) if is_number else str for i, is_number in enumerate(numeric)]
    for row in table.rows:
        place = file.place(row.line)
        cells = zip(keys, spellers, row.cells, strict=True)
        yield Node(
            place, entries=tuple((k, Node(place, spell(cell))) for k, spell, cell in cells if k and cell)
        )
