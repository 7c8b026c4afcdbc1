"""Extension axioms, and the size from which a union bound makes them likely."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

#: The chance allowed that some axiom fails.
RISK = 0.01


@dataclass(frozen=True)
class Axiom:
    """Over any `named` distinct elements, each way to settle `atoms` has `witnesses` others.

    In an atom, the named elements are 0, 1, ... and the witness comes last.
    """

    named: int
    atoms: frozenset[tuple[str, tuple[int, ...]]]
    witnesses: int = 1


def likely_from(axioms: Collection[Axiom], p: Fraction) -> int:
    """An n, to two digits, from which all the axioms hold with probability at least 1 - RISK.

    With q = min(p, 1-p), an axiom with m named elements, j atoms and k witnesses fails with
    probability at most n^m 2^j P(Binomial(n-m, q^j) < k). The bound on that is log-concave in n and
    starts at 1 or more, so once it is below 1 it only falls.
    """
    q = min(p, 1 - p)
    log_q = math.log(q.numerator) - math.log(q.denominator)
    kinds = Counter((axiom.named, len(axiom.atoms), axiom.witnesses) for axiom in axioms)

    def failure(n: int, m: int, j: int, k: int) -> float:
        if n < m + k or j == 0:
            return float(n < m + k)
        mean = math.exp(min(math.log(n - m) + j * log_q, 600))
        log_bound = m * math.log(n) + j * math.log(2) + _log_lower_tail(mean, k - 1)
        return math.exp(min(log_bound, 0))

    sizes = (digits * 10**power for power in count() for digits in range(10 if power else 1, 100))
    return next(
        n for n in sizes if sum(times * failure(n, *kind) for kind, times in kinds.items()) <= RISK
    )


def _log_lower_tail(mean: float, most: int) -> float:
    """Chernoff's bound on the chance that a binomial with this mean is at most `most`."""
    if mean <= most:
        return 0.0
    return most - mean + (most * math.log(mean / most) if most else 0.0)
