"""Turning every comparison into an exact one between keys: words to codes, error bound to edges."""

from limitlaw.logic.language.syntax import (
    And,
    Arithmetic,
    Compare,
    Entry,
    N,
    Node,
    Not,
    Term,
    Text,
    Truth,
)
from limitlaw.logic.rewrite.derived import Code, Edge
from limitlaw.structures.signature import Signature


def exact_keys(tree: N, signature: Signature) -> N:
    """
    >>> from limitlaw.logic.language.parser import parse
    >>> from limitlaw.structures.signature import GRAPH
    >>> exact_keys(parse("0.4 - 0.3 > 0.1"), GRAPH)
    <0.1 < lower(0.4 - 0.3)>
    """
    inner = tree.with_children(lambda child: exact_keys(child, signature))
    if not isinstance(inner, Compare):
        return inner
    return _comparison(inner.operator, inner.left, inner.right, signature)  # type: ignore[return-value]


def _comparison(operator: str, left: Term, right: Term, signature: Signature) -> Node:
    match left, right:
        case Text(), Text():
            return Truth((left == right) == (operator == "="))
        case (Entry(name) as column, Text(word)) | (Text(word), Entry(name) as column):
            return Compare(operator, column, Code(signature[name].categories.index(word)))
        case Entry(first), Entry(second) if signature[first].scale == signature[second].scale:
            return Compare(operator, left, right)

    def edge(term: Term, upper: bool) -> Term:
        inexact = isinstance(term, Entry) and signature[term.name].inexact
        return Edge(term, upper) if inexact or isinstance(term, Arithmetic) else term

    if edge(left, True) == left and edge(right, True) == right:
        return Compare(operator, left, right)
    at_most = Compare("<=", edge(left, False), edge(right, True))
    at_least = Compare("<=", edge(right, False), edge(left, True))
    return {
        "<=": at_most,
        ">=": at_least,
        "<": Compare("<", at_least.right, at_least.left),
        ">": Compare("<", at_most.right, at_most.left),
        "=": And((at_most, at_least)),
        "!=": Not(And((at_most, at_least))),
    }[operator]
