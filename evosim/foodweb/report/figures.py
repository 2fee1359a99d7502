"""The food web's own figures."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.ecology.report.curves import stacked_curves
from evosim.ecology.report.drawing import column_chart, draw_runs, plot_of
from evosim.ecology.report.measures import DIET_NAMES
from evosim.ecology.report.reading import Window, first_run, joined, over_time, pieces, replicates_read
from evosim.experiment.stored_settings import if_readable
from evosim.foodweb.report.measures import LOST
from evosim.report.cases import by_case, case_chart, labelled, why_empty
from evosim.report.charts import By, Chart, rows_height
from evosim.report.colours import CONTRAST
from evosim.report.estimates import as_shown, differences, means
from evosim.report.study import Study
from evosim.report.style import colour_bar

food_web_plot = partial(plot_of, model="foodweb")

_CLASSES = ["hunter_mass", "prey_mass"]
_CLASSES_PER_DECADE = 4


@food_web_plot("rounds")
def plot_biomass(study: Study, ax: Axes | None = None, *, rounds: Window = None) -> Axes:
    """The food web's plants, herbivores and carnivores under their temperature; on `ax`, the herbivores."""
    if ax is not None:
        return column_chart(study, ax, "herbivore_biomass", rounds).finish(from_zero=True)
    return stacked_curves(study, ("temperature", "plants", "herbivore_biomass", "carnivore_biomass"), rounds)


@food_web_plot("optima")
def plot_optima(study: Study, ax: Axes | None = None, *, rounds: Window = None) -> Axes:
    """The temperature that the food web's individuals feel, and their mean thermal optimum."""
    names = {"felt_temperature": "Temperature", "mean_optimum": "Mean optimum"}
    frame = over_time(study, "optima", list(names), rounds).rename(columns={"mean": "degrees"})
    empty = why_empty(study, "optima", "No species")
    chart = case_chart(study, frame, ax, "Round", "Temperature (°C)", empty=empty)
    draw_runs(chart, study, "degrees", By("measure", names, CONTRAST[2::-2]))
    return chart.finish()


@food_web_plot("species")
def plot_density(study: Study, ax: Axes | None = None) -> Axes:
    """Density against body mass, for the species that are established in the first replicate's mean round."""
    found, columns = [], ["id", "diet", "mass", "mean_population"]
    empty = why_empty(study, "species", "No established species")
    for case in study.cases:
        rows, settings = first_run(study, case, "species", columns)[columns], case.settings
        rows = rows[rows["mean_population"] >= settings.record.established]
        if (areas := if_readable(settings, "areas")) is None:
            empty[case.number] = "The map's copy can't be read"
        elif len(rows):
            found.append(rows.assign(case=case.number, density=rows["mean_population"] / areas.sum()))
    log = "xy" * bool(found)
    axes = "Body mass (kg)", "Density (individuals/km²)"
    chart = case_chart(study, joined(found), ax, *axes, log=log, empty=empty, height=2.2)
    chart.points("mass", "density", By("diet", DIET_NAMES, CONTRAST), markersize=2.5, markeredgewidth=0)
    return chart.finish()


@food_web_plot("kills")
def plot_predation(study: Study, ax: Axes | None = None) -> Axes:
    """The prey that is eaten in a year at the end of the run, by the hunter's and the prey's mass."""
    keys = ["case", *_CLASSES]
    sums = (
        rows.groupby(keys)["biomass"].sum().reset_index()
        for rows in pieces(study, "kills", [*_CLASSES, "biomass"])
    )
    frame = joined(sums, [*keys, "biomass"]).groupby(keys, as_index=False).sum()
    frame["biomass"] /= frame["case"].map(
        {c.number: len(c.runs[: replicates_read(study)]) for c in study.cases}
    )
    empty, log = why_empty(study, "kills", "No kills"), "xy" * bool(len(frame))
    chart = case_chart(
        study, frame, ax, "Prey's mass (kg)", "Hunter's mass (kg)", log=log, empty=empty, height=2.4
    )
    for facet in chart.filled():
        hunters, prey, eaten = _as_grid(facet.rows)
        mesh = facet.ax.pcolormesh(prey, hunters, eaten, cmap="Blues", vmin=0, vmax=frame["biomass"].max())
        facet.ax.grid(visible=False)
    if chart.filled():
        colour_bar([facet.ax for facet in chart], mesh, "Prey eaten (kg/km² a year)")
    return chart.finish()


def _as_grid(kills: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The edges of the hunters' and the prey's size classes, and what is eaten in each pair of them."""
    classes = np.rint(_CLASSES_PER_DECADE * np.log10(kills[_CLASSES].to_numpy(float))).astype(int)
    first, last = classes.min(axis=0), classes.max(axis=0)
    eaten = np.zeros(last - first + 1)
    eaten[*(classes - first).T] = kills["biomass"]
    hunters, prey = (
        10 ** (np.arange(a - 0.5, b + 1) / _CLASSES_PER_DECADE) for a, b in zip(first, last, strict=True)
    )
    return hunters, prey, eaten


@food_web_plot()
def plot_species_lost(study: Study, ax: Axes | None = None) -> Axes:
    """The share of the food web's species, of those established in round 0, that is gone by the end."""
    table = means(study, LOST, ["case"])
    table = table.assign(low=table["low"].clip(0), high=table["high"].clip(upper=1))
    frame = as_shown(
        table[table["case"].isin([case.number for case in study.cases])].dropna(subset="mean"), LOST
    )
    height, empty = 0.4 + rows_height(len(study.cases)), "No species was established in round 0"
    chart = Chart(labelled(study, frame), ax, x=LOST.label, height=height, empty=empty)
    chart.intervals("mean", by_case(study))
    controls = differences(study, LOST)["baseline_mean"].dropna().unique() if study.baseline else []
    if len(controls) == 1:
        chart.guide(x=100 * controls[0], name=f"Baseline: {study.label(study.baseline)}")
    chart.first.set_xlim(0, None)
    return chart.finish()
