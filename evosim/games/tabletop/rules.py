"""All that is on the table, and what playing cards and feeding do to it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import count
from string import ascii_uppercase

from evosim.games.interface import Setup, State
from evosim.games.tabletop.cards import Card, spoken
from evosim.games.tabletop.moves import Move, move
from evosim.games.tabletop.settings import TabletopSettings
from evosim.games.tabletop.species import Row, Species, defences, with_neighbours
from evosim.games.text import counted


class TabletopPosition(State[TabletopSettings]):
    def __init__(self, settings: TabletopSettings, setup: Setup) -> None:
        super().__init__(settings, setup)
        #: `food`, `cards` or `feeding`. Dealing needs no decision.
        self.phase = "food"
        self.first = 0
        #: Known once the deck has run out.
        self.last_round: int | None = None
        #: Drawn from the end.
        self.deck: list[Card] = []
        self.box: list[Card] = []
        self.discards: tuple[Card, ...] = ()
        #: Each seat's discards in quick play, which join the pile when all have finished.
        self.set_aside: list[tuple[Card, ...]] = [()] * self.seats
        self.hands: list[tuple[Card, ...]] = [()] * self.seats
        self.rows: list[Row] = [()] * self.seats
        self.bags = [0] * self.seats
        self.hole = 0
        self.food_cards: dict[int, Card] = {}
        #: A move that waits for its price, and the cards paid so far.
        self.pending: Move | None = None
        self.paid: tuple[Card, ...] = ()
        #: Feeding turns in a row in which nobody ate.
        self.idle = 0
        self.at_once = settings.plays_at_once
        #: What has happened this round, for the `rounds` table.
        self.tally: Counter[str] = Counter()

    def put(self, seat: int, index: int, species: Species) -> None:
        row = self.rows[seat]
        self.rows[seat] = (*row[:index], species, *row[index + 1 :])

    def new_species(self, seat: int) -> Species:
        taken = {species.name for species in self.rows[seat]}
        names = (f"{seat + 1}{letter * length}" for length in count(1) for letter in ascii_uppercase)
        name = next(name for name in names if name not in taken)
        rules = self.settings.species
        return Species(rules.starting_body_size, rules.starting_population, name=name)

    def take_from_hand(self, card: Card) -> None:
        hand = self.hands[self.seat]
        index = hand.index(card)
        self.hands[self.seat] = hand[:index] + hand[index + 1 :]

    def discard(self, cards: tuple[Card, ...]) -> None:
        if self.at_once and self.phase == "cards":
            self.set_aside[self.seat] += cards
        else:
            self.discards += cards

    def draw(self, seat: int, wanted: int, last_round: int) -> None:
        """Draw as many of the cards as exist. If the deck runs out, the game ends with `last_round`."""
        drawn = []
        for _ in range(wanted):
            if not self.deck:
                self._reshuffle(last_round)
            if self.deck:
                drawn.append(self.deck.pop())
        self.hands[seat] = tuple(sorted((*self.hands[seat], *drawn)))
        if self.narrated and drawn:
            who, cards = self.names[seat], ", ".join(map(str, drawn))
            self.say(f"{who} draws {cards}.", only=seat, cover=f"{who} draws {counted(len(drawn), 'card')}.")

    def _reshuffle(self, last_round: int) -> None:
        self.deck, self.discards = self.rng.shuffled(self.discards), ()
        if self.last_round is None:
            self.last_round = last_round
            which = "This" if last_round == self.turn else "The next"
            self.say(f"The deck runs out and is reshuffled. **{which} round is the last.**")

    def shrink(self, seat: int, index: int, loss: int) -> bool:
        """Lower a population, and bag the food that no longer fits. True if the species died out."""
        species = self.rows[seat][index]
        population = max(0, species.population - loss)
        food = min(species.food, population)
        self.bags[seat] += species.food - food
        if population:
            self.put(seat, index, species._replace(population=population, food=food))
            return False
        self.bags[seat] += species.fat
        self.rows[seat] = self.rows[seat][:index] + self.rows[seat][index + 1 :]
        self.tally["extinctions"] += 1
        self.say(f"  {species.name} is extinct.")
        self.discard(species.cards)
        self.draw(seat, len(species.cards), last_round=self.turn + 1)
        return True


DONE = Move("done")
NEW_SPECIES = [Move("new_left"), Move("new_right")]


def ways_to_play(table: TabletopPosition) -> list[Move]:
    row, hand = table.rows[table.seat], dict.fromkeys(table.hands[table.seat])
    rules, trait_limit = table.settings.species, table.settings.trait_limit
    traits, growth, drops = [], [], []
    for index, species in enumerate(row):
        held = species.known_cards
        drops += [move("drop", index, card) for card in held]
        if not hand:
            continue
        if len(held) < trait_limit:
            names = [card.trait for card in held]
            traits += [move("trait", index, card) for card in hand if card.trait not in names]
        if species.population < rules.max_population:
            growth.append(move("population", index))
        if species.body_size < rules.max_body_size:
            growth.append(move("body", index))
    return [DONE, *growth, *(NEW_SPECIES if hand else ()), *traits, *drops]


def play_card(table: TabletopPosition, action: Move, paid: tuple[Card, ...]) -> None:
    seat, index = table.seat, action.species
    if index is None:
        species, row = table.new_species(seat), table.rows[seat]
        table.rows[seat] = (species, *row) if action.kind == "new_left" else (*row, species)
        _tell(table, f"starts species {species.name} on the {action.kind[4:]}, discarding {paid[0]}")
    elif action.card is None:
        _grow(table, index, action.kind, paid[0])
    elif action.kind == "trait":
        _add_trait(table, index, action.card)
    else:
        _drop_trait(table, index, action.card)


def _grow(table: TabletopPosition, index: int, track: str, paid: Card) -> None:
    species = table.rows[table.seat][index]
    if track == "body":
        species = species._replace(body_size=species.body_size + 1)
    else:
        species = species._replace(population=species.population + 1)
    table.put(table.seat, index, species)
    if table.narrated:
        level = species.body_size if track == "body" else species.population
        _tell(table, f"raises {species.name} to {track} {level}, discarding {paid}")


def _add_trait(table: TabletopPosition, index: int, card: Card) -> None:
    species = table.rows[table.seat][index]
    table.take_from_hand(card)
    table.put(table.seat, index, species._replace(face_down=(*species.face_down, card)))
    table.uses[table.seat, card.trait] += 1
    if table.narrated:
        _tell(table, f"gives {species.name} {card}, face down", f"gives {species.name} a face-down trait")


def _drop_trait(table: TabletopPosition, index: int, card: Card) -> None:
    species = table.rows[table.seat][index]
    if card.trait == "fat_tissue":
        table.bags[table.seat] += species.fat
        species = species._replace(fat=0)
    face_up = tuple(held for held in species.cards if held != card)
    face_down = tuple(held for held in species.face_down if held != card)
    table.put(table.seat, index, species.holding(face_up, face_down))
    table.discard((card,))
    _tell(table, f"drops {card} from {species.name}")


def _tell(table: TabletopPosition, deed: str, as_others_see_it: str = "") -> None:
    who = table.names[table.seat]
    cover = "" if table.at_once else f"{who} {as_others_see_it or deed}."
    table.say(f"{who} {deed}.", only=table.seat, cover=cover)


PASS = Move("pass")

# Where food comes from. All meat comes from the bank.
HOLE, BANK, MEAT = "plants from the hole", "plants from the bank", "meat"


def before_food_cards(table: TabletopPosition) -> None:
    """Fertile species breed, and then stored fat moves onto its species."""
    most, litter = table.settings.species.max_population, table.settings.traits.fertile
    for seat, row in enumerate(table.rows):
        for index, species in enumerate(row):
            if table.hole and litter and "fertile" in species.traits and species.population < most:
                species = species._replace(population=min(most, species.population + litter))
                table.put(seat, index, species)
                table.say(f"{species.name} is fertile, and grows to population {species.population}.")
            if species.fat:
                moved = min(species.fat, species.population)
                table.put(seat, index, species._replace(food=moved, fat=species.fat - moved))
                table.say(f"{species.name} lives on {moved} of its fat.")


def reveal_food_cards(table: TabletopPosition) -> None:
    cards = tuple(table.food_cards.values())
    table.tally["food_cards"] = total = sum(card.food for card in cards)
    table.hole = max(0, table.hole + total)
    each = ", ".join(f"{card.food} from {table.names[seat]}" for seat, card in table.food_cards.items())
    table.say(f"Food cards: {each or 'none'}.")
    table.say(f"The watering hole has {counted(table.hole, 'plant')}.")
    table.discard(cards)
    table.food_cards = {}
    _feed_all_with(table, "long_neck", table.first, BANK)


def feeding_options(table: TabletopPosition) -> list[Move]:
    """The seat's ways to feed, with `pass` unless a hungry species can eat without spending a card."""
    moves, row = list(ways_to_feed(table)), table.rows[table.seat]
    for way in moves:
        assert way.species is not None
        if row[way.species].food < row[way.species].population and not way.cost:
            return moves
    return [*moves, PASS]


