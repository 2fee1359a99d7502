"""The rules that span settings, and the warnings."""

import pytest

from tests.config.reading import mistake_in, mistakes_in, plan_of, settings_of

pytestmark = pytest.mark.usefixtures("workspace")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("species.body_size_weights: [1, 2]", "species.body_size_weights: needs six numbers, not all 0"),
        ("species.body_size_weights: [0, 0, 0, 0, 0, 0]", "species.body_size_weights: needs six numbers"),
        (
            "species: {traits: 19, excluded_traits: [ambush]}",
            "species.traits: 19 is more than a carnivore's pool holds. Allowed: 0 to 18",
        ),
        ("record.burn_in: 1000", "record.burn_in: 1000 leaves none of the 1000 rounds to summarise"),
        ("scale: 1e4", "scale: round 1 would hold 25,000,000 species"),
        ("climate.events: [{round: 5}]", "climate.events.0.shift: is missing. Allowed: a number from -100"),
    ],
)
def test_settings_that_do_not_go_together_are_refused(text, message):
    assert mistake_in(text).startswith(f"my.yaml, line 1: {message}")


def test_the_pool_of_a_diet_that_cannot_occur_sets_no_limit():
    assert (
        settings_of("species: {traits: 19, excluded_traits: [ambush], carnivore_share: 0}").species.traits
        == 19
    )


def test_every_mistake_in_an_introduction_is_listed():
    found = mistakes_in("""\
        introductions:
          - name: odd
            diet: herbivore
            body_size: 2
            traits: [ambush, horns, Horns]
            round: 1001
            population: 7
    """)
    expected = [
        "my.yaml, line 5: introductions.0.traits.0: a herbivore can't have ambush. Allowed: burrowing,",
        "my.yaml, line 5: introductions.0.traits.2: horns is listed twice",
        "my.yaml, line 6: introductions.0.round: 1001 is after the run ends. Allowed: 0 to 1000",
        "my.yaml, line 7: introductions.0.population: 7 is above species.max_population. Allowed: 1 to 6",
    ]
    assert [mistake[: len(start)] for mistake, start in zip(found, expected, strict=True)] == expected


def test_an_introduction_before_round_0_is_refused():
    text = "introductions: [{name: a, diet: carnivore, body_size: 1, round: -1}]"
    assert "introductions.0.round: -1 is out of range" in mistake_in(text)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("climate.period: 4", "over a tenth of the weight is on terms faster than two rounds"),
        ("climate.decay: 0.9", "over a tenth of the weight"),
        ("record.burn_in: 901", "climate.period is longer than the summarised rounds"),
        ("climate.events: [{round: 1001, shift: 1}]", "climate.events.0 comes after the run ends"),
        ("climate.shocks.strength: 1", "no effect without a `chance`"),
        ("descent.size_mutation: 1", "no effect without a `share`"),
    ],
)
def test_settings_that_give_other_than_they_seem_to_get_a_warning(text, warning):
    (only,) = plan_of(text).warnings
    assert warning in only


@pytest.mark.parametrize("text", ["record.burn_in: 900", "rounds: 5\nclimate: {amplitude: 0, period: 6}"])
def test_sound_settings_get_no_warning(text):
    assert plan_of(text).warnings == []


def test_a_warning_says_where_it_applies():
    (only,) = plan_of("scenarios: {long: {}, short: {rounds: 10}}").warnings
    assert only.endswith("(in scenario 'short')")


@pytest.mark.parametrize(
    ("record", "tables"),
    [
        ("{tables: []}", []),
        ("{tables: [kills, rounds, kills]}", ["rounds", "kills"]),
        ("{tables: [], species: true}", ["species"]),
        ("{tables: [species]}", ["species"]),
        ("{tables: all}", ["rounds", "traits", "sizes", "lifetimes", "survival", "kills", "energy"]),
    ],
)
def test_record_chooses_the_stored_tables(record, tables):
    assert list(plan_of(f"record: {record}").tables) == ["summary", *tables]
