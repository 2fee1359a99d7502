import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evosim.analysis import chance_of_lasting, collapse_risk, drift, event_response


def test_collapse_risk_counts_the_runs_with_a_collapse_round():
    summary = pd.DataFrame({"replicate": range(8), "collapse_round": pd.array([5, 9] + [None] * 6, "Int64")})
    row = collapse_risk(summary).iloc[0]
    assert (row["risk"], row["n"]) == (0.25, 8)
    assert (row["low"], row["high"]) == pytest.approx(stats.binomtest(2, 8).proportion_ci(method="wilson"))


@pytest.mark.parametrize(
    ("values", "flagged"),
    [
        ([0.10, 0.12, 0.11], True),
        ([-0.10, -0.12, -0.11], True),
        ([0.3, -0.2, 0.25], False),
        ([0.001, 0.0011, 0.0012], False),
        ([0.5], False),
    ],
)
def test_only_a_clear_drift_is_flagged(values, flagged):
    assert (
        drift(pd.DataFrame({"replicate": range(len(values)), "species_drift": values}))["drifting"].item()
        == flagged
    )


def test_lasting_is_judged_at_each_runs_own_last_round():
    rows = [
        ("short", 0, 5, 3),
        ("short", 0, 10, 0),
        ("short", 1, 10, 2),
        ("long", 0, 10, 2),
        ("long", 0, 20, 0),
    ]
    introduced = pd.DataFrame(rows, columns=["scenario", "replicate", "round", "species"])
    table = chance_of_lasting(introduced.assign(name="wolf", population=1))
    assert table[["scenario", "chance", "n"]].to_numpy().tolist() == [["short", 0.5, 2], ["long", 0, 1]]


def run_with(after, replicate=0):
    """Steady at 100 until an event in rounds 30 and 31."""
    population = [0] * 10 + [100] * 20 + after
    return pd.DataFrame({"replicate": replicate, "round": range(len(population)), "population": population})


@pytest.mark.parametrize(
    ("after", "until", "resistance", "recovery"),
    [
        ([60, 40, 30, 94, 95, 10], math.inf, 0.4, 3),
        ([99, 98, 50], math.inf, 0.98, 0),
        ([99, 40, 80], math.inf, 0.4, math.inf),
        ([60, 40, 70, 100], 33, 0.4, math.inf),
    ],
)
def test_resistance_and_recovery_of_one_run(after, until, resistance, recovery):
    row = event_response(run_with(after), 30, 2, until=until).iloc[0]
    assert (row["resistance"], row["recovery"]) == (resistance, recovery)


def test_runs_that_never_recover_stay_in_the_median():
    runs = [run_with([50] * (2 + wait) + [100], wait) for wait in range(6)]
    runs += [run_with([50] * 20, replicate) for replicate in range(6, 9)]
    row = event_response(pd.concat(runs, ignore_index=True), 30, 2).iloc[0]
    # Of nine values, the sign test's interval runs from the second to the eighth.
    assert row[["recovery", "recovery_low", "recovery_high", "recovered", "n"]].tolist() == [
        5,
        2,
        math.inf,
        6,
        9,
    ]


@pytest.mark.parametrize("start", [0, 5, 500])
def test_an_event_with_no_life_before_it_or_no_round_in_it_is_not_measured(start):
    row = event_response(run_with([50, 50]), start, 2).iloc[0]
    assert row["n"] == 0
    assert np.isnan(row["resistance"])
    assert np.isnan(row["recovery"])
