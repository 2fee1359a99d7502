"""The steps of a generation: births and deaths, contact and conversion, war, the columns and the council."""

from typing import Any

from evosim.games.civilisations.catalogue import COLUMNS, COUNCIL
from evosim.games.civilisations.dice import MATCHINGS, total
from evosim.games.civilisations.ledger import Ledger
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
from evosim.games.civilisations.people import CivilisationsBoard, People, Roll, War, agreed_years, portion
from evosim.games.civilisations.settings import CivilisationsSettings
from evosim.games.interface import Setup, State, replaced
from evosim.games.text import counted

FATES = {
    "destroyed": "has no people left",
    "conquered": "has lost the whole people to a conqueror",
    "converted": "has lost the whole people to another faith",
}


class CivilisationsRules(State[CivilisationsSettings], CivilisationsBoard):
    def __init__(self, settings: CivilisationsSettings, setup: Setup) -> None:
        super().__init__(settings, setup)
        males, odd = divmod(settings.population.start, 2)
        peoples = (People(males, males + odd, settings.catalogue.blank, (0,) * self.seats),) * self.seats
        living = tuple(range(self.seats))
        CivilisationsBoard.__init__(self, settings, type(self), settings.catalogue, peoples, living)
        self.ledger = Ledger(self.seats)

    def next_up(self, *steps: Step) -> None:
        self.agenda += steps[::-1]

    def rivals(self, seat: int) -> list[int]:
        return [other for other in self.living if other != seat]

    def change(self, seat: int, **fields: Any) -> None:
        self.peoples = replaced(self.peoples, seat, self.peoples[seat]._replace(**fields))

    def count(self, rule: str, times: int = 1) -> None:
        self.ledger.rules[rule] += times

    def tell(self, seat: int, text: str, *values: object) -> None:
        """Narrate what a god does. `text` is a format for `values`, so that silent games skip the work."""
        if self.narrated:
            self.say(f"  {self.names[seat]} {text.format(*values)}")

    def passes(self, seat: int, roll: Roll, purpose: str, *values: object) -> bool:
        """Roll against possibility."""
        rules, faces = self.settings.rolls, self.rng.roll(roll.dice)
        shown = total(faces, rules.ones_count_zero) + roll.plus
        passed = shown < rules.possibility
        if self.narrated:
            thrown = f"{roll} ({' '.join(map(str, faces))}) = {shown}"
            self.tell(seat, purpose + ": {}, {}.", *values, thrown, "success" if passed else "failure")
        return passed

    def attempt(self, seat: int, move: Move, purpose: str, subject: str, forbidden: bool = False) -> bool:
        """Roll for a proposal. A failure goes on the sheet, to make the next try easier."""
        failures = self.peoples[seat].failures
        passed = self.passes(seat, self.roll_for(seat, move, forbidden), purpose, subject)
        if not passed:
            self.count("attempt failed")
            self.change(seat, failures=(*failures, move))
        if move in failures:
            self.count("retry made easier")
            if passed:
                self.forget(seat, move)
        return passed

    def forget(self, seat: int, move: Move) -> None:
        others = [failed for failed in self.peoples[seat].failures if failed != move]
        self.change(seat, failures=tuple(others))

    def percentage(self, dice: int = 1) -> int:
        faces = self.settings.rolls.percentage_die
        return min(100, sum([faces[face - 1] for face in self.rng.roll(dice)]))

    def kill(self, seat: int, percent: int, cause: str, words: str) -> None:
        dead = sum(self._take(seat, portion(self.peoples[seat].population, percent)))
        self.ledger.flows[seat][f"{cause}_deaths"] += dead
        if dead:
            self.tell(seat, "loses {}% to {}: {:,} dead.", min(percent, 100), words, dead)
        else:
            self.tell(seat, "is spared by the percentage die.")
        self.fall_if_empty(seat, "destroyed")

    def win_over(self, seat: int, loser: int, count: int, fate: str) -> None:
        """Move up to `count` of the loser's people to `seat`."""
        males, females = self._take(loser, count)
        people, moved = self.peoples[seat], males + females
        self.change(seat, males=people.males + males, females=people.females + females)
        self.ledger.flows[seat]["joined"] += moved
        self.ledger.flows[loser]["left"] += moved
        self.tell(seat, "wins over {:,} of the people of {}.", moved, self.names[loser])
        self.fall_if_empty(loser, fate)

    def fall_if_empty(self, seat: int, fate: str) -> None:
        if self.peoples[seat].population or seat not in self.living:
            return
        self.end_war(seat)
        self.change(seat, fate=fate)
        self.living = tuple(self.rivals(seat))
        self.ledger.fell[seat] = self.turn
        self.count(f"god {fate}")
        self.tell(seat, "{}, and **ceases to exist**.", FATES[fate])

    def end_war(self, seat: int) -> None:
        foe = self.peoples[seat].foe
        if foe != NOBODY:
            self.wars = tuple(war for war in self.wars if seat not in war.sides)
            for side in (seat, foe):
                self.change(side, foe=NOBODY, army=0)

    def _take(self, seat: int, count: int) -> tuple[int, int]:
        """Remove up to `count` people: males, females and soldiers in proportion."""
        people = self.peoples[seat]
        count = min(count, people.population)
        males = count * people.males // people.population
        left = people.males - males
        army = people.army * left // people.males if left else 0
        self.change(seat, males=left, females=people.females - (count - males), army=army)
        return males, count - males

    def free_squares(self) -> list[Move]:
        taken = {people.home for people in self.peoples}
        return [Move("settle", square) for square in self.settings.world.land if square not in taken]

    def settle(self, move: Move) -> None:
        world = self.settings.world
        self.change(self.seat, home=move.what)
        self.tell(
            self.seat, "plants an Eden in the {} at {}.", world.terrain[move.what], world.name(move.what)
        )

    def birth_wishes(self) -> list[Move]:
        return [GIRLS, BOYS, PASS] if self.peoples[self.seat].females else [PASS]

    def give_birth(self, wish: Move) -> None:
        seat, rules = self.seat, self.settings.population
        people = self.peoples[seat]
        born = self.births(people)
        girls = portion(born, 50)
        if wish != PASS:
            if self.passes(seat, Roll(rules.influence_dice), "wills more {}", wish.kind):
                favoured = portion(born, rules.influence_percent)
                girls = favoured if wish == GIRLS else born - favoured
                self.count("sex ratio influenced")
            else:
                self.count("sex ratio not influenced")
        self.change(seat, males=people.males + born - girls, females=people.females + girls)
        self.ledger.flows[seat]["births"] += born
        total = people.population + born
        self.tell(seat, "gains {:,} male and {:,} female: {:,} people.", born - girls, girls, total)

    def suffer_hardship(self) -> None:
        for seat in self.living:
            people = self.peoples[seat]
            wants = self.hardship(people)
            if percent := sum(wants.values()):
                self.count("weather in Eden" if people.in_eden else "hardship outside Eden")
                self.kill(seat, percent, "hardship", f"want of {' and '.join(wants)}")

    def take_toll(self) -> None:
        for seat in self.living:
            if self._succumbs(seat, int(self.peoples[seat].toll), "faces Death's Toll"):
                self.count("toll roll failed")
                self.kill(seat, self.percentage(), "toll", "Death's Toll")

    def face_nature(self) -> None:
        for seat in self.living:
            people = self.peoples[seat]
            if people.in_eden and "storms" not in people.culture.grants:
                continue
            dice = self.settings.eden.disaster_dice - people.culture.protection
            if self._succumbs(seat, dice, "faces nature"):
                self.count("disaster in Eden" if people.in_eden else "disaster outside Eden")
                self.kill(seat, self.percentage(), "disaster", "a natural disaster")

    def _succumbs(self, seat: int, dice: int, purpose: str) -> bool:
        """A roll that can't fail isn't made."""
        roll = Roll(max(0, dice))
        return roll.chance(self.settings.rolls) < 1 and not self.passes(seat, roll, purpose)

    def journeys(self, seat: int) -> list[Move]:
        strangers = [other for other in self.rivals(seat) if not self.peoples[seat].met[other]]
        return [Move("explore", other) for other in strangers if self.journey(seat, other) is not None]

    def explore(self, seat: int, move: Move) -> None:
        other = move.what
        if not self.attempt(seat, move, "sends explorers to {}", self.names[other]):
            return
        overland = self.settings.world.distance(self.peoples[seat].home, self.peoples[other].home, False)
        self.count("contact by land" if overland == self.journey(seat, other) else "contact by sea")
        for one, another in ((seat, other), (other, seat)):
            self.change(one, met=replaced(self.peoples[one].met, another, self.turn))
            self.forget(one, Move("explore", another))

    def talks(self, seat: int) -> list[Move]:
        people = self.peoples[seat]
        return [Move("talk", s) for s in self.living if people.met[s] and s not in people.understands]

    def talk(self, seat: int, move: Move) -> None:
        other = move.what
        apart = self.differences(seat, other)
        if apart:
            self.count("talk despite differences")
        if self.peoples[seat].culture.languages != self.peoples[other].culture.languages:
            self.count("talk across forms of language")
        failures = self.peoples[seat].failures
        if self.attempt(seat, move, "studies the language of {}", self.names[other]):
            self.count("language learnt")
            for one, another in ((seat, other), (other, seat)):
                self.change(one, understands=self.peoples[one].understands | {another})
                self.forget(one, Move("talk", another))
        elif apart:
            # Failures make this roll easier only once the differences have faded.
            self.change(seat, failures=failures)

    def missions(self, seat: int) -> list[Move]:
        return [Move("convert", other) for other in self.living if other in self.peoples[seat].understands]

    def convert(self, seat: int, move: Move) -> None:
        self.tell(seat, "sends missionaries to {}.", self.names[move.what])
        self.next_up(Step("missionaries", move.what, seat))

    def receive_missionaries(self, answer: Move) -> None:
        host, seat, rules = self.seat, self.step.other, self.settings.conversion
        forbidden = answer == FORBID
        self.count("missionaries forbidden" if forbidden else "missionaries tolerated")
        if forbidden:
            self.change(host, persecution=self.peoples[host].persecution + rules.forbidding_toll)
            self.tell(host, "forbids them, and takes a toll of {:g}d for persecution.", rules.forbidding_toll)
        if not self.attempt(seat, Move("convert", host), "preaches to {}", self.names[host], forbidden):
            return
        self.count("people converted")
        converts = portion(self.peoples[seat].population, self.percentage(rules.percentage_dice))
        self.win_over(seat, host, converts, "converted")
        faithful = self.peoples[host].population
        if 0 < 100 * faithful <= rules.collapse_percent * self.peoples[seat].population:
            self.tell(host, "has too few worshippers left to hold them.")
            self.win_over(seat, host, faithful, "converted")

    def attacks(self, seat: int) -> list[Move]:
        people = self.peoples[seat]
        if people.foe != NOBODY or not people.males or "peace" in people.culture.grants:
            return []
        return [Move("attack", s) for s in self.living if people.met[s] and self.peoples[s].foe == NOBODY]

    def attack(self, seat: int, move: Move) -> None:
        if self.attempt(seat, move, "calls for war on {}", self.names[move.what]):
            self.next_up(Step("ask_years", seat, move.what))

    def lengths(self) -> list[Move]:
        return [Move("years", years) for years in self.settings.war.lengths]

    def ask_years(self, move: Move) -> None:
        self.tell(self.seat, "asks for {} of war.", counted(move.what, "year"))
        self.next_up(Step("answer_years", self.step.other, self.seat, move.what))

    def answer_years(self, move: Move) -> None:
        attacker, defender = self.step.other, self.seat
        years = agreed_years(self.step.what, move.what)
        ratings = self.combat_ratings(attacker, defender)
        war = War((attacker, defender), ratings, self.combat_rounds(years))
        self.wars += (war,)
        self.count("war begun")
        if ratings[0] < self.peoples[attacker].culture.combat:
            self.count("attacker at a disadvantage")
        rounds = counted(war.rounds_left, "round")
        self.tell(defender, "asks for {}, so it will last {}: {}.", move.what, counted(years, "year"), rounds)
        self.change(attacker, invaded=self.peoples[attacker].invaded | {defender})
        for seat, foe, rating in zip(war.sides, war.sides[::-1], ratings, strict=True):
            army = portion(self.peoples[seat].males, self.settings.war.army_percent)
            self.change(seat, foe=foe, army=army)
            self.tell(seat, "raises an army of {:,}, with combat rating {}.", army, rating)

    def wage_wars(self) -> None:
        for _ in range(self.combat_rounds(self.settings.generation_years)):
            for war in self.wars:
                self._fight_round(war)
        self.count("war outlasted a generation", len(self.wars))

    def _fight_round(self, war: War) -> None:
        offence, defence = war.sides
        attack, guard = (self.rng.roll(rating) for rating in war.ratings)
        outcome = MATCHINGS[self.settings.war.matching](
            attack, guard, lambda: self.rng.roll(1)[0], self.settings.rolls.ones_count_zero
        )
        self.count("tie rolled again", len(outcome.rerolls))
        if self.narrated:
            again = f", then {_faces(outcome.rerolls)} for ties" if outcome.rerolls else ""
            self.tell(offence, "attacks with {}.", _faces(attack))
            self.tell(defence, "defends with {}{}.", _faces(guard), again)
        self._suffer_defeats(offence, outcome.defence_victories)
        self._suffer_defeats(defence, outcome.offence_victories)

        weaker, stronger = sorted(war.sides, key=lambda seat: self.peoples[seat].army)
        fewer, more = self.peoples[weaker].army, self.peoples[stronger].army
        if more and 100 * fewer <= self.settings.war.decisive_percent * more:
            self.end_war(offence)
            self.count("decisive victory")
            self.tell(stronger, "wins a **decisive victory** over {}.", self.names[weaker])
            if captives := portion(self.peoples[weaker].population, self.settings.war.conquest_percent):
                self.win_over(stronger, weaker, captives, "conquered")
        elif not more or war.rounds_left == 1:
            self.end_war(offence)
            self.count("war drawn")
            self.tell(offence, "and {} end their war in a draw.", self.names[defence])
        else:
            following = war._replace(rounds_left=war.rounds_left - 1)
            if outcome.defence_victories > outcome.offence_victories:
                following = War(war.sides[::-1], war.ratings[::-1], following.rounds_left)
                self.count("offensive changed sides")
            self.wars = tuple(following if other == war else other for other in self.wars)
        for seat in war.sides:
            self.fall_if_empty(seat, "destroyed")

    def _suffer_defeats(self, seat: int, defeats: int) -> None:
        people, percent = self.peoples[seat], self.percentage(defeats)
        fallen = portion(people.army, percent)
        self.change(seat, army=people.army - fallen, males=people.males - fallen)
        self.ledger.flows[seat]["war_deaths"] += fallen
        if defeats:
            against = counted(defeats, "victory die", "victory dice")
            self.tell(
                seat, "loses {}% to {}: {:,} soldiers are left.", percent, against, people.army - fallen
            )

    def proposals(self) -> list[Move]:
        seat, column = self.seat, COLUMNS[self.step.what]
        moves = [item.move for item in self.catalogue.open_to(self.peoples[seat].known, column)]
        if column == "social":
            moves += self.talks(seat)
        elif column == "action" and not self.peoples[seat].in_eden:
            moves += self.journeys(seat) + self.missions(seat) + self.attacks(seat)
        return [*moves, PASS]

    def propose(self, move: Move) -> None:
        if self.step.kind == "extra":
            self.count("extra column played")
        if move == PASS:
            self.tell(self.seat, "proposes nothing in {}.", COLUMNS[self.step.what].title())
        else:
            getattr(self, move.kind)(self.seat, move)

    def develop(self, seat: int, move: Move) -> None:
        item, people = self.catalogue.all[move.what], self.peoples[seat]
        entry = item.entry
        if item.helped_by & people.known:
            self.count("past success helped")
        if not self.attempt(seat, move, "proposes {}", entry.name):
            return
        self.change(seat, known=people.known | item.bit, culture=people.culture.plus(item.effects))
        self.uses[seat, entry.name] += 1
        self.count("development made")
        if entry.toll:
            self.count("toll taken")
            self.tell(seat, "takes a toll of {:g}d for {}.", entry.toll_dice, entry.toll)
        ills_and_cures = zip(people.tolls, item.effects.tolls, strict=True)
        if entry.eases and any(ill > 0 > cure for ill, cure in ills_and_cures):
            self.count("toll eased")
            self.tell(seat, "eases {}: Death's Toll is now {:g}d.", entry.eases, self.peoples[seat].toll)

    def roll_extras(self) -> None:
        self.extras = tuple([self.rng.roll(1)[0] - 1 if s in self.living else 0 for s in range(self.seats)])
        for seat in self.living:
            self.tell(seat, "rolls {}: {}.", self.extras[seat] + 1, COLUMNS[self.extras[seat]].title())
        offers = [Step("offer", seat) for seat in self.living if self.settings.extra.trading]
        self.next_up(*offers, Step("order_extras"))

    def swaps(self) -> list[Move]:
        own = self.extras[self.seat]
        return [*(Move("swap", other) for other in self.living if self.extras[other] != own), PASS]

    def offer_swap(self, move: Move) -> None:
        if move != PASS:
            self.next_up(Step("swap", move.what, self.seat))

    def answer_swap(self, answer: Move) -> None:
        seat, other, extras = self.seat, self.step.other, list(self.extras)
        own, offered = COLUMNS[extras[seat]].title(), COLUMNS[extras[other]].title()
        if answer == YES:
            extras[seat], extras[other] = extras[other], extras[seat]
            self.extras = tuple(extras)
        self.count("extra columns swapped" if answer == YES else "swap refused")
        verb = "takes" if answer == YES else "refuses"
        self.tell(seat, "{} {} from {} in exchange for {}.", verb, offered, self.names[other], own)

    def order_extras(self) -> None:
        order = sorted(self.living, key=self.extras.__getitem__)
        self.next_up(*(Step("extra", seat, what=self.extras[seat]) for seat in order))

    def lose_edens(self) -> None:
        for seat in self.living:
            people = self.peoples[seat]
            if people.in_eden and people.eden_deadline == self.turn:
                self.count("Eden's deadline reached")
                self._end_eden(seat, "has run out of time in Eden.")
            elif people.in_eden and people.known.bit_count() >= self.settings.eden.outgrown_at:
                self.count("Eden outgrown")
                self._end_eden(seat, "has a people too advanced for Eden, which dies.")

    def expire_decrees(self) -> None:
        expired = [index for index, last in self.decrees if last == self.turn]
        if not expired:
            return
        self.decrees = tuple(decree for decree in self.decrees if decree[0] not in expired)
        self.count("decree expired", len(expired))
        for index in expired:
            self.say(f"  The decree {self.catalogue.all[index].entry.name} expires.")
        for seat in self.living:
            self.change(seat, culture=self.catalogue.culture(self.peoples[seat].known | self._in_force()))

    def motions(self) -> list[Move]:
        people = self.peoples[self.seat]
        moves = [LEAVE_EDEN] if people.in_eden else []
        others = [self.peoples[other] for other in self.rivals(self.seat)]
        if any(other.in_eden and other.eden_deadline is None for other in others):
            moves.append(END_EDENS)
        decrees = self.catalogue.open_to(people.known | self._in_force(), COUNCIL)
        return [*moves, *(decree.move for decree in decrees), PASS]

    def bring_motion(self, move: Move) -> None:
        seat = self.seat
        if move == LEAVE_EDEN:
            self.count("own Eden destroyed")
            self._end_eden(seat, "destroys Eden, and leads the people out.")
        elif move != PASS:
            if move == END_EDENS:
                self.tell(seat, "moves to end all Edens.")
            else:
                self.tell(seat, "moves the decree {}.", self.catalogue.all[move.what].entry.name)
            self.motion = Motion(move, (seat,))
            voters = [voter for voter in self.clockwise(seat)[1:] if voter in self.living]
            self.next_up(*(Step("vote", voter) for voter in voters), Step("count_votes"))

    def vote(self, answer: Move) -> None:
        assert self.motion is not None
        self.tell(self.seat, "votes {}.", answer.kind)
        if answer == YES:
            self.motion = self.motion._replace(ayes=(*self.motion.ayes, self.seat))

    def count_votes(self) -> None:
        assert self.motion is not None
        (move, ayes), self.motion = self.motion, None
        unanimous = len(ayes) == len(self.living)
        if move == END_EDENS and 2 * len(ayes) > len(self.living):
            self.count("Edens ended by consent" if unanimous else "Edens ended by majority")
            self._end_all_edens(ayes)
        elif unanimous:
            self._enact(move.what, proposer=ayes[0])
        else:
            self.count("motion defeated")
            self.say("  The motion fails.")

    def _end_all_edens(self, ayes: tuple[int, ...]) -> None:
        grace = self.settings.eden.grace
        for seat in self.living:
            people = self.peoples[seat]
            if people.in_eden and (seat in ayes or not grace):
                self._end_eden(seat, "leaves Eden, as the council has agreed.")
            elif people.in_eden and people.eden_deadline is None:
                self.change(seat, eden_deadline=self.turn + grace)
                self.tell(seat, "is outvoted, and must leave Eden in generation {}.", self.turn + grace)

    def _enact(self, index: int, proposer: int) -> None:
        decree = self.catalogue.all[index]
        last = self.turn + decree.entry.lasts if decree.entry.lasts else None
        self.decrees += ((index, last),)
        for seat in self.living:
            self.change(seat, culture=self.peoples[seat].culture.plus(decree.effects))
        self.uses[proposer, decree.entry.name] += 1
        self.count("decree passed")
        self.say(f"  The decree holds {f'through generation {last}' if last else 'for ever'}.")

    def _end_eden(self, seat: int, words: str) -> None:
        self.change(seat, in_eden=False, eden_deadline=None)
        self.ledger.exodus[seat] = self.turn
        self.tell(seat, words)

    def _in_force(self) -> int:
        return sum([1 << index for index, _ in self.decrees])


def _faces(faces: list[int] | tuple[int, ...]) -> str:
    return " ".join(map(str, faces)) or "no dice"
