"""The random models made from data: one column shuffled, or a subsample of the elements."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import numpy as np
from numba import njit
from numpy.typing import NDArray

from limitlaw.errors import LimitlawError, suggestion
from limitlaw.runtime.background import stoppably
from limitlaw.runtime.kernels import ARGUMENTS, CELL, SIZE, TRUE, Frame, Kernel, array_argument
from limitlaw.runtime.randomness import next_word, state_of
from limitlaw.runtime.stop import Stop
from limitlaw.structures.layouts import empty_table
from limitlaw.structures.models.model import Derived, Model, Sampler
from limitlaw.structures.points.released import LARGEST_BY_DEFAULT, as_released
from limitlaw.structures.signature import Signature, Symbol
from limitlaw.structures.structure import Structure
from limitlaw.structures.table import Table

M = TypeVar("M", bound=Model)

_u64 = np.uint64
_LOW = _u64(2**32 - 1)


@dataclass(frozen=True)
class Resampling(Model):
    """A model whose samples come from `data`."""

    data: Structure
    #: How to read the data again, as model arguments: the file first, then `with=...` and so on.
    source: tuple[str, ...] = field(default=(), kw_only=True)
    #: The digest that release 0.1.0 gave the data, where that was asked for and is not today's.
    released_digest: str | None = field(default=None, kw_only=True)
    #: Whether each sample has the data's elements in their places, so that labels can name them.
    keeps_elements: ClassVar[bool] = True
    #: Whether it draws new distances, from a law that is fitted to the data.
    is_fitted: ClassVar[bool] = False

    def __str__(self) -> str:
        return self._text()

    @property
    def signature(self) -> Signature:
        return self.data.signature

    @property
    def largest_size(self) -> int:
        return self.data.size

    @property
    def resampled(self) -> Structure:
        return self.data

    @property
    def subject(self) -> Signature | Structure:
        signature = self.signature
        return replace(self.data, signature=signature) if self.keeps_elements else signature

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(part.split('"')[1] for part in self.source if part.startswith(('"', "with=")))

    @cached_property
    def digest(self) -> str:
        """Names the content, so that a changed file has another stream and other saved runs."""
        return self.released_digest or _digest_of(self._content())

    def _content(self) -> Iterator[Any]:
        is_small = self.data.size <= LARGEST_BY_DEFAULT
        return _tables_of(as_released(self.data) if is_small else self.data)

    def _text(self, *own: str) -> str:
        arguments = (*self.source[:1], *own, *self.source[1:], f"digest={self.digest}")
        return f"{self.name}({', '.join(arguments)})"


def _digest_of(parts: Iterator[Any]) -> str:
    content = hashlib.sha256()
    for part in parts:
        content.update(part)
    return content.hexdigest()[:12]


def _tables_of(data: Structure) -> Iterator[Any]:
    yield f"({_digested(data.signature)}, {data.labels!a})".encode()
    for name in data.signature.names:
        if not data.tables[name].access.stored:
            yield str(data.metric).encode()
        for buffer in data.tables[name].buffers:
            yield np.ascontiguousarray(buffer).data


#: By today's digest, since one run reads its model several times and these are slow to work out.
_released_digests: dict[str, str] = {}


def known_by(model: M, digest: str | None) -> M:
    """The model under this digest, if release 0.1.0 gave that to its data. It seeds the samples."""
    if isinstance(model, Derived) and (inner := known_by(model.of, digest)) is not model.of:
        return replace(model, of=inner)  # type: ignore[type-var]
    if not isinstance(model, Resampling) or model.is_fitted or digest in (None, model.digest):
        return model
    if (own := model.digest) not in _released_digests:
        data = model.data
        _released_digests[own] = stoppably(lambda: _digest_of(_tables_of(as_released(data))))
    return replace(model, released_digest=digest) if _released_digests[own] == digest else model


def digest_in(model: str) -> str | None:
    """The digest that a model's text quotes."""
    found = re.search(r"digest=(\w+)\)", model)
    return found[1] if found else None


def without_digest(model: str) -> str:
    """A model's text as a reader wants it."""
    return re.sub(r"\(digest=\w+\)|, digest=\w+", "", model)


def _digested(signature: Signature) -> str:
    """A signature as digests spell it. They are saved, and seed the samples, so this is fixed."""
    symbols = [
        f"Symbol(name={s.name!a}, arity={s.arity}, sort={s.sort!a}, scale={s.scale!a}, "
        f"symmetric={s.symmetric}, hollow={s.irreflexive}, oriented={s.oriented}, "
        f"unbounded={s.unbounded}, inexact={s.inexact}, categories={s.categories!a}, "
        f"defect={s.defect!a})"
        for s in signature.symbols
    ]
    listed = f"{symbols[0]}," if len(symbols) == 1 else ", ".join(symbols)
    return f"Signature(kind={signature.kind!a}, symbols=({listed}))"


