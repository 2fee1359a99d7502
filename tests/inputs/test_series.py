"""Measured series, from tables as people download and save them."""

import codecs
from datetime import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

import evosim
from evosim.cli.app import commands
from evosim.inputs import times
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
    return plan.case(0)[0].climate.series.shifts.tolist(), plan.warnings


SAVED_OTHERWISE = {
    "clean": CLEAN,
    "a title": "Temp °C by Year, at the lake\n\n" + CLEAN,
    "comments": '# Year, "Temp\n' + HEADER + "# a remark, with, commas\n" + "".join(ROWS),
    "R's row names": '"Year" "Temp °C"\n'
    + "".join(f'"{n}" {row.replace(",", " ")}' for n, row in enumerate(ROWS)),
    "a title in quotes": '"Lake"\n"Year","Temp °C"\n' + "".join(ROWS),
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
        ("30-Dec-99", "31-Dec-99", "01-Jan-00", "02-Jan-00"),
        ("15.04.2017 22:00", "15.04.2017 23:00", "16.04.2017 00:00", "16.04.2017 01:00"),
        ("4/15/2017 11:00 AM", "4/15/2017 12:00 PM", "4/15/2017 1:00 PM", "4/15/2017 2:00 PM"),
        ("2040-02-27", "2040-02-28", "2040-03-01", "2040-03-02"),
        ("2041-02-28", "2041-02-29", "2041-02-30", "2041-03-01"),
        ("2020.11", "2020.12", "2021.01", "2021.02"),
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
    values, (warning,) = read(SAVED_OTHERWISE["newest first"], "column: Temp °C")
    assert values == VALUES[::-1]
    assert warning.endswith("Year doesn't rise evenly. Set `time`")


@pytest.mark.parametrize("code", ["-99", "-99.90", "-9.99", "-8888", "99.9", "9999", "-32768", "1e20"])
def test_a_value_that_looks_like_a_code_asks_for_missing(code):
    coded = CLEAN.replace("0.5", code)
    assert f"line 3: Temp °C: {code} looks like a code" in mistake_in(config_for(coded))
    keys = f"column: Temp °C, missing: [{float(code)}]"
    assert "set `gaps: interpolate`" in mistake_in(config_for(coded, keys))
    assert read(coded, f"{keys}, gaps: interpolate")[0] == [-0.25, 0.4375, 1.125, 2]
    assert read(coded, "column: Temp °C, missing: [], scale: 1e-20")[0][1] == pytest.approx(
        float(code) * 1e-20
    )


@pytest.mark.parametrize("values", [[-8, -9.99, -11], [97, 98, 99], [6.1, 8.88, 7.7], [5, 77, 88]])
def test_ordinary_values_are_no_codes(values):
    assert read("T\n" + "".join(f"{value}\n" for value in values), "column: T") == (values, [])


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
        ("".join(ROWS[1:]), "", ": has 1 value in Temp °C; a series needs two or more"),
        (CLEAN, "", ": is empty"),
    ],
)
def test_a_mistake_in_a_series_names_its_row(old, new, message):
    assert mistake_in(config_for(CLEAN.replace(old, new))).startswith(f"t.csv{message}")


def test_a_comma_that_could_mean_two_things_is_not_guessed():
    assert "write 1250 or 1.250" in mistake_in(config_for('Year,Temp °C\n1,"1,250"\n2,2\n'))
    assert "write 1250 or 1.250" in mistake_in(config_for("T\n1,250\n2\n", "column: T"))


def test_a_mistake_names_the_file_that_has_it_and_not_an_earlier_copy():
    config = config_for(CLEAN.replace("0.5", "warm"))
    assert mistake_in(config).startswith("t.csv")
    Path("t.csv").rename("u.csv")
    assert mistake_in(config.replace("t.csv", "u.csv")).startswith("u.csv")
    assert mistake_in(config).startswith("my.yaml, line 3: climate.series.file: t.csv: can't be read")


def test_rounds_default_to_what_the_series_covers_and_cannot_be_more():
    config = config_for(CLEAN, "column: Temp °C, rounds_per_row: 5")
    assert plan_of(config).case(0)[0].rounds == 15
    assert plan_of(config + "rounds: 7").case(0)[0].rounds == 7
    assert "rounds: 16 is more than t.csv covers. Allowed: 1 to 15" in mistake_in(config + "rounds: 16")
    swept = plan_of(config, axes=["climate.series.rounds_per_row=1,2"])
    assert [swept.case(cell)[0].rounds for cell in (0, 1)] == [3, 6]


