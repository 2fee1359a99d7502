"""Random games with every promise of the interface checked. `hooks` is tests/games/<model>/hooks.py."""

import copy
import pickle

from evosim.games.rng import Rng

MOST_ACTIONS = 200_000
#: Copying a state is slow, so views are examined at about this many decisions of a game.
EXAMINED = 2


def play_checked(game, hooks, settings, seed):
    """Play one random game. Returns its last state, and how often `disturb` really changed something."""
    rng = Rng(seed, "random play")
    state = game.new_game(settings, seed, replicate=seed)
    stock = hooks.inventory(state)
    disturbed = 0
    for step in range(MOST_ACTIONS):
        hooks.check(state)
        if state.result:
            break
        actions = state.legal_actions()
        assert 0 <= state.seat < state.seats
        assert len(set(actions)) == len(actions) > 0
        # Ever more rarely, so that long and short games cost about the same.
        if rng.random() < EXAMINED / (4 * step + 20):
            disturbed += examine_views(state, hooks, rng)
        state.apply(rng.choice(actions))
        assert hooks.inventory(state) == stock
    assert state.result, "the game never ended"
    assert state.turn <= settings.turn_cap
    assert not state.legal_actions()
    assert {card for _, card in state.uses} <= set(game.card_names(settings))
    return state, disturbed


def examine_views(state, hooks, rng):
    view = state.view(state.seat)
    guessed = view.guess(rng)
    assert (guessed.seat, guessed.turn) == (state.seat, state.turn)
    assert guessed.view(state.seat) == view
    assert guessed.legal_actions() == state.legal_actions()
    hooks.check(guessed)
    if hooks.disturb is None:
        return False

    seat = rng.below(state.seats)
    twin = copy.deepcopy(state, {id(state.settings): state.settings, id(state.rng): state.rng})
    before = pickle.dumps({**vars(twin), "settings": None, "rng": None})
    hooks.disturb(twin, seat, rng)
    assert twin.view(seat) == state.view(seat), "the view shows something hidden"
    if seat == state.seat:
        assert tuple(twin.options()) == state.legal_actions(), "the actions show something hidden"
    return pickle.dumps({**vars(twin), "settings": None, "rng": None}) != before
