"""The sections of the food web's report, in order, and its own findings."""

from collections.abc import Iterator

from evosim.ecology.report.changes import change_findings, change_parts, event_findings, event_parts
from evosim.ecology.report.curves import composition_parts, curve_parts
from evosim.ecology.report.drawing import averaging_note
from evosim.ecology.report.findings import (
    as_findings,
    certainty,
    difference_sentences,
    drift_flag,
    level_findings,
    only_estimate,
    scope_parts,
    some_cases,
    summary_parts,
)
from evosim.ecology.report.introductions import introduction_findings, introduction_parts
from evosim.ecology.report.landscape import landscape_findings, landscape_section
from evosim.ecology.report.measures import ALPHA, COLLAPSE, VARIABILITY
from evosim.ecology.report.methods import Cases
from evosim.foodweb.report.figures import (
    plot_biomass,
    plot_density,
    plot_optima,
    plot_predation,
    plot_species_lost,
)
from evosim.foodweb.report.measures import CARNIVORES, ESTABLISHED, HEADLINE, HERBIVORES, LOST, PLANTS
from evosim.report.cases import interval_note, picture
from evosim.report.estimates import differences
from evosim.report.parts import Part, Picture, Section
from evosim.report.study import Study
from evosim.report.sweeps import sensitivity_findings, sweep_section
from evosim.report.words import Measure, listed, quoted, setting_text

#: By the table that each is drawn from: its function, title and caption.
_FIGURES = {
    "rounds": (plot_biomass, "Plants, herbivores and carnivores", "Each level has its own scale."),
    "species": (
        plot_density,
        "Density against body mass",
        "A dot is a species of the first replicate whose mean population is that of an established one. "
        "Its density is over the whole area. The slope is no finding, since the crowding rule puts most of "
        "it in.",
    ),
    "kills": (
        plot_predation,
        "Who eats whom, by size",
        "At the rates of the run's last moment, averaged over replicates. A hunter's liking for a size is "
        "given by predation.prey_ratio, and what it eats also depends on the prey that is there.",
    ),
    "optima": (
        plot_optima,
        "Thermal optima against the temperature",
        "Both are averaged over individuals, so small species count most. The mean optimum moves as some "
        "species replace others and, with evolution.variance, as each adapts.",
    ),
}
_OPENNESS = {
    True: "open{}: immigrants came from outside, so lost species could return or be replaced",
    False: "closed{}: no immigrants came, so a species that died out stayed lost",
}


def sections(study: Study) -> Iterator[Section]:
    collapse = [COLLAPSE] * bool(study.summary[COLLAPSE.column].any())
    curves = curve_parts(study) if "rounds" in study.tables else ()
    yield Section("Findings", list(_findings(study)))
    yield sweep_section(study, [*_measures(study), *collapse], drift_flag(study))
    yield Section("Population", [*scope_parts(study, list(_FIGURES)), *curves, *_pictures(study, "rounds")])
    yield landscape_section(study)
    if community := list(composition_parts(study)):
        community += _pictures(study, "species")
    yield Section("Community", [*community, *_pictures(study, "kills")])
    yield Section("Temperature and losses", [*_pictures(study, "optima"), *_losses_picture(study)])
    yield Section("Changes", list(change_parts(study)))
    yield Section("Events", list(event_parts(study)))
    yield Section("Introductions", list(introduction_parts(study)))


def _measures(study: Study) -> list[Measure]:
    """Without those that say nothing here, such as the carnivores of a community that has none."""
    present = (one for one in (ALPHA, *HEADLINE[2:]) if one.column in study.summary)
    return [*HEADLINE[:2], *(one for one in present if study.summary[one.column].any())]


def _pictures(study: Study, *tables: str) -> Iterator[Picture]:
    for table in (table for table in tables if table in study.tables):
        plot, title, caption = _FIGURES[table]
        yield picture(study, plot, title, caption + averaging_note(study) * (table in ("rounds", "optima")))


def _losses_picture(study: Study) -> Iterator[Picture]:
    if study.baseline and study.summary[LOST.column].notna().any():
        caption = "Of the species established in round 0, those with no individual at the end."
        yield picture(
            study, plot_species_lost, "Species lost, against the baseline", caption + interval_note(study)
        )


def _findings(study: Study) -> Iterator[Part]:
    yield from sensitivity_findings(study, _measures(study)[:4])
    yield from level_findings(study, ESTABLISHED)
    yield from as_findings(_biomass(study), _losses(study), _openness(study), certainty(study))
    yield from landscape_findings(study, "species.immigration")
    yield from change_findings(study)
    yield from event_findings(study)
    yield from introduction_findings(study)
    yield from summary_parts(study, _measures(study))


def _biomass(study: Study) -> Iterator[str]:
    if len(study.case_rows) == 1:
        plants, herbivores, carnivores = (
            only_estimate(study, one) for one in (PLANTS, HERBIVORES, CARNIVORES)
        )
        yield f"A km² held {plants} kg of plants, {herbivores} of herbivores and {carnivores} of carnivores."
    subjects = {PLANTS: "plant biomass", HERBIVORES: "herbivore biomass", CARNIVORES: "carnivore biomass"}
    subjects = {one: name for one, name in subjects.items() if one in _measures(study)}
    yield from difference_sentences(study, subjects | {VARIABILITY: "the population's swing (SD / mean)"})


def _losses(study: Study) -> Iterator[str]:
    opening = "Of the species established in round 0"
    if len(study.case_rows) == 1 and study.summary[LOST.column].notna().any():
        yield (
            f"{opening}, {only_estimate(study, LOST)} were gone by the end. Some are lost in any climate, so "
            "it takes a control scenario to give that a cause."
        )
    elif study.baseline and len(table := differences(study, LOST).dropna(subset="difference")):
        ends = dict.fromkeys(map(LOST.show, table["baseline_mean"].agg(["min", "max"])))
        yield f"{opening}, {quoted(study.label(study.baseline))} lost {' to '.join(ends)}."
        yield from difference_sentences(study, {LOST: "that loss"})


def _openness(study: Study) -> Iterator[str]:
    cases = Cases(study.settings)
    # A few species of one's own that nothing joins need no word on it.
    if cases.having(lambda own: own.species.pool or own.is_open):
        for is_open, meaning in _OPENNESS.items():
            if alike := {case for case, own in study.settings.items() if own.is_open == is_open}:
                yield f"The community was {meaning.format(_where(study, alike))}."
    yield f"A species counts as established with {cases['record.established']} individuals or more."


def _where(study: Study, cases: set[int]) -> str:
    """By the scenarios or the values of one swept key, if those pick out just these cases."""
    if cases == study.case_rows.keys():
        return ""
    for key in ("scenario", *(() if study.sampled else study.axes)):
        values = dict.fromkeys(row[key] for case, row in study.case_rows.items() if case in cases)
        if cases == {case for case, row in study.case_rows.items() if row[key] in values}:
            if key == "scenario":
                return f" in {listed(map(quoted, values))}"
            return f" where {key} was {listed(map(setting_text, values), word='or')}"
    return f" in {some_cases([study.label(case) for case in sorted(cases)], len(study.case_rows), ' cases')}"
