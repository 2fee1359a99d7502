import numpy as np
import pandas as pd
import pytest

from evosim.analysis import sobol_indices
from evosim.experiment.definition import define

AXES = ["climate.mean", "climate.trend", "exposure.size_effect"]
# Ishigami and Homma's function with a = 7 and b = 0.1.
V1, V2, V13 = (1 + 0.1 * np.pi**4 / 5) ** 2 / 2, 49 / 8, 0.01 * np.pi**8 * (1 / 18 - 1 / 50)
FIRST, TOTAL = np.array([[V1, V2, 0], [V1 + V13, V2, V13]]) / (V1 + V2 + V13)


def ishigami(x):
    return np.sin(x[0]) + 7 * np.sin(x[1]) ** 2 + 0.1 * x[2] ** 4 * np.sin(x[0])


def runs_of(function, samples, replicates=1, seed=0):
    """At the very points that an experiment would visit."""
    vary = {key: {"from": -np.pi, "to": np.pi} for key in AXES}
    sweep = define({"seed": seed, "sweep": {"design": "sensitivity", "samples": samples, "vary": vary}}).sweep
    x = (
        (np.array([[at for _, at in sweep.positions(point)] for point in range(sweep.size)]).T - 0.5)
        * 2
        * np.pi
    )
    each = [
        pd.DataFrame({"point": range(sweep.size), "replicate": r, "y": function(x)})
        for r in range(replicates)
    ]
    return pd.concat(each, ignore_index=True)


def test_the_indices_of_the_ishigami_function_are_recovered():
    table = sobol_indices(runs_of(ishigami, 4096).sample(frac=1, random_state=0), "y", AXES, 4096)
    np.testing.assert_allclose(table["first"], FIRST, atol=0.02)
    np.testing.assert_allclose(table["total"], TOTAL, atol=0.02)
    assert (table["total_high"] - table["total_low"]).between(0.01, 0.15).all()
    assert table["reason"].isna().all()
    assert table["noise_floor"].isna().all()


def test_the_intervals_cover_the_true_indices():
    tables = pd.concat(
        [sobol_indices(runs_of(ishigami, 128, seed=seed), "y", AXES, 128) for seed in range(20)]
    )
    for name, truth in (("first", FIRST), ("total", TOTAL)):
        truths = np.tile(truth, 20)
        assert ((tables[f"{name}_low"] <= truths) & (truths <= tables[f"{name}_high"])).mean() >= 0.92


def test_the_noise_floor_is_the_total_index_of_a_setting_that_does_nothing():
    rng = np.random.default_rng(6)
    runs = runs_of(lambda x: x[0] + rng.normal(0, 2, x.shape[1]) + rng.normal(0, 10), 1024, replicates=4)
    table = sobol_indices(runs, "y", AXES, 1024)
    floor = 1 / (1 + np.pi**2 / 3)
    assert table["noise_floor"][0] == pytest.approx(floor, abs=0.02)
    np.testing.assert_allclose(table["total"][1:], floor, atol=0.03)


def test_a_replicate_with_gaps_is_left_out():
    runs = runs_of(ishigami, 16, replicates=2)
    pd.testing.assert_frame_equal(
        sobol_indices(runs[:-1], "y", AXES, 16), sobol_indices(runs[:80], "y", AXES, 16)
    )


@pytest.mark.parametrize(
    ("change", "samples", "reason"),
    [
        (lambda runs: runs, None, "design: sensitivity"),
        (lambda runs: runs[1:], 16, "unfinished"),
        (lambda runs: runs[:0], 16, "unfinished"),
        (lambda runs: runs.assign(y=0.1), 16, "does not vary"),
        (lambda runs: runs.assign(y=runs["y"].where(runs["point"] != 3)), 16, "undefined in 1 of"),
    ],
)
def test_what_has_no_indices_gets_a_reason(change, samples, reason):
    table = sobol_indices(change(runs_of(ishigami, 16)), "y", AXES, samples)
    assert table["reason"].str.contains(reason).all()
    assert table[["first", "total"]].isna().all(axis=None)
