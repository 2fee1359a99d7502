"""A round on a landscape. The run's `State` holds each living species once, and the `Land` its colonies.

| Function | Who | Does |
|---|---|---|
| `open_round` | One thread | Numbers the arrivals |
| `play_patches` | Each thread | Plays the round at each of its patches |
| `dispersal.route` | One thread | Sorts the dispersers by where they end |
| `dispersal.land_dispersers` | Each thread | They join or found colonies |
| `add_up_colonies`, `note_deaths` | A thread each | Tell the species of their colonies |
| `close_round` | One thread | Buries the extinct and records the round |
"""

import math

from evosim.compiled import draws
from evosim.compiled.addresses import by_address
from evosim.compiled.casts import Array, Record, index, int64
from evosim.compiled.fields import add_record, clear_record, stretch_of
from evosim.compiled.jit import entry, rule, step
from evosim.ecosystem.kernel.arrivals import add_introductions, newcomers_due, settle
from evosim.ecosystem.kernel.census import begin_round, energy_in, record_round
from evosim.ecosystem.kernel.extinctions import bury_colonies, bury_species
from evosim.ecosystem.kernel.rounds import play_round
from evosim.ecosystem.kernel.state import BY_REMOVAL, NOWHERE, Community, Land, State


@entry
def open_round(state: State, climate: float, intact_patches: int) -> None:
    state = by_address(state)
    species, clock = state.community, state.clock[0]
    begin_round(state, climate)
    newcomers = intact_patches * newcomers_due(state.rules[0], clock)
    settle(species, clock, newcomers, int64(1))
    state.ledger[0]["arrived_population"] = newcomers + add_introductions(species, state.introductions, clock)
    for slot in range(clock["living"]):
        species.cause[slot], species.population[slot] = BY_REMOVAL, 0


@entry
def play_patches(own: State, land: Land, keys: Array, run_clock: Array) -> None:
    """`own` is this thread's working space, to which each patch in turn lends its colonies and its keys."""
    own, land = by_address(own), by_address(land)
    rules, clock, task = own.rules[0], own.clock[0], land.task[0]
    hole_size = rules["hole_size"]
    for number in range(task["first"], task["end"]):
        patch = land.patches[number]
        own.clock[0], task["patch"] = run_clock[0], number
        clock["living"], clock["summed"] = patch["living"], patch["summed"]
        rules["hole_size"] = hole_size * patch["habitat"]
        clock["next_id"] = clock["first_id"] + patch["rank"] * newcomers_due(rules, clock)
        for stream in range(len(keys)):
            # A removal takes a species everywhere or nowhere.
            own.keys[stream] = keys[stream] if stream == draws.REMOVAL else keys[stream] ^ patch["salt"]
        colonies = stretch_of(land.colonies, patch["start"], patch["capacity"])
        ledger = land.ledgers[patch["ledger"] : patch["ledger"] + 1]
        state = by_address(
            State(
                colonies,
                ledger,
                own.rules,
                own.thresholds,
                own.catch_cases,
                own.introductions,
                own.removals,
                own.keys,
                own.clock,
                own.ring,
                own.scratch,
                own.tallies,
            )
        )
        follow_moves(land.slots[patch["start"] :], clock["living"], land.moved_to, clock["residents"])
        if patch["rank"] == NOWHERE:
            destroy(state.community, clock["living"], ledger[0])
            bury_colonies(state, land)
        else:
            play_round(state, land, patch["climate"])
        patch["living"] = patch["summed"] = clock["living"]
    rules["hole_size"] = hole_size


@step
def follow_moves(slots: Array, living: int, moved_to: Array, species: int) -> None:
    for place in range(living):
        # Without a branch, which the many newcomers would make hard to foresee.
        slot = int64(slots[place])
        moved = int64(moved_to[index(max(slot - species, 0))])
        slots[place] = moved if slot >= species else slot


@step
def destroy(colonies: Community, living: int, ledger: Record) -> None:
    ledger["lost"] += energy_in(colonies, int64(0), living)
    for place in range(living):
        ledger["deaths_removed"] += colonies.population[place]
        colonies.population[place] = 0
        colonies.cause[place] = BY_REMOVAL


@entry
def add_up_colonies(patches: Array, slots: Array, values: Array, totals: Array) -> None:
    """Add one field of every colony to its species' total."""
    for number in range(len(patches)):
        start = patches[number]["start"]
        for k in range(patches[number]["living"]):
            totals[slots[index(start + k)]] += values[index(start + k)]


@entry
def note_deaths(deaths: Array, food_eaten: Array, causes: Array) -> None:
    """A species' cause is that of the latest step to take a colony. Removals come first of all."""
    for k in range(len(deaths)):
        slot, cause = deaths[k]["slot"], deaths[k]["cause"]
        food_eaten[slot] += deaths[k]["food_eaten"]
        latest = max(causes[slot], cause)
        causes[slot] = min(causes[slot], cause) if latest == BY_REMOVAL else latest


@entry
def close_round(state: State, ledgers: Array, moved_to: Array, intact_patches: int) -> None:
    """If the run has been cut short at the round just played, that round is recorded again, as its last."""
    state = by_address(state)
    rules, clock, ledger = state.rules[0], state.clock[0], state.ledger[0]
    if clock["round"] <= rules["rounds"]:
        for number in range(len(ledgers)):
            add_record(ledger, ledgers[number])
            clear_record(ledgers[number])
        dead = bury_species(state)
        # Where that has put the species that stood beyond the living. Some moved more than once.
        for k in range(dead):
            place = int64(state.ring.member[k])
            moved_to[k] = place if place < clock["living"] else moved_to[index(place - clock["living"])]
        summarised = clock["round"] > rules["record.burn_in"]
        set_diversities(ledger, state.tallies.totals[0], intact_patches, clock["living"], summarised)
    record_round(state)


@rule
def set_diversities(ledger: Record, totals: Record, patches: int, species: int, summarised: bool) -> None:
    alpha = ledger["alpha_diversity"] = ledger["colonies"] / patches if patches else math.nan
    beta = ledger["beta_diversity"] = species / alpha if species else math.nan
    if summarised and patches:
        totals["alpha_diversity"] += alpha
        totals["alpha_rounds"] += 1
    if summarised and species:
        totals["beta_diversity"] += beta
        totals["beta_rounds"] += 1


@entry
def copy_stretches(source: Array, target: Array, width: int, moves: Array) -> None:
    """For arrays as bytes, `width` to an element. A move is a start, a new start and a length."""
    for move in range(len(moves)):
        old, new = moves[move, 0] * width, moves[move, 1] * width
        for k in range(moves[move, 2] * width):
            target[index(new + k)] = source[index(old + k)]
