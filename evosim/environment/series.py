"""The settings of a measured series."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from evosim.config.kinds import Number, Whole
from evosim.config.schema import Conflict, setting
from evosim.inputs.series import Series, read_series
from evosim.inputs.series_source import SeriesSource

#: As far as `climate.mean` goes.
LARGEST_SHIFT = 100


class SeriesSettings(SeriesSource):
    scale: Annotated[float, Number(-(10**6), 10**6)] = setting(1.0, "Multiplies each value")
    offset: Annotated[float, Number(-(10**6), 10**6)] = setting(0.0, "Added after scaling")
    rounds_per_row: Annotated[int, Whole(1, 10**7)] = setting(
        1, "Rounds from one value to the next, interpolated"
    )

    @property
    def name(self) -> str:
        return self.file.name if self.file else "climate.series.values"

    def read(self) -> Series:
        return read_series(self)

    @property
    def shifts(self) -> NDArray[np.float64]:
        return self.scale * self.read().values + self.offset

    @property
    def rounds_covered(self) -> int | None:
        """None if the settings don't say what to read."""
        return None if any(self.misfits()) else (len(self.read().values) - 1) * self.rounds_per_row

    def as_values(self) -> dict[str, object]:
        """The same series as a config that needs no file."""
        scaling = {key: getattr(self, key) for key in ("scale", "offset", "rounds_per_row")}
        return {"values": self.read().values.tolist(), "missing": [], **scaling}

    def conflicts(self) -> Iterator[Conflict]:
        if misfits := list(self.misfits()):
            yield from misfits
        elif abs((shifts := self.shifts)[furthest := np.argmax(abs(shifts))]) > LARGEST_SHIFT:
            yield Conflict(
                ("column" if self.file else "values", "scale", "offset"),
                f"the value {self.read().values[furthest]:g} would add {shifts[furthest]:g} to the climate. "
                f"Allowed: ±{LARGEST_SHIFT}. Change scale and offset or, if it marks a missing value, "
                "list it in `missing`",
            )

    def cautions(self) -> Iterator[str]:
        yield from self.read().notes

    def readings(self) -> Iterator[str]:
        yield self.read().account
