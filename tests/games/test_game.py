"""The shared machinery, on the toy game."""

from collections import Counter

import pytest

from evosim.config.errors import ConfigError
from evosim.config.resolve import read_settings
from evosim.games.bots import RandomBot, SearchBot
from evosim.games.rng import Rng
from evosim.games.settings import SearchSettings
from evosim.model_base import Request
from tests.games.toy import MODEL, BidSettings

#: With seed 1 and two cards each, this replicate deals 2 and 3 against 1 and 4.
SPLIT = 0


def outcomes(count, **config):
    settings = read_settings(BidSettings, config)
    return [MODEL.simulate(settings, Request(1, replicate)) for replicate in range(count)]


def test_draws_are_the_same_on_every_python():
    rng = Rng(1, 2, "table")
    assert (rng.roll(5), rng.shuffled("abcdef")) == ([6, 5, 5, 6, 4], ["c", "a", "b", "d", "f", "e"])


def test_every_order_of_a_shuffle_is_equally_likely():
    rng = Rng(0)
    orders = Counter(tuple(rng.shuffled(range(3))) for _ in range(6000))
    # The 99.9th percentile of chi-squared with 5 degrees of freedom.
    assert len(orders) == 6 and sum((count - 1000) ** 2 / 1000 for count in orders.values()) < 20.5


def test_bots_rotate_through_the_seats():
    seats = [game.tables["seats"].to_pydict() for game in outcomes(4, players="heuristic, random, random")]
    assert [table["seat"][table["bot"].index("heuristic")] for table in seats] == [1, 2, 3, 1]


def test_the_tables_of_a_game():
    settings = BidSettings(hand=2)
    hands = MODEL.new_game(settings, 1, SPLIT).hands
    assert [sorted(hand) for hand in hands] == [[2, 3], [1, 4]]
    # Both bid their higher card first: 4 takes the prize of 1, and then 2 takes the prize of 2.
    game = MODEL.simulate(settings, Request(1, SPLIT, detailed=True))
    assert game.summary == {
        **{"seat_count": 2, "length": 2, "actions": 4, "ending": "points", "capped": False, "prizes": 3},
        **{"winner": "heuristic", "winning_seat": 1, "first_seat_share": 1, "top_score": 2, "margin": 1},
    }
    assert game.tables["seats"].select(["score", "won"]).to_pydict() == {
        "score": [2, 1],
        "won": [True, False],
    }
    assert game.tables["cards"].select(["seat", "card"]).to_pydict() == {
        "seat": [1, 1, 2, 2],
        "card": list("2314"),
    }
    assert game.tables["bids"].to_pydict() == {"seat": [1, 2, 1, 2], "bid": [3, 4, 2, 1]}
    lines = game.tables["transcript"]["text"].to_pylist()
    assert (lines[1], lines[-1]) == ("P1 (heuristic) bids 3.", "P1 (heuristic) wins (points).")


def test_a_shared_win_is_split_and_names_no_winner():
    tied = next(game for game in outcomes(40, hand=3) if game.summary["margin"] == 0)
    assert (tied.summary["winner"], tied.summary["winning_seat"]) == (None, None)
    assert tied.tables["seats"]["win_share"].to_pylist() == [0.5, 0.5]


def test_search_beats_the_bot_that_guides_it():
    games = outcomes(30, players=["search", "heuristic"], search={"playouts": 16, "horizon": 4})
    assert sum(game.summary["winner"] == "search" for game in games) >= 21


def test_search_works_with_a_guide_that_rates_nothing_and_can_be_turned_off():
    state = MODEL.new_game(BidSettings(hand=2), 1, SPLIT)
    state.apply(3)
    view, settings = state.view(1), SearchSettings(playouts=40)
    # Seat 2 holds 1 and 4, so whatever the other bid, it wins by keeping the 4 for the larger prize.
    for searches, choices in ((True, {1}), (False, {1, 4})):
        bot = SearchBot(RandomBot(), settings, lambda view, searches=searches: searches)
        assert {bot.choose(view, (1, 4), Rng(seed)) for seed in range(8)} == choices


@pytest.mark.parametrize(
    ("players", "message"),
    [
        (["random", "heurstic"], "unknown bot 'heurstic'. Did you mean 'heuristic'"),
        ("4", "name a bot for each seat"),
        ([], "for 2 to 4 players, not 0"),
    ],
)
def test_wrong_players_are_refused(players, message):
    with pytest.raises(ConfigError, match=message):
        read_settings(BidSettings, {"players": players})
