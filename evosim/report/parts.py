"""What a report is made of. All text is plain: the page escapes it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Finding:
    """The `text` is a sentence or two computed from the data. A `warning` says why others may mislead."""

    text: str
    warning: bool = False


@dataclass(frozen=True)
class Paragraph:
    """Plain `text`, in which words between backticks are set as code."""

    text: str


@dataclass(frozen=True)
class Listing:
    """Text in a fixed-width block; `folded` shows only the title until it is clicked."""

    title: str
    text: str
    folded: bool = False


@dataclass(frozen=True)
class Cell:
    """`detail`, such as an interval, stands in small type under the text; `colour` is a dot before it."""

    text: str
    detail: str = ""
    strong: bool = False
    colour: str | None = None


@dataclass(frozen=True)
class Table:
    """Under its `title`, a `header` with a name for each column, `rows` of text or cells, and a `caption`.

    The first `labels` columns name the row, and the rest are numbers. If `folded`, it opens on a click.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    caption: str = ""
    labels: int = 1
    folded: bool = False


@dataclass(frozen=True)
class Picture:
    """A figure with a `title` and a `caption`, saved as `name`.png, .svg and .csv.

    name: never users' text.
    draw: called only when the figure is saved, and gives a matplotlib Figure or Axes.
    numbers: gives a DataFrame or Arrow table for the CSV. Without it, only evosim's own charts have one.
    """

    name: str
    title: str
    caption: str
    draw: Callable[[], Figure | Axes]
    numbers: Callable[[], Any] | None = None


@dataclass(frozen=True)
class AnimatedPicture:
    """An animation, which only the page holds. The name is never users' text."""

    name: str
    title: str
    caption: str
    #: Gives an `Animation`.
    draw: Callable[[], Any]


Part = Finding | Paragraph | Listing | Table | Picture | AnimatedPicture


@dataclass(frozen=True)
class Section:
    """A `title`, and the `parts` under it in order. A section with none is left out."""

    title: str
    parts: Sequence[Part]
