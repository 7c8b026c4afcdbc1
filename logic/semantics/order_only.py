"""Whether a formula reads only the order of the entries, and not their values."""

from limitlaw.logic.language.syntax import Aggregate, Compare, Entry, Node, Term


def value_used(tree: Node) -> str | None:
    """An entry whose value may matter, if there is one."""
    match tree:
        case Compare(_, left, right) if all(isinstance(x.source, Entry) for x in (left, right)):
            # Only the conditions of maxima and minima are left to look at.
            parts = (part for side in (left, right) for part in _conditions(side))
            return next(filter(None, map(value_used, parts)), None)
        case Entry():
            return str(tree)
    return next(filter(None, map(value_used, tree.children)), None)


def _conditions(term: Term) -> list[Node]:
    return [term.body, *_conditions(term.term)] if isinstance(term, Aggregate) else []
