"""`evosim play`, through the board game."""

import io
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from evosim.cli.play import play
from evosim.config.errors import ConfigError
from evosim.games.tabletop.model import MODEL
from evosim.games.terminal import Terminal, matches, menu


def session(arguments, *answers):
    typed = "".join(f"{answer}\n" for answer in answers)
    result = CliRunner().invoke(play, f"tabletop --seed 5 {arguments}", input=typed, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.parametrize(
    ("arguments", "table"),
    [
        ("--seat 1", "Player, P2 (heuristic), P3 (heuristic), P4 (heuristic)"),
        ("--seat 3 --name Ada --bot Hunter,grazer", "P1 (hunter), P2 (grazer), Ada"),
        ("--seat 2 --seats 3 --bot random", "P1 (random), Player, P3 (random)"),
        ("--seat 2 --seats 2 --name Ada --name Ben", "Ben, Ada"),
        ("--seat 1 --set players=[fortress,random]", "Player, P2 (fortress)"),
    ],
)
def test_who_sits_where(arguments, table):
    assert session(arguments).startswith(f"Evolution, seed 5: {table}\n")


def test_without_a_seat_the_first_player_is_random():
    assert len({session(f"--seed {seed} --seats 2").split("\n")[0][-6:] for seed in range(8)}) == 2


def test_bad_input_asks_again_and_the_end_of_input_leaves_cleanly():
    output = session("--seat 1", "", "0", "5", "-1", "two", "²", "1 2", " 02. ")
    assert output.count("Type a number from 1 to 4") == 7
    assert re.search(r"Player puts .* on the watering hole", output)
    assert output.endswith("You left the game. --seed 5 deals it again.\n")


@pytest.mark.parametrize(
    ("answer", "fitting"),
    [
        ("1a pop", [0]),
        ("horn 1B", [2]),
        ("gets horns", [1, 2]),
        ("hard_shell", [3]),
        ("-3", []),
        ("horns -3", [2]),
        ("size", []),
        ("wolf", [4]),
        ("w", []),
        ("2", []),
    ],
)
def test_words_pick_the_choices_that_they_fit(answer, fitting):
    labels = ["1A population to 2", "1A gets horns (3)", "1B gets horns (-3)", "hard shell  +4 size"]
    assert matches(answer, [*labels, "Wolf", "Wolf spider"]) == fitting


def test_words_make_a_move_only_if_they_fit_one_choice():
    output = session("--seat 1", 1, "new", "new le", 1)
    assert "Which of these?\n  4  New species left of 1A\n  5  New species right of 1A\n" in output
    assert re.findall(r"Player starts species (.*),", output) == ["1B on the left"]


def test_auto_plays_one_round_and_cannot_be_taken_back():
    output = session("--seat 1", 1, 2, 1, "a", "u")
    asked_again = output.partition("until the end of this round")[2].partition("Player, choose")[0]
    assert re.findall(r"-- Round .*? \(", asked_again) == ["-- Round 2, choosing food ("]
    assert "nothing that you can take back" in output


@pytest.mark.parametrize(("height", "pauses"), [(24, True), (200, False)])
def test_a_terminal_pauses_before_the_table_pushes_news_off_it(height, pauses, monkeypatch, capsys):
    keyboard = io.StringIO("1\n\n")
    keyboard.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", keyboard)
    monkeypatch.setenv("LINES", str(height))
    Terminal(MODEL, MODEL.settings(), {3: "Ada"}, seed=5).play()
    assert ("Press Enter for the table" in capsys.readouterr().out) is pauses


def test_a_person_sees_no_bots_secret_but_a_watcher_sees_all():
    secret = r"P\d \(\w+\) (draws [a-z]|puts|gives \w+ (?!a face-down))"
    played, watched = session("", *[1] * 400), session("--watch")
    assert "Game over" in played and "gives 1A a face-down trait" in session("--seat 4", *[1] * 400)
    assert not re.search(secret, played)
    assert re.search(secret, watched) and "Game over" in watched


def test_people_at_one_keyboard_see_their_cards_only_after_it_is_passed():
    parts = session("--seat 1 --seats 2 --name Ada --name Ben", "", 1, "", "").split("Pass the keyboard to ")
    assert [re.findall(r"(\w+) draws [a-z]", part) for part in parts] == [[], ["Ada"], ["Ben"]]
    assert "Ada, press Enter to hide your cards" in parts[1] and "Ada puts" not in parts[2]


def test_people_share_the_screen_in_a_game_without_secrets():
    arguments = "civilisations --seed 5 --seat 1 --seats 2 --name Ada --name Ben"
    output = CliRunner().invoke(play, arguments, input="1\n" * 6, catch_exceptions=False).output
    assert "Ada, choose" in output and "Ben, choose" in output and "Pass the keyboard" not in output


def test_plays_can_be_taken_back_until_they_show_something():
    rest = [1] * 400
    direct = session("--seat 1", 1, *rest)
    hesitant = session("--seat 1", 1, "u", 2, 1, 3, "u", "u", "u", "u", *rest)
    assert "raises 1A to population 2" in hesitant
    assert (hesitant.count("Taken back."), hesitant.count("nothing that you can take back")) == (3, 2)
    assert hesitant.partition("The traits are revealed")[2] == direct.partition("The traits are revealed")[2]
    assert "Taken back" not in session("--seat 1", 1, 2, 1, 1, "u")


def test_house_rules_come_from_a_config_its_scenario_and_set(tmp_path):
    config = tmp_path / "house.yaml"
    config.write_text("replicates: 9\ntraits: {horns: 3}\nscenarios: {a: {}, b: {traits.hard_shell: 2}}")
    rules = session(f"--config {config} --scenario b --set traits.long_neck=5", "?")
    assert all(text in rules for text in ("loses 3 population", "+2 size", "5 plant"))
    config.write_text("model: ecosystem\nrounds: 5")
    with pytest.raises(ConfigError, match="line 1: this config is for ecosystem, not tabletop"):
        session(f"--config {config}")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ecosystem", "unknown game 'ecosystem'"),
        ("tabletop --bot huntr", "Did you mean 'hunter'"),
        ("tabletop --seats 7", "for 2 to 6 players, not 7"),
        ("tabletop --seats 2 --bot random,random", "too few for the 3 players named"),
        ("tabletop --seat 5", "no seat 5. Allowed: 1 to 4"),
        ("tabletop --seed -1", "--seed: -1 is out of range"),
        ("tabletop --name A --name A", "same name"),
        ("tabletop --watch --name A", "--watch seats nobody"),
        ("tabletop --scenario x", "unknown scenario 'x'"),
        ("tabletop --set trait.horns=2", "Did you mean 'traits'"),
    ],
)
def test_wrong_arguments_are_refused(arguments, message):
    with pytest.raises(ConfigError, match=message):
        CliRunner().invoke(play, arguments, catch_exceptions=False)


def test_a_long_menu_runs_down_its_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "24")
    assert menu("abcdefghij").split("\n")[::3] == ["  1  a   5  e   9  i", "  4  d   8  h"]


def test_the_command_loads_nothing_heavy_until_it_runs():
    script = (
        "import sys, evosim.cli.play; print({'numba', 'pandas', 'pyarrow', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
