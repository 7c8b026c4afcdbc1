"""Random sentences that lean towards the fragment, and away from the probabilities 0 and 1."""

from limitlaw.api.inputs import as_question
from limitlaw.logic.language import syntax as s
from limitlaw.logic.language.parser import parse
from tests.logic.deriving import exhaustive
from tests.strategies import Formulas

#: The largest size of each model that `exhaustive` goes through in some milliseconds.
LARGEST = {
    "barcode": 5,
    "edge-order": 4,
    "graph(p=1/3)": 4,
    "tournament": 4,
    "relations(R=2, P=1, p=1/3)": 2,
    "permutation": 4,
}
#: Conditions that few tuples can meet at once, on x or on x and y.
_ANCHORS = {
    "distances": [
        "forall u, v. d(u,v) <= d(x,y)",
        "x != y and forall distinct u, v. d(x,y) <= d(u,v)",
    ],
    "barcode": [
        "forall u. birth(x) <= birth(u)",
        "forall u. death(x) <= death(u)",
        "(forall u. birth(u) <= birth(x)) and forall u. death(y) <= death(u)",
        "exists=1 u. death(x) < death(u)",
    ],
    "graph": ["forall u. u = x or E(x,u) and forall v. v = x or not E(u,v)"],
    "tournament": ["forall u. u = x or E(x,u)", "exists=1 u. E(u,x)"],
    "relations": ["P(x) and forall u. P(u) -> u = x"],
    "permutation": ["forall u. value(x) <= value(u)", "forall u. position(u) <= position(x)"],
}


def open_question(rng, model, draw):
    """The first of a few tries whose value is not the same on all structures of a small size."""
    for _ in range(8):
        question = as_question(draw(rng, model.signature), model.signature)
        if exhaustive.mean(question.body, model, min(3, LARGEST[str(model)])) not in (0, 1):
            break
    return question


def sentence(rng, signature):
    formulas = Formulas(rng, signature, path=False)
    match rng.randrange(4):
        case 0:
            return formulas.formula((), 2, 3)
        case 1:
            body = formulas.formula(("x", "y", "z"), 0, 2)
            for name in "zyx":
                body = rng.choice([s.Exists, s.Forall])((name,), body)
            return body
    anchor = parse(rng.choice(_ANCHORS[signature.kind]))
    inner = formulas.quantified(anchor.free, rng.choice([1, 1, 2]), 2)
    return s.Exists(anchor.free, anchor & inner)


def count(rng, signature):
    formulas, variables = Formulas(rng, signature, path=False), ("x", "y")[: rng.choice([1, 2])]
    return s.count_of(variables, formulas.formula(variables, 1, 2))
