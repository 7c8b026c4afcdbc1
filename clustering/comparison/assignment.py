"""SciPy's solver for the assignment problem, made stoppable."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from limitlaw.runtime.processes import call_stoppably
from limitlaw.runtime.stop import Stop

#: The solver takes up to n^2 m steps for n <= m, and this many are done within a second.
_QUICK = 700**3


def cheapest_assignment(
    costs: NDArray[Any], stop: Stop
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows, ascending, and the columns of a largest matching of least total cost."""
    if costs.size * min(costs.shape) <= _QUICK:
        return _solved(costs)
    return call_stoppably(_solved, (costs,), stop)


def _solved(costs: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(costs)
