"""Each rule, on a table small enough to work by hand."""

from collections import Counter

import pytest

from evosim.config.resolve import read_settings
from evosim.games.arena.cards import Card, Face
from evosim.games.arena.model import MODEL
from evosim.games.arena.pieces import BEST, CREATURE, FEATURE, WORST, Move
from evosim.games.interface import IllegalAction

NAMES = ("Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Io", "Jo")
CHALLENGES = {"challenges.enabled": True}
PENALTY = {"penalty.enabled": True}


def game(seats=3, seed=0, **config):
    settings = read_settings(MODEL.settings, {"players": ["random"] * seats, **config})
    return MODEL.new_game(settings, seed, names=NAMES[:seats])


def card(creature, feature):
    return Card(Face(creature, (1, 2, 3, 4)), Face(feature, (1, 0, 0, -2)))


def play_until(state, phase):
    while state.phase != phase:
        state.apply(state.legal_actions()[0])
    return state


def position(state, owner):
    return [entry.seat for entry in state.arena].index(owner)


def win_round(state, owner):
    """Play a round that `owner` wins (None is the deck), and return the winning card."""
    best = position(play_until(state, BEST), owner)
    winning = state.arena[best].card
    state.apply(Move(BEST, None, best))
    return winning


def read_by(state, seat):
    return [line for event in state.events if (line := event.seen_by(seat))]


def test_the_first_seat_judges_first_and_deals_three_cards_to_each_other_player():
    state = game(4)
    assert (state.judge, [len(hand) for hand in state.hands], len(state.deck)) == (0, [0, 3, 3, 3], 161)


def test_the_deck_is_shuffled():
    assert game(seed=1).deck != game(seed=2).deck


def test_each_player_but_the_judge_plays_one_creature_from_the_hand_face_down():
    state = game()
    first, second, third = state.hands[1]
    assert [move.card for move in state.legal_actions()] == [first, second, third]
    with pytest.raises(IllegalAction):
        state.apply(Move(CREATURE, state.hands[2][0]))
    state.apply(Move(CREATURE, second))
    assert (state.seat, state.hands[1]) == (2, (first, third))
    assert [state.view(seat).chosen for seat in range(3)] == [None, second, None]
    assert read_by(state, 0)[-1] == read_by(state, 2)[-1] == "Bo plays a creature face down."


def test_the_deck_adds_a_creature_once_all_have_played():
    state = game()
    expected = {1: state.hands[1][0], 2: state.hands[2][0], None: state.deck[-1]}
    state.apply(state.legal_actions()[0])
    assert (state.arena, len(state.deck)) == ([], 164)
    state.apply(state.legal_actions()[0])
    assert ({entry.seat: entry.card for entry in state.arena}, len(state.deck)) == (expected, 163)


def test_the_creatures_are_mixed_so_that_their_order_tells_nothing():
    states = [play_until(game(seed=seed), FEATURE) for seed in range(120)]
    orders = Counter(tuple(entry.seat for entry in state.arena) for state in states)
    # The 99.9th percentile of chi-squared with 5 degrees of freedom.
    assert len(orders) == 6 and sum((count - 20) ** 2 / 20 for count in orders.values()) < 20.5


def test_features_are_placed_clockwise_from_the_judge_until_no_card_is_left():
    state = game(4)
    win_round(state, None)
    play_until(state, FEATURE)
    turns = []
    while state.phase == FEATURE:
        assert {move.kind for move in state.legal_actions()} == {FEATURE}, "nobody may pass"
        turns.append(state.seat)
        state.apply(state.legal_actions()[0])
    assert (turns, state.seat, any(state.hands)) == ([2, 2, 3, 3, 0, 0], 1, False)


