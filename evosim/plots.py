"""Every figure of the ecosystem's report, as a function.

Each takes a `Run`, `Results` or a list of `Results`, and an optional `ax`, which it returns. Without `ax` it
makes the whole figure and returns its first panel; `.figure.savefig(path)` saves it, and a notebook or
`pyplot.show()` shows it. With `ax` it draws the first panel there, and the keywords choose which that is.
`only` keeps one scenario, or the settings that match a mapping such as `{"climate.amplitude": 0.8}`.
"""

from evosim.report.ecosystem.changes import plot_changes
from evosim.report.ecosystem.climate import plot_climates
from evosim.report.ecosystem.curves import (
    plot_against_climate,
    plot_body_size,
    plot_curves,
    plot_deaths,
    plot_diets,
    plot_extinctions,
    plot_food,
    plot_species,
)
from evosim.report.ecosystem.deaths import plot_causes, plot_kills
from evosim.report.ecosystem.descent import plot_combinations, plot_lineages
from evosim.report.ecosystem.energy import plot_energy
from evosim.report.ecosystem.events import plot_events
from evosim.report.ecosystem.introductions import plot_introduced, plot_lasting
from evosim.report.ecosystem.summaries import plot_differences, plot_heat_map, plot_response, plot_sensitivity
from evosim.report.ecosystem.traits import (
    plot_lifetimes,
    plot_sizes,
    plot_survival,
    plot_trait_effects,
    plot_traits,
)

__all__ = [
    "plot_against_climate",
    "plot_body_size",
    "plot_causes",
    "plot_changes",
    "plot_climates",
    "plot_combinations",
    "plot_curves",
    "plot_deaths",
    "plot_diets",
    "plot_differences",
    "plot_energy",
    "plot_events",
    "plot_extinctions",
    "plot_food",
    "plot_heat_map",
    "plot_introduced",
    "plot_kills",
    "plot_lasting",
    "plot_lifetimes",
    "plot_lineages",
    "plot_response",
    "plot_sensitivity",
    "plot_sizes",
    "plot_species",
    "plot_survival",
    "plot_trait_effects",
    "plot_traits",
]
