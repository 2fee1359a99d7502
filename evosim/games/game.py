"""A game as a model: one replicate is one game between bots."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from operator import attrgetter
from types import SimpleNamespace
from typing import Any, ClassVar

import pyarrow as pa

from evosim.config.errors import ConfigError, unknown
from evosim.config.schema import shape_of
from evosim.games.bots import RandomBot, SearchBot, play_match, seating, verdict
from evosim.games.interface import TURN_CAP, Bot, S, Setup, State
from evosim.games.rng import Rng
from evosim.games.settings import OwnBot, Player
from evosim.games.text import counted, without_bold
from evosim.model_base import Columns, Cost, Model, Outcome, Request, arrow_schema
from evosim.models import MODELS, find_model, model_names
from evosim.report.words import as_words, listed, quoted

Rows = Sequence[Mapping[str, Any]]

#: Beside the usual types, a column can be a `seat`: given from 0 (or None), and stored from 1.
COLUMNS: dict[str, Columns] = {
    "summary": {
        "seat_count": "int",
        "length": "int",
        "actions": "int",
        "ending": "text",
        "capped": "bool",
        "winner": "text",
        "winning_seat": "seat",
        "first_seat_share": "float",
        "top_score": "float",
        "margin": "float",
    },
    "seats": {"seat": "seat", "bot": "text", "score": "float", "won": "bool", "win_share": "float"},
    "cards": {"seat": "seat", "bot": "text", "card": "text", "uses": "int", "win_share": "float"},
}
TRANSCRIPT: Columns = {"turn": "int", "text": "text"}


def game_names() -> list[str]:
    """The built-in games are found without importing any model."""
    built_in = [name for name, module in MODELS.items() if module.startswith(f"{__package__}.")]
    plugins = [name for name in model_names() if name not in MODELS and isinstance(find_model(name), Game)]
    return built_in + plugins


class Game(Model[S]):
    """Subclass this, and name an instance `MODEL`."""

    headline: tuple[str, ...] = ("length", "top_score", "margin", "first_seat_share", "capped")
    title: ClassVar[str]
    #: The rules. A game that has its own `start` needn't name them.
    state: Callable[[S, Setup], State[S]]
    #: What `State.turn` counts, and the unit of `length`.
    turn_name: ClassVar[str] = "turn"
    #: Whether seats know things that others don't, so that people at one keyboard must take turns to look.
    has_secrets: ClassVar[bool] = True
    #: `heuristic`, and each style that the settings' `Bots` names. They keep nothing between decisions.
    bots: ClassVar[Mapping[str, Bot]]
    #: Rough time for one seat of one game between heuristic bots, and for a seat with the default search.
    seat_seconds: ClassVar[float] = 0.01
    search_seconds: ClassVar[float] = 5.0
    #: Settings that change what a card is worth, but whose defaults `bots` take for granted. Each has the
    #: bot that does adapt to it, if any does.
    unread: ClassVar[Mapping[str, str | None]] = {}
    #: The game's own tables, and its own columns of `summary` and `seats`. `State.records` fills them.
    own_columns: ClassVar[Mapping[str, Columns]] = {}

    def start(self, settings: S, setup: Setup) -> State[S]:
        """A new game, dealt and resting at its first decision."""
        state = self.state(settings, setup)
        state.set_up()
        return state

    @abstractmethod
    def card_names(self, settings: S) -> Sequence[str]:
        """Every name that `State.uses` may count, so that a report can list the cards nobody used."""

    @abstractmethod
    def reference(self, settings: S) -> str:
        """The rules and cards in brief, for a person who types `?`."""

    def extra_columns(self, settings: S) -> Mapping[str, Columns]:
        """For a game whose `own_columns` depend on its settings."""
        return self.own_columns

    def searches(self, view: Any) -> bool:
        """Whether play-outs can help with this decision. If not, `search` plays as `heuristic` does."""
        return True

    def bot(self, player: Player, settings: S) -> Bot:
        if isinstance(player, OwnBot):
            return SimpleNamespace(choose=player.fresh())
        if player == "search":
            return SearchBot(self.bots["heuristic"], settings.search, self.searches)
        return RandomBot() if player == "random" else self.bots[player]

    def new_game(self, settings: S, seed: int = 0, replicate: int = 0, names: Sequence[str] = ()) -> State[S]:
        self.check(settings)
        denied = (replicate % len(settings.players), settings.denied) if settings.denied else None
        return self.start(settings, Setup(Rng(seed, replicate, "table"), replicate, tuple(names), denied))

    def check(self, settings: S) -> None:
        if settings.denied and settings.denied not in (names := self.card_names(settings)):
            raise ConfigError(f"denied: {unknown('card', settings.denied, names)}")

    def columns(self, settings: S) -> Mapping[str, Columns]:
        self.check(settings)
        return {name: _stored(columns) for name, columns in self._declared(settings).items()}

    def cost(self, settings: S) -> Cost:
        usual = self.settings.model_fields["search"].default
        effort = settings.search.playouts / usual.playouts * settings.search.horizon / usual.horizon
        seats, searchers = len(settings.players), settings.players.count("search")
        return Cost(seats * self.seat_seconds + searchers * effort * self.search_seconds, 100 + 100 * seats)

    def sections(self, study: Any) -> Iterable[Any]:
        """Those of the module `report` beside the game's model, or else the balance study alone."""
        if _tries_cards(study):
            return import_module("evosim.games.report.strength").sections(study)
        own = f"{type(self).__module__.rpartition('.')[0]}.report"
        module = own if own[0] != "." and find_spec(own) else "evosim.games.report"
        return import_module(module).sections(study)

    def warnings(self, study: Any) -> Iterator[str]:
        """Of numbers that differ from the published ones, where a bot at the table can't read them."""
        published = self.settings() if self.unread else None
        found: dict[str | None, tuple[set[str], set[str]]] = {}
        for settings in study.settings.values() if published else ():
            for key, reader in self.unread.items():
                blind = {str(bot) for bot in settings.players if bot in self.bots and bot != reader}
                if blind and attrgetter(key)(settings) != attrgetter(key)(published):
                    keys, bots = found.setdefault(reader, (set(), set()))
                    keys.add(key)
                    bots.update(blind)
        for reader, (keys, bots) in found.items():
            cure = f" For players who adapt, use the bot “{reader}”." if reader else ""
            yield (
                f"This study changes {listed(sorted(keys))}, which {listed(sorted(bots))} can't read: "
                f"the cards are played as if nothing had changed.{cure}"
            )

    def in_words(self, key: str, value: Any) -> str | None:
        """A number or a switch goes by its help, since keys such as `turn.dna` are too terse to read."""
        if key == "players":
            return f"the bots are {as_words(list(map(str, value)))}"
        shape = dict(shape_of(self.settings).leaves()).get(key)
        if shape is None or not isinstance(value, int | float):
            return None
        default = attrgetter(key)(self.settings.model_construct())
        usual = "" if default in (None, value) else f" (by default {as_words(default)})"
        return f"{quoted(re.split(r'[.;:]', shape.description)[0])} is {as_words(value)}{usual}"

    def methods(self, study: Any) -> Iterator[str]:
        from evosim.report.methods import given_settings

        tables = {tuple(map(str, settings.players)) for settings in study.settings.values()}
        same = len(tables) == 1
        who = f"the bots {as_words(list(next(iter(tables))))}" if same else "the bots that its case names"
        yield f"A replicate was one game of {self.title} between {who}."
        yield "They moved one seat on with each replicate, and a shared win was split."
        if capped := int(study.summary["capped"].sum()):
            yield f"The turn cap stopped {counted(capped, 'game')}, which nobody won."
        if _tries_cards(study):
            yield (
                "A denied card was kept from the first of those bots. Its strength has Bonett and Price's "
                "interval for paired shares, and was called clear only after Bonferroni's correction."
            )
        else:
            yield (
                "A card's edge compares each bot's seats with and without it, with Mantel and Haenszel's "
                "weights and Newcombe's interval. Seats, bots and cards were said to stand out only after "
                "Bonferroni's correction, seats and bots by exact binomial tests."
            )
        yield from given_settings(study, ["players"] * same)

    def simulate(self, settings: S, request: Request) -> Outcome:
        players = seating(settings.players, request.replicate)
        labels = [str(player) for player in players]
        names = [f"P{seat} ({label})" for seat, label in enumerate(labels, 1)] if request.detailed else []
        state = self.new_game(settings, request.seed, request.replicate, names)
        play_match(
            state,
            [self.bot(player, settings) for player in players],
            (request.seed, request.replicate),
            lambda: request.progress(state.turn / (settings.turn_cap + 1)),
        )
        declared = self._declared(settings)
        rows = _rows(state, labels)
        if request.detailed:
            declared["transcript"] = TRANSCRIPT
            rows["transcript"] = self._transcript(state)
        tables = {name: _batch(columns, rows.get(name, ())) for name, columns in declared.items()}
        return Outcome(tables.pop("summary").to_pylist()[0], tables)

    def _declared(self, settings: S) -> dict[str, Columns]:
        extra = self.extra_columns(settings)
        return {name: {**COLUMNS.get(name, {}), **extra.get(name, {})} for name in (*COLUMNS, *extra)}

    def _transcript(self, state: State[S]) -> Rows:
        lines = [(0, f"{self.title}: {', '.join(state.names)}")]
        lines += [(event.turn, event.text) for event in state.events]
        lines += [(state.turn, line) for line in verdict(state, self.turn_name)]
        return [{"turn": turn, "text": without_bold(text)} for turn, text in lines]


