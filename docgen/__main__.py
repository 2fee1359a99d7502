from pathlib import Path

from docgen.api import api_page
from docgen.settings import default_preset, settings_page

Path("docs/api.md").write_text(api_page(), encoding="utf-8")
Path("docs/settings.md").write_text(settings_page(), encoding="utf-8")
Path("configs/default.yaml").write_text(default_preset(), encoding="utf-8")
