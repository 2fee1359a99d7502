"""Draws the pictures of docs/presets.md from the presets' runs: python -m docgen.ecosystem_pictures"""

import evosim
from evosim.analysis import aggregate
from evosim.report.charts import By, Chart
from evosim.report.style import house_style

DPI = 110


def warming_rate(results: evosim.Results) -> Chart:
    frame = aggregate(results.table("rounds"), "species", ["scenario", "descent.share", "round"])
    kinds = By("descent.share", {0.0: "Random newcomers", 0.9: "With descent"})
    chart = Chart(frame.query("150 <= round <= 700"), panels=kinds, x="Round", y="Species")
    chart.curves("round", "mean", by="scenario")
    return chart


def arms_race(results: evosim.Results) -> Chart:
    titles = {"camouflage": "Camouflage", "keen_nose": "Keen nose"}
    traits = results.table("traits")
    frame = aggregate(traits[traits["trait"].isin(titles)], "species", ["scenario", "trait", "round"])
    chart = Chart(frame, panels=By("trait", titles), x="Round", y="Species with the trait", share="x")
    chart.curves("round", "mean", by="scenario")
    return chart


def fragmentation(results: evosim.Results) -> Chart:
    frame = aggregate(results.table("rounds"), "species", ["scenario", "round"])
    chart = Chart(frame.query("round >= 150"), x="Round", y="Species on the whole map")
    chart.curves("round", "mean", by="scenario")
    return chart


if __name__ == "__main__":
    for draw in (warming_rate, arms_race, fragmentation):
        preset = draw.__name__.replace("_", "-")
        with house_style():
            ax = draw(evosim.run_experiment(preset)).finish(from_zero=True)
            ax.figure.savefig(f"docs/images/{preset}.png", dpi=DPI)