def test_the_series_is_scaled_shifted_and_interpolated():
    Path("my.yaml").write_text(
        config_for(CLEAN, "column: Temp °C, scale: 2, offset: 1, rounds_per_row: 2"), "utf-8"
    )
    climate = evosim.climates("my.yaml", replicates=1)["climate"]
    assert climate.tolist() == [0.5, 1.25, 2, 2.625, 3.25, 4.125, 5]


#: A file, its settings, and its values.
TOLD = {
    "a sentence and then names in comments": (
        "# The lake temp here\n#\n# yr  temp  sd  n\n 1990  0.1  0.5  3\n 1991  0.2  0.5  3\n",
        "column: temp, header: 3",
        [0.1, 0.2],
    ),
    "names with commas over rows with spaces": (
        "% Year, Month, Anomaly\n\n 1990 12 0.1\n 1991 1 0.2\n 1991 2 0.4\n",
        "column: 3, time: [1, 2], header: none",
        [0.1, 0.2, 0.4],
    ),
    "names with semicolons": ("Jahr;Ost;West;\n1990  1  2\n1991  3  4\n", "column: 3, header: none", [2, 4]),
    "years without a name": (
        "      MAY  YEAR\n1991  9  7.5\n1990  8  7.1\n",
        "column: YEAR, time: 1",
        [7.1, 7.5],
    ),
    "aligned names with spaces": ("Year  Mean temp\n1990  0.1\n1991  0.2\n", "column: Mean temp", [0.1, 0.2]),
    "units, flags and remarks": (
        "yyyy mm tmin sun\n     degC hours\n1990 1 1.5* ---\n1990 2 2.5 40# Provisional\n"
        "\nAll in whole degrees.\n",
        "column: tmin",
        [1.5, 2.5],
    ),
    "years by months, the last unfinished": (
        "1990 1991\n1990  1  2  3  4\n1991  5  6  7  8\n1992  9  1\n  -99.9\nMade by hand\n",
        "header: none, column: [2, 3, 4, 5]",
        [1, 2, 3, 4, 5, 6, 7, 8, 9, 1],
    ),
    "numbered months": ("Year,1,2\n1990,3,4\n1991,5,6\n", "column: [1, 2], header: 1", [3, 4, 5, 6]),
    "numbered months beside a named time": ("Year,1,2\n1990,3,4\n", "column: [1, 2], time: Year", [3, 4]),
    "no header and decimal commas": ("1990;0,5\n1991;1,5\n", "header: null, column: 2", [0.5, 1.5]),
    "one column of decimal commas": ("T\n4,25\n3\n2\n0,5\n", "column: T", [4.25, 3, 2, 0.5]),
    "a title with as many words": (
        "T by Year\n# Year T n\n1990 1 5\n1991 2 5\n",
        "column: T, header: 2",
        [1, 2],
    ),
    "a chosen header": ("a,b\nb,a\n1,2\n3,4\n", "header: 2, column: b", [1, 3]),
    "a repeated header after a comment": ("a,b\n# so\n1,2\na,b\n3,4\n", "column: b", [2, 4]),
    "ages": ("AgeBP,T\n0,1\n50,2\n100,3\n", "column: T, ages: true", [3, 2, 1]),
    "no ages after all": ("age,T\n0,1\n50,2\n100,3\n", "column: T, ages: false", [1, 2, 3]),
    "uneven ages": ("ka,T\n0,0\n1,1\n5,9\n", "column: T, time: ka, ages: true, step: 2", [9, 5, 1]),
    "uneven dates": (
        "d,T\n2020-02-27,0\n2020-03-02,8\n2020-03-03,9\n",
        "column: T, time: d, step: 2",
        [0, 4, 8],
    ),
    "days of the year": (
        "Y,DOY,T\n2021,1,3\n2020,365,1\n2020,366,2\n",
        "column: T, time: [Y, DOY]",
        [1, 2, 3],
    ),
    "quarters": ("Y,Q,T\n2020,3,1\n2020,4,2\n2021,1,3\n", "column: T, time: [Y, Q]", [1, 2, 3]),
    "a date and an hour": (
        "d,h,T\n2020-01-01,23:00,1\n2020-01-02,00:00,2\n2020-01-02,01:00,3\n",
        "column: T, time: [d, h]",
        [1, 2, 3],
    ),
    "short rows, aligned": (
        " Bag  Age  Salt     T\n   1    0\n   2   10         0.2\n   3   20  -384  0.1\n",
        "column: T, time: Age, ages: true",
        [0.1, 0.2],
    ),
    "a value under an empty cell's neighbour": (
        " Bag  Salt     T\n   1  -380   0.4\n   2         0.2\n   3  -384   0.1\n",
        "column: Salt, gaps: interpolate, scale: 0.25",
        [-95, -95.5, -96],
    ),
    "stars that run into a value": (
        "Year  Jan  Feb  Mar  Ann\n1990    1    2    3    2\n1991    4    5*****  ***\n",
        "column: [Jan, Feb, Mar]",
        [1, 2, 3, 4, 5],
    ),
    "R's row names and a last column of text": (
        '"y"\t"T"\t"site"\n"a"\t1990\t1\t"x"\n"b"\t1991\t2\t"x"\n',
        "column: T, time: y",
        [1, 2],
    ),
    "a repeated age": (
        "BP,T\n0,1\n10,2\n10,4\n20,7\n",
        "column: T, time: BP, ages: true, step: 10, repeats: average",
        [7, 3, 1],
    ),
    "calendar years by tens": ("t,T\n1990,2\n1980,1\n", "column: T, time: t", [1, 2]),
    "a title that is as wide as decimal commas": ("T, by Year\nT\n0,5\n-1,25\n", "column: T", [0.5, -1.25]),
    "minus nan": ("T\n-nan\n1\n2\n", "column: T", [1, 2]),
    "a letter for missing": ("T\n1\nM\n3\n", "column: T, missing: M, gaps: interpolate", [1, 2, 3]),
}


