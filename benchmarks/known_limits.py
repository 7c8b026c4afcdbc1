"""The sentences that `benchmarks.limits` calibrates on, with limits known by other means.

Each value is from the literature or worked out by hand, and was written down before `limit` was
run on its sentence. Add to the list; never drop a hard case.
"""

from typing import NamedTuple


class Known(NamedTuple):
    name: str
    model: str
    #: Exact, as sympy reads it. None where the probability has no limit.
    limit: int | str | None
    why: str
    #: None where the name is in the catalogue.
    text: str | None = None
    given: str | None = None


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
_SIX_EDGES = "E(w,x) and E(w,y) and E(w,z) and E(x,y) and E(x,z) and E(y,z)"
CLIQUE = f"exists w, x, y, z. {_SIX_EDGES}"
TAILED_CLIQUE = f"exists distinct v, w, x, y, z. E(v,w) and {_SIX_EDGES}"
CORNERS = "E(x,y) and E(y,z) and E(z,x)"
TRIANGLE = f"(exists x, y, z. {CORNERS})"
SQUARE = "(exists distinct w, x, y, z. E(w,x) and E(x,y) and E(y,z) and E(z,w))"
DIAMOND = f"exists distinct w, x, y, z. E(w,x) and E(w,y) and {CORNERS}"
ISOLATED = "x. forall y. not E(x,y)"
MUTUAL = "let mutual(x) := exists y. nearest(x,y) and nearest(y,x); "
MEETS_ALL = "x. forall y. meets(x,y)"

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
    Known("triangle_free", "graph(p=1/n)", "exp(-1/6)", "Poisson triangles, mean c^3/6"),
    Known("triangle_free", "graph(p=2/n)", "exp(-8/6)", "Poisson triangles, mean c^3/6"),
    Known("triangle_free", "graph(p=3/n)", "exp(-27/6)", "Poisson triangles, mean c^3/6"),
    Known("triangle_free", "graph(p=n^(-0.9))", 0, "slow: the mean is n^0.3/6"),
    Known("triangle_free", "graph(p=n^(-1.1))", 1, "slow: the mean is n^-0.3/6"),
    Known("connected", "graph(p=2*log(n)/n)", 1, "above the threshold log(n)/n"),
    Known("connected", "graph(p=log(n)/(2*n))", 0, "below the threshold log(n)/n"),
    Known("connected", "graph(p=(log(n)+1)/n)", "exp(-1/E)", "Poisson isolated vertices"),
    Known("an edge", "graph(p=1/n^2)", "1 - exp(-1/2)", "Poisson edges", AN_EDGE),
    Known("an edge", "graph(p=2/(n^2*log(n)))", 0, "slow: the mean is 1/log(n)", AN_EDGE),
    Known(
        "a 4-clique",
        "graph(p=n^(-2/3))",
        "1 - exp(-1/24)",
        "Poisson cliques",
        CLIQUE,
    ),
    Known("a member", "relations(P=1, p=1/n)", "1 - 1/E", "1 - (1 - 1/n)^n", "exists x. P(x)"),
    Known("a majority", "relations(P=1)", "1/2", "symmetry", "count(x. P(x)) > n/2"),
    Known("mutual_pair", "edge-order", 1, "the shortest edge"),
    Known("shortest_two_touch", "edge-order", 0, "4/(n+1)"),
    Known("farthest_mutual", "edge-order", "3/4", "(3n-8)/(4n-11)"),
    Known(
        "triangle_first",
        "edge-order",
        "Integral(t**2/2 * exp(-t**3/6 - t**4/8), (t, 0, oo))",
        "Poisson short cycles",
    ),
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
        "1 - (1 - 1/E)**2",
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
        "1 - 1/E",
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
    Known("meets_all", "barcode", "2/3", "Justicz, Scheinerman and Winkler"),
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
        "1/2",
        "their other endpoints are exchangeable",
        FIRST_BORN + "exists b. (forall u. death(u) <= death(b)) and meets(a,b)",
    ),
    Known("an odd number of bars", "barcode", None, "it alternates between 0 and 1", ODD_SIZE),
    Known(
        "diameter 2",
        "graph(p=n^(-0.4))",
        1,
        "it fails with probability at most n^2 exp(-n^0.2)",
        "forall x, y. x = y or E(x,y) or exists z. E(x,z) and E(z,y)",
    ),
    Known("triangle_free", "graph(p=n^(-1.02))", 1, "slow: the mean is n^-0.06/6"),
    Known("a 4-clique", "graph(p=n^(-0.7))", 0, "slow: the mean is n^-0.2/24", CLIQUE),
    Known(
        "a tailed 4-clique",
        "graph(p=n^(-0.69))",
        0,
        "its mean grows, but the clique's falls",
        TAILED_CLIQUE,
    ),
    Known(
        "a tailed 4-clique",
        "graph(p=n^(-2/3))",
        "1 - exp(-1/24)",
        "almost every clique has a tail",
        TAILED_CLIQUE,
    ),
    Known(
        "a tailed 4-clique",
        "graph(p=n^(-0.65))",
        1,
        "above the densest part's threshold",
        TAILED_CLIQUE,
    ),
    Known(
        "a tailed triangle",
        "graph(p=1/n)",
        "1 - exp(-(1 - exp(-3))/6)",
        "Poisson triangles, each without a tail with probability exp(-3)",
        f"exists distinct w, x, y, z. E(w,x) and {CORNERS}",
    ),
    Known(
        "an isolated triangle",
        "graph(p=c/n)",
        "1 - exp(-c**3*exp(-3*c)/6)",
        "Poisson components",
        f"exists x, y, z. {CORNERS} and "
        "forall w. w = x or w = y or w = z or not (E(w,x) or E(w,y) or E(w,z))",
    ),
    Known("a 4-cycle", "graph(p=c/n)", "1 - exp(-c**4/8)", "Poisson, with 8 symmetries", SQUARE),
    Known(
        "a triangle and no 4-cycle",
        "graph(p=1/n)",
        "(1 - exp(-1/6))*exp(-1/8)",
        "the numbers of short cycles are independent in the limit",
        f"{TRIANGLE} and not {SQUARE}",
    ),
    Known(
        "a triangle, given a short cycle",
        "graph(p=2/n)",
        "(1 - exp(-4/3))/(1 - exp(-10/3))",
        "independent Poisson counts with means 4/3 and 2",
        TRIANGLE,
        f"{TRIANGLE} or {SQUARE}",
    ),
    Known(
        "a 4-cycle, given a triangle",
        "graph(p=n^(-1.1))",
        0,
        "the condition tends to 0, and the two together faster",
        SQUARE,
        TRIANGLE,
    ),
    Known(
        "two disjoint triangles",
        "graph(p=1/n)",
        "1 - 7*exp(-1/6)/6",
        "a Poisson count with mean 1/6 is at least 2",
        f"exists distinct u, v, w, x, y, z. E(u,v) and E(v,w) and E(w,u) and {CORNERS}",
    ),
    Known(
        "three vertices on triangles",
        "graph(p=2/n)",
        "4*exp(-4/3)/3",
        "exactly one triangle",
        f"exists=3 x. exists y, z. {CORNERS}",
    ),
    Known(
        "a diamond",
        "graph(p=n^(-a))",
        "Piecewise((1, a < 4/5), (0, a > 4/5), (1 - exp(-1/4), True))",
        "strictly balanced, with 4 vertices, 5 edges and 4 symmetries",
        DIAMOND,
    ),
    Known(
        "a vertex of degree 3 or more",
        "graph(p=n^(-4/3))",
        "1 - exp(-1/6)",
        "Poisson stars",
        "exists x. exists>=3 y. E(x,y)",
    ),
    Known(
        "a matching",
        "graph(p=c*n^(-3/2))",
        "exp(-c**2/2)",
        "Poisson paths of two edges",
        "forall x. exists<=1 y. E(x,y)",
    ),
    Known(
        "two isolated vertices",
        "graph(p=log(n)/n)",
        "exp(-1)/2",
        "Poisson with mean 1",
        f"exists=2 {ISOLATED}",
    ),
    Known(
        "a second isolated vertex, given one",
        "graph(p=log(n)/n)",
        "(E - 2)/(E - 1)",
        "Poisson with mean 1",
        f"exists>=2 {ISOLATED}",
        f"exists {ISOLATED}",
    ),
    Known(
        "least degree 2",
        "graph(p=(log(n)+log(log(n))+c)/n)",
        "exp(-exp(-c))",
        "Poisson leaves (Erdős and Rényi)",
        "forall x. exists>=2 y. E(x,y)",
    ),
    Known(
        "an isolated edge",
        "graph(p=(log(n)+log(log(n)))/(2*n))",
        "1 - exp(-1/4)",
        "Poisson, and n^2 p exp(-2np)/2 tends to 1/4",
        "exists x, y. E(x,y) and forall z. z = x or z = y or not (E(x,z) or E(y,z))",
    ),
    Known(
        "every edge on a triangle",
        "graph(p=sqrt(2*log(n)/n))",
        1,
        "the mean number of other edges is about p/2",
        "forall x, y. E(x,y) -> exists z. E(x,z) and E(y,z)",
    ),
    Known(
        "every vertex on a triangle",
        "graph(p=n^(-0.6))",
        1,
        "each lies on n^0.2/2 in the mean; Janson's inequality",
        f"forall x. exists y, z. {CORNERS}",
    ),
    Known(
        "the share of degree 2",
        "graph(p=c/n)",
        "c**2*exp(-c)/2",
        "Poisson degrees",
        "count(x. exists=2 y. E(x,y)) / n",
    ),
    Known(
        "a loop or a 2-cycle",
        "relations(R=2, p=1/n)",
        "1 - exp(-3/2)",
        "independent Poisson counts with means 1 and 1/2",
        "exists x, y. R(x,y) and R(y,x)",
    ),
    Known(
        "no source and no sink",
        "relations(R=2, p=log(n)/n)",
        "exp(-2)",
        "independent Poisson counts with mean 1",
        "forall x. (exists y. R(x,y)) and exists y. R(y,x)",
    ),
    Known(
        "the share of cyclic triples",
        "tournament",
        "1/8",
        "three fair coins",
        f"count(x, y, z. {CORNERS}) / n^3",
    ),
    Known(
        "both far ends mutual",
        "edge-order",
        "1/4",
        "each is with probability 1/2, nearly independently",
        MUTUAL + LONGEST + "mutual(a) and mutual(b)",
    ),
    Known(
        "both far ends mutual, given one",
        "edge-order",
        "1/3",
        "1/4 over 3/4",
        MUTUAL + LONGEST + "mutual(a) and mutual(b)",
        "farthest_mutual",
    ),
    Known(
        "the share of unloved points",
        "edge-order",
        "exp(-1)",
        "in-degrees are nearly Poisson with mean 1",
        "count(x. forall y. not nearest(y,x)) / n",
    ),
    Known(
        "relative neighbours over n^(3/2)",
        "edge-order",
        "sqrt(pi)/2",
        "n^2 times the integral of (1 - t^2)^(n-2)",
        "count(x, y. x != y and not exists z. d(x,z) < d(x,y) and d(y,z) < d(x,y)) / n^(3/2)",
    ),
    Known(
        "two bars meet all",
        "barcode",
        "2/5",
        "k do with probability 2^k / C(2k+1, k) (Justicz, Scheinerman and Winkler)",
        f"exists>=2 {MEETS_ALL}",
    ),
    Known(
        "one bar alone meets all, given one",
        "barcode",
        "2/5",
        "1 - (2/5)/(2/3)",
        f"exists=1 {MEETS_ALL}",
        "meets_all",
    ),
    Known(
        "the first born meets all",
        "barcode",
        0,
        "slow: it must die within about 1/sqrt(n) of the end",
        FIRST_BORN + "forall u. meets(a,u)",
    ),
    Known(
        "the bars inside no other",
        "barcode",
        "oo",
        "the records of a random order: about log(n)",
        "count(x. forall y. not inside(x,y))",
    ),
)
