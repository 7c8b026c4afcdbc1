"""Trees and mappings up to isomorphism, built from rooted trees.

A rooted tree is a root above a multiset of rooted trees. A tree is rooted at its centroid. A
mapping is a multiset of cycles of rooted trees. A class weighs n! over its number of symmetries.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, combinations_with_replacement
from typing import NamedTuple

import numpy as np

from limitlaw.runtime.stop import Stop
from limitlaw.structures.enumeration.cases import Cases
from limitlaw.structures.enumeration.listed import Listed, ListedSpace
from limitlaw.structures.signature import GRAPH, Signature

#: There are 163,898 classes of mappings on this many elements, and each further one triples them.
_LARGEST_MAPPING = 13


class _Shape(NamedTuple):
    """A function on 0, 1, .... A tree's root is its first element, and is its own image."""

    images: tuple[int, ...]
    symmetries: int


def _union(shapes: Iterable[_Shape], symmetries: int = 1) -> _Shape:
    images: list[int] = []
    for shape in shapes:
        images += [len(images) + image for image in shape.images]
        symmetries *= shape.symmetries
    return _Shape(tuple(images), symmetries)


def _multisets(
    parts: Callable[[int], Sequence[_Shape]], total: int, largest: int
) -> Iterator[_Shape]:
    """The unions of `total` elements, of parts with at most `largest` each."""
    if not total:
        yield _Shape((), 1)
    for size in range(1, min(largest, total) + 1):
        for times in range(1, total // size + 1):
            rests = list(_multisets(parts, total - size * times, size - 1))
            for chosen in combinations_with_replacement(parts(size), times) if rests else ():
                swaps = math.prod(map(math.factorial, Counter(chosen).values()))
                yield from (_union((*chosen, rest), swaps) for rest in rests)


def _under_one_root(forest: _Shape) -> _Shape:
    images = (0 if image == x else image + 1 for x, image in enumerate(forest.images))
    return _Shape((0, *images), forest.symmetries)


@cache
def _rooted_trees(size: int) -> tuple[_Shape, ...]:
    return tuple(map(_under_one_root, _multisets(_rooted_trees, size - 1, size)))


def _trees(size: int) -> Iterator[_Shape]:
    yield from map(_under_one_root, _multisets(_rooted_trees, size - 1, (size - 1) // 2))
    if size % 2 == 0:  # two centroids, each with half of the tree
        for halves in combinations_with_replacement(_rooted_trees(size // 2), 2):
            yield _in_a_cycle(halves, 2 if halves[0] == halves[1] else 1)


def _in_a_cycle(trees: Sequence[_Shape], rotations: int) -> _Shape:
    images, symmetries = _union(trees, rotations)
    roots = [0, *accumulate(len(tree.images) for tree in trees[:-1])]
    onward = dict(zip(roots, [*roots[1:], 0], strict=True))
    return _Shape(tuple(onward.get(x, image) for x, image in enumerate(images)), symmetries)


def _sequences(total: int) -> Iterator[tuple[_Shape, ...]]:
    if not total:
        yield ()
    for size in range(1, total + 1):
        for rest in _sequences(total - size):
            yield from ((tree, *rest) for tree in _rooted_trees(size))


def _connected_mappings(size: int, stop: Stop) -> Iterator[_Shape]:
    for trees in _sequences(size):
        stop.check()
        if trees[0] == min(trees):
            rotations = [trees[turn:] + trees[:turn] for turn in range(len(trees))]
            if trees == min(rotations):
                yield _in_a_cycle(trees, rotations.count(trees))


def _listing(
    shapes: Iterable[_Shape], signature: Signature, size: int, stop: Stop
) -> tuple[Cases, int]:
    images, weights = [], []
    for shape in shapes:
        stop.check()
        images.append(shape.images)
        weights.append(math.factorial(size) // shape.symmetries)
    arrows = np.array(images, np.int8)[:, :, None] == np.arange(size)
    if signature["E"].symmetric:
        arrows = (arrows | arrows.transpose(0, 2, 1)) & ~np.eye(size, dtype=bool)
    return Listed(signature, size, {"E": arrows}, np.array(weights)), sum(weights)


@dataclass(frozen=True)
class TreeSpace(ListedSpace):
    @property
    def labelled_bits(self) -> float:
        return (self.size - 2) * math.log2(max(self.size, 1))

    def listing(self, stop: Stop) -> tuple[Cases, int]:
        return _listing(_trees(self.size), GRAPH, self.size, stop)


@dataclass(frozen=True)
class MappingSpace(ListedSpace):
    signature: Signature

    @property
    def labelled_bits(self) -> float:
        return self.size * math.log2(max(self.size, 1))

    def obstacle(self, distinct: bool) -> str | None:
        return "has too many classes to list" if self.size > _LARGEST_MAPPING else None

    def listing(self, stop: Stop) -> tuple[Cases, int]:
        components = cache(lambda size: list(_connected_mappings(size, stop)))
        shapes = _multisets(components, self.size, self.size)
        return _listing(shapes, self.signature, self.size, stop)
