from collections import Counter

import pytest

from evosim.config.errors import ConfigError
from evosim.games.tabletop.cards import TRAITS, Card
from evosim.games.tabletop.model import MODEL
from evosim.model_base import Request
from tests.games.tabletop.positions import settings


def deck_from(tmp_path, name, text, seats=3):
    (tmp_path / name).write_text(text)
    return settings(seats, {"deck.file": tmp_path / name})


def test_the_published_deck():
    cards = settings().deck.cards
    assert (len(cards), sum(card.food for card in cards)) == (129, 422)
    assert Counter(card.trait for card in cards) == dict.fromkeys(TRAITS, 7) | {"carnivore": 17}


def test_traits_can_be_left_out():
    rules = settings(rules={"deck.without": "Carnivore, pack hunting"})
    assert (len(rules.deck.cards), len(MODEL.card_names(rules))) == (129 - 17 - 7, 15)
    assert MODEL.simulate(rules, Request()).summary["attacks"] == 0


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'trait,food,copies,notes\nhorns,-2,12,"too\nmany?"\nlong_neck,5,,\n'),
        ("b.csv", "My deck\n\nCopies;Trait;Food\n1;Long Neck;5\n12;HORNS;−2\n0;ambush;1\n"),
        ("c.yaml", "cards:\n- {trait: long-neck, food: 5}\n- {trait: horns, food: -2, copies: 12}\n"),
    ],
)
def test_a_users_deck(tmp_path, name, text):
    assert deck_from(tmp_path, name, text).deck.cards == (Card("horns", -2),) * 12 + (Card("long_neck", 5),)


def test_an_unknown_column_is_named_once_and_hides_no_other_mistake(tmp_path):
    text = "trait,food,copis\n" + "horns,1,20\n" * 60 + "hrons,1,20\n"
    with pytest.raises(ConfigError) as caught:
        deck_from(tmp_path, "deck.csv", text)
    column, trait = map(str, caught.value.problems)
    assert "line 1: unknown column 'copis'. Did you mean 'copies'?" in column
    assert "line 62" in trait and "Did you mean 'horns'?" in trait


def test_search_finishes_a_game_with_a_deck_of_two_traits(tmp_path):
    rules = deck_from(tmp_path, "deck.csv", "trait,food,copies\ncarnivore,3,10\nhorns,1,8\n")
    rules = rules.model_copy(update={"players": ("random", "random", "search")})
    assert not MODEL.simulate(rules, Request()).summary["capped"]


@pytest.mark.parametrize(
    ("rows", "seats", "message"),
    [
        ("horns,1,20\nhorn,2,1", 3, r"line 3: horn: trait: unknown trait 'horn'. Did you mean 'horns'"),
        ("horns,lots,20", 3, r"line 2: horns: food: 'lots' is not a number"),
        ("horns,1,11", 3, "has 11 cards, but the first deal needs 12"),
        ("horns,1,47", 2, "needs 8 after two_player.cards_removed takes 40"),
        ("horns,1,1000\n" * 6, 3, "has 6,000 cards; the most allowed is 5,000"),
    ],
)
def test_a_wrong_deck_is_refused(tmp_path, rows, seats, message):
    with pytest.raises(ConfigError, match=message):
        deck_from(tmp_path, "deck.csv", f"trait,food,copies\n{rows}\n", seats)


@pytest.mark.parametrize(
    ("seats", "rules", "message"),
    [
        (1, {}, "for 2 to 6 players, not 1"),
        (7, {}, "for 2 to 6 players, not 7"),
        (3, {"species.starting_population": 7}, "is above max_population, which is 6"),
    ],
)
def test_impossible_rules_are_refused(seats, rules, message):
    with pytest.raises(ConfigError, match=message):
        settings(seats, rules)
