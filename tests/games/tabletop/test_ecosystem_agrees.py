"""With every chance at 0 or 1, the ecosystem's hunters follow the board game's rule."""

from evosim import ecosystem
from evosim.ecosystem.settings import PredationSettings
from evosim.games.rng import Rng
from evosim.games.tabletop import Species, can_attack
from evosim.games.tabletop.cards import TRAITS

HARD_LIMIT = PredationSettings(size_pass=0, defence_pass=0, intelligent_pass=0, horns_pass=1)
SHARED = [trait.name for trait in ecosystem.TRAITS if trait.name in TRAITS]


def test_can_attack_equals_the_catch_chance_in_its_hard_limit():
    rng = Rng(0)

    def board():
        size, population = rng.roll(2)
        return size, population, rng.below(population + 1), rng.shuffled(SHARED)[: rng.below(4)]

    assert set(SHARED) == set(TRAITS) - {"carnivore"}
    allowed = 0
    for _ in range(4000):
        boards = [board(), board(), *(board() if rng.below(4) else None for _ in range(2))]
        chance = ecosystem.catch_chance(*(b and ecosystem.Species(*b) for b in boards), predation=HARD_LIMIT)
        boards[0][3].append("carnivore")
        assert chance == can_attack(*(b and Species(*b) for b in boards)), boards
        allowed += chance
    assert 500 < allowed < 3500
