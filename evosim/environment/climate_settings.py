"""The settings that shape the climate."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray

from evosim.config.kinds import SEED, Chance, Number, Whole
from evosim.config.schema import REQUIRED, Settings, memoised, setting
from evosim.environment.series import SeriesSettings

Shift = Annotated[float, Number(-100, 100)]
Spread = Annotated[float, Number(0, 100)]


class Event(Settings):
    round: Annotated[int, Whole(0, 10**7)] = setting(REQUIRED, "Its first round")
    duration: Annotated[int, Whole(1, 10**7)] = setting(1, "How many rounds it lasts")
    shift: Shift = setting(REQUIRED, "Added to the climate while it lasts")


class ShockSettings(Settings):
    chance: Chance = setting(0.0, "Chance that a round starts a shock; 0 turns them off")
    strength: Spread = setting(0.5, "A heat wave adds this and a cold snap subtracts it")
    duration: Annotated[int, Whole(1, 10**4)] = setting(1, "How many rounds a shock lasts")


class NoiseSettings(Settings):
    sd: Spread = setting(0.0, "Its standard deviation; 0 turns it off")
    autocorrelation: Annotated[float, Number(-1, 1)] = setting(
        0.0, "Its correlation from one round to the next: 0 is white noise, and 0.9 gives long spells"
    )


class ClimateSettings(Settings):
    terms: Annotated[int, Whole(1, 10**4)] = setting(100, "N, the number of cosines in the Fourier series")
    decay: Annotated[float, Number(0.01, 100)] = setting(
        1.3, "d: term n is weighted by d^−n, so a higher decay gives a smoother climate"
    )
    amplitude: Spread = setting(
        1.2,
        "M, the furthest the cycle can stray from the mean; 1.2 gives a standard deviation near 0.35. "
        "With a measured `series` it defaults to 0",
    )
    sd: Spread | None = setting(
        None, "If set, the cycle is scaled to this standard deviation, and `amplitude` is not used"
    )
    period: Annotated[float, Number(1, 10**9)] = setting(100.0, "P, the rounds after which the cycle repeats")
    mean: Shift = setting(0.0, "Added to every round; below 0 is cold")
    seed: Annotated[int, SEED] | None = setting(
        None,
        "If set, every replicate gets the one climate (with its shocks and noise) that this seed decides",
    )
    trend: Shift = setting(0.0, "Added to the climate for every round gone by")
    events: tuple[Event, ...] = setting((), "Planned spells of heat or cold")
    shocks: ShockSettings = setting(ShockSettings(), "Heat waves and cold snaps at random")
    noise: NoiseSettings = setting(NoiseSettings(), "Gaussian noise, added to every round")
    series: SeriesSettings | None = setting(
        None, "A measured series to add, with its first row at round 0. `rounds` defaults to what it covers"
    )

    def superseded(self) -> Mapping[str, str]:
        return {} if self.sd is None else {"amplitude": "sd"}

    @property
    def has_cycle(self) -> bool:
        return (self.amplitude if self.sd is None else self.sd) > 0

    @property
    @memoised
    def decay_weights(self) -> NDArray[np.float64]:
        """d^−n for each term, over the largest of them, so that none overflows."""
        exponents = -np.arange(1, self.terms + 1) * np.log(self.decay)
        return np.exp(exponents - exponents.max())

    def warnings_over(self, stages: Sequence[Self], summarised: int, pace: int) -> Iterator[str]:
        """Given the settings that changes lead to, the summarised rounds, and those in a unit of time."""
        if self.shocks.model_fields_set and "chance" not in self.shocks.model_fields_set:
            yield "climate.shocks has no effect without a `chance`"
        if self.noise.model_fields_set == {"autocorrelation"} and not any(one.noise.sd for one in stages):
            yield "climate.noise has no effect without an `sd`"
        if not any(one.has_cycle for one in stages):
            for key in ("terms", "decay", "period") if self.series else ():
                if getattr(self, key) != type(self).model_fields[key].default:
                    yield f"climate.{key} has no effect on a series. For a cycle too, give climate.sd"
            return
        if self.decay_weights[int(self.period * pace / 2) :].sum() > 0.1 * self.decay_weights.sum():
            yield (
                "climate: over a tenth of the weight is on terms faster than two rounds, which whole rounds "
                "can't resolve. Raise climate.period or climate.decay, or lower climate.terms"
            )
        if self.period * pace > summarised:
            yield (
                "climate.period is longer than the summarised rounds, so each run sees part of a cycle, "
                "which acts as a random shift of climate.mean"
            )
