"""Functions of real numbers as polynomials, which vectorise and give the same digits on every processor."""

import math
from typing import Any

import numpy as np

from evosim.compiled.casts import int64, uint32
from evosim.compiled.hardware import polynomial
from evosim.compiled.jit import rule

float32: Any = np.float32
float64: Any = np.float64
int32: Any = np.int32

_GROWTH = tuple(1 / math.factorial(power + 1) for power in range(11))
_ATANH = tuple(1 / (2 * power + 1) for power in range(13))
_ROUGH_ATANH = tuple(map(float32, _ATANH[:4]))
# The inverse error function, from M. Giles (2010), "Approximating the erfinv function".
_CENTRE, _TAIL = (
    tuple(float32(float(coefficient) * 2**0.5) for coefficient in text.split())
    for text in (
        "1.50140941 0.246640727 -0.00417768164 -0.00125372503 0.00021858087 -4.39150654e-06 -3.5233877e-06 "
        "3.43273939e-07 2.81022636e-08",
        "2.83297682 1.00167406 0.00943887047 -0.0076224613 0.00573950773 -0.00367342844 0.00134934322 "
        "0.000100950558 -0.000200214257",
    )
)
_LOG_2 = math.log(2)
#: Added to a number, it leaves the nearest whole number in the lowest bits.
_ROUNDER = 1.5 * 2**52
_BITS_OF_ROOT_HALF = float32(0.5**0.5).view(int32)


@rule
def growth_factor(x: float) -> float:
    """(exp(x) − 1)/x, to 10 digits for x within ±0.7, and to 8 within ±1."""
    return polynomial(_GROWTH, x)


@rule
def exp(x: float) -> float:
    """For x up to 700."""
    x = max(x, -700.0)
    rounded = x * (1 / _LOG_2) + _ROUNDER
    rest = x - (rounded - _ROUNDER) * _LOG_2
    power_of_two = int64((float64(rounded).view(np.int64) + 1023 & 0x7FF) << 52).view(np.float64)
    return (1 + rest * growth_factor(rest)) * power_of_two


@rule
def log_factor(x: float) -> float:
    """−log(1 − x)/x, to 13 digits for x from −1 to 0.5."""
    inverse = 1 / (2 - x)
    ratio = x * inverse
    return 2 * inverse * polynomial(_ATANH, ratio * ratio)


@rule
def normal(bits: int) -> float:
    """A standard normal number from 32 random bits. It rises with them, and reaches ±6.3."""
    upper = uint32(bits >> 31) != 0
    tails = (float32(int32(uint32(~bits) if upper else uint32(bits))) + float32(0.5)) * float32(2.0**-31)
    # The logarithm, of a power of two times a number near 1.
    product = float32(tails * (float32(2) - tails)).view(np.int32)
    power = int32(int32(product - _BITS_OF_ROOT_HALF) >> 23)
    near_one = int32(product - int32(power << 23)).view(np.float32)
    ratio = (near_one - float32(1)) / (near_one + float32(1))
    depth = -float32(power) * float32(_LOG_2) - float32(2) * ratio * polynomial(_ROUGH_ATANH, ratio * ratio)
    centre = polynomial(_CENTRE, depth - float32(2.5))
    tail = polynomial(_TAIL, np.sqrt(abs(depth)) - float32(3))
    size = (centre if depth < float32(5) else tail) * (float32(1) - tails)
    return size if upper else -size


@rule
def in_order(value: float) -> int:
    """A whole number that rises with a positive real one. The largest of those is found in a vector loop."""
    return float32(value).view(np.int32)


@rule
def from_order(order: int) -> float:
    return float64(int32(order).view(np.float32))
