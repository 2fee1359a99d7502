"""What one seat knows, and the table, the choices and the rules as text for people."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evosim.games.interface import Board, BoardView
from evosim.games.microbes.cards import FOOD, MICROBE, PHRASES, Ability, Card
from evosim.games.microbes.pieces import DOZE, Declared, Food, Microbe, Move
from evosim.games.microbes.settings import Deck, MicrobesSettings
from evosim.games.text import counted

WIDTH = 80
_PLAIN_CHOICES = {
    "go_first": "Go first",
    "go_second": "Go second",
    "mulligan": "Show this hand and draw a new one",
    "keep": "Keep it",
    "done": "Leave the rest stressed",
    "end": "End the turn",
    "doze": "Pass, and ask me again only when provoked",
    "pass": "Pass, and ask me at every chance",
    "pay": "Pay, and let it attach",
    "refuse": "Refuse, and have it discarded",
    "stay": "Don't evolve (the energy is spent)",
}


class Player(NamedTuple):
    """What both seats know of one player."""

    deck_list: Deck
    dna: int
    deck_size: int
    hand_size: int
    food: tuple[Food, ...]
    discards: tuple[Card, ...]
    #: The cards that mulligans showed and that are still under the deck, the lowest first.
    bottom: tuple[Card, ...]


@dataclass(eq=False)
class MicrobesBoard(Board[MicrobesSettings]):
    #: 0 while the game is being set up.
    turn: int = 0
    #: Who goes first, and whose turn it is.
    first: int = 0
    current: int = 0
    #: What is being decided; `Move` lists the choices of each.
    decision: str = "toss"
    #: What waits to be applied, the latest last.
    stack: tuple[Declared, ...] = ()
    #: The seats that get the same chance to respond, or to mulligan, next.
    waiting: tuple[int, ...] = ()
    #: Microbes that may still recover for nothing in this start step.
    free_unstress: int = 0
    #: Whether the current player has offered to end the main step.
    closing: bool = False


@dataclass(kw_only=True)
class MicrobesView(MicrobesBoard, BoardView[MicrobesSettings]):
    seat: int
    players: tuple[Player, ...]
    hand: tuple[Card, ...]
    #: Both players' microbes, by tag.
    microbes: dict[str, Microbe]
    #: The move whose target this seat is choosing.
    aiming: Move | None
    #: Whether this seat is asked to respond only when provoked.
    dozing: bool

    @property
    def me(self) -> Player:
        return self.players[self.seat]

    @property
    def opponent(self) -> Player:
        return self.players[1 - self.seat]

    def owned(self, seat: int) -> list[Microbe]:
        return [microbe for microbe in self.microbes.values() if microbe.owner == seat]

    def successors(self, microbe: Microbe) -> list[Card]:
        """The cards in this seat's hand that the microbe could evolve into, whatever they cost."""
        parent, step = microbe.card, self.settings.evolution.step
        return [card for card in self.hand if card.tier > parent.tier and parent.evolves_into(card, step)]

    def wins_by_evolving(self, microbe: Microbe) -> bool:
        return microbe.card.tier >= self.settings.evolution.winning_tier

    def unseen(self, seat: int) -> list[Card]:
        """A player's cards whose place this seat doesn't know."""
        player = self.players[seat]
        cards = Counter(player.deck_list.cards)
        cards.subtract((*player.discards, *player.bottom, *(food.card for food in player.food)))
        cards.subtract(microbe.card for microbe in self.owned(seat))
        cards.subtract(card for m in self.microbes.values() for card, owner in m.mutations if owner == seat)
        cards.subtract(move.card for by, move in self.stack if by == seat and move.card)
        cards.subtract(self.hand if seat == self.seat else ())
        return list(cards.elements())

    def standing_answer(self) -> Move | None:
        # The rules also wake a seat when its opponent merely improves a microbe of their own.
        theirs = [move for by, move in self.stack if by != self.seat and (move.kind != "act" or move.target)]
        own = {microbe.tag for microbe in self.owned(1 - self.seat)}
        harmless = theirs and all(move.kind == "mutate" and move.target in own for move in theirs)
        return DOZE if self.decision == "respond" and self.dozing and harmless else None

    def render(self, names: Sequence[str]) -> str:
        paying_for_own = self.decision == "energy" and self.stack[-1].seat == self.seat
        if self.decision in ("toss", "target", "take") or paying_for_own:
            return ""
        lines: list[str] = []
        for seat in (1 - self.seat, self.seat):
            lines += self._side(seat, names[seat])
        if self.hand:
            lines += ["**Your hand** (DNA cost)", *card_rows(self.hand)]
        if self.stack:
            lines.append("**Waiting**, to be applied from the top")
            lines += [f"  {names[seat]}: {self._declared(move)}" for seat, move in reversed(self.stack)]
        return laid_out(lines)

    def _side(self, seat: int, name: str) -> Iterator[str]:
        player = self.players[seat]
        zones = f"{player.dna} DNA, hand {player.hand_size}, deck {player.deck_size}"
        yield f"**{name}** with {player.deck_list.name}: {zones}"
        for microbe in sorted(self.owned(seat)):
            energy, load = f"{microbe.energy}/{microbe.evolve_cost}", f"{microbe.load}/{microbe.tolerance}"
            yield (
                f"  {microbe}: {_kind(microbe.card)}, strength {microbe.strength}, "
                f"energy {energy}, mutations {load}"
            )
            yield _beneath(self._doings(microbe))
        if player.food:
            yield f"  Food: {', '.join(map(food_text, player.food))}"
        if player.discards:
            pile = sorted(Counter(card.name for card in player.discards).items())
            yield f"  Discards: {', '.join(name + f' ×{n}' * (n > 1) for name, n in pile)}"

    def _doings(self, microbe: Microbe) -> str:
        parts = ["STRESSED"] * microbe.stressed
        if self.wins_by_evolving(microbe) and not microbe.room:
            parts.append("FULL: CAN WIN")
        spent = self.current == microbe.owner == self.seat and not microbe.moves
        parts.append("done for this turn" if spent else _actions(microbe.actions))
        if microbe.mutations:
            parts.append(f"has {', '.join(attached.card.name for attached in microbe.mutations)}")
        return " | ".join(filter(None, parts))

    def _declared(self, move: Move) -> str:
        actor, target = (self.microbes.get(tag, tag) for tag in (move.microbe, move.target))
        if move.card:
            return f"{move.card.name} on {target} ({card_text(move.card)})"
        if move.kind == "evolve":
            return f"{actor} evolves"
        aim = move.food.card.name if move.food else target
        return f"{actor}{f' on {aim}' * bool(aim)} ({move.ability.text})"

    def question(self) -> str:
        rules = self.settings.turn
        match self.decision:
            case "toss":
                skips = self.settings.opening.skip_start_step
                return "Who goes first?" + " The first turn brings no DNA and no card." * skips
            case "mulligan":
                return "You have no tier 1 microbe. Mulligan?"
            case "unstress":
                price = "free" if self.free_unstress else f"{rules.unstress_cost} DNA"
                return f"Unstress a microbe, for {price}"
            case "respond" if self.stack:
                return "Respond with a mutation?"
            case "respond":
                step = "ends the turn" if self.closing else "goes on"
                return f"Play a mutation before your opponent {step}?"
            case "target" if self.aiming:
                card, actor = self.aiming.card, self.aiming.microbe
                return f"{card.name if card else self.microbes[actor]}: on which microbe? (u goes back)"
            case "energy" if card := self.stack[-1].move.card:
                return f"Pay {card.energy} energy from {self.stack[-1].move.target} for {card.name}?"
            case "take":
                return f"How much energy does {self.microbes[self.stack[-1].move.microbe]} take?"
            case "successor":
                return f"What does {self.microbes[self.stack[-1].move.microbe]} evolve into?"
            case "discard":
                return f"Discard down to {counted(rules.hand_limit, 'card')}"
        return f"Your main step, with {self.me.dna} DNA"

    def describe(self, action: Move, names: Sequence[str]) -> str:
        card = action.card
        match action.kind:
            case "aim":
                aimed = action.aimed(self.microbes)
                # A sole target is taken without asking, so it is named here.
                target = f" on {self._target(aimed[0])}" if len(aimed) == 1 else " on…"
                return (_playing(card) if card else _acting(action)) + target
            case "act" | "mutate" if action.target:
                return self._target(action)
            case "act":
                return _acting(action) + (f" on {food_text(action.food)}" if action.food else "")
            case "play" | "become" if card:
                return _playing(card)
            case "discard" if card:
                return f"Discard {card.name}"
            case "evolve":
                microbe = self.microbes[action.microbe]
                if self.wins_by_evolving(microbe):
                    return f"{microbe.tag} evolve, and WIN"
                payable = any(card.dna <= self.me.dna for card in self.successors(microbe))
                lack = "too little DNA" if self.successors(microbe) else "no card for it"
                return f"{microbe.tag} evolve" + f" ({lack})" * (not payable)
            case "unstress":
                return f"Unstress {self.microbes[action.microbe]}"
            case "take":
                return f"Take {action.amount} energy"
            case "end" if not self.owned(self.seat):
                return "End the turn, and lose"
        return _PLAIN_CHOICES[action.kind]

    def _target(self, move: Move) -> str:
        """The microbe, and what would become of it if nobody responded."""
        target = self.microbes[move.target]
        remarks = ["yours"] * (target.owner == self.seat)
        if move.card:
            remarks += _mutation_remarks(move.card, target)
        elif move.ability.attack:
            strength = self.microbes[move.microbe].strength
            remarks += [f"{strength} against {target.strength}", f"it {_fate(target)}"]
            if strength <= target.strength:
                remarks.append(
                    f"and {move.microbe} is stressed" if target.stressed else f"so is {move.microbe}"
                )
        elif move.ability.stress:
            remarks.append(f"it {_fate(target)}")
        return str(target) + f" ({', '.join(remarks)})" * bool(remarks)


