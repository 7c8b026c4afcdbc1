"""From the place where parsing failed to the likely fix."""

import re

from lark import UnexpectedInput, UnexpectedToken

from limitlaw.errors import suggestion
from limitlaw.logic.language.diagnostics import SentenceError, Word

#: Habits from other languages, tried on the text around the fault.
_HABITS = {
    r"==": "Equality is a single =.",
    r"&&": "Write and, or a single &.",
    r"\|\|": "Write or, or a single |.",
    r"<=>|[⇔⟺⟷]": "Write <-> for if and only if.",
    r"=>": "Write -> for implication, or >= for at least.",
    r"[⇒⟹⟶⊃]": "Write -> for implication.",
    r"\bxor\b|⊕": "Write not (... <-> ...) for exactly one of two.",
    r"=<": "Write <= for at most.",
    r"<>|/=|~=": "Write != for not equal.",
    r"\*\*": "Write ^ for a power.",
    r"\\/|/\\": "Write and, or.",
    r"\\[a-zA-Z]+": "Write keywords without a backslash: forall, exists, and, or, not.",
    r"['`‘’“”]": 'Put a label in straight double quotes, as in "Paris".',
    r'"(?![^"\n]*")': "This quote is never closed.",
    r"(?<![\w)])\.\d+|(?<![\w.])\d+\.(?!\d)": "A number has digits on both sides of its dot: 0.5.",
    r"(exists|∃)\s*!": "Write exists=1 for exactly one.",
}
_WORDS = {"implies": "->", "iff": "<->", "all": "forall", "some": "exists", "for": "forall"}
_SPELLED_OUT = ("forall", "exists", "distinct", "and", "or", "not", "let")
_OPEN_QUANTIFIER = r"(forall|exists|∀|∃)[<>=≤≥\w\s,']*$"
#: Forms that bind variables, by the text from their start to the fault.
_UNFINISHED = {
    r"(exists|∃)\s*[<>=≤≥]+\s*$": "Count with a whole number, or write count(x. ...) >= k.",
    r"\bcount\s*\([\w\s,']*$": "A count has the form count(x, y. ...).",
    r"\b(sum|max|min|mean)\s*\([\w\s,']*$": "It has the form sum(x, y. ... if ...).",
    r"\bpath\s*\[[\w\s,']*$": "A path has the form path[u, v. E(u,v)](x, y).",
}
_COMPARISONS = ("<", "<=", "=", "!=", ">=", ">", "≤", "≥", "≠")


def explain_syntax_error(source: str, error: UnexpectedInput) -> SentenceError:
    token = error.token if isinstance(error, UnexpectedToken) else None
    expected = set(error.expected) if isinstance(error, UnexpectedToken) else set()
    if token is not None and token.type == "$END":
        start, found = token.end_pos or 0, ""
    else:
        start = error.pos_in_stream or 0
        found = source[start] if token is None else str(token)
    problem = f"Did not expect {found[:40]!r} here." if found else "The formula ends too soon."
    advice = _advice(source, start, found, expected)
    return SentenceError(f"{problem} {advice}".strip(), Word.at(found, source, start))


def _advice(source: str, start: int, found: str, expected: set[str]) -> str:
    near = max(0, start - 12)
    for pattern, advice in _HABITS.items():
        matches = re.compile(pattern).finditer(source, near, start + 200)
        if found and any(match.start() <= start < match.end() for match in matches):
            return advice
    before = re.sub(r'"(?:[^"\\\n]|\\.)*"|#.*', " ", source[:start])
    previous = re.findall(r"(?<![\w.])([^\W\d]\w*)\s+$", before[-60:])
    for word in (*previous, found):
        meant = _WORDS.get(word.lower())
        guess = f" Did you mean {meant}?" if meant else suggestion(word, _SPELLED_OUT)
        if len(word) > 1 and guess and word not in _SPELLED_OUT:
            return guess.strip()
    if not source[: start + len(found)].strip():
        return "Give a sentence, such as: exists x. forall y. meets(x,y)"
    for pattern, advice in _UNFINISHED.items():
        if re.search(pattern, before[-200:]):
            return advice
    if ("DOT" in expected or not expected) and re.search(_OPEN_QUANTIFIER, before[-200:]):
        return "List the variables with commas and end them with a dot: forall x, y. ..."
    if found in _COMPARISONS and "AND" in expected:
        return "Comparisons do not chain. Write a < b and b < c."
    if re.search(r"\bif\s+$", before[-60:]):
        return "Write if A then B as A -> B."
    if re.search(r"\blet\b[^;=]*$", before[-200:]):
        return "A definition has the form: let name(x,y) := ...;"
    for opening, closing in ("()", "[]"):
        unclosed = before.count(opening) - before.count(closing)
        if unclosed > 0 and found in ("", ";") and "NUMBER" not in expected:
            return f"Add the missing {closing}."
        if unclosed <= 0 and found == closing:
            return f"It closes nothing; remove it or add the {opening}."
    if found == ";":
        return "Only a definition ends with ;."
    if found == "." and not source[start + 1 :].strip():
        return "A sentence does not end with a dot."
    if "AND" not in expected:
        if "NUMBER" in expected:
            return "A formula or a term belongs here."
        return "A name belongs here." if "NAME" in expected else ""
    if len(re.findall(r"\blet\b", before)) > before.count(";"):
        return "End each definition with ; and then give the sentence."
    return "Is an operator missing before it, such as and, or *?"
