"""Joining the comparisons of one pair of terms: `a < b or a = b` is `a <= b`.

Exactly one of <, = and > holds of two numbers, with or without their error bounds.
"""

from limitlaw.logic.language.syntax import FALSE, TRUE, And, Compare, Formula, Or, Term

_OUTCOMES = {"<": "<", "<=": "<=", "=": "=", "!=": "<>"}
_MIRROR = str.maketrans("<>", "><")


def joined_comparisons(junction: And | Or) -> list[Formula]:
    """Its parts, with one comparison for each pair of terms. They use < <= = != only."""
    parts: list[Formula] = []
    seen: dict[tuple[Term, Term], tuple[int, set[str]]] = {}
    for part in junction.parts:
        if not isinstance(part, Compare):
            parts.append(part)
            continue
        pair, outcomes = (part.left, part.right), _OUTCOMES[part.operator]
        if pair[::-1] in seen:
            pair, outcomes = pair[::-1], outcomes.translate(_MIRROR)
        if pair not in seen:
            seen[pair] = len(parts), set(outcomes)
            parts.append(part)
            continue
        place, before = seen[pair]
        both = (
            before.intersection(outcomes) if isinstance(junction, And) else before.union(outcomes)
        )
        seen[pair], parts[place] = (place, both), _comparison(both, *pair)
    return parts


def _comparison(outcomes: set[str], left: Term, right: Term) -> Formula:
    match "".join(sorted(outcomes)):
        case "":
            return FALSE
        case "<=>":
            return TRUE
        case "<>":
            return Compare("!=", left, right)
        case ">":
            return Compare("<", right, left)
        case "=>":
            return Compare("<=", right, left)
        case operator:
            return Compare(operator, left, right)
