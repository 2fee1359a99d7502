"""The board game's and the arena's reports, against their stored tables."""

import shutil

import pytest

import evosim
from evosim.games.arena.report import DECK_WINS
from evosim.games.report.cases import settings_of
from evosim.models import get_model
from evosim.report.methods import methods_section
from evosim.report.study import Study
from tests.report.games.reading import findings, frame, parts_of, study_of, table, values

HEADER = "creature,strength,speed,wits,charm,feature,feature_strength,copies\n"


def never_adapts(view, actions, rng):
    return rng.choice([action for action in actions if action.kind != "trait"])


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
    ours = frame(parts, "rounds", "usual").query("measure == 'starved' and round == 3").iloc[0]
    theirs = evosim.analysis.aggregate(rounds.query("round == 3"), "starved").iloc[0]
    assert list(ours[["mean", "low", "high"]]) == pytest.approx(list(theirs[["mean", "low", "high"]]))
    for kind in ("seat", "bot"):
        wins = 100 * seats.groupby(kind)["win_share"].mean()
        assert wins.to_dict() == values(frame(parts, f"wins-by-{kind}", "usual"), kind, "percent_of_games")
    lengths = frame(parts, "game-length", "no necks").query("percent_of_games > 0")
    stored = 100 * results.summary.query("scenario == 'no necks'")["length"].value_counts(normalize=True)
    assert stored.to_dict() == values(lengths, "shortest", "percent_of_games")
    drawn, users = frame(parts, "cards", "usual"), cards.groupby("card")["win_share"]
    assert (100 * users.size() / 16).to_dict() == values(drawn.query("measure == 'use'"), "card", "percent")
    assert (100 * users.mean()).to_dict() == values(drawn.query("measure == 'win_rate'"), "card", "percent")
    assert "long_neck" not in set(frame(parts, "cards", "no necks")["card"])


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
    assert DECK_WINS.interval(-0.05, 0.15) == "0 to 0.150"
    lengths = results.summary.groupby("seat_count")["length"].mean()
    assert lengths.to_dict() == values(frame(parts, "length-by-players"), "players", "length")
    deck = frame(parts, "deck-entry", "three").iloc[0]
    assert deck["percent_of_battles"] == pytest.approx(100 * creatures.query("owner.isna()")["best"].mean())
    for side in ("creature", "feature"):
        drawn, stored = frame(parts, f"{side}s"), results.table(f"{side}s").query("scenario == 'three'")
        wins = 100 * stored.groupby(side)["best"].mean()[drawn[side]]
        assert len(drawn) == 24 and wins.to_dict() == values(drawn, side, "percent_of_battles")


@pytest.mark.parametrize(
    ("wins", "finding"),
    [(9, "longest with 5 players, and shortest with 3."), (2, "No size is clearly the longest")],
)
def test_a_table_size_is_called_longest_only_if_it_clearly_is(tmp_path, wins, finding):
    scenarios = {
        "three": {"players": ["random"] * 3, "to_win.small_table": 2},
        "five": {"players": ["random"] * 5, "to_win.small_table": wins},
    }
    assert finding in findings(parts_of(study_of(tmp_path, model="arena", replicates=6, scenarios=scenarios)))


def test_cards_that_nobody_used_are_named_from_the_folders_own_copy(tmp_path):
    cards = tmp_path / "cards.csv"
    cards.write_text(HEADER + "$x$ <b>,9,9,9,9,naps,0,50\nDud_1,0,0,0,0,is mighty,9,1\n")
    config = {"model": "arena", "replicates": 2, "deck.file": str(cards), "sweep": {"vary": {"hand": [3, 4]}}}
    study = study_of(tmp_path / "out", **config)
    cards.unlink()
    assert [settings_of(study, case).hand for case in study.cases] == [3, 4]
    assert "nobody used “Dud_1”." in findings(parts_of(study))
    shutil.rmtree(tmp_path / "out" / "inputs")
    assert "nobody used" not in findings(parts_of(Study(study.sources)))


@pytest.mark.parametrize(
    ("config", "finding"),
    [
        ({"model": "tabletop", "players": [never_adapts] * 2, "turn_cap": 1}, "nobody used “ambush”"),
        ({"model": "arena", "hand": 1, "deck.entries": 0, "turn_cap": 1}, "Nobody won a game."),
    ],
)
def test_one_game_in_which_next_to_nothing_happens_has_a_report(tmp_path, saved_figures, config, finding):
    page = study_of(tmp_path, replicates=1, **config).sources[0].report()
    text = page.read_text()
    assert finding in text and "nan" not in text.partition("data:image")[0].lower().split()


def test_the_methods_describe_the_games_that_were_played(tmp_path):
    def methods(name, **config):
        study = study_of(tmp_path / name, model="tabletop", replicates=2, **config)
        return " ".join(part.text for part in methods_section(study).parts)

    alike = methods("alike", players=["hunter", never_adapts], turn_cap=1)
    assert "between the bots hunter and never_adapts." in alike and "The turn cap stopped 2 games" in alike
    assert "Newcombe" in alike and "Bonett" not in alike
    mixed = methods("mixed", scenarios={"a": {"players": ["hunter"] * 2}, "b": {"players": ["grazer"] * 3}})
    assert "3 × grazer" in mixed and "heuristic" not in mixed and "turn cap" not in mixed
    cards = methods("cards", sweep={"vary": {"denied": [None, "horns"]}})
    assert "Bonett" in cards and "Newcombe" not in cards


def test_a_changed_number_goes_by_its_help_and_not_by_its_key():
    game = get_model("microbes")
    assert game.in_words("turn.dna", 2) == "“DNA gained in the start step” is 2 (by default 1)"
    assert game.in_words("search.horizon", 4).endswith("” is 4")
    assert game.in_words("cards.changes.Vibrio.dna", 3) == "the card Vibrio has DNA cost 3"
    assert game.in_words("players", ("random", "random")) == "the bots are 2 × random"
    assert "a challenge card sets each contest" in get_model("arena").in_words("challenges.enabled", True)
    assert game.in_words("decks.use", ["bloom"]) is None
