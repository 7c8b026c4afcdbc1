"""The Poisson rule of Chen and Stein, for Boolean combinations of "at least m witnesses".

A *copy* is a set of elements on which some pattern holds. A copy's condition reads only variables
that touch it, so it is independent of the structure with its elements deleted; and deleting
elements only makes other copies easier. If overlapping pairs of copies have a mean that tends to 0,
and disjoint pairs one that tends to the product of their means, then deleting a copy's elements
changes no other copy, except with vanishing probability. The numbers of copies of each type then
tend to independent Poisson variables. A copy's type says how many witnesses it gives each search.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Any

import sympy

from limitlaw.logic.asymptotics.claims import Claim, Proof
from limitlaw.logic.asymptotics.moment_bounds import (
    listed,
    mean_limit,
    parts_grow,
    pattern_limit,
    vanishing_part,
)
from limitlaw.logic.deriving.conditions import is_named, variables_in
from limitlaw.logic.deriving.expansion import Elements, scaled
from limitlaw.logic.deriving.fragment import Outside
from limitlaw.logic.deriving.patterns import Pattern, Sum, collected
from limitlaw.logic.deriving.steps import Step
from limitlaw.logic.deriving.thresholds import Threshold, thresholds_in
from limitlaw.logic.deriving.witnesses import Witnesses, are_positive, placements
from limitlaw.logic.deriving.wording import model_step
from limitlaw.logic.language.syntax import And, Compare, Formula, Iff, Node, Not, Or, Truth

#: For each search, a number of its witnesses.
Type = tuple[Fraction, ...]

_MOST_COUNTED = 100


def poisson(claim: Claim) -> Proof | None:
    if not claim.is_plain_sentence:
        return None
    body = claim.moments.normal(claim.question.body)
    searches = list(dict.fromkeys(_searches_in(body)))
    counts = [_lasting_patterns(claim, search) for search in searches]
    patterns = list(dict.fromkeys(pattern for count in counts for pattern in count))
    means = {pattern: pattern_limit(claim, pattern) for pattern in patterns}
    if not all(_reads_only_what_touches(p) and not means[p].is_infinite for p in patterns):
        return None
    if not _pairs_behave(claim, means):
        return None
    rates: dict[Type, Any] = defaultdict(int)
    for pattern in patterns:
        for kind, rate in _rates(claim, pattern, patterns, counts):
            rates[kind] += rate
    outcomes = _capped_totals(rates, tuple(search.least for search in searches))
    value = sympy.Add(
        *(
            chance
            for totals, chance in outcomes.items()
            if _holds(body, {s: t >= s.least for s, t in zip(searches, totals, strict=True)})
        )
    )
    value = sympy.powsimp(sympy.expand(value, power_exp=False))
    reason = "By the Poisson rule: the witnesses are rare and almost independent."
    return Proof(
        value,
        reason,
        (*_steps(claim, searches, means, rates), Step("So the limit is ", value, ".")),
    )


def _searches_in(formula: Node) -> Iterator[Threshold]:
    if isinstance(formula, And | Or | Not | Iff | Truth):
        for part in formula.children:
            yield from _searches_in(part)
        return
    for search in thresholds_in(_as_equation(formula)):
        if search is not None and search.least > _MOST_COUNTED:
            raise Outside(f"({search}) counts past {_MOST_COUNTED}.")
        if search is not None and search.least > 0:
            yield search


def _as_equation(formula: Any) -> Formula:
    is_inequation = isinstance(formula, Compare) and formula.operator == "!="
    return Compare("=", formula.left, formula.right) if is_inequation else formula


def _holds(formula: Node, reached: dict[Threshold, bool]) -> bool:
    parts = (_holds(part, reached) for part in formula.children)
    match formula:
        case Truth(value):
            return value
        case And() | Or():
            return all(parts) if isinstance(formula, And) else any(parts)
        case Not() | Iff():
            return sum(parts) % 2 == 0
    least, fewer_than = thresholds_in(equation := _as_equation(formula))
    within = reached.get(least, True) and not (fewer_than and reached.get(fewer_than, True))
    return within == (equation is formula)


def _lasting_patterns(claim: Claim, search: Threshold) -> Sum:
    """The search's witnesses, without those that almost surely do not occur or add nothing."""
    for expansion in (claim.moments.expansion, claim.moments.unsigned_expansion):
        witnesses = Witnesses(expansion)
        total = witnesses.of(search.formula) if search.least == 1 else witnesses.exactly(search)
        if are_positive(total):
            break
    else:
        raise Outside(f"The witnesses of ({search}) are not a union of patterns.")
    lasting: Sum = {}
    for pattern in sorted(total, key=lambda pattern: pattern.size):
        is_implied = search.least == 1 and any(_contains(claim, pattern, one) for one in lasting)
        if not is_implied and vanishing_part(claim, pattern) is None:
            lasting[pattern] = total[pattern]
    return lasting


def _contains(claim: Claim, pattern: Pattern, part: Pattern) -> bool:
    found = placements(claim.moments, pattern, part, True, lambda case: case == pattern)
    return not part.laws and any(found)


