"""The report's section on the landscape: its figures, and how to read them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from evosim.config.errors import ConfigError
from evosim.ecology.terrains import terrain_of, with_landscape
from evosim.ecosystem.report import patches
from evosim.ecosystem.report.diversity import plot_diversity, plot_rows, plot_species_area
from evosim.ecosystem.report.maps import animate_maps, plot_maps, plot_species_left, plot_terrain
from evosim.ecosystem.report.measures import ALPHA, BETA, SPECIES
from evosim.ecosystem.report.shifts import shift_findings, shift_parts
from evosim.report.cases import in_case
from evosim.report.estimates import means, means_table
from evosim.report.parts import AnimatedPicture, Finding, Paragraph, Part, Picture, Section, Table
from evosim.report.plans import changes_in
from evosim.report.study import MOST_CASES, Case, Study, spread
from evosim.report.words import number

_MOST_TOLD = 4


def landscape_section(study: Study) -> Section:
    if not with_landscape(study):
        return Section("Landscape", [])
    if why := _why_no_maps(study):
        return Section("Landscape", [Paragraph(why), *_diversity(study)])
    return Section("Landscape", [*_maps(study), *shift_parts(study), *_diversity(study), *_area(study)])


def landscape_findings(study: Study) -> Iterator[Finding]:
    if not with_landscape(study) or study.sampled:
        return
    alpha = means(study, ALPHA, ["case"]).dropna(subset="mean").sort_values("mean")
    total = means(study, SPECIES, ["case"]).set_index("case")["mean"]
    phrases = [
        f"{ALPHA.estimate(row.mean, row.low, row.high)} of the landscape's {SPECIES.show(total[row.case])}"
        for row in alpha.iloc[spread([len(alpha)], 2) if len(alpha) else []].itertuples()
    ]
    if phrases:
        yield Finding(
            f"A patch held on average {'from ' * (len(phrases) > 1)}{' to '.join(phrases)} species."
        )
    if not _why_no_maps(study):
        yield Finding(" ".join(_where_species_last(study)))
        yield from shift_findings(study)


def _where_species_last(study: Study) -> Iterator[str]:
    cases = patches.mapped(study)
    for case in (cases[place] for place in spread([len(cases)], _MOST_TOLD)):
        found, shift = study.once(patches.survey, case), terrain_of(study, case.number).shift
        text, intact = f"At the end{in_case(study, case)}", ~np.isnan(found.species_left)
        if not found.inhabited.any():
            yield f"{text}, no species was left."
            continue
        share = found.inhabited.sum() / found.intact.sum()
        text += (
            f", species lived in {'all' if share == 1 else number(100 * share) + '%'} of the intact patches"
        )
        species, shift = found.species_left[intact], shift[intact]
        if (colder := shift < (shift.min() + shift.max()) / 2).any():
            cold, warm = (number(species[side].mean()) for side in (colder, ~colder))
            text += f": {cold} to a patch in the colder half of the map's climates, and {warm} in the warmer"
        yield f"{text}."
    if any(_has_late_arrivals(study, case) for case in cases):
        yield "These counts include species that arrived after the burn-in."


def _has_late_arrivals(study: Study, case: Case) -> bool:
    rates, first = [study.setting(case, "species.arrivals")], study.setting(case, "record.burn_in", 0) + 1
    for change in changes_in(study.settings[case.number]):
        if (rate := change["set"].get("species.arrivals")) is not None:
            rates = [*rates, rate] if change["round"] + change["over"] - 1 > first else [rate]
    return any(rates)


def _why_no_maps(study: Study) -> str:
    if not (cases := patches.mapped(study)):
        return "The maps are missing, because `record.tables` leaves out patches."
    try:
        for case in cases:
            terrain_of(study, case.number)
    except ConfigError:
        return "The maps are missing, because the copy of a map in the folder's inputs can't be read."
    return ""


def _maps(study: Study) -> Iterator[Part]:
    terrains = [terrain_of(study, case.number) for case in patches.mapped(study)]
    if any(np.nanmax(abs(terrain.shift)) for terrain in terrains):
        caption = "What each patch adds to the climate that all share: blue is colder."
        yield Picture("climate-map", "The map's climate", caption, partial(plot_terrain, study))
    else:
        yield Paragraph("The map adds nothing to any patch's climate.")
    if any((terrain.habitat != 1).any() for terrain in terrains):
        caption = "What each patch's plants are multiplied by, before any patch is lost."
        draw = partial(plot_terrain, study, column="habitat")
        yield Picture("habitat-map", "The map's habitat", caption, draw)
    else:
        yield Paragraph("Every cell is a patch, and all have the same habitat.")
    caption = "The last round" + ", averaged over the replicates in which a patch is intact" * (
        study.replicates > 1
    )
    yield Picture("species-left", "Where species are left", f"{caption}.", partial(plot_species_left, study))
    caption = "The first replicate." if study.replicates > 1 else "The only replicate."
    moving = f"{caption} The colours are those of the next figure, so the first rounds may be off the scale."
    yield AnimatedPicture("animation", "Species on the map, in motion", moving, partial(animate_maps, study))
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
        yield Paragraph("For the species–area curve, `record.tables` must include occupancy.")
        return
    caption = (
        "The species expected in so many intact patches in the last round, on logarithmic axes. The patches "
        "are chosen at random, so a block of neighbours would usually hold fewer."
    ) + " Means over replicates, with 95% intervals." * (study.replicates > 1)
    yield Picture("species-area", "Species and area", caption, partial(plot_species_area, study))
