"""Finding the guard that can drive a loop from a list, so that it need not scan every element."""

from collections.abc import Iterable

from limitlaw.logic.language.syntax import Atom, Compare, Entry, Formula, Node, subnodes
from limitlaw.logic.native.planning.costs import Costs, quantified_parts
from limitlaw.logic.native.planning.plan import Near, Neighbours, Target, Window, Within, is_pure

#: Below these sizes a vector scan is as quick as looking a list up.
_NEAR_FROM, _WINDOW_FROM = 256, 2048


def adjacency_source(
    variable: str, parts: Iterable[Formula], target: Target
) -> tuple[Node | None, Formula | None]:
    """The sparsest adjacency list that `variable` must be in, and the atom that says so."""
    listed = [part for part in parts if isinstance(part, Atom) and part.name in target.lists]
    for atom in sorted(listed, key=lambda atom: target.density[atom.name]):
        first, second = atom.arguments
        if first != variable == second:
            return Neighbours(atom.name, first), atom
        if first == variable != second and target.signature[atom.name].symmetric:
            return Neighbours(atom.name, second), atom
    return None, None


def bounded_source(variable: str, filters: Iterable[Formula], costs: Costs) -> Node | None:
    """A list drawn from the most selective comparisons with values fixed outside the loop."""
    bounds = []
    for part in sorted(filters, key=costs.chance):
        if isinstance(part, Compare) and part.operator in ("<", "<="):
            for term, limit, above in (
                (part.left, part.right, False),
                (part.right, part.left, True),
            ):
                if (
                    variable in term.free
                    and variable not in limit.free
                    and not quantified_parts(term)
                ):
                    bounds.append(Within(term, limit, above, part.operator == "<"))
    for bound in bounds if costs.target.capacity >= _NEAR_FROM else ():
        rows = [name for name in bound.term.free if name != variable]
        binary = (len(p.free) == 2 for p in subnodes(bound.term) if isinstance(p, Entry))
        if len(rows) == 1 and any(binary):
            return Near(bound, rows[0])
    unary = [bound for bound in bounds if bound.term.free == (variable,) and is_pure(bound)]
    if unary and costs.target.capacity >= _WINDOW_FROM:
        return Window(tuple(unary[:2]))
    return None
