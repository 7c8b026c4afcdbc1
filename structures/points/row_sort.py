"""Sorting a row's entries by key and then by element, with few branches and no allocation."""

from typing import Any

from limitlaw.structures.points.native import inner

_RUN = 32


@inner
def _precedes(key: float, element: int, other_key: float, other_element: int) -> bool:
    return (key < other_key) | ((key == other_key) & (element < other_element))


@inner
def sort_entries(keys: Any, row: Any, length: int, sorted_keys: Any, sorted_row: Any) -> None:
    """Sorts short runs by counting what precedes each entry, and merges them. Spoils its input."""
    for start in range(0, length, _RUN):
        end = min(start + _RUN, length)
        for entry in range(start, end):
            key, element, place = keys[entry], row[entry], start
            for other in range(start, end):
                place += _precedes(keys[other], row[other], key, element)
            sorted_keys[place], sorted_row[place] = key, element
    width = _RUN
    while width < length:
        _merge_runs(sorted_keys, sorted_row, length, width, keys, row)
        _merge_runs(keys, row, length, 2 * width, sorted_keys, sorted_row)
        width *= 4


@inner
def _merge_runs(keys: Any, row: Any, length: int, width: int, to_keys: Any, to_row: Any) -> None:
    for start in range(0, length, 2 * width):
        middle, end = min(start + width, length), min(start + 2 * width, length)
        left, right, place = start, middle, start
        while left < middle and right < end:
            from_left = _precedes(keys[left], row[left], keys[right], row[right])
            taken = right + (left - right) * from_left
            to_keys[place], to_row[place] = keys[taken], row[taken]
            left, right, place = left + from_left, right + 1 - from_left, place + 1
        rest = left if left < middle else right
        for k in range(end - place):
            to_keys[place + k], to_row[place + k] = keys[rest + k], row[rest + k]
