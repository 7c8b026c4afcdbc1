"""Proofs for every size. No assumption may be false, and nothing that occurs may be refuted."""

import random
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import limitlaw as ll
from limitlaw.api.inputs import as_question
from limitlaw.errors import Stopped
from limitlaw.logic.language import syntax as s
from limitlaw.logic.rewrite.normal_form import normal_form
from limitlaw.logic.semantics.plain import Plain
from limitlaw.logic.solving.classes import class_of
from limitlaw.logic.solving.every_size import proofs, quantified, small_models, theory
from limitlaw.logic.solving.every_size.search import valid_when_large
from limitlaw.runtime.stop import Stop
from tests.brute_force import labelled_structures
from tests.properties import tried
from tests.strategies import KINDS, Formulas, random_structure

MODELS = dict(
    zip(KINDS, ["edge-order", "barcode", "graph", "tournament", "relations(R=2, P=1)"], strict=True)
)


def holds(formula, structure):
    closed = s.Forall(formula.free, formula) if formula.free else formula
    return Plain(structure, Stop()).holds(closed, {})


def about_a_path(formulas):
    step = formulas.formula(("u", "v", "z")[: formulas.rng.choice([2, 2, 3])], 0, 2)
    reached = s.Path("u", "v", step, "x", "y") | formulas.formula(("x", "y"), 0, 0)
    return s.Forall(("x", "z"), formulas.rng.choice([s.Exists, s.Forall])(("y",), reached))


def about_counts(formulas):
    counts = (s.count_of(("z",), formulas.formula((name, "z"), 0, 1)) for name in "xy")
    return s.Exists(("x", "y"), s.Compare(formulas.rng.choice(["<", "="]), *counts))


def random_case(rng, largest=4):
    """A structure, its class, and some sentences that are true of it."""
    kind, size = rng.choice(KINDS), rng.randint(1, largest)
    model, ties = ll.model(MODELS[kind]), kind in KINDS[:2] and rng.random() < 0.5
    if ties or kind not in KINDS[:2]:
        structure = random_structure(rng, kind, size)
    else:
        model = ll.model("iid-distances") if kind == "distances" and rng.random() < 0.3 else model
        structure = ll.sample(model, size, seed=rng.getrandbits(30))
    formulas = Formulas(rng, model.signature, numeric=rng.random() < 0.2)
    sentences = (
        formulas.sentence(),
        rng.choice([about_a_path, about_counts, Formulas.sentence])(formulas),
    )
    drawn = [as_question(sentence, model.signature) for sentence in sentences]
    defined = (q for q in drawn if proofs.failure(q.body, q.signature) == s.FALSE)
    true = [q if holds(q.body, structure) else q.about(~q.body) for q in defined]
    return structure, class_of(model, size, ties), true


def assumptions_are_true(rng):
    structure, within, true = random_case(rng, 3)
    prover = proofs.Prover(true, within, Stop())
    for formula in (*prover.axioms, *prover.principles[:12], *prover.principles[-4:]):
        assert holds(formula, structure), formula


def what_occurs_is_not_refuted(rng):
    structure, within, true = random_case(rng)
    prover = proofs.Prover(true, within, Stop())
    prover.principles = rng.sample(prover.principles, min(len(prover.principles), 3))
    assert prover.by_axioms(structure.size, 3, 20_000) is None


def witnesses_suffice(rng):
    structure, _, true = random_case(rng, 5)
    for question in true:
        needed = small_models.witnesses_needed(normal_form(question.body, question.signature))
        for size in range(1, structure.size):
            subsets = map(np.array, combinations(range(structure.size), size))
            assert size < needed or any(
                holds(question.body, structure.restricted(x)) for x in subsets
            )


test_every_assumption_is_true_in_finite_structures = tried(20, 100)(assumptions_are_true)
test_what_holds_in_a_structure_is_never_contradictory = tried(4, 12)(what_occurs_is_not_refuted)
test_the_witnesses_keep_a_sentence_true_in_a_substructure = tried(40, 200)(witnesses_suffice)


