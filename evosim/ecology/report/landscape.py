"""The report's section on the landscape: its maps, its diversity, and how far species moved."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evosim.config.errors import ConfigError
from evosim.ecology.community import range_shift, slope_by_row, species_area
from evosim.ecology.report.drawing import keeping, mark_plans, plot_of, samples_together
from evosim.ecology.report.findings import as_findings
from evosim.ecology.report.maps import animate_maps, plot_maps, plot_species_left, plot_terrain, survey
from evosim.ecology.report.measures import ALPHA, BETA, SPECIES
from evosim.ecology.report.reading import (
    BAND,
    Timeline,
    bands,
    changes_in,
    estimates,
    joined,
    over_time,
    runs_of,
    tidy,
    with_landscape,
)
from evosim.experiment.stored_settings import if_readable
from evosim.report.cases import by_case, case_chart, in_case, interval_note, labelled, picture
from evosim.report.charts import By, Chart, Look, picked
from evosim.report.colours import CONTRAST, SEQUENTIAL
from evosim.report.estimates import means, means_table
from evosim.report.parts import AnimatedPicture, Cell, Finding, Paragraph, Part, Section, Table
from evosim.report.study import MOST_CASES, Case, Study, spread
from evosim.report.style import colour_bar, plain_ticks
from evosim.report.words import MISSING, Measure, listed, number, quoted

_MOST_TOLD, _AREAS = 4, 30
_OCCUPANCY = ["patches", "species"]
_ISOTHERM = "#D55E00"
#: The columns of the `rounds` table that show a landscape's diversity.
_DIVERSITY = {
    "alpha_diversity": "Alpha (species in a patch)",
    "beta_diversity": "Beta (total / alpha)",
    "species": "Total (species)",
}
_MOVED = Measure("moved", "Rows moved")
_LINES = {
    "isotherms": Look("The climate's isotherms", "black", (0, (3, 1.5))),
    "centre": Look("The population's centre", CONTRAST[1]),
    "ranges": Look("Species' ranges", CONTRAST[0]),
}
_NO_GRADIENT = "no climate gradient runs from the top row to the bottom one"


def landscape_section(study: Study) -> Section:
    if not with_landscape(study):
        return Section("Landscape", [])
    if why := _why_no_maps(study):
        return Section("Landscape", [Paragraph(why), *_diversity(study)])
    return Section("Landscape", [*_maps(study), *_shift_parts(study), *_diversity(study), *_area(study)])


def landscape_findings(study: Study, arrivals: str) -> Iterator[Finding]:
    """`arrivals` is the key of the setting that brings new species in."""
    if not with_landscape(study) or study.sampled:
        return
    alpha = means(study, ALPHA, ["case"]).dropna(subset="mean").sort_values("mean")
    total = means(study, SPECIES, ["case"]).set_index("case")["mean"]
    sentences = [
        f"A patch held on average {ALPHA.estimate(row.mean, row.low, row.high)} species"
        + f" in {quoted(study.label(row.case))}" * (len(study.case_rows) > 1)
        + f", and the whole landscape {SPECIES.show(total[row.case])}."
        for row in alpha.iloc[spread([len(alpha)], 2) if len(alpha) else []].itertuples()
    ]
    yield from as_findings(sentences + ["The other cases' patches lie between."] * (len(alpha) > 2))
    if not _why_no_maps(study):
        yield Finding(" ".join(_where_species_last(study, arrivals)))
        yield from _shift_findings(study)
        if any(not case.settings.designs for case in _on_real_climates(study)):
            yield Finding("These are random species under a map's climate, and no forecast for real ones.")


def _on_real_climates(study: Study) -> list[Case]:
    return [case for case in _mapped(study) if case.settings.landscape.times is not None]


def _where_species_last(study: Study, arrivals: str) -> Iterator[str]:
    cases = _mapped(study)
    for case in (cases[place] for place in spread([len(cases)], _MOST_TOLD)):
        found, shift = study.once(survey, case), case.settings.terrain.shift
        text, intact = f"At the end{in_case(study, case)}", ~np.isnan(found.species_left)
        if not found.inhabited.any():
            yield f"{text}, no species was left."
            continue
        share = found.inhabited.sum() / found.intact.sum()
        part = "all" if share == 1 else f"{number(100 * share)}%"
        text += f", species lived in {part} of the intact patches"
        species, shift = found.species_left[intact], shift[intact]
        if (colder := shift < (shift.min() + shift.max()) / 2).any():
            cold, warm = (number(species[side].mean()) for side in (colder, ~colder))
            text += f": {cold} to a patch in the colder half of the map's climates, and {warm} in the warmer"
        yield f"{text}."
    late = {case: np.arange(case.settings.record.burn_in, case.settings.rounds) + 1 for case in cases}
    if any(case.settings.schedule.numbers(arrivals, rounds).any() for case, rounds in late.items()):
        yield "These counts include species that arrived after the burn-in."


def _mapped(study: Study) -> list[Case]:
    return [case for case in with_landscape(study) if "patches" in case.tables]


def _why_no_maps(study: Study) -> str:
    if not (cases := _mapped(study)):
        return "The maps are missing, because `record.tables` leaves out patches."
    if not all(if_readable(case.settings.landscape, "terrain") for case in cases):
        return "The maps are missing, because the copy of a map in the folder's inputs can't be read."
    return ""


def _maps(study: Study) -> Iterator[Part]:
    terrains = [case.settings.terrain for case in _mapped(study)]
    if any(np.nanmax(abs(terrain.shift)) for terrain in terrains):
        caption = "What each patch adds to the climate that all share: blue is colder."
        yield picture(study, plot_terrain, "The map's climate", caption, "climate-map")
    else:
        yield Paragraph("The map adds nothing to any patch's climate.")
    if any(np.nanmax(abs(terrain.habitat - 1)) for terrain in terrains):
        caption = "What each patch's size is multiplied by, before any patch is lost."
        yield picture(study, plot_terrain, "The map's habitat", caption, "habitat-map", column="habitat")
    else:
        yield Paragraph("All patches have the same habitat.")
    averaged = ", averaged over the replicates in which a patch is intact" * (study.replicates > 1)
    yield picture(study, plot_species_left, "Where species are left", f"The last round{averaged}.")
    if _on_real_climates(study):
        caption = "Since the end of the burn-in, or without one since round 0. Brown is a loss."
        yield picture(study, plot_species_left, "Where species are lost", caption, "change-map", change=True)
    caption = "The first replicate." if study.replicates > 1 else "The only replicate."
    moving = f"{caption} The colours are those of the next figure, so the first rounds may be off the scale."
    yield AnimatedPicture("animation", "Species on the map, in motion", moving, partial(animate_maps, study))
    yield picture(study, plot_maps, "Species on the map", caption, "species-maps")
    yield picture(study, plot_maps, "Population on the map", caption, "population-maps", column="population")
    caption = (
        f"The mean of each row's intact patches{', over replicates' * (study.replicates > 1)}. A band that "
        "slopes is a community that moves. Round 0 may be off the scale."
    )
    yield picture(study, plot_rows, "Species by row", caption)


def _diversity(study: Study) -> Iterator[Part]:
    if "rounds" in study.tables:
        caption = (
            "Alpha is the species in an intact patch, the total counts each species once, and beta is the "
            "total over alpha. Beta is 1 if all patches hold the same species, and the number of patches if "
            "no two share any. The burn-in may be off the scale."
        )
        yield picture(study, plot_diversity, "Alpha, beta and total diversity", caption)
    table = means_table(study, [ALPHA, BETA, SPECIES])
    yield replace(table, title="Diversity after the burn-in", folded=len(table.rows) > MOST_CASES)


def _area(study: Study) -> Iterator[Part]:
    if "occupancy" not in study.tables:
        if "occupancy" in study.cases[0].settings.TABLES:
            yield Paragraph("For the species–area curve, `record.tables` must include occupancy.")
        return
    caption = (
        "The species expected in so many intact patches in the last round, on logarithmic axes. The patches "
        "are chosen at random, so a block of neighbours would usually hold fewer."
    ) + interval_note(study)
    yield picture(study, plot_species_area, "Species and area", caption)


@plot_of("patches", landscape=True)
def plot_rows(study: Study, ax: Axes | None = None) -> Axes:
    """The species in a patch, by the map's row and the round."""
    frame = pd.concat(study.once(survey, case).by_row for case in study.cases)
    y, places = "row", [case.settings.terrain.placement for case in study.cases]
    if len(set(places)) == 1 and places[0]:
        y, centres = next(iter(places[0].centres.items()))
        frame[y] = centres[frame["row"]]
    chart = case_chart(study, frame, ax, "Round", y.capitalize())
    # The founders of round 0 are often far more than a patch can hold.
    top = np.nanmax(frame["species"][frame["round"] > 0].to_numpy(), initial=1)
    for facet in chart:
        wide = facet.rows.pivot(index=y, columns="round", values=["species", "climate"])
        species, climate = wide["species"], wide["climate"]
        rounds, rows = species.columns, species.index
        mesh = facet.ax.pcolormesh(rounds, rows, species, cmap=SEQUENTIAL, vmin=0, vmax=top, rasterized=True)
        crosses = climate.min(axis=None) < 0 < climate.max(axis=None)
        if crosses and slope_by_row(study.settings[facet.value].terrain.shift):
            facet.ax.contour(rounds, rows, climate, [0], colors=_ISOTHERM, linewidths=1)
            chart.key["Where the climate is 0"] = Line2D([], [], color=_ISOTHERM, linewidth=1)
        facet.ax.grid(visible=False)
        plain_ticks(facet.ax.yaxis, 5, whole=True)
    chart.first.set_xlim(0, chart.frame["round"].max())
    if y == "row":
        chart.first.set_ylim(chart.frame["row"].max() + 0.5, -0.5)
    colour_bar([facet.ax for facet in chart], mesh, "Species in a patch", ticks=7)
    return chart.finish()


