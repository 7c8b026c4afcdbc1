"""`limitlaw separate`."""

from typing import Any

from limitlaw.api.separate import separate
from limitlaw.cli import options
from limitlaw.cli.output import emit


@options.reads_files()
def separate_command(
    first: options.File,
    second: options.File,
    using: options.Using = None,
    timeout: options.Timeout = None,
    as_json: options.Json = False,
    **reading: Any,
) -> None:
    """Find a sentence of the least quantifier rank, true in one structure and false in the other.

    Example: limitlaw separate bars.txt other_bars.txt --using inside,before
    """
    result = separate(first, second, using=using, timeout=timeout, **reading)
    emit(result, as_json)
