"""Each point's neighbours in order of true distance, and of element among equals.

A row is searched for when it is first wanted, and again, further, when a walk passes its end. Rows
are kept in an arena, which is emptied when it fills.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from limitlaw.runtime.kernels import (
    ARGUMENTS,
    SIZE,
    STOPPED,
    TRUE,
    Call,
    Frame,
    Kernel,
    call,
)
from limitlaw.runtime.stop import Stop
from limitlaw.structures.points.index import (
    BUILDS,
    ELEMENT_AT,
    METHOD,
    PLACE_OF,
    TREE,
    least_distance,
    reach,
)
from limitlaw.structures.points.native import as_bits, as_real, elements, inner, reals, words
from limitlaw.structures.points.search import (
    BATCH,
    BOUNDS,
    COUNTS,
    FOUND,
    GAPS,
    INDEX,
    MOST_IN_BATCH,
    QUERIES,
    ROOM,
    WANTED,
    bind_search,
    search_bytes,
    true_distance,
)
from limitlaw.structures.table import END, SCAN
from limitlaw.structures.tolerance import Floats

#: The words of a step's frame. The caller sets the first four; the answer is in the next two.
(
    _ROW, _POSITION, _LIMIT, _DEPTH, ELEMENT, KEY, _SEARCH, _SEARCH_FRAME, _LONGEST, _RECORDS,
    _MISSES, _KEYS, _ELEMENTS, _CAPACITY, _OLDEST, _NEXT, _BUILD, _USUAL, _LAST_LIMIT,
) = range(ARGUMENTS, ARGUMENTS + 19)  # fmt: skip
#: A row's record: where it starts, on a count that never goes back; its length; how many candidates
#: filled its search, or 0; and the distance up to which it is whole.
_START, _LENGTH, _TRIED, _WHOLE_TO, _RECORD = range(5)
#: A search that passes over every point might as well take this many.
_FEWEST_FROM_A_PASS = 24
#: After this many rows of a block have been searched again singly, the rest go together.
_SINGLE_SEARCHES = 4


def _capacity(size: int, method: int) -> int:
    """Rows from a tree are cheap to find again, and others are not."""
    kept = 16 * size if method == TREE else min(size**2, 512 * size, 1 << 25)
    return kept + search_bytes(size, method) // 12


def step_bytes(size: int, method: int) -> int:
    return 12 * _capacity(size, method) + 36 * size + search_bytes(size, method)


def bind_step(index: Call, stop: Stop, longest: int) -> Call:
    """The kernel behind `Access.step`. It says SCAN rather than search for more than `longest`."""
    size, search = int(index.frame[SIZE]), bind_search(index, stop)
    capacity = _capacity(size, int(index.frame[METHOD]))
    return Call.of(
        _step.address,
        size,
        stop,
        *(0, 0, 0.0, 0, 0, 0.0, search.address, search.frame, max(1, min(longest, size))),
        *(np.zeros((size, _RECORD), np.int64), np.zeros(size, np.int32)),
        *(np.empty(capacity), np.empty(capacity, np.int32), capacity, 1, 1, 0, 0, 0.0),
        owner=search,
    )


@inner
def _record(frame: Frame, element: int) -> Any:
    """The row's record, made blank if the row has left the arena."""
    record = words(frame[_RECORDS] + 8 * _RECORD * element)
    if record[_START] < frame[_OLDEST]:
        record[_LENGTH] = record[_TRIED] = 0
        record[_WHOLE_TO] = as_bits(-np.inf)
    return record


@Kernel
def _step(frame: Frame) -> int:
    position, limit, search = frame[_POSITION], as_real(frame[_LIMIT]), words(frame[_SEARCH_FRAME])
    index = words(search[INDEX])
    if frame[_BUILD] != index[BUILDS]:
        frame[_BUILD], frame[_OLDEST], frame[_USUAL] = index[BUILDS], frame[_NEXT], 0
    while True:
        record = _record(frame, frame[_ROW])
        if position < record[_LENGTH]:
            at = record[_START] - frame[_OLDEST] + position
            frame[ELEMENT], frame[KEY] = elements(frame[_ELEMENTS])[at], words(frame[_KEYS])[at]
            return TRUE
        frame[ELEMENT] = END
        if not as_real(record[_WHOLE_TO]) < limit:
            return TRUE
        if record[_TRIED] == frame[_LONGEST]:
            frame[ELEMENT] = SCAN
            return TRUE
        _choose_batch(frame, search, index, record[_TRIED])
        if call(frame[_SEARCH], frame[_SEARCH_FRAME]) == STOPPED:
            return STOPPED
        if frame[_NEXT] - frame[_OLDEST] + search[BATCH] * search[WANTED] >= frame[_CAPACITY]:
            frame[_OLDEST] = frame[_NEXT]
        for slot in range(search[BATCH]):
            _keep(frame, search, index, slot)


