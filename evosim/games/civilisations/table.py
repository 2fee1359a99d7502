"""The sheets on the table, the few operations on them that all the rules use, and what is counted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from evosim.games.civilisations.dice import total
from evosim.games.civilisations.moves import NOBODY, Motion, Move, Step
from evosim.games.civilisations.people import People, Roll, War, portion, roll_for
from evosim.games.civilisations.settings import CivilisationsSettings
from evosim.games.interface import Setup, State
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
        self._closed: list[tuple[int, int, People, Counter[str]]] = []

    def close(self, generation: int, peoples: Sequence[People]) -> None:
        for seat, people in enumerate(peoples):
            if people.fate is None or self.fell.get(seat) == generation:
                self._closed.append((generation, seat, people, self.flows[seat]))
                self.totals[seat].update(self.flows[seat])
                self.flows[seat] = Counter()

    def records(self, peoples: Sequence[People], terrain: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
        summary = {
            "first_exodus": min(self.exodus.values(), default=None),
            "wars": self.rules["war begun"],
            **{deaths: sum(totals[deaths] for totals in self.totals) for deaths in DEATHS},
        }
        seats = [
            {
                "terrain": terrain[people.home],
                "developments": people.known.bit_count(),
                "exodus": self.exodus.get(seat),
                "fate": people.fate,
                "fell": self.fell.get(seat),
                **{flow: self.totals[seat][flow] for flow in FLOWS},
            }
            for seat, people in enumerate(peoples)
        ]
        generations = [
            {
                "generation": generation,
                "seat": seat,
                "males": people.males,
                "females": people.females,
                "developments": people.known.bit_count(),
                "toll_dice": people.toll,
                "in_eden": people.in_eden,
                **{flow: flows.get(flow, 0) for flow in FLOWS},
            }
            for generation, seat, people, flows in self._closed
        ]
        rules = [{"rule": rule, "times": times} for rule, times in self.rules.items()]
        return {"summary": [summary], "seats": seats, "generations": generations, "rules": rules}


FATES = {
    "destroyed": "has no people left",
    "conquered": "has lost the whole people to a conqueror",
    "converted": "has lost the whole people to another faith",
}


class CivilisationsPosition(State[CivilisationsSettings]):
    def __init__(self, settings: CivilisationsSettings, setup: Setup) -> None:
        super().__init__(settings, setup)
        self.catalogue = settings.catalogue
        males, odd = divmod(settings.population.start, 2)
        self.peoples = [People(males, males + odd, self.catalogue.blank, (0,) * self.seats)] * self.seats
        self.living = tuple(range(self.seats))
        #: The step in progress, and those to come in this generation, the next one last.
        self.step = Step("genesis")
        self.agenda: list[Step] = []
        #: By seat, the number of the extra column, from the roll until the generation ends.
        self.extras: tuple[int, ...] = ()
        self.motion: Motion | None = None
        #: Each decree in force: its place in the catalogue, and its last generation if it has one.
        self.decrees: tuple[tuple[int, int | None], ...] = ()
        self.wars: tuple[War, ...] = ()
        self.ledger = Ledger(self.seats)

    def next_up(self, *steps: Step) -> None:
        self.agenda += reversed(steps)

    def rivals(self, seat: int) -> list[int]:
        return [other for other in self.living if other != seat]

    def change(self, seat: int, **fields: Any) -> None:
        self.peoples[seat] = self.peoples[seat]._replace(**fields)

    def count(self, rule: str, times: int = 1) -> None:
        self.ledger.rules[rule] += times

    def tell(self, seat: int, text: str, *values: object) -> None:
        """Narrate what a god does. `text` is a format for `values`, so that silent games skip the work."""
        if self.narrated:
            self.say(f"  {self.names[seat]} {text.format(*values)}")

    def passes(self, seat: int, roll: Roll, purpose: str, *values: object) -> bool:
        """Roll against possibility."""
        rules, faces = self.settings.rolls, self.rng.roll(roll.dice)
        shown = total(faces, rules.ones_count_zero) + roll.plus
        passed = shown < rules.possibility
        if self.narrated:
            thrown = f"{roll} ({' '.join(map(str, faces))}) = {shown}"
            self.tell(seat, purpose + ": {}, {}.", *values, thrown, "success" if passed else "failure")
        return passed

    def attempt(self, seat: int, move: Move, purpose: str, subject: str, forbidden: bool = False) -> bool:
        """Roll for a proposal. A failure goes on the sheet, to make the next try easier."""
        failures = self.peoples[seat].failures
        passed = self.passes(seat, roll_for(self, seat, move, forbidden), purpose, subject)
        if not passed:
            self.count("attempt failed")
            self.change(seat, failures=(*failures, move))
        if move in failures:
            self.count("retry made easier")
            if passed:
                self.forget(seat, move)
        return passed

    def forget(self, seat: int, move: Move) -> None:
        others = [failed for failed in self.peoples[seat].failures if failed != move]
        self.change(seat, failures=tuple(others))

    def percentage(self, dice: int = 1) -> int:
        faces = self.settings.rolls.percentage_die
        return min(100, sum([faces[face - 1] for face in self.rng.roll(dice)]))

    def kill(self, seat: int, percent: int, cause: str, words: str) -> None:
        dead = sum(self._take(seat, portion(self.peoples[seat].population, percent)))
        self.ledger.flows[seat][f"{cause}_deaths"] += dead
        if dead:
            self.tell(seat, "loses {}% to {}: {:,} dead.", min(percent, 100), words, dead)
        else:
            self.tell(seat, "is spared by the percentage die.")
        self.fall_if_empty(seat, "destroyed")

    def win_over(self, seat: int, loser: int, count: int, fate: str) -> None:
        """Move up to `count` of the loser's people to `seat`."""
        males, females = self._take(loser, count)
        people, moved = self.peoples[seat], males + females
        self.change(seat, males=people.males + males, females=people.females + females)
        self.ledger.flows[seat]["joined"] += moved
        self.ledger.flows[loser]["left"] += moved
        self.tell(seat, "wins over {:,} of the people of {}.", moved, self.names[loser])
        self.fall_if_empty(loser, fate)

    def fall_if_empty(self, seat: int, fate: str) -> None:
        if self.peoples[seat].population or seat not in self.living:
            return
        self.end_war(seat)
        self.change(seat, fate=fate)
        self.living = tuple(self.rivals(seat))
        self.ledger.fell[seat] = self.turn
        self.count(f"god {fate}")
        self.tell(seat, "{}, and **ceases to exist**.", FATES[fate])

    def end_war(self, seat: int) -> None:
        foe = self.peoples[seat].foe
        if foe != NOBODY:
            self.wars = tuple(war for war in self.wars if seat not in war.sides)
            for side in (seat, foe):
                self.change(side, foe=NOBODY, army=0)

    def _take(self, seat: int, count: int) -> tuple[int, int]:
        """Remove up to `count` people: males, females and soldiers in proportion."""
        people = self.peoples[seat]
        count = min(count, people.population)
        males = count * people.males // people.population
        left = people.males - males
        army = people.army * left // people.males if left else 0
        self.change(seat, males=left, females=people.females - (count - males), army=army)
        return males, count - males