def card_text(card: Card) -> str:
    """What a food or a mutation does."""
    if card.type == FOOD:
        limit = f" up to {card.max_counters}" if card.max_counters else ""
        growth = f", +{card.growth} a turn{limit}" if card.growth else ""
        return f"food with {counted(card.counters, 'counter')}{growth}"
    changes = (("strength", card.strength), ("tolerance", card.tolerance), ("evolve cost", card.evolve))
    effects = [f"{name} {change:+}" for name, change in changes if change]
    effects += [card.on_attach.text, *(f"new action [{action.text}]" for action in card.actions)]
    cost = f", host pays {card.energy} energy" * bool(card.energy)
    return f"mutation {card.mutation_strength}{cost}: {', '.join(filter(None, effects)) or 'no effect'}"


def food_text(food: Food) -> str:
    return f"{food.card.name} ({'stressed' if food.stressed else food.counters})"


def card_rows(cards: Iterable[Card]) -> Iterator[str]:
    """Each begins with the card's cost in DNA."""
    in_order = sorted(cards, key=lambda card: (card.type != MICROBE, card.type, card.tier))
    for card, copies in Counter(in_order).items():
        name = f"  ({card.dna}) {card.name}" + f" ×{copies}" * (copies > 1)
        if card.type == MICROBE:
            yield f"{name}: {_kind(card)}, strength {card.strength}, tolerance {card.tolerance}"
            yield _beneath(f"evolves for {card.evolve} energy", _actions(card.actions))
        else:
            yield f"{name}: {card_text(card)}"


