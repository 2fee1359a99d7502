"""Daughters, lineages and introductions."""

import numpy as np
import pytest
from scipy.stats import chisquare

import evosim
from tests.ecosystem.designed import carnivore, designed, herbivore
from tests.ecosystem.twin.traits import ONE_DIET, TRAITS, TRAITS_OF

pytestmark = pytest.mark.filterwarnings("ignore::evosim.EvosimWarning")

FAITHFUL = {"trait_mutation": 0, "size_mutation": 0, "diet_mutation": 0}
GENES = ["diet", "body_size", "traits"]
LITTER = 6000


def daughters_of(parents, excluded=(), **mutations):
    """The daughters of round 2, whose only possible parents are these: round 1's own newcomers starve."""
    config = designed(parents, hole=0, rounds=2)
    config["species"] |= {"arrivals": LITTER, "traits": 0, "excluded_traits": list(excluded)}
    config["predation"]["encounters"] = 0
    run = evosim.simulate(config, {"descent": {"share": 1} | FAITHFUL | mutations})
    assert run.rounds["species"][1] == len(parents)
    return run.species.query("arrived == 2")


def trait_sets(species):
    return [set(text.split("+")) for text in species["traits"]]


def test_without_mutation_a_daughter_equals_its_parent():
    species = evosim.simulate({"rounds": 50, "scale": 0.1, "descent": {"share": 0.6} | FAITHFUL}).species
    daughters = species.dropna(subset="parent")
    parents = species.loc[daughters["parent"]]
    assert (
        daughters[[*GENES, "lineage"]].to_numpy().tolist() == parents[[*GENES, "lineage"]].to_numpy().tolist()
    )
    assert len(daughters) / (50 * 50) == pytest.approx(0.6, abs=0.03)
    assert (parents["arrived"].to_numpy() < daughters["arrived"].to_numpy()).all()
    assert (parents["died"].fillna(99).to_numpy() >= daughters["arrived"].to_numpy()).all()
    founders = species[species["parent"].isna()]
    assert founders["lineage"].tolist() == founders["id"].tolist()


def test_parents_are_drawn_in_proportion_to_population():
    """With no food these end round 1 with 1, 2, 3 and 4."""
    parents = [herbivore(1, 1, "hibernation"), herbivore(1, 6, "hibernation")]
    parents += [herbivore(1, 2, "migratory"), herbivore(1, 6, "migratory", "hibernation")]
    counts = daughters_of(parents)["parent"].value_counts().sort_index()
    assert counts.index.tolist() == list(range(LITTER, LITTER + 4))
    assert chisquare(counts, LITTER * np.array([0.1, 0.2, 0.3, 0.4])).pvalue > 0.001


def test_with_no_one_alive_arrivals_are_those_of_a_run_without_descent():
    config = {"rounds": 5, "scale": 0.05, "species.initial": 0, "climate.mean": 50}
    species = evosim.simulate(config, {"descent.share": 1}).species
    assert species["parent"].isna().all()
    assert species[GENES].equals(evosim.simulate(config).species[GENES])


def test_a_swap_trades_any_one_trait_for_any_other_of_the_pool():
    own = {"hibernation", "horns", "foraging"}
    daughters = daughters_of([herbivore(3, 1, *own)], excluded=["climbing"], trait_mutation=0.4)
    swaps = [(*(own - traits), *(traits - own)) for traits in trait_sets(daughters) if traits != own]
    assert len(swaps) / LITTER == pytest.approx(0.4, abs=0.025)
    kinds, counts = np.unique(swaps, axis=0, return_counts=True)
    gains = TRAITS_OF["herbivore"] - own - {"climbing"}
    assert set(map(tuple, kinds)) == {(lost, gained) for lost in own for gained in gains}
    assert chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize(
    ("size", "shares"), [(1, {1: 0.75, 2: 0.25}), (3, {2: 0.25, 3: 0.5, 4: 0.25}), (6, {5: 0.25, 6: 0.75})]
)
def test_a_size_moves_one_step_and_stays_put_at_the_ends(size, shares):
    sizes = daughters_of([herbivore(size, 1, "hibernation")], size_mutation=0.5)["body_size"]
    assert sizes.value_counts(normalize=True).to_dict() == pytest.approx(shares, abs=0.025)


