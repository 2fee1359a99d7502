"""The board game's settings. The defaults are the published rules."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

from evosim.config.kinds import Whole
from evosim.config.schema import Conflict, Settings, setting
from evosim.games.settings import Bots, CardFile, GameSettings, Player, SearchSettings, Switch, usual_search
from evosim.games.tabletop.cards import TRAIT, Card, read_deck

LARGEST_DECK = 5000
QUICK_PLAY_SEATS = 6
Amount = Annotated[int, Whole(0, 20)]
Size = Annotated[int, Whole(1, 20)]


class Deck(Settings):
    file: CardFile = setting(
        None, "Your own cards, as CSV or YAML with trait, food and copies. None is the published deck."
    )
    without: tuple[Annotated[str, TRAIT], ...] = setting((), "Traits whose cards are left out.")

    @property
    def cards(self) -> tuple[Card, ...]:
        return read_deck(self.file, self.without)


class Deal(Settings):
    cards: Size = setting(3, "Cards dealt to each player every round.")
    per_species: Amount = setting(1, "More cards for each species that the player has.")


class SpeciesRules(Settings):
    starting_body_size: Size = setting(1, "The body size of a new species.")
    starting_population: Size = setting(1, "The population of a new species.")
    max_body_size: Size = setting(6, "The largest body size.")
    max_population: Size = setting(6, "The largest population.")
    max_traits: Amount = setting(3, "The most traits on one species, with three or more players.")
    lost_per_attack: Size = setting(1, "Population that a species loses when it is attacked.")

    def conflicts(self) -> Iterator[Conflict]:
        for track in ("body_size", "population"):
            start, most = f"starting_{track}", f"max_{track}"
            if getattr(self, start) > getattr(self, most):
                yield Conflict((start, most), f"is above {most}, which is {getattr(self, most)}")


class TwoPlayer(Settings):
    cards_removed: Annotated[int, Whole(0, LARGEST_DECK)] = setting(
        40, "Random cards put back in the box, unseen, with two players."
    )
    max_traits: Amount = setting(2, "The most traits on one species, with two players.")


class TraitNumbers(Settings):
    hard_shell: Amount = setting(4, "Size that a hard shell adds in defence.")
    horns: Amount = setting(1, "Population that horns cost an attacker.")
    cooperation: Amount = setting(1, "Food that cooperation gives the right neighbour.")
    fertile: Amount = setting(1, "Population that a fertile species gains.")
    foraging: Amount = setting(1, "Plants that foraging adds to a feeding.")
    scavenger: Amount = setting(1, "Meat that a scavenger takes after an attack.")
    intelligence: Amount = setting(2, "Plants that an intelligent non-carnivore takes for a card.")
    long_neck: Amount = setting(1, "Plants that a long neck takes before feeding.")


class Points(Settings):
    food: Amount = setting(1, "Points for each food token, bagged or stored as fat.")
    population: Amount = setting(1, "Points for each surviving population.")
    trait: Amount = setting(1, "Points for each trait on a surviving species.")


class TabletopSettings(GameSettings):
    seat_range: ClassVar[tuple[int, int]] = (2, 6)

    players: tuple[Annotated[Player, Bots("grazer", "hunter", "fortress", "reader")], ...] = setting(
        ("heuristic",) * 4, "One bot for each of 2 to 6 seats. They move one seat on with each replicate."
    )
    search: SearchSettings = usual_search(horizon=1)
    quick_play: Switch | None = setting(
        None, "Whether all play their cards at once. None does so with six players, as the rules advise."
    )
    deck: Deck = setting(Deck(), "The trait cards.")
    deal: Deal = setting(Deal(), "The cards dealt each round.")
    species: SpeciesRules = setting(SpeciesRules(), "The species boards.")
    two_player: TwoPlayer = setting(TwoPlayer(), "What changes with two players.")
    traits: TraitNumbers = setting(TraitNumbers(), "The numbers on the trait cards.")
    points: Points = setting(Points(), "The final scoring.")

    @property
    def trait_limit(self) -> int:
        return (self.two_player if len(self.players) == 2 else self.species).max_traits

    @property
    def boxed_cards(self) -> int:
        return self.two_player.cards_removed if len(self.players) == 2 else 0

    @property
    def plays_at_once(self) -> bool:
        return len(self.players) >= QUICK_PLAY_SEATS if self.quick_play is None else self.quick_play

    def conflicts(self) -> Iterator[Conflict]:
        yield from super().conflicts()
        size = len(self.deck.cards)
        needed = len(self.players) * (self.deal.cards + self.deal.per_species)
        keys = ("deck", "two_player.cards_removed", "deal", "players")
        if size > LARGEST_DECK:
            yield Conflict(keys, f"has {size:,} cards; the most allowed is {LARGEST_DECK:,}")
        elif size < needed + self.boxed_cards:
            boxed = f" after two_player.cards_removed takes {self.boxed_cards}" if self.boxed_cards else ""
            yield Conflict(keys, f"has {size} cards, but the first deal needs {needed}{boxed}")