@dataclass(frozen=True)
class Shuffle(Resampling):
    """The data with the entries of one column in a uniform random order. O(n) time a sample."""

    name = "shuffle"

    column: str
    #: Entries move only between elements that agree in this column.
    within: str | None = None
    #: More tables that no shuffle changes, built once and shared by every sample.
    fixed: Mapping[Symbol, Table] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        signature = self.data.signature
        # A shuffle of the births alone would make bars that die before they are born.
        ends = signature.traits.ascending
        columns = [s.name for s in signature.symbols if s.arity == 1 and s.name not in ends]
        for column in [self.column] if self.within is None else [self.column, self.within]:
            if column not in columns:
                known = (
                    f"Its columns are {', '.join(columns)}." if columns else "It has no columns."
                )
                advice = suggestion(column, columns) or (
                    " Join a table with --with TABLE, or as shuffle(FILE, COLUMN, with=TABLE)."
                )
                raise LimitlawError(f"The data has no column {column!r}. {known}{advice}")
            if defect := signature[column].defect:
                raise LimitlawError(defect)

    @property
    def caveat(self) -> str | None:
        if self.within is None:
            return None
        order, first = self._strata
        entries = self.data.tables[self.column].to_numpy()[order]
        if (entries != entries[first]).any():
            return None
        return (
            f"Elements with the same {self.within} all have the same {self.column}, so every "
            "shuffle is the data itself, and the test can show nothing."
        )

    def __str__(self) -> str:
        within = [] if self.within is None else [f"within={self.within}"]
        return self._text(self.column, *within)

    @cached_property
    def _strata(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The elements in order of stratum, and for each place the first place of its stratum."""
        keys = self.data.tables[str(self.within)].to_numpy()
        order = np.argsort(keys, kind="stable")
        return order, np.searchsorted(keys[order], keys[order])

    @property
    def signature(self) -> Signature:
        return self.data.signature.extended(*self.fixed)

    def memory(self, size: int) -> int:
        return 10 * size

    def require_fit(self, size: int) -> None:
        if size != self.data.size:
            raise LimitlawError(
                f"A shuffle keeps all {self.data.size:,} elements, and n is {size:,}. "
                f"Use -n {self.data.size}."
            )

    def sampler(self, size: int, stop: Stop) -> Sampler:
        self.require_fit(size)
        symbol, original = self.data.signature[self.column], self.data.tables[self.column]
        shuffled, entries = empty_table(symbol, size), original.to_numpy()
        strata = (0, 0) if self.within is None else self._strata
        call = _shuffle.bind(
            size, stop, entries, *shuffled.buffers, entries.itemsize, np.zeros(size, bool), *strata
        )
        # The column keeps its place in the signature.
        whole = self.data.extended(self.fixed)
        tables = {**whole.tables, self.column: shuffled}
        return Sampler(replace(whole, tables=tables), (call,))


@njit(error_model="numpy")
def _permute(frame: Frame, position: int, dtype: Any) -> Any:
    """The first argument in a uniform order, written to another by Fisher and Yates inside out.

    Each half of a random word gives one place, by Lemire's multiply and reject.
    """
    size, state, x = _u64(frame[SIZE]), state_of(frame[CELL]), _u64(0)
    original = array_argument(frame, 0, size, dtype)
    shuffled = array_argument(frame, position, size, dtype)
    is_stratified = frame[ARGUMENTS + 4] != 0
    order = array_argument(frame, 4, size, np.uint64)
    first = array_argument(frame, 5, size, np.uint64)
    while x < size:
        state, word = next_word(state)
        for half in (word & _LOW, word >> _u64(32)):
            start = first[x] if is_stratified and x < size else _u64(0)
            bound = x + _u64(1) - start
            product = half * bound
            low = product & _LOW
            if x < size and (low >= bound or low >= _u64(2**32) % bound):
                here, other = x, start + (product >> _u64(32))
                if is_stratified:
                    here, other = order[here], order[other]
                shuffled[here] = shuffled[other]
                shuffled[other] = original[here]
                x += _u64(1)
    return shuffled


@Kernel
def _shuffle(frame: Frame) -> int:
    """Arguments: the column's entries, the table to fill, an entry's bytes, and n spare bytes.

    Then the two arrays of `Shuffle._strata`, or zeros.
    """
    width = frame[ARGUMENTS + 2]
    if width == 4:
        _permute(frame, 1, np.int32)
    elif width == 8:
        _permute(frame, 1, np.float64)
    else:
        words = array_argument(frame, 1, (frame[SIZE] + 63) // 64, np.int64)
        words[:] = 0
        for x, bit in enumerate(_permute(frame, 3, np.uint8)):
            words[x >> 6] |= np.int64(bit) << (x & 63)
    return TRUE


@dataclass(frozen=True)
class Subsample(Resampling):
    """n of the data's elements, without replacement and in random order, with their labels.

    It draws in Python: predicates' kernels take entries to be free of ties, and data has ties.
    """

    name = "subsample"
    keeps_elements = False

    def require_fit(self, size: int) -> None:
        if size > self.data.size:
            raise LimitlawError(
                f"n is {size:,}, and the data has only {self.data.size:,} elements to draw from."
            )

    def draw(self, size: int, key: int, stop: Stop) -> Structure:
        stop.check()
        self.require_fit(size)
        chosen = np.random.default_rng(key).choice(self.data.size, size, replace=False)
        return self.data.restricted(chosen)
