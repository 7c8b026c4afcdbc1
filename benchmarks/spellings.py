"""Random equivalent spellings of each sentence, and how much slower the worst one is.

A time is that of one whole sample, on whichever route the spelling takes. Name sentences to run
only those.
"""

import argparse
import random
import time
from dataclasses import replace
from itertools import count
from statistics import median

import limitlaw as ll
from benchmarks.cases import CLOSED_TRIPLE, MUTUAL_SHARE, POPULAR
from benchmarks.timing import duration, print_table, ratio
from limitlaw.logic.language import syntax as s
from limitlaw.logic.language.checker import check
from limitlaw.logic.rewrite.normal_form import pairwise_distinct
from limitlaw.logic.sampling import SamplingJob
from limitlaw.runtime.stop import Stop

ORDER, BARS, SPARSE = ("edge-order", 2000), ("barcode", 20_000), ("graph(p=3/n)", 20_000)
SENTENCES = {
    "farthest_mutual": ("farthest_mutual", *ORDER),
    "popular": (POPULAR, *ORDER),
    "triangle_first": ("triangle_first", *ORDER),
    "shortest_two_touch": ("shortest_two_touch", *ORDER),
    "mutual_share": (MUTUAL_SHARE, *ORDER),
    "closed_triple": (CLOSED_TRIPLE, *ORDER),
    "three_shortest": (
        "exists distinct a, b, c, e. forall distinct u, v. d(u,v) = d(a,b) or d(u,v) = d(b,c) or"
        " d(u,v) = d(c,e) or (d(u,v) > d(a,b) and d(u,v) > d(b,c) and d(u,v) > d(c,e))",
        *ORDER,
    ),
    "three_in_turn": (
        "let next(a,b,x,y) := d(a,b) < d(x,y) and"
        " not exists u, v. d(a,b) < d(u,v) and d(u,v) < d(x,y);"
        " exists distinct a, b, c, e. (forall distinct u, v. d(a,b) <= d(u,v)) and"
        " next(a,b,b,c) and next(b,c,c,e)",
        *ORDER,
    ),
    "no_ties": (
        "forall x, y, u, v. x != y and d(x,y) = d(u,v) -> (x = u and y = v) or (x = v and y = u)",
        "edge-order",
        200,
    ),
    "meets_all": ("meets_all", *BARS),
    "maximal_bars": ("count(x. not exists y. inside(x,y))", *BARS),
    "diameter_two": (
        "forall x, y. x = y or E(x,y) or exists z. E(x,z) and E(z,y)",
        "graph(p=sqrt(2*log(n)/n))",
        500,
    ),
    "triangle_free": ("triangle_free", *SPARSE),
    "next_to_a_leaf": ("count(x. exists y. E(x,y) and forall z. E(y,z) -> z = x)", *SPARSE),
    "two_steps": ("count(x, y. x != y and exists z. E(x,z) and E(z,y))", *SPARSE),
    "isolated_points": ("count(x. forall y. x = y or d(x,y) > sqrt(1/n))", "points", 5000),
}
#: A spelling is given up after this many seconds.
PATIENCE = 1.0
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
_MIRROR = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


