"""z3 as an engine: it is told the structure's entries, and solves for the grounded question."""

from collections.abc import Sequence
from itertools import chain, starmap

import z3

from limitlaw.logic.solving.grounding.circuit import Circuit, Literal
from limitlaw.logic.solving.grounding.diagram import Decider, GroundingEngine, Values
from limitlaw.logic.solving.in_z3 import InZ3, satisfiable
from limitlaw.runtime.stop import Stop


def _decider(circuit: Circuit, outputs: Sequence[Literal], stop: Stop) -> Decider:
    translation = InZ3(circuit)
    context = translation.context
    answers, meanings = {}, []
    for output, expression in zip(outputs, translation.expressions(outputs, stop), strict=True):
        stop.check()
        if output not in answers:
            answers[output] = z3.FreshBool(ctx=context)
            meanings.append(answers[output] == expression)

    def decide(values: Values, stop: Stop) -> list[bool]:
        solver = z3.SimpleSolver(ctx=context)
        facts = starmap(translation.fact, values.items())
        consistent = satisfiable(solver, stop, chain(facts, meanings))
        assert consistent, "values and definitions cannot contradict each other"
        model = solver.model()
        truths = {}
        for output, answer in answers.items():
            stop.check()
            truths[output] = z3.is_true(model.eval(answer, model_completion=True))
        return [truths[output] for output in outputs]

    return decide


_ENGINE = GroundingEngine(_decider)
evaluate, solutions, values = _ENGINE.evaluate, _ENGINE.solutions, _ENGINE.values
