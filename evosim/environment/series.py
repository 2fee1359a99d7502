"""The settings of a measured series."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, ClassVar

import numpy as np
from numpy.typing import NDArray

from evosim.config.errors import ConfigError
from evosim.config.kinds import Number, Whole
from evosim.config.schema import Conflict, setting
from evosim.inputs.series import Series, read_series
from evosim.inputs.series_source import SeriesSource


class SeriesSettings(SeriesSource):
    #: Where it stands in a config, the range of its scaled values, and what one does.
    key: ClassVar[str] = "climate.series"
    limits: ClassVar[tuple[float, float]] = (-100, 100)
    effect: ClassVar[str] = "add {:g} to the climate"

    scale: Annotated[float, Number(-(10**6), 10**6)] = setting(1.0, "Multiplies each value")
    offset: Annotated[float, Number(-(10**6), 10**6)] = setting(0.0, "Added after scaling")
    rounds_per_row: Annotated[int, Whole(1, 10**7)] = setting(
        1, "Rounds from one value to the next, interpolated"
    )

    @property
    def name(self) -> str:
        return self.file.name if self.file else f"{self.key}.values"

    def read(self) -> Series:
        return read_series(self)

    @property
    def shifts(self) -> NDArray[np.float64]:
        return self.scale * self.read().values + self.offset

    def at(self, rounds: NDArray[np.int64]) -> NDArray[np.float64]:
        shifts = self.shifts
        return np.interp(rounds / self.rounds_per_row, np.arange(len(shifts)), shifts)

    @property
    def rounds_covered(self) -> int | None:
        """None if it can't be read, which `conflicts` reports."""
        with suppress(ConfigError):
            return None if any(super().conflicts()) else (len(self.read().values) - 1) * self.rounds_per_row
        return None

    def as_values(self) -> dict[str, object]:
        """The same series as a config that needs no file."""
        scaling = {key: getattr(self, key) for key in ("scale", "offset", "rounds_per_row")}
        return {"values": self.read().values.tolist(), "missing": [], **scaling}

    def conflicts(self) -> Iterator[Conflict]:
        if misfits := list(super().conflicts()):
            yield from misfits
            return
        shifts, (low, high) = self.shifts, self.limits
        if not low <= shifts[furthest := np.argmax(abs(shifts - (low + high) / 2))] <= high:
            yield Conflict(
                ("column" if self.file else "values", "scale", "offset"),
                f"the value {self.read().values[furthest]:g} would {self.effect.format(shifts[furthest])}. "
                f"Allowed: {low} to {high}. Change scale and offset or, if it marks a missing value, "
                "list it in `missing`",
            )

    def cautions(self) -> Iterator[str]:
        yield from self.read().notes

    def readings(self) -> Iterator[str]:
        yield self.read().account
