"""A user's own species, as `introductions` or as the rows of a file."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Any, ClassVar

from pydantic import create_model

from evosim.config.errors import Place
from evosim.config.files import InputFile
from evosim.config.kinds import Choice, File, Text, Whole
from evosim.config.schema import REQUIRED, Settings, setting
from evosim.config.wording import first_few
from evosim.inputs.records import read_records
from evosim.inputs.workbooks import as_text

DIETS = ("herbivore", "carnivore")
Diet = Annotated[str, Choice(DIETS, "diet")]
Round = Annotated[int, Whole(0, 10**7)]


class Position(Whole):
    splits = True


class Design(Settings):
    name: Annotated[str, Text()] = setting(REQUIRED, "Its name in tables and figures. Several may share one")
    diet: Diet = setting(REQUIRED, "What it eats")
    round: Round = setting(1, "The round in which it arrives, up to `rounds`; 0 makes it a founder")
    patch: tuple[Annotated[int, Position(0, 10**7)], ...] = setting(
        (), "On a landscape, its [row, column], counted from 0. Without it, it comes to every patch"
    )
    details: dict[Annotated[str, Text()], Annotated[str, Text(10**5)]] = setting(
        {}, "Your own columns, such as a Latin name, which follow its name in the tables"
    )


class SpeciesFile(Settings):
    #: What each of its rows is.
    design: ClassVar[type[Design]]

    file: Annotated[InputFile, File()] | None = setting(
        None, "A table of `introductions`, a row each. Without a `round` they are among the founders"
    )
    sheet: Annotated[str, Text()] | None = setting(
        None, "Its sheet, in a workbook; the first visible one if unset"
    )

    @property
    def listed(self) -> list[tuple[Any, Place]]:
        """The rows of the file, with where each stands."""
        return _listed(self.design, self.file, self.sheet) if self.file else []

    def readings(self) -> Iterator[str]:
        if self.file:
            count = sum(getattr(entry, "count", 1) for entry, _ in self.listed)
            own = list(dict.fromkeys(key for entry, _ in self.listed for key in entry.details))
            yield f"{self.file.name}: {count:,} species" + f"; your own columns: {first_few(own)}" * bool(own)


@lru_cache(maxsize=16)
def _listed(design: type[Design], file: InputFile, sheet: str | None) -> list[tuple[Design, Place]]:
    founder = create_model("Founder", __base__=design, round=(Round, setting(0, "")))
    with as_text(file, sheet) as text:
        return [(design(**dict(row)), place) for row, place in read_records(text, founder)]
