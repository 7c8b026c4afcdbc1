"""The structure of a user's coordinates."""

import numpy as np
from numpy.typing import ArrayLike

from limitlaw.errors import LimitlawError
from limitlaw.runtime.memory import require_memory
from limitlaw.runtime.stop import Stop
from limitlaw.structures.construct import Labels, checked_labels, real_array, row_name
from limitlaw.structures.points import ties
from limitlaw.structures.points.cloud import Cloud
from limitlaw.structures.points.decimals import Rows, as_written
from limitlaw.structures.points.metrics import EUCLIDEAN, Metric
from limitlaw.structures.points.table import MOST_STORED, PointTable
from limitlaw.structures.signature import BOUND, Sort, distance_signature
from limitlaw.structures.structure import Structure
from limitlaw.structures.table import Table
from limitlaw.structures.tolerance import Tolerance


def points(array: ArrayLike, metric: Metric = EUCLIDEAN, labels: Labels = None) -> Structure:
    """The distances between rows of coordinates. A flat array is points on a line."""
    rows = real_array(array, "Coordinates")
    require_memory(5 * rows.nbytes, f"Measuring {rows.size:,} coordinates", "Use a subsample.")
    rows = np.array(rows[:, None] if rows.ndim == 1 else rows, order="C")
    if rows.ndim != 2 or (rows.shape[1] == 0 and len(rows)):
        raise LimitlawError(f"Points are rows of coordinates, and this has shape {rows.shape}.")
    size, names = len(rows), checked_labels(labels, len(rows))
    if not (largest := np.abs(rows).max(initial=0)) < 1e300:
        row, column = np.argwhere(~(np.abs(rows) < 1e300))[0]
        fault = "missing" if np.isnan(rows[row, column]) else "infinite or beyond 1e300"
        raise LimitlawError(f"Coordinate {column + 1} in row {row_name(names, row)} is {fault}.")
    # The table and its index would not notice a change.
    rows.flags.writeable = False
    cloud = Cloud(metric, metric.prepare(as_written(rows)) if size > 1 else Rows.exactly(rows))
    table: Table
    tolerance: Tolerance | None
    if size <= MOST_STORED:
        table = PointTable(cloud).materialised(Stop())
        tolerance = ties.tie_all(cloud, table.entries)
        unbounded = bool(table.entries.max(initial=0) > BOUND)
    else:
        tolerance = ties.landmarks(cloud)
        table = PointTable(Cloud(metric, cloud.rows, tolerance))
        unbounded = not metric.is_within(BOUND, largest, rows.shape[1])
    signature = distance_signature(Sort.VALUE, unbounded=unbounded, inexact=tolerance is not None)
    return Structure(signature, size, {"d": table}, names, rows, str(metric), tolerance)
