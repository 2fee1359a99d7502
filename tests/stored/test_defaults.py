"""A default may change, and what is stored goes on under the rules that made it.

`series` and `series.evosim` were made when energy was free by default and a series had a cycle on top.
"""

import json
import shutil
from pathlib import Path
from random import Random

import pytest

import evosim
from evosim.config.resolve import sections_in
from evosim.config.schema import REQUIRED, label, shape_of, to_plain
from evosim.experiment.definition import define
from evosim.experiment.manifest import make_manifest
from evosim.experiment.plan import Plan
from evosim.models import get_model
from tests.ecosystem.random_settings import landscape_model

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "released-defaults.json").read_text(encoding="utf-8"))
OLD_CONFIG = {
    "name": "series",
    "replicates": 2,
    "scale": 0.01,
    "climate": {"period": 4, "series": {"values": [0, 0.1, 0.2, 0.1, 0], "rounds_per_row": 2}},
    "record": {"tables": ["rounds"]},
}
OLD_RULES = {"energy": "free", "climate.amplitude": 1.2}
FOLDER = Path("results/series-6d080844")

pytestmark = [
    pytest.mark.usefixtures("workspace"),
    pytest.mark.filterwarnings("ignore::evosim.EvosimWarning"),
]


def first_defaults(shape, prefix=""):
    for name, field in shape.fields.items():
        inner = field.item or field
        if inner.section:
            yield from first_defaults(inner, f"{prefix}{name}.")
        if field.default is not REQUIRED and not (field.section and field.default):
            yield prefix + name, to_plain(shape.section.first_defaults.get(name, field.default), label)


@pytest.mark.parametrize("model", RELEASED)
def test_every_released_default_is_still_known(model):
    """If this fails, name the old default in `first_defaults` and in `experiment/migrations.py`."""
    known = json.loads(json.dumps(dict(first_defaults(shape_of(get_model(model).settings)))))
    assert {key: known[key] for key in RELEASED[model]} == RELEASED[model]


@pytest.fixture
def old():
    return evosim.load_results(shutil.copytree(HERE / "series", FOLDER))


def test_an_old_folder_replays_and_its_resolved_config_gives_its_runs(old):
    assert old.replay(1).summary["mean_population"] == old.summary["mean_population"][1]
    again = evosim.run_experiment(FOLDER / "resolved-config.yaml", out=False, workers=1)
    assert again.summary[old.summary.columns].equals(old.summary)


@pytest.mark.parametrize("rules", [{}, {"energy": "free"}, {"climate.amplitude": 1.2}])
def test_an_old_folder_takes_no_runs_of_other_rules(old, rules):
    assert Plan(define(OLD_CONFIG, rules)).folder_name != FOLDER.name
    with pytest.raises(evosim.ConfigError, match="different config") as refusal:
        evosim.run_experiment(OLD_CONFIG, rules, out=FOLDER)
    assert [key for key in OLD_RULES if key not in str(refusal.value)] == list(rules)


def test_an_old_config_that_names_the_old_rules_goes_on_in_its_folder(old):
    more = evosim.run_experiment(OLD_CONFIG, OLD_RULES, replicates=3, workers=1)
    assert (more.folder.name, len(more.summary), len(list(FOLDER.glob("runs/*")))) == (FOLDER.name, 3, 2)
    assert Plan(define(FOLDER / "resolved-config.yaml")).folder_name == FOLDER.name


def test_an_old_saved_run_goes_on_under_its_rules_and_can_be_saved_over(old):
    file = shutil.copy(HERE / "series.evosim", "run.evosim")
    evosim.resume(file).advance(2).save(file)
    assert evosim.resume(file).finish().summary["mean_population"] == old.summary["mean_population"][0]


def test_a_folder_refuses_a_model_that_changed_a_default_in_silence():
    config = {"model": "tabletop", "replicates": 1}
    manifest = evosim.run_experiment(config, out="games", workers=1).manifest
    manifest.settings["default"]["players"].append("random")
    manifest.write(Path("games"))
    with pytest.raises(evosim.ConfigError, match="made with other defaults for players"):
        evosim.run_experiment(config, out="games", replicates=2)


def written_out(config):
    plan, file = Plan(define(config)), Path("resolved-config.yaml")
    manifest, copies = make_manifest(plan)
    for name, copy in copies.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(copy.content)
    file.write_text(manifest.config_text, encoding="utf-8")
    again = Plan(define(file))
    assert (again.digest, set(again.warnings) - set(plan.warnings)) == (plan.digest, set())
    return again


@pytest.mark.parametrize(
    "config",
    [
        *({"model": model} for model in RELEASED),
        *(landscape_model(Random(seed), 10, 20) for seed in range(5)),
        {"scenarios": {"hole": {}, "land": {"landscape.rows": 2, "introductions": []}}},
    ],
)
def test_a_resolved_config_leaves_nothing_to_a_default(config):
    plan = written_out(config)
    for case in range(plan.cases):
        settings, _ = plan.case(case)
        unsaid = [
            key
            for _, part in sections_in(settings)
            for key, value in part
            if value != {} and key not in {*part.model_fields_set, *part.superseded()}
        ]
        assert unsaid == []


def test_a_resolved_config_leaves_open_what_follows_from_an_axis():
    change = {"round": 2, "set": {"climate.mean": 1}}
    axes = {"climate.series.rounds_per_row": [1, 3], "changes.0.over": [1, 2], "climate.sd": [None, 0.1]}
    plan = written_out(OLD_CONFIG | {"changes": [change], "sweep.vary": axes})
    assert {plan.case(case)[0].rounds for case in range(plan.cases)} == {4, 12}