def test_a_change_of_diet_redraws_only_the_traits_that_it_must():
    daughters = daughters_of([carnivore(2, 1, "hibernation", "ambush", "scavenger")], diet_mutation=0.3)
    changed = trait_sets(daughters.query("diet == 'herbivore'"))
    assert len(changed) / LITTER == pytest.approx(0.3, abs=0.025)
    assert all(len(traits) == 3 and "hibernation" in traits for traits in changed)
    assert set().union(*changed) == TRAITS_OF["herbivore"]
    assert set(daughters.query("diet == 'carnivore'")["traits"]) == {"ambush+hibernation+scavenger"}


def test_changes_that_the_pools_dont_allow_are_skipped():
    excluded = set(TRAITS) - {"hibernation"} - ONE_DIET["carnivore"]
    parent = carnivore(2, 1, "hibernation", *ONE_DIET["carnivore"])
    daughters = daughters_of([parent], excluded, trait_mutation=1, diet_mutation=1)
    assert daughters[GENES].drop_duplicates().to_numpy().tolist() == [
        ["carnivore", 2, "ambush+hibernation+pack_hunting+scavenger"]
    ]


@pytest.mark.parametrize(("name", "keys"), [("lineages", ["lineage"]), ("combinations", ["diet", "traits"])])
def test_surveys_list_the_fifty_most_populous_groups(name, keys):
    run = evosim.simulate({"rounds": 250, "scale": 0.05, "descent.share": 0.2})
    table = run.table(name)
    assert table["round"].unique().tolist() == [*range(0, 250, 3), 250]
    living = run.species[run.species["died"].isna()]
    living = living.merge(run.follow(living["id"]).query("round == 250"), on="id")
    groups = living.groupby(keys, observed=True)["population"].agg(["size", "sum"])
    listed = table.query("round == 250").set_index(keys)
    assert len(groups) > len(listed) == 50
    assert (
        listed[["species", "population"]].to_numpy().tolist() == groups.loc[listed.index].to_numpy().tolist()
    )
    assert listed["population"].tolist() == groups["sum"].nlargest(50).tolist()


def test_introductions_arrive_in_their_rounds_and_their_daughters_are_left_out():
    moa = herbivore(4, 2, "horns") | {"name": "moa"}
    entries = [moa | {"round": 3, "count": 2}, herbivore(1, 1) | {"name": "rail", "round": 2}, moa]
    config = designed([], rounds=4, introductions=entries)
    config["species"] |= {"arrivals": 1, "carnivore_share": 0, "traits": 0}
    run = evosim.simulate(config, {"descent": {"share": 1} | FAITHFUL, "species.max_population": 3})
    by_name = run.introduced.groupby("name", observed=True)[["species", "population"]].agg(list)
    assert by_name.loc["moa"].tolist() == [[0, 1, 1, 3, 3], [0, 3, 3, 9, 9]]
    assert by_name.loc["rail"].tolist() == [[0, 0, 1, 1, 1], [0, 0, 2, 3, 3]]
    assert run.rounds["arrivals"].tolist() == [0, 2, 2, 3, 1]
    assert run.rounds["arrived_population"].tolist() == [0, 3, 2, 5, 1]
    assert run.species.query("parent.isna()")["id"].tolist() == [0, 1, 3, 5, 6]
    assert run.species.query("parent.notna()")["traits"].eq("horns").any()


def test_extensions_that_are_off_change_nothing():
    config = {"rounds": 40, "scale": 0.05}
    off = {
        "climate": {"trend": 0, "events": [{"round": 3, "shift": 0}], "shocks": {"chance": 0, "strength": 9}},
        "descent": {"share": 0, "trait_mutation": 1},
        "introductions": [herbivore(1, 1) | {"name": "no one", "count": 0}],
    }
    plain, extended = evosim.simulate(config), evosim.simulate(config, off)
    assert set(extended.tables) - set(plain.tables) == {"introduced"}
    for name in plain.tables:
        assert extended.table(name)[plain.table(name).columns].equals(plain.table(name)), name
