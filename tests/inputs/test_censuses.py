import io
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from evosim import ConfigError, EvosimWarning
from evosim.analysis import patterns
from evosim.analysis.censuses import patterns_of
from evosim.inputs.censuses import read_census

pytestmark = pytest.mark.usefixtures("workspace")
WIDE = "year,DM,NA,PP\n2001,4,0,1\n2002,2,2,0\n2004,1250,3,0\n"
LONG = "year,species,count\n2004,NA,3\n2001,DM,1\n2002,NA,2\n2001,PP,1\n2004,DM,1250\n2002,DM,2\n2001,DM,3\n"
COUNTS = {"DM": [4, 2, 1250], "NA": [0, 2, 3], "PP": [1, 0, 0]}


def read(text):
    Path("counts.csv").write_text(text, encoding="utf-8")
    return read_census("counts.csv")


def frame(text):
    return pd.read_csv(io.StringIO(text), keep_default_na=False)


def test_the_portal_rodents_have_their_known_patterns():
    known = [11.68, 724.3, 21, 0.435, 1.473, 0.185, 0.213, 0.470, 0.273]
    found = patterns("portal-rodents")
    assert list(map(round, found, [2, 1, 0, 3, 3, 3, 3, 3, 3])) == known


@pytest.mark.parametrize(
    "text",
    [
        WIDE,
        LONG,
        LONG + "2001,Total,5\n",
        "Plot 4\n\nJahr;DM;NA;PP\n2004;1 250;3;0\n2001;4;0;1\n2002;2,0;2;0\n",
        ",DM,NA,PP,Year,Total,Notes\n0,4,0,1,2001,5,wet\n1,2,2,0,2002,4,\n2,1250,3,0,2004,1253,\n",
        LONG.replace("year,species,count", "Jahr,Art,Anzahl"),
        frame(LONG).assign(plot=1)[["species", "plot", "count", "year"]].to_csv(),
    ],
)
def test_a_census_is_read_as_people_keep_it(text):
    census = read(text)
    assert census.counts.to_dict("list") == COUNTS
    assert (list(census.times), list(census.one_step), census.years) == ([2001, 2002, 2004], [True, False], 1)


def test_frames_and_workbooks_are_read_too():
    wide, long = frame(WIDE), frame(LONG)
    long.to_excel("long.xlsx", index=False)
    indexed = wide.set_index("year")
    frames = (wide[::-1], long, indexed, indexed.rename_axis(None), long.set_index(["year", "species"]))
    for source in ("long.xlsx", *frames):
        assert read_census(source).counts.to_dict("list") == COUNTS
    with pytest.raises(ConfigError, match="keep_default_na=False"):
        read_census(pd.read_csv(io.StringIO(LONG)))
    with pytest.raises(ConfigError, match="index or its first column"):
        read_census(indexed.set_axis([1, 2, 4]))


@pytest.mark.parametrize(
    "text",
    [
        "date,a\n2020-01-15,1\n2020-02-16,2\n2020-03-14,3\n2020-05-15,4\n",
        "date,a\n2020-01,1\n2020-02,2\n2020-03,3\n2020-05,4\n",
        "year,month,a\n2020,1,1\n2020,2,2\n2020,3,3\n2020,5,4\n",
        "month,a\n1,1\n2,2\n3,3\n5,4\n",
    ],
)
def test_months_are_a_twelfth_of_a_year_however_they_are_written(text):
    census = read(text)
    assert list(census.one_step) == [True, True, False]
    assert np.diff(census.times) * census.years * 12 == pytest.approx([1, 1, 2], abs=0.12)


@pytest.mark.parametrize("seed", range(12))
def test_uneven_dates_keep_the_real_calendar(seed):
    days = np.cumsum(np.random.default_rng(seed).integers(20, 42, 14))
    census = read_census(pd.DataFrame({"date": np.datetime64("2001-01-05") + days, "a": 1}))
    assert census.times == pytest.approx(2001 + (4 + days) / 365.25, abs=0.05)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (WIDE.replace("2,2,0", "2,-2,0"), "3.*NA.*can't be negative"),
        (WIDE.replace("2,2,0", "2,,0"), "is empty. Does that mean 0"),
        (WIDE.replace("2,2,0", "2,NA,0"), "is 'NA'. Does that mean 0"),
        (WIDE.replace("1250", "1.250"), "write 1250"),
        (WIDE.replace("2002", "2001"), "repeats the time 2001"),
        (WIDE.replace("PP", "DM"), "name of its own"),
        (LONG + "2002,dm,1\n", "line 9: has 'dm', and an earlier row 'DM'"),
        (WIDE + "Total,1256,5,1\n", "can't be read as a time"),
        ("year,a\n2001,4\n", "fewer than two times"),
        ("year,species,count\n2001,a,4\n2001,b,2\n", "fewer than two times"),
        ("year,a\n2001,0\n2002,0\n", "no individuals"),
        ("year,species\n2001,a\n2002,b\n", "called count"),
        ("year,plot,species\n2001,7,a\n2002,9,b\n", "called count"),
    ],
)
def test_a_mistake_is_named(text, words):
    with pytest.raises(ConfigError, match=words):
        read(text)


def test_patterns_worked_out_on_paper_leave_out_empty_times_and_unseen_species():
    with pytest.warns(EvosimWarning, match="no taylor_exponent, which needs two species"):
        found = patterns(frame("time,a,b,c\n1,3,1,0\n2,2,0,0\n3,0,0,0\n4,1,5,0\n"))
    synchrony = 4 / (1 + math.sqrt(7)) ** 2
    expected = [5 / 3, 4, 2, (3 / 4 + 1 + 5 / 6) / 3, math.nan, 1 / 2, 2 / 6, 2 / 4, synchrony]
    assert list(found) == pytest.approx(expected, nan_ok=True)


@given(arrays(float, (7, 4), elements=st.integers(0, 5)))
def test_patterns_ignore_the_order_of_species_and_the_direction_of_time(counts):
    found, turned = (patterns_of(one, np.ones(6, bool)) for one in (counts, counts[::-1, ::-1]))
    assert found == pytest.approx(turned, nan_ok=True, abs=1e-9)
    assert not any(found[name] > 1 + 1e-9 for name in ("dominance", "turnover", "change", "synchrony"))
