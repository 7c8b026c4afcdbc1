"""Answering `path` for all pairs at once: by components, or by a table of minimax distances."""

from collections.abc import Iterable
from dataclasses import replace

from limitlaw.logic.language.syntax import Compare, Entry, Equal, N, Node, Or, Path
from limitlaw.logic.rewrite.canonical import is_symmetric
from limitlaw.logic.rewrite.derived import Component
from limitlaw.structures.signature import Signature, Sort

#: Begins the name of a term's minimax table: over all routes, the least greatest step.
MINIMAX = "minimax "


def with_minimax(signature: Signature, names: Iterable[str]) -> Signature:
    """The signature that the rewritten tree is over. No user's symbol has a space in its name."""
    symbols = (signature[name] for name in names)
    terms = (s for s in symbols if s.symmetric and s.irreflexive and s.sort is not Sort.RELATION)
    return signature.extended(*(replace(term, name=MINIMAX + term.name) for term in terms))


def solve_paths(tree: N, signature: Signature) -> N:
    """Takes a normal form; the result must be normalised again.

    >>> from limitlaw.logic.language.parser import parse
    >>> from limitlaw.structures.signature import distance_signature
    >>> signature = with_minimax(distance_signature(Sort.RANK), ["d"])
    >>> solve_paths(parse("path[u, v. d(u,v) < d(a,b)](x, y)"), signature)
    <x = y or minimax d(x,y) < d(a,b)>
    """
    inner = tree.with_children(lambda child: solve_paths(child, signature))
    return _solved(inner, signature) if isinstance(inner, Path) else inner  # type: ignore[return-value]


def _solved(path: Path, signature: Signature) -> Node:
    ends, step = {path.tail, path.head}, path.step
    match step:
        case Compare("<" | "<=", Entry(name, arguments), threshold) if (
            MINIMAX + name in signature
            and set(arguments) == ends
            and threshold.free
            and ends.isdisjoint(threshold.free)
        ):
            minimax = Entry(MINIMAX + name, (path.start, path.end))
            return Or((Equal(path.start, path.end), Compare(step.operator, minimax, threshold)))
    if is_symmetric(step, path.tail, path.head, signature):
        sides = (Component(path.tail, path.head, step, end) for end in (path.start, path.end))
        return Compare("=", *sides)
    return path
