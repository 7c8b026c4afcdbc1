"""Translating a loop: a scan that filters a word of elements at a time, or a walk along a list.

A loop that finds the stop flag set is skipped. That empties every loop in turn without unwinding,
and the kernel then discards whatever answer came out.
"""

from dataclasses import dataclass
from functools import reduce

from limitlaw.logic.language.syntax import And, Atom, Compare, Not
from limitlaw.logic.native.codegen import lists, scopes
from limitlaw.logic.native.codegen.context import Context, Translator, Word
from limitlaw.logic.native.codegen.emitter import ALL, BIT, INTEGER, Block, Emitter, Value
from limitlaw.logic.native.planning import plan as p


def from_element(emit: Emitter, element: Value, word: Value) -> Value:
    """The bits of this word for the elements from `element` on."""
    offset = emit.extreme(True, emit.sub(element, emit.shl(word, INTEGER(6))), INTEGER(0))
    return emit.select(emit.less(offset, INTEGER(64)), emit.shl(ALL, offset), INTEGER(0))


@dataclass(frozen=True)
class _Walk:
    """What a scan and a list walk share. Each stores an element, then goes to `body`."""

    translator: Translator
    loop: p.Loop
    context: Context
    first: Value
    last: Value
    element: Value
    body: Block
    found: Block
    exhausted: Block


def translate(
    translator: Translator, loop: p.Loop, context: Context, found: Block, exhausted: Block
) -> None:
    emit = translator.emit
    emit.go_on_if(emit.not_(emit.is_stopped()), exhausted)
    lows, highs = map(context.element, loop.lows), map(context.element, loop.highs)
    first = reduce(lambda a, b: emit.extreme(True, a, b), lows, INTEGER(0))
    last = reduce(lambda a, b: emit.extreme(False, a, b), highs, emit.sub(emit.size, INTEGER(1)))
    if loop.lows and loop.highs:
        emit.go_on_if(emit.compare("<=", first, last), exhausted)
    context = translator.hoisting(loop.stages, loop.variable, context)
    body, resume = emit.blocks(2)
    walk = _Walk(
        translator, loop, context, first, last, emit.variable(first), body, found, exhausted
    )

    listing = lists.listing(translator, loop, context)
    if listing is None:
        scan_on = _scan(walk, None)
        emit.position_at_end(resume)
        emit.branch(scan_on)
    elif listing.usable is None:
        list_on = _follow(walk, listing)
        emit.position_at_end(resume)
        emit.branch(list_on)
    else:
        by_list, by_scan = emit.blocks(2)
        emit.cbranch(listing.usable, by_list, by_scan)
        emit.position_at_end(by_list)
        list_on = _follow(walk, listing)
        emit.position_at_end(by_scan)
        scan_on = _scan(walk, listing.scanned_words)
        emit.position_at_end(resume)
        emit.cbranch(listing.usable, list_on, scan_on)

    emit.position_at_end(body)
    inner = context.binding(loop.variable, emit.load(walk.element))
    match loop.tests:
        case (*earlier, Compare() | Atom() | Not(Atom()) as final, p.Add(())):
            # Adding the last test's outcome saves a branch that is hard to predict.
            counted = emit.append_basic_block()
            translator.branch(And(tuple(earlier)), inner, counted, resume)
            emit.position_at_end(counted)
            outcome = emit.zext(translator.truth(final, inner), INTEGER)
            emit.cbranch(inner.state.add_ones(emit, outcome), found, resume)
        case _:
            translator.branch(And(loop.tests), inner, found, resume)


def _follow(walk: _Walk, listing: lists.Listing) -> Block:
    """Walk the list; return the block that takes its next element."""
    emit, loop = walk.translator.emit, walk.loop
    position, following = emit.variable(INTEGER(0)), emit.append_basic_block()
    emit.enter(following)
    emit.go_on_if(emit.less(emit.load(position), listing.length), walk.exhausted)
    element = emit.read_element(listing.elements, emit.increase(position))
    emit.store(element, walk.element)
    if loop.lows or loop.highs:
        outside = emit.or_(emit.less(element, walk.first), emit.less(walk.last, element))
        emit.go_on_if(emit.not_(outside), following)
    inner = walk.context.binding(loop.variable, element)
    walk.translator.branch(And(loop.stages), inner, walk.body, following)
    return following


def _scan(walk: _Walk, scanned_words: Value | None) -> Block:
    """Scan the words from first to last; return the block that takes the next element."""
    translator, loop = walk.translator, walk.loop
    emit, one_word = translator.emit, translator.target.capacity <= 64
    whole = scopes.whole_words(translator, loop, walk.context)
    index = emit.variable(INTEGER(0) if one_word else emit.word_of(walk.first))
    pending = emit.variable(emit.shl(ALL, emit.and_(walk.first, INTEGER(63))))
    each_word, take, following, advance = emit.blocks(4)

    emit.enter(each_word)
    word = emit.load(index)
    is_last = BIT(1) if one_word else emit.compare("=", word, emit.word_of(walk.last))
    last_bits = emit.lshr(ALL, emit.and_(emit.not_(walk.last), INTEGER(63)))
    live = emit.and_(emit.load(pending), emit.select(is_last, last_bits, ALL))
    if scanned_words is not None:
        emit.increase(scanned_words)
    for position, stage in enumerate(loop.stages):
        if position:
            emit.go_on_if(emit.nonzero(live), advance)
        context = walk.context.scanning(Word(loop.variable, word, live))
        live = emit.and_(live, translator.mask(stage, context))
    if whole is None:
        emit.store(live, pending)
        emit.cbranch(emit.nonzero(live), take, advance)
    else:
        finished = whole(walk.context.scanning(Word(loop.variable, word, live)))
        emit.cbranch(finished, walk.found, advance)

    emit.position_at_end(take)
    bits = emit.load(pending)
    emit.store(emit.lowest_element(emit.load(index), bits), walk.element)
    emit.store(emit.and_(bits, emit.sub(bits, INTEGER(1))), pending)
    emit.branch(walk.body)

    emit.position_at_end(following)
    emit.cbranch(emit.nonzero(emit.load(pending)), take, advance)

    emit.position_at_end(advance)
    if one_word:
        emit.branch(walk.exhausted)
    else:
        emit.store(ALL, pending)
        was_last = emit.compare("=", emit.increase(index), emit.word_of(walk.last))
        emit.cbranch(was_last, walk.exhausted, each_word)

    return following
