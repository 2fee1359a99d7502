"""`evosim.games.report`, under the name that it was released with."""

import sys

from evosim.games.report import FINDINGS, balance_study, cases, ranking, rates, sections

__all__ = ["FINDINGS", "balance_study", "cases", "ranking", "rates", "sections"]

sys.modules.update({f"{__name__}.cases": cases, f"{__name__}.ranking": ranking, f"{__name__}.rates": rates})
