"""What clustering adds to the logic: each linkage's outliers and heights, and named sentences."""

from dataclasses import replace
from functools import partial
from types import ModuleType

from numpy.typing import ArrayLike

from limitlaw.clustering.hierarchical import batches, complete_chance, single_chance
from limitlaw.clustering.hierarchical.linkage import link
from limitlaw.logic.language.vocabulary import Definition, Predicate, Shortcut
from limitlaw.runtime.stop import Stop
from limitlaw.structures.models.edge_orders import EdgeOrder
from limitlaw.structures.models.model import LARGEST_SIZE, Model
from limitlaw.structures.structure import Structure
from limitlaw.structures.table import Table


def _outlier_table(method: str, structure: Structure, stop: Stop) -> ArrayLike:
    return link(structure, method, stop).is_outlier


def _height_table(method: str, structure: Structure, stop: Stop) -> ArrayLike | Table:
    if method == "single" and structure.tables["d"].access.minimax is not None:
        table, fill = structure.tables["d"].minimax(stop)
        fill()
        return table
    return link(structure, method, stop).cophenetic(stop)


def _deciding_tie(method: str, structure: Structure, stop: Stop) -> str | None:
    return link(structure, method, stop).tie


def _is_uniform_order(largest: int, model: Model, size: int) -> bool:
    return model.without_values == EdgeOrder() and 1 <= size <= largest


def _shortcuts(exact_name: str, chance: ModuleType) -> tuple[Shortcut, ...]:
    countable = partial(_is_uniform_order, chance.LARGEST_EXACT)
    return (
        Shortcut(exact_name, countable, count=chance.exact_chance),
        Shortcut(
            "shortest edges only",
            partial(_is_uniform_order, LARGEST_SIZE),
            sample=chance.bind_sampler,
            memory=chance.sampler_memory,
        ),
    )


def _outlier(method: str) -> Predicate:
    return Predicate(
        f"{method}_outlier",
        1,
        ("d",),
        partial(_outlier_table, method),
        f"x is still alone just below the root of the {method}-linkage dendrogram.",
        needs_values=method in ("average", "ward"),
        kernel=partial(batches.bind_outliers, method),
        # Ties never change the heights of single linkage.
        caveat=None if method == "single" else partial(_deciding_tie, method),
    )


def _height(method: str) -> Predicate:
    return replace(
        _outlier(method),
        name=f"{method}_height",
        arity=2,
        build=partial(_height_table, method),
        summary=f"The height at which x and y first share a cluster under {method} linkage.",
        scale_of="d",
        symmetric=True,
        irreflexive=True,
        kernel=partial(batches.bind_heights, method),
    )


PREDICATES = (
    replace(
        _outlier("single"),
        definition="exists w. w != x and (forall t. t != x -> d(x,w) <= d(x,t)) and "
        "forall t. path[a, b. d(a,b) <= d(x,w)](x, t)",
        shortcuts=_shortcuts("connectedness integral", single_chance),
    ),
    replace(_outlier("complete"), shortcuts=_shortcuts("chain on unseen edges", complete_chance)),
    _outlier("average"),
    _outlier("ward"),
    replace(_height("single"), on_demand=True, definition="path[a, b. d(a,b) <= d(u,v)](x, y)"),
    _height("complete"),
    _height("average"),
    _height("ward"),
)

SENTENCES = (
    Definition(
        "has_single_outlier",
        (),
        "exists x. single_outlier(x)",
        "Some element hangs from the root of the single-linkage dendrogram.",
        "edge-order",
        "1",
        "Shevlyakov's theorem; it also follows from the Bollobás-Thomason hitting-time theorem.",
    ),
    Definition(
        "has_complete_outlier",
        (),
        "exists x. complete_outlier(x)",
        "Some element hangs from the root of the complete-linkage dendrogram.",
        "edge-order",
    ),
    Definition(
        "has_average_outlier",
        (),
        "exists x. average_outlier(x)",
        "Some element hangs from the root of the average-linkage dendrogram.",
        "iid-distances",
    ),
    Definition(
        "has_ward_outlier",
        (),
        "exists x. ward_outlier(x)",
        "Some element hangs from the root of the dendrogram of Ward's method.",
        "points",
    ),
)

ENTRIES: tuple[Definition | Predicate, ...] = PREDICATES + SENTENCES
