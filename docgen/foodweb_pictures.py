"""Runs the food web's presets and draws their page's pictures: python -m docgen.foodweb_pictures"""

import pandas as pd

import evosim
from evosim.analysis import aggregate
from evosim.report.charts import By, Chart
from evosim.report.style import house_style

DPI = 110


def means(frame: pd.DataFrame, columns: dict[str, str], by: list[str]) -> pd.DataFrame:
    """The mean and interval of each of the `columns`, with its title as `panel`."""
    return pd.concat(aggregate(frame, column, by).assign(panel=title) for column, title in columns.items())


def warming(results: evosim.Results) -> Chart:
    frame = aggregate(results.table("rounds"), "established", ["scenario", "species.immigration", "year"])
    kinds = By("species.immigration", {0.0: "Closed: no immigrants", 0.1: "Open: rare immigrants"})
    chart = Chart(frame, panels=kinds, x="Year", y="Established species")
    chart.curves("year", "mean", by="scenario")
    return chart


def rescue(results: evosim.Results) -> Chart:
    frame = aggregate(results.table("rounds"), "population", ["scenario", "climate.trend", "year"])
    frame["rate"] = frame["climate.trend"].map("{:g} °C a year".format)
    chart = Chart(frame, panels="scenario", x="Year", y="Individuals")
    chart.curves("year", "mean", by="rate")
    return chart


def cascade(results: evosim.Results) -> Chart:
    levels = {"carnivore_biomass": "Carnivores", "herbivore_biomass": "Herbivores", "plants": "Plants"}
    frame = means(results.table("rounds"), levels, ["scenario", "year"])
    chart = Chart(frame, panels="panel", x="Year", y="Biomass (kg/km²)", share="x")
    chart.curves("year", "mean", by="scenario")
    return chart


def cycles(results: evosim.Results) -> Chart:
    frame = results.table("introduced", replicates=[0]).query("round <= 80")
    chart = Chart(frame, panels="scenario", x="Year", y="Individuals", log="y")
    chart.curves("round", "population", by="name")
    return chart


def insurance(results: evosim.Results) -> Chart:
    measures = {"mean_alpha_diversity": "Species in a patch", "mean_herbivore_biomass": "Biomass (kg/km²)"}
    frame = means(results.summary, measures, ["scenario", "dispersal.rate"])
    frame["place"], rates = pd.factorize(frame["dispersal.rate"])
    chart = Chart(frame, panels="panel", x="Moves that an individual makes in a year", share="x")
    chart.curves("place", "mean", by="scenario", marker="o", clip_on=False)
    chart.first.set_xticks(range(len(rates)), [f"{rate:g}" for rate in rates])
    return chart


if __name__ == "__main__":
    for draw in (warming, rescue, cascade, cycles, insurance):
        preset = f"foodweb-{draw.__name__}"
        with house_style():
            ax = draw(evosim.run_experiment(preset)).finish(from_zero=draw is not cycles)
            ax.figure.savefig(f"docs/images/{preset}.png", dpi=DPI)
