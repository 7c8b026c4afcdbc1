"""Errors in a sentence, shown with the line, a caret and the likely fix."""

import unicodedata

from limitlaw.errors import LimitlawError

_SHOWN = 100


class Word(str):
    """A name or operator that remembers where it was written. It compares as plain text."""

    source: str
    start: int
    width: int

    @classmethod
    def at(cls, text: str, source: str, start: int, width: int | None = None) -> "Word":
        word = cls(text)
        word.source, word.start, word.width = source, start, len(text) if width is None else width
        return word


class SentenceError(LimitlawError):
    """A fault in a formula. `word` is the culprit, and is marked if it came from text."""

    def __init__(self, problem: str, word: str = "") -> None:
        super().__init__(problem, word)
        self.problem, self.word = problem, word

    def __str__(self) -> str:
        if not isinstance(self.word, Word):
            return self.problem
        source, start = self.word.source, self.word.start
        line_start = source.rfind("\n", 0, start) + 1
        line = source[line_start:].partition("\n")[0].rstrip("\r")
        line = "".join(character if character.isprintable() else " " for character in line)
        column = start - line_start
        cut = max(0, column - _SHOWN // 2) if len(line) > _SHOWN else 0
        marked = line[column : min(column + self.word.width, cut + _SHOWN)]
        caret = " " * _width(line[cut:column]) + "^" * max(1, _width(marked))
        number = source.count("\n", 0, start) + 1
        excerpt = line[cut : cut + _SHOWN]
        return f"line {number}, column {column + 1}:\n  {excerpt}\n  {caret}\n{self.problem}"


def _width(text: str) -> int:
    """Columns on a terminal."""
    visible = (character for character in text if not unicodedata.combining(character))
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in visible)
