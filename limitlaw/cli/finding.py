"""The end of a command that may or may not find a structure."""

from pathlib import Path
from typing import Any

from limitlaw.api.reading import save
from limitlaw.cli.output import complain, emit
from limitlaw.structures.structure import Structure


def emit_and_keep(
    result: Any,
    found: Structure | None,
    destination: Path | None,
    plot: Path | None,
    formats: tuple[bool, bool, bool],
) -> None:
    """Print the result first, so that a failure to write does not lose it; then save and draw."""
    try:
        emit(result, *formats)
    finally:
        if found is None:
            for path in filter(None, (destination, plot)):
                complain(f"No structure was found, so {path} was not written.")
        else:
            if destination is not None:
                save(found, destination)
            if plot is not None:
                result.plot(path=plot)
