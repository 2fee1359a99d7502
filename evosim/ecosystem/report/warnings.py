"""The ecosystem's own warning. The commands print it too, so no matplotlib."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from evosim.ecology.report.reading import joined
from evosim.ecology.report.warnings import named_cases, runs_checked
from evosim.experiment.stored_settings import if_readable
from evosim.report.study import Study
from evosim.report.words import number

#: At the defaults the population is nearly twice its food.
_FAR_ABOVE_THE_FOOD = 3


def free_food(study: Study) -> Iterator[str]:
    if not (free := {case: own for case, own in study.settings.items() if not own.conserves_energy}):
        return
    # The last quarter of the summarised rounds.
    firsts = {case: own.rounds - (own.rounds - own.record.burn_in) / 4 for case, own in free.items()}
    # Without the rounds table: the last round, against the most that the settings ever offer.
    population = study.summary.groupby("case")["final_population"].mean()[list(free)]
    food = pd.Series({case: _most_food(own) for case, own in free.items()})
    columns = ["case", "round", "population", "food_supply", "arrived_population"]
    runs = joined(
        piece[piece["round"] >= piece["case"].map(firsts)].groupby("run").mean()
        for piece in study.pieces("rounds", columns, runs_checked(study, free.keys()))
    )
    if len(runs):
        late = runs.astype({"case": int}).groupby("case").mean()
        population.update(late["population"])
        food.update(late["food_supply"] + late["arrived_population"])
    far = population[population > _FAR_ABOVE_THE_FOOD * food.clip(lower=1)].sort_values(ascending=False)
    if details := {case: f"{number(far[case])} on {number(food[case])} food a round" for case in far.index}:
        yield (
            "The population ended far above what the plants and arrivals could feed "
            f"{named_cases(study, details)}. Under `energy: free`, long necks, migrants, hibernators and "
            "scavengers live on food from nothing. For an ecological answer, set `energy: conserved`."
        )


def _most_food(settings: Any) -> float:
    habitat, patches = 1.0, 1
    if settings.landscape:
        if not (terrain := if_readable(settings.landscape, "terrain")):
            return math.inf
        habitat, patches = np.nansum(terrain.habitat), terrain.patches
    plants = max(stage.watering_hole.size for stage in settings.stages)
    arrivals = max(stage.species.arrivals for stage in settings.stages)
    return float(settings.scale * (plants * habitat + arrivals * patches))
