"""Translating a plan's formulas and terms to LLVM.

A formula becomes a branch for one element, or a mask for a word of them. A term becomes one key,
or a lane of keys if it has the word's variable.
"""

from dataclasses import replace

from llvmlite import ir

from limitlaw.logic.language.syntax import (
    And,
    Arithmetic,
    Atom,
    Compare,
    Entry,
    Equal,
    Formula,
    Iff,
    Node,
    Not,
    Number,
    Or,
    Size,
    Truth,
)
from limitlaw.logic.native.codegen import loops, memos, numbers, scopes, tables
from limitlaw.logic.native.codegen.context import Context, Translator
from limitlaw.logic.native.codegen.numbers import Approximate
from limitlaw.logic.native.planning import plan as p
from limitlaw.logic.rewrite.derived import Code, Edge, Fails, Ordered
from limitlaw.runtime.emitter import (
    ALL,
    BIT,
    INTEGER,
    RANK,
    REAL,
    Block,
    Value,
)


class PlanTranslator(Translator):
    def branch(self, formula: Formula, context: Context, yes: Block, no: Block) -> None:
        emit = self.emit
        match formula:
            case _ if formula in context.hoisted:
                emit.cbranch(context.hoisted[formula], yes, no)
            case Not(body):
                self.branch(body, context, no, yes)
            case And(parts) | Or(parts):
                for part in parts:
                    following = emit.append_basic_block()
                    ways = (following, no) if isinstance(formula, And) else (yes, following)
                    self.branch(part, context, *ways)
                    emit.position_at_end(following)
                emit.branch(yes if isinstance(formula, And) else no)
            case p.Loop():
                loops.translate(self, formula, context, yes, no)
            case _:
                emit.cbranch(self.truth(formula, context), yes, no)

    def truth(self, formula: Formula, context: Context) -> Value:
        emit = self.emit
        match formula:
            case _ if formula in context.hoisted:
                return context.hoisted[formula]
            case Truth(value):
                return BIT(value)
            case Atom():
                return tables.read(self, formula, context)
            case Equal(left, right) | Ordered(left, right):
                operator = "=" if isinstance(formula, Equal) else "<="
                return emit.compare(operator, context.element(left), context.element(right))
            case Compare() | Fails():
                return self._comparison(formula, context)
            case Iff(left, right):
                return emit.not_(emit.xor(self.truth(left, context), self.truth(right, context)))
            case p.Recall():
                return memos.recall(self, formula, context)
            case p.Possibly() | p.Sieve():
                return BIT(1)
            case p.Unvisited(element):
                return emit.not_(emit.test_bit(context.state.visited, context.element(element)))
            case p.Enough():
                return scopes.enough(self, formula, context)
            case p.Action():
                return context.state.act(self, formula, context)
        assert isinstance(formula, Not | And | Or | p.Loop), formula
        outcome, (yes, after) = emit.variable(BIT(0)), emit.blocks(2)
        self.branch(formula, context, yes, after)
        emit.position_at_end(yes)
        emit.store(BIT(1), outcome)
        emit.enter(after)
        return emit.load(outcome)

    def mask(self, formula: Formula, context: Context) -> Value:
        emit, word = self.emit, context.word
        assert word is not None
        match formula:
            case _ if not context.in_lanes(formula):
                return emit.sext(self.truth(formula, replace(context, word=None)), INTEGER)
            case Atom():
                return tables.read(self, formula, context)
            case Equal(left, right):
                other = right if left == word.variable else left
                return tables.only(emit, context.element(other), word.index)
            case Ordered(low, high):
                if high == word.variable:
                    return loops.from_element(emit, context.element(low), word.index)
                past = emit.add(context.element(high), INTEGER(1))
                return emit.not_(loops.from_element(emit, past, word.index))
            case Compare() | Fails():
                lanes = self._comparison(formula, context)
                return emit.zext(emit.bitcast(lanes, ir.IntType(self.target.lanes)), INTEGER)
            case Not(body):
                return emit.not_(self.mask(body, context))
            case Iff(left, right):
                return emit.not_(emit.xor(self.mask(left, context), self.mask(right, context)))
            case And(parts) | Or(parts):
                join, bits = (
                    (emit.and_, ALL) if isinstance(formula, And) else (emit.or_, INTEGER(0))
                )
                for part in parts:
                    bits = join(bits, self.mask(part, context))
                return bits
            case p.Recall():
                return memos.recall(self, formula, context)
            case p.Possibly():
                return memos.possibly(self, formula, context)
            case p.Unvisited():
                return emit.not_(emit.read(context.state.visited, word.index))
            case p.Across():
                return emit.not_(scopes.uncovered(self, formula, context))
            case p.Sieve():
                return scopes.uncovered(self, formula, context)
        raise TypeError(f"no mask for {formula!r}")

    def _comparison(self, formula: Compare | Fails, context: Context) -> Value:
        if isinstance(formula, Fails):
            value = self.key(formula.term, context)
            return self.emit.fcmp_unordered("uno", value, value)
        sides = self.key(formula.left, context), self.key(formula.right, context)
        return self.emit.compare(formula.operator, *sides)

    def key(self, term: Node, context: Context) -> Value:
        emit = self.emit
        if not context.in_lanes(term):
            context = replace(context, word=None)
        match term:
            case _ if term in context.hoisted:
                return context.hoisted[term]
            case Entry():
                return tables.read(self, term, context)
            case Number(text):
                return REAL(float(text))
            case Code(number):
                return RANK(number)
            case Size():
                return emit.sitofp(emit.size, REAL)
            case Arithmetic():
                return self._approximate(term, context).value
            case Edge(inner, upper):
                move = emit.fadd if upper else emit.fsub
                return move(*emit.alike(*self._approximate(inner, context)))
            case p.Recall():
                return memos.recall(self, term, context)
            case p.SoFar():
                return context.state.so_far(emit)
            case p.Total():
                return scopes.total(self, term, context)
            case p.Best():
                return scopes.best(self, term, context)
        raise TypeError(f"no key for {term!r}")

    def _approximate(self, term: Node, context: Context) -> Approximate:
        if isinstance(term, Arithmetic):
            operands = []
            for operand in term.operands:
                number = self._approximate(operand, context)
                given = not isinstance(operand, Arithmetic)
                operands.append(numbers.as_operand(self.emit, number) if given else number)
            return numbers.calculate(self.emit, term.operator, *operands)
        key = self.key(term, context)
        if isinstance(term, Entry) and self.target.signature[term.name].inexact:
            return Approximate(key, tables.error_bound(self, term, key, context))
        return Approximate(key, REAL(0.0))

    def hoisting(self, trees: tuple[Node, ...], variable: str, context: Context) -> Context:
        hoisted = dict(context.hoisted)

        def visit(tree: Node, as_formula: bool) -> None:
            steady = variable not in tree.free and p.is_pure(tree)
            # Arithmetic is left to LLVM, because its error bound is wanted too.
            if steady and not isinstance(tree, Arithmetic) and tree not in hoisted:
                hoisted[tree] = (self.truth if as_formula else self.key)(tree, context)  # type: ignore[arg-type]
            elif tree not in hoisted and not isinstance(tree, p.Scope | p.Possibly):
                for child in tree.children:
                    visit(child, isinstance(tree, Not | And | Or | Iff))

        for tree in trees:
            visit(tree, True)
        return replace(context, hoisted=hoisted)
