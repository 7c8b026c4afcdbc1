"""The fixed kernels that compiled sentences call by address."""

import numpy as np

from limitlaw.runtime.kernels import (
    SIZE,
    TRUE,
    Frame,
    Kernel,
    array_argument,
)


@Kernel
def sort_window(frame: Frame) -> int:
    """Sort the first keys, replace the second by their running minimum, and record the order."""
    size = frame[SIZE]
    first = array_argument(frame, 0, size, np.float64)
    second = array_argument(frame, 1, size, np.float64)
    order = array_argument(frame, 2, size, np.int32)
    ranked = np.argsort(first, kind="mergesort")
    old_first, old_second, least = first.copy(), second.copy(), np.inf
    for place, element in enumerate(ranked):
        if old_second[element] < least:
            least = old_second[element]
        order[place], first[place], second[place] = element, old_first[element], least
    return TRUE
