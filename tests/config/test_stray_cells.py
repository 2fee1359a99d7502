"""What spreadsheets leave in maps and counts is passed over or refused, and never misread."""

import pytest

from evosim.config.errors import ConfigError
from evosim.config.files import InputFile
from evosim.inference.observed import read_observed
from evosim.inputs.maps import read_map


def counts(text):
    return read_observed(InputFile("counts.csv", text), {"round": "int", "population": "int"}, {}, 100)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#DIV/0!,2\n3,4\n", "line 1: '#DIV/0!' is not a number"),
        ("1,2,\n3,4,\n", "ends in an empty row or column"),
        ("1,2\n3,4\n,\n", "ends in an empty row or column"),
    ],
)
def test_in_a_map(text, message):
    with pytest.raises(ConfigError, match=message):
        read_map(InputFile("map.csv", text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("round,population\n1,5\n#REF!,6\n2,7\n", "'#REF!'"),
        ("round;population\n1;1.200\n2;990\n", "write 1200"),
    ],
)
def test_in_counts(text, message):
    with pytest.raises(ConfigError, match=message):
        counts(text)


def test_counts_may_have_remarks():
    assert counts("round,population,Remarks\n1,5,wet\n").to_dict("list") == {"round": [1], "population": [5]}
