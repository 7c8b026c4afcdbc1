"""Named sentences and terms, for `check` to ask together."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from limitlaw.api.inputs import Sentence, as_tree, text_of
from limitlaw.errors import LimitlawError, TooLarge
from limitlaw.logic.language.parser import parse
from limitlaw.logic.language.syntax import Node

#: A single sentence has no name.
Family = Mapping[str | None, Node]

MOST_NAMES = 1_000
#: Outside quotes and comments, the language has a colon only in `:=`.
_HEADING = re.compile(r'^[ \t]*([^\s:"#][^:"#\n]*):(?!=)', re.MULTILINE)


def as_family(asked: Sentence | Mapping[str, Sentence]) -> Family:
    """From a mapping, from `@FILE` with a `name: sentence` on each line, or from one sentence."""
    if isinstance(asked, str) and asked.startswith("@"):
        text = text_of(asked)
        if not _HEADING.search(text):
            return {None: parse(text)}
        named: list[tuple[str, Sentence]] = list(_entries(text))
    elif isinstance(asked, Mapping):
        named = [(str(name), sentence) for name, sentence in asked.items()]
    else:
        return {None: as_tree(asked)}
    if not named:
        raise LimitlawError("There is nothing to check; name at least one sentence or term.")
    if len(named) > MOST_NAMES:
        raise TooLarge(f"There are {len(named):,} sentences; the limit is {MOST_NAMES:,}.")
    family: dict[str | None, Node] = {}
    for name, sentence in named:
        if name in family:
            raise LimitlawError(f"Two sentences are named {name}. Give each a name of its own.")
        with naming(name):
            family[name] = as_tree(sentence)
    return family


def _entries(text: str) -> Iterator[tuple[str, str]]:
    """An entry runs until the next name. Definitions before the first are shared by all.

    Each keeps its line and column in the file, for messages.
    """
    headings = list(_HEADING.finditer(text))
    first, ends = headings[0].start(), [heading.start() for heading in headings[1:]]
    for heading, end in zip(headings, [*ends, len(text)], strict=True):
        padding = "\n" * text.count("\n", first, heading.start()) + " " * len(heading[0])
        yield heading[1].strip(), text[:first] + padding + text[heading.end() : end]


@contextmanager
def naming(name: str | None) -> Iterator[None]:
    """Say in an error which of several sentences it is about."""
    try:
        yield
    except LimitlawError as error:
        if name is None:
            raise
        raise LimitlawError(f"In {name}: {error}") from None
