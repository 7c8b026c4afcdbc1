"""Finding a predicate's direct route to `exists x. P(x)`, however the sentence is spelled."""

from dataclasses import dataclass
from typing import Literal

from limitlaw.logic.language.question import Question
from limitlaw.logic.language.syntax import Atom, Exists, Not
from limitlaw.logic.language.vocabulary import Shortcut
from limitlaw.logic.rewrite.normal_form import normal_form
from limitlaw.structures.models.model import Model


@dataclass(frozen=True)
class Route:
    shortcut: Shortcut
    #: The sentence says that no element satisfies the predicate.
    negated: bool


def find_route(
    question: Question, model: Model, size: int, purpose: Literal["count", "sample"]
) -> Route | None:
    # The normal form takes the structure to be non-empty, and every term to be defined.
    if size == 0 or not question.predicates or question.body.has_arithmetic:
        return None
    body = normal_form(question.body, question.signature)
    match body.body if isinstance(body, Not) else body:
        case Exists((variable,), Atom(name, arguments)) if arguments == (variable,):
            offered = (s for p in question.predicates if p.name == name for s in p.shortcuts)
            for shortcut in offered:
                if getattr(shortcut, purpose) is not None and shortcut.applies(model, size):
                    return Route(shortcut, isinstance(body, Not))
    return None
