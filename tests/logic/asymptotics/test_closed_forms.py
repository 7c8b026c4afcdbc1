import pytest
import sympy

from limitlaw.logic.asymptotics.closed_forms import N, confirmed_forms
from limitlaw.logic.asymptotics.conjectures import Counter
from limitlaw.logic.asymptotics.trends import Reading
from tests.known_answers import EXACT

HALF = sympy.Rational(1, 2)


def known(name, last):
    return {n: sympy.Rational(value) for n, value in EXACT[name].items() if n <= last}


def first_form(counts):
    return next(confirmed_forms(counts), None)


@pytest.mark.parametrize(
    ("name", "last", "formula", "limit"),
    [
        ("meets_all", 3, "2/3", "2/3"),
        ("shortest_two_touch", 5, "4/(n + 1)", "0"),
        ("farthest_mutual", 6, "(3*n - 8)/(4*n - 11)", "3/4"),
        ("no_nesting", 6, "2**n/factorial(n + 1)", "0"),
    ],
)
def test_known_closed_forms_are_found(name, last, formula, limit):
    form = first_form(known(name, last))
    assert (str(form), str(form.limit)) == (formula, limit)
    assert last not in form.fitted


@pytest.mark.parametrize(
    ("name", "last"),
    [
        ("farthest_mutual", 5),
        ("mutual_pair", 5),
        ("has_single_outlier", 8),
        ("interval_graph_connected", 6),
        ("connected", 6),
    ],
)
def test_a_form_must_predict_a_value(name, last):
    assert first_form(known(name, last)) is None


@pytest.mark.parametrize("values", [[0] * 6, [1] * 6, [HALF, 0, 0, 0], [0, HALF, 1, 1], [0, 1] * 3])
def test_zeros_and_ones_give_no_conjecture(values):
    assert first_form(dict(enumerate(map(sympy.Rational, values), 1))) is None


@pytest.mark.parametrize(
    ("term", "limit"),
    [
        (1 - (2 * HALF / 3) ** N, 1),
        (sympy.binomial(2 * N, N) / 4**N, 0),
        (sympy.binomial(2 * N, N) ** 2 * (2 * N + 1) / 16**N, 2 / sympy.pi),  # Wallis
        (N / 100, None),
        (2**N / 1000, None),
        (1 / (20 - N), None),
        (3 * N / (2 * N + 50), None),
    ],
)
def test_the_limit_is_that_of_a_probability(term, limit):
    form = first_form({n: term.subs(N, n) for n in range(1, 8)})
    assert (form and form.limit) == limit


def test_sampling_at_much_larger_sizes_must_agree():
    counter = Counter(None, None, counts={1: sympy.S.One, **known("interval_graph_connected", 3)})
    assert counter.conjecture([Reading(100, 3000, 2010)]).exact == range(2, 4)
    assert counter.conjecture([Reading(100, 3000, 2970)]) is None
    assert counter.conjecture([Reading(5, 3000, 2010)]) is None
    assert counter.conjecture([Reading(100, 30, 20)]) is None
