"""Who may attack whom, and what an attack does."""

import pytest

from evosim.config.errors import ConfigError
from evosim.games.tabletop import Species, can_attack
from tests.games.tabletop.positions import (
    PASS,
    SPARE,
    animal,
    attack,
    feeding,
    food,
    graze,
    play,
    populations,
)

HUNTER = animal("carnivore", body=3, pop=2)
CALLER = animal("warning_call")


@pytest.mark.parametrize(
    ("hunter", "prey", "left", "right", "allowed"),
    [
        (HUNTER, animal(body=2), None, None, True),
        (HUNTER, animal(body=3), None, None, False),
        (animal(body=6), animal(), None, None, False),
        (animal("carnivore pack_hunting", body=2, pop=3), animal(body=4), None, None, True),
        (animal("carnivore pack_hunting", body=2, pop=3), animal(body=5), None, None, False),
        (HUNTER, animal("pack_hunting", body=2, pop=6), None, None, True),
        (HUNTER, animal("burrowing", pop=2, food=1), None, None, True),
        (HUNTER, animal("burrowing", pop=2, food=2), None, None, False),
        (HUNTER, animal("climbing"), None, None, False),
        (animal("carnivore climbing", body=2), animal("climbing"), None, None, True),
        (animal("carnivore", body=5), animal("hard_shell"), None, None, False),
        (animal("carnivore", body=6), animal("hard_shell"), None, None, True),
        (animal("carnivore hard_shell", body=2), animal(body=2), None, None, False),
        (animal("carnivore", body=2), animal("horns"), None, None, True),
        (HUNTER, animal("defensive_herding", pop=2), None, None, False),
        (HUNTER, animal("defensive_herding", pop=1), None, None, True),
        (HUNTER, animal("symbiosis"), None, animal(body=2), False),
        (HUNTER, animal("symbiosis"), None, animal("hard_shell"), True),
        (HUNTER, animal("symbiosis"), animal(body=2), None, True),
        (HUNTER, animal(), CALLER, None, False),
        (HUNTER, animal(), None, CALLER, False),
        (HUNTER, CALLER, None, None, True),
        (animal("carnivore ambush", body=2), animal(), CALLER, CALLER, True),
        (animal("carnivore ambush", body=2), animal("climbing"), CALLER, None, False),
    ],
)
def test_can_attack(hunter, prey, left, right, allowed):
    assert can_attack(hunter, prey, left, right) is allowed


def test_can_attack_reads_traits_as_people_write_them():
    hunter = Species(5, 1, 0, ["Carnivore"])
    assert can_attack(hunter, Species(body_size=1, population=1, food=0, traits=set()))
    assert not can_attack(hunter, Species(1, 1, 0, "Hard Shell"))
    with pytest.raises(ConfigError, match="Did you mean 'hard_shell'"):
        can_attack(hunter, Species(1, 1, 0, ["hardshel"]))


def test_an_attack_costs_one_population_and_gives_the_preys_body_size_in_meat():
    state = play(feeding([animal("carnivore", body=4, pop=5)], [animal(body=3, pop=3)]), attack(1))
    assert (food(state), populations(state, 1)) == ([3], [2])
    play(state, attack(1))
    assert (food(state), populations(state, 1), state.phase) == ([5], [1], "fed")


def test_two_attacks_bag_the_preys_spare_food_and_then_wipe_it_out():
    state = feeding([animal("carnivore", body=2, pop=2)], [animal("foraging fertile", pop=2, food=2)])
    play(state, attack(1))
    assert (food(state), food(state, 1), state.bags[1]) == ([1], [1], 1)
    play(state, attack(1))
    assert (food(state), state.rows[1], state.bags[1]) == ([2], (), 2)
    assert [card.trait for card in state.discards] == ["foraging", "fertile"]
    assert state.hands[1] == (SPARE, SPARE)


def test_an_extinction_closes_the_gap_between_neighbours():
    hunter = animal("carnivore", body=2, pop=3)
    state = feeding([hunter], [animal("symbiosis"), animal(), animal(body=5)])
    assert state.legal_actions() == (attack(1, 0), attack(1, 1))
    assert play(state, attack(1, 1)).phase == "fed"


def test_a_hungry_carnivore_must_attack_its_owners_species_but_never_itself():
    state = feeding([animal(), animal("carnivore pack_hunting", pop=2)], [animal(body=6)])
    assert state.legal_actions() == (attack(0, 0, by=1),)
    play(state, attack(0, 0, by=1))
    assert (food(state), state.phase) == ([1], "fed")


