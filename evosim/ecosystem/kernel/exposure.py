"""Step 6: the climate takes its toll."""

from evosim.ecosystem.kernel.draws import Bits, as_unit, draw, onward, upper_half
from evosim.ecosystem.kernel.genes import body_size
from evosim.ecosystem.kernel.jit import step
from evosim.ecosystem.kernel.state import BY_CLIMATE, Array, Community, Record
from evosim.ecosystem.kernel.widths import small, wide


@step
def expose(
    community: Community, chances: Array, living: int, rules: Record, key: Bits, climate: float
) -> int:
    """Return the population lost. `chances` is working space."""
    # Apart, the two loops are short enough for the processor to overlap their turns.
    for member in range(living):
        chances[member], key = upper_half(draw(key, 0)), onward(key, 1)
    points = community.cold_points if climate < 0 else community.heat_points
    per_point = rules["protection"] if climate != 0 else 0.0
    harshness, size_effect = rules["severity"] * abs(climate), rules["size_effect"]
    rounding_shift = rules["rounding_shift"]
    deaths = 0
    for member in range(living):
        size, population = body_size(community.genes[member]), community.population[member]
        x = harshness + size_effect * (float(size) - 3.5) * climate
        x -= per_point * float(points[member])
        x += as_unit(chances[member]) + rounding_shift
        # Clipped first, so that dropping the fraction is the floor.
        loss = small(min(max(x, 0.0), float(population)))
        cause = community.cause[member]
        community.cause[member] = BY_CLIMATE if (loss > 0) & (loss == population) else cause
        community.population[member] = small(population - loss)
        deaths += wide(loss)
    return deaths
