"""What is counted in a game: the rules that came up, and every change in each people's numbers."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from evosim.games.civilisations.people import People
from evosim.model_base import Columns

CAUSES = ("toll", "hardship", "disaster", "war")
DEATHS = tuple(f"{cause}_deaths" for cause in CAUSES)
#: Every way in which a people's numbers change. `joined` and `left` are converts and the conquered.
FLOWS = ("births", *DEATHS, "joined", "left")

#: The rules that may or may not come into play in a game.
RULES = (
    "sex ratio influenced",
    "sex ratio not influenced",
    "development made",
    "attempt failed",
    "retry made easier",
    "past success helped",
    "extra column played",
    "extra columns swapped",
    "swap refused",
    "toll taken",
    "toll eased",
    "toll roll failed",
    "Eden outgrown",
    "own Eden destroyed",
    "Edens ended by consent",
    "Edens ended by majority",
    "Eden's deadline reached",
    "motion defeated",
    "decree passed",
    "decree expired",
    "hardship outside Eden",
    "weather in Eden",
    "disaster outside Eden",
    "disaster in Eden",
    "contact by land",
    "contact by sea",
    "talk despite differences",
    "talk across forms of language",
    "language learnt",
    "missionaries forbidden",
    "missionaries tolerated",
    "people converted",
    "war begun",
    "attacker at a disadvantage",
    "tie rolled again",
    "offensive changed sides",
    "war outlasted a generation",
    "war drawn",
    "decisive victory",
    "god conquered",
    "god converted",
    "god destroyed",
)

TABLES: dict[str, Columns] = {
    "summary": {"first_exodus": "int?", "wars": "int", **dict.fromkeys(DEATHS, "int")},
    "seats": {
        "terrain": "text",
        "developments": "int",
        "exodus": "int?",
        "fate": "text",
        "fell": "int?",
        **dict.fromkeys(FLOWS, "int"),
    },
    "generations": {
        "generation": "int",
        "seat": "seat",
        "males": "int",
        "females": "int",
        "developments": "int",
        "toll_dice": "float",
        "in_eden": "bool",
        **dict.fromkeys(FLOWS, "int"),
    },
    "rules": {"rule": "text", "times": "int"},
}


class Ledger:
    def __init__(self, seats: int) -> None:
        self.rules = dict.fromkeys(RULES, 0)
        #: By seat: for the generation in progress, and for those before it.
        self.flows: list[Counter[str]] = [Counter() for _ in range(seats)]
        self.totals: list[Counter[str]] = [Counter() for _ in range(seats)]
        #: The generation in which a seat lost its Eden, and in which its god fell, in order of events.
        self.exodus: dict[int, int] = {}
        self.fell: dict[int, int] = {}
        self._closed: list[tuple[int, tuple[int, People, Counter[str]]]] = []

    def close(self, generation: int, peoples: Sequence[People]) -> None:
        for seat, people in enumerate(peoples):
            if people.fate is None or self.fell.get(seat) == generation:
                self._closed.append((generation, (seat, people, self.flows[seat])))
                self.totals[seat].update(self.flows[seat])
                self.flows[seat] = Counter()

    def records(self, peoples: Sequence[People], terrain: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
        summary = {
            "first_exodus": min(self.exodus.values(), default=None),
            "wars": self.rules["war begun"],
            **{deaths: sum(totals[deaths] for totals in self.totals) for deaths in DEATHS},
        }
        seats = [
            _row(seat, people, self.totals[seat])
            | {"terrain": terrain[people.home], "exodus": self.exodus.get(seat), "fell": self.fell.get(seat)}
            for seat, people in enumerate(peoples)
        ]
        generations = [_row(*closed) | {"generation": generation} for generation, closed in self._closed]
        rules = [{"rule": rule, "times": times} for rule, times in self.rules.items()]
        return {"summary": [summary], "seats": seats, "generations": generations, "rules": rules}


def _row(seat: int, people: People, flows: Counter[str]) -> dict[str, Any]:
    """What `seats` and `generations` take their columns from."""
    derived = {"seat": seat, "developments": people.known.bit_count(), "toll_dice": people.toll}
    return people._asdict() | derived | {flow: flows.get(flow, 0) for flow in FLOWS}
