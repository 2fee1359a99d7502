"""Small helpers for what games show to people."""

import re
from typing import Annotated, Any

from evosim.config.kinds import Text

BOLD = re.compile(r"\*\*(.+?)\*\*")


class CardText(Text):
    """Words from a card file. A spreadsheet cell's line breaks and no-break spaces become plain spaces."""

    def parse(self, value: Any) -> str:
        return super().parse(" ".join(value.split()) if isinstance(value, str) else value)


#: A designer's own remarks on a card.
Notes = Annotated[str, CardText(2000)]


def without_bold(text: str) -> str:
    return BOLD.sub(r"\1", text)


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 card`, `2 cards`."""
    return f"{count} {noun if count == 1 else plural or noun + 's'}"
