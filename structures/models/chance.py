"""Numbers that a model takes, such as its p. `logic.semantics.chance` adds expressions in n."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction

from limitlaw.errors import LimitlawError


class Amount(ABC):
    """A number that may depend on the size. `str` gives it as a model's text has it."""

    @abstractmethod
    def at(self, size: int) -> float: ...

    def rational(self, size: int) -> Fraction | None:
        """Its exact value, if that is known to be a fraction."""
        return None

    @property
    def depends_on_size(self) -> bool:
        return False

    @property
    def unset(self) -> tuple[str, ...]:
        """The names in it that have no value, so that it cannot be sampled."""
        return ()


class Chance(Amount):
    """An amount that is a probability."""


@dataclass(frozen=True)
class Constant(Chance):
    value: Fraction = Fraction(1, 2)

    def __post_init__(self) -> None:
        if not 0 <= self.value <= 1:
            raise LimitlawError(f"p is {self.value}; a probability must be from 0 to 1.")

    def at(self, size: int) -> float:
        return float(self.value)

    def __str__(self) -> str:
        return str(self.value)


@dataclass(frozen=True)
class Indeterminate(Chance):
    """The symbol p itself, for a count that gives a polynomial."""

    @property
    def unset(self) -> tuple[str, ...]:
        return ("p",)

    def at(self, size: int) -> float:
        raise LimitlawError("Only count can leave p a symbol. Give it a value, such as p=1/2.")

    def __str__(self) -> str:
        return "p"


HALF = Constant()
