"""Counting how often the heuristic bots meet each rule."""

import re
from collections import Counter

from evosim.games.bots import decide, seating, verdict
from evosim.games.rng import Rng
from evosim.games.tabletop.model import MODEL
from evosim.games.tabletop.species import defences, with_neighbours

STYLES = ("heuristic", "hunter", "fortress", "grazer", "hunter", "heuristic")
SHIELDS = ("burrowing", "climbing", "defensive_herding", "hard_shell", "symbiosis", "warning_call")

#: Rules that show in a transcript.
TOLD = {
    "a free species after round 1": r"Round [2-9]\D[^*]*\*?[^*]*gets a free species",
    "a species on the left": "on the left",
    "a species on the right": "on the right",
    "the largest body": "to body 6",
    "the largest population": "raises .* to population 6",
    "dropping a trait": " drops ",
    "quick play": "at once",
    "fertile": "is fertile",
    "long neck": "from long neck",
    "foraging": r"takes 2 plants \(",
    "cooperation in plants": r"plants? from cooperation",
    "cooperation in meat": "meat from cooperation",
    "a chain of cooperation": r"from cooperation.*\n.*from cooperation",
    "scavenger": "from scavenger",
    "storing fat": r", fat \d",
    "living on fat": "of its fat",
    "intelligence for plants": "to find plants",
    "intelligence against a defence": "to ignore",
    "passing": " passes",
    "horns": "The horns cut",
    "dying on horns": "horns cut .* to population 0",
    "extinction by attack": "falls to population 0",
    "starving in part": " starves ",
    "starving out": "got no food",
    "cards for a dead species' traits": r"is extinct\.\n.* draws",
    "the deck running out in a deal": r"reshuffled\. \*\*This round",
    "the deck running out in an extinction": "The next round is the last",
    "a tie-break on traits": "tie-break on traits",
    "a tie-break on population": "tie-break on population",
    "a shared win": "unbroken tie",
}
WATCHED = (
    *(f"{trait} as the only defence" for trait in SHIELDS),
    *("ambush", "pack hunting", "a climbing hunter", "attacking one's own species", "bagging spare food"),
    *("a negative sum of food cards", "plants left over"),
)
#: Those that 50 games may miss.
RARE = {"a tie-break on traits", "a tie-break on population", "a shared win", "a negative sum of food cards"}


def rules_reached(games):
    """Each rule's count, over tables of 2 to 6 players in turn."""
    counts = Counter(dict.fromkeys((*TOLD, *WATCHED), 0))
    for game in range(games):
        players = seating(STYLES[: 2 + game % 5], game // 5)
        state, rng = MODEL.new_game(MODEL.settings(players=tuple(players)), 1, game, players), Rng(game)
        while not state.result:
            move = decide(MODEL.bots[players[state.seat]], state, rng)
            if move.target:
                counts.update(_in_attack(state, move))
            state.apply(move)
        text = "\n".join([*(event.text for event in state.events), *verdict(state, "round")])
        counts.update({rule: len(re.findall(pattern, text)) for rule, pattern in TOLD.items()})
        counts["a negative sum of food cards"] += sum(row["food_cards"] < 0 for row in state.history)
        counts["plants left over"] += sum(row["plants_left"] > 0 for row in state.history)
    return counts


def _in_attack(state, move):
    hunter, (owner, position) = state.rows[state.seat][move.species], move.target
    for row in state.rows:
        for place in with_neighbours(row):
            found = defences(hunter, *place, state.settings.traits.hard_shell)
            if found and len(found) == 1 and place[0] is not hunter:
                yield f"{found[0]} as the only defence"
    prey, *neighbours = with_neighbours(state.rows[owner])[position]
    warned = any(neighbour and "warning_call" in neighbour.traits for neighbour in neighbours)
    happened = {
        "ambush": warned and "ambush" in hunter.traits,
        "pack hunting": hunter.body_size <= prey.body_size,
        "a climbing hunter": "climbing" in prey.traits and "climbing" in hunter.traits,
        "attacking one's own species": owner == state.seat,
        "bagging spare food": prey.food == prey.population,
    }
    yield from (rule for rule, met in happened.items() if met)
