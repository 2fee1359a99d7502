"""The gods' council: the end of Eden, and decrees that bind every people."""

from __future__ import annotations

from evosim.games.civilisations.entries import COUNCIL
from evosim.games.civilisations.moves import END_EDENS, LEAVE_EDEN, PASS, YES, Motion, Move, Step
from evosim.games.civilisations.table import CivilisationsPosition


def lose_edens(table: CivilisationsPosition) -> None:
    for seat in table.living:
        people = table.peoples[seat]
        if people.in_eden and people.eden_deadline == table.turn:
            table.count("Eden's deadline reached")
            _end_eden(table, seat, "has run out of time in Eden.")
        elif people.in_eden and people.known.bit_count() >= table.settings.eden.outgrown_at:
            table.count("Eden outgrown")
            _end_eden(table, seat, "has a people too advanced for Eden, which dies.")


def expire_decrees(table: CivilisationsPosition) -> None:
    expired = [index for index, last in table.decrees if last == table.turn]
    if not expired:
        return
    table.decrees = tuple(decree for decree in table.decrees if decree[0] not in expired)
    table.count("decree expired", len(expired))
    for index in expired:
        table.say(f"  The decree {table.catalogue.all[index].entry.name} expires.")
    for seat in table.living:
        table.change(seat, culture=table.catalogue.culture(table.peoples[seat].known | _in_force(table)))


def motions(table: CivilisationsPosition) -> list[Move]:
    people = table.peoples[table.seat]
    moves = [LEAVE_EDEN] if people.in_eden else []
    others = [table.peoples[other] for other in table.rivals(table.seat)]
    if any(other.in_eden and other.eden_deadline is None for other in others):
        moves.append(END_EDENS)
    decrees = table.catalogue.open_to(people.known | _in_force(table), COUNCIL)
    return [*moves, *(decree.move for decree in decrees), PASS]


def bring_motion(table: CivilisationsPosition, move: Move) -> None:
    seat = table.seat
    if move == LEAVE_EDEN:
        table.count("own Eden destroyed")
        _end_eden(table, seat, "destroys Eden, and leads the people out.")
    elif move != PASS:
        if move == END_EDENS:
            table.tell(seat, "moves to end all Edens.")
        else:
            table.tell(seat, "moves the decree {}.", table.catalogue.all[move.what].entry.name)
        table.motion = Motion(move, (seat,))
        voters = sorted(table.rivals(seat), key=lambda voter: (voter - seat) % table.seats)
        table.next_up(*(Step("vote", voter) for voter in voters), Step("count_votes"))


def vote(table: CivilisationsPosition, answer: Move) -> None:
    assert table.motion is not None
    table.tell(table.seat, "votes {}.", answer.kind)
    if answer == YES:
        table.motion = table.motion._replace(ayes=(*table.motion.ayes, table.seat))


def count_votes(table: CivilisationsPosition) -> None:
    assert table.motion is not None
    (move, ayes), table.motion = table.motion, None
    unanimous = len(ayes) == len(table.living)
    if move == END_EDENS and 2 * len(ayes) > len(table.living):
        table.count("Edens ended by consent" if unanimous else "Edens ended by majority")
        _end_all_edens(table, ayes)
    elif unanimous:
        _enact(table, move.what, proposer=ayes[0])
    else:
        table.count("motion defeated")
        table.say("  The motion fails.")


def _end_all_edens(table: CivilisationsPosition, ayes: tuple[int, ...]) -> None:
    grace = table.settings.eden.grace
    for seat in table.living:
        people = table.peoples[seat]
        if people.in_eden and (seat in ayes or not grace):
            _end_eden(table, seat, "leaves Eden, as the council has agreed.")
        elif people.in_eden and people.eden_deadline is None:
            table.change(seat, eden_deadline=table.turn + grace)
            table.tell(seat, "is outvoted, and must leave Eden in generation {}.", table.turn + grace)


def _enact(table: CivilisationsPosition, index: int, proposer: int) -> None:
    decree = table.catalogue.all[index]
    last = table.turn + decree.entry.lasts if decree.entry.lasts else None
    table.decrees += ((index, last),)
    for seat in table.living:
        table.change(seat, culture=table.peoples[seat].culture.plus(decree.effects))
    table.uses[proposer, decree.entry.name] += 1
    table.count("decree passed")
    table.say(f"  The decree holds {f'through generation {last}' if last else 'for ever'}.")


def _end_eden(table: CivilisationsPosition, seat: int, words: str) -> None:
    table.change(seat, in_eden=False, eden_deadline=None)
    table.ledger.exodus[seat] = table.turn
    table.tell(seat, words)


def _in_force(table: CivilisationsPosition) -> int:
    return sum([1 << index for index, _ in table.decrees])
