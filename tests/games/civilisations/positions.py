"""Positions to work by hand, with loaded dice."""

from evosim.config.resolve import read_settings
from evosim.games.civilisations.catalogue import COLUMNS
from evosim.games.civilisations.model import MODEL
from evosim.games.civilisations.moves import Move, Step

NAMES = ("Ada", "Ben", "Cy", "Di")
NEEDS_MET = ("Bread trees", "Hide clothing", "Huts")
#: Faces for a roll that succeeds, and for one of three or more dice that fails.
LOW, HIGH = 1, 6


class LoadedDice:
    def __init__(self, faces):
        self.faces = list(faces)

    def roll(self, dice):
        assert dice <= len(self.faces), f"{dice} dice were rolled, but {len(self.faces)} were expected"
        thrown, self.faces = self.faces[:dice], self.faces[dice:]
        return thrown


def new_game(seats=2, **config):
    settings = read_settings(MODEL.settings, {"players": ["random"] * seats, **config})
    return MODEL.new_game(settings, names=NAMES[:seats])


def settled(seats=2, homes=None, **config):
    """Generation 1, with the Edens side by side on a plain unless `homes` gives other squares."""
    state = new_game(seats, **{"map": ["PPPP"], **config})
    for home in homes or range(seats):
        state.apply(Move("settle", home))
    return state


def neighbours(seats=2, **config):
    """Peoples out of Eden, who have met."""
    state = settled(seats, **config)
    for seat in range(seats):
        state.change(seat, in_eden=False, met=tuple(int(other != seat) for other in range(seats)))
    return state


def teach(state, seat, *names):
    for name in names:
        item, people = state.catalogue[name], state.peoples[seat]
        state.change(seat, known=people.known | item.bit, culture=people.culture.plus(item.effects))


def column(name, seat=0):
    return Step("column", seat, what=COLUMNS.index(name))


def play(state, step, *moves, dice=()):
    """Go to one step of a generation, make the moves, and check that exactly these dice were rolled.

    A string stands for the event, the development or the decree of that name.
    """
    state.rng = LoadedDice(dice)
    state.agenda = ()
    state.next_up(Step(step) if isinstance(step, str) else step, *(Step("births", s) for s in state.living))
    state._legal = None
    state.advance()
    for move in moves:
        state.apply(state.catalogue[move].move if isinstance(move, str) else move)
    assert not state.rng.faces, "some dice were not rolled"


def offered(state, step):
    """The legal moves at a step, with developments and decrees by name."""
    play(state, step)
    named = {item.move: item.entry.name for item in state.catalogue.all}
    return [named.get(move, move) for move in state.legal_actions()]


def roll(state, move, seat=0):
    return str(state.roll_for(seat, state.catalogue[move].move if isinstance(move, str) else move))


def knows(state, seat, name):
    return bool(state.peoples[seat].known & state.catalogue[name].bit)


def sexes(state, seat=0):
    return state.peoples[seat].males, state.peoples[seat].females


def populations(state):
    return [people.population for people in state.peoples]
