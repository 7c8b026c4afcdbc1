"""Images as point clouds."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limitlaw.errors import LimitlawError, require_real
from limitlaw.structures.construct import real_array


def image_cloud(image: ArrayLike, threshold: float | None = None) -> NDArray[np.float64]:
    """The pixels of a greyscale image that are above `threshold`, as rows (x, y) for `points`.

    x runs to the right and y upwards, in pixels, so that a plot shows the image upright. The
    threshold defaults to halfway between the darkest and the brightest pixel.

    >>> image_cloud([[0, 255], [200, 0]]).tolist()
    [[1.0, 1.0], [0.0, 0.0]]
    """
    pixels = real_array(image, "An image's pixels")
    if pixels.ndim != 2 or not pixels.size:
        raise LimitlawError(
            f"An image is rows of grey levels, and this has shape {pixels.shape}. "
            "Reshape a flat one, and average a colour one over its channels."
        )
    if not np.isfinite(pixels).all():
        raise LimitlawError("The image has a missing or infinite pixel.")
    if threshold is None:
        threshold = (pixels.min() + pixels.max()) / 2
    rows, columns = np.nonzero(pixels > require_real("The threshold", threshold))
    return np.column_stack([columns, len(pixels) - 1 - rows]).astype(np.float64)
