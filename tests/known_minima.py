"""Seeded convex problems whose minimum is known by construction, in assorted units."""

from dataclasses import dataclass

import numpy as np

import scdlib as scd


@dataclass
class Problem:
    excess: object  # f − f*, in the problem's own units, where the start is about 1 away
    start: np.ndarray
    lower: object = -np.inf
    upper: object = np.inf

    def solve(self, solver, shift=0.0, unit=1.0, weight=1.0, constant=0.0, kind=float, **options):
        """Solve it in other units. Return the run, and its excess as a share of the first."""

        def f(x):
            return kind(weight * (self.excess((x - shift) / unit) + constant))

        box = scd.Box(self.lower * unit + shift, self.upper * unit + shift)
        run = solver(f, self.start * unit + shift, box=box, **options)
        with np.errstate(all="ignore"):
            return run, self.excess((run.x - shift) / unit) / self.excess(self.start)


def pieces(rng):
    n = int(rng.integers(1, 6))
    turn = np.linalg.qr(rng.normal(size=(n, n))).Q
    return n, turn * rng.uniform(1, 4, n) @ turn.T, rng.normal(size=n), 2 * rng.normal(size=n)


def smooth(rng):
    n, M, best, start = pieces(rng)
    shapes = [
        lambda r: r @ r,
        lambda r: np.sum(np.sqrt(1 + r**2) - 1),
        lambda r: np.sum(np.expm1(r / 4) - r / 4),
        lambda r: np.logaddexp.reduce([*r, *-r]) - np.log(2 * n),
        lambda r: r @ r + np.sum(r**4),
        lambda r: np.sum(np.where(abs(r) < 1, r**2 / 2, abs(r) - 0.5)),
    ]
    shape = shapes[rng.integers(len(shapes))]
    return Problem(lambda x: shape(M @ (x - best)), start)


def kinked(rng):
    n, M, best, start = pieces(rng)
    steep = 10 ** rng.uniform(0, 6)
    shapes = [
        lambda d: abs(M @ d).sum(),
        lambda d: abs(M @ d).max(),
        lambda d: steep * abs(M[0] @ d) + d @ d,
        lambda d: abs(d).sum() + d @ M @ d,
        lambda d: d.max() - d.mean() + d @ d,
        lambda d: np.linalg.norm(M @ d),
    ]
    shape = shapes[rng.integers(len(shapes))]
    if n > 1 and rng.random() < 0.3:  # start on the steep crease
        start -= M[0] * (M[0] @ (start - best)) / (M[0] @ M[0])
    return Problem(lambda x: shape(x - best), start)


def bounded(rng):
    n, M, _, _ = pieces(rng)
    best, start = rng.uniform(0.05, 0.95, (2, n))
    push = rng.uniform(0.1, 2, n) * (rng.random(n) < 0.5)
    on_walls = np.where(push > 0, 0.0, best)
    return [
        Problem(lambda x: np.sum(x / best - np.log(x / best) - 1), 20 * start),
        Problem(lambda x: np.sum(x * np.log(x / best) - x + best), start, 0.0, 1.0),
        Problem(lambda x: np.sum((np.sqrt(x) - np.sqrt(best)) ** 2), 5 * start),
        Problem(lambda x: (x - on_walls) @ M @ (x - on_walls) + push @ x, start, 0.0, 1.0),
        Problem(lambda x: (x - best) @ M @ (x - best) if x.min() > 0 else np.inf, start),
    ][rng.integers(5)]


def units(rng):
    """Other units for x and f, and other origins, each half of the time."""
    unit, weight = 10 ** (rng.uniform(-9, 9, 2) * rng.integers(2, size=2))
    shift, constant = 10 ** rng.uniform(0, 6, 2) * rng.integers(2, size=2)
    return {"unit": unit, "weight": weight, "shift": shift * unit, "constant": constant}


# Shapes of u, along which the slope and the curvature are zero at the origin, and of the rest, v.
FLAT_SADDLES = {
    "Peano's": lambda u, v: (v[0] - u**2) * (v[0] - 2 * u**2) + v[1:] @ v[1:],
    "cusp": lambda u, v: (v[0] - 3 * u**2) ** 2 + u**5 + v[1:] @ v[1:],
    "tight cusp": lambda u, v: (v[0] - 10 * u**2) ** 2 + u**5 + v[1:] @ v[1:],
    "flatter cusp": lambda u, v: (v[0] - u**2) ** 2 + u**7 + v[1:] @ v[1:],
    "S bend": lambda u, v: (v[0] - 2 * u**3) ** 2 + u**5 + v[1:] @ v[1:],
    "cubic": lambda u, v: v @ v + u**3,
    "sixth power": lambda u, v: v @ v - u**6,
}
FLAT_MINIMA = {
    "quartic": lambda u, v: v @ v + u**4,
    "bent quartic": lambda u, v: (v[0] - u**2) ** 2 + u**4 + v[1:] @ v[1:],
    "trough": lambda u, v: v @ v,
    "bent trough": lambda u, v: (v[0] - u**2) ** 2 + v[1:] @ v[1:],
    "ring": lambda u, v: (np.hypot(u, v[0] + 2) - 2) ** 2 + v[1:] @ v[1:],
}


def flat(rng, shape):
    """The shape, turned half of the time, with a start from which GD heads for the origin."""
    n = int(rng.integers(2, 5))
    turn = np.linalg.qr(rng.normal(size=(n, n))).Q if rng.random() < 0.5 else np.eye(n)
    start = np.append(0, rng.uniform(0.3, 1, n - 1)) @ turn
    return Problem(lambda x: shape(turn[0] @ x, turn[1:] @ x), start)
