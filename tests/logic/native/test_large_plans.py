"""Plans that are meant for large structures, run on small ones in every layout."""

from dataclasses import replace
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from limitlaw.logic.language import syntax as s
from limitlaw.logic.language.checker import check
from limitlaw.logic.native import engine
from limitlaw.logic.native.codegen import lists
from limitlaw.logic.native.planning import pipeline, plan
from tests.logic.native.test_cliffs import LEFT_OUT, SORTED, tied
from tests.logic.native.test_native import as_lists, outcome
from tests.logic.native.test_sources import WALKS, presorted
from tests.strategies import COMPARISONS, Formulas, generators, random_structure
from tests.structures.lazy.test_layout import keyed, written_out

IDIOMS = [*LEFT_OUT, *SORTED, *WALKS]
IDIOMS += [
    "(forall distinct u, v. d(x,y) <= d(u,v)) and"
    " not exists u, v. d(x,y) < d(u,v) and d(u,v) < d(y,z)",
    "(forall u, v. d(x,y) >= d(u,v)) and not exists u, v. d(x,y) > d(u,v) and d(u,v) > d(y,z)",
    "count(y. d(x,y) > 0.5 and not nearest(y,x)) = n - 1 or count(u, v. d(u,v) <= d(x,u)) = n^2",
]


def for_large(*arguments):
    return replace(pipeline.target_for(*arguments), capacity=4096)


def assert_agree_when_large(tree, structures, stored=lambda same: same):
    with (
        patch.object(engine, "target_for", for_large),
        patch.object(plan, "COUNTS_BEFORE_SORTING", 1),
        patch.multiple(lists, _SHORT=2, _SCANS_BEFORE_SORTING=0),
    ):
        for structure in structures:
            question = check(tree, structure.signature, allow_free=True)
            native = outcome(question, structure, "native")
            assert native == outcome(question, stored(structure), "plain"), f"{tree} on {structure}"
    engine._compiled.cache_clear()


def varied(tree, rng):
    """The tree with a few comparisons and quantifiers changed, and its meaning with them."""
    tree = tree.with_children(lambda child: varied(child, rng))
    if isinstance(tree, s.Compare) and rng.random() > 0.75:
        return replace(tree, operator=rng.choice(COMPARISONS))
    if isinstance(tree, s.Exists | s.Forall) and rng.random() > 0.8:
        return replace(tree, distinct=not tree.distinct)
    return tree


def check_distances(rng, layout, idiom):
    seeds = [(size, rng.randrange(100)) for size in (2, 5, 6)]
    structures = {
        "stored": lambda: [tied(*seed, rng.choice([3, 9, 90])) for seed in seeds],
        "presorted": lambda: [presorted(*seed, rng.choice([-1, 4, 99])) for seed in seeds],
        "keyed": lambda: [keyed(*seed, valued=True)[0] for seed in seeds],
    }[layout]()
    signature = structures[0].signature
    if idiom:
        tree = varied(check(rng.choice(IDIOMS), signature, allow_free=True).body, rng)
    else:
        tree = Formulas(rng, signature, numeric=rng.random() > 0.6).formula(("x",), 3, 4)
    assert_agree_when_large(tree, structures, written_out if layout == "keyed" else lambda x: x)


def check_others(rng, kind):
    structures = [as_lists(random_structure(rng, kind, size)) for size in (1, 5, 7)]
    formulas = Formulas(rng, structures[0].signature, numeric=rng.random() > 0.4)
    assert_agree_when_large(formulas.formula(("x",), 3, 4), structures)


@pytest.mark.slow
@settings(max_examples=25)
@given(generators, st.sampled_from(["stored", "presorted", "keyed"]), st.booleans())
def test_distances(rng, layout, idiom):
    check_distances(rng, layout, idiom)


@pytest.mark.slow
@settings(max_examples=15)
@given(generators, st.sampled_from(["graph", "relations", "barcode"]))
def test_sparse_relations_and_bars(rng, kind):
    check_others(rng, kind)