def _kind(card: Card) -> str:
    return f"tier {card.tier} {card.phylum.replace('_', ' ')}"


def _actions(actions: Iterable[Ability]) -> str:
    return " | ".join(action.text for action in actions)


def _beneath(*parts: str) -> str:
    return " " * 6 + " | ".join(filter(None, parts))


def laid_out(lines: Iterable[str]) -> str:
    return "\n".join(row for line in lines for row in textwrap.wrap(line, WIDTH, subsequent_indent=" " * 8))


def _acting(move: Move) -> str:
    return f"{move.microbe} [{move.ability.text}]"


def _playing(card: Card) -> str:
    return f"Play {card.name} ({card.dna} DNA)"


def _mutation_remarks(card: Card, host: Microbe) -> list[str]:
    if not host.tolerates(card):
        return ["can't tolerate it"]
    if card.energy > host.energy:
        return ["can't pay the energy"]
    return [f"it {_fate(host)}"] * card.on_attach.stress


def _fate(microbe: Microbe) -> str:
    return "dies" if microbe.stressed else "is stressed"


def reference(settings: MicrobesSettings) -> str:
    turn, evolution = settings.turn, settings.evolution
    cards = sorted({card for deck in settings.pairing(0) for card in deck.cards})
    decks = ", ".join(deck.name for deck in settings.decks_in_use)
    rules = [
        f"Win by paying the evolve cost of a tier {evolution.winning_tier} microbe, or when your opponent "
        "ends a turn with no microbes or must draw from an empty deck.",
        f"Start step: gain {turn.dna} DNA, draw {turn.draw}, and unstress your food and "
        f"{counted(turn.free_unstress, 'microbe')}. More microbes cost {turn.unstress_cost} DNA each.",
        "Main step: play tier 1 microbes and food. Each unstressed microbe that isn't new has "
        f"{counted(turn.actions, 'action')}. End step: discard down to {turn.hand_limit}.",
        "Evolving is an action: pay the energy, then the DNA for a microbe from your hand that is of the "
        f"same phylum and {counted(evolution.step, 'tier')} higher.",
        "An attack stresses the defender, and the attacker too unless it is stronger. A microbe that is "
        "stressed twice dies.",
        "Eaten food loses a counter. With none it is stressed, and the next time discarded.",
        "Either player may play mutations on any microbe in a main step, within its tolerance. The last "
        "played is applied first. Stressing a microbe cancels its waiting action.",
        "You are provoked when your opponent evolves, mutates a microbe of yours, aims an action or is "
        "about to win by evolving.",
        "On the table, energy is shown out of the evolve cost, which is also the most that a microbe holds, "
        "and the strength of its mutations out of its tolerance.",
        f"The decks are {decks}. To choose yours and your opponent's, start with "
        "--seat 1 --set decks.use=YOURS,THEIRS.",
    ]
    phrases = [f"  {phrase}: {meaning}" for phrase, (_, meaning) in PHRASES.items()]
    lines = ["**Cards in these decks** (DNA cost)", *card_rows(cards), "**Phrases on cards**", *phrases]
    return laid_out([*lines, "**Rules**", *(f"  {rule}" for rule in rules)])
