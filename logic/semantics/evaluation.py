"""A question's answer on one structure, by the chosen engine.

These functions block and poll `stop`; call them through `Stop.run` so that Ctrl-C is heard.
"""

from importlib import import_module
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from limitlaw.errors import LimitlawError, suggestion
from limitlaw.logic.language.question import Question
from limitlaw.runtime.stop import Stop
from limitlaw.structures.structure import Structure

#: Imported on first use, because z3 and sympy are slow to load.
ENGINES = {
    "native": "limitlaw.logic.native.engine",
    "plain": "limitlaw.logic.semantics.plain_engine",
    "z3": "limitlaw.logic.solving.z3_engine",
    "sympy": "limitlaw.logic.solving.sympy_engine",
}


class Engine(Protocol):
    """A module with these functions. The structure has the tables of the question's predicates."""

    def evaluate(self, question: Question, structure: Structure, stop: Stop) -> bool | float: ...

    def solutions(
        self, question: Question, structure: Structure, stop: Stop, most: int | None
    ) -> NDArray[np.int32]: ...

    def values(self, question: Question, structure: Structure, stop: Stop) -> NDArray[Any]: ...


def engine_named(name: str) -> Engine:
    if name not in ENGINES:
        known = ", ".join(ENGINES)
        raise LimitlawError(
            f"There is no engine {name!r}, only {known}." + suggestion(name, ENGINES)
        )
    return import_module(ENGINES[name])


def evaluate(
    question: Question, structure: Structure, stop: Stop | None = None, engine: str = "native"
) -> bool | float:
    """A sentence's truth value or a closed term's value. Raises `Undefined` or `Stopped`.

    A whole number that is too long for a float is an integer.
    """
    stop = stop or Stop()
    return engine_named(engine).evaluate(question, question.prepared(structure, stop), stop)


def solutions(
    question: Question,
    structure: Structure,
    stop: Stop | None = None,
    engine: str = "native",
    most: int | None = None,
) -> NDArray[np.int32]:
    """The values of `question.variables` that satisfy it, a row each, in lexicographic order.

    With `most`, only that many rows are found, and which ones is up to the engine.
    """
    stop = stop or Stop()
    return engine_named(engine).solutions(question, question.prepared(structure, stop), stop, most)


def values(
    question: Question, structure: Structure, stop: Stop, engine: str = "native"
) -> NDArray[Any]:
    """A term's value at every tuple, with an axis for each of `question.variables`."""
    return engine_named(engine).values(question, question.prepared(structure, stop), stop)
