"""Who dies of what, and who eats whom."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from matplotlib.axes import Axes

from evosim.ecology.terrains import with_landscape
from evosim.ecosystem.report.curves import column_chart
from evosim.ecosystem.report.measures import CAUSES, DIETS, SIZES
from evosim.ecosystem.report.reading import ecosystem_study, mean_kills
from evosim.report.cases import Only, case_chart, labelled, why_empty
from evosim.report.charts import By, Chart, Look
from evosim.report.colours import CONTRAST
from evosim.report.marks import mark_plans
from evosim.report.parts import Picture
from evosim.report.pictures import averaging_note, picture
from evosim.report.reading import Window, over_time
from evosim.report.study import Sources, Study
from evosim.report.style import styled

CAUSE_COLOURS = dict(
    zip(CAUSES, (CONTRAST[2], "#BBBBBB", CONTRAST[0], CONTRAST[1], "#44AA99", "#882255"), strict=True)
)


def death_parts(study: Study) -> Iterator[Picture]:
    caption = (
        "Over the rounds after the burn-in. Horns kill hunters; climate is cold or heat itself, not hunger."
    )
    if with_landscape(study):
        caption += " Dispersal kills those who find no patch, or no room in their colony."
        caption += " Those in a lost patch count as removed." * ("removed_share" in study.summary)
    yield picture(study, plot_causes, "Deaths by cause", caption)
    if "rounds" in study.tables:
        caption = "Means over replicates, stacked." if study.replicates > 1 else "Stacked."
        yield picture(study, plot_deaths, "Deaths over time", caption + averaging_note(study))
        caption = "In a settled community, extinctions balance the arrivals."
        caption += " A species is extinct when its last colony is." * bool(with_landscape(study))
        yield picture(study, plot_extinctions, "Extinctions", caption + averaging_note(study))
    if "kills" in study.tables:
        yield picture(study, plot_kills, "Who eats whom", "All kills, over all rounds and replicates.")


def _by_cause(study: Study) -> By:
    causes = [cause for cause in CAUSES if f"{cause}_share" in study.summary]
    return By("cause", {cause: Look(cause.capitalize(), CAUSE_COLOURS[cause]) for cause in causes})


@styled
def plot_causes(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """Each cause's share of all deaths after the burn-in."""
    study = ecosystem_study(results, only)
    causes, cases = _by_cause(study), {case.number: case.label for case in study.cases}
    shares = study.summary[[f"{cause}_share" for cause in causes.looks]].set_axis(list(causes.looks), axis=1)
    # A cause that a run doesn't have took no share, unless nothing died at all.
    shares = shares.fillna(0).where(shares["predation"].notna(), axis=0)
    means = 100 * shares.groupby(study.summary["case"]).mean().reindex(list(cases))
    frame = labelled(study, means.reset_index().melt("case", var_name="cause", value_name="percent"))
    chart = Chart(frame, ax, x="Share of deaths (%)", height=0.1 + 0.29 * len(cases))
    chart.bars("percent", By("case", cases), causes, stacked=True)
    for row, (_, rows) in enumerate(By("case", cases).groups(frame)):
        if rows["percent"].isna().all():
            chart.first.text(1, row, "No deaths", va="center")
    chart.first.set_xlim(0, 100)
    return chart.finish()


@styled
def plot_deaths(
    results: Sources, ax: Axes | None = None, *, only: Only = None, rounds: Window = None
) -> Axes:
    """Deaths in each round, stacked by cause."""
    study = ecosystem_study(results, only, "rounds")
    causes = _by_cause(study)
    frame = over_time(
        study, "rounds", {f"deaths_{cause}": cause for cause in causes.looks}, rounds, samples=0
    )
    frame = frame.rename(columns={"measure": "cause", "mean": "deaths"})
    chart = case_chart(study, frame, ax, "Round", "Deaths (individuals per round)")
    chart.stacks("round", "deaths", causes)
    mark_plans(chart, study, events=False)
    return chart.finish(from_zero=True)


@styled
def plot_extinctions(
    results: Sources, ax: Axes | None = None, *, only: Only = None, rounds: Window = None
) -> Axes:
    """The species lost in each round."""
    study = ecosystem_study(results, only, "rounds")
    return column_chart(study, ax, "extinctions", "Extinctions (species per round)", rounds).finish(
        from_zero=True
    )


@styled
def plot_kills(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """The share of all kills by the hunter's size and the prey's diet and size."""
    study = ecosystem_study(results, only, "kills")
    kills = study.once(mean_kills)
    totals = kills.groupby("case")["kills_per_round"].transform("sum")
    frame = kills[totals > 0].assign(percent=lambda rows: 100 * rows["kills_per_round"] / totals[totals > 0])
    x, y = "Prey's body size: herbivores (left) and carnivores (right)", "Hunter's body size"
    chart = case_chart(study, frame, ax, x, y, empty=why_empty(study, "kills", "No kills"))
    prey = By(("prey_diet", "prey_size"), {(diet, size): str(size) for diet, size in product(DIETS, SIZES)})
    chart.cells(prey, By("hunter_size", SIZES), "percent", "Share of kills (%)", low=0, decimals=1)
    for facet in chart:
        facet.ax.axvline(len(SIZES) - 0.5, color="white", linewidth=2 * bool(len(facet.rows)))
    return chart.finish()
