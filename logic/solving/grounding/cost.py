"""The work of grounding a formula, bounded before any of it is done."""

import math
from collections.abc import Collection

from limitlaw.errors import TooLarge
from limitlaw.logic.language.syntax import Aggregate, Compare, Node, OverSets, Path, Term
from limitlaw.logic.solving.grounding.nodes import (
    Among,
    counts_in,
    is_constant,
    is_whole_and_linear,
    leaves,
    magnitude,
)

MOST_STEPS = 5_000_000


def steps(tree: Node, size: int, visits: float = math.inf) -> int:
    """A bound on the gates' inputs, if `tree` is reached `visits` times.

    A subformula is grounded once for each value of its free variables.
    """
    if is_constant(tree) and isinstance(tree, Term):
        return 0
    sets = 2 ** min(size, 64)

    def tuples(names: Collection[str]) -> int:
        return math.prod(sets if name in tree.free_sets else size for name in names)

    instances = int(min(visits, tuples(tree.free)))
    inner = instances * (sets if isinstance(tree, OverSets) else size) ** len(tree.bound)
    own = inner * (1 if isinstance(tree, Aggregate) else max(1, len(tree.children)))
    match tree:
        case Among(_, _, _, choices):
            lengths = list(map(len, choices.rows.values()))
            others = tuples(set(tree.free) - set(tree.outer))
            inner = min(instances * max(lengths, default=0), others * sum(lengths))
            own = instances + inner
        case Path(tail, head, step):
            closures = min(instances, tuples(set(step.free) - {tail, head}))
            inner, own = closures * size**2, instances + 2 * closures * size**3
        case Compare():
            counts = counts_in(tree)
            values = [int(min(magnitude(count, size), 1e30)) + 1 for count in counts]
            cases = sum(values) if is_whole_and_linear(tree, size) else 2 * math.prod(values)
            sums = [leaf for leaf in leaves(tree) if leaf.bound]
            within = (
                steps(leaf, size, instances) * (1 if leaf in counts else cases) for leaf in sums
            )
            return instances * (cases if counts else 1) + sum(within)
        case _ if getattr(tree, "distinct", False):
            own = inner = instances * math.perm(size, len(tree.bound))
    return own + sum(steps(child, size, inner) for child in tree.children)


def require_groundable(needed: int, size: int, advice: str) -> None:
    if needed > MOST_STEPS:
        amount = f"{needed:,}" if needed < 10**15 else f"10^{round(math.log10(needed))}"
        raise TooLarge(
            f"Grounding this on {size:,} elements takes up to {amount} steps, and the limit is "
            f"{MOST_STEPS:,}. {advice}"
        )
