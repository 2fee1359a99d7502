"""Every figure of an ecological model's report, as a function.

Each takes a `Run`, `Results` or a list of those, and an optional `ax`, which it returns. Without `ax` it
makes the whole figure and returns its first panel; `.figure.savefig(path)` saves it, and a notebook or
`pyplot.show()` shows it. With `ax` it draws the first panel there, and the keywords choose which that is.
`only` keeps one scenario, or the cases that match a mapping such as `{"climate.amplitude": 0.8}`.
`frame_of` gives the numbers that a figure was drawn from.
"""

# ruff: noqa: F401
from evosim.ecology.report.changes import plot_changes, plot_events
from evosim.ecology.report.climate import plot_climates
from evosim.ecology.report.curves import plot_curves, plot_diets, plot_rank_abundance, plot_turnover
from evosim.ecology.report.findings import plot_differences, plot_heat_map, plot_response, plot_sensitivity
from evosim.ecology.report.introductions import plot_introduced, plot_lasting
from evosim.ecology.report.landscape import plot_diversity, plot_range_shift, plot_rows, plot_species_area
from evosim.ecology.report.maps import animate_maps, plot_maps, plot_species_left, plot_terrain
from evosim.ecosystem.report.curves import (
    plot_against_climate,
    plot_body_size,
    plot_energy,
    plot_food,
    plot_sizes,
    plot_species,
)
from evosim.ecosystem.report.deaths import (
    plot_causes,
    plot_deaths,
    plot_extinctions,
    plot_food_web,
    plot_kills,
)
from evosim.ecosystem.report.rhythms import plot_lag, plot_spectrum
from evosim.ecosystem.report.traits import (
    plot_combinations,
    plot_lifetimes,
    plot_lineages,
    plot_survival,
    plot_trait_effects,
    plot_traits,
)
from evosim.foodweb.report.figures import (
    plot_biomass,
    plot_density,
    plot_optima,
    plot_predation,
    plot_species_lost,
)
from evosim.report.charts import frame_of

__all__ = [name for name in dir() if name.startswith(("plot_", "animate_", "frame_"))]
