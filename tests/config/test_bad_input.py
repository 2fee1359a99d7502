"""Configs as people type and save them: read as meant, or refused with the place and the cure."""

import codecs

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evosim import ConfigError
from evosim.ecosystem import EcosystemSettings
from evosim.experiment.definition import define
from tests.config.reading import mistake_in, mistakes_in, plan_of, settings_of

pytestmark = pytest.mark.usefixtures("workspace")


@pytest.mark.parametrize(
    ("written", "meant"),
    [("1e-3", 0.001), ("-.5", -0.5), ('"0.5"', 0.5), ("+2", 2), ("1.", 1), ("−0.5", -0.5), ("010", 10)],
)
def test_numbers_are_read_in_every_usual_spelling(written, meant):
    assert settings_of(f"climate:\n  mean: {written}").climate.mean == meant


@pytest.mark.parametrize("written", ["1e4", "10_000", "10000.0", "'10000'", "010000"])
def test_counts_are_read_in_every_usual_spelling(written):
    rounds = settings_of(f"rounds: {written}").rounds
    assert (rounds, type(rounds)) == (10000, int)


def test_a_long_seed_keeps_every_digit():
    assert plan_of(f"seed: {2**128 - 1}").definition.seed == 2**128 - 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("climate.mean: 0,5", "climate.mean: '0,5' is not a number; write 0.5."),
        ("climate: {mean: 0,5, period: 50}", "climate.mean: '0,5' is not a number; write 0.5."),
        ("watering_hole.size: 1,000", "watering_hole.size: '1,000' is not a number; write 1000 or 1.000."),
        ("rounds: 1,000", "rounds: '1,000' should have no separators; write 1000"),
        ("rounds: 10.000", "rounds: '10.000' should have no separators; write 10000"),
        ("species.carnivore_share: 30%", "species.carnivore_share: '30%' is not a number; write 0.3."),
        ("rounds: 10^4", "rounds: '10^4' is not a number; write 1e4."),
        ("rounds: 1:30", "rounds: '1:30' is not a number. Allowed: a whole number from 1 to 1e7"),
        ("rounds: 1.5", "rounds: 1.5 is not a whole number"),
        ("rounds: 0", "rounds: 0 is out of range. Allowed: a whole number from 1 to 1e7"),
        ("rounds:", "rounds: expected a whole number from 1 to 1e7, but found nothing"),
        ("scale: true", "scale: 'true' is not a number"),
        ("scale: .nan", "scale: '.nan' is not a number"),
        ("scale: 1e999", "scale: 1e999 is beyond the range of numbers"),
        ("scale: [1, 2]", "scale: expected a number from 0.001 to 10000, but found a list. To try each"),
        ("rouds: 5", "rouds: unknown key 'rouds'. Did you mean 'rounds'?"),
        ("replicate: 5", "replicate: unknown key 'replicate'. Did you mean 'replicates'?"),
        ("amplitude: 1", "amplitude: unknown key 'amplitude'. Did you mean climate.amplitude?"),
        ("vary: {scale: [1, 2]}", "vary: belongs under `sweep`"),
        ("model: ecosystm", "model: unknown model 'ecosystm'. Did you mean 'ecosystem'?"),
        ("exposure.cold.fur: 1", "exposure.cold.fur: unknown trait 'fur'."),
        ("rounds.first: 1", "rounds.first: rounds has no parts"),
        ("climate: mean:1", "climate: expected a map with terms,"),
        ("climate.events: {round: 1}", "climate.events: expected a list, each a map with round,"),
        ("scenarios: [hot, cold]", "scenarios: expected lines of `key: value`, but found a list"),
        ("scenarios: {hot: {seed: 1}}", "seed: is shared by all scenarios and points"),
        ("scenarios: {hot: {replicates: 1}}", "replicates: belongs to the whole experiment"),
        ("rounds: !!python/name:os.getcwd", "the tag tag:yaml.org,2002:python/name:os.getcwd is not allowed"),
        ("climate: *nowhere", "*nowhere refers to no finished anchor"),
    ],
)
def test_a_mistake_is_named_with_its_file_line_and_cure(text, message):
    assert mistake_in(f"# A comment\n\n{text}\n").startswith(f"my.yaml, line 3: {message}")


