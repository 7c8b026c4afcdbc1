"""The steps of `check` and `query` on one structure: read, join, filter, evaluate, explain.

A result is filled in step by step, so that a timeout keeps what was finished.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from os import PathLike, fspath
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from limitlaw.api.check_results import Check, OnData, Query, Rows
from limitlaw.api.inputs import Parameters, as_parameters, as_question
from limitlaw.api.nulls import Against
from limitlaw.api.read import as_structure
from limitlaw.api.result import data_summary, logic_notes
from limitlaw.api.where import as_filter, where_data
from limitlaw.errors import LimitlawError, TooLarge
from limitlaw.files.reading import Reading
from limitlaw.logic.language.diagnostics import SentenceError
from limitlaw.logic.language.question import Question
from limitlaw.logic.language.syntax import Node
from limitlaw.logic.language.vocabulary import Definition, Predicate
from limitlaw.logic.sampling.significance import rounding_error
from limitlaw.logic.semantics.evaluation import engine_named, evaluate, solutions
from limitlaw.logic.semantics.witness import witness
from limitlaw.logic.solving.free_relations import find_relations, with_free
from limitlaw.runtime.ending import until_stopped
from limitlaw.runtime.stop import Stop
from limitlaw.structures.layouts import Dense
from limitlaw.structures.signature import Symbol
from limitlaw.structures.structure import Structure

Data = Structure | str | PathLike[str]
R = TypeVar("R", bound=OnData)

MOST_ROWS = 5_000_000


def file_of(data: Data) -> str | None:
    return fspath(data) if isinstance(data, str | PathLike) else None


@dataclass(frozen=True)
class Setting:
    """The options that `check` and `query` share."""

    reading: Reading
    where: Node | None
    predicates: tuple[Definition | Predicate, ...]
    parameters: Parameters
    engine: str
    explain: bool

    def __post_init__(self) -> None:
        engine_named(self.engine)
        if self.explain and self.engine != "native":
            raise LimitlawError("--explain prints the native engine's plan; leave out --engine.")

    def inputs(self, data: Data) -> dict[str, Any]:
        return {
            "file": file_of(data),
            "where": None if self.where is None else str(self.where),
            "parameters": {name: str(v) for name, v in as_parameters(self.parameters).items()},
            "engine": self.engine,
        }

    def read(self, data: Data) -> Structure:
        return as_structure(data, self.reading)

    def kept(self, result: R, whole: Structure, stop: Stop) -> tuple[R, Structure]:
        """The elements that `where` keeps, and `result` with what a reader should know of them."""
        if self.where is None:
            return replace(result, data=data_summary(whole)), whole
        condition = as_filter(self.where, whole, self.predicates, self.parameters)
        kept = stop.run(lambda: where_data(whole, condition, stop, self.engine))
        caveats = caveats_of(condition, whole, stop)
        notes = tuple(f"--where: {note}" for note in logic_notes(condition))
        return replace(result, data=data_summary(kept), caveats=caveats, notes=notes), kept

    def prepared(
        self, result: R, question: Question, structure: Structure, stop: Stop
    ) -> tuple[R, Structure]:
        """The structure with its predicates' tables; `result` with their caveats and the plan."""
        prepared, plan = stop.run(lambda: question.prepared(structure, stop)), None
        if self.explain:
            from limitlaw.logic.native.engine import compile_question

            plan = compile_question(question, prepared).explain()
        caveats = (*dict.fromkeys(result.caveats + caveats_of(question, structure, stop)),)
        notes = logic_notes(question) + result.notes
        return replace(result, caveats=caveats, plan=plan, notes=notes), prepared


def caveats_of(question: Question, structure: Structure, stop: Stop) -> tuple[str, ...]:
    asked = [p.caveat for p in question.predicates if p.caveat and structure.size]
    return stop.run(lambda: tuple(filter(None, (caveat(structure, stop) for caveat in asked))))


def _labelled(rows: NDArray[Any], structure: Structure) -> Rows:
    return tuple(map(tuple, np.array(structure.labels, object)[rows].tolist()))


