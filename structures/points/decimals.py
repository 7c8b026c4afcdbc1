"""The numbers that floating-point coordinates stand for.

A coordinate is a decimal that someone typed, such as 1000.1, or is held exactly, such as a
timestamp, or else was computed, such as cos(1). Only a computed one has an error of its own.
docs/structures.md states the rule.
"""

import math
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from limitlaw.runtime.kernels import jit
from limitlaw.structures.points.doubled import fma
from limitlaw.structures.tolerance import ULP, Floats

#: A computed float has so few digits about once in 10,000 times.
_SHORT = 12
#: Longer numbers count as exact only if a whole column has at most this many places.
_DECIMAL_PLACES, _BINARY_PLACES = 6, 10
#: In place of a number of decimal places.
_COMPUTED, _EXTREME = 999, 1000
_POWERS = 10.0 ** np.arange(23)


class Rows(NamedTuple):
    """Each coordinate is `high + low`."""

    high: Floats
    low: Floats
    #: The sum of the error bounds in each row, and the largest in each column.
    errors: Floats
    axis_errors: Floats

    @classmethod
    def exactly(cls, rows: Floats) -> "Rows":
        return cls(rows, np.zeros(rows.shape), np.zeros(len(rows)), np.zeros(rows.shape[1]))


def as_written(rows: Floats) -> Rows:
    """
    >>> as_written(np.array([[0.1 + 0.2, 1700000000000021, 1 / 3]])).high.tolist()
    [[0.3, 1700000000000021.0, 0.3333333333333333]]
    """
    with np.errstate(over="ignore"):
        if np.array_equal(rows, rows.astype(np.float32)):
            return Rows.exactly(rows)
    read, places = Rows.exactly(rows.copy()), np.empty(rows.shape, np.int16)
    _read_decimals(read.high.reshape(-1), read.low.reshape(-1), places.reshape(-1))
    for at in zip(*np.nonzero(places == _EXTREME), strict=True):
        places[at], read.low[at] = _extreme_decimal(float(rows[at]))
    for axis, column in enumerate(rows.T):
        most, largest = int(places[:, axis].max()), float(np.abs(column).max())
        decimal_unit = 0.0 if most == _COMPUTED else 10.0**-most
        binary_unit = 2.0 ** max(-_BINARY_PLACES, math.frexp(math.ulp(largest))[1] - 1)
        while binary_unit < decimal_unit:
            binary_unit *= 2
        if _are_multiples(column, binary_unit):
            read.high[:, axis], read.low[:, axis] = column, 0
        elif most > _DECIMAL_PLACES or decimal_unit < math.ulp(largest):
            errors = _errors(column, places[:, axis], read.low[:, axis], largest)
            read.errors[:] += errors
            read.axis_errors[axis] = errors.max()
    return read


def _are_multiples(column: Floats, unit: float) -> bool:
    return not (np.fmod(column[:64], unit).any() or np.fmod(column, unit).any())


@jit(error_model="numpy")
def _read_decimals(high: Floats, low: Floats, places: Any) -> None:
    for at in range(len(high)):
        number, size = high[at], abs(high[at])
        places[at] = 0 if size == 0 else _EXTREME
        if not 1e-10 <= size < 2.0**53:
            continue
        places[at] = _COMPUTED
        if size >= 1e6:
            fraction = number - np.trunc(number)
            for count in range(_DECIMAL_PLACES + 1):
                power = _POWERS[count]
                rest = fma(-fraction, power, np.rint(fraction * power)) / power
                if number + rest == number:
                    places[at], low[at] = count, rest
                    break
            continue
        count = _SHORT - 1 - int(np.floor(np.log10(size)))
        power = _POWERS[count]
        digits = np.rint(number * power)
        decimal, whole = digits / power, int(digits)
        # 0.1 + 0.2 is meant as 0.3, which is so short that the near miss is no accident.
        if decimal == number or (abs(decimal - number) <= 2 * ULP * size and whole % 1000 == 0):
            high[at], low[at] = decimal, fma(-decimal, power, digits) / power
            while count > 0 and whole % 10 == 0:
                count, whole = count - 1, whole // 10
            places[at] = count


def _extreme_decimal(number: float) -> tuple[int, float]:
    """The places and the low float of a number that the powers of ten in floats do not reach."""
    decimal = Decimal(repr(number)).normalize()
    return -int(decimal.as_tuple().exponent), float(decimal - Decimal(number))


@jit()
def _errors(column: Floats, places: Any, low: Floats, largest: float) -> Floats:
    """The error bounds in a column whose long numbers are not decimals. Clears their low floats."""
    errors = np.zeros(len(column))
    for row in range(len(column)):
        size = abs(column[row])
        if size < 2.0**53 and 8 * size == np.floor(8 * size):
            low[row] = 0
        elif places[row] == _COMPUTED or size >= 10.0 ** float(_SHORT - places[row]):
            # A difference such as 1.1 - 1 has its operands' error, and shows it by ending in zeros.
            bits = np.float64(size).view(np.int64) | (1 << 52)
            last_bit = (bits & -bits) * (np.nextafter(size, np.inf) - size)
            error = min(8 * last_bit, 4 * ULP * largest)
            # 64-bit integers are the usual source of long whole numbers.
            low[row], errors[row] = 0, 0 if 2.0**53 <= size <= 2.0**64 else error
    return errors
