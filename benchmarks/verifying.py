"""The time to prove two theorems about edge orders, with and without symmetry breaking."""

import time

import limitlaw as ll
from benchmarks.timing import duration, print_table, ratio, seconds
from limitlaw.api.inputs import as_question
from limitlaw.errors import Stopped
from limitlaw.logic.solving.verification import find_model, negated
from limitlaw.runtime.stop import Stop

NO_TRIANGLE = """
let joined(x,y) := x != y and not exists z. d(x,z) < d(x,y) and d(y,z) < d(x,y);
not exists x, y, z. joined(x,y) and joined(y,z) and joined(z,x)"""
THEOREMS = [
    ("mutual_pair", "mutual_pair", (6, 12, 24)),
    ("no triangle in the relative neighbourhood graph", NO_TRIANGLE, (6, 10, 20)),
]
PATIENCE = 15


def prove(sentence, size, stop, break_symmetry):
    model = ll.model("edge-order")
    question = negated(as_question(sentence, model.signature))
    assert find_model(question, model, size, stop, break_symmetry=break_symmetry) is None


def row(name, sentence, size):
    broken = seconds(lambda: prove(sentence, size, Stop(), True))
    began, above = time.process_time(), ""
    try:
        with Stop(PATIENCE) as stop:
            prove(sentence, size, stop, False)
    except Stopped:
        above = "over "
    unbroken = time.process_time() - began
    gain = above + ratio(unbroken / broken)
    return name, size, duration(broken), above + duration(unbroken), gain


def main():
    print("CPU time to ground and prove.\n")
    print_table(
        ["Sentence", "n", "verify", "Without symmetry breaking", "Ratio"],
        [row(name, sentence, size) for name, sentence, sizes in THEOREMS for size in sizes],
    )


if __name__ == "__main__":
    main()
