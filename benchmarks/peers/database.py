"""Any sentence as one DuckDB query, with loading included.

The SQL comes from the product's normal form, so its quantifiers are already pushed inward.
"""

from itertools import count

import duckdb
import numpy as np

from limitlaw.logic.language import syntax as s
from limitlaw.logic.rewrite.normal_form import conjuncts, normal_form
from limitlaw.structures.layouts import Dense


def evaluate(connection, question, structure):
    connection.register("elements", {"a0": np.arange(structure.size)})
    for name, table in structure.tables.items():
        if isinstance(table, Dense):
            rows = np.indices(table.entries.shape).reshape(table.entries.ndim, -1)
            values = {"value": table.entries.ravel()}
        else:
            rows, values = table.tuples().T, {}
        columns = {f"a{i}": np.ascontiguousarray(column) for i, column in enumerate(rows)}
        connection.register(name, columns | values)
    sql = _sql(normal_form(question.body, question.signature), {}, count())
    return connection.execute(f"SELECT {sql}").fetchall()[0][0]


def connect():
    settings = {"threads": 1, "memory_limit": "4GB", "temp_directory": ""}
    return duckdb.connect(config=settings | {"autoinstall_known_extensions": False})


def _sql(formula, known, numbers):
    """`known` gives the column for each variable and entry in sight."""
    match formula:
        case s.Not(body):
            return f"NOT ({_sql(body, known, numbers)})"
        case s.And(parts) | s.Or(parts):
            word = " AND " if isinstance(formula, s.And) else " OR "
            return word.join(f"({_sql(part, known, numbers)})" for part in parts)
        case s.Equal(left, right):
            return f"{known[left]} = {known[right]}"
        case s.Compare(operator, left, right):
            return f"{known[left]} {operator} {known[right]}"
        case s.Atom(name, (x, y)):
            return f"EXISTS (FROM {name} r WHERE r.a0 = {known[x]} AND r.a1 = {known[y]})"
        case s.Exists(variables, body):
            return f"EXISTS (SELECT 1 {_joined(variables, body, known, numbers)[0]})"
        case s.Counting(_, number, variable, body):
            return f"(SELECT count(*) {_joined((variable,), body, known, numbers)[0]}) >= {number}"
        case s.Path(tail, head, step, start, end):
            steps, inner = _joined((tail, head), step, {}, numbers)
            pairs = f"SELECT {inner[tail]}, {inner[head]} {steps}"
            return (
                f"EXISTS (WITH RECURSIVE steps(a, b) AS ({pairs}),"
                " reach(a, b) AS (SELECT a0, a0 FROM elements UNION"
                " SELECT reach.a, steps.b FROM reach JOIN steps ON reach.b = steps.a)"
                f" FROM reach WHERE a = {known[start]} AND b = {known[end]})"
            )
    raise TypeError(formula)


def _joined(variables, body, known, numbers):
    """FROM and WHERE: a table for each positive atom, and each entry that these variables fix."""
    known = {k: v for k, v in known.items() if set(variables).isdisjoint(getattr(k, "free", [k]))}
    sight, atoms = {*variables, *known}, [p for p in conjuncts(body) if isinstance(p, s.Atom)]
    entries = [p for p in s.subnodes(body) if isinstance(p, s.Entry) and sight.issuperset(p.free)]
    tables, conditions = [], []
    for part in dict.fromkeys(atoms + [entry for entry in entries if entry not in known]):
        alias = f"t{next(numbers)}"
        tables.append(f"{part.name} {alias}")
        known[part] = f"{alias}.value"
        for position, variable in enumerate(part.arguments):
            column = f"{alias}.a{position}"
            conditions.append(f"{known.setdefault(variable, column)} = {column}")
    for variable in variables:
        if variable not in known:
            tables.append(f"elements t{(number := next(numbers))}")
            known[variable] = f"t{number}.a0"
    conditions += [f"({_sql(p, known, numbers)})" for p in conjuncts(body) if p not in atoms]
    return f"FROM {', '.join(tables)} WHERE {' AND '.join(conditions)}", known
