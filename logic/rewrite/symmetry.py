"""A search that is symmetric in some variables need only try them in ascending order."""

import math
from collections.abc import Iterator
from itertools import combinations, islice, permutations

from limitlaw.logic.language.syntax import And, Formula
from limitlaw.logic.rewrite.canonical import shape
from limitlaw.logic.rewrite.derived import Ordered
from limitlaw.structures.signature import Signature

#: Testing a renaming reads the whole body, so large searches are left alone.
_MOST_WORK = 20_000


def orderings(
    variables: tuple[str, ...],
    parts: tuple[Formula, ...],
    signature: Signature,
    swaps_only: bool = False,
) -> tuple[Ordered, ...]:
    """Conjuncts that can be added to `exists variables. parts` without changing its truth.

    A renaming that keeps the body maps solutions to solutions. So in the lexicographically first,
    the first variable that it moves is at most that variable's image. Only variables that share a
    part are compared, since linking others would stop the planner from treating them apart.

    >>> from limitlaw.logic.language.parser import parse
    >>> from limitlaw.structures.signature import GRAPH
    >>> orderings(("x", "y", "z"), parse("E(x,y) and E(y,z) and x != z").parts, GRAPH)
    (<x <= z>,)
    >>> square = parse("E(p,q) and E(q,r) and E(r,s) and E(s,p)")
    >>> orderings(("p", "q", "r", "s"), square.parts, GRAPH)
    (<p <= q>, <p <= s>)
    """
    body, found = And(parts), []
    if body.length * len(variables) ** 2 > _MOST_WORK:
        return ()
    own = shape(body, {}, signature)
    for low, high in combinations(variables, 2):
        if any(low in part.free and high in part.free for part in parts):
            renamings = _renamings(variables[variables.index(low) :], high, body.length)
            if any(
                shape(body, renaming, signature) == own
                for renaming in islice(renamings, 1 if swaps_only else None)
            ):
                found.append(Ordered(low, high))
    return tuple(found)


def _renamings(movable: tuple[str, ...], image: str, length: int) -> Iterator[dict[str, str]]:
    """Permutations that take the first variable to `image`: the swap, and all if they are few."""
    yield {movable[0]: image, image: movable[0]}
    if len(movable) > 2 and math.factorial(len(movable)) * length <= _MOST_WORK // 4:
        for rest in permutations(name for name in movable if name != image):
            yield dict(zip(movable, (image, *rest), strict=True))
