"""Tell a true floor, as of max(1 − x, 0)², from a tail that only rounds to one, as exp(−x) does."""

from collections.abc import Callable

import numpy as np

from scdlib.checks import Array
from scdlib.problems.box import Box
from scdlib.problems.function import Function


def fades_out(f: Function, x: Array, box: Box, leg: Array) -> bool:
    """Whether f is flat after this leg of the run only because its fall sank below rounding."""
    here = f.value(x)

    def rise(back: float) -> float:
        return f.value(box.project(x - back * leg)) - here

    if not (box.open_part(leg).any() and abs(rise(-1)) < 1e-3 * rise(1)):
        return False
    ahead = np.array([rise(-t) for t in np.linspace(0, 1, 9)])
    if (np.diff(ahead) > 0).all():  # f climbs again, too steadily for noise
        return False
    first_jump = rise(crossing(rise, 0, 1.0))  # which is f's last digit, however it was rounded
    return is_tail(rise, 10 * (abs(ahead).max() + first_jump))


def is_tail(rise: Callable[[float], float], digit: float) -> bool:
    """Whether a level stretch is a tail, from the `rise` on walking back.

    Near a true minimum each further digit of f takes a shorter walk than the one before.
    """
    near, middle, far = (crossing(rise, digit * 30**k, 1e15) for k in range(3))
    return far < 1e15 and middle - near > 0.75 * (far - middle) + 1e-13 * far


def crossing(rise: Callable[[float], float], height: float, most: float) -> float:
    """The t from 0 to `most` at which `rise(t)` passes the height, or `most` if it never does."""
    low, high = 1e-15, most
    for _ in range(55):
        middle = (low * high) ** 0.5
        low, high = (low, middle) if rise(middle) > height else (middle, high)
    return high
