"""The shared study, on made-up games whose right answers are known."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, binomtest

from evosim.games import report as games
from evosim.games.bots import seating
from evosim.games.report.cards import card_rates
from evosim.games.report.cases import totals
from evosim.games.report.rates import against_others, extremes, luck, stands_out
from evosim.report.study import Study
from tests.report.games.reading import findings, table


def made_up(scenarios, count, players=("a", "b"), cards=lambda game, seat, bot: ()):
    """`scenarios` maps a name to a function (game, bots by seat) that gives the winning seats, from 0."""
    summary, seats, used = [], [], []
    for run, (game, name) in enumerate((game, name) for game in range(count) for name in scenarios):
        bots = seating(players, game)
        winners = scenarios[name](game, bots)
        shares = [(seat in winners) / max(1, len(winners)) for seat in range(len(bots))]
        summary.append(
            {
                "run": run,
                "scenario": name,
                "replicate": game,
                "seat_count": len(bots),
                "length": 1 + game % 20,
            }
            | {"ending": "points" if winners else "turn cap", "capped": not winners}
            | {"first_seat_share": shares[0]}
        )
        for seat, bot in enumerate(bots):
            seats.append({"run": run, "seat": seat + 1, "bot": bot, "win_share": shares[seat]})
            used += [seats[-1] | {"card": card, "uses": 2} for card in cards(game, seat, bot)]
    tables = {"seats": pd.DataFrame(seats), "cards": pd.DataFrame(used, columns=[*seats[0], "card", "uses"])}

    def pieces(name, runs, columns):
        for some in np.array_split(runs, 3):
            yield tables[name].loc[tables[name]["run"].isin(some), list(dict.fromkeys(["run", *columns]))]

    stored = {name: dict.fromkeys(frame) for name, frame in tables.items()}
    design = {
        "design": "grid",
        "points": 1,
        "samples": None,
        "axes": [],
        "scenarios": list(scenarios),
        "seed": 0,
        "config": {},
        "settings": {name: {} for name in scenarios},
        "measures": {},
    }
    manifest = SimpleNamespace(name="made up", model="made_up", tables=stored, **design)
    return Study(
        [
            SimpleNamespace(
                folder=Path(),
                manifest=manifest,
                every_run=pd.DataFrame(summary).assign(case=0),
                pieces=pieces,
            )
        ]
    )


def parts(study):
    return [part for section in games.sections(study) for part in section.parts]


def first_seat(game, bots):
    return [0]


def bot_a(game, bots):
    return [bots.index("a")]


def test_rotation_tells_seat_from_skill():
    by_seat, by_skill = (findings(parts(made_up({"x": rule}, 40))) for rule in (first_seat, bot_a))
    assert "The seat matters: seat 1 wins 100.0% (91.2 to 100.0)" in by_seat
    assert "No bot is clearly better" in by_seat
    assert "The bot matters: a wins 100.0%" in by_skill and "No seat is clearly better" in by_skill


def test_no_seat_is_named_where_none_stands_out_and_all_are_where_several_do():
    level = findings(parts(made_up({"x": lambda game, bots: [game % 3 % 2]}, 10, "aa")))
    assert "each wins 30.0% to 70.0% of games" in level and "seat 1" not in level
    tied = findings(parts(made_up({"x": lambda game, bots: [game % 2]}, 100, "aaaa")))
    assert "seat 1 wins 50.0% (40.4 to 59.6), seat 2 wins 50.0% (40.4 to 59.6), seat 3 wins 0.0%" in tied


def test_a_bot_with_several_seats_is_rated_for_one_of_them():
    study = made_up({"x": lambda game, bots: [bots.index("a" if game % 5 < 2 else "b")]}, 100, "abbb")
    row = table(parts(study), "Win rate by bot")["x"]
    low, high = binomtest(60, 100).proportion_ci(method="wilson")
    assert (row["a"].text, row["b"].text) == ("40.0%", "20.0%")
    assert row["b"].detail == f"{100 * low / 3:.1f} to {100 * high / 3:.1f}"


def test_a_shared_win_is_split_and_a_capped_game_is_nobodys():
    found = parts(made_up({"x": lambda game, bots: [[0, 1], [0], [], []][game % 4]}, 40))
    row = table(found, "Win rate by seat")["x"]
    assert (row["Seat 1"].text, row["Seat 2"].text) == ("37.5%", "12.5%")
    assert found[0].warning and found[0].text.startswith("With 40 games, a win rate may be 15 points out")
    assert found[1].warning and found[1].text.startswith("The turn cap stopped 20 of 40 games")
    assert "An even share is 25.0%" in findings(found)
    assert table(found, "Ways of ending")["x"]["turn cap"].text == "50.0%"


def test_the_length_is_given_with_its_usual_range():
    text = findings(parts(made_up({"x": first_seat}, 100)))
    assert "lasts 10.5 (9.35 to 11.6) turns on average, and at least nine in ten last 2 to 19" in text
    assert "and all last 1 to 19" in findings(parts(made_up({"x": first_seat}, 19)))


@pytest.mark.parametrize(("count", "warned"), [(5, True), (6, False), (101, False)])
def test_a_few_games_that_break_the_rotation_get_a_warning(count, warned):
    assert ("mixes seat and skill" in findings(parts(made_up({"x": bot_a}, count)))) is warned


def test_a_card_gains_no_edge_from_being_the_best_bots_favourite():
    def winner(game, bots):
        return [bots.index("a" if game % 5 else "b")]

    def cards(game, seat, bot):
        return ["favourite"] * (bot == "a") + ["lucky_<b>"] * (bot == "b" and game % 5 == 0)

    study = made_up({"x": winner}, 200, cards=cards)
    rates = card_rates(study).set_index("card")[["use", "per_game", "mean", "edge"]]
    assert list(rates.loc["favourite"]) == pytest.approx([0.5, 2, 0.8, np.nan], nan_ok=True)
    assert list(rates.loc["lucky_<b>"]) == pytest.approx([0.1, 0.4, 1, 1])
    text = findings(parts(study))
    assert "Winning is associated with “lucky_<b>” (100.0% against 0.0%)" in text and "favourite" not in text


def test_users_are_compared_with_non_users_and_a_rare_card_is_neither_first_nor_a_headline():
    def winner(game, bots):
        return [game % 2 if game % 5 else 1 - game % 2]

    def cards(game, seat, bot):
        return ["common"] * (seat == game % 2) + ["rare"] * (game < 7 and [seat] == winner(game, None))

    study = made_up({"x": winner}, 500, players=("a", "a"), cards=cards)
    rates = card_rates(study)
    assert list(rates["card"]) == ["common", "rare"] and list(rates["clear"]) == [True, False]
    assert list(rates.iloc[0][["mean", "others", "edge"]]) == pytest.approx([0.8, 0.2, 0.6])
    assert "rare" not in findings(parts(study))


def test_an_edges_interval_holds_0_for_95_in_100_idle_cards():
    rng, games = np.random.default_rng(0), 300
    wins = np.eye(2)[rng.integers(2, size=games)].ravel()
    # The worst case: in each game one seat has the card and its rival doesn't.
    used = np.eye(2)[rng.integers(2, size=(1000, games))].reshape(1000, -1)
    alike = {"case": 0, "bot": "a"}
    rates = against_others(
        pd.DataFrame({"card": range(1000), "rows": games, "win_share": used @ wins} | alike),
        pd.DataFrame([{"rows": 2 * games, "win_share": games} | alike]),
        "bot",
    )
    assert 0.93 < ((rates["edge_low"] < 0) & (rates["edge_high"] > 0)).mean() < 0.97
    assert not rates["clear"].any()


def test_scenarios_are_compared_game_by_game():
    def sometimes(game, bots):
        return [bots.index("a" if game % 4 < 3 else "b")]

    found = parts(made_up({"rules": bot_a, "same": bot_a, "house": sometimes}, 40))
    change = table(found, "Change in win rate from rules")
    assert [(row["a"].text, row["a"].strong) for row in change.values()] == [
        ("+0.0 pp", False),
        ("−25.0 pp", True),
    ]
    assert "“same” changes nothing" in findings(found)
    assert "“house” differs in first seat wins (+25.0 pp), a's win rate (−25.0 pp)" in findings(found)


def test_luck_is_the_exact_binomial_tail():
    assert luck([3, 0, 40], [3, 9, 100], [0.1, 0.5, 0.25]) == pytest.approx(
        [0.001, 0.5**9, binom.sf(39, 100, 0.25)]
    )
    assert not stands_out([0, 5, 0], [0, 5, 5], [0.5, 1, 0], 1).any()


def test_among_many_fair_cards_one_seldom_stands_out():
    rng = np.random.default_rng(0)
    uses = rng.integers(1, 60, (1000, 200))
    alarms = stands_out(rng.binomial(uses, 0.1), uses, 0.1, among=200).any(axis=1)
    assert 0.002 < alarms.mean() < 0.05


def test_the_cards_shown_are_the_surest_on_each_side():
    rates = pd.DataFrame({"edge": [0.9, 0.3, 0.2, 0.1, -0.1, -0.2], "sure": [1, 9, 8, 7, 0, 2]})
    assert list(extremes(rates, 4)["edge"]) == [0.3, 0.2, -0.1, -0.2]


def test_totals_add_up_across_pieces():
    sums = totals(made_up({"x": first_seat, "y": bot_a}, 10), "seats", ["bot"], ["win_share"])
    assert sums.to_numpy().tolist() == [[0, "a", 10, 5], [0, "b", 10, 5], [1, "a", 10, 10], [1, "b", 10, 0]]
