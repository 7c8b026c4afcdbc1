"""A search for two equal entries need only try the entries that are tied, which a sort finds."""

from limitlaw.logic.language.syntax import (
    FALSE,
    And,
    Compare,
    Entry,
    Equal,
    Exists,
    Formula,
    N,
    Number,
    Or,
    count_of,
    fresh_name,
)
from limitlaw.logic.rewrite.normal_form import LARGEST_SPLIT, Normaliser, conjunction, conjuncts
from limitlaw.structures.signature import Signature


def require_ties(tree: N, signature: Signature) -> N:
    """Adds conjuncts that each search implies. Takes a normal form.

    >>> from limitlaw.logic.language.parser import parse
    >>> from limitlaw.structures.signature import Sort, distance_signature
    >>> tree = parse("exists z. y != z and d(x,z) = d(x,y)")
    >>> require_ties(tree, distance_signature(Sort.RANK)).parts[0]
    <x = y or 3 <= count(u_1, v_1. d(u_1,v_1) = d(x,y))>
    """
    inner = tree.with_children(lambda child: require_ties(child, signature))
    if not isinstance(inner, Exists) or inner.length > LARGEST_SPLIT:
        return inner
    for part in conjuncts(inner.body):
        match part:
            case Compare("=", Entry(name, (_, _)) as left, Entry(other) as right) if (
                name == other
                and signature[name].symmetric
                and all(len(set(entry.arguments)) == 2 for entry in (left, right))
                and _are_apart(left, right, inner.body, signature)
            ):
                tied = [_is_tied(entry) for entry in (left, right)]
                outer = [test for test in tied if set(test.free).isdisjoint(inner.variables)]
                if outer:
                    return conjunction([*outer, inner])  # type: ignore[return-value]
                return Exists(inner.variables, conjunction([inner.body, tied[0]]))  # type: ignore[return-value]
    return inner


def _are_apart(left: Entry, right: Entry, body: Formula, signature: Signature) -> bool:
    """Whether the body visibly fails when the two entries are of one pair."""
    cases = (
        Exists(body.free, And((*map(Equal, left.arguments, arguments), body)))
        for arguments in (right.arguments, right.arguments[::-1])
    )
    return all(Normaliser(signature).normal(case) == FALSE for case in cases)


def _is_tied(entry: Entry) -> Formula:
    """A pair off the diagonal is counted both ways round, so another makes three."""
    pair = tuple(fresh_name(name, entry.free.__contains__) for name in "uv")
    alike = count_of(pair, Compare("=", Entry(entry.name, pair), entry))
    return Or((Equal(*entry.arguments), Compare("<=", Number("3"), alike)))