@pytest.mark.parametrize("value", [True, float("nan"), float("inf"), None, {1}, object()])
def test_python_values_that_are_not_numbers_are_refused(value):
    assert mistake_in("", overrides={"scale": value}).startswith("overrides: scale: ")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("climate:\n\tmean: 1", "is indented with a tab"),
        ("scale: 2\nrounds:5\nseed: 1", "write `key: value`, with a colon and then a space"),
        ("rounds: 5\n--- {rounds: 6}", "holds a second YAML document"),
    ],
)
def test_broken_yaml_is_explained(text, message):
    assert mistake_in(text).startswith(f"my.yaml, line 2: {message}")


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("rounds: 200\nrounds: 300", "rounds"),
        ("seed: 1\nseed: 1", "seed"),
        ("climate: {mean: 1}\nclimate.mean: 1", "climate.mean"),
        ("climate: {mean: 1}\nclimate: {period: 50}", "climate"),
        ("exposure.cold.Heavy Fur: 1\nexposure.cold: {heavy_fur: 2}", "exposure.cold.heavy_fur"),
        ("scenarios: {a: {}}\nscenarios: {b: {}}", "scenarios"),
        ("sweep: {design: grid}\nsweep: {vary: {scale: [1]}}", "sweep"),
        ("sweep: {vary: {scale: [1]}}\nsweep.vary: {rounds: [100]}", "sweep.vary"),
        ("scenarios: {a: {scale: 2}}\nscenarios.a.scale: 3", "scale"),
    ],
)
def test_a_repeated_key_names_both_lines(text, key):
    assert mistake_in(text) == f"my.yaml, line 2: {key}: is given twice (first on line 1); keep one"


def test_a_repeated_scenario_is_refused():
    assert "scenarios.hot: is given twice" in mistake_in("scenarios:\n  hot: {}\n  hot: {}")


def test_scenario_names_are_never_taken_for_other_values():
    names = ["no", "010", "1:30", "1.0", "null", "~", "2024-01-31", "1e3"]
    assert plan_of("scenarios:\n" + "".join(f"  {name}: {{}}\n" for name in names)).scenarios == names


@pytest.mark.parametrize("name", ["Heavy Fur", "heavy-fur", "HEAVY_FUR"])
def test_trait_names_are_read_in_any_spelling(name):
    read = settings_of(f"species.disabled_traits: [{name}]\nexposure:\n  heat:\n    {name}: 7")
    assert read.species.disabled_traits == ("heavy_fur",)
    assert read.exposure.heat["heavy_fur"] == 7


CLEAN = "name: été\nclimate:\n  mean: 0.5  # warm\n"


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(" ", "\xa0").encode(),
        f"---\n{CLEAN}species:\nrecord: {{}}\nscenarios:\nsweep:\n...\n".encode(),
        '{"name": "été", "climate": {"mean": 0.5}}'.encode(),
    ],
)
def test_a_config_is_the_same_however_it_was_saved(content):
    plan = plan_of(content)
    assert (plan.definition.name, plan.case(0)[0].climate.mean) == ("été", 0.5)
    assert plan.digest == plan_of(CLEAN).digest


@pytest.mark.parametrize("content", [b"", b"# Nothing yet\n", b"---\n", codecs.BOM_UTF8])
def test_an_empty_file_gives_the_defaults(content):
    assert settings_of(content) == EcosystemSettings()


def test_a_maps_own_keys_win_over_merged_ones_in_either_spelling():
    plan = plan_of("""
        scenarios:
          a: &a {climate: {mean: 1, period: 50}, scale: 2}
          copy: *a
          same spelling: {<<: *a, scale: 3}
          dotted: {<<: *a, climate.mean: 2}
          two: {<<: [{scale: 4}, *a]}
    """)
    read = [plan.case(cell)[0] for cell in range(5)]
    assert [(one.climate.mean, one.scale) for one in read] == [(1, 2), (1, 2), (1, 3), (2, 2), (1, 4)]
    assert {one.climate.period for one in read} == {50}


