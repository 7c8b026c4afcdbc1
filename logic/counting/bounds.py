"""Bounding a formula on an edge order of which only some ranks are known.

Each edge has a lower and an upper rank. `bound(formula, True)` says that it surely holds, in every
order within those ranks, and `bound(formula, False)` that it possibly does: Kleene's three values.
"""

from typing import Any

from limitlaw.logic.language.syntax import (
    Aggregate,
    And,
    Compare,
    Counting,
    Entry,
    Equal,
    Exists,
    Forall,
    Iff,
    Implies,
    Member,
    Node,
    Not,
    Number,
    Or,
    OverSets,
    Path,
    Size,
    Truth,
    subnodes,
    unknown,
)
from limitlaw.structures.enumeration.prefixes import LOWER, UPPER

#: A bound has two copies of each part under <-> or an equality, so nested ones double its length.
_MOST_COPIED = 2_000


def can_bound(tree: Node) -> bool:
    """Arithmetic is not monotone, and may be undefined in an order that was skipped."""
    if any(isinstance(part, Aggregate) and not part.is_count for part in subnodes(tree)):
        return False
    return not tree.has_arithmetic and _copied_length(tree) <= _MOST_COPIED


def _copied_length(tree: Node) -> int:
    twice = isinstance(tree, Iff) or getattr(tree, "operator", "") in ("=", "!=")
    return 1 + (1 + twice) * sum(map(_copied_length, tree.children))


def bound(tree: Node, below: bool) -> Any:
    """A formula or term over `BOUNDS` that is at most `tree` if `below`, and otherwise at least.

    >>> from limitlaw.logic.language.checker import check
    >>> from limitlaw.structures.models.edge_orders import EdgeOrder
    >>> bound(check("exists x, y, z. not d(x,y) < d(y,z)", EdgeOrder().signature).body, True)
    <exists x, y, z. not lower(x,y) < upper(y,z)>
    """
    match tree:
        case Entry(_, arguments):
            return Entry(LOWER if below else UPPER, arguments)
        case Not():
            return tree.with_children(lambda body: bound(body, not below))
        case Implies(premise, conclusion):
            return bound(Or((Not(premise), conclusion)), below)
        case Iff(left, right):
            return bound(And((Implies(left, right), Implies(right, left))), below)
        case Compare("<" | "<=" as operator, left, right):
            return Compare(operator, bound(left, not below), bound(right, below))
        case Compare(">" | ">=" as operator, left, right):
            return bound(Compare(operator.replace(">", "<"), right, left), below)
        case Compare("=", left, right):
            return bound(And((Compare("<=", left, right), Compare("<=", right, left))), below)
        case Compare("!=", left, right):
            return bound(Not(Compare("=", left, right)), below)
        case Counting("<="):
            return tree.with_children(lambda body: bound(body, not below))
        case Counting("=", number, variable, body):
            sides = (Counting(operator, number, variable, body) for operator in (">=", "<="))
            return bound(And(tuple(sides)), below)
        case And() | Or() | Exists() | Forall() | Counting(">=") | Path() | Aggregate("sum"):
            # These rise with their parts. A sum does because it is a count.
            return tree.with_children(lambda child: bound(child, below))
        case OverSets():
            return tree.with_children(lambda body: bound(body, below))
        case Truth() | Equal() | Member() | Number() | Size():
            return tree
    raise unknown(tree)
