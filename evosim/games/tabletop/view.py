"""What one seat knows, and the table, the choices and the rules as text for people."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evosim.games.interface import Board, BoardView
from evosim.games.tabletop.cards import TRAITS, Card
from evosim.games.tabletop.moves import Move
from evosim.games.tabletop.settings import TabletopSettings
from evosim.games.tabletop.species import Row, Species
from evosim.games.text import counted
from evosim.report.words import spaced

PHASES = {"food": "choosing food", "cards": "playing cards", "feeding": "feeding"}


class Score(NamedTuple):
    food: int
    population: int
    traits: int


class Tableau(NamedTuple):
    """What lies in front of one player."""

    species: Row
    hand_size: int
    bag: int

    def masked(self) -> Tableau:
        return Tableau(tuple([species.masked() for species in self.species]), self.hand_size, self.bag)

    def points(self, settings: TabletopSettings) -> Score:
        worth, row = settings.points, self.species
        return Score(
            worth.food * (self.bag + sum([species.food + species.fat for species in row])),
            worth.population * sum([species.population for species in row]),
            worth.trait * sum([len(species.cards) + len(species.face_down) for species in row]),
        )


def rounds_left(
    settings: TabletopSettings, now: int, last_round: int | None, deck_size: int, rows: Sequence[Row]
) -> float:
    """About how many rounds follow this one."""
    if last_round is not None:
        return last_round - now
    deal = settings.deal
    return 0.5 + deck_size / (deal.cards * len(rows) + deal.per_species * (sum(map(len, rows)) + len(rows)))


@dataclass(eq=False)
class TabletopBoard(Board[TabletopSettings]):
    #: `food`, `cards` or `feeding`. Dealing needs no decision.
    phase: str = "food"
    first: int = 0
    #: Known once the deck has run out.
    last_round: int | None = None
    hole: int = 0
    discards: tuple[Card, ...] = ()
    #: Feeding turns in a row in which nobody ate. Feeding ends when all have had one.
    idle: int = 0


@dataclass(kw_only=True)
class TabletopView(TabletopBoard, BoardView[TabletopSettings]):
    seat: int
    round: int
    #: By seat. In quick play, the others stay as they were until the traits are revealed.
    players: tuple[Tableau, ...]
    hand: tuple[Card, ...]
    #: This seat's card on the watering hole, and the seats that have one there.
    food_card: Card | None
    offered: frozenset[int]
    deck_size: int
    #: This seat's discards in quick play, which the others have yet to see.
    set_aside: tuple[Card, ...]
    #: The move that this seat is paying for, and what it has paid so far.
    pending: Move | None
    paid: tuple[Card, ...]

    @property
    def species(self) -> Row:
        """This seat's own row."""
        return self.players[self.seat].species

    def unseen(self) -> list[Card]:
        """The cards that are in the deck, the box, other hands, or face down."""
        cards = Counter(self.settings.deck.cards)
        played = [card for player in self.players for one in player.species for card in one.known_cards]
        cards.subtract((*played, *self.hand, *self.discards, *self.set_aside, *self.paid))
        if self.food_card:
            cards[self.food_card] -= 1
        return list(cards.elements())

    def render(self, names: Sequence[str]) -> str:
        if self.pending:
            return ""
        ending = {None: f"{counted(self.deck_size, 'card')} in the deck", self.round: "the last round"}
        hole = f"Watering hole: {counted(self.hole, 'plant')}"
        if self.food_card:
            hole += (
                f", plus your {self.food_card.food} and {counted(len(self.offered) - 1, 'hidden food card')}"
            )
        title = (
            f"Round {self.round}, {PHASES[self.phase]} ({ending.get(self.last_round, 'one more to come')})"
        )
        lines = [f"**{f'-- {title} ':-<78}**", hole]
        # The reader's own species come last, next to the hand and the menu.
        for seat in (*range(self.seat + 1, len(names)), *range(self.seat + 1)):
            player = self.players[seat]
            points = counted(sum(player.points(self.settings)), "point")
            first = ", first player" if seat == self.first else ""
            cards = counted(player.hand_size, "card")
            lines.append(f"**{names[seat]}**: {points}, {player.bag} in the bag, {cards}{first}")
            lines += [species_line(species, self.phase == "feeding") for species in player.species]
        if self.phase == "cards" and self.hand:
            lines.append("**Your hand**")
            lines += [f"  {card!s:<22}  {reminder(card.trait, self.settings)}" for card in self.hand]
        elif self.phase == "feeding" and self.hand:
            lines.append(f"**Your hand**: {', '.join(map(str, self.hand))}")
        return "\n".join(lines)

    def question(self) -> str:
        if self.pending:
            return f"{self.describe(self.pending)}: which card do you discard?"
        return {
            "food": "Which card goes on the watering hole? Its number adds plants.",
            "cards": "Play your cards. Growing, or a new species, costs any one card.",
            "feeding": "Which species feeds? (Type a to have the rest of this feeding done for you.)",
        }[self.phase]

    def describe(self, action: Move, names: Sequence[str] = ()) -> str:
        if action.species is None:
            if action.card:
                return f"{action.card!s:<22}  {reminder(action.card.trait, self.settings)}"
            return {
                "done": f"Done, keeping {counted(len(self.hand), 'card')}" if self.hand else "Done",
                "new_left": f"New species left of {self.species[0].name}",
                "new_right": f"New species right of {self.species[-1].name}",
                "pass": "Pass",
            }[action.kind]
        species = self.species[action.species]
        if action.target:
            return self._attack(species, action)
        if action.card:
            return f"{species.name} {'gets' if action.kind == 'trait' else 'drops'} {action.card}"
        hungry, plants = species.food < species.population, self.settings.traits.intelligence
        return {
            "population": f"{species.name} population to {species.population + 1}",
            "body": f"{species.name} body size to {species.body_size + 1}",
            "graze": f"{species.name} {'eats' if hungry else 'stores fat'} at the watering hole",
            "think": f"{species.name} finds {counted(plants, 'plant')}, for a card",
        }[action.kind]

    def _attack(self, hunter: Species, action: Move) -> str:
        assert action.target
        owner, position = action.target
        prey = self.players[owner].species[position]
        notes = [f"{prey.body_size} meat"]
        if prey.population <= self.settings.species.lost_per_attack:
            notes.append("wipes it out")
        if action.ignoring:
            notes.append(
                f"{counted(action.cost, 'card')} to ignore {' and '.join(map(spaced, action.ignoring))}"
            )
        if "horns" in prey.traits and "horns" not in action.ignoring:
            notes.append("horns!")
        return f"{hunter.name} attacks {'your own ' * (owner == self.seat)}{prey.name} ({', '.join(notes)})"


