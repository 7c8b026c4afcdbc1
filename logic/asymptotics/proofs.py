"""The two 0-1 laws that can be decided.

With constant p strictly between 0 and 1, graphs, tournaments and relations obey one for first-order
logic with counting quantifiers and paths. Edge orders and barcodes obey one for Boolean
combinations of existential sentences, because a finite pattern that can occur almost surely does.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from limitlaw.errors import Stopped, TooLarge
from limitlaw.logic.asymptotics.axioms import RISK, likely_from
from limitlaw.logic.asymptotics.generic import decide
from limitlaw.logic.language.question import Question
from limitlaw.logic.language.syntax import (
    TRUE,
    And,
    Compare,
    Counting,
    Entry,
    Equal,
    Exists,
    Formula,
    Iff,
    Node,
    Not,
    Or,
    Term,
    Truth,
    subnodes,
    symbols_in,
)
from limitlaw.logic.rewrite.normal_form import normal_form
from limitlaw.logic.semantics.chance import Expression
from limitlaw.runtime.stop import Stop
from limitlaw.structures.models.chance import Constant
from limitlaw.structures.models.model import Model
from limitlaw.structures.signature import Sort

#: A p computed in floating point may be 0 or 1 if it is this near.
_ROUNDING = 1e-9
_CONNECTIVES = (Not, And, Or, Iff)
_EXHAUSTED = (Stopped, TooLarge, RecursionError)
_OCCURS = (
    "is existential, and z3 found a structure of size {size} without ties in which it holds. The "
    "elements split into about n/{size} independent blocks, each a copy of that structure with a "
    "fixed positive probability, so almost surely it is true."
)
_NEVER = (
    "is existential, and z3 proved that it holds in no structure of size {size} without ties. Its "
    "witnesses would fit in one, so it is false at every size."
)


@dataclass(frozen=True)
class Reduction:
    """A sentence that almost surely agrees with the one asked, with decided parts taken out."""

    rest: Question
    #: Why each part has the limit it has.
    reasons: tuple[str, ...] = ()
    #: Why a part that a law covers was not decided all the same.
    obstacles: tuple[str, ...] = ()
    likely_from: int | None = None

    @property
    def limit(self) -> int | None:
        return int(self.rest.body == TRUE) if isinstance(self.rest.body, Truth) else None


def obeys_a_law(question: Question, model: Model) -> bool:
    """Whether the limit is provably 0 or 1, without finding out which."""
    if uses_numbers(question) or question.predicates:
        return False
    if _is_patterned(model):
        return all(_pattern_size(part, model) is not None for part in closed_parts(question))
    return _constant_p(model) is not None


def reduced(question: Question, model: Model, stop: Stop) -> Reduction:
    """Decide all that the laws decide before `stop` is set."""
    if uses_numbers(question):
        return Reduction(question)
    if _is_patterned(model):
        return _by_patterns(question, model, stop)
    if (p := _constant_p(model)) is None or question.predicates:
        return Reduction(question)
    try:
        return _by_extension(question, model, p, stop)
    except _EXHAUSTED as error:
        return Reduction(question, obstacles=(_obstacle("The sentence", error),))


def uses_numbers(question: Question) -> bool:
    """Whether it counts with count(...), computes, or compares a term with a number."""
    terms = (part for part in subnodes(question.body) if isinstance(part, Term))
    return not all(isinstance(term, Entry) for term in terms)


def closed_parts(question: Question) -> tuple[Formula, ...]:
    """The quantified sentences of which its normal form is a Boolean combination."""

    def parts(formula: Node) -> Iterator[Any]:
        if isinstance(formula, _CONNECTIVES):
            for child in formula.children:
                yield from parts(child)
        elif not isinstance(formula, Truth):
            yield formula

    return tuple(dict.fromkeys(parts(normal_form(question.body, question.signature))))


def _is_patterned(model: Model) -> bool:
    """Whether disjoint sets of k elements are independent copies of the model at size k."""
    drawn = model.independent
    return drawn is not None and drawn.chance is None and drawn.terms_compare


def _constant_p(model: Model) -> Fraction | None:
    """The p of a model that has only relations, with a coin for each entry."""
    if any(symbol.sort is not Sort.RELATION for symbol in model.signature.symbols):
        return None
    match model.independent and model.independent.chance:
        case Constant(p) if 0 < p < 1:
            return p
        case Expression() as term if not term.depends_on_size and not term.unset:
            if _ROUNDING < term.at(0) < 1 - _ROUNDING:
                return Fraction(term.at(0))
    return None


def _by_extension(question: Question, model: Model, p: Fraction, stop: Stop) -> Reduction:
    assert isinstance(question.body, Formula)
    decision = decide(question.body, model.signature, stop)
    size = likely_from(decision.axioms, p)
    named = max((axiom.named for axiom in decision.axioms), default=0)
    witnesses = max((axiom.witnesses for axiom in decision.axioms), default=1)
    reason = (
        f"Evaluated over atomic types, the sentence is {'true' if decision.holds else 'false'} in "
        f"every non-empty structure that satisfies the extension axioms over at most {named} "
        f"element{'s' * (named != 1)}{f', with {witnesses} witnesses' * (witnesses > 1)}. "
        f"By a union bound, those used hold with probability at least {1 - RISK} for every "
        f"n >= {size:,}, and that probability tends to 1."
    )
    return Reduction(question.about(Truth(decision.holds)), (reason,), likely_from=size)


def _by_patterns(question: Question, model: Model, stop: Stop) -> Reduction:
    rest, parts = normal_form(question.body, question.signature), closed_parts(question)
    reasons, obstacles = [], []
    if isinstance(rest, Truth):
        reasons.append(f"By logic alone it is {rest} in every non-empty structure.")
    for part in parts:
        if (size := _pattern_size(part, model)) is None or part not in subnodes(rest):
            continue
        subject = "The sentence" if part == rest else "Its negation"
        if len(parts) > 1 or rest not in (part, Not(part)):
            subject = f"The part ({part})"
        try:
            occurs = _can_occur(question.about(part), model, size, stop)
        except _EXHAUSTED as error:
            obstacles.append(_obstacle(subject, error))
            continue
        rest = normal_form(_with_value(rest, part, occurs), question.signature)
        reasons.append(f"{subject} {(_OCCURS if occurs else _NEVER).format(size=size)}")
    return Reduction(question.about(rest) if reasons else question, (*reasons,), (*obstacles,))


def _can_occur(question: Question, model: Model, size: int, stop: Stop) -> bool:
    from limitlaw.logic.solving.verification import find_model

    return find_model(question, model, size, stop, ties=False) is not None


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


def _with_value(formula: Node, part: Formula, value: bool) -> Node:
    if formula == part:
        return Truth(value)
    if isinstance(formula, _CONNECTIVES):
        return formula.with_children(lambda child: _with_value(child, part, value))
    return formula


def _obstacle(subject: str, error: BaseException) -> str:
    lack = "time" if isinstance(error, Stopped) else "room"
    return f"{subject} has the limit 0 or 1, but deciding which ran out of {lack}."
