"""Random settings in which species live long enough for every rule to matter.

They come from a seeded `random.Random`, which spreads them evenly. Hypothesis would favour zeros, and so
runs in which little happens.
"""

from tests.ecosystem.twin.traits import DIETS, EITHER_DIET, TRAITS, TRAITS_OF


def some(rng, choices):
    """Each key keeps its default half of the time."""
    return {key: rng.choice(values) for key, values in choices.items() if rng.random() < 0.5}


def base_model(rng, species, rounds):
    """About this many species in the ring."""
    excluded = rng.sample(TRAITS, rng.choice([0, 0, 0, 3, 10, 15]))
    smallest_pool = min(len(TRAITS_OF[diet] - set(excluded)) for diet in DIETS)
    chances = [0, 1, 0.5, rng.random(), rng.random()]
    points = {trait: rng.uniform(-2, 3) for trait in rng.sample(TRAITS, 6)}
    return {
        "rounds": rounds,
        "energy": "free",
        "species": {
            "initial": species,
            "arrivals": rng.choice([0, 1, species // 4, species // 2]),
            "traits": min(rng.choice([0, 1, 4, 4, 4, 7, 7, 12, 19]), smallest_pool),
            "excluded_traits": excluded,
            "disabled_traits": rng.sample(TRAITS, rng.choice([0, 0, 0, 1, 8])),
            **some(
                rng,
                {
                    "carnivore_share": [0, 0.1, 0.5, 0.7, 1],
                    "body_size_weights": [rng.sample([0, 0, 0, 0, 0, 1, 1, 2.5, 7, 10**6], 6)],
                    "max_population": [1, 2, 3, 12, 100],
                },
            ),
        },
        "watering_hole": {
            "size": rng.choice([0, 10**9, *(rng.uniform(0, 6) * (species + 1) for _ in range(4))]),
            **some(rng, {"draws": [1, 2, 7, 65]}),
        },
        "climate": {
            "terms": rng.choice([1, 2, 9]),
            "amplitude": rng.choice([0, 0.2, 0.4, 0.4, 0.8, 1.5]),
            **some(rng, {"decay": [0.01, 1, 100], "period": [1, 4, 7.3, 10**9], "mean": [-0.25, 0.125]}),
            **some(rng, {"seed": [None, 0, 2**40]}),
        },
        "exposure": some(
            rng,
            {
                "severity": [0, 1, 3, 9],
                "size_effect": [-2, 0, 1.7],
                "protection": [0, 0.3, 2],
                "cold": [points],
                "heat": [{trait: 1 - value for trait, value in points.items()}],
                "rounding": ["unbiased"],
            },
        ),
        "predation": some(
            rng,
            {
                "encounters": [0, 1, 2, 7, 9, 16, 17, 33, 100],
                "reach": [0, 1, 2, 6, 17, 100],
                **{f"{what}_pass": chances for what in ("size", "defence", "intelligent", "mud", "horns")},
            },
        ),
        "record": some(rng, {"every": [2, 3, rounds, 1000], "burn_in": [rng.randrange(rounds)]}),
        **some(rng, {"scale": [0.5, 1, 1, 1.25]}),
    }


def add_climate_change(rng, config):
    """In sixteenths, so that shifts that cancel give exactly 0 in whatever order they are added."""
    config["climate"] |= {
        "trend": rng.choice([0, 1 / 64, -1 / 32]),
        "events": [
            {
                "round": rng.randint(0, config["rounds"]),
                "duration": rng.randint(1, 5),
                "shift": rng.randint(-6, 6) / 16,
            }
            for _ in range(rng.randrange(4))
        ],
        "shocks": {
            "chance": rng.choice([0, 0.3, 1]),
            "strength": rng.randint(0, 4) / 16,
            "duration": rng.choice([1, 3, 50]),
        },
    }


def add_descent(rng, config):
    config["species"]["arrivals"] = max(config["species"]["arrivals"], 2)
    config["descent"] = {
        "share": rng.choice([0.3, 0.8, 1]),
        **some(rng, {f"{what}_mutation": [0, 0.5, 1] for what in ("trait", "size")}),
        "diet_mutation": rng.choice([0, 0.3, 0.3, 1]),
    }


def add_introductions(rng, config, entries=4, most=3):
    cap = config["species"].get("max_population", 6)
    config["introductions"] = [
        {
            "name": rng.choice(["moa", "dodo", "quagga"]),
            "diet": diet,
            "body_size": rng.randint(1, 6),
            "traits": rng.sample(sorted(TRAITS_OF[diet]), rng.choice([0, 2, 5, 9, 19])),
            "round": rng.choice([0, 1, rng.randint(1, config["rounds"])]),
            "count": rng.randint(0, most),
            "population": rng.choice([cap, rng.randint(1, cap)]),
        }
        for diet in rng.choices(DIETS, k=entries)
    ]


def add_energy(rng, config):
    config["energy"] = "conserved"
    shares = rng.choice([(0.1, 0.1), (0, 0), (1, 0), (0, 1), (0.3, 0.7), (0.02, 0.03), (0.45, 0.5)])
    config["watering_hole"] |= dict(zip(("canopy", "pasture"), shares, strict=True))


def add_fair_climate(rng, config):
    config["climate"] |= some(rng, {"sd": [0, 0.1, 0.3]})
    config["climate"]["noise"] = {
        "sd": rng.choice([0, 0.1, 0.3]),
        "autocorrelation": rng.choice([-1, 0, 0.7, 1]),
    }
    config["record"] |= some(rng, {"collapse_below": [2, 5, 30]})


def add_changes(rng, config):
    """Several in a short run, so that they share rounds and keys, and take over from each other."""
    species, last = config["species"], config["rounds"]
    chances = [0, 1, rng.random(), rng.random()]
    numbers = {
        "species.arrivals": [0, 1, 5, species["arrivals"] + 3],
        "species.carnivore_share": chances,
        "species.traits": range(species["traits"] + 1),
        "watering_hole.size": [0, 7.5, rng.uniform(0, 6) * (species["initial"] + 1)],
        "watering_hole.draws": [1, 4, 40],
        "watering_hole.canopy": [0, config["watering_hole"].get("canopy", 0.1) / 2],
        "watering_hole.pasture": [0, config["watering_hole"].get("pasture", 0.1) / 2],
        "climate.mean": [-0.21, 0.17],
        "climate.sd" if "sd" in config["climate"] else "climate.amplitude": [0, 0.2, 0.5],
        "climate.noise.sd": [0, 0.2],
        "exposure.severity": [0, 2, 9],
        "exposure.size_effect": [-1, 1.5],
        "exposure.protection": [0, 1.5],
        f"exposure.cold.{rng.choice(TRAITS)}": [-2, 3],
        f"exposure.heat.{rng.choice(TRAITS)}": [-2, 3],
        "predation.encounters": [0, 3, 20],
        "predation.reach": [0, 2, 9],
        **{f"predation.{what}_pass": chances for what in ("size", "defence", "intelligent", "mud", "horns")},
        **{
            f"descent.{what}": chances
            for what in ("share", "trait_mutation", "size_mutation", "diet_mutation")
        },
    }
    others = {
        "species.body_size_weights": [rng.sample([0, 0, 0, 0, 0, 1, 1, 2.5], 6)],
        "species.excluded_traits": [species["excluded_traits"][:kept] for kept in (0, 2)],
        "species.disabled_traits": [[], rng.sample(TRAITS, 10)],
        "exposure.rounding": ["floor", "unbiased"],
    }
    names = [entry["name"] for entry in config.get("introductions", [])]
    config["changes"] = []
    for _ in range(rng.randint(1, 5)):
        change = {"round": rng.randint(1, last + 1), "over": rng.choice([1, 1, 2, 3, 6, 40])}
        choices = numbers | (others if change["over"] == 1 else {})
        change["set"] = {
            key: rng.choice(choices[key]) for key in rng.sample(sorted(choices), rng.randint(1, 12))
        }
        if rng.random() < 0.6:
            kinds = {"diet": DIETS, "body_size": [1, 2, 4], "trait": sorted(EITHER_DIET)}
            kinds |= {"name": names} if names else {}
            chosen = {
                key: rng.choice(kinds[key]) for key in rng.sample(sorted(kinds), rng.choice([0, 1, 1, 2]))
            }
            change["remove"] = chosen | {"share": rng.choice([0.4, 0.4, 1])}
        config["changes"].append(change)


def add_traits(rng, config):
    """Last, so that it can put its traits into the other extensions."""
    species = config["species"]
    own = rng.sample(
        ["acid", "blubber", "eyes", "gills", "moss", "spines", "venom", "wings"], rng.choice([0, 1, 3, 8])
    )
    numbers = {
        "attack": [-6, 6, rng.randint(-6, 6)],
        "defence": [-6, 6, rng.randint(-6, 6)],
        "bite": [-3, 3, 3, 1],
        "catch": [0.0, 1.0, rng.random()],
        "upkeep": [0.0, 6.0, rng.random(), rng.random() / 4],
    } | ({"weight": [1e-9, 0.5, 3.0, 1000.0]} if rng.random() < 0.6 else {})
    if rng.random() < 0.3:
        numbers |= {"attack": [6], "defence": [6], "bite": [3]}
    names = own + rng.sample(TRAITS, rng.choice([0, 2, 22]))
    traits = {name: some(rng, numbers | {"countered_by": own + TRAITS[:3]}) for name in names}
    for name in own:
        traits[name] |= some(
            rng, {"diet": [*DIETS, "both"], "weight": [0, 1], "cold": [-100, 2.5], "heat": [100, -1]}
        )
    species["disabled_traits"] = species["disabled_traits"] + own[: rng.randrange(2)]
    species["excluded_traits"] = species["excluded_traits"] + own[1 : rng.randrange(3)]
    for entry in config.get("introductions", []):
        entry["traits"] += [n for n in own[::2] if traits[n].get("diet", "both") in ("both", entry["diet"])]
    for change in config.get("changes", []):
        for name in rng.sample(own + TRAITS, 3):
            change["set"] |= {f"traits.{name}.{key}": value for key, value in some(rng, numbers).items()}
        if own and "remove" in change and "diet" not in change["remove"]:
            change["remove"] |= some(rng, {"trait": own})
    config["traits"] = traits


def add_landscape(rng, config):
    """After the extensions, so that it can put itself into them. Maps are neither square nor symmetric."""
    rows, columns = rng.choice([(1, 1), (1, 4), (3, 1), (2, 3), (4, 3), (3, 5)])

    def grid(values):
        return [[rng.choice(values) for _ in range(columns)] for _ in range(rows)]

    habitat, climate = grid([0, None, 0.3, 1, 1, 2.5]), grid([None, -0.23, 0.01, 0.11, 0.3, 0.07])
    home = rng.randrange(rows), rng.randrange(columns)
    habitat[home[0]][home[1]], climate[home[0]][home[1]] = 1, 0.02
    options = {"habitat": [habitat], "climate": [climate], "gradient": [-0.31, 0.17], "loss": [0.3, 0.5]}
    config["landscape"] = {
        "rows": rows,
        "columns": columns,
        "edges": rng.choice(["closed", "wrapped", "open"]),
    }
    config["landscape"] |= some(rng, options | {"synchrony": [0, 0.4]})
    config["dispersal"] = {"chance": rng.choice([0, 0.2, 0.6, 1, 1]), **some(rng, {"steps": [2, 3, 100]})}
    config["record"] |= some(rng, {"surveys": [1, 3]})
    for entry in config.get("introductions", []):
        entry |= some(rng, {"patch": [list(home)]})
    for row in config.get("traits", {}).values():
        row |= some(rng, {"dispersal": [0.0, 0.5, 3.0, 100.0]})
    for change in config.get("changes", []):
        moves = {"landscape.loss": [0.0, 0.5, 1.0], "dispersal.chance": [0.0, 0.9], "dispersal.steps": [1, 4]}
        change["set"] |= some(rng, moves)


def add_large_tables(rng, config):
    config["record"]["tables"] = ["all", *rng.sample(["abundances", "catches"], rng.randint(1, 2))]


EXTENSIONS = {
    "large tables": add_large_tables,
    "climate": add_climate_change,
    "descent": add_descent,
    "introductions": add_introductions,
    "energy": add_energy,
    "fair climate": add_fair_climate,
    "changes": add_changes,
    "traits": add_traits,
}


def extended_model(rng, species, rounds, extensions=tuple(EXTENSIONS)):
    config = base_model(rng, species, rounds)
    for extension in extensions:
        EXTENSIONS[extension](rng, config)
    return config


def landscape_model(rng, species, rounds):
    config = extended_model(rng, species, rounds, [name for name in EXTENSIONS if rng.random() < 0.6])
    add_landscape(rng, config)
    return config
