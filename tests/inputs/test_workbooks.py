"""A series, a map and a table of species each come from the sheet that was meant, or not at all."""

import hashlib
import zipfile
from pathlib import Path

import pytest
from openpyxl import Workbook

import evosim
from evosim import ConfigError
from evosim.config.files import InputFile
from tests.ecosystem.runs import settings_of

pytestmark = pytest.mark.usefixtures("workspace")

#: The section, its other keys, the rows above the one with a 3, and the way to that 3.
KINDS = {
    "series": ("climate.series", {"column": "T"}, [["T"], [1]], [], lambda s: s.climate.series.shifts[1]),
    "map": ("landscape.habitat", {}, [[1]], [], lambda s: s.landscape.habitat.read().values[1, 0]),
    "species": (
        "species",
        {},
        [["name", "diet", "body_size"]],
        ["vole", "herbivore"],
        lambda s: s.designs[0].body_size,
    ),
}


@pytest.fixture(params=KINDS)
def kind(request):
    return KINDS[request.param]


def save(kind, sheets, hidden=()):
    """Each sheet has the kind's table with this value, or else a remark."""
    book = Workbook()
    book.remove(book.active)
    for title, value in sheets.items():
        page = book.create_sheet(title)
        page.sheet_state = "hidden" if title in hidden else "visible"
        for row in [["Read me"], ["Measured by us"]] if value is None else [*kind[2], [*kind[3], value]]:
            page.append(row)
    book.active = len(sheets) - 1
    book.save("book.xlsx")


def read(kind, **keys):
    return kind[4](settings_of({kind[0]: {"file": "book.xlsx", **kind[1], **keys}}))


def test_a_hidden_sheet_is_read_only_by_name(kind):
    save(kind, {"Old": 2, "Data": 3}, hidden=["Old"])
    assert (read(kind), read(kind, sheet="old")) == (3, 2)


def test_data_on_a_later_sheet_asks_for_sheet(kind):
    save(kind, {"Notes": None, "Data": 3})
    with pytest.raises(ConfigError, match=r"also has 'Data'\. Choose one with `sheet`"):
        read(kind)
    assert read(kind, sheet="Data") == 3


def test_a_formula_needs_its_saved_value(kind):
    save(kind, {"Data": "=1+2"})
    with pytest.raises(ConfigError, match=r"formula in [AC][23] of the sheet 'Data' has no saved value"):
        read(kind)
    with zipfile.ZipFile("book.xlsx") as book:
        parts = {name: book.read(name) for name in book.namelist()}
    with zipfile.ZipFile("book.xlsx", "w") as book:
        for name, part in parts.items():
            book.writestr(name, part.replace(b"<v />", b"<v>3</v>").replace(b"<v></v>", b"<v>3</v>"))
    assert read(kind) == 3


def test_only_files_that_were_once_misread_have_a_new_digest():
    def is_as_released(path):
        return InputFile.read(Path(path)).digest == hashlib.sha256(Path(path).read_bytes()).hexdigest()

    for hidden, expected in (([], True), (["B"], True), (["A"], False)):
        save(KINDS["map"], {"A": 1, "B": 2, "C": 3}, hidden)
        assert is_as_released("book.xlsx") == expected
    for text, expected in ((b'"T" "s"\n"1" 5 "x"\n', False), (b'"","T"\n"1",5\n', True)):
        Path("t.txt").write_bytes(text)
        assert is_as_released("t.txt") == expected


def test_a_folder_made_from_a_hidden_sheet_takes_no_new_runs_and_shows_no_other_map(monkeypatch):
    save(KINDS["map"], {"Old": 2, "Data": 3}, hidden=["Old"])
    config = {"scale": 0.01, "rounds": 2, "replicates": 1, "climate.sd": 0, "landscape.habitat": "book.xlsx"}
    with monkeypatch.context() as patch:
        patch.setattr(InputFile, "_starts_hidden", False)
        evosim.run_experiment(config, out="out", quiet=True)
    arrays = evosim.load_results("out").to_xarray()
    assert ("habitat" in arrays, arrays["population"].count()) == (False, 6)
    with pytest.raises(ConfigError, match="holds results of a different config"):
        evosim.run_experiment(config, out="out", replicates=2)
