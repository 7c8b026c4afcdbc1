"""The threshold on a number that best tells two classes apart."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

#: For each way to divide the examples in two, whether each example is in the first class.
Targets = NDArray[np.bool_]


@dataclass(frozen=True)
class Cuts:
    """For each row of numbers, the neighbouring values between which it is best cut."""

    low: NDArray[Any]
    high: NDArray[Any]
    #: Whether the first class lies above the cut.
    above: NDArray[np.bool_]
    #: The share misjudged, with both classes weighed alike. It is 1/2 for a constant row.
    error: NDArray[np.float64]
    #: The gap as a share of the row's range.
    margin: NDArray[np.float64]


def best_cuts(numbers: NDArray[Any], targets: Targets) -> list[Cuts]:
    """The cuts for each target. Of equally good ones the widest is taken.

    >>> (cuts,) = best_cuts(np.array([[9, 1, 5, 2]]), np.array([[True, False, True, False]]))
    >>> cuts.low, cuts.high, cuts.above, cuts.error
    (array([2]), array([5]), array([ True]), array([0.]))
    """
    order, rows = np.argsort(numbers, axis=1), np.arange(len(numbers))
    ordered = np.take_along_axis(numbers, order, axis=1)
    margins = np.diff(ordered) / np.maximum(ordered[:, -1:] - ordered[:, :1], 1e-30)
    found = []
    for target in targets:
        # Whole weights, so that equal errors are equal.
        firsts, seconds = int(target.sum()), int((~target).sum())
        surplus = np.cumsum(np.where(target, seconds, -firsts)[order[:, :-1]], axis=1)
        surplus[margins == 0] = 0
        place = np.argmax(np.abs(surplus) + margins / 2, axis=1)
        best = surplus[rows, place]
        error = 0.5 - np.abs(best) / (2 * firsts * seconds)
        ends = ordered[rows, place], ordered[rows, place + 1]
        found.append(Cuts(*ends, best < 0, error, margins[rows, place]))
    return found


def short_decimal(low: float, high: float) -> str:
    """A number with few digits in the middle half of the gap.

    >>> short_decimal(0.21, 0.74), short_decimal(0.3121, 0.3138), short_decimal(-900, -100)
    ('0.5', '0.313', '-500')
    """
    middle = (low + high) / 2
    for digits in range(1, 18):
        if abs((number := float(f"{middle:.{digits}g}")) - middle) <= (high - low) / 4:
            break
    return repr(number).removesuffix(".0")
