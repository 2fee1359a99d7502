"""Which points of its axes a sweep visits."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from evosim.config.kinds import Choice, Whole
from evosim.config.schema import Conflict, Settings, setting
from evosim.experiment.axes import Axis, GridAxis

DESIGNS = ("grid", "latin_hypercube", "sobol", "sensitivity")


class Design(Settings):
    design: Annotated[str, Choice(DESIGNS, "design")] = setting("grid", "How the points are chosen")
    samples: Annotated[int, Whole(1, 10**7)] | None = setting(
        None, "The size of a sampled design; `sensitivity` has samples × (axes + 2) points"
    )

    def conflicts(self) -> Iterator[Conflict]:
        if self.design == "grid" and self.samples is not None:
            yield Conflict(
                ("samples", "design"), f"a grid takes none; choose one of {', '.join(DESIGNS[1:])}"
            )
        elif self.design != "grid" and self.samples is None:
            yield Conflict(("samples", "design"), f"is missing; the {self.design} design needs it")
        elif (
            self.design == "sensitivity" and self.samples and (self.samples < 2 or not self._is_power_of_two)
        ):
            above = 2 ** self.samples.bit_length()
            yield Conflict(("samples", "design"), f"must be a power of two from 2 up, such as {above}")

    def cautions(self) -> Iterator[str]:
        if self.design == "sobol" and not self._is_power_of_two:
            yield "sweep.samples: a Sobol sequence is evenly spread only at a power of two"

    @property
    def _is_power_of_two(self) -> bool:
        return (self.samples or 0).bit_count() == 1


@dataclass(frozen=True)
class Sweep:
    """A design over axes. Without axes it has one point."""

    design: Design
    axes: tuple[Axis, ...]
    seed: int

    @cached_property
    def size(self) -> int:
        if self.design.samples is None:
            return math.prod(self._grid_sizes)
        return self.design.samples * (len(self.axes) + 2 if self.design.design == "sensitivity" else 1)

    def positions(self, point: int) -> Sequence[Any]:
        """Where a point lies on each axis. On a grid the last axis changes fastest."""
        if self.design.samples is not None:
            return list(self._fractions[point].tolist())
        positions = []
        for size in reversed(self._grid_sizes):
            point, position = divmod(point, size)
            positions.append(position)
        return positions[::-1]

    @cached_property
    def _grid_sizes(self) -> list[int]:
        return [axis.size for axis in self.axes if isinstance(axis, GridAxis)]

    @cached_property
    def _fractions(self) -> Any:
        from scipy.stats import qmc

        dimensions, samples, rng = len(self.axes), self.design.samples, np.random.default_rng(self.seed)
        if self.design.design == "latin_hypercube":
            return qmc.LatinHypercube(dimensions, rng=rng).random(samples)
        if self.design.design == "sobol":
            # `Design.cautions` has said the same in the user's terms.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                return qmc.Sobol(dimensions, rng=rng).random(samples)
        # Saltelli's scheme: the samples A, the samples B, then A with each axis in turn taken from B.
        a, b = np.hsplit(qmc.Sobol(2 * dimensions, rng=rng).random(samples), 2)
        return np.vstack([a, b, *(np.where(np.arange(dimensions) == i, b, a) for i in range(dimensions))])
