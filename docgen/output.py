"""The reference of the ecological models' tables and summaries, written from their declared columns."""

from collections.abc import Iterator, Mapping

from evosim.ecology.columns import Column, Table
from evosim.ecosystem.settings import EcosystemSettings
from evosim.foodweb.settings import FoodWebSettings

_INTRODUCTION = """# Tables and summaries

Generated from the declared columns by `make docs`. The pages of the [ecosystem](model.md#output) and the
[food web](foodweb.md#output) say how the counts fit together.

Counts are taken at the end of a round, and a value that is undefined is missing rather than 0.

- The *summary* has one row for each run. It covers every round after `record.burn_in`, and its standard
  deviations divide by n. You can add [measures of your own](stepping.md#your-own-measures) to it.
- Some tables have rows for each *kept round*. That is every round, or every nth one if `record.every` is n.
  The first and last rounds are always kept.
- Larger tables have rows only at *surveys*, which are about `record.surveys` of the kept rounds.
- The largest tables are made *on request*. `record.tables: all` leaves them out, and `Run.table` makes them
  by repeating the run.

An experiment stores the tables that `record.tables` names, and also `species` and `ranges` if
`record.species` is true. When you read a table, it gains the columns `run`, `scenario` and `replicate`, and
one for each swept key. Only your own species have a `name`, and their `details` follow it as more columns.

`shannon_diversity` and `simpson_diversity` are effective numbers of species, and not the raw indices: each
is the number of equally common species that would give the same index."""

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
