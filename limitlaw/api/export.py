"""A sentence at one size, as a Boolean expression of z3 or sympy.

A tuple of a relation is a Boolean unknown called like `E(0,1)`, and an entry of a term is a real
one called like `d(0,1)`. Of a symmetric or oriented pair, only the ascending one has an unknown.
"""

from collections.abc import Iterable
from typing import Any

from limitlaw.api.inputs import Parameters, Predicates, Sentence, as_condition, vocabulary_with
from limitlaw.api.model_text import ModelLike, as_model
from limitlaw.errors import require_integer
from limitlaw.logic.solving.free_relations import parse_free, with_free
from limitlaw.logic.solving.grounding.circuit import Circuit, Literal
from limitlaw.logic.solving.in_z3 import InZ3
from limitlaw.logic.solving.verification import Problem
from limitlaw.runtime.stop import Stop


def to_z3(
    sentence: Sentence,
    model: ModelLike,
    n: int,
    *,
    axioms: bool = True,
    ties: bool = False,
    free: Iterable[str] | str = (),
    predicates: Predicates = (),
    parameters: Parameters = None,
    context: Any = None,
) -> Any:
    """A z3 expression whose solutions are the model's labelled structures that satisfy `sentence`.

    Without `axioms` it leaves out what makes the unknowns such a structure, and can be negated.
    It lives in `context`, by default z3's global one.
    """
    import z3

    circuit, output = _grounded(sentence, model, n, axioms, ties, free, predicates, parameters)
    return InZ3(circuit, context or z3.main_ctx()).expressions([output], Stop())[0]


def to_sympy(
    sentence: Sentence,
    model: ModelLike,
    n: int,
    *,
    axioms: bool = True,
    ties: bool = False,
    free: Iterable[str] | str = (),
    predicates: Predicates = (),
    parameters: Parameters = None,
) -> Any:
    """As `to_z3`, in sympy. The symbols for a term's entries are declared real."""
    from limitlaw.logic.solving.in_sympy import symbolic

    circuit, output = _grounded(sentence, model, n, axioms, ties, free, predicates, parameters)
    return symbolic(circuit, output, Stop())


def _grounded(
    sentence: Sentence,
    model: ModelLike,
    n: int,
    axioms: bool,
    ties: bool,
    free: Iterable[str] | str,
    predicates: Predicates,
    parameters: Parameters,
) -> tuple[Circuit, Literal]:
    size, predicates = require_integer("n", n, 0), tuple(predicates)
    source = as_model(model, parameters, trial_size=size)
    signature = with_free(source.signature, parse_free(free, vocabulary_with(predicates)))
    question = as_condition(sentence, signature, predicates, parameters)
    problem = Problem(question, source, size, Stop(), ties=ties, break_symmetry=False)
    return problem.encoding.circuit, problem.grounded().wanted if axioms else problem.bare()
