"""Step 3: the watering hole fills."""

from evosim.ecosystem.kernel.draws import Bits, draw, unit
from evosim.ecosystem.kernel.jit import step
from evosim.ecosystem.kernel.state import Rules


@step
def fill_watering_hole(rules: Rules, key: Bits, climate: float) -> int:
    total = 0.0
    for counter in range(rules.hole_draws):
        total += unit(draw(key, counter))
    return int(total / rules.hole_draws * (2.0 * rules.hole_size * max(0.0, 1.0 - abs(climate))))
