"""Reading atoms and entries in LLVM, through their tables' layouts."""

from limitlaw.logic.language.syntax import Atom, Entry
from limitlaw.logic.native.codegen.context import Context, Translator
from limitlaw.runtime.emitter import INTEGER, Emitter, Value


def _place(tree: Atom | Entry, context: Context) -> tuple[list[Value], Value | None]:
    """The elements; or those beside the word's variable, and the word's index."""
    if context.word is None or not context.in_lanes(tree):
        return list(map(context.element, tree.arguments)), None
    others = (argument for argument in tree.arguments if argument != context.word.variable)
    return list(map(context.element, others)), context.word.index


def read(translator: Translator, tree: Atom | Entry, context: Context) -> Value:
    """One bit or key, or a word of them if the tree has the word's variable."""
    emit, (access, table) = translator.emit, translator.table(tree.name)
    elements, word = _place(tree, context)
    if word is None:
        return access.read(table, elements)
    assert context.word is not None
    entries = access.read_word(table, elements, word)
    oriented = translator.target.signature[tree.name].oriented
    if oriented and tree.arguments[-1] != context.word.variable:
        # A column of a tournament is the complement of its row, off the diagonal.
        return emit.not_(emit.or_(entries, only(emit, elements[0], word)))
    return entries


def error_bound(translator: Translator, entry: Entry, key: Value, context: Context) -> Value:
    (access, table), (elements, word) = translator.table(entry.name), _place(entry, context)
    return access.error_bound(table, elements, key, word)


def only(emit: Emitter, element: Value, word: Value) -> Value:
    """The bit of `element` if it lies in this word."""
    here = emit.compare("=", emit.word_of(element), word)
    return emit.select(here, emit.bit_of(element), INTEGER(0))
