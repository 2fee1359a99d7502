"""A heuristic bot's reading of the table while cards are chosen and played."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from evosim.games.tabletop.species import Row, Species, attack_size, defences, with_neighbours
from evosim.games.tabletop.view import TabletopView, rounds_left

#: What another player's food card is expected to add.
USUAL_FOOD_CARD = 4.0

Neighbourhood = tuple[Species, Species | None, Species | None]


class Rivals:
    """The other seats' species, as prey and as threats."""

    def __init__(self, rows: tuple[Row, ...], hard_shell: int) -> None:
        self.count = len(rows)
        self.prey: list[Neighbourhood] = [trio for row in rows for trio in with_neighbours(row)]
        self.hunters = [species for species, _, _ in self.prey if "carnivore" in species.traits]
        self.appetite = sum([s.population for s, _, _ in self.prey if "carnivore" not in s.traits])
        self.hard_shell = hard_shell
        self._meat: dict[tuple[object, ...], float] = {}

    def meat_for(self, hunter: Species) -> float:
        """Roughly the meat within this hunter's reach. Some prey will yet escape, or go to others."""
        if attack_size(hunter) == 1:
            return 0.0
        key = (hunter.body_size, hunter.population, hunter.traits)
        if key not in self._meat:
            meat = 0.0
            for prey, left, right in self.prey:
                if defences(hunter, prey, left, right, self.hard_shell) == () and "horns" not in prey.traits:
                    meat += prey.body_size * min(prey.population, 3) * (0.35 if prey.face_down else 0.6)
            self._meat[key] = meat
        return self._meat[key]

    def threats_to(self, prey: Species, left: Species | None, right: Species | None) -> int:
        return sum([defences(hunter, prey, left, right, self.hard_shell) == () for hunter in self.hunters])


#: The others' species stay as they are while a seat plays card after card.
_rivals: Callable[..., Rivals] = lru_cache(maxsize=32)(Rivals)


class Outlook:
    def __init__(self, view: TabletopView) -> None:
        rows = [player.species for player in view.players]
        others = (*rows[: view.seat], *rows[view.seat + 1 :])
        self.rivals = rivals = _rivals(others, view.settings.traits.hard_shell)
        #: The seat's own species, as they will be once revealed.
        self.row = tuple([species.revealed() for species in view.species])
        self.places = with_neighbours(self.row)
        self.rounds_left = rounds_left(view.settings, view.round, view.last_round, view.deck_size, rows)
        own_card = view.food_card.food if view.food_card else USUAL_FOOD_CARD
        plants = max(0.0, view.hole + own_card + USUAL_FOOD_CARD * rivals.count)

        appetite, pace = 0, 1.0
        for species in self.row:
            traits = species.traits
            if "carnivore" not in traits:
                appetite += species.population - species.fat - ("long_neck" in traits)
                pace += 0.3 * (("foraging" in traits) + ("cooperation" in traits))
        share = max(plants * pace / (pace + rivals.count), plants - rivals.appetite - 1.5 * rivals.count)
        #: Plants that the seat can expect beyond what its species need; negative if some will go hungry.
        self.surplus = share - appetite
        #: The chance that one more plant-eater would be fed.
        self.plenty = min(1.0, max(0.0, 0.35 + 0.25 * self.surplus))
        self.threats = [rivals.threats_to(*place) if rivals.hunters else 0 for place in self.places]
