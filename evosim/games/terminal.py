"""People at a game in the terminal. Each is shown only what their seat may know."""

from __future__ import annotations

import copy
import shutil
import sys
import textwrap
from collections.abc import Sequence
from typing import Any

import click

from evosim.games.game import Game
from evosim.games.interface import Action, Bot, State, View
from evosim.games.match import play_match, verdict
from evosim.games.rng import Rng
from evosim.games.settings import GameSettings
from evosim.games.text import BOLD

KEYS = "t table, h hint, u undo, ? rules, q quit"


class Left(Exception):
    """A person quit, or the input ended."""


class Terminal:
    """One game on one screen. `people` gives the names of those who play, by seat; bots take the rest."""

    def __init__(self, game: Game[Any], settings: GameSettings, people: dict[int, str], seed: int) -> None:
        self.game, self.settings, self.people, self.seed = game, settings, people, seed
        self.names = [people.get(seat, f"P{seat + 1} ({bot})") for seat, bot in enumerate(settings.players)]
        self.state = game.new_game(settings, seed, names=self.names)
        #: Whose secrets the screen may show. With several people, nobody's until one sits down.
        self.reader: int | None = next(iter(people)) if len(people) == 1 else None
        #: How many events each reader has been shown.
        self.read: dict[int | None, int] = {}
        #: The state before each of the reader's latest choices, while they can still be taken back.
        self.earlier: list[State[Any]] = []

    def play(self) -> None:
        bots: list[Bot] = [
            self if seat in self.people else self.game.bot(player, self.settings)
            for seat, player in enumerate(self.settings.players)
        ]
        show(f"**{self.game.title}**, seed {self.seed}: {', '.join(self.names)}")
        show(f"Choose by number, or type {KEYS}.")
        try:
            play_match(self.state, bots, (self.seed, 0), self._between_actions)
        except Left:
            show(f"\nYou left the game. --seed {self.seed} deals it again.")
            return
        self._catch_up()
        show("\n".join(verdict(self.state, self.game.turn_name)))

    def choose(self, view: View, actions: Sequence[Action], rng: Rng) -> Action:
        if view.seat != self.reader:
            self._hand_over(view.seat)
        labels = [view.describe(action, self.names) for action in actions]
        table = view.render(self.names)
        screen = (f"\n{table}\n\n" if table else "") + f"**{view.question()}**\n{menu(labels)}"
        show(screen)
        numbers = {str(number): action for number, action in enumerate(actions, 1)}
        while True:
            answer = ask(f"{self.names[view.seat]}, choose 1-{len(actions)}: ")
            if (number := answer.strip(".)").lstrip("0")) in numbers:
                self._remember(numbers[number])
                return numbers[number]
            if answer in ("u", "undo") and self.earlier:
                vars(self.state).update(vars(self.earlier.pop()))
                self.read[self.reader] = len(self.state.events)
                show("Taken back.")
                return self.choose(self.state.view(view.seat), self.state.legal_actions(), rng)
            if answer in ("u", "undo"):
                show("There is nothing that you can take back.")
            elif answer in ("t", "table"):
                show(screen)
            elif answer in ("?", "help", "rules"):
                show(f"\n{self.game.reference(self.settings)}\n")
            elif answer in ("h", "hint"):
                index = actions.index(self.game.bots["heuristic"].choose(view, actions, rng))
                show(f"The heuristic bot would choose {index + 1}: {labels[index]}")
            else:
                show(f"Type a number from 1 to {len(actions)}, or {KEYS}.")

    def _remember(self, action: Action) -> None:
        if self.state.reversible(action):
            self.earlier.append(copy.deepcopy(self.state, {id(self.settings): self.settings}))
        else:
            self.earlier.clear()

    def _between_actions(self) -> None:
        self._catch_up()
        first, *others = self.state.legal_actions()
        # A forced action is made without asking, so `_remember` never sees it.
        if self.state.seat != self.reader or not (others or self.state.reversible(first)):
            self.earlier.clear()

    def _hand_over(self, seat: int) -> None:
        if self.reader is not None:
            ask(f"\n{self.names[self.reader]}, press Enter to hide your cards. ")
            # The second code clears what has scrolled off the screen. Click drops both from a pipe.
            click.echo("\033[2J\033[3J\033[H", nl=False)
        ask(f"\nPass the keyboard to {self.names[seat]}, then press Enter. ")
        self.reader = seat
        self._catch_up()

    def _catch_up(self) -> None:
        for event in self.state.events[self.read.get(self.reader, 0) :]:
            line = event.seen_by(self.reader) if self.people else event.text
            if line or event.only is None:
                show(line)
        self.read[self.reader] = len(self.state.events)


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
