"""Each generated file, and what gives its text."""

from docgen.api import api_page
from docgen.output import output_page
from docgen.settings import default_preset, food_web_preset, settings_page

GENERATED = {
    "docs/api.md": api_page,
    "docs/output.md": output_page,
    "docs/settings.md": settings_page,
    "configs/default.yaml": default_preset,
    "configs/foodweb.yaml": food_web_preset,
}
