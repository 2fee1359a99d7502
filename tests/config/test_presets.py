from pathlib import Path

import pytest

from docgen.files import GENERATED
from evosim.config.sources import presets
from evosim.ecosystem import EcosystemSettings
from evosim.experiment.definition import define
from evosim.experiment.plan import Plan

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", presets())
def test_a_preset_has_no_mistake_and_no_warning_and_says_what_it_is_for(name):
    plan = Plan(define(name))
    assert plan.warnings == []
    assert plan.definition.name == name
    assert presets()[name].read_text(encoding="utf-8").startswith("# ")


def test_the_default_preset_is_the_defaults():
    written, implied = Plan(define("default")), Plan(define(None))
    assert written.case(0)[0] == EcosystemSettings()
    assert (written.folder_name, written.runs) == (implied.folder_name, implied.runs)


def test_a_file_wins_over_a_preset_of_its_name_and_a_folder_does_not(workspace):
    Path("classic").mkdir()
    Path("warming").write_text("replicates: 7")
    assert Plan(define("classic")).case(0)[0].species.initial == 20
    assert Plan(define("warming")).runs == 7


@pytest.mark.parametrize("path", GENERATED)
def test_generated_files_are_up_to_date(path):
    assert (ROOT / path).read_text(encoding="utf-8") == GENERATED[path](), "run `make docs`"
