"""The keys of a run's random streams."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from evosim.ecosystem.kernel.draws import CLIMATE, NOISE, SHOCKS, STREAMS, split_mix


def stream_keys(seed: int, replicate: int, climate_seed: int | None = None) -> NDArray[np.uint64]:
    """One key for each of `STREAMS`. No other setting enters, so scenarios share their draws."""
    keys = np.random.SeedSequence(seed, spawn_key=(replicate,)).generate_state(len(STREAMS), np.uint64)
    if climate_seed is not None:
        fixed = np.random.SeedSequence(climate_seed).generate_state(len(STREAMS), np.uint64)
        keys[[CLIMATE, SHOCKS, NOISE]] = fixed[[CLIMATE, SHOCKS, NOISE]]
    return keys.astype(np.uint64, copy=False)


def uniforms(key: np.uint64, counters: NDArray[np.int64]) -> NDArray[np.float64]:
    """The kernel's draws for many counters, centred in their 2^−32 steps so that none is 0."""
    return ((split_mix(key, counters) >> np.uint64(32)) + 0.5) * 2.0**-32
