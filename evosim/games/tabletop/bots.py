"""Rule-of-thumb bots, and how they read the table. Ratings are rough points, which a style weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from evosim.games.bots import RatingBot
from evosim.games.rng import Rng
from evosim.games.tabletop.moves import Move
from evosim.games.tabletop.settings import TraitNumbers
from evosim.games.tabletop.species import Row, Species, attack_size, defences, with_neighbours
from evosim.games.tabletop.view import TabletopView, rounds_left

#: What another player's food card is expected to add.
USUAL_FOOD_CARD = 4.0

Neighbourhood = tuple[Species, Species | None, Species | None]


class Rivals:
    """The other seats' species, as prey and as threats."""

    def __init__(self, rows: tuple[Row, ...], hard_shell: int) -> None:
        self.count = len(rows)
        self.prey: list[Neighbourhood] = [trio for row in rows for trio in with_neighbours(row)]
        self.hunters = [species for species, _, _ in self.prey if "carnivore" in species.traits]
        self.appetite = sum([s.population for s, _, _ in self.prey if "carnivore" not in s.traits])
        self.hard_shell = hard_shell
        self._meat: dict[tuple[object, ...], float] = {}

    def meat_for(self, hunter: Species) -> float:
        """Roughly the meat within this hunter's reach. Some prey will yet escape, or go to others."""
        if attack_size(hunter) == 1:
            return 0.0
        key = (hunter.body_size, hunter.population, hunter.traits)
        if key not in self._meat:
            meat = 0.0
            for prey, left, right in self.prey:
                if defences(hunter, prey, left, right, self.hard_shell) == () and "horns" not in prey.traits:
                    meat += prey.body_size * min(prey.population, 3) * (0.35 if prey.face_down else 0.6)
            self._meat[key] = meat
        return self._meat[key]

    def threats_to(self, prey: Species, left: Species | None, right: Species | None) -> int:
        return sum([defences(hunter, prey, left, right, self.hard_shell) == () for hunter in self.hunters])


#: The others' species stay as they are while a seat plays card after card.
_rivals: Callable[..., Rivals] = lru_cache(maxsize=32)(Rivals)


class Outlook:
    def __init__(self, view: TabletopView) -> None:
        rows = [player.species for player in view.players]
        others = (*rows[: view.seat], *rows[view.seat + 1 :])
        self.rivals = rivals = _rivals(others, view.settings.traits.hard_shell)
        #: The seat's own species, as they will be once revealed.
        self.row = tuple([species.revealed() for species in view.species])
        self.places = with_neighbours(self.row)
        self.rounds_left = rounds_left(view.settings, view.round, view.last_round, view.deck_size, rows)
        own_card = view.food_card.food if view.food_card else USUAL_FOOD_CARD
        plants = max(0.0, view.hole + own_card + USUAL_FOOD_CARD * rivals.count)

        appetite, pace = 0, 1.0
        for species in self.row:
            traits = species.traits
            if "carnivore" not in traits:
                appetite += species.population - species.fat - ("long_neck" in traits)
                pace += 0.3 * (("foraging" in traits) + ("cooperation" in traits))
        share = max(plants * pace / (pace + rivals.count), plants - rivals.appetite - 1.5 * rivals.count)
        #: Plants that the seat can expect beyond what its species need; negative if some will go hungry.
        self.surplus = share - appetite
        #: The chance that one more plant-eater would be fed.
        self.plenty = min(1.0, max(0.0, 0.35 + 0.25 * self.surplus))
        self.threats = [rivals.threats_to(*place) if rivals.hunters else 0 for place in self.places]


#: What a trait is worth in the hand, by its use: getting food, staying safe, or hunting.
FEEDING = {
    "long_neck": 2.2,
    "foraging": 1.8,
    "cooperation": 1.5,
    "scavenger": 1.1,
    "fertile": 1.0,
    "fat_tissue": 1.0,
    "intelligence": 0.8,
}
DEFENCE = {
    "climbing": 1.3,
    "hard_shell": 1.3,
    "horns": 1.2,
    "defensive_herding": 1.1,
    "warning_call": 1.1,
    "burrowing": 0.8,
    "symbiosis": 0.6,
}
HUNTING = {"carnivore": 1.0, "pack_hunting": 0.9, "ambush": 0.4}

