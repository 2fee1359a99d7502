"""Runs of a few designed species, in which nothing but the seating is left to chance."""

import evosim

AMPLE = 10**6


def herbivore(size, population, *traits):
    return {"diet": "herbivore", "body_size": size, "population": population, "traits": list(traits)}


def carnivore(size, population, *traits):
    return herbivore(size, population, *traits) | {"diet": "carnivore"}


def designed(species, hole=AMPLE, **settings):
    """The config of one round at climate 0, with exactly `hole` food and the board game's hunting."""
    return {
        "rounds": 1,
        "energy": "free",
        "species": {"initial": 0, "arrivals": 0},
        # So many draws that their mean is within half a unit of a small hole's size.
        "watering_hole": {"size": hole + 0.5, "draws": 1 if hole in (0, AMPLE) else 10**4},
        "climate": {"amplitude": 0, "terms": 1},
        "predation": {
            "encounters": 200,
            "size_pass": 0,
            "defence_pass": 0,
            "intelligent_pass": 0,
            "mud_pass": 1,
            "horns_pass": 1,
        },
        "introductions": [entry | {"name": f"species {n}"} for n, entry in enumerate(species)],
    } | settings


def populations(config, overrides=None):
    """Those at the end, which must be the same for several seatings."""
    outcomes = set()
    for seed in range(4):
        table = evosim.simulate(config, overrides, seed).introduced
        outcomes.add(tuple(table["population"][table["round"] == config["rounds"]]))
    (outcome,) = outcomes
    return list(outcome)