@inner
def _choose_batch(frame: Frame, search: Frame, index: Frame, tried: int) -> None:
    """Fill in the search: how many to find, how far, and for which rows besides this one."""
    depth, limit, by_tree = frame[_DEPTH], as_real(frame[_LIMIT]), index[METHOD] == TREE
    fewest = depth + 2 if depth and by_tree else max(depth + 2, _FEWEST_FROM_A_PASS)
    # What one row needed, because of ties or a long radius, the next is likely to need too.
    frame[_USUAL] = max(frame[_USUAL], 3 * tried)
    usual = min(frame[_USUAL], 3 * fewest) if depth or limit == np.inf else frame[_USUAL]
    wanted = min(max(fewest, usual, 3 * tried, frame[_POSITION] + 2), frame[_LONGEST])
    # A costly search is cut short only by a limit that seems to be the same for every row.
    if not by_tree and (depth or frame[_LIMIT] != frame[_LAST_LIMIT]):
        limit = np.inf
    frame[_LAST_LIMIT] = frame[_LIMIT]
    search[WANTED], queries = wanted, words(search[QUERIES])
    queries[0], batch = elements(index[PLACE_OF])[frame[_ROW]], 1
    most = min(search[MOST_IN_BATCH], search[ROOM] // wanted)
    if most > 1:
        first, misses = queries[0] // most * most, elements(frame[_MISSES])
        again = _record(frame, frame[_ROW])[_START] >= frame[_OLDEST]
        misses[first] += 1
        if misses[first] > (_SINGLE_SEARCHES if again else 1):
            misses[first] = 0
            # Only a tree moves points, so here a place is an element.
            for other in range(first, min(first + most, frame[SIZE])):
                record = _record(frame, other)
                short = as_real(record[_WHOLE_TO]) < as_real(frame[_LIMIT])
                if other != queries[0] and short and record[_TRIED] < wanted:
                    queries[batch], batch = other, batch + 1
    search[BATCH], bound = batch, reach(index, limit)
    for slot in range(batch):
        reals(search[BOUNDS])[slot], words(search[COUNTS])[slot] = bound, 0
    frame[KEY] = as_bits(limit)


@inner
def _keep(frame: Frame, search: Frame, index: Frame, slot: int) -> None:
    """Put in the arena those of a slot's finds that no unfound point can come before."""
    query, count = words(search[QUERIES])[slot], words(search[COUNTS])[slot]
    element_at, wanted = elements(index[ELEMENT_AT]), search[WANTED]
    whole_to = as_real(frame[KEY])
    if count == wanted:
        whole_to = least_distance(index, reals(search[GAPS])[slot * wanted])
    start, length = frame[_NEXT] - frame[_OLDEST], 0
    keys, row = reals(frame[_KEYS] + 8 * start), elements(frame[_ELEMENTS] + 4 * start)
    for find in range(slot * wanted, slot * wanted + count):
        place = np.int64(elements(search[FOUND])[find])
        keys[length], row[length] = true_distance(index, query, place), element_at[place]
        length += keys[length] <= whole_to
    _sort(keys, row, length)
    record = words(frame[_RECORDS] + 8 * _RECORD * element_at[query])
    record[_START], record[_LENGTH] = frame[_NEXT], length
    record[_TRIED] = wanted if count == wanted else 0
    record[_WHOLE_TO] = as_bits(whole_to)
    frame[_NEXT] += max(length, 1)


@inner
def _sort(keys: Any, row: Any, length: int) -> None:
    """Shell's sort, which on the usual few entries is one by insertion."""
    stride = 1
    while 9 * stride < length // 2:
        stride = 3 * stride + 1
    while stride:
        for end in range(stride, length):
            key, element, at = keys[end], row[end], end
            while at >= stride and (keys[at - stride], row[at - stride]) > (key, element):
                keys[at], row[at], at = keys[at - stride], row[at - stride], at - stride
            keys[at], row[at] = key, element
        stride //= 3


class Neighbourhoods(NamedTuple):
    """Some whole rows, end to end: `sources[i]` has the entries from `offsets[i]` to the next."""

    sources: NDArray[Any]
    offsets: NDArray[np.int64]
    targets: NDArray[np.int32]
    distances: Floats

    def row_of_entry(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.sources)), np.diff(self.offsets))


def neighbourhoods(
    index: Call, sources: NDArray[Any], limits: Floats, depth: int, stop: Stop
) -> Iterator[Neighbourhoods]:
    """The entries up to each source's limit; with a `depth`, only so many. Valid until the next."""
    size = int(index.frame[SIZE])
    step, room = bind_step(index, stop, size), size + (1 << 18)
    targets, distances = np.empty(room, np.int32), np.empty(room)
    offsets = np.zeros(1 + (1 << 16), np.int64)
    done = 0
    while done < len(sources):
        some, within = sources[done : done + len(offsets) - 1].astype(np.int64), limits[done:]
        within = np.array(within[: len(some)])
        arguments = (len(some), some, within, depth, room, offsets, targets, distances)
        listing = _list_rows.bind(size, stop, step.address, step.frame, *arguments)
        listing()
        count = int(listing.frame[ARGUMENTS + 2])
        end, done = offsets[count], done + count
        yield Neighbourhoods(some[:count], offsets[: count + 1], targets[:end], distances[:end])


@Kernel
def _list_rows(frame: Frame) -> int:
    """Lists rows while a longest one would fit, and overwrites how many were asked for."""
    given = words(frame[ARGUMENTS + 1])
    sources, limits = words(frame[ARGUMENTS + 3]), words(frame[ARGUMENTS + 4])
    depth, room, offsets = frame[ARGUMENTS + 5], frame[ARGUMENTS + 6], words(frame[ARGUMENTS + 7])
    targets, distances = elements(frame[ARGUMENTS + 8]), words(frame[ARGUMENTS + 9])
    done = end = 0
    while done < frame[ARGUMENTS + 2] and end + frame[SIZE] <= room:
        given[_ROW], given[_LIMIT], given[_DEPTH] = sources[done], limits[done], depth
        for position in range(depth or frame[SIZE]):
            given[_POSITION] = position
            if call(frame[ARGUMENTS], frame[ARGUMENTS + 1]) == STOPPED:
                return STOPPED
            if given[ELEMENT] < 0 or as_real(given[KEY]) > as_real(limits[done]):
                break
            targets[end], distances[end], end = given[ELEMENT], given[KEY], end + 1
        done += 1
        offsets[done] = end
    frame[ARGUMENTS + 2] = done
    return TRUE
