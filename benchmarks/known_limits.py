"""The sentences that `benchmarks.limits` calibrates on, with limits known by other means.

The list was fixed before the trend classifier was written. Add to it; never drop a hard case.
"""

from math import e, exp
from typing import NamedTuple


class Known(NamedTuple):
    name: str
    model: str
    #: None where the probability has no limit.
    limit: float | None
    why: str
    #: None where the name is in the catalogue.
    text: str | None = None


LONGEST = "exists a, b. (forall u, v. d(u,v) <= d(a,b)) and "
FIRST_BORN = "exists a. (forall u. birth(a) <= birth(u)) and "
ODD_SIZE = (
    "let next(u,v) := birth(u) < birth(v) and "
    "not exists w. birth(u) < birth(w) and birth(w) < birth(v); "
    + FIRST_BORN
    + "exists b. (forall u. birth(u) <= birth(b)) and "
    "path[u, v. exists w. next(u,w) and next(w,v)](a, b)"
)
TWELVE_ADMIRERS = "exists x. exists>=12 y. nearest(y,x)"
AN_EDGE = "exists x, y. E(x,y)"

KNOWN = (
    Known("triangle_free", "graph(p=1/2)", 0, "n/3 disjoint triples are independent"),
    Known("connected", "graph(p=1/2)", 1, "any two vertices have a common neighbour"),
    Known("six_have_a_common_neighbour", "graph(p=1/2)", 1, "an extension axiom"),
    Known("transitive", "relations(R=2)", 0, "n/3 disjoint triples are independent"),
    Known(
        "any three are beaten",
        "tournament",
        1,
        "it fails with probability at most n^3 (7/8)^(n-3)",
        "forall a, b, c. exists z. E(z,a) and E(z,b) and E(z,c)",
    ),
    Known(
        "a vertex of degree 3",
        "graph(p=1/100)",
        0,
        "degrees are near n/100",
        "exists x. exists=3 y. E(x,y)",
    ),
    Known("triangle_free", "graph(p=1/n)", exp(-1 / 6), "Poisson triangles, mean c^3/6"),
    Known("triangle_free", "graph(p=2/n)", exp(-8 / 6), "Poisson triangles, mean c^3/6"),
    Known("triangle_free", "graph(p=3/n)", exp(-27 / 6), "Poisson triangles, mean c^3/6"),
    Known("triangle_free", "graph(p=n^(-0.9))", 0, "slow: the mean is n^0.3/6"),
    Known("triangle_free", "graph(p=n^(-1.1))", 1, "slow: the mean is n^-0.3/6"),
    Known("connected", "graph(p=2*log(n)/n)", 1, "above the threshold log(n)/n"),
    Known("connected", "graph(p=log(n)/(2*n))", 0, "below the threshold log(n)/n"),
    Known("connected", "graph(p=(log(n)+1)/n)", exp(-1 / e), "Poisson isolated vertices"),
    Known("an edge", "graph(p=1/n^2)", 1 - exp(-1 / 2), "Poisson edges", AN_EDGE),
    Known("an edge", "graph(p=2/(n^2*log(n)))", 0, "slow: the mean is 1/log(n)", AN_EDGE),
    Known(
        "a 4-clique",
        "graph(p=n^(-2/3))",
        1 - exp(-1 / 24),
        "Poisson cliques",
        "exists a, b, c, f. E(a,b) and E(a,c) and E(a,f) and E(b,c) and E(b,f) and E(c,f)",
    ),
    Known("a member", "relations(P=1, p=1/n)", 1 - 1 / e, "1 - (1 - 1/n)^n", "exists x. P(x)"),
    Known("a majority", "relations(P=1)", 1 / 2, "symmetry", "count(x. P(x)) > n/2"),
    Known("mutual_pair", "edge-order", 1, "the shortest edge"),
    Known("shortest_two_touch", "edge-order", 0, "4/(n+1)"),
    Known("farthest_mutual", "edge-order", 3 / 4, "(3n-8)/(4n-11)"),
    Known("triangle_first", "edge-order", 0.454256, "Poisson short cycles"),
    Known("has_single_outlier", "edge-order", 1, "Shevlyakov's theorem; it dips until n = 7"),
    Known("single_outlier_by_paths", "edge-order", 1, "the same event"),
    Known(
        "twelve admirers",
        "edge-order",
        1,
        "slow: in-degrees are nearly Poisson with mean 1",
        TWELVE_ADMIRERS,
    ),
    Known(
        "an unloved far end",
        "edge-order",
        1 - (1 - 1 / e) ** 2,
        "the two ends' in-degrees are nearly independent Poisson with mean 1",
        LONGEST + "forall z. not nearest(z,a)",
    ),
    Known(
        "a rising path",
        "edge-order",
        1,
        "n/4 disjoint quadruples are independent",
        "exists distinct a, b, c, f. d(a,b) < d(b,c) and d(b,c) < d(c,f)",
    ),
    Known(
        "an isosceles triangle",
        "edge-order",
        0,
        "there are no ties",
        "exists distinct x, y, z. d(x,y) = d(y,z)",
    ),
    Known(
        "a very short edge",
        "iid-distances",
        1 - 1 / e,
        "Poisson edges",
        "exists distinct x, y. d(x,y) < 2/n^2",
    ),
    Known("has_single_outlier", "points(dim=1)", 0, "the widest gap is at an end: 2/(n-1)"),
    Known(
        "four admirers",
        "points(dim=2)",
        1,
        "a local pattern that can occur, in many far-apart places",
        "exists x. exists>=4 y. nearest(y,x)",
    ),
    Known("meets_all", "barcode", 2 / 3, "Justicz, Scheinerman and Winkler"),
    Known("no_nesting", "barcode", 0, "Catalan(n) of (2n-1)!! pairings"),
    Known("interval_graph_connected", "barcode", 1, "OEIS A000698"),
    Known(
        "a bar around all",
        "barcode",
        0,
        "the first endpoint is paired with the last: 1/(2n-1)",
        "exists x. forall y. y = x or inside(y,x)",
    ),
    Known(
        "first born, first dead",
        "barcode",
        0,
        "slow: about sqrt(n) bars are born before the first death",
        FIRST_BORN + "forall u. death(a) <= death(u)",
    ),
    Known(
        "first born meets last dead",
        "barcode",
        1 / 2,
        "their other endpoints are exchangeable",
        FIRST_BORN + "exists b. (forall u. death(u) <= death(b)) and meets(a,b)",
    ),
    Known("an odd number of bars", "barcode", None, "it alternates between 0 and 1", ODD_SIZE),
)
