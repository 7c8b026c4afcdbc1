"""The grammar of a model's text, such as `rips(dim=1, of=points(dim=2))`.

An argument stays text, with its brackets balanced: only the model knows whether it is a term, a
word, a file or another model.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from lark import Lark, Token, UnexpectedInput

from limitlaw.errors import LimitlawError, TooLarge

LONGEST_MODEL = 2_000

_GRAMMAR = r"""
start: NAME ("(" (argument ",")* argument? ")")?
argument: [KEYWORD] value
!value: (TEXT | QUOTED | _brackets)+
!_brackets: "(" (TEXT | QUOTED | _brackets | ",")* ")"
NAME: /[\w-]+/
KEYWORD.2: /\w+\s*=/
QUOTED.2: /"[^"]*"|'[^']*'(?=\s*[,)])/
TEXT: /[^(),"\s]+/
%ignore /\s+/
"""


@dataclass(frozen=True)
class ModelText:
    name: str
    positional: tuple[str, ...]
    keywords: Mapping[str, str]


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def parse_model(text: str) -> ModelText:
    """
    >>> parse_model('shuffle("a, b.csv", site, metric=minkowski(p=3))')
    ModelText(name='shuffle', positional=('a, b.csv', 'site'), keywords={'metric': 'minkowski(p=3)'})
    """  # noqa: E501
    if len(text) > LONGEST_MODEL:
        raise TooLarge(f"The model has {len(text):,} characters; the limit is {LONGEST_MODEL:,}.")
    try:
        children: list[Any] = _parser().parse(text).children
    except UnexpectedInput:
        raise LimitlawError(
            f"Cannot read the model {text!r}. Write it like graph(p=1/2)."
        ) from None
    name, *arguments = children
    positional, keywords = [], dict[str, str]()
    for argument in arguments:
        keyword, value = argument.children
        written = _written(text, value.children)
        if keyword is None:
            positional.append(written)
        elif (key := keyword.rstrip("=").strip()) in keywords:
            raise LimitlawError(f"{key} is given twice in {text!r}.")
        else:
            keywords[key] = written
    return ModelText(str(name), tuple(positional), keywords)


def _written(text: str, tokens: list[Token]) -> str:
    if len(tokens) == 1 and tokens[0].type == "QUOTED":
        return tokens[0][1:-1]
    return text[tokens[0].start_pos : tokens[-1].end_pos]