def test_all_mistakes_are_listed_at_once_in_reading_order():
    text = """\
        replicates: 0
        rounds: 100
        species: {disabled_traits: [hrns]}
        introductions: [{name: a, diet: herbivore}]
        record: {burn_in: 100}
        scenarios:
          mild: {}
          hot: {climate.mean: warm}
        sweep:
          vary:
            climate.period: []
    """
    found = mistakes_in(text, assignments=["scale=big"], flags={"seed": "-1"}, flag_prefix="--")
    assert [mistake.split(": ")[:2] for mistake in found] == [
        ["my.yaml, line 1", "replicates"],
        ["my.yaml, line 3", "species.disabled_traits.0"],
        ["my.yaml, line 4", "introductions.0.body_size"],
        ["my.yaml, line 5", "record.burn_in"],
        ["my.yaml, line 8", "climate.mean"],
        ["my.yaml, line 11", "climate.period"],
        ["--seed", "seed"],
        ["--set", "scale"],
    ]
    assert found[4].endswith("(in scenario 'hot')")


def test_a_mistake_at_one_sweep_point_is_found_and_placed():
    text = "record.burn_in: 100\nscenarios: {a: {record.burn_in: 0}, b: {}}\nsweep.vary.rounds: [200, 100]"
    assert mistake_in(text).endswith("Allowed: 0 to 99 (with scenario 'b', rounds = 100)")


ALIAS_BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        pytest.param("#" * (2**20 + 1), "is larger than the 1 MB allowed", id="large"),
        pytest.param("a: " + "[" * 40 + "]" * 40, "is nested more than 32 levels deep", id="deep"),
        pytest.param(ALIAS_BOMB, "expands to more than 500,000 values", id="aliases"),
        ("replicates: 1e7\nscenarios: {a: {}, b: {}}", "20,000,000 runs. Allowed: 10,000,000 runs"),
        ("sweep.vary.scale: {from: 1, to: 2, step: 1e-20}", "Allowed: 10,000,000 runs"),
        ("rounds: 1e7\nscale: 100\nrecord.species: true", "Set record.species to false"),
        (b"PK\x03\x04", "is a workbook or an archive"),
    ],
)
def test_what_is_too_large_is_refused(content, message):
    assert message in mistake_in(content)


def test_a_mapping_that_holds_itself_is_refused():
    endless = {}
    endless["climate"] = endless
    with pytest.raises(ConfigError, match="nested more than 32"):
        define(endless)


def test_a_config_that_is_not_there_gets_the_near_name():
    with pytest.raises(ConfigError, match=r"neither a file nor a preset\. Did you mean 'classic'"):
        define("clasic")


KEYS = (
    "rounds seed name climate climate.series mean events 0 shift species disabled_traits exposure.cold "
    "horns introductions introductions.0.count scenarios sweep vary design samples from to step log "
    "record.tables <<"
)
VALUES = st.recursive(
    st.sampled_from(
        ["", "0", "2", "-1", "0,5", "none", "horns", "sobol", "1:3:1", "true", "'", "&a 1", "*a"]
    ),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.lists(st.tuples(st.sampled_from(KEYS.split()), inner), max_size=3).map(
            lambda entries: "{" + ", ".join(f"{key}: {value}" for key, value in entries) + "}"
        )
    ),
    max_leaves=8,
)


@settings(max_examples=300, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(["", "sweep.vary.", "scenarios.a."]), st.sampled_from(KEYS.split()), VALUES)
def test_any_config_is_either_a_plan_with_runs_or_a_config_error(prefix, key, value):
    try:
        assert plan_of(f"{prefix}{key}: {value}").runs > 0
    except ConfigError as error:
        assert error.problems