def _tries_cards(study: Any) -> bool:
    """Whether the study is the sweep that `evosim cards` makes."""
    return list(study.axes) == ["denied"] and study.summary["denied"].isna().any()


def _rows(state: State[Any], labels: Sequence[str]) -> dict[str, Rows]:
    result, scores = state.result, state.scores()
    assert result is not None
    sole = result.winners[0] if len(result.winners) == 1 else None
    best, second = sorted(scores, reverse=True)[:2]
    summary = {
        "seat_count": state.seats,
        "length": state.turn,
        "actions": len(state.choices),
        "ending": result.ending,
        "capped": result.ending == TURN_CAP,
        "winner": None if sole is None else labels[sole],
        "winning_seat": sole,
        "first_seat_share": result.share(0),
        "top_score": best,
        "margin": best - second,
    }
    seats = [
        {"seat": s, "bot": bot, "score": scores[s], "won": s in result.winners, "win_share": result.share(s)}
        for s, bot in enumerate(labels)
    ]
    cards = [seats[seat] | {"card": card, "uses": uses} for (seat, card), uses in sorted(state.uses.items())]
    rows: dict[str, Rows] = {"summary": [summary], "seats": seats, "cards": cards}
    for name, own in state.records().items():
        rows[name] = [{**a, **b} for a, b in zip(rows[name], own, strict=True)] if name in rows else own
    return rows


def _stored(columns: Columns) -> Columns:
    return {
        name: kind if kind != "seat" else "int" if name == "seat" else "int?"
        for name, kind in columns.items()
    }


def _batch(columns: Columns, rows: Rows) -> pa.RecordBatch:
    values = {name: [row[name] for row in rows] for name in columns}
    for name, kind in columns.items():
        if kind == "seat":
            values[name] = [None if seat is None else seat + 1 for seat in values[name]]
    return pa.RecordBatch.from_pydict(values, arrow_schema(_stored(columns)))
