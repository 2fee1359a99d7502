"""The microbe card game as a model: setting up, then turns of a start, a main and an end step."""

from collections.abc import Mapping
from typing import Any, ClassVar

from evosim.games.game import Game
from evosim.games.interface import Bot, Records
from evosim.games.microbes.bots import Heuristic, standing
from evosim.games.microbes.pieces import DONE, DOZE, END, PASS, Food, Move
from evosim.games.microbes.rules import WIPED_OUT, MicrobesRules, Rule
from evosim.games.microbes.settings import MicrobesSettings
from evosim.games.microbes.view import MicrobesView, reference
from evosim.games.rng import Rng
from evosim.model_base import Columns

COLUMNS: dict[str, Columns] = {
    "summary": {"deck_1": "text", "deck_2": "text", "winning_deck": "text", "first_player_share": "float"},
    "seats": {"deck": "text", "opposing_deck": "text", "went_first": "bool", "mulligans": "int"},
    "cards": {"deck": "text"},
    "rules": {"seat": "seat", "rule": "text", "times": "int"},
}


class MicrobesState(MicrobesRules):
    telling_lead = 5.0

    def set_up(self) -> None:
        for seat, side in enumerate(self.sides):
            shuffled = self.rng.shuffled(side.deck_list.cards)
            side.deck = [card for card in shuffled if (seat, card.name) != self.denied]
            self.tell("{who} has the deck {}.", seat, side.deck_list.name)
        if self.settings.opening.toss:
            self.ask(self.rng.below(2), "toss")
            self.tell("{who} wins the toss.", self.seat)
        else:
            self._deal(first=0)

    def options(self) -> list[Move]:
        match self.decision:
            case "main":
                return [*self.main_moves(), END]
            case "respond":
                return [DOZE, PASS, *self.mutations()]
            case "target" if self.aiming:
                targets = [*sorted(self.owned(1 - self.seat)), *sorted(self.owned(self.seat))]
                return self.aiming.aimed(microbe.tag for microbe in targets)
            case "unstress":
                moves = [Move("unstress", microbe=tag) for tag in self._stressed()]
                return moves if self.free_unstress else [*moves, DONE]
            case "discard":
                return [Move("discard", card) for card in dict.fromkeys(self.sides[self.seat].hand)]
            case "toss":
                return [Move("go_first"), Move("go_second")]
            case "mulligan":
                return [Move("mulligan"), Move("keep")]
        return self.answers()

    def perform(self, action: Move) -> None:
        seat = self.seat
        match action.kind:
            case "pass" | "doze":
                self.sides[seat].dozing = action.kind == "doze"
                self._offer_responses(self.waiting)
            case "aim":
                self.aiming = action
                self.ask(seat, "target")
            case "act" | "evolve" | "mutate":
                self.aiming = None
                getattr(self, action.kind)(action)
                self._carry_on()
            case "play" if action.card:
                self.play(action.card)
                self._carry_on()
            case "end":
                self.closing = True
                self._offer_responses((1 - seat,))
            case "unstress":
                self._recover(action.microbe)
                self._offer_recovery()
            case "done":
                self._carry_on()
            case "discard" if action.card:
                self.take_from_hand(seat, action.card)
                self.discard(seat, action.card)
                self.note(seat, Rule.HAND_LIMIT)
                self.tell("{who} discards {}, for the hand limit.", seat, action.card.name)
                self._end_step()
            case "go_first" | "go_second":
                self.note(seat, Rule.FIRST_CHOSEN if action.kind == "go_first" else Rule.SECOND_CHOSEN)
                self._deal(first=seat if action.kind == "go_first" else 1 - seat)
            case "mulligan":
                self._mulligan()
                self._offer_mulligans((seat, *self.waiting))
            case "keep":
                self.note(seat, Rule.MULLIGAN_DECLINED)
                self._offer_mulligans(self.waiting)
            case _:
                self.apply_top(action)
                self._carry_on()

    def _deal(self, first: int) -> None:
        self.first = self.current = first
        self.tell("{who} goes first.", first)
        for seat in (first, 1 - first):
            self.draw(seat, self.settings.opening.hand)
        self._offer_mulligans((first, 1 - first))

    def _offer_mulligans(self, seats: tuple[int, ...]) -> None:
        for index, seat in enumerate(seats):
            if not any(card.tier == 1 for card in self.sides[seat].hand):
                self.waiting = seats[index + 1 :]
                return self.ask(seat, "mulligan")
        self.waiting = ()
        return self._start_step(self.first)

    def _mulligan(self) -> None:
        seat, side = self.seat, self.sides[self.seat]
        self.note(seat, Rule.MULLIGAN)
        self.note(seat, Rule.MULLIGAN_AGAIN, side.shown)
        cards = ", ".join(card.name for card in side.hand)
        self.tell("{who} shows a hand with no tier 1 microbe, and puts it under the deck: {}.", seat, cards)
        side.deck[:0], side.shown, side.hand = side.hand, side.shown + len(side.hand), ()
        self.draw(seat, self.settings.opening.mulligan_hand)

    def _start_step(self, seat: int) -> None:
        if not self.begin_turn():
            return
        numbers, side = self.settings.turn, self.sides[seat]
        self.current = seat
        self.tell("\n**Turn {}**: {who}", seat, self.turn)
        for microbe in self.owned(seat):
            self.put(microbe._replace(moves=numbers.actions))
        if self.turn > 1 or not self.settings.opening.skip_start_step:
            if numbers.dna:
                self.change_dna(seat, numbers.dna)
            self.draw(seat, numbers.draw)
            if self.result:
                return
            side.food = tuple([self._refreshed(food) for food in side.food])
            self.free_unstress = numbers.free_unstress
        self._offer_recovery()

    def _refreshed(self, food: Food) -> Food:
        card, seat = food.card, self.current
        counters = food.counters + card.growth
        counters = min(counters, card.max_counters or counters)
        if food.stressed:
            self.note(seat, Rule.FOOD_UNSTRESS)
            self.tell("  {} recovers.", seat, card.name)
        if counters > food.counters:
            self.note(seat, Rule.FOOD_GROWTH)
            self.tell("  The counters on {} grow to {}.", seat, card.name, counters)
        return Food(card, counters)

    def _stressed(self) -> list[str]:
        return [microbe.tag for microbe in self.owned(self.current) if microbe.stressed]

    def _offer_recovery(self) -> None:
        can_pay = self.sides[self.current].dna >= self.settings.turn.unstress_cost
        if self._stressed() and (self.free_unstress or can_pay):
            self.ask(self.current, "unstress")
        else:
            self.free_unstress = 0
            self._carry_on()

    def _recover(self, tag: str) -> None:
        self.note(self.current, Rule.FREE_UNSTRESS if self.free_unstress else Rule.PAID_UNSTRESS)
        if self.free_unstress:
            self.free_unstress -= 1
        else:
            self.sides[self.current].dna -= self.settings.turn.unstress_cost
            self.tell("  {who} pays {} DNA.", self.current, self.settings.turn.unstress_cost)
        self.unstress(tag)

    def _carry_on(self) -> None:
        """Go on with the main step. Whenever anything has happened, there is a chance to play a mutation."""
        if self.result:
            return
        self.closing = False
        if self.stack:
            player = self.stack[-1].seat
            self._offer_responses((1 - player, player))
        else:
            self._offer_responses((1 - self.current,))

    def _offer_responses(self, seats: tuple[int, ...]) -> None:
        for index, seat in enumerate(seats):
            if self.may_respond(seat):
                self.waiting = seats[index + 1 :]
                return self.ask(seat, "respond")
        self.waiting = ()
        if not self.stack:
            return self._end_step() if self.closing else self.ask(self.current, "main")
        if question := self.next_question():
            return self.ask(*question)
        self.apply_top(PASS)
        return self._carry_on()

    def _end_step(self) -> None:
        seat, self.closing = self.current, False
        if not self.owned(seat):
            self.tell("{who} ends the turn with no microbes.", seat)
            self.finish([1 - seat], WIPED_OUT)
        elif len(self.sides[seat].hand) > self.settings.turn.hand_limit:
            self.ask(seat, "discard")
        else:
            self._start_step(1 - seat)

    def view(self, seat: int) -> MicrobesView:
        return MicrobesView(
            *self.face_up(),
            seat=seat,
            players=tuple([side.in_public() for side in self.sides]),
            hand=self.sides[seat].hand,
            microbes=self.microbes.copy(),
            aiming=self.aiming if seat == self.seat else None,
            dozing=self.sides[seat].dozing,
        )

    def reversible(self, action: Move) -> bool:
        # After any other move the opponent may respond, and whether they do tells of their hand.
        return action.kind == "aim"

    def scores(self) -> list[int]:
        """The game has no points, so this is the sum of the tiers in play."""
        return [sum(microbe.card.tier for microbe in self.owned(seat)) for seat in range(self.seats)]

    def prospects(self) -> list[float]:
        return [standing(self.view(seat)) for seat in range(self.seats)]

    def records(self) -> Records:
        assert self.result
        decks = [side.deck_list.name for side in self.sides]
        summary = {
            "deck_1": decks[0],
            "deck_2": decks[1],
            "winning_deck": next((decks[seat] for seat in self.result.winners), None),
            "first_player_share": self.result.share(self.first),
        }
        seats = [
            {
                "deck": decks[seat],
                "opposing_deck": decks[1 - seat],
                "went_first": seat == self.first,
                "mulligans": self.tally[seat, Rule.MULLIGAN],
            }
            for seat in range(self.seats)
        ]
        cards = [{"deck": decks[seat]} for seat, _ in sorted(self.uses)]
        counts = sorted(self.tally.items())
        counted = [{"seat": seat, "rule": rule.value, "times": times} for (seat, rule), times in counts]
        return {"summary": [summary], "seats": seats, "cards": cards, "rules": counted}

    def fill_in(self, view: MicrobesView, rng: Rng) -> None:
        self.microbes, self.aiming = view.microbes.copy(), view.aiming
        for seat, (side, player) in enumerate(zip(self.sides, view.players, strict=True)):
            unseen = rng.shuffled(view.unseen(seat))
            if seat == view.seat:
                side.hand, side.dozing = view.hand, view.dozing
            else:
                side.hand = tuple(sorted(unseen.pop() for _ in range(player.hand_size)))
            side.deck_list = player.deck_list
            side.deck, side.shown = [*player.bottom, *unseen], len(player.bottom)
            side.dna, side.food, side.discards = player.dna, player.food, player.discards


class Microbes(Game[MicrobesSettings]):
    name = "microbes"
    title = "Evolve"
    version = 1
    settings = MicrobesSettings
    state = MicrobesState
    own_columns = COLUMNS
    reference = staticmethod(reference)
    # A toss decides who starts, so the first seat is not the first player.
    headline = ("length", "first_player_share", "capped")
    bots: ClassVar[Mapping[str, Bot]] = {"heuristic": Heuristic()}
    seat_seconds = 0.012
    search_seconds = 8.0

    def card_names(self, settings: MicrobesSettings) -> list[str]:
        return sorted({card.name for deck in settings.decks_in_use for card in deck.cards})

    def in_words(self, key: str, value: Any) -> str | None:
        card, _, number = key.removeprefix("cards.changes.").rpartition(".")
        if key.startswith("cards.changes.") and isinstance(value, int):
            return f"the card {card} has {number.replace('dna', 'DNA cost').replace('_', ' ')} {value}"
        return super().in_words(key, value)

    def searches(self, view: MicrobesView) -> bool:
        # A short play-out can't judge the opening or a discard, and an idle chance to mutate comes again.
        idle = view.current != view.seat and not view.stack
        return view.turn > 0 and view.decision != "discard" and not idle


MODEL = Microbes()
