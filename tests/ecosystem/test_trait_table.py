"""Traits as data: each field by hand, the dealing, and the places where a trait's name can stand."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

import evosim
from evosim import ConfigError, EvosimWarning
from evosim.ecosystem import TRAITS
from evosim.ecosystem.kernel.rounds import play_rounds
from tests.ecosystem.designed import carnivore, designed, herbivore, populations
from tests.ecosystem.test_stepping import SMALL, assert_same

pytestmark = pytest.mark.usefixtures("workspace")


def eaten(config):
    return evosim.simulate(config).species["food_eaten"].tolist()


@pytest.mark.parametrize(
    ("attack", "defence", "caught"),
    [
        (0, 0, False),
        (1, 0, True),
        (0, -1, True),
        (6, 6, False),
        (6, 5, True),
        (-6, -6, False),
        (-1, -6, True),
    ],
)
def test_attack_must_exceed_defence_and_neither_goes_below_1(attack, defence, caught):
    traits = {"venom": {"attack": attack}, "spines": {"defence": defence}}
    config = designed([carnivore(3, 1, "venom"), herbivore(3, 1, "spines")], traits=traits)
    assert populations(config) == ([2, 0] if caught else [0, 2])


def test_totals_stop_at_24_and_a_pack_adds_to_that():
    traits = {name: {"attack": 6, "defence": 6} for name in "abcd"}
    prey = herbivore(1, 1, *traits)
    assert populations(designed([carnivore(6, 1, *traits), prey], traits=traits)) == [0, 2]
    assert populations(designed([carnivore(1, 1, *traits, "pack_hunting"), prey], traits=traits)) == [2, 0]


@pytest.mark.parametrize(("bites", "total"), [((2,), 3), ((-3,), 1), ((3, 3, 3), 8), ((3, -1), 3)])
def test_a_long_necks_dawn_bite_shows_the_bite(bites, total):
    traits = {f"jaw_{n}": {"bite": bite} for n, bite in enumerate(bites)}
    config = designed([herbivore(1, 20, "long_neck", *traits)], hole=0, traits=traits)
    assert eaten(config | {"species.max_population": 20}) == [total]


def test_points_are_those_of_exposure_whichever_way_they_are_written():
    cold = designed([herbivore(3, 6, "blubber")]) | {"climate.mean": -0.5}
    cold["exposure"] = {"size_effect": 0, "severity": 8, "protection": 1, "rounding": "unbiased"}
    # It loses 4 less its points, and then grows by 1.
    assert populations(cold, {"traits.blubber": {}}) == [3]
    assert populations(cold, {"traits.blubber.cold": 2, "traits.blubber.heat": 9}) == [5]
    assert populations(cold | {"traits.blubber.cold": 2}, {"exposure.cold.blubber": 1}) == [4]
    assert populations(cold | {"exposure.cold.blubber": 1}, {"traits.blubber.cold": 2}) == [5]


@pytest.mark.parametrize(
    ("senses", "disabled", "chance"),
    [([], [], 0.15), (["nose"], [], 0.5), (["nose"], ["nose"], 0.15), ([], ["stripes", "wings"], 1)],
)
def test_catch_factors_multiply_unless_they_are_countered(senses, disabled, chance):
    traits = {"stripes": {"catch": 0.3, "countered_by": "nose"}, "wings": {"catch": 0.5}, "nose": {}}
    species = [
        carnivore(2, 1, *senses) | {"count": 4000},
        herbivore(1, 6, "stripes", "wings") | {"count": 36000},
    ]
    overrides = {"predation.encounters": 1, "species.disabled_traits": disabled}
    kills = evosim.simulate(designed(species, traits=traits), overrides).rounds["deaths_predation"][1]
    # Nine seats in ten hold prey.
    assert kills / 3600 == pytest.approx(chance, abs=0.025)


def test_upkeep_adds_to_the_appetite_and_is_paid_before_the_population_eats():
    traits = {"plume": {"upkeep": 2}, "crest": {"upkeep": 6}}
    assert eaten(designed([herbivore(1, 3, "plume"), herbivore(1, 3, *traits)], traits=traits)) == [5, 9]
    assert populations(designed([herbivore(1, 3, "plume")], hole=4, traits=traits)) == [2]
    assert populations(designed([herbivore(1, 3, "plume")], hole=1, traits=traits)) == [0]
    crowd = designed([herbivore(1, 1, "plume") | {"count": 10_000}], traits={"plume": {"upkeep": 1.3}})
    assert pd.Series(eaten(crowd)).value_counts(normalize=True).to_dict() == pytest.approx(
        {2: 0.7, 3: 0.3}, abs=0.015
    )


def test_the_energy_ledger_holds_with_upkeep():
    costly = {
        "energy": "conserved",
        "descent.share": 0.5,
        "traits": {t.name: {"upkeep": 0.2} for t in TRAITS},
    }
    run = evosim.simulate(SMALL | costly)
    flows = run.energy.eval("arrived + plants - spent - lost")
    assert run.energy["stock"].diff()[1:].tolist() == flows[1:].tolist()
    assert (
        run.summary["mean_population"]
        < 0.9 * evosim.simulate(SMALL | costly | {"traits": {}}).summary["mean_population"]
    )


WEIGHTS = {"a": 0.5, "b": 1, "c": 2, "d": 6, "e": 0}
ONLY_OWN = {
    "rounds": 1,
    "climate": {"amplitude": 0},
    "traits": {name: {"weight": weight} for name, weight in WEIGHTS.items()},
    "species.excluded_traits": [trait.name for trait in TRAITS],
}


def test_traits_are_dealt_one_at_a_time_by_weight():
    dealt = evosim.simulate(ONLY_OWN, {"species": {"initial": 50_000, "arrivals": 0, "traits": 2}}).species
    expected = {}
    for first, second in permutations("abcd", 2):
        chance = WEIGHTS[first] / 9.5 * WEIGHTS[second] / (9.5 - WEIGHTS[first])
        expected[pair] = expected.get(pair := "+".join(sorted([first, second])), 0) + 50_000 * chance
    counts = dealt["traits"].value_counts()
    assert chisquare(counts[list(expected)], list(expected.values())).pvalue > 0.001


def test_a_mutation_gains_a_trait_by_weight():
    founder = herbivore(1, 1, "c") | {"name": "eve", "round": 0}
    mutants = {"share": 1, "trait_mutation": 1, "diet_mutation": 0}
    overrides = {"species": {"initial": 0, "arrivals": 30_000, "traits": 1}, "descent": mutants}
    counts = (
        evosim.simulate(ONLY_OWN | {"introductions": [founder]}, overrides)
        .species["traits"][1:]
        .value_counts()
    )
    assert chisquare(counts[["a", "b", "d"]], np.array([0.5, 1, 6]) * 4000).pvalue > 0.001


def test_restating_every_number_changes_nothing_and_new_numbers_compile_nothing():
    fields = ("cold", "heat", "attack", "defence", "bite", "upkeep", "catch", "countered_by", "weight")
    restated = {t.name: {key: getattr(t, key) for key in fields} for t in TRAITS}
    config = SMALL | {"descent.share": 0.5}
    assert_same(evosim.simulate(config), evosim.simulate(config | {"traits": restated}))
    evosim.simulate(config | {"traits": {"wings": {"catch": 0.2, "upkeep": 1, "weight": 3}}})
    assert len(play_rounds.signatures) == 1


def test_the_order_of_own_traits_changes_nothing():
    traits = {"wings": {"catch": 0.2}, "Acid": {"attack": 2}}
    assert_same(
        *(evosim.simulate(SMALL | {"traits": dict(order(traits.items()))}) for order in (list, reversed))
    )


def test_new_numbers_reach_the_living_and_a_world_carries_its_own_traits():
    config = designed([herbivore(1, 6, "Long Tail") | {"round": 0}], traits={"Long Tail": {}}, rounds=4)
    world = evosim.start(config).advance(1).set({"traits.long_tail.upkeep": 4}, over=2).advance(1)
    world = evosim.resume(world.save("w.evosim"))
    assert world.community["traits"].tolist() == ["Long Tail"]
    assert world.finish().rounds.eval("food_supply - food_left").tolist() == [0, 6, 8, 10, 10]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"traits": {f"t{n}": {} for n in range(9)}}, "traits.t8: is one of 9 new traits"),
        ({"traits.ambush.diet": "both"}, "is fixed for a built-in trait. Allowed: carnivore"),
        ({"traits.horns.attack": 7}, "from -6 to 6"),
        ({"traits.horns.attack": 0.5}, "not a whole number"),
        ({"traits": {"a+b": {}}}, "can't hold"),
        ({"traits": {"size 3": {}}}, "has a meaning of its own"),
        ({"traits": {"Venom": {}, "venom": {}}}, "is the same name as 'Venom'"),
        ({"traits.horns.countered_by": "ambus"}, "Did you mean 'ambush'"),
        ({"traits.horns.cold": 1, "exposure.cold.horns": 1}, "is given twice"),
        ({"traits.venom": {}, "species.disabled_traits": ["venon"]}, "Did you mean 'venom'"),
        ({"exposure.heat.venom": 1}, "unknown trait 'venom'"),
        ({"species.traits": 19, "traits.horns.weight": 0}, "more than a herbivore's pool holds"),
        ({"species.traits": 19, "changes": [{"round": 5, "set": {"traits.horns.weight": 0}}]}, "by round 5"),
        ({"changes": [{"round": 5, "set": {"traits.venom.attack": 1}}]}, "unknown trait 'venom'"),
        ({"changes": [{"round": 5, "set": {"traits.horns.diet": "both"}}]}, "can't be changed during a run"),
        ({"sweep.vary": {"traits.horns.cold": [1], "exposure.cold.horns": [2]}}, "is already an axis"),
    ],
)
def test_mistakes_are_named(overrides, message):
    with pytest.raises(ConfigError, match=message):
        evosim.run_experiment(SMALL, overrides, out=False)


@pytest.mark.parametrize(
    ("traits", "message"),
    [
        ({"hard_shel": {"upkeep": 1}}, "built-in hard_shell"),
        ({"foraging": {"attack": 1}}, "no carnivore has"),
    ],
)
def test_likely_slips_get_a_warning(traits, message):
    with pytest.warns(EvosimWarning, match=message):
        evosim.simulate(SMALL | {"traits": traits})


def test_an_own_trait_is_swept_measured_replayed_and_reported_as_text(saved_figures):
    name = "=<b>$Venom$"
    config = SMALL | {"replicates": 2, "descent.share": 0.3}
    own = {f"traits.{name}": {"attack": 2, "weight": 5}}
    own["measures.held"] = {"table": "traits", "column": "species", "where": {"trait": name.lower()}}
    config |= {"scenarios": {"plain": {}, "own": own}, "sweep.vary": {"traits.heavy_fur.cold": [0, 4]}}
    results = evosim.run_experiment(config, out="out")
    assert results.axes == ("traits.heavy_fur.cold",)
    assert results.replay(2).settings.exposure.cold["heavy_fur"] == 0
    assert results.replay(3).summary["held"] == results.summary["held"][3] > 0
    saved_figures.append("traits")
    assert name not in results.report().read_text(encoding="utf-8")
    assert "=&lt;b&gt;$Venom$" in Path("out/figures/traits.svg").read_text(encoding="utf-8")
    assert f"'{name}" in results.export(tables="traits")[0].read_text(encoding="utf-8-sig")


def test_the_explorer_has_a_slider_for_each_number_given():
    explorer = evosim.explore(SMALL, {"traits": {"<i>venom": {"attack": 2, "upkeep": 0.3}}})
    explorer.sliders["traits.<i>venom.attack"].value = 5
    assert dict(explorer.run.settings.traits["<i>venom"]) == {"attack": 5, "upkeep": 0.3}
