"""Monte Carlo p-values, with the observed value counted among the samples.

Under the null hypothesis the observed value and the K samples are exchangeable, so
(1 + samples at least as extreme) / (1 + K) is at most alpha with probability at most alpha.
"""

from collections.abc import Mapping
from statistics import median

from limitlaw.errors import LimitlawError, suggestion
from limitlaw.logic.language.question import Question
from limitlaw.logic.language.syntax import Count, Number, Term
from limitlaw.logic.semantics.evaluation import evaluate
from limitlaw.logic.semantics.plain import Plain
from limitlaw.runtime.stop import Stop
from limitlaw.structures.structure import Structure

TAILS = ("upper", "lower", "two-sided")


def require_tail(tail: str) -> None:
    if tail not in TAILS:
        raise LimitlawError(
            f"The tail is {tail!r}; it must be upper, lower or two-sided."
            + suggestion(str(tail), TAILS)
        )


def rounding_error(question: Question, structure: Structure, stop: Stop, engine: str) -> float:
    """The error bound of a closed term's value; 0 for a sentence."""
    structure = question.prepared(structure, stop)

    def counted(term: Term) -> Term:
        if isinstance(term, Count):
            return Number(repr(float(evaluate(question.about(term), structure, stop, engine))))
        return term.with_children(counted)

    if isinstance(question.body, Count) or not isinstance(question.body, Term):
        return 0.0
    return Plain(structure, stop).value(counted(question.body), {}).error


def tail_counts(observed: float, error: float, null: Mapping[float, int]) -> tuple[int, int]:
    """How many samples are at least the observed value, and how many at most; ties are both.

    Values that differ only by rounding are tied, though they were reached by different sums.

    >>> tail_counts(0.1 + 0.2, 1e-16, {0.1: 5, 0.3: 2, 0.5: 1})
    (3, 7)
    """
    tied = 4 * error
    # An exact zero has no error bound, and a sample's zero may be what is left of a cancellation.
    if observed == 0 and (sizes := [abs(v) for v in null if 0 < abs(v) < float("inf")]):
        tied = max(tied, 1e-14 * median(sizes))
    at_least = sum(times for value, times in null.items() if value >= observed - tied)
    at_most = sum(times for value, times in null.items() if value <= observed + tied)
    return at_least, at_most


def p_value(extreme: int, samples: int, tail: str | None) -> float:
    """`extreme` counts the samples in the tail; for a two-sided test, in the smaller tail."""
    return min(1.0, (2 if tail == "two-sided" else 1) * (1 + extreme) / (1 + samples))
