"""The fourth phase of a round: feeding."""

from __future__ import annotations

from collections.abc import Iterator

from evosim.games.tabletop.cards import Card, spoken
from evosim.games.tabletop.moves import Move, move
from evosim.games.tabletop.species import Species, defences, with_neighbours
from evosim.games.tabletop.table import TabletopPosition
from evosim.games.text import counted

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
    if table.narrated:
        each = ", ".join(f"{card.food} from {table.names[seat]}" for seat, card in table.food_cards.items())
        table.say(f"Food cards: {each or 'none'}.")
        table.say(f"The watering hole has {counted(table.hole, 'plant')}.")
    table.discard(cards)
    table.food_cards = {}
    _feed_all_with(table, "long_neck", table.first, BANK)


def options(table: TabletopPosition) -> list[Move]:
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


def perform(table: TabletopPosition, action: Move, paid: tuple[Card, ...]) -> None:
    assert action.species is not None
    if paid and table.narrated:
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
    if table.narrated:
        remaining = max(0, prey.population - bite)
        table.say(f"{hunter.name} attacks {prey.name}, which falls to population {remaining}.")
    if table.shrink(owner, position, bite) and owner == seat and position < index:
        index -= 1
    if wound and table.narrated:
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
                if table.narrated:
                    fall = f"starves from population {species.population} to {species.food}"
                    table.say(f"{species.name} {fall if species.food else 'got no food'}.")
                table.shrink(seat, index, unfed)
        table.bags[seat] += sum([species.food for species in table.rows[seat]])
        table.rows[seat] = tuple([species._replace(food=0) for species in table.rows[seat]])