@pytest.mark.parametrize("kind", TOLD)
def test_a_published_shape_is_read_once_it_is_told(kind):
    content, keys, values = TOLD[kind]
    assert read(content, keys)[0] == values


DAYS = "YEAR,DOY,T\n2020,3,1\n2020,4,2\n2021,1,3\n2021,2,4\n"


@pytest.mark.parametrize(
    ("content", "keys", "advice"),
    [
        ("Time (ka)\tT\n0\t1\n1\t2\n", "column: T", "Set `ages: true`"),
        ("n,cal_yr_BP,T\n1,0,1\n2,10,2\n", "column: T, time: cal_yr_BP", "Set `ages: true`"),
        ("t,T\n0,1\n1,2\n5,3\n", "column: T, time: t", "Set `step`"),
        ("EDC3,T\n-40,1\n10,2\n60,3\n", "column: T, time: EDC3", "Set `ages: true`"),
        ("t,T\n0,1\n1,2\n5,3\n", "column: T, time: t, step: 1", "Set `ages: true`"),
        ("BP,T\n0,1\n0,2\n5,3\n", "column: T, time: BP, ages: true, step: 5", "`repeats: average`"),
        ("# " + CLEAN, "column: Year", "set `header: 1`"),
        ("# Monthly sea level\n1990 1 0.3\n1990 2 0.4\n", "column: monthly", "set `header: none`"),
        ("Jahr;Ost;West;\n1990  1  2\n1991  3  4\n", "column: West", "`header: none`"),
        ("% Year, Month, T\n 1990 12 0.1\n 1991 1 0.2\n", "column: T, header: 1", "`header: none`"),
        ("Year,1,2\n1990,3,4\n1991,5,6\n", "column: [1, 2]", "set `header: 1`"),
        ("sea,a,1,x\nsea,b,2,x\nsea,c,3,x\n", "column: 1", "`header: none`"),
        ("T by Year\n# Year T n\n1990 1 5\n1991 2 5\n", "column: T", "set `header: 2`"),
        ("y;y;a;b\n1990  1  2\n1991  3  4\n", "column: a", "`header: none`"),
        ("y;y;a;b\n1990  1  2  NA\n1991  3  4  NA\n", "column: a", "`header: none`"),
        ("y a b\n1990 1 2\n1991 3\n1992 5 6\n", "column: a", "line 3: has 2 cells"),
        (DAYS, "column: T, time: DOY", "Set `time: [YEAR, DOY]`"),
        ("1990 1 0.5\n1990 2 0.7\n1990 3 0.1\n", "column: 1", "set `header: none`"),
        ("# Each row is a year\n1990 3\n1991 4\n", "column: year", "set `header: none`"),
        ("sea,1990,1\nsea,1991,2\nsea,1992,3\n", "column: 1", "`header: none`"),
        ("a b\n1 2 3\n4 5 6\n", "column: b", "has 3 cells, but the header on line 1 has 2"),
        ("d,T\n01/02/2020,1\n02/01/2020,2\n", "column: T, time: d", "may have its day or its month first"),
        (CLEAN, "column: Year, header: 9", "has nothing on line 9"),
        (CLEAN, "column: Year, sheet: 1", "is not a workbook"),
        (CLEAN, "column: Year, step: 1", "needs `time`"),
        (CLEAN, "column: Temp °C, time: Year, step: 5", "a `step` of 5 gives 1 value"),
        (CLEAN, "values: [1, 2]", "`values` takes the file's place"),
        (CLEAN, "time: Year", "climate.series.column: is missing"),
    ],
)
def test_what_is_not_plain_is_refused_with_the_way_out(content, keys, advice):
    assert advice in mistake_in(config_for(content, keys))


