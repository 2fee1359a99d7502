"""What can mislead in the food web alone. The commands print it too, so no matplotlib."""

from collections.abc import Iterator

from evosim.ecology.report.reading import joined
from evosim.ecology.report.warnings import named_cases, runs_checked
from evosim.experiment.stored_settings import if_readable
from evosim.report.study import Study
from evosim.report.words import number

#: A rare excursion ends no species.
_LEAST_SHARE = 0.01


def beyond_the_pool(study: Study) -> Iterator[str]:
    """Without the `rounds` table it goes by each run's mean temperature. Local noise is left out."""
    pooled = {
        case: own for case, own in study.settings.items() if own.species.pool and if_readable(own, "optima")
    }
    if "rounds" in study.tables:
        rows = study.pieces("rounds", ["case", "temperature"], runs_checked(study, pooled))
    else:
        rows = iter([study.summary.rename(columns={"mean_temperature": "temperature"})])
    details, temperatures = {}, joined(rows, ["case", "temperature"]).groupby("case")["temperature"]
    for case, values in temperatures:
        if case in pooled:
            # The coldest and the hottest patch move with the mean.
            shifts = values - pooled[case].starting_temperatures.mean()
            if (share := (shifts.abs() > pooled[case].species.optimum_margin).mean()) > _LEAST_SHARE:
                unit = "rounds" if "rounds" in study.tables else "runs, by their means"
                details[case] = f"{number(100 * share, digits=2)}% of the {unit}"
    if details:
        yield (
            f"The temperature left the range of the pool's optima {named_cases(study, details)}. No species "
            "began with an optimum out there, so losses may come from the pool's edge. Raise "
            "species.optimum_margin."
        )
