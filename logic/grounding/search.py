"""Asking z3 for a structure, and trusting it only once the plain evaluator agrees."""

from collections.abc import Callable
from dataclasses import dataclass

from limitlaw.logic.arithmetic import Undefined
from limitlaw.logic.grounding.circuit import YES, Circuit, Literal
from limitlaw.logic.grounding.in_z3 import InZ3, Solution, Undecided
from limitlaw.structures.stop import Stop
from limitlaw.structures.structure import Structure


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
    preferred: Literal = YES

    def run(self, stop: Stop) -> Structure | None:
        """A structure in which the sentence is true, or None if it is false in all.

        If it is true in none and undefined in some, that is the error `Undefined`.
        """
        solver = InZ3(self.circuit)
        if (found := self._example(solver, self.wanted, stop)) is not None:
            try:
                if self.confirm(found):
                    return found
            except Undefined:
                pass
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
        solver.expressions([self.preferred], stop)
        if not solution.holds(self.preferred):
            solution = solver.solve(self.circuit.all((goal, self.preferred)), stop) or solution
        return self.decode(solution)