#: A play must beat this, or the card is kept for the next round.
KEEPING = 0.7

_USUAL = TraitNumbers()
_PUBLISHED = dict(_USUAL)


@dataclass(frozen=True)
class Heuristic(RatingBot):
    feeding: float = 1.0
    defence: float = 1.0
    hunting: float = 1.0
    #: Whether it values a trait by the number on the card. If not, it takes the published one for granted.
    reads: bool = False

    def _power(self, view: TabletopView, trait: str) -> float:
        """This card's worth over the published one's. It stays near 1, since appetite sets a limit."""
        if not self.reads or trait not in _PUBLISHED:
            return 1.0
        ratio = getattr(view.settings.traits, trait) / _PUBLISHED[trait]
        return ratio if ratio <= 1 else 1.2 - 0.2 / ratio

    def rate(self, view: TabletopView, actions: Sequence[Move], rng: Rng) -> list[float]:
        if view.pending:
            return [-self._in_hand(view, action) for action in actions]
        if view.phase == "feeding":
            return [self._feeding(view, action) for action in actions]
        outlook = Outlook(view)
        if view.phase == "food":
            # Plants are shared, so they help the seat that has more mouths than its rivals.
            mouths = sum([s.population for s in outlook.row if "carnivore" not in s.traits])
            need = 0.1 + 0.06 * (mouths - outlook.rivals.appetite / outlook.rivals.count)
            need -= 0.25 * (mouths == 0)
            return [need * a.card.food - self._in_hand(view, a) for a in actions if a.card]
        return [self._play(view, outlook, action) for action in actions]

    def _in_hand(self, view: TabletopView, action: Move) -> float:
        assert action.card
        trait = action.card.trait
        power = self._power(view, trait)
        if trait in FEEDING:
            return self.feeding * FEEDING[trait] * power
        return self.defence * DEFENCE[trait] * power if trait in DEFENCE else self.hunting * HUNTING[trait]

    def _play(self, view: TabletopView, outlook: Outlook, action: Move) -> float:
        kind, index = action.kind, action.species
        if index is None:
            return (KEEPING if outlook.rounds_left else 0.0) if kind == "done" else self._new(outlook, kind)
        if kind == "population":
            return self._population(view, outlook, outlook.row[index])
        if kind == "body":
            return self._body(outlook, index)
        assert action.card
        if kind == "trait":
            return self._trait(view, outlook, index, action.card.trait)
        return self._drop(view, outlook, index, action.card.trait)

    def _new(self, outlook: Outlook, kind: str) -> float:
        end = outlook.row[0 if kind == "new_left" else -1].traits
        helped = kind == "new_right" and "cooperation" in end
        place = 0.8 * helped + 0.3 * ("warning_call" in end) + 0.01 * (kind == "new_right")
        worth = 2.0 + 0.5 * outlook.rounds_left - 0.35 * len(outlook.row)
        return (0.25 + 0.75 * outlook.plenty) * worth + place - 0.3 * bool(outlook.rivals.hunters)

    def _population(self, view: TabletopView, outlook: Outlook, species: Species) -> float:
        traits = species.traits
        worth = 1.9 + 0.17 * outlook.rounds_left
        if "carnivore" in traits:
            spare = outlook.rivals.meat_for(species._replace(population=species.population + 1))
            return self.hunting * worth * min(1.0, max(0.05, 0.5 * (spare - species.population)))
        # A species that feeds itself, or takes two at a time, has first call on the cards.
        numbers = view.settings.traits if self.reads else _USUAL
        reach = numbers.long_neck * ("long_neck" in traits)
        free = species.fat + reach + numbers.foraging * (reach > 0 and "foraging" in traits)
        fed = 1.0 if free > species.population else outlook.plenty
        lean = 0.3 * ("foraging" in traits) + 0.2 * ("cooperation" in traits) + 0.1 * len(traits)
        return self.feeding * worth * (0.1 + 0.9 * fed) + lean * fed - 0.04 * species.population

    def _body(self, outlook: Outlook, index: int) -> float:
        species, left, right = outlook.places[index]
        rivals, size = outlook.rivals, species.body_size
        if "carnivore" in species.traits:
            now = rivals.meat_for(species)
            gain = rivals.meat_for(species._replace(body_size=size + 1)) - now
            short = now < species.population + 2
            return self.hunting * (0.8 + short * (1.0 + min(gain, 2.0)))
        worth = 0.4 + 0.5 * outlook.plenty * ("fat_tissue" in species.traits) - 0.05 * size
        if threats := outlook.threats[index]:
            escaped = threats - rivals.threats_to(species._replace(body_size=size + 1), left, right)
            worth += 1.2 * self.defence * escaped
        # A hunter needs size before it needs teeth.
        growing = size < 3 and index == 0 and outlook.rounds_left > 0
        return worth + 4.0 * max(0.0, self.hunting - 1) * growing

    def _trait(self, view: TabletopView, outlook: Outlook, index: int, trait: str) -> float:
        """What a species gains by a trait that it lacks."""
        species, _, right = outlook.places[index]
        point = 1.0 if outlook.rounds_left < 1 else 0.3
        if trait == "carnivore":
            return self._turning_carnivore(view, outlook, species)
        worth = 0.0
        hunts = "carnivore" in species.traits
        if hunts and trait in ("pack_hunting", "ambush", "climbing", "intelligence"):
            now = outlook.rivals.meat_for(species)
            gain = outlook.rivals.meat_for(species._replace(traits=(*species.traits, trait))) - now
            promise = 1.2 if trait in ("pack_hunting", "intelligence") else 0.3
            worth = self.hunting * (min(gain, 2.5) + promise)
        if trait in DEFENCE:
            safety = self.defence * self._protection(outlook, index, trait) * self._power(view, trait)
            return point + worth + safety
        if trait in HUNTING or (hunts and trait in ("long_neck", "foraging", "intelligence")):
            return point + worth
        if trait == "cooperation":
            use = 0.5 if right is None else 1.2 if hunts or "carnivore" not in right.traits else 0.1
        elif trait == "scavenger":
            hunters = len(outlook.rivals.hunters) + any("carnivore" in s.traits for s in outlook.row)
            use = 0.4 + 0.9 * min(hunters, 2)
        elif trait == "fertile":
            use = 0.3 + (view.hole > 0) + outlook.plenty * (outlook.rounds_left > 0)
        elif trait == "fat_tissue":
            use = 0.3 + 0.4 * species.body_size * (hunts or outlook.plenty)
        elif trait == "intelligence":
            use = 1.6 - outlook.plenty
        else:
            use = 1.0 + 0.05 * species.population + 0.2 * (not FEEDING.keys().isdisjoint(species.traits))
        return point + self.feeding * FEEDING[trait] * use * self._power(view, trait)

    def _turning_carnivore(self, view: TabletopView, outlook: Outlook, species: Species) -> float:
        if "long_neck" in species.traits or "foraging" in species.traits:
            return -1.0
        meat = outlook.rivals.meat_for(species)
        if meat < 0.6 * species.population + 0.4:
            # With the cards to grow it, a small species can still become a hunter this round.
            spare = len(view.hand) - 1
            grown = species._replace(body_size=species.body_size + min(spare, 2))
            meat = 0.6 * outlook.rivals.meat_for(grown) - 0.5
        own = sum(["carnivore" in other.traits for other in outlook.row])
        hunger = 1.0 - outlook.plenty
        return self.hunting * (0.8 * min(meat, 3.0) + hunger * (meat > 1)) - 1.8 * own

    def _protection(self, outlook: Outlook, index: int, trait: str) -> float:
        species, left, right = outlook.places[index]
        if trait == "warning_call":
            guarded = [i for i in (index - 1, index + 1) if 0 <= i < len(outlook.row)]
            return sum([0.35 + 1.2 * bool(outlook.threats[i]) for i in guarded])
        # Hunters may yet appear, but one defence is enough against those.
        precaution = 0.9 * DEFENCE[trait] * DEFENCE.keys().isdisjoint(species.traits)
        threats = outlook.threats[index]
        if not threats:
            return precaution if outlook.rounds_left else 0.1
        if trait in ("horns", "burrowing"):
            stopped = threats * (0.8 if trait == "horns" else 1 / (1 + species.population))
        else:
            armed = species._replace(traits=(*species.traits, trait))
            stopped = threats - outlook.rivals.threats_to(armed, left, right)
        return precaution + stopped / threats * (1.5 + 0.3 * species.population)

    def _drop(self, view: TabletopView, outlook: Outlook, index: int, trait: str) -> float:
        species = outlook.row[index]
        if trait not in view.species[index].traits:
            return -9.0
        if trait == "carnivore":
            starving = not outlook.rivals.meat_for(species)
            return 1.9 if starving and len(view.hand) < 2 else -9.0
        if len(species.traits) < view.settings.trait_limit or not view.hand:
            return -9.0
        # Make room for a defence that is needed now, or for a much better way to feed.
        idle = trait in HUNTING and "carnivore" not in species.traits
        idle = idle or (trait in DEFENCE and not outlook.rivals.hunters)
        if not idle and not (outlook.threats[index] and trait != "long_neck"):
            return -9.0
        others = [card.trait for card in view.hand if card.trait not in species.traits]
        best = max([self._trait(view, outlook, index, other) for other in others], default=0.0)
        return best - (1.5 if idle else 1.0 + FEEDING.get(trait, 1.0) * self._power(view, trait))

    def _feeding(self, view: TabletopView, action: Move) -> float:
        if action.species is None:
            return 0.0
        species = view.species[action.species]
        traits, hunger = species.traits, species.population - species.food
        # The first token saves the species, and the others a population each.
        urgency = 2.0 + 0.5 * len(traits) if not species.food else 1.0 if hunger else 0.0
        if action.target:
            return self._attack(view, action, species, urgency)
        if action.kind == "think":
            needed = view.hole < len(view.players) or view.last_round == view.round
            return min(species.room, 2) - 1.5 + urgency if needed else -1.0
        extra = ("foraging" in traits and species.room > 1) + ("cooperation" in traits)
        # While the hole is deep, speed matters more than rescue.
        scarce = view.hole <= len(view.players) * len(view.species)
        burrows = "burrowing" in traits and hunger == 1
        return 1.0 + extra + urgency * (1.0 if scarce else 0.25) + 0.3 * burrows

    def _attack(self, view: TabletopView, action: Move, hunter: Species, urgency: float) -> float:
        assert action.target
        owner, position = action.target
        prey = view.players[owner].species[position]
        harm = 1.0 + (prey.population == 1) * (1.0 + 0.3 * len(prey.traits))
        if owner == view.seat:
            harm *= -2.0
        else:
            ahead = view.players[owner].bag > view.players[view.seat].bag
            harm *= (1.0 + 0.2 * ahead) / (len(view.players) - 1)
        worth = 0.7 * min(prey.body_size, hunter.room) + 0.5 * urgency + harm - 1.0 * len(action.ignoring)
        if "horns" in prey.traits and "horns" not in action.ignoring:
            worth -= 6.0 if hunter.population == 1 else 2.5
        return worth


STYLES = {
    "heuristic": Heuristic(),
    "reader": Heuristic(reads=True),
    "grazer": Heuristic(feeding=1.2, defence=0.6, hunting=0.0),
    "hunter": Heuristic(feeding=0.9, defence=0.8, hunting=1.8),
    "fortress": Heuristic(feeding=0.9, defence=2.5, hunting=0.5),
}
