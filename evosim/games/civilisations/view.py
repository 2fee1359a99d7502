"""What a god knows, which is everything, with the table, the choices and the rules as text."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from evosim.games.civilisations.catalogue import COLUMNS, COUNCIL, NEEDS, Entry
from evosim.games.civilisations.moves import END_EDENS, FORBID, PASS, YES, Move
from evosim.games.civilisations.people import CivilisationsBoard, People, Roll, agreed_years
from evosim.games.civilisations.settings import CivilisationsSettings
from evosim.games.civilisations.world import LANDS, TERRAINS
from evosim.games.interface import BoardView
from evosim.games.text import counted

NUMBERS = ("combat", "zeal", "devotion", "travel", "protection", "barrier")
#: The grants whose names don't say what they do.
GRANT_WORDS = {
    "seasons": "cold comes into Eden",
    "storms": "disasters come into Eden",
    "peace": "can't attack",
    **{land: f"at home in {land}" for land in LANDS},
}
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


@dataclass(kw_only=True)
class CivilisationsView(CivilisationsBoard, BoardView[CivilisationsSettings]):
    seat: int

    @property
    def people(self) -> People:
        return self.peoples[self.seat]

    def chance(self, move: Move) -> float:
        """The chance that this seat's proposal succeeds, if no god forbids it."""
        return self.roll_for(self.seat, move).chance(self.settings.rolls)

    def render(self, names: Sequence[str]) -> str:
        """Only what bears on the decision, so that the latest rolls stay on the screen."""
        kind, column, people = self.step.kind, self._column(), self.people
        if kind == "settle":
            return "\n".join(self._map())
        strangers = any(not people.met[seat] for seat in self.living if seat != self.seat)
        abroad = column == "action" and not people.in_eden
        lines = self._map() if abroad and strangers else []
        notes = [*self._condition(names)]
        if abroad or (column is None and kind not in ("offer", "swap")):
            lines += self._overview(names)
            notes = [*self._news(names), *notes]
        if kind == "births":
            notes += self._achievements(names)
        for note in notes:
            lines += textwrap.wrap(note, WIDTH, subsequent_indent="    ")
        return "\n".join(lines)

    def question(self) -> str:
        if column := self._column():
            extra = "your extra column, " * (self.step.kind == "extra")
            return f"What do you propose in {extra}{column.title()}?"
        return QUESTIONS[self.step.kind]

    def describe(self, action: Move, names: Sequence[str]) -> str:
        settings, step = self.settings, self.step
        if action == PASS:
            return PASSES.get(step.kind, "Pass")
        if action.kind == "settle":
            return f"{settings.world.name(action.what)} {settings.world.terrain[action.what]}"
        if step.kind == "births":
            use = "more births later" if action.kind == "girls" else "a larger army"
            return f"More {action.kind} {self._odds(Roll(settings.population.influence_dice))}: {use}"
        if action.kind == "develop":
            item = self.catalogue.all[action.what]
            gives = effects(item.entry)
            if not gives or gives.startswith("toll of"):
                gives = ", ".join(filter(None, [self._opens(item.bit), gives])) or "no effect"
            return f"{item.entry.name} {self._odds(self.roll_for(self.seat, action))}: {gives}"
        if action.kind in VENTURES:
            odds = self._odds(self.roll_for(self.seat, action))
            venture = f"{VENTURES[action.kind]} {names[action.what]} {odds}"
            if action.kind == "attack":
                attack, defence = self.combat_ratings(self.seat, action.what)
                return f"{venture}: rating {attack} against {defence}"
            if action.kind == "convert":
                share = min(1.0, settings.conversion.percentage_dice * settings.rolls.mean_loss)
                converts = min(round(share * self.people.population), self.peoples[action.what].population)
                return f"{venture}: about {converts:,} converts"
            return venture
        if action.kind == "swap":
            return f"Offer {self._extra(self.seat)} to {names[action.what]} for {self._extra(action.what)}"
        if step.kind == "swap":
            own, offered = self._extra(self.seat), self._extra(step.other)
            return f"Give {own} to {names[step.other]} for {offered}" if action == YES else f"Keep {own}"
        if step.kind == "missionaries":
            odds = self._odds(self.roll_for(step.other, Move("convert", self.seat), action == FORBID))
            cost = f", and you take a toll of {settings.conversion.forbidding_toll:g}d" * (action == FORBID)
            return f"{action.kind.title()} them: {names[step.other]} rolls {odds}{cost}"
        if action.kind == "years":
            if step.kind == "ask_years":
                return counted(action.what, "year")
            rounds = self.combat_rounds(agreed_years(step.what, action.what))
            return f"{counted(action.what, 'year')}, against their {step.what}: {counted(rounds, 'round')}"
        return action.kind.title() if step.kind == "vote" else self._motion(action)

    def _column(self) -> str | None:
        return COLUMNS[self.step.what] if self.step.kind in ("column", "extra") else None

    def _opens(self, bit: int) -> str:
        """The use of a development that brings no benefit of its own."""
        ahead = [item for item in self.catalogue.all if not item.blocked_by & self.people.known]
        leads = [item.entry.name for item in ahead if item.requires & bit]
        names = leads or [item.entry.name for item in ahead if item.helped_by & bit]
        if not names:
            return ""
        listed = ", ".join(names) if len(names) < 3 else f"{names[0]} and {len(names) - 1} more"
        return f"{'leads to' if leads else 'helps with'} {listed}"

    def _extra(self, seat: int) -> str:
        """A god's extra column, and how many developments the viewer could propose in it."""
        column = COLUMNS[self.extras[seat]]
        return f"{column.title()} ({len(self.catalogue.open_to(self.people.known, column))} open)"

    def _odds(self, roll: Roll) -> str:
        chance = roll.chance(self.settings.rolls)
        percent = "<1%" if 0 < chance < 0.01 else ">99%" if 0.99 < chance < 1 else f"{chance:.0%}"
        return f"({roll}, {percent})"

    def _motion(self, move: Move) -> str:
        if move.kind == "decree":
            entry = self.catalogue.all[move.what].entry
            return f"Decree {entry.name}: {effects(entry)}"
        lacks = self.people.culture.lacks if self.people.in_eden else ()
        warning = f" (your people lack {', '.join(lacks)})" if lacks else ""
        return ("End all Edens" if move == END_EDENS else "Destroy your own Eden") + warning

    def _map(self) -> list[str]:
        world = self.settings.world
        edens = {self.peoples[seat].home: str(seat + 1) for seat in self.living}
        lines = ["    " + " ".join(f"{letter} " for letter in ascii_uppercase[: world.width]).rstrip()]
        for number, row in enumerate(world.rows):
            marks = [
                letter.lower().replace("s", "~") + edens.get(number * world.width + column, "")
                for column, letter in enumerate(row)
            ]
            lines.append(f"{number + 1:>2}  " + "".join(f"{mark:3}" for mark in marks).rstrip())
        key = ", ".join(f"{letter.lower().replace('s', '~')} {name}" for letter, name in TERRAINS.items())
        return [*lines, f"    {key}; numbers are gods"]

    def _overview(self, names: Sequence[str]) -> Iterator[str]:
        row = "{:<18}{:>9}{:>9} {:<9}{:>7}{:>7}{:>5}{:>9}{:>6}".format
        yield row("God", "Males", "Females", " Home", "Growth", "Combat", "Zeal", "Devotion", "Toll")
        for seat, people in enumerate(self.peoples):
            name, culture = f"{seat + 1} {names[seat]}"[:18], people.culture
            if people.fate:
                yield f"{name:<18}{people.fate:>18}"
                continue
            square = self.settings.world.name(people.home)
            home = f" {square}{' Eden' * people.in_eden}"
            strengths = (f"{culture.growth:+}%", culture.combat, culture.zeal, culture.devotion)
            yield row(
                name, _short(people.males), _short(people.females), home, *strengths, f"{people.toll:.3g}d"
            )

    def _news(self, names: Sequence[str]) -> Iterator[str]:
        for war in self.wars:
            sides = [
                f"{names[seat]} (army {self.peoples[seat].army:,}, rating {rating})"
                for seat, rating in zip(war.sides, war.ratings, strict=True)
            ]
            yield f"War: {' attacks '.join(sides)}, {counted(war.rounds_left, 'round')} left"
        if self.step.kind in ("ask_years", "answer_years"):
            attacker, defender = (self.seat, self.step.other)[:: 1 if self.step.kind == "ask_years" else -1]
            attack, defence = self.combat_ratings(attacker, defender)
            yield f"New war: {names[attacker]} (rating {attack}) attacks {names[defender]} (rating {defence})"
        for index, last in self.decrees:
            entry, until = self.catalogue.all[index].entry, f" through generation {last}" if last else ""
            yield f"Decree{until}: {entry.name} ({effects(entry, duration=False)})"
        if self.motion:
            ayes = ", ".join(names[seat] for seat in self.motion.ayes)
            yield f"Motion: {self._motion(self.motion.move)}. In favour: {ayes}"

    def _condition(self, names: Sequence[str]) -> Iterator[str]:
        people, catalogue = self.people, self.catalogue
        place = "in" if people.in_eden else "out of"
        yield f"**{names[self.seat]}**, generation {self.turn}: {people.population:,} people, {place} Eden"
        if people.in_eden:
            left = self.settings.eden.outgrown_at - people.known.bit_count()
            deadline = f", or in generation {people.eden_deadline}" if people.eden_deadline else ""
            if left <= 0 or people.eden_deadline == self.turn:
                yield "  Eden dies at this generation's council"
            else:
                yield f"  Eden dies after {counted(left, 'more development')}{deadline}"
        tolls = zip(catalogue.tolls, people.tolls, strict=True)
        risk = 1 - Roll(int(people.toll)).chance(self.settings.rolls)
        met = [seat for seat in self.living if people.met[seat]]
        lists = {
            "Lacks": people.culture.lacks,
            f"Death's Toll ({risk:.0%} risk)": [f"{ill} {dice:.3g}d" for ill, dice in tolls if dice > 1e-6],
            "Has met": [names[seat] for seat in met if seat not in people.understands],
            "Can talk with": [names[seat] for seat in met if seat in people.understands],
        }
        yield from _lists(lists)

    def _achievements(self, names: Sequence[str]) -> Iterator[str]:
        people, catalogue = self.people, self.catalogue
        known = [item.entry for item in catalogue.within(people.known)]
        columns = {column.title(): [e.name for e in known if e.column == column] for column in COLUMNS}
        failures = [
            (catalogue.all[what].entry.name if kind == "develop" else f"{VENTURES[kind]} {names[what]}")
            + f" ×{times}" * (times > 1)
            for (kind, what), times in Counter(people.failures).items()
            if kind == "develop" or what in self.living
        ]
        abilities = sorted(people.culture.grants.difference(NEEDS) | people.culture.languages)
        return _lists({**columns, "Failed": failures, "Also has": abilities})


