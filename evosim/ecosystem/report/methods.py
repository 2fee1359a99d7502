"""The ecosystem's part of the methods paragraph, from a scenario's stored settings."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from evosim.config.wording import counted
from evosim.ecosystem.report.plans import Stored, changes_in, describe
from evosim.experiment.stored_settings import setting_at
from evosim.report.words import listed, setting_text


def rules_in_force(settings: Stored) -> Iterator[str]:
    at = partial(setting_at, settings)
    initial, arrivals = (int(at(f"species.{key}") * at("scale") + 0.5) for key in ("initial", "arrivals"))
    each = " in each patch" if at("landscape") else ""
    yield (
        "The model is a stylised community in which species graze, hunt, grow and die. Unless varied, a run "
        f"lasted {counted(at('rounds'), 'round')}, with {initial:,} founding "
        f"species, {counted(arrivals, 'arrival')} "
        f"a round and a mean food supply of {at('watering_hole.size') * at('scale'):,g}{each} "
        "at a neutral climate."
    )
    if at("energy") == "conserved":
        yield "Energy was conserved: all food came from plants or arrivals, and births cost food."
    else:
        yield "Energy was not conserved: some traits gave food without a source, and births were free."
    yield f"The climate was {listed(_climate(at), 9)}."
    if at("descent.share"):
        yield f"{at('descent.share'):.0%} of arrivals were mutated daughters of living species."
    if at("traits"):
        yield f"Traits that were added or changed: {listed(at('traits'), 30)}."
    if designs := [entry["name"] for entry in at("introductions", [])] + ["those of a species file"] * bool(
        at("species.file")
    ):
        yield f"Designed species were introduced: {listed(dict.fromkeys(designs))}."
    if at("landscape"):
        grid = (
            "a map"
            if at("landscape.habitat") or at("landscape.climate")
            else f"a grid of {at('landscape.rows', 1)} × {at('landscape.columns', 1)}"
        )
        yield (
            f"Patches lay on {grid} with {at('landscape.edges')} edges and a climate "
            f"gradient of ± {at('landscape.gradient'):g}, "
            f"and a colony sent out a disperser with chance {at('dispersal.chance'):g} a round."
        )
    if changes := changes_in(settings):
        yield f"During a run, in {'; in '.join(map(describe, changes))}."
    if at("record.burn_in"):
        yield f"The first {counted(at('record.burn_in'), 'round')} were left out of the summaries."


def _climate(at: Any) -> Iterator[str]:
    yield f"a mean of {setting_text(at('climate.mean'))}"
    if (size := at("climate.sd", at("climate.amplitude"))) > 0:
        measure = "an amplitude" if at("climate.sd") is None else "a standard deviation"
        yield (
            f"a random Fourier series with {measure} of {size:g} (period {at('climate.period'):g}, "
            f"{counted(at('climate.terms'), 'term')}, decay {at('climate.decay'):g})"
        )
    if at("climate.trend"):
        yield f"a trend of {at('climate.trend'):g} a round"
    if at("climate.noise.sd"):
        yield (
            f"AR(1) noise (standard deviation {at('climate.noise.sd'):g}, autocorrelation "
            f"{at('climate.noise.autocorrelation'):g})"
        )
    if at("climate.shocks.chance"):
        yield f"random shocks of ± {at('climate.shocks.strength'):g}"
    if at("climate.events"):
        yield counted(len(at("climate.events")), "planned event")
    if at("climate.series"):
        yield "a measured series"


def in_words(key: str, value: Any) -> str | None:
    if key == "changes" and value:
        return f"In {'; in '.join(map(describe, changes_in({'changes': value, 'rounds': float('inf')})))}"
    if key == "introductions" and value:
        return f"Introduces {listed(dict.fromkeys(entry['name'] for entry in value))}"
    return None
