"""All that a run has come to, apart from its settings: what a branch, a pickle and a saved file carry."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from evosim.ecosystem.kernel.state import Array
from evosim.ecosystem.rules import make_rules
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.simulation import Simulation
from evosim.ecosystem.world import with_room

_WHOLE = ("ledger", "totals", "kills", "lifetimes")
_BY_ROW = ("traits", "sizes", "introduced")
LIVES = ("species", "parents")
#: The rest of a colony is that of its species.
OF_A_COLONY = ("population", "kept", "food_eaten")
OF_A_PATCH = ("living", "rank", "climate", "population", "carnivore_population", "body_mass")


@dataclass(frozen=True)
class Snapshot:
    """It shares the run's arrays, so it is good until the run goes on."""

    #: The parts of the world's arrays that are in use, by such names as `community.genes`.
    arrays: dict[str, Array]
    #: As in `Simulation.inherited`, and then `Surveys.rows`.
    lives: dict[str, list[Array]]
    surveys: dict[str, list[Array]]


def snapshot(run: Simulation) -> Snapshot:
    lives = {}
    for name in LIVES:
        if len(own := getattr(run.world.tallies, name)):
            lives[name] = [own[: run.world.clock[0]["next_id"]], *run.inherited.get(name, ())]
    arrays = parts_in_use(run) | (_colonies(run) if run.landscape else {})
    return Snapshot(arrays, lives, {name: list(rows) for name, rows in run.surveys.rows.items()})


def parts_in_use(run: Simulation) -> dict[str, Array]:
    world, tallies, clock = run.world, run.world.tallies, run.world.clock[0]
    played = int(clock["round"])
    # The last round has a row even if it is out of step.
    rows = (played - 1) // run.settings.record.every + 1 + (played > run.settings.rounds)
    used = {name: getattr(tallies, name) for name in _WHOLE} | {
        name: getattr(tallies, name)[:, :rows] for name in _BY_ROW
    }
    used |= {
        "rounds": tallies.rounds[:rows],
        "richness": tallies.richness[:played],
        "age_rows": tallies.age_rows[:played],
        "survival": tallies.survival[: clock["ages"] + 1],
        "catches": tallies.catches[: tallies.ledger[0]["deaths_predation"]],
    }
    return (
        {"clock": world.clock, "first_ids": world.introductions["first_id"][: clock["introduced"]]}
        | {f"community.{name}": array[: clock["living"]] for name, array in world.community._asdict().items()}
        | {f"tallies.{name}": array for name, array in used.items()}
    )


def restored(
    past: Snapshot,
    settings: EcosystemSettings,
    seed: int,
    replicate: int,
    tables: Collection[str],
    threads: int = 1,
) -> Simulation:
    """A run of its own that goes on from there. The settings must agree with its past."""
    run = Simulation(settings, seed, replicate, tables, threads)
    clock, tallies = past.arrays["clock"][0], run.world.tallies
    run.world.clock[0]["living"] = clock["living"]
    if len(tallies.survival) <= clock["ages"]:
        survival = np.zeros((clock["ages"] + 1, *tallies.survival.shape[1:]), tallies.survival.dtype)
        run.world = run.world._replace(tallies=tallies._replace(survival=survival))
    run.world = with_room(run.world, 0)
    world = run.world
    if 0 < len(world.tallies.catches) < len(catches := past.arrays["tallies.catches"]):
        world.tallies.catches.resize(catches.shape, refcheck=False)
    world.clock[:], world.tallies.ledger[:] = clock, past.arrays["tallies.ledger"]
    for name, target in parts_in_use(run).items():
        # New settings may have made it larger, or need none of it.
        shared = tuple(map(slice, map(min, target.shape, past.arrays[name].shape)))
        target[shared] = past.arrays[name][shared]
    world.rules[:] = make_rules(run.schedule.at(run.next_round - 1), 1)
    world.thresholds[:] = world.rules[0]["catch_thresholds"].take(world.catch_cases)
    run.inherited = {name: lives for name, lives in past.lives.items() if len(getattr(world.tallies, name))}
    run.surveys.rows = {name: list(past.surveys[name]) for name in run.surveys.rows}
    if run.landscape:
        _restore_colonies(run, past.arrays)
    return run


def take_over_lives(run: Simulation, ended: Simulation) -> None:
    """Go on in the arrays of the run that it was restored from, lest each edit leave one more to merge."""
    for name in run.inherited:
        if len(own := getattr(ended.world.tallies, name)) >= len(getattr(run.world.tallies, name)):
            run.world = run.world._replace(tallies=run.world.tallies._replace(**{name: own}))
            run.inherited[name] = ended.inherited.get(name, [])


def _colonies(run: Simulation) -> dict[str, Array]:
    assert run.landscape is not None
    land, (places, slots) = run.landscape.colonies.land, run.landscape.colonies.listed()
    return (
        {"land.slots": slots, "land.noise": run.landscape.noise}
        | {"land.counts": run.world.introductions["count"][: run.world.clock[0]["introduced"]]}
        | {f"land.{name}": getattr(land.colonies, name)[places] for name in OF_A_COLONY}
        | {f"patches.{name}": land.patches[name] for name in OF_A_PATCH}
    )


def _restore_colonies(run: Simulation, arrays: dict[str, Array]) -> None:
    assert run.landscape is not None
    store, slots = run.landscape.colonies, arrays["land.slots"]
    store.make_room(arrays["patches.living"])
    for name in OF_A_PATCH:
        store.land.patches[name] = arrays[f"patches.{name}"]
    store.land.agenda["settled"] = max(1, run.living)
    land, (places, _) = store.land, store.listed()
    land.slots[places], run.landscape.noise[:] = slots, arrays["land.noise"]
    run.world.introductions["count"][: len(arrays["land.counts"])] = arrays["land.counts"]
    for name in OF_A_COLONY:
        getattr(land.colonies, name)[places] = arrays[f"land.{name}"]
    for name in ("id", "genes", "own", "lineage"):
        if len(array := getattr(land.colonies, name)):
            array[places] = getattr(run.world.community, name)[slots]
