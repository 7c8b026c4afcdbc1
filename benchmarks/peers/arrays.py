"""Each sentence in NumPy, written by hand with whatever algorithm suits it."""

import numpy as np


def prepare(structure):
    if structure.kind == "barcode":
        return structure["birth"], structure["death"]
    return (structure.to_numpy(),)


def _without_diagonal(d):
    apart = d.copy()
    np.fill_diagonal(apart, np.iinfo(d.dtype).max)
    return apart


def farthest_mutual(d):
    nearest = _without_diagonal(d).argmin(axis=1)
    return any(nearest[nearest[a]] == a for a in divmod(d.argmax(), len(d)))


def popular(d):
    return np.bincount(_without_diagonal(d).argmin(axis=1)).max() >= 4


def triangle_first(d):
    """Bisect for the first edge that closes a triangle, then look for a 4-cycle."""

    def walks(rank):
        joined = ((d <= rank) & (d > 0)).astype(np.float32)
        return joined, joined @ joined

    low, high = 0, int(d.max())
    while high - low > 1:
        middle = min((low + high) // 2, max(2 * low, 2 * len(d)))
        joined, two_steps = walks(middle)
        low, high = (low, middle) if (joined * two_steps).any() else (middle, high)
    return not np.triu(walks(high)[1] > 1, 1).any()


def mutual_pair(d):
    nearest = _without_diagonal(d).argmin(axis=1)
    return (nearest[nearest] == np.arange(len(d))).any()


def shortest_two_touch(d):
    apart = _without_diagonal(d)
    x, y = divmod(apart.argmin(), len(d))
    apart[x, y] = apart[y, x] = apart[x, x]
    return bool({x, y} & set(divmod(apart.argmin(), len(d))))


def meets_all(birth, death):
    return ((birth < death.min()) & (death > birth.max())).any()


def no_nesting(birth, death):
    return (np.diff(death[birth.argsort()]) > 0).all()


def none_isolated(birth, death):
    order = birth.argsort()
    gap = np.maximum.accumulate(death[order])[:-1] <= birth[order][1:]
    return not (np.r_[True, gap] & np.r_[gap, True]).any()


def one_holds_all(birth, death):
    return birth.argmin() == death.argmax()


def diameter_two(E):
    step = E.astype(np.float32)
    np.fill_diagonal(step, 1)
    return (step @ step).all()


def third_lacks(E):
    has, lacks = E.astype(np.float32), (~E).astype(np.float32)
    for x in range(1, len(E)):
        witnesses = (has[:x] * has[x]) @ lacks
        witnesses[:, x] = 1
        np.fill_diagonal(witnesses, 1)
        if not witnesses.all():
            return False
    return True


def triangle_free(E):
    x, y = np.divmod(np.flatnonzero(E), len(E))
    return not (E[x[x < y]] & E[y[x < y]]).any()


def connected(E):
    reached = frontier = np.arange(len(E)) == 0
    while frontier.any():
        frontier = E[frontier].any(axis=0) & ~reached
        reached = reached | frontier
    return reached.all()
