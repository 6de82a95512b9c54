"""Argument checks and size limits. Each error names the argument and what it accepts."""

import math
import numbers
import reprlib
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Seed = int | np.random.Generator | None

# Past these limits a call is refused at once, so that it cannot take the kernel down.
MAX_RUNS = 1_000_000
MAX_STEPS = 10_000_000
MAX_STORED_NUMBERS = 25_000_000  # 200 MB in one array


class Mistake(ValueError):
    """A slip in a function that the reader wrote. Jupyter shows the message, and no frames."""

    def _render_traceback_(self) -> list[str]:
        return [f"ValueError: {self}"]


def refuse(name: str, accepts: str, value: object) -> ValueError:
    """The error for an argument that is not what it should be."""
    shown = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    return ValueError(f"{name} must be {accepts}, but got {reprlib.repr(shown)}.")


def floats(value: Any) -> Array | None:
    """A new float array, or None if the value is not made of real numbers."""
    try:
        given = np.asarray(value)
        # NumPy would quietly parse the text "1.5", and drop an imaginary part.
        is_real = value is not None and given.dtype.kind in "biufO"
        return given.astype(float, order="C") if is_real else None
    except TypeError, ValueError, OverflowError:
        return None


def array(name: str, value: Any, *, ndim: int | None = None, infinite: bool = False) -> Array:
    """A new, non-empty float array with no NaN."""
    kind = {None: "a number or an array", 0: "a number", 1: "a vector", 2: "a matrix"}[ndim]
    accepts = kind if ndim == 0 else f"{kind} of real numbers"
    if (result := floats(value)) is None:
        raise refuse(name, accepts, value)
    if ndim is not None and result.ndim != ndim:
        raise ValueError(f"{name} must be {accepts}, but has shape {result.shape}.")
    if result.size == 0:
        raise ValueError(f"{name} must be {accepts}, but is empty.")
    if np.isnan(result).any():
        raise ValueError(f"{name} must be {accepts}, but contains NaN.")
    if not infinite and np.isinf(result).any():
        raise ValueError(f"{name} must be finite, but contains an infinity.")
    return result


def vector(name: str, value: Any, n: int | None) -> Array:
    """A new vector of n finite floats, or of any length if n is None."""
    result = array(name, value, ndim=1)
    return one_each(name, result, n or len(result))


def matrix(name: str, X: Any) -> Array:
    """A table as a dense matrix of finite floats. A clean array is not copied."""
    if hasattr(X, "toarray"):
        fits_in_memory(f"{name}, made dense,", math.prod(X.shape), "Use fewer rows or columns.")
        X = X.toarray()
    if is_float_matrix(X) and np.isfinite(X).all():
        return X
    try:
        return array(name, X, ndim=2)
    except ValueError as error:
        fault = error
    cells = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object)
    for k, column in enumerate(cells.T if cells.ndim == 2 and cells.size else []):
        values, label = column.tolist(), list(X.columns)[k] if hasattr(X, "columns") else k
        # In a column that a stray "?" has turned into text, show the "?".
        words = [cell for cell in values if isinstance(cell, str) and not cell[-1:].isdigit()]
        array(f"Column {label!r} of {name}", words or values, ndim=1)
    raise fault


def is_float_matrix(X: Any) -> bool:
    return type(X) is np.ndarray and X.dtype == float and X.ndim == 2 and X.size > 0


def number(name: str, value: Any) -> float:
    """A finite float."""
    return float(array(name, value, ndim=0))


def positive(name: str, value: Any, *, or_zero: bool = False) -> float:
    """A finite float above zero."""
    result = number(name, value)
    if result < 0 or (result == 0 and not or_zero):
        raise refuse(name, "zero or a positive number" if or_zero else "a positive number", value)
    return result


def fraction(name: str, value: Any) -> float:
    """A float strictly between 0 and 1."""
    if not 0 < (result := number(name, value)) < 1:
        raise refuse(name, "a number between 0 and 1", value)
    return result


def per_coordinate(name: str, value: Any, n: int | None, *, or_zero: bool = True) -> Array:
    """One non-negative number for all coordinates, or one for each."""
    result = array(name, value)
    if result.ndim > 1 or (result < 0).any() or not (or_zero or result.all()):
        kind = "non-negative" if or_zero else "positive"
        raise refuse(name, f"a {kind} number, or one for each coordinate", value)
    return result if n is None else one_each(name, result, n)


def one_each(name: str, values: Array, n: int) -> Array:
    """`values` as a vector of length n, repeating a single number."""
    if values.ndim and values.shape != (n,):
        has = len(values) if values.ndim == 1 else f"shape {values.shape}"
        raise ValueError(
            f"{name} must have one entry for each of the {n} coordinates, but has {has}."
        )
    return np.full(n, values)


def count(name: str, value: Any, *, least: int = 1, most: int = MAX_STEPS) -> int:
    """A whole number in a range. 1e4 counts as whole."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (is_number and least <= value <= most and value == int(value)):
        raise refuse(name, f"a whole number from {least:,} to {most:,}", value)
    return int(value)


def counts(name: str, value: Any, *, least: int = 1, most: int = MAX_STEPS) -> Array:
    """One whole number in a range, or a list of them, as a vector."""
    result = np.atleast_1d(array(name, value))
    if result.ndim > 1 or (result % 1).any() or result.min() < least or result.max() > most:
        raise refuse(name, f"a list of whole numbers from {least:,} to {most:,}", value)
    return result


def flag(name: str, value: Any) -> bool:
    """True or False. Text such as "no" would otherwise count as true."""
    if not isinstance(value, bool | np.bool_):
        raise refuse(name, "True or False", value)
    return bool(value)


def option(name: str, value: Any, options: Collection[str], *, also: str = "") -> str:
    """One of some names. `also` describes what else the caller accepts."""
    if not (isinstance(value, str) and value in options):
        names = ", ".join(map(repr, options))
        raise refuse(name, f"one of {names}" + (f", or {also}" if also else ""), value)
    return value


def function(name: str, value: Any, signature: str) -> Any:
    """Something that can be called."""
    if not callable(value):
        raise refuse(name, f"a function {signature}", value)
    return value


def generator(rng: Any) -> np.random.Generator:
    """A random generator from a seed, a generator or None."""
    is_seed = isinstance(rng, int | np.integer) and rng >= 0
    if not (is_seed or rng is None or isinstance(rng, np.random.Generator)):
        raise refuse("rng", "a non-negative whole number, a Generator or None", rng)
    return np.random.default_rng(rng)


def fits_in_memory(what: str, size: int, remedy: str) -> None:
    """Refuse to build an array of `size` numbers if it is past the limit."""
    if size > MAX_STORED_NUMBERS:
        raise ValueError(
            f"{what} would hold {size:,} numbers, and the limit is {MAX_STORED_NUMBERS:,}. {remedy}"
        )


def examples(X: Any, y: Any) -> tuple[Array, Array]:
    """A matrix X, and a vector y with one number for each of its rows."""
    X, y = matrix("X", X), array("y", y, ndim=1)
    if len(X) != len(y):
        raise ValueError(f"X and y must have one length, but have {len(X)} rows and {len(y)}.")
    return X, y


def distribution(name: str, value: Any, size: int) -> Array:
    """`size` probabilities that add up to 1. None stands for equal ones."""
    if value is None:
        return np.full(size, 1 / size)
    result = array(name, value, ndim=1)
    if len(result) != size or (result < 0).any() or abs(result.sum() - 1) > 1e-9:
        raise refuse(name, f"{size} non-negative numbers that add up to 1", value)
    return result / result.sum()
