"""What the shared random-play test needs to know of the gods and their peoples."""

from evosim.games.civilisations.ledger import DEATHS
from evosim.games.civilisations.moves import NOBODY

HARSH_WORLD = {
    "map": ["PSM", "SSD"],
    "population": {"start": 7, "births_per_female": 0.6},
    "rolls": {"ones_count_zero": False, "percentage_die": [0, 10, 20, 30, 60, 100]},
    "eden": {"outgrown_at": 4, "grace": 0},
    "war": {"army_percent": 40, "conquest_percent": 50, "lowest_rating": 0},
}
CONFIGS = [
    {"players": ["random"] * 2},
    {"players": ["random"] * 4, "turn_cap": 25},
    {"players": ["random"] * 10, "turn_cap": 8},
    {"players": ["random"] * 3, **HARSH_WORLD},
]
GAMES = 2
#: The sheets are open and the dice are thrown in plain sight.
disturb = None


def inventory(state):
    """The people there were at the start, and the converts who left one god without reaching another."""
    founders, strays = [], 0
    for people, *counts in zip(state.peoples, state.ledger.flows, state.ledger.totals, strict=True):
        net = people.population
        for flows in counts:
            moved = flows.get("left", 0) - flows.get("joined", 0)
            net += moved - flows.get("births", 0) + sum([flows.get(deaths, 0) for deaths in DEATHS])
            strays += moved
        founders.append(net)
    return founders, strays


def check(state):
    fighting = [seat for war in state.wars for seat in war.sides]
    assert len(fighting) == len(set(fighting))
    for seat, people in enumerate(state.peoples):
        assert 0 <= people.army <= people.males and people.females >= 0
        assert (seat in state.living) == (people.population > 0) == (people.fate is None)
        assert (seat in fighting) == (people.foe != NOBODY)
        assert people.foe == NOBODY or state.peoples[people.foe].foe == seat
        assert all(
            people.met[other] and seat in state.peoples[other].understands for other in people.understands
        )
    assert state.result or state.seat in state.living
