"""Rounds worked out on paper. A fed species grows by 1, and an unfed one shrinks to its food."""

from collections import Counter

import pytest
from scipy.stats import chisquare

import evosim
from evosim.ecosystem import TRAITS
from evosim.ecosystem.model import MODEL
from evosim.model_base import Request
from tests.ecosystem.designed import carnivore, designed, herbivore, populations
from tests.ecosystem.runs import settings_of

#: Every species loses 5 to the climate, less 1 for each point of protection.
HARSH = {"exposure": {"severity": 10, "size_effect": 0, "protection": 1, "rounding": "unbiased"}}
#: From round 2 on the hole is dry, and the heat harms no one.
DROUGHT = {
    "climate.events": [{"round": 2, "duration": 9, "shift": 1}],
    "exposure": {"severity": 0, "size_effect": 0},
}
CALLER = herbivore(6, 1, "warning_call")

#: The set-up, the final populations, and the same with the trait knocked out.
CASES = {
    # It takes one of the three, in spite of the call, and is full.
    "ambush": (designed([carnivore(3, 1, "ambush"), herbivore(1, 3), CALLER]), [2, 3, 2], [0, 4, 2]),
    # The long neck has fed it before the hunt begins.
    "burrowing": (designed([carnivore(2, 1), herbivore(1, 1, "burrowing", "long_neck")]), [0, 2], [2, 0]),
    "climbing": (designed([carnivore(2, 1), herbivore(1, 1, "climbing")]), [0, 2], [2, 0]),
    # 3 against 1 + 2: the hunter must be larger.
    "cooling_frills": (designed([carnivore(3, 1), herbivore(1, 1, "cooling_frills")]), [0, 2], [2, 0]),
    # Its own bite and one on its neighbour's turn: two of every three.
    "cooperation": (designed([herbivore(1, 6, "cooperation"), herbivore(1, 6)], hole=6), [4, 2], [3, 3]),
    "defensive_herding": (designed([carnivore(2, 2), herbivore(1, 2, "defensive_herding")]), [0, 3], [3, 0]),
    # It eats 1 + 3 and stores 3. That feeds its 2 in round 2, and the 1 left is all that its 3 have next.
    "fat_tissue": (designed([herbivore(3, 1, "fat_tissue")], rounds=3, **DROUGHT), [1], [0]),
    "fertile": (designed([herbivore(1, 2, "fertile")], hole=3), [4], [3]),
    "foraging": (designed([herbivore(1, 6, "foraging"), herbivore(1, 6)], hole=6), [4, 2], [3, 3]),
    "hard_shell": (designed([carnivore(5, 1), herbivore(1, 1, "hard_shell")]), [0, 2], [2, 0]),
    # It loses 5 − 4 of its 6, and grows.
    "heavy_fur": (designed([herbivore(1, 6, "heavy_fur")], **HARSH, **{"climate.mean": -0.5}), [6], [2]),
    "hibernation": (designed([herbivore(1, 5, "hibernation")], hole=1), [3], [1]),
    # The hunter falls to 1, eats its fill and grows back.
    "horns": (designed([carnivore(3, 2), herbivore(2, 1, "horns")]), [2, 0], [3, 0]),
    "intelligence": (
        designed([carnivore(2, 1, "intelligence"), herbivore(1, 1, "climbing")]),
        [2, 0],
        [0, 2],
    ),
    "long_neck": (designed([herbivore(1, 1, "long_neck")], hole=0), [2], [0]),
    "migratory": (designed([herbivore(1, 5, "migratory")], hole=1), [3], [1]),
    "mud_wallowing": (designed([carnivore(2, 1), herbivore(1, 1, "mud_wallowing")]), [0, 2], [2, 0]),
    "nocturnal": (designed([herbivore(1, 6, "nocturnal"), herbivore(1, 6)], hole=6), [4, 2], [3, 3]),
    # 1 + 3 against 3, and the one catch feeds all three.
    "pack_hunting": (designed([carnivore(1, 3, "pack_hunting"), herbivore(3, 1)]), [4, 0], [0, 2]),
    # Too small to catch anything, and too hard to be caught.
    "scavenger": (
        designed([carnivore(1, 1, "scavenger", "hard_shell"), carnivore(3, 1), herbivore(2, 1)]),
        [2, 2, 0],
        [0, 2, 0],
    ),
    # In a ring of two, the larger neighbour is the hunter itself.
    "symbiosis": (designed([carnivore(2, 1), herbivore(1, 1, "symbiosis")]), [0, 2], [2, 0]),
    "warning_call": (designed([carnivore(3, 1), herbivore(1, 3), CALLER]), [0, 4, 2], [2, 3, 2]),
}
CASES["intelligence"][0]["predation"]["intelligent_pass"] = 1
CASES["mud_wallowing"][0]["predation"]["mud_pass"] = 0


@pytest.mark.parametrize("trait", [trait.name for trait in TRAITS])
def test_each_trait_does_what_it_should_and_nothing_when_disabled(trait):
    config, with_trait, without = CASES[trait]
    assert populations(config) == with_trait
    assert populations(config, {"species.disabled_traits": [trait]}) == without


