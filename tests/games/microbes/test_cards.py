"""The cards and decks that ship, users' own files, and the mistakes that are caught before a game."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evosim.config.errors import ConfigError
from evosim.games.microbes.cards import PHRASES, Ability, read_ability, read_cards
from evosim.games.microbes.model import MODEL
from evosim.model_base import Request
from tests.games.microbes.positions import food, germ, mutation, settings_with

HEADER = "name,type,dna,tier,phylum,strength,tolerance,evolve,action_1,counters,mutation_strength,on_attach\n"
CARDS = HEADER + (
    'Gérm,microbe,1,1,Rods,2,2,3,"consume, gain 2 energy"\n'
    "Crumb,food,1,,,,,,,3\n"
    "Quirk,mutation,1,,,-1,,,,,1,draw 1\n"
)
DECKS = "deck,card,copies\nmine,Gérm,4\nmine,Crumb,3\nmine,Quirk,1\n"
YAML_CARDS = """cards:
- {name: Quirk, type: mutation, dna: 1, strength: -1, mutation_strength: 1, on_attach: Draw 1 card.}
- {name: Crumb, type: food, dna: 1, counters: 3}
- {name: Gérm, type: microbe, dna: 1, tier: 1, phylum: rods, strength: 2, tolerance: 2, evolve: 3,
   action_1: consume to gain 2 energy}
