"""sympy as an engine: it works out the grounded question on exact rationals and truth values."""

from collections.abc import Sequence
from typing import Any

import sympy

from limitlaw.logic.solving.grounding.circuit import Cell, Circuit, Literal
from limitlaw.logic.solving.grounding.diagram import Decider, GroundingEngine, Values
from limitlaw.logic.solving.in_sympy import expressions, number
from limitlaw.runtime.stop import Stop


def _decider(circuit: Circuit, outputs: Sequence[Literal], _: Stop) -> Decider:
    def decide(values: Values, stop: Stop) -> list[bool]:
        def leaf(cell: Cell, is_real: bool) -> Any:
            value = values[cell]
            return number(value) if is_real else sympy.true if value else sympy.false

        return [answer is sympy.true for answer in expressions(circuit, outputs, leaf, stop)]

    return decide


_ENGINE = GroundingEngine(_decider)
evaluate, solutions, values = _ENGINE.evaluate, _ENGINE.solutions, _ENGINE.values