def test_features_go_under_any_creatures_and_stay_secret_until_all_are_placed():
    state = game()
    state.hands[1] = (card("Ant", "a"), card("Bat", "bold"), card("Cod", "calm"))
    state.hands[2] = (card("Doe", "d"), card("Eel", "eager"), card("Fly", "angry"))
    state.deck[-1] = card("Gnu", "g")
    play_until(state, FEATURE)
    ant, doe, gnu = (position(state, owner) for owner in (1, 2, None))
    # Bo puts both cards on Bo's own creature. Cy splits them between the deck's and Bo's.
    for target in (ant, ant, gnu):
        state.apply(Move(FEATURE, state.hands[state.seat][0], target))
    assert state.view(2).arena[ant].features == ((None, 1), (None, 1))
    assert [len(state.view(seat).arena[gnu].known_features) for seat in range(3)] == [0, 0, 1]
    assert not any("bold" in line for seat in (0, 2) for line in read_by(state, seat))
    state.apply(Move(FEATURE, state.hands[2][0], ant))
    assert {"  Ant: bold; calm; angry", "  Doe: unchanged", "  Gnu: eager"} == set(read_by(state, 0)[-3:])
    assert [state.view(0).arena[at].profile for at in (ant, doe)] == [(4, 2, 3, -2), (1, 2, 3, 4)]


def test_the_judge_cannot_tell_who_played_what():
    views = []
    for order in (1, -1):
        state = game()
        hands = [tuple(card(name, name.lower()) for name in names) for names in ("ABC", "DEF")]
        state.hands[1:] = hands[::order]
        play_until(state, FEATURE).arena.sort()
        views.append(play_until(state, BEST).view(0))
    assert views[0] == views[1]
    assert len(views[0].arena[0].features) == 4


def test_the_winner_keeps_the_creature_and_all_else_is_discarded():
    state = game()
    played = {*state.hands[1], *state.hands[2], state.deck[-1]}
    winning = win_round(state, 2)
    assert (state.wins, state.piles) == ((0, 0, 1), ((), (), (winning,)))
    assert sorted(state.discards) == sorted(played - {winning})


def test_the_other_players_own_up_only_after_the_verdict():
    state = play_until(game(), BEST)
    assert not any("from Bo" in line for line in read_by(state, 0))
    creature = state.arena[position(state, 1)].card.creature.name
    win_round(state, 2)
    assert any(f"{creature} from Bo" in line for line in read_by(state, 0))


def test_a_person_who_judges_sees_the_features_and_no_numbers():
    state = play_until(game(), BEST)
    view, entry = state.view(0), state.arena[0]
    assert "strength" in state.view(1).render(NAMES[:3]) and "strength" not in view.render(NAMES[:3])
    choice = view.describe(Move(BEST, None, 0), NAMES[:3])
    assert [card.feature.name in choice for card in entry.known_features] == [True] * 4


def test_nobody_scores_when_the_decks_entry_wins():
    state = game()
    winning = win_round(state, None)
    assert (state.wins, state.piles, len(state.discards)) == ((0, 0, 0), ((), (), ()), 7)
    assert winning in state.discards


def test_the_judge_passes_to_the_left_and_deals_three_new_cards():
    state = game()
    for judge, sizes in [(1, [3, 0, 3]), (2, [3, 3, 0]), (0, [0, 3, 3])]:
        top = set(state.deck[-7:-1])
        win_round(state, None)
        assert (state.judge, [len(hand) for hand in state.hands]) == (judge, sizes)
        assert {held for hand in state.hands for held in hand} == top


def test_a_low_deck_gets_the_shuffled_discards_underneath():
    # Ten players use 28 cards a round, so six rounds leave 2 of the 170. One of the 168 is won.
    state = game(10)
    kept = win_round(state, 1)
    for _ in range(4):
        win_round(state, None)
    last_two, discards = state.deck[:2], state.discards
    assert (state.reshuffles, len(discards)) == (0, 139)
    win_round(state, None)
    assert (state.reshuffles, state.discards, len(state.deck)) == (1, (), 169 - 27)
    assert set(last_two) < set(state.hands[state.seat])
    assert kept not in state.deck and tuple(state.deck[:139]) != discards


def test_a_deck_that_just_lasts_the_round_is_left_alone():
    for left, reshuffles in [(7, 0), (6, 1)]:
        state = play_until(game(), BEST)
        del state.deck[left:]
        win_round(state, None)
        assert state.reshuffles == reshuffles


@pytest.mark.parametrize(("seats", "needed"), list(enumerate([5, 5, 5, 5, 4, 4, 3, 3, 3], 2)))
def test_the_battles_needed_to_win(seats, needed):
    state = game(seats)
    while not state.result:
        win_round(state, None if state.judge == 1 else 1)
    assert (state.result.winners, state.wins[1], sum(state.wins)) == ((1,), needed, needed)


