"""One population with logistic growth and good and bad years."""

from typing import Annotated

import numpy as np
import pyarrow as pa

from evosim.plugin import Model, Number, Outcome, Request, Settings, Whole, setting


class LogisticSettings(Settings):
    years: Annotated[int, Whole(1, 10**6)] = setting(100, "How long a run is")
    growth: Annotated[float, Number(0, 3)] = setting(0.5, "The rate of growth when rare")
    capacity: Annotated[float, Number(1, 1e9)] = setting(1000, "The carrying capacity")


class Logistic(Model[LogisticSettings]):
    name = "logistic"
    version = 1
    settings = LogisticSettings
    headline = ("mean_size",)

    def columns(self, settings: LogisticSettings) -> dict[str, dict[str, str]]:
        return {"summary": {"mean_size": "float"}, "sizes": {"year": "int", "size": "float"}}

    def simulate(self, settings: LogisticSettings, request: Request) -> Outcome:
        # No setting enters the seed, so one replicate has the same years in every case.
        rng = np.random.default_rng([request.seed, request.replicate])
        sizes = [10.0]
        for luck in rng.normal(0, 0.1, settings.years):
            sizes.append(sizes[-1] * np.exp(settings.growth * (1 - sizes[-1] / settings.capacity) + luck))
        table = pa.record_batch({"year": range(len(sizes)), "size": sizes})
        return Outcome({"mean_size": np.mean(sizes)}, {"sizes": table})
