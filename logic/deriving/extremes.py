"""Naming an extreme, so that a quantifier can be dropped.

If a formula gains from a small death(z) and reads nothing else of z, then some z satisfies it just
when the first to die does. The same holds of the shortest edge, of a named element's nearest
neighbour, and of the best among those that pass a quantifier-free guard. Where z is also tested for
equality with r other elements, those and the best r + 1 are enough.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations

from limitlaw.logic.language.syntax import (
    FALSE,
    TRUE,
    And,
    Argument,
    Compare,
    Counting,
    Entry,
    Equal,
    Exists,
    Formula,
    Iff,
    N,
    Node,
    Not,
    Or,
    subnodes,
    substitute,
)
from limitlaw.logic.rewrite.canonical import is_symmetric
from limitlaw.logic.rewrite.normal_form import conjunction, conjuncts, pairwise_distinct
from limitlaw.structures.signature import Signature

#: The most runners-up that are named, the extreme itself included.
_MOST_PLACES = 3


@dataclass(frozen=True)
class Extreme:
    """The best `places` values of `variables` by `key`, among those that satisfy `guard`."""

    search: Exists | Counting
    variables: tuple[str, ...]
    guard: Formula
    key: Entry
    is_greatest: bool
    #: The elements that the variable is compared with for equality.
    rivals: tuple[Argument, ...] = ()

    @property
    def places(self) -> int:
        return len(self.rivals) + _witnesses_needed(self.search)

    def without_search(self, formula: Formula, best: Iterable[tuple[int, ...]]) -> Formula:
        """`formula` with the search made among `best` and the rivals alone."""
        search, (name, *others) = self.search, self.variables
        candidates = [*best, *((rival,) for rival in self.rivals)]
        own = [part for part in conjuncts(search.body) if set(part.free) & set(self.variables)]
        rest = [part for part in conjuncts(search.body) if part not in own]

        def at(elements: tuple[Argument, ...]) -> Formula:
            return substitute(And(tuple(own)), dict(zip(self.variables, elements, strict=True)))

        options: list[Formula] = [
            And((*pairwise_distinct(tuple(one[0] for one in chosen)), *map(at, chosen)))  # type: ignore[misc]
            for chosen in combinations(candidates, _witnesses_needed(search))
        ]
        if others:
            options.append(Exists((name,), at((name, name))))
        body = And((*rest, Or(tuple(options))))
        left = tuple(other for other in search.bound if other not in self.variables)
        return _replaced(formula, search, Exists(left, body) if left else body)


@lru_cache(1 << 12)
def is_quantifier_free(tree: Node) -> bool:
    return not any(part.bound for part in subnodes(tree))


def find_extreme(formula: Formula, signature: Signature) -> Extreme | None:
    """An extreme that removes a variable of a closed normal form, needing the fewest places."""
    found = [
        extreme
        for search in reversed(list(subnodes(formula)))
        if isinstance(search, Exists | Counting)
        for variables in (*combinations(search.bound, 1), *combinations(search.bound, 2))
        if (extreme := _extreme_for(search, variables, signature)) is not None
        and extreme.places <= _MOST_PLACES
    ]
    return min(found, key=lambda extreme: (extreme.places, extreme.guard.length), default=None)


def distributed(formula: Formula) -> Formula | None:
    """The formula with one search split over a disjunction in it, which may free an extreme."""
    for search in reversed(list(subnodes(formula))):
        parts = conjuncts(search.body) if isinstance(search, Exists) else ()
        is_law = len(search.bound) == 1 and not search.free and is_quantifier_free(And(parts))
        for part in parts:
            if isinstance(part, Or) and not is_law:
                rest = [other for other in parts if other is not part]
                cases = (Exists(search.bound, And((*rest, case))) for case in part.parts)
                return _replaced(formula, search, Or(tuple(cases)))
    return None


def without_ties(tree: N, signature: Signature) -> N:
    """Comparisons that only the diagonal or a tie could decide, as equalities of elements."""
    if not isinstance(tree, Compare) or not all(isinstance(s, Entry) for s in tree.children):
        return tree.with_children(lambda child: without_ties(child, signature))
    left, right, operator = tree.left, tree.right, tree.operator
    assert isinstance(left, Entry) and isinstance(right, Entry)
    result: Formula = tree
    if left.name != right.name:
        return tree
    if len(left.arguments) == 1 and operator in ("=", "!="):
        same = Equal(left.arguments[0], right.arguments[0])
        result = same if operator == "=" else Not(same)
    elif signature[left.name].irreflexive and len(set(left.arguments)) == 1:
        same = Equal(*right.arguments)
        result = {"<=": TRUE, "=": same}.get(operator, Not(same))
    elif signature[left.name].irreflexive and len(set(right.arguments)) == 1:
        same = Equal(*left.arguments)
        result = {"<": FALSE, "!=": Not(same)}.get(operator, same)
    return result  # type: ignore[return-value]


@dataclass
class _Uses:
    """How formulas read some variables."""

    #: Each entry, with True where a greater value helps and False where a smaller one does.
    keys: set[tuple[Node, bool]] = field(default_factory=set)
    rivals: dict[Argument, None] = field(default_factory=dict)
    is_monotone: bool = True

    def add(
        self, tree: Node, variables: set[str], positive: bool, inner: frozenset[str] = frozenset()
    ) -> None:
        if not variables & set(tree.free):
            return
        match tree:
            case Not(body):
                self.add(body, variables, not positive, inner)
            case And() | Or() | Exists() | Counting() | Iff():
                for child in tree.children:
                    for sign in (True, False) if isinstance(tree, Iff) else (positive,):
                        self.add(child, variables - set(tree.bound), sign, inner | set(tree.bound))
            case Equal(left, right):
                others = [side for side in (left, right) if side not in variables]
                self.rivals.update(dict.fromkeys(others))
                self.is_monotone &= inner.isdisjoint(others)
            case Compare("<" | "<=", Entry() as low, Entry() as high):
                for side, helps in ((low, not positive), (high, positive)):
                    if variables & set(side.free):
                        self.keys.add((side, helps))
                        self.is_monotone &= set(side.free) <= variables
            case _:
                self.is_monotone = False


def _extreme_for(
    search: Exists | Counting, variables: tuple[str, ...], signature: Signature
) -> Extreme | None:
    own = set(variables)
    parts = [part for part in conjuncts(search.body) if own & set(part.free)]
    local = [part for part in parts if set(part.free) <= own and is_quantifier_free(part)]
    if len(local) == len(parts):
        return None

    def uses_of(formulas: list[Formula]) -> _Uses:
        uses = _Uses()
        for formula in formulas:
            uses.add(formula, own, True)
        return uses

    uses = uses_of([part for part in parts if part not in local])
    keys = uses.keys or set(_any_key(variables, signature))
    if not uses.is_monotone or len(keys) != 1:
        return None
    ((key, is_greatest),) = keys
    assert isinstance(key, Entry)
    if set(key.free) != own or len(key.arguments) > 2:
        return None
    guard = conjunction(
        part
        for part in local
        if not ((its := uses_of([part])).is_monotone and its.keys == keys and not its.rivals)
    )
    if len(variables) == 2:
        is_edge = signature[key.name].symmetric and is_symmetric(guard, *variables, signature)
        if uses.rivals or not is_edge:
            return None
        guard = conjunction([guard, *pairwise_distinct(variables)])
    return Extreme(search, variables, guard, key, is_greatest, tuple(uses.rivals))


def _any_key(variables: tuple[str, ...], signature: Signature) -> Iterator[tuple[Node, bool]]:
    """Where only equalities are left, any order serves to pick a few elements."""
    terms = [symbol for symbol in signature.symbols if symbol.scale and symbol.arity == 1]
    if terms and len(variables) == 1:
        yield Entry(terms[0].name, variables), False


def _witnesses_needed(search: Exists | Counting) -> int:
    return search.number if isinstance(search, Counting) else 1


def _replaced(tree: N, old: Node, new: Node) -> N:
    return new if tree == old else tree.with_children(lambda child: _replaced(child, old, new))  # type: ignore[return-value]
