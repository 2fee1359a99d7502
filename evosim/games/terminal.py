"""People at a game in the terminal. Each is shown only what their seat may know."""

import copy
import re
import shlex
import shutil
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from evosim.config.errors import ConfigError
from evosim.games.bots import play_match, verdict
from evosim.games.game import Game
from evosim.games.interface import Action, Bot, State, View
from evosim.games.rng import Rng
from evosim.games.saved_games import SavedGame
from evosim.games.settings import GameSettings
from evosim.games.text import BOLD

KEYS = "t table, h hint, a auto, u undo, s save, ? rules, q quit"
#: More lines of news than this are worth a pause, if the table would push them off the screen.
_GLANCE = 5


class Left(Exception):
    """A person quit, or the input ended."""


class Terminal:
    """One game on one screen. `people` gives the names of those who play, by seat; bots take the rest."""

    def __init__(
        self,
        game: Game[Any],
        settings: GameSettings,
        people: dict[int, str],
        seed: int,
        file: Path | None = None,
    ) -> None:
        self.file = file or Path(f"{game.name}-{seed}.json")
        self.game, self.settings, self.people, self.seed = game, settings, people, seed
        self.names = [people.get(seat, f"P{seat + 1} ({bot})") for seat, bot in enumerate(settings.players)]
        self.state = game.new_game(settings, seed, names=self.names)
        #: Whose secrets the screen may show. With several people, nobody's until one sits down.
        self.reader: int | None = next(iter(people)) if len(people) == 1 else None
        #: How many events each reader has been shown.
        self.read: dict[int | None, int] = {}
        #: The state before each of the reader's latest choices, while they can still be taken back.
        self.earlier: list[State[Any]] = []
        #: By seat, the turn that a person has left to the heuristic bot.
        self.handed_off: dict[int, int] = {}
        #: Lines of the transcript shown since the last question.
        self.news = 0

    def play(self, replayed: Sequence[int] = ()) -> None:
        """`replayed` is a saved history, whose news is shown again."""
        bots: list[Bot] = [
            self if seat in self.people else self.game.bot(player, self.settings)
            for seat, player in enumerate(self.settings.players)
        ]
        show(f"**{self.game.title}**, seed {self.seed}: {', '.join(self.names)}")
        show(f"Choose by number, or by words from a choice.\nKeys: {KEYS}.")
        try:
            play_match(self.state, bots, (self.seed, 0), self._between_actions, self.people, replayed)
        except Left:
            show(f"\nYou left the game. --seed {self.seed} deals it again.")
            return
        self._catch_up()
        show("\n".join(verdict(self.state, self.game.turn_name)))

    def choose(self, view: View, actions: Sequence[Action], rng: Rng) -> Action:
        if (standing := view.standing_answer()) is not None:
            return self._allow_undo(standing)
        if self.handed_off.get(view.seat) == self.state.turn:
            self.earlier.clear()
            return self.game.bots["heuristic"].choose(view, actions, rng)
        if view.seat != self.reader:
            self._hand_over(view.seat)
        labels = [view.describe(action, self.names) for action in actions]
        table = view.render(self.names)
        screen = (f"\n{table}\n\n" if table else "") + f"**{view.question()}**\n{menu(labels)}"
        self._pause_before(screen)
        show(screen)
        numbers = {str(number): action for number, action in enumerate(actions, 1)}
        while True:
            answer = ask(f"{self.names[view.seat]}, choose 1-{len(actions)}: ")
            if (number := answer.strip(".)").lstrip("0")) in numbers:
                return self._allow_undo(numbers[number])
            if answer in ("a", "auto"):
                show(f"The heuristic bot plays for you until the end of this {self.game.turn_name}.")
                self.handed_off[view.seat] = self.state.turn
                return self.choose(view, actions, rng)
            if answer in ("u", "undo") and self.earlier:
                vars(self.state).update(vars(self.earlier.pop()))
                self.read[self.reader] = len(self.state.events)
                show("Taken back.")
                return self.choose(self.state.view(view.seat), self.state.legal_actions(), rng)
            if answer in ("u", "undo"):
                show("There is nothing that you can take back.")
            elif answer in ("s", "save"):
                self._save()
            elif answer in ("t", "table"):
                show(screen)
            elif answer in ("?", "help", "rules"):
                show(f"\n{self.game.reference(self.settings)}\n")
            elif answer in ("h", "hint"):
                index = actions.index(self.game.bots["heuristic"].choose(view, actions, rng))
                show(f"The heuristic bot would choose {index + 1}: {_brief(labels[index])}")
            elif len(fitting := matches(answer, labels)) == 1:
                return self._allow_undo(actions[fitting[0]])
            elif fitting:
                show("Which of these?\n" + "\n".join(f"{i + 1:>3}  {labels[i]}" for i in fitting))
            else:
                show(f"Type a number from 1 to {len(actions)}, or {KEYS}.")

    def _save(self) -> None:
        saved = SavedGame.of(self.game, self.settings, self.seed, self.people, self.state.choices)
        try:
            saved.write(self.file)
        except (ConfigError, OSError) as error:
            show(f"Not saved: {error}")
        else:
            command = f"evosim play {self.game.name} --resume {shlex.quote(str(self.file))}"
            click.echo(f"Saved. To go on: {command}")

    def _pause_before(self, screen: str) -> None:
        hidden = self.news + screen.count("\n") + 2 > shutil.get_terminal_size().lines
        if self.news > _GLANCE and hidden and sys.stdin.isatty():
            ask("(Press Enter for the table.) ")
        self.news = 0

    def _allow_undo(self, action: Action) -> Action:
        if self.state.reversible(action):
            self.earlier.append(copy.deepcopy(self.state, {id(self.settings): self.settings}))
        else:
            self.earlier.clear()
        return action

    def _between_actions(self) -> None:
        self._catch_up()
        first, *others = self.state.legal_actions()
        # A forced action is made without asking, so `_allow_undo` never sees it.
        if self.state.seat != self.reader or not (others or self.state.reversible(first)):
            self.earlier.clear()

    def _hand_over(self, seat: int) -> None:
        if not self.game.has_secrets:
            self.read[seat], self.reader = self.read.get(self.reader, 0), seat
            return
        if self.reader is not None:
            ask(f"\n{self.names[self.reader]}, press Enter to hide your cards. ")
            # The second code clears what has scrolled off the screen. Click drops both from a pipe.
            click.echo("\033[2J\033[3J\033[H", nl=False)
        ask(f"\nPass the keyboard to {self.names[seat]}, then press Enter. ")
        self.reader, self.news = seat, 0
        self._catch_up()

    def _catch_up(self) -> None:
        for event in self.state.events[self.read.get(self.reader, 0) :]:
            line = event.seen_by(self.reader) if self.people else event.text
            if line or event.only is None:
                show(line)
                self.news += 1 + line.count("\n")
        self.read[self.reader] = len(self.state.events)


