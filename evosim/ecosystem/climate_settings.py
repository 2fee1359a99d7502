"""The settings that shape the climate."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from evosim.config.files import InputFile
from evosim.config.kinds import SEED, File, Number, Text, Whole
from evosim.config.schema import REQUIRED, Conflict, Settings, setting
from evosim.ecosystem.series import Series, read_series

Shift = Annotated[float, Number(-100, 100)]
Spread = Annotated[float, Number(0, 100)]
Name = Annotated[str, Text()]
#: As far as `climate.mean` goes. Beyond it a value is more likely a code for missing, such as -999.
LARGEST_SERIES_SHIFT = 100
_CODES_FOR_MISSING = (
    -9.99,
    -9.999,
    -99,
    -99.9,
    -99.99,
    -999,
    -999.9,
    -999.99,
    -9999,
    99.9,
    99.99,
    999.9,
    9999,
)


class Event(Settings):
    round: Annotated[int, Whole(0, 10**7)] = setting(REQUIRED, "Its first round")
    duration: Annotated[int, Whole(1, 10**7)] = setting(1, "How many rounds it lasts")
    shift: Shift = setting(REQUIRED, "Added to the climate while it lasts")


class ShockSettings(Settings):
    chance: Annotated[float, Number(0, 1)] = setting(
        0.0, "Chance that a round starts a shock; 0 turns them off"
    )
    strength: Annotated[float, Number(0, 100)] = setting(
        0.5, "A heat wave adds this and a cold snap subtracts it"
    )
    duration: Annotated[int, Whole(1, 10**4)] = setting(1, "How many rounds a shock lasts")


class NoiseSettings(Settings):
    sd: Spread = setting(0.0, "Its standard deviation; 0 turns it off")
    autocorrelation: Annotated[float, Number(-1, 1)] = setting(
        0.0, "Its correlation from one round to the next: 0 is white noise, and 0.9 gives long spells"
    )


class SeriesSettings(Settings):
    file: Annotated[InputFile, File()] = setting(REQUIRED, "A table with a header, such as a CSV file")
    column: Name = setting(REQUIRED, "The column of values")
    time: Name | None = setting(None, "A column of evenly spaced years, numbers or dates to sort by")
    where: dict[Name, Name] = setting({}, "Keeps the rows that have these values in these columns")
    scale: Annotated[float, Number(-(10**6), 10**6)] = setting(1.0, "Multiplies each value")
    offset: Annotated[float, Number(-(10**6), 10**6)] = setting(0.0, "Added after scaling")
    rounds_per_row: Annotated[int, Whole(1, 10**7)] = setting(
        1, "Rounds from one row to the next, interpolated"
    )

    def read(self) -> Series:
        return read_series(self.file, self.column, self.time, tuple(self.where.items()))

    @property
    def shifts(self) -> NDArray[np.float64]:
        return self.scale * self.read().values + self.offset

    @property
    def rounds_covered(self) -> int:
        return (len(self.read().values) - 1) * self.rounds_per_row

    def conflicts(self) -> Iterator[Conflict]:
        shifts = self.shifts
        if abs(shifts[furthest := np.argmax(abs(shifts))]) > LARGEST_SERIES_SHIFT:
            yield Conflict(
                ("column", "scale", "offset"),
                f"the value {self.read().values[furthest]:g} would add {shifts[furthest]:g} to the climate. "
                f"Allowed: ±{LARGEST_SERIES_SHIFT}. Change scale and offset or, if it marks a missing value, "
                "write NA",
            )

    def cautions(self) -> Iterator[str]:
        series = self.read()
        yield from series.notes
        codes = np.isin(series.values, _CODES_FOR_MISSING)
        if codes.any() and not codes.all():
            code, others = series.values[codes][0], series.values[~codes]
            if abs(code - others.mean()) > 3 * np.ptp(others):
                yield f"{self.file.name}: {code:g} is taken as a value. If it marks a missing one, write NA"


class ClimateSettings(Settings):
    terms: Annotated[int, Whole(1, 10**4)] = setting(100, "N, the number of cosines in the Fourier series")
    decay: Annotated[float, Number(0.01, 100)] = setting(
        1.3, "d: term n is weighted by d^−n, so a higher decay gives a smoother climate"
    )
    amplitude: Annotated[float, Number(0, 100)] = setting(
        1.2, "M, the furthest the series can stray from the mean; 1.2 gives a standard deviation near 0.35"
    )
    sd: Spread | None = setting(
        None, "If set, the series is scaled to this standard deviation, and `amplitude` is not used"
    )
    period: Annotated[float, Number(1, 10**9)] = setting(
        100.0, "P, the rounds after which the series repeats"
    )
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
    def decay_weights(self) -> NDArray[np.float64]:
        """d^−n for each term, over the largest of them, so that none overflows."""
        exponents = -np.arange(1, self.terms + 1) * np.log(self.decay)
        return np.exp(exponents - exponents.max())

    @property
    def unresolved_share(self) -> float:
        """The share of the expected weight on terms with n > P/2."""
        weights = self.decay_weights
        return float(weights[int(self.period / 2) :].sum() / weights.sum())