def test_a_carnivore_takes_no_plants_by_any_means():
    row = [animal("long_neck cooperation"), animal("carnivore long_neck foraging", pop=3)]
    state = feeding(row, hole=5)
    assert (food(state), state.hole, state.phase) == ([1, 0], 5, "fed")


def test_a_hard_shell_gives_no_more_meat():
    state = play(feeding([animal("carnivore", body=6, pop=6)], [animal("hard_shell")]), attack(1))
    assert food(state) == [1]


def test_horns_cost_a_population_before_the_meal_and_the_attack_is_compulsory():
    state = feeding([animal("carnivore", body=4, pop=3)], [animal("horns", body=3, pop=2)])
    assert state.legal_actions() == (attack(1),)
    play(state, attack(1))
    assert (populations(state), food(state), state.bags[0], populations(state, 1)) == ([2], [2], 0, [1])


def test_a_lone_hunter_dies_unfed_on_horns_while_the_prey_still_loses_and_scavengers_eat():
    state = feeding([animal("carnivore", body=2)], [animal("horns", pop=2), animal("scavenger", body=6)])
    play(state, attack(1))
    assert (state.rows[0], state.bags[0], len(state.hands[0])) == ((), 0, 1)
    assert (populations(state, 1), food(state, 1)) == ([1, 1], [0, 1])


def test_horns_on_a_dying_species_to_the_left_hurt_the_right_hunter():
    state = feeding([animal("horns"), animal("carnivore", body=2, pop=2), animal(body=6, pop=4)])
    play(state, attack(0, 0, by=1))
    assert (populations(state), food(state)) == ([1, 4], [1, 0])


def test_every_scavenger_gains_once_an_attack_even_the_hunter_and_the_prey():
    state = feeding(
        [animal("carnivore scavenger", body=3, pop=6)],
        [animal("scavenger", body=2, pop=4)],
        [animal("scavenger cooperation foraging", body=6, pop=4), animal(body=6, pop=4)],
    )
    play(state, attack(1))
    assert [food(state, seat) for seat in range(3)] == [[3], [1], [1, 1]]


def test_a_cooperating_hunter_passes_one_meat_to_a_plant_eater():
    row = [animal("carnivore cooperation", body=4, pop=3), animal("foraging", body=6, pop=3)]
    assert food(play(feeding(row, [animal(body=3)]), attack(1))) == [3, 1]


def test_intelligence_ignores_one_trait_for_each_card_and_for_one_attack():
    rows = [animal("carnivore intelligence", body=3, pop=3)], [animal("climbing hard_shell", pop=3)]
    assert feeding(*rows, hand=[SPARE]).phase == "fed"
    state = feeding(*rows, hand=[SPARE] * 3)
    assert state.legal_actions() == (attack(1, 0, "hard_shell", "climbing"), PASS)
    play(state, attack(1, 0, "hard_shell", "climbing"))
    assert (food(state), state.hands[0], state.discards, state.phase) == ([1], (SPARE,), (SPARE,) * 2, "fed")


def test_intelligence_can_ignore_horns_but_not_size():
    rows = [animal("carnivore intelligence", body=2)], [animal("horns"), animal(body=2)]
    state = feeding(*rows, hand=[SPARE])
    assert state.legal_actions() == (attack(1), attack(1, 0, "horns"))
    assert food(play(state, attack(1, 0, "horns"))) == [1]


def test_one_card_ignores_warning_calls_on_both_sides():
    guard = animal("warning_call", body=6)
    state = feeding([animal("carnivore intelligence", body=2)], [guard, animal(), guard], hand=[SPARE])
    assert state.legal_actions() == (attack(1, 1, "warning_call"), PASS)


def test_a_burrower_is_safe_from_the_moment_it_is_fed():
    state = feeding([animal("burrowing")], [animal("carnivore", body=2)], hole=1)
    assert play(state, graze()).phase == "fed"


def test_a_fed_carnivore_may_hunt_for_fat():
    state = feeding([animal("carnivore fat_tissue", body=3, food=1)], [animal(body=2)])
    assert state.legal_actions() == (attack(1), PASS)
    assert play(state, attack(1)).rows[0][0].fat == 2


def test_house_rules_change_the_numbers_of_an_attack():
    rules = {"traits": {"hard_shell": 1, "horns": 2, "scavenger": 2}, "species.lost_per_attack": 3}
    rows = [animal("carnivore", body=3, pop=5)], [animal("hard_shell horns scavenger", pop=6)]
    state = play(feeding(*rows, rules=rules), attack(1))
    assert (populations(state), populations(state, 1), food(state, 1)) == ([3], [3], [2])
