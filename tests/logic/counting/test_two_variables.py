"""Two-variable counts, held to enumeration and to known sequences."""

import math

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import limitlaw as ll
from limitlaw.errors import LimitlawError, TooLarge
from limitlaw.logic.language import syntax as s

ROUTE = "two-variables"
FUNCTION = "(forall x. exists=1 y. R(x,y))"
PERMUTATION = f"{FUNCTION} and forall y. exists=1 x. R(x,y)"
#: With the sizes at which enumeration is quick.
MODELS = {
    "graph(p=1/3)": 7,
    "graph(p=p)": 6,
    "tournament": 6,
    "relations(R=2, p=2/5)": 4,
    "relations(R=2, P=1, p=p)": 3,
    "relations(P=1, Q=1, p=1/3)": 6,
}


@st.composite
def problems(draw):
    """A sentence, a model, a size, and perhaps a condition."""

    def pick(*options):
        return draw(st.sampled_from(options))

    def leaf(scope):
        """A variable beyond the last two occurs only in equations."""
        symbol, near = pick(*symbols), scope[-2:]
        if len(scope) > 1 and pick(False, False, False, True):
            return s.Equal(scope[-1], pick(*scope[:-1]))
        places = (near * 2)[:2], (near * 2)[:2][::-1], near[-1:] * 2
        return s.Atom(symbol.name, pick(*places, *places[:2])[-symbol.arity :])

    def formula(scope, rank, joints):
        kinds = ["leaf"] * bool(scope) + ["quantifier"] * 2 * bool(rank) + ["joined"] * bool(joints)
        match pick(*kinds):
            case "leaf":
                return leaf(scope)
            case "joined":
                left, right = (formula(scope, rank, joints - 1) for _ in range(2))
                return pick(left & right, left | right, left & ~right, s.Iff(left, right))
        name, number = "xyz"[len(scope)], pick(1, 2, 3, 0)
        body = formula((*scope, name), rank - 1, 1)
        most = s.Arithmetic("-", (s.Name("n"), s.Number(str(number))))
        return pick(
            s.Forall((name,), body),
            s.Exists((name,), body),
            *(s.Counting(operator, number, name, body) for operator in (">=", "<=", "=")),
            s.Compare(pick("<", "=", ">="), s.count_of((name,), body), most),
        )

    model = pick(*MODELS)
    symbols, size = ll.model(model).signature.symbols, MODELS[model] - pick(0, 0, 1)
    return formula((), pick(2, 3), 1), model, size, formula((), 2, 0) if pick(0, 0, 1) else None


def outcome(sentence, model, size, condition, route):
    try:
        row = ll.count(sentence, model, size, given=condition, route=route, jobs=1).rows[0]
    except LimitlawError as error:
        return "impossible" if "has probability 0" in str(error) else None
    return row.probability, row.given_probability


@pytest.mark.parametrize("examples", [10, pytest.param(60, marks=pytest.mark.slow)])
def test_it_agrees_with_enumeration(examples):
    compared = []

    @settings(max_examples=examples)
    @given(problems())
    def agrees(problem):
        if (found := outcome(*problem, ROUTE)) is not None:
            compared.append(problem)
            assert found == outcome(*problem, "enumeration")

    agrees()
    assert len(compared) >= examples / 2


def structures(sentence, model, size, coins):
    row = ll.count(sentence, model, size).rows[0]
    assert (row.route, row.cases) == (ROUTE, 0)
    return row.probability * 2**coins


@pytest.mark.parametrize(("degree", "graphs"), [(2, 286_884), (3, 11_180_820)])
def test_regular_graphs_on_ten_vertices(degree, graphs):
    assert structures(f"forall x. exists={degree} y. E(x,y)", "graph", 10, 45) == graphs


def test_graphs_without_an_isolated_vertex():
    terms = ((-1) ** k * math.comb(100, k) * 2 ** math.comb(100 - k, 2) for k in range(101))
    assert structures("forall x. exists y. E(x,y)", "graph", 100, 4950) == sum(terms)


def test_coloured_graphs():
    proper = "forall x, y. R(x,y) -> R(y,x) and not (P(x) <-> P(y))"
    expected = sum(math.comb(100, k) * 2 ** (k * (100 - k)) for k in range(101))
    assert structures(proper, "relations(R=2, P=1)", 100, 10_100) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (FUNCTION, 30**30),
        ("(forall x. exists y. R(x,y)) and forall a, b, c. R(a,b) and R(a,c) -> b = c", 30**30),
        ("forall a. exists b. R(a,b) and forall c. R(a,c) -> c = b", 30**30),
        ("forall x. count(y. not R(x,y)) = n - 1", 30**30),
        (PERMUTATION, math.factorial(30)),
    ],
)
def test_functions_and_permutations_in_any_spelling(sentence, expected):
    assert structures(sentence, "relations(R=2)", 30, 900) == expected


def test_a_condition_makes_a_quotient():
    row = ll.count("forall x. not R(x,x)", "relations(R=2, p=p)", 12, given=PERMUTATION).rows[0]
    assert row.probability == sympy.subfactorial(12) / sympy.factorial(12)


def test_a_long_polynomial_is_written_shortly():
    p, cycles = sympy.Symbol("p"), "forall x. exists=2 y. E(x,y)"
    assert (
        ll.count(cycles, "graph(p=p)", 12).rows[0].probability == 34944085 * p**12 * (1 - p) ** 54
    )
    formula, value = (
        ll.count("forall x. exists y. E(x,y)", f"graph(p={chance})", 20).rows[0].probability
        for chance in ("p", "1/7")
    )
    assert len(str(formula)) < 600 and formula.subs(p, sympy.Rational(1, 7)) == value


def test_a_variable_is_renamed():
    walk = "forall a. exists b, c, e. E(a,b) and E(b,c) and E(c,e)"
    assert outcome(walk, "tournament", 6, None, ROUTE) == outcome(
        walk, "tournament", 6, None, "enumeration"
    )


def test_an_irrational_p_keeps_its_decimal():
    p = math.sqrt(0.5)
    row = ll.count(
        "exists x, y. E(x,y)", "graph(p=sqrt(1/2))", 12, given="forall x. exists<=1 y. E(x,y)"
    )
    matchings = (
        math.perm(12, 2 * k) / (math.factorial(k) * 2**k) * (p / (1 - p)) ** k for k in range(7)
    )
    assert row.rows[0].decimal == pytest.approx(1 - 1 / sum(matchings), rel=1e-12)


def test_what_is_out_of_reach_is_refused():
    with pytest.raises(TooLarge, match=r"it has 4 cell types.*reaches about n = \d+"):
        ll.count("forall x. exists=3 y. E(x,y)", "graph", 5000)


@pytest.mark.parametrize(
    ("sentence", "model"),
    [
        ("triangle_free", "graph"),
        ("connected", "graph"),
        ("forall x. exists y. E(x,y)", "graph(m=n)"),
        ("forall x. exists y. E(x,y)", "regular"),
        ("forall x. exists y. E(x,y) and position(x) < position(y)", "ordered(graph)"),
        ("forall x. 1 / count(y. E(x,y)) > 0", "graph"),
    ],
)
def test_it_declines_what_it_does_not_cover(sentence, model):
    with pytest.raises(LimitlawError, match="two variables"):
        ll.count(sentence, model, 12, route=ROUTE)
