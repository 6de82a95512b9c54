"""Compare an answer with the right one, and write either as a reader would type it."""

import ast
import inspect
import reprlib
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np

from scdlib.problems.box import Box
from scdlib.problems.quadratic import Quadratic


def numbers(value: Any) -> np.ndarray | None:
    """The value as an array of floats, or None if it is not one."""
    try:
        given = np.asarray(value)
        return given.astype(float) if value is not None and given.dtype.kind in "biufO" else None
    except TypeError, ValueError, OverflowError:
        return None


def same_form(value: Any, model: Any) -> bool:
    got, wanted = numbers(value), numbers(model)
    return wanted is None or (got is not None and got.shape == wanted.shape)


def form(model: Any) -> str:
    if np.ndim(model) > 1:
        return f"an array of shape {np.shape(model)}"
    return "one number" if np.ndim(model) == 0 else f"a list of {len(model)} numbers"


def agree(value: Any, model: Any, tolerance: float = 0.0) -> bool:
    """Numbers agree to a relative tolerance, text in any case, and containers entry by entry."""
    if (wanted := numbers(model)) is not None:
        got = numbers(value)
        if got is None or got.shape != wanted.shape:
            return False
        # A zero can be the difference of two ordinary numbers, and then holds their rounding.
        slack = np.where(abs(wanted) < 1e-12, 1e-12, 1e-14)
        return bool(np.isclose(got, wanted, tolerance, slack, equal_nan=True).all())
    if isinstance(model, str):
        return isinstance(value, str) and value.strip().casefold() == model.casefold()
    if isinstance(model, dict) and isinstance(value, dict) and value.keys() == model.keys():
        return all(agree(value[key], model[key], tolerance) for key in model)
    if isinstance(model, list | tuple) and isinstance(value, list | tuple):
        pairs = zip(value, model, strict=False)
        return len(value) == len(model) and all(agree(*pair, tolerance) for pair in pairs)
    return type(value) is type(model) and bool(np.array_equal(value, model))


def describe(value: Any, digits: int = 6) -> str:
    """A value as a reader would type it. A function is described by its docstring."""
    if isinstance(value, Quadratic):
        return f"Quadratic({describe(value.A)}, {describe(value.b)})"
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        more = ", ..." if len(value) > 12 else ""
        return "[" + ", ".join(describe(entry, digits) for entry in value[:12]) + more + "]"
    if isinstance(value, float):
        return f"{value + 0.0:.{digits}g}"
    if isinstance(value, Box):
        return repr(value)
    return (callable(value) and inspect.getdoc(value)) or reprlib.repr(value)


def pasteable(function: Callable[..., Any]) -> str:
    """The function's source without its annotations, which use names that a lesson lacks."""
    source = textwrap.dedent(inspect.getsource(function))
    if not inspect.get_annotations(function):
        return source
    (definition,) = ast.parse(source).body
    assert isinstance(definition, ast.FunctionDef)
    for node in ast.walk(definition.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    first = definition.body[0]
    lines = source.splitlines(keepends=True)
    comments = [line for line in lines[: first.lineno - 1] if line.lstrip().startswith("#")]
    body = [" " * 4 + lines[first.lineno - 1].encode()[first.col_offset :].decode()]
    header = f"def {definition.name}({ast.unparse(definition.args)}):\n"
    return "".join([header, *comments, *body, *lines[first.lineno :]])
