"""Any first-order sentence as one z3 problem with quantifiers, with loading included.

Elements are bit-vectors and tables are decision trees. The product's own z3 engine grounds every
quantifier instead, and refuses these sizes.
"""

import numpy as np
import z3

from limitlaw.logic.language import syntax as s
from limitlaw.logic.rewrite.normal_form import normal_form
from limitlaw.structures.signature import Sort


class OutOfMemory(Exception):
    pass


def evaluate(question, structure):
    body = normal_form(question.body, question.signature)
    width = structure.size.bit_length()
    sentence = _text(body, f"(_ BitVec {width})", f"(_ bv{structure.size} {width})")
    lines = []
    for symbol in structure.signature.symbols:
        relation = symbol.sort is Sort.RELATION
        parameters = " ".join(f"(a{i} (_ BitVec {width}))" for i in range(symbol.arity))
        tree = _tree(structure[symbol.name], 0, width, relation)
        result = "Bool" if relation else "(_ BitVec 32)"
        lines.append(f"(define-fun {symbol.name} ({parameters}) {result} {tree})")
    solver = z3.Solver()
    try:
        solver.from_string("\n".join([*lines, f"(assert {sentence})"]))
        verdict = solver.check()
    except z3.Z3Exception as error:
        raise OutOfMemory if "memory" in str(error) else error from None
    if verdict == z3.unknown:
        raise OutOfMemory if "memory" in solver.reason_unknown() else NotImplementedError
    return verdict == z3.sat


def _tree(entries, axis, width, relation, start=0):
    if entries.min() == entries.max():
        value = entries.flat[0]
        return str(value).lower() if relation else f"(_ bv{value} 32)"
    if len(entries) == 1:
        return _tree(np.asarray(entries[0]), axis + 1, width, relation)
    half = len(entries) // 2
    low = _tree(entries[:half], axis, width, relation, start)
    high = _tree(entries[half:], axis, width, relation, start + half)
    return f"(ite (bvult a{axis} (_ bv{start + half} {width})) {low} {high})"


def _text(tree, sort, size):
    parts = " ".join(_text(child, sort, size) for child in tree.children)
    match tree:
        case s.Atom(name, arguments) | s.Entry(name, arguments):
            return f"({name} {' '.join(arguments)})"
        case s.Equal(left, right):
            return f"(= {left} {right})"
        case s.Compare(operator):
            name = {"<": "bvult", "<=": "bvule", "=": "=", "!=": "distinct"}[operator]
            return f"({name} {parts})"
        case s.Not() | s.And() | s.Or():
            return f"({type(tree).__name__.lower()} {parts})"
        case s.Exists(variables):
            bound = " ".join(f"({name} {sort})" for name in variables)
            guards = " ".join(f"(bvult {name} {size})" for name in variables)
            return f"(exists ({bound}) (and {guards} {parts}))"
        case s.Counting(_, number, variable, body):
            copies = tuple(f"{variable}__{i}" for i in range(number))
            each = s.And(tuple(s.substitute(body, {variable: copy}) for copy in copies))
            apart = (s.Not(s.Equal(a, b)) for a in copies for b in copies if a < b)
            return _text(s.Exists(copies, s.And((each, *apart))), sort, size)
    raise NotImplementedError
