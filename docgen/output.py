"""The reference of the ecological models' tables and summaries, written from their declared columns."""

from collections.abc import Iterator, Mapping

from evosim.ecology.columns import Column, Table
from evosim.ecosystem.settings import EcosystemSettings
from evosim.foodweb.settings import FoodWebSettings

_INTRODUCTION = """# Tables and summaries

Generated from the declared columns by `make docs`. The pages of the [ecosystem](model.md#output) and the
[food web](foodweb.md#output) say how the counts fit together.

Counts are taken at the end of a round, and a value that is undefined is missing rather than 0. A table's
rows are for each kept round, for each survey or for the whole run. `record.every` thins the kept rounds,
and always keeps the first and last. The surveys are about `record.surveys` of those. The summary is one
row for each run, over every round after `record.burn_in`, and its standard deviations divide by n. You
can add [measures of your own](stepping.md#your-own-measures) to it.

An experiment stores the tables in `record.tables`, and adds `run`, `scenario`, `replicate` and the swept
keys when they are read. It stores `species` and `ranges` also if `record.species` is true. Tables that
are made *on request* are large, so `all` leaves them out, and `Run.table` makes them by playing the run
again. The `name` of a species is missing unless it is one of your own, and their `details` follow it as
further columns."""

_ROWS = {"round": "in each kept round", "survey": "at each survey", "run": "for the whole run"}
_NEEDS = {
    "": "",
    "conserves_energy": "conserved energy",
    "designs": "species of your own",
    "has_descent": "descent",
    "has_removals": "a `remove` or a loss of habitat",
    "landscape": "a landscape",
}


def output_page() -> str:
    parts = [_INTRODUCTION]
    for model, settings in (("Ecosystem", EcosystemSettings), ("Food web", FoodWebSettings)):
        parts += [f"## {model}", f"### {model}: summary", "\n".join(_columns(settings.SUMMARY))]
        for name, table in settings.TABLES.items():
            parts += [f"### {model}: `{name}`", _about(table), "\n".join(_columns(table.columns))]
    return "\n\n".join(parts) + "\n"


def _about(table: Table) -> str:
    text = f"{table.meaning}. Its rows are counted {_ROWS[table.rows]}."
    text += f" It needs {_NEEDS[table.needs]}." if table.needs else ""
    return text + " It is made on request." * table.on_request


def _columns(columns: Mapping[str, Column]) -> Iterator[str]:
    yield from ("| Column | Unit | Meaning |", "|---|---|---|")
    for name, column in columns.items():
        needs = f". Only with {_NEEDS[column.needs]}" if column.needs else ""
        yield f"| `{name}` | {column.unit} | {column.meaning}{needs} |"
