"""The first and second moment methods, for a sentence that says that there are witnesses."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import sympy

from limitlaw.logic.asymptotics.claims import Claim, Proof
from limitlaw.logic.deriving.expectation import Expectation
from limitlaw.logic.deriving.fragment import unless_outside
from limitlaw.logic.deriving.growth import Growth
from limitlaw.logic.deriving.patterns import Pattern, Sum
from limitlaw.logic.deriving.steps import Step
from limitlaw.logic.deriving.thresholds import Threshold, thresholds_in
from limitlaw.logic.deriving.witnesses import Witnesses, are_positive, placements
from limitlaw.logic.deriving.wording import model_step, pattern_step
from limitlaw.logic.language.syntax import And, Iff, Not, Or, Truth

_MOST_LISTED = 12


def first_moment(claim: Claim) -> Proof | None:
    """No witness, if their mean number tends to 0, or that of a part of each."""
    if (found := _search_in(claim)) is None:
        return None
    search, negated = found
    witnesses = Witnesses(claim.moments.expansion, is_upper_bound=True)
    for formula in dict.fromkeys(
        [Threshold(1, search.variables, search.body).formula, search.formula]
    ):
        total = witnesses.of(formula)
        if are_positive(total):
            parts = [vanishing_part(claim, pattern) for pattern in total]
            if None in parts:
                continue
            if not parts:
                steps = [Step("Every way to satisfy ", formula, " is contradictory.")]
                return _proof(claim, False, negated, "Its witnesses would be contradictory.", steps)
            steps = [
                Step("If ", formula, " holds, then one of these patterns occurs."),
                *listed(claim, list(dict.fromkeys(filter(None, parts)))),
                Step("Each mean tends to 0, so by Markov's inequality none of them occurs."),
            ]
        elif mean_limit(claim, mean := claim.moments.mean(total.items())) == 0:
            steps = [
                Step(
                    "The mean number of witnesses to ", formula, " is at most ", mean.formula, "."
                ),
                Step("That tends to 0, so by Markov's inequality there is none."),
            ]
        else:
            continue
        reason = (
            "By the first moment: the mean number of witnesses, or of a part of each, tends to 0."
        )
        return _proof(claim, False, negated, reason, steps)
    return None


def second_moment(claim: Claim) -> Proof | None:
    """Many witnesses, if a count that implies them is close to its growing mean."""
    if (found := _search_in(claim)) is None:
        return None
    search, negated = found
    for total, is_exact in _counts_of(claim, search):
        # Any one pattern will do, if the count is positive whenever that pattern occurs.
        singles = sorted(total, key=lambda pattern: (len(pattern.laws), len(pattern.facts)))
        candidates = [{pattern: Fraction(1)} for pattern in singles] if are_positive(total) else []
        for count in (*candidates, *([total] if len(candidates) != 1 else [])):
            with unless_outside():
                if steps := _concentration(claim, count):
                    what = "witnesses to " if is_exact else "tuples that make true "
                    opening = Step(f"Let X count these {what}", search.formula, ".")
                    reason = (
                        "By the second moment: the number of witnesses is close to its mean, "
                        "which tends to infinity."
                    )
                    return _proof(claim, True, negated, reason, [opening, *steps])
    return None


def mean_limit(claim: Claim, mean: Expectation) -> Any:
    return claim.regime.limit(mean.terms(claim.regime, Growth(sympy.S.One)))


def pattern_limit(claim: Claim, pattern: Pattern) -> Any:
    return mean_limit(claim, claim.moments.mean_of(pattern))


def vanishing_part(claim: Claim, pattern: Pattern) -> Pattern | None:
    """The pattern, or a part of it, whose mean tends to 0."""
    if pattern_limit(claim, pattern) == 0:
        return pattern
    if claim.regime.has_fixed_p:
        return None  # facts alone then have a fixed chance, and a growing mean
    parts = (pattern.on(range(pattern.size)), *claim.moments.proper_parts(pattern))
    return next((part for part in parts if pattern_limit(claim, part) == 0), None)


def parts_grow(claim: Claim, pattern: Pattern) -> bool:
    """If so, and there are no laws, overlapping tuples are few beside disjoint ones.

    Two tuples that share the elements J hold together with probability at most the product of
    their own, over that of the facts on J.
    """
    return claim.regime.has_fixed_p or all(
        pattern_limit(claim, part) == sympy.oo for part in claim.moments.proper_parts(pattern)
    )


def listed(claim: Claim, patterns: list[Pattern]) -> list[Step]:
    steps = [pattern_step(claim.moments, one, "The pattern of ") for one in patterns[:_MOST_LISTED]]
    rest = len(patterns) - len(steps)
    return [*steps, Step(f"There are {rest:,} more such patterns.")] if rest else steps


def _search_in(claim: Claim) -> tuple[Threshold, bool] | None:
    """The sentence as "at least m tuples", and whether it is the negation of that."""
    if not claim.is_plain_sentence:
        return None
    body = claim.moments.normal(claim.question.body)
    negated = isinstance(body, Not)
    body = body.body if negated else body
    if isinstance(body, And | Or | Iff | Truth):
        return None
    reached, unreached = thresholds_in(body)
    if unreached is None:
        return (reached, negated) if reached.least > 0 else None
    return (unreached, not negated) if reached.least <= 0 < unreached.least else None


def _counts_of(claim: Claim, search: Threshold) -> Iterator[tuple[Sum, bool]]:
    """Counts that, when large, make the search succeed; each with whether it counts witnesses."""
    expansion = claim.moments.expansion
    if search.least > 1:
        with unless_outside():
            yield Witnesses(expansion).exactly(search), True
    yield Witnesses(expansion).of(search.formula), False


def _concentration(claim: Claim, count: Sum) -> list[Step] | None:
    moments, regime = claim.moments, claim.regime
    if mean_limit(claim, mean := moments.mean(count.items())) != sympy.oo:
        return None
    steps = listed(claim, list(count))
    if len(count) == 1 and not (pattern := next(iter(count))).laws:
        argument = Step(
            "Its mean tends to infinity, and so does that of its part on each smaller set of "
            "elements. Disjoint tuples are independent, so Var X / (E X)^2 is at most a constant "
            "times the sum of the reciprocals of those means. By Chebyshev's inequality X grows."
        )
        return [*steps, argument] if parts_grow(claim, pattern) else None
    square = moments.mean(
        (case, weight * other_weight * share)
        for first, weight in count.items()
        for second, other_weight in count.items()
        for _, cases in placements(moments, first, second)
        for case, share in cases.items()
    )
    if (top := mean.leading(regime)) is None:
        return None
    if sympy.simplify(regime.limit(square.terms(regime, top**-2)) - 1) != 0:
        return None
    return [
        *steps,
        Step("So E X is ", mean.formula, ", which tends to infinity."),
        Step("Summed over the ways that two tuples can overlap, E X^2 is ", square.formula, "."),
        Step("E X^2 / (E X)^2 tends to 1, so by Chebyshev's inequality X grows."),
    ]


def _proof(claim: Claim, occurs: bool, negated: bool, reason: str, steps: list[Step]) -> Proof:
    value = sympy.Integer(occurs != negated)
    ending = Step(
        "The sentence denies this, so its" if negated else "So the", " limit is ", value, "."
    )
    return Proof(value, reason, (model_step(claim.moments), *steps, ending))
