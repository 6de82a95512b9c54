"""The search for counterexamples: true claims survive it, and false ones do not."""

import numpy as np
import pytest

import scdlib as scd
from scdlib.checks import Mistake
from scdlib.theory import steps
from scdlib.theory.cases import CASES, case
from scdlib.theory.claim import judge
from scdlib.theory.outcomes import Outcomes
from scdlib.theory.proof import check_steps, first_failure
from scdlib.theory.steps import STEPS

VARIANTS = [
    [],
    ["blocks"],
    ["coordinate-steps"],
    ["chances"],
    ["blocks", "coordinate-steps"],
    ["chances", "coordinate-steps"],
]


def pasted(result):
    """The setting that a reader gets by running the report's code."""
    names = {"np": np, "scd": scd}
    exec(repr(result).split("\n", 1)[1], names)
    return names["setting"]


def assert_refuted(claim, **options):
    result = scd.refute(claim, **options)
    assert result.found
    for setting in result.setting, pasted(result):
        s = Outcomes(setting)
        assert judge(s, claim(s)).verdict == "fails"
        if not options.get("allow"):  # the counterexample must meet the theorem's assumptions
            scd.theorem_bound(setting.noisy, s.a, s.eta, s.T, setting.box, minimiser=s.star)
            assert first_failure(check_steps(s)) is None
    return result


def recursion(start=1, distance=1, noise=1):
    """The one step behind each variant's sharp bound, with a weight on each of its terms."""

    def claim(s):
        after = s.E(s.next_gap)
        fall = start * (1 / s.p.min() - 1) * (s.gap - after) + distance * s.P
        return after, "<=", fall + noise * s.bound.sharpened().noise

    return claim


def less(step, term, cut):
    """A step of the proof, with a share of one term taken off its right side."""

    def claim(s):
        left, relation, right = STEPS[step](s).sides
        return left, relation, right - cut * eval(term, {"s": s, "E": s.E, **vars(s)})

    return claim


CROSS, VARIANCE = "E((G - g) * (virtual - star))", "eta * sigma**2"
BOUND = ["s.bound.start", "s.bound.distance", "s.bound.noise"]
RIGHT_SIDES = {
    "three-point": ["s.R(virtual)"],
    "true-gradient": ["E(s.R(virtual))", CROSS],
    "noise-cross": ["eta * E((G - g)**2)"],
    "noise-variance": [VARIANCE],
    "one-coordinate": ["E(s.R(virtual))", VARIANCE],
    "substitute": ["n * E(s.R(next))", VARIANCE],
    "sum": ["P", "-M", "N"],
    "smoothness": ["G_j * move_j"],
    "convexity": ["G @ (a - star)"],
    "lower-bound": ["S.sum(axis=1)"],
    "chain": ["P", "-M", "N"],
    "rearrange": ["P", "N", "Q", "-M"],
    "step-size": ["M"],
    "recursion": ["(n - 1) * (gap - E(next_gap))", "P", "N"],
    "telescope": BOUND,
    "jensen": ["s.paths.gaps[1:].mean()"],
    "theorem": BOUND,
    "tuned-step": [
        "s.bound.start",
        "(2 * n / T * (sigma @ sigma))**0.5 * s.bound.D",
        "L.max() * n * s.bound.D**2 / T",
    ],
}
# Shrinking −M only weakens a step. The other three have a factor of about 2 to spare.
SPARE = {
    ("telescope", BOUND[2]),
    ("theorem", BOUND[2]),
    ("tuned-step", RIGHT_SIDES["tuned-step"][2]),
}
MUTANTS = [
    (step, term, -cut if term == "-M" else 0.55 if (step, term) in SPARE and cut < 1 else cut)
    for step, terms in RIGHT_SIDES.items()
    for term in terms
    for cut in (1, 0.1)
]


