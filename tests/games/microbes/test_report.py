"""The report's own sections, against the stored tables."""

import pytest

from tests.report.games.reading import findings, frame, parts_of, study_of, table, values

# With the cost of its microbes out of reach, the deck `hunters` loses its first turn.
UNPLAYABLE = {
    name: {"dna": 99} for name in ("Acanthamoeba", "Vannella", "Bdellovibrio", "Vibrio", "Tetrahymena")
}


def test_deck_against_deck(tmp_path):
    scenarios = {"usual": {}, "starved": {"cards.changes": UNPLAYABLE}}
    config = {"decks.use": ["hunters", "blight"], "scenarios": scenarios}
    study = study_of(tmp_path, model="microbes", replicates=8, **config)
    parts, games = parts_of(study), study.summary.query("scenario == 'usual'")
    wins = (games["winning_deck"] == "hunters").sum()

    usual, starved = (table(parts, f"Deck against deck in {name}") for name in scenarios)
    assert usual["hunters"]["Against blight"].text == f"{wins / 8:.1%}"
    assert usual["blight"]["Against hunters"].text == f"{1 - wins / 8:.1%}"
    assert (starved["blight"]["Against hunters"].text, starved["blight"]["Against hunters"].strong) == (
        "100.0%",
        True,
    )
    assert table(parts, "How each deck wins")["hunters"]["Wins"].text == str(wins)
    assert table(parts, "Differences")["starved"]["Wins of hunters"].text == f"−{100 * wins / 8:.1f} pp"
    assert "In “starved”, blight beats hunters in 100.0%" in findings(parts)
    assert f"the first player wins {games['first_player_share'].mean():.1%}" in findings(parts)
    assert "No deck clearly beats another in usual: each wins" in findings(parts)

    overall = frame(parts, "wins-by-deck", "usual")
    assert values(overall, "deck", "percent_of_games") == {
        "hunters": 12.5 * wins,
        "blight": 100 - 12.5 * wins,
    }
    endings = frame(parts, "endings", "usual").query("percent_of_games > 0")
    assert (12.5 * games["ending"].value_counts()).to_dict() == values(endings, "ending", "percent_of_games")
    card = frame(parts, "cards-by-deck").query("deck == 'hunters'").dropna().iloc[0]
    seats, cards = (study.sources[0].table(name) for name in ("seats", "cards"))
    seats = seats.query("scenario == 'usual' and deck == 'hunters'")
    used = seats["run"].isin(cards.query("deck == 'hunters' and card == @card.card")["run"])
    assert card["edge"] == pytest.approx(100 * (seats[used]["won"].mean() - seats[~used]["won"].mean()))


def test_a_single_game_that_nobody_won_has_a_report(tmp_path):
    text = findings(parts_of(study_of(tmp_path, model="microbes", replicates=1, turn_cap=1)))
    assert "Nobody won a game." in text
    assert "not every pair of decks has met from both seats. Use a multiple of 12 games." in text


def test_a_lone_deck_that_plays_no_card_has_a_report(tmp_path):
    config = {"decks.use": ["hunters"], "cards.changes": UNPLAYABLE | {"Yeast": {"dna": 9}}, "opening.dna": 0}
    text = findings(parts_of(study_of(tmp_path, model="microbes", replicates=1, **config)))
    assert "nobody used" in text and "the first player wins 0" in text
