"""The steps of a derivation: prose with formulas of the language and of sympy in it."""

import builtins
import keyword
from dataclasses import dataclass
from typing import Any

from limitlaw.logic.language.printer import to_latex
from limitlaw.logic.language.syntax import Node


@dataclass(frozen=True)
class Maths:
    """A piece of notation that neither the language nor sympy can write."""

    text: str
    latex: str


class Step(str):
    """One step as plain text. `pieces` keeps its prose and its mathematics apart, for LaTeX."""

    pieces: tuple[Any, ...]

    def __new__(cls, *pieces: Any) -> "Step":
        step = super().__new__(cls, "".join(map(_as_text, pieces)))
        step.pieces = pieces
        return step

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.pieces

    def typeset(self) -> list[tuple[bool, str]]:
        """Each piece, with whether it is LaTeX for mathematics or else prose."""
        return [(not isinstance(piece, str), _as_latex(piece)) for piece in self.pieces]


def expression_text(expression: Any) -> str:
    """Text that sympy reads back as the same expression, whatever its symbols are called.

    >>> import sympy
    >>> print(expression_text(sympy.Symbol("c'") / sympy.Symbol("lambda")))
    Symbol("c'")/Symbol('lambda')
    """
    import sympy

    taken = (s for s in expression.free_symbols if _means_more(s.name, sympy))
    return str(expression.xreplace({s: sympy.Symbol(f"Symbol({s.name!r})") for s in taken}))


def _means_more(name: str, sympy: Any) -> bool:
    is_plain = name.isidentifier() and not keyword.iskeyword(name)
    return not is_plain or name in sympy.__all__ or hasattr(builtins, name)


def _as_text(piece: Any) -> str:
    if isinstance(piece, Node):
        return f"({piece})"
    if getattr(piece, "is_Equality", False):
        return f"{piece.lhs} = {piece.rhs}"
    return piece.text if isinstance(piece, Maths) else str(piece)


def _as_latex(piece: Any) -> str:
    if isinstance(piece, str):
        return piece
    if isinstance(piece, Node):
        return rf"({to_latex(piece)})"
    if isinstance(piece, Maths):
        return piece.latex
    import sympy

    return sympy.latex(piece)
