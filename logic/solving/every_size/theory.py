"""Sentences that are true in every finite structure of a class: what a proof may assume.

They are all written in the language, so the plain evaluator can test each one. A free variable
is read as universally quantified.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations_with_replacement, pairwise, product
from typing import Any

from limitlaw.logic.language import syntax as s
from limitlaw.logic.language.vocabulary import Predicate
from limitlaw.logic.rewrite.normal_form import conjunction, conjuncts
from limitlaw.logic.solving.classes import StructureClass
from limitlaw.logic.solving.encoding import definition_of
from limitlaw.structures.signature import Signature, Sort, Symbol

ZERO = s.Number("0")


def _variables(stem: str, number: int) -> tuple[str, ...]:
    """Names that no sentence can have."""
    return tuple(f"#{stem}{i}" for i in range(number))


def _renamed(tree: s.N, names: Iterable[str], stem: str) -> s.N:
    names = tuple(names)
    return s.substitute(tree, dict(zip(names, _variables(stem, len(names)), strict=True)))


def _parts_of(formulas: Iterable[s.Node], kind: type[s.N]) -> list[s.N]:
    found = (part for formula in formulas for part in s.subnodes(formula))
    return list(dict.fromkeys(part for part in found if isinstance(part, kind)))


def laws(within: StructureClass, signature: Signature) -> Iterator[s.Formula]:
    """What the symbols declare, and what the class adds. Every substructure obeys these too."""
    for symbol in signature.symbols:
        yield from _declared(symbol)
    for lower, upper in pairwise(signature.traits.ascending):
        yield s.Compare("<", s.Entry(lower, ("x",)), s.Entry(upper, ("x",)))
    terms = [symbol for symbol in within.signature.symbols if symbol.sort is not Sort.RELATION]
    below = "<=" if within.ties else "<"
    for symbol in terms:
        entry, drawn = _entry(symbol, "x")
        is_share = within.below_one and symbol.sort is Sort.VALUE
        if symbol.irreflexive or is_share:
            yield s.Implies(drawn, s.Compare(below, ZERO, entry))
        if is_share:
            yield s.Compare(below, entry, s.ONE)
    for first, second in () if within.ties else combinations_with_replacement(terms, 2):
        if first.scale == second.scale:
            yield _different(first, second)


def _entry(symbol: Symbol, stem: str) -> tuple[s.Entry, s.Formula]:
    """An entry of a term, and the condition that it is not a zero of the diagonal."""
    place = _variables(stem, symbol.arity)
    return s.Entry(symbol.name, place), ~s.Equal(*place) if symbol.irreflexive else s.TRUE


def _different(first: Symbol, second: Symbol) -> s.Formula:
    (one, drawn), (other, _) = _entry(first, "x"), _entry(second, "y")
    orders = () if first != second else (1, -1) if first.symmetric else (1,)
    same = (s.And(tuple(map(s.Equal, one.arguments, other.arguments[::way]))) for way in orders)
    return s.Implies(drawn & s.Compare("=", one, other), s.Or(tuple(same)))


def _declared(symbol: Symbol) -> Iterator[s.Formula]:
    places = ("x", "y"), ("y", "x"), ("x", "x")
    if symbol.sort is Sort.RELATION:
        holds, reverse, loop = (s.Atom(symbol.name, place) for place in places)
        if symbol.symmetric:
            yield s.Iff(holds, reverse)
        if symbol.irreflexive:
            yield ~loop
        if symbol.oriented:
            yield s.Equal("x", "y") | s.Iff(holds, ~reverse)
        return
    entry, mirrored, diagonal = (s.Entry(symbol.name, place) for place in places)
    if symbol.symmetric:
        yield s.Compare("=", entry, mirrored)
    if symbol.irreflexive:
        yield s.Compare("=", diagonal, ZERO) & s.Compare("<=", ZERO, entry)


def settled(symbol: Symbol, holds: bool) -> s.Formula:
    """Every tuple that may hold does, or none does."""
    place = _variables("x", symbol.arity)
    atom = s.Atom(symbol.name, place)
    return s.Forall(place, atom if holds else ~atom, symbol.irreflexive)


def defining(predicate: Predicate, signature: Signature) -> s.Formula:
    """The sentence that fixes a predicate's table."""
    place, body = tuple("xyz"[: predicate.arity]), definition_of(predicate, signature)
    if not predicate.scale_of:
        return s.Forall(place, s.Iff(s.Atom(predicate.name, place), body))
    other = tuple("uv"[: signature[predicate.scale_of].arity])
    own, entry = s.Entry(predicate.name, place), s.Entry(predicate.scale_of, other)
    bounded = s.Forall(other, s.Iff(s.Compare("<=", own, entry), body))
    return s.Forall(place, bounded & s.Exists(other, s.Compare("=", own, entry)))


def path_laws(formulas: Iterable[s.Formula]) -> Iterator[s.Formula]:
    """Each path is a preorder that contains its steps, and begins and ends with one."""
    a, b, c = _variables("p", 3)
    for path in _parts_of(formulas, s.Path):
        yield _reaches(path, a, a)
        yield s.Implies(_step(path, a, b), _reaches(path, a, b))
        yield s.Implies(_reaches(path, a, b) & _reaches(path, b, c), _reaches(path, a, c))
        first = s.And((~s.Equal(a, c), _step(path, a, c), _reaches(path, c, b)))
        last = s.And((~s.Equal(c, b), _reaches(path, a, c), _step(path, c, b)))
        ends = s.Exists((c,), first) & s.Exists((c,), last)
        yield s.Implies(_reaches(path, a, b), s.Equal(a, b) | ends)


