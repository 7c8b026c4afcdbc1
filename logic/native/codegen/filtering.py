"""Comparing arithmetic for a word of elements without working out every error bound.

The rounding error of a polynomial is at most a small share of its value with every sign made
positive: the floating-point filter of computational geometry. Sides that differ by more than that
are compared as they are, and the few elements that come closer go to the full rules, one by one.
"""

from dataclasses import dataclass

from llvmlite import ir

from limitlaw.logic.language.syntax import Arithmetic, Compare, Node
from limitlaw.logic.native.codegen.context import Context, Translator
from limitlaw.logic.native.codegen.numbers import Real, Reals
from limitlaw.logic.rewrite.derived import Edge
from limitlaw.logic.semantics.rounding import ROUNDING
from limitlaw.runtime.emitter import INTEGER, Value

#: A size whose share covers an underflow.
_LEAST = 2.0**-960


def is_filtered(comparison: Compare, context: Context) -> bool:
    return any(_arithmetic_in(side, context) is not None for side in comparison.children)


def _arithmetic_in(side: Node, context: Context) -> Arithmetic | None:
    term = side.term if isinstance(side, Edge) else side
    varies = context.in_lanes(term) and side not in context.hoisted
    return term if varies and isinstance(term, Arithmetic) else None


def filtered_mask(translator: Translator, comparison: Compare, context: Context) -> Value:
    emit, word = translator.emit, context.word
    assert word is not None

    def bits(lanes: Value) -> Value:
        return emit.zext(emit.bitcast(lanes, ir.IntType(translator.target.lanes)), INTEGER)

    rough = _Rough(translator, context, share=4 * ROUNDING * comparison.length)
    sides, sizes = [], []
    for side in comparison.children:
        if (term := _arithmetic_in(side, context)) is None:
            sides.append(Real(emit, translator.key(side, context)))
        else:
            value, size = rough(term)
            sides.append(value)
            sizes.append(size)
    left, right = sides
    apart = abs(left - right) > sum(sizes[1:], sizes[0]) * rough.share
    outcome = emit.variable(bits(emit.compare(comparison.operator, left.llvm, right.llvm)))
    close = emit.variable(emit.and_(word.live, emit.not_(bits(apart.llvm))))
    with emit.repeat_while(lambda: emit.nonzero(emit.load(close))):
        pending = emit.load(close)
        element = emit.lowest_element(word.index, pending)
        truth = translator.truth(comparison, context.binding(word.variable, element))
        emit.write_bit(outcome, emit.and_(element, INTEGER(63)), truth)
        emit.store(emit.and_(pending, emit.sub(pending, INTEGER(1))), close)
    return emit.load(outcome)


@dataclass(frozen=True)
class _Rough:
    translator: Translator
    context: Context
    share: float

    def __call__(self, term: Node) -> tuple[Real, Real]:
        """The value, and a size of which `share` exceeds its error bound."""
        reals, varies = Reals(self.translator.emit), self.context.in_lanes
        match term:
            case Arithmetic("-" | "abs" as operator, (operand,)) if varies(term):
                value, size = self(operand)
                return -value if operator == "-" else abs(value), size
            case Arithmetic("+" | "-" | "*" as operator, (left, right)) if varies(term):
                (a, size_a), (b, size_b) = self(left), self(right)
                if operator == "*":
                    return a * b, size_a * size_b + _LEAST
                return a + b if operator == "+" else a - b, size_a + size_b
            case Arithmetic("/", (left, right)) if varies(left) and not varies(right):
                (a, size_a), (b, error) = self(left), self.translator.operand(right, self.context)
                least = reals.where(error * 2.0 < abs(b), abs(b), 0.0)
                factor = reals.apply("divide", abs(b) + error * (4 / self.share), least)
                factor = reals.apply("divide", factor, least)
                return reals.apply("divide", a, b), size_a * factor + _LEAST
        value, error = self.translator.number(term, self.context)
        if isinstance(error.llvm, ir.Constant) and error.llvm.constant == 0:
            return value, abs(value)
        return value, abs(value) + error * (4 / self.share)
