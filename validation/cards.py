"""`evosim cards` finds a card that was made strong, and puts one that does nothing near 0."""

import evosim
from evosim.games.report.strength import strengths
from evosim.report.study import Study
from validation.checks import Check, Finding

PLANTED = {
    "players": ["reader", "reader"],
    "traits": {"long_neck": 6, "fertile": 0},
    "sweep": {"vary": {"denied": [None, "fertile", "long_neck"]}},
}


def planted_cards(deals: int = 250) -> Finding:
    config = {"model": "tabletop", "seed": 1, **PLANTED}
    results = evosim.run_experiment(config, replicates=deals, out=False, quiet=True)
    cards = strengths(Study([results])).set_index("card")
    strong, blank = cards.loc["long_neck"], cards.loc["fertile"]
    checks = [
        Check(
            "Cards: the gap between the two strengths' intervals", strong["edge_low"] - blank["edge_high"], 0
        ),
        Check("Cards: the low end of a blank's strength", blank["edge_low"], high=0),
        Check("Cards: the high end of a blank's strength", blank["edge_high"], 0, 0.1),
    ]
    return Finding(checks, [])
