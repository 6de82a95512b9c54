"""The kinds of exercise, and how each one judges an answer."""

import copy
import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from types import FunctionType
from typing import Any

import numpy as np

from scdlib import checks
from scdlib.exercises.values import agree, describe, form, pasteable, same_form
from scdlib.exercises.watched import SECONDS, AnswerError, NotTried, Watched

NOT_TRIED = "Not tried yet."
STILL_THERE = "The bug is still there."
RIGHT = "Right!"
RANDOM_CASES = 200
LINE_LENGTH = 60


@dataclass(frozen=True)
class Verdict:
    """True only for a right answer. `drawable` says that the answer can drive a figure."""

    message: str
    drawable: bool = False

    def __bool__(self) -> bool:
        return self.message == RIGHT

    def __str__(self) -> str:
        return self.message

    def _ipython_display_(self) -> None:
        """`check` has printed the message, so a cell that ends with it shows no more."""


def not_yet(*lines: str, drawable: bool = False) -> Verdict:
    return Verdict(f"Not yet. {lines[0]}".strip() + "\n".join(["", *lines[1:]]), drawable)


ACCEPTED = Verdict(RIGHT, drawable=True)
NOT_A_FUNCTION = not_yet("Pass the function itself: its name, with no brackets after it.")


@dataclass(kw_only=True)
class Exercise:
    """`hint` and `explanation` are Markdown. `figure` builds a LiveFigure from an answer.

    An answer that is a function is stopped when one call of it has taken `seconds`.
    """

    solution: Any
    hint: str = ""
    explanation: str = ""
    figure: Callable[[Any], Any] | None = None
    seconds: float = SECONDS

    def __post_init__(self) -> None:
        """An author's slip must not pass in silence, or be blamed on a reader."""
        if self.figure is not None:
            checks.function("figure", self.figure, "that takes the answer and returns a LiveFigure")
        for mistake in getattr(self, "mistakes", ()):
            self.check_mistake(mistake)

    def check_mistake(self, mistake: Any) -> None:
        if not (isinstance(mistake, tuple | list) and len(mistake) == 2):
            raise checks.refuse("Each of mistakes", "a pair (answer, message)", mistake)

    def verdict(self, answer: Any, reveal: bool = True) -> Verdict:
        raise NotImplementedError

    def watched(self, answer: Any) -> Any:
        return Watched(answer, self.seconds) if self.wants_function else answer

    @property
    def wants_function(self) -> bool:
        return inspect.isroutine(inspect.unwrap(self.solution))

    def worked_solution(self) -> str:
        if not self.wants_function:
            return f"{self.explanation}\n\nAn answer: `{describe(self.solution)}`"
        try:
            return f"{self.explanation}\n\n```python\n{pasteable(self.solution)}```"
        except OSError, TypeError:  # Python keeps no source for it, as for np.mean or exec
            return self.explanation


@dataclass(kw_only=True)
class Predict(Exercise):
    """The answer is a number, a few numbers, or one of some `options`.

    `mistakes` pairs each likely wrong answer with what to say about it.
    """

    mistakes: Sequence[tuple[Any, str]] = ()
    options: Sequence[str] = ()
    tolerance: float = 0.01

    def verdict(self, answer: Any, reveal: bool = True) -> Verdict:
        if agree(answer, self.solution, self.tolerance):
            return ACCEPTED
        for wrong, message in self.mistakes if reveal else ():
            if agree(answer, wrong, self.tolerance):
                return not_yet(message)
        if self.options and not any(agree(answer, option) for option in self.options):
            return not_yet(f"Answer with one of {', '.join(map(repr, self.options))}.")
        if not same_form(answer, self.solution):
            return not_yet(f"Answer with {form(self.solution)}.")
        advice = " The hint below may help." if reveal and self.hint else ""
        return not_yet(f"It is not {describe(answer)}.{advice}")


