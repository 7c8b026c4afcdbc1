"""Known probabilities over labelled structures, by catalogue name. The catalogue cites sources."""

from fractions import Fraction

MODELS = {
    "mutual_pair": "edge-order",
    "shortest_two_touch": "edge-order",
    "farthest_mutual": "edge-order",
    "triangle_first": "edge-order",
    "single_outlier_by_paths": "edge-order",
    "has_single_outlier": "edge-order",
    "has_complete_outlier": "edge-order",
    "meets_all": "barcode",
    "no_nesting": "barcode",
    "interval_graph_connected": "barcode",
    "triangle_free": "graph(p=1/2)",
    "connected": "graph(p=1/2)",
    "six_have_a_common_neighbour": "graph(p=1/2)",
    "transitive": "relations(R=2)",
}

_EXACT = {
    "mutual_pair": {1: "0", 2: "1", 3: "1", 4: "1", 5: "1"},
    "shortest_two_touch": {3: "1", 4: "4/5", 5: "2/3", 6: "4/7"},
    "farthest_mutual": {3: "1", 4: "4/5", 5: "7/9", 6: "10/13"},
    "triangle_first": {3: "1", 4: "4/5", 5: "29/42"},
    "single_outlier_by_paths": {3: "1", 4: "4/5", 5: "31/42", 6: "2162/3003"},
    "has_single_outlier": {
        3: "1",
        4: "4/5",
        5: "31/42",
        6: "2162/3003",
        7: "2556/3553",
        8: "3859644/5311735",
        10: "1505867323837/2009640757553",
    },
    "has_complete_outlier": {
        3: "1",
        4: "7/15",
        5: "593/2520",
        6: "115228/945945",
        7: "14361748721/219988969200",
        8: "45431035959877021/1266201509472900000",
    },
    "meets_all": {1: "1", 2: "2/3", 3: "2/3", 4: "2/3", 5: "2/3", 6: "2/3", 9: "2/3"},
    "no_nesting": {2: "2/3", 3: "1/3", 4: "2/15", 5: "2/45", 6: "4/315"},
    "interval_graph_connected": {2: "2/3", 3: "2/3", 4: "74/105", 5: "706/945", 6: "106/135"},
    "triangle_free": {
        3: "7/8",
        4: "41/64",
        5: "97/256",
        6: "5789/32768",
        7: "133501/2097152",
        8: "2341135/134217728",
    },
    "connected": {3: "1/2", 4: "19/32", 5: "91/128", 6: "1669/2048"},
    "transitive": {1: "1", 2: "13/16", 3: "171/512", 4: "1997/32768"},
}
EXACT = {name: {n: Fraction(text) for n, text in row.items()} for name, row in _EXACT.items()}

APPROXIMATE = {
    "has_single_outlier": {
        20: 0.8441126771,
        50: 0.9250240844,
        100: 0.9566193489,
        200: 0.9751502135,
    },
    "has_complete_outlier": {9: 0.0201562415, 10: 0.0115239874},
}

LIMITS = {
    "mutual_pair": "1",
    "shortest_two_touch": "0",
    "farthest_mutual": "3/4",
    "triangle_first": "0.454256",
    "single_outlier_by_paths": "1",
    "has_single_outlier": "1",
    "meets_all": "2/3",
    "no_nesting": "0",
    "interval_graph_connected": "1",
    "triangle_free": "0",
    "connected": "1",
    "six_have_a_common_neighbour": "1",
    "transitive": "0",
}
