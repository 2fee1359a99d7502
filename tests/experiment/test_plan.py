"""Axes, designs, the numbering of runs, and what makes two experiments the same."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evosim.experiment.definition import define
from evosim.experiment.numbering import Shard
from evosim.experiment.plan import Plan
from tests.config.reading import mistake_in, mistakes_in, plan_of

pytestmark = pytest.mark.usefixtures("workspace")


def points(plan):
    keys = [axis.key for axis in plan.sweep.axes]
    return [[plan.labels(cell)[key] for key in keys] for cell in range(plan.cases)]


@pytest.mark.parametrize(
    ("axis", "values"),
    [
        ("climate.mean=0:0.3:0.1", [0, 0.1, 0.2, 0.3]),
        ("climate.mean=1:-1:-1", [1, 0, -1]),
        ("climate.mean=0:1:0.4", [0, 0.4, 0.8]),
        ("climate.mean={from: 0, to: 0.3, step: 0.1}", [0, 0.1, 0.2, 0.3]),
        ("climate.period=100,25,50", [100, 25, 50]),
        ("climate.period=[25, 50]", [25, 50]),
        ("rounds=1e2:3e2:1e2", [100, 200, 300]),
        ("climate.seed=none,1", [None, 1]),
        ("exposure.rounding=Floor,unbiased", ["floor", "unbiased"]),
        ("species.disabled_traits=[],[Horns, ambush]", ["[]", "[horns, ambush]"]),
        ("species.disabled_traits=[[],[horns]]", ["[]", "[horns]"]),
        ("species.disabled_traits=[horns,ambush]", ["[horns, ambush]"]),
    ],
)
def test_an_axis_gives_exactly_these_values(axis, values):
    assert points(plan_of("", axes=[axis])) == [[value] for value in values]


@given(st.integers(-500, 500), st.integers(1, 99), st.integers(0, 12))
def test_a_decimal_range_ends_on_its_end(start, step, steps):
    hundredths = range(start, start + step * steps + 1, step)
    axis = f"climate.mean={start / 100}:{hundredths[-1] / 100}:{step / 100}"
    assert points(Plan(define(None, axes=[axis]))) == [[value / 100] for value in hundredths]


@pytest.mark.parametrize(
    ("axis", "message"),
    [
        ("climate.mean: {from: 0, to: 1, step: 0}", "a step of 0 never gets from 0.0 to 1.0"),
        ("climate.mean: {from: 0, to: 1, step: -1}", "a step of -1 never gets"),
        ("climate.mean: {from: 0, to: 1}", "the range has no `step`"),
        ("climate.mean: {from: 0, to: 0,5, step: 0.1}", "'0,5' is not a number; write 0.5"),
        ("climate.mean: {from: 0, to: 101, step: 1}", "101 is out of range"),
        ("climate.mean: {from: 1, to: 2, step: 1, log: true}", "`log` needs a sampled design"),
        ("rounds: {from: 1, to: 2, step: 0.5}", "takes whole numbers"),
        ("climate.mean: []", "has no values"),
        ("climate.mean:", "has no values"),
        ("climate.mean: [1, 1.0]", "has the value 1.0 twice"),
        ("climate.mean: [0,5, 1,2]", "'0,5' is not a number; write 0.5"),
        ("watering_hole.size: 5,000,10,000", "'5,000,10,000' isn't a list"),
        ("watering_hole.size: [5,000,10,000]", "commas separate values, so 5,000 is two of them"),
        ("watering_hole.size: [1,500, 2,250]", "'1,500' is not a number; write 1500"),
        ("climate: [1, 2]", "is a section"),
        ("exposure.cold: [1, 2]", "is a map"),
        ("exposure.rounding: {from: a, to: b}", "isn't a number, so it can't take a range"),
        ("seed: [1, 2]", "is shared by all scenarios and points"),
    ],
)
def test_an_axis_that_would_give_no_runs_or_the_wrong_ones_is_refused(axis, message):
    found = mistakes_in(f"sweep:\n  vary:\n    {axis}")[0]
    assert found.startswith(f"my.yaml, line 3: {axis.split(':')[0]}: {message}")


@pytest.mark.parametrize(
    ("axes", "message"),
    [
        (["watering_hole.size=5,000,10,000"], "watering_hole.size: commas separate values"),
        (["scale="], "scale: has no values"),
        (["scale=1,,2"], "scale: is not valid YAML"),
        (["scale=1:2:3:4"], "scale: '1:2:3:4' should be FROM:TO:STEP"),
        (["scale"], "scale: an axis is KEY=VALUES"),
        (["scale=1,2", "scale=3"], "scale: is already an axis"),
    ],
)
def test_a_mistyped_axis_is_refused(axes, message):
    assert mistake_in("", axes=axes).startswith(f"command line: {message}")


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ("design: sobol, samples: 4, vary: {scale: [1, 2]}", "a list of values needs the grid design"),
        ("design: sobol, samples: 4, vary: {scale: '1:2:1'}", "a step needs the grid design"),
        ("design: sobol, samples: 4, vary: {scale: '2:1'}", "needs from < to"),
        ("design: sobol, samples: 4, vary: {climate.mean: {from: 0, to: 1, log: true}}", "needs 0 < from"),
        ("design: sobol, vary: {scale: '1:2'}", "sweep.samples: is missing"),
        ("design: sobol, samples: 4", "sweep.vary: is missing"),
        ("design: sensitivity, samples: 100, vary: {scale: '1:2'}", "a power of two from 2 up, such as 128"),
        ("samples: 4, vary: {scale: [1, 2]}", "a grid takes none"),
        ("scale: [1, 2]", "Axes go under `vary`"),
    ],
)
def test_a_design_that_does_not_fit_its_axes_is_refused(sweep, message):
    assert message in mistake_in(f"sweep: {{{sweep}}}")


def test_a_typed_axis_replaces_the_files_and_the_last_axis_changes_fastest():
    plan = plan_of("sweep.vary: {scale: [1, 2, 3], rounds: [100, 200]}", axes=["scale=4,5"])
    assert points(plan) == [[4, 100], [4, 200], [5, 100], [5, 200]]


def sampled(design, samples, seed=0):
    vary = {
        "climate.mean": {"from": 0, "to": 1},
        "scale": {"from": 0.01, "to": 100, "log": True},
        "predation.reach": {"from": 1, "to": 4},
    }
    return points(Plan(define({"seed": seed, "sweep": {"design": design, "samples": samples, "vary": vary}})))


@pytest.mark.parametrize("design", ["latin_hypercube", "sobol"])
def test_a_sampled_design_covers_linear_logarithmic_and_whole_ranges_evenly(design):
    mean, scale, reach = zip(*sampled(design, 16), strict=True)
    assert sorted(int(16 * value) for value in mean) == list(range(16))
    assert sorted(int(4 * (np.log10(value) + 2)) for value in scale) == list(range(16))
    assert sorted(reach) == [1] * 4 + [2] * 4 + [3] * 4 + [4] * 4
    assert {type(value) for value in reach} == {int}
    assert sampled(design, 16) == sampled(design, 16) != sampled(design, 16, seed=1)


def test_the_sensitivity_design_takes_one_axis_at_a_time_from_its_second_sample():
    a, b, *mixed = np.array(sampled("sensitivity", 8)).reshape(5, 8, 3)
    assert (a[:, :2] != b[:, :2]).all()
    for axis, block in enumerate(mixed):
        assert (block[:, axis] == b[:, axis]).all()
        assert (np.delete(block, axis, 1) == np.delete(a, axis, 1)).all()


def test_a_sobol_sample_that_is_no_power_of_two_gets_a_warning():
    assert "power of two" in plan_of("sweep: {design: sobol, samples: 5, vary: {scale: '1:2'}}").warnings[0]


def test_the_digest_ignores_what_does_not_change_the_runs():
    same = ["name: other", "replicates: 3", "rounds: 1e3", "climate.mean: -0", "record.tables: all"]
    assert {plan_of(text).digest for text in same} == {plan_of("").digest}


def test_the_digest_covers_all_that_changes_the_runs(monkeypatch):
    texts = ["", "seed: 1", "scale: 2", "record.every: 2", "scenarios: {a: {}}", "sweep.vary.scale: [1]"]
    texts += ["sweep.vary.scale: [1, 2]", "sweep.vary.scale: [2, 1]", "scenarios: {a: {scale: 2}}"]
    digests = [plan_of(text).digest for text in texts]
    for content in ("t\n1\n2\n", "t\n1\n3\n"):
        Path("t.csv").write_text(content)
        digests.append(plan_of("climate.series: {file: t.csv, column: t}").digest)
    monkeypatch.setattr(type(plan_of("").model), "version", 999)
    digests.append(plan_of("").digest)
    assert len(set(digests)) == len(digests)


@pytest.mark.parametrize(("name", "start"), [("../a/b", "a-b"), ("été 2", "été-2"), ("..", "experiment")])
def test_a_name_never_becomes_a_path(name, start):
    plan = Plan(define({"name": name}))
    assert plan.folder_name == f"{start}-{plan.digest[:8]}"


SHARDS = st.integers(1, 12).flatmap(lambda count: st.builds(Shard, st.integers(1, count), st.just(count)))


@given(SHARDS, SHARDS)
def test_shards_overlap_exactly_when_they_share_a_run(one, other):
    assert one.overlaps(other) == bool(set(one.runs(200)) & set(other.runs(200)))
