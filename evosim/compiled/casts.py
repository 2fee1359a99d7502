"""Casts that keep loops fast, and the names of what kernels pass about.

numba widens all integer arithmetic to 64 bits, which fits few species in a vector, and checks every
signed index for wrap-around. These casts undo both. None of them changes a value that the rules produce.
"""

from typing import Any

import numpy as np

Array = Any
#: One element of a structured array.
Record = Any

int8: Any = np.int8
uint8: Any = np.uint8
uint16: Any = np.uint16
uint32: Any = np.uint32
int64: Any = np.int64
#: A position that is known not to be negative.
index: Any = np.uintp
