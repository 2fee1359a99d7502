"""The sheets on the table, and the few operations on them that all the rules use."""

from __future__ import annotations

from typing import Any

from evosim.games.civilisations.dice import total
from evosim.games.civilisations.ledger import Ledger
from evosim.games.civilisations.moves import NOBODY, Motion, Move, Step
from evosim.games.civilisations.people import People, War, portion
from evosim.games.civilisations.settings import CivilisationsSettings
from evosim.games.civilisations.terms import Roll, roll_for
from evosim.games.interface import Setup, State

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

    def name(self, seat: int) -> str:
        return self.names[seat] if self.narrated else ""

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
        self.change(
            seat, failures=tuple([failed for failed in self.peoples[seat].failures if failed != move])
        )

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
        self.tell(seat, "wins over {:,} of the people of {}.", moved, self.name(loser))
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
