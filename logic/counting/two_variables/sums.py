"""The total weight of the structures of one size, summed over how many elements each type has."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from limitlaw.logic.counting.two_variables.cells import Cells, Start, Weight, reachable
from limitlaw.runtime.stop import Stop


class OverBudget(Exception):
    """A sum took more steps than it was given."""


@dataclass
class Meter:
    """Counts the products that a sum works out."""

    stop: Stop
    budget: float = math.inf
    steps: int = 0

    def spend(self, steps: int) -> None:
        self.stop.check()
        self.steps += steps
        if self.steps > self.budget:
            raise OverBudget


def types_are_fixed(cells: Cells) -> bool:
    """Whether no meeting changes a type. Without counting quantifiers, none does."""
    rows = enumerate(cells.meetings)
    return all(x.keys() <= {(a, b)} for a, row in rows for b, x in enumerate(row))


def total_weight(cells: Cells, size: int, meter: Meter) -> Weight:
    return (_by_types if types_are_fixed(cells) else _by_elements)(cells, size, meter)


def _shares(
    start: Start, allowed: tuple[int, ...], left: int
) -> Iterator[tuple[int, tuple[int, ...]]]:
    """How many of the elements left may begin so, each with what the tallies then still allow."""
    for number in range(left + 1):
        still = tuple(
            x >> number * counted for x, counted in zip(allowed, start.counted, strict=True)
        )
        if not all(still):
            return
        yield number, still


def _by_types(cells: Cells, size: int, meter: Meter) -> Weight:
    """Give each type its elements in turn. The types that were served and that look alike to all
    the rest form a group, and only the size of each group is remembered.
    """

    def pair(first: Start, second: Start) -> Weight:
        return cells.meetings[first.type][second.type].get((first.type, second.type), 0)

    @cache
    def power(first: int, second: int, exponent: int) -> Weight:
        return pair(starts[first], starts[second]) ** exponent

    def joining(new: int, sizes: tuple[int, ...]) -> Weight:
        """Of one more element, with its pairs to the groups."""
        return math.prod(map(power, groups, [new] * len(sizes), sizes), start=starts[new].weight)

    # Types that all meet each other with one weight are summed at once, by the multinomial theorem.
    starts = [start for start in cells.starts if cells.final[start.type]]
    uniform: list[list[Start]] = [[]]
    for seed in (start for start in starts if not any(start.counted)):
        uniform.append(chosen := [seed])
        for start in starts:
            alike = (pair(start, other) == pair(seed, seed) for other in (start, *chosen))
            if start is not seed and not any(start.counted) and all(alike):
                chosen.append(start)
    last = max(uniform, key=len)
    starts = [*(start for start in starts if start not in last), *last]
    served = len(starts) - len(last)

    groups: list[int] = []
    states: dict[tuple[tuple[int, ...], tuple[int, ...]], Weight] = {((), cells.allowed): 1}
    for new, start in enumerate(starts[:served]):
        rows = [[pair(starts[old], x) for x in starts[new + 1 :]] for old in (*groups, new)]
        firsts = sorted({rows.index(row) for row in rows})
        *places, place = (firsts.index(rows.index(row)) for row in rows)
        following: dict[tuple[tuple[int, ...], tuple[int, ...]], Weight] = defaultdict(int)
        for (sizes, allowed), weight in states.items():
            left, each, merged = size - sum(sizes), joining(new, sizes), [0] * len(firsts)
            for group, number in zip(places, sizes, strict=True):
                merged[group] += number
            for number, still in _shares(start, allowed, left):
                if not weight:
                    break
                meter.spend(1)
                following[tuple(merged), still] += weight * math.comb(left, number)
                weight *= each * power(new, new, number)
                merged[place] += 1
        groups, states = [(*groups, new)[first] for first in firsts], following

    total = 0
    for (sizes, allowed), weight in states.items():
        if all(numbers & 1 for numbers in allowed):
            meter.spend(3)
            left = size - sum(sizes)
            each = sum(joining(new, sizes) for new in range(served, len(starts)))
            among = pair(last[0], last[0]) ** math.comb(left, 2) if last else 1
            total += weight * (each**left * among)
    return total


def _by_elements(cells: Cells, size: int, meter: Meter) -> Weight:
    """Toss all the pairs of one element, and take it away, until none is left.

    A state is the number of elements of each type, as the digits of one integer.
    """
    base, types = size + 1, range(len(cells.final))
    units = [base**own for own in types]
    spreads: dict[tuple[int, int], list[dict[tuple[int, int], Weight]]] = {}

    def spread(own: int, other: int, number: int) -> dict[tuple[int, int], Weight]:
        """What one element and a `number` of others of one type can turn into."""
        known = spreads.setdefault((own, other), [{(own, 0): 1}])
        while len(known) <= number:
            following: dict[tuple[int, int], Weight] = defaultdict(int)
            for (now, others), weight in known[-1].items():
                for (later, changed), factor in cells.meetings[now][other].items():
                    following[later, others + units[changed]] += weight * factor
            meter.spend(len(following))
            known.append(following)
        return known[number]

    states, order = _beginnings(cells, size, units, meter), _order_of_removal(cells)
    for _ in range(size):
        following: dict[int, Weight] = defaultdict(int)
        for state, weight in states.items():
            numbers = [state // unit % base for unit in units]
            first = next(own for own in order if numbers[own])
            numbers[first] -= 1
            cases: dict[tuple[int, int], Weight] = {(first, 0): 1}
            for other in filter(numbers.__getitem__, types):
                before, cases, steps = cases, defaultdict(int), 0
                for (own, others), so_far in before.items():
                    outcomes = spread(own, other, numbers[other])
                    steps += len(outcomes)
                    for (later, more), factor in outcomes.items():
                        cases[later, others + more] += so_far * factor
                meter.spend(steps + 4)
            for (own, others), factor in cases.items():
                if cells.final[own]:
                    following[others] += weight * factor
        states = following
    return states.get(0, 0)


def _beginnings(cells: Cells, size: int, units: list[int], meter: Meter) -> dict[int, Weight]:
    states: dict[tuple[int, int, tuple[int, ...]], Weight] = {(0, size, cells.allowed): 1}
    for start in cells.starts:
        before, states = states, defaultdict(int)
        for (state, left, allowed), weight in before.items():
            for number, still in _shares(start, allowed, left):
                if number == left or start is not cells.starts[-1]:
                    meter.spend(2)
                    factor = math.comb(left, number) * start.weight**number
                    states[state + number * units[start.type], left - number, still] += (
                        weight * factor
                    )
    whole: dict[int, Weight] = defaultdict(int)
    for (state, left, allowed), weight in states.items():
        if not left and all(numbers & 1 for numbers in allowed):
            whole[state] += weight
    return whole


def _order_of_removal(cells: Cells) -> list[int]:
    """First the types that change no other, and then those that are nearest to their end."""
    types = range(len(cells.final))

    def cost(own: int) -> tuple[bool, bool, int]:
        later = len(reachable(cells, {own}, types))
        return any(len(x) > 1 for x in cells.meetings[own]), later == 1, later

    return sorted(types, key=cost)
