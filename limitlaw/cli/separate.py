"""`limitlaw separate`."""

from limitlaw.api.separate import separate
from limitlaw.cli import options
from limitlaw.cli.output import emit


def separate_command(
    first: options.File,
    second: options.File,
    using: options.Using = None,
    kind: options.Kind = None,
    dim: options.Dim = None,
    metric: options.PointMetric = None,
    timeout: options.Timeout = None,
    as_json: options.Json = False,
) -> None:
    """Find a sentence of the least quantifier rank, true in one structure and false in the other.

    Example: limitlaw separate bars.txt other_bars.txt --using inside,before
    """
    result = separate(
        first, second, using=using, kind=kind, dim=dim, metric=metric, timeout=timeout
    )
    emit(result, as_json)
