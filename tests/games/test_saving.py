"""Saved games, and bots from a user's file."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from evosim.cli.app import commands

FIRST_FORMAT = Path(__file__).with_name("saved-1.json")
BOT = "def last(view, actions, rng):\n    return rng.choice(actions[-2:])\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def play(arguments, answers=""):
    return CliRunner().invoke(commands, f"play {arguments}", input="\n".join(answers) + "\n")


def ending(done):
    assert done.exit_code == 0, done.output
    return done.output[done.output.index("Game over") :]


@pytest.mark.parametrize("game", ["tabletop", "microbes", "civilisations", "arena"])
def test_a_resumed_game_ends_as_an_unbroken_one(game):
    start, rest = f"{game} --seed 5 --set turn_cap=6", "1" * 900
    assert f"--resume {game}-5.json" in play(start, "1121sq").output
    assert ending(play(f"{game} --resume {game}-5.json", rest)) == ending(play(start, "1121" + rest))


def test_a_save_holds_its_card_file_and_only_the_name_of_an_own_bot():
    Path("bots.py").write_text(BOT, encoding="utf-8")
    Path("deck.csv").write_text("trait,food,copies\nhorns,3,60\nforaging,4,60\n", encoding="utf-8")
    start = "tabletop --seed 1 --set deck.file=deck.csv --bot bots.py:last --save mine.json"
    whole = ending(play(start, "111s" + "1" * 900))
    Path("deck.csv").unlink()
    assert "(last)" in whole
    assert "your bot 'last'; give its --bot again" in play("tabletop --resume mine.json").output
    assert ending(play("tabletop --resume mine.json --bot bots.py:last", "1" * 900)) == whole


def test_a_game_saved_in_the_first_format_still_resumes():
    assert "P1 (heuristic) 101, Player 16, P3 (heuristic) 110" in ending(
        play(f"tabletop --resume '{FIRST_FORMAT}'", "1" * 900)
    )


def test_saving_never_replaces_another_file():
    Path("notes.json").write_text("{}", encoding="utf-8")
    assert "Not saved: notes.json is not a saved game" in play("arena --save notes.json", "sq").output
    assert Path("notes.json").read_text(encoding="utf-8") == "{}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("arena --resume game.json", "is a game of tabletop"),
        ("tabletop --resume game.json --seed 3", "takes the players and rules from the file"),
        ("tabletop --resume changed.json", "its move 1 is not possible"),
        ("tabletop --resume bots.py", "is not a saved game"),
        ("tabletop --bot bots.py:lost", "last"),
        ("tabletop --bot absent.py:last", "No such file"),
    ],
)
def test_mistakes_are_named(arguments, message):
    saved = json.loads(FIRST_FORMAT.read_text(encoding="utf-8"))
    Path("game.json").write_text(json.dumps(saved), encoding="utf-8")
    Path("changed.json").write_text(json.dumps(saved | {"history": [99]}), encoding="utf-8")
    Path("bots.py").write_text(BOT, encoding="utf-8")
    done = play(arguments)
    assert done.exit_code == 2 and message in done.output
