"""Counting without a loop over every tuple: by the complement, or by a place in sorted order."""

from limitlaw.logic.language.syntax import (
    Aggregate,
    And,
    Compare,
    Equal,
    Formula,
    Not,
    Number,
    Or,
    Term,
    count_of,
    symbols_in,
)
from limitlaw.logic.native.planning.costs import Planning, Priced
from limitlaw.logic.native.planning.plan import Add, Emit, Ranking, Total, Within
from limitlaw.logic.native.planning.sources import bounds_on
from limitlaw.logic.rewrite.normal_form import Parts, conjunction, conjuncts, negation
from limitlaw.logic.semantics.rounding import WHOLE

#: Each complement doubles the plan.
_MOST_COMPLEMENTS = 4


def by_complement(planner: Planning, count: Aggregate) -> Priced | None:
    """count(G and P) is count(G) - count(G and not P), and a list may give the latter."""
    target, parts = planner.costs.target, conjuncts(count.body)
    dense = [part for part in parts if _is_dense(planner, part)]
    exact = target.capacity ** len(count.variables) < WHOLE
    if not (target.listable and exact and 0 < len(dense) <= _MOST_COMPLEMENTS):
        return None
    chosen = max(dense, key=lambda part: len(symbols_in(part)))
    rest = [part for part in parts if part != chosen]
    counts = [
        count_of(count.variables, conjunction(body)) for body in (rest, [*rest, negation(chosen)])
    ]
    (every, every_cost), (others, others_cost) = map(planner.plan, counts)
    if len(counts[0].free) < len(count.free):
        every_cost /= planner.costs.size  # a memo keeps it
    difference = Total(Or((Add((every,)), Add((Number("-1"), others)))))
    return Priced(difference, every_cost + others_cost)


def _is_dense(planner: Planning, part: Formula) -> bool:
    """Whether it may be the negation of something that a list gives."""
    listable = not planner.costs.target.listable.isdisjoint(symbols_in(part))
    match part:
        case Not(Equal()):
            return True
        case Not() | Or():
            return listable and planner.costs.chance(part) > 0.5
        case Compare("<" | "<=", limit, term):
            return listable and len(limit.free) < len(term.free)
    return False


def by_sorting(planner: Planning, count: Aggregate, direct: Priced) -> Priced | None:
    """A count of the tuples whose term is within limits set outside it is a binary search."""
    variables, parts = set(count.variables), conjuncts(count.body)
    guard: Parts = tuple(part for part in parts if variables.issuperset(part.free))
    bounds: list[Within] = []
    for part in parts:
        if part not in guard:
            found = [
                b for b in bounds_on(count.variables[0], part) if variables.isdisjoint(b.limit.free)
            ]
            if not found:
                return None
            bounds += found
    terms: set[Term] = {bound.term for bound in bounds}
    if len(terms) != 1 or set(bounds[0].term.free) != variables:
        return None
    search = planner.search(count.variables, (*guard, Emit((), bounds[0].term)))
    limits = tuple(planner.plan(bound.limit).plan for bound in bounds)
    sides = tuple((bound.above, bound.strictly) for bound in bounds)
    origin = str(count_of(count.variables, And(parts) if len(parts) > 1 else parts[0]))
    ranking = Ranking(search.plan, len(variables), limits, sides, direct.plan, origin)
    return Priced(Total(Add((ranking,))), min(direct.cost, 100.0))