def ways_to_feed(table: TabletopPosition) -> Iterator[Move]:
    for index, species in enumerate(table.rows[table.seat]):
        if species.food == species.population and not species.room:
            continue
        spare_cards = len(table.hands[table.seat]) if "intelligence" in species.traits else 0
        if "carnivore" in species.traits:
            yield from _attacks(table, index, species, spare_cards)
            continue
        if table.hole:
            yield move("graze", index)
        if spare_cards:
            yield move("think", index)


def _attacks(table: TabletopPosition, index: int, hunter: Species, spare_cards: int) -> Iterator[Move]:
    hard_shell = table.settings.traits.hard_shell
    for seat in table.clockwise(table.seat + 1):
        for position, (prey, left, right) in enumerate(with_neighbours(table.rows[seat])):
            found = defences(hunter, prey, left, right, hard_shell)
            if found is None or len(found) > spare_cards or (seat, position) == (table.seat, index):
                continue
            yield move("attack", index, None, (seat, position), found)
            if "horns" in prey.traits and len(found) < spare_cards:
                yield move("attack", index, None, (seat, position), (*found, "horns"))


def take_food(table: TabletopPosition, action: Move, paid: tuple[Card, ...]) -> None:
    assert action.species is not None
    if paid:
        gain = f"ignore {' and '.join(map(spoken, action.ignoring))}" if action.ignoring else "find plants"
        table.say(f"{table.names[table.seat]} discards {' and '.join(map(str, paid))} to {gain}.")
    if action.target:
        _attack(table, action.species, action.target, "horns" in action.ignoring)
    elif action.kind == "graze":
        feed(table, table.seat, action.species, 1, HOLE)
    else:
        feed(table, table.seat, action.species, table.settings.traits.intelligence, BANK, "intelligence")


