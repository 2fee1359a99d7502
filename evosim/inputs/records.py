"""Lists of records, such as cards, from a YAML list or a spreadsheet, checked like a config."""

import difflib
import re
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

DETAILS = "details"
#: As R, pandas and spreadsheets write an empty cell.
_NO_VALUE = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan")


def read_records(file: InputFile, record: type[S], name_key: str = "name") -> list[tuple[S, Place]]:
    """Each record with its place. A mistake names the record by its `name_key`.

    A `.yaml`, `.yml` or `.json` file holds a list, bare or under one key. Anything else is a table with a
    column for each key; dotted keys reach into sections, and an empty cell or NA leaves the default. Other
    columns go to the record's `details`. If it has none, they are mistakes, but for a column of remarks.
    """
    is_yaml = file.name.lower().endswith((".yaml", ".yml", ".json"))
    records: list[tuple[S, Place]] = []
    problems: list[Problem] = []
    for node in _yaml_items(file) if is_yaml else _table_rows(file, record, name_key, problems):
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


def _table_rows(
    file: InputFile, record: type[Settings], name_key: str, problems: list[Problem]
) -> Iterator[Node]:
    """An unknown column is one of the `problems`, rather than one in every row."""
    shapes, known = dict(shape_of(record).leaves()), [key for key in record.model_fields if key != DETAILS]
    table = read_table(file, shapes).squared()
    keys = [fold(cell) for cell in table.header.cells]
    absent, spellers = [key for key in known if key not in keys], {}
    for column, key in enumerate(keys):
        spell = (
            table.number_speller(column) if key in shapes and isinstance(shapes[key].kind, Number) else str
        )
        if key.partition(".")[0] in known:
            spellers[column] = key, spell
        elif not key or not any(row.cells[column] for row in table.rows):
            continue
        elif DETAILS not in record.model_fields:
            if not REMARKS.fullmatch(key):
                problems.append(
                    Problem(unknown("column", key, [*known, "remarks"]), place=file.place(table.header.line))
                )
        elif meant := _meant(key, absent):
            advice = f"To keep it as a column of your own, add one called {meant}, which may be empty"
            message = f"unknown column {table.name(column)!r}. Did you mean {meant!r}? {advice}"
            problems.append(Problem(message, place=file.place(table.header.line)))
        else:
            # A dot would reach into a section.
            spellers[column] = f"{DETAILS}.{table.name(column).replace('.', '_')}", _on_one_line
    for row in table.rows:
        place, cells = file.place(row.line), ((*how, row.cells[column]) for column, how in spellers.items())
        given = [
            (key, spell(cell))
            for key, spell, cell in cells
            if cell and (key == name_key or cell not in _NO_VALUE)
        ]
        yield Node(place, entries=tuple((key, Node(place, text)) for key, text in given))


def _meant(key: str, absent: list[str]) -> str | None:
    """The absent column that this one misspells, shortens or pads, as `cuont`, `pop` and `first round` do."""
    alike = [
        name for name in absent if name.startswith(key.rstrip(".")) or name in re.findall(r"[a-z]+", key)
    ]
    return next(iter(difflib.get_close_matches(key, absent, 1, 0.75) or alike), None)


def _on_one_line(cell: str) -> str:
    return " ".join(cell.split())
