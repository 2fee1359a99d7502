"""How the bots play, and that their games reach every rule, card and ending."""

from collections import Counter
from pathlib import Path

import pytest

import evosim
from evosim.games.bots import decide
from evosim.games.microbes.model import MODEL
from evosim.games.microbes.rules import DECKED, ENDINGS, EVOLVED, WIPED_OUT, Rule
from evosim.games.microbes.settings import Deck
from evosim.games.rng import Rng
from evosim.model_base import Request
from tests.games.microbes.hooks import cards_of
from tests.games.microbes.positions import (
    act,
    change,
    do,
    end_turns,
    germ,
    mutation,
    position,
    settings_with,
    stressed,
    won,
)


def games(bot, replicates):
    settings = settings_with({"players": [bot] * 2})
    return [MODEL.simulate(settings, Request(1, replicate)) for replicate in replicates]


def column(outcomes, table, name):
    return [value for outcome in outcomes for value in outcome.tables[table][name].to_pylist()]


@pytest.fixture(scope="module")
def careful():
    return games("heuristic", range(72))


def test_bots_reach_every_rule(careful):
    # It takes a careless player to keep a hand that can't be played, or to attack their own microbe.
    careless = games("random", [*range(30), 116])
    # A lost target and a second mulligan each come up in about one game in a thousand.
    rare = games("heuristic", [105, 448])
    assert set(column([*careful, *careless, *rare], "rules", "rule")) == set(Rule)


def test_the_heuristic_bot_plays_every_card(careful):
    assert set(column(careful, "cards", "card")) == set(MODEL.card_names(settings_with()))


def test_each_deck_mostly_wins_in_a_way_of_its_own(careful):
    wins = Counter((game.summary["winning_deck"], game.summary["ending"]) for game in careful)
    usual = {deck: max(ENDINGS, key=lambda way: wins[deck, way]) for deck, _ in wins}
    assert usual == {"blight": DECKED, "bloom": EVOLVED, "hunters": WIPED_OUT}


def test_the_tables_agree_on_decks_and_on_who_went_first(careful):
    for game in careful:
        seats = game.tables["seats"].to_pylist()
        (winner,) = [seat for seat in seats if seat["won"]]
        assert game.summary["winning_deck"] == winner["deck"] == game.summary[f"deck_{winner['seat']}"]
        assert game.summary["first_player_share"] == winner["went_first"]
        assert all(row["deck"] == seats[row["seat"] - 1]["deck"] for row in game.tables["cards"].to_pylist())


def play_turn(state, bot="heuristic"):
    """The bot makes every decision until the turn is over."""
    for seat, side in enumerate(state.sides):
        side.deck_list = Deck("", tuple(sorted(cards_of(state, seat))))
    turn, rng = state.turn, Rng(0)
    while state.turn == turn and not state.result:
        state.apply(decide(MODEL.bot(bot, state.settings), state, rng))


@pytest.mark.parametrize("bot", ["heuristic", "search"])
def test_a_bot_takes_a_win(bot):
    state = position([germ("attack", tier=3)])
    change(state, "1A", energy=3)
    change(state, "2A", stressed=True)
    play_turn(state, bot)
    assert won(state) == (0, EVOLVED)


@pytest.mark.parametrize("bot", ["heuristic", "search"])
def test_a_bot_gangs_up_to_kill(bot):
    state = position([germ("attack", "gain 1 energy", strength=3)] * 2, [germ(), germ()])
    play_turn(state, bot)
    assert len(state.owned(1)) == 1


def test_the_heuristic_bot_stops_a_win_by_evolving():
    state = position(theirs=[germ(tier=3)], hand=[mutation("stress")])
    change(state, "2A", energy=3)
    state.sides[0].dozing = True
    do(state, "end")
    play_turn(state)
    assert (state.result, stressed(state)) == (None, ["2A"])


def test_the_heuristic_bot_saves_a_microbe_in_response():
    state = position([germ("attack", strength=3)], their_hand=[mutation("unstress")])
    change(state, "2A", stressed=True)
    act(state, target="2A")
    play_turn(state)
    assert len(state.owned(1)) == 1


def test_the_heuristic_bot_does_not_draw_itself_out():
    state = position([germ("draw 2")])
    end_turns(state, 2)
    del state.sides[0].deck[1:]
    play_turn(state)
    assert (state.result, len(state.sides[0].deck)) == (None, 1)


def test_a_seed_gives_the_same_game_until_the_version_changes():
    """Stored games are replayed from their seeds. If the play here changes, raise `Microbes.version`."""
    golden = Path(__file__).with_name(f"version-{MODEL.version}.txt")
    config = {"model": "microbes", "decks": {"use": ["hunters", "bloom"]}, "turn_cap": 10}
    assert evosim.simulate(config, seed=2).transcript + "\n" == golden.read_text()
