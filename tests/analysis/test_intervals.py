import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evosim import ConfigError
from evosim.analysis import aggregate, compare, proportion, replicates_needed
from evosim.analysis.intervals import whole_replicates

TRIALS = 2000


def trials(values):
    """From [trial, replicate] to a row for each."""
    trial, replicate = np.indices(values.shape).reshape(2, -1)
    return pd.DataFrame({"trial": trial, "replicate": replicate, "y": values.ravel()})


def coverage(table, truth):
    return ((table["low"] <= truth) & (truth <= table["high"])).mean()


def test_a_mean_has_students_interval():
    values = [3.0, 5.0, 4.0, 9.0]
    row = aggregate(trials(np.array([values])), "y").iloc[0]
    assert (row["low"], row["high"]) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert (row["mean"], row["n"]) == (5.25, 4)


@pytest.mark.parametrize("replicates", [3, 20])
def test_intervals_cover_a_known_mean_95_times_in_100(replicates):
    values = np.random.default_rng(1).normal(7, 2, (TRIALS, replicates))
    assert coverage(aggregate(trials(values), "y", "trial"), 7) == pytest.approx(0.95, abs=0.015)


def test_rows_of_one_replicate_count_once():
    once = trials(np.random.default_rng(2).normal(size=(1, 5)))
    pd.testing.assert_frame_equal(aggregate(pd.concat([once] * 10), "y"), aggregate(once, "y"))


def test_one_replicate_gives_no_interval_and_a_missing_value_is_not_counted():
    table = aggregate(trials(np.array([[1.0, np.nan], [np.nan, np.nan]])), "y", "trial")
    assert table["n"].tolist() == [1, 0]
    assert table["mean"][0] == 1
    assert table[["low", "high"]].isna().all(axis=None)


def test_a_replicate_that_lacks_some_points_is_left_out_of_a_pooled_mean():
    runs = pd.DataFrame({"replicate": [0, 0, 1], "y": [1.0, 101.0, 1.0]})
    assert aggregate(whole_replicates(runs), "y")["mean"].item() == 51


def two_scenarios(first, second, second_replicates_from=0):
    later = trials(second).assign(scenario="b")
    later["replicate"] += second_replicates_from
    return pd.concat([trials(first).assign(scenario="a"), later], ignore_index=True)


def test_pairing_covers_the_difference_and_removes_shared_noise():
    rng = np.random.default_rng(3)
    shared = rng.normal(0, 100, (TRIALS, 6))
    runs = two_scenarios(shared, shared + rng.normal(2, 1, shared.shape))
    table = compare(runs, "y", {"scenario": "a"}, "trial")
    assert coverage(table, 2) == pytest.approx(0.95, abs=0.015)
    assert (table["high"] - table["low"]).max() < 6
    assert table["paired"].all()


def test_groups_that_share_no_replicate_get_welchs_interval():
    first, second = np.array([[1.0, 4, 2, 8]]), np.array([[5.0, 9, 20]])
    row = compare(two_scenarios(first, second, 100), "y", {"scenario": "a"}).iloc[0]
    expected = stats.ttest_ind(second[0], first[0], equal_var=False).confidence_interval()
    assert (row["low"], row["high"]) == pytest.approx(expected)
    assert (row["paired"], row["n"]) == (False, 3)


def test_n_counts_the_pairs_that_have_both_values():
    runs = two_scenarios(np.array([[1.0, np.nan, 3, 4]]), np.array([[2.0, 50, 6, np.nan]]))
    row = compare(runs, "y", {"scenario": "a"}).iloc[0]
    assert (row["difference"], row["n"], row["baseline_mean"]) == (2, 2, 2)


@pytest.mark.parametrize("successes", [0, 3, 10])
def test_a_proportion_has_wilsons_interval(successes):
    row = proportion(trials(np.arange(10)[None] < successes), "y").iloc[0]
    expected = stats.binomtest(successes, 10).proportion_ci(method="wilson")
    assert (row["low"], row["high"]) == pytest.approx(expected)


@pytest.mark.parametrize("within", [0.1, 0.5, 3.0, 50.0])
def test_replicates_needed_is_the_fewest_that_reach_the_precision(within):
    values = np.random.default_rng(4).normal(10, 2, (1, 8))
    needed = replicates_needed(aggregate(trials(values), "y"), within)["needed"].item()
    n = np.arange(2, 10_000)
    enough = stats.t.ppf(0.975, n - 1) * values.std(ddof=1) / np.sqrt(n) <= within
    assert needed == n[enough][0]


def test_replicates_needed_is_missing_where_it_cannot_be_known():
    table = aggregate(trials(np.array([[1.0, np.nan], [-1.0, 1.0], [2.0, 2.0]])), "y", "trial")
    assert replicates_needed(table, 0.1, relative=True)["needed"].tolist() == [pd.NA, pd.NA, 2]


def test_mistakes_are_named():
    runs = two_scenarios(np.ones((1, 2)), 2 * np.ones((1, 2)))
    for call, message in [
        (lambda: aggregate(runs, "y", "senario"), "scenario"),
        (lambda: aggregate(runs, "scenario"), "holds text"),
        (lambda: compare(runs, "y", {"scenario": "c"}), "Stored: a, b"),
        (lambda: proportion(runs, "y"), "between 0 and 1"),
        (lambda: replicates_needed(aggregate(runs, "y"), 0), "above 0"),
    ]:
        with pytest.raises(ConfigError, match=message):
            call()
