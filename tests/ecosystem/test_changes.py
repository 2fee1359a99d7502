"""Changes during a run: what they do, what they leave alone, and what is refused."""

import pickle

import pandas as pd
import pytest

import evosim
from tests.ecosystem.designed import carnivore, designed, herbivore
from tests.ecosystem.runs import settings_of

BASE = {"rounds": 40, "scale": 0.05, "climate": {"period": 20, "terms": 4, "amplitude": 0.5}}
FLAT = {"rounds": 12, "species.initial": 0, "species.arrivals": 0, "climate.amplitude": 0}


def changed(config, *changes, **overrides):
    return evosim.simulate(config, {"changes": list(changes), **overrides})


def test_until_a_change_the_run_is_the_same_and_afterwards_it_is_paired():
    values = {"climate.amplitude": 0.9, "predation.size_pass": 0.6, "exposure.heat.horns": 3}
    plain, run = evosim.simulate(BASE), changed(BASE, {"round": 21, "set": values, "over": 5})
    pd.testing.assert_frame_equal(run.rounds[:21], plain.rounds[:21], check_exact=True)
    assert run.rounds["population"][21:].tolist() != plain.rounds["population"][21:].tolist()
    assert run.rounds["climate"][25:].tolist() == pytest.approx(1.8 * plain.rounds["climate"][25:])
    assert run.species["traits"].equals(plain.species["traits"])


def test_a_change_to_the_same_value_changes_nothing():
    run = changed(
        BASE, {"round": 3, "set": {"climate": {"amplitude": 0.5}, "species.arrivals": 500}, "over": 9}
    )
    plain = evosim.simulate(BASE)
    for name in plain.tables:
        pd.testing.assert_frame_equal(run.table(name), plain.table(name), check_exact=True)


def test_a_ramp_takes_equal_steps_and_a_later_one_takes_over():
    up, down = ({"round": r, "set": {"climate.mean": to}, "over": n} for r, to, n in ((2, 1, 8), (6, 0, 4)))
    climate = changed(FLAT, down, up).rounds["climate"]
    assert (8 * climate).tolist() == [0, 0, 1, 2, 3, 4, 3, 2, 1, 0, 0, 0, 0]


def test_a_ramped_count_rounds_halves_up():
    up, down = ({"round": r, "set": {"species.arrivals": to}, "over": 4} for r, to in ((1, 2), (7, 0)))
    run = changed(FLAT, up, down)
    assert run.rounds["arrivals"].tolist() == [0, 1, 1, 2, 2, 2, 2, 2, 1, 1, 0, 0, 0]
    assert len(run.species) == 14
    assert run.follow(13)["round"].iloc[0] == 9


def test_new_numbers_of_a_trait_apply_to_the_living_at_once():
    config = designed([herbivore(1, 6, "heavy_fur")], rounds=4) | {
        "climate.mean": -0.8,
        "exposure.protection": 2,
    }
    for values in ({"exposure.cold.heavy_fur": 0}, {"species.disabled_traits": ["heavy_fur"]}):
        deaths = changed(config, {"round": 3, "set": values}).rounds["deaths_climate"]
        assert deaths[:3].sum() == 0
        assert deaths[3] >= 5


@pytest.mark.parametrize(
    ("removal", "gone"),
    [
        ({"diet": "carnivore"}, [2]),
        ({"body_size": 6}, [0, 2]),
        ({"trait": "horns"}, [1, 2]),
        ({"name": "species 1"}, [1]),
        ({"diet": "herbivore", "trait": "horns", "body_size": 6}, []),
        ({"share": 1}, [0, 1, 2]),
        ({"share": 0}, []),
    ],
    ids=str,
)
def test_a_removal_takes_the_species_that_match_all_its_keys(removal, gone):
    species = [herbivore(6, 6), herbivore(2, 6, "horns"), carnivore(6, 2, "horns", "hibernation")]
    config = designed(species, rounds=4, predation={"encounters": 0})
    run = changed(config, {"round": 3, "remove": removal})
    removed = run.species.query("cause == 'removed'")
    assert removed["id"].tolist() == gone
    assert (removed[["died", "rounds_survived"]] == [3, 2]).all(axis=None)
    assert run.rounds["extinctions"].tolist() == [0, 0, 0, len(gone), 0]
    assert run.rounds["deaths_removed"].sum() == sum([6, 6, 2][id_] for id_ in gone)
    assert run.summary["extinction_rate"] == 0
    assert not gone or run.summary["removed_share"] == 1


