"""Step 6: the climate takes its toll."""

from evosim.compiled import draws
from evosim.compiled.casts import Array, Record, int8, int64, uint16
from evosim.compiled.draws import Bits, as_unit, draw, onward, upper_half
from evosim.compiled.jit import rule, step
from evosim.ecosystem.kernel.genes import BODY_SIZES, body_size
from evosim.ecosystem.kernel.state import BY_CLIMATE, Community, State, key_of


@rule
def expose_to_climate(state: State, climate: float) -> None:
    rules, community, ledger = state.rules[0], state.community, state.ledger[0]
    living, key = state.clock[0]["living"], key_of(state, draws.EXPOSURE)
    deaths, bodies = expose(community, state.ring.hunters, living, rules, key, climate)
    ledger["deaths_climate"] += deaths
    ledger["lost"] += bodies


@step
def expose(
    community: Community, chances: Array, living: int, rules: Record, key: Bits, climate: float
) -> tuple[int, int]:
    """Return the population lost, and the sum of its body sizes. `chances` is working space."""
    # Apart, the two loops are short enough for the processor to overlap their turns.
    for member in range(living):
        chances[member], key = upper_half(draw(key, 0)), onward(key, 1)
    points = community.cold_points if climate < 0 else community.heat_points
    per_point = rules["exposure.protection"] if climate != 0 else 0.0
    harshness, size_effect = rules["exposure.severity"] * abs(climate), rules["exposure.size_effect"]
    rounding_shift, middle_size = rules["rounding_shift"], (1 + BODY_SIZES) / 2
    deaths = bodies = 0
    for member in range(living):
        size, population = body_size(community.genes[member]), community.population[member]
        toll = harshness + size_effect * (float(size) - middle_size) * climate
        toll -= per_point * float(points[member])
        toll += as_unit(chances[member]) + rounding_shift
        # Clipped first, so that dropping the fraction is the floor.
        loss = int8(min(max(toll, 0.0), float(population)))
        cause = community.cause[member]
        community.cause[member] = BY_CLIMATE if (loss > 0) & (loss == population) else cause
        community.population[member] = int8(population - loss)
        deaths, bodies = deaths + int64(loss), bodies + int64(uint16(uint16(loss) * uint16(size)))
    return deaths, bodies
