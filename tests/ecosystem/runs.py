"""Making runs, and comparing them with the twin."""

import math

from evosim.config.resolve import read_settings
from evosim.ecosystem import EcosystemSettings
from evosim.ecosystem.model import MODEL
from evosim.model_base import Request
from tests.ecosystem.twin import tables as twin_tables
from tests.ecosystem.twin.landscape import LandTwin
from tests.ecosystem.twin.run import Twin


def settings_of(config):
    return read_settings(EcosystemSettings, config)


def assert_equals_twin(config, seed=0, replicate=0, threads=1):
    """Every cell of every table, and the summary. Returns the twin."""
    settings = settings_of(config)
    outcome = MODEL.simulate(settings, Request(seed, replicate, detailed=True, threads=threads))
    twin = (LandTwin if settings.landscape else Twin)(settings, seed, replicate)
    expected = twin_tables.tables(twin)
    assert outcome.tables.keys() == expected.keys()
    for name, rows in expected.items():
        assert_same_rows(name, outcome.tables[name].to_pylist(), rows)
    assert_same_rows("summary", [outcome.summary], [twin_tables.summary(twin)])
    return twin


def assert_same_rows(table, found, expected):
    for number, (row, twin_row) in enumerate(zip(found, expected, strict=False)):
        assert list(row) == list(twin_row), f"{table} has other columns"
        if row != twin_row:
            wrong = {key: (row[key], twin_row[key]) for key in row if not _same(row[key], twin_row[key])}
            assert not wrong, f"{table}, row {number}: (kernel, twin) = {wrong} in {row}"
    assert len(found) == len(expected), f"{table} has {len(found)} rows, and the twin's has {len(expected)}"


def _same(value, other):
    if isinstance(value, float) and isinstance(other, float):
        return math.isclose(value, other, rel_tol=1e-9, abs_tol=1e-9)
    return value == other