@plot_of("rounds", landscape=True)
def plot_diversity(study: Study, ax: Axes | None = None, *, column: str | None = None) -> Axes:
    """Alpha, beta and the whole landscape's diversity, over time.

    column: just `alpha_diversity`, `beta_diversity` or `species`.
    """
    columns = picked("column", column, _DIVERSITY)
    frame = labelled(study, over_time(study, "rounds", columns, samples=samples_together(study)))
    panels = By("measure", dict.fromkeys(columns, ""))
    chart = Chart(frame, ax, panels=panels, x="Round", y=_DIVERSITY, share="x", height=2.3)
    chart.curves("round", "mean", by_case(study), band_name=BAND)
    mark_plans(chart, study, events=False)
    burn_in = min(case.settings.record.burn_in for case in study.cases)
    for facet in chart:
        # The founders would flatten all that follows.
        top = np.nanmax(facet.rows["mean"][facet.rows["round"] >= burn_in].to_numpy(float), initial=1)
        facet.ax.set_ylim(0, min(1.4 * top, max(1.0, facet.ax.get_ylim()[1])))
    return chart.finish()


@plot_of("occupancy", "patches", landscape=True)
def plot_species_area(study: Study, ax: Axes | None = None) -> Axes:
    """The species in so many patches, chosen at random, in the last round."""
    frame = labelled(study, _area_curves(study))
    log, empty = "xy" if len(frame) else "", "No species are left"
    chart = Chart(frame, ax, x="Area (patches)", y="Species (count)", log=log, height=2.6, empty=empty)
    shown = [case for case in study.cases if case.number in set(frame["case"])]
    chart.curves("patches", "mean", by_case(study, shown))
    if shown:
        # An interval that reaches 0 has no end on a logarithmic axis.
        chart.first.set_ylim(frame["mean"].min() / 2, 1.2 * frame[["mean", "high"]].max(axis=None))
    return chart.finish()


