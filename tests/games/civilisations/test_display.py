"""What a person sees."""

from evosim.games.bots import decide
from evosim.games.civilisations.model import DECISIONS, MODEL
from evosim.games.civilisations.moves import Move, Step
from evosim.games.rng import Rng
from evosim.games.text import without_bold
from tests.games.civilisations.positions import (
    HIGH,
    NAMES,
    column,
    neighbours,
    new_game,
    play,
    settled,
    teach,
)


def menu(state):
    view = state.view(state.seat)
    return [view.describe(move, NAMES) for move in state.legal_actions()]


def screen(state):
    return without_bold(state.view(state.seat).render(NAMES)).splitlines()


def test_every_kind_of_decision_fits_80_columns_and_has_distinct_choices():
    state, rng, seen = new_game(3), Rng(1), set()
    while not state.result:
        seen.add(state.step.kind)
        labels = menu(state)
        assert state.view(state.seat).question()
        assert len(set(labels)) == len(labels)
        assert max(map(len, screen(state))) <= 80
        state.apply(decide(MODEL.bots["heuristic"], state, rng))
    assert seen == set(DECISIONS)


def test_a_menu_gives_dice_odds_and_consequences():
    state = settled()
    teach(
        state, 0, "Kinship", "Storytelling", "Colour metaphors", "Sign language", "Village life", "Diplomacy"
    )
    play(state, column("social"))
    assert menu(state) == [
        "Chieftains (3d6, 75%): leads to Tribute and 4 more, toll of unrest 0.3d",
        "Marriage (3d6, 75%): growth +5%, toll of jealousy 0.5d",
        "Pass",
    ]


def test_dealings_with_another_god_show_what_is_at_stake():
    state = neighbours()
    state.change(0, understands=frozenset({1}))
    play(state, column("action"))
    assert menu(state)[-3:-1] == [
        "Convert the people of Ben (5d6, 18%): about 10 converts",
        "Make war on Ben (3d6, 75%): rating 1 against 1",
    ]
    state.apply(Move("convert", 1))
    assert menu(state) == [
        "Forbid them: Ada rolls (7d6, 2%), and you take a toll of 1d",
        "Tolerate them: Ada rolls (5d6, 18%)",
    ]


def test_each_generation_opens_with_the_whole_sheet_and_its_failures():
    state = settled()
    teach(state, 0, "Huts", "Trade routes", "Twin births", "Coinage")
    for dice in (6, 5):
        play(state, column("action"), "Manna", dice=[HIGH] * dice)
    play(state, Step("births", 0))
    assert screen(state) == [
        "God                   Males  Females  Home     Growth Combat Zeal Devotion  Toll",
        "1 Ada                    25       25  A1 Eden    +20%      0    1        0    3d",
        "2 Ben                    25       25  B1 Eden     +0%      0    0        0    0d",
        "Ada, generation 1: 50 people, in Eden",
        "  Eden dies after 21 more developments",
        "  Lacks: food, clothing",
        "  Death's Toll (25% risk): disease 2d, greed 1d",
        "  Economy: Coinage, Trade routes",
        "  Technology: Huts",
        "  Evolution: Twin births",
        "  Failed: Manna ×2",
    ]