def matches(answer: str, labels: Sequence[str]) -> list[int]:
    """The choices in which each typed word starts some word. A remark in its own column doesn't count."""
    typed = _words(answer)
    if len(answer) < 2 or not any(letter.isalpha() for letter in answer):
        return []
    choices = [_words(_brief(label)) for label in labels]
    exact = [index for index, words in enumerate(choices) if words == typed]
    return exact or [
        index
        for index, words in enumerate(choices)
        if all(any(word.startswith(start) for word in words) for start in typed)
    ]


def _words(text: str) -> list[str]:
    return re.findall(r"(?<!\w)-?\w+", text.casefold().replace("_", " "))


def _brief(label: str) -> str:
    return label.strip().partition("  ")[0]


def menu(labels: Sequence[str]) -> str:
    """Numbered choices, in as many columns as fit once the list is long."""
    cells = [f"{number:>3}  {label}" for number, label in enumerate(labels, 1)]
    width = max(map(len, cells)) + 1
    columns = max(1, shutil.get_terminal_size().columns // width) if len(cells) > 8 else 1
    height = -(-len(cells) // columns)
    return "\n".join("".join(c.ljust(width) for c in cells[row::height]).rstrip() for row in range(height))


def show(text: str) -> None:
    width = shutil.get_terminal_size().columns
    for line in text.split("\n"):
        if len(line) - 4 * len(BOLD.findall(line)) > width:
            indent = " " * (len(line) - len(line.lstrip()) + 4)
            line = textwrap.fill(line, width, subsequent_indent=indent)
        first, *rest = line.split("\n")
        click.echo("\n".join([BOLD.sub(lambda match: click.style(match[1], bold=True), first), *rest]))


def ask(prompt: str) -> str:
    click.echo(prompt, nl=False)
    line = sys.stdin.readline()
    if not sys.stdin.isatty():
        click.echo(line.strip())
    answer = line.strip().casefold()
    if not line or answer in ("q", "quit", "exit"):
        raise Left
    return answer
