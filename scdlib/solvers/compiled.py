"""How SMO's and the lasso's inner loops are compiled, and two fast helpers for them.

The helpers do what NumPy's functions of the same names do. They work on the bits of a float, which
lets the processor treat several numbers at once.

numba watches only the file of the function that it caches. After editing a helper, save the files
that call it too, or their old machine code stays in use.
"""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from scdlib.checks import Array

Mask = np.ndarray[Any, np.dtype[np.bool_]]
OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}, "forceinline": True}


def compiled(function: Callable[..., Any]) -> Any:
    """Turn a function into machine code on first use, and keep that on disk where possible."""
    try:
        return numba.njit(function, cache=True, nogil=True, **OPTIONS)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        return numba.njit(function, nogil=True, **OPTIONS)


def compilable(function: Callable[..., Any]) -> Any:
    """Leave a function as plain Python, but let compiled functions call it too."""
    return register_jitable(**OPTIONS)(function)


INDEX_BITS = 2**13 - 1  # room for more points than a kernel matrix may have
ALL_BUT_SIGN = 2**63 - 1
TIE = 2.0**-39  # `argmax` cannot tell values apart that differ by a smaller fraction


@compiled
def argmax(values: Array, among: Mask) -> int:
    """The index of the highest value where `among` is True. Of ties, the last."""
    best: Any = -ALL_BUT_SIGN
    for k in range(len(values)):
        value = values[k]
        bits = np.float64(value if among[k] else -np.inf).view(np.int64)
        rank = bits if bits >= 0 else -(bits & ALL_BUT_SIGN)  # sorts as the value does
        best = max(best, rank & ~INDEX_BITS | k)  # Its last bits make way for k.
    return best & INDEX_BITS


LN2 = math.log(2)
ROUNDER = 1.5 * 2**52 + 1023  # adding it leaves round(x) + 1023 in a float's last bits


@compiled
def exp(x: float) -> float:
    """eˣ for x ≤ 0, as 2ⁿeʳ with a small r. Padé's fraction gives eʳ to about 15 digits."""
    x = max(min(x, 0.0), -300.0)  # any smaller and later products turn subnormal, which is slow
    shifted = x * (1 / LN2) + ROUNDER
    r = x - (shifted - ROUNDER) * LN2
    even, odd = 30240 + r**2 * (3360 + 30 * r**2), r * (15120 + r**2 * (420 + r**2))
    power_of_two = np.int64(np.float64(shifted).view(np.int64) << 52).view(np.float64)
    return power_of_two * ((even + odd) / (even - odd))
