"""How every solver reports its end. Code tests the status, and the message is for people."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    """The ways in which a run can end. Each equals its own name in lower case."""

    CONVERGED = "converged"  # there is evidence that x is a minimum
    FINISHED = "finished"  # SCD took all its steps; it has no test of convergence
    MAX_ITER = "max_iter"  # the budget ran out first
    STUCK = "stuck"  # no update helps, and x is not known to be a minimum
    DIVERGED = "diverged"  # the step is too long
    UNBOUNDED = "unbounded"  # f has no minimum to find


Verdict = tuple[Status, str]


@dataclass(eq=False, repr=False)
class Result:
    """What every solver returns. The names are those of scipy.optimize."""

    status: Status  #: Why the run ended, for code to test.
    message: str  #: The same, in words.

    @property
    def success(self) -> bool:
        """Whether the status is "converged" or "finished"."""
        return self.status in (Status.CONVERGED, Status.FINISHED)
