"""The road to conversion: reach another people, learn to talk with it, and win it over."""

from __future__ import annotations

from evosim.games.civilisations.moves import FORBID, Move, Step
from evosim.games.civilisations.people import portion
from evosim.games.civilisations.table import CivilisationsPosition
from evosim.games.civilisations.terms import differences, journey


def journeys(table: CivilisationsPosition, seat: int) -> list[Move]:
    strangers = [other for other in table.rivals(seat) if not table.peoples[seat].met[other]]
    return [Move("explore", other) for other in strangers if journey(table, seat, other) is not None]


def explore(table: CivilisationsPosition, seat: int, move: Move) -> None:
    other = move.what
    if not table.attempt(seat, move, "sends explorers to {}", table.name(other)):
        return
    overland = table.settings.world.distance(table.peoples[seat].home, table.peoples[other].home, False)
    table.count("contact by land" if overland == journey(table, seat, other) else "contact by sea")
    for one, another in ((seat, other), (other, seat)):
        met = table.peoples[one].met
        table.change(one, met=(*met[:another], table.turn, *met[another + 1 :]))
        table.forget(one, Move("explore", another))


def talks(table: CivilisationsPosition, seat: int) -> list[Move]:
    people = table.peoples[seat]
    return [Move("talk", s) for s in table.living if people.met[s] and s not in people.understands]


def talk(table: CivilisationsPosition, seat: int, move: Move) -> None:
    other = move.what
    apart = differences(table, seat, other)
    if apart:
        table.count("talk despite differences")
    if table.peoples[seat].culture.languages != table.peoples[other].culture.languages:
        table.count("talk across forms of language")
    failures = table.peoples[seat].failures
    if table.attempt(seat, move, "studies the language of {}", table.name(other)):
        table.count("language learnt")
        for one, another in ((seat, other), (other, seat)):
            table.change(one, understands=table.peoples[one].understands | {another})
            table.forget(one, Move("talk", another))
    elif apart:
        # Failures make this roll easier only once the differences have faded.
        table.change(seat, failures=failures)


def missions(table: CivilisationsPosition, seat: int) -> list[Move]:
    return [Move("convert", other) for other in table.living if other in table.peoples[seat].understands]


def send_missionaries(table: CivilisationsPosition, seat: int, move: Move) -> None:
    table.tell(seat, "sends missionaries to {}.", table.name(move.what))
    table.next_up(Step("missionaries", move.what, seat))


def receive_missionaries(table: CivilisationsPosition, answer: Move) -> None:
    host, seat, rules = table.seat, table.step.other, table.settings.conversion
    forbidden = answer == FORBID
    table.count("missionaries forbidden" if forbidden else "missionaries tolerated")
    if forbidden:
        table.change(host, persecution=table.peoples[host].persecution + rules.forbidding_toll)
        table.tell(host, "forbids them, and takes a toll of {:g}d for persecution.", rules.forbidding_toll)
    if not table.attempt(seat, Move("convert", host), "preaches to {}", table.name(host), forbidden):
        return
    table.count("people converted")
    converts = portion(table.peoples[seat].population, table.percentage(rules.percentage_dice))
    table.win_over(seat, host, converts, "converted")
    faithful = table.peoples[host].population
    if 0 < 100 * faithful <= rules.collapse_percent * table.peoples[seat].population:
        table.tell(host, "has too few worshippers left to hold them.")
        table.win_over(seat, host, faithful, "converted")
