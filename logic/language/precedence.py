"""The one table of operators, loosest first, that the parser and the printer both read."""

from typing import Literal, NamedTuple


class Level(NamedTuple):
    #: "flat" gathers a whole chain into one node; "none" refuses a chain.
    grouping: Literal["left", "right", "flat", "none", "prefix"]
    operators: tuple[str, ...]


LEVELS = (
    Level("left", ("<->",)),
    Level("right", ("->",)),
    Level("flat", ("or",)),
    Level("flat", ("and",)),
    Level("prefix", ("not",)),
    Level("none", ("<=", ">=", "!=", "<", ">", "=")),
    Level("left", ("+", "-")),
    Level("left", ("*", "/")),
    Level("prefix", ("-",)),
    Level("right", ("^",)),
)

#: Other ways to write an operator or keyword.
SPELLINGS = {
    "↔": "<->",
    "→": "->",
    "|": "or",
    "∨": "or",
    "&": "and",
    "∧": "and",
    "~": "not",
    "!": "not",
    "¬": "not",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "−": "-",
    "∀": "forall",
    "∃": "exists",
}


def level_of(operator: str, *, prefix: bool = False) -> int:
    return next(
        index
        for index, level in enumerate(LEVELS)
        if operator in level.operators and (level.grouping == "prefix") == prefix
    )
