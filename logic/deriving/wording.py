"""The steps that tell a reader what is drawn, and what each pattern and its mean are."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import sympy

from limitlaw.logic.deriving.closed_forms import P, polynomial_of
from limitlaw.logic.deriving.integrals import Integral, integrals_of
from limitlaw.logic.deriving.moments import Moments
from limitlaw.logic.deriving.patterns import NAMED, UNNAMED, Pattern, collected
from limitlaw.logic.deriving.steps import Maths, Step
from limitlaw.structures.signature import Sort, applied

RECIPE = Step(
    "A pattern counts the tuples of k distinct elements that satisfy it. Given their entries, the "
    "other elements and pairs are independent, so its mean is ",
    Maths(
        "n(n-1)...(n-k+1) E[w q^(n-k) r^C(n-k,2)]",
        r"n(n-1)\cdots(n-k+1)\,\mathrm{E}\bigl[w\,q^{n-k}\,r^{\binom{n-k}{2}}\bigr]",
    ),
    ", where w is the chance that the k elements pass, q that one other element does, and r that "
    "one other pair does.",
)


def model_step(moments: Moments) -> Step:
    pieces: list[Any] = []
    ascending = moments.variables.independent.ascending
    for symbol in moments.variables.signature.symbols:
        entry = applied(symbol.name, symbol.arity)
        if symbol.sort is Sort.RELATION:
            subject = "pair is oriented" if symbol.oriented else f"{entry} holds"
            chance = P if moments.p == P else sympy.Eq(P, moments.p, evaluate=False)
            pieces += [f"Each {subject} by a coin with chance ", chance, ". "]
        elif symbol.name not in ascending:
            pieces.append(f"Each {entry} is uniform on (0, 1). ")
    if ascending:
        pieces.append(f"Each element's {' and '.join(ascending)} are uniforms on (0, 1), sorted. ")
    return Step(*pieces, "All of these are drawn independently.")


def pattern_step(moments: Moments, pattern: Pattern, *opening: Any) -> Step:
    names = ", ".join(NAMED[: pattern.size]) or "no element"
    pieces = [*opening, f"distinct {names}" if pattern.size > 1 else names]
    for level, clause in pattern.clauses(moments.variables).items():
        others = ", ".join(UNNAMED[:level])
        pieces += [f", where all other {others} have " if level else " with ", clause]
    mean = moments.mean_of(pattern).formula
    return Step(*pieces, ". ", *_integrand(moments, pattern), "Its mean is ", mean, ".")


def _integrand(moments: Moments, pattern: Pattern) -> Iterator[Any]:
    """w, q and r, where the pattern has laws and its keys can stand in only one order."""
    integrals = collected(integrals_of(pattern, moments.variables, moments.effort))
    if not pattern.laws or len(integrals) != 1:
        return
    ((integral, weight),) = integrals.items()
    keys = sympy.symbols(f"t1:{integral.gaps}")
    if keys:
        order = Maths(" < ".join(map(str, keys)), " < ".join(map(sympy.latex, keys)))
        yield from ("Integrate over ", order, ", the values that others are compared with: ")
    else:
        yield "Here "
    chances = [weight * _chance(integral, keys, 0), *(_chance(integral, keys, j) for j in (1, 2))]
    for letter, chance in zip("wqr", chances, strict=True):
        yield from (
            sympy.Eq(sympy.Symbol(letter), chance, evaluate=False),
            ". " if letter == "r" else ", ",
        )


def _chance(integral: Integral, keys: tuple[Any, ...], level: int) -> Any:
    ends = (0, *keys, 1)
    gaps = [high - low for low, high in pairwise(ends)]
    product = sympy.S.One
    for factor, exponent in integral.powers:
        sums = [sum(g for place, g in enumerate(gaps) if one >> place & 1) for one in factor.sums]
        power = exponent[level] if level < len(exponent) else 0
        product *= sympy.expand(polynomial_of(factor.terms, sums or [P])) ** power
    return product
