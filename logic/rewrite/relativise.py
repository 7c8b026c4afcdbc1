"""Relativisation: asking a question of the substructure that a formula picks out."""

from dataclasses import replace

from limitlaw.logic.language.syntax import (
    Aggregate,
    And,
    Arithmetic,
    Atom,
    Compare,
    Counting,
    Entry,
    Equal,
    Exists,
    Forall,
    Formula,
    Iff,
    Implies,
    Member,
    N,
    Not,
    Number,
    Or,
    OverSets,
    Path,
    Size,
    Text,
    Truth,
    count_of,
    substitute,
    unknown,
)


def relativise(tree: N, variable: str, kept: Formula) -> N:
    """`tree` with every bound variable ranging over the values of `variable` that satisfy `kept`.

    It holds in a structure just when `tree` holds in that substructure, provided that `tree` uses
    no computed predicate: those would have to be computed afresh.

    >>> from limitlaw.logic.language.parser import parse
    >>> relativise(parse("forall y. exists z. R(y,z)"), "x", parse("P(x)"))
    <forall y. P(y) -> exists z. P(z) and R(y,z)>
    """
    inner = tree.with_children(lambda child: relativise(child, variable, kept))
    guards = tuple(substitute(kept, {variable: name}) for name in tree.bound)
    match inner:
        case Size():
            return count_of((variable,), kept)  # type: ignore[return-value]
        case Forall():
            premise = guards[0] if len(guards) == 1 else And(guards)
            return inner.with_children(lambda body: Implies(premise, body))
        case Exists() | Counting() | Path():
            return inner.with_children(lambda body: And((*guards, body)))  # type: ignore[return-value]
        case Aggregate():
            return replace(inner, body=And((*guards, inner.body)))
        case Truth() | Atom() | Equal() | Compare() | Not() | And() | Or() | Implies() | Iff():
            return inner
        case OverSets() | Member():
            return inner  # nothing asks whether another element is a member
        case Entry() | Number() | Text() | Arithmetic():
            return inner
    raise unknown(tree)
