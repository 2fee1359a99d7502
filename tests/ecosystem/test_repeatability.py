"""A run depends on its settings, seed and replicate, and on nothing else."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy._core._multiarray_umath import __cpu_dispatch__
from pandas.testing import assert_frame_equal, assert_series_equal

import evosim
from evosim.ecosystem.model import MODEL
from evosim.model_base import Request
from tests.ecosystem.runs import settings_of

pytestmark = pytest.mark.filterwarnings("ignore::evosim.EvosimWarning")

BASE = {"rounds": 60, "scale": 0.1}
EXTENDED = BASE | {
    "climate": {"trend": 0.002, "shocks": {"chance": 0.2, "strength": 0.2, "duration": 4}},
    "descent.share": 0.5,
    "introductions": [{"name": "moa", "diet": "herbivore", "body_size": 5, "round": 9, "count": 300}],
}
BY_ROUND = ("energy", "rounds", "traits", "sizes", "introduced", "lineages", "combinations")
BIRTH = ["id", "diet", "body_size", "traits", "arrived"]


@pytest.fixture(params=[BASE, EXTENDED], ids=["base", "extended"])
def config(request):
    return request.param


def as_lists(tables):
    return {name: table.to_pydict() for name, table in tables.items()}


def test_threads_give_what_one_thread_does_and_each_seed_and_replicate_differs(config):
    def play(request):
        outcome = MODEL.simulate(settings_of(config), request)
        return outcome.summary, as_lists(outcome.tables)

    requests = [Request(seed, replicate) for seed in (0, 1, 2**128 - 1) for replicate in (0, 1)]
    alone = [play(request) for request in requests]
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(play, requests)) == alone
    assert len({summary["mean_population"] for summary, _ in alone}) == len(requests)


@pytest.mark.parametrize("every", [2, 7, 60, 1000])
def test_thinning_keeps_rows_of_the_full_tables(config, every):
    full, thinned = evosim.simulate(config), evosim.simulate(config, {"record.every": every})
    assert_series_equal(thinned.summary, full.summary, check_exact=True)
    for name in full.tables:
        expected = full.table(name)
        if name in BY_ROUND:
            expected = expected[expected["round"].isin([*range(0, 60, every), 60])]
        assert thinned.table(name).to_csv(index=False) == expected.to_csv(index=False), name


def test_the_burn_in_changes_only_the_summary(config):
    full, late = evosim.simulate(config), evosim.simulate(config, {"record.burn_in": 45})
    for name in full.tables:
        assert_frame_equal(late.table(name), full.table(name), check_exact=True)
    assert late.summary["mean_species"] == pytest.approx(full.rounds["species"][46:].mean())


def test_each_table_is_the_same_when_it_is_the_only_one_kept(config):
    full = MODEL.simulate(settings_of(config), Request(detailed=True))
    for kept in [[], *([name] for name in full.tables)]:
        outcome = MODEL.simulate(settings_of(config | {"record.tables": kept}), Request())
        assert outcome.summary == full.summary
        assert as_lists(outcome.tables) == as_lists({name: full.tables[name] for name in kept})


@pytest.mark.parametrize("chunk", [1, 7, 59])
def test_the_length_of_a_chunk_changes_nothing(config, chunk):
    settings = settings_of(config)
    whole = MODEL.simulate(settings, Request(5, 2, detailed=True)).tables
    run = MODEL.begin(settings, Request(5, 2, detailed=True))
    for last in [*range(0, 60, chunk), 60]:
        run.play_to(last)
    for name in whole:
        assert run.table(name).equals(whole[name]), name


def test_a_longer_run_begins_with_the_shorter_one(config):
    short, long = evosim.simulate(config), evosim.simulate(config, {"rounds": 97})
    for name in set(BY_ROUND) & set(short.tables):
        beginning = long.table(name).query("round <= 60")
        assert beginning.to_csv(index=False) == short.table(name).to_csv(index=False), name
    dead = [run.species[run.species["died"].le(60).fillna(False)] for run in (short, long)]
    assert dead[0].to_csv() == dead[1].to_csv()


def test_progress_rises_to_the_whole_and_can_stop_a_run():
    settings, fractions = settings_of({"rounds": 10_000, "scale": 0.01}), []
    MODEL.simulate(settings, Request(progress=fractions.append))
    assert len(fractions) > 2
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1

    def interrupt(fraction):
        raise KeyboardInterrupt(fraction)

    with pytest.raises(KeyboardInterrupt) as stop:
        MODEL.simulate(settings, Request(progress=interrupt))
    assert stop.value.args[0] < 1


@pytest.mark.parametrize(
    "change",
    [{"exposure.severity": 2}, {"predation.encounters": 1}, {"species.disabled_traits": ["hard_shell"]}],
    ids=str,
)
def test_scenarios_share_their_climate_hole_and_newcomers(change):
    one, other = evosim.simulate(BASE, replicate=3), evosim.simulate(BASE, change, replicate=3)
    assert_frame_equal(one.rounds[["climate", "food_supply"]], other.rounds[["climate", "food_supply"]])
    assert_frame_equal(one.species[BIRTH], other.species[BIRTH])
    assert not one.rounds["population"].equals(other.rounds["population"])


def test_a_rounds_first_newcomers_are_the_same_however_many_arrive():
    few, many = (evosim.simulate({"rounds": 20, "scale": scale}).species for scale in (0.01, 0.03))
    few, many = (table.groupby("arrived").head(5)[BIRTH[1:]] for table in (few, many))
    assert few.to_numpy().tolist() == many.to_numpy().tolist()


def test_another_climate_has_the_same_waves_and_hole_draws():
    config = {"rounds": 60, "species": {"initial": 0, "arrivals": 0}, "watering_hole.size": 10**9}
    mild, wild = (evosim.simulate(config, {"climate.amplitude": m}).rounds[1:] for m in (0.3, 0.9))
    assert np.allclose(wild["climate"], 3 * mild["climate"], rtol=0, atol=1e-12)
    assert np.allclose(*(rounds["food_supply"] / (1 - rounds["climate"].abs()) for rounds in (mild, wild)))


def test_without_avx_512_only_the_last_digits_of_real_numbers_differ(tmp_path):
    """On a processor that lacks it anyway, both runs are the same."""
    config = {"rounds": 200, "scale": 0.1, "climate.decay": 1.05, "replicates": 2}
    code = f"import evosim; evosim.run_experiment({config}, out='out', quiet=True)"
    off = " ".join(name for name in __cpu_dispatch__ if "512" in name or name == "X86_V4")
    subprocess.run(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=os.environ | {"NPY_DISABLE_CPU_FEATURES": off},
        check=True,
    )
    results = evosim.load_results(tmp_path / "out")
    run = results.replay(1)
    for name in results.tables:
        stored = results.table(name, runs=1)[run.table(name).columns]
        pd.testing.assert_frame_equal(stored, run.table(name), rtol=1e-12, atol=1e-12)


def test_a_copy_of_settings_works_out_its_own_rules():
    usual = settings_of(BASE | {"energy": "free"})
    before = MODEL.simulate(usual, Request())
    copied = usual.model_copy(update={"energy": "conserved"})
    fresh = MODEL.simulate(settings_of(BASE | {"energy": "conserved"}), Request())
    assert MODEL.simulate(copied, Request()).summary == fresh.summary != before.summary
    assert "energy" in copied.kept_tables(True)
    assert usual == settings_of(BASE | {"energy": "free"})
