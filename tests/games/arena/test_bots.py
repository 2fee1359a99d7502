"""How bots judge and play, and that their games reach every rule."""

import re
from collections import Counter
from dataclasses import replace
from statistics import pstdev

import pytest

import evosim
from evosim.config.resolve import read_settings
from evosim.games.arena.cards import Card, Face
from evosim.games.arena.model import MODEL, NEUTRAL, draw_reputation, draw_taste
from evosim.games.arena.pieces import BEST, CREATURE, FEATURE, WORST, Entry, Move, Placed
from evosim.games.bots import decide
from evosim.games.rng import Rng
from evosim.model_base import Request
from tests.games.arena.hooks import BOTH_VARIANTS

STRONG, FAST, CUTE = (8, 0, 0, 0), (0, 8, 0, 0), (0, 0, 0, 8)


def settings_for(players, **config):
    return read_settings(MODEL.settings, {"players": players, **config})


def card(creature=(0, 0, 0, 0), feature=(0, 0, 0, 0)):
    return Card(Face(str(creature), creature), Face(str(feature), feature))


def view_of(seat, noise=0, **changes):
    """Seat 0 judges three players. A battle weighs strength 3/8, speed 2/8, wits 2/8 and charm 1/8."""
    settings = settings_for(["random"] * 3, judging={"noise": noise, "taste": 0})
    return replace(MODEL.new_game(settings).view(seat), **changes)


def verdict(bot="heuristic", phase=BEST, seed=0, features=(), **changes):
    arena = (Entry(card(STRONG), None, features), Entry(card(FAST), None), Entry(card(CUTE), None))
    view = view_of(0, phase=phase, arena=arena, **changes)
    moves = [Move(phase, None, target) for target in range(3)]
    return arena[MODEL.bot(bot, view.settings).choose(view, moves, Rng(seed)).target].card.creature.profile


@pytest.mark.parametrize("bot", ["random", "heuristic", "search"])
def test_every_bot_judges_by_merit(bot):
    # The merits are 3, 2 and 1.
    assert {(verdict(bot, BEST, seed), verdict(bot, WORST, seed)) for seed in range(5)} == {(STRONG, CUTE)}


def test_a_judge_weighs_the_features_the_challenge_and_its_own_taste():
    assert verdict(features=(Placed(card(feature=(-2, 0, 0, 0)), None),)) == STRONG  # 2.25 against 2
    assert verdict(features=(Placed(card(feature=(-2, 0, 0, 0)), None),) * 2) == FAST  # 1.5 against 2
    assert verdict(challenge=Face("Race", (0, 5, 1, 0))) == FAST
    assert verdict(phase=WORST, challenge=Face("Dawdle", (0, -4, 1, 2))) == FAST
    assert verdict(taste=(0.5, 0.5, 1, 2)) == CUTE  # 1.5, 1 and 2


def test_noise_upsets_verdicts_as_often_as_it_should():
    view = view_of(0, noise=1, phase=BEST, arena=(Entry(card(STRONG), None), Entry(card(FAST), None)))
    moves, rng = [Move(BEST, None, 0), Move(BEST, None, 1)], Rng(0)
    upsets = sum(MODEL.bots["heuristic"].choose(view, moves, rng).target for _ in range(2000))
    # A lead of 1 against two whims of 1 each is lost with probability Φ(−1/√2). The margin is 3 errors.
    assert upsets / 2000 == pytest.approx(0.2398, abs=0.029)


@pytest.mark.parametrize(("familiarity", "unknown"), [(0, 0.4), (0.75, 0.2), (1, 0)])
def test_familiarity_changes_what_is_known_of_a_taste_but_not_its_spread(familiarity, unknown):
    judging, rng = settings_for(["random"] * 2, judging={"familiarity": familiarity}).judging, Rng(0)
    reputations = [draw_reputation(judging, rng) for _ in range(500)]
    pairs = [p for known in reputations for p in zip(draw_taste(known, judging, rng), known, strict=True)]
    assert pstdev([liking for liking, _ in pairs], 1) == pytest.approx(0.4, rel=0.06)
    assert pstdev([liking - known for liking, known in pairs]) == pytest.approx(unknown, rel=0.06)


