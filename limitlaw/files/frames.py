"""Sheets from DataFrames and mappings. pandas is never imported: a frame is known by its parts."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from limitlaw.errors import LimitlawError
from limitlaw.files.sheet import Sheet


def is_frame(value: object) -> bool:
    return all(hasattr(value, part) for part in ("columns", "index", "isna"))


def sheet_of_frame(frame: Any, *, keyed: bool = False) -> Sheet:
    """The index is a nameless first column, if it is `keyed` or does more than count the rows."""
    numbered = frame.index.name is None and frame.index.tolist() == list(range(len(frame)))
    columns = (
        [] if numbered and not keyed and len(frame.columns) else [(None, frame.index.tolist())]
    )
    categorical = set()
    for position, (name, series) in enumerate(frame.items(), len(columns)):
        columns.append((name, series.astype(object).where(series.notna(), None).tolist()))
        if series.dtype.name == "category":
            categorical.add(position)
    sheet = sheet_of_columns(columns)
    return replace(sheet, categorical=sheet.categorical | categorical)


def sheet_of_columns(columns: Iterable[tuple[object, list[Any]]]) -> Sheet:
    """From names with their values. A column of strings is text, even if they are digits."""
    names, values = zip(*columns, strict=True)
    cells = [list(map(_cell, column)) for column in values]
    # A header of placeholders keeps a last column that is empty.
    rows = [(0, ["?"] * len(names)), *((0, list(row)) for row in zip(*cells, strict=True))]
    try:
        sheet = Sheet.of(rows).headed()
    except UnicodeError:
        raise LimitlawError("The table has text that is not valid Unicode.") from None
    strings = [
        position
        for position, column in enumerate(values)
        if {isinstance(value, str) for value in column if _cell(value)} == {True}
    ]
    header = tuple("" if name is None else str(name).strip() for name in names)
    return replace(sheet, header=header, categorical=frozenset(strings))


def sheet_of_mapping(table: Mapping[Any, Any], labels: tuple[str, ...]) -> Sheet:
    """Each column lists its values in the order of `labels`, or maps labels to values."""
    columns: list[tuple[object, list[Any]]] = [("", list(labels))]
    for name, column in table.items():
        if hasattr(column, "items"):
            by_label = {str(label): value for label, value in column.items()}
            if len(by_label) < len(column):
                raise LimitlawError(f"The column {name} repeats a label.")
            if (absent := next((x for x in labels if x not in by_label), None)) is not None:
                raise LimitlawError(f"The column {name} has no value for the label {absent!r}.")
            values = [by_label[label] for label in labels]
        elif isinstance(column, Iterable) and not isinstance(column, str | set | frozenset):
            values = list(column)
        else:
            raise LimitlawError(f"The column {name} must be a list, or map labels to values.")
        if len(values) != len(labels):
            raise LimitlawError(f"{name} has {len(values)} values for {len(labels)} elements.")
        columns.append((name, values))
    return sheet_of_columns(columns)


def _cell(value: object) -> str:
    if value is None or (isinstance(value, Real) and value != value):
        return ""
    return str(float(value) if isinstance(value, np.floating) else value)
