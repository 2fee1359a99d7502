"""A user's own list of species."""

from pathlib import Path

import pytest
from openpyxl import Workbook

import evosim
from evosim import ConfigError
from tests.ecosystem.runs import assert_equals_twin
from tests.ecosystem.test_stepping import SMALL, assert_same

pytestmark = pytest.mark.usefixtures("workspace")

CONFIG = SMALL | {"traits.venom.attack": 2}
LISTED = [
    {
        "name": "élan",
        "diet": "herbivore",
        "body_size": 5,
        "traits": ["horns", "heavy_fur"],
        "round": 0,
        "count": 3,
    },
    {"name": "adder", "diet": "carnivore", "body_size": 1, "traits": ["venom"], "round": 4, "population": 2},
    {"name": "vole", "diet": "herbivore", "body_size": 1, "round": 0},
]
HEADER = ["Name", "Diet", "Body size", "Traits", "Round", "Count", "Population", "Notes"]


def rows(between):
    return [
        HEADER,
        ["élan", "Herbivore", 5, f"Horns{between}heavy fur", None, 3, None, "seen, once"],
        ["adder", "carnivore", 1, "Venom", 4, None, 2],
        ["vole", "herbivore", 1, None, None, None, None],
    ]


def write_csv(table, separator=",", encoding="utf-8"):
    cells = [[f'"{c}"' if separator in str(c) else str(c or "") for c in row] for row in table]
    Path("s.csv").write_bytes("".join(separator.join(row) + "\r\n" for row in cells).encode(encoding))
    return "s.csv"


def write_workbook(table):
    book = Workbook()
    for row in table:
        book.active.append(row)
    book.save("s.xlsx")
    return "s.xlsx"


@pytest.mark.parametrize("between", ["+", ", ", ";", " | "])
@pytest.mark.parametrize(
    "write",
    [
        write_csv,
        write_workbook,
        lambda t: write_csv(t, ";", "cp1252"),
        lambda t: write_csv(t, "\t", "utf-16"),
    ],
)
def test_a_file_gives_the_run_of_its_introductions(write, between):
    run = evosim.simulate(CONFIG | {"species.file": write(rows(between))})
    noted = [LISTED[0] | {"details": {"Notes": "seen, once"}}, *LISTED[1:]]
    assert_same(run, evosim.simulate(CONFIG | {"introductions": noted}))
    assert run.introduced["species"][:3].tolist() == [3, 0, 1]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["yak", "herbivor", 5], "Did you mean 'herbivore'"),
        (["yak", "herbivore", 7], "from 1 to 6"),
        (["yak", "herbivore"], "body_size: is missing"),
        (["yak", "herbivore", 5, "horn"], "Did you mean 'horns'"),
        (["yak", "herbivore", 5, "ambush"], "a herbivore can't have ambush"),
        (["yak", "herbivore", 5, "horns", 31], "after the run ends"),
        (["yak", "herbivore", 5, "horns", 1, 1, 7], "above species.max_population"),
    ],
)
@pytest.mark.parametrize("write", [write_csv, write_workbook])
def test_a_wrong_row_is_named_by_its_line_before_anything_runs(write, row, message):
    with pytest.raises(ConfigError, match=f"line 5: yak: .*{message}"):
        evosim.run_experiment(CONFIG | {"species.file": write([*rows("+"), row])}, out="out")
    assert not Path("out").exists()


def test_a_folder_and_a_world_stand_without_the_file(saved_figures):
    config = CONFIG | {
        "species.file": write_csv(rows("+")),
        "changes": [{"round": 9, "remove": {"name": "vole"}}],
    }
    results, world = evosim.run_experiment(config, out="out", replicates=2), evosim.start(config).advance(6)
    Path("s.csv").unlink()
    assert_same(results.replay(0), evosim.resume(world.save("w.evosim")).finish())
    assert "élan" in results.report().read_text(encoding="utf-8")


LAND = {"landscape.habitat": [[1, 0, 2], [1, 1, 0.5]], "dispersal.chance": 0.4, "energy": "conserved"}


@pytest.mark.parametrize("land", [{}, LAND])
def test_colonies_and_names_equal_the_twins(land):
    config = {"rounds": 7, "scale": 0.004, "traits.venom.attack": 2, "introductions": LISTED[::-1]}
    assert_equals_twin(config | land | {"record": {"tables": ["abundances", "colonies"], "surveys": 3}})


def test_colonies_are_the_same_stored_resumed_or_made_afresh():
    config = CONFIG | LAND | {"introductions": LISTED}
    colonies = evosim.simulate(config).colonies
    assert list(colonies) == ["round", "row", "column", "id", "name", "population"]
    assert colonies.query("round == 0")["name"].value_counts().to_dict() == {"élan": 15, "vole": 5}
    config["record.tables"] = ["colonies"]
    stored = evosim.run_experiment(config, out="out", replicates=1).table("colonies")
    resumed = evosim.resume(evosim.start(config).advance(5).save("w.evosim")).finish().colonies
    assert stored[list(colonies)].equals(colonies)
    assert resumed.equals(colonies)


def test_na_is_an_empty_cell():
    table = [[cell or "NA" for cell in row[:7]] for row in rows("+")]
    run = evosim.simulate(CONFIG | {"species.file": write_csv(table)})
    assert_same(run, evosim.simulate(CONFIG | {"introductions": LISTED}))


def test_own_columns_follow_the_name_everywhere():
    table = [
        ["ID", "name", "diet", "body_size", "Latin.name", "species"],
        ["007", "vole", "herbivore", 1, "Microtus agrestis", "a"],
        ["008", "vole", "herbivore", 2, "Microtus arvalis"],
    ]
    config = SMALL | {"species.file": write_csv(table), "record.species": True}
    results = evosim.run_experiment(config, out="out", replicates=1)
    resumed = evosim.resume(evosim.start(config).advance(2).save("w.evosim")).finish()
    for table_of in (results.table, resumed.table):
        own = table_of("species").dropna(subset="name").loc[:, "name":"own_species"].fillna("")
        assert own.to_dict("list") == {
            "name": ["vole", "vole"],
            "ID": ["007", "008"],
            "Latin_name": ["Microtus agrestis", "Microtus arvalis"],
            "own_species": ["a", ""],
        }
        assert set(table_of("introduced")["ID"]) == {"007, 008"}


@pytest.mark.parametrize(
    ("column", "meant"),
    [("cuont", "count"), ("Trait", "traits"), ("pop", "population"), ("first round", "round")],
)
def test_a_near_miss_of_a_real_column_is_refused(column, meant):
    table = [["name", "diet", "body_size", column], ["vole", "herbivore", 1, 2]]
    with pytest.raises(ConfigError, match=f"Did you mean '{meant}'"):
        evosim.simulate(SMALL | {"species.file": write_csv(table)})
    table[0].append(meant)
    assert column in evosim.simulate(SMALL | {"species.file": write_csv(table)}).introduced
