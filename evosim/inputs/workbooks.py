"""One sheet of an .xlsx workbook, as the text of a CSV file with a line for each row."""

import csv
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from evosim.config.errors import ConfigError, unknown
from evosim.config.files import LARGEST_INPUT, MEGABYTE, InputFile
from evosim.config.kinds import fold


@contextmanager
def as_text(
    file: InputFile, sheet: str | None, advice: str = "Choose one with `sheet`"
) -> Iterator[InputFile]:
    """A text file as it is, or a sheet, by default the first visible one.

    A mistake that is found in a sheet which nobody chose names the others, with the `advice`.
    """
    if not file.workbook:
        if sheet is not None:
            file.refuse("is not a workbook, so it has no `sheet`")
        yield file
        return
    try:
        # Its warnings are about styles and extensions, which hold no values.
        with warnings.catch_warnings(action="ignore"):
            values, formulas = (_sheets(file, data_only) for data_only in (True, False))
            visible = [title for title, page in values.items() if page.sheet_state == "visible"]
            titles = visible if sheet is None else [title for title in values if fold(title) == fold(sheet)]
            if not titles:
                file.refuse(unknown("sheet", str(sheet), values))
            text = _as_csv(file, values[titles[0]], formulas[titles[0]])
    except ConfigError:
        raise
    except Exception as error:
        file.refuse(f"can't be read as a workbook ({error}); save it again as .xlsx or CSV")
    try:
        yield InputFile(file.path, text)
    except ConfigError as error:
        if len(titles) == 1:
            raise
        first, *others = error.problems
        read = (
            f"The sheet {titles[0]!r} was read, and the workbook also has {', '.join(map(repr, titles[1:]))}"
        )
        raise ConfigError(replace(first, message=f"{first.message}. {read}. {advice}"), *others) from None


def _sheets(file: InputFile, data_only: bool) -> dict[str, Any]:
    from openpyxl import load_workbook

    pages = load_workbook(io.BytesIO(file.workbook), read_only=True, data_only=data_only).worksheets
    for page in pages:
        # Some programs state a wrong size.
        page.reset_dimensions()
    return {page.title: page for page in pages}


def _as_csv(file: InputFile, values: Any, formulas: Any) -> str:
    """A formula gives the value that was saved with it."""
    rows = []
    for saved, written in zip(values.rows, formulas.rows, strict=True):
        for cell, source in zip(saved, written, strict=True):
            # One that gave empty text is saved as text.
            if source.data_type == "f" and cell.value is None and cell.data_type == "n":
                message = (
                    f"the formula in {source.coordinate} of the sheet {values.title!r} has no saved value"
                )
                file.refuse(f"{message}. Open the workbook in a spreadsheet program, and save it again")
        rows.append(["" if cell.value is None else " ".join(str(cell.value).split()) for cell in saved])
    width, text = max(map(len, rows), default=0), io.StringIO()
    if width * len(rows) > LARGEST_INPUT:
        file.refuse(f"holds more than the {LARGEST_INPUT // MEGABYTE} MB of text allowed")
    csv.writer(text, lineterminator="\n").writerows(row + [""] * (width - len(row)) for row in rows)
    return text.getvalue()
