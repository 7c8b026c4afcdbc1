"""The plain evaluator as an engine. A subclass of it may be given as `plain`."""

from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limitlaw.logic.language.question import Question
from limitlaw.logic.language.syntax import Formula, Term
from limitlaw.logic.semantics.plain import Plain
from limitlaw.runtime.stop import Stop
from limitlaw.structures.structure import Structure


def evaluate(
    question: Question, structure: Structure, stop: Stop, plain: Plain | None = None
) -> bool | float:
    plain, body = plain or Plain(structure, stop), question.body
    if isinstance(body, Term):
        return plain.answer(body, {})
    assert isinstance(body, Formula)
    return plain.holds(body, {})


def solutions(
    question: Question,
    structure: Structure,
    stop: Stop,
    most: int | None,
    plain: Plain | None = None,
) -> NDArray[np.int32]:
    plain, body = plain or Plain(structure, stop), question.body
    assert isinstance(body, Formula)
    found = (
        list(at.values())
        for at in plain.assignments(question.variables, {})
        if plain.holds(body, at)
    )
    # As under a quantifier, an undefined instance anywhere is an error.
    rows = list(found)[:most] if body.has_arithmetic else list(islice(found, most))
    return np.array(rows, np.int32).reshape(len(rows), len(question.variables))


def values(
    question: Question, structure: Structure, stop: Stop, plain: Plain | None = None
) -> NDArray[Any]:
    plain, term = plain or Plain(structure, stop), question.body
    assert isinstance(term, Term)
    found = [plain.answer(term, at) for at in plain.assignments(question.variables, {})]
    kind = object if any(isinstance(value, int) for value in found) else float
    return np.array(found, kind).reshape((structure.size,) * len(question.variables))