def creature_chosen(*hand, **changes):
    moves = [Move(CREATURE, held) for held in hand]
    return MODEL.bots["heuristic"].choose(view_of(1, hand=hand, **changes), moves, Rng(0)).card


def test_heuristic_sends_its_best_creature_unless_the_feature_side_is_worth_more():
    assert creature_chosen(card(FAST), card(STRONG)) == card(STRONG)
    assert creature_chosen(card(FAST), card(STRONG, feature=(6, 0, 0, 0))) == card(FAST)


def test_heuristic_plays_to_what_the_judge_is_known_to_like():
    reputations = ((0.5, 1, 1, 3), NEUTRAL, NEUTRAL)
    assert creature_chosen(card(CUTE), card(STRONG), reputations=reputations) == card(CUTE)


@pytest.mark.parametrize(("change", "target"), [(4, 2), (-4, 1)])
def test_heuristic_helps_its_own_creature_and_hinders_the_strongest_rival(change, target):
    held = card(feature=(0, 0, change, 0))
    arena = (Entry(card(CUTE), None), Entry(card(STRONG), None), Entry(card(FAST), 1))
    view = view_of(1, phase=FEATURE, hand=(held,), arena=arena)
    moves = [Move(FEATURE, held, position) for position in range(3)]
    assert MODEL.bots["heuristic"].choose(view, moves, Rng(0)).target == target


def test_search_values_a_cut_off_play_out_by_the_chance_of_the_last_verdict():
    state = MODEL.new_game(settings_for(["heuristic"] * 3, judging={"taste": 0}))
    while state.phase != BEST:
        state.apply(decide(MODEL.bots["heuristic"], state, Rng(0)))
    state.arena = [Entry(card(FAST), owner) for owner in (1, 2, None)]
    state.apply(Move(BEST, None, 0))
    assert state.prospects() == pytest.approx([0, 1 / 3, 1 / 3])


def test_heuristic_beats_random():
    settings = settings_for(["heuristic", "random", "random", "random"])
    winners = Counter(MODEL.simulate(settings, Request(1, game)).summary["winner"] for game in range(40))
    assert winners["heuristic"] >= 30


def rules_reached(settings, games):
    counts = Counter()
    for replicate in range(games):
        outcome = MODEL.simulate(settings, Request(1, replicate, detailed=True))
        text = "\n".join(outcome.tables["transcript"]["text"].to_pylist())
        counts.update({phrase: text.count(phrase) for phrase in PHRASES})
        counts[f"won with {outcome.summary['top_score']:g}"] += not outcome.summary["capped"]
        placings = {}
        for row in outcome.tables["features"].to_pylist():
            counts[f"feature on {row['target']}"] += 1
            placings.setdefault((row["round"], row["seat"]), set()).add(row["creature"])
        counts.update(f"features on {len(creatures)}" for creatures in placings.values())
    return counts


PHRASES = (
    *("takes the card", "nobody scores", "The deck is low", ": unchanged"),
    *("takes the challenge card", "The challenges have run out", " must ", "nobody pays"),
)


@pytest.mark.parametrize("bot", ["heuristic", "random"])
def test_bot_games_reach_every_rule(bot):
    counts = Counter()
    for seats, variants in [(2, {}), (3, BOTH_VARIANTS), (6, BOTH_VARIANTS), (8, {})]:
        counts += rules_reached(settings_for([bot] * seats, **variants), games=8)
    placings = ["feature on own", "feature on rival", "feature on deck", "features on 1", "features on 2"]
    rules = [*PHRASES, *placings, "won with 5", "won with 4", "won with 3"]
    assert [rule for rule in rules if counts[rule] < 3] == []


def test_a_bot_judge_gives_a_true_reason_for_each_pick():
    run = evosim.simulate({"model": "arena", "judging.noise": 0}, seed=1)
    reasons = re.findall(
        r': "(.+) beats .+ by having (more|less) \w+: (\S+) to (\S+)\."\n.* picks (.+?):', run.transcript
    )
    assert len(reasons) == run.summary["length"]
    assert all(
        name == pick and (float(own) > float(other)) == (how == "more")
        for name, how, own, other, pick in reasons
    )
