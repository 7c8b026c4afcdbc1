"""Each rewrite has a law of meaning, checked by the plain evaluator, and a law of shape."""

import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from limitlaw.logic.counting.bounds import bound
from limitlaw.logic.language import syntax as s
from limitlaw.logic.language.checker import check
from limitlaw.logic.rewrite import derived
from limitlaw.logic.rewrite.canonical import shape
from limitlaw.logic.rewrite.definedness import failure
from limitlaw.logic.rewrite.normal_form import conjuncts, independent_groups, negation, normal_form
from limitlaw.logic.rewrite.paths import MINIMAX, with_minimax
from limitlaw.logic.rewrite.pipeline import PASSES
from limitlaw.logic.rewrite.relativise import relativise
from limitlaw.logic.rewrite.symmetry import orderings
from limitlaw.logic.semantics.arithmetic import Approximate, Undefined
from limitlaw.logic.semantics.plain import Plain
from limitlaw.runtime.stop import Stop
from limitlaw.structures.layouts import table_of
from limitlaw.structures.signature import GRAPH
from limitlaw.structures.structure import blank_structure
from tests.strategies import (
    cases,
    formulas,
    structures,
)


class Extended(Plain):
    """The plain evaluator, with the nodes that rewrites add read by their definitions."""

    def holds(self, formula, at):
        match formula:
            case derived.Ordered(low, high):
                return at[low] <= at[high]
            case derived.Fails(term):
                return answer(self.value, term, at) == "undefined"
        return super().holds(formula, at)

    def value(self, term, at):
        match term:
            case derived.Edge(inner, upper):
                value, error = self.value(inner, at)
                return Approximate(value + error if upper else value - error)
            case derived.Component(tail, head, step, element):
                path = s.Path(tail, head, step, element, element)
                return Approximate(min(self._reached(path, at[element], at)))
            case derived.Extremum(greatest, rank, variables, guard, terms):
                tuples = (t for t in self.assignments(variables, at) if self.holds(guard, t))
                worst = min if greatest else max
                values = [worst(self.value(part, t).value for part in terms) for t in tuples]
                far_end = [-math.inf if greatest else math.inf] * rank
                return Approximate(sorted(values + far_end, reverse=greatest)[rank - 1])
        return super().value(term, at)


def answer(function, *arguments):
    try:
        return function(*arguments)
    except Undefined:
        return "undefined"


def truth_table(formula, structure, variables=("x", "y")):
    evaluator = Extended(structure, Stop())
    return [answer(evaluator.holds, formula, at) for at in evaluator.assignments(variables, {})]


def checked(**options):
    """Formulas in x and y, each with a structure."""

    def check_it(case):
        return check(case[0], case[1].signature, allow_free=True).body, case[1]

    return cases(formulas, ("x", "y"), 3, 3, **options).map(check_it)


def with_minimax_table(structure):
    signature = with_minimax(structure.signature, structure.signature.names)
    if MINIMAX + "d" not in signature:
        return structure
    minimax, symbol = structure["d"], signature[MINIMAX + "d"]
    for _ in range(structure.size):
        minimax = np.maximum(minimax[:, :, None], minimax[None]).min(axis=1)
    return structure.extended({symbol: table_of(symbol, minimax)})


@settings(max_examples=300)
@given(checked())
def test_every_pass_keeps_the_meaning(case):
    formula, structure = case
    structure, expected = with_minimax_table(structure), truth_table(formula, structure)
    for rewrite in PASSES:
        formula = rewrite(formula, structure.signature)
        assert truth_table(formula, structure) == expected, rewrite.__name__


@given(checked())
def test_normal_form_has_its_shape(case):
    formula, structure = case
    normal = normal_form(formula, structure.signature)
    assert set(normal.free) <= set(formula.free)
    for part in s.subnodes(normal):
        assert not isinstance(part, s.Forall | s.Implies)
        if isinstance(part, s.Not):
            assert isinstance(part.body, s.Atom | s.Equal | s.Exists | s.Counting | s.Path)
        if isinstance(part, s.Exists):
            parts = conjuncts(part.body)
            assert not part.distinct
            assert independent_groups(part.variables, parts) == [(part.variables, parts)]


@settings(max_examples=120)
@given(checked(numeric=True, aggregates=True))
def test_failure_says_when_a_formula_is_undefined(case):
    formula, structure = case
    undefined = [value == "undefined" for value in truth_table(formula, structure)]
    assert truth_table(failure(formula, structure.signature), structure) == undefined


@given(checked())
def test_orderings_keep_the_truth_of_a_symmetric_search(case):
    formula, structure = case
    parts = (formula, s.substitute(formula, {"x": "y", "y": "x"}), s.Not(s.Equal("x", "y")))
    added = orderings(("x", "y"), parts, structure.signature)
    assert added == (derived.Ordered("x", "y"),)
    before, after = (any(truth_table(s.And(p), structure)) for p in (parts, parts + added))
    assert before == after


@given(structures("relations", [3]), st.data())
def test_formulas_of_one_shape_mean_the_same(structure, data):
    small, meanings = formulas(structure.signature, ("x", "y"), 1, 1), {}
    for formula in data.draw(st.lists(small, min_size=12, max_size=12)):
        table = truth_table(formula, structure)
        assert meanings.setdefault(shape(formula, {}, structure.signature), table) == table


@given(checked())
def test_substitution_never_captures(case):
    formula, structure = case
    plain, renamed = Plain(structure, Stop()), s.substitute(formula, {"x": "z", "y": "x"})
    for a, b in product(range(structure.size), repeat=2):
        assert plain.holds(renamed, {"z": a, "x": b}) == plain.holds(formula, {"x": a, "y": b})


@given(cases(formulas, numeric=True, aggregates=True, sizes=[[4]]), st.data())
def test_relativising_is_restricting(case, data):
    written, structure = case
    sentence = check(written, signature := structure.signature).body
    kept = check(data.draw(formulas(signature, ("x",), 1, 2)), signature, allow_free=True).body
    smaller = structure.restricted(np.flatnonzero(truth_table(kept, structure, ("x",))))
    relative = relativise(sentence, "x", kept)
    assert truth_table(relative, structure, ()) == truth_table(sentence, smaller, ())


@s.node
class Strange(s.Formula):
    body: s.Formula


@pytest.mark.parametrize(
    "run",
    [
        str,
        lambda tree: check(tree, GRAPH),
        lambda tree: normal_form(tree, GRAPH),
        lambda tree: relativise(tree, "x", s.TRUE),
        lambda tree: bound(tree, True),
        lambda tree: Plain(blank_structure(GRAPH, 1), Stop()).holds(tree, {}),
    ],
)
def test_a_pass_refuses_a_node_that_it_does_not_know(run):
    with pytest.raises(TypeError, match="no rule for a node of type Strange"):
        run(s.Not(Strange(s.TRUE)))


@given(checked(numeric=True))
def test_negation_flips_the_truth_and_keeps_what_is_undefined(case):
    formula, structure = case
    assert truth_table(negation(formula), structure) == truth_table(s.Not(formula), structure)