"""
YAML_DECKS = """- {deck: mine, card: Quirk}
- {deck: mine, card: Crumb, copies: 3}
- {deck: mine, card: Gérm, copies: 4}
"""
SPREADSHEET_CARDS = (
    "My cards;;\r\n\r\n"
    "Name;Type;DNA;Tier;Phylum;Strength;Tolerance;Evolve;Action 1;Counters;Mutation strength;On attach\r\n"
    "Crumb;Food;1;;;;;;;3;;\r\nQuirk;Mutation;1;;;-1;;;;;1;draw 1\r\n"
    "Gérm;Microbe;1;Tier 1;RODS;2;2;3;Consume: gain 2 energy;;;\r\n"
)
SPREADSHEET_DECKS = (
    "Deck;Card;Copies;Notes\r\nmine;gérm;2;few\r\nMine;CRUMB;3\r\nmine;Quirk;\r\nmine;Gérm;2\r\n;;\r\n"
)


@pytest.fixture
def load(tmp_path):
    def load(cards=CARDS, decks=DECKS, suffix="csv", encoding="utf-8", config=None):
        files = {}
        for name, content in (("cards", cards), ("decks", decks)):
            (path := tmp_path / f"{name}.{suffix}").write_bytes(content.encode(encoding))
            files[f"{name}.file"] = str(path)
        return settings_with({**files, "decks.min_size": 8, **(config or {})})

    return load


def test_three_legal_decks_ship_that_use_all_of_at_least_36_cards():
    shipped = settings_with()
    assert [deck.name for deck in shipped.decks_in_use] == ["blight", "bloom", "hunters"]
    for deck in shipped.decks_in_use:
        assert len(deck.cards) == 40
        assert max(Counter(deck.cards).values()) == 4
    assert len(MODEL.card_names(shipped)) == len(read_cards(None)) >= 36
    assert not list(shipped.cautions())


def test_the_cards_that_ship_use_every_phrase():
    cards = [row.card() for row in read_cards(None).values()]
    abilities = [ability for card in cards for ability in (*card.actions, card.on_attach)]
    used = {field for ability in abilities for field, amount in ability._asdict().items() if amount}
    assert used == set(Ability._fields)


def test_over_12_games_each_bot_has_each_deck_against_each_other_from_each_seat():
    shipped = settings_with({"players": ["heuristic", "random"], "turn_cap": 1})
    seats = [MODEL.simulate(shipped, Request(0, n)).tables["seats"].to_pylist() for n in range(12)]
    met = {(row["seat"], row["bot"], row["deck"], row["opposing_deck"]) for rows in seats for row in rows}
    assert len(met) == 2 * 2 * 3 * 2


@pytest.mark.parametrize(
    ("use", "decks"), [("Hunters, bloom", ["hunters", "bloom"]), (["bloom"], ["bloom", "bloom"])]
)
def test_decks_are_chosen_by_name(use, decks):
    assert [deck.name for deck in settings_with({"decks.use": use}).pairing(0)] == decks


@pytest.mark.parametrize(
    "files",
    [
        (CARDS, DECKS, "csv", "utf-8"),
        (SPREADSHEET_CARDS, SPREADSHEET_DECKS, "csv", "cp1252"),
        (YAML_CARDS, YAML_DECKS, "yaml", "utf-8-sig"),
    ],
    ids=["clean", "spreadsheet", "yaml"],
)
def test_own_cards_and_decks(load, files):
    own = load(*files)
    eater, quirk = germ("consume to gain 2 energy", name="Gérm"), mutation("draw 1", strength=-1)
    assert own.decks_in_use == (("mine", (*[food(counters=3)] * 3, *[eater] * 4, quirk)),)
    assert "Gérm" in MODEL.simulate(own, Request()).tables["cards"]["card"].to_pylist()


def test_a_cards_numbers_can_be_changed_without_a_file():
    changed = settings_with({"cards.changes": {"heat shock": {"dna": 0}, "Nostoc": {"evolve": 9}}})
    cards = {card.name: card for deck in changed.decks_in_use for card in deck.cards}
    shipped = {row.name: row.card() for row in read_cards(None).values()}
    assert {name: card for name, card in cards.items() if card != shipped[name]} == {
        "Heat shock": shipped["Heat shock"]._replace(dna=0),
        "Nostoc": shipped["Nostoc"]._replace(evolve=9),
    }


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Bug,virus,1", "type: .*virus"),
        ("Bug,food", "dna: is missing"),
        ("Bug,microbe,-1,1,Rods,2,2,3", "dna: -1 is out of range"),
        ("Bug,microbe,1,1,,2,2,3", "phylum: is missing"),
        ("Bug,microbe,1,,Rods,2,2,3", "tier: a microbe needs"),
        ("Bug,microbe,1,1,Rods,2,2,0", "evolve: .*1 or more"),
        ("Bug,microbe,1,1,Rods,2,2,3,atack", "action_1: .*'atack'.*'attack'"),
        ("Bug,microbe,1,1,Rods,2,2,3,gain N energy", "action_1: .*whole number"),
        ("Bug,microbe,1,1,Rods,2,2,3,draw -1", "action_1: .*'draw -1'"),
        ("Bug,microbe,1,1,Rods,2,2,3,draw 0", "action_1: .*from 1 to 99"),
        ("Bug,microbe,1,1,Rods,2,2,3,draw 1 and draw 2", "action_1: .*twice"),
        ("Bug,microbe,1,1,Rods,2,2,3,consume", "action_1: does nothing"),
        ("Bug,microbe,1,1,Rods,2,2,3,take 1 energy", "action_1: only an attack"),
        ("Bug,microbe,1,1,Rods,2,2,3,consume to attack", "action_1: an action has one target"),
        ("Bug,food,1,,,3", "strength: means nothing on a food card"),
        ("Bug,mutation,1", "mutation_strength: is missing"),
        ("Bug,mutation,1,,,,,,,,1,attack", "on_attach: only an action can attack"),
        ("Bug,mutation,1,,,,,,,,1,pay 1 DNA to draw 1", "on_attach: a mutation's costs"),
    ],
)
def test_a_wrong_card_is_named_even_if_no_deck_holds_it(load, row, message):
    with pytest.raises(ConfigError, match=f"cards.csv, line 5: Bug: {message}"):
        load(f"{CARDS}{row}\n")


def test_two_cards_may_not_share_a_name(load):
    with pytest.raises(ConfigError, match="line 5: CRUMB: is also the name of the card on line 3"):
        load(f"{CARDS}CRUMB,food,1\n")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("mine,Gérm,1", "line 5: deck mine: has 5 copies of Gérm; decks.max_copies allows 4"),
        ("mine,Crum,1", "line 5: deck mine: there is no card called 'Crum'. Did you mean 'Crumb'"),
        ("thin,Gérm,4\nthin,Crumb,3", "line 5: deck thin: has 7 cards; decks.min_size asks for 8"),
        ("dead,Quirk,4\ndead,Crumb,4\ndead,Gérm,0", "line 5: deck dead: has no tier 1 microbe"),
        ("mine,Quirk,a few", "line 5: Quirk: copies: 'a few' is not"),
    ],
)
def test_an_illegal_deck_is_named(load, rows, message):
    with pytest.raises(ConfigError, match=f"decks.csv, {message}"):
        load(decks=f"{DECKS}{rows}\n")


def test_by_default_a_deck_needs_40_cards(tmp_path):
    shipped = Counter(card.name for card in settings_with().pairing(0)[0].cards[1:])
    rows = "".join(f"short,{name},{copies}\n" for name, copies in shipped.items())
    (path := tmp_path / "decks.csv").write_text(f"deck,card,copies\n{rows}")
    with pytest.raises(ConfigError, match=r"deck short: has 39 cards; decks\.min_size asks for 40"):
        settings_with({"decks.file": str(path)})


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"players": ["random"] * 3}, "for 2 players, not 3"),
        ({"decks.use": ["blom"]}, "'blom'.*'bloom'"),
        ({"decks.max_copies": 3}, "deck bloom: has 4 copies of Anabaena"),
        ({"cards.changes": {"Nostok": {"dna": 1}}}, "'Nostok'.*'Nostoc'"),
        ({"cards.changes": {"Yeast": {"strength": 1}}}, "Yeast.strength: means nothing on a food card"),
        ({"cards.changes": {"Nostoc": {"tier": 4}}}, "Nostoc is of tier 4, but the highest is 3"),
        ({"opening.hand": 41}, "more than the 40 cards of the deck blight"),
    ],
)
def test_settings_that_make_no_game_are_refused(config, message):
    with pytest.raises(ConfigError, match=message):
        settings_with(config)


def test_a_microbe_that_its_deck_cannot_reach_gets_a_caution(load):
    own = load(f"{CARDS}Giant,microbe,1,3,Rods,5,2,3\n", f"{DECKS}mine,Giant,1\n")
    assert list(own.cautions()) == ["Nothing in the deck mine can evolve into Giant (tier 3, rods)."]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.dictionaries(st.sampled_from(sorted(PHRASES)), st.integers(1, 99)), st.sampled_from([", ", " AND "])
)
def test_phrases_in_any_order_are_read_and_their_wording_reads_back(amounts, join):
    amounts = {phrase: n if " N" in phrase else 1 for phrase, n in (amounts | {"mill N": 2}).items()}
    ability = read_ability(join.join(phrase.replace(" N", f" {n}") for phrase, n in amounts.items()))
    assert ability == Ability(ability.text, **{PHRASES[phrase][0]: n for phrase, n in amounts.items()})
    assert read_ability(ability.text) == ability