def test_every_term_of_every_inequality_is_mutated():
    s = Outcomes(case(point=[0.2, 0.7]))
    claims = check_steps(s)
    assert list(RIGHT_SIDES) == [name for name in claims if claims[name].relation == "≤"]
    for step, terms in RIGHT_SIDES.items():
        assert less(step, f"({' + '.join(terms)})", 1)(s)[2] == pytest.approx(0, abs=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize(("step", "term", "cut"), MUTANTS)
def test_each_false_mutant_of_the_proof_is_refuted(step, term, cut):
    assert_refuted(less(step, term, cut))


def test_a_claim_that_is_false_only_from_three_coordinates_on():
    def claim(s):  # step 20 with n − 1 read as 1 from n = 2 on
        after = s.E(s.next_gap)
        return after, "<=", min(s.n - 1, 1) * (s.gap - after) + s.P + s.N

    assert assert_refuted(claim).setting.n == 3


@pytest.mark.parametrize(
    "claim",
    [
        lambda s: (s.next_gap - s.gap, ">=", s.G_j * s.move_j + s.L_j / 2 * s.move_j**2),
        lambda s: (s.gap, ">=", s.G @ (s.a - s.star) / 2),
    ],
)
def test_a_claim_that_is_false_only_off_quadratics(claim):
    assert not isinstance(assert_refuted(claim).setting.f, scd.Quadratic)


@pytest.mark.parametrize("claim", [less("step-size", "M", 0.05), less("recursion", "N", 0.025)])
def test_a_claim_that_is_false_only_near_the_longest_step(claim):
    setting = assert_refuted(claim).setting
    assert setting.step * setting.L.max() > 0.95


@pytest.mark.slow
@pytest.mark.parametrize("allow", VARIANTS, ids=str)
@pytest.mark.parametrize("term", ["start", "distance", "noise"])
def test_no_term_of_a_variant_s_recursion_can_shrink(allow, term):
    assert_refuted(recursion(**{term: 0.9}), allow=allow)


def test_the_plain_constants_do_not_serve_the_variants():
    def book_s_noise(s):
        return (s.E(s.next_gap) - s.gap) / s.p.min() + s.gap, "<=", s.P + s.N

    def own_curvatures(s):
        bend = (s.next - s.a) ** 2 @ s.setting.f.coordinate_L / 2
        return s.next_gap - s.gap, "<=", (s.next - s.a) @ s.G + bend

    assert len(set(assert_refuted(book_s_noise, allow="chances").setting.p)) > 1
    assert assert_refuted(own_curvatures, allow="blocks").setting.block > 1


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(CASES) - {"intact", "disc", "unbounded-variance"}))
def test_without_an_assumption_its_step_and_the_theorem_fall(name):
    assert_refuted(STEPS[CASES[name].fails_at], allow=name)
    assert_refuted(steps.theorem, allow=name)


def test_scd_need_not_descend_in_the_mean():
    result = assert_refuted(lambda s: (s.E(s.next_gap), "<=", s.gap))
    assert result.setting.n == 1 and result.left > result.right
    assert repr(result).startswith(f"Refuted: {result.left:g} ≤ {result.right:g} is false")


def test_a_search_that_finds_nothing_says_so_and_repeats_itself():
    result = scd.refute(recursion(), tries=300)
    assert not result.found and result.setting is None and result.tried == 300
    assert result.left == pytest.approx(result.right) and result.left > 0
    assert "300 problems" in repr(result) and "not a proof" in repr(result)
    assert repr(scd.refute(recursion(), tries=300)) == repr(result)


@pytest.mark.parametrize(
    "claim",
    [
        lambda s: (1e15 * (s.E(s.g) - s.G), "==", 0),
        lambda s: ((s.gap + 1e9) - 1e9, "==", s.gap),
        lambda s: (np.sqrt(abs(s.E(s.g**2) - s.G**2)), "<=", s.sigma),
        lambda s: (s.eta, "<=", 1 / s.L),
    ],
)
def test_rounding_refutes_no_true_claim(claim):
    assert not scd.refute(claim, tries=600).found


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("s.gap <= 1", "claim must be a function"),
        (lambda s: s.gap <= 1, "three things"),
        (lambda s: None, "three things"),
        (lambda s: (s.gap, "<", 1), "relation must be one of"),
        (lambda s: (s.gap, "<=", "one"), "right side"),
        (lambda s: (s.gap * np.nan, "<=", 1), "left side .* NaN"),
        (lambda s: (np.zeros(2), "<=", np.ones(3)), r"shapes \(2,\) and \(3,\)"),
        (lambda s: (s.delta, "<=", 1), r"(?s)AttributeError.*delta.*Setting\("),
    ],
)
def test_a_malformed_claim_gets_a_clear_error(claim, message):
    with pytest.raises(Mistake if callable(claim) else ValueError, match=message):
        scd.refute(claim)


@pytest.mark.parametrize("name", ["rng", "allow", "tries"])
def test_bad_arguments_are_named(name):
    for bad in ["text", np.nan, -1, [0.5]]:
        with pytest.raises(ValueError, match=name):
            scd.refute(steps.recursion, **{name: bad})


@pytest.mark.slow
@pytest.mark.parametrize("name", STEPS)
def test_each_step_survives(name):
    assert not any(scd.refute(STEPS[name], seed, tries=1080).found for seed in range(3))


@pytest.mark.slow
@pytest.mark.parametrize("allow", VARIANTS, ids=str)
def test_each_variant_s_recursion_and_bound_survive(allow):
    def bound(s):
        return s.paths.error, "<=", s.bound.sharpened().total

    assert not any(scd.refute(recursion(), seed, allow=allow).found for seed in range(3))
    assert not scd.refute(bound, allow=allow).found
