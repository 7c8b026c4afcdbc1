"""Cells as Arrow arrays of text, so that a large file never becomes Python strings.

Arrow's own conversions to and from NumPy import pandas, which takes longer than most files do.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from limitlaw.errors import LimitlawError
from limitlaw.files.cells import NO_NUMBER, NUMBER, SPELLINGS, Flags, Floats

Texts = Any


def texts_of(strings: Sequence[str]) -> Texts:
    try:
        parts = list(map(str.encode, strings))
    except UnicodeError:
        raise LimitlawError("The table has text that is not valid Unicode.") from None
    buffers = np.cumsum([0, *map(len, parts)], dtype=np.int64), b"".join(parts)
    return pa.LargeStringArray.from_buffers(len(parts), *map(pa.py_buffer, buffers))


def chosen(texts: Texts, which: Any) -> Texts:
    """As NumPy's `texts[which].ravel()`, for an array of flags or of positions."""
    if which.dtype == bool:
        if which.any() and which[(start := int(which.argmax())) :].all():
            return texts[start:]
        bits = pa.py_buffer(np.packbits(which, bitorder="little"))
        return texts.filter(pa.Array.from_buffers(pa.bool_(), len(which), [None, bits]))
    positions = pa.py_buffer(np.ascontiguousarray(which, np.int64))
    return texts.take(pa.Array.from_buffers(pa.int64(), which.size, [None, positions]))


def matching(texts: Texts, pattern: str) -> Flags:
    return np.from_dlpack(pc.match_substring_regex(texts, pattern).cast(pa.uint8())) > 0


def has_character(texts: Texts, character: str) -> bool:
    """A quick look for its first byte, which is exact for ASCII."""
    return character.encode()[0] in np.frombuffer(texts.buffers()[2] or b"", np.uint8)


def trimmed(texts: Texts) -> Texts:
    # As signed bytes, white space and all that is not ASCII are at most 32.
    plain = np.frombuffer(texts.buffers()[2] or b"", np.int8).min(initial=33) > 32
    return texts if plain else pc.utf8_trim_whitespace(texts)


def numbers_in(cells: Texts) -> tuple[Floats, Flags]:
    """Each cell's number or NaN, and whether it is a word: neither a number nor missing."""
    # A cast that fails is slow, so it is tried only if some cells, evenly spread, are numbers.
    spread = np.arange(0, len(cells), len(cells) // 997 + 1)
    if matching(chosen(cells, spread), f"^{NUMBER}$").all():
        with suppress(pa.ArrowInvalid):
            return np.asarray(np.from_dlpack(cells.cast(pa.float64()))), np.zeros(len(cells), bool)
    numeric, numbers = matching(cells, f"^{NUMBER}$"), np.full(len(cells), np.nan)
    plain = chosen(cells, numeric)
    for written, meant in SPELLINGS.items():
        if has_character(plain, written):
            plain = pc.replace_substring(plain, written, meant)
    numbers[numeric] = np.from_dlpack(plain.cast(pa.float64()))
    missing = np.from_dlpack(pc.is_in(cells, texts_of(NO_NUMBER)).cast(pa.uint8()))
    return numbers, ~numeric & (missing == 0)
