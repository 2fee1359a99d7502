"""Colours that readers with any common colour blindness can tell apart."""

from typing import Any

#: Okabe and Ito's palette without its yellow, then five of Paul Tol's muted colours.
PALETTE = (
    *("#333333", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#882255", "#999933", "#332288", "#44AA99", "#999999"),
)
#: Tol's high-contrast colours, for things that are not scenarios.
CONTRAST = ("#004488", "#DDAA33", "#BB5566")
DASHES: tuple[Any, ...] = ("-", "--", ":", "-.", (0, (8, 2)), (0, (3, 1, 1, 1, 1, 1)))
MARKERS = ("o", "s", "^", "D", "v", "P")
#: For amounts.
SEQUENTIAL = "viridis"
GREY, PALE = "#666666", "#DDDDDD"


def colour_at(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def dash_at(index: int) -> Any:
    """Solid for the first seven; past those, colour alone is not enough."""
    return DASHES[index // 7 % len(DASHES)]


def ramp(count: int) -> list[str]:
    """Colours for ordered things, dark to light."""
    from matplotlib import colormaps
    from matplotlib.colors import to_hex

    return [to_hex(colormaps[SEQUENTIAL](0.85 * i / max(1, count - 1))) for i in range(count)]
