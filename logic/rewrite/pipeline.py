"""The rewrites that come before planning, in order."""

from limitlaw.logic.language.syntax import N
from limitlaw.logic.rewrite.exact_keys import exact_keys
from limitlaw.logic.rewrite.extrema import use_extrema
from limitlaw.logic.rewrite.normal_form import normal_form
from limitlaw.logic.rewrite.paths import solve_paths
from limitlaw.logic.rewrite.pigeonhole import bound_by_pigeonhole
from limitlaw.structures.signature import Signature

PASSES = (
    normal_form,
    exact_keys,
    normal_form,
    solve_paths,
    normal_form,
    use_extrema,
    bound_by_pigeonhole,
)


def rewritten(tree: N, signature: Signature) -> N:
    """`signature` has its minimax terms. The result agrees with `tree` wherever that is defined."""
    for rewrite in PASSES:
        tree = rewrite(tree, signature)
    return tree
