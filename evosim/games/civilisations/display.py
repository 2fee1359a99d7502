"""The table and the choices, as a person sees them."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import TYPE_CHECKING

from evosim.games.civilisations.entries import COLUMNS, NEEDS
from evosim.games.civilisations.moves import END_EDENS, FORBID, PASS, YES, Move
from evosim.games.civilisations.reference import effects
from evosim.games.civilisations.terms import Roll, agreed_years, combat_ratings, combat_rounds, roll_for
from evosim.games.civilisations.world import TERRAINS
from evosim.games.text import counted

if TYPE_CHECKING:
    from evosim.games.civilisations.view import CivilisationsView

WIDTH = 80
QUESTIONS = {
    "settle": "Where will your Eden be?",
    "births": "Will you try to influence this generation's births?",
    "offer": "Will you offer to swap your extra column?",
    "swap": "Will you swap your extra column?",
    "missionaries": "Missionaries have come to your people. What do you say?",
    "ask_years": "How long a war do you ask for? It lasts the mean of both answers.",
    "answer_years": "You are attacked. How long a war do you ask for?",
    "motion": "What do you bring before the council?",
    "vote": "How do you vote?",
}
VENTURES = {
    "explore": "Send explorers to",
    "talk": "Learn the language of",
    "convert": "Convert the people of",
    "attack": "Make war on",
}
PASSES = {"births": "Leave it to nature", "offer": "Keep your column", "motion": "Nothing"}


def table(view: CivilisationsView, names: Sequence[str]) -> str:
    lines = [f"**Generation {view.turn}**, possibility {view.settings.rolls.possibility}"]
    # The map only bears on where to settle and whom to seek or attack.
    if view.step.kind == "settle" or (_column(view) == "action" and not view.people.in_eden):
        lines += _map(view)
    if view.step.kind != "settle":
        lines += _overview(view, names)
        for note in (*_news(view, names), *_sheet(view, names)):
            lines += textwrap.wrap(note, WIDTH, subsequent_indent="    ")
    return "\n".join(lines)


def question(view: CivilisationsView) -> str:
    if column := _column(view):
        return (
            f"What do you propose in {'your extra column, ' * (view.step.kind == 'extra')}{column.title()}?"
        )
    return QUESTIONS[view.step.kind]


def choice(view: CivilisationsView, move: Move, names: Sequence[str]) -> str:
    settings, step = view.settings, view.step
    if move == PASS:
        return PASSES.get(step.kind, "Pass")
    if move.kind == "settle":
        return f"{settings.world.name(move.what)} {settings.world.terrain[move.what]}"
    if step.kind == "births":
        use = "more births later" if move.kind == "girls" else "a larger army"
        return f"More {move.kind} {_odds(view, Roll(settings.population.influence_dice))}: {use}"
    if move.kind == "develop":
        item = view.catalogue.all[move.what]
        leads = [later.entry.name for later in view.catalogue.all if later.requires & item.bit]
        gives = effects(item.entry) or (f"leads to {', '.join(leads)}" if leads else "no effect of its own")
        return f"{item.entry.name} {_odds(view, roll_for(view, view.seat, move))}: {gives}"
    if move.kind in VENTURES:
        venture = f"{VENTURES[move.kind]} {names[move.what]} {_odds(view, roll_for(view, view.seat, move))}"
        if move.kind == "attack":
            return "{}: rating {} against {}".format(venture, *combat_ratings(view, view.seat, move.what))
        return venture
    if move.kind == "swap":
        return f"Offer {_extra(view, view.seat)} to {names[move.what]} for {_extra(view, move.what)}"
    if step.kind == "swap":
        own, offered = _extra(view, view.seat), _extra(view, step.other)
        return f"Give {own} to {names[step.other]} for {offered}" if move == YES else f"Keep {own}"
    if step.kind == "missionaries":
        odds = _odds(view, roll_for(view, step.other, Move("convert", view.seat), move == FORBID))
        cost = f", and you take a toll of {settings.conversion.forbidding_toll:g}d" * (move == FORBID)
        return f"{move.kind.title()} them: {names[step.other]} rolls {odds}{cost}"
    if move.kind == "years":
        if step.kind == "ask_years":
            return counted(move.what, "year")
        rounds = combat_rounds(settings, agreed_years(step.what, move.what))
        return f"{counted(move.what, 'year')}, against their {step.what}: {counted(rounds, 'round')}"
    return move.kind.title() if step.kind == "vote" else _motion(view, move)


def _column(view: CivilisationsView) -> str | None:
    return COLUMNS[view.step.what] if view.step.kind in ("column", "extra") else None


def _extra(view: CivilisationsView, seat: int) -> str:
    return COLUMNS[view.extras[seat]].title()


def _odds(view: CivilisationsView, roll: Roll) -> str:
    return f"({roll}, {roll.chance(view.settings.rolls):.0%})"


def _motion(view: CivilisationsView, move: Move) -> str:
    if move.kind == "decree":
        entry = view.catalogue.all[move.what].entry
        return f"Decree {entry.name}: {effects(entry)}"
    lacks = view.people.culture.lacks if view.people.in_eden else ()
    warning = f" (your people lack {', '.join(lacks)})" if lacks else ""
    return ("End all Edens" if move == END_EDENS else "Destroy your own Eden") + warning


def _map(view: CivilisationsView) -> list[str]:
    world = view.settings.world
    homes = {view.peoples[seat].home: str(seat + 1) for seat in view.living}
    lines = ["    " + " ".join(f"{letter} " for letter in ascii_uppercase[: world.width]).rstrip()]
    for number, row in enumerate(world.rows):
        marks = [
            letter.lower().replace("s", "~") + homes.get(number * world.width + column, "")
            for column, letter in enumerate(row)
        ]
        lines.append(f"{number + 1:>2}  " + "".join(f"{mark:3}" for mark in marks).rstrip())
    key = ", ".join(f"{letter.lower().replace('s', '~')} {name}" for letter, name in TERRAINS.items())
    return [*lines, f"    {key}; 1 is god 1"]


def _overview(view: CivilisationsView, names: Sequence[str]) -> Iterator[str]:
    row = "{:<18}{:>9}{:>9} {:<9}{:>7}{:>7}{:>5}{:>9}{:>6}".format
    yield row("God", "Males", "Females", " Home", "Growth", "Combat", "Zeal", "Devotion", "Toll")
    for seat, people in enumerate(view.peoples):
        name, culture = f"{seat + 1} {names[seat]}"[:18], people.culture
        if people.fate:
            yield f"{name:<18}{people.fate:>18}"
            continue
        square = view.settings.world.name(people.home)
        home = f" {square}{' Eden' * people.in_eden}"
        strengths = (f"{culture.growth:+}%", culture.combat, culture.zeal, culture.devotion)
        yield row(name, _short(people.males), _short(people.females), home, *strengths, f"{people.toll:.3g}d")


def _short(count: int) -> str:
    return f"{count:,}" if count < 10**6 else f"{count / 10**6:,.1f}M"


def _news(view: CivilisationsView, names: Sequence[str]) -> Iterator[str]:
    for war in view.wars:
        sides = [
            f"{names[seat]} (army {view.peoples[seat].army:,}, rating {rating})"
            for seat, rating in zip(war.sides, war.ratings, strict=True)
        ]
        yield f"War: {' attacks '.join(sides)}, {counted(war.rounds_left, 'round')} left"
    if view.step.kind in ("ask_years", "answer_years"):
        attacker, defender = (view.seat, view.step.other)[:: 1 if view.step.kind == "ask_years" else -1]
        attack, defence = combat_ratings(view, attacker, defender)
        yield f"New war: {names[attacker]} (rating {attack}) attacks {names[defender]} (rating {defence})"
    for index, last in view.decrees:
        yield f"Decree: {view.catalogue.all[index].entry.name}" + (
            f", through generation {last}" if last else ""
        )
    if view.motion:
        ayes = ", ".join(names[seat] for seat in view.motion.ayes)
        yield f"Motion: {_motion(view, view.motion.move)}. In favour: {ayes}"


def _sheet(view: CivilisationsView, names: Sequence[str]) -> Iterator[str]:
    people, catalogue = view.people, view.catalogue
    yield f"**The sheet of {names[view.seat]}**"
    for column in COLUMNS:
        if known := [
            item.entry.name for item in catalogue.within(people.known) if item.entry.column == column
        ]:
            yield f"  {column.title()}: {', '.join(known)}"
    failures = [
        (catalogue.all[what].entry.name if kind == "develop" else f"{VENTURES[kind]} {names[what]}")
        + f" ×{times}" * (times > 1)
        for (kind, what), times in Counter(people.failures).items()
    ]
    tolls = zip(catalogue.tolls, people.tolls, strict=True)
    met = [seat for seat in view.living if people.met[seat]]
    notes = {
        "Failed": failures,
        "Death's Toll": [f"{toll} {dice:.3g}d" for toll, dice in tolls if round(dice, 6) > 0],
        "Lacks": people.culture.lacks,
        "Also has": sorted(people.culture.grants.difference(NEEDS) | people.culture.languages),
        "Has met": [names[seat] + " (can talk)" * (seat in people.understands) for seat in met],
    }
    yield from (f"  {title}: {', '.join(items)}" for title, items in notes.items() if items)
    if people.in_eden:
        outgrown = view.settings.eden.outgrown_at
        deadline = f", or in generation {people.eden_deadline}" if people.eden_deadline else ""
        yield f"  Eden dies at {outgrown} developments (you have {people.known.bit_count()}){deadline}"
