"""A people's beginning, its births, and the deaths that no other god causes."""

from __future__ import annotations

from evosim.games.civilisations.moves import BOYS, GIRLS, PASS, Move
from evosim.games.civilisations.people import portion
from evosim.games.civilisations.table import CivilisationsPosition
from evosim.games.civilisations.terms import Roll, births, hardship


def free_squares(table: CivilisationsPosition) -> list[Move]:
    taken = {people.home for people in table.peoples}
    return [Move("settle", square) for square in table.settings.world.land if square not in taken]


def settle(table: CivilisationsPosition, move: Move) -> None:
    world = table.settings.world
    table.change(table.seat, home=move.what)
    table.tell(table.seat, "plants an Eden in the {} at {}.", world.terrain[move.what], world.name(move.what))


def birth_wishes(table: CivilisationsPosition) -> list[Move]:
    return [GIRLS, BOYS, PASS] if table.peoples[table.seat].females else [PASS]


def give_birth(table: CivilisationsPosition, wish: Move) -> None:
    seat, rules = table.seat, table.settings.population
    people = table.peoples[seat]
    born = births(table.settings, people)
    girls = portion(born, 50)
    if wish != PASS:
        if table.passes(seat, Roll(rules.influence_dice), "wills more {}", wish.kind):
            favoured = portion(born, rules.influence_percent)
            girls = favoured if wish == GIRLS else born - favoured
            table.count("sex ratio influenced")
        else:
            table.count("sex ratio not influenced")
    table.change(seat, males=people.males + born - girls, females=people.females + girls)
    table.ledger.flows[seat]["births"] += born
    table.tell(
        seat, "gains {:,} male and {:,} female: {:,} people.", born - girls, girls, people.population + born
    )


def suffer_hardship(table: CivilisationsPosition) -> None:
    for seat in table.living:
        people = table.peoples[seat]
        wants = hardship(table.settings, people)
        if percent := sum(wants.values()):
            table.count("weather in Eden" if people.in_eden else "hardship outside Eden")
            table.kill(seat, percent, "hardship", f"want of {' and '.join(wants)}")


def take_toll(table: CivilisationsPosition) -> None:
    for seat in table.living:
        if _succumbs(table, seat, int(table.peoples[seat].toll), "faces Death's Toll"):
            table.count("toll roll failed")
            table.kill(seat, table.percentage(), "toll", "Death's Toll")


def face_nature(table: CivilisationsPosition) -> None:
    for seat in table.living:
        people = table.peoples[seat]
        if people.in_eden and "storms" not in people.culture.grants:
            continue
        dice = table.settings.eden.disaster_dice - people.culture.protection
        if _succumbs(table, seat, dice, "faces nature"):
            table.count("disaster in Eden" if people.in_eden else "disaster outside Eden")
            table.kill(seat, table.percentage(), "disaster", "a natural disaster")


def _succumbs(table: CivilisationsPosition, seat: int, dice: int, purpose: str) -> bool:
    """A roll that can't fail isn't made."""
    roll = Roll(max(0, dice))
    return roll.chance(table.settings.rolls) < 1 and not table.passes(seat, roll, purpose)
