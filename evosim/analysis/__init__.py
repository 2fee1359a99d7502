"""Statistics: frames in, frames out.

The replicate is the unit. Species in one run share their food and climate, and one replicate shares its draws
across all scenarios and sweep points, so only replicates are independent. Intervals are for 95%, and `n`
counts replicates.
"""

from evosim.lazy import loader

_MODULES = {
    "aggregate": "analysis.intervals",
    "chance_of_lasting": "ecology.persistence",
    "collapse_risk": "ecology.persistence",
    "compare": "analysis.contrasts",
    "drift": "ecology.persistence",
    "event_response": "ecology.persistence",
    "kaplan_meier": "ecosystem.analysis.survival",
    "patterns": "analysis.censuses",
    "proportion": "analysis.intervals",
    "replicates_needed": "analysis.intervals",
    "sobol_indices": "analysis.sensitivity",
    "trait_effects": "ecosystem.analysis.survival",
}
__all__ = sorted(_MODULES)
__getattr__ = loader(__name__, _MODULES)


def __dir__() -> list[str]:
    return __all__
