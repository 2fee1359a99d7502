"""The report's section on the community: its figures, and how to read them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from evosim.ecosystem.report import reading
from evosim.ecosystem.report.composition import plot_rank_abundance, plot_turnover
from evosim.ecosystem.report.drawing import KEEP_ABUNDANCES
from evosim.ecosystem.report.food_web import WEAKEST_LINK, plot_food_web, web_numbers
from evosim.ecosystem.report.rhythms import plot_lag, plot_spectrum
from evosim.ecosystem.report.terrains import with_landscape
from evosim.report.parts import Paragraph, Part, Picture, Section
from evosim.report.study import Study


def community_section(study: Study) -> Section:
    return Section("Community", [*_composition(study), *_food_web(study), *_rhythms(study)])


def _intervals(study: Study) -> str:
    return " Means over replicates, with 95% intervals." * (study.replicates > 1)


def _composition(study: Study) -> Iterator[Part]:
    if "abundances" not in study.tables:
        yield Paragraph(
            f"For rank–abundance and turnover too, keep every species' population with {KEEP_ABUNDANCES}."
        )
        return
    caption = (
        "The species in order of population, averaged over the recorded rounds after the burn-in. "
        "Populations are capped and small, so many species tie: a step is as wide as the number that have "
        "its population. A long lowest step means many species that one death would end."
    )
    caption += " On a landscape, a population is the sum of its colonies." * bool(with_landscape(study))
    yield Picture(
        "rank-abundance",
        "Rank and abundance",
        caption + _intervals(study),
        partial(plot_rank_abundance, study),
    )
    caption = (
        "How alike two rounds after the burn-in are: 1 is the same community, and 0 is no species in common. "
        "The sooner a curve falls, the faster species are replaced, and one that levels off shows a lasting "
        "core. The right panel also counts changes in a species' population."
    )
    yield Picture("turnover", "Turnover", caption + _intervals(study), partial(plot_turnover, study))


def _food_web(study: Study) -> Iterator[Part]:
    if {"kills", "sizes"} <= study.tables:
        caption = (
            "A disc's area is the mean population of a diet and size. An arrow goes from prey to hunter, in "
            "the prey's colour, and is as wide as its kills per round. Both are over all rounds, the burn-in "
            f"included{', and means over replicates' * (study.replicates > 1)}. Links with under "
            f"{WEAKEST_LINK:.0%} of the kills of their prey's diet are left out; see “Who eats whom”."
        )
        yield Picture(
            "food-web", "The food web", caption, partial(plot_food_web, study), partial(web_numbers, study)
        )


def _rhythms(study: Study) -> Iterator[Part]:
    if "rounds" not in study.tables:
        return
    every = max(study.setting(case, "record.every", 1) for case in study.cases)
    caption = (
        "Over the rounds after the burn-in, less their linear trend. A peak is a period at which the "
        "population swings, and equal areas are equal shares of its variance. Cold and heat both do harm, so "
        "it is held against |climate|, which swings twice in a cycle that crosses 0. A population that lies "
        "below |climate| at short periods smooths out fast weather."
    )
    if every > 1:
        caption += (
            f" Only one round in {every:,} was recorded, so swings shorter than {2 * every:,} rounds pass "
            "for longer ones."
        )
    if any(reading.changes_of(study, case) or reading.events_of(study, case) for case in study.cases):
        caption += " A change or an event is no cycle, but adds to the long periods."
    yield Picture(
        "spectrum", "The population's spectrum", caption + _intervals(study), partial(plot_spectrum, study)
    )
    caption = (
        "The correlation of the population with the climate some rounds before, over the same rounds. Harsh "
        "weather lowers the population, so the lag is where the solid curve is lowest, found in each run. "
        "The dashed curve keeps the climate's sign: where the mean is near 0, cold and heat largely cancel "
        "in it. A cycle repeats in the curves, so values left of 0 don't mean that the population leads."
    )
    if with_landscape(study):
        caption += " On a map with cold and hot patches, a swing that harms some helps others."
    caption += f" A lag shorter than the {every:,} rounds between records is only a rough guess." * (
        every > 1
    )
    yield Picture("lag", "The lag behind the climate", caption + _intervals(study), partial(plot_lag, study))
