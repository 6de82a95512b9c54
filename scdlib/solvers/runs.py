"""What stochastic coordinate descent returns: last points, averages and, on request, paths."""

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array, Indices
from scdlib.solvers.status import Result


class Runs(Result):
    """Independent runs of stochastic coordinate descent, one row each.

    Attributes
    ----------
    x, average
        The last points α_{T+1}, and the averages ᾱ of α₂, …, α_{T+1}, each with shape (runs, n).
    nit
        The number of steps taken: T, unless a run blew up.
    status, success, message
        Why the runs ended: for code to test, as True or False, and in words.
    """

    def __init__(self, x: Array, steps: int, record: bool | ArrayLike) -> None:
        self.x, self.average, self.nit = x, x, 0
        self._due, self._kept = recording_times(record, steps), 0
        remedy = "Lower runs, or give record a short list of step counts."
        checks.fits_in_memory("The paths", 2 * len(self._due) * x.size, remedy)
        self._snapshots = np.empty((2, len(self._due), *x.shape))
        if self.is_due(0):
            self.keep(x)

    def __repr__(self) -> str:
        return f"Runs(runs={len(self.x)}, n={self.x.shape[1]}, message={self.message!r})"

    @property
    def times(self) -> Indices:
        """The step counts at which ``path`` and ``average_path`` were recorded."""
        return self._due[: self._kept]

    @property
    def path(self) -> Array:
        """The points at ``times``, with shape (runs, times, n)."""
        return self._recorded()[0]

    @property
    def average_path(self) -> Array:
        """The averages at ``times``, with shape (runs, times, n). At time 0 it is the start."""
        return self._recorded()[1]

    def _recorded(self) -> Array:
        if not self._snapshots.size:
            raise AttributeError("No path was kept. Use record=True, or a list of step counts.")
        return self._snapshots[:, : self._kept].swapaxes(1, 2)

    def is_due(self, t: int) -> bool:
        """Whether the points after t steps are the next to be kept."""
        return self._kept < len(self._due) and self._due[self._kept] == t

    def keep(self, average: Array) -> None:
        self._snapshots[0, self._kept], self._snapshots[1, self._kept] = self.x, average
        self._kept += 1


def recording_times(record: bool | ArrayLike, steps: int) -> Indices:
    """The step counts at which to keep the points."""
    if isinstance(record, bool | np.bool_):
        return np.arange(steps + 1 if record else 0)
    times = checks.counts("record", record, least=0, most=steps)
    if not np.ndim(record) or (np.diff(times) <= 0).any():
        raise checks.refuse("record", "True, False or a rising list of step counts", record)
    return times.astype(np.intp)
