"""NumPy's .npy files, as real numbers only."""

import io
import math
import warnings

import numpy as np
from numpy.lib import format as npy

from limitlaw.errors import LimitlawError
from limitlaw.files.cells import Floats
from limitlaw.files.source import SHRINK
from limitlaw.runtime.memory import require_memory

MAGIC = npy.MAGIC_PREFIX


def array_in(content: bytes) -> Floats:
    file = io.BytesIO(content)
    try:
        with warnings.catch_warnings(action="ignore"):
            first = npy.read_magic(file) == (1, 0)
            header = npy.read_array_header_1_0 if first else npy.read_array_header_2_0
            shape, _, dtype = header(file)
            # The header alone decides how much NumPy allocates.
            if dtype.kind not in "biuf" or max(math.prod(shape), *shape, 0) > len(content):
                raise ValueError
            array = np.load(io.BytesIO(content), allow_pickle=False)
    except Exception:  # NumPy lets out whatever parsing a damaged header runs into
        raise LimitlawError("This is not a whole .npy file of real numbers.") from None
    require_memory(48 * array.size, "Reading it", SHRINK)
    if array.ndim not in (1, 2):
        raise LimitlawError(f"The array has shape {array.shape}; it must have one axis or two.")
    with np.errstate(all="ignore"):
        return array.astype(np.float64)
