"""Each sentence as Python generators, with its quantifiers pushed inward by hand."""


def prepare(structure):
    """Nested lists for terms, and a set of neighbours for each vertex."""
    if structure.kind == "distances":
        return (structure["d"].tolist(),)
    if structure.kind == "barcode":
        return structure["birth"].tolist(), structure["death"].tolist()
    neighbours = [set() for _ in range(structure.size)]
    for x, y in structure.tables["E"].tuples().tolist():
        neighbours[x].add(y)
    return (neighbours,)


def _nearest(d, x, y):
    row = d[x]
    return x != y and all(row[y] <= row[z] for z in range(len(d)) if z != x)


def farthest_mutual(d):
    V = range(len(d))
    return any(
        any(all(d[u][v] <= d[a][b] for u in V for v in V) for b in V)
        and any(_nearest(d, a, c) and _nearest(d, c, a) for c in V)
        for a in V
    )


def popular(d):
    V = range(len(d))
    return any(sum(_nearest(d, y, x) for y in V) >= 4 for x in V)


def triangle_first(d):
    V = range(len(d))

    def has_square(t):
        return any(
            s != p and s != q and s != r and d[r][s] <= t and d[s][p] <= t
            for p in V
            for q in V
            if q != p and d[p][q] <= t
            for r in V
            if r != p and r != q and d[q][r] <= t
            for s in V
        )

    return any(
        any(d[a][c] < d[a][b] and d[b][c] < d[a][b] for c in V) and not has_square(d[a][b])
        for a in V
        for b in range(a)
    )


def mutual_pair(d):
    V = range(len(d))
    return any(_nearest(d, x, y) and _nearest(d, y, x) for x in V for y in V)


def shortest_two_touch(d):
    V = range(len(d))
    return any(
        all(d[u][v] >= d[y][z] or d[u][v] == d[x][y] for u in V for v in range(u))
        for y in V
        for z in V
        for x in V
        if x != y and d[x][y] < d[y][z]
    )


def meets_all(birth, death):
    V = range(len(birth))
    return any(all(birth[y] < death[x] and birth[x] < death[y] for y in V) for x in V)


def no_nesting(birth, death):
    V = range(len(birth))
    return not any(birth[y] < birth[x] and death[x] < death[y] for x in V for y in V)


def none_isolated(birth, death):
    V = range(len(birth))
    return all(any(y != x and birth[y] < death[x] and birth[x] < death[y] for y in V) for x in V)


def one_holds_all(birth, death):
    V = range(len(birth))
    return any(all(x == y or (birth[x] < birth[y] and death[y] < death[x]) for y in V) for x in V)


def diameter_two(E):
    V = range(len(E))
    return all(y in E[x] or any(z in E[y] for z in E[x]) for x in V for y in range(x))


def third_lacks(E):
    V = range(len(E))
    return all(
        any(w in E[y] and w not in E[z] for w in E[x])
        for x in V
        for y in range(x)
        for z in V
        if z != x and z != y
    )


def triangle_free(E):
    return not any(x in E[z] for x in range(len(E)) for y in E[x] for z in E[y])


def connected(E):
    reached = frontier = {0}
    while frontier:
        frontier = {y for x in frontier for y in E[x] if y not in reached}
        reached |= frontier
    return len(reached) == len(E)
