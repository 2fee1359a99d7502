"""Saved runs of formats 1 to 4 held the kernel's arrays as they lay. This gives their state by name."""

import numpy as np

from evosim.compiled.casts import Array
from evosim.ecology.simulation import Rows, part_of, prefixed
from evosim.ecosystem.engine.arrays import unpacked
from evosim.ecosystem.settings import EcosystemSettings
from evosim.model_base import SavedState

#: The rows of each survey, which were all whole numbers.
_SURVEYS = {
    "lineages": "round lineage species population",
    "combinations": "round kind species population",
    "abundances": "round id population",
    "catches": "round hunter prey kills",
    "patches": "round row column climate species population carnivore_population body_mass",
    "colonies": "round row column id population",
    "ranges": "round id patches population row_sum column_sum",
}


def state_by_name(old: SavedState, settings: EcosystemSettings) -> SavedState:
    clock, living, tallies = old["clock"][0], part_of(old, "community"), part_of(old, "tallies")
    living["own_traits"] = living.pop("own", np.zeros(len(living["id"]), np.uint8))
    living["stored_food"] = living.pop("kept")
    lives = _lives(old) if "lives.species" in old else {}
    if "lives.parents" in old:
        living["parent"] = old["lives.parents"][living["id"]]
    ages = np.flatnonzero(age_rows := tallies.pop("age_rows"))
    tallies |= {
        "sums": tallies["totals"],
        "ledger": tallies["ledger"][:1],
        "survival": tallies["survival"][1:],
    }
    counts = [entry.count for entry in sorted(settings.designs, key=lambda entry: entry.round)]
    state = {
        "round": clock["round"] - 1,
        "next_id": clock["next_id"],
        "ages": ages[np.argsort(age_rows[ages])],
        "introductions.first_id": old["first_ids"],
        "introductions.count": old.get("land.counts", np.array(counts[: clock["introduced"]], np.int64)),
        **prefixed(
            "community",
            unpacked({name: one for name, one in living.items() if len(one) == len(living["id"])}),
        ),
        **prefixed("lives", lives),
        **prefixed("tallies", tallies),
    }
    for table, rows in part_of(old, "surveys").items():
        state |= prefixed(table, _survey(dict(zip(_SURVEYS[table].split(), rows, strict=True)), settings))
    if "land.slots" in old:
        renamed = {
            "slots": "species",
            "population": "population",
            "kept": "stored_food",
            "food_eaten": "food_eaten",
        }
        state |= {f"land.{new}": old[f"land.{name}"] for name, new in renamed.items()}
        state |= prefixed("map", part_of(old, "patches") | {"noise": old["land.noise"]})
    return state


def _lives(old: SavedState) -> Rows:
    """They stood by id, with no genes while they lived, and with a cause of −1 if they lived to the end."""
    lives = old["lives.species"]
    ids = np.flatnonzero(lives["genes"])
    rows = {name: lives[name][ids] for name in lives.dtype.names}
    rows |= {"id": ids, "own_traits": rows.pop("own", np.zeros(len(ids), np.uint8))}
    rows |= {"population": (rows["cause"] < 0).astype(np.int8), "cause": rows["cause"].clip(0)}
    if (parents := old.get("lives.parents")) is not None:
        rows |= {"parent": parents[ids], "lineage": _founders(parents)[ids]}
    return unpacked(rows)


def _founders(parents: Array) -> Array:
    """Each species' first ancestor. Every step of the search doubles the generations covered."""
    ancestors = np.where(
        parents == 0, np.arange(len(parents)), np.minimum(parents - 1, np.arange(len(parents)))
    )
    while not np.array_equal(ancestors, older := ancestors[ancestors]):
        ancestors = older
    return ancestors


def _survey(rows: Rows, settings: EcosystemSettings) -> Rows:
    with np.errstate(invalid="ignore"):
        if "kind" in rows:
            rows["diet"], rows["traits"] = np.divmod(rows.pop("kind"), 1 << len(settings.trait_table.rows))
        if "body_mass" in rows:
            rows |= {
                "climate": rows["climate"].view(float),
                "mean_body_size": rows.pop("body_mass") / rows["population"],
            }
        if "row_sum" in rows:
            rows |= {
                f"mean_{axis}": rows.pop(f"{axis}_sum") / rows["population"] for axis in ("row", "column")
            }
    return rows
