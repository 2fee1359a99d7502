"""The food web through the parts that all models share: experiments, questions, arrays and the explorer."""

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import evosim
from tests.experiment.jobs import assert_same_results

pytestmark = pytest.mark.usefixtures("workspace")

SMALL = {"model": "foodweb", "rounds": 12, "spin_up": 5, "species.pool": 40, "climate.sd": 0}
STUDY = SMALL | {
    "replicates": 3,
    "record.tables": ["all", "abundances"],
    "scenarios": {
        "control": {},
        "warm": {"climate.trend": 0.3},
        "land": {"landscape": {"rows": 2, "columns": 3, "gradient": 2}, "dispersal.rate": 0.2},
    },
    "sweep.vary": {"predation.intake": [30, 60]},
}


@pytest.fixture(scope="module")
def results():
    return evosim.run_experiment(STUDY, out=False, workers=1, quiet=True)


def test_a_job_that_is_resumed_with_more_workers_gives_the_same_tables(results):
    evosim.run_experiment(STUDY, out="out", replicates=1, workers=1, quiet=True)
    assert_same_results(evosim.run_experiment(STUDY, out="out", workers=3, quiet=True), results)


def test_a_cluster_gives_the_same_tables(results):
    options = {
        "processes": False,
        "protocol": "tcp",
        "n_workers": 2,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        assert_same_results(evosim.run_experiment(STUDY, out=False, client=client, quiet=True), results)


def test_scenarios_share_their_pool_and_their_spin_up(results):
    control, warm = (
        results.table("species")
        .query("scenario == @name")[["mass", "optimum", "first_population"]]
        .to_numpy()
        for name in ("control", "warm")
    )
    assert np.array_equal(control, warm)


def test_a_replay_and_the_arrays_are_the_stored_run(results):
    row = results.summary.query("scenario == 'land'").iloc[-1]
    run, arrays = results.replay(row["run"]), results.to_xarray()
    assert run.summary["mean_population"] == row["mean_population"]
    own = arrays.sel({"scenario": "land", "replicate": 2, "predation.intake": 60})
    assert own["population"].sum(["row", "column"]).values.tolist() == run.rounds["population"].tolist()
    np.testing.assert_allclose(
        own["herbivore_biomass"].mean(["row", "column"]), run.rounds["herbivore_biomass"]
    )
    assert arrays["plants"].attrs["units"] == "kg/km²"


def test_find_and_fit_recover_a_known_capacity():
    config = SMALL | {"species.pool": 0, "plants.noise": 0.1}
    options = {"out": False, "workers": 1, "quiet": True}
    vary = {"plants.capacity": (1e4, 1e5)}
    found = evosim.find(config, vary=vary, where={"mean_plants": 5e4}, within=3000, **options).estimates.iloc[
        0
    ]
    assert found["low"] < 5e4 < found["high"]
    data = pd.DataFrame({"mean_plants": [5e4]})
    fitted = evosim.fit(config, vary=vary, to=data, max_runs=130, **options).estimates.iloc[0]
    assert 4e4 < fitted["low"] < 5e4 < fitted["high"] < 6e4


@pytest.mark.parametrize("overrides", [{}, {"landscape.rows": 2}])
def test_every_slider_of_the_explorer_gives_its_run(overrides):
    explorer = evosim.explore(SMALL, overrides)
    for slider in explorer.sliders.values():
        slider.value = slider.min + slider.step
    settings = explorer.run.settings
    assert (settings.plants.capacity, settings.predation.half_saturation) == (5000, 200)
    with pytest.warns(evosim.EvosimWarning, match="period"):
        again = evosim.simulate(explorer.config, replicate=explorer.replicate)
    assert again.rounds.equals(explorer.run.rounds)
