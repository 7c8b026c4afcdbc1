"""A search that is symmetric in some variables need only try them in ascending order."""

from itertools import combinations

from limitlaw.logic.language.syntax import And, Formula
from limitlaw.logic.rewrite.canonical import is_symmetric
from limitlaw.logic.rewrite.derived import Ordered
from limitlaw.structures.signature import Signature

#: Testing a pair reads the whole body, so large searches are left alone.
_MOST_WORK = 20_000


def orderings(
    variables: tuple[str, ...], parts: tuple[Formula, ...], signature: Signature
) -> tuple[Ordered, ...]:
    """Conjuncts that can be added to `exists variables. parts` without changing its truth.

    Swaps that keep the body generate every permutation of the variables that they connect, so any
    solution can be sorted. Only variables that share a part are compared, since linking others
    would stop the planner from treating them apart.

    >>> from limitlaw.logic.language.parser import parse
    >>> from limitlaw.structures.signature import GRAPH
    >>> orderings(("x", "y", "z"), parse("E(x,y) and E(y,z) and x != z").parts, GRAPH)
    (<x <= z>,)
    """
    body = And(parts)
    if body.length * len(variables) ** 2 > _MOST_WORK:
        return ()
    return tuple(
        Ordered(low, high)
        for low, high in combinations(variables, 2)
        if any(low in part.free and high in part.free for part in parts)
        and is_symmetric(body, low, high, signature)
    )
