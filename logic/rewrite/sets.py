"""Set quantifiers: turning them into unknown relations, and the cost of each way to decide them."""

import math
from dataclasses import dataclass, field

from limitlaw.errors import TooLarge
from limitlaw.logic.language import syntax as s
from limitlaw.logic.rewrite.definedness import failure
from limitlaw.structures.models.model import LARGEST_ARITY
from limitlaw.structures.signature import Signature, Symbol

#: Up to the first number of sets, a loop is quicker than a SAT solver. The second is its limit.
FEW_SETS, MOST_SETS = 2**16, 2**30
MOST_SOLVER_CALLS = 10_000


def as_relation(tree: s.N, variable: str, name: str, leading: tuple[str, ...] = ()) -> s.N:
    """`tree` with `variable(y)` replaced by the atom `name(*leading, y)`."""
    # Under names that nothing binds, the leading variables cannot be captured.
    aside = {f"#{position}": own for position, own in enumerate(leading)}

    def replaced(part: s.Node) -> s.Node:
        if variable not in part.free:
            return part
        if isinstance(part, s.Member):
            return s.Atom(name, (*aside, part.element))
        return part.with_children(replaced)

    return s.substitute(replaced(tree), aside)  # type: ignore[return-value]


def skolemised(sentence: s.Formula, signature: Signature) -> tuple[s.Formula, tuple[Symbol, ...]]:
    """A sentence that some choice of these new relations makes true just when `sentence` is.

    Each set that only has to exist becomes one, with an argument for each element that it may
    depend on. Sets under `<->`, in a term, or inside a set quantifier of the other kind remain.

    >>> from limitlaw.logic.language.checker import check
    >>> from limitlaw.structures.signature import GRAPH
    >>> skolemised(check("forall x. exists set X. X(x) and forall x. X(x)", GRAPH).body, GRAPH)[0]
    <forall x. X(x,x) and forall x_1. X(x,x_1)>
    """
    # Otherwise a bad choice could take away the guard of an undefined term.
    if not sentence.has_sets or failure(sentence, signature) != s.FALSE:
        return sentence, ()
    skolemiser = _Skolemiser(signature)
    return skolemiser.visit(sentence, True, True), tuple(skolemiser.symbols)


def block(quantifier: s.OverSets, signature: Signature) -> tuple[s.Formula, tuple[Symbol, ...]]:
    """What the quantifier seeks, an example or a counterexample, in terms of new relations.

    Its own sets come first among them.
    """
    skolemiser, sought = _Skolemiser(signature), quantifier
    while isinstance(sought, s.OverSets) and sought.universal == quantifier.universal:
        sought = skolemiser.body_of(sought, ())  # type: ignore[assignment]
    signature = signature.extended(*skolemiser.symbols)
    body, inner = skolemised(~sought if quantifier.universal else sought, signature)
    return body, (*skolemiser.symbols, *inner)


@dataclass
class _Skolemiser:
    signature: Signature
    symbols: list[Symbol] = field(default_factory=list)

    def visit(self, formula: s.Formula, true: bool, once: bool) -> s.Formula:
        """`formula` has to have this truth value; if `once`, at just one tuple."""
        match formula:
            case s.OverSets(universal) if universal != true:
                leading = () if once else formula.free
                if len(leading) < LARGEST_ARITY:
                    return self.visit(self.body_of(formula, leading), true, once)
            case s.Implies(premise, conclusion):
                parts = self.visit(premise, not true, once), self.visit(conclusion, true, once)
                return s.Implies(*parts)
            case s.Not() | s.Counting("<="):
                once = once and not formula.bound
                return formula.with_children(lambda part: self.visit(part, not true, once))
            case s.And() | s.Or() | s.Exists() | s.Forall() | s.Counting(">=") | s.Path():
                witness = isinstance(formula, s.Exists if true else s.Forall)
                once = once and (witness or not formula.bound)
                return formula.with_children(lambda part: self.visit(part, true, once))
        return formula

    def body_of(self, quantifier: s.OverSets, leading: tuple[str, ...]) -> s.Formula:
        body = quantifier.body
        for variable in quantifier.variables:
            taken = self.signature.extended(*self.symbols).__contains__
            name = s.fresh_name(variable, taken) if taken(variable) else variable
            self.symbols.append(Symbol(name, len(leading) + 1))
            body = as_relation(body, variable, name, leading)
        return body


def sets_tried(tree: s.Node, size: int, visits: int = 1) -> int:
    """How many sets the loops try, with no early exit. A sentence inside is evaluated once."""
    if not tree.has_sets:
        return 0
    # Any size past 64 is far out of reach, and its powers would be slow to work out.
    values = 2 ** min(size, 64) if isinstance(tree, s.OverSets) else size
    inner = (visits if tree.free else 1) * values ** len(tree.bound)
    own = inner if isinstance(tree, s.OverSets) else 0
    return own + sum(sets_tried(child, size, inner) for child in tree.children)


def _solver_calls(tree: s.Node, signature: Signature, size: int, visits: int = 1) -> float:
    """Infinite if a set quantifier is left inside a block, or a term is too much for a circuit."""
    if not tree.has_sets:
        return 0
    visits = visits if tree.free else 1
    if not isinstance(tree, s.OverSets):
        inner = visits * size ** len(tree.bound)
        return sum(_solver_calls(child, signature, size, inner) for child in tree.children)
    sentences = inner_sentences(tree, signature)
    body, _ = block(with_answers(tree, dict.fromkeys(sentences, True)), signature)
    sums = (x for x in s.subnodes(tree) if isinstance(x, s.Aggregate) and not x.is_count)
    if body.has_sets or any(part.has_sets for part in sums):
        return math.inf
    return min(visits, 10**18) + sum(_solver_calls(part, signature, size) for part in sentences)


def inner_sentences(tree: s.Node, signature: Signature) -> list[s.Formula]:
    """The set quantifiers inside a tree that depend on nothing in it, and have a truth value."""
    found: list[s.Formula] = []
    for child in tree.children:
        if isinstance(child, s.OverSets) and not child.free:
            found += [child] if failure(child, signature) == s.FALSE else []
        elif child.has_sets:
            found += inner_sentences(child, signature)
    return found


def with_answers(tree: s.N, answers: dict[s.Formula, bool]) -> s.N:
    return tree.with_children(
        lambda part: s.Truth(answers[part]) if part in answers else with_answers(part, answers)
    )


def goes_to_solver(tree: s.Node, signature: Signature, size: int) -> bool:
    """Whether a SAT solver should decide its sets, at every value of its free variables."""
    tuples = size ** len(tree.free)
    if (tried := sets_tried(tree, size, tuples)) <= FEW_SETS:
        return False
    calls = _solver_calls(tree, signature, size, tuples)
    return calls <= MOST_SOLVER_CALLS and tried > calls * FEW_SETS


def require_few_sets(tree: s.Node, size: int) -> None:
    def is_within_reach(size: int) -> bool:
        return sets_tried(tree, size, size ** len(tree.free)) <= MOST_SETS

    if not is_within_reach(size):
        largest = max(filter(is_within_reach, range(min(size, 64))), default=0)
        raise TooLarge(
            f"At n = {size:,} this would try more than {MOST_SETS:,} sets one by one; the largest "
            f"size within reach is n = {largest}. Only the native engine's SAT solver goes "
            "further, and it takes no set quantifier that depends on a set of the other kind, and "
            "no set in a sum, max, min or mean."
        )