@dataclass(kw_only=True)
class Implement(Exercise):
    """The answer is a function, which must agree with `solution` on every case.

    A case is a tuple of arguments. The small ones in `cases` come first, and then 200 drawn by
    `random_case(rng)` from a fixed seed. Each of `mistakes` is a wrong function whose docstring
    says what is wrong. In a bug hunt, `bug` behaves like the code that the reader is given.
    `also_right` lists functions that follow another convention throughout. Where a case has
    several right results, as in a tie, `allows(result, *case)` recognises the others.
    """

    cases: Sequence[tuple] = ()
    random_case: Callable[[np.random.Generator], tuple] | None = None
    mistakes: Sequence[Callable[..., Any]] = ()
    also_right: Sequence[Callable[..., Any]] = ()
    allows: Callable[..., bool] | None = None
    bug: Callable[..., Any] | None = None
    tolerance: float = 1e-7

    def check_mistake(self, mistake: Any) -> None:
        checks.function("Each of mistakes", mistake, "whose docstring is the message")

    @property
    def wants_function(self) -> bool:
        return True

    @cached_property
    def all_cases(self) -> list[tuple]:
        cases, rng = list(self.cases), np.random.default_rng(0)
        if self.random_case:
            cases += [self.random_case(rng) for _ in range(RANDOM_CASES)]
        if not cases:
            raise ValueError("An Implement exercise needs cases, a random_case, or both.")
        for case in cases:
            if not isinstance(case, tuple):
                raise checks.refuse("Each case", "a tuple of arguments, such as (x,)", case)
        return cases

    def verdict(self, answer: Any, reveal: bool = True) -> Verdict:
        if not callable(answer):
            return NOT_A_FUNCTION
        answer, results = self.watched(answer), []
        rivals = [self.solution, *self.also_right]
        for case in self.all_cases:
            wanted = rivals[0](*copy.deepcopy(case))
            try:
                results.append(got := answer(*self.arguments(case)))
            except AnswerError as error:
                if isinstance(error, NotTried) and not results:
                    return Verdict(NOT_TRIED)
                return not_yet(str(error), self.inputs(case), *printed(answer))
            rivals = [rival for rival in rivals if self.matches(got, rival, case)]
            if not rivals:
                return self.refusal(answer, results, case, wanted, reveal)
        return ACCEPTED

    def refusal(
        self, answer: Watched, results: list[Any], case: tuple, wanted: Any, reveal: bool
    ) -> Verdict:
        """Show the case that failed, and name the mistake if the answer behaves like one."""
        got, output = results[-1], printed(answer)
        results += [outcome(answer, later) for later in self.cases[len(results) :]]

        def behaves_like(wrong: Callable[..., Any]) -> bool:
            models = (outcome(wrong, case) for case in self.all_cases)
            return all(agree(*pair, self.tolerance) for pair in zip(results, models, strict=False))

        if self.bug and behaves_like(self.bug):
            return Verdict(f"{NOT_TRIED} {STILL_THERE}")
        digits = 6 if describe(got) != describe(wanted) else 15
        lines = [self.inputs(case), f"it gave {describe(got, digits)}"]
        if not reveal:
            return not_yet("", *lines, *output)
        diagnosis = next(filter(behaves_like, self.mistakes), None)
        return not_yet(
            " ".join((diagnosis.__doc__ or "").split()) if diagnosis else "",
            *lines,
            f"but should give {describe(wanted, digits)}",
            *output,
            drawable=same_form(got, wanted) and all(result is not None for result in results),
        )

    def matches(self, result: Any, function: Callable[..., Any], case: tuple) -> bool:
        with np.errstate(all="ignore"):
            model = function(*copy.deepcopy(case))
            if agree(result, model, self.tolerance):
                return True
            return bool(self.allows and same_form(result, model) and self.allows(result, *case))

    @cached_property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.solution).parameters)

    def arguments(self, case: tuple) -> list[Any]:
        """A copy of the case, in which a function has the name that the reader knows it by."""
        arguments = list(copy.deepcopy(case))
        for name, value in zip(self.parameters, arguments, strict=False):
            if isinstance(value, FunctionType):
                value.__qualname__ = name
        return arguments

    def inputs(self, case: tuple) -> str:
        """The case, on as few lines as it needs: a slide has little room."""
        lines = ["With"]
        for name, value in zip(self.parameters, case, strict=False):
            argument = f" {name} = {describe(value)},"
            if len(lines[-1] + argument) > LINE_LENGTH and lines != ["With"]:
                lines.append("    ")
            lines[-1] += argument
        return "\n".join(lines).removesuffix(",")


@dataclass(kw_only=True)
class Find(Exercise):
    """Many answers are right. `judge` returns what is wrong with one, or None.

    A judge raises ValueError for an answer of the wrong form. In a bug hunt it returns
    STILL_THERE for the code that the reader is given. `mistakes` pairs wrong answers with words
    from their complaints, for the tests.
    """

    judge: Callable[[Any], str | None]
    mistakes: Sequence[tuple[Any, str]] = ()

    def verdict(self, answer: Any, reveal: bool = True) -> Verdict:
        if self.wants_function and not callable(answer):
            return NOT_A_FUNCTION
        answer = self.watched(answer)
        try:
            with np.errstate(all="ignore"):
                complaint = self.judge(answer)
        except Exception as error:
            complaint, reveal = str(error), True  # about the answer's form, so it is no hint
        if not (complaint is None or isinstance(complaint, str)):
            raise checks.refuse("What a judge returns", "a complaint as text, or None", complaint)
        if self.wants_function and answer.error:  # whatever the judge made of that error
            if isinstance(answer.error, NotTried):
                return Verdict(NOT_TRIED)
            return not_yet(str(answer.error), *printed(answer))
        if complaint == STILL_THERE:
            return Verdict(f"{NOT_TRIED} {STILL_THERE}")
        return ACCEPTED if complaint is None else not_yet(complaint if reveal else "")


def outcome(function: Callable[..., Any], case: tuple) -> Any:
    """What the function returns, or None if it raises."""
    with suppress(Exception), np.errstate(all="ignore"):
        return function(*copy.deepcopy(case))


def printed(answer: Watched) -> list[str]:
    """The start of what the answer printed in its last call."""
    lines = answer.printed.splitlines()[:5]
    return ["It printed", *(f"  {line}" for line in lines)] if lines else []
