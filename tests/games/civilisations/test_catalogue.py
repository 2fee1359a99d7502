"""The catalogue that ships, users' own files, and settings that can't make a game."""

import re

import pytest

import evosim
from evosim.config.errors import ConfigError
from evosim.config.resolve import read_settings
from evosim.games.civilisations.catalogue import COLUMNS, read_catalogue
from evosim.games.civilisations.model import MODEL
from evosim.model_base import Request

HEADER = "name,column,dice,requires,excludes,grants,growth,toll,toll_dice,eases,eases_dice,lasts\n"
FIRE = "Fire,technology,3,,,,,burns,0.5,,,\n"
OWN = HEADER + FIRE + "Cafés,social,4,Fire + Salt,,food + shelter,10,,,burns,1,\nSalt,economy,2,,,,,,,,,\n"


@pytest.fixture
def load(tmp_path):
    def load(content, name="own.csv", encoding="utf-8", **config):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return read_settings(MODEL.settings, {"developments.file": str(tmp_path / name), **config})

    return load


def test_at_least_ten_developments_ship_in_each_column_and_each_has_a_use():
    catalogue = read_catalogue()
    for column in COLUMNS:
        assert sum(item.entry.column == column for item in catalogue.all) >= 10
    for item in catalogue.all:
        leads_on = any((later.requires | later.helped_by) & item.bit for later in catalogue.all)
        assert leads_on or item.effects != catalogue.blank, item.entry.name


@pytest.mark.parametrize(
    ("content", "name", "encoding"),
    [
        (OWN, "own.csv", "utf-8"),
        (
            "My ideas;;\r\n\r\nName;Column;Dice;Requires;Grants;Growth;Toll;Toll dice;Eases;Eases dice\r\n"
            "Salt;Economy;2d6;;;;;;;\r\nCafés;Social;4D6;fire, SALT;Food, Shelter;10%;;;Burns;1d\r\n"
            "Fire;Technology;3;;;;burns;0,5;;\r\n;;;;;;;;;\r\n",
            "own.csv",
            "cp1252",
        ),
        (
            "developments:\n- {name: Salt, column: economy, dice: 2}\n"
            "- {name: Fire, column: technology, dice: 3d6, toll: burns, toll_dice: 0.5d}\n"
            "- {name: Cafés, column: social, dice: 4, requires: [Fire, Salt], grants: [food, shelter],\n"
            "   growth: 10, eases: burns, eases_dice: 1}\n",
            "own.yaml",
            "utf-16",
        ),
    ],
    ids=["clean", "spreadsheet", "yaml"],
)
def test_own_developments(load, content, name, encoding):
    catalogue = load(content, name, encoding).catalogue
    salt, cafes, fire = catalogue.all
    assert [(item.entry.name, item.entry.dice) for item in catalogue.all] == [
        ("Salt", 2),
        ("Cafés", 4),
        ("Fire", 3),
    ]
    assert cafes.requires == salt.bit | fire.bit
    assert (cafes.effects.growth, cafes.effects.lacks) == (10, ("clothing",))
    assert (catalogue.tolls, fire.effects.tolls, cafes.effects.tolls) == (
        ("persecution", "burns"),
        (0, 0.5),
        (0, -1),
    )


def test_a_game_uses_own_developments_and_warns_of_a_need_that_none_meets(load):
    settings = load(OWN + "{0} **odd**,faith,1,,,,,{ill},9,,,\n", turn_cap=4, players=["heuristic", "random"])
    assert [caution.split(",")[0] for caution in settings.cautions()] == ["no development grants clothing"]
    tables = MODEL.simulate(settings, Request(detailed=True)).tables
    assert set(tables["cards"]["card"].to_pylist()) == {"Salt", "Cafés", "Fire", "{0} **odd**"}
    assert any("9d for {ill}." in line for line in tables["transcript"]["text"].to_pylist())


