"""What a count found at one size."""

from collections.abc import Mapping
from dataclasses import dataclass

from limitlaw.logic.counting.exact import Exact


@dataclass(frozen=True)
class Outcome:
    value: Exact
    probability: Exact


@dataclass(frozen=True)
class CountRow:
    """Numbers are sympy's. They are None where `given` has probability 0."""

    n: int
    parameters: Mapping[str, float | str]
    #: Of a sentence.
    probability: Exact | None
    #: Of a numeric term.
    mean: Exact | None
    variance: Exact | None
    distribution: tuple[Outcome, ...] | None
    #: The probability or the mean, rounded. None if it depends on p.
    decimal: float | None
    given_probability: Exact
    #: The cases that were enumerated, or else the name of the shortcut that was taken.
    cases: int
    route: str | None
