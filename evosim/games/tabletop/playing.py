"""The third phase of a round: playing cards."""

from __future__ import annotations

from evosim.games.tabletop.cards import Card
from evosim.games.tabletop.moves import Move, move
from evosim.games.tabletop.table import TabletopPosition

DONE = Move("done")
NEW_SPECIES = [Move("new_left"), Move("new_right")]


def options(table: TabletopPosition) -> list[Move]:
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


def perform(table: TabletopPosition, action: Move, paid: tuple[Card, ...]) -> None:
    seat, index = table.seat, action.species
    if index is None:
        species, row = table.new_species(seat), table.rows[seat]
        table.rows[seat] = (species, *row) if action.kind == "new_left" else (*row, species)
        if table.narrated:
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
    if table.narrated:
        _tell(table, f"drops {card} from {species.name}")


def _tell(table: TabletopPosition, deed: str, as_others_see_it: str = "") -> None:
    who = table.names[table.seat]
    cover = "" if table.at_once else f"{who} {as_others_see_it or deed}."
    table.say(f"{who} {deed}.", only=table.seat, cover=cover)
