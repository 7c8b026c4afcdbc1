"""The native engine: rewrite, plan, compile, and run on one structure."""

import math
import threading
from dataclasses import replace
from functools import lru_cache
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from limitlaw.errors import TooLarge
from limitlaw.logic.language.limits import require_small
from limitlaw.logic.language.question import Question
from limitlaw.logic.language.syntax import (
    FALSE,
    TRUE,
    And,
    Arithmetic,
    Exists,
    Formula,
    Node,
    Number,
    Term,
    Truth,
    substitute,
    symbols_in,
)
from limitlaw.logic.native.codegen.program import Program
from limitlaw.logic.native.planning.costs import Costs
from limitlaw.logic.native.planning.plan import Plan, Target
from limitlaw.logic.native.planning.planner import Planner
from limitlaw.logic.native.planning.tabulation import tabulated
from limitlaw.logic.rewrite.definedness import failure
from limitlaw.logic.rewrite.normal_form import pairwise_distinct
from limitlaw.logic.rewrite.paths import MINIMAX, with_minimax
from limitlaw.logic.rewrite.pipeline import rewritten
from limitlaw.logic.semantics import plain_engine
from limitlaw.logic.semantics.arithmetic import Approximate, Undefined, calculate
from limitlaw.logic.semantics.plain import undefined_at
from limitlaw.runtime import kernels
from limitlaw.runtime.memory import available_memory
from limitlaw.runtime.stop import Stop
from limitlaw.structures.layouts import table_bytes
from limitlaw.structures.signature import Signature, Sort
from limitlaw.structures.structure import Structure

#: Memos with a row for each element may take this much, or as much as the structure if more.
MEMO_BUDGET = 1 << 26
#: What a listed element costs by the time it is sorted and labelled.
_BYTES_PER_CELL = 100

_compiling = threading.Lock()


def target_for(
    tree: Node, signature: Signature, structure: Structure, density: float | None = None
) -> Target:
    """Sizes and densities are rounded to powers of two, so that like structures share a plan."""
    capacity = structure.size and max(8, 1 << (structure.size - 1).bit_length())
    used = [signature[name] for name in sorted(symbols_in(tree))]
    accesses = {symbol.name: structure.tables[symbol.name].access for symbol in used}
    densities, own = [], 0
    for symbol in used:
        access = accesses[symbol.name]
        if symbol.sort is Sort.RELATION:
            share = structure.tables[symbol.name].density if density is None else density
            rounded = 2.0 ** round(math.log2(max(share, 0.25 / max(capacity, 1))))
            densities.append((symbol.name, min(rounded, 0.9)))
        elif symbol.sort is Sort.RANK and access.real:
            signature = signature.extended(replace(symbol, sort=Sort.VALUE))
        if access.stored and not access.lists_rows:
            own += table_bytes(symbol, capacity)
    derived = {name: access.minimax for name, access in accesses.items() if access.minimax}
    signature = with_minimax(signature, derived)
    accesses |= {MINIMAX + name: derived[name] for name in derived if MINIMAX + name in signature}
    budget = max(MEMO_BUDGET, own)
    return Target(signature, capacity, tuple(accesses.items()), tuple(densities), budget)


