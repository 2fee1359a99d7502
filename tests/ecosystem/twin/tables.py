"""The twin's tables, as lists of rows, and its summary. What is undefined is None."""

import math
from collections import Counter, defaultdict
from statistics import fmean, pstdev

from tests.ecosystem.twin.species import SIZES
from tests.ecosystem.twin.traits import DIETS


def ratio(part, whole):
    return part / whole if whole else None


def thinned(twin, every=None):
    every = every or twin.settings.record.every
    return [now for now in twin.rounds if now.number % every == 0 or now is twin.rounds[-1]]


def surveyed(twin):
    record = twin.settings.record
    return thinned(twin, record.every * math.ceil(twin.settings.rounds / record.every / record.surveys))


def counts(populations):
    return {"species": len(populations), "population": sum(populations)}


def rounds(twin):
    for now in thinned(twin):
        shares = [population / now.population for population in now.census.values()] if now.census else []
        yield {
            "round": now.number,
            "climate": now.climate,
            "food_supply": now.food_supply,
            "food_left": now.ring.hole,
            **counts(now.census.values()),
            "herbivore_population": now.weighted(lambda species: species.diet == "herbivore"),
            "carnivore_population": now.weighted(lambda species: species.diet == "carnivore"),
            "arrivals": len(now.arrivals),
            "arrived_population": sum(now.arrivals),
            "extinctions": now.extinctions + now.removed,
            "births": now.ring.births,
            **{f"deaths_{cause}": now.ring.deaths[cause] for cause in twin.causes},
            "mean_body_size": ratio(now.weighted(lambda species: species.body_size), now.population),
            "shannon_diversity": math.exp(-sum(p * math.log(p) for p in shares)) if shares else None,
            "simpson_diversity": ratio(1, sum(p * p for p in shares)),
            **now.spatial,
        }


def energy(twin):
    for now in thinned(twin):
        flows = {name: now.ring.energy[name] for name in ("plants", "meat", "spent", "lost")}
        yield {"round": now.number, "stock": now.stock, "arrived": now.arrived, **flows}


def traits(twin):
    for now in thinned(twin):
        for trait in twin.table.names:
            populations = [n for species, n in now.census.items() if trait in species.traits]
            yield {"round": now.number, "trait": trait, **counts(populations)}


def sizes(twin):
    for now in thinned(twin):
        for diet in DIETS:
            for size in SIZES:
                populations = [n for s, n in now.census.items() if (s.diet, s.body_size) == (diet, size)]
                yield {"round": now.number, "diet": diet, "body_size": size, **counts(populations)}


def groups(twin):
    for diet in DIETS:
        members = [species for species in twin.ever if species.diet == diet]
        yield diet, "all", members
        for size in SIZES:
            yield diet, f"size_{size}", [species for species in members if species.body_size == size]
        for trait in twin.table.diets[diet]:
            yield diet, trait, [species for species in members if trait in species.traits]


def lifetimes(twin):
    for diet, group, members in groups(twin):
        survived = sum(species.rounds_survived for species in members)
        yield {
            "diet": diet,
            "group": group,
            "species": len(members),
            "alive": sum(species.alive for species in members),
            "mean_rounds_survived": ratio(survived, len(members)),
            "mean_food_eaten": ratio(sum(species.food_eaten for species in members), len(members)),
            "mean_population": ratio(sum(species.population_sum for species in members), survived),
        }


def survival(twin):
    for diet, group, members in groups(twin):
        died = Counter(species.rounds_survived for species in members if not species.alive)
        censored = Counter(species.rounds_survived for species in members if species.alive)
        for age in sorted(died + censored):
            yield {"diet": diet, "group": group, "age": age, "died": died[age], "censored": censored[age]}


def kills(twin):
    total = sum((now.ring.kills for now in twin.rounds), Counter())
    for hunter in SIZES:
        for prey in SIZES:
            for diet in DIETS:
                count = total[hunter, prey, diet]
                yield {"hunter_size": hunter, "prey_size": prey, "prey_diet": diet, "kills": count}


def identity(twin, species_id):
    return {"id": species_id} | ({"name": twin.ever[species_id].name} if twin.settings.introductions else {})


def species(twin):
    for one in twin.ever:
        family = {"parent": one.parent and one.parent.id, "lineage": one.lineage}
        yield {
            **identity(twin, one.id),
            "diet": one.diet,
            "body_size": one.body_size,
            "traits": "+".join(sorted(one.traits)),
            "arrived": one.arrived,
            "died": one.died,
            "cause": one.cause,
            "rounds_survived": one.rounds_survived,
            "food_eaten": one.food_eaten,
            "peak_population": one.peak_population,
            **(family if twin.has_descent else {}),
        }


def introduced(twin):
    for now in thinned(twin):
        for name in dict.fromkeys(entry.name for entry in twin.settings.introductions):
            populations = [n for species, n in now.census.items() if species.name == name]
            yield {"round": now.number, "name": name, **counts(populations)}


def largest_groups(twin, group_of, tie_break):
    """The 50 most populous groups."""
    for now in surveyed(twin):
        populations = defaultdict(list)
        for one, population in now.census.items():
            populations[group_of(one)].append(population)
        ranked = sorted(populations.items(), key=lambda item: (-sum(item[1]), tie_break(item[0])))
        for group, members in ranked[:50]:
            yield now.number, group, counts(members)


