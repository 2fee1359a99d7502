"""The board game's and the arena's reports, against their stored tables."""

import shutil

import pytest

import evosim
from evosim.games.arena.report import battle_rates
from evosim.games.report.cases import settings_of
from evosim.games.tabletop.report import round_means
from evosim.report.parts import Picture
from tests.report.games.reading import findings, parts_of, study_of, table

HEADER = "creature,strength,speed,wits,charm,feature,feature_strength,copies\n"


def never_adapts(view, actions, rng):
    return rng.choice([action for action in actions if action.kind != "trait"])


def drawn(parts):
    return {part.name: part.draw().figure for part in parts if isinstance(part, Picture)}


def test_the_board_games_report_agrees_with_its_tables(tmp_path):
    scenarios = {"usual": {}, "no necks": {"deck.without": ["long_neck"]}}
    study = study_of(
        tmp_path, model="tabletop", players=["hunter", "grazer"], replicates=8, scenarios=scenarios
    )
    results, parts = study.sources[0], parts_of(study)
    seats, rounds, cards = (
        results.table(t).query("scenario == 'usual'") for t in ("seats", "rounds", "cards")
    )

    food = table(parts, "Where points come from")["The winners"]["From food"].text
    assert float(food) == pytest.approx(seats.query("won")["food_points"].mean(), abs=0.051)
    necks = table(parts, "Traits")["long neck"]["Seats that used it"].text
    assert necks == f"{(cards['card'] == 'long_neck').sum() / 16:.1%}"
    ours = round_means(study).query("case == 0 and round == 3").iloc[0]
    theirs = evosim.analysis.aggregate(rounds.query("round == 3"), "population").iloc[0]
    assert (ours["population"], ours["population_margin"]) == pytest.approx(
        (theirs["mean"], theirs["high"] - theirs["mean"])
    )
    assert set(drawn(parts)) >= {"wins-by-seat", "wins-by-bot", "game-length", "cards", "rounds"}


def test_the_arenas_report_agrees_with_its_tables(tmp_path):
    scenarios = {"three": {"players": ["random"] * 3}, "five": {"players": ["random"] * 5}}
    study = study_of(tmp_path, model="arena", replicates=6, scenarios=scenarios)
    results, parts = study.sources[0], parts_of(study)
    creatures = results.table("creatures").query("scenario == 'three'")

    row = table(parts, "By number of players")["three"]
    assert (
        row["Battles that the deck wins"].text == f"{creatures[creatures['owner'].isna()]['best'].mean():.1%}"
    )
    assert row["By chance"].text == "33.3%"
    longest = results.summary.groupby("seat_count")["length"].mean().idxmax()
    assert f"longest with {longest} players" in findings(parts)
    rates = battle_rates(study, "creature").query("case == 0").set_index("name")["mean"]
    assert rates.to_dict() == creatures.groupby("creature")["best"].mean().to_dict()
    assert set(drawn(parts)) >= {"deck-entry", "length-by-players", "creatures", "features"}


def test_cards_that_nobody_used_are_named_from_the_folders_own_copy(tmp_path):
    cards = tmp_path / "cards.csv"
    cards.write_text(HEADER + "$x$ <b>,9,9,9,9,naps,0,50\nDud_1,0,0,0,0,is mighty,9,1\n")
    config = {"model": "arena", "replicates": 2, "deck.file": str(cards), "sweep": {"vary": {"hand": [3, 4]}}}
    study = study_of(tmp_path / "out", **config)
    cards.unlink()
    assert [settings_of(study, case).hand for case in study.cases] == [3, 4]
    assert "nobody used “Dud_1”." in findings(parts_of(study))
    shutil.rmtree(tmp_path / "out" / "inputs")
    assert "nobody used" not in findings(parts_of(study))


@pytest.mark.parametrize(
    ("config", "finding"),
    [
        ({"model": "tabletop", "players": [never_adapts] * 2, "turn_cap": 1}, "nobody used “ambush”"),
        ({"model": "arena", "hand": 1, "deck.entries": 0, "turn_cap": 1}, "Nobody won a game."),
    ],
)
def test_one_game_in_which_next_to_nothing_happens_has_a_report(tmp_path, config, finding):
    page = study_of(tmp_path, replicates=1, **config).sources[0].report()
    text = page.read_text()
    assert finding in text and "nan" not in text.partition("data:image")[0].lower().split()
