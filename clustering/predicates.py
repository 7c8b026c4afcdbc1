"""What clustering adds to the logic."""

from limitlaw.logic.vocabulary import Definition, Predicate

ENTRIES: tuple[Definition | Predicate, ...] = ()
