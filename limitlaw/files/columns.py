"""A table's columns as unary symbols of a structure, and the join by label that brings them."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from limitlaw.clustering.predicates import ENTRIES
from limitlaw.errors import LimitlawError, counted, first_true, listed, quoted, suggestion
from limitlaw.files.cells import MISSING, Role, as_integers, label_in, near_twins
from limitlaw.files.sheet import Sheet
from limitlaw.logic.language.catalogue import CATALOGUE
from limitlaw.logic.language.parser import is_name
from limitlaw.structures.construct import is_rounded
from limitlaw.structures.layouts import Dense, Table
from limitlaw.structures.signature import BOUND, Sort, Symbol
from limitlaw.structures.structure import Structure

#: A column with one of these names would hide what sentences mean by it.
_RESERVED = frozenset(["d", "birth", "death", "E", "n", *CATALOGUE.extended(*ENTRIES).names])


def joined(structure: Structure, sheet: Sheet) -> Structure:
    """The structure with the sheet's columns, each element taking the row that has its label."""
    if sheet.header is None:
        raise LimitlawError("The table is empty. It needs a header, and a row for each label.")
    sheet.require_rectangular()
    labels = [label_in(label).strip() for label in structure.labels]
    key, row_of = _key_column(sheet, set(labels)), dict[str, int]()
    keys = sheet.labels(key)
    if not set(labels) <= set(keys) and len({*as_integers(labels)}) == len(labels):
        labels, keys = as_integers(labels), as_integers(keys)
    for row, label in enumerate(keys):
        if row_of.setdefault(label, row) != row and label:
            raise LimitlawError(
                f"The label {quoted(label)} is repeated, in {sheet.place(row_of[label])} "
                f"and {sheet.place(row)}."
            )
    if absent := [label for label in labels if label not in row_of]:
        more = f", nor for {len(absent) - 1:,} more" if len(absent) > 1 else ""
        advice = suggestion(absent[0], sorted(row_of.keys() - set(labels))[:10_000])
        if absent[0] == sheet.header[key]:
            advice = " The table's first row must be a header."
        raise LimitlawError(
            f"There is no row for the label {quoted(absent[0])} under {sheet.name(key)}{more}."
            + advice
        )
    columns = [k for k in range(sheet.width) if k != key and sheet.header[k]]
    how = f" by {sheet.header[key] or 'label'}"
    if spare := sheet.height - len(labels):
        how += f", leaving out {counted(spare, 'row')}"
    extended = attached(structure, sheet, columns, [row_of[label] for label in labels])
    added = extended.signature.names[len(structure.signature.names) :]
    notes = (f"Joined{how}: {listed(added) or 'no columns'}.", *sheet.notes)
    return replace(extended, notes=structure.notes + notes + extended.notes[len(structure.notes) :])


def _key_column(sheet: Sheet, labels: set[str]) -> int:
    """The column that has the most of the labels."""
    ids = sheet.having(Role.ID)

    def merit(column: int) -> tuple[int, bool]:
        keys = sheet.labels(column)
        return len(labels.intersection(keys + as_integers(keys))), column in ids

    # Row numbers would match an unlabelled structure by accident, whatever the ids say.
    numbering = {0} if ids and sheet.indexed and not sheet.wordy[0] else set()
    likely = ids + [k for k in range(sheet.width) if k < 2 or sheet.wordy[k]]
    return max(sorted({*likely} - numbering), key=merit)


def attached(
    structure: Structure, sheet: Sheet, columns: Sequence[int], rows: Sequence[int]
) -> Structure:
    """The structure with these columns as symbols. Element i has the values of `rows[i]`."""
    texts = [symbol for symbol in structure.signature.symbols if symbol.sort is Sort.TEXT]
    codes = {word: code for code, word in enumerate(texts[0].categories if texts else ())}
    tables: dict[Symbol, Table] = {symbol: structure.tables[symbol.name] for symbol in texts}
    notes = list[str]()
    for column, name in zip(columns, _names(structure, sheet, columns), strict=True):
        if sheet.header and name != sheet.header[column]:
            notes.append(f"The column {quoted(sheet.name(column))} is called {name}.")
        doubt = _not_a_number(sheet, column)
        if doubt or sheet.wordy[column]:
            cells = sheet.labels(column)
            words = [cells[row] for row in rows]
            gaps = np.array([word in MISSING for word in words], bool)
            entries = np.array([codes.setdefault(word, len(codes)) for word in words])
            symbol = Symbol(name, 1, Sort.TEXT)
            twins = near_twins(dict.fromkeys(words), f"values of {name}")
            notes += [f"{name} is text, since {doubt}."] if doubt else twins
        else:
            gaps = sheet.missing[rows, column]
            entries = sheet.numbers[rows, column]
            unbounded = bool((np.abs(entries) > BOUND).any())
            symbol = Symbol(name, 1, Sort.VALUE, f"column {name}", unbounded=unbounded)
        if gaps.any():
            element = quoted(structure.label(int(gaps.argmax())))
            more = f", nor for {gaps.sum() - 1:,} more" if gaps.sum() > 1 else ""
            defect = f"{name} has no value for {element}{more}. Fill in the table to use it."
            symbol = replace(symbol, defect=defect)
        tables[symbol] = Dense.of(entries, symbol.sort)
    if len(notes) > 8:
        notes[8:] = [f"{len(notes) - 8:,} more remarks on columns."]
    categories = tuple(codes)
    symbols = {symbol.name: symbol for symbol in (*structure.signature.symbols, *tables)}
    shared = (
        replace(symbol, categories=categories) if symbol.sort is Sort.TEXT else symbol
        for symbol in symbols.values()
    )
    return replace(
        structure,
        signature=replace(structure.signature, symbols=tuple(shared)),
        tables={**structure.tables, **{symbol.name: table for symbol, table in tables.items()}},
    ).noted(*notes)


def _not_a_number(sheet: Sheet, column: int) -> str:
    """What makes a column of numbers text: a word, or a serial number too long for a float."""
    if sheet.wordy[column]:
        return ""
    if (row := first_true(sheet.words[:, column])) is not None:
        return f"{sheet.place(row)} has {quoted(sheet.cell(row, column))}"
    rounded = filter(is_rounded, sheet.long_integers([column]).values())
    return next((f"64-bit floats would round {number}" for number in rounded), "")


def _names(structure: Structure, sheet: Sheet, columns: Sequence[int]) -> list[str]:
    """A name for each column that sentences can use. One that is already usable is kept."""
    taken = {*_RESERVED, *structure.signature.names}
    names = dict[int, str]()
    for column in sorted(columns, key=lambda k: not is_name(sheet.name(k))):
        name = sheet.name(column)
        if not is_name(name):
            name = re.sub(r"\W+", "_", name).strip("_") or f"column_{column + 1}"
            name = f"_{name}" if re.match(r"\d", name) else name
        if not is_name(name) or name in taken:
            name += "_"
        while name in taken:
            name += str(column + 1)
        taken.add(name)
        names[column] = name
    return [names[column] for column in columns]
