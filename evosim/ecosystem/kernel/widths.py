"""Casts that keep loops fast.

numba widens all integer arithmetic to 64 bits, which fits few species in a vector, and checks every
signed index for wrap-around. These casts undo both. None of them changes a value that the rules produce.
"""

from typing import Any

import numpy as np

#: Populations, food and sizes: never above 120.
small: Any = np.int8
#: A set of up to eight flags.
flags: Any = np.uint8
#: Sums over a short stretch.
half: Any = np.uint16
#: Genes and 32-bit draws.
word: Any = np.uint32
#: Sums.
wide: Any = np.int64
#: A position that is known not to be negative.
index: Any = np.uintp
