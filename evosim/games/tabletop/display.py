"""The table, the choices and the rules as text for people."""

from __future__ import annotations

from collections.abc import Sequence

from evosim.games.tabletop.cards import TRAITS, spoken
from evosim.games.tabletop.moves import Move
from evosim.games.tabletop.settings import TabletopSettings
from evosim.games.tabletop.species import Row, Species
from evosim.games.tabletop.view import Score, TabletopView
from evosim.games.text import counted

PHASES = {"food": "choosing food", "cards": "playing cards", "feeding": "feeding"}


def board(species: Species, feeding: bool = False) -> str:
    traits = [spoken(trait) for trait in species.traits]
    traits += [f"[{spoken(card.trait) if card else '?'}]" for card in species.face_down]
    fed = f"fed {species.food}/{species.population}" if feeding else f"pop {species.population}"
    hungry = (" hungry" if species.food < species.population else " " * 7) if feeding else ""
    fat = f" (fat {species.fat})" if species.fat else ""
    return f"  {species.name}  body {species.body_size}  {fed}{hungry}  {', '.join(traits)}{fat}".rstrip()


def rows(all_rows: Sequence[Row], names: Sequence[str]) -> str:
    boards = zip(names, all_rows, strict=True)
    return "\n".join(line for name, row in boards for line in (name, *map(board, row)))


def revelations(all_rows: Sequence[Row]) -> str:
    """What the face-down cards turn out to be."""
    lines = [
        f"  {species.name}  {', '.join(spoken(card.trait) for card in species.face_down if card)}"
        for row in all_rows
        for species in row
        if species.face_down
    ]
    return "\n".join(["", "The traits are revealed.", *lines, ""]) if lines else "\nNo trait was played."


def render(view: TabletopView, names: Sequence[str]) -> str:
    if view.pending:
        return ""
    ending = {None: f"{counted(view.deck_size, 'card')} in the deck", view.round: "the last round"}
    hole = f"Watering hole: {counted(view.hole, 'plant')}"
    if view.food_card:
        hole += f", plus your {view.food_card.food} and {counted(len(view.offered) - 1, 'hidden food card')}"
    title = f"Round {view.round}, {PHASES[view.phase]} ({ending.get(view.last_round, 'one more to come')})"
    lines = [f"**{f'-- {title} ':-<78}**", hole]
    # The reader's own species come last, next to the hand and the menu.
    for seat in (*range(view.seat + 1, len(names)), *range(view.seat + 1)):
        player = view.players[seat]
        points = counted(sum(player.points(view.settings)), "point")
        first = ", first player" if seat == view.first else ""
        cards = counted(player.hand_size, "card")
        lines.append(f"**{names[seat]}**: {points}, {player.bag} in the bag, {cards}{first}")
        lines += [board(species, view.phase == "feeding") for species in player.species]
    if view.phase == "cards" and view.hand:
        lines.append("**Your hand**")
        lines += [f"  {card!s:<22}  {reminder(card.trait, view.settings)}" for card in view.hand]
    elif view.phase == "feeding" and view.hand:
        lines.append(f"**Your hand**: {', '.join(map(str, view.hand))}")
    return "\n".join(lines)


def question(view: TabletopView) -> str:
    if view.pending:
        return f"{describe(view, view.pending)}: which card do you discard?"
    return {
        "food": "Which card goes on the watering hole? Its number adds plants.",
        "cards": "Play your cards. Growing, or a new species, costs any one card.",
        "feeding": "Which species feeds? (Type a to have the rest of this feeding done for you.)",
    }[view.phase]


def describe(view: TabletopView, action: Move, names: Sequence[str] = ()) -> str:
    if action.species is None:
        if action.card:
            return f"{action.card!s:<22}  {reminder(action.card.trait, view.settings)}"
        return {
            "done": f"Done, keeping {counted(len(view.hand), 'card')}" if view.hand else "Done",
            "new_left": f"New species left of {view.species[0].name}",
            "new_right": f"New species right of {view.species[-1].name}",
            "pass": "Pass",
        }[action.kind]
    species = view.species[action.species]
    if action.target:
        return _attack(view, species, action)
    if action.card:
        return f"{species.name} {'gets' if action.kind == 'trait' else 'drops'} {action.card}"
    hungry = species.food < species.population
    return {
        "population": f"{species.name} population to {species.population + 1}",
        "body": f"{species.name} body size to {species.body_size + 1}",
        "graze": f"{species.name} {'eats' if hungry else 'stores fat'} at the watering hole",
        "think": f"{species.name} finds {counted(view.settings.traits.intelligence, 'plant')}, for a card",
    }[action.kind]


def _attack(view: TabletopView, hunter: Species, action: Move) -> str:
    assert action.target
    owner, position = action.target
    prey = view.players[owner].species[position]
    notes = [f"{prey.body_size} meat"]
    if prey.population <= view.settings.species.lost_per_attack:
        notes.append("wipes it out")
    if action.ignoring:
        notes.append(f"{counted(action.cost, 'card')} to ignore {' and '.join(map(spoken, action.ignoring))}")
    if "horns" in prey.traits and "horns" not in action.ignoring:
        notes.append("horns!")
    return f"{hunter.name} attacks {'your own ' * (owner == view.seat)}{prey.name} ({', '.join(notes)})"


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
        *(f"  {spoken(trait):<19}{reminder(trait, settings)}" for trait in TRAITS if trait in in_deck),
    ]
    return "\n".join(lines)
