"""What can mislead in the food web alone. The commands print it too, so no matplotlib."""

from collections.abc import Iterator

import pandas as pd

from evosim.ecology.report.warnings import named_cases, runs_checked
from evosim.experiment.stored_settings import if_readable
from evosim.report.study import Study
from evosim.report.words import number

#: A rare excursion ends no species.
_LEAST_SHARE = 0.01


def _shares_outside(study: Study) -> Iterator[tuple[int, float, str]]:
    """Each case's share of what it kept in which some patch is beyond the optima, and what that is of."""
    pooled = {c: own for c, own in study.settings.items() if own.species.pool and if_readable(own, "optima")}
    means = study.summary.rename(columns={"mean_temperature": "temperature"}).assign(round=0)
    for table, unit in (("patches", "surveys"), ("rounds", "rounds"), ("", "runs, by their means")):
        columns, found = ["case", "round", "temperature"], []
        for rows in study.pieces(table, columns, runs_checked(study, pooled)) if table else [means]:
            for case, own in rows[rows["case"].isin(list(pooled))].groupby("case"):
                (coldest, hottest), start = pooled[case].optima, pooled[case].starting_temperatures
                # Without their own table, the coldest and the hottest patch move with the mean.
                shifts = start - start.mean() if table != "patches" else 0 * start
                beyond = (own["temperature"] < coldest - shifts.min()) | (
                    own["temperature"] > hottest - shifts.max()
                )
                found.append(beyond.groupby([own["case"], own["run"], own["round"]]).any())
        for case, share in pd.concat(found).groupby("case").mean().items() if found else ():
            del pooled[case]
            yield case, share, unit


def beyond_the_pool(study: Study) -> Iterator[str]:
    shares = sorted(_shares_outside(study))
    details = {c: f"{number(100 * x, digits=2)}% of the {unit}" for c, x, unit in shares if x > _LEAST_SHARE}
    if details:
        yield (
            f"The temperature left the range of the pool's optima {named_cases(study, details)}. No species "
            "began with an optimum out there, so losses may come from the pool's edge. Raise "
            "species.optimum_margin."
        )
