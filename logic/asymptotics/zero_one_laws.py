"""Three ways to the limit 0 or 1 that need no moments.

With p tending to a constant strictly between 0 and 1, relations obey a 0-1 law for first-order
logic with counting quantifiers and paths. Independent orders obey one for existential sentences,
because a finite pattern that can occur almost surely does. And a sentence may simply always hold.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import sympy

from limitlaw.errors import Stopped, TooLarge, counted
from limitlaw.logic.asymptotics.axioms import RISK, likely_from
from limitlaw.logic.asymptotics.claims import Claim, Proof, Undecided
from limitlaw.logic.asymptotics.generic import decide
from limitlaw.logic.asymptotics.parts import closed_parts, uses_numbers
from limitlaw.logic.deriving.steps import Step
from limitlaw.logic.language.question import Question
from limitlaw.logic.language.syntax import (
    And,
    Compare,
    Counting,
    Equal,
    Exists,
    Formula,
    Iff,
    Node,
    Not,
    Or,
    Truth,
    symbols_in,
)
from limitlaw.logic.rewrite.normal_form import negation, normal_form
from limitlaw.structures.models.arguments import unset_in
from limitlaw.structures.models.model import Model
from limitlaw.structures.signature import Sort

#: A p computed in floating point may be 0 or 1 if it is this near.
_ROUNDING = 1e-9
_OCCURS = (
    "is existential, and z3 found a structure of size {size} without ties in which it holds. The "
    "elements split into about n/{size} independent blocks, each a copy of that structure with a "
    "fixed positive probability, so almost surely it is true."
)
_NEVER = (
    "is existential, and z3 proved that it holds in no structure of size {size} without ties. Its "
    "witnesses would fit in one, so it is false at every size."
)


def obeys_a_law(question: Question, model: Model) -> bool:
    """Whether the limit is provably 0 or 1, without finding out which."""
    if _is_beyond_laws(question) or question.predicates or model.independent is None:
        return False
    if _is_patterned(model):
        return all(_pattern_size(part, model) is not None for part in closed_parts(question))
    p = model.independent.chance
    is_constant = p is not None and not p.depends_on_size and not p.unset
    return is_constant and _has_only_relations(model) and _ROUNDING < p.at(1) < 1 - _ROUNDING  # type: ignore[union-attr]


def extension_axioms(claim: Claim) -> Proof | None:
    question, regime = claim.question, claim.regime
    if not claim.is_plain_sentence or _is_beyond_laws(question) or question.predicates:
        return None
    if claim.shared is None or not _has_only_relations(claim.model):
        return None
    if regime.sign(p := regime.p_limit) <= 0 or regime.sign(p - 1) >= 0:
        return None
    assert isinstance(question.body, Formula)
    with _deciding():
        decision = decide(question.body, claim.model.signature, claim.stop)
    named = max((axiom.named for axiom in decision.axioms), default=0)
    witnesses = max((axiom.witnesses for axiom in decision.axioms), default=1)
    evaluation = Step(
        f"Evaluated over atomic types, the sentence is {'true' if decision.holds else 'false'} in "
        "every non-empty structure that satisfies the extension axioms over at most "
        + counted(named, "element")
        + (f", with {witnesses} witnesses." if witnesses > 1 else ".")
    )
    size, bound = None, Step("By a union bound, those hold with a probability that tends to 1.")
    if regime.has_fixed_p and p.is_number and 0 < (nearest := _as_fraction(p)) < 1:
        size = likely_from(decision.axioms, nearest)
        bound = Step(
            f"By a union bound, those used hold with probability at least {1 - RISK} for every "
            f"n >= {size:,}, and that probability tends to 1."
        )
    value = sympy.Integer(decision.holds)
    return Proof(value, f"{evaluation} {bound}", (evaluation, bound), likely_from=size)


def existential(claim: Claim) -> Proof | None:
    from limitlaw.logic.solving.verification import find_model

    question, model = claim.question, claim.model
    if not claim.is_plain_sentence or _is_beyond_laws(question) or not _is_patterned(model):
        return None
    body = normal_form(question.body, question.signature)
    assert isinstance(body, Formula)
    for subject, formula in (("The sentence", body), ("Its negation", negation(body))):
        if (size := _pattern_size(formula, model)) is not None:
            with _deciding():
                found = find_model(question.about(formula), model, size, claim.stop, ties=False)
            step = Step(f"{subject} {(_NEVER if found is None else _OCCURS).format(size=size)}")
            return Proof(sympy.Integer((found is not None) == (formula is body)), step, (step,))
    return None


def valid_at_large_sizes(claim: Claim) -> Proof | None:
    from limitlaw.logic.solving.every_size.search import constant_when_large

    question = claim.question
    if not claim.is_plain_sentence or unset_in(claim.model):
        return None
    if (found := constant_when_large(question, claim.model, claim.stop)) is None:
        return None
    value, proof = found
    verdict = f"It is {'true' if value else 'false'} for every n >= {proof.valid_from}."
    steps = (Step(verdict), Step(proof.reason))
    return Proof(sympy.Integer(value), " ".join(steps), steps)


@contextmanager
def _deciding() -> Iterator[None]:
    try:
        yield
    except (Stopped, TooLarge, RecursionError) as error:
        lack = "time" if isinstance(error, Stopped) else "room"
        raise Undecided(f"has the limit 0 or 1, but deciding which ran out of {lack}.") from None


def _is_beyond_laws(question: Question) -> bool:
    """Monadic second-order logic has no 0-1 law, even on graphs."""
    return uses_numbers(question) or question.body.has_sets


def _as_fraction(p: Any) -> Fraction:
    return Fraction(p.p, p.q) if p.is_Rational else Fraction(float(p))


def _has_only_relations(model: Model) -> bool:
    return all(symbol.sort is Sort.RELATION for symbol in model.signature.symbols)


def _is_patterned(model: Model) -> bool:
    """Whether disjoint sets of k elements are independent copies of the model at size k."""
    drawn = model.independent
    return drawn is not None and drawn.chance is None and drawn.terms_compare


def _pattern_size(formula: Node, model: Model) -> int | None:
    """How many variables an existential normal form needs; None for any other formula."""
    if isinstance(formula, Equal | Compare | Truth):
        return 0 if symbols_in(formula) <= set(model.signature.names) else None
    sizes: list[Any] = [_pattern_size(child, model) for child in formula.children]
    if None in sizes:
        return None
    match formula:
        case Exists(variables):
            return len(variables) + sizes[0]
        case Counting(">=", number):
            return number * (1 + sizes[0])
        case And():
            return sum(sizes)
        case Or():
            return max(sizes)
        case Not() | Iff() if not any(sizes):
            return 0
    return None
