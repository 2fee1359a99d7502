"""Statistics: frames in, frames out.

The replicate is the unit. Species in one run share their food and climate, and one replicate shares its draws
across all scenarios and sweep points, so only replicates are independent. Intervals are for 95%, and `n`
counts replicates.
"""

from evosim.analysis.contrasts import compare
from evosim.analysis.events import event_response
from evosim.analysis.intervals import aggregate, proportion, replicates_needed
from evosim.analysis.persistence import chance_of_lasting, collapse_risk, drift
from evosim.analysis.sensitivity import sobol_indices
from evosim.analysis.survival import kaplan_meier, trait_effects

__all__ = [
    "aggregate",
    "chance_of_lasting",
    "collapse_risk",
    "compare",
    "drift",
    "event_response",
    "kaplan_meier",
    "proportion",
    "replicates_needed",
    "sobol_indices",
    "trait_effects",
]
