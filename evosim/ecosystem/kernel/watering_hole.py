"""Step 3: the watering hole fills."""

from evosim.ecosystem.kernel.draws import Bits, draw, unit
from evosim.ecosystem.kernel.food import ENDLESS
from evosim.ecosystem.kernel.jit import rule, step
from evosim.ecosystem.kernel.state import Record


@step
def fill_watering_hole(rules: Record, key: Bits, climate: float) -> int:
    total = 0.0
    for counter in range(rules["hole_draws"]):
        total += unit(draw(key, counter))
    return int(total / rules["hole_draws"] * (2.0 * rules["hole_size"] * max(0.0, 1.0 - abs(climate))))


@rule
def divide(rules: Record, supply: int) -> tuple[int, int, int]:
    """The hole, the canopy and the distant pasture."""
    if not rules["conserved"]:
        return supply, ENDLESS, ENDLESS
    canopy = int(supply * rules["canopy"])
    # Shares that add up to 1 may pass it in their last digit.
    pasture = min(int(supply * rules["pasture"]), supply - canopy)
    return supply - canopy - pasture, canopy, pasture
