"""Formulas in z3 with their quantifiers kept, over a universe of unknown size.

A path or a count becomes an unknown function of its free variables. Every finite structure gives
those functions their true meaning, so what is unsatisfiable here is false in all of them.

Left to itself, z3 follows a statement such as "every edge has a shorter one" for ever. So elements
have generations. The outermost witnesses are of generation 0, and a witness that depends on other
elements comes one after the youngest of them. Triggers let z3 instantiate such a statement only up
to a given generation. They guide its search, and change no meaning.
"""

import operator
from collections.abc import Hashable, Mapping
from fractions import Fraction
from itertools import combinations, islice
from typing import Any

import z3

from limitlaw.logic.language import syntax as s
from limitlaw.logic.rewrite.canonical import shape
from limitlaw.logic.rewrite.normal_form import pairwise_distinct
from limitlaw.logic.solving.every_size.theory import open_parts
from limitlaw.logic.solving.in_z3 import own_context
from limitlaw.runtime.stop import Stop
from limitlaw.structures.signature import Signature

#: `exists>=k` takes k copies of its body, and t^k takes k factors.
_MOST_COPIES = 16
_MOST_TRIGGERS = 4
_OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}

_LEAVES = s.Atom, s.Entry, s.Path, s.Aggregate

Elements = Mapping[s.Argument, Any]


class Untranslatable(Exception):
    """Its argument is the part of a formula that z3 cannot be given."""


class Quantified:
    """Translates formulas so that z3 meets only elements of generation `depth` or less."""

    def __init__(self, signature: Signature, depth: int, stop: Stop) -> None:
        self.signature, self.depth, self.stop = signature, depth, stop
        self.context = own_context()
        self._element = z3.DeclareSort("element", self.context)
        self._size = z3.Int("n", self.context)
        self._functions: dict[Hashable, Any] = {}

    def at_least(self, size: int) -> Any:
        """There are this many elements, or more."""
        chosen = self._fresh(size)
        return z3.And(self._size >= size, z3.Distinct(chosen), *self._marks(chosen, 0))

    def closed(self, formula: s.Formula) -> Any:
        """A consequence of a formula without undefined terms, at all values of its variables."""
        whole = s.Forall(formula.free, formula) if formula.free else formula
        return self._formula(whole, True, {}, 0)

    def _fresh(self, number: int) -> list[Any]:
        return [z3.FreshConst(self._element) for _ in range(number)]

    def _mark(self, relation: str, generation: int, element: Any) -> Any:
        """A trigger. It occurs only positively, so it can be taken to hold of every element."""
        return self._applied((relation, generation), z3.BoolSort, [element])

    def _marks(self, elements: list[Any], generation: int) -> list[Any]:
        marks = ("=", generation), *(("<=", later) for later in range(generation, self.depth + 1))
        return [self._mark(*mark, element) for mark in marks for element in elements]

    def _formula(self, formula: s.Formula, true: bool, at: Elements, generation: int) -> Any:
        """That the formula has this truth value. Its witnesses are of this generation."""
        self.stop.check()
        match formula:
            case s.Not(body):
                return self._formula(body, not true, at, generation)
            case s.And(parts) | s.Or(parts):
                join = z3.And if isinstance(formula, s.And) == true else z3.Or
                return join(*[self._formula(x, true, at, generation) for x in parts], self.context)
            case s.Implies(premise, conclusion):
                return self._formula(~premise | conclusion, true, at, generation)
            case s.Iff(left, right):
                right = right if true else ~right
                return self._formula((~left | right) & (left | ~right), True, at, generation)
            case s.Forall(variables, body, distinct):
                some = s.Exists(variables, ~body, distinct)
                return self._formula(some, not true, at, generation)
            case s.Counting(">=", number, variable, body) if 0 < number <= _MOST_COPIES:
                names = tuple(f"#{len(at)}.{i}" for i in range(number))
                copies = s.And(tuple(s.substitute(body, {variable: name}) for name in names))
                return self._formula(s.Exists(names, copies, True), true, at, generation)
            case s.Exists(variables, body, distinct):
                chosen = self._fresh(len(variables))
                at = {**at, **dict(zip(variables, chosen, strict=True))}
                body = s.And((*pairwise_distinct(variables), body)) if distinct else body
                if not true:
                    return self._never(variables, body, at, generation)
                holds = self._formula(body, True, at, generation)
                return z3.Exists(chosen, z3.And(holds, *self._marks(chosen, generation)))
        literal = self._atom(formula, at)
        return literal if true else z3.Not(literal)

    def _never(
        self, variables: tuple[str, ...], body: s.Formula, at: Elements, generation: int
    ) -> Any:
        chosen = [at[name] for name in variables]
        if not _has_witnesses(body, False):
            patterns = [[self._leaf(x, at) for x in group] for group in _triggers(variables, body)]
            if len(chosen) <= 3 or not patterns:
                youngest = self.depth if len(chosen) <= 2 else 0
                patterns.append([self._mark("<=", youngest, x) for x in chosen])
            return _for_all(chosen, self._formula(body, False, at, generation), patterns)
        # One copy for each generation that the youngest of the chosen elements may have.
        copies = []
        for own in range(self.depth) if generation < self.depth else ():
            patterns = [
                [self._mark("=" if x is last else "<=", own, x) for x in chosen]
                for last in (chosen if own else chosen[:1])
            ]
            fails = self._formula(body, False, at, max(generation, own) + 1)
            copies.append(_for_all(chosen, fails, patterns))
        return z3.And(*copies, self.context)

    def _leaf(self, leaf: s.Node, at: Elements) -> Any:
        """An application of one of z3's functions."""
        match leaf:
            case s.Atom(name, arguments) | s.Entry(name, arguments):
                sort = z3.BoolSort if isinstance(leaf, s.Atom) else z3.RealSort
                return self._applied(name, sort, [at[x] for x in arguments])
            case s.Path(start=start, end=end):
                return self._unknown(leaf, z3.BoolSort, at, at[start], at[end])
            case s.Aggregate() if leaf.is_count:
                return self._unknown(leaf, z3.IntSort, at)
        raise Untranslatable(leaf)

    def _atom(self, formula: s.Formula, at: Elements) -> Any:
        match formula:
            case s.Truth(value):
                return z3.BoolVal(value, self.context)
            case s.Equal(left, right):
                return at[left] == at[right]
            case s.Compare(relation, left, right):
                return _OPERATORS[relation](self._term(left, at), self._term(right, at))
        return self._leaf(formula, at)

    def _term(self, term: s.Term, at: Elements) -> Any:
        match term:
            case s.Entry():
                return self._leaf(term, at)
            case s.Number(text) if text != "inf":
                return z3.RealVal(str(Fraction(text)), self.context)
            case s.Size():
                return z3.ToReal(self._size)
            case s.Aggregate():
                return z3.ToReal(self._leaf(term, at))
            case s.Arithmetic("-", (operand,)):
                return -self._term(operand, at)
            case s.Arithmetic("+" | "-" | "*" | "/" as sign, (left, right)):
                return _OPERATORS[sign](self._term(left, at), self._term(right, at))
            case s.Arithmetic("^", (base, s.Number(text))) if text.isdigit():
                if 0 < (power := int(text)) <= _MOST_COPIES:
                    factor = self._term(base, at)
                    return z3.Product([factor] * power) if power > 1 else factor
        raise Untranslatable(term)

    def _unknown(self, binder: s.Node, sort: Any, at: Elements, *ends: Any) -> Any:
        """Paths or counts that differ only in the names of their variables share a function."""
        body = binder.children[0]
        outer = [name for name in body.free if name not in binder.bound]
        names = {name: position for position, name in enumerate((*binder.bound, *outer))}
        key = type(binder).__name__, len(binder.bound), shape(body, names, self.signature)
        return self._applied(key, sort, [*(at[name] for name in outer), *ends])

    def _applied(self, key: Hashable, sort: Any, elements: list[Any]) -> Any:
        if key not in self._functions:
            domain = [self._element] * len(elements)
            self._functions[key] = z3.FreshFunction(*domain, sort(self.context))
        return self._functions[key](*elements)


