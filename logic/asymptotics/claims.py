"""What a method of proof is asked, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from limitlaw.errors import LimitlawError
from limitlaw.logic.deriving.derivation import Derivation
from limitlaw.logic.deriving.fragment import Outside
from limitlaw.logic.deriving.growth import Regime
from limitlaw.logic.deriving.moments import Moments
from limitlaw.logic.deriving.steps import Step
from limitlaw.logic.language.question import Question
from limitlaw.logic.language.syntax import Node
from limitlaw.runtime.stop import Stop
from limitlaw.structures.models.model import Model


@dataclass(frozen=True)
class Claim:
    """The limit of a sentence's probability or of a term's mean, in one region of parameters."""

    question: Question
    model: Model
    regime: Regime
    stop: Stop
    #: None if the model does not draw independent variables.
    shared: Moments | None
    given: Question | None = None

    @property
    def moments(self) -> Moments:
        if self.shared is None:
            raise Outside(f"The entries of {self.model} are not drawn independently.")
        return self.shared

    @property
    def is_plain_sentence(self) -> bool:
        return self.given is None and not self.question.is_numeric

    def about(self, body: Node) -> "Claim":
        return replace(self, question=self.question.about(body), given=None)


@dataclass(frozen=True)
class Proof:
    #: In sympy. A term's mean may have an infinite one.
    value: Any
    #: The argument in a sentence or two, and then in full.
    reason: str
    steps: tuple[Step, ...]
    #: For extension axioms: an n from which those used are likely to hold.
    likely_from: int | None = None
    #: The value at every n, if that was derived on the way, and what it is asymptotic to.
    derivation: Derivation | None = None
    leading: Any = None
    #: The values of the unset parameters for which the model exists, as a condition of sympy.
    domain: Any = None


class Undecided(LimitlawError):
    """A 0-1 law applies, but the decision ran out of time or room."""


#: Gives a proof, or declines: by returning None, or by raising `Outside` with the cause.
Method = Callable[[Claim], Proof | None]
