"""Signs that a grid of numbers is not the map that it seems. They only ever ask, and decide nothing."""

import numpy as np

from evosim.inputs.maps import LABEL_ADVICE, Grid
from evosim.inputs.rows import find_code


def doubt_about_codes(values: Grid) -> str | None:
    found = find_code(values, on_a_map=True)
    return found and f"{values.flat[found[0]]:g} {found[1]}"


def doubt_about_labels(values: Grid) -> str | None:
    if min(values.shape) < 2:
        return None
    if values.shape[1] == 3 and not np.isin(values, (0, 1)).all() and _are_places(values[:, 0], values[:, 1]):
        return (
            "seems to list x, y and a value in each row, but a map has a row for each row of cells. "
            "Rearrange it, or set `labels: neither` if it is a map of three columns"
        )
    (top, left), corner = (values[0, 1:], values[1:, 0]), values[0, 0]
    if np.isnan(corner):
        enough = max(len(top), len(left)) > 2 or (max(len(top), len(left)) == 2 and top[0] == left[0] <= 1)
    else:
        enough = corner == 0 and min(len(top), len(left)) > 2
    if enough and _is_axis(top, values[1, 1:]) and _is_axis(left, values[1:, 1]):
        return f"seems to have row and column labels. {LABEL_ADVICE}"
    for edge, (first, second) in (("top row", values[:2]), ("left column", values.T[:2])):
        counts = len(first) > 2 and first[0] in (0, 1) and (np.diff(first) == 1).all()
        if _is_axis(first, second) and (counts or (len(first) > 4 and not _is_even(second))):
            return f"seems to have labels in its {edge}: {first[0]:g}, {first[1]:g}… {LABEL_ADVICE}"
    return None


def _is_even(line: Grid) -> bool:
    """Coordinates are often rounded."""
    steps = np.diff(line)
    return bool(np.allclose(steps, steps[:1], rtol=0.05, atol=0))


def _is_axis(edge: Grid, beside: Grid) -> bool:
    """Even steps, which the line beside it doesn't share, as it would on a slope."""
    steps = np.diff(edge)
    return len(edge) == 1 or (_is_even(edge) and steps[0] != 0 and not np.allclose(steps, np.diff(beside)))


def _are_places(x: Grid, y: Grid) -> bool:
    """Whether both repeat, no pair does, and one of them is in order."""
    repeats = all(1 < len(np.unique(axis)) <= 0.75 * len(axis) for axis in (x, y))
    ordered = any((steps >= 0).all() or (steps <= 0).all() for steps in (np.diff(x), np.diff(y)))
    return repeats and ordered and len(np.unique(x + 1j * y)) == len(x)
