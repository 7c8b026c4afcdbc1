"""Testing, reading and iterating tables in LLVM, through their layouts."""

from collections.abc import Callable

from limitlaw.logic.language.syntax import Argument, Atom, Entry
from limitlaw.logic.native.codegen.context import Context
from limitlaw.logic.native.codegen.emitter import INTEGER, RANK, REAL, Emitter, Value
from limitlaw.logic.native.planning.plan import Target
from limitlaw.structures.signature import Sort


def _row_number(emit: Emitter, arguments: tuple[Argument, ...], context: Context) -> Value:
    number = INTEGER(0)
    for argument in arguments[:-1]:
        number = emit.add(emit.mul(number, emit.size), context.element(argument))
    return number


def _lane_last(tree: Atom | Entry, context: Context) -> tuple[Argument, ...]:
    turned = context.word is not None and context.word.variable in tree.arguments[:-1]
    return tree.arguments[::-1] if turned else tree.arguments


def read_entry(
    emit: Emitter, target: Target, entry: Entry, context: Context, table: str = "table"
) -> Value:
    """One key, or a lane of them if the entry has the word's variable. `table` may be "error"."""
    kind = REAL if target.signature[entry.name].sort is Sort.VALUE else RANK
    arguments = _lane_last(entry, context)
    start = emit.mul(_row_number(emit, arguments, context), emit.size)
    row = emit.at(emit.array((table, entry.name, 0), kind), start)
    if context.word is not None and context.in_lanes(entry):
        return emit.read_lanes(row, emit.shl(context.word.index, INTEGER(6)), target.lanes)
    return emit.read(row, context.element(arguments[-1]))


def bit_row(emit: Emitter, target: Target, atom: Atom, context: Context) -> Value:
    """The row of bits that the atom's last argument, or the word's variable, runs along."""
    words = emit.words if target.capacity > 64 else INTEGER(1)
    start = emit.mul(_row_number(emit, _lane_last(atom, context), context), words)
    return emit.at(emit.array(("table", atom.name, 0), INTEGER), start)


def atom_word(emit: Emitter, target: Target, atom: Atom, context: Context) -> Value:
    assert context.word is not None
    bits = emit.read(bit_row(emit, target, atom, context), context.word.index)
    if target.signature[atom.name].oriented and atom.arguments[-1] != context.word.variable:
        own = only(emit, context.element(atom.arguments[-1]), context.word.index)
        return emit.not_(emit.or_(bits, own))
    return bits


def only(emit: Emitter, element: Value, word: Value) -> Value:
    """The bit of `element` if it lies in this word."""
    here = emit.compare("=", emit.word_of(element), word)
    return emit.select(here, emit.bit_of(element), INTEGER(0))


def adjacency_list(emit: Emitter, name: str, element: Value) -> tuple[Value, Value]:
    """Its address and length."""
    offsets = emit.at(emit.array(("table", name, 0), INTEGER), element)
    start, end = emit.read(offsets, 0), emit.read(offsets, 1)
    return emit.at(emit.array(("table", name, 1), RANK), start), emit.sub(end, start)


def atom_holds(emit: Emitter, target: Target, atom: Atom, context: Context) -> Value:
    last = context.element(atom.arguments[-1])
    if atom.name not in target.lists:
        return emit.test_bit(bit_row(emit, target, atom, context), last)
    targets, length = adjacency_list(emit, atom.name, context.element(atom.arguments[0]))
    place = leading(emit, length, lambda index: emit.less(emit.read_element(targets, index), last))
    found = emit.variable(emit.less(place, length))
    with emit.if_then(emit.load(found)):
        emit.store(emit.compare("=", emit.read_element(targets, place), last), found)
    return emit.load(found)


def leading(emit: Emitter, length: Value, passes: Callable[[Value], Value]) -> Value:
    """How many indices pass a test that the first ones pass, by binary search."""
    low, high = emit.variable(INTEGER(0)), emit.variable(length)
    with emit.repeat_while(lambda: emit.less(emit.load(low), emit.load(high))):
        middle = emit.lshr(emit.add(emit.load(low), emit.load(high)), INTEGER(1))
        passed = passes(middle)
        emit.store(emit.select(passed, emit.add(middle, INTEGER(1)), emit.load(low)), low)
        emit.store(emit.select(passed, emit.load(high), middle), high)
    return emit.load(low)
