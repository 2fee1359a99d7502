"""Numbers as players write them: `3d6`, `0.5d` and `10%`."""

from __future__ import annotations

import re
from typing import Any

from evosim.config.kinds import Number, Whole


def _without(unit: str, value: Any) -> Any:
    return re.sub(rf"(?<=\d)\s*{unit}\s*$", "", value, flags=re.I) if isinstance(value, str) else value


class WholeDice(Whole):
    def parse(self, value: Any) -> Any:
        return super().parse(_without("d6?", value))


class PartDice(Number):
    def parse(self, value: Any) -> Any:
        return super().parse(_without("d6?", value))


class PerCent(Whole):
    def parse(self, value: Any) -> Any:
        return super().parse(_without("%", value))
