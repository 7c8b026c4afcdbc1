"""Circuits as z3 expressions, and z3's search under a stop flag.

A z3 context must not be shared between threads, so nothing here uses the global one by default.
"""

import threading
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import z3

from limitlaw.errors import Stopped
from limitlaw.logic.solving.grounding import circuit as c
from limitlaw.runtime.stop import Stop

_POLL_SECONDS = 0.05


class Undecided(Stopped):
    """There is no answer, though time had not run out. The message says why."""


def own_context() -> Any:
    context = z3.Context()
    # Python's garbage collector may free an expression from any thread.
    z3.Z3_enable_concurrent_dec_ref(context.ref())
    return context


class InZ3:
    """Translates each gate of one circuit at most once.

    Gates are built through z3's C interface: its Python layer is ten times slower.
    """

    def __init__(self, circuit: c.Circuit, context: Any = None, *, standard: bool = False) -> None:
        self.circuit, self.context = circuit, context or own_context()
        #: Use only operators of the SMT-LIB standard.
        self.standard = standard
        self._literals: dict[c.Literal, Any] = {}
        self._sums: dict[c.Sum, Any] = {}

    def expressions(self, outputs: Sequence[c.Literal], stop: Stop) -> list[Any]:
        for number in self.circuit.feeding(outputs):
            stop.check()
            self.expression(number)
        return [self.expression(literal) for literal in outputs]

    def boolean(self, cell: c.Cell) -> Any:
        return z3.Bool(str(cell), self.context)

    def real(self, total: c.Sum) -> Any:
        if total not in self._sums:
            terms = [self._multiple(*term) for term in total or [(c.ONE, 0)]]
            self._sums[total] = terms[0] if len(terms) == 1 else z3.Sum(terms)
        return self._sums[total]

    def number(self, value: Fraction | int) -> Any:
        return z3.RealVal(str(value), self.context)

    def fact(self, cell: c.Cell, value: bool | Fraction) -> Any:
        if isinstance(value, bool):
            return self.boolean(cell) if value else z3.Not(self.boolean(cell))
        return self.real(((cell, 1),)) == self.number(value)

    def _multiple(self, cell: c.Cell, factor: Fraction | int) -> Any:
        if cell == c.ONE:
            return self.number(factor)
        unknown = z3.Real(str(cell), self.context)
        return unknown if factor == 1 else self.number(factor) * unknown

    def _built(self, make: Any, *arguments: Any) -> Any:
        return z3.BoolRef(make(self.context.ref(), *arguments), self.context)

    def expression(self, literal: c.Literal) -> Any:
        """For an unknown, or a literal whose inputs are translated."""
        if literal not in self._literals:
            self._literals[literal] = (
                self._gate(self.circuit[literal])
                if literal > 0
                else self._built(z3.Z3_mk_not, self.expression(-literal).ast)
            )
        return self._literals[literal]

    def _gate(self, gate: c.Gate) -> Any:
        inputs = [self.expression(literal) for literal in c.inputs_of(gate)]
        match gate:
            case c.All(()):
                return z3.BoolVal(True, self.context)
            case c.All():
                array = (z3.Ast * len(inputs))(*[part.ast for part in inputs])
                return self._built(z3.Z3_mk_and, len(inputs), array)
            case c.Less(left, right):
                return self._built(z3.Z3_mk_lt, self.real(left).ast, self.real(right).ast)
            case c.Same():
                return self._built(z3.Z3_mk_eq, inputs[0].ast, inputs[1].ast)
            case c.Unknown(cell):
                return self.boolean(cell)
            case c.Different(cells):
                return z3.Distinct([self.real(((cell, 1),)) for cell in cells])
            case c.Threshold(_, weights, least):
                weighted = list(zip(inputs, weights, strict=True))
                if not self.standard:
                    return z3.PbGe(weighted, least)
                zero = self.number(0)
                return z3.Sum([z3.If(part, self.number(w), zero) for part, w in weighted]) >= least

    def smt2(self, goal: c.Literal, stop: Stop) -> str:
        """A script that asks for `goal`. z3 prints it, and quotes every name."""
        (expression,) = self.expressions([goal], stop)
        script = z3.Z3_benchmark_to_smtlib_string(
            self.context.ref(), None, "ALL", "unknown", "", 0, (z3.Ast * 0)(), expression.ast
        )
        return str(script)

    def solve(self, goal: c.Literal, stop: Stop) -> "Solution | None":
        """Values for the cells that make `goal` true; None if there are none."""
        if goal == c.NO:
            return None
        solver = z3.Solver(ctx=self.context)
        found = satisfiable(solver, stop, self.expressions([goal], stop))
        return Solution(self, solver.model()) if found else None


class Solution:
    def __init__(self, translation: InZ3, model: Any) -> None:
        self._translation, self._model = translation, model

    def value(self, cell: c.Cell) -> Fraction:
        unknown = self._translation.real(((cell, 1),))
        return Fraction(self._model.eval(unknown, model_completion=True).as_string())

    def holds(self, literal: c.Literal) -> bool:
        expression = self._translation.expression(literal)
        return bool(z3.is_true(self._model.eval(expression, model_completion=True)))


def satisfiable(solver: Any, stop: Stop, assertions: Iterable[Any] = ()) -> bool:
    """Add assertions to a solver, and ask it.

    Raises `Stopped` or `Undecided` if there is no answer; the context is then of no more use.
    """
    stop.check()
    # z3's own handler for Ctrl-C is global to the process, and would hide the signal from Python.
    solver.set(ctrl_c=False)
    done = threading.Event()

    def watch() -> None:
        # An interrupt that comes before the search begins is lost, so it is repeated.
        while not done.wait(_POLL_SECONDS):
            if stop.reason:
                solver.ctx.interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        for assertion in assertions:
            stop.check()
            solver.add(assertion)
        answer = solver.check()
    except z3.Z3Exception as error:
        stop.check()
        raise Undecided(f"a failure in z3 ({error})") from None
    finally:
        done.set()
        watcher.join()
    stop.check()
    if answer == z3.unknown:
        raise Undecided(f"a limit of z3 ({solver.reason_unknown()})")
    return bool(answer == z3.sat)