def _for_all(chosen: list[Any], matrix: Any, patterns: list[list[Any]]) -> Any:
    return z3.ForAll(chosen, matrix, patterns=[z3.MultiPattern(*terms) for terms in patterns])


def _has_witnesses(formula: s.Node, true: bool) -> bool:
    """Whether it says that some element exists, when it has this truth value."""
    match formula:
        case s.Not(body):
            return _has_witnesses(body, not true)
        case s.Implies(premise, conclusion):
            return _has_witnesses(premise, not true) or _has_witnesses(conclusion, true)
        case s.Iff():
            return any(part.bound for part in s.subnodes(formula))
        case s.Exists() | s.Counting() | s.Forall() if isinstance(formula, s.Forall) != true:
            return True
        case s.And() | s.Or() | s.Exists() | s.Counting() | s.Forall():
            return any(_has_witnesses(part, true) for part in formula.children)
    return False


def _triggers(variables: tuple[str, ...], body: s.Formula) -> list[tuple[s.Node, ...]]:
    """Some smallest groups of the body's atoms and terms that mention all the variables."""
    leaves = [x for x in open_parts(body, _LEAVES) if set(x.free) & set(variables)]
    for size in range(1, min(len(variables), 3) + 1):
        groups = combinations(leaves[:16], size)
        covering = (g for g in groups if {x for leaf in g for x in leaf.free} >= set(variables))
        if found := list(islice(covering, _MOST_TRIGGERS)):
            return found
    return []
