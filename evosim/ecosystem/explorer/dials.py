"""Which settings get a control, with what name, range and explanation."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import floor, log10
from typing import Any

from evosim.api.run import Run
from evosim.config.errors import ConfigError, Place
from evosim.config.kinds import Choice, Kind, Number, Whole
from evosim.config.layers import KeyPath, Layer, dotted
from evosim.config.schema import Shape, shape_of
from evosim.ecosystem.explorer.trial import AMPLITUDE, REPLICATE, SPREAD
from evosim.ecosystem.settings import EcosystemSettings
from evosim.experiment.definition import MOST_RUNS

#: Dotted keys, perhaps each with its (low, high) or (low, high, step).
Wanted = Sequence[str] | Mapping[str, Sequence[float] | None]


@dataclass(frozen=True)
class Dial:
    key: str
    name: str
    words: str
    low: float = 0
    high: float = 1
    step: float = 0.05
    group: str = ""

    @property
    def kind(self) -> Kind | None:
        return Whole(0, MOST_RUNS) if self.key == REPLICATE else _locate(self.key)[1].kind


def _group(title: str, *dials: Dial) -> tuple[Dial, ...]:
    return tuple(replace(dial, group=title) for dial in dials)


_USUAL = (
    *_group(
        "Climate",
        Dial(AMPLITUDE, "Amplitude", "The furthest that the cycle can swing. It turns Spread off", 0, 3),
        Dial(SPREAD, "Spread", "The cycle's standard deviation, in place of Amplitude", 0, 1, 0.01),
        Dial("climate.period", "Period", "The rounds after which the cycle repeats", 10, 400, 5),
        Dial("climate.mean", "Mean", "Added to every round: below 0 is cold, above is hot", -1, 1),
        Dial("climate.trend", "Trend", "Warming, or cooling, in each round", -0.005, 0.005, 0.0001),
        Dial("climate.noise.sd", "Noise", "The standard deviation of random weather", 0, 1, 0.01),
        Dial("climate.noise.autocorrelation", "Noise memory", "Near 1, noise comes in long spells", -1, 1),
    ),
    *_group(
        "Food",
        Dial("energy", "Energy", "Free: some traits get food from nothing. Conserved: none does"),
        Dial("watering_hole.size", "Watering hole", "The plant food in a mild round", 0, 30_000, 100),
        Dial("watering_hole.draws", "Steadiness", "Higher makes the plant food vary less", 1, 100, 1),
    ),
    *_group(
        "Predation",
        Dial("species.carnivore_share", "Carnivores", "The chance that a new species is a carnivore"),
        Dial("predation.encounters", "Encounters", "How many prey a hunter tries in a turn", 0, 30, 1),
        Dial("predation.size_pass", "Size pass", "How well larger prey are caught: at 1 size is no guard"),
        Dial("predation.defence_pass", "Defence pass", "How often a defence fails: at 1 none works"),
    ),
    *_group(
        "Descent and chance",
        Dial("descent.share", "Descent", "The chance that a newcomer is a living species' daughter"),
        Dial(REPLICATE, "Replicate", "The same settings with other random draws", 0, 20, 1),
    ),
)
_LANDSCAPE = _group(
    "Landscape",
    Dial("dispersal.chance", "Dispersal", "The chance that a colony sends one out in a round", 0, 1, 0.01),
    Dial("dispersal.steps", "Steps", "How many steps a disperser takes", 1, 10, 1),
    Dial("landscape.gradient", "Gradient", "How much colder the top row is, and hotter the bottom", -1, 1),
    Dial("landscape.loss", "Habitat loss", "The share of the patches that are destroyed"),
)
_TRAIT_NUMBERS = (
    Dial("weight", "Weight", "How often it is dealt, against the usual 1", 0, 5, 0.1),
    Dial("attack", "Attack", "Added to a carnivore's body size when it hunts", -6, 6, 1),
    Dial("defence", "Defence", "Added to its body size when it is hunted", -6, 6, 1),
    Dial("bite", "Bite", "Added to a herbivore's bite of 1", -3, 3, 1),
    Dial("catch", "Catch", "A factor on its chance of being caught"),
    Dial("upkeep", "Upkeep", "The food that it costs the species each round", 0, 3),
    Dial("dispersal", "Dispersal", "A factor on the chance of dispersal", 0, 5, 0.1),
)


def dials_for(run: Run, wanted: Wanted | None) -> list[Dial]:
    """The usual ones for this run's settings, or those that are `wanted`."""
    settings = run.settings
    assert isinstance(settings, EcosystemSettings)
    usual = [*(_LANDSCAPE if settings.landscape else ()), *_USUAL, *_of_traits(settings)]
    if size := settings.watering_hole.size:
        # Configs differ a hundredfold in this one.
        usual = [
            replace(d, high=3 * size, step=size / 100) if d.key == "watering_hole.size" else d for d in usual
        ]
    if wanted is None:
        return usual
    if not isinstance(wanted, Sequence | Mapping):
        raise ConfigError(f"sliders should be a list of settings, but is a {type(wanted).__name__}")
    known = {dial.key: dial for dial in (*_LANDSCAPE, *usual)}
    ranges = (
        wanted
        if isinstance(wanted, Mapping)
        else dict.fromkeys([wanted] if isinstance(wanted, str) else wanted)
    )
    dials = {}
    for written, limits in ranges.items():
        key = REPLICATE if written == REPLICATE else dotted(_locate(str(written))[0])
        dial = known.get(key) or _from_schema(key, value_in(run, key))
        dials[key] = dial if limits is None else _within(dial, limits)
    return list(dials.values())