class Speller:
    """Applies a random law of logic at some of a tree's nodes."""

    def __init__(self, rng, signature):
        self.rng, self.signature, self.names = rng, signature, (f"t{i}" for i in count())

    def spelled(self, tree):
        tree = tree.with_children(self.spelled)
        ways = list(self.ways(tree))
        return self.rng.choice(ways) if ways and self.rng.random() < 0.3 else tree

    def shuffled(self, items):
        return tuple(self.rng.sample(items, len(items)))

    def ways(self, tree):
        match tree:
            case s.Atom(name, arguments) | s.Entry(name, arguments):
                if self.signature[name].symmetric:
                    yield replace(tree, arguments=arguments[::-1])
            case s.Compare(operator, left, right):
                yield s.Compare(_MIRROR[operator], right, left)
                yield ~s.Compare(_OPPOSITE[operator], left, right)
                if operator in ("<=", ">="):
                    yield s.Compare(operator[0], left, right) | s.Compare("=", left, right)
                if operator in ("<", ">"):
                    yield s.Compare(operator + "=", left, right) & s.Compare("!=", left, right)
                if operator == "=":
                    yield s.Compare("<=", left, right) & s.Compare(">=", left, right)
            case s.And(parts) | s.Or(parts):
                dual = s.Or if isinstance(tree, s.And) else s.And
                yield type(tree)(self.shuffled(parts))
                yield ~dual(tuple(~part for part in parts))
                yield from self.prenex(tree)
            case s.Implies(premise, conclusion):
                yield ~premise | conclusion
                yield s.Implies(~conclusion, ~premise)
            case s.Exists() | s.Forall():
                yield from self.quantified(tree)
            case s.Counting(">=", number, variable, body):
                yield s.Compare(">", s.count_of((variable,), body), s.Number(str(number - 1)))
                yield ~s.Counting("<=", number - 1, variable, body)
                names = tuple(next(self.names) for _ in range(number))
                copies = (s.substitute(body, {variable: name}) for name in names)
                yield s.Exists(names, s.And(tuple(copies)), True)
            case s.Aggregate(_, variables, body) if tree.is_count:
                yield s.count_of(self.shuffled(variables), body)
                tuples = s.Arithmetic("^", (s.Size(), s.Number(str(len(variables)))))
                yield s.Arithmetic("-", (tuples, s.count_of(variables, ~body)))
                if len(variables) > 1:
                    yield s.Aggregate("sum", variables[:1], s.TRUE, s.count_of(variables[1:], body))

    def prenex(self, tree):
        for part in tree.parts:
            if isinstance(part, s.Exists | s.Forall) and not part.distinct:
                names = {name: next(self.names) for name in part.variables}
                inner = s.substitute(part.body, names)
                parts = tuple(inner if other is part else other for other in tree.parts)
                yield type(part)(tuple(names.values()), type(tree)(parts))

    def quantified(self, tree):
        variables, body, some = tree.variables, tree.body, isinstance(tree, s.Exists)
        yield replace(tree, variables=self.shuffled(variables))
        yield ~(s.Forall if some else s.Exists)(variables, ~body, tree.distinct)
        if tree.distinct:
            apart = s.And(pairwise_distinct(variables))
            yield type(tree)(variables, apart & body if some else s.Implies(apart, body))
            return
        if len(variables) > 1:
            yield type(tree)(variables[:1], type(tree)(variables[1:], body))
        if some:
            yield s.Compare(">", s.count_of(variables, body), s.Number("0"))
        elif len(variables) == 1:
            yield s.Compare("=", s.count_of(variables, body), s.Size())
        match body:
            case s.Implies(guard, s.Compare("<=", left, right)) if not some:
                if set(variables).isdisjoint(left.free):
                    yield s.Compare("<=", left, s.Aggregate("min", variables, guard, right))
            case s.Compare("<=", left, right) if not some:
                if set(variables).isdisjoint(right.free):
                    yield s.Compare("<=", s.Aggregate("max", variables, s.TRUE, left), right)


def sample_seconds(tree, model, size, patience=PATIENCE):
    """The time of a sample, and the first outcomes with their route."""
    job = SamplingJob(check(str(tree), model.signature), model, size, 1, route="auto")
    job.warm_up(Stop())
    with Stop(patience) as stop:
        work, wanted = job.start(stop), 2
        while True:
            began = time.process_time()
            finished, batch = work(range(wanted))
            took = time.process_time() - began
            if finished < wanted or took > 0.02:
                return took / max(1, finished), job.route_name, batch.outcomes[: min(2, finished)]
            wanted *= 4


def measure(name, spellings, seed):
    text, model, size = SENTENCES[name]
    model = ll.model(model)
    tree = check(text, model.signature).body
    own, route, outcomes = sample_seconds(tree, model, size)
    speller, slower = Speller(random.Random(f"{name} {seed}"), model.signature), {}
    for _ in range(spellings):
        spelling = speller.spelled(tree)
        took, other_route, others = sample_seconds(spelling, model, size)
        assert other_route != route or (others == outcomes[: len(others)]).all(), str(spelling)
        slower[str(spelling)] = took / own
    return own, slower


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--spellings", type=int, default=12)
    parser.add_argument("--seed", type=int, default=2)
    options, rows = parser.parse_args(), []
    for name in options.names or SENTENCES:
        own, slower = measure(name, options.spellings, options.seed)
        for spelling, times in slower.items():
            if times > 3:
                print(f"{name}, {ratio(times)} times as long: {spelling}", flush=True)
        figures = duration(own), ratio(median(slower.values())), ratio(max(slower.values()))
        rows.append((f"`{name}`", f"`{SENTENCES[name][1]}`", f"{SENTENCES[name][2]:,}", *figures))
    print_table(["sentence", "model", "n", "one sample", "median", "worst"], rows)


if __name__ == "__main__":
    main()