def queried(tree: Node, data: Data, setting: Setting, stop: Stop) -> Query:
    result = Query(formula=str(tree), variables=tree.free, **setting.inputs(data))
    with until_stopped(stop) as ending:
        result, kept = setting.kept(result, setting.read(data), stop)
        question = as_question(tree, kept, setting.predicates, setting.parameters, allow_free=True)
        if question.is_numeric:
            raise LimitlawError(f"{tree} is a number, and query needs a formula. Compare it.")
        if not question.variables:
            raise LimitlawError(f"{tree} has no free variable to list. Use check.")
        result = replace(result, variables=question.variables)
        result, prepared = setting.prepared(result, question, kept, stop)
        found = stop.run(lambda: solutions(question, prepared, stop, setting.engine, MOST_ROWS + 1))
        if len(found) > MOST_ROWS:
            raise TooLarge(
                f"The answer has more than {MOST_ROWS:,} rows. Narrow the formula, or check "
                f"count({', '.join(question.variables)}. ...) for their number."
            )
        result = replace(result, rows=_labelled(found, kept), evidence="exact")
    return replace(result, stopped=ending.reason)


@dataclass(frozen=True)
class Checker:
    """One sentence or term with its options, ready for any number of structures."""

    tree: Node
    setting: Setting
    free: tuple[Symbol, ...]
    against: Against | None

    def result(self, data: Data, stop: Stop) -> Check:
        result = next(steps := self._steps(data, stop))
        with until_stopped(stop) as ending:
            stop.check()
            for fuller in steps:
                result = fuller
        return replace(result, stopped=ending.reason)

    def row(self, data: Data, stop: Stop) -> Check:
        """As `result`, for one of several: bad input is recorded, not raised."""
        try:
            return self.result(data, stop)
        except LimitlawError as error:
            problem = error.problem if isinstance(error, SentenceError) else str(error)
            blank = next(self._steps(data, stop))
            return replace(blank, error=problem.removeprefix(f"{blank.file}: "))

    def _steps(self, data: Data, stop: Stop) -> Iterator[Check]:
        setting, against = self.setting, self.against
        yield (result := Check(sentence=str(self.tree), **setting.inputs(data)))
        whole = setting.read(data)
        result, kept = setting.kept(result, whole, stop)
        yield result
        question = self._question(kept)
        hypothesis = against and against.hypothesis(question, setting.where, whole, kept)
        result, prepared = setting.prepared(result, question, kept, stop)
        yield result
        if self.free:
            yield from self._chosen(result, question, prepared, stop)
            return
        answer = stop.run(lambda: evaluate(question, prepared, stop, setting.engine))
        if question.is_numeric:
            yield (result := replace(result, value=float(answer), evidence="exact"))
        else:
            yield (result := replace(result, holds=bool(answer), evidence="exact"))
            yield (result := self._witnessed(result, question, prepared, stop))
        if against and hypothesis:
            error_bound = stop.run(lambda: rounding_error(question, prepared, stop, setting.engine))
            null, notes = against.null(hypothesis, answer, error_bound, stop), hypothesis.notes
            result = replace(result, against=null, p_value=null.p_value, evidence="sampled")
            yield replace(result, notes=notes + result.notes)
            if null.samples < against.samples:
                stop.check()

    def _question(self, structure: Structure) -> Question:
        about = replace(structure, signature=with_free(structure.signature, self.free))
        question = as_question(self.tree, about, self.setting.predicates, self.setting.parameters)
        if self.free and question.is_numeric:
            raise LimitlawError(f"--free needs a sentence, and {question} is a number. Compare it.")
        return question

    def _witnessed(
        self, result: Check, question: Question, structure: Structure, stop: Stop
    ) -> Check:
        engine = self.setting.engine
        found = stop.run(lambda: witness(question, bool(result.holds), structure, stop, engine))
        return replace(result, witness={name: structure.label(x) for name, x in found.items()})

    def _chosen(
        self, result: Check, question: Question, structure: Structure, stop: Stop
    ) -> Iterator[Check]:
        found = stop.run(lambda: find_relations(question, structure, self.free, stop))
        names = ", ".join(symbol.name for symbol in self.free)
        if found is None:
            notes = (f"z3 proved that no choice of {names} makes it true.", *result.notes)
            yield replace(result, holds=False, evidence="proved", notes=notes)
            return
        relations = {
            symbol.name: _labelled(table.tuples(), found)
            for symbol in self.free
            if not isinstance(table := found.tables[symbol.name], Dense)
        }
        yield (result := replace(result, holds=True, relations=relations, evidence="exact"))
        yield self._witnessed(result, question, found, stop)
