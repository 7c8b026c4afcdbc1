"""The small-model property of sentences of the form exists^k forall*, after Bernays and
Schönfinkel: such a sentence stays true in every substructure that keeps its k witnesses.
"""

import math
from functools import cache

from limitlaw.logic.language import syntax as s


def witnesses_needed(formula: s.Formula) -> float:
    """How many elements keep a normal form true in a substructure. Infinite if no bound is known.

    >>> from limitlaw.logic.language.parser import parse
    >>> witnesses_needed(parse("exists x, y. E(x,y) and not exists z. E(x,z) and E(y,z)"))
    2
    >>> witnesses_needed(parse("not exists x. not exists y. E(x,y)"))
    inf
    """

    @cache
    def needed(part: s.Node, true: bool) -> float:
        match part:
            case s.Truth() | s.Atom() | s.Equal():
                return 0
            case s.Compare():
                local = s.Compare | s.Arithmetic | s.Entry | s.Number
                return 0 if all(isinstance(x, local) for x in s.subnodes(part)) else math.inf
            case s.Not(body):
                return needed(body, not true)
            case s.And(parts) | s.Or(parts):
                each = [needed(x, true) for x in parts]
                return sum(each) if isinstance(part, s.And) == true else max(each, default=0)
            case s.Iff(left, right):
                return max(needed(left, x) + needed(right, x == true) for x in (True, False))
            case s.Exists(variables, body) if true:
                return len(variables) + needed(body, True)
            case s.Counting(">=", number, _, body) if true:
                return number * (1 + needed(body, True))
            case s.Exists(body=body) | s.Counting(">=", body=body) if not needed(body, False):
                return 0
        return math.inf

    return needed(formula, True)
