"""What the shared random-play test needs to know of the board game."""

CONFIGS = [
    *({"players": ["random"] * seats} for seats in (3, 2, 4, 5, 6)),
    {"players": ["random"] * 3, "quick_play": True, "deal.cards": 12, "species.starting_population": 3},
]
GAMES = 10


def inventory(state):
    cards = [*state.deck, *state.box, *state.discards, *state.paid, *state.food_cards.values()]
    for pile in (*state.hands, *state.set_aside):
        cards += pile
    for row in state.rows:
        for species in row:
            cards += species.cards + species.face_down
    # Sorting 129 cards after every action would take longer than the game. A sum of hashes tells as well.
    return len(cards), sum(map(hash, cards))


def check(state):
    rules, trait_limit = state.settings.species, state.settings.trait_limit
    assert state.hole >= 0
    for row in state.rows:
        for body_size, population, food, traits, fat, cards, face_down, _ in row:
            assert 1 <= body_size <= rules.max_body_size
            assert 0 <= food <= population <= rules.max_population and population
            assert 0 <= fat <= (body_size if "fat_tissue" in traits else 0)
            assert (
                len({card.trait for card in cards + face_down}) == len(traits) + len(face_down) <= trait_limit
            )
            assert not face_down or state.phase == "cards"


def disturb(state, seat, rng):
    others = [other for other in range(state.seats) if other != seat]
    pool = [*state.deck, *state.box]
    for other in others:
        pool += [*state.hands[other], *state.set_aside[other]]
        pool += [card for species in state.rows[other] for card in species.face_down]
        pool += [state.food_cards[other]] if other in state.food_cards else []
    pool = rng.shuffled(pool)

    def replaced(cards):
        return tuple(pool.pop() for _ in cards)

    state.deck, state.box = list(replaced(state.deck)), list(replaced(state.box))
    for other in others:
        state.hands[other] = tuple(sorted(replaced(state.hands[other])))
        state.set_aside[other] = replaced(state.set_aside[other])
        state.rows[other] = tuple(s._replace(face_down=replaced(s.face_down)) for s in state.rows[other])
        if other in state.food_cards:
            state.food_cards[other] = pool.pop()
