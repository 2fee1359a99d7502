"""What a god can do, and the steps that a generation is made of."""

from typing import NamedTuple

NOBODY = -1


class Move(NamedTuple):
    """`what` depends on the kind.

    A square for `settle`; a place in the catalogue for `develop` and `decree`; another god's seat for
    `explore`, `talk`, `convert`, `attack` and `swap`; a war's length for `years`.
    """

    kind: str
    what: int = 0


PASS = Move("pass")
GIRLS = Move("girls")
BOYS = Move("boys")
YES = Move("yes")
NO = Move("no")
FORBID = Move("forbid")
TOLERATE = Move("tolerate")
LEAVE_EDEN = Move("leave_eden")
END_EDENS = Move("end_edens")


class Step(NamedTuple):
    """One item on the agenda: a decision of `seat`, or for `NOBODY` something that just happens."""

    kind: str
    seat: int = NOBODY
    #: The god on the other side of a swap, a war or a conversion.
    other: int = NOBODY
    #: The column's number from 0, or the years that an attacker asked for.
    what: int = 0


class Motion(NamedTuple):
    """What the council is voting on, and who is for it so far. The first of them proposed it."""

    move: Move
    ayes: tuple[int, ...]
