"""What the shared random-play test needs to know of the microbe game."""

from collections import Counter

RANDOM = {"players": ["random", "random"]}
CONFIGS = [
    RANDOM,
    # Plenty of DNA and cards make for crowded tables and tall stacks of responses.
    {**RANDOM, "opening.dna": 30, "opening.hand": 15, "turn.hand_limit": 12, "turn.actions": 2},
    {
        **RANDOM,
        "opening": {"hand": 2, "mulligan_hand": 3, "toss": False, "skip_start_step": False},
        "turn": {"draw": 3, "free_unstress": 0, "unstress_cost": 0, "counters_consumed": 2, "hand_limit": 2},
        "evolution": {"step": 2, "winning_tier": 2},
    },
]
GAMES = 18


def cards_of(state, seat):
    side = state.sides[seat]
    cards = [*side.deck, *side.hand, *side.discards, *(food.card for food in side.food)]
    cards += [microbe.card for microbe in state.owned(seat)]
    cards += [card for host in state.microbes.values() for card, owner in host.mutations if owner == seat]
    return cards + [move.card for by, move in state.stack if by == seat and move.card]


def inventory(state):
    return [Counter([card.name for card in cards_of(state, seat)]) for seat in range(2)]


def check(state):
    for seat, side in enumerate(state.sides):
        assert side.dna >= 0
        assert len(cards_of(state, seat)) == len(side.deck_list.cards)
        assert all(0 <= food.counters <= (food.card.max_counters or food.counters) for food in side.food)
    for tag, microbe in state.microbes.items():
        assert tag == microbe.tag and tag.startswith(str(microbe.owner + 1))
        assert 0 <= microbe.energy <= microbe.evolve_cost
        assert 0 <= microbe.moves <= state.settings.turn.actions
    if state.result:
        return
    assert all(move.kind == "mutate" for _, move in state.stack[1:])
    if state.decision in ("main", "unstress", "discard"):
        assert state.seat == state.current and not state.stack


def disturb(state, seat, rng):
    for owner, side in enumerate(state.sides):
        held = 0 if owner == seat else len(side.hand)
        pool = rng.shuffled([*side.deck[side.shown :], *side.hand[:held]])
        side.deck[side.shown :] = pool[held:]
        if held:
            side.hand = tuple(sorted(pool[:held]))