def species_line(species: Species, feeding: bool = False) -> str:
    traits = [spaced(trait) for trait in species.traits]
    traits += [f"[{spaced(card.trait) if card else '?'}]" for card in species.face_down]
    fed = f"fed {species.food}/{species.population}" if feeding else f"pop {species.population}"
    hungry = (" hungry" if species.food < species.population else " " * 7) if feeding else ""
    fat = f" (fat {species.fat})" if species.fat else ""
    return f"  {species.name}  body {species.body_size}  {fed}{hungry}  {', '.join(traits)}{fat}".rstrip()


def all_species(all_rows: Sequence[Row], names: Sequence[str]) -> str:
    boards = zip(names, all_rows, strict=True)
    return "\n".join(line for name, row in boards for line in (name, *map(species_line, row)))


def revelations(all_rows: Sequence[Row]) -> str:
    """What the face-down cards turn out to be."""
    lines = [
        f"  {species.name}  {', '.join(spaced(card.trait) for card in species.face_down if card)}"
        for row in all_rows
        for species in row
        if species.face_down
    ]
    return "\n".join(["", "The traits are revealed.", *lines, ""]) if lines else "\nNo trait was played."


def final_scores(points: Sequence[Score], names: Sequence[str]) -> str:
    width = max(map(len, names))
    lines = [f"{'':<{width}}  food  population  traits  total"]
    for name, score in zip(names, points, strict=True):
        lines.append(f"{name:<{width}}{score.food:>6}{score.population:>12}{score.traits:>8}{sum(score):>7}")
    return "\n".join(lines)


def reminder(trait: str, settings: TabletopSettings) -> str:
    return TRAITS[trait].format(getattr(settings.traits, trait, ""))


def reference(settings: TabletopSettings) -> str:
    limits, points = settings.species, settings.points
    in_deck = {card.trait for card in settings.deck.cards}
    lines = [
        "Each round: put a card on the watering hole, play cards, then feed in turn.",
        "Unfed population starves. The game ends when the deck has run out.",
        f"Points: {points.food} a food, {points.population} a population and {points.trait} a trait. "
        f"Limits: body {limits.max_body_size}, population {limits.max_population},",
        f"{counted(settings.trait_limit, 'trait')} a species. A trait in [brackets] is face down.",
        "A card's number, as in horns (3), counts only on the watering hole.",
        "Species are listed from left to right: a right neighbour is the next one down.",
        *(f"  {spaced(trait):<19}{reminder(trait, settings)}" for trait in TRAITS if trait in in_deck),
    ]
    return "\n".join(lines)
