"""The formulas and terms that rewrites introduce. Users cannot write them."""

from limitlaw.logic.language.syntax import Argument, Formula, Node, Term, node


class Derived(Node):
    """Prints itself with `describe`."""


@node
class Fails(Derived, Formula):
    """The term has no value, or none that floating point can hold."""

    term: Term

    def describe(self) -> str:
        return f"undefined({self.term})"


@node
class Unsure(Derived, Formula):
    """Floating point cannot compare two terms, or cannot give the value of one."""

    terms: tuple[Term, ...]

    def describe(self) -> str:
        return f"unsure({', '.join(map(str, self.terms))})"


@node
class Bounded(Derived, Term):
    """A value, whose error bound is its distance from `edge`."""

    value: Term
    edge: Term
    #: Otherwise it is a given number, which has its bound from the structure.
    rounds: bool

    def describe(self) -> str:
        return f"{self.value} within {self.edge}"


@node
class Edge(Derived, Term):
    """A number plus its error bound, or minus it. Edges compare exactly."""

    term: Term
    upper: bool

    def describe(self) -> str:
        return f"{'upper' if self.upper else 'lower'}({self.term})"


@node
class Code(Derived, Term):
    """The number that a text column stores for a word."""

    number: int

    def describe(self) -> str:
        return f"word({self.number})"


@node
class Ordered(Derived, Formula):
    """The first element's number is at most the second's."""

    low: Argument
    high: Argument
    _arguments = ("low", "high")

    def describe(self) -> str:
        return f"{self.low} <= {self.high}"


@node
class Extremum(Derived, Term):
    """Over the tuples that satisfy `guard`, the `rank`-th least of each one's greatest term.

    With `greatest`, it is the `rank`-th greatest of each one's least term. When there are too few
    tuples it is the far end of the scale.
    """

    greatest: bool
    rank: int
    variables: tuple[str, ...]
    guard: Formula
    terms: tuple[Term, ...]
    _binders = ("variables",)

    def describe(self) -> str:
        name = ("max" if self.greatest else "min") + (f"_{self.rank}" if self.rank > 1 else "")
        terms = ", ".join(map(str, self.terms))
        return f"{name}({', '.join(self.variables)}. {terms} where {self.guard})"


@node
class Component(Derived, Term):
    """The least element that symmetric steps reach from `element`."""

    tail: str
    head: str
    step: Formula
    element: Argument
    _arguments = ("element",)
    _binders = ("tail", "head")

    def describe(self) -> str:
        return f"component[{self.tail}, {self.head}. {self.step}]({self.element})"