def test_bots_finish_games_with_a_tiny_catalogue_and_no_boats(load):
    settings = load(OWN, players=["heuristic"] * 2, map=["PSF", "SSF"])
    assert not any(MODEL.simulate(settings, Request(1, n)).summary["capped"] for n in range(4))
    apart = load(OWN, players=["heuristic"] * 2, map=["PSF"])
    assert "some gods can't meet" in next(apart.cautions())


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            "Ovens,tecnology,3",
            "line 3: Ovens: column: unknown column 'tecnology'. Did you mean 'technology'?",
        ),
        ("Ovens,faith,lots", "line 3: Ovens: dice: 'lots' is not a number"),
        ("Ovens,faith,2d8", "line 3: Ovens: dice: '2d8' is not a number"),
        ("Ovens,faith", "line 3: Ovens: dice: a development needs 1 to 30 dice"),
        ("Ovens,faith,3,Fier", "line 3: Ovens: requires: the catalogue has no 'Fier'. Did you mean 'Fire'?"),
        ("Ovens,faith,3,Ovens", "line 3: Ovens: requires: names the entry itself"),
        ("Hen,faith,3,Egg\nEgg,faith,3,Hen", "Hen: requires: goes in a circle: Hen needs Egg needs Hen"),
        (
            "Ice,faith,3,,Fire\nTea,faith,3,Ice + Fire",
            "line 4: Tea: requires: can never be had, since Ice exc",
        ),
        ("fire,faith,2", "line 3: fire: is listed twice (first on line 2)"),
        ("Ovens,faith,3,,,fod", "unknown grant 'fod'. Did you mean 'food'?"),
        ("Rain,action,3,,,,10", "line 3: Rain: growth: a miracle can't be a second evolution"),
        ("Ovens,faith,3,,,,,smoke", "line 3: Ovens: toll_dice: say how many dice"),
        ("Ovens,faith,3,,,,,,1", "line 3: Ovens: toll: name the toll"),
        ("Salve,faith,3,,,,,,,burn,1", "line 3: Salve: eases: unknown toll 'burn'. Did you mean 'burns'?"),
        ("Ovens,faith,3,,,,,,,,,2", "line 3: Ovens: lasts: is only for decrees"),
        ("Flood,council,3", "line 3: Flood: dice: is not for decrees"),
        ("Flood,council\nArk,faith,3,Flood", "line 4: Ark: requires: 'Flood' is a decree"),
        ("Salt + pepper,faith,3", "line 3: Salt + pepper: name: 'Salt + pepper' must be one name"),
    ],
)
def test_a_wrong_development_is_named(load, rows, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        load(HEADER + FIRE + rows + "\n")


def test_a_wrong_development_in_any_scenario_stops_the_experiment_before_a_game_runs(tmp_path):
    (tmp_path / "own.csv").write_text(HEADER + "Ovens,faith,3,Fire\n")
    scenarios = {"standard": {}, "mine": {"developments": {"file": str(tmp_path / "own.csv")}}}
    with pytest.raises(ConfigError, match="Ovens: requires: the catalogue has no 'Fire'"):
        evosim.run_experiment({"model": "civilisations", "scenarios": scenarios}, out=tmp_path / "results")
    assert not (tmp_path / "results").exists()


def test_leaving_out_a_development_takes_all_that_require_it():
    settings = read_settings(MODEL.settings, {"developments.without": ["barter"]})
    gone = {item.entry.name for item in read_catalogue().all} - set(MODEL.card_names(settings))
    assert gone == {"Barter", "Fur trade", "Coinage", "Trade routes", "Open roads"}
    assert settings.catalogue["Writing"].helped_by == settings.catalogue["Pottery"].bit


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"developments.without": ["Giant"]}, "the catalogue has no 'Giant'. Did you mean 'Giants'?"),
        ({"map": ["PP", "PX"]}, "'X' in 'PX' is not a terrain"),
        ({"map": ["PPP", "PP"]}, "has rows of 2 and of 3 squares"),
        ({"map": ["PSP"]}, "has land for 2 of the 3 Edens"),
        ({"map": []}, "needs 1 to 26 rows, not 0"),
        ({"rolls.percentage_die": [0, 10, 20]}, "needs 6 faces, not 3"),
        ({"war.lengths": [10, 10]}, "each only once"),
        ({"population.limit": 20}, "is above the limit"),
        ({"players": ["random"]}, "for 2 to 10 players, not 1"),
    ],
)
def test_settings_that_make_no_game(config, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        read_settings(MODEL.settings, config)
