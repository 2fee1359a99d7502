"""What the shared random-play test needs to know of the arena."""

from evosim.games.arena.pieces import FEATURE, VERDICTS, Entry, Placed

BOTH_VARIANTS = {"challenges.enabled": True, "penalty.enabled": True}
CONFIGS = [
    {"players": ["random"] * 3, **BOTH_VARIANTS},
    *({"players": ["random"] * seats} for seats in (2, 4, 6, 10)),
    {"players": ["random"] * 2, "hand": 5, "deck.entries": 3, "to_win.small_table": 2, **BOTH_VARIANTS},
    {"players": ["random"] * 5, "hand": 1, "deck.entries": 0},
]
GAMES = 5


def inventory(state):
    cards = [*state.deck, *state.discards, *state.chosen.values()]
    for pile in (*state.hands, *state.piles):
        cards += pile
    for entry in state.arena:
        cards += [entry.card, *entry.known_features]
    challenges = [*state.stack, *state.unclaimed, *filter(None, [state.challenge])]
    challenges += [prize for prizes in state.prizes for prize in prizes]
    # The shipped cards all differ, so the count and the names tell the deck without a sort.
    return len(cards), {card.creature.name for card in cards}, sorted(challenges)


def check(state):
    settings = state.settings
    assert not state.hands[state.judge]
    assert max(state.wins) < settings.target or state.result
    if not settings.challenges.enabled:
        assert tuple(map(len, state.piles)) == state.wins
    if state.result:
        return
    assert (state.seat == state.judge) == (state.phase in VERDICTS)
    played = [*state.chosen, *(entry.seat for entry in state.arena)]
    assert played.count(None) == (settings.deck.entries if state.arena else 0)
    played += [seat for entry in state.arena for _, seat in entry.features]
    for seat in state.contestants():
        assert played.count(seat) + len(state.hands[seat]) == settings.hand


def disturb(state, seat, rng):
    others = [other for other in range(state.seats) if other != seat]

    def face_down(placed):
        return state.phase == FEATURE and placed.seat != seat

    features = [placed for entry in state.arena for placed in entry.features]
    pool = [*state.deck, *(placed.card for placed in features if face_down(placed))]
    pool += [card for other in others for card in state.hands[other]]
    pool += [card for other, card in state.chosen.items() if other != seat]
    pool = rng.shuffled(pool)
    for other in others:
        state.hands[other] = tuple(sorted(pool.pop() for _ in state.hands[other]))
        state.tastes[other] = tuple(rng.normal() for _ in state.tastes[other])
    state.chosen = {other: card if other == seat else pool.pop() for other, card in state.chosen.items()}

    owners = rng.shuffled(entry.seat for entry in state.arena if entry.seat != seat)
    placers = rng.shuffled(placed.seat for placed in features)

    def moved(placed):
        card = pool.pop() if face_down(placed) else placed.card
        return Placed(card, placers.pop() if seat == state.judge else placed.seat)

    state.arena = [
        Entry(card, owner if owner == seat else owners.pop(), tuple(map(moved, under)))
        for card, owner, under in state.arena
    ]
    state.deck, state.stack = pool, rng.shuffled(state.stack)
