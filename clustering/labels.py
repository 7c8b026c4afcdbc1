"""The order of labels. It breaks ties and sorts results, so the order of rows never matters."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

Elements = NDArray[np.intp]
#: Clusters as labels: each in order, and the clusters in order of their first labels.
Clusters = tuple[tuple[str, ...], ...]


def label_key(label: str) -> tuple[object, ...]:
    """Alphabetical by code point, except that runs of digits compare as numbers.

    >>> sorted(["s10", "t", "s9"], key=label_key)
    ['s9', 's10', 't']
    """
    parts: list[object] = []
    for position, part in enumerate(re.split(r"([0-9]+)", label)):
        parts.append((len(part.lstrip("0")), part.lstrip("0")) if position % 2 else part)
    return parts, label


def label_order(labels: Sequence[str]) -> Elements:
    """The elements, sorted by label."""
    return np.array(sorted(range(len(labels)), key=lambda x: label_key(labels[x])), np.intp)


def named(labels: Sequence[str], chosen: NDArray[np.bool_]) -> tuple[str, ...]:
    """The labels of the chosen elements, in order."""
    return tuple(sorted(compress(labels, chosen), key=label_key))


def grouped(labels: Sequence[str], assignment: Elements) -> Clusters:
    """The classes of elements that are assigned one number. Those assigned -1 are left out."""
    classes: dict[int, list[str]] = {}
    for x in label_order(labels):
        if assignment[x] >= 0:
            classes.setdefault(assignment[x], []).append(labels[x])
    return tuple(map(tuple, classes.values()))
