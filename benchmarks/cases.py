"""The sentences that the engine is timed on, each as a user would write it."""

from typing import NamedTuple

import numpy as np
from numba import njit

import limitlaw as ll
from benchmarks.timing import seconds
from limitlaw.logic.language.checker import check
from limitlaw.logic.native.engine import compile_question
from limitlaw.runtime.kernels import TRUE, call
from limitlaw.runtime.stop import Stop


class Case(NamedTuple):
    #: Also the name of each hand-written peer.
    name: str
    model: str
    size: int
    #: None for a sentence of the catalogue.
    text: str | None = None
    #: One of the six that the headline ratios cover, at `size`.
    headline: bool = False

    @property
    def sentence(self):
        return self.text or self.name


POPULAR = "exists x. exists>=4 y. nearest(y,x)"
MUTUAL_SHARE = "count(x. exists y. nearest(x,y) and nearest(y,x)) / n"
CLOSED_TRIPLE = (
    "let closed(x,y,z) := forall w. w = x or w = y or w = z or"
    " (d(x,y) < d(x,w) and d(x,z) < d(x,w));"
    " exists distinct x, y, z. closed(x,y,z) and closed(y,x,z) and closed(z,x,y)"
)

CASES = (
    Case("farthest_mutual", "edge-order", 100, headline=True),
    Case("popular", "edge-order", 100, POPULAR, True),
    Case("triangle_first", "edge-order", 50, headline=True),
    Case("mutual_pair", "edge-order", 100),
    Case("shortest_two_touch", "edge-order", 100),
    Case("meets_all", "barcode", 1000, headline=True),
    Case("no_nesting", "barcode", 1000),
    Case("none_isolated", "barcode", 1000, "forall x. exists y. y != x and meets(x,y)"),
    Case("one_holds_all", "barcode", 1000, "exists x. forall y. x = y or inside(y,x)"),
    Case(
        "diameter_two",
        "graph(p=sqrt(2*log(n)/n))",
        200,
        "forall x, y. x = y or E(x,y) or exists z. E(x,z) and E(z,y)",
        True,
    ),
    Case(
        "third_lacks",
        "graph(p=1/2)",
        100,
        "forall distinct x, y, z. exists w. E(x,w) and E(y,w) and not E(z,w)",
        True,
    ),
    Case("triangle_free", "graph(p=2/n)", 1000),
    Case("connected", "graph(p=log(n)/n)", 1000),
)


def drawn(model, size, how_many):
    return [ll.model(model).draw(size, key, Stop()) for key in range(how_many)]


@njit
def _call_all(addresses, frames, rounds):
    for _ in range(rounds):
        for position in range(len(frames)):
            call(addresses[position], frames[position])


class Product:
    """The compiled sentence on each structure, called from native code as `estimate` calls it."""

    def __init__(self, sentence, structures):
        question = check(sentence, structures[0].signature)
        program = compile_question(question, structures[0])
        self.calls = [program.bind(structure, Stop()) for structure in structures]
        self.answers = [bound() == TRUE for bound in self.calls]
        self.addresses = np.array([bound.address for bound in self.calls])
        self.frames = np.array([bound.frame.ctypes.data for bound in self.calls])

    def seconds(self, first=None):
        """The mean time on the first so many structures."""
        addresses, frames = self.addresses[:first], self.frames[:first]
        return each_round(lambda rounds: _call_all(addresses, frames, rounds)) / len(frames)


def each_round(run):
    """The time of one round, with enough rounds in a call to hide the cost of calling."""
    run(0)
    once = seconds(lambda: run(1), 0.03)
    rounds = int(1e-3 / once)
    return seconds(lambda: run(rounds), 0.1) / rounds if rounds else once
