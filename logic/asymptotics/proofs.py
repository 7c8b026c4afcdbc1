"""Proving a limit: the methods, and how their answers combine over parts and parameters."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import sympy

from limitlaw.errors import LimitlawError, Stopped, TooLarge
from limitlaw.logic.asymptotics.claims import Claim, Method, Proof, Undecided
from limitlaw.logic.asymptotics.formulas import by_formula
from limitlaw.logic.asymptotics.moment_bounds import first_moment, second_moment
from limitlaw.logic.asymptotics.parts import closed_parts, with_value
from limitlaw.logic.asymptotics.piecewise import joined_proof
from limitlaw.logic.asymptotics.poisson import poisson
from limitlaw.logic.asymptotics.zero_one_laws import (
    existential,
    extension_axioms,
    valid_at_large_sizes,
)
from limitlaw.logic.deriving.fragment import MOST_STEPS, Exhausted, Outside
from limitlaw.logic.deriving.growth import Regime
from limitlaw.logic.deriving.moments import Moments, parameter_ranges
from limitlaw.logic.deriving.regions import Region, by_regions
from limitlaw.logic.deriving.steps import Step
from limitlaw.logic.language.question import Question
from limitlaw.logic.language.syntax import And, Truth, subnodes
from limitlaw.logic.rewrite.normal_form import normal_form
from limitlaw.runtime.stop import Stop
from limitlaw.structures.models.model import Model

BY_MOMENTS: tuple[Method, ...] = (by_formula, first_moment, second_moment, poisson)
#: They are tried in this order, and the first proof is the one given.
METHODS: tuple[Method, ...] = (extension_axioms, existential, *BY_MOMENTS, valid_at_large_sizes)
#: Every method gets a short try before any gets a long one.
_FIRST_STEPS = MOST_STEPS // 10


@dataclass
class Attempt:
    """What came of trying to prove a limit."""

    #: A sentence that almost surely agrees with the one asked, with decided parts taken out.
    rest: Question
    proof: Proof | None = None
    #: Why each part that was taken out has the limit it has: briefly, and in full.
    reasons: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    #: Why a part that a 0-1 law covers was not decided all the same.
    obstacles: list[str] = field(default_factory=list)
    #: What put the question outside the method of moments.
    declined: str | None = None


def attempt(
    question: Question,
    model: Model,
    stop: Stop,
    given: Question | None = None,
    methods: tuple[Method, ...] = METHODS,
) -> Attempt:
    """Prove all that can be proved before `stop` is set."""
    moments = None if model.independent is None else Moments(model, stop)
    p = sympy.S.Half if moments is None else moments.p

    def in_region(region: Region) -> Attempt:
        claim = Claim(question, model, Regime(p, region), stop, moments, given)
        return _Prover(methods).attempt(claim)

    try:
        found = list(by_regions(in_region, whole := parameter_ranges(p)))
    except Outside as error:
        return Attempt(question, declined=str(error))
    found.sort(key=lambda one: list(one[0].ranges.values()))
    if not found:
        raise LimitlawError(f"In {model}, p is not a probability at large n.")
    if not whole.ranges:
        return found[0][1]
    declined = next((one.declined for _, one in found if one.proof is None), None)
    proof = joined_proof([(region, one.proof) for region, one in found])
    return Attempt(question, proof, declined=declined)


@dataclass(frozen=True)
class _Prover:
    methods: tuple[Method, ...]

    def attempt(self, claim: Claim) -> Attempt:
        found = Attempt(claim.question)
        with suppress(Stopped):
            if claim.is_plain_sentence:
                self._sentence(claim, found)
            elif not self._try(claim, found, "It") and not claim.question.is_numeric:
                found.proof = self._quotient(claim)
        return found

    def _sentence(self, claim: Claim, found: Attempt) -> None:
        """Parts with the limit 0 or 1 are replaced by it, which may bring the rest within reach."""
        question = claim.question
        # The normal form takes every term to be defined, and the structure not to be empty.
        if question.body.has_arithmetic or not claim.model.draws_natively:
            self._try(claim, found, "The sentence")
            return
        rest, parts = normal_form(question.body, question.signature), closed_parts(question)
        # This law covers a Boolean combination whole, and gives one size for all its parts.
        is_whole = len(parts) > 1 and extension_axioms in self.methods
        if is_whole and self._try(claim, found, "The sentence", (extension_axioms,)):
            return
        for part in parts if len(parts) > 1 and not found.obstacles else ():
            own = Attempt(question)
            if part in subnodes(rest) and self._try(claim.about(part), own, f"The part ({part})"):
                assert own.proof is not None
                if (value := own.proof.value) in (0, 1):
                    rest = normal_form(with_value(rest, part, value == 1), question.signature)
                    found.rest = question.about(rest)
                    opening = Step("The part ", part, f" has the limit {value}.")
                    found.reasons.append(f"{opening} {own.proof.reason}")
                    found.steps += [opening, *own.proof.steps]
            found.obstacles += own.obstacles
        if isinstance(rest, Truth):
            why = "That leaves it" if found.reasons else "By logic alone it is"
            step = Step(f"{why} {rest} in every non-empty structure.")
            found.proof = Proof(sympy.Integer(rest.value), step, (step,))
        elif found.obstacles or not self._try(claim.about(found.rest.body), found, "The sentence"):
            return
        elif found.reasons:
            found.steps.append(Step("That leaves ", rest, "."))
        if found.reasons and (last := found.proof):
            reason = " ".join([*found.reasons, last.reason])
            found.proof = Proof(last.value, reason, (*found.steps, *last.steps))

    def _try(
        self, claim: Claim, found: Attempt, subject: str, methods: tuple[Method, ...] | None = None
    ) -> bool:
        """Whether a method gave a proof. It is put in `found`, or else the reason why not."""
        pending = list(methods or self.methods)
        for steps in (_FIRST_STEPS, MOST_STEPS):
            tried, pending = pending, []
            for method in tried:
                if claim.shared is not None:
                    claim.shared.effort.steps_left = steps
                try:
                    found.proof = method(claim)
                except Undecided as error:
                    found.obstacles.append(f"{subject} {error}")
                    return False
                except (Outside, TooLarge) as error:
                    found.declined = found.declined or str(error)
                    if isinstance(error, Exhausted):
                        pending.append(method)
                if found.proof is not None:
                    return True
        return False

    def _quotient(self, claim: Claim) -> Proof | None:
        """P(A and G) / P(G), if the limit of P(G) is not 0."""
        question, given = claim.question, claim.given
        assert given is not None
        predicates = tuple(dict.fromkeys((*question.predicates, *given.predicates)))
        symbols = (given.signature[predicate.name] for predicate in given.predicates)
        both = replace(
            question, predicates=predicates, signature=question.signature.extended(*symbols)
        )
        plain = replace(claim, question=both).about
        whole = self.attempt(plain(given.body)).proof
        if whole is None or whole.value == 0:
            return None
        if (part := self.attempt(plain(And((given.body, question.body)))).proof) is None:  # type: ignore[arg-type]
            return None
        value = part.value / whole.value
        steps = (
            *(Step("First the condition."), *whole.steps),
            *(Step("Then the sentence together with it."), *part.steps),
            Step("The first limit is not 0, so the conditional one is the quotient ", value, "."),
        )
        return Proof(value, "It is a quotient of two proved limits, the second not 0.", steps)
