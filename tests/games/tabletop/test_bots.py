from collections import Counter

import pytest

from evosim.games.bots import decide
from evosim.games.rng import Rng
from evosim.games.tabletop.bots import DEFENCE
from evosim.games.tabletop.cards import TRAITS, Card
from evosim.games.tabletop.model import MODEL
from evosim.games.tabletop.moves import Move
from evosim.model_base import Request
from tests.games.tabletop.positions import animal, attack, feeding, playing
from tests.games.tabletop.reach import RARE, rules_reached


def games(players, count):
    settings = MODEL.settings(players=players)
    return [MODEL.simulate(settings, Request(1, replicate)) for replicate in range(count)]


def test_heuristic_beats_random():
    assert sum(game.summary["winner"] == "heuristic" for game in games(("heuristic", "random"), 20)) >= 18


def test_the_styles_play_as_their_names_say_and_between_them_use_every_trait():
    uses = {style: Counter() for style in ("grazer", "hunter", "fortress", "heuristic")}
    for game in games(tuple(uses), 24):
        for row in game.tables["cards"].to_pylist():
            uses[row["bot"]][row["card"]] += row["uses"]

    def keenest(traits):
        return max(uses, key=lambda style: sum(uses[style][trait] for trait in traits))

    assert (keenest(["foraging"]), keenest(["carnivore"]), keenest(DEFENCE)) == (
        "grazer",
        "hunter",
        "fortress",
    )
    assert set(sum(uses.values(), Counter())) == set(TRAITS)


def test_heuristic_games_reach_every_rule_but_the_rarest():
    counts = rules_reached(games=50)
    assert {rule for rule, count in counts.items() if not count} <= RARE


def test_the_tables_of_a_game_add_up():
    for game in games(("hunter", "random", "grazer"), 5):
        rounds, seats = game.tables["rounds"].to_pydict(), game.tables["seats"].to_pydict()
        assert sum(rounds["plants_eaten"] + rounds["meat_eaten"]) == sum(seats["food_points"])
        assert rounds["population"][-1] == sum(seats["population_points"])
        assert sum(seats["score"]) == sum(
            seats["food_points"] + seats["population_points"] + seats["trait_points"]
        )
        assert rounds["round"] == list(range(1, game.summary["length"] + 1))


@pytest.mark.parametrize("style", MODEL.bots)
def test_a_hunter_avoids_horns_and_its_own_kind(style):
    state = feeding([animal("carnivore", body=3), animal(body=2)], [animal("horns", body=2), animal()])
    assert decide(MODEL.bots[style], state, Rng(0)) == attack(1, 1)


def test_a_threatened_species_gets_the_defence_that_works():
    climbing, shell = Card("climbing", 1), Card("hard_shell", 1)
    state = playing([animal(pop=4)], [animal("carnivore climbing", body=3)], hand=[climbing, shell])
    assert decide(MODEL.bots["heuristic"], state, Rng(0)) == Move("trait", 0, shell)
