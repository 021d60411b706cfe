"""NumPy's .npy files."""

import io
import math

import numpy as np
from numpy.lib import format as npy

from smc_core import limits
from smc_core.errors import InputError
from smc_core.files.source import parsing


def read_npy(data: bytes) -> np.ndarray:
    """The file's real numbers as a two-dimensional array. A vector becomes one column."""
    with parsing(".npy"):
        stream = io.BytesIO(data)
        is_first_version = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, _, dtype = read_header(stream)
        if dtype.kind not in "biuf":
            raise InputError(f"The array holds {dtype.name} values, not real numbers.")
        if len(shape) not in (1, 2) or 0 in shape:
            raise InputError(f"The array has shape {shape}, not that of a vector or a table.")
        limits.require_at_most(math.prod(shape), limits.MAX_CELLS, "cells")
        array = np.load(io.BytesIO(data), allow_pickle=False)
    return array.reshape(len(array), -1)


def require_numbers(array: np.ndarray, *, gaps: bool) -> None:
    """Refuse infinities and, unless `gaps` are allowed, NaN."""
    faulty = np.isinf(array) if gaps else ~np.isfinite(array)
    if faulty.any():
        row, column = np.unravel_index(faulty.argmax(), array.shape)
        raise InputError(
            f"Row {row + 1}, column {column + 1}: {array[row, column]} is not a finite number."
        )
