"""Wars: how they begin, their rounds of combat, and how they end."""

from __future__ import annotations

from evosim.games.civilisations.combat import MATCHINGS
from evosim.games.civilisations.moves import NOBODY, Move, Step
from evosim.games.civilisations.people import War, portion
from evosim.games.civilisations.table import CivilisationsPosition
from evosim.games.civilisations.terms import agreed_years, combat_ratings, combat_rounds
from evosim.games.text import counted


def attacks(table: CivilisationsPosition, seat: int) -> list[Move]:
    people = table.peoples[seat]
    if people.foe != NOBODY or not people.males or "peace" in people.culture.grants:
        return []
    return [Move("attack", s) for s in table.living if people.met[s] and table.peoples[s].foe == NOBODY]


def declare(table: CivilisationsPosition, seat: int, move: Move) -> None:
    if table.attempt(seat, move, "calls for war on {}", table.name(move.what)):
        table.next_up(Step("ask_years", seat, move.what))


def lengths(table: CivilisationsPosition) -> list[Move]:
    return [Move("years", years) for years in table.settings.war.lengths]


def ask_years(table: CivilisationsPosition, move: Move) -> None:
    table.tell(table.seat, "asks for {} of war.", counted(move.what, "year"))
    table.next_up(Step("answer_years", table.step.other, table.seat, move.what))


def answer_years(table: CivilisationsPosition, move: Move) -> None:
    attacker, defender = table.step.other, table.seat
    years = agreed_years(table.step.what, move.what)
    ratings = combat_ratings(table, attacker, defender)
    war = War((attacker, defender), ratings, combat_rounds(table.settings, years))
    table.wars += (war,)
    table.count("war begun")
    if ratings[0] < table.peoples[attacker].culture.combat:
        table.count("attacker at a disadvantage")
    rounds = counted(war.rounds_left, "round")
    table.tell(defender, "asks for {}, so it will last {}: {}.", move.what, counted(years, "year"), rounds)
    table.change(attacker, invaded=table.peoples[attacker].invaded | {defender})
    for seat, foe, rating in zip(war.sides, war.sides[::-1], ratings, strict=True):
        army = portion(table.peoples[seat].males, table.settings.war.army_percent)
        table.change(seat, foe=foe, army=army)
        table.tell(seat, "raises an army of {:,}, with combat rating {}.", army, rating)


def wage_wars(table: CivilisationsPosition) -> None:
    for _ in range(combat_rounds(table.settings, table.settings.generation_years)):
        for war in table.wars:
            _fight_round(table, war)
    table.count("war outlasted a generation", len(table.wars))


def _fight_round(table: CivilisationsPosition, war: War) -> None:
    offence, defence = war.sides
    attack, guard = (table.rng.roll(rating) for rating in war.ratings)
    outcome = MATCHINGS[table.settings.war.matching](
        attack, guard, lambda: table.rng.roll(1)[0], table.settings.rolls.ones_count_zero
    )
    table.count("tie rolled again", len(outcome.rerolls))
    if table.narrated:
        again = f", then {_faces(outcome.rerolls)} for ties" if outcome.rerolls else ""
        table.tell(offence, "attacks with {}.", _faces(attack))
        table.tell(defence, "defends with {}{}.", _faces(guard), again)
    _suffer_defeats(table, offence, outcome.defence_victories)
    _suffer_defeats(table, defence, outcome.offence_victories)

    weaker, stronger = sorted(war.sides, key=lambda seat: table.peoples[seat].army)
    small, large = table.peoples[weaker].army, table.peoples[stronger].army
    if large and 100 * small <= table.settings.war.decisive_percent * large:
        table.end_war(offence)
        table.count("decisive victory")
        table.tell(stronger, "wins a **decisive victory** over {}.", table.name(weaker))
        if captives := portion(table.peoples[weaker].population, table.settings.war.conquest_percent):
            table.win_over(stronger, weaker, captives, "conquered")
    elif not large or war.rounds_left == 1:
        table.end_war(offence)
        table.count("war drawn")
        table.tell(offence, "and {} end their war in a draw.", table.name(defence))
    else:
        following = war._replace(rounds_left=war.rounds_left - 1)
        if outcome.defence_victories > outcome.offence_victories:
            following = War(war.sides[::-1], war.ratings[::-1], following.rounds_left)
            table.count("offensive changed sides")
        table.wars = tuple(following if other == war else other for other in table.wars)
    for seat in war.sides:
        table.fall_if_empty(seat, "destroyed")


def _suffer_defeats(table: CivilisationsPosition, seat: int, defeats: int) -> None:
    people, percent = table.peoples[seat], table.percentage(defeats)
    fallen = portion(people.army, percent)
    table.change(seat, army=people.army - fallen, males=people.males - fallen)
    table.ledger.flows[seat]["war_deaths"] += fallen
    if defeats:
        against = counted(defeats, "victory die", "victory dice")
        table.tell(seat, "loses {}% to {}: {:,} soldiers are left.", percent, against, people.army - fallen)


def _faces(faces: list[int] | tuple[int, ...]) -> str:
    return " ".join(map(str, faces)) or "no dice"