LIMITS = {
    "an unfed burrower is caught": ([carnivore(2, 1), herbivore(1, 1, "burrowing")], 0, [2, 0]),
    "a climber catches a climber": ([carnivore(2, 1, "climbing"), herbivore(1, 1, "climbing")], 9, [2, 0]),
    "frills add no more than 2": ([carnivore(4, 1), herbivore(1, 1, "cooling_frills")], 9, [2, 0]),
    "a shell adds no more than 4": ([carnivore(6, 1), herbivore(1, 1, "hard_shell")], 9, [2, 0]),
    "a smaller herd is caught": ([carnivore(2, 3), herbivore(1, 2, "defensive_herding")], 9, [2, 0]),
    "a call doesn't save the caller": ([carnivore(2, 1), herbivore(1, 1, "warning_call")], 9, [2, 0]),
    "an equal is no shelter": ([carnivore(1, 1, "pack_hunting"), herbivore(1, 1, "symbiosis")], 9, [2, 0]),
    "horns can kill the hunter": ([carnivore(2, 1), herbivore(1, 2, "horns")], 9, [0, 2]),
    "carnivores are prey too": ([carnivore(2, 1), carnivore(1, 1)], 9, [2, 0]),
    "a lone carnivore meets no one": ([carnivore(1, 3, "pack_hunting")], 9, [0]),
    "a scavenger shares its own kill": ([carnivore(2, 3, "scavenger"), herbivore(1, 1)], 9, [2, 0]),
    "fertility needs food left over": ([herbivore(1, 2, "fertile")], 2, [3]),
    "growth stops at the cap": ([herbivore(1, 5, "fertile")], 9, [6]),
    "hibernation doesn't feed": ([herbivore(1, 2, "hibernation")], 0, [2]),
    "migration feeds": ([carnivore(1, 2, "migratory")], 0, [3]),
    "migration needs an empty hole": ([carnivore(1, 2, "migratory")], 1, [0]),
    "a long neck takes a forager's bite": ([herbivore(1, 5, "long_neck", "foraging")], 0, [2]),
    "but not an intelligent one": ([herbivore(1, 5, "long_neck", "intelligence")], 0, [1]),
    "cooperation sets off no chain": ([herbivore(1, 6, "cooperation")] * 2, 8, [4, 4]),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_where_traits_stop(limit):
    species, hole, expected = LIMITS[limit]
    assert populations(designed(species, hole)) == expected


@pytest.mark.parametrize(
    ("hunter_size", "traits", "reach", "shares"),
    [(2, [], 1, [3, 3]), (1, [], 1, [4, 2]), (2, ["climbing"], 1, [4, 2]), (2, [], 0, [4, 2])],
    ids=["threatened", "shortfall", "block", "out of reach"],
)
def test_only_an_unhindered_carnivore_nearby_scares_the_nocturnal(hunter_size, traits, reach, shares):
    config = designed([herbivore(1, 6, "nocturnal", *traits), herbivore(1, 6), carnivore(hunter_size, 1)], 6)
    assert populations(config, {"predation": {"encounters": 0, "reach": reach}}) == [*shares, 0]


def test_intelligence_adds_0_1_or_2_to_a_bite():
    """Bites of 1, 2 and 3 against a rival's 1 win 6, 8 and 9 of 12."""
    config = designed([herbivore(1, 12, "intelligence"), herbivore(1, 12)], hole=12)
    settings = settings_of(config | {"species.max_population": 12, "record.tables": ["species"]})
    eaten = Counter(
        MODEL.simulate(settings, Request(seed)).tables["species"]["food_eaten"][0].as_py()
        for seed in range(400)
    )
    assert set(eaten) == {6, 8, 9}
    assert chisquare([eaten[6], eaten[8], eaten[9]], [160, 160, 80]).pvalue > 0.001


COLD = {"burrowing": 1, "heavy_fur": 4, "hibernation": 1, "migratory": 1}
HEAT = {"burrowing": 1, "cooling_frills": 3, "heavy_fur": -1, "migratory": 1}
HEAT |= {"mud_wallowing": 1, "nocturnal": 1}


@pytest.mark.parametrize(("climate", "points"), [(-0.5, COLD), (0.5, HEAT)], ids=["cold", "heat"])
def test_each_traits_points_of_protection(climate, points):
    for trait in TRAITS:
        species = herbivore(1, 6, trait.name) | {"diet": trait.diets[0]}
        run = evosim.simulate(designed([species], **HARSH), {"climate.mean": climate})
        assert run.rounds["deaths_climate"][1] == 5 - points.get(trait.name, 0), trait.name


def test_a_partial_map_of_points_changes_only_the_traits_that_it_names():
    config = designed([herbivore(1, 6, "horns"), herbivore(1, 6, "heavy_fur")], **HARSH)
    assert populations(config, {"climate.mean": -0.5, "exposure.cold": {"horns": 2}}) == [4, 6]


def test_the_species_table_tells_each_life():
    hunter, prey, hoarder = (
        carnivore(2, 1),
        herbivore(1, 1, "horns", "long_neck"),
        herbivore(3, 1, "fat_tissue"),
    )
    run = evosim.simulate(designed([hunter, prey, hoarder], rounds=5, **DROUGHT))
    lives = run.species[["died", "cause", "rounds_survived", "food_eaten", "peak_population"]]
    assert lives.to_numpy().tolist() == [
        [1, "horns", 0, 0, 1],
        [1, "predation", 0, 1, 1],
        [4, "starvation", 3, 4, 3],
    ]
    assert run.rounds["population"].tolist() == [0, 2, 3, 1, 0, 0]
    assert run.summary["collapse_round"] == 4