@pytest.mark.parametrize(
    "text", ["permutation", "mapping", "tree", "regular", "ordered(edge-order)", "intervals"]
)
def test_what_is_assumed_of_a_model_is_true_of_its_samples(text):
    model = ll.model(text)
    prover = proofs.Prover([], class_of(model, 4), Stop())
    sample = ll.sample(model, 6 if text == "regular" else 4, seed=1)
    assert all(holds(formula, sample) for formula in (*prover.axioms, *prover.principles[:6]))


def proved_sentences_hold(rng, seconds=0.5):
    """Whether a random implication was proved. If so, it is held to other means."""
    kind = rng.choice(KINDS)
    model, ties = ll.model(MODELS[kind]), kind in KINDS[:2] and rng.random() < 0.5
    formulas = Formulas(rng, model.signature)
    sentence, given = formulas.sentence(), formulas.sentence() if rng.random() < 0.5 else s.TRUE
    result = ll.verify(sentence, model, "all", given=given, ties=ties, timeout=seconds)
    if (start := result.valid_from) is None:
        assert result.rows[-1].verdict != "valid"
        return False
    claim = as_question(s.Implies(given, sentence), model.signature).body
    assert (result.rows[-1].verdict == "valid") == (start == 0)
    assert start == 0 or not ll.verify(claim, model, start - 1, ties=ties)
    assert ll.verify(claim, model, [start, max(start, len(result.rows) - 1)], ties=ties)
    for size in range(start, 3 if kind == "relations" else 4):
        assert all(holds(claim, structure) for structure, _ in labelled_structures(model, size))
    sample = random_structure(rng, kind, 9) if ties else ll.sample(model, 9, seed=1)
    assert holds(claim, sample)
    return True


@pytest.mark.slow
def test_what_is_proved_agrees_with_fixed_sizes_and_enumeration():
    assert sum(proved_sentences_hold(random.Random(seed)) for seed in range(12)) >= 3


def _ties_forgotten(within, signature, laws=theory.laws):
    return laws(replace(within, ties=False), signature)


def _unguarded(variables, guard, term, attained=theory._attained):
    return (principle.conclusion for principle in attained(variables, guard, term))


def _one_element_more(self, size, at_least=quantified.Quantified.at_least):
    return at_least(self, size + 1)


def _one_witness_less(formula, needed=small_models.witnesses_needed):
    return needed(formula) - 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("owner", "name", "fault", "check"),
    [
        (theory, "laws", _ties_forgotten, assumptions_are_true),
        (theory, "_attained", _unguarded, assumptions_are_true),
        (theory, "_step", lambda *_: s.TRUE, assumptions_are_true),
        (quantified, "shape", lambda _, names, __: len(names), what_occurs_is_not_refuted),
        (quantified.Quantified, "at_least", _one_element_more, what_occurs_is_not_refuted),
        (small_models, "witnesses_needed", _one_witness_less, witnesses_suffice),
    ],
)
def test_a_planted_fault_is_caught(monkeypatch, owner, name, fault, check):
    monkeypatch.setattr(owner, name, fault)
    with pytest.raises(AssertionError):
        for seed in range(200):
            check(random.Random(seed))


def proof_of(sentence, model, stop=None, **options):
    model = ll.model(model)
    question = as_question(sentence, model.signature)
    return valid_when_large(question, model, stop or Stop(), 60, **options)


def test_a_proof_for_large_sizes_names_where_it_starts():
    assert proof_of("mutual_pair", "edge-order").valid_from == 2
    assert proof_of("farthest_mutual", "edge-order") is None
    assert proof_of("mutual_pair", "points") is None


def test_a_stop_from_outside_is_not_a_mere_failure_to_prove():
    (stop := Stop()).set("interrupt")
    with pytest.raises(Stopped):
        proof_of("mutual_pair", "edge-order", stop)
