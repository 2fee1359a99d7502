"""All that is on the table, and what playing cards and feeding do to it."""

from collections import Counter
from collections.abc import Iterator
from itertools import count
from string import ascii_uppercase

from evosim.games.interface import Setup, State, replaced
from evosim.games.tabletop.cards import Card
from evosim.games.tabletop.moves import Move, move
from evosim.games.tabletop.settings import TabletopSettings
from evosim.games.tabletop.species import Row, Species, defences, with_neighbours
from evosim.games.tabletop.view import Tableau, TabletopBoard
from evosim.games.text import counted
from evosim.report.words import spaced

DONE, PASS = Move("done"), Move("pass")
NEW_SPECIES = [Move("new_left"), Move("new_right")]
# Where food comes from. All meat comes from the bank.
HOLE, BANK, MEAT = "plants from the hole", "plants from the bank", "meat"


class TabletopRules(State[TabletopSettings], TabletopBoard):
    def __init__(self, settings: TabletopSettings, setup: Setup) -> None:
        super().__init__(settings, setup)
        TabletopBoard.__init__(self, settings, type(self))
        #: Drawn from the end.
        self.deck: list[Card] = []
        self.box: list[Card] = []
        #: Each seat's discards in quick play, which join the pile when all have finished.
        self.set_aside: list[tuple[Card, ...]] = [()] * self.seats
        self.hands: list[tuple[Card, ...]] = [()] * self.seats
        self.rows: list[Row] = [()] * self.seats
        self.bags = [0] * self.seats
        self.food_cards: dict[int, Card] = {}
        #: A move that waits for its price, and the cards paid so far.
        self.pending: Move | None = None
        self.paid: tuple[Card, ...] = ()
        self.at_once = settings.plays_at_once
        #: The seats still to choose food or to play cards, after `seat`.
        self.waiting: list[int] = []
        #: While cards are played, each seat as the others last saw it.
        self.shown: list[Tableau] = []
        #: What has happened this round, and the rows of the `rounds` table so far.
        self.tally: Counter[str] = Counter()
        self.history: list[dict[str, int]] = []

    def put(self, seat: int, index: int, species: Species) -> None:
        self.rows[seat] = replaced(self.rows[seat], index, species)

    def new_species(self, seat: int) -> Species:
        taken = {species.name for species in self.rows[seat]}
        names = (f"{seat + 1}{letter * length}" for length in count(1) for letter in ascii_uppercase)
        name = next(name for name in names if name not in taken)
        rules = self.settings.species
        return Species(rules.starting_body_size, rules.starting_population, name=name)

    def take_from_hand(self, card: Card) -> None:
        hand = self.hands[self.seat]
        self.hands[self.seat] = replaced(hand, hand.index(card))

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
        self.rows[seat] = replaced(self.rows[seat], index)
        self.tally["extinctions"] += 1
        self.say(f"  {species.name} is extinct.")
        self.discard(species.cards)
        self.draw(seat, len(species.cards), last_round=self.turn + 1)
        return True

    def ways_to_play(self) -> list[Move]:
        row, hand = self.rows[self.seat], dict.fromkeys(self.hands[self.seat])
        rules, trait_limit = self.settings.species, self.settings.trait_limit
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

    def play_card(self, action: Move, paid: tuple[Card, ...]) -> None:
        seat, index = self.seat, action.species
        if index is None:
            species, row = self.new_species(seat), self.rows[seat]
            self.rows[seat] = (species, *row) if action.kind == "new_left" else (*row, species)
            self._tell(f"starts species {species.name} on the {action.kind[4:]}, discarding {paid[0]}")
        elif action.card is None:
            self._grow(index, action.kind, paid[0])
        elif action.kind == "trait":
            self._add_trait(index, action.card)
        else:
            self._drop_trait(index, action.card)

    def _grow(self, index: int, track: str, paid: Card) -> None:
        species = self.rows[self.seat][index]
        if track == "body":
            species = species._replace(body_size=species.body_size + 1)
        else:
            species = species._replace(population=species.population + 1)
        self.put(self.seat, index, species)
        if self.narrated:
            level = species.body_size if track == "body" else species.population
            self._tell(f"raises {species.name} to {track} {level}, discarding {paid}")

    def _add_trait(self, index: int, card: Card) -> None:
        species = self.rows[self.seat][index]
        self.take_from_hand(card)
        self.put(self.seat, index, species._replace(face_down=(*species.face_down, card)))
        self.uses[self.seat, card.trait] += 1
        if self.narrated:
            self._tell(f"gives {species.name} {card}, face down", f"gives {species.name} a face-down trait")

    def _drop_trait(self, index: int, card: Card) -> None:
        species = self.rows[self.seat][index]
        if card.trait == "fat_tissue":
            self.bags[self.seat] += species.fat
            species = species._replace(fat=0)
        face_up = tuple(held for held in species.cards if held != card)
        face_down = tuple(held for held in species.face_down if held != card)
        self.put(self.seat, index, species.holding(face_up, face_down))
        self.discard((card,))
        self._tell(f"drops {card} from {species.name}")

    def _tell(self, deed: str, as_others_see_it: str = "") -> None:
        who = self.names[self.seat]
        cover = "" if self.at_once else f"{who} {as_others_see_it or deed}."
        self.say(f"{who} {deed}.", only=self.seat, cover=cover)

    def before_food_cards(self) -> None:
        """Fertile species breed, and then stored fat moves onto its species."""
        most, litter = self.settings.species.max_population, self.settings.traits.fertile
        for seat, row in enumerate(self.rows):
            for index, species in enumerate(row):
                if self.hole and litter and "fertile" in species.traits and species.population < most:
                    species = species._replace(population=min(most, species.population + litter))
                    self.put(seat, index, species)
                    self.say(f"{species.name} is fertile, and grows to population {species.population}.")
                if species.fat:
                    moved = min(species.fat, species.population)
                    self.put(seat, index, species._replace(food=moved, fat=species.fat - moved))
                    self.say(f"{species.name} lives on {moved} of its fat.")

    def reveal_food_cards(self) -> None:
        cards = tuple(self.food_cards.values())
        self.tally["food_cards"] = total = sum(card.food for card in cards)
        self.hole = max(0, self.hole + total)
        each = ", ".join(f"{card.food} from {self.names[seat]}" for seat, card in self.food_cards.items())
        self.say(f"Food cards: {each or 'none'}.")
        self.say(f"The watering hole has {counted(self.hole, 'plant')}.")
        self.discard(cards)
        self.food_cards = {}
        self._feed_all_with("long_neck", self.first, BANK)

    def feeding_options(self) -> list[Move]:
        """The seat's ways to feed, with `pass` unless a hungry species can eat without spending a card."""
        moves, row = list(self.ways_to_feed()), self.rows[self.seat]
        for way in moves:
            assert way.species is not None
            if row[way.species].food < row[way.species].population and not way.cost:
                return moves
        return [*moves, PASS]

    def ways_to_feed(self) -> Iterator[Move]:
        for index, species in enumerate(self.rows[self.seat]):
            if species.food == species.population and not species.room:
                continue
            spare_cards = len(self.hands[self.seat]) if "intelligence" in species.traits else 0
            if "carnivore" in species.traits:
                yield from self._attacks(index, species, spare_cards)
                continue
            if self.hole:
                yield move("graze", index)
            if spare_cards:
                yield move("think", index)

    def _attacks(self, index: int, hunter: Species, spare_cards: int) -> Iterator[Move]:
        hard_shell = self.settings.traits.hard_shell
        for seat in self.clockwise(self.seat + 1):
            for position, (prey, left, right) in enumerate(with_neighbours(self.rows[seat])):
                found = defences(hunter, prey, left, right, hard_shell)
                if found is None or len(found) > spare_cards or (seat, position) == (self.seat, index):
                    continue
                yield move("attack", index, None, (seat, position), found)
                if "horns" in prey.traits and len(found) < spare_cards:
                    yield move("attack", index, None, (seat, position), (*found, "horns"))

    def take_food(self, action: Move, paid: tuple[Card, ...]) -> None:
        assert action.species is not None
        if paid:
            gain = (
                f"ignore {' and '.join(map(spaced, action.ignoring))}" if action.ignoring else "find plants"
            )
            self.say(f"{self.names[self.seat]} discards {' and '.join(map(str, paid))} to {gain}.")
        if action.target:
            self._attack(action.species, action.target, "horns" in action.ignoring)
        elif action.kind == "graze":
            self.feed(self.seat, action.species, 1, HOLE)
        else:
            self.feed(self.seat, action.species, self.settings.traits.intelligence, BANK, "intelligence")

    def _attack(self, index: int, target: tuple[int, int], ignores_horns: bool) -> None:
        seat, (owner, position) = self.seat, target
        hunter, prey = self.rows[seat][index], self.rows[owner][position]
        bite = self.settings.species.lost_per_attack
        wound = self.settings.traits.horns if "horns" in prey.traits and not ignores_horns else 0
        self.tally["attacks"] += 1
        remaining = max(0, prey.population - bite)
        self.say(f"{hunter.name} attacks {prey.name}, which falls to population {remaining}.")
        if self.shrink(owner, position, bite) and owner == seat and position < index:
            index -= 1
        if wound:
            self.say(f"  The horns cut {hunter.name} to population {max(0, hunter.population - wound)}.")
        if not (wound and self.shrink(seat, index, wound)):
            self.feed(seat, index, prey.body_size, MEAT, "its kill")
        self._feed_all_with("scavenger", seat, MEAT)

    def _feed_all_with(self, trait: str, start: int, source: str) -> None:
        amount = getattr(self.settings.traits, trait)
        for seat in self.clockwise(start):
            for index, species in enumerate(self.rows[seat]):
                if trait in species.traits:
                    self.feed(seat, index, amount, source, trait)

    def feed(self, seat: int, index: int, amount: int, source: str, cause: str = "") -> None:
        """One feeding, with the foraging and the chain of cooperation that it sets off."""
        numbers = self.settings.traits
        for position, species in enumerate(self.rows[seat][index:], index):
            if source != MEAT:
                if "carnivore" in species.traits:
                    return
                if amount and "foraging" in species.traits:
                    amount += numbers.foraging
            taken = min(amount, species.room, self.hole if source == HOLE else amount)
            if not taken:
                return
            if source == HOLE:
                self.hole -= taken
            eaten = min(taken, species.population - species.food)
            fed = species._replace(food=species.food + eaten, fat=species.fat + taken - eaten)
            self.put(seat, position, fed)
            self.tally[source] += taken
            if self.narrated:
                self.say(self._meal(fed, taken, source, cause))
            if "cooperation" not in species.traits:
                return
            amount, cause = numbers.cooperation, "cooperation"

    def _meal(self, species: Species, taken: int, source: str, cause: str) -> str:
        indent = "  " if cause and cause != "long_neck" else ""
        food = f"{taken} meat" if source == MEAT else counted(taken, "plant")
        why = f" from {spaced(cause)}" if cause else ""
        fat = f", fat {species.fat}" if species.fat else ""
        hole = f"; {self.hole} left in the hole" if source == HOLE else ""
        return (
            f"{indent}{species.name} takes {food}{why} (fed {species.food}/{species.population}{fat}{hole})."
        )

    def starve_and_bag(self) -> None:
        for seat in self.clockwise(self.first):
            # From the right, so that an extinction moves none of those still to come.
            for index, species in reversed(list(enumerate(self.rows[seat]))):
                if unfed := species.population - species.food:
                    self.tally["starved"] += unfed
                    fall = f"starves from population {species.population} to {species.food}"
                    self.say(f"{species.name} {fall if species.food else 'got no food'}.")
                    self.shrink(seat, index, unfed)
            self.bags[seat] += sum([species.food for species in self.rows[seat]])
            self.rows[seat] = tuple([species._replace(food=0) for species in self.rows[seat]])
