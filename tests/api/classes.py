"""Random structures of varied sizes, sorted into classes."""

import numpy as np

import limitlaw as ll


def bars(rng, fewest=4, most=12):
    return ll.barcode(np.sort(rng.random((rng.integers(fewest, most + 1), 2)), axis=1))


def graph(rng):
    edges = np.triu(rng.random((rng.integers(5, 9),) * 2) < 0.3, 1)
    return ll.graph(edges | edges.T)


def cloud(rng, size, is_disc):
    angles = rng.uniform(0, 2 * np.pi, size)
    radii = np.sqrt(rng.random(size)) if is_disc else rng.normal(1, 0.05, size)
    return ll.points(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]))


def planted(rule, draw, each=60, seed=0):
    rng, classes = np.random.default_rng(seed), ([], [])
    while min(map(len, classes)) < each:
        structure = draw(rng)
        classes[not ll.holds(rule, structure)].append(structure)
    return classes[0][:each], classes[1][:each]
