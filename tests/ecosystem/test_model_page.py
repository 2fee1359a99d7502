"""docs/model.md keeps up with the code."""

import re
from pathlib import Path

from evosim.ecosystem import TRAITS
from tests.ecosystem.runs import settings_of

PAGE = (Path(__file__).parents[2] / "docs" / "model.md").read_text(encoding="utf-8")


def test_every_trait_has_its_diet_and_points():
    for trait in TRAITS:
        points = (f"{value} ".replace("-", "−") if value else "" for value in (trait.cold, trait.heat))
        diet = "both" if len(trait.diets) == 2 else trait.diets[0]
        assert "| `{}` | {} | {}| {}|".format(trait.name, diet, *points) in PAGE


def test_every_setting_that_it_names_exists():
    defaults = settings_of({"landscape.rows": 1})
    keys = re.findall(r"`([a-z_]+)\.(\w+)[`:]", PAGE)
    assert len(keys) > 30
    assert [key for key in keys if not hasattr(getattr(defaults, key[0]), key[1])] == []