def _attack(table: TabletopPosition, index: int, target: tuple[int, int], ignores_horns: bool) -> None:
    seat, (owner, position) = table.seat, target
    hunter, prey = table.rows[seat][index], table.rows[owner][position]
    bite = table.settings.species.lost_per_attack
    wound = table.settings.traits.horns if "horns" in prey.traits and not ignores_horns else 0
    table.tally["attacks"] += 1
    remaining = max(0, prey.population - bite)
    table.say(f"{hunter.name} attacks {prey.name}, which falls to population {remaining}.")
    if table.shrink(owner, position, bite) and owner == seat and position < index:
        index -= 1
    if wound:
        table.say(f"  The horns cut {hunter.name} to population {max(0, hunter.population - wound)}.")
    if not (wound and table.shrink(seat, index, wound)):
        feed(table, seat, index, prey.body_size, MEAT, "its kill")
    _feed_all_with(table, "scavenger", seat, MEAT)


def _feed_all_with(table: TabletopPosition, trait: str, start: int, source: str) -> None:
    amount = getattr(table.settings.traits, trait)
    for seat in table.clockwise(start):
        for index, species in enumerate(table.rows[seat]):
            if trait in species.traits:
                feed(table, seat, index, amount, source, trait)


def feed(table: TabletopPosition, seat: int, index: int, amount: int, source: str, cause: str = "") -> None:
    """One feeding, with the foraging and the chain of cooperation that it sets off."""
    numbers = table.settings.traits
    for position, species in enumerate(table.rows[seat][index:], index):
        if source != MEAT:
            if "carnivore" in species.traits:
                return
            if amount and "foraging" in species.traits:
                amount += numbers.foraging
        taken = min(amount, species.room, table.hole if source == HOLE else amount)
        if not taken:
            return
        if source == HOLE:
            table.hole -= taken
        eaten = min(taken, species.population - species.food)
        fed = species._replace(food=species.food + eaten, fat=species.fat + taken - eaten)
        table.put(seat, position, fed)
        table.tally[source] += taken
        if table.narrated:
            table.say(_meal(table, fed, taken, source, cause))
        if "cooperation" not in species.traits:
            return
        amount, cause = numbers.cooperation, "cooperation"


def _meal(table: TabletopPosition, species: Species, taken: int, source: str, cause: str) -> str:
    indent = "  " if cause and cause != "long_neck" else ""
    food = f"{taken} meat" if source == MEAT else counted(taken, "plant")
    why = f" from {spoken(cause)}" if cause else ""
    fat = f", fat {species.fat}" if species.fat else ""
    hole = f"; {table.hole} left in the hole" if source == HOLE else ""
    return f"{indent}{species.name} takes {food}{why} (fed {species.food}/{species.population}{fat}{hole})."


def starve_and_bag(table: TabletopPosition) -> None:
    for seat in table.clockwise(table.first):
        # From the right, so that an extinction moves none of those still to come.
        for index, species in reversed(list(enumerate(table.rows[seat]))):
            if unfed := species.population - species.food:
                table.tally["starved"] += unfed
                fall = f"starves from population {species.population} to {species.food}"
                table.say(f"{species.name} {fall if species.food else 'got no food'}.")
                table.shrink(seat, index, unfed)
        table.bags[seat] += sum([species.food for species in table.rows[seat]])
        table.rows[seat] = tuple([species._replace(food=0) for species in table.rows[seat]])
