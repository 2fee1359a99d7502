from pathlib import Path

from docgen.files import GENERATED

for path, generate in GENERATED.items():
    Path(path).write_text(generate(), encoding="utf-8")
