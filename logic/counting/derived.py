"""Derivations that have been held to enumeration and to samples, and counts by them.

Terms that name many elements vanish at every size that can be enumerated, so samples are taken at
a size above the most that any term names.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import sympy

from limitlaw.errors import InternalError, LimitlawError
from limitlaw.logic.counting.digits import printable
from limitlaw.logic.counting.distribution import Distribution, plan_count
from limitlaw.logic.counting.exact import exact_chance, exact_value
from limitlaw.logic.counting.job import Resources
from limitlaw.logic.deriving.closed_forms import N, P
from limitlaw.logic.deriving.derivation import Derivation
from limitlaw.logic.deriving.exact_values import require_within_reach
from limitlaw.logic.deriving.moments import Moments
from limitlaw.logic.deriving.steps import Step
from limitlaw.logic.language.question import Question
from limitlaw.logic.language.syntax import ONE, Aggregate, Term
from limitlaw.logic.sampling import Tally, tally
from limitlaw.logic.sampling.intervals import clopper_pearson
from limitlaw.logic.semantics.arithmetic import Imprecise, Undefined
from limitlaw.logic.semantics.chance import Expression, value_at
from limitlaw.runtime.stop import Stop
from limitlaw.structures.models.arguments import with_chance
from limitlaw.structures.models.chance import Constant
from limitlaw.structures.models.model import Model

#: Sizes with at most this many cases are enumerated in well under a second.
_FEW_CASES = 20_000
_SAMPLES, _SAMPLING_SECONDS, _SEED = 20_000, 2.0, 1
#: How often a right formula fails the comparison with samples, at most.
_FALSE_ALARMS = 1e-10
#: The p at which a formula in p is compared.
_TRIAL_P = Fraction(2, 7)
_LAST_TRIED = 1_000


def checked_derivation(
    moments: Moments,
    question: Question,
    given: Question | None,
    model: Model,
    with_variance: bool = False,
) -> tuple[Derivation, Step]:
    """The derivation, and a step that says what it agreed with. Raises `Outside`."""
    derivation = Derivation(moments, question.body, None if given is None else given.body)
    p = moments.p if moments.p.is_Rational else sympy.Rational(_TRIAL_P)
    trial = model if moments.p.is_Rational else with_chance(model, Constant(_TRIAL_P))
    check = _Check(derivation, question, given, trial, p, with_variance, moments.effort.stop)
    return derivation, check.passed()


@dataclass(frozen=True)
class _Check:
    derivation: Derivation
    question: Question
    given: Question | None
    model: Model
    p: Any
    with_variance: bool
    stop: Stop

    def passed(self) -> Step:
        counted = []
        for size in range(1, 13):
            with suppress(LimitlawError):  # the term may be undefined at this size
                plan = plan_count(self.question, self.model, size, self.given)
                if plan.cases > _FEW_CASES:
                    break
                found = plan.carry_out(Resources(self.stop, 1))
                self._compare(size, (found.given_probability, found.mean, found.variance))
                counted.append(size)
        size = self.derivation.general_from(self.with_variance) + 2
        samples = self._compare_with_samples(size)
        enumerated = f"enumeration up to n = {counted[-1]}, and with " if counted else ""
        return Step(f"As a check, it agrees with {enumerated}{samples:,} samples at n = {size}.")

    def _derived(self, size: int) -> tuple[Any, Any, Any]:
        """Term by term. The formulas as they are shown must give the same."""
        derivation = self.derivation
        values = derivation.at(size, self.p, self.stop, self.with_variance)
        formulas = (derivation.mean, derivation.variance if self.with_variance else None)
        for formula, value in zip(formulas, values[1:], strict=True):
            is_closed = formula is not None and not formula.expression.has(sympy.Integral)
            if formula and is_closed and value is not None and size >= formula.valid_from:
                self._require_equal(formula.expression.subs({N: size, P: self.p}), value, size)
        return values

    def _compare(self, size: int, counted: tuple[Any, Any, Any]) -> None:
        for derived, expected in zip(self._derived(size), counted, strict=True):
            if derived is not None:
                self._require_equal(derived, expected, size)

    def _require_equal(self, derived: Any, expected: Any, size: int) -> None:
        if expected is None or (derived != expected and not derived.equals(expected)):
            self._fail(f"{derived} at n = {size}, where it should give {expected}")

    def _compare_with_samples(self, size: int) -> int:
        whole, mean, variance = self._derived(size)
        # A condition that is rare would leave too few samples to tell anything.
        if whole < 0.005 or not mean.is_finite:
            return 0
        drawn = self._sampled(size, 1, self.stop)  # this one may wait for the compiler
        with Stop(_SAMPLING_SECONDS, self.stop) as stop:
            drawn = max(drawn, self._sampled(size, _SAMPLES, stop), key=lambda one: one.samples)
        self.stop.check()
        if not _is_near(float(mean), drawn, float(variance or 0)):
            self._fail(f"{float(mean):.6g} at n = {size}, which {drawn.samples:,} samples rule out")
        return drawn.samples

    def _sampled(self, size: int, samples: int, stop: Stop) -> Tally:
        options: dict[str, Any] = {"seed": _SEED, "stop": stop, "given": self.given, "jobs": 1}
        return tally(self.question, self.model, size, samples=samples, **options)

    def _fail(self, finding: str) -> None:
        raise InternalError(
            f"The derivation for ({self.question}) on {self.model} gives "
            f"{finding}. Nothing derived is shown. Please report this."
        )


def _is_near(mean: float, drawn: Tally, variance: float) -> bool:
    if not drawn.numeric:
        low, high = clopper_pearson(drawn.successes, drawn.samples, 1 - _FALSE_ALARMS)
        return low - 1e-12 <= mean <= high + 1e-12
    values, times = np.array(list(drawn.values.items())).T
    average = np.average(values, weights=times)
    spread = max(np.average((values - average) ** 2, weights=times), variance)
    # Bernstein's bound, widened for large values that are too rare to have been seen.
    reach = 100 * max(1, np.abs(values).max(), abs(mean)) / drawn.samples
    return bool(abs(average - mean) <= 8 * math.sqrt(spread / drawn.samples) + reach)


def chance_at(moments: Moments, size: int) -> Any:
    """The chance of a coin at one size, capped at 1."""
    chance = moments.variables.independent.chance
    if chance is None or moments.p == P:
        return moments.p
    return sympy.Min(1, moments.p.subs(N, size)) if chance.unset else exact_chance(chance, size)


@dataclass(frozen=True)
class DerivedPlan:
    """A count at one size by the moments of pattern counts. A term gets no distribution."""

    question: Question
    derivation: Derivation
    size: int
    cases: int = 0
    shortcut: str = "moments"

    def __post_init__(self) -> None:
        if isinstance(term := self.question.body, Term):
            # It is a polynomial in its counts, so whether it is defined depends on n alone.
            exact_value(_without_aggregates(term), self.size, {})
        for mean in self.derivation.expectations(with_variance=False):
            require_within_reach(mean.products, self.size, self._p)

    @property
    def _p(self) -> Any:
        return chance_at(self.derivation.moments, self.size)

    def carry_out(self, resources: Resources) -> Distribution:
        values = self.derivation.at(self.size, self._p, resources.stop)
        whole, mean, variance = (None if v is None else printable(_tidy(v)) for v in values)
        return Distribution(None, mean, variance, whole)


def undefined_sizes(question: Question, model: Model) -> set[int]:
    """The small sizes at which p, or a derived term, has no value. Raises if they do not end."""
    chance, sizes = model.independent and model.independent.chance, set()
    for size in range(1, _LAST_TRIED + 1):
        try:
            # A value that no float holds is a value still.
            with suppress(Imprecise):
                is_set = isinstance(chance, Expression) and not chance.unset
                if is_set and value_at(chance.term, size) < 0:  # type: ignore[union-attr]
                    raise Undefined(f"p = {chance} is negative at n = {size}.")
            with suppress(Imprecise):
                if isinstance(question.body, Term):
                    value_at(_without_aggregates(question.body), size)
        except Undefined:
            if size == _LAST_TRIED:
                raise
            sizes.add(size)
    return sizes


def _without_aggregates(term: Term) -> Term:
    return ONE if isinstance(term, Aggregate) else term.with_children(_without_aggregates)


def _tidy(value: Any) -> Any:
    """A short quotient of polynomials in p is written as enumeration writes it."""
    if (
        value.free_symbols != {P}
        or max(power.exp for power in value.atoms(sympy.Pow) | {P**2}) > 100
    ):
        return value
    return sympy.cancel(value)
