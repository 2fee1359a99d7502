"""Proposals in the six columns, and the extra column."""

from __future__ import annotations

from evosim.games.civilisations import contact, war
from evosim.games.civilisations.entries import COLUMNS
from evosim.games.civilisations.moves import PASS, YES, Move, Step
from evosim.games.civilisations.table import CivilisationsPosition


def proposals(table: CivilisationsPosition) -> list[Move]:
    seat, column = table.seat, COLUMNS[table.step.what]
    moves = [item.move for item in table.catalogue.open_to(table.peoples[seat].known, column)]
    if column == "social":
        moves += contact.talks(table, seat)
    elif column == "action" and not table.peoples[seat].in_eden:
        moves += contact.journeys(table, seat) + contact.missions(table, seat) + war.attacks(table, seat)
    return [*moves, PASS]


def propose(table: CivilisationsPosition, move: Move) -> None:
    if table.step.kind == "extra":
        table.count("extra column played")
    if move == PASS:
        table.tell(table.seat, "proposes nothing in {}.", COLUMNS[table.step.what].title())
    else:
        PROPOSALS[move.kind](table, table.seat, move)


def develop(table: CivilisationsPosition, seat: int, move: Move) -> None:
    item, people = table.catalogue.all[move.what], table.peoples[seat]
    entry = item.entry
    if item.helped_by & people.known:
        table.count("past success helped")
    if not table.attempt(seat, move, "proposes {}", entry.name):
        return
    table.change(seat, known=people.known | item.bit, culture=people.culture.plus(item.effects))
    table.uses[seat, entry.name] += 1
    table.count("development made")
    if entry.toll:
        table.count("toll taken")
        table.tell(seat, "takes a toll of {:g}d for {}.", entry.toll_dice, entry.toll)
    if entry.eases and any(
        ill > 0 > cure for ill, cure in zip(people.tolls, item.effects.tolls, strict=True)
    ):
        table.count("toll eased")
        table.tell(seat, "eases {}: Death's Toll is now {:g}d.", entry.eases, table.peoples[seat].toll)


PROPOSALS = {
    "develop": develop,
    "explore": contact.explore,
    "talk": contact.talk,
    "convert": contact.send_missionaries,
    "attack": war.declare,
}


def roll_extras(table: CivilisationsPosition) -> None:
    table.extras = tuple([table.rng.roll(1)[0] - 1 if s in table.living else 0 for s in range(table.seats)])
    for seat in table.living:
        table.tell(seat, "rolls {}: {}.", table.extras[seat] + 1, COLUMNS[table.extras[seat]].title())
    offers = [Step("offer", seat) for seat in table.living if table.settings.extra.trading]
    table.next_up(*offers, Step("order_extras"))


def swaps(table: CivilisationsPosition) -> list[Move]:
    own = table.extras[table.seat]
    return [*(Move("swap", other) for other in table.living if table.extras[other] != own), PASS]


def offer_swap(table: CivilisationsPosition, move: Move) -> None:
    if move != PASS:
        table.next_up(Step("swap", move.what, table.seat))


def answer_swap(table: CivilisationsPosition, answer: Move) -> None:
    seat, other, extras = table.seat, table.step.other, list(table.extras)
    own, offered = COLUMNS[extras[seat]].title(), COLUMNS[extras[other]].title()
    if answer == YES:
        extras[seat], extras[other] = extras[other], extras[seat]
        table.extras = tuple(extras)
    table.count("extra columns swapped" if answer == YES else "swap refused")
    verb = "takes" if answer == YES else "refuses"
    table.tell(seat, "{} {} from {} in exchange for {}.", verb, offered, table.name(other), own)


def order_extras(table: CivilisationsPosition) -> None:
    order = sorted(table.living, key=table.extras.__getitem__)
    table.next_up(*(Step("extra", seat, what=table.extras[seat]) for seat in order))