def test_the_numbers_in_the_rules_are_settings():
    state = game(4, hand=5, **{"deck.entries": 2, "to_win": {"medium_from": 4, "medium_table": 1}})
    assert len(state.hands[1]) == 5
    assert [entry.seat for entry in play_until(state, FEATURE).arena].count(None) == 2
    win_round(state, 3)
    assert state.result.winners == (3,)


def test_with_two_players_one_battles_the_deck():
    assert {entry.seat for entry in play_until(game(2), BEST).arena} == {1, None}


def test_challenges_are_used_only_in_their_variant():
    assert (game().challenge, game().stack) == (None, [])


def test_a_challenge_is_read_after_the_deal_and_awarded_instead_of_the_creature():
    state = game(**CHALLENGES)
    first, second = state.challenge, state.stack[-1]
    assert read_by(state, 1)[-2].startswith("Bo is dealt")
    assert read_by(state, 1)[-1] == f"The challenge: {first.name}."
    assert all(state.view(seat).contest == first.profile for seat in range(3))
    winning = win_round(state, 1)
    assert (state.wins, state.prizes[1], state.piles[1]) == ((0, 1, 0), (first,), ())
    assert winning in state.discards and state.challenge == second


def test_challenges_are_reshuffled_when_they_run_out_and_wins_stand():
    state = game(**CHALLENGES)
    seen = []
    for round_number in range(20):
        seen.append(state.challenge)
        win_round(state, 1 if round_number == 0 else None)
    assert len(set(seen[:10])) == len(set(seen[10:])) == 10 and seen[:10] != seen[10:]
    assert (state.wins, state.prizes[1]) == ((0, 1, 0), ())


def test_the_player_of_the_worst_creature_pays_the_penalty_and_wins_nothing():
    state = game(**PENALTY, **{"penalty.text": "quack"})
    assert read_by(state, 0)[0].endswith("The penalty: quack.")
    win_round(state, 1)
    assert (state.phase, state.seat, state.view(0).wins) == (WORST, 0, (0, 0, 0))
    with pytest.raises(IllegalAction):
        state.apply(Move(WORST, None, position(state, 1)))
    worst = state.arena[position(state, 2)].card
    state.apply(Move(WORST, None, position(state, 2)))
    assert (state.wins, state.penalties, worst in state.discards) == ((0, 1, 0), (0, 0, 1), True)
    assert f"Ada calls {worst.creature.name} the worst: Cy must quack." in read_by(state, 1)


def test_nobody_pays_for_the_decks_entry_and_the_last_round_has_a_worst_too():
    state = game(**PENALTY, **{"to_win.small_table": 1})
    win_round(state, 1)
    assert state.result is None
    state.apply(Move(WORST, None, position(state, None)))
    assert (state.penalties, state.result.winners) == ((0, 0, 0), (1,))


def test_a_feature_can_be_taken_back_until_the_players_last_is_placed():
    state = game()
    allowed = []
    while state.turn == 1:
        allowed.append(state.reversible(state.legal_actions()[0]))
        state.apply(state.legal_actions()[0])
    assert allowed == [False, False, True, False, True, False, False]


def test_the_tables_of_a_game():
    state = game(**PENALTY, **{"to_win.small_table": 1})
    # In round 1 the deck wins. In round 2 Bo judges, and all four features go under Cy's winner.
    win_round(state, None)
    state.apply(Move(WORST, None, position(state, 1)))
    play_until(state, FEATURE)
    while state.phase == FEATURE:
        state.apply(state.legal_actions()[position(state, 2)])
    win_round(state, 2)
    state.apply(Move(WORST, None, position(state, 0)))
    tables = state.records()
    assert tables["summary"] == [{"deck_wins": 1, "fair_deck_wins": 2 / 3, "reshuffles": 0, "penalties": 2}]
    assert [row["penalties"] for row in tables["seats"]] == [1, 1, 0]
    last = {
        row["owner"]: (row["judge"], row["features"], row["best"], row["worst"])
        for row in tables["creatures"]
        if row["round"] == 2
    }
    assert last == {2: (1, 4, True, False), 0: (1, 0, False, True), None: (1, 0, False, False)}
    features = Counter((row["seat"], row["target"], row["best"]) for row in tables["features"][4:])
    assert features == {(2, "own", True): 2, (0, "rival", True): 2}