def lineages(twin):
    for number, lineage, found in largest_groups(twin, lambda one: one.lineage, int):
        yield {"round": number, "lineage": lineage, **found}


def combinations(twin):
    def tie_break(group):
        return DIETS.index(group[0]), sorted(map(twin.table.names.index, group[1]), reverse=True)

    for number, (diet, names), found in largest_groups(twin, lambda one: (one.diet, one.traits), tie_break):
        yield {"round": number, "diet": diet, "traits": "+".join(sorted(names)), **found}


def abundances(twin):
    for now in thinned(twin):
        for one in sorted(now.census, key=lambda one: one.id):
            yield {"round": now.number, **identity(twin, one.id), "population": now.census[one]}


def catches(twin):
    for now in thinned(twin):
        for (hunter, prey), count in sorted(now.ring.catches.items()):
            yield {"round": now.number, "hunter": hunter, "prey": prey, "kills": count}


def patches(twin):
    for now in surveyed(twin):
        for (row, column), climate, census in now.patches:
            yield {
                "round": now.number,
                "row": row,
                "column": column,
                "climate": climate,
                **counts(census.values()),
                "carnivore_population": sum(n for one, n in census.items() if one.diet == "carnivore"),
                "mean_body_size": ratio(
                    sum(n * one.body_size for one, n in census.items()), sum(census.values())
                ),
            }


def colonies_by_id(now):
    found = defaultdict(list)
    for place, _, census in now.patches:
        for colony, population in census.items():
            found[colony.id].append((*place, population))
    return dict(sorted(found.items()))


def ranges(twin):
    for now in surveyed(twin):
        for species_id, colonies in colonies_by_id(now).items():
            rows, columns, heads = zip(*colonies, strict=True)
            row = {
                "round": now.number,
                **identity(twin, species_id),
                "patches": len(heads),
                "population": sum(heads),
            }
            yield row | {"mean_row": fmean(rows, heads), "mean_column": fmean(columns, heads)}


def colonies(twin):
    for now in surveyed(twin):
        for (row, column), _, census in now.patches if twin.settings.landscape else [((0, 0), 0, now.census)]:
            for one in sorted(census, key=lambda one: one.id):
                place = {"round": now.number, "row": row, "column": column}
                yield place | {"id": one.id, "name": twin.ever[one.id].name, "population": census[one]}


def occupancy(twin):
    for size, count in sorted(Counter(map(len, colonies_by_id(twin.rounds[-1]).values())).items()):
        yield {"patches": size, "species": count}


def tables(twin):
    builders = [rounds, traits, sizes, lifetimes, survival, kills, species]
    builders += [introduced] if twin.settings.introductions else []
    builders += [lineages, combinations] if twin.has_descent else []
    builders += [patches, ranges, occupancy] if twin.settings.landscape else []
    builders += [energy] if twin.settings.energy == "conserved" else []
    builders += [
        build for build in (abundances, catches, colonies) if build.__name__ in twin.settings.record.tables
    ]
    return {build.__name__: list(build(twin)) for build in builders}


def summary(twin):
    kept = twin.rounds[twin.settings.record.burn_in + 1 :]
    richness = [len(now.census) for now in kept]
    populations = [now.population for now in kept]
    climates = [now.climate for now in kept]
    deaths = sum((now.ring.deaths for now in kept), Counter())
    third, last = ([n for i, n in enumerate(richness) if 4 * i // len(kept) == quarter] for quarter in (2, 3))

    founded = min((one.arrived for one in twin.ever), default=0)
    enough = twin.settings.record.collapse_below
    collapses = (now.number for now in kept if now.number >= founded and len(now.census) < enough)

    def per_head(value):
        return ratio(sum(now.weighted(value) for now in kept), sum(populations))

    def mean_of(column):
        values = [now.spatial[column] for now in kept if now.spatial[column] is not None]
        return fmean(values) if values else None

    spatial = twin.settings.landscape and {
        "dispersal_share": ratio(deaths["dispersal"], deaths.total()),
        **{f"mean_{column}": mean_of(column) for column in ("alpha_diversity", "beta_diversity")},
    }
    return {
        "mean_species": fmean(richness),
        "min_species": min(richness),
        "final_species": richness[-1],
        "mean_population": fmean(populations),
        "min_population": min(populations),
        "max_population": max(populations),
        "final_population": populations[-1],
        "population_cv": ratio(pstdev(populations), fmean(populations)),
        "climate_mean": fmean(climates),
        "climate_sd": pstdev(climates),
        "carnivore_fraction": per_head(lambda one: one.diet == "carnivore"),
        "mean_body_size": per_head(lambda one: one.body_size),
        "extinction_rate": ratio(
            sum(now.extinctions for now in kept), sum(len(now.ring.seats) for now in kept)
        ),
        **{f"{cause}_share": ratio(deaths[cause], deaths.total()) for cause in twin.causes},
        "collapse_round": next(collapses, None),
        "species_drift": ratio(fmean(last) - fmean(third), fmean(richness)) if third and last else None,
        **(spatial or {}),
    }
