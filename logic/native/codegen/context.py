"""What is in sight at a point of the translation."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from limitlaw.logic.language.syntax import Argument, Node
from limitlaw.logic.native.codegen.emitter import INTEGER, Value


@dataclass(frozen=True)
class Word:
    """`variable` ranges over the elements 64 * index + i for the set bits i of `live`."""

    variable: str
    index: Value
    live: Value


@dataclass(frozen=True)
class Context:
    elements: Mapping[str, Value] = field(default_factory=dict)
    #: Values that were worked out before the loop.
    hoisted: Mapping[Node, Value] = field(default_factory=dict)
    word: Word | None = None
    #: The state of the nearest enclosing scope, which its actions share.
    state: Any = None

    def element(self, argument: Argument) -> Value:
        return self.elements[argument] if isinstance(argument, str) else INTEGER(argument)

    def in_lanes(self, tree: Node) -> bool:
        return self.word is not None and self.word.variable in tree.free

    def binding(self, variable: str, element: Value) -> "Context":
        inner = self._forgetting(variable)
        return replace(inner, elements={**self.elements, variable: element}, word=None)

    def scanning(self, word: Word) -> "Context":
        return replace(self._forgetting(word.variable), word=word)

    def _forgetting(self, variable: str) -> "Context":
        kept = {tree: value for tree, value in self.hoisted.items() if variable not in tree.free}
        return replace(self, hoisted=kept)
