"""Structures from what Python users hold: arrays, DataFrames, diagrams and NetworkX graphs."""

from collections.abc import Sequence
from typing import Any

from limitlaw.api.inputs import Predicates, vocabulary_with
from limitlaw.clustering.metrics import metric_named
from limitlaw.logic import reduct as reducts
from limitlaw.structures import construct, coordinates
from limitlaw.structures.construct import Labels
from limitlaw.structures.coordinates import Metric
from limitlaw.structures.structure import Structure


def distances(matrix: Any, labels: Labels = None) -> Structure:
    """Distances from a square matrix."""
    return construct.distances(matrix, labels)


def points(array: Any, metric: str | Metric = "euclidean", labels: Labels = None) -> Structure:
    """The distances between rows of coordinates."""
    return coordinates.points(array, metric_named(metric), labels)


def barcode(pairs: Any, labels: Labels = None) -> Structure:
    """A barcode from (birth, death) rows."""
    return construct.barcode(pairs, labels)


def graph(source: Any, labels: Labels = None) -> Structure:
    """An undirected graph."""
    return construct.graph(source, labels)


def tournament(source: Any, labels: Labels = None) -> Structure:
    """A tournament."""
    return construct.tournament(source, labels)


def relations(tables: Any, labels: Labels = None) -> Structure:
    """Named relations."""
    return construct.relations(tables, labels)


def reduct(
    structure: Structure, using: str | Sequence[str], *, predicates: Predicates = ()
) -> Structure:
    """The same elements with only these relations, which may be defined ones."""
    names = using.replace(",", " ").split() if isinstance(using, str) else list(using)
    return reducts.reduct(structure, names, vocabulary_with(predicates))
