"""A round on a landscape. The run's `State` holds each living species once, and the `Land` its colonies."""

import math

from evosim.compiled import draws
from evosim.compiled.addresses import by_address
from evosim.compiled.casts import Array, Record, index, int64
from evosim.compiled.fields import add_record, clear_record, stretch_of
from evosim.compiled.jit import entry, rule, step
from evosim.ecosystem.kernel.arrivals import add_introductions, newcomers_due, settle
from evosim.ecosystem.kernel.census import begin_round, energy_in, record_round
from evosim.ecosystem.kernel.changes import adopt
from evosim.ecosystem.kernel.dispersal import land_dispersers, route
from evosim.ecosystem.kernel.extinctions import bury_colonies, bury_species
from evosim.ecosystem.kernel.rounds import has_room, play_round
from evosim.ecosystem.kernel.state import BY_REMOVAL, NOWHERE, Community, Land, Outlook, State

#: The phases of a round. Threads share out the patches to PLAY and to LAND, and do ADD_UP beside NOTE_DEATHS.
COUNT_SEATS, OPEN, PLAY, ROUTE, LAND, ADD_UP, NOTE_DEATHS, CLOSE, PHASES = range(9)


@entry
def play_phases(state: State, own: State, land: Land, outlook: Outlook, first: int, end: int) -> int:
    """From phase `first` up to `end`, counted on through the outlook's rounds. `own` is the thread's space.

    Returns the phase that comes next. That is an early OPEN or LAND if Python must make room for it.
    """
    state, own, land = by_address(state), by_address(own), by_address(land)
    for number in range(first, end):
        k, phase = divmod(number, PHASES)
        if phase == COUNT_SEATS:
            if k < len(outlook.new_rules):
                adopt(state, outlook.new_rules[k])
            count_seats(state, land, outlook.lost_patches[k])
            if not (patches_have_room(land.patches) and has_room(state, land.task[0]["arriving"])):
                return number + 1
        elif phase == OPEN:
            open_round(state, land, outlook.climates[k], outlook.local_climates[k])
        elif phase == PLAY:
            play_patches(state, own, land)
        elif phase == ROUTE:
            route(land)
            if not patches_have_room(land.patches):
                return number + 1
        elif phase == LAND:
            land_dispersers(land, state.rules[0]["species.max_population"])
        elif phase == ADD_UP:
            add_up_colonies(land, land.colonies.population, land.species.population)
        elif phase == NOTE_DEATHS:
            note_deaths(land)
        else:
            close_round(state, land)
    return end


@step
def count_seats(state: State, land: Land, lost: int) -> None:
    """Number the intact patches, and count the colonies that each will seat and the species that arrive."""
    clock, task, intact = state.clock[0], land.task[0], 0
    for patch in land.patches:
        patch["rank"] = intact if patch["loss_rank"] >= lost else NOWHERE
        patch["seats"], intact = patch["living"], intact + int64(patch["loss_rank"] >= lost)
    everywhere = newcomers_due(state.rules[0], clock)
    task["intact"], task["arriving"] = intact, intact * everywhere
    for introduction in state.introductions[clock["introduced"] :]:
        if introduction["round"] != clock["round"]:
            break
        if introduction["patch"] == NOWHERE:
            introduction["patches"], everywhere = intact, everywhere + introduction["count"]
        else:
            patch = land.patches[introduction["patch"]]
            introduction["patches"] = int64(patch["rank"] != NOWHERE)
            patch["seats"] += introduction["patches"] * introduction["count"]
        introduction["count"] *= introduction["patches"] > 0
        task["arriving"] += introduction["count"]
    for patch in land.patches:
        patch["seats"] += everywhere * (patch["rank"] != NOWHERE)


@step
def patches_have_room(patches: Array) -> bool:
    overflowing = 0
    for patch in patches:
        overflowing += patch["seats"] > patch["capacity"]
    return overflowing == 0


@step
def open_round(state: State, land: Land, climate: float, local_climates: Array) -> None:
    """The arrivals get their ids and their slots."""
    species, clock = state.community, state.clock[0]
    begin_round(state, climate)
    newcomers = land.task[0]["intact"] * newcomers_due(state.rules[0], clock)
    settle(species, clock, newcomers, int64(1))
    state.ledger[0]["arrived_population"] = newcomers + add_introductions(species, state.introductions, clock)
    for slot in range(clock["living"]):
        species.cause[slot], species.population[slot] = BY_REMOVAL, 0
    for number in range(len(land.patches)):
        land.patches[number]["climate"] = local_climates[number]


@step
def play_patches(whole: State, own: State, land: Land) -> None:
    """Each patch in turn lends its colonies and its keys to the thread's `own` working space."""
    own.rules[0] = whole.rules[0]
    rules, clock, task, keys = own.rules[0], own.clock[0], land.task[0], whole.keys
    task["departures"] = task["deaths"] = own.tallies.listed[0]["catches"] = 0
    for number in range(task["first"], task["end"]):
        patch = land.patches[number]
        own.clock[0], task["patch"] = whole.clock[0], number
        clock["living"], clock["summed"] = patch["living"], patch["summed"] if clock["summed"] else 0
        rules["hole_size"] = whole.rules[0]["hole_size"] * patch["habitat"]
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


@step
def add_up_colonies(land: Land, values: Array, totals: Array) -> None:
    """Add one field of every colony to its species' total."""
    for patch in land.patches:
        start = patch["start"]
        for k in range(patch["living"]):
            totals[land.slots[index(start + k)]] += values[index(start + k)]


@step
def note_deaths(land: Land) -> None:
    """A species' cause is that of the latest step to take a colony. Removals come first of all."""
    species = land.species
    for death in land.deaths[: land.task[0]["deaths"]]:
        slot, cause = death["slot"], death["cause"]
        species.food_eaten[slot] += death["food_eaten"]
        latest = max(species.cause[slot], cause)
        species.cause[slot] = min(species.cause[slot], cause) if latest == BY_REMOVAL else latest


@step
def close_round(state: State, land: Land) -> None:
    """If the run has been cut short at the round just played, that round is recorded again, as its last."""
    rules, clock, ledger, moved_to = state.rules[0], state.clock[0], state.ledger[0], land.moved_to
    if clock["round"] >= rules["rounds"]:
        add_up_colonies(land, land.colonies.food_eaten, land.species.food_eaten)
        for place in range(len(land.slots)):
            land.colonies.food_eaten[place] = 0
    if clock["round"] <= rules["rounds"]:
        for part in land.ledgers:
            add_record(ledger, part)
            clear_record(part)
        dead = bury_species(state)
        # Where that has put the species that stood beyond the living. Some moved more than once.
        for k in range(dead):
            place = int64(state.ring.member[k])
            moved_to[k] = place if place < clock["living"] else moved_to[index(place - clock["living"])]
        summarised = clock["round"] > rules["record.burn_in"]
        set_diversities(ledger, state.tallies.totals[0], land.task[0]["intact"], clock["living"], summarised)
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
