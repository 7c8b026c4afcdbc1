"""What is in sight at a point of a formula that is being checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from limitlaw.logic.language.diagnostics import SentenceError
from limitlaw.logic.language.syntax import TRUE, Argument, Entry, Node, Size, Term, Text


@dataclass(frozen=True)
class Closure:
    parameters: tuple[str, ...]
    body: Node
    definitions: Mapping[str, "Closure"]
    built_in: bool = False
    #: A formula or term of the same sort, which takes its place in a trial.
    stand_in: Node = TRUE


@dataclass(frozen=True)
class Scope:
    variables: Mapping[str, Argument] = field(default_factory=dict)
    definitions: Mapping[str, Closure] = field(default_factory=dict)
    #: Those of the variables that stand for sets.
    sets: frozenset[str] = frozenset()
    #: The definition being expanded, if any.
    within: str | None = None
    rename: bool = False
    in_built_in: bool = False
    depth: int = 0
    #: A definition is being checked by itself, so those that it uses need no expanding.
    trial: bool = False


def defines_a_term(name: str, scope: Scope) -> bool:
    return name in scope.definitions and isinstance(scope.definitions[name].stand_in, Term)


def stand_in_for(tree: Node) -> Node:
    if not isinstance(tree, Term):
        return TRUE
    return tree.source if isinstance(tree.source, Entry | Text) else Size()


def not_an_element(name: str) -> SentenceError:
    uses = f"Write {name}(x) for membership, and count(x. {name}(x)) for its size."
    return SentenceError(f"{name} is a set. {uses}", name)
