"""Reading a structure from a file."""

from os import PathLike
from pathlib import Path

import numpy as np

from limitlaw.api import building
from limitlaw.structures.structure import Structure

Source = str | PathLike[str]


def read(
    path: Source, kind: str | None = None, *, dim: int | None = None, metric: str | None = None
) -> Structure:
    """The structure in a file."""
    lines = [line for line in Path(path).read_text().splitlines() if not line.startswith("#")]
    if Path(path).suffix in (".csv", ".tsv"):
        header, *rows = (line.split("\t" if "\t" in line else ",") for line in lines)
        labels = [row[0] for row in rows]
        if header[1:] == labels:
            return building.distances([row[1:] for row in rows], labels)
        columns = [column for column in zip(*rows, strict=True) if not column[0][0].isalpha()]
        return building.points(np.array(columns, float).T, metric or "euclidean")
    if lines[0][0].isalpha():
        import networkx as nx

        return building.graph(nx.parse_edgelist(lines))
    return building.barcode(np.loadtxt(lines, ndmin=2))


def as_structure(
    data: Structure | Source,
    kind: str | None = None,
    *,
    dim: int | None = None,
    metric: str | None = None,
) -> Structure:
    """A structure as it is, or the one in a file."""
    return data if isinstance(data, Structure) else read(data, kind, dim=dim, metric=metric)
