"""Measured series, from tables as people download and save them."""

import codecs
from pathlib import Path

import pytest

import evosim
from tests.config.reading import mistake_in, plan_of

pytestmark = pytest.mark.usefixtures("workspace")

CLEAN = "Year,Temp °C\n2001,-0.25\n2002,0.5\n2003,1.125\n2004,2\n"
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
VALUES = [-0.25, 0.5, 1.125, 2]


def config_for(content, keys="column: Temp °C, time: Year"):
    Path("t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return f"climate:\n  amplitude: 0\n  series: {{file: t.csv, {keys}}}\n"


def read(*arguments):
    plan = plan_of(config_for(*arguments))
    return plan.cell(0)[0].climate.series.shifts.tolist(), plan.cautions


SAVED_OTHERWISE = {
    "clean": CLEAN,
    "a title": "Temp °C by Year, at the lake\n\n" + CLEAN,
    "comments": '# Year, "Temp\n' + HEADER + "# a remark, with, commas\n" + "".join(ROWS),
    "a commented header": "# " + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,\n"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'Year,Temp °C\n2001,"-0,25"\n2002,"0,5"\n2003,"1,125"\n2004,2\n',
    "tabs": CLEAN.replace(",", "\t"),
    "aligned spaces": 'Year  "Temp °C"\n----------\n2001  -0.25\n 2002   0.5\n2003   1.125\n2004   2\n',
    "newest first": HEADER + "".join(reversed(ROWS)),
    "another case": HEADER.upper() + "".join(ROWS),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "a byte-order mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "a repeated header": HEADER + "".join(ROWS[:2]) + HEADER + "".join(ROWS[2:]),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
}


@pytest.mark.parametrize("how", SAVED_OTHERWISE)
def test_a_table_is_the_same_however_it_was_saved(how):
    assert read(SAVED_OTHERWISE[how]) == (VALUES, [])


@pytest.mark.parametrize(
    "times",
    [
        ("2020-11-01", "2020-12-01", "2021-01-01", "2021-02-01"),
        ("2020-11", "2020-12", "2021-01", "2021-02"),
        ("202011", "202012", "202101", "202102"),
        ("30.01.2021", "31.01.2021", "01.02.2021", "02.02.2021"),
        ("11/01/2020", "12/01/2020", "01/01/2021", "02/01/2021"),
        ("Nov 2020", "December 2020", "Jan 2021", "Feb 2021"),
        ("2020.875", "2020.958", "2021.042", "2021.125"),
        ("8", "9", "10", "11"),
    ],
)
def test_times_sort_as_times_and_not_as_text(times):
    rows = [f"{time},{value}\n" for time, value in zip(times, VALUES, strict=True)]
    assert read(HEADER + "".join(rows[i] for i in (2, 0, 3, 1))) == (VALUES, [])


def test_a_wide_table_with_a_title_and_stars_for_missing_values():
    table = "Means\nYear,Jan,J-D,D-N\n1950,.1,-.19,***\n1951,.2,.04,.1\n1952,.3,1.01,.2\n1953,.4,***,***\n"
    assert read(table, "column: J-D, time: Year") == (
        [-0.19, 0.04, 1.01],
        ["t.csv: dropped 1 missing value at the end of J-D"],
    )
    assert (
        read(table, "column: D-N, time: Year")[1][0] == "t.csv: dropped 1 missing value at the start of D-N"
    )


LONG = "Source,Year,Mean\nsea,2000,1\nLAND,2001,4\nsea,2001,2\nLAND,2002,5\nsea,2002,3\n"


def test_where_chooses_one_series_of_a_long_table():
    assert read(LONG, "column: Mean, time: Year, where: {source: land}") == ([4, 5], [])
    assert "choose one with `where`" in mistake_in(config_for(LONG, "column: Mean, time: Year"))
    found = mistake_in(config_for(LONG, "column: Mean, where: {Source: air}"))
    assert found == "t.csv: no row has Source = air. That column holds: sea, LAND"


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (CLEAN + "Source: our own buoy\n", "left out the footer from line 6"),
        (CLEAN + "Mean,0.84\n", "left out the footer from line 6"),
        (HEADER + "a,-\n" + "".join(ROWS), "took line 2 for units, and left it out"),
        (HEADER + ",W m-2\n" + "".join(ROWS), "took line 2 for units, and left it out"),
    ],
)
def test_rows_that_hold_no_data_are_left_out_with_a_note(content, note):
    assert read(content) == (VALUES, [f"t.csv: {note}"])


