"""Check what a reader gives to `smo`: the labels, and a pair rule of their own."""

import numbers
import reprlib
from collections.abc import Callable
from typing import Any

import numpy as np

from scdlib import checks
from scdlib.checks import Array
from scdlib.problems.noise import read_only
from scdlib.solvers.compiled import Mask

MAX_POINTS = 1_000_000
Pair = tuple[int, int]
Rule = Callable[[Array, Mask, Mask, Array], Pair]
RULE_SIGNATURE = "a function rule(slope, can_rise, can_fall, K)"


def signs_and_classes(y: Any, rows: int) -> tuple[Array, np.ndarray]:
    """−1 for the smaller of two labels and +1 for the larger, and the two labels."""
    checks.count("The number of rows in X", rows, most=MAX_POINTS)
    accepts = "a vector of labels, all numbers or all text"
    # As objects, or NumPy would turn a NaN in a list of text into the label "nan".
    labels = y if type(y) is np.ndarray else np.asarray(y, dtype=object)
    if labels.ndim == 0 or labels.shape[1:] not in [(), (1,)]:
        raise checks.refuse("y", accepts, y)
    if len(labels) != rows:
        lengths = f"X has {rows} rows and y has {len(labels)} labels"
        raise ValueError(f"X and y must have the same length, but {lengths}.")
    try:
        distinct = set(labels.ravel().tolist())
        # NaN differs from itself, and pandas' NA answers a comparison with NA.
        if any(str(x == x) != "True" or x in (None, np.inf, -np.inf) for x in distinct):
            raise ValueError("y must label every row, but contains NaN, None or an infinity.")
        classes = np.array(sorted(distinct), dtype=np.asarray(y).dtype)
    except TypeError:
        raise checks.refuse("y", accepts, y) from None
    if len(classes) != 2:
        found = f"{len(classes)} class{'es' * (len(classes) > 1)}: {reprlib.repr(classes.tolist())}"
        hint = " For more, wrap SMOClassifier in OneVsRestClassifier." * (len(classes) > 2)
        raise ValueError(f"y must have two classes, but has {found}.{hint}")
    return np.where(labels.ravel() == classes[1], 1.0, -1.0), classes


def checked_rule(rule: Callable[..., Any]) -> Rule:
    """A reader's rule, kept from harming the state or sending compiled code a bad index."""

    def choose(slope: Array, can_rise: Mask, can_fall: Mask, K: Array) -> Pair:
        try:
            pair = rule(read_only(slope), can_rise.copy(), can_fall.copy(), read_only(K))
        except Exception as error:
            raise ValueError(f"rule must be {RULE_SIGNATURE}, but it raised {error!r}.") from error
        indices = pair.tolist() if isinstance(pair, np.ndarray) else pair
        if not (
            isinstance(indices, tuple | list)
            and len(indices) == 2
            and all(isinstance(k, numbers.Integral) and not isinstance(k, bool) for k in indices)
            and 0 <= min(indices) < max(indices) < len(slope)
        ):
            accepts = f"two different whole numbers from 0 to {len(slope) - 1}"
            raise checks.refuse("The pair that rule returns", accepts, pair)
        i, j = map(int, indices)
        return (i, j) if slope[i] >= slope[j] else (j, i)

    return choose
