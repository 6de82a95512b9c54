"""What gradient descent and coordinate descent return."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from scdlib import checks
from scdlib.checks import Array, Indices
from scdlib.problems.function import Function
from scdlib.solvers.status import Result


class CoordinatePath:
    """A path stored as its changes, two numbers an update, and indexed like an array of rows."""

    def __init__(self, start: Array, coordinates: Indices, positions: Array) -> None:
        self.start, self.coordinates, self.positions = start, coordinates, positions
        self.shape = len(coordinates) + 1, len(start)

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return self[:]

    def __getitem__(self, index: Any) -> Array:
        wanted_rows, wanted_columns = index if isinstance(index, tuple) else (index, slice(None))
        rows = np.arange(len(self))[wanted_rows]
        columns = np.arange(len(self.start))[wanted_columns]
        remedy = "Ask for fewer rows, as in run.path[::1000]."
        checks.fits_in_memory("This part of the path", rows.size * columns.size, remedy)
        table = np.empty((rows.size, columns.size))
        for k, i in enumerate(columns.flat):
            times = np.flatnonzero(self.coordinates == i)
            table[:, k] = np.append(self.start[i], self.positions[times])[times.searchsorted(rows)]
        return table.reshape(rows.shape + columns.shape)


@dataclass(eq=False)
class Run(Result):
    """A run of gradient descent or coordinate descent.

    Attributes
    ----------
    x, fun
        The last point, and f there.
    nit
        The number of updates: whole steps for GD, single coordinates for CD.
    status, success, message
        Why the run ended: for code to test, as True or False, and in words.
    """

    x: Array
    fun: float
    nit: int
    f: Function = field(repr=False)
    _record: Array | CoordinatePath = field(repr=False)

    @cached_property
    def path(self) -> Any:
        """x0, then one row for each update. A huge CD path builds only the rows that you index."""
        rows, n = self._record.shape
        return self._record if rows * n > checks.MAX_STORED_NUMBERS else np.asarray(self._record)

    @cached_property
    def values(self) -> Array:
        """f at each row of the path."""
        with np.errstate(all="ignore"):
            return self.f.values(np.asarray(self.path))

    @property
    def coordinates(self) -> Indices:
        """The coordinate that each update of coordinate descent moved."""
        if not isinstance(self._record, CoordinatePath):
            raise AttributeError("Gradient descent moves all coordinates at once.")
        return self._record.coordinates.copy()