def _area_curves(study: Study) -> pd.DataFrame:
    """The `estimates` of the species in so many `patches` at the end, for each `case` that has any left."""
    found = []
    for case in study.cases:
        if (intact := study.once(survey, case).intact).all():
            areas = np.unique(np.geomspace(1, intact.min(), _AREAS).round().astype(int))
            runs = (rows[_OCCUPANCY].to_numpy().T for rows in runs_of(study, case, "occupancy", _OCCUPANCY))
            pairs = zip(runs, intact, strict=True)
            curves = np.array([species_area(held, species, n, areas) for (held, species), n in pairs])
            curve = {"patches": areas, **estimates(curves), "n": len(curves), "case": case.number}
            found += [pd.DataFrame(curve)] if curves.any() else []
    return joined(found, ["case", "patches", "mean"])


def _shifts(study: Study) -> dict[Case, Timeline]:
    """For the cases with a gradient along the rows: rows moved towards the cold since the burn-in."""
    found = {}
    for case in _mapped(study):
        if not (slope := slope_by_row(case.settings.terrain.shift)):
            continue
        rows, cold = study.once(survey, case), -np.sign(slope)
        first = int(np.searchsorted(rows.rounds, case.settings.record.burn_in, "right")) - 1
        weather, schedule = rows.weather, case.settings.schedule
        if ("temperature",) in schedule.moves:
            weather = weather + schedule.numbers("temperature", rows.rounds)
        weather, centre = (values[:, first:] - values[:, [first]] for values in (weather, rows.centre))
        line = Timeline(rows.rounds[first:], {"isotherms": weather / abs(slope), "centre": cold * centre})
        runs = runs_of(study, case, "ranges", ["round", "id", "population", "mean_row"])
        moves = [range_shift(own, line.rounds) if len(own) else line.rounds * np.nan for own in runs]
        if not np.isnan(moves).all():
            line.values["ranges"] = cold * np.array(moves)
        found[case] = line
    return found