def test_without_a_time_column_rows_are_taken_as_they_stand():
    assert read(CLEAN, "column: Temp °C") == (VALUES, [])
    values, (caution,) = read(SAVED_OTHERWISE["newest first"], "column: Temp °C")
    assert values == VALUES[::-1]
    assert caution.endswith("Year doesn't rise evenly. Set `time`")


def test_a_value_that_looks_like_a_code_for_missing_is_pointed_out():
    assert "-99.9 is taken as a value" in read(CLEAN.replace("0.5", "-99.9"))[1][0]
    assert "if it marks a missing value, write NA" in mistake_in(config_for(CLEAN.replace("0.5", "-999")))
    assert read("Year,Temp °C\n1,-8\n2,-9.99\n3,-11\n")[1] == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.5", "", ", line 3: Temp °C: the value is missing ('') inside the series"),
        ("0.5", "NA", ", line 3: Temp °C: the value is missing ('NA') inside the series"),
        ("0.5", "warm", ", line 3: Temp °C: 'warm' is not a number"),
        ("-0.25", "cold", ", line 2: Temp °C: 'cold' is not a number"),
        ("0.5", "0,5", ", line 3: has 3 cells, but the header on line 1 has 2"),
        ("2003", "2002", ", line 4: repeats the time 2002 of line 3"),
        ("2004", "2005", ", line 5: the time skips from 2003 (line 4) to 2005"),
        ("2002", "soon", ", line 3: Year: 'soon' can't be read as a time"),
        ("Temp °C", "Rain", ", line 1: unknown column 'Temp °C'. Allowed: Year, Rain"),
        ("".join(ROWS[1:]), "", ": has 1 values in the column 'Temp °C'; a series needs two or more"),
        (CLEAN, "", ": is empty"),
    ],
)
def test_a_mistake_in_a_series_names_its_row(old, new, message):
    assert mistake_in(config_for(CLEAN.replace(old, new))).startswith(f"t.csv{message}")


def test_a_comma_that_could_mean_two_things_is_not_guessed():
    assert "write 1250 or 1.250" in mistake_in(config_for('Year,Temp °C\n1,"1,250"\n2,2\n'))


def test_a_mistake_names_the_file_that_has_it_and_not_an_earlier_copy():
    config = config_for(CLEAN.replace("0.5", "warm"))
    assert mistake_in(config).startswith("t.csv")
    Path("t.csv").rename("u.csv")
    assert mistake_in(config.replace("t.csv", "u.csv")).startswith("u.csv")
    assert mistake_in(config).startswith("my.yaml, line 3: climate.series.file: t.csv: can't be read")


def test_rounds_default_to_what_the_series_covers_and_cannot_be_more():
    config = config_for(CLEAN, "column: Temp °C, rounds_per_row: 5")
    assert plan_of(config).cell(0)[0].rounds == 15
    assert plan_of(config + "rounds: 7").cell(0)[0].rounds == 7
    assert "rounds: 16 is more than t.csv covers. Allowed: 1 to 15" in mistake_in(config + "rounds: 16")
    swept = plan_of(config, axes=["climate.series.rounds_per_row=1,2"])
    assert [swept.cell(cell)[0].rounds for cell in (0, 1)] == [3, 6]


def test_the_series_is_scaled_shifted_and_interpolated():
    Path("my.yaml").write_text(
        config_for(CLEAN, "column: Temp °C, scale: 2, offset: 1, rounds_per_row: 2"), "utf-8"
    )
    climate = evosim.climates("my.yaml", replicates=1)["climate"]
    assert climate.tolist() == [0.5, 1.25, 2, 2.625, 3.25, 4.125, 5]
