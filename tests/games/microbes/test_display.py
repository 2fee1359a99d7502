"""What a person sees."""

import io

from evosim.games.bots import decide
from evosim.games.microbes.model import MODEL
from evosim.games.rng import Rng
from evosim.games.terminal import Terminal
from evosim.games.text import without_bold
from tests.games.microbes.positions import (
    act,
    attach,
    change,
    do,
    food,
    germ,
    mutate,
    mutation,
    position,
    settings_with,
)

NAMES = ["Ada", "Ben"]


def menu(state):
    return [state.view(state.seat).describe(move, NAMES) for move in state.legal_actions()]


def test_the_table_and_the_menus():
    hunter = germ("pay 1 energy to attack and take 2 energy", "consume to gain 2 energy")
    hand = [mutation("stress", strength=-1, mutation_strength=2)] * 2
    state = position([hunter], [germ(), germ(tier=3)], hand, [germ(name="Secret")], [food(counters=2)])
    change(state, "1A", energy=1)
    change(state, "2A", stressed=True)
    change(state, "2B", energy=3)
    attach(state, "2B", mutation(name="Spikes", strength=2), 1)
    assert without_bold(state.view(0).render(NAMES)).splitlines() == [
        "Ben with deck 2: 4 DNA, hand 1, deck 10",
        "  2A Germ: tier 1 rods, strength 2, energy 0/3, mutations 0/2",
        "      STRESSED",
        "  2B Germ: tier 3 rods, strength 4, energy 3/3, mutations 1/2",
        "      FULL: CAN WIN | has Spikes",
        "Ada with deck 1: 4 DNA, hand 2, deck 10",
        "  1A Germ: tier 1 rods, strength 2, energy 1/3, mutations 0/2",
        "      pay 1 energy to attack and take 2 energy | consume to gain 2 energy",
        "  Food: Crumb (2)",
        "Your hand (DNA cost)",
        "  (1) Quirk ×2: mutation 2: strength -1, stress",
    ]
    assert menu(state) == [
        "1A [pay 1 energy to attack and take 2 energy] on…",
        "1A [consume to gain 2 energy] on Crumb (2)",
        "Play Quirk (1 DNA) on…",
        "End the turn",
    ]
    do(state, "aim", hand[0])
    assert menu(state) == [
        "2A Germ (it dies)",
        "2B Germ (can't tolerate it)",
        "1A Germ (yours, it is stressed)",
    ]


def test_an_attack_on_a_sole_target_is_spelled_out_and_shown_to_the_defender():
    state = position([germ("attack")], their_hand=[mutation()])
    assert menu(state)[0] == "1A [attack] on 2A Germ (2 against 2, it is stressed, so is 1A)"
    act(state, target="2A")
    assert state.view(1).render(NAMES).endswith("  Ada: 1A Germ on 2A Germ (attack)")


def test_long_names_fit_the_screen():
    long = germ("pay 1 energy to attack and opponent draws 1", name="N" * 40, phylum="p" * 40)
    lines = position([long], hand=[long] * 2).view(0).render(NAMES).splitlines()
    assert max(map(len, lines)) <= 80
    assert lines[-1].endswith("pay 1 energy to attack and opponent draws 1")


def test_in_whole_games_every_screen_fits_and_no_two_choices_read_the_same():
    settings, rng = settings_with(), Rng(0)
    screens = [MODEL.reference(settings)]
    for replicate in (0, 6):
        state = MODEL.new_game(settings, 1, replicate)
        while not state.result:
            screens.append(state.view(state.seat).render(NAMES))
            assert len(set(menu(state))) == len(state.legal_actions())
            state.apply(decide(MODEL.bots["heuristic"], state, rng))
    assert max(len(line) for screen in screens for line in without_bold(screen).splitlines()) <= 80


def test_a_person_can_go_back_from_choosing_a_target(monkeypatch, capsys):
    terminal = Terminal(MODEL, settings_with(), {0: "Ada"}, seed=0)
    terminal.state = state = position(hand=[mutation()])
    before = state.view(0)
    monkeypatch.setattr("sys.stdin", io.StringIO("1\nu\n"))
    terminal.play()
    assert "Quirk: on which microbe?" in capsys.readouterr().out
    assert state.view(0) == before


def test_a_dozing_person_is_not_asked_about_the_opponents_own_mutations(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("provoked\n"))
    Terminal(MODEL, settings_with(), {0: "Ada"}, seed=3).play()
    before_the_next_question = capsys.readouterr().out.split("provoked\n")[2]
    assert "plays Endospore on 2B" in before_the_next_question and "Turn 2" in before_the_next_question


def test_a_dozing_person_is_asked_about_a_mutation_on_their_microbe():
    for target, asked in (("1A", False), ("2A", True)):
        state = position(hand=[mutation()], their_hand=[mutation()])
        state.sides[1].dozing = True
        mutate(state, mutation(), target)
        assert state.seat == 1 and (state.view(1).standing_answer() is None) == asked
