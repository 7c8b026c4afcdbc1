"""Limits from the value at every n: by its closed form, or by scaling its integrals."""

from contextlib import suppress

import sympy

from limitlaw.logic.asymptotics.claims import Claim, Proof
from limitlaw.logic.counting.derived import checked_derivation
from limitlaw.logic.deriving.fragment import Outside
from limitlaw.logic.deriving.steps import Step

_SCALING = (
    "In each integral the chances that an element or a pair fails, 1 - q and 1 - r, have no "
    "negative coefficient in the gaps between the values compared. Scale the gaps so that n(1 - q) "
    "and n^2(1 - r) stay bounded. The scaling that gives each monomial its greatest order was "
    "found on the Newton polyhedron, and by dominated convergence the powers of q and r become "
    "exp(-n(1 - q) - n^2(1 - r)/2) on that face."
)


def by_formula(claim: Claim) -> Proof:
    derivation, checks = checked_derivation(claim.moments, claim.question, claim.given, claim.model)
    value, leading = sympy.simplify(derivation.limit(claim.regime)), None
    if value == 0 or value.is_infinite:
        with suppress(Outside):
            leading = derivation.leading(claim.regime)
    formula = derivation.mean
    quantity = "mean" if derivation.is_numeric else "probability"
    steps = [
        *derivation.steps(),
        Step(f"So for n >= {formula.valid_from} the {quantity} is ", formula.expression, "."),
        checks,
        *([] if derivation.is_closed else [Step(_SCALING)]),
        *([] if leading is None else [Step("It is asymptotic to ", leading, ".")]),
        Step("Its limit is ", value, "."),
    ]
    how = "its closed form" if derivation.is_closed else "scaling its integrals"
    reason = f"The {quantity} was derived for every n, and its limit follows from {how}."
    return Proof(value, reason, tuple(steps), derivation=derivation, leading=leading)