def _reads_only_what_touches(pattern: Pattern) -> bool:
    read = (variable for _, law in pattern.laws for variable in variables_in(law))
    return pattern.size > 0 and all(is_named(v) or max(v.elements) >= 0 for v in read)


def _pairs_behave(claim: Claim, means: dict[Pattern, Any]) -> bool:
    for first, second in combinations_with_replacement(means, 2):
        if not first.laws and not second.laws:
            if not parts_grow(claim, first) or not parts_grow(claim, second):
                return False
            continue
        overlapping: list[tuple[Pattern, Fraction]] = []
        disjoint: list[tuple[Pattern, Fraction]] = []
        for places, cases in placements(claim.moments, first, second):
            shared = sum(place < first.size for place in places)
            if not shared:
                disjoint += cases.items()
            elif shared < max(first.size, second.size):
                overlapping += cases.items()
        if mean_limit(claim, claim.moments.mean(overlapping)) != 0:
            return False
        apart = mean_limit(claim, claim.moments.mean(disjoint))
        if sympy.simplify(apart - means[first] * means[second]) != 0:
            return False
    return True


def _rates(
    claim: Claim, pattern: Pattern, patterns: list[Pattern], counts: list[Sum]
) -> Iterator[tuple[Type, Any]]:
    """The pattern's mean, split by what else holds on the same elements.

    Each part is divided by the number of tuples there that hold, so that a copy counts once.
    """
    moments = claim.moments

    def lasts(case: Pattern) -> bool:
        return pattern_limit(claim, case) != 0

    events: list[tuple[Pattern, Elements]] = [
        (other, places)
        for other in patterns
        if other.size == pattern.size
        for places, _ in placements(moments, pattern, other, True, lasts)
    ]
    cells: list[tuple[Sum, Any, list[Pattern]]] = [
        ({pattern: Fraction(1)}, pattern_limit(claim, pattern), [])
    ]
    for other, places in events:
        finer = []
        for cell, mean, held in cells:
            both = collected(
                (case, weight)
                for one, weight in cell.items()
                for case in one.overlaid(other, places, moments.effort)
            )
            share = mean if both == cell else mean_limit(claim, moments.mean(both.items()))
            if share != 0:
                finer.append((both, share, [*held, other]))
            if (rest := sympy.simplify(mean - share) if share != mean else 0) != 0:
                finer.append((collected([*cell.items(), *scaled(both.items(), -1)]), rest, held))
        cells = finer
    for _, mean, held in cells:
        kind = tuple(
            sum((count.get(one, Fraction()) for one in held), start=Fraction()) for count in counts
        )
        yield kind, mean / len(held)


def _capped_totals(rates: dict[Type, Any], caps: tuple[int, ...]) -> dict[Type, Any]:
    """The distribution of the numbers of witnesses, each counted only as far as it matters."""
    # For "at least one", any positive weight is a witness.
    kinds: dict[Type, Any] = defaultdict(int)
    for kind, rate in rates.items():
        kinds[
            tuple(Fraction(bool(k)) if c == 1 else k for k, c in zip(kind, caps, strict=True))
        ] += rate
    outcomes: dict[Type, Any] = {tuple(Fraction() for _ in caps): sympy.S.One}
    for kind, rate in kinds.items():
        enough = max(math.ceil(cap / each) for each, cap in zip(kind, caps, strict=True) if each)
        chances = [sympy.exp(-rate) * rate**j / sympy.factorial(j) for j in range(enough)]
        following: dict[Type, Any] = defaultdict(int)
        for totals, before in outcomes.items():
            for copies, chance in enumerate([*chances, 1 - sum(chances)]):
                gained = zip(totals, kind, caps, strict=True)
                following[tuple(min(t + copies * k, Fraction(c)) for t, k, c in gained)] += (
                    before * chance
                )
        outcomes = following
    return outcomes


def _steps(
    claim: Claim, searches: list[Threshold], means: dict[Pattern, Any], rates: dict[Type, Any]
) -> Iterator[Step]:
    yield model_step(claim.moments)
    named = [piece for search in searches for piece in (" and ", search.formula)][1:]
    yield Step(
        "The witnesses to ",
        *named,
        " are tuples of the patterns below, apart from those that contain one, and those with a "
        "part whose mean tends to 0.",
    )
    yield from listed(claim, list(means))
    limits = [piece for mean in means.values() for piece in (", ", mean)][1:]
    yield Step(
        "These means tend to ",
        *limits,
        ", also when a few elements are deleted. Each pattern reads only entries that touch its "
        "own elements.",
    )
    yield Step(
        "Call a set of elements on which a pattern holds a copy. The mean number of pairs of "
        "different copies that overlap tends to 0"
        + (
            ", and that of disjoint pairs tends to the product of the means."
            if any(pattern.laws for pattern in means)
            else ", since each smaller part of a pattern has a mean that tends to infinity. "
            "Disjoint copies are independent."
        )
    )
    for kind, rate in rates.items():
        numbers = " and ".join(map(str, kind))
        yield Step(
            f"By the Chen-Stein method, the number of copies that give {numbers} of the tuples "
            "counted tends to a Poisson variable with mean ",
            rate,
            ", independently of the other kinds." if len(rates) > 1 else ".",
        )