def _reaches(path: s.Path, start: str, end: str) -> s.Formula:
    return s.Path(path.tail, path.head, path.step, start, end)


def _step(path: s.Path, tail: str, head: str) -> s.Formula:
    return s.substitute(path.step, {path.tail: tail, path.head: head})


def induction(formulas: list[s.Formula]) -> Iterator[s.Formula]:
    """A path that leaves a set has a step that leaves it. The sets are those of atoms and paths."""
    paths, (a, b, u, v) = _parts_of(formulas, s.Path), _variables("p", 4)
    sets = dict.fromkeys(
        s.substitute(_renamed(part, (x for x in part.free if x != member), "q"), {member: "#in"})
        for part in (*_parts_of(formulas, s.Atom), *paths)
        for member in part.free
    )
    for path, chosen in product(paths, sets):
        for inside in (chosen, ~chosen):
            start, end, tail, head = (s.substitute(inside, {"#in": x}) for x in (a, b, u, v))
            leaving = s.And((_reaches(path, a, u), tail, _step(path, u, v), ~head))
            yield s.Implies(s.And((_reaches(path, a, b), start, ~end)), s.Exists((u, v), leaving))


def count_laws(formulas: Iterable[s.Formula]) -> Iterator[s.Formula]:
    """A count is 0 only for an empty set, at most n^k, and less for a proper subset."""
    counts = [part for part in _parts_of(formulas, s.Aggregate) if part.is_count]
    for count in counts:
        everything = s.Arithmetic("^", (s.Size(), s.Number(str(len(count.variables)))))
        yield s.Compare("<=", ZERO, count) & s.Compare("<=", count, everything)
        yield s.Iff(s.Compare("<", ZERO, count), s.Exists(count.variables, count.body))
        yield s.Iff(s.Compare("=", count, everything), s.Forall(count.variables, count.body))
    for first, other in combinations_with_replacement(counts, 2):
        second = _renamed(other, other.free, "q")
        if len(first.variables) == len(second.variables):
            place = _variables("x", len(first.variables))
            for small, large in ((first, second), (second, first)):
                some, more = (_renamed(x.body, x.variables, "x") for x in (small, large))
                fewer = s.Iff(s.Compare("<", small, large), s.Exists(place, more & ~some))
                subset = s.Forall(place, s.Implies(some, more))
                yield s.Implies(subset, s.Compare("<=", small, large) & fewer)


def extremes(signature: Signature, formulas: Iterable[s.Formula]) -> Iterator[s.Formula]:
    """Each term has a least and a greatest entry, overall and along each row.

    Among the neighbourhoods of a binary relation or a path, some are minimal and some maximal.
    """
    pair = _variables("p", 2)
    for symbol in signature.symbols:
        if symbol.sort is not Sort.RELATION:
            entry, drawn = _entry(symbol, "x")
            for variables in dict.fromkeys((entry.free, entry.free[-1:])):
                yield from _attained(variables, drawn, entry)
        elif symbol.arity == 2:
            yield from _extreme_neighbourhoods(s.Atom(symbol.name, pair), symbol.symmetric)
    for path in _parts_of(formulas, s.Path):
        yield from _extreme_neighbourhoods(_reaches(path, *pair), False)


def _extreme_neighbourhoods(related: s.Formula, symmetric: bool) -> Iterator[s.Formula]:
    """`related` is a relation between the variables p0 and p1."""
    pair, (x, y, z) = _variables("p", 2), _variables("x", 3)
    for first, second in (pair,) if symmetric else (pair, pair[::-1]):
        own, other = (s.substitute(related, {first: centre, second: z}) for centre in (x, y))
        inside = s.Forall((z,), s.Implies(own, other))
        around = s.Forall((z,), s.Implies(other, own))
        for no_further in (s.Implies(inside, around), s.Implies(around, inside)):
            yield s.Implies(s.Exists((x,), s.TRUE), s.Exists((x,), s.Forall((y,), no_further)))


def guarded_extremes(formulas: Iterable[s.Formula]) -> Iterator[s.Formula]:
    """Among the tuples that a quantifier seeks, each of its terms has a least and a greatest.

    The formulas are in normal form. The tuples are those that pass the whole body, and those that
    pass its parts without quantifiers.
    """
    for search in _parts_of(formulas, s.Exists):
        simple = (p for p in conjuncts(search.body) if not any(x.bound for x in s.subnodes(p)))
        guards = dict.fromkeys((conjunction(simple), search.body))
        for term, guard in product(open_parts(search.body, (s.Entry, s.Aggregate)), guards):
            if set(term.free) & set(search.variables):
                yield from _attained(search.variables, guard, term)


def open_parts(tree: s.Node, kinds: tuple[type[s.Node], ...]) -> list[Any]:
    """The outermost parts of these kinds that use no variable which is bound within `tree`."""
    if isinstance(tree, kinds):
        return [tree]
    inner = (part for child in tree.children for part in open_parts(child, kinds))
    return list(dict.fromkeys(part for part in inner if not set(part.free) & set(tree.bound)))


def _attained(variables: tuple[str, ...], guard: s.Formula, term: s.Term) -> Iterator[s.Formula]:
    rivals = _variables("r", len(variables))
    for operator in ("<=", ">="):
        no_worse = s.Compare(operator, term, _renamed(term, variables, "r"))
        best = s.Forall(rivals, s.Implies(_renamed(guard, variables, "r"), no_worse))
        yield s.Implies(s.Exists(variables, guard), s.Exists(variables, guard & best))