def replayed_climate(series):
    config = {"scale": 0.01, "replicates": 1, "climate": {"amplitude": 0, "series": series}}
    results = evosim.run_experiment(config, out="out", quiet=True, overwrite=True)
    return evosim.load_results(results.folder).replay(0).rounds["climate"].tolist()


@pytest.mark.parametrize(
    "holder", [list, np.array, pd.Series, lambda v: pd.Series(v, list("abc"), "Float64")]
)
def test_values_can_be_given_in_place_of_a_file(holder):
    assert replayed_climate({"values": holder([0.25, np.nan, 0.75]), "gaps": "interpolate"}) == [
        0.25,
        0.5,
        0.75,
    ]


def test_a_workbook_is_read_by_sheet_and_kept_with_the_results():
    book = openpyxl.Workbook()
    for row in (["Our lake"], [], ["Day", "T"], [datetime(2020, 1, 2), 0.5], [datetime(2020, 1, 1), 0.25]):
        book.active.append(row)
    other = book.create_sheet("Sea, warm")
    for row in (["T"], [0.1], [0.2]):
        other.append(row)
    book.save("t.xlsx")
    assert replayed_climate({"file": "t.xlsx", "column": "T", "time": "Day"}) == [0.25, 0.5]
    assert replayed_climate({"file": "t.xlsx", "column": "T", "sheet": "sea, warm"}) == [0.1, 0.2]
    with pytest.raises(evosim.ConfigError, match=r"unknown sheet 'x'\. Allowed: Sheet, Sea, warm"):
        replayed_climate({"file": "t.xlsx", "column": "T", "sheet": "x"})
    Path("t.xlsx").write_bytes(Path("t.xlsx").read_bytes()[:200])
    with pytest.raises(evosim.ConfigError, match="can't be read as a workbook"):
        replayed_climate({"file": "t.xlsx", "column": "T"})


@pytest.mark.parametrize("command", ["check", "climate"])
def test_the_commands_say_how_a_file_was_read(command):
    Path("my.yaml").write_text(config_for("Lake\n" + CLEAN), "utf-8")
    echo = "t.csv: header on line 2; column Temp °C; 4 values; first -0.25, last 2, range -0.25 to 2"
    assert echo in CliRunner().invoke(commands, [command, "my.yaml"]).output


def test_a_folder_whose_series_would_now_be_refused_opens_and_reports(monkeypatch):
    Path("my.yaml").write_text(config_for("age,T\n0,0.1\n1,0.2\n", "column: T") + "scale: 0.01", "utf-8")
    with monkeypatch.context() as patch:
        patch.setattr(times, "_suggests_age", lambda name: False)
        evosim.run_experiment("my.yaml", {"record.tables": []}, "out", quiet=True)
    results = evosim.load_results("out")
    assert results.report().is_file()
    with pytest.raises(evosim.ConfigError, match="ages"):
        results.replay(0)
    assert results.replay(0, {"climate.series.ages": False}).rounds["climate"].tolist() == [0.1, 0.2]
