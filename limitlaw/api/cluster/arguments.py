"""Checks on what `cluster` and `outliers` are given: the method, its options and the data."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from limitlaw.api.read import Source, as_distances
from limitlaw.errors import LimitlawError, suggestion
from limitlaw.structures.points.metrics import EUCLIDEAN, with_power
from limitlaw.structures.signature import Sort
from limitlaw.structures.structure import Structure

#: Without a seed, this one: the same data then always gives the same result.
DEFAULT_SEED = 0
DEFAULT_MIN_POINTS = 5


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def checked_method(method: str, takes: Mapping[str, tuple[str, ...]], **options: object) -> str:
    """The method's name, if it `takes` every option that is not None."""
    name = str(method).casefold()
    if name not in takes:
        raise LimitlawError(
            f"There is no method {method!r}.{suggestion(name, takes)} "
            f"The methods are {', '.join(takes)}."
        )
    for option, value in options.items():
        if value is not None and option not in takes[name]:
            raise LimitlawError(
                f"The method {name} does not use {flag(option)}. "
                f"It takes {', '.join(map(flag, takes[name]))}."
            )
    return name


def checked_length(option: str, value: object, method: str) -> float:
    """A height or a radius."""
    if value is None:
        raise LimitlawError(f"The method {method} needs {flag(option)}.")
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value) >= 0:
        raise LimitlawError(f"The {option} is {value!r}; it must be a number of at least 0.")
    return float(value)


def elements_to_cluster(
    data: Structure | Source, p: float | None, reading: Mapping[str, Any]
) -> Structure:
    metric = with_power(reading.get("metric"), p)
    structure = as_distances(data, "Clustering", {**reading, "metric": metric})
    if structure.size == 0:
        raise LimitlawError("The data has no elements to cluster.")
    return structure


def require_values(structure: Structure, user: str) -> None:
    if structure.signature["d"].sort is Sort.RANK:
        raise LimitlawError(
            f"{user} needs values, and these distances have only an order. "
            "Use iid-distances, which has the same order with values."
        )


def require_coordinates(structure: Structure, method: str) -> None:
    if structure.coordinates is None:
        raise LimitlawError(
            f"The method {method} takes means of points, and the data is a distance matrix. "
            "Use a linkage or dbscan, or --as points if the rows are coordinates."
        )
    if structure.metric != str(EUCLIDEAN):
        raise LimitlawError(
            f"The method {method} minimises Euclidean distances, and the metric is "
            f"{structure.metric}. Leave the metric out, or use another method."
        )
