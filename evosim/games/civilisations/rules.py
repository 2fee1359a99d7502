"""The steps of a generation: births and deaths, contact and conversion, war, the columns and the council."""

from __future__ import annotations

from evosim.games.civilisations.catalogue import COLUMNS, COUNCIL
from evosim.games.civilisations.dice import MATCHINGS
from evosim.games.civilisations.moves import (
    BOYS,
    END_EDENS,
    FORBID,
    GIRLS,
    LEAVE_EDEN,
    NOBODY,
    PASS,
    YES,
    Motion,
    Move,
    Step,
)
from evosim.games.civilisations.people import (
    Roll,
    War,
    agreed_years,
    births,
    combat_ratings,
    combat_rounds,
    differences,
    hardship,
    journey,
    portion,
)
from evosim.games.civilisations.table import CivilisationsPosition
from evosim.games.text import counted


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
    total = people.population + born
    table.tell(seat, "gains {:,} male and {:,} female: {:,} people.", born - girls, girls, total)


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


def journeys(table: CivilisationsPosition, seat: int) -> list[Move]:
    strangers = [other for other in table.rivals(seat) if not table.peoples[seat].met[other]]
    return [Move("explore", other) for other in strangers if journey(table, seat, other) is not None]


def explore(table: CivilisationsPosition, seat: int, move: Move) -> None:
    other = move.what
    if not table.attempt(seat, move, "sends explorers to {}", table.names[other]):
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
    if table.attempt(seat, move, "studies the language of {}", table.names[other]):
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
    table.tell(seat, "sends missionaries to {}.", table.names[move.what])
    table.next_up(Step("missionaries", move.what, seat))


def receive_missionaries(table: CivilisationsPosition, answer: Move) -> None:
    host, seat, rules = table.seat, table.step.other, table.settings.conversion
    forbidden = answer == FORBID
    table.count("missionaries forbidden" if forbidden else "missionaries tolerated")
    if forbidden:
        table.change(host, persecution=table.peoples[host].persecution + rules.forbidding_toll)
        table.tell(host, "forbids them, and takes a toll of {:g}d for persecution.", rules.forbidding_toll)
    if not table.attempt(seat, Move("convert", host), "preaches to {}", table.names[host], forbidden):
        return
    table.count("people converted")
    converts = portion(table.peoples[seat].population, table.percentage(rules.percentage_dice))
    table.win_over(seat, host, converts, "converted")
    faithful = table.peoples[host].population
    if 0 < 100 * faithful <= rules.collapse_percent * table.peoples[seat].population:
        table.tell(host, "has too few worshippers left to hold them.")
        table.win_over(seat, host, faithful, "converted")


def attacks(table: CivilisationsPosition, seat: int) -> list[Move]:
    people = table.peoples[seat]
    if people.foe != NOBODY or not people.males or "peace" in people.culture.grants:
        return []
    return [Move("attack", s) for s in table.living if people.met[s] and table.peoples[s].foe == NOBODY]


def declare(table: CivilisationsPosition, seat: int, move: Move) -> None:
    if table.attempt(seat, move, "calls for war on {}", table.names[move.what]):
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
    fewer, more = table.peoples[weaker].army, table.peoples[stronger].army
    if more and 100 * fewer <= table.settings.war.decisive_percent * more:
        table.end_war(offence)
        table.count("decisive victory")
        table.tell(stronger, "wins a **decisive victory** over {}.", table.names[weaker])
        if captives := portion(table.peoples[weaker].population, table.settings.war.conquest_percent):
            table.win_over(stronger, weaker, captives, "conquered")
    elif not more or war.rounds_left == 1:
        table.end_war(offence)
        table.count("war drawn")
        table.tell(offence, "and {} end their war in a draw.", table.names[defence])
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


def proposals(table: CivilisationsPosition) -> list[Move]:
    seat, column = table.seat, COLUMNS[table.step.what]
    moves = [item.move for item in table.catalogue.open_to(table.peoples[seat].known, column)]
    if column == "social":
        moves += talks(table, seat)
    elif column == "action" and not table.peoples[seat].in_eden:
        moves += journeys(table, seat) + missions(table, seat) + attacks(table, seat)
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
    ills_and_cures = zip(people.tolls, item.effects.tolls, strict=True)
    if entry.eases and any(ill > 0 > cure for ill, cure in ills_and_cures):
        table.count("toll eased")
        table.tell(seat, "eases {}: Death's Toll is now {:g}d.", entry.eases, table.peoples[seat].toll)


PROPOSALS = {
    "develop": develop,
    "explore": explore,
    "talk": talk,
    "convert": send_missionaries,
    "attack": declare,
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
    table.tell(seat, "{} {} from {} in exchange for {}.", verb, offered, table.names[other], own)


def order_extras(table: CivilisationsPosition) -> None:
    order = sorted(table.living, key=table.extras.__getitem__)
    table.next_up(*(Step("extra", seat, what=table.extras[seat]) for seat in order))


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
        voters = [voter for voter in table.clockwise(seat)[1:] if voter in table.living]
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
