"""Whole games between bots, and some of the heuristic's decisions."""

from pathlib import Path

import pandas as pd
import pytest

import evosim
from evosim.config.resolve import read_settings
from evosim.games.bots import decide
from evosim.games.civilisations.ledger import DEATHS, FLOWS, RULES
from evosim.games.civilisations.model import MODEL
from evosim.games.civilisations.moves import BOYS, END_EDENS, GIRLS, LEAVE_EDEN, NO, PASS, Move, Step
from evosim.games.rng import Rng
from evosim.model_base import Request
from tests.games.civilisations.positions import NEEDS_MET, column, neighbours, play, settled, teach


def games(players, count):
    settings = read_settings(MODEL.settings, {"players": players})
    outcomes = [MODEL.simulate(settings, Request(1, replicate)) for replicate in range(count)]
    tables = {
        name: pd.concat([one.tables[name].to_pandas().assign(game=n) for n, one in enumerate(outcomes)])
        for name in outcomes[0].tables
    }
    return {"summary": pd.DataFrame([outcome.summary for outcome in outcomes]), **tables}


@pytest.fixture(scope="module")
def careful():
    return games(["heuristic", "warlord", "missionary"], 12)


@pytest.fixture(scope="module")
def careless():
    return games(["random"] * 3, 24)


def test_bots_reach_every_rule_development_and_way_to_win(careful, careless):
    both = {name: pd.concat([careful[name], careless[name]]) for name in careful}
    assert set(both["rules"].query("times > 0")["rule"]) == set(RULES)
    assert set(both["cards"]["card"]) == set(MODEL.card_names(MODEL.settings()))
    ways = {f"last god, by {way}" for way in ("conquest", "conversion", "survival")}
    assert set(both["summary"]["ending"]) == ways


def test_the_tables_account_for_every_person(careless):
    rows, seats = careless["generations"], careless["seats"].set_index(["game", "seat"])
    rows = rows.reset_index(drop=True).assign(size=lambda frame: frame["males"] + frame["females"])
    peoples = rows.groupby(["game", "seat"])
    change = rows["births"] + rows["joined"] - rows["left"] - rows[list(DEATHS)].sum(axis=1)
    assert (rows["size"] == peoples["size"].shift(fill_value=50) + change).all()
    assert peoples[list(FLOWS)].sum().equals(seats[list(FLOWS)])
    assert (peoples["size"].last() == seats["score"]).all()
    assert (peoples["generation"].max() == seats["fell"])[~seats["won"]].all()
    assert seats["fate"].isna().equals(seats["won"])
    assert (seats.groupby("game")[list(DEATHS)].sum() == careless["summary"][list(DEATHS)]).all(axis=None)


def test_heuristic_beats_random():
    assert (games(["heuristic", "random"], 20)["summary"]["winner"] == "heuristic").sum() >= 18


def test_the_styles_differ_as_their_names_say(careful):
    made = careful["cards"].groupby(["card", "bot"]).size()
    assert made["Warrior caste", "warlord"] > made.get(("Warrior caste", "missionary"), 0)
    assert made["Mind speech", "missionary"] > made.get(("Mind speech", "warlord"), 0)


def choice(state, step):
    play(state, step)
    return decide(MODEL.bots["heuristic"], state, Rng(1))


def test_a_god_leaves_eden_only_when_ready_and_votes_likewise():
    state = settled()
    teach(state, 0, "Giants", "Mind speech")
    assert choice(state, Step("motion", 0)) == PASS
    play(state, Step("motion", 1), END_EDENS)
    assert decide(MODEL.bots["heuristic"], state, Rng(1)) == NO
    teach(state, 0, *NEEDS_MET)
    assert choice(state, Step("motion", 0)) == LEAVE_EDEN


def test_a_rival_is_no_threat_for_having_had_its_births_first():
    state = neighbours()
    for seat in (0, 1):
        state.change(seat, males=20, females=80)
    play(state, Step("births", 0), PASS)
    assert choice(state, Step("births", 1)) == GIRLS
    state.change(0, males=200)
    assert choice(state, Step("births", 1)) == BOYS


@pytest.mark.parametrize("bot", ["heuristic", "search"])
def test_a_god_attacks_the_weak_and_not_the_strong(bot):
    state = neighbours(3, **{"search.playouts": 16})
    for seat, males in enumerate((1000, 50_000, 100)):
        teach(state, seat, *NEEDS_MET, "Giants")
        state.change(seat, males=males, females=1000)
    while state.step != column("action"):
        state.apply(PASS)
    assert decide(MODEL.bot(bot, state.settings), state, Rng(1)) == Move("attack", 2)


def test_play_outs_meet_the_same_dice_whatever_was_rolled_before():
    view, extras = settled().view(0), []
    for first in (view.catalogue["Gathering"].move, PASS):
        guess = view.guess(Rng(3))
        guess.apply(first)
        while not guess.extras:
            guess.apply(PASS)
        extras.append((guess.extras, guess.rng.roll(10)))
    assert extras[0] == extras[1]


def test_a_seed_gives_the_same_game_until_the_version_changes():
    """Stored games are replayed from their seeds. If the play here changes, raise `Civilisations.version`."""
    config = {"model": "civilisations", "players": ["warlord", "missionary"], "map": ["PF"]}
    golden = Path(__file__).with_name(f"version-{MODEL.version}.txt")
    assert evosim.simulate(config, seed=44).transcript + "\n" == golden.read_text()
