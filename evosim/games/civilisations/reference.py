"""The rules and the catalogue in brief, for a person at the table."""

from __future__ import annotations

from evosim.games.civilisations.entries import COLUMNS, COUNCIL, Entry
from evosim.games.civilisations.settings import CivilisationsSettings
from evosim.games.civilisations.world import LANDS
from evosim.games.text import counted

NUMBERS = ("combat", "zeal", "devotion", "travel", "protection", "barrier")
#: The grants whose names don't say what they do.
GRANTS = {
    "seasons": "cold comes into Eden",
    "storms": "disasters come into Eden",
    "peace": "can't attack",
    **{land: f"at home in {land}" for land in LANDS},
}


def effects(entry: Entry, duration: bool = True) -> str:
    parts = [GRANTS.get(grant, grant) for grant in entry.grants]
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
