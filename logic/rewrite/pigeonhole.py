"""Bounds that follow from a search that leaves out only a few tuples or values.

If no w but y and z has `f(w) < t`, then t is at most the third least f. The search stays, and the
bound stands beside it, where it can drive the loops outside.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from limitlaw.logic.language.syntax import (
    And,
    Compare,
    Counting,
    Equal,
    Exists,
    Formula,
    N,
    Not,
    Or,
    Term,
)
from limitlaw.logic.rewrite.derived import Extremum
from limitlaw.logic.rewrite.extrema import by_bounds, split_bounds
from limitlaw.logic.rewrite.normal_form import (
    LARGEST_SPLIT,
    Normaliser,
    Parts,
    Variables,
    conjunction,
    conjuncts,
    negation,
)
from limitlaw.structures.signature import Signature

#: Past this many, the bound is too weak to be worth its cost.
_MOST_LEFT_OUT = 24


def bound_by_pigeonhole(tree: N, signature: Signature) -> N:
    """Takes and gives a normal form.

    >>> from limitlaw.logic.language.parser import parse
    >>> from limitlaw.structures.signature import Sort, distance_signature
    >>> tree = parse("not exists w. w != y and w != z and d(w,x) < d(x,y)")
    >>> bound_by_pigeonhole(tree, distance_signature(Sort.RANK)).parts[1]
    <d(x,y) <= min_3(w. d(w,x) where true)>
    """
    normaliser = Normaliser(signature)
    match inner := tree.with_children(lambda child: bound_by_pigeonhole(child, signature)):
        case Not(Exists(variables, body)):
            number = 1
        case Not(Counting(_, number, variable, body)):
            variables = (variable,)
        case And(parts):
            return _with_successors(conjuncts(conjunction(parts)), normaliser)  # type: ignore[return-value]
        case _:
            return inner
    if body.length > 3 * LARGEST_SPLIT:
        return inner
    cases = _cases(conjuncts(body), variables)
    enough = (
        found
        for case in cases
        if (found := _enough(number, variables, case, normaliser)) is not None
    )
    return conjunction([inner, *map(negation, enough)])  # type: ignore[return-value]


def _with_successors(parts: Parts, normaliser: Normaliser) -> Formula:
    """If s <= E and nothing lies between s and t, then t is at most the next value after E."""
    gaps = [part.body for part in parts if isinstance(part, Not) and isinstance(part.body, Exists)]
    known = list(parts)
    for bound in known:  # it grows as it is read
        if isinstance(bound, Compare) and bound.operator in ("<", "<="):
            for gap in gaps:
                if (found := _beyond(bound, gap, normaliser)) is not None:
                    gaps.remove(gap)
                    known += conjuncts(negation(found))
                    break
    return conjunction(known)


def _beyond(bound: Compare, gap: Exists, normaliser: Normaliser) -> Formula | None:
    """What suffices for the search, with the bound's extremum put in place of the bounded term."""
    for side, extreme in enumerate(bound.children):
        term, greatest = bound.children[1 - side], side == 0
        if not isinstance(extreme, Extremum) or extreme.free or extreme.greatest != greatest:
            continue
        if term.free and set(term.free).isdisjoint(gap.variables):
            parts = tuple(
                (replace(part, right=extreme) if greatest else replace(part, left=extreme))
                if isinstance(part, Compare)
                and "<" in part.operator
                and part.children[greatest] == term
                else part
                for part in conjuncts(gap.body)
            )
            if parts != conjuncts(gap.body):
                return by_bounds(1, gap.variables, parts, normaliser)
    return None


def _cases(parts: Parts, variables: Variables) -> Iterator[Parts]:
    """The search with a disjunction of bounds replaced by each in turn; else the search itself."""
    for part in parts:
        if isinstance(part, Or) and all(isinstance(case, Compare) for case in part.parts):
            rest = tuple(other for other in parts if other != part)
            yield from ((*rest, case) for case in part.parts)
            return
    yield parts


def _enough(
    number: int, variables: Variables, parts: Parts, normaliser: Normaliser
) -> Formula | None:
    """A comparison with an extremum under which `number` tuples must satisfy `parts`."""
    tuples = {part: _tuples_left_out(part, variables) for part in parts}
    values = {part: _term_kept_from_a_value(part, variables) for part in parts}
    rest = tuple(part for part in parts if tuples[part] is None and values[part] is None)
    if (split := split_bounds(variables, rest)) is None or len(rest) == len(parts):
        return None
    # Leaving out an element that the compared terms depend on anyway costs the extremum nothing.
    kept = {*variables, *(name for bound in split[1] for name in bound.term.free)}
    rest += tuple(part for part in parts if part not in rest and kept.issuperset(part.free))
    spare = sum(tuples[part] or 0 for part in parts if part not in rest)
    avoided = [values[part] for part in parts if part not in rest and values[part] is not None]
    if spare + len(avoided) > _MOST_LEFT_OUT:
        return None
    if not avoided:
        return by_bounds(number + spare, variables, rest, normaliser)
    if (
        spare
        or number > 1
        or {*avoided} != {bound.term for bound in split[1]}
        or len({*avoided}) > 1
    ):
        return None
    # If k values are avoided, it is enough that the (k+1)-th distinct value is within the bounds.
    term, greatest = split[1][0].term, split[1][0].greatest
    past: Parts = ()
    for _ in avoided:
        if (split := split_bounds(variables, (*rest, *past))) is None:
            return None
        extreme = Extremum(greatest, 1, variables, split[0], (term,))
        past = (Compare("<", term, extreme) if greatest else Compare("<", extreme, term),)
    return by_bounds(1, variables, (*rest, *past), normaliser)


def _term_kept_from_a_value(part: Formula, variables: Variables) -> Term | None:
    if isinstance(part, Compare) and part.operator == "!=":
        for term, value in (part.children, part.children[::-1]):
            if set(variables).isdisjoint(value.free):
                return term  # type: ignore[return-value]
    return None


def _tuples_left_out(part: Formula, variables: Variables) -> int | None:
    """At most how many tuples fail `part`; None if there is no visible bound."""

    def pinned(formula: Formula) -> list[set[object]]:
        """For each way to satisfy the formula, the variables that it equates with outer ones."""
        match formula:
            case Equal(left, right) if (left in variables) != (right in variables):
                return [{name for name in variables if name in (left, right)}]
            case Or(cases):
                return [way for case in cases for way in pinned(case)]
            case And(factors) if (
                len(factors) <= 2 * len(variables) and formula.length <= _MOST_LEFT_OUT
            ):
                return [set().union(*ways) for ways in product(*map(pinned, factors))]
        return [set()]

    ways = pinned(negation(part))
    return len(ways) if all(way == set(variables) for way in ways) else None
