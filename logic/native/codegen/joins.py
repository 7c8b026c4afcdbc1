"""Translating the lists that a search builds: a loop's candidates, and a relation turned round."""

from dataclasses import dataclass, replace

from limitlaw.logic.native.codegen import memos
from limitlaw.logic.native.codegen.context import Context, Listing, Translator
from limitlaw.logic.native.planning import plan as p
from limitlaw.logic.rewrite.canonical import shape
from limitlaw.runtime.emitter import INTEGER, RANK, Value
from limitlaw.structures.layouts import words_for

#: An inverse is given up for a scan if it has more pairs than this for each element, or in all.
_PAIRS_EACH, _MOST_PAIRS = 64, 1 << 30


def gathered(translator: Translator, source: p.Gathered, context: Context) -> Listing:
    emit = translator.emit
    site = len(emit.unit.slots)
    visited = emit.array(("visited", site), INTEGER, words_for)
    found = emit.array(("gathered", site), RANK, lambda size: size)
    state = memos.Frontier(visited, found, emit.variable(INTEGER(0)))
    translator.run(source.body, replace(context, state=state))
    length = emit.load(state.length)
    with emit.counting(length) as index:
        emit.store(INTEGER(0), emit.at(visited, emit.word_of(emit.read_element(found, index))))
    return Listing(found, length)


@dataclass(frozen=True)
class _Chains:
    """A linked list for each element. Cells are numbered from 1, and 0 ends a list."""

    heads: Value
    links: Value
    elements: Value
    used: Value
    room: Value

    def act(self, translator: Translator, pair: p.Emit, context: Context) -> Value:
        emit, (row, element) = translator.emit, map(context.element, pair.elements)
        cell = emit.add(emit.increase(self.used), INTEGER(1))
        emit.store(emit.trunc(element, RANK), emit.at(self.elements, cell))
        emit.store(emit.read(self.heads, row), emit.at(self.links, cell))
        emit.store(emit.trunc(cell, RANK), emit.at(self.heads, row))
        return self.is_full(translator)

    def is_full(self, translator: Translator) -> Value:
        return translator.emit.compare("=", translator.emit.load(self.used), self.room)


def inverse(translator: Translator, source: p.Inverse, context: Context) -> Listing:
    """The lists of all rows are built together, when the first is wanted."""
    emit, key = translator.emit, shape(source.body, {}, translator.target.signature)

    def cells(size: int) -> int:
        return 1 + min(size * _PAIRS_EACH, _MOST_PAIRS)

    progress = emit.array(("progress", key), INTEGER, lambda _: 2)
    room = emit.extreme(False, emit.mul(emit.size, INTEGER(_PAIRS_EACH)), INTEGER(_MOST_PAIRS))
    heads = emit.array(("heads", key), RANK, lambda size: size + 1)
    links, elements = (emit.array((name, key), RANK, cells) for name in ("links", "linked"))
    chains = _Chains(heads, links, elements, emit.at(progress, 1), room)
    with emit.if_then(emit.compare("!=", emit.load(progress), memos.epoch(emit)), likely=False):
        emit.store(memos.epoch(emit), progress)
        emit.store(INTEGER(0), chains.used)
        emit.fill_words(heads, emit.lshr(emit.add(emit.size, INTEGER(1)), INTEGER(1)), 0)
        translator.run(source.body, Context(state=chains))
    first = emit.read_element(heads, context.element(source.row))
    usable = emit.not_(chains.is_full(translator))
    return Listing(elements, INTEGER(0), usable, first=first, links=links)
