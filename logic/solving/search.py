"""Asking z3 for a structure, and trusting it only once the plain evaluator agrees."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from limitlaw.errors import Stopped
from limitlaw.logic.semantics.arithmetic import Undefined
from limitlaw.logic.solving.grounding.circuit import YES, Circuit, Literal
from limitlaw.logic.solving.in_z3 import InZ3, Solution, Undecided
from limitlaw.runtime.stop import Stop
from limitlaw.structures.signature import Symbol
from limitlaw.structures.structure import Structure

_SECONDS_TO_IMPROVE = 2


@dataclass(frozen=True)
class Search:
    circuit: Circuit
    #: The cells are a structure in which the sentence is true.
    wanted: Literal
    #: They are a structure in which it has no truth value.
    undefined: Literal
    decode: Callable[[Solution], Structure]
    #: Whether the sentence is true in a structure, by other means. It may raise `Undefined`.
    confirm: Callable[[Structure], bool]
    #: What makes one example better than another. It never changes whether there is one.
    preferred: Literal = YES
    #: Relations that stood for sets. They are left out of an example once it is confirmed.
    hidden: tuple[Symbol, ...] = ()

    def run(self, stop: Stop) -> Structure | None:
        """A structure in which the sentence is true, or None if it is false in all.

        If it is true in none and undefined in some, that is the error `Undefined`.
        """
        solver = InZ3(self.circuit)
        if (found := self._example(solver, self.wanted, stop)) is not None:
            with suppress(Undefined):
                if self.confirm(found):
                    return found.without({symbol.name for symbol in self.hidden})
        elif (found := self._example(solver, self.undefined, stop)) is not None:
            self.confirm(found)
        else:
            return None
        raise Undecided("an example from z3 that the plain evaluator does not confirm")

    def smt2(self, stop: Stop) -> str:
        """The problem in standard SMT-LIB: unsatisfiable when `run` gives None."""
        goal = self.circuit.any((self.wanted, self.undefined))
        return InZ3(self.circuit, standard=True).smt2(goal, stop)

    def _example(self, solver: InZ3, goal: Literal, stop: Stop) -> Structure | None:
        stop.check()
        if (solution := solver.solve(goal, stop)) is None:
            return None
        example = self.decode(solution)
        solver.expressions([self.preferred], stop)
        if not solution.holds(self.preferred):
            with Stop(_SECONDS_TO_IMPROVE, stop) as brief, suppress(Stopped):
                if better := solver.solve(self.circuit.all((goal, self.preferred)), brief):
                    example = self.decode(better)
        return example
