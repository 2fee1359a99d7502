"""The round, step by step, and the loop that plays it at a lone watering hole."""

from evosim.compiled.addresses import by_address
from evosim.compiled.casts import Array, int64
from evosim.compiled.jit import entry, rule
from evosim.ecosystem.kernel.arrivals import admit_arrivals, arriving
from evosim.ecosystem.kernel.census import begin_round, energy_in, record_round
from evosim.ecosystem.kernel.changes import adopt, make_removals
from evosim.ecosystem.kernel.dawn import break_dawn
from evosim.ecosystem.kernel.dispersal import send_dispersers
from evosim.ecosystem.kernel.exposure import expose_to_climate
from evosim.ecosystem.kernel.extinctions import bury
from evosim.ecosystem.kernel.feeding import graze_and_hunt
from evosim.ecosystem.kernel.food import fill_watering_hole
from evosim.ecosystem.kernel.growth import grow_or_starve
from evosim.ecosystem.kernel.seating import seat_in_a_ring
from evosim.ecosystem.kernel.state import Land, State


@rule
def play_round(state: State, land: Land | None, climate: float) -> None:
    """At one patch of the `land`, or without one at a lone watering hole. The steps are docs/model.md's."""
    make_removals(state, land)
    admit_arrivals(state, land)  # 1
    if state.clock[0]["round"] == 0:
        return
    seat_in_a_ring(state)  # 2
    hole, canopy, pasture = fill_watering_hole(state, climate)  # 3
    break_dawn(state, canopy)  # 4
    food_left = graze_and_hunt(state, hole, pasture)  # 5
    expose_to_climate(state, climate)  # 6
    grow_or_starve(state, food_left > 0)  # 7
    bury(state, land)  # 8
    if land is not None:
        send_dispersers(state, land)  # 9


@entry
def play_rounds(state: State, climates: Array, new_rules: Array, most_seated: int) -> None:
    """Play on from the clock's round, one round for each climate. `new_rules` are for the first few rounds.

    Returns early when the next round might not fit in the arrays, or when `most_seated` species have been
    seated, so that Python can grow the arrays, show progress and hear Ctrl-C.
    If the run has been cut short at the round just played, that round is recorded again, as its last.
    """
    state = by_address(state)
    rules, tallies, clock = state.rules[0], state.tallies, state.clock[0]
    for k in range(len(climates)):
        if k < len(new_rules):
            adopt(state, new_rules[k])
        coming = arriving(rules, state.introductions, clock)
        if most_seated <= 0 or not has_room(state, coming):
            return
        most_seated -= clock["living"] + coming
        if clock["round"] <= rules["rounds"]:
            begin_round(state, climates[k])
            play_round(state, None, climates[k])
        if rules["conserved"] and len(tallies.rounds):
            state.ledger[0]["stock"] = energy_in(state.community, int64(0), clock["living"])
        record_round(state)


@rule
def has_room(state: State, coming: int) -> bool:
    """For the living and those that are `coming`, and for every age at which they could die."""
    seats = state.clock[0]["living"] + coming
    ages = min(state.clock[0]["ages"] + seats, state.rules[0]["rounds"] + 1)
    return seats <= len(state.community.genes) and ages < len(state.tallies.survival)
