"""Circuits as sympy expressions."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any

import sympy

from limitlaw.errors import TooLarge
from limitlaw.logic.solving.grounding import circuit as c
from limitlaw.runtime.stop import Stop

#: sympy walks an expression as a tree, so a shared gate counts each time that it is used.
LARGEST_TREE = 50_000


def expressions(
    circuit: c.Circuit,
    outputs: Sequence[c.Literal],
    leaf: Callable[[c.Cell, bool], Any],
    stop: Stop,
) -> list[Any]:
    """The outputs in sympy, with `leaf(cell, is_real)` for each cell: a symbol or a value."""
    gates: dict[c.Literal, Any] = {}

    def expression(literal: c.Literal) -> Any:
        return gates[literal] if literal > 0 else sympy.Not(gates[-literal])

    @cache
    def real(total: c.Sum) -> Any:
        terms = (number(k) * (1 if cell == c.ONE else leaf(cell, True)) for cell, k in total)
        return sympy.Add(*terms)

    def translated(gate: c.Gate) -> Any:
        inputs = list(map(expression, c.inputs_of(gate)))
        match gate:
            case c.All():
                return sympy.And(*inputs)
            case c.Same():
                return sympy.Equivalent(*inputs)
            case c.Less(left, right):
                return sympy.Lt(real(left), real(right))
            case c.Unknown(cell):
                return leaf(cell, False)
            case c.Different(cells):
                pairs = combinations([leaf(cell, True) for cell in cells], 2)
                return sympy.And(*(sympy.Or(a < b, b < a) for a, b in pairs))
            case c.Threshold(_, weights, least):
                cases = zip(weights, inputs, strict=True)
                return sympy.Ge(sympy.Add(*(sympy.Piecewise(x, (0, True)) for x in cases)), least)

    for literal in circuit.feeding(outputs):
        stop.check()
        gates[literal] = translated(circuit[literal])
    return list(map(expression, outputs))


def number(value: Fraction | int) -> Any:
    return sympy.Rational(value.numerator, value.denominator)


def symbolic(circuit: c.Circuit, output: c.Literal, stop: Stop) -> Any:
    """One literal, with a symbol such as `E(0,1)` for each cell."""
    sizes: dict[c.Literal, int] = {}
    for literal in circuit.feeding([output]):
        gate = circuit[literal]
        own = len(gate.cells) ** 2 if isinstance(gate, c.Different) else 1
        sizes[literal] = own + sum(sizes[abs(part)] for part in c.inputs_of(gate))
        if sizes[literal] > LARGEST_TREE:
            raise TooLarge(
                f"As a sympy expression this has more than {LARGEST_TREE:,} parts. "
                "Try a smaller n, or to_z3, which shares them."
            )

    def symbol(cell: c.Cell, is_real: bool) -> Any:
        return sympy.Symbol(str(cell), real=True) if is_real else sympy.Symbol(str(cell))

    return expressions(circuit, [output], symbol, stop)[0]