def plan_for(tree: Node, variables: tuple[str, ...], target: Target, total: bool = False) -> Plan:
    """`variables` make it a query. A `total` tree is known to be defined."""
    planner, signature = Planner(Costs(target)), target.signature
    fails = FALSE if total else failure(tree, signature)
    require_small(fails.length // 4)
    fails = planner.plan(rewritten(Exists(variables, fails), signature)).plan
    body = rewritten(tree, signature)
    if variables:
        assert isinstance(body, Formula)
        return tabulated(fails, planner.query(variables, body), target)
    return tabulated(fails, planner.plan(body).plan, target)


@lru_cache(maxsize=256)
def _compiled(tree: Node, variables: tuple[str, ...], target: Target, total: bool) -> Program:
    return Program(plan_for(tree, variables, target, total), isinstance(tree, Term))


def compile_question(
    question: Question, structure: Structure, density: float | None = None, *, total: bool = False
) -> Program:
    """A program for structures like this one. Give `density` if its tables are still blank."""
    tree, variables = question.body, question.variables
    if structure.size == 0:
        # Rewrites assume an element, and with none the answer is a constant.
        variables, tree = (), FALSE if variables else _on_nothing(question, structure)
    target = target_for(tree, question.signature, structure, density)
    with _compiling:
        return _compiled(tree, variables, target, total)


def _on_nothing(question: Question, structure: Structure) -> Node:
    try:
        answer = plain_engine.evaluate(question, structure, Stop())
    except Undefined:
        return Arithmetic("/", (Number("0"), Number("0")))
    return Truth(answer) if isinstance(answer, bool) else Number(repr(answer))


def evaluate(
    question: Question, structure: Structure, stop: Stop, *, total: bool = False
) -> bool | float:
    if structure.size == 0:
        return plain_engine.evaluate(question, structure, stop)
    call = compile_question(question, structure, total=total).bind(structure, stop)
    if (status := call()) == kernels.FAILED:
        _name_the_undefined(question, structure, stop)
    return call.value if question.is_numeric else status == kernels.TRUE


def solutions(
    question: Question, structure: Structure, stop: Stop, most: int | None, *, total: bool = False
) -> NDArray[np.int32]:
    width = len(question.variables)
    if width == 0:
        return np.zeros((int(evaluate(question, structure, stop, total=total)), 0), np.int32)
    wanted = room = min(structure.size**width, math.inf if most is None else most)
    if wanted == 0:
        return np.zeros((0, width), np.int32)
    if wanted > 1 << 20:
        room = min(wanted, available_memory() // (_BYTES_PER_CELL * width))
    # Pages that no row reaches are never touched, so spare room is free.
    rows = np.empty((int(room), width), np.int32)
    call = compile_question(question, structure, total=total).bind(structure, stop, rows)
    if call() == kernels.FAILED:
        _name_the_undefined(question, structure, stop)
    found = rows[: call.frame[kernels.CELL]]
    if len(found) == room < wanted:
        raise TooLarge(
            f"The query has more than {room:,} rows, which will not fit in memory. "
            "Narrow it, or ask for count(...) instead."
        )
    return found[np.lexsort(found.T[::-1])]


def _name_the_undefined(question: Question, structure: Structure, stop: Stop) -> NoReturn:
    """Follow the failure inward to the operation and the elements that cause it."""
    at: dict[str, int] = {}

    def fails(tree: Node, variables: tuple[str, ...], distinct: bool) -> bool:
        apart = pairwise_distinct(variables) if distinct else (TRUE,)
        outer = {name: element for name, element in at.items() if name not in variables}
        sought = substitute(And((*apart, failure(tree, question.signature))), outer)
        rows = solutions(question.about(sought, variables), structure, stop, 1, total=True)
        at.update(zip(variables, rows[0].tolist(), strict=True) if len(rows) else ())
        return len(rows) > 0

    tree: Node | None = question.body
    fails(question.body, question.variables, False)
    while tree is not None:
        culprit, distinct = tree, getattr(tree, "distinct", False)
        suspects = (child for child in culprit.children if child.has_arithmetic)
        tree = next((child for child in suspects if fails(child, culprit.bound, distinct)), None)
    assert isinstance(culprit, Arithmetic)
    operands = (question.about(substitute(operand, at)) for operand in culprit.operands)
    values = [Approximate(evaluate(operand, structure, stop, total=True)) for operand in operands]
    try:
        calculate(culprit.operator, *values)
        reason = f"{values[-1].value:g} is zero but for rounding"
    except Undefined as error:
        reason = str(error)
    raise undefined_at(culprit, at, structure, reason)
