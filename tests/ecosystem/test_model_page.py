"""docs/model.md keeps up with the code."""

import re
from pathlib import Path

from evosim.ecosystem import TRAITS
from evosim.ecosystem.model import MODEL
from tests.ecosystem.designed import designed, herbivore
from tests.ecosystem.runs import settings_of

PAGE = (Path(__file__).parents[2] / "docs" / "model.md").read_text(encoding="utf-8")


def test_every_table_and_column_is_described():
    everything = designed([herbivore(1, 1)]) | {
        "descent.share": 1,
        "record.species": True,
        "energy": "conserved",
        "landscape.rows": 2,
        "record.tables": ["all", "abundances", "catches"],
    }
    everything["changes"] = [{"round": 1, "remove": {"share": 1}}]
    tables = MODEL.columns(settings_of(everything))
    names = {*tables, *(column for columns in tables.values() for column in columns)} - {"summary"}
    assert names - set(re.findall(r"`(\w+)`", PAGE.partition("\n## Output")[2])) == set()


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