def test_the_removed_leave_no_daughters_and_a_share_is_a_chance():
    config = BASE | {"scale": 1, "rounds": 21, "descent.share": 1}
    run = changed(config, {"round": 21, "remove": {"share": 0.3}})
    removed = run.species.query("cause == 'removed'")["id"]
    assert len(removed) / run.rounds["species"][20] == pytest.approx(0.3, abs=0.025)
    assert not run.species.query("arrived == 21")["parent"].isin(removed).any()


def test_descent_can_start_midway():
    run = changed(BASE, {"round": 30, "set": {"descent.share": 1}}, **{"descent.trait_mutation": 1})
    assert run.species.dropna(subset="parent")["arrived"].min() == 30
    assert run.lineages["round"].min() == 0


def test_counts_of_removals_are_0_in_other_scenarios_and_changes_are_swept_and_replayed():
    culled = {"changes.0.remove.diet": "carnivore"}
    config = BASE | {
        "replicates": 2,
        "changes": [{"round": 10, "set": {"climate.mean": 0.1}}],
        "scenarios": {"kept": {}, "culled": culled},
        "sweep.vary": {"changes.0.set.climate.mean": [0.1, 0.3]},
    }
    results = evosim.run_experiment(config, out=False, quiet=True)
    rounds = results.table("rounds")
    assert rounds["deaths_removed"].dtype == "int64"
    assert rounds.groupby("scenario")["deaths_removed"].any().to_dict() == {"culled": True, "kept": False}
    assert (results.summary.filter(like="_share").sum(axis=1, skipna=False).round(9) == 1).all()
    assert results.replay(3).settings.changes[0].values == {("climate", "mean"): 0.3}


def test_settings_with_changes_can_go_to_another_process():
    settings = settings_of(
        {"changes": [{"round": 1, "set": {"climate.noise.sd": 1, "exposure.cold.horns": 2}}]}
    )
    assert pickle.loads(pickle.dumps(settings)) == settings


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ([{"set": {"rounds": 5}}], "changes.0.set.rounds: 'rounds' can't be changed during a run"),
        (
            [{"set": {"climate.period": 5}}],
            "'period' can't be changed during a run. Allowed: mean, amplitude",
        ),
        ([{"set": {"climate.maen": 1}}], "Did you mean 'mean'?"),
        ([{"set": {"climate.mean": 101}}], "101 is out of range"),
        ([{"set": {"climate.sd": "none"}}], "'none' is not a number"),
        ([{}], "needs `set` or `remove`"),
        ([{"remove": {"share": 1}, "over": 3}], "a removal happens at once"),
        ([{"set": {"exposure.rounding": "floor"}, "over": 3}], "not a number, so it can't be ramped"),
        ([{"set": {"climate.sd": 1}, "over": 3}], "no value to be ramped from"),
        ([{"set": {"climate.sd": 1}}, {"set": {"climate.amplitude": 1}}], "no effect once climate.sd is set"),
        ([{"remove": {"name": "moa"}}], "unknown introduction 'moa'"),
        ([{"remove": {"diet": "herbivore", "trait": "ambush"}}], "no herbivore has ambush"),
        ([{"set": {"species.body_size_weights": [1, 2]}}], "needs six numbers"),
        (
            [{"set": {"species.traits": 19, "species.excluded_traits": "horns"}}],
            "19 is more than a herbivore's",
        ),
        (
            # Allowed at both ends, but not on the way.
            [
                {"set": {"watering_hole.canopy": 0.95}, "over": 4},
                {"set": {"watering_hole.pasture": 0}, "over": 20},
            ],
            "by round 5, canopy 0.95 and pasture 0.08 are more than all the plants",
        ),
    ],
)
def test_a_change_that_cannot_be_made_is_refused_before_the_run(changes, message):
    with pytest.raises(evosim.ConfigError) as caught:
        settings_of({"changes": [{"round": 2} | change for change in changes]})
    assert message in str(caught.value)


def test_a_change_after_the_end_gets_a_warning():
    with pytest.warns(evosim.EvosimWarning, match="changes.0 comes after the run ends"):
        changed(FLAT, {"round": 13, "set": {"climate.mean": 1}})