def value_in(run: Run, key: str) -> Any:
    """None if it isn't set."""
    if key == REPLICATE:
        return run.replicate
    value: Any = run.settings
    for step in shape_of(EcosystemSettings).home(_locate(key)[0]):
        if isinstance(step, int):
            value = value[step] if step < len(value or ()) else None
        else:
            value = value.get(step) if isinstance(value, dict) else getattr(value, step, None)
    return value


def _of_traits(settings: EcosystemSettings) -> Iterator[Dial]:
    """One for each number that the config gives a trait."""
    for name, row in settings.traits.items():
        for dial in _TRAIT_NUMBERS:
            if dial.key in dict(row):
                yield replace(dial, key=f"traits.{name}.{dial.key}", group=f"Trait: {name}")


def _locate(key: str) -> tuple[KeyPath, Shape]:
    finder = Layer(shape_of(EcosystemSettings))
    if not (found := finder.locate(key, Place("sliders"), (), finder.shape)):
        raise ConfigError(*finder.problems)
    return found


def _from_schema(key: str, start: Any) -> Dial:
    shape, (section, _, name) = _locate(key)[1], key.rpartition(".")
    dial = Dial(
        key, name.replace("_", " ").capitalize(), shape.description.replace("`", ""), group=section or "Run"
    )
    if isinstance(kind := shape.kind, Choice):
        return dial
    if not isinstance(kind, Number):
        raise ConfigError(f"sliders: {key} can't have a slider, since it takes {shape.allowed}")
    # Most settings allow far more than a slider could cover.
    reach = 3 * abs(start or 0) or (10 if isinstance(kind, Whole) else 1)
    narrow = kind.high - kind.low <= 12
    return _within(
        dial,
        (kind.low, kind.high)
        if narrow
        else (max(kind.low, -reach), min(kind.high, max(reach, 2 * kind.low))),
    )


def _within(dial: Dial, limits: Sequence[float]) -> Dial:
    kind, where = dial.kind, f"sliders: {dial.key}"
    if not isinstance(kind, Number):
        raise ConfigError(f"{where} is not a number, so it takes no range")
    if not isinstance(limits, list | tuple) or len(limits) not in (2, 3):
        raise ConfigError(f"{where} takes (low, high) or (low, high, step), not {limits!r}")
    low, high = (kind.argument(where, limit) for limit in limits[:2])
    if low >= high:
        raise ConfigError(f"{where} should run from low to high, not from {low:g} to {high:g}")
    step = type(kind)(0, high - low).argument(f"{where}'s step", limits[2]) if limits[2:] else 0
    step = step or 10.0 ** floor(log10((high - low) / 20))
    return replace(dial, low=low, high=high, step=max(1, round(step)) if isinstance(kind, Whole) else step)
