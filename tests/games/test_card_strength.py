"""Denying a seat a card, `evosim cards`, and the bot that reads the cards."""

from unittest.mock import patch

import pytest
from click.testing import CliRunner
from scipy.stats import ttest_1samp

import evosim
from evosim.api.display import overview
from evosim.cli.app import commands
from evosim.config.resolve import read_settings
from evosim.games.game import Game
from evosim.games.report.strength import strengths
from evosim.games.tabletop.model import MODEL
from evosim.model_base import Request
from evosim.report.study import Study
from tests.report.games.reading import frame, parts_of, study_of
from tests.report.looking import prose


def cards_command(folder, *arguments):
    # In a thread, since a worker process would take longer to start than these few games take to play.
    with patch.object(Game, "releases_gil", True):
        return CliRunner().invoke(commands, ["cards", *arguments, "--out", str(folder), "--workers", "1"])


@pytest.mark.parametrize("model", ["tabletop", "microbes", "civilisations", "arena"])
def test_only_the_first_player_goes_without_and_it_moves_round_the_table(model):
    def uses(overrides):
        runs = [evosim.simulate({"model": model}, overrides, replicate=replicate) for replicate in range(4)]
        return [
            (row.card, row.seat - 1 == replicate % len(run.table("seats")))
            for replicate, run in enumerate(runs)
            for row in run.table("cards").itertuples()
        ]

    usual = uses({})
    card = max((card for card, first in usual if first), key=lambda card: usual.count((card, False)))
    assert {first for name, first in uses({"denied": card}) if name == card} == {False}


def test_a_planted_strong_card_is_found_and_a_planted_blank_is_not_called_strong(tmp_path, saved_figures):
    """`validation.cards` plays enough deals to tell how near 0 the blank is."""
    rules = ["players=[reader,reader]", "traits.long_neck=6", "traits.fertile=0", "deck.without=[carnivore]"]
    chosen = ["--card=fertile", "--card=long_neck", "--replicates=40"]
    saved_figures.append("strength-1")
    done = cards_command(tmp_path, "tabletop-balance", *chosen, *(f"--set={rule}" for rule in rules))
    assert done.exit_code == 0, done.output
    results, page = evosim.load_results(tmp_path), (tmp_path / "report.html").read_text()
    strong, blank = strengths(Study([results])).to_dict("records")
    assert strong["card"] == "long_neck" and strong["clear"]
    assert blank["edge_low"] < 0 < blank["edge_high"] and not blank["clear"]
    assert "a seat wins more with “long_neck”" in prose(results) and "“long_neck”" in done.output

    scores = (
        results.table("seats").fillna({"denied": "none"}).set_index(["denied", "replicate", "seat"])["score"]
    )

    def lead(denied, deal):
        return scores[denied, deal, 1 + deal % 2] - scores[denied, deal, 2 - deal % 2]

    gains = ttest_1samp([lead("none", deal) - lead("long_neck", deal) for deal in range(40)], 0)
    assert (strong["margin_low"], strong["margin_high"]) == pytest.approx(gains.confidence_interval())
    assert blank["margin_low"] <= 0 <= blank["margin_high"]
    assert all(f"{strong['margin']:+.1f}" in text for text in (done.output, page))
    assert "can't read" not in done.output
    drawn = frame(parts_of(Study([results])), "strength-1").set_index(["card", "measure"])["difference"]
    assert drawn["long_neck", "score_margin"] == pytest.approx(sum(gains.confidence_interval()) / 2)
    own = (
        results.table("seats").query("seat == 1 + replicate % 2").groupby("denied", dropna=False)["win_share"]
    )
    assert drawn["long_neck", "strength"] == pytest.approx(
        100 * (own.mean().iloc[-1] - own.mean()["long_neck"])
    )


def test_a_set_number_that_the_bots_dont_read_is_warned_of(tmp_path):
    arguments = ["--card=horns", "--replicates=1", "--set=traits.horns=3", "--no-report"]
    done = cards_command(tmp_path, "tabletop-balance", *arguments)
    warning = "changes traits.horns, which fortress, grazer, heuristic and hunter can't read"
    assert warning in done.output and warning in prose(evosim.load_results(tmp_path))


def test_the_configs_own_warnings_are_printed(tmp_path):
    arguments = ["--card=Vibrio", "--replicates=1", "--set=evolution.step=2", "--no-report"]
    done = cards_command(tmp_path, "microbes-balance", *arguments)
    assert "Warning: Nothing in the deck blight can evolve into Clostridium" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["classic"], "has no cards"),
        (["tabletop-balance", "--card", "horn"], "horns"),
        (["tabletop-balance", "--scenario", "nope"], "unknown scenario"),
    ],
)
def test_mistakes_are_named(tmp_path, arguments, message):
    done = cards_command(tmp_path, *arguments)
    assert done.exit_code == 2 and message in done.output


def test_an_unknown_denied_card_is_refused():
    with pytest.raises(evosim.ConfigError, match=r"denied: .*horns"):
        evosim.simulate({"model": "tabletop", "denied": "horn"})


def long_necks(bot, number):
    settings = read_settings(MODEL.settings, {"players": [bot] * 4, "traits.long_neck": number})
    games = [MODEL.simulate(settings, Request(0, replicate)).tables["cards"] for replicate in range(10)]
    return sum(row["uses"] for cards in games for row in cards.to_pylist() if row["card"] == "long_neck")


def test_the_reader_plays_a_card_by_its_number_and_as_heuristic_does_by_the_published_ones():
    assert long_necks("reader", 1) == long_necks("heuristic", 1)
    assert 2 * long_necks("reader", 0) < long_necks("heuristic", 0)


@pytest.mark.parametrize(
    ("model", "bot", "key", "warned"),
    [
        ("tabletop", "heuristic", "traits.long_neck", True),
        ("tabletop", "reader", "traits.long_neck", False),
        ("tabletop", "reader", "points.food", True),
        ("tabletop", "heuristic", "traits.hard_shell", False),
        ("tabletop", "random", "points.food", False),
        ("civilisations", "warlord", "eden.disaster_dice", True),
    ],
)
def test_a_study_of_numbers_that_its_bots_dont_read_is_warned_of(tmp_path, model, bot, key, warned):
    study = study_of(tmp_path, model=model, players=[bot] * 2, replicates=1, sweep={"vary": {key: [1, 3]}})
    assert (f"changes {key}, which {bot} can't read" in " ".join(overview(study).warnings)) == warned
