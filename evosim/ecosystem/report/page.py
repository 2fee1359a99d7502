"""Which figures the ecosystem's report has, in what order, and their captions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from evosim.ecosystem.report import curves, deaths, reading, traits
from evosim.ecosystem.report.cautions import cautions
from evosim.ecosystem.report.changes import change_findings, changes_section
from evosim.ecosystem.report.community import community_section
from evosim.ecosystem.report.descent import descent_findings, descent_section
from evosim.ecosystem.report.energy import energy_section
from evosim.ecosystem.report.events import event_findings, events_section
from evosim.ecosystem.report.fairness import climate_table
from evosim.ecosystem.report.findings import findings, winners_table
from evosim.ecosystem.report.introductions import introduction_findings, introductions_section
from evosim.ecosystem.report.landscape import landscape_findings, landscape_section
from evosim.ecosystem.report.measures import COLLAPSE, DIETS, HEADLINE, VARIABILITY
from evosim.ecosystem.report.summaries import drift_flag
from evosim.ecosystem.report.terrains import with_landscape
from evosim.report.differences import plot_differences
from evosim.report.estimates import differences, differences_table, means_table
from evosim.report.parts import Finding, Paragraph, Part, Picture, Section, Table
from evosim.report.study import MOST_CASES, Study
from evosim.report.sweeps import sensitivity_findings, sweep_section
from evosim.report.words import listed, setting_text

_CLOSE_UP_ROUNDS = 200


def sections(study: Study) -> Iterator[Section]:
    last = COLLAPSE if study.summary[COLLAPSE.column].any() else VARIABILITY
    yield Section("Findings", list(_findings(study)))
    yield sweep_section(study, [*HEADLINE, last], drift_flag(study))
    yield Section("Population", [*_scope(study), *_population(study)])
    yield landscape_section(study)
    yield community_section(study)
    yield changes_section(study)
    yield energy_section(study)
    yield events_section(study)
    yield introductions_section(study)
    yield descent_section(study)
    yield Section("Deaths", list(_deaths(study)))
    yield Section("Body size", list(_body_size(study)))
    yield Section("Traits and survival", list(_traits(study)))


def _findings(study: Study) -> Iterator[Part]:
    yield from sensitivity_findings(study, HEADLINE[:4])
    yield from findings(study)
    yield from landscape_findings(study)
    yield from change_findings(study)
    yield from event_findings(study)
    yield from introduction_findings(study)
    yield from descent_findings(study)
    yield from (Finding(text, warning=True) for text in cautions(study))
    if table := differences_table(study, HEADLINE):
        yield table
        if len(differences(study, HEADLINE[0])) <= 2 * MOST_CASES:
            caption = "The table above as a picture. A line that crosses 0 is no clear difference."
            yield Picture("differences", table.title, caption, partial(plot_differences, study, HEADLINE))
    means = means_table(study, HEADLINE)
    yield replace(means, folded=len(means.rows) > MOST_CASES)
    yield climate_table(study)
    if not study.sampled:
        yield winners_table(study)


def _scope(study: Study) -> Iterator[Part]:
    """What the detailed figures leave out."""
    sentences, finished = [], study.summary["case"].nunique()
    if len(study.cases) < finished:
        sentences.append(
            f"From here on, figures show {len(study.cases)} of the {finished:,} cases. The functions in "
            "evosim.plots draw any other, chosen with `only`."
        )
    if study.replicates > reading.replicates_read(study):
        sentences.append(
            f"Figures and findings from the detailed tables use the first {reading.replicates_read(study):,} "
            f"of {study.replicates:,} replicates. Those from the summary use all."
        )
    wanted = ("rounds", "traits", "sizes", "lifetimes", "survival", "kills")
    if absent := [table for table in wanted if table not in study.tables]:
        sentences.append(f"Some figures are missing, because record.tables leaves out {listed(absent)}.")
    if with_landscape(study):
        sentences.append(
            "Outside the Landscape section, counts are over all patches, a species counts once, and the "
            "climate is the one that all patches share, before the map and local noise add to it."
        )
    if sentences:
        yield Paragraph(" ".join(sentences))
    if study.sampled:
        rows = [[case.label, *map(setting_text, case.point.values())] for case in study.cases]
        yield Table("The sampled points shown", ["Point", *study.axes], rows)


def _picture(
    study: Study, plot: Callable[..., Any], title: str, caption: str, name: str = "", **options: Any
) -> Picture:
    """Its files are named after the function that draws it."""
    name = name or plot.__name__.removeprefix("plot_").replace("_", "-")
    return Picture(name, title, caption.strip(), partial(plot, study, **options))


def _averaged(study: Study) -> str:
    span = max((line.span for line in study.once(reading.rounds_over_time, None).values()), default=0)
    return f" Each point averages up to {span:,} rounds, which flattens faster swings." if span else ""


def _intervals(study: Study) -> str:
    return " Means over replicates, with 95% intervals." if study.replicates > 1 else ""


def _population(study: Study) -> Iterator[Picture]:
    if "rounds" not in study.tables:
        return
    averaged = _averaged(study)
    caption = "Counts are for the end of each round."
    caption += " Each row of panels has its own scale." * curves.rows_have_own_scales(study)
    if study.replicates > 1:
        caption += (
            " Each replicate's climate swings in its own phase, so a mean can be flat while every run "
            "swings. The sample runs are the first two replicates."
        )
    yield _picture(
        study, curves.plot_curves, "Population and species under their climate", caption + averaged
    )
    last = min(study.setting(case, "rounds") for case in study.cases)
    length = _CLOSE_UP_ROUNDS * max(study.setting(case, "record.every", 1) for case in study.cases)
    if last > 3 * length:
        title, caption = f"Rounds {last - length:,} to {last:,}, close up", "The same curves, round by round."
        yield _picture(
            study, curves.plot_curves, title, caption, "curves-close-up", rounds=(last - length, last)
        )
    caption = (
        "Rounds after the burn-in, grouped by their climate. Curves differ where the same weather meets a "
        "community with another history. Climates that few replicates reach are left out."
    )
    yield _picture(
        study, curves.plot_against_climate, "The community against the climate", caption + _intervals(study)
    )
    caption = "The watering hole shrinks as the climate strays from 0 either way, and is dry beyond ±1."
    if any(study.setting(case, "energy") == "conserved" for case in study.cases):
        caption += (
            " Under conserved energy the supply includes the canopy and pasture, and the leftovers don't."
        )
    yield _picture(study, curves.plot_food, "Food supply and leftovers", caption + averaged)
    yield _picture(
        study, curves.plot_diets, "Herbivores and carnivores", "The population of each diet." + averaged
    )


def _deaths(study: Study) -> Iterator[Picture]:
    caption = (
        "Over the rounds after the burn-in. Horns kill hunters; climate is cold or heat itself, not hunger."
    )
    if with_landscape(study):
        caption += " Dispersal kills those who find no patch, or no room in their colony."
        caption += " Those in a lost patch count as removed." * ("removed_share" in study.summary)
    yield _picture(study, deaths.plot_causes, "Deaths by cause", caption)
    if "rounds" in study.tables:
        averaged, mean = (
            _averaged(study),
            "Means over replicates, stacked." if study.replicates > 1 else "Stacked.",
        )
        yield _picture(study, curves.plot_deaths, "Deaths over time", mean + averaged)
        caption = "In a settled community, extinctions balance the arrivals."
        caption += " A species is extinct when its last colony is." * bool(with_landscape(study))
        yield _picture(study, curves.plot_extinctions, "Extinctions", caption + averaged)
    if "kills" in study.tables:
        yield _picture(
            study, deaths.plot_kills, "Who eats whom", "All kills, over all rounds and replicates."
        )


def _body_size(study: Study) -> Iterator[Picture]:
    if "rounds" in study.tables:
        caption = (
            "Weighted by population. “The community against the climate” above plots it against the climate."
        )
        yield _picture(study, curves.plot_body_size, "Mean body size", caption + _averaged(study))
    if "sizes" in study.tables:
        caption = (
            "Each size's share of the population, averaged over replicates and over short spans of rounds."
        )
        yield _picture(study, traits.plot_sizes, "The mix of body sizes", caption)


def _traits(study: Study) -> Iterator[Picture]:
    intervals = _intervals(study)
    if "survival" in study.tables:
        title = "What each trait does for survival"
        yield _picture(study, traits.plot_trait_effects, title, traits.effects_caption(study) + intervals)
    if {"traits", "rounds"} <= study.tables:
        caption = (
            "Averaged over replicates and over short spans of rounds. Each panel has its own scale, and a "
            "curve breaks off where hardly any species are left."
        )
        yield _picture(study, traits.plot_traits, "Trait prevalence", caption)
    for diet in DIETS if "lifetimes" in study.tables else ():
        caption = (
            "Per species that ever lived, those still alive included as far as they got. Population is the "
            "mean over the rounds survived."
        )
        title = f"The lives of {diet}s, by trait"
        yield _picture(
            study, traits.plot_lifetimes, title, caption + intervals, f"lifetimes-{diet}s", diet=diet
        )
    if "survival" in study.tables:
        caption = (
            "Kaplan–Meier estimates on logarithmic axes. Species alive at the end are censored, not dead. "
            "The three best and three worst traits are named, and the others are grey."
        )
        yield _picture(study, traits.plot_survival, "Survival curves", caption + intervals)
