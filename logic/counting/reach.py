"""Which models and sizes can be counted, and the refusal of the others."""

import math
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile

from limitlaw.errors import LimitlawError, TooLarge
from limitlaw.logic.language.question import Question
from limitlaw.logic.language.syntax import Entry, Node, Term
from limitlaw.logic.rewrite.sets import MOST_SETS, sets_tried
from limitlaw.logic.semantics.order_only import value_used
from limitlaw.runtime.stop import Stop
from limitlaw.structures.enumeration.spaces import MOST_FORMS, Space
from limitlaw.structures.models.model import Model
from limitlaw.structures.structure import blank_structure

MOST_CASES = 2 * 10**9
#: When each case calls a predicate that has no native kernel.
MOST_CASES_IN_PYTHON = 250_000
MOST_SETS_IN_ALL = 2 * 10**10
_ALWAYS_TOO_LARGE = 100

_ELSEWHERE = "Use estimate to sample it, or verify to prove that a sentence always holds."


def enumerable(model: Model, questions: Sequence[Question]) -> Model:
    """The model whose structures give the same answers and can be listed."""
    if model.space(0) is not None:
        for question in questions:
            if question.is_numeric and (entry := _value_aggregated(question.body)):
                raise LimitlawError(
                    f"{entry} is held in floating point, so this term has no exact value. "
                    "Compare it with a number, or use estimate."
                )
        return model
    if (ranked := model.without_values).space(0) is None:
        raise LimitlawError(
            f"The structures of {model} cannot be listed with exact weights. "
            "Use estimate to sample it."
        )
    for question in questions:
        # A function written for values may give other answers on ranks, whatever it declares.
        unsure = (p for p in question.predicates if p.needs_values or not p.kernel)
        if culprit := next(map(str, unsure), None) or value_used(question.body):
            raise LimitlawError(
                f"{model} is counted through the order of its entries, and {culprit} may depend on "
                f"their values. Use estimate, or {ranked} if the order is all that matters."
            )
    return ranked


def _value_aggregated(tree: Node) -> str | None:
    """An entry that the term adds up or takes an extreme of. Those only compared do not count."""
    if isinstance(tree, Entry):
        return str(tree)
    terms = (child for child in tree.children if isinstance(child, Term))
    return next(filter(None, map(_value_aggregated, terms)), None)


def asked_of(question: Question, model: Model) -> Question:
    """The question over the signature of the model that `enumerable` chose."""
    own = model.signature
    return replace(question, signature=own.extended(*(p.symbol(own) for p in question.predicates)))


def space_within_reach(
    model: Model,
    size: int,
    questions: Sequence[Question],
    shortcut_at: Callable[[int], object] = lambda _: None,
    *,
    distinct: bool = False,
    forms: bool = False,
) -> Space:
    """The space of an enumerable model, or `TooLarge`.

    `distinct` asks for one case a class, and `forms` for a canonical form of each case.
    """
    model.require_size(size)
    space, most, reason = _space(model, size), MOST_FORMS if forms else MOST_CASES, ""
    if (space.case_count or math.inf) > MOST_CASES_IN_PYTHON and (
        slow := _python_predicate(questions, model)
    ):
        most, reason = MOST_CASES_IN_PYTHON, f" when {slow} is computed in Python"

    def obstacle(space: Space) -> str | None:
        cases = space.case_count
        if cases is None and space.case_bits > math.log2(most):
            return f"would take {_about(space.case_bits)} cases, and the limit is {most:,}{reason}"
        if cases is not None and cases > most:
            return f"would take {cases:,} cases, and the limit is {most:,}{reason}"
        sets = sum(
            sets_tried(q.body, space.size, space.size ** len(q.variables)) for q in questions
        )
        if sets > MOST_SETS or sets * (cases or 2**space.case_bits) > MOST_SETS_IN_ALL:
            limits = f"{MOST_SETS:,} in one case, and {MOST_SETS_IN_ALL:,} in all"
            return f"would try too many sets; the limits are {limits}"
        return space.obstacle(distinct)

    if problem := obstacle(space):
        smaller = filter(model.has_size, range(min(size, _ALWAYS_TOO_LARGE)))
        listed = max(takewhile(lambda n: not obstacle(_space(model, n)), smaller), default=-1)
        largest = listed + bisect(range(listed + 1, size), False, key=lambda n: not shortcut_at(n))
        reach = f"The largest size within reach is n = {largest}. " if largest >= 0 else ""
        raise TooLarge(f"{model} at n = {size:,} {problem}. {reach}{_ELSEWHERE}")
    return space


def _space(model: Model, size: int) -> Space:
    space = model.space(size)
    assert space is not None, "the model is enumerable"
    return space


def _python_predicate(questions: Sequence[Question], model: Model) -> str | None:
    blank = blank_structure(model.signature, 3)
    for question in questions:
        for predicate in question.predicates:
            if replace(question, predicates=(predicate,)).with_kernels(blank, Stop()) is None:
                return predicate.name
    return None


def _about(bits: float) -> str:
    digits = bits * math.log10(2)
    return f"about 10^{digits:.0f}" if digits < 1e9 else f"about 10^({digits:.1e})"
