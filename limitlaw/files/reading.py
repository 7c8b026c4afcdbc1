"""What a user can say about a file. Every command that reads one takes this one record."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from limitlaw.errors import LimitlawError, require_integer, suggestion
from limitlaw.structures.points.coordinates import EUCLIDEAN, Metric
from limitlaw.structures.points.metrics import metric_named

KINDS = ("distances", "points", "barcode", "graph", "tournament", "relations")


def _option(flag: str, value: str | None, help: str) -> dict[str, str | None]:
    return {"flag": flag, "value": value, "help": help}


@dataclass(frozen=True)
class Reading:
    """A field is a keyword in Python, and its metadata makes the option of the command line."""

    kind: str | None = field(
        default=None,
        metadata=_option("--as", "KIND", "distances, points, barcode, graph or tournament."),
    )
    metric: str | Metric | None = field(
        default=None,
        metadata=_option(
            "--metric",
            "METRIC",
            "Between points: euclidean (the default), manhattan, chebyshev, 'minkowski(3)', "
            "correlation or mahalanobis.",
        ),
    )
    dim: int | str | None = field(
        default=None, metadata=_option("--dim", "K", "Which dimension of a barcode file.")
    )
    table: Any = field(
        default=None, metadata=_option("--with", "TABLE", "Join its columns by label.")
    )
    #: No option: the kinds that the command can use, which settle a choice between readings.
    among: Sequence[str] = ()

    @classmethod
    def of(cls, options: Mapping[str, Any], among: Sequence[str] = ()) -> "Reading":
        """From keywords, whose values may be the text that a command line gives."""
        given = {name: value for name, value in options.items() if value is not None}
        if unknown := [name for name in given if name not in OPTIONS]:
            raise LimitlawError(
                f"There is no option {unknown[0]}." + suggestion(unknown[0], OPTIONS)
            )
        if (kind := given.get("kind", KINDS[0])) not in KINDS:
            raise LimitlawError(
                f"There is no kind {kind!r}; the kinds are {', '.join(KINDS)}."
                + suggestion(str(kind), KINDS)
            )
        if "dim" in given:
            given["dim"] = _count("dim", given["dim"])
        return cls(**given, among=among)

    @property
    def measure(self) -> Metric:
        return EUCLIDEAN if self.metric is None else metric_named(self.metric)


OPTIONS = {option.name: option for option in fields(Reading) if option.metadata}
FOR_BARCODES = ("dim", "superlevel", "cut_off")


def _count(name: str, value: object) -> int:
    typed = isinstance(value, str) and value.isdecimal() and len(value) < 20
    return require_integer(name, int(str(value)) if typed else value, 0)


def with_table_from_columns(options: Mapping[str, Any]) -> dict[str, Any]:
    """In `check` and `query`, `columns` may be the table to join as well as a list of names."""
    columns = options.get("columns")
    names = isinstance(columns, list | tuple) or (
        isinstance(columns, str) and "," in columns and not os.path.exists(columns)
    )
    if columns is None or names or options.get("table") is not None:
        return dict(options)
    return {**options, "columns": None, "table": columns}
