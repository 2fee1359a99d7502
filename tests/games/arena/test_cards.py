"""The cards that ship, users' own files, and settings that can't make a game."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evosim.config.errors import ConfigError
from evosim.config.resolve import read_settings
from evosim.games.arena.cards import Card, Face, read_cards, read_challenges
from evosim.games.arena.model import MODEL
from evosim.model_base import Request

HEADER = "creature,strength,speed,wits,charm,feature,feature_speed,copies\n"
CARDS = HEADER + 'Yéti,9,4,4,2.5,"is cold, and wet",-3,20\nNewt,1,2,3,4,skips,,20\n'
CHALLENGES = "challenge,strength,speed,wits,charm\n"


@pytest.fixture
def load(tmp_path):
    def load(content, name="cards.csv", key="deck.file", encoding="utf-8", **config):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return read_settings(MODEL.settings, {key: str(tmp_path / name), **config})

    return load


def test_170_different_cards_and_10_challenges_ship():
    cards = read_cards(None)
    assert len(cards) == len({c.creature.name for c in cards}) == len({c.feature.name for c in cards}) == 170
    assert len(set(read_challenges(None))) == 10


@pytest.mark.parametrize(
    ("content", "name", "encoding"),
    [
        (CARDS, "cards.csv", "utf-8"),
        (CARDS.replace("is cold, and", "is\xa0cold,\nand"), "cards.csv", "utf-8"),
        (
            "My cards;;\r\n\r\nCreature;Strength;Speed;Wits;Charm;Feature;Feature Speed;Copies\r\n"
            "Newt;1;2;3;4;skips;;20\r\nYéti;9;4;4;2,5;is cold, and wet;-3;20\r\n",
            "cards.csv",
            "cp1252",
        ),
        (
            "cards:\n"
            "- {creature: Newt, strength: 1, speed: 2, wits: 3, charm: 4, feature: skips, copies: 20}\n"
            "- {creature: Yéti, strength: 9, speed: 4, wits: 4, charm: 2.5, copies: 20,\n"
            "   feature: 'is cold, and wet', feature_speed: -3}\n",
            "cards.yaml",
            "utf-16",
        ),
    ],
    ids=["clean", "wrapped cell", "spreadsheet", "yaml"],
)
def test_own_cards(load, content, name, encoding):
    newt = Card(Face("Newt", (1, 2, 3, 4)), Face("skips", (0, 0, 0, 0)))
    yeti = Card(Face("Yéti", (9, 4, 4, 2.5)), Face("is cold, and wet", (0, -3, 0, 0)))
    assert load(content, name, encoding=encoding).deck.cards == (newt,) * 20 + (yeti,) * 20


def test_a_game_uses_own_cards_even_if_many_are_alike(load):
    own = load(CARDS, players=["search", "heuristic", "random"], **{"search.playouts": 2})
    used = set(MODEL.simulate(own, Request()).tables["cards"]["card"].to_pylist())
    assert (
        used
        == set(MODEL.card_names(own))
        == {"Newt", "Yéti", "skips (feature)", "is cold, and wet (feature)"}
    )


def test_own_challenges(load):
    own = load(CHALLENGES + "Nap,,-2,,1\n", key="challenges.file", **{"challenges.enabled": True})
    assert own.challenges.cards == (Face("Nap", (0, -2, 0, 1)),)
    assert set(MODEL.simulate(own, Request()).tables["creatures"]["challenge"].to_pylist()) == {"Nap"}
    assert not list(own.challenges.cautions())
    assert "no effect" in next(load(CHALLENGES + "Nap,1\n", key="challenges.file").challenges.cautions())


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Elk,11,1,1,1,hums", "line 4: Elk: strength: 11 is out of range"),
        ("Elk,1,1,,1,hums", "line 4: Elk: wits: is missing"),
        ("Elk,1,1,1,1", "line 4: Elk: feature: is missing"),
        ("Elk,1,1,1,1,hums,fast", "line 4: Elk: feature_speed: 'fast' is not a number"),
        ("Newt,5,2,3,4,hums", "line 4: Newt: is also on line 3, with other numbers"),
        ("NEWT,1,2,3,4,hums", "line 4: NEWT: is also on line 3, with another spelling"),
        ("Elk,1,1,1,1,skips,2", "line 4: skips: is also on line 3, with other numbers"),
    ],
)
def test_a_wrong_card_is_named(load, row, message):
    with pytest.raises(ConfigError, match=f"cards.csv, {message}"):
        load(f"{CARDS}{row}\n")


def test_a_wrong_challenge_is_named_even_before_the_variant_is_on(load):
    with pytest.raises(ConfigError, match=r"line 3: Nap: .*needs a weight other than 0"):
        load(CHALLENGES + "Run,0,1,0,0\nNap,0,0,0,0\n", key="challenges.file")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"players": ["random"]}, "2 to 10 players, not 1"),
        ({"players": ["random"] * 11}, "2 to 10 players, not 11"),
        ({"players": ["random"] * 2, "deck.entries": 0}, "deck.entries: must be at least 1"),
        ({"to_win.medium_from": 9}, "is above large_from, which is 8"),
        (
            {"to_win.small_table": 42},
            "170 cards, but a round with 4 players needs 10, and score piles .* 164",
        ),
        ({"judging.battle": dict.fromkeys(["strength", "speed", "wits", "charm"], 0)}, "other than 0"),
    ],
)
def test_settings_that_make_no_game_are_refused(config, message):
    with pytest.raises(ConfigError, match=message):
        read_settings(MODEL.settings, config)


def test_changing_one_weight_of_a_battle_keeps_the_others():
    battle = read_settings(MODEL.settings, {"judging.battle.charm": 5}).judging.battle
    assert (battle.strength, battle.charm) == (3, 5)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(2, 10), st.integers(1, 4), st.integers(1, 3), st.booleans())
def test_the_smallest_deck_allowed_lasts_the_longest_game(tmp_path_factory, seats, hand, wins, challenges):
    needed = (seats - 1) * hand + 1 + (0 if challenges else seats * (wins - 1))
    path = tmp_path_factory.mktemp("deck") / "cards.csv"
    config = {"players": ["random"] * seats, "hand": hand, "deck.file": str(path)}
    config |= {"to_win": {"large_table": wins, "medium_from": 2, "large_from": 2}}
    config |= {"challenges.enabled": challenges}
    path.write_text(f"{HEADER}Newt,1,2,3,4,skips,,{needed - 1}\n")
    with pytest.raises(ConfigError, match=f"the deck has {needed - 1} card"):
        read_settings(MODEL.settings, config)
    path.write_text(f"{HEADER}Newt,1,2,3,4,skips,,{needed}\n")
    state = MODEL.new_game(read_settings(MODEL.settings, config))
    while not state.result:
        move = state.legal_actions()[0]
        if state.seat == state.judge:
            # The player on the judge's left always wins, so all the score piles fill up together.
            move = state.legal_actions()[
                [entry.seat for entry in state.arena].index(state.left_of(state.judge))
            ]
        state.apply(move)
    assert sum(state.wins) == seats * (wins - 1) + 1
