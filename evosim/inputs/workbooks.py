"""One sheet of an .xlsx workbook, as the text of a CSV file with a line for each row."""

from __future__ import annotations

import csv
import io
import warnings

from evosim.config.errors import ConfigError, unknown
from evosim.config.files import LARGEST_INPUT, MEGABYTE, InputFile
from evosim.config.kinds import fold


def sheet_as_csv(file: InputFile, sheet: str | None) -> str:
    """The first sheet, unless one is named. A formula gives the value that was saved with it."""
    from openpyxl import load_workbook

    text = io.StringIO()
    try:
        # Its warnings are about styles and extensions, which hold no values.
        with warnings.catch_warnings(action="ignore"):
            pages = load_workbook(io.BytesIO(file.workbook), read_only=True, data_only=True).worksheets
            chosen = [page for page in pages if sheet is None or fold(page.title) == fold(sheet)]
            if not chosen:
                file.refuse(unknown("sheet", str(sheet), [page.title for page in pages]))
            # Some programs state a wrong size.
            chosen[0].reset_dimensions()
            rows = [
                [" ".join(str(c).split()) if c is not None else "" for c in row] for row in chosen[0].values
            ]
    except ConfigError:
        raise
    except Exception as error:
        file.refuse(f"can't be read as a workbook ({error}); save it again as .xlsx or CSV")
    width = max(map(len, rows), default=0)
    if width * len(rows) > LARGEST_INPUT:
        file.refuse(f"holds more than the {LARGEST_INPUT // MEGABYTE} MB of text allowed")
    csv.writer(text, lineterminator="\n").writerows(row + [""] * (width - len(row)) for row in rows)
    return text.getvalue()
