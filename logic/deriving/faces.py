"""The integral on a face of a Newton polyhedron: of x^a exp(-F), where F has positive terms.

The scaled gaps range over the positive numbers, and the others over their simplex.
"""

from collections import defaultdict
from functools import lru_cache
from typing import Any

import sympy

from limitlaw.logic.deriving.closed_forms import number_of
from limitlaw.logic.deriving.fragment import Outside
from limitlaw.logic.deriving.integrals import Terms


@lru_cache(1 << 12)
def face_integral(
    exponent: Terms, degrees: tuple[int, ...], scaled: tuple[int, ...], fixed: int | None
) -> Any:
    """With `fixed`, that scaled gap is held at 1."""
    free = [gap for gap in scaled if gap != fixed]
    others = [gap for gap in range(len(degrees)) if gap not in scaled]
    xs = sympy.symbols(f"x1:{len(others) + 1}", positive=True)
    coefficients: dict[tuple[int, ...], Any] = defaultdict(int)
    for powers, c in exponent:
        monomial = sympy.Mul(*(x ** powers[gap] for x, gap in zip(xs, others, strict=True)))
        coefficients[tuple(powers[gap] for gap in free)] += number_of(c) * monomial
    rows = sympy.Matrix(list(coefficients))
    if not rows.is_square or len(others) > 1:
        raise Outside("The limiting integral has no closed form.")
    shares = rows.T.solve(sympy.Matrix([degrees[gap] + 1 for gap in free]))
    value = sympy.Mul(
        *(sympy.gamma(s) * c**-s for s, c in zip(shares, coefficients.values(), strict=True))
    )
    return value.subs(xs[0], 1) / abs(rows.det())
