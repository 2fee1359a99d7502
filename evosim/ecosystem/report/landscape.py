"""The report's section on the landscape: its figures, and how to read them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from evosim.config.errors import ConfigError
from evosim.ecosystem.report import patches
from evosim.ecosystem.report.diversity import plot_diversity, plot_rows, plot_species_area
from evosim.ecosystem.report.maps import animate_maps, plot_maps
from evosim.ecosystem.report.measures import ALPHA, BETA, SPECIES
from evosim.ecosystem.report.shifts import shift_findings, shift_parts
from evosim.ecosystem.report.terrains import terrain_of, with_landscape
from evosim.report.estimates import means, means_table
from evosim.report.parts import Film, Finding, Paragraph, Part, Picture, Section, Table
from evosim.report.study import MOST_CASES, Study
from evosim.report.words import quoted


def landscape_section(study: Study) -> Section:
    if not with_landscape(study):
        return Section("Landscape", [])
    if why := _why_no_maps(study):
        return Section("Landscape", [Paragraph(why), *_diversity(study)])
    return Section("Landscape", [*_maps(study), *shift_parts(study), *_diversity(study), *_area(study)])


def landscape_findings(study: Study) -> Iterator[Finding]:
    if not with_landscape(study) or study.sampled:
        return
    keys = ["case", "scenario", *study.axes]
    alpha, total = (means(study, measure, keys).set_index("case", drop=False) for measure in (ALPHA, SPECIES))
    if len(alpha := alpha.dropna(subset="mean").sort_values("mean")):
        phrases = [
            f"{ALPHA.estimate(row['mean'], row['low'], row['high'])} of the landscape's "
            f"{SPECIES.show(total['mean'][row['case']])} species"
            + f" in {quoted(study.label(row))}"
            * (len(total) > 1)
            for row in alpha.iloc[sorted({0, len(alpha) - 1})].to_dict("records")
        ]
        yield Finding(f"A patch held on average {'from ' * (len(phrases) > 1)}{' to '.join(phrases)}.")
    if not _why_no_maps(study):
        yield from shift_findings(study)


def _why_no_maps(study: Study) -> str:
    if not (cases := patches.mapped(study)):
        return "The maps are missing, because record.tables leaves out patches."
    try:
        for case in cases:
            terrain_of(study, case.number)
    except ConfigError:
        return "The maps are missing, because the copy of a map in the folder's inputs can't be read."
    return ""


def _maps(study: Study) -> Iterator[Part]:
    which = "The first replicate. " * (study.replicates > 1)
    caption = f"{which}Row 0 is the top of the map, and a white cell has no patch."
    yield Film("animation", "Species on the map, in motion", caption, partial(animate_maps, study))
    yield Picture("species-maps", "Species on the map", caption, partial(plot_maps, study))
    yield Picture(
        "population-maps", "Population on the map", caption, partial(plot_maps, study, column="population")
    )
    caption = (
        f"The mean of each row's intact patches{', over replicates' * (study.replicates > 1)}. A band that "
        "slopes is a community that moves. Round 0 may be off the scale."
    )
    yield Picture("rows", "Species by row", caption, partial(plot_rows, study))


def _diversity(study: Study) -> Iterator[Part]:
    if "rounds" in study.tables:
        caption = (
            "Alpha is the species in an intact patch, the total counts each species once, and beta is the "
            "total over alpha. Beta is 1 if all patches hold the same species, and the number of patches if "
            "no two share any. The burn-in may be off the scale."
        )
        yield Picture("diversity", "Alpha, beta and total diversity", caption, partial(plot_diversity, study))
    table = means_table(study, [ALPHA, BETA, SPECIES])
    folded = len(table.rows) > MOST_CASES
    yield Table("Diversity after the burn-in", table.header, table.rows, table.caption, table.labels, folded)


def _area(study: Study) -> Iterator[Part]:
    if "occupancy" not in study.tables:
        yield Paragraph("For the species–area curve, record.tables must include occupancy.")
        return
    caption = (
        "The species expected in so many intact patches in the last round, on logarithmic axes. The patches "
        "are chosen at random, so a block of neighbours would usually hold fewer."
    ) + " Means over replicates, with 95% intervals." * (study.replicates > 1)
    yield Picture("species-area", "Species and area", caption, partial(plot_species_area, study))