def effects(entry: Entry, duration: bool = True) -> str:
    parts = [GRANT_WORDS.get(grant, grant) for grant in entry.grants]
    parts += [f"growth {entry.growth:+}%"] if entry.growth else []
    parts += [f"{key} {getattr(entry, key):+}" for key in NUMBERS if getattr(entry, key)]
    parts += [f"language of {entry.language}"] if entry.language else []
    parts += [f"eases {entry.eases} {entry.eases_dice:g}d"] if entry.eases else []
    parts += [f"toll of {entry.toll} {entry.toll_dice:g}d"] if entry.toll else []
    parts += [f"for {counted(entry.lasts, 'generation')}"] if entry.lasts and duration else []
    return ", ".join(parts)


def reference(settings: CivilisationsSettings) -> str:
    lines = []
    for column in (*COLUMNS, COUNCIL):
        entries = [item.entry for item in settings.catalogue.all if item.entry.column == column]
        lines += [f"**{column.title()}**", *map(_listed, sorted(entries, key=lambda entry: entry.dice))]
    rolls, want = settings.rolls, settings.eden.hardship
    ones = ", with ones counting 0" if rolls.ones_count_zero else ""
    rules = [
        "Be the last god with a people. In each generation, propose one thing in each column.",
        f"A roll succeeds if it totals under {rolls.possibility}{ones}. Each failure takes "
        f"{counted(rolls.retry_dice, 'die', 'dice')} off the next try.",
        "Females give births, which growth raises. Males make the army.",
        "Tolls add up and round down. Fail a roll of that many dice, and a share of your people dies.",
        f"Outside Eden, each generation kills {want.food}% without food, {want.clothing}% without clothing "
        f"and {want.shelter}% without shelter, and brings a roll for disasters, which protection eases.",
        "Cold or storms in Eden bring the need for clothing and shelter there too.",
        "Once out of Eden, explore (Action) to meet a people. Travel helps, and the sea needs sailing.",
        "Then make war (Action), or learn their language (Social) and convert them (Action). Barriers hinder "
        "learning; your zeal and their devotion decide a conversion.",
        "In war each side rolls its combat rating. Attackers lose rating in a strange terrain, and without "
        f"scouting. An army at {settings.war.decisive_percent}% of the other is beaten, "
        "and its people go over to the victor.",
        "A decree needs every vote. Ending all Edens needs a majority.",
    ]
    return "\n".join([*lines, "", "**The rules**", *(f"  {rule}" for rule in rules)])


def _listed(entry: Entry) -> str:
    links = {"needs": entry.requires, "helped by": entry.helped_by, "not with": entry.excludes}
    parts = [effects(entry), *(f"{link} {', '.join(names)}" for link, names in links.items() if names)]
    dice = f" ({entry.dice}d6)" if entry.dice else ""
    return f"  {entry.name}{dice}: {'; '.join(filter(None, parts)) or 'a first step'}"


def _short(count: int) -> str:
    return f"{count:,}" if count < 10**6 else f"{count / 10**6:,.1f}M"


def _lists(lists: Mapping[str, Sequence[str]]) -> Iterator[str]:
    return (f"  {title}: {', '.join(items)}" for title, items in lists.items() if items)
