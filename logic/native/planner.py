"""From a rewritten formula to loops: which variable goes outermost, and what is tested first.

Each search tries its variables in turn as the outer loop. The conjuncts that this completes are
tested there, cheap and selective ones first; the rest fall into independent inner searches.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from limitlaw.logic.native.costs import Costs, is_real, quantified_parts
from limitlaw.logic.native.plan import (
    Across,
    Add,
    Best,
    Cover,
    Emit,
    Enough,
    Flood,
    Loop,
    Offer,
    SoFar,
    Total,
    Unvisited,
    Visit,
    acts,
    is_pure,
)
from limitlaw.logic.native.sources import adjacency_source, bounded_source
from limitlaw.logic.rewrite.derived import Component, Extremum, Ordered
from limitlaw.logic.rewrite.normal_form import conjuncts, independent_groups
from limitlaw.logic.rewrite.symmetry import orderings
from limitlaw.logic.syntax import (
    And,
    Arithmetic,
    Atom,
    Compare,
    Count,
    Counting,
    Exists,
    Formula,
    Node,
    Not,
    Or,
    Path,
    Size,
    Term,
    node,
    subnodes,
)

Variables = tuple[str, ...]
Parts = tuple[Formula, ...]

#: Searches over more variables than this choose their outer loop greedily.
_EXHAUSTIVE = 5


class Priced(NamedTuple):
    plan: Any
    cost: float


@node
class _Inner(Exists):
    """A part of a search. Its symmetries are broken already."""


@node
class _InnerCount(Count):
    """A part of a count, whose variables are all linked."""


@dataclass(frozen=True)
class Planner:
    costs: Costs
    _known: dict[Node, Priced] = field(default_factory=dict)

    def query(self, variables: Variables, body: Formula) -> Formula:
        return self._nest(variables, (*conjuncts(body), Emit(variables))).plan

    def plan(self, tree: Node) -> Priced:
        if tree not in self._known:
            self._known[tree] = self._plan(tree)
        return self._known[tree]

    def _plan(self, tree: Node) -> Priced:
        signature = self.costs.target.signature
        match tree:
            case And(parts):
                return self._sequence(parts)
            case Or(parts):
                ordered, cost, _ = self._in_order(
                    parts, self.plan, lambda p: 1 - self.costs.chance(p)
                )
                return Priced(Or(ordered), cost)
            case _Inner(variables, body):
                return self._cheapest(variables, conjuncts(body), self._outer_search)
            case Exists(variables, body):
                parts = conjuncts(body)
                return self._nest(variables, parts + orderings(variables, parts, signature))
            case Counting(_, number, variable, body):
                loop = self._loop(variable, (*conjuncts(body), Add(())))
                return Priced(Enough(number, loop.plan), loop.cost)
            case _InnerCount(variables, body):
                loop = self._cheapest(variables, conjuncts(body), self._outer_count)
                return Priced(Total(loop.plan), loop.cost)
            case Count(variables, body):
                summed = self._sequence(_summands(variables, conjuncts(body)))
                return Priced(Total(summed.plan), summed.cost)
            case Extremum():
                return self._extremum(tree)
            case Path(tail, head, step) | Component(tail, head, step):
                loop = self._loop(head, (Unvisited(head), *conjuncts(step), Visit(head)))
                return Priced(
                    Flood(tail, loop.plan, tree.arguments_used), self.costs.size * loop.cost
                )
            case Atom(name) if name in self.costs.target.lists:
                return Priced(tree, 15)
        own = 40 if isinstance(tree, Arithmetic) and tree.operator in ("^", "log") else 1
        cost = own + sum(self.plan(child).cost for child in tree.children)
        return Priced(tree.with_children(lambda child: self.plan(child).plan), cost)

    def _extremum(self, tree: Extremum) -> Priced:
        signature, best = self.costs.target.signature, SoFar(tree.greatest)
        guard = conjuncts(tree.guard)
        promising = tuple(
            Compare("<", best, term) if tree.greatest else Compare("<", term, best)
            for term in tree.terms
        )
        sorted_ = orderings(tree.variables, guard + promising, signature)
        # One term is reduced outright. Several are pruned by the best so far, as each is known.
        pruning = promising if len(tree.terms) > 1 or tree.rank > 1 else ()
        search = self._nest(tree.variables, (*guard, *sorted_, *pruning, Offer(tree.terms)))
        return Priced(
            Best(tree.greatest, tree.rank, is_real(tree, signature), search.plan), search.cost
        )

    def _nest(self, variables: Variables, parts: Parts) -> Priced:
        return self._sequence(_searches(variables, parts))

    def _sequence(self, parts: Parts) -> Priced:
        ordered, cost, _ = self._in_order(parts, self.plan, self.costs.chance)
        return Priced(ordered[0] if len(ordered) == 1 else And(ordered), cost)

    @staticmethod
    def _in_order(
        parts: Iterable[Formula],
        price: Callable[[Formula], Priced],
        goes_on: Callable[[Formula], float],
    ) -> tuple[Parts, float, float]:
        """The plans, by cost for each case settled; their expected cost; the chance to pass all."""
        priced = [(acts(part), price(part), goes_on(part)) for part in parts]
        priced.sort(key=lambda item: (item[0], item[1].cost / max(1 - item[2], 1e-6)))
        cost, reached = 0.0, 1.0
        for _, plan, chance in priced:
            cost, reached = cost + reached * plan.cost, reached * chance
        return tuple(plan.plan for _, plan, _ in priced), cost, reached

    def _cheapest(
        self, variables: Variables, parts: Parts, outer: Callable[[str, Variables, Parts], Priced]
    ) -> Priced:
        def promise(name: str) -> tuple[float, int]:
            near = [part for part in parts if name in part.free]
            complete = [part for part in near if set(part.free).intersection(variables) == {name}]
            return math.prod(map(self.costs.chance, complete)), -len(near)

        tried = variables if len(variables) <= _EXHAUSTIVE else (min(variables, key=promise),)
        options = (outer(name, tuple(v for v in variables if v != name), parts) for name in tried)
        return min(options, key=lambda option: option.cost)

    def _outer_search(self, variable: str, rest: Variables, parts: Parts) -> Priced:
        return self._loop(variable, _searches(rest, parts))

    def _outer_count(self, variable: str, rest: Variables, parts: Parts) -> Priced:
        return self._loop(variable, _summands(rest, parts))

    def _loop(self, variable: str, parts: Parts) -> Priced:
        costs, visible = self.costs, {variable}.union(*(part.free for part in parts))
        limits = [part for part in parts if isinstance(part, Ordered) and variable in part.free]
        parts = tuple(part for part in parts if part not in limits)
        lows = tuple(limit.low for limit in limits if limit.high == variable)
        highs = tuple(limit.high for limit in limits if limit.low == variable)
        live = costs.size / (1 + len(limits))

        def one_by_one(part: Formula) -> Priced:
            saved = sum(self._saving(inner, visible) for inner in quantified_parts(part))
            return Priced(self.plan(part).plan, max(1.0, self.plan(part).cost - saved))

        source, guard = adjacency_source(variable, parts, costs.target)
        if guard is None:
            stages, tests, cost, live = self._stages(variable, parts, visible, live, one_by_one)
            if not any(isinstance(part, Across) for stage in stages for part in subnodes(stage)):
                source = bounded_source(variable, [p for p in parts if p not in tests], costs)
                source = None if source is None else self.plan(source).plan
            # The best so far may have moved since the word was filtered.
            tests += [
                p for p in parts if p not in tests and isinstance(p, Compare) and not is_pure(p)
            ]
        else:
            stages, tests, cost = [], [part for part in parts if part != guard], 0.0
            live *= costs.chance(guard)
        ordered, each, passing = self._in_order(tests, one_by_one, costs.chance)
        cost += live * (2 + each)
        # Between no early exit, which sorted data can force, and exit at the first expected hit.
        hits = live * (self._cover_chance(parts) if any(map(acts, parts)) else passing)
        loop = Loop(variable, tuple(stages), ordered, lows, highs, source)
        return Priced(loop, 5 + cost / math.sqrt(max(1.0, hits)))

    def _cover_chance(self, parts: Parts) -> float:
        """A word is covered after about four times as many tries as one element needs."""
        covers = (part for part in parts if isinstance(part, Cover))
        return sum(self.costs.chance(cover.formula) / 4 for cover in covers)

    def _saving(self, inner: Node, visible: set[str]) -> float:
        """What a table saves on a part that does not depend on every variable in sight."""
        repeated = len(inner.free) <= 2 and visible.difference(inner.free) and is_pure(inner)
        shared = repeated or isinstance(inner, Component)
        return self.plan(inner).cost * (1 - 1 / self.costs.size) if shared else 0.0

    def _stages(
        self,
        variable: str,
        parts: Parts,
        visible: set[str],
        live: float,
        one_by_one: Callable[[Formula], Priced],
    ) -> tuple[list[Formula], list[Formula], float, float]:
        """The stages, the parts left for tests, the stages' cost, and how many elements survive."""
        costs, words = self.costs, math.ceil(live / 64)
        direct, tabled, tests = dict[Formula, float](), dict[Formula, float](), []
        for part in parts:
            cost = None if acts(part) else costs.word_cost(part, variable)
            inner = [tree for tree in quantified_parts(part) if variable in tree.free]
            unshared = visible == {variable} and any(isinstance(t, Count | Extremum) for t in inner)
            if cost is None or unshared:
                tests.append(part)
            else:
                (tabled if inner else direct)[part] = cost

        groups: list[list[Formula]] = []
        total, searched = float(words), 1.0
        for table in (direct, tabled):
            for part in sorted(table, key=lambda p: table[p] / max(1 - costs.chance(p), 1e-6)):
                # A branch is worth its cost when it often skips the rest of the word.
                skips = live < words or (groups and isinstance(groups[-1][-1], Unvisited))
                if not groups or table is tabled or (skips and table[part] > 1.5):
                    groups.append([])
                    searched = min(1.0, live / words)
                groups[-1].append(part)
                total += words * searched * table[part]
                if table is tabled:
                    total += (
                        live
                        * one_by_one(part).cost
                        / (costs.size if isinstance(part, Path) else 1)
                        / 8
                    )
                live *= costs.chance(part)
        stages: list[Formula] = [And(tuple(self.plan(p).plan for p in group)) for group in groups]

        for part in list(tests):
            across = self._across(part, variable, visible)
            rival = live * one_by_one(part).cost
            if across is not None and min(live, words) * across.cost < rival:
                tests.remove(part)
                stages.append(across.plan)
                total, live = total + min(live, words) * across.cost, live * costs.chance(part)
        return stages, tests, total, live

    def _across(self, part: Formula, lane: str, visible: set[str]) -> Priced | None:
        """A search for a word of `lane` at once, if `lane` meets it only in rows of bits."""
        search = part.body if isinstance(part, Not) else part
        if not isinstance(search, Exists) or not is_pure(search) or self._saving(search, visible):
            return None
        parts = conjuncts(search.body)
        covered = And(tuple(inner for inner in parts if lane in inner.free))
        if (
            not covered.parts
            or self.costs.word_cost(covered, lane) is None
            or any(
                isinstance(inner, Term | Path | Exists | Counting) for inner in subnodes(covered)
            )
        ):
            return None
        rest = tuple(inner for inner in parts if lane not in inner.free)
        planned = self._nest(search.variables, (*rest, Cover(covered)))
        across = Across(planned.plan)
        return Priced(Not(across) if isinstance(part, Not) else across, planned.cost)


def _split(variables: Variables, parts: Parts) -> tuple[Parts, list[tuple[Variables, Parts]]]:
    outside = tuple(part for part in parts if set(variables).isdisjoint(part.free))
    return outside, independent_groups(variables, parts)


def _searches(variables: Variables, parts: Parts) -> Parts:
    """`exists variables. parts`, as conjuncts."""
    outside, groups = _split(variables, parts)
    return outside + tuple(_Inner(names, And(inner)) for names, inner in groups)


def _summands(variables: Variables, parts: Parts) -> Parts:
    """Conjuncts that add `count(variables. parts)` to the total."""
    outside, groups = _split(variables, parts)
    unused = len(variables) - sum(len(names) for names, _ in groups)
    factors = [_InnerCount(names, And(inner)) for names, inner in groups]
    return (*outside, Add((*factors, *[Size()] * unused)))
