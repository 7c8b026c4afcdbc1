"""Saving and drawing, for a command that may or may not find a structure."""

from pathlib import Path
from typing import Any

from limitlaw.api.reading import require_saveable, save
from limitlaw.cli.output import complain, emit
from limitlaw.files.source import naming, suffix_of
from limitlaw.files.writers import rendered
from limitlaw.structures.structure import Structure


def require_room(destination: Path, specimen: Structure, *inputs: Path | str) -> None:
    """Refuse, before the search, a file whose form cannot hold a structure like `specimen`."""
    require_saveable(destination, *inputs)
    with naming(destination):
        rendered(specimen, suffix_of(destination))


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
