"""Statistics: frames in, frames out.

The replicate is the unit. Species in one run share their food and climate, and one replicate shares its draws
across all scenarios and sweep points, so only replicates are independent. Every interval is for 95%.
"""

from evosim.analysis.contrasts import compare
from evosim.analysis.intervals import aggregate, proportion, replicates_needed

__all__ = ["aggregate", "compare", "proportion", "replicates_needed"]
