"""What grounding adds to the syntax tree, and what it needs to know about terms."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

from limitlaw.logic.language.syntax import (
    Aggregate,
    Arithmetic,
    Compare,
    Formula,
    N,
    Node,
    Number,
    Size,
    Term,
    node,
)

#: Whole numbers below this are compared exactly in floating point, rounding allowance and all.
_EXACT = 2**30


class Rows(Protocol):
    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[tuple[int, ...]]: ...


@dataclass(frozen=True, eq=False)
class Choices:
    """The tuples that a quantifier tries, for each value of some outer variables."""

    rows: Mapping[tuple[int, ...], Rows]


@node
class Among(Formula):
    """`exists variables. body`, where only the listed tuples are tried."""

    variables: tuple[str, ...]
    body: Formula
    outer: tuple[str, ...]
    choices: Choices
    _arguments = ("outer",)
    _binders = ("variables",)


def _leaves(tree: Node) -> Iterator[Node]:
    """The counts, entries and constants that a term or comparison is computed from."""
    if isinstance(tree, Arithmetic | Compare):
        for child in tree.children:
            yield from _leaves(child)
    else:
        yield tree


@lru_cache(1024)
def counts_in(tree: Node) -> tuple[Aggregate, ...]:
    return tuple(dict.fromkeys(leaf for leaf in _leaves(tree) if isinstance(leaf, Aggregate)))


@lru_cache(1024)
def is_constant(tree: Node) -> bool:
    return all(isinstance(leaf, Number | Size) for leaf in _leaves(tree))


def with_count(tree: N, count: Aggregate, value: int) -> N:
    """A term or comparison with a number in place of one of its counts."""
    if tree == count:
        return Number(str(value))  # type: ignore[return-value]
    if isinstance(tree, Arithmetic | Compare):
        return tree.with_children(lambda child: with_count(child, count, value))  # type: ignore[return-value]
    return tree


@lru_cache(1024)
def is_whole_and_linear(comparison: Compare, size: int) -> bool:
    """Whether it only adds up small whole multiples of counts, so that rounding plays no part."""

    def magnitude(term: Term) -> float:
        match term:
            case Aggregate(_, variables):
                return min(max(size, 1) ** len(variables), _EXACT)
            case Size():
                return max(size, 1)
            case Number(text) if text.isdigit():
                return max(float(text), 1)
            case Arithmetic("+" | "-", operands):
                return sum(map(magnitude, operands))
            case Arithmetic("*", (left, right)) if is_constant(left) or is_constant(right):
                return magnitude(left) * magnitude(right)
        return _EXACT

    return magnitude(comparison.left) + magnitude(comparison.right) < _EXACT