def _warms(case: Case) -> bool:
    """Whether the climate is set to move for good, either way."""
    climate, changes = case.settings.climate, changes_in(case.settings)
    moved = any(one.values.keys() & {("climate", "mean"), ("temperature",)} for one in changes)
    return bool(climate.trend or climate.series or moved or case.settings.landscape.times is not None)


@plot_of("patches", landscape=True)
def plot_range_shift(study: Study, ax: Axes | None = None) -> Axes:
    """The rows moved by the isotherms, the population's centre and, with that table, species' `ranges`."""
    if not (found := study.once(_shifts)):
        raise ConfigError(f"there is no range shift to plot: {_NO_GRADIENT}. Set landscape.gradient")
    frame = tidy({case.number: line for case, line in found.items()}, bands)
    frame = frame.drop(columns="first_run", errors="ignore")
    chart = case_chart(study, frame, ax, "Round", "Rows moved towards the cold", cases=list(found))
    chart.guide(y=0)
    lines = By("measure", {name: _LINES[name] for name in frame["measure"].unique()})
    chart.curves("round", "mean", lines, band_name=BAND)
    mark_plans(chart, study)
    return chart.finish()


def _shift_parts(study: Study) -> Iterator[Part]:
    found, cases = study.once(_shifts), _mapped(study)
    if flat := [case for case in cases if case not in found]:
        yield Paragraph(f"No range shift is measured{_among(study, flat)}: {_NO_GRADIENT}.")
    if steady := [case for case in found if not _warms(case)]:
        yield Paragraph(
            f"There is no lasting warming or cooling to follow{_among(study, steady)}: no trend, measured "
            "series or change of climate.mean."
        )
    if len(steady) == len(found):
        return
    caption = (
        "Since the end of the burn-in. The isotherms move by the warming over the gradient per row, even "
        "past the map's edge. The population's centre also moves as some species take the place of others, "
        "so it can stand still, or go the other way, while each species moves. "
    )
    if any("ranges" in shift.values for shift in found.values()):
        caption += (
            "Species' ranges, from the ranges table, don't: they add up the moves of the species alive in "
            "two surveys running, weighted by population."
        )
    else:
        caption += f"It comes from the patches table; for species' own ranges, set `{keeping('ranges')}`."
    yield picture(study, plot_range_shift, "Range shift against the climate's", caption)
    yield _shift_table(study)


def _shift_findings(study: Study) -> Iterator[Finding]:
    found = {case: shift for case, shift in study.once(_shifts).items() if _warms(case)}
    name = "centre" if any("ranges" not in shift.values for shift in found.values()) else "ranges"
    ends = {case: _end(shift, name) for case, shift in found.items()}
    ranked = sorted((case for case in ends if np.isfinite(ends[case][0])), key=lambda case: -ends[case][0])
    sentences = [
        f"the isotherms moved {_MOVED.show(_end(found[case], 'isotherms')[0])} rows towards the cold"
        f"{_among(study, [case])}, and {_LINES[name].name.lower()} moved {_MOVED.estimate(*ends[case])}"
        for case in dict.fromkeys(ranked[:1] + ranked[-1:])
    ]
    if sentences:
        between = " The other cases shown lie between." * (len(ranked) > 2)
        yield Finding(f"After the burn-in, {'; '.join(sentences)}.{between}")


def _among(study: Study, cases: list[Case]) -> str:
    return f" in {listed(quoted(case.label) for case in cases)}" * (len(study.case_rows) > 1)


def _end(shift: Timeline, name: str) -> tuple[float, float, float]:
    """The mean in the last round and its 95% interval, over the runs that have a value there."""
    last = shift.values.get(name, np.full((1, 1), np.nan))[:, -1:]
    mean, low, high = (float(column[0]) for column in estimates(last).values())
    # Runs that can't differ, as under one trend or without dispersal, get no interval.
    return (mean, low, high) if high - low > 1e-9 else (mean, np.nan, np.nan)


def _shift_table(study: Study) -> Table:
    found, rows = study.once(_shifts), []
    names = [name for name in _LINES if any(name in shift.values for shift in found.values())]
    for case, shift in found.items():
        rounds = f"{shift.rounds[0]:,} to {shift.rounds[-1]:,}"
        rows.append([case.cell, Cell(rounds), *(_MOVED.cell(*_end(shift, name)) for name in names)])
    caption = (
        "Means over replicates, with 95% intervals. " * (study.replicates > 1)
        + f"A run that was empty at either end is left out, and {MISSING} means that all were."
    )
    header = [study.case_heading, "Rounds", *(_LINES[name].name for name in names)]
    return Table("Rows moved towards the cold", header, rows, caption, labels=2)
